//! Reads files within a limit of size, in the encodings that editors save.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::error::EffectError;

/// The bytes at the start of a file that are read to tell what kind of file it is.
const HEAD_BYTES: u64 = 2048;

/// Reads a text file in UTF-8, with or without a byte-order mark, or in UTF-16 with one.
pub fn read_text(path: &Path, bytes_max: usize) -> Result<String, EffectError> {
    let bytes = read_bounded(path, bytes_max).map_err(|cause| EffectError::of_file(path, cause))?;
    // A byte-order mark overrides the encoding that is asked for.
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    if is_malformed {
        let first_bad_offset = text.find(char::REPLACEMENT_CHARACTER);
        return Err(EffectError {
            file: path.into(),
            line: first_bad_offset.map(|offset| line_at(&text, offset)),
            cause: "this is not UTF-8 text; save the file as UTF-8".into(),
        });
    }
    Ok(text.into_owned())
}

/// Reads enough of the start of a file to tell what it is. Returns `None` if it cannot be read.
pub(crate) fn read_head(path: &Path) -> Option<String> {
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return None;
    }
    let file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(decode_leniently(&bytes).into_owned())
}

/// Reads a whole file of at most `bytes_max` bytes, or says why it cannot.
pub(crate) fn read_bounded(path: &Path, bytes_max: usize) -> Result<Vec<u8>, String> {
    let file = File::open(path).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    // One byte more tells a file that is at the limit from one that is over it.
    file.take(bytes_max as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() > bytes_max {
        return Err(format!("the file is over the limit of {bytes_max} bytes"));
    }
    Ok(bytes)
}

/// Decodes another tool's text, which older editors save in their machine's code page without saying which.
///
/// Its keys and numbers are ASCII in any of those, so only names lose characters, each of which becomes U+FFFD.
pub(crate) fn decode_leniently(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = UTF_8.decode(bytes);
    text
}

/// Returns the line, counted from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Returns whether a path has one of these extensions, in any letter case.
pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let Some(extension) = path.extension() else { return false };
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
