//! Models as files of a library.

use emberline_effects::Effect;
use serde_json::{Value, json};

use crate::samples::{png, write};

/// glTF's number for 32-bit floats.
const FLOAT: u32 = 5126;

/// Reads a model of one triangle with this material.
///
/// Its texture 0 is `color.png`. Its texture 1 is `other.png`, which exists only if `other_image` is given.
fn read_triangle(material: Value, other_image: Option<Vec<u8>>) -> Effect {
    let folder = tempfile::tempdir().unwrap();
    let gltf = json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_sheen"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "accessors": [{ "bufferView": 0, "componentType": FLOAT, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "corners.bin", "byteLength": 36 }],
        "materials": [material],
        "textures": [{ "source": 0 }, { "source": 1 }],
        "images": [{ "uri": "color.png" }, { "uri": "other.png" }],
    });
    write(folder.path(), "x.gltf", gltf.to_string());
    let corners: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let buffer: Vec<u8> = corners.into_iter().flatten().flat_map(f32::to_le_bytes).collect();
    write(folder.path(), "corners.bin", buffer);
    write(folder.path(), "color.png", png([9; 4]));
    if let Some(content) = other_image {
        write(folder.path(), "other.png", content);
    }
    Effect::read(&folder.path().join("x.gltf")).unwrap()
}

/// Returns a material with a colour map, a normal map and an emissive map.
fn mapped_material() -> Value {
    json!({
        "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } },
        "normalTexture": { "index": 1 },
        "emissiveTexture": { "index": 1 },
        "emissiveFactor": [1, 1, 1],
    })
}

#[test]
fn what_a_model_is_drawn_without_is_a_note() {
    let expected = [
        "the extension KHR_materials_sheen",
        "its normal maps",
        "the emissive texture of material 0, since a part has one texture",
    ];
    let effect = read_triangle(mapped_material(), Some(png([1; 4])));
    assert_eq!(effect.notes(), expected.map(|loss| format!("\"x.gltf\" is drawn without {loss}")));
}

#[test]
fn a_map_that_is_never_drawn_may_be_missing_or_past_the_limit() {
    let missing = read_triangle(mapped_material(), None);
    let huge = read_triangle(mapped_material(), Some(vec![0; 17 << 20]));
    assert_eq!(missing.model().unwrap().hash, huge.model().unwrap().hash);
}
