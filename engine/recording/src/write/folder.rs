//! A daemon's folder of recordings: the names of its files, and its size limit.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use emberline_proto::Tick;

use super::{Assets, Writer};
use crate::read::glance;
use crate::{Description, Error, lock};

/// Of a stage's name, in a file's.
const STAGE_CHARACTERS_MAX: usize = 64;

/// The files that this process is writing. On disk, one of those looks the same as one that a crash has cut.
static BEING_WRITTEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// The path of a file that no size limit removes while this lives.
#[derive(Debug)]
pub(super) struct Writing(pub(super) PathBuf);

impl Writing {
    pub(super) fn new(path: PathBuf) -> Self {
        lock(&BEING_WRITTEN).insert(path.clone());
        Self(path)
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        lock(&BEING_WRITTEN).remove(&self.0);
    }
}

/// Where a daemon keeps its recordings, and for how long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// It must exist.
    pub path: PathBuf,
    /// Names the daemon, across restarts. Its size limit removes no other's files.
    pub keeper: String,
    /// A file is finished, and another begun, at this size.
    pub file_bytes_max: u64,
    /// Or at this length.
    pub file_seconds_max: u64,
    /// The daemon's oldest files are removed to keep all of its own within this.
    pub total_bytes_max: Option<u64>,
    /// Recording stops while the disk has less than this free.
    pub free_bytes_min: u64,
}

impl Folder {
    /// Files are at most a quarter of the total, so that removing one does not remove everything.
    pub(super) fn file_bytes(&self) -> u64 {
        self.total_bytes_max.map_or(self.file_bytes_max, |total| self.file_bytes_max.min(total / 4))
    }

    /// Fails if the disk is nearly full. One that cannot say is taken to have room.
    pub(super) fn check_free_space(&self) -> io::Result<()> {
        if fs4::available_space(&self.path).is_ok_and(|free| free < self.free_bytes_min) {
            let cause = format!("the disk has under {} bytes free (free_bytes_min)", self.free_bytes_min);
            return Err(io::Error::new(io::ErrorKind::StorageFull, cause));
        }
        Ok(())
    }

    /// Begins a stage's file number `number`. It gets its name only once its description is written.
    pub(super) fn begin(
        &self,
        stage: &Description,
        tick: Tick,
        number: u32,
        assets: Assets,
    ) -> Result<(Writing, Writer), Error> {
        let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
        let title: String = stage.stage.trim_start_matches('-').chars().take(STAGE_CHARACTERS_MAX).map(safe).collect();
        let name =
            format!("{title}-{}-{:08x}-{number:04}.mcap", stage.date(tick).replace(['-', ':'], ""), stage.epoch as u32);
        let path = Writing::new(self.path.join(&name));
        let unnamed = self.path.join(format!(".{name}.part"));
        let description = Description { keeper: self.claim(&name), ..stage.clone() };
        let begun = Writer::new(File::create_new(&unnamed)?, description, assets).and_then(|writer| {
            fs::rename(&unnamed, &path.0)?;
            Ok((path, writer))
        });
        begun.inspect_err(|_| drop(fs::remove_file(&unnamed)))
    }

    /// It holds the file's name, so that renaming or copying a file keeps it.
    fn claim(&self, name: &str) -> String {
        format!("{}/{name}", self.keeper)
    }

    /// The time, size and place of one of the daemon's own files.
    fn own(&self, path: &Path) -> Option<(SystemTime, PathBuf, u64)> {
        let name = path.file_name()?.to_str().filter(|name| name.ends_with(".mcap"))?;
        let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
        glance(path).ok().filter(|description| description.keeper == self.claim(name))?;
        Some((metadata.modified().ok()?, path.into(), metadata.len()))
    }

    /// Removes the oldest files until `room_bytes` more would fit. Returns how many.
    pub(super) fn make_room(&self, room_bytes: u64) -> io::Result<u64> {
        let Some(limit) = self.total_bytes_max else { return Ok(0) };
        let mut files: Vec<_> =
            fs::read_dir(&self.path)?.flatten().filter_map(|entry| self.own(&entry.path())).collect();
        files.sort();
        let (mut total, mut removed) = (room_bytes + files.iter().map(|file| file.2).sum::<u64>(), 0);
        // The newest stays whatever its size, so that a limit that is too small does not lose all.
        files.pop();
        files.retain(|(_, path, _)| !lock(&BEING_WRITTEN).contains(path));
        for (_, path, bytes) in files {
            if total <= limit {
                break;
            }
            match fs::remove_file(&path) {
                Ok(()) => removed += 1,
                // Another stage's recorder came first.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            tracing::info!(file = ?path, "removed a recording, to keep within the total size");
            total -= bytes;
        }
        Ok(removed)
    }
}
