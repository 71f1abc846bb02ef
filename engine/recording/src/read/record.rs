//! Parsing a top-level MCAP record from its first bytes.
//!
//! # How it works
//!
//! A record starts with an opcode and a length, and neither has a checksum. So a length counts only if the record's
//! other fields agree with it. A zstd chunk whose body claims 1,000 bytes has 44 bytes of fields, the last of which
//! must then say that 956 compressed bytes follow. One changed bit in either length breaks that sum.

use bytes::Bytes;
use emberline_proto::{AssetHash, limits};
use mcap::records::op;

use super::fields::{PREFIX_BYTES, take_bytes, take_counted, take_prefix, take_u16, take_u32, take_u64};
use crate::format::limits::CHUNK_BYTES_MAX;

/// MCAP's value for a checksum that its writer did not compute.
pub(crate) const NO_CRC: u32 = 0;
/// The bytes of a checksum.
pub(super) const CRC_BYTES: u64 = 4;

/// A run of bytes in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FileRange {
    /// The number of bytes from the file's start to the run's.
    pub(super) offset: u64,
    /// The run's length.
    pub(super) bytes: usize,
}

/// How a chunk is compressed. Emberline writes zstd, and other programs that rewrite a file may use the others.
#[derive(Clone, Copy, Debug)]
pub(super) enum Compression {
    None,
    Lz4,
    Zstd,
}

/// What a chunk's header says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    /// The offset of the chunk's record in the file.
    pub(super) offset: u64,
    /// The time of the chunk's earliest message.
    pub(super) start_ns: u64,
    /// The time of the chunk's latest message.
    pub(super) end_ns: u64,
    /// How the chunk's records are compressed.
    pub(super) compression: Compression,
    /// Where the compressed records are in the file.
    pub(super) compressed: FileRange,
    /// The size of the records once they are decompressed.
    pub(super) uncompressed_bytes: usize,
    /// The checksum of the decompressed records, or [`NO_CRC`].
    pub(super) crc: u32,
}

/// One channel's list of the times and offsets of its messages, in the chunk that comes before.
pub(crate) struct MessageIndex {
    /// The channel's id in this file.
    pub(super) channel_id: u16,
    /// The length of the whole list.
    pub(super) list_bytes: usize,
    /// The bytes from the list's start on, as far as they were read. They may stop short of its end, or run past it.
    pub(super) list_start: Bytes,
}

/// What is at an offset of a file.
pub(crate) enum Record {
    /// A chunk of messages.
    Chunk(Chunk),
    /// A list of one channel's messages in the chunk before.
    MessageIndex(MessageIndex),
    /// An asset, which MCAP calls an attachment.
    Asset { hash: AssetHash, content: FileRange },
    /// The end of the data section, with the checksum of all before it.
    DataEnd { crc: u32 },
    /// A schema, a channel or metadata outside any chunk.
    Other,
    /// Bytes that are no record, up to the next chunk.
    Damage,
    /// A place at which the file ends, within a record or before one.
    Cut,
}

/// A record, and where it ends.
pub(crate) struct Found {
    /// The record.
    pub(crate) record: Record,
    /// The offset at which to look for the next record.
    pub(crate) next_offset: u64,
}

/// Parses the record at `offset` from its first bytes. Returns `None` if they are no record within the limits.
pub(super) fn parse(offset: u64, mut first_bytes: Bytes) -> Option<Found> {
    let read_end = offset + first_bytes.len() as u64;
    let prefix = take_prefix(&mut first_bytes)?;
    let end = (offset + PREFIX_BYTES).checked_add(prefix.body_bytes)?;
    let parser = Parser { unread: first_bytes, read_end, offset, end };

    let record = match prefix.opcode {
        op::CHUNK => parser.chunk()?,
        op::MESSAGE if prefix.body_bytes <= CHUNK_BYTES_MAX as u64 => parser.lone_message()?,
        // A schema has an id, a name and an encoding. A channel has two ids, a topic and an encoding.
        op::SCHEMA => parser.other(2, 2)?,
        op::CHANNEL => parser.other(4, 2)?,
        op::METADATA => parser.other(0, 1)?,
        op::MESSAGE_INDEX => parser.message_index()?,
        op::ATTACHMENT => parser.asset()?,
        op::DATA_END if prefix.body_bytes == CRC_BYTES => parser.data_end()?,
        _ => return None,
    };
    Some(Found { record, next_offset: end })
}

/// Reads the fields of one record's body.
struct Parser {
    /// The bytes that have been read from the file and not yet parsed.
    unread: Bytes,
    /// The offset in the file at which `unread` ends.
    read_end: u64,
    /// The offset of the record.
    offset: u64,
    /// The offset at which the record ends, by its prefix.
    end: u64,
}

impl Parser {
    fn chunk(mut self) -> Option<Record> {
        let start_ns = take_u64(&mut self.unread)?;
        let end_ns = take_u64(&mut self.unread)?;
        let uncompressed_bytes = take_u64(&mut self.unread)?;
        let crc = take_u32(&mut self.unread)?;
        let compression = match &take_counted(&mut self.unread)?[..] {
            b"" => Compression::None,
            b"lz4" => Compression::Lz4,
            b"zstd" => Compression::Zstd,
            _ => return None,
        };
        let compressed_bytes = take_u64(&mut self.unread)?;
        if uncompressed_bytes > CHUNK_BYTES_MAX as u64 {
            return None;
        }
        Some(Record::Chunk(Chunk {
            offset: self.offset,
            start_ns,
            end_ns,
            compression,
            compressed: self.payload(compressed_bytes, CHUNK_BYTES_MAX, 0)?,
            uncompressed_bytes: uncompressed_bytes as usize,
            crc,
        }))
    }

    /// Reads a message outside any chunk as an uncompressed chunk of that one record.
    fn lone_message(mut self) -> Option<Record> {
        let _channel_id = take_u16(&mut self.unread)?;
        let _sequence = take_u32(&mut self.unread)?;
        let time_ns = take_u64(&mut self.unread)?;
        let record_bytes = (self.end - self.offset) as usize;
        Some(Record::Chunk(Chunk {
            offset: self.offset,
            start_ns: time_ns,
            end_ns: time_ns,
            compression: Compression::None,
            compressed: FileRange { offset: self.offset, bytes: record_bytes },
            uncompressed_bytes: record_bytes,
            crc: NO_CRC,
        }))
    }

    /// Checks a record that is some bytes of ids, some strings, and one last field with a length.
    fn other(mut self, id_bytes: u64, string_count: usize) -> Option<Record> {
        take_bytes(&mut self.unread, id_bytes)?;
        for _ in 0..string_count {
            take_counted(&mut self.unread)?;
        }
        let last_field_bytes = take_u32(&mut self.unread)?;
        self.payload(last_field_bytes.into(), CHUNK_BYTES_MAX, 0)?;
        Some(Record::Other)
    }

    fn message_index(mut self) -> Option<Record> {
        let channel_id = take_u16(&mut self.unread)?;
        let list_bytes = take_u32(&mut self.unread)?;
        let list = self.payload(list_bytes.into(), CHUNK_BYTES_MAX, 0)?;
        Some(Record::MessageIndex(MessageIndex { channel_id, list_bytes: list.bytes, list_start: self.unread }))
    }

    fn asset(mut self) -> Option<Record> {
        let _log_time = take_u64(&mut self.unread)?;
        let _create_time = take_u64(&mut self.unread)?;
        let name = take_counted(&mut self.unread)?;
        let _media_type = take_counted(&mut self.unread)?;
        // An asset's name is its hash in hexadecimal.
        let hash = AssetHash::from_bytes(&hex::decode(name).ok()?)?;
        let content_bytes = take_u64(&mut self.unread)?;
        Some(Record::Asset { hash, content: self.payload(content_bytes, limits::ASSET_BYTES_MAX, CRC_BYTES)? })
    }

    fn data_end(mut self) -> Option<Record> {
        Some(Record::DataEnd { crc: take_u32(&mut self.unread)? })
    }

    /// Where the bytes are that follow the fields so far. With a trailer, they must exactly fill the record.
    fn payload(&self, bytes: u64, bytes_max: usize, trailer_bytes: u64) -> Option<FileRange> {
        let offset = self.read_end - self.unread.len() as u64;
        let fits = bytes <= bytes_max as u64 && offset + bytes + trailer_bytes == self.end;
        fits.then_some(FileRange { offset, bytes: bytes as usize })
    }
}
