//! MCAP's kinds of field. Each function takes one off the front of a buffer, or gives `None` if that is too short.

use bytes::{Buf, Bytes};

/// The bytes of a record's prefix, which is its opcode and the length of its body.
pub(super) const PREFIX_BYTES: u64 = 1 + 8;

/// The start of a record.
pub(super) struct Prefix {
    /// The kind of record.
    pub(super) opcode: u8,
    /// The length of the body that follows.
    pub(super) body_bytes: u64,
}

/// A whole record, whose body has not been parsed.
pub(super) struct RawRecord {
    /// The kind of record.
    pub(super) opcode: u8,
    /// All that follows the prefix.
    pub(super) body: Bytes,
}

pub(super) fn take_u16(bytes: &mut Bytes) -> Option<u16> {
    bytes.try_get_u16_le().ok()
}

pub(super) fn take_u32(bytes: &mut Bytes) -> Option<u32> {
    bytes.try_get_u32_le().ok()
}

pub(super) fn take_u64(bytes: &mut Bytes) -> Option<u64> {
    bytes.try_get_u64_le().ok()
}

/// Takes so many bytes, without copying them.
pub(super) fn take_bytes(bytes: &mut Bytes, count: u64) -> Option<Bytes> {
    if count > bytes.len() as u64 {
        return None;
    }
    Some(bytes.split_to(count as usize))
}

/// Takes a 32-bit length, and then that many bytes.
pub(super) fn take_counted(bytes: &mut Bytes) -> Option<Bytes> {
    let count = take_u32(bytes)?;
    take_bytes(bytes, count.into())
}

/// Takes a 32-bit length, and then that many bytes of UTF-8.
pub(super) fn take_string(bytes: &mut Bytes) -> Option<String> {
    String::from_utf8(take_counted(bytes)?.into()).ok()
}

pub(super) fn take_prefix(bytes: &mut Bytes) -> Option<Prefix> {
    let opcode = bytes.try_get_u8().ok()?;
    let body_bytes = take_u64(bytes)?;
    Some(Prefix { opcode, body_bytes })
}

pub(super) fn take_record(bytes: &mut Bytes) -> Option<RawRecord> {
    let Prefix { opcode, body_bytes } = take_prefix(bytes)?;
    Some(RawRecord { opcode, body: take_bytes(bytes, body_bytes)? })
}
