//! Assets and variants on disk, so that a second visit downloads nothing.
//!
//! # How it works
//! Any number of processes can share a folder without a lock. A file takes its name only when it is whole, is never
//! changed afterwards, and is checked against its name, or its checksum, whenever it is read. Its time of modification is its last use.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, Once, PoisonError};
use std::time::{Duration, SystemTime};

use emberline_proto::{AssetHash, limits};

/// Only files with these endings are ever removed, whatever else the folder holds.
const ASSET_SUFFIX: &str = ".emberline-asset";
pub(super) const VARIANT_SUFFIX: &str = ".emberline-variant";
const PARTIAL_SUFFIX: &str = ".emberline-partial";
/// A partial file of this age was left by a process that died.
const ABANDONED_AGE: Duration = Duration::from_secs(3600);
/// The most files that the folder keeps, however small they are.
const FILES_MAX: u64 = 16_384;
/// The folder is measured again after the ceiling divided by this has been written, for what other processes added.
const MEASURE_DIVISOR: u64 = 16;

/// What may be written before the folder is measured again.
#[derive(Debug, Default)]
struct Headroom {
    bytes: u64,
    files: u64,
}

/// A whole file in the folder. The fields are in the order that files are removed by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CachedFile {
    last_used: SystemTime,
    pub(super) bytes: u64,
    pub(super) path: PathBuf,
}

/// A folder of assets and variants with a ceiling, past which the least recently used go. No failure of it is an error.
#[derive(Debug)]
pub struct DiskCache {
    folder: PathBuf,
    bytes_max: u64,
    /// It starts at zero, so that the first write measures the folder.
    headroom: Mutex<Headroom>,
    /// A failure to write is logged only once.
    warned: Once,
}

impl DiskCache {
    /// A cache of up to `bytes_max` in a folder, which is made when it is first written to.
    pub fn new(folder: PathBuf, bytes_max: u64) -> Self {
        Self { folder, bytes_max, headroom: Mutex::default(), warned: Once::new() }
    }

    fn path(&self, hash: AssetHash) -> PathBuf {
        self.folder.join(format!("{hash}{ASSET_SUFFIX}"))
    }

    /// The content that has this hash. A file that does not match its name is removed.
    pub(super) fn get(&self, hash: AssetHash) -> Option<Vec<u8>> {
        let path = self.path(hash);
        let mut content = Vec::new();
        // A file that is longer than any asset is not read whole: its start fails the check below.
        let read_limit = limits::ASSET_BYTES_MAX as u64 + 1;
        File::open(&path).ok()?.take(read_limit).read_to_end(&mut content).ok()?;
        if AssetHash::of(&content) != hash {
            tracing::warn!("{} is damaged, so it is fetched again", path.display());
            let _ = fs::remove_file(path);
            return None;
        }
        // A folder that can only be read still serves, though it cannot record the use.
        if let Ok(file) = File::options().write(true).open(path) {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(content)
    }

    /// Keeps content that has this hash.
    pub(super) fn put(&self, hash: AssetHash, content: &[u8]) {
        self.put_file(&format!("{hash}{ASSET_SUFFIX}"), content);
    }

    /// Keeps content under a name, which must have one of the two endings of whole files.
    pub(super) fn put_file(&self, name: &str, content: &[u8]) {
        // Such a file would push out every other, and then itself.
        if content.len() as u64 > self.bytes_max {
            return;
        }
        if let Err(error) = self.write(name, content) {
            let folder = self.folder.display();
            self.warned.call_once(|| tracing::warn!("assets are not being cached: cannot write to {folder}: {error}"));
        }
    }

    fn write(&self, name: &str, content: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(PARTIAL_SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(content)?;
        // This is the same clock as a read's, which is finer than the file system's own.
        file.as_file().set_modified(SystemTime::now())?;
        // This is a rename, so no other process can see half a file under its name.
        file.persist(self.folder.join(name))?;

        let bytes = content.len() as u64;
        let mut headroom = self.headroom.lock().unwrap_or_else(PoisonError::into_inner);
        if headroom.bytes >= bytes && headroom.files >= 1 {
            headroom.bytes -= bytes;
            headroom.files -= 1;
        } else {
            *headroom = self.trim()?;
        }
        Ok(())
    }

    /// Removes the least recently used files until the rest are within the ceilings.
    fn trim(&self) -> io::Result<Headroom> {
        let mut files = self.sweep_folder()?;
        files.sort_unstable();
        let mut total_bytes: u64 = files.iter().map(|file| file.bytes).sum();
        let mut file_count = files.len() as u64;
        for file in files {
            if total_bytes <= self.bytes_max && file_count <= FILES_MAX {
                break;
            }
            // Another process may be trimming too, so a file that is gone already counts as removed.
            let _ = fs::remove_file(file.path);
            total_bytes -= file.bytes;
            file_count -= 1;
        }
        let bytes = (self.bytes_max - total_bytes).min(self.bytes_max / MEASURE_DIVISOR);
        Ok(Headroom { bytes, files: FILES_MAX - file_count })
    }

    /// Removes the partial files that were abandoned, and lists the whole ones.
    pub(super) fn sweep_folder(&self) -> io::Result<Vec<CachedFile>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            // Another process may have removed it meanwhile.
            let Ok(metadata) = entry.metadata() else { continue };
            let name = entry.file_name().to_string_lossy().into_owned();
            let last_used = metadata.modified()?;
            if name.ends_with(ASSET_SUFFIX) || name.ends_with(VARIANT_SUFFIX) {
                files.push(CachedFile { last_used, bytes: metadata.len(), path: entry.path() });
            } else if name.ends_with(PARTIAL_SUFFIX) && last_used.elapsed().is_ok_and(|age| age > ABANDONED_AGE) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(files)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Caches an asset of 100 equal bytes.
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
        let first = put(&cache, 1);
        let second = put(&cache, 2);
        assert_eq!(cache.get(first), Some(vec![1; 100]));

        let third = put(&cache, 3);
        assert!(cache.get(first).is_some());
        assert!(cache.get(second).is_none());
        assert!(cache.get(third).is_some());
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
                        // Another cache may have removed the file already.
                        if let Ok(content) = fs::read(cache.path(hash)) {
                            assert_eq!(content, [byte; 100]);
                        }
                    }
                });
            }
        });
        let files_left = folder.path().read_dir().unwrap().count();
        assert!((1..=10).contains(&files_left));
    }

    #[test]
    fn a_folder_that_cannot_be_made_caches_nothing_and_is_warned_of() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = DiskCache::new(file.path().join("assets"), 1000);
        let hash = put(&cache, 1);
        assert_eq!(cache.get(hash), None);
        assert!(cache.warned.is_completed());
    }
}
