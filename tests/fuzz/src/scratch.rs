//! A temporary folder, for decoders that take a path and not bytes.

use std::path::PathBuf;

use tempfile::TempDir;

use crate::{game_samples, samples};

thread_local! {
    static FOLDER: TempDir = folder_of_samples();
}

/// Makes a folder that holds the sample files, so that an input can name their textures.
fn folder_of_samples() -> TempDir {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    samples::fill(folder.path());
    game_samples::fill_unity_project(&folder.path().join("unity"));
    game_samples::fill_godot_project(&folder.path().join("godot"));
    folder
}

/// Writes a file into this thread's folder, and returns its path.
pub(crate) fn save(name: &str, content: &[u8]) -> PathBuf {
    FOLDER.with(|folder| {
        samples::write(folder.path(), name, content);
        folder.path().join(name)
    })
}
