//! Text as people save and mistype it.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::EffectError;

/// Reads a text file in UTF-8, with or without a byte-order mark, or in UTF-16 with one.
pub fn read_text(path: &Path, bytes_max: usize) -> Result<String, EffectError> {
    let bytes = read_bounded(path, bytes_max).map_err(|cause| EffectError::of_file(path, cause))?;
    // A byte-order mark overrides the encoding that is asked for.
    let (text, _, is_malformed) = UTF_8.decode(&bytes);
    if is_malformed {
        let line = text.find(char::REPLACEMENT_CHARACTER).map(|offset| line_at(text.as_bytes(), offset));
        return Err(EffectError {
            line,
            ..EffectError::of_file(path, "this is not UTF-8 text; save the file as UTF-8")
        });
    }
    Ok(text.into_owned())
}

/// The start of a file as text, which is enough to tell what it is. `None` if it cannot be read.
pub(crate) fn read_head(path: &Path) -> Option<String> {
    const HEAD_BYTES: u64 = 2048;
    // Opening a named pipe would wait for ever.
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    Some(decode_leniently(&bytes).into_owned())
}

/// Reads a whole file, or says why not.
pub(crate) fn read_bounded(path: &Path, bytes_max: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(bytes_max as u64 + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length > bytes_max => Err(format!("the file is over the limit of {bytes_max} bytes")),
        Ok(_) => Ok(bytes),
        Err(error) => Err(error.to_string()),
    }
}

/// Another tool's text, which older editors save in their machine's code page without saying which.
///
/// Its keys and numbers are ASCII in any of those, so only names lose characters, each of which becomes U+FFFD.
pub(crate) fn decode_leniently(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// The line, from 1, that holds the byte at `offset`.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// The end of a message about an unknown name: the nearest of the `known` ones, or else the first few.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED_MAX: usize = 16;
    const LIKENESS_MIN: f64 = 0.82;
    let known: Vec<_> = known.into_iter().collect();
    let scored = known.iter().map(|name| (strsim::jaro_winkler(unknown, name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, name)) if likeness >= LIKENESS_MIN => format!("did you mean {name:?}?"),
        None => "there are none".into(),
        _ if known.len() > LISTED_MAX => format!("the choices include {}", known[..LISTED_MAX].join(", ")),
        _ => format!("the choices are {}", known.join(", ")),
    }
}
