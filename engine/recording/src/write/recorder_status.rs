//! What a stage's recorders have done, for operators and for viewers that rewind.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;

use emberline_proto::{Tick, v1};

use crate::format::MARKERS_MAX;
use crate::lock::lock;

/// The number of a stage's latest files that are remembered, and so that a viewer can rewind through.
const FILES_MAX: usize = 1024;

/// The counters of a stage's recording so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Progress {
    /// The name of the latest file.
    pub file: String,
    /// The number of files that have been begun.
    pub files: u32,
    /// The bytes that have been written to all the files.
    pub bytes: u64,
    /// The number of ticks that are in no file, because the disk was slow or failed.
    pub ticks_lost: u64,
    /// The number of files that the total size limit has removed.
    pub files_removed: u64,
    /// The reason why nothing is being written now, if there is one.
    pub error: Option<String>,
}

/// The status of a stage's recording. Its recorders write it, one after another, and anyone may read it.
#[derive(Debug, Default)]
pub struct RecorderStatus(Mutex<Contents>);

#[derive(Debug, Default)]
struct Contents {
    progress: Progress,
    /// The latest files, oldest first, each with its first tick.
    files: VecDeque<(Tick, PathBuf)>,
    /// The latest markers, oldest first.
    markers: VecDeque<v1::TimedMarker>,
}

impl RecorderStatus {
    /// A copy of the counters.
    pub fn progress(&self) -> Progress {
        lock(&self.0).progress.clone()
    }

    /// The latest files, oldest first, each with its first tick. Some may have been removed since.
    pub fn files(&self) -> Vec<(Tick, PathBuf)> {
        lock(&self.0).files.iter().cloned().collect()
    }

    /// The first tick of the oldest of [`Self::files`].
    pub fn first_tick(&self) -> Option<Tick> {
        lock(&self.0).files.front().map(|(first_tick, _)| *first_tick)
    }

    /// Those of the latest markers that are within a range of ticks.
    pub fn markers(&self, ticks: RangeInclusive<u64>) -> Vec<v1::TimedMarker> {
        lock(&self.0).markers.iter().filter(|marker| ticks.contains(&marker.tick)).cloned().collect()
    }

    /// Changes the counters under the lock, and returns what `change` does.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Progress) -> T) -> T {
        change(&mut lock(&self.0).progress)
    }

    /// Notes a file that has just been begun, which also ends any failure.
    pub(super) fn add_file(&self, first_tick: Tick, path: PathBuf) {
        let mut contents = lock(&self.0);
        contents.progress.file = path.file_name().unwrap_or_default().to_string_lossy().into();
        contents.progress.error = None;
        if contents.files.len() == FILES_MAX {
            contents.files.pop_front();
        }
        contents.files.push_back((first_tick, path));
    }

    /// Notes a marker that has just been written.
    pub(super) fn add_marker(&self, marker: v1::TimedMarker) {
        let mut contents = lock(&self.0);
        if contents.markers.len() == MARKERS_MAX {
            contents.markers.pop_front();
        }
        contents.markers.push_back(marker);
    }
}
