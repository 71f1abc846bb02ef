//! Reads one pack file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use bytes::Bytes;
use memmap2::Mmap;

use super::layout::{ENTRY_BYTES, Entry, FORMAT, HEADER_BYTES, Header, Key, RECIPE};
use crate::EffectError;

#[derive(Debug)]
pub(super) struct Mapped {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    file: File,
    map: Mmap,
    /// Found out at the first miss, since a damaged key would otherwise read as a missing one.
    index_is_whole: OnceLock<bool>,
}

impl Mapped {
    pub(super) fn open(path: &Path) -> Result<Self, EffectError> {
        let fail = |cause: String| EffectError::of_file(path, cause);
        let file = File::open(path).map_err(|error| fail(error.to_string()))?;
        // SAFETY: packs are replaced by renaming and never changed in place. Against one that is, each read first checks
        // the file's length, checks a checksum, and copies what it returns.
        #[expect(unsafe_code, reason = "mapping a file has no safe form")]
        let map = unsafe { Mmap::map(&file) }.map_err(|error| fail(error.to_string()))?;
        let header @ Header { format, recipe, .. } = Header::read(&map).map_err(fail)?;
        if header.needs_newer_program() {
            return Err(fail(format!(
                "it has format {format} and recipe {recipe}, and this program reads up to {FORMAT} and {RECIPE}; upgrade Emberline"
            )));
        }
        let length = header.index_offset.saturating_add(u64::from(header.count) * ENTRY_BYTES as u64);
        if length != map.len() as u64 || header.index_offset < HEADER_BYTES as u64 {
            return Err(fail(format!("it is corrupt or cut short: it has {} of {length} bytes", map.len())));
        }
        Ok(Self { path: path.into(), header, file, map, index_is_whole: OnceLock::new() })
    }

    fn corrupt(&self, cause: &str) -> String {
        format!("pack {} is corrupt: {cause}", self.path.display())
    }

    /// What comes before the index, and the index.
    fn parts(&self) -> Result<(&[u8], &[u8]), String> {
        match self.file.metadata().is_ok_and(|now| now.len() == self.map.len() as u64) {
            true => Ok(self.map.split_at(self.header.index_offset as usize)),
            false => Err(self.corrupt("it was overwritten while in use; replace it with `emberline promote`")),
        }
    }

    fn check_index(&self, index: &[u8]) -> Result<(), String> {
        let whole = *self.index_is_whole.get_or_init(|| crc32fast::hash(index) == self.header.index_crc);
        whole.then_some(()).ok_or_else(|| self.corrupt("its index fails its checksum"))
    }

    pub(super) fn find(&self, key: Key) -> Result<Option<Entry>, String> {
        let (_, index) = self.parts()?;
        let entries = index.as_chunks().0;
        match entries.binary_search_by_key(&key, |entry| Entry::read(entry).key) {
            Ok(at) => Ok(Some(Entry::read(&entries[at]))),
            Err(_) => self.check_index(index).map(|()| None),
        }
    }

    fn payload(&self, entry: Entry) -> Result<Bytes, String> {
        entry.payload(self.parts()?.0).map_err(|cause| self.corrupt(cause))
    }

    pub(super) fn read(&self, key: Key) -> Result<Option<Bytes>, String> {
        self.find(key)?.map(|entry| self.payload(entry)).transpose()
    }

    pub(super) fn verify(&self) -> Result<(), EffectError> {
        let checked = self.parts().and_then(|(_, index)| {
            self.check_index(index)?;
            index.as_chunks().0.iter().try_for_each(|entry| self.payload(Entry::read(entry)).map(drop))
        });
        checked.map_err(|cause| EffectError::of_file(&self.path, cause))
    }
}
