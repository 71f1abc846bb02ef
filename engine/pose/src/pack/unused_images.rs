//! Takes the images that are never drawn out of a model as it is packed. They are most of a typical model's bytes.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::format::json::{entries, entries_mut};

/// Empties each image that is never drawn, and returns the indices of the buffer views that held only those.
pub(super) fn drop_unused(json: &mut Value) -> BTreeSet<usize> {
    let drawn = drawn_images(json);
    let mut freed_views = BTreeSet::new();
    for (index, image) in entries_mut(json, "images").enumerate() {
        if drawn.contains(&index) {
            continue;
        }
        if let Some(view) = as_index(&image["bufferView"]) {
            freed_views.insert(view);
        }
        // An empty image keeps its place, since textures refer to images by their numbers.
        *image = Value::Object(Default::default());
    }

    // A view that anything else reads must stay.
    let accessor_parts = entries(json, "accessors")
        .flat_map(|accessor| [accessor, &accessor["sparse"]["indices"], &accessor["sparse"]["values"]]);
    for reader in accessor_parts.chain(entries(json, "images")) {
        if let Some(view) = as_index(&reader["bufferView"]) {
            freed_views.remove(&view);
        }
    }
    freed_views
}

/// The indices of the images that `load::material` may choose as a part's one texture.
fn drawn_images(json: &Value) -> BTreeSet<usize> {
    let mut images = BTreeSet::new();
    for material in entries(json, "materials") {
        let surface = &material["pbrMetallicRoughness"];
        let base_image = image_of(json, &surface["baseColorTexture"]);
        if let Some(image) = base_image {
            images.insert(image);
        }
        let may_choose_emissive = base_image.is_none() || is_black(&surface["baseColorFactor"]);
        if may_choose_emissive && let Some(image) = image_of(json, &material["emissiveTexture"]) {
            images.insert(image);
        }
    }
    images
}

/// The index of the image that a material's reference to a texture leads to.
fn image_of(json: &Value, texture_reference: &Value) -> Option<usize> {
    let texture = as_index(&texture_reference["index"])?;
    as_index(&json["textures"][texture]["source"])
}

/// Whether a colour is black once it has been rounded to `f32` and clamped, as loading does.
fn is_black(color: &Value) -> bool {
    (0..3).all(|channel| color[channel].as_f64().is_some_and(|level| level as f32 <= 0.0))
}

fn as_index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}
