//! The GLB container: a header, a chunk of JSON, and a chunk of binary data.
//!
//! ```text
//! "glTF" version length │ length "JSON" text, padded with spaces │ length "BIN\0" data, padded with zeros
//! ```
//!
//! Each number is a little-endian `u32`, and each chunk is padded to a multiple of four bytes.

use crate::error::{Error, invalid};

/// The first bytes of every GLB.
pub(crate) const MAGIC: &[u8; 4] = b"glTF";
/// The alignment of chunks, and of the data that accessors read.
pub(crate) const ALIGNMENT: usize = 4;

const VERSION: u32 = 2;
const VERSION_OFFSET: usize = 4;
const LENGTH_OFFSET: usize = 8;
const HEADER_BYTES: usize = 12;

const CHUNK_KIND_OFFSET: usize = 4;
const CHUNK_HEADER_BYTES: usize = 8;
const JSON_KIND: &[u8; 4] = b"JSON";
const BINARY_KIND: &[u8; 4] = b"BIN\0";

/// The contents of a GLB's two chunks.
pub(crate) struct Chunks<'a> {
    /// The text of the JSON.
    pub(crate) json: &'a [u8],
    /// The binary data, which may be empty.
    pub(crate) binary: &'a [u8],
}

/// Finds a GLB's chunks. Chunks of other kinds are ignored, as the format asks.
pub(crate) fn split(file: &[u8]) -> Result<Chunks<'_>, Error> {
    if !file.starts_with(MAGIC) {
        return Err(invalid!("not a GLB file: it does not start with \"glTF\""));
    }
    let version = read_u32(file, VERSION_OFFSET)?;
    if version != VERSION {
        return Err(invalid!("the GLB is of version {version}; export it as glTF 2.0"));
    }
    let length = read_u32(file, LENGTH_OFFSET)? as usize;
    let Some(mut unread) = file.get(HEADER_BYTES..length) else {
        return Err(invalid!("the GLB is cut short or damaged: it declares {length} bytes and has {}", file.len()));
    };

    let Some(json) = take_chunk(&mut unread, JSON_KIND)? else {
        return Err(invalid!("the GLB does not begin with a chunk of JSON"));
    };
    let binary = take_chunk(&mut unread, BINARY_KIND)?.unwrap_or_default();
    Ok(Chunks { json, binary })
}

/// Takes the next chunk off `unread` and returns its content, if it is of this kind.
fn take_chunk<'a>(unread: &mut &'a [u8], kind: &[u8; 4]) -> Result<Option<&'a [u8]>, Error> {
    if unread.get(CHUNK_KIND_OFFSET..CHUNK_HEADER_BYTES) != Some(kind) {
        return Ok(None);
    }
    let length = read_u32(unread, 0)? as usize;
    let Some((content, rest)) = unread[CHUNK_HEADER_BYTES..].split_at_checked(length) else {
        return Err(invalid!("a chunk of {length} bytes runs past the end of the GLB"));
    };
    *unread = rest;
    Ok(Some(content))
}

fn read_u32(bytes: &[u8], offset: usize) -> Result<u32, Error> {
    match bytes.get(offset..).and_then(<[u8]>::first_chunk) {
        Some(word) => Ok(u32::from_le_bytes(*word)),
        None => Err(invalid!("the GLB is cut short")),
    }
}

/// Makes a GLB of two chunks. Their sizes must have been checked against the limits, so that each fits a `u32`.
pub(crate) fn join(chunks: Chunks<'_>) -> Vec<u8> {
    let unknown_length = [0; 4];
    let mut file = [*MAGIC, VERSION.to_le_bytes(), unknown_length].concat();
    append_chunk(&mut file, JSON_KIND, chunks.json, b' ');
    append_chunk(&mut file, BINARY_KIND, chunks.binary, 0);

    let length = file.len() as u32;
    file[LENGTH_OFFSET..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    file
}

/// Appends a chunk, unless it would be empty.
fn append_chunk(file: &mut Vec<u8>, kind: &[u8; 4], content: &[u8], padding: u8) {
    if content.is_empty() {
        return;
    }
    let padded_length = content.len().next_multiple_of(ALIGNMENT) as u32;
    file.extend(padded_length.to_le_bytes());
    file.extend(kind);
    file.extend(content);
    file.resize(file.len().next_multiple_of(ALIGNMENT), padding);
}

/// The bytes at an offset and a length that a file gives, or `None` if they run past the end of `data`.
pub(crate) fn slice(data: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    let offset = usize::try_from(offset).ok()?;
    let length = usize::try_from(length).ok()?;
    data.get(offset..)?.get(..length)
}
