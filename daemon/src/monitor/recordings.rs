//! The recordings that an operator can open.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::config::RECORDING_SUFFIX;
use crate::replay::files::name_of;
use crate::stage::StageHandle;
use crate::telemetry::ViolationStatus;

/// A recording that the daemon serves.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct RecordingFile {
    /// The name that viewers give in place of a stage's.
    pub name: String,
    /// The size of the file so far.
    pub bytes: u64,
    /// The time at which the file was last written, in seconds since 1970.
    pub modified: u64,
}

/// The recordings among some files and folders, newest first.
pub(super) fn list(search_paths: Vec<PathBuf>) -> Vec<RecordingFile> {
    let mut files: Vec<_> = search_paths.into_iter().flat_map(recordings_in).filter_map(describe).collect();
    files.sort_by(|first, second| second.modified.cmp(&first.modified).then(first.name.cmp(&second.name)));
    // The folder that the daemon records to may be among its replays too.
    files.dedup();
    files
}

fn recordings_in(file_or_folder: PathBuf) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(&file_or_folder) else { return vec![file_or_folder] };
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| path.to_string_lossy().ends_with(RECORDING_SUFFIX)).collect()
}

fn describe(path: PathBuf) -> Option<RecordingFile> {
    let metadata = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let since_1970 = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    Some(RecordingFile { name: name_of(&path), bytes: metadata.len(), modified: since_1970.as_secs() })
}

/// Gives each of a stage's violations the name of the file that holds its latest recorded trip.
pub(super) fn name_recordings(stage: &StageHandle, violations: &mut [ViolationStatus]) {
    if violations.is_empty() {
        return;
    }
    let files = stage.recorder_status.files();
    for violation in violations {
        let Some(tick) = violation.recorded_tick else { continue };
        let file = files.iter().rfind(|(first_tick, _)| first_tick.0 <= tick);
        violation.recording = file.map(|(_, path)| name_of(path));
    }
}
