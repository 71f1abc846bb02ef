//! Lets a PNG file ask for its mipmaps to be made as most other engines make them.
//!
//! By default a viewer weights colours by alpha, and gives clear texels their neighbours' colour, so that a sprite gets no
//! dark outline. An artist who has tuned a texture in another tool has seen that outline, and has set brightness with it.
//! The choice is a mark in the file, and no setting of a draw, because one file then has one set of mipmaps.

use std::borrow::Cow;

/// The length of a PNG file's signature and of its first chunk, which is always its header.
const HEADER_BYTES: usize = 33;

/// The mark: the length, the type and the content of a chunk of text.
const MARK: &[u8] = b"\0\0\0\x0dtEXtMipmaps\0plain";

/// The length of a chunk's length, which its checksum leaves out.
const LENGTH_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 4;

/// Returns a PNG file with the mark that asks for plain mipmaps. The file must have been decoded without an error.
pub fn with_plain_mipmaps(png: &[u8]) -> Vec<u8> {
    let (header, rest) = png.split_at(HEADER_BYTES);
    let checksum = crc32fast::hash(&MARK[LENGTH_BYTES..]);
    [header, MARK, &checksum.to_be_bytes(), rest].concat()
}

/// Returns a file as it was before [`with_plain_mipmaps`], if that marked it.
pub fn without_plain_mipmaps(file: &[u8]) -> Cow<'_, [u8]> {
    match file.get(HEADER_BYTES + MARK.len() + CHECKSUM_BYTES..) {
        Some(rest) if has_plain_mipmaps(file) => [&file[..HEADER_BYTES], rest].concat().into(),
        _ => file.into(),
    }
}

/// Whether a file asks for each mipmap texel to be the plain mean of four, clear ones included.
pub fn has_plain_mipmaps(file: &[u8]) -> bool {
    file.get(HEADER_BYTES..).is_some_and(|chunks| chunks.starts_with(MARK))
}
