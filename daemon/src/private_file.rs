//! Files that only their owner can read, written whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// A temporary file is readable by its owner alone.
fn staged(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path).with_file_name("");
    std::fs::create_dir_all(&folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all().map(|()| file)
}

/// If two processes make it at once, the first one's stands.
pub(crate) fn read_or_create(path: &Path, generate: impl FnOnce() -> io::Result<String>) -> io::Result<String> {
    if !path.try_exists()? {
        match staged(path, &generate()?)?.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
            _ => {}
        }
    }
    std::fs::read_to_string(path)
}

pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    Ok(staged(path, text)?.persist(path).map(drop)?)
}
