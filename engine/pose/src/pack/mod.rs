//! Packing a model and the files that it names into one GLB.
//!
//! # How it works
//!
//! Every buffer and every image file is appended to one binary chunk, at a multiple of four bytes, and the JSON is
//! changed to point there. With buffers of 38 and 100 bytes, and one image:
//!
//! ```text
//! offset  0         40        140
//!         buffer 0  buffer 1  skin.png
//! ```
//!
//! A view at offset 2 of buffer 1 becomes one at offset 42 of the only buffer, and the image gets a new view at 140.

mod packer;
mod unused_images;
mod uri;

use serde_json::{Value, json};

use self::packer::Packer;
use crate::error::Error;
use crate::format::glb::{self, Chunks};
use crate::format::json::{entries_mut, parse};
use crate::limits::{FILE_BYTES_MAX, JSON_BYTES_MAX, check_limit};

/// Packs a `.gltf` or `.glb` file into one self-contained GLB. The same files always give the same bytes.
///
/// `read` is asked once for each file that the model needs, by its decoded path relative to the model, with forward
/// slashes. The path may contain `..`: where it may lead is for `read` to decide. A URI with a scheme other than `data:`,
/// or with an absolute path, is refused unread.
///
/// Images that are never drawn, such as normal maps, are neither read nor kept.
///
/// Only what packing needs is checked; [`Model::from_glb`](crate::Model::from_glb) checks the rest.
pub fn pack(file: &[u8], read: impl FnMut(&str) -> Result<Vec<u8>, String>) -> Result<Vec<u8>, Error> {
    check_limit("bytes", file.len(), FILE_BYTES_MAX)?;
    let chunks = if file.starts_with(glb::MAGIC) { glb::split(file)? } else { Chunks { json: file, binary: &[] } };
    let mut json = parse(chunks.json)?;
    let binary = gather_binary(&mut json, chunks.binary, read)?;

    // Whether serde_json keeps the order of keys depends on the features of other crates in the build.
    json.sort_all_objects();
    let text = json.to_string();
    check_limit("bytes of JSON", text.len(), JSON_BYTES_MAX)?;
    let packed = glb::join(Chunks { json: text.as_bytes(), binary: &binary });
    check_limit("bytes", packed.len(), FILE_BYTES_MAX)?;
    Ok(packed)
}

/// Gathers all of a model's data into one binary chunk, and points its JSON at that.
fn gather_binary(
    json: &mut Value,
    own_binary: &[u8],
    read: impl FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Vec<u8>, Error> {
    let freed_views = unused_images::drop_unused(json);
    let mut packer = Packer::new(read);

    let mut buffer_ranges = Vec::new();
    for (index, buffer) in entries_mut(json, "buffers").enumerate() {
        // Only the first buffer can be a GLB's own binary chunk.
        let own_binary = if index == 0 { own_binary } else { &[] };
        let locate = |error: Error| error.located_in(format_args!("buffer {index}"));
        buffer_ranges.push(packer.add_buffer(buffer, own_binary).map_err(locate)?);
    }
    let mut views = Vec::new();
    for (index, view) in entries_mut(json, "bufferViews").enumerate() {
        packer
            .move_view(view, &buffer_ranges)
            .map_err(|error| error.located_in(format_args!("buffer view {index}")))?;
        views.push(view.take());
    }
    for (index, image) in entries_mut(json, "images").enumerate() {
        packer.embed_image(image, &mut views).map_err(|error| error.located_in(format_args!("image {index}")))?;
    }
    if !freed_views.is_empty() {
        packer.compact(&mut views, &freed_views)?;
    }

    let binary = packer.into_binary();
    if !buffer_ranges.is_empty() || !views.is_empty() {
        json["buffers"] = json!([{ "byteLength": binary.len() }]);
        json["bufferViews"] = views.into();
    }
    Ok(binary)
}
