//! Puts a pack in place: written beside the active one, checked, flushed, and then renamed over it.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::file::PackFile;
use super::layout::Header;
use crate::EffectError;

fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A pack that is being written. Its name is fixed and it is locked, so what a killed bake left is reused by the next.
pub(super) struct Staged {
    path: PathBuf,
    file: File,
    placed: bool,
}

impl Staged {
    pub(super) fn beside(active: &Path) -> Result<Self, EffectError> {
        let fail = |cause: &dyn std::fmt::Display| EffectError::of_file(active, cause);
        if active.metadata().is_ok_and(|known| known.is_dir() || known.len() > 0) && !super::is_pack(active) {
            return Err(fail(&"it exists and is no pack; remove it, or choose another name"));
        }
        let path = suffixed(active, ".partial");
        let made = active.parent().map_or(Ok(()), std::fs::create_dir_all);
        let file = made
            .and_then(|()| File::options().read(true).write(true).create(true).truncate(false).open(&path))
            .map_err(|error| fail(&error))?;
        // One that was renamed into place between the opening and the locking is no longer at its path.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
            return Err(fail(&"another bake or promotion is writing it"));
        }
        file.set_len(0).map_err(|error| fail(&error))?;
        Ok(Self { path, file, placed: false })
    }

    pub(super) fn file(&self) -> &File {
        &self.file
    }

    pub(super) fn verify(&self) -> Result<(), EffectError> {
        PackFile::open(&self.path)?.verify()
    }

    pub(super) fn replace(mut self, target: &Path) -> Result<(), EffectError> {
        check_keeps_base(&self.path, target)?;
        self.file
            .sync_all()
            .and_then(|()| rename(&self.path, target))
            .map_err(|error| EffectError::of_file(target, error))?;
        self.placed = true;
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if !self.placed {
            _ = std::fs::remove_file(&self.path);
        }
    }
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    std::fs::rename(from, to)?;
    // Not every system can flush a folder.
    _ = File::open(Path::new(".").join(to).with_file_name("")).and_then(|folder| folder.sync_all());
    Ok(())
}

fn header_of(path: &Path) -> Result<Header, EffectError> {
    let file = File::open(path).map_err(|error| EffectError::of_file(path, error))?;
    Header::read_from(&file).map_err(|cause| EffectError::of_file(path, cause))
}

/// An overlay is useless without its base, so it never takes the place of a complete pack.
fn check_keeps_base(new: &Path, active: &Path) -> Result<(), EffectError> {
    let is_complete = header_of(active).is_ok_and(|header| header.base.is_none());
    if is_complete && header_of(new)?.base.is_some() {
        let cause = "it is a complete pack, and the new one is only an overlay; \
                     put the overlay in a file of its own, and serve both";
        return Err(EffectError::of_file(active, cause));
    }
    Ok(())
}

/// What became of a pack that was promoted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Promoted {
    /// It is the active one.
    Active,
    /// It needs a newer program, and waits in this file for [`confirm_pending`].
    Pending(PathBuf),
}

/// Copies the pack `new` in place of `active`, if every byte of it is sound. Otherwise `active` stays as it was.
pub fn promote(new: &Path, active: &Path) -> Result<Promoted, EffectError> {
    let (header, staged) = (header_of(new)?, Staged::beside(active)?);
    if !header.needs_newer_program() {
        PackFile::open(new)?.verify()?;
    }
    File::open(new)
        .and_then(|mut new| io::copy(&mut new, &mut staged.file()))
        .map_err(|error| EffectError::of_file(active, error))?;
    if header.needs_newer_program() {
        let pending = suffixed(active, ".pending");
        return staged.replace(&pending).map(|()| Promoted::Pending(pending));
    }
    staged.verify()?;
    staged.replace(active).map(|()| Promoted::Active)
}

/// Makes a pack that was pending the active one, if this program can read it and it is sound. Returns whether it did.
pub fn confirm_pending(active: &Path) -> Result<bool, EffectError> {
    let pending = suffixed(active, ".pending");
    if !pending.exists() || header_of(&pending)?.needs_newer_program() {
        return Ok(false);
    }
    PackFile::open(&pending)?.verify()?;
    check_keeps_base(&pending, active)?;
    rename(&pending, active).map(|()| true).map_err(|error| EffectError::of_file(active, error))
}
