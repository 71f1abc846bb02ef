//! The recordings that an operator can open.

use std::path::PathBuf;
use std::time::SystemTime;

use super::{Monitor, ViolationStatus};
use crate::RECORDING_SUFFIX;
use crate::replay::name_of;
use crate::stage::StageHandle;

/// A recording that the daemon serves.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct RecordingFile {
    /// Viewers give it in place of a stage's name.
    pub name: String,
    /// So far.
    pub bytes: u64,
    /// In seconds since 1970.
    pub modified: u64,
}

fn describe(path: PathBuf) -> Option<RecordingFile> {
    let facts = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let modified = facts.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
    Some(RecordingFile { name: name_of(&path), bytes: facts.len(), modified })
}

impl Monitor {
    /// All of them, newest first. It reads the disk.
    pub fn recordings(&self) -> Vec<RecordingFile> {
        let of_place = |place: PathBuf| match std::fs::read_dir(&place) {
            Ok(entries) => {
                let paths = entries.flatten().map(|entry| entry.path());
                paths.filter(|path| path.to_string_lossy().ends_with(RECORDING_SUFFIX)).collect()
            }
            Err(_) => vec![place],
        };
        let mut files: Vec<_> =
            self.stages.config.shelves().into_iter().flat_map(of_place).filter_map(describe).collect();
        files.sort_by(|a, b| b.modified.cmp(&a.modified).then(a.name.cmp(&b.name)));
        files.dedup();
        files
    }
}

/// Names the file that holds each one's latest recorded occurrence.
pub(super) fn locate(stage: &StageHandle, violations: &mut [ViolationStatus]) {
    let files = if violations.is_empty() { Vec::new() } else { stage.recorder_status.files() };
    for row in violations {
        let file = row.recorded_tick.and_then(|tick| files.iter().rfind(|(first, _)| first.0 <= tick));
        row.recording = file.map(|(_, path)| name_of(path));
    }
}
