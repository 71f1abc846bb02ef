//! What a stage's recorders have done, for operators and for viewers that rewind.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use emberline_proto::{Tick, v1};

use crate::{MARKERS_MAX, lock};

/// The latest files that a viewer can rewind through.
const FILES_MAX: usize = 1024;

/// A stage's recording so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Progress {
    /// The name of the latest file.
    pub file: String,
    /// Files begun.
    pub files: u32,
    /// Written to them all.
    pub bytes: u64,
    /// Ticks that are in no file, because the disk was slow or failed.
    pub ticks_lost: u64,
    /// Files that the total size limit has removed.
    pub files_removed: u64,
    /// Why nothing is being written now.
    pub error: Option<String>,
}

#[derive(Debug, Default)]
struct Pages {
    progress: Progress,
    /// Each with its first tick.
    files: VecDeque<(Tick, PathBuf)>,
    markers: VecDeque<v1::TimedMarker>,
}

/// Shared by a stage's recorders, one after another, and by those who watch them.
#[derive(Debug, Default)]
pub struct RecorderStatus(Mutex<Pages>);

impl RecorderStatus {
    /// A copy of the counters.
    pub fn progress(&self) -> Progress {
        lock(&self.0).progress.clone()
    }

    /// The latest files, oldest first, each with its first tick. Some may have been removed since.
    pub fn files(&self) -> Vec<(Tick, PathBuf)> {
        lock(&self.0).files.iter().cloned().collect()
    }

    /// The first tick of the oldest of those files.
    pub fn first_tick(&self) -> Option<Tick> {
        lock(&self.0).files.front().map(|(tick, _)| *tick)
    }

    /// The latest markers that are within these ticks.
    pub fn markers(&self, ticks: std::ops::RangeInclusive<u64>) -> Vec<v1::TimedMarker> {
        lock(&self.0).markers.iter().filter(|marker| ticks.contains(&marker.tick)).cloned().collect()
    }

    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Progress) -> T) -> T {
        change(&mut lock(&self.0).progress)
    }

    pub(super) fn add_file(&self, first: Tick, path: PathBuf) {
        let Pages { progress, files, .. } = &mut *lock(&self.0);
        (progress.file, progress.error) = (path.file_name().unwrap_or_default().to_string_lossy().into(), None);
        files.drain(..files.len().saturating_sub(FILES_MAX - 1));
        files.push_back((first, path));
    }

    pub(super) fn add_marker(&self, marker: v1::TimedMarker) {
        let markers = &mut lock(&self.0).markers;
        markers.drain(..markers.len().saturating_sub(MARKERS_MAX - 1));
        markers.push_back(marker);
    }
}
