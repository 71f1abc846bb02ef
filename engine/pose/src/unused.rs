//! Takes the images that are never drawn out of a model as it is packed. They are most of a typical model's bytes.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::document::list_mut;

fn list<'a>(json: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    json[key].as_array().into_iter().flatten()
}

fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

/// The images that [`material::read`](crate::material::read) may choose.
fn drawn_images(json: &Value) -> BTreeSet<usize> {
    let image_of = |reference: &Value| index(&json["textures"][index(&reference["index"])?]["source"]);
    let mut images = BTreeSet::new();
    for material in list(json, "materials") {
        let surface = &material["pbrMetallicRoughness"];
        let base = image_of(&surface["baseColorTexture"]);
        images.extend(base);
        let is_dark = |channel: usize| surface["baseColorFactor"][channel].as_f64().is_some_and(|x| x as f32 <= 0.0);
        if base.is_none() || (0..3).all(is_dark) {
            images.extend(image_of(&material["emissiveTexture"]));
        }
    }
    images
}

/// Empties each image that is never drawn, and returns the buffer views that held only those.
pub(crate) fn drop_images(json: &mut Value) -> BTreeSet<usize> {
    let drawn = drawn_images(json);
    let mut freed = BTreeSet::new();
    for (_, image) in list_mut(json, "images").enumerate().filter(|(nth, _)| !drawn.contains(nth)) {
        freed.extend(index(&image["bufferView"]));
        // It keeps its place, since textures count the images.
        *image = Value::Object(Default::default());
    }
    let accessors = list(json, "accessors");
    let readers = accessors.flat_map(|whole| [whole, &whole["sparse"]["indices"], &whole["sparse"]["values"]]);
    for view in readers.chain(list(json, "images")).filter_map(|reader| index(&reader["bufferView"])) {
        freed.remove(&view);
    }
    freed
}
