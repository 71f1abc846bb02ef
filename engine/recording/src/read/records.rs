//! Walks a file's top-level MCAP records. A length counts only if the record's other fields agree with it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

use bytes::{Buf, Bytes};
use emberline_proto::{AssetHash, limits};
use mcap::MAGIC;
use mcap::records::op;

use crate::layout::{CHUNK_BYTES_MAX, Channel, ChannelIds, DESCRIPTION_BYTES_MAX, PROFILE};
use crate::{Description, Error, lock};

/// An opcode and a length.
pub(crate) const PREFIX_BYTES: u64 = 9;
/// Enough for any record's header, and for most message indexes whole.
const PEEK_BYTES: usize = 768;
/// A chunk's compression field, which is this far into its record. After damage, a search for it finds the next chunk.
const SIGNATURE: (&[u8], u64) = (b"\x04\0\0\0zstd", 37);
const SEARCH_BYTES: usize = 1 << 16;
const CRC_READ_BYTES: usize = 1 << 20;
/// The footer record and the closing magic.
pub(crate) const END_BYTES: u64 = PREFIX_BYTES + 20 + MAGIC.len() as u64;

/// MCAP's word for a checksum that its writer did not compute.
pub(crate) const NO_CRC: u32 = 0;

/// Emberline writes zstd. Other programs that rewrite a file may use the others.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Compression {
    None,
    Lz4,
    Zstd,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub(crate) compression: Compression,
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
    /// A schema, a channel or metadata outside any chunk.
    Other,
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
            let compression = match &compression[..] {
                b"" => Compression::None,
                b"lz4" => Compression::Lz4,
                b"zstd" => Compression::Zstd,
                _ => return None,
            };
            (size <= CHUNK_BYTES_MAX as u64).then_some(())?;
            Record::Chunk(Chunk {
                compression,
                offset,
                times,
                size: size as usize,
                crc,
                packed: rest(&head, packed, 0, CHUNK_BYTES_MAX)?,
            })
        }
        // A message outside any chunk is read as a plain chunk of that one record.
        op::MESSAGE if length <= CHUNK_BYTES_MAX as u64 => {
            let _channel_and_sequence = take(&mut head, 6)?;
            let time = head.try_get_u64_le().ok()?;
            let size = (PREFIX_BYTES + length) as usize;
            let compression = Compression::None;
            Record::Chunk(Chunk { compression, offset, times: [time; 2], size, crc: NO_CRC, packed: (offset, size) })
        }
        op::SCHEMA | op::CHANNEL | op::METADATA => {
            // Each is some ids, some strings, and one last field with a length.
            let (id_bytes, strings) = match opcode {
                op::SCHEMA => (2, 2),
                op::CHANNEL => (4, 2),
                _ => (0, 1),
            };
            take(&mut head, id_bytes)?;
            for _ in 0..strings {
                prefixed(&mut head)?;
            }
            let bytes = head.try_get_u32_le().ok()?;
            rest(&head, bytes.into(), 0, CHUNK_BYTES_MAX)?;
            Record::Other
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
    pub(crate) channel_ids: ChannelIds,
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
        Ok(Self {
            file: Arc::new(Mutex::new(File::open(path)?)),
            len: metadata.len(),
            channel_ids: ChannelIds::default(),
        })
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
        let is_ours = opcode == op::HEADER && string(&mut header).ok_or_else(unread)? == PROFILE;
        let end = (peeked - head.len()) as u64;
        let Some(map) = self.find_metadata(end)? else {
            return Err(match is_ours {
                true => refuse("its header is cut or damaged, or its metadata was left out"),
                false => refuse("it is an MCAP file of another program"),
            });
        };
        let (description, version) = Description::from_map(&map)?;
        Ok(Header { description, version, end })
    }

    /// The opcode of the record at `offset`, and the offset after it, by its length alone.
    fn step_over(&self, offset: u64) -> io::Result<Option<(u8, u64)>> {
        let mut prefix = self.read(offset, PREFIX_BYTES as usize)?;
        let (Ok(opcode), Ok(length)) = (prefix.try_get_u8(), prefix.try_get_u64_le()) else { return Ok(None) };
        let end = length.checked_add(offset + PREFIX_BYTES).filter(|&end| opcode != 0 && end <= self.len);
        Ok(end.map(|end| (opcode, end)))
    }

    /// The start of the body of the record from `offset` to `end`.
    fn small_body(&self, offset: u64, end: u64) -> io::Result<Bytes> {
        let start = offset + PREFIX_BYTES;
        self.read(start, (end - start).min(DESCRIPTION_BYTES_MAX as u64) as usize)
    }

    /// Emberline writes it first, but a program that rewrites the file may put it anywhere.
    fn find_metadata(&self, mut offset: u64) -> io::Result<Option<BTreeMap<String, String>>> {
        while let Some((opcode, end)) = self.step_over(offset)? {
            if opcode == op::METADATA {
                let mut body = self.small_body(offset, end)?;
                if string(&mut body).is_some_and(|name| name == PROFILE)
                    && let Some(mut pairs) = prefixed(&mut body)
                {
                    return Ok(Some(std::iter::from_fn(|| string(&mut pairs).zip(string(&mut pairs))).collect()));
                }
            }
            offset = end;
        }
        Ok(None)
    }

    pub(crate) fn crc(&self, bytes: Range<u64>) -> io::Result<u32> {
        let mut hasher = crc32fast::Hasher::new();
        for offset in bytes.clone().step_by(CRC_READ_BYTES) {
            hasher.update(&self.read(offset, (bytes.end - offset).min(CRC_READ_BYTES as u64) as usize)?);
        }
        Ok(hasher.finalize())
    }

    /// Whether a finished file's bytes from `start` on have the footer's checksum, if it gives one.
    pub(crate) fn has_sound_summary(&self, start: u64) -> io::Result<bool> {
        // The checksum follows the footer's two offsets, and covers them.
        let field = self.len - END_BYTES + PREFIX_BYTES + 16;
        let given = self.read(field, 4)?.get_u32_le();
        Ok(given == NO_CRC || given == self.crc(start..field)?)
    }

    /// Takes the channels' ids from the summary. Without a sound one, they stay those that Emberline writes.
    pub(crate) fn learn_channel_ids(&mut self) -> io::Result<()> {
        if self.len < END_BYTES || !self.has_end()? {
            return Ok(());
        }
        let start = self.read(self.len - END_BYTES + PREFIX_BYTES, 8)?.get_u64_le();
        let mut ids = ChannelIds([None; Channel::ALL.len()]);
        let mut offset = start;
        while let Some((opcode @ (op::SCHEMA | op::CHANNEL | op::STATISTICS), end)) = self.step_over(offset)? {
            if opcode == op::CHANNEL {
                let mut body = self.small_body(offset, end)?;
                let id = take(&mut body, 4).map(|mut ids| ids.get_u16_le());
                let topic = string(&mut body).unwrap_or_default();
                if let Some(at) = Channel::ALL.iter().position(|(_, known, _)| *known == topic) {
                    ids.0[at] = id;
                }
            }
            offset = end;
        }
        if ids != self.channel_ids && ids.0.iter().any(Option::is_some) && self.has_sound_summary(start)? {
            self.channel_ids = ids;
        }
        Ok(())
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
