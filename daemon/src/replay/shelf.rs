//! The recordings that viewers can name.

use std::path::{Path, PathBuf};

use emberline_proto::{limits, v1};
use emberline_recording::Recording;

use crate::RECORDING_SUFFIX;

/// In one timeline, so that it fits a control message.
const GAPS_MAX: usize = 256;

/// A file's name, made fit for a stage's.
pub(crate) fn name_of(file: &Path) -> String {
    let name = file.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    let stem = name.strip_suffix(RECORDING_SUFFIX).unwrap_or(&name);
    format!("{}{RECORDING_SUFFIX}", &stem[..stem.floor_char_boundary(limits::NAME_BYTES_MAX - RECORDING_SUFFIX.len())])
}

/// A name is only ever compared with those that a folder lists, so it cannot lead out of one.
fn find(places: &[PathBuf], name: &str) -> Option<PathBuf> {
    places.iter().find_map(|place| match std::fs::read_dir(place) {
        Ok(entries) => entries.flatten().find(|entry| entry.file_name() == name).map(|entry| entry.path()),
        Err(_) => (name_of(place) == name).then(|| place.clone()),
    })
}

/// The error is for the viewer.
pub(crate) fn open(places: &[PathBuf], name: &str) -> Result<Recording, String> {
    let path = find(places, name).ok_or_else(|| format!("the daemon serves no recording named {name:?}"))?;
    let recording = Recording::open(&path).and_then(|recording| recording.span().map(|_| recording));
    recording.map_err(|error| format!("cannot play {name:?}: {error}"))
}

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
