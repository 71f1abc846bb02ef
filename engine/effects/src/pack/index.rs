//! The entries of a pack's index, and the form in which their payloads are stored.

use bytes::{Buf, BufMut, Bytes};
use emberline_proto::AssetHash;

use super::header::CHECKSUM_BYTES;

pub(super) const ENTRY_BYTES: usize = 24;
/// The largest payload, whether stored or decoded.
pub(super) const PAYLOAD_BYTES_MAX: usize = 64 << 20;
pub(super) const PAYLOAD_TOO_LARGE: &str = "a payload is over the limit of 64 MiB";

/// The bit of an entry's length that says that its payload is compressed.
const COMPRESSED_BIT: u32 = 1 << 31;
/// The shortest payload that is ever compressed.
const COMPRESSED_BYTES_MIN: usize = 512;
/// Compression must save at least this many bytes, and at least a sixteenth, to be worth decoding.
const SAVED_BYTES_MIN: usize = 64;
const ZSTD_LEVEL: i32 = 9;

/// The bytes of a key that come from a hash. The one above them is the key's kind.
const KEY_HASH_BYTES: usize = 7;
const NAMES_KIND: u64 = 1;
const EFFECT_KIND: u64 = 2;
const ASSET_KIND: u64 = 3;

/// What a payload is found by: a kind in the top byte, and then the start of a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(u64);

impl Key {
    /// The key of the list of the effects' names.
    pub(super) const NAMES: Self = Self(NAMES_KIND << (8 * KEY_HASH_BYTES));

    fn new(kind: u64, mut hash: &[u8]) -> Self {
        Self(kind << (8 * KEY_HASH_BYTES) | hash.get_uint(KEY_HASH_BYTES))
    }

    pub(super) fn of_effect(name: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(b"emberline/effect\0");
        hasher.update(name.as_bytes());
        Self::new(EFFECT_KIND, hasher.finalize().as_bytes())
    }

    pub(super) fn of_asset(hash: AssetHash) -> Self {
        Self::new(ASSET_KIND, &hash.to_bytes())
    }
}

/// A payload as the file holds it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct StoredPayload {
    /// The payload itself or, if it is compressed, its length as a `u32` and then its zstd data.
    pub(super) bytes: Bytes,
    is_compressed: bool,
}

impl StoredPayload {
    /// Compresses a payload, if that saves enough to be worth decoding.
    pub(super) fn new(payload: Bytes) -> Self {
        match compress(&payload) {
            Some(compressed) => Self { bytes: compressed.into(), is_compressed: true },
            None => Self { bytes: payload, is_compressed: false },
        }
    }
}

fn compress(payload: &[u8]) -> Option<Vec<u8>> {
    if payload.len() < COMPRESSED_BYTES_MIN {
        return None;
    }
    let mut stored = Vec::new();
    stored.put_u32_le(payload.len() as u32);
    stored.put_slice(&zstd::bulk::compress(payload, ZSTD_LEVEL).ok()?);
    let saving_min = (payload.len() / 16).max(SAVED_BYTES_MIN);
    (stored.len() + saving_min <= payload.len()).then_some(stored)
}

fn decompress(mut stored: &[u8]) -> Result<Bytes, &'static str> {
    let length = stored.try_get_u32_le().map_err(|_| PAYLOAD_TOO_LARGE)? as usize;
    if length > PAYLOAD_BYTES_MAX {
        return Err(PAYLOAD_TOO_LARGE);
    }
    match zstd::bulk::decompress(stored, length) {
        Ok(payload) if payload.len() == length => Ok(payload.into()),
        _ => Err("a payload does not decode to its length"),
    }
}

/// One entry of the index, which says where a payload is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) key: Key,
    /// The offset of the stored payload in the file.
    pub(super) offset: u64,
    /// The length of the stored payload, with [`COMPRESSED_BIT`].
    length_and_flag: u32,
    /// The CRC-32 of the other fields and of the stored payload.
    checksum: u32,
}

impl Entry {
    pub(super) fn new(key: Key, offset: u64, stored: &StoredPayload) -> Self {
        let flag = if stored.is_compressed { COMPRESSED_BIT } else { 0 };
        let mut entry = Self { key, offset, length_and_flag: stored.bytes.len() as u32 | flag, checksum: 0 };
        entry.checksum = entry.checksum_with(&stored.bytes);
        entry
    }

    pub(super) fn parse(bytes: &[u8; ENTRY_BYTES]) -> Self {
        let mut fields = &bytes[..];
        Self {
            key: Key(fields.get_u64_le()),
            offset: fields.get_u64_le(),
            length_and_flag: fields.get_u32_le(),
            checksum: fields.get_u32_le(),
        }
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(ENTRY_BYTES);
        bytes.put_u64_le(self.key.0);
        bytes.put_u64_le(self.offset);
        bytes.put_u32_le(self.length_and_flag);
        bytes.put_u32_le(self.checksum);
        bytes
    }

    /// Returns the length of the payload as the file holds it.
    pub(super) fn stored_bytes(&self) -> usize {
        (self.length_and_flag & !COMPRESSED_BIT) as usize
    }

    fn checksum_with(&self, stored: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&self.to_bytes()[..ENTRY_BYTES - CHECKSUM_BYTES]);
        hasher.update(stored);
        hasher.finalize()
    }

    /// Checks the entry's stored bytes, and returns the payload that they hold.
    pub(super) fn decode(&self, stored: Bytes) -> Result<Bytes, &'static str> {
        if self.checksum_with(&stored) != self.checksum {
            return Err("a payload fails its checksum");
        }
        if self.length_and_flag & COMPRESSED_BIT != 0 {
            return decompress(&stored);
        }
        if stored.len() > PAYLOAD_BYTES_MAX {
            return Err(PAYLOAD_TOO_LARGE);
        }
        Ok(stored)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(stored: StoredPayload) -> Result<Bytes, &'static str> {
        Entry::new(Key::NAMES, 0, &stored).decode(stored.bytes)
    }

    #[test]
    fn a_payload_is_compressed_only_from_512_bytes_and_when_that_saves_enough() {
        let mut noise = vec![0; 4096];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        // Only the zeros can be saved, and a sixteenth of these payloads is about 275 bytes.
        let noise_and_zeros = |zeros: usize| [noise.clone(), vec![0; zeros]].concat();
        let cases =
            [(vec![0; 511], false), (vec![0; 512], true), (noise_and_zeros(250), false), (noise_and_zeros(400), true)];
        for (payload, is_compressed) in cases {
            let stored = StoredPayload::new(payload.clone().into());
            assert_eq!(stored.is_compressed, is_compressed, "{} bytes", payload.len());
            assert_eq!(decoded(stored).unwrap(), payload);
        }
    }

    #[test]
    fn a_declared_length_that_is_wrong_or_too_large_is_corrupt() {
        let sound = StoredPayload::new(vec![0; 1000].into());
        for (length, cause) in [(999_u32, "its length"), (1001, "its length"), ((64 << 20) + 1, "the limit")] {
            let mut bytes = sound.bytes.to_vec();
            bytes[..4].copy_from_slice(&length.to_le_bytes());
            let error = decoded(StoredPayload { bytes: bytes.into(), is_compressed: true }).unwrap_err();
            assert!(error.contains(cause));
        }
    }
}
