//! An open file, from which records are read by their offsets.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use mcap::MAGIC;
use mcap::records::op;

use super::fields::{PREFIX_BYTES, take_prefix};
use super::record::{self, CRC_BYTES, Found, Record};
use crate::error::Error;
use crate::format::channel::ChannelIds;
use crate::format::limits::DESCRIPTION_BYTES_MAX;
use crate::lock::lock;

/// The bytes that are read to parse a record. They are enough for any record's header, and for most message indexes whole.
const PEEK_BYTES: usize = 768;
/// A chunk's compression field as Emberline writes it. After damage, a search for this finds the next chunk.
const CHUNK_SIGNATURE: &[u8] = b"\x04\0\0\0zstd";
/// How far into a chunk's record its signature is: after the prefix, two times, a size and a checksum.
const CHUNK_SIGNATURE_OFFSET: u64 = PREFIX_BYTES + 3 * 8 + CRC_BYTES;
/// The bytes that are searched for a signature at a time.
const SEARCH_BYTES: usize = 1 << 16;
/// The bytes that are read for a checksum at a time.
const CRC_READ_BYTES: usize = 1 << 20;
/// The bytes of the footer's two offsets, which its checksum follows.
pub(super) const FOOTER_OFFSETS_BYTES: u64 = 2 * 8;
/// The bytes of the footer record and the closing magic, with which a finished file ends.
pub(super) const ENDING_BYTES: u64 = PREFIX_BYTES + FOOTER_OFFSETS_BYTES + CRC_BYTES + MAGIC.len() as u64;

/// A record of which only the prefix has been read.
pub(super) struct RecordOutline {
    /// The kind of record.
    pub(super) opcode: u8,
    /// The offsets at which the record's body starts and ends.
    pub(super) body: Range<u64>,
}

/// An MCAP file, as long as it was when last measured. A clone shares its handle.
#[derive(Clone, Debug)]
pub(crate) struct McapFile {
    handle: Arc<Mutex<File>>,
    /// The file's length when it was last measured. Nothing past this is read.
    pub(super) size_bytes: u64,
    /// The ids that the file's messages give their channels.
    pub(super) channel_ids: ChannelIds,
}

impl McapFile {
    /// Opens a plain file, and reads nothing of it.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        // This is checked first, because opening a pipe would wait for its writer.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            let cause = if metadata.is_dir() { "it is a folder" } else { "it is no plain file" };
            return Err(Error::NoRecording(cause.into()));
        }
        let handle = Arc::new(Mutex::new(File::open(path)?));
        Ok(Self { handle, size_bytes: metadata.len(), channel_ids: ChannelIds::default() })
    }

    /// Measures the file again, since it may have grown.
    pub(super) fn measure(&mut self) -> io::Result<()> {
        self.size_bytes = lock(&self.handle).metadata()?.len();
        Ok(())
    }

    /// Reads so many bytes from an offset, or fewer if the file ends first.
    pub(super) fn read(&self, offset: u64, bytes: usize) -> io::Result<Bytes> {
        let available = self.size_bytes.saturating_sub(offset);
        let mut buffer = vec![0; available.min(bytes as u64) as usize];
        let mut handle = lock(&self.handle);
        handle.seek(SeekFrom::Start(offset.min(self.size_bytes)))?;
        handle.read_exact(&mut buffer)?;
        Ok(buffer.into())
    }

    /// The CRC-32 of a range of the file.
    pub(crate) fn crc(&self, range: Range<u64>) -> io::Result<u32> {
        let mut hasher = crc32fast::Hasher::new();
        for offset in range.clone().step_by(CRC_READ_BYTES) {
            let bytes = (range.end - offset).min(CRC_READ_BYTES as u64) as usize;
            hasher.update(&self.read(offset, bytes)?);
        }
        Ok(hasher.finalize())
    }

    /// Whether the file ends as a finished one does, with a footer and the magic.
    pub(super) fn has_ending(&self) -> io::Result<bool> {
        let ending = self.read(self.size_bytes.saturating_sub(ENDING_BYTES), ENDING_BYTES as usize)?;
        Ok(ending.first() == Some(&op::FOOTER) && ending.ends_with(MAGIC))
    }

    /// The record at an offset, checked against its own fields. Anything else there is damage, or the file's cut end.
    pub(crate) fn record_at(&self, offset: u64) -> io::Result<Found> {
        if let Some(found) = self.whole_record_at(offset)? {
            return Ok(found);
        }
        if let Some(next_chunk) = self.find_chunk(offset + 1)? {
            return Ok(Found { record: Record::Damage, next_offset: next_chunk });
        }
        if offset < self.size_bytes && self.has_ending()? {
            return Ok(Found { record: Record::Damage, next_offset: self.size_bytes });
        }
        // The offset stays where it is, since the rest of the record may yet be written.
        Ok(Found { record: Record::Cut, next_offset: offset })
    }

    /// The kind and extent of the record at an offset, by its prefix alone, if that fits in the file.
    pub(super) fn outline_at(&self, offset: u64) -> io::Result<Option<RecordOutline>> {
        let Some(prefix) = take_prefix(&mut self.read(offset, PREFIX_BYTES as usize)?) else { return Ok(None) };
        let start = offset + PREFIX_BYTES;
        let Some(end) = start.checked_add(prefix.body_bytes) else { return Ok(None) };
        // MCAP has no opcode 0, so a run of zeros is no run of empty records.
        let is_record = prefix.opcode != 0 && end <= self.size_bytes;
        Ok(is_record.then_some(RecordOutline { opcode: prefix.opcode, body: start..end }))
    }

    /// Reads the body of a record that should be small. Of a large one, it reads only the start.
    pub(super) fn read_small_body(&self, record: &RecordOutline) -> io::Result<Bytes> {
        let bytes = (record.body.end - record.body.start).min(DESCRIPTION_BYTES_MAX as u64);
        self.read(record.body.start, bytes as usize)
    }

    fn whole_record_at(&self, offset: u64) -> io::Result<Option<Found>> {
        let found = record::parse(offset, self.read(offset, PEEK_BYTES)?);
        Ok(found.filter(|found| found.next_offset <= self.size_bytes))
    }

    /// The offset of the first whole zstd chunk that starts at or after `from`.
    fn find_chunk(&self, from: u64) -> io::Result<Option<u64>> {
        for window_start in (from + CHUNK_SIGNATURE_OFFSET..self.size_bytes).step_by(SEARCH_BYTES) {
            // Windows overlap, so that a signature across the end of one is still found.
            let window = self.read(window_start, SEARCH_BYTES + CHUNK_SIGNATURE.len() - 1)?;
            for position in memchr::memmem::find_iter(&window, CHUNK_SIGNATURE) {
                let candidate = window_start + position as u64 - CHUNK_SIGNATURE_OFFSET;
                if let Some(Found { record: Record::Chunk(_), .. }) = self.whole_record_at(candidate)? {
                    return Ok(Some(candidate));
                }
            }
        }
        Ok(None)
    }
}
