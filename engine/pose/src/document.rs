//! A model's JSON, and checked access to what it refers to.

use gltf::json::validation::Checked;
use gltf::json::{Index, Root, buffer};
use serde_json::Value;

use crate::error::{excerpt, invalid};
use crate::limits::within;
use crate::{Error, FILE_BYTES_MAX, JSON_BYTES_MAX, NAME_BYTES_MAX, glb};

const EXTENSIONS: &[&str] = &[
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// No more than these are named among the omissions.
const UNKNOWN_EXTENSIONS_MAX: usize = 32;

/// A parsed GLB. Nothing in `root` has been checked beyond its types.
pub(crate) struct Document<'a> {
    pub(crate) root: Root,
    bin: &'a [u8],
}

impl<'a> Document<'a> {
    pub(crate) fn from_glb(file: &'a [u8], omissions: &mut Vec<String>) -> Result<Self, Error> {
        within("bytes", file.len(), FILE_BYTES_MAX)?;
        let (json, bin) = glb::split(file)?;
        within("bytes of JSON", json.len(), JSON_BYTES_MAX)?;
        let mut json = parse(json)?;
        fit_to_schema(&mut json, omissions);
        let used = json["extensionsUsed"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for name in used.filter(|name| !EXTENSIONS.contains(name)).take(UNKNOWN_EXTENSIONS_MAX) {
            omissions.push(format!("the extension {}", excerpt(name)));
        }
        let root =
            serde_path_to_error::deserialize(json).map_err(|error| Error::Invalid(excerpt(&error.to_string())))?;
        Ok(Self { root, bin })
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub(crate) fn view(&self, index: Index<buffer::View>) -> Result<(&'a [u8], Option<usize>), Error> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        if item(&self.root.buffers, view.buffer, "buffer")?.uri.is_some() || view.buffer.value() != 0 {
            return Err(invalid!("buffer {} is outside the GLB", view.buffer));
        }
        let bytes = slice(self.bin, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)
            .ok_or_else(|| invalid!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }
}

/// Parses the JSON of a glTF 2 file that requires no unsupported extension.
pub(crate) fn parse(text: &[u8]) -> Result<Value, Error> {
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    // Some exporters pad the JSON chunk with zeros, not spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let json: Value = serde_json::from_slice(&text[..end]).map_err(|error| invalid!("not a glTF file: {error}"))?;
    match json["asset"]["version"].as_str() {
        Some(version) if version.starts_with("2.") => {}
        Some(version) => return Err(invalid!("the file is glTF {}; export it as glTF 2.0", excerpt(version))),
        None => return Err(invalid!("not a glTF file: it has no asset.version")),
    }
    let mut required = json["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    match required.find(|name| !EXTENSIONS.contains(name)) {
        Some(name) => Err(Error::Extension(excerpt(name))),
        None => Ok(json),
    }
}

/// The `gltf` crate demands two fields that the format leaves optional: a scene's nodes and a channel's node.
fn fit_to_schema(json: &mut Value, omissions: &mut Vec<String>) {
    for scene in list_mut(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let mut dropped = false;
    for channels in list_mut(json, "animations").filter_map(|clip| clip.get_mut("channels")?.as_array_mut()) {
        let before = channels.len();
        channels.retain(|channel| !channel["target"]["node"].is_null());
        dropped |= channels.len() < before;
    }
    if dropped {
        omissions.push("animation of anything but nodes".into());
    }
}

/// The entries of the array under `key`, if there is one.
pub(crate) fn list_mut<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    json.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

pub(crate) fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

pub(crate) fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Error> {
    list.get(index.value()).ok_or_else(|| invalid!("{kind} {index} does not exist; the file has {}", list.len()))
}

pub(crate) fn known<T: Copy>(value: &Checked<T>, field: &str) -> Result<T, Error> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(invalid!("its {field} is not one that glTF defines")),
    }
}

pub(crate) fn finite(numbers: &[f32], field: &str) -> Result<(), Error> {
    match numbers.iter().find(|number| !number.is_finite()) {
        Some(number) => Err(invalid!("{field} holds {number}, which is not a finite number")),
        None => Ok(()),
    }
}

/// The name that the file gives, or else `kind` and the index.
pub(crate) fn name(given: Option<&str>, kind: &str, index: usize) -> Result<String, Error> {
    let name = given.filter(|name| !name.is_empty()).map_or_else(|| format!("{kind}{index}"), str::to_owned);
    within("bytes in a name", name.len(), NAME_BYTES_MAX)?;
    Ok(name)
}

/// The place of `entry` in `list`, to which it is added if new.
pub(crate) fn intern<T: PartialEq>(list: &mut Vec<T>, entry: T) -> usize {
    list.iter().position(|known| *known == entry).unwrap_or_else(|| {
        list.push(entry);
        list.len() - 1
    })
}
