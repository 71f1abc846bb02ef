//! The header at the start of a pack.

use std::fs::File;
use std::io::Read;

use bytes::{Buf, BufMut};

pub(super) const MAGIC: [u8; 8] = *b"EMBRPACK";
/// The version of the file's layout.
pub(super) const FORMAT: u16 = 1;
/// The version of the conversion that fills the file.
pub(super) const RECIPE: u16 = 2;
pub(super) const HEADER_BYTES: usize = 64;
/// The size of a CRC-32, which ends the header and each entry of the index.
pub(super) const CHECKSUM_BYTES: usize = 4;

/// The start of a BLAKE3 hash of all of a pack's effects.
pub(super) type Revision = [u8; 16];

/// What the header holds as the base of a pack that is no overlay.
const NO_BASE: Revision = [0; 16];

/// A pack's header. Every format keeps the magic, the two versions and the header's checksum where they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Header {
    /// The [`FORMAT`] of the program that wrote the pack.
    pub(super) format: u16,
    /// The [`RECIPE`] of the program that wrote the pack.
    pub(super) recipe: u16,
    /// The number of entries in the index.
    pub(super) entry_count: u32,
    /// The offset of the index in the file, which is also where the payloads end.
    pub(super) index_offset: u64,
    pub(super) revision: Revision,
    /// The revision that an overlay was baked on, or `None` for a complete pack.
    pub(super) base: Option<Revision>,
    /// The CRC-32 of the whole index.
    pub(super) index_checksum: u32,
}

impl Header {
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        bytes.put_u16_le(self.format);
        bytes.put_u16_le(self.recipe);
        bytes.put_u32_le(self.entry_count);
        bytes.put_u64_le(self.index_offset);
        bytes.put_slice(&self.revision);
        bytes.put_slice(&self.base.unwrap_or(NO_BASE));
        bytes.put_u32_le(self.index_checksum);
        bytes.put_u32_le(crc32fast::hash(&bytes));
        bytes
    }

    /// Reads the header of a file that has just been opened.
    pub(super) fn read_from(file: &File) -> Result<Self, String> {
        let mut start = Vec::new();
        file.take(HEADER_BYTES as u64).read_to_end(&mut start).map_err(|error| error.to_string())?;
        Self::parse(&start)
    }

    /// Parses and checks the first bytes of a file.
    pub(super) fn parse(start: &[u8]) -> Result<Self, String> {
        let header = start.get(..HEADER_BYTES).ok_or("it is no pack, or is cut short")?;
        let (body, mut checksum) = header.split_at(HEADER_BYTES - CHECKSUM_BYTES);
        let mut fields = body.strip_prefix(&MAGIC).ok_or("it is no pack, or its header is corrupt")?;
        if checksum.get_u32_le() != crc32fast::hash(body) {
            return Err("its header is corrupt".into());
        }
        Ok(Self {
            format: fields.get_u16_le(),
            recipe: fields.get_u16_le(),
            entry_count: fields.get_u32_le(),
            index_offset: fields.get_u64_le(),
            revision: take_revision(&mut fields),
            base: Some(take_revision(&mut fields)).filter(|&base| base != NO_BASE),
            index_checksum: fields.get_u32_le(),
        })
    }

    pub(super) fn needs_newer_program(&self) -> bool {
        self.format > FORMAT || self.recipe > RECIPE
    }
}

fn take_revision(fields: &mut &[u8]) -> Revision {
    let mut revision = Revision::default();
    fields.copy_to_slice(&mut revision);
    revision
}
