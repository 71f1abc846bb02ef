//! A GLB's typed JSON, and checked access to its binary data.

use gltf::json::{Index, Root, buffer};
use serde_json::Value;

use super::checks::look_up;
use super::omissions::Omissions;
use crate::error::{Error, excerpt, invalid};
use crate::format::glb;
use crate::format::json::{self, entries_mut, unsupported_extensions};
use crate::limits::{FILE_BYTES_MAX, JSON_BYTES_MAX, check_limit};

/// The most unsupported extensions that are named among a model's omissions.
const NAMED_EXTENSIONS_MAX: usize = 32;

/// A parsed GLB.
pub(super) struct Document<'a> {
    /// The file's JSON, in which nothing has been checked beyond its types.
    pub(super) root: Root,
    binary: &'a [u8],
}

/// A range of a GLB's binary data.
pub(super) struct BufferView<'a> {
    /// The bytes of the range.
    pub(super) bytes: &'a [u8],
    /// The bytes from the start of one element to the start of the next, if the file gives that.
    pub(super) stride: Option<usize>,
}

impl<'a> Document<'a> {
    /// Parses a GLB, and notes the extensions and animations in it that will be left out.
    pub(super) fn from_glb(file: &'a [u8], omissions: &mut Omissions) -> Result<Self, Error> {
        check_limit("bytes", file.len(), FILE_BYTES_MAX)?;
        let chunks = glb::split(file)?;
        check_limit("bytes of JSON", chunks.json.len(), JSON_BYTES_MAX)?;
        let mut json = json::parse(chunks.json)?;

        // The `gltf` crate demands two fields that the format leaves optional: a scene's nodes and a channel's node.
        give_each_scene_nodes(&mut json);
        drop_channels_without_a_node(&mut json, omissions);
        for extension in unsupported_extensions(&json, "extensionsUsed").take(NAMED_EXTENSIONS_MAX) {
            omissions.add(format!("the extension {}", excerpt(extension)));
        }

        let root =
            serde_path_to_error::deserialize(json).map_err(|error| Error::Invalid(excerpt(&error.to_string())))?;
        Ok(Self { root, binary: chunks.binary })
    }

    /// Finds a buffer view, which must lie within the GLB's own binary data.
    pub(super) fn buffer_view(&self, index: Index<buffer::View>) -> Result<BufferView<'a>, Error> {
        let view = look_up(&self.root.buffer_views, index, "buffer view")?;
        let buffer = look_up(&self.root.buffers, view.buffer, "buffer")?;
        // Only the first buffer can be the binary chunk, and then it has no URI.
        if buffer.uri.is_some() || view.buffer.value() != 0 {
            return Err(invalid!("buffer {} is outside the GLB", view.buffer));
        }
        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        let Some(bytes) = glb::slice(self.binary, offset, view.byte_length.0) else {
            return Err(invalid!("buffer view {index} runs past the end of its buffer"));
        };
        Ok(BufferView { bytes, stride: view.byte_stride.map(|stride| stride.0) })
    }
}

fn give_each_scene_nodes(json: &mut Value) {
    for scene in entries_mut(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
}

fn drop_channels_without_a_node(json: &mut Value, omissions: &mut Omissions) {
    for animation in entries_mut(json, "animations") {
        let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else { continue };
        let count_before = channels.len();
        channels.retain(|channel| !channel["target"]["node"].is_null());
        if channels.len() < count_before {
            omissions.add_once("animation of anything but nodes");
        }
    }
}
