//! Reads one pack file.
//!
//! Every read is a positioned read into memory of its own, and is checked. A memory map would be a little quicker, but
//! reading a map past the end of a file that `cp` has just emptied kills the process.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use positioned_io::{RandomAccessFile, ReadAt};

use super::layout::{ENTRY_BYTES, Entry, FORMAT, HEADER_BYTES, Header, Key, PAYLOAD_BYTES_MAX, RECIPE};
use crate::EffectError;

#[derive(Debug)]
pub(super) struct PackFile {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    file: RandomAccessFile,
    /// Found out at the first miss, since a damaged key would otherwise read as a missing one.
    index_is_whole: OnceLock<bool>,
    has_failed: AtomicBool,
}

impl PackFile {
    pub(super) fn open(path: &Path) -> Result<Self, EffectError> {
        let fail = |cause: String| EffectError::of_file(path, cause);
        let io_fail = |error: io::Error| fail(error.to_string());
        let file = File::open(path).map_err(io_fail)?;
        let file_bytes = file.metadata().map_err(io_fail)?.len();
        let header = Header::read_from(&file).map_err(fail)?;
        if header.needs_newer_program() {
            let Header { format, recipe, .. } = header;
            return Err(fail(format!(
                "it has format {format} and recipe {recipe}, and this program reads up to {FORMAT} and {RECIPE}; upgrade Emberline"
            )));
        }
        let stated_bytes = header.index_offset.saturating_add(u64::from(header.count) * ENTRY_BYTES as u64);
        if stated_bytes != file_bytes || header.index_offset < HEADER_BYTES as u64 {
            return Err(fail(format!("it is corrupt or cut short: it has {file_bytes} of {stated_bytes} bytes")));
        }
        Ok(Self {
            path: path.into(),
            header,
            file: RandomAccessFile::try_new(file).map_err(io_fail)?,
            index_is_whole: OnceLock::new(),
            has_failed: AtomicBool::new(false),
        })
    }

    /// Whether any read has met damage, or a file that was being overwritten.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    fn corrupt(&self, cause: &str) -> String {
        self.has_failed.store(true, Ordering::Relaxed);
        format!("pack {} is corrupt: {cause}", self.path.display())
    }

    fn overwritten(&self) -> String {
        self.corrupt("it has been overwritten since it was opened")
    }

    fn read_exactly(&self, offset: u64, buffer: &mut [u8]) -> Result<(), String> {
        self.file.read_exact_at(offset, buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => self.overwritten(),
            _ => self.corrupt(&error.to_string()),
        })
    }

    /// Another pack's entries pass their own checksums, so only the header tells that it has taken this one's place.
    fn check_unchanged(&self) -> Result<(), String> {
        let mut header = [0; HEADER_BYTES];
        self.read_exactly(0, &mut header)?;
        if Header::read(&header) == Ok(self.header) { Ok(()) } else { Err(self.overwritten()) }
    }

    fn entry(&self, number: u32) -> Result<Entry, String> {
        let mut entry = [0; ENTRY_BYTES];
        self.read_exactly(self.header.index_offset + u64::from(number) * ENTRY_BYTES as u64, &mut entry)?;
        Ok(Entry::read(&entry))
    }

    fn check_index(&self) -> Result<(), String> {
        let is_whole = *self.index_is_whole.get_or_init(|| {
            let mut index = vec![0; self.header.count as usize * ENTRY_BYTES];
            let read = self.read_exactly(self.header.index_offset, &mut index);
            read.is_ok() && crc32fast::hash(&index) == self.header.index_crc
        });
        if is_whole { Ok(()) } else { Err(self.corrupt("its index fails its checksum")) }
    }

    /// A binary search of the index, which is never held in memory.
    pub(super) fn find(&self, key: Key) -> Result<Option<Entry>, String> {
        self.check_unchanged()?;
        let mut candidates = 0..self.header.count;
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            let entry = self.entry(middle)?;
            match entry.key.cmp(&key) {
                std::cmp::Ordering::Equal => return Ok(Some(entry)),
                std::cmp::Ordering::Less => candidates.start = middle + 1,
                std::cmp::Ordering::Greater => candidates.end = middle,
            }
        }
        self.check_index()?;
        Ok(None)
    }

    fn payload(&self, entry: Entry) -> Result<Bytes, String> {
        let stored_bytes = entry.stored_bytes();
        if entry.offset.saturating_add(stored_bytes as u64) > self.header.index_offset {
            return Err(self.corrupt("a payload lies outside the file"));
        }
        if stored_bytes > PAYLOAD_BYTES_MAX {
            return Err(self.corrupt("a payload is over the limit of 64 MiB"));
        }
        let mut stored = vec![0; stored_bytes];
        self.read_exactly(entry.offset, &mut stored)?;
        entry.payload(stored.into()).map_err(|cause| self.corrupt(cause))
    }

    pub(super) fn read(&self, key: Key) -> Result<Option<Bytes>, String> {
        self.find(key)?.map(|entry| self.payload(entry)).transpose()
    }

    /// Checks every byte.
    pub(super) fn verify(&self) -> Result<(), EffectError> {
        let fail = |cause| EffectError::of_file(&self.path, cause);
        self.check_index().map_err(fail)?;
        for number in 0..self.header.count {
            self.entry(number).and_then(|entry| self.payload(entry)).map_err(fail)?;
        }
        Ok(())
    }
}
