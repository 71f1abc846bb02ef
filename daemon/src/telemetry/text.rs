//! Bounds the text that peers can make the daemon keep.

/// A copy of at most `bytes_max` bytes of a text, which ends between two characters.
pub(crate) fn truncated(text: &str, bytes_max: usize) -> String {
    text[..text.floor_char_boundary(bytes_max)].to_owned()
}
