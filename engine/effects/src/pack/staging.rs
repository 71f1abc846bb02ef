//! Replaces a pack atomically: the new one is written beside it, checked, flushed, and then renamed over it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::file::{PackFile, is_pack};
use super::header::Header;
use crate::error::EffectError;

/// A pack that is being written. Its name is fixed and it is locked, so what a killed bake left is reused by the next.
///
/// Dropping it removes its file, unless that has been put in place.
pub(super) struct StagedPack {
    path: PathBuf,
    file: File,
    is_placed: bool,
}

impl StagedPack {
    /// Creates and locks the empty file `ACTIVE.partial`.
    pub(super) fn beside(active: &Path) -> Result<Self, EffectError> {
        let io_error = |error: io::Error| EffectError::of_file(active, error);
        let has_content = active.metadata().is_ok_and(|metadata| metadata.is_dir() || metadata.len() > 0);
        if has_content && !is_pack(active) {
            return Err(EffectError::of_file(active, "it exists and is no pack; remove it, or choose another name"));
        }
        if let Some(folder) = active.parent() {
            std::fs::create_dir_all(folder).map_err(io_error)?;
        }
        let path = with_suffix(active, ".partial");
        // It is emptied only once it is locked, since another process may be writing it.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(io_error)?;
        let is_locked_by_another = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        // One that was renamed into place between the opening and the locking is no longer at its path.
        if is_locked_by_another || !path.exists() {
            return Err(EffectError::of_file(active, "another bake or promotion is writing it"));
        }
        file.set_len(0).map_err(io_error)?;
        Ok(Self { path, file, is_placed: false })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    /// Checks every byte that has been written.
    pub(super) fn verify(&self) -> Result<(), EffectError> {
        PackFile::open(&self.path)?.verify()
    }

    /// Flushes the file, and renames it over `target`.
    pub(super) fn replace(mut self, target: &Path) -> Result<(), EffectError> {
        check_keeps_base(&self.path, target)?;
        self.file.sync_all().map_err(|error| EffectError::of_file(target, error))?;
        rename_durably(&self.path, target)?;
        self.is_placed = true;
        Ok(())
    }
}

impl Drop for StagedPack {
    fn drop(&mut self) {
        if !self.is_placed {
            _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Returns a path with `suffix` added after its extension.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Renames a file, and flushes its folder so that the new name outlasts a loss of power.
pub(super) fn rename_durably(from: &Path, to: &Path) -> Result<(), EffectError> {
    std::fs::rename(from, to).map_err(|error| EffectError::of_file(to, error))?;
    let folder = Path::new(".").join(to).with_file_name("");
    // Not every system can flush a folder.
    if let Ok(folder) = File::open(folder) {
        _ = folder.sync_all();
    }
    Ok(())
}

/// Reads a pack's header, even if the rest of it needs a newer program.
pub(super) fn read_header(path: &Path) -> Result<Header, EffectError> {
    let file = File::open(path).map_err(|error| EffectError::of_file(path, error))?;
    Header::read_from(&file).map_err(|cause| EffectError::of_file(path, cause))
}

/// Refuses to put an overlay in place of a complete pack, since an overlay is useless without its base.
pub(super) fn check_keeps_base(new: &Path, active: &Path) -> Result<(), EffectError> {
    let active_is_complete = read_header(active).is_ok_and(|header| header.base.is_none());
    if active_is_complete && read_header(new)?.base.is_some() {
        let cause = "it is a complete pack, and the new one is only an overlay; \
                     put the overlay in a file of its own, and serve both";
        return Err(EffectError::of_file(active, cause));
    }
    Ok(())
}
