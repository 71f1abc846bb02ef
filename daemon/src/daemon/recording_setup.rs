//! Checks the paths of recordings when a daemon starts, and claims the folder that it records to.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use emberline_proto::AssetHash;
use emberline_recording::Destination;

use crate::config::Config;
use crate::error::StartError;
use crate::private_file::read_or_create;

/// The name that a daemon with this state folder claims its recordings under. It is made on first use.
pub fn keeper(state_dir: &Path) -> io::Result<String> {
    let generate = || Ok(format!("{:016x}", emberline_transport::random_id()));
    let text = read_or_create(&state_dir.join("keeper"), generate)?;
    Ok(text.trim().into())
}

/// A path that will not do is better found now than at a stage's first tick.
pub(super) fn check_paths(config: &Config) -> Result<(), StartError> {
    match config.recording_destination() {
        Some(Destination::Folder(folder)) => check_folder(&folder.path).map_err(unusable(&folder.path))?,
        Some(Destination::File(path)) => check_file(path).map_err(unusable(path))?,
        None => {}
    }
    // These come second, since a replay may be of the folder that was just made.
    for path in &config.replays {
        path.metadata().map_err(unusable(path))?;
    }
    Ok(())
}

fn check_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)?;
    tempfile::tempfile_in(path)?;
    Ok(())
}

fn check_file(path: &Path) -> io::Result<()> {
    // Opening a pipe would wait for its reader.
    let is_special = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    if !is_special {
        File::options().append(true).create(true).open(path)?;
    }
    Ok(())
}

/// Holds this state folder's claim on the folder of recordings until the file is dropped, or the process ends.
///
/// Daemons of one state folder have one [`keeper`], so two at once would take each other's recordings for their own.
pub(super) fn lock_folder(config: &Config) -> Result<Option<File>, StartError> {
    let Some(state_dir) = &config.state_dir else { return Ok(None) };
    let Some(Destination::Folder(folder)) = config.recording_destination() else { return Ok(None) };
    let lock = take_lock(state_dir, &folder.path).map_err(unusable(&folder.path))?;
    Ok(Some(lock))
}

fn take_lock(state_dir: &Path, recordings: &Path) -> io::Result<File> {
    let folder_hash = AssetHash::of(recordings.canonicalize()?.as_os_str().as_encoded_bytes());
    std::fs::create_dir_all(state_dir)?;
    let file = File::create(state_dir.join(format!("keeper-{folder_hash}.lock")))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(error),
        Err(TryLockError::WouldBlock) => Err(io::Error::other(
            "another daemon with the same state folder records there; give each its own --state-dir or --record",
        )),
    }
}

fn unusable(path: &Path) -> impl FnOnce(io::Error) -> StartError {
    move |source| StartError::Recordings { path: path.into(), source }
}
