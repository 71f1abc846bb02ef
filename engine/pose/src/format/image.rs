//! The two kinds of image that glTF allows.

/// The media type of a PNG or JPEG file, told by its first bytes, or `None` for anything else.
pub(crate) fn media_type(file: &[u8]) -> Option<&'static str> {
    match file {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        _ => None,
    }
}
