//! Reads the payloads of one pack file.
//!
//! Every read is a positioned read into memory of its own, and is checked. A memory map would be a little quicker, but
//! reading a map past the end of a file that `cp` has just emptied kills the process.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use positioned_io::{RandomAccessFile, ReadAt};

use super::header::{FORMAT, HEADER_BYTES, Header, MAGIC, RECIPE};
use super::index::{ENTRY_BYTES, Entry, Key, PAYLOAD_BYTES_MAX, PAYLOAD_TOO_LARGE};
use crate::error::EffectError;
use crate::text::has_extension;

/// Returns whether a file is a pack, by its extension or its first bytes.
pub fn is_pack(path: &Path) -> bool {
    if has_extension(path, &["emberpack"]) {
        return true;
    }
    let Ok(mut file) = File::open(path) else { return false };
    let mut start = [0; MAGIC.len()];
    file.read_exact(&mut start).is_ok() && start == MAGIC
}

/// One open pack file, which may be a complete pack or an overlay.
#[derive(Debug)]
pub(super) struct PackFile {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    file: RandomAccessFile,
    /// Whether the index passes its checksum. It is checked at the first miss, since a damaged key would otherwise read
    /// as a missing one.
    index_is_sound: OnceLock<bool>,
    /// Whether any read has met damage, or a file that was being overwritten.
    has_failed: AtomicBool,
}

impl PackFile {
    /// Opens a file, and checks its header and its length.
    pub(super) fn open(path: &Path) -> Result<Self, EffectError> {
        let io_error = |error: io::Error| EffectError::of_file(path, error);
        let file = File::open(path).map_err(io_error)?;
        let file_bytes = file.metadata().map_err(io_error)?.len();
        let header = Header::read_from(&file).map_err(|cause| EffectError::of_file(path, cause))?;
        if header.needs_newer_program() {
            let Header { format, recipe, .. } = header;
            let cause = format!(
                "it has format {format} and recipe {recipe}, and this program reads up to {FORMAT} and {RECIPE}; \
                 upgrade Emberline"
            );
            return Err(EffectError::of_file(path, cause));
        }
        let index_bytes = u64::from(header.entry_count) * ENTRY_BYTES as u64;
        let stated_bytes = header.index_offset.saturating_add(index_bytes);
        if stated_bytes != file_bytes || header.index_offset < HEADER_BYTES as u64 {
            let cause = format!("it is corrupt or cut short: it has {file_bytes} of {stated_bytes} bytes");
            return Err(EffectError::of_file(path, cause));
        }
        Ok(Self {
            path: path.into(),
            header,
            file: RandomAccessFile::try_new(file).map_err(io_error)?,
            index_is_sound: OnceLock::new(),
            has_failed: AtomicBool::new(false),
        })
    }

    /// Returns whether any read has met damage, or a file that was being overwritten.
    pub(super) fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// Returns the payload that has this key, if there is one.
    pub(super) fn read(&self, key: Key) -> Result<Option<Bytes>, String> {
        let Some(entry) = self.find(key)? else { return Ok(None) };
        self.read_payload(entry).map(Some)
    }

    /// Finds a key by a binary search of the index, which is never held in memory.
    pub(super) fn find(&self, key: Key) -> Result<Option<Entry>, String> {
        self.check_unchanged()?;
        let mut candidates = 0..self.header.entry_count;
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            let entry = self.read_entry(middle)?;
            match entry.key.cmp(&key) {
                Ordering::Equal => return Ok(Some(entry)),
                Ordering::Less => candidates.start = middle + 1,
                Ordering::Greater => candidates.end = middle,
            }
        }
        self.check_index()?;
        Ok(None)
    }

    /// Checks every byte of the file.
    pub(super) fn verify(&self) -> Result<(), EffectError> {
        let with_path = |cause| EffectError::of_file(&self.path, cause);
        self.check_index().map_err(with_path)?;
        for position in 0..self.header.entry_count {
            let entry = self.read_entry(position).map_err(with_path)?;
            self.read_payload(entry).map_err(with_path)?;
        }
        Ok(())
    }

    /// Checks that no other pack has been copied over this one. Its entries would pass their own checksums, so only the
    /// header tells.
    fn check_unchanged(&self) -> Result<(), String> {
        let mut header = [0; HEADER_BYTES];
        self.read_exactly(0, &mut header)?;
        if Header::parse(&header) == Ok(self.header) { Ok(()) } else { Err(self.fail_as_overwritten()) }
    }

    fn check_index(&self) -> Result<(), String> {
        let is_sound = *self.index_is_sound.get_or_init(|| {
            let mut index = vec![0; self.header.entry_count as usize * ENTRY_BYTES];
            let read = self.read_exactly(self.header.index_offset, &mut index);
            read.is_ok() && crc32fast::hash(&index) == self.header.index_checksum
        });
        if is_sound { Ok(()) } else { Err(self.fail("its index fails its checksum")) }
    }

    fn read_entry(&self, position: u32) -> Result<Entry, String> {
        let offset = self.header.index_offset + u64::from(position) * ENTRY_BYTES as u64;
        let mut bytes = [0; ENTRY_BYTES];
        self.read_exactly(offset, &mut bytes)?;
        Ok(Entry::parse(&bytes))
    }

    fn read_payload(&self, entry: Entry) -> Result<Bytes, String> {
        // The entry has not passed its checksum yet, so its length is bounded before memory is taken for it.
        let stored_bytes = entry.stored_bytes();
        if entry.offset.saturating_add(stored_bytes as u64) > self.header.index_offset {
            return Err(self.fail("a payload lies outside the file"));
        }
        if stored_bytes > PAYLOAD_BYTES_MAX {
            return Err(self.fail(PAYLOAD_TOO_LARGE));
        }
        let mut stored = vec![0; stored_bytes];
        self.read_exactly(entry.offset, &mut stored)?;
        entry.decode(stored.into()).map_err(|cause| self.fail(cause))
    }

    fn read_exactly(&self, offset: u64, buffer: &mut [u8]) -> Result<(), String> {
        self.file.read_exact_at(offset, buffer).map_err(|error| match error.kind() {
            // The file was long enough when it was opened.
            ErrorKind::UnexpectedEof => self.fail_as_overwritten(),
            _ => self.fail(&error.to_string()),
        })
    }

    /// Records that a read has failed, and returns the message for it.
    fn fail(&self, cause: &str) -> String {
        self.has_failed.store(true, Relaxed);
        format!("pack {} is corrupt: {cause}", self.path.display())
    }

    fn fail_as_overwritten(&self) -> String {
        self.fail("it has been overwritten since it was opened")
    }
}
