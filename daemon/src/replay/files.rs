//! The recordings that viewers can name.

use std::path::{Path, PathBuf};

use emberline_proto::{limits, v1};
use emberline_recording::Recording;

use crate::config::RECORDING_SUFFIX;

/// The most gaps in one timeline, so that it fits a control message.
const GAPS_MAX: usize = 256;

/// The name that a file is served under: its own, made fit to stand in place of a stage's.
pub(crate) fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    let stem = name.strip_suffix(RECORDING_SUFFIX).unwrap_or(&name);
    let stem_bytes = stem.floor_char_boundary(limits::NAME_BYTES_MAX - RECORDING_SUFFIX.len());
    format!("{}{RECORDING_SUFFIX}", &stem[..stem_bytes])
}

/// Opens the recording of this name, among some files and folders. The error is for the viewer.
pub(crate) fn open(search_paths: &[PathBuf], name: &str) -> Result<Recording, String> {
    let path = search_paths.iter().find_map(|search_path| find(search_path, name));
    let path = path.ok_or_else(|| format!("the daemon serves no recording named {name:?}"))?;
    let unplayable = |error| format!("cannot play {name:?}: {error}");
    let recording = Recording::open(&path).map_err(unplayable)?;
    // A recording with no tick has no span.
    recording.span().map_err(unplayable)?;
    Ok(recording)
}

/// A name is only ever compared with those that a folder lists, so it cannot lead out of one.
fn find(file_or_folder: &Path, name: &str) -> Option<PathBuf> {
    match std::fs::read_dir(file_or_folder) {
        Ok(entries) => entries.flatten().find(|entry| entry.file_name() == name).map(|entry| entry.path()),
        Err(_) => (name_of(file_or_folder) == name).then(|| file_or_folder.into()),
    }
}

/// A recording's span and gaps, with its markers after `after_tick`.
pub(crate) fn timeline(recording: &Recording, after_tick: u64) -> v1::Timeline {
    let (first, last) = recording.span().unwrap_or_default();
    v1::Timeline {
        first_tick: first.0,
        last_tick: last.0,
        live: false,
        markers: recording.markers().iter().filter(|marker| marker.tick > after_tick).cloned().collect(),
        gaps: recording.gaps().iter().take(GAPS_MAX).cloned().collect(),
    }
}
