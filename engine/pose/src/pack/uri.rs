//! The two kinds of URI that a model may have: one that holds its data, and a path relative to the model.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::error::{Error, excerpt, invalid};

const DATA_SCHEME: &str = "data:";

/// Whether a URI holds its own data.
pub(super) fn is_data(uri: &str) -> bool {
    uri.get(..DATA_SCHEME.len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case(DATA_SCHEME))
}

/// The bytes that a `data:` URI holds.
pub(super) fn decode_data(uri: &str) -> Result<Vec<u8>, Error> {
    let (header, data) = uri.split_once(',').ok_or_else(|| invalid!("its data: URI has no comma"))?;
    let mut bytes: Vec<u8> = percent_decode_str(data).collect();
    if !header.ends_with(";base64") {
        return Ok(bytes);
    }
    // Base 64 is taken with or without padding and line breaks.
    bytes.retain(|byte| !byte.is_ascii_whitespace() && *byte != b'=');
    STANDARD_NO_PAD.decode(bytes).map_err(|error| invalid!("its data: URI is not base64: {error}"))
}

/// The relative path that a URI names, with forward slashes.
pub(super) fn relative_path(uri: &str) -> Result<String, Error> {
    // The path is judged after decoding, so that `%2F` hides no absolute path.
    let decoded = percent_decode_str(uri).decode_utf8().map_err(|_| invalid!("its uri does not decode to UTF-8"))?;
    let path = decoded.replace('\\', "/");
    // A colon marks a scheme or a Windows drive.
    if path.is_empty() || path.starts_with('/') || path.contains([':', '\0']) {
        return Err(Error::Uri(excerpt(uri)));
    }
    Ok(path)
}
