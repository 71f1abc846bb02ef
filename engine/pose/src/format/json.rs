//! A glTF file's JSON, before it is given types.

use serde_json::Value;

use crate::error::{Error, excerpt, invalid};

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Parses the JSON of a glTF 2 file that requires no unsupported extension.
pub(crate) fn parse(text: &[u8]) -> Result<Value, Error> {
    let mut text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    // Some exporters pad the JSON chunk with zeros, not spaces.
    while let [unpadded @ .., 0] = text {
        text = unpadded;
    }
    let json: Value = serde_json::from_slice(text).map_err(|error| invalid!("not a glTF file: {error}"))?;

    let Some(version) = json["asset"]["version"].as_str() else {
        return Err(invalid!("not a glTF file: it has no asset.version"));
    };
    if !version.starts_with("2.") {
        return Err(invalid!("the file is glTF {}; export it as glTF 2.0", excerpt(version)));
    }
    if let Some(extension) = unsupported_extensions(&json, "extensionsRequired").next() {
        return Err(Error::Extension(excerpt(extension)));
    }
    Ok(json)
}

/// The extensions that are listed under `key`, and that this crate does not read.
pub(crate) fn unsupported_extensions<'a>(json: &'a Value, key: &str) -> impl Iterator<Item = &'a str> {
    entries(json, key).filter_map(Value::as_str).filter(|name| !SUPPORTED_EXTENSIONS.contains(name))
}

/// The entries of the array under `key`. There are none if that is missing or is no array.
pub(crate) fn entries<'a>(json: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    json[key].as_array().into_iter().flatten()
}

/// The entries of the array under `key`, to change. There are none if that is missing or is no array.
pub(crate) fn entries_mut<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
