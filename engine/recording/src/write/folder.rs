//! A daemon's folder of recordings: the names of its files, and its size limit.
//!
//! # How it works
//!
//! Each file's description names its keeper as `DAEMON/FILE_NAME`. The size limit counts and removes only the files
//! for which that still holds, so another daemon's files are safe, and so is any file that a user renames or copies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use emberline_proto::Tick;

use super::open_path::OpenPath;
use super::writer::{Assets, Writer};
use crate::description::Description;
use crate::error::Error;
use crate::read::read_description;

/// The most characters of a stage's name that go into a file's name.
const STAGE_CHARACTERS_MAX: usize = 64;
/// The fewest files that the total size limit has room for, so that removing one does not remove everything.
const FILES_IN_TOTAL_MIN: u64 = 4;

/// Where a daemon keeps its recordings, and for how long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// The folder's path, which must exist.
    pub path: PathBuf,
    /// A name for the daemon that lasts across restarts. Its size limit removes no other daemon's files.
    pub keeper: String,
    /// The size at which a file is finished, and another begun.
    pub file_bytes_max: u64,
    /// The length at which a file is finished, and another begun.
    pub file_seconds_max: u64,
    /// The most bytes that all of the daemon's own files may take. The oldest are removed to keep within it.
    pub total_bytes_max: Option<u64>,
    /// The free space on the disk below which recording stops.
    pub free_bytes_min: u64,
}

/// One of the daemon's own files. These sort from oldest to newest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OwnFile {
    modified: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl Folder {
    /// The size at which a file is finished: `file_bytes_max`, or a quarter of the total if that is less.
    pub(super) fn rotation_bytes(&self) -> u64 {
        match self.total_bytes_max {
            Some(total_bytes_max) => self.file_bytes_max.min(total_bytes_max / FILES_IN_TOTAL_MIN),
            None => self.file_bytes_max,
        }
    }

    /// Fails if the disk is nearly full. One that cannot say is taken to have room.
    pub(super) fn check_free_space(&self) -> io::Result<()> {
        if fs4::available_space(&self.path).is_ok_and(|free_bytes| free_bytes < self.free_bytes_min) {
            let cause = format!("the disk has under {} bytes free (free_bytes_min)", self.free_bytes_min);
            return Err(io::Error::new(io::ErrorKind::StorageFull, cause));
        }
        Ok(())
    }

    /// Begins a stage's file with a number, from 1. It gets its name only once its description is written.
    pub(super) fn begin_file(
        &self,
        stage: &Description,
        first_tick: Tick,
        number: u32,
        assets: Assets,
    ) -> Result<(OpenPath, Writer), Error> {
        let name = file_name(stage, first_tick, number);
        let path = OpenPath::register(self.path.join(&name));
        let description = Description { keeper: self.keeper_of(&name), ..stage.clone() };

        let hidden_path = self.path.join(format!(".{name}.part"));
        let file = File::create_new(&hidden_path)?;
        let describe_and_rename = || -> Result<Writer, Error> {
            let writer = Writer::new(file, description, assets)?;
            fs::rename(&hidden_path, path.as_path())?;
            Ok(writer)
        };
        match describe_and_rename() {
            Ok(writer) => Ok((path, writer)),
            Err(error) => {
                _ = fs::remove_file(&hidden_path);
                Err(error)
            }
        }
    }

    /// Removes the oldest files until `wanted_bytes` more would fit. Returns the number that it removed.
    pub(super) fn make_room(&self, wanted_bytes: u64) -> io::Result<u64> {
        let Some(total_bytes_max) = self.total_bytes_max else { return Ok(0) };
        let entries = fs::read_dir(&self.path)?.flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| self.own_file(&entry.path())).collect();
        files.sort();
        let mut total_bytes = wanted_bytes + files.iter().map(|file| file.bytes).sum::<u64>();

        // The newest stays whatever its size, so that a limit that is too small does not lose all.
        files.pop();
        files.retain(|file| !OpenPath::is_registered(&file.path));

        let mut removed = 0;
        for file in files {
            if total_bytes <= total_bytes_max {
                break;
            }
            match fs::remove_file(&file.path) {
                Ok(()) => removed += 1,
                // Another stage's recorder came first.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            tracing::info!(file = ?file.path, "removed a recording, to keep within the total size");
            total_bytes -= file.bytes;
        }
        Ok(removed)
    }

    /// The keeper that this daemon writes into the file of a name.
    fn keeper_of(&self, file_name: &str) -> String {
        format!("{}/{file_name}", self.keeper)
    }

    /// The file at a path, if this daemon recorded it under that name.
    fn own_file(&self, path: &Path) -> Option<OwnFile> {
        let name = path.file_name()?.to_str()?;
        if !name.ends_with(".mcap") {
            return None;
        }
        let metadata = fs::symlink_metadata(path).ok()?;
        if !metadata.is_file() || read_description(path).ok()?.keeper != self.keeper_of(name) {
            return None;
        }
        Some(OwnFile { modified: metadata.modified().ok()?, path: path.into(), bytes: metadata.len() })
    }
}

/// A file's name, such as `main-20260101T120000Z-0000abcd-0001.mcap`: its stage, date, epoch and number.
fn file_name(stage: &Description, first_tick: Tick, number: u32) -> String {
    // A stage's name comes from the network, so it must not make a path, or a name that reads as a flag.
    let make_safe =
        |character: char| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' };
    let title: String = stage.stage.trim_start_matches('-').chars().take(STAGE_CHARACTERS_MAX).map(make_safe).collect();
    let date = stage.date(first_tick).replace(['-', ':'], "");
    let short_epoch = stage.epoch as u32;
    format!("{title}-{date}-{short_epoch:08x}-{number:04}.mcap")
}
