//! Puts a finished pack in place of the one that is being served.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::file::PackFile;
use super::staging::{StagedPack, check_keeps_base, read_header, rename_durably, with_suffix};
use crate::error::EffectError;

/// The suffix of a pack that waits for a newer program.
const PENDING_SUFFIX: &str = ".pending";

/// What became of a pack that was promoted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Promoted {
    /// The pack is now the active one.
    Active,
    /// The pack needs a newer program, and waits in this file for [`confirm_pending`].
    Pending(PathBuf),
}

/// Copies the pack `new` in place of `active`, if every byte of it is sound. Otherwise `active` stays as it was.
pub fn promote(new: &Path, active: &Path) -> Result<Promoted, EffectError> {
    let header = read_header(new)?;
    let staged = StagedPack::beside(active)?;
    if header.needs_newer_program() {
        // This program cannot check it, so the one that confirms it will.
        copy_into(&staged, new).map_err(|error| EffectError::of_file(active, error))?;
        let pending = with_suffix(active, PENDING_SUFFIX);
        staged.replace(&pending)?;
        return Ok(Promoted::Pending(pending));
    }
    // The original is checked as well as the copy, so that an error names the file that the user gave.
    PackFile::open(new)?.verify()?;
    copy_into(&staged, new).map_err(|error| EffectError::of_file(active, error))?;
    staged.verify()?;
    staged.replace(active)?;
    Ok(Promoted::Active)
}

fn copy_into(staged: &StagedPack, original: &Path) -> io::Result<()> {
    io::copy(&mut File::open(original)?, &mut staged.file())?;
    Ok(())
}

/// Makes a pack that was pending the active one, if this program can read it and it is sound. Returns whether it did.
pub fn confirm_pending(active: &Path) -> Result<bool, EffectError> {
    let pending = with_suffix(active, PENDING_SUFFIX);
    if !pending.exists() || read_header(&pending)?.needs_newer_program() {
        return Ok(false);
    }
    PackFile::open(&pending)?.verify()?;
    check_keeps_base(&pending, active)?;
    rename_durably(&pending, active)?;
    Ok(true)
}
