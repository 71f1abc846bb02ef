//! Writes files so that a failure loses nothing that was there.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

/// Has `write` fill a temporary file, which takes the name `path` only once it is whole.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&NamedTempFile) -> Result<T>) -> Result<T> {
    write_and_rename(path, write).with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename<T>(path: &Path, write: impl FnOnce(&NamedTempFile) -> Result<T>) -> Result<T> {
    // ffmpeg chooses a format by the extension, so the temporary file has the same one.
    let suffix = format!(".{}", path.extension().unwrap_or_default().to_string_lossy());
    let folder = named_folder(path).unwrap_or(Path::new("."));
    // It is made as any other file is, rather than private to its owner as temporary files are.
    let file = tempfile::Builder::new().suffix(&suffix).make_in(folder, |path| File::create_new(path))?;
    let outcome = write(&file)?;
    file.persist(path)?;
    Ok(outcome)
}

/// The folder that a path names before its last part, or `None` for a bare name.
pub fn named_folder(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| !folder.as_os_str().is_empty())
}

/// Whether writing to `path` would lose something. A pipe and an empty file hold nothing.
#[cfg(feature = "viewer")]
pub fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}
