//! Assets on disk, by hash, so that a second visit downloads nothing.
//!
//! Any number of processes can share a folder without a lock. A file takes its name only when it is whole, is never
//! changed afterwards, and is checked against its name whenever it is read. Its time of modification is its last use.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, Once, PoisonError};
use std::time::{Duration, SystemTime};

use emberline_proto::{AssetHash, limits};

/// Only files with these endings are ever removed, whatever else the folder holds.
const WHOLE: &str = ".emberline-asset";
const PARTIAL: &str = ".emberline-partial";
/// A partial file of this age was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);
const FILES_MAX: u64 = 16_384;
/// The folder is measured again after this fraction of the ceiling has been written, for what other processes added.
const MEASURE_FRACTION: u64 = 16;

/// What may be written before the folder is measured again.
#[derive(Debug, Default)]
struct Allowance {
    bytes: u64,
    files: u64,
}

/// A folder of assets with a ceiling, past which the least recently used go. No failure of it is an error.
#[derive(Debug)]
pub struct DiskCache {
    folder: PathBuf,
    bytes_max: u64,
    allowance: Mutex<Allowance>,
    warned: Once,
}

impl DiskCache {
    /// The folder is made when it is first written to.
    pub fn new(folder: PathBuf, bytes_max: u64) -> Self {
        Self { folder, bytes_max, allowance: Mutex::default(), warned: Once::new() }
    }

    fn path(&self, hash: AssetHash) -> PathBuf {
        self.folder.join(format!("{hash}{WHOLE}"))
    }

    /// Content that has this hash. A file that does not is removed.
    pub(crate) fn get(&self, hash: AssetHash) -> Option<Vec<u8>> {
        let (path, mut content) = (self.path(hash), Vec::new());
        File::open(&path).ok()?.take(limits::ASSET_BYTES_MAX as u64 + 1).read_to_end(&mut content).ok()?;
        if AssetHash::of(&content) != hash {
            tracing::warn!("{} is damaged, so it is fetched again", path.display());
            drop(fs::remove_file(path));
            return None;
        }
        // A folder that can only be read still serves.
        drop(File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())));
        Some(content)
    }

    /// Keeps content that has this hash.
    pub(crate) fn put(&self, hash: AssetHash, content: &[u8]) {
        if content.len() as u64 <= self.bytes_max
            && let Err(error) = self.write(hash, content)
        {
            let folder = self.folder.display();
            self.warned.call_once(|| tracing::warn!("assets are not being cached: cannot write to {folder}: {error}"));
        }
    }

    fn write(&self, hash: AssetHash, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(PARTIAL).tempfile_in(&self.folder)?;
        file.write_all(content)?;
        // The same clock as a read's, which is finer than the file system's own.
        file.as_file().set_modified(SystemTime::now())?;
        file.persist(self.path(hash))?;
        let mut allowance = self.allowance.lock().unwrap_or_else(PoisonError::into_inner);
        *allowance = match allowance.bytes.checked_sub(content.len() as u64).zip(allowance.files.checked_sub(1)) {
            Some((bytes, files)) => Allowance { bytes, files },
            None => self.trim()?,
        };
        Ok(())
    }

    /// Removes the least recently used files until the rest are within the ceilings.
    fn trim(&self) -> io::Result<Allowance> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            // Another process may have removed it meanwhile.
            let Ok(found) = entry.metadata() else { continue };
            let (name, used) = (entry.file_name().to_string_lossy().into_owned(), found.modified()?);
            if name.ends_with(WHOLE) {
                files.push((used, found.len(), entry.path()));
            } else if name.ends_with(PARTIAL) && used.elapsed().is_ok_and(|age| age > ABANDONED) {
                drop(fs::remove_file(entry.path()));
            }
        }
        files.sort_unstable();
        let (mut bytes, mut count) = (files.iter().map(|(_, bytes, _)| bytes).sum::<u64>(), files.len() as u64);
        for (_, file_bytes, path) in files {
            if bytes <= self.bytes_max && count <= FILES_MAX {
                break;
            }
            drop(fs::remove_file(path));
            (bytes, count) = (bytes - file_bytes, count - 1);
        }
        Ok(Allowance {
            bytes: (self.bytes_max - bytes).min(self.bytes_max / MEASURE_FRACTION),
            files: FILES_MAX - count,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(cache: &DiskCache, byte: u8) -> AssetHash {
        let hash = AssetHash::of(&[byte; 100]);
        cache.put(hash, &[byte; 100]);
        hash
    }

    #[test]
    fn past_the_ceiling_the_least_recently_used_goes_and_no_other_file_does() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
        let cache = DiskCache::new(folder.path().into(), 250);
        let [first, second] = [1, 2].map(|byte| put(&cache, byte));
        assert_eq!(cache.get(first), Some(vec![1; 100]));
        let third = put(&cache, 3);
        assert_eq!([first, second, third].map(|hash| cache.get(hash).is_some()), [true, false, true]);
        assert!(folder.path().join("notes.txt").exists());
    }

    #[test]
    fn caches_that_share_a_folder_read_only_whole_files_and_keep_to_the_ceiling() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let cache = DiskCache::new(folder.path().into(), 1000);
                    for byte in 0..100 {
                        let hash = put(&cache, byte);
                        assert!(fs::read(cache.path(hash)).ok().is_none_or(|content| content == [byte; 100]));
                    }
                });
            }
        });
        assert!((1..=10).contains(&folder.path().read_dir().unwrap().count()));
    }

    #[test]
    fn a_folder_that_cannot_be_made_caches_nothing_and_is_warned_of() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = DiskCache::new(file.path().join("assets"), 1000);
        assert_eq!(cache.get(put(&cache, 1)), None);
        assert!(cache.warned.is_completed());
    }
}
