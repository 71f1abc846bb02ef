//! The bytes of a pack: its header, its index and how a payload is stored.

use std::fs::File;
use std::io::Read;

use bytes::{Buf, BufMut, Bytes};
use emberline_proto::AssetHash;

pub(super) const MAGIC: [u8; 8] = *b"EMBRPACK";
/// The version of this layout.
pub(super) const FORMAT: u16 = 1;
/// The version of the conversion that fills it.
pub(super) const RECIPE: u16 = 2;
pub(super) const HEADER_BYTES: usize = 64;
pub(super) const ENTRY_BYTES: usize = 24;
pub(super) const PAYLOAD_BYTES_MAX: usize = 64 << 20;

const COMPRESSED: u32 = 1 << 31;
const COMPRESSED_BYTES_MIN: usize = 512;
const ZSTD_LEVEL: i32 = 9;

pub(super) type Revision = [u8; 16];

/// A kind in the top byte, and the start of a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    pub(super) const NAMES: Self = Self(1 << 56);

    fn new(kind: u64, mut hash: &[u8]) -> Self {
        Self(kind << 56 | hash.get_uint(7))
    }

    pub(super) fn of_effect(name: &str) -> Self {
        Self::new(2, blake3::Hasher::new().update(b"emberline/effect\0").update(name.as_bytes()).finalize().as_bytes())
    }

    pub(super) fn of_asset(hash: AssetHash) -> Self {
        Self::new(3, &hash.to_bytes())
    }

    pub(super) fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub(super) format: u16,
    pub(super) recipe: u16,
    pub(super) count: u32,
    pub(super) index_offset: u64,
    pub(super) revision: Revision,
    /// Of an overlay.
    pub(super) base: Option<Revision>,
    pub(super) index_crc: u32,
}

impl Header {
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.put_u16_le(self.format);
        bytes.put_u16_le(self.recipe);
        bytes.put_u32_le(self.count);
        bytes.put_u64_le(self.index_offset);
        bytes.extend(self.revision.into_iter().chain(self.base.unwrap_or_default()));
        bytes.put_u32_le(self.index_crc);
        bytes.put_u32_le(crc32fast::hash(&bytes));
        bytes
    }

    /// Reads the start of a file that has just been opened.
    pub(super) fn read_from(file: &File) -> Result<Self, String> {
        let mut start = Vec::new();
        file.take(HEADER_BYTES as u64).read_to_end(&mut start).map_err(|error| error.to_string())?;
        Self::read(&start)
    }

    /// Every format keeps the magic, the two versions and the header's checksum where they are.
    pub(super) fn read(file: &[u8]) -> Result<Self, String> {
        let header = file.get(..HEADER_BYTES).ok_or("it is no pack, or is cut short")?;
        let (body, mut crc) = header.split_at(HEADER_BYTES - 4);
        let mut fields = body.strip_prefix(&MAGIC).ok_or("it is no pack, or its header is corrupt")?;
        if crc.get_u32_le() != crc32fast::hash(body) {
            return Err("its header is corrupt".into());
        }
        Ok(Self {
            format: fields.get_u16_le(),
            recipe: fields.get_u16_le(),
            count: fields.get_u32_le(),
            index_offset: fields.get_u64_le(),
            revision: fields.get_u128().to_be_bytes(),
            base: Some(fields.get_u128()).filter(|&base| base != 0).map(u128::to_be_bytes),
            index_crc: fields.get_u32_le(),
        })
    }

    pub(super) fn needs_newer_program(&self) -> bool {
        self.format > FORMAT || self.recipe > RECIPE
    }
}

/// A payload as the file holds it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Stored {
    pub(super) bytes: Bytes,
    compressed: bool,
}

impl Stored {
    /// It is compressed only if that saves enough to be worth decoding.
    pub(super) fn of(payload: Bytes) -> Self {
        let length = payload.len();
        let squeezed =
            (length >= COMPRESSED_BYTES_MIN).then(|| zstd::bulk::compress(&payload, ZSTD_LEVEL).ok()).flatten();
        match squeezed.filter(|squeezed| squeezed.len() + 4 + (length / 16).max(64) <= length) {
            Some(squeezed) => {
                Self { bytes: [&(length as u32).to_le_bytes()[..], &squeezed].concat().into(), compressed: true }
            }
            None => Self { bytes: payload, compressed: false },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) key: Key,
    pub(super) offset: u64,
    length: u32,
    /// Of the other fields and the stored bytes.
    crc: u32,
}

impl Entry {
    pub(super) fn new(key: Key, offset: u64, stored: &Stored) -> Self {
        let entry = Self {
            key,
            offset,
            length: stored.bytes.len() as u32 | if stored.compressed { COMPRESSED } else { 0 },
            crc: 0,
        };
        Self { crc: entry.checksum(&stored.bytes), ..entry }
    }

    pub(super) fn read(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let mut bytes = &bytes[..];
        Self {
            key: Key(bytes.get_u64_le()),
            offset: bytes.get_u64_le(),
            length: bytes.get_u32_le(),
            crc: bytes.get_u32_le(),
        }
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        [&self.key.to_bytes()[..], &self.offset.to_le_bytes(), &self.length.to_le_bytes(), &self.crc.to_le_bytes()]
            .concat()
    }

    pub(super) fn stored_bytes(&self) -> usize {
        (self.length & !COMPRESSED) as usize
    }

    fn checksum(&self, stored: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&self.to_bytes()[..ENTRY_BYTES - 4]);
        hasher.update(stored);
        hasher.finalize()
    }

    /// Its payload, from its stored bytes.
    pub(super) fn payload(&self, mut stored: Bytes) -> Result<Bytes, &'static str> {
        if self.checksum(&stored) != self.crc {
            return Err("a payload fails its checksum");
        }
        let compressed = self.length & COMPRESSED != 0;
        let length = if compressed {
            stored.try_get_u32_le().map_or(usize::MAX, |length| length as usize)
        } else {
            stored.len()
        };
        if length > PAYLOAD_BYTES_MAX {
            return Err("a payload is over the limit of 64 MiB");
        }
        if !compressed {
            return Ok(stored);
        }
        zstd::bulk::decompress(&stored, length)
            .ok()
            .filter(|payload| payload.len() == length)
            .map(Bytes::from)
            .ok_or("a payload does not decode to its length")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_is_compressed_only_from_512_bytes_and_when_that_saves_enough() {
        let mut noise = vec![0; 4096];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        let padded = |zeros: usize| [noise.clone(), vec![0; zeros]].concat();
        for (payload, compressed) in
            [(vec![0; 511], false), (vec![0; 512], true), (padded(250), false), (padded(400), true)]
        {
            let stored = Stored::of(payload.clone().into());
            assert_eq!(stored.compressed, compressed, "{} bytes", payload.len());
            assert_eq!(Entry::new(Key::NAMES, 0, &stored).payload(stored.bytes).unwrap(), payload);
        }
    }

    #[test]
    fn a_declared_length_that_is_wrong_or_too_large_is_corrupt() {
        for (length, cause) in [(999_u32, "its length"), (1001, "its length"), ((64 << 20) + 1, "the limit")] {
            let bytes = [&length.to_le_bytes()[..], &Stored::of(vec![0; 1000].into()).bytes[4..]].concat().into();
            let stored = Stored { bytes, compressed: true };
            assert!(Entry::new(Key::NAMES, 0, &stored).payload(stored.bytes).unwrap_err().contains(cause));
        }
    }
}
