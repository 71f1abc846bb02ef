//! Walks a file's top-level MCAP records. A length counts only if the record's other fields agree with it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use bytes::{Buf, Bytes};
use emberline_proto::{AssetHash, limits};
use mcap::MAGIC;
use mcap::records::op;

use crate::layout::{CHUNK_BYTES_MAX, DESCRIPTION_BYTES_MAX, PROFILE};
use crate::{Description, Error, lock};

/// An opcode and a length.
pub(crate) const PREFIX_BYTES: u64 = 9;
/// Enough for any record's header, and for most message indexes whole.
const PEEK_BYTES: usize = 768;
/// A chunk's compression field, which is this far into its record. After damage, a search for it finds the next chunk.
const SIGNATURE: (&[u8], u64) = (b"\x04\0\0\0zstd", 37);
const SEARCH_BYTES: usize = 1 << 16;
/// The footer record and the closing magic.
pub(crate) const END_BYTES: u64 = PREFIX_BYTES + 20 + MAGIC.len() as u64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub(crate) offset: u64,
    pub(crate) times: [u64; 2],
    pub(crate) size: usize,
    pub(crate) crc: u32,
    /// The offset and size of its compressed records.
    pub(crate) packed: (u64, usize),
}

/// What a file says of itself.
pub(crate) struct Header {
    pub(crate) description: Description,
    /// The version of its format.
    pub(crate) version: u64,
    /// The offset at which its other records begin.
    pub(crate) end: u64,
}

pub(crate) enum Record {
    Chunk(Chunk),
    /// The offset and size of one channel's list of times and offsets in the chunk before.
    MessageIndex {
        channel: u16,
        list: (u64, usize),
        peeked: Bytes,
    },
    Asset {
        hash: AssetHash,
        content: (u64, usize),
    },
    /// The data's end, with the checksum of all before it.
    End {
        crc: u32,
    },
    /// Bytes that are no record, up to the next chunk.
    Damage,
    /// The file ends within this record, or before it.
    Cut,
}

pub(crate) fn take(bytes: &mut Bytes, count: u64) -> Option<Bytes> {
    (count <= bytes.len() as u64).then(|| bytes.split_to(count as usize))
}

fn prefixed(bytes: &mut Bytes) -> Option<Bytes> {
    let count = bytes.try_get_u32_le().ok()?;
    take(bytes, count.into())
}

fn string(bytes: &mut Bytes) -> Option<String> {
    String::from_utf8(prefixed(bytes)?.into()).ok()
}

/// The next record of a buffer, as its opcode and its body.
pub(crate) fn split(bytes: &mut Bytes) -> Option<(u8, Bytes)> {
    let (opcode, length) = (bytes.try_get_u8().ok()?, bytes.try_get_u64_le().ok()?);
    Some((opcode, take(bytes, length)?))
}

/// The record whose first bytes these are, and the offset after it.
fn parse(offset: u64, mut head: Bytes) -> Option<(Record, u64)> {
    let peeked = head.len();
    let (opcode, length) = (head.try_get_u8().ok()?, head.try_get_u64_le().ok()?);
    let end = (offset + PREFIX_BYTES).checked_add(length)?;
    // What follows the fields so far must fill the record, but for a trailer.
    let rest = |head: &Bytes, bytes: u64, trailer: u64, limit: usize| {
        let start = offset + (peeked - head.len()) as u64;
        (bytes <= limit as u64 && start + bytes + trailer == end).then_some((start, bytes as usize))
    };
    let record = match opcode {
        op::CHUNK => {
            let times = [head.try_get_u64_le().ok()?, head.try_get_u64_le().ok()?];
            let (size, crc) = (head.try_get_u64_le().ok()?, head.try_get_u32_le().ok()?);
            let (compression, packed) = (prefixed(&mut head)?, head.try_get_u64_le().ok()?);
            (compression == "zstd" && size <= CHUNK_BYTES_MAX as u64).then_some(())?;
            Record::Chunk(Chunk {
                offset,
                times,
                size: size as usize,
                crc,
                packed: rest(&head, packed, 0, CHUNK_BYTES_MAX)?,
            })
        }
        op::MESSAGE_INDEX => {
            let (channel, bytes) = (head.try_get_u16_le().ok()?, head.try_get_u32_le().ok()?);
            Record::MessageIndex { channel, list: rest(&head, bytes.into(), 0, CHUNK_BYTES_MAX)?, peeked: head }
        }
        op::ATTACHMENT => {
            let (_times, name, _media_type) = (take(&mut head, 16)?, prefixed(&mut head)?, prefixed(&mut head)?);
            let (hash, bytes) = (AssetHash::from_bytes(&hex::decode(name).ok()?)?, head.try_get_u64_le().ok()?);
            Record::Asset { hash, content: rest(&head, bytes, 4, limits::ASSET_BYTES_MAX)? }
        }
        op::DATA_END if length == 4 => Record::End { crc: head.try_get_u32_le().ok()? },
        _ => return None,
    };
    Some((record, end))
}

/// A file, as long as it was when last measured.
#[derive(Clone, Debug)]
pub(crate) struct Disk {
    file: Arc<Mutex<File>>,
    pub(crate) len: u64,
}

impl Disk {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        // Opening a pipe would wait for its writer.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Error::NoRecording(
                if metadata.is_dir() { "it is a folder" } else { "it is no plain file" }.into(),
            ));
        }
        Ok(Self { file: Arc::new(Mutex::new(File::open(path)?)), len: metadata.len() })
    }

    pub(crate) fn measure(&mut self) -> io::Result<()> {
        self.len = lock(&self.file).metadata()?.len();
        Ok(())
    }

    /// Up to `bytes`: fewer at the file's end.
    pub(crate) fn read(&self, offset: u64, bytes: usize) -> io::Result<Bytes> {
        let mut buffer = vec![0; self.len.saturating_sub(offset).min(bytes as u64) as usize];
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(offset.min(self.len)))?;
        file.read_exact(&mut buffer)?;
        Ok(buffer.into())
    }

    pub(crate) fn has_end(&self) -> io::Result<bool> {
        let end = self.read(self.len.saturating_sub(END_BYTES), END_BYTES as usize)?;
        Ok(end.first() == Some(&op::FOOTER) && end.ends_with(MAGIC))
    }

    /// Reads the magic, the header and the metadata.
    pub(crate) fn header(&self) -> Result<Header, Error> {
        let refuse = |cause: &str| Error::NoRecording(cause.into());
        let mut head = self.read(0, DESCRIPTION_BYTES_MAX)?;
        let peeked = head.len();
        if take(&mut head, MAGIC.len() as u64).is_none_or(|magic| magic != MAGIC) {
            return Err(refuse(if peeked == 0 { "it is empty" } else { "it does not start as an MCAP file does" }));
        }
        let unread = || refuse("its header is cut or damaged");
        let (opcode, mut header) = split(&mut head).ok_or_else(unread)?;
        if opcode != op::HEADER || string(&mut header).ok_or_else(unread)? != PROFILE {
            return Err(refuse("it is an MCAP file of another program"));
        }
        let (_, mut metadata) = split(&mut head).filter(|(opcode, _)| *opcode == op::METADATA).ok_or_else(unread)?;
        let (_name, mut pairs) = string(&mut metadata).zip(prefixed(&mut metadata)).ok_or_else(unread)?;
        let map: BTreeMap<_, _> = std::iter::from_fn(|| string(&mut pairs).zip(string(&mut pairs))).collect();
        let (description, version) = Description::from_map(&map)?;
        Ok(Header { description, version, end: (peeked - head.len()) as u64 })
    }

    /// The record at `offset`, and the offset of the next.
    pub(crate) fn record(&self, offset: u64) -> io::Result<(Record, u64)> {
        match parse(offset, self.read(offset, PEEK_BYTES)?) {
            Some((record, end)) if end <= self.len => Ok((record, end)),
            _ => Ok(match self.next_chunk(offset + 1)? {
                Some(next) => (Record::Damage, next),
                None if offset < self.len && self.has_end()? => (Record::Damage, self.len),
                None => (Record::Cut, offset),
            }),
        }
    }

    fn next_chunk(&self, from: u64) -> io::Result<Option<u64>> {
        let (signature, depth) = SIGNATURE;
        for start in (from + depth..self.len).step_by(SEARCH_BYTES) {
            let window = self.read(start, SEARCH_BYTES + signature.len() - 1)?;
            for offset in memchr::memmem::find_iter(&window, signature).map(|at| start + at as u64 - depth) {
                if matches!(parse(offset, self.read(offset, PEEK_BYTES)?), Some((Record::Chunk(_), end)) if end <= self.len)
                {
                    return Ok(Some(offset));
                }
            }
        }
        Ok(None)
    }
}
