//! The GLB container: a header, a chunk of JSON, and a chunk of binary data.

use crate::Error;
use crate::error::invalid;

pub(crate) const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BIN: &[u8; 4] = b"BIN\0";

/// The JSON and the binary data, which may be empty. Other chunks are ignored, as the format asks.
pub(crate) fn split(file: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    if !file.starts_with(MAGIC) {
        return Err(invalid!("not a GLB file: it does not start with \"glTF\""));
    }
    let version = word(file, 4)?;
    if version != 2 {
        return Err(invalid!("the GLB is of version {version}; export it as glTF 2.0"));
    }
    let length = word(file, 8)?;
    let body = file.get(12..length).ok_or_else(|| {
        invalid!("the GLB is cut short or damaged: it declares {length} bytes and has {}", file.len())
    })?;
    let (json, rest) = chunk(body, JSON)?.ok_or_else(|| invalid!("the GLB does not begin with a chunk of JSON"))?;
    Ok((json, chunk(rest, BIN)?.map_or(&[], |(bin, _)| bin)))
}

/// A chunk's content, and the bytes after it.
type Chunk<'a> = (&'a [u8], &'a [u8]);

fn chunk<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Result<Option<Chunk<'a>>, Error> {
    if bytes.get(4..8) != Some(kind) {
        return Ok(None);
    }
    let length = word(bytes, 0)?;
    let halves = bytes[8..].split_at_checked(length);
    halves.map(Some).ok_or_else(|| invalid!("a chunk of {length} bytes runs past the end of the GLB"))
}

fn word(bytes: &[u8], at: usize) -> Result<usize, Error> {
    let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| invalid!("the GLB is cut short"))?;
    Ok(u32::from_le_bytes(*word) as usize)
}

/// The GLB of two chunks whose sizes have been checked against the limits.
pub(crate) fn join(json: &[u8], bin: &[u8]) -> Vec<u8> {
    let mut file = [*MAGIC, 2u32.to_le_bytes(), [0; 4]].concat();
    for (kind, content, padding) in [(JSON, json, b' '), (BIN, bin, 0)] {
        if !content.is_empty() {
            file.extend((content.len().next_multiple_of(4) as u32).to_le_bytes());
            file.extend(kind);
            file.extend(content);
            file.resize(file.len().next_multiple_of(4), padding);
        }
    }
    let length = file.len() as u32;
    file[8..12].copy_from_slice(&length.to_le_bytes());
    file
}
