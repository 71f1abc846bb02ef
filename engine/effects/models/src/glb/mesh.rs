//! Writes a model's triangles and materials.

use serde_json::{Value, json};

use super::document::Document;
use crate::model::{Material, Part, Texture};
use crate::shape::{Corner, normal};

// glTF takes these numbers from OpenGL.
const REPEAT: u32 = 10_497;
const CLAMP_TO_EDGE: u32 = 33_071;

/// Adds a mesh with one primitive for each part, and returns its index.
pub(super) fn add_mesh(document: &mut Document, parts: &[Part], is_skinned: bool) -> usize {
    let mut primitives = Vec::new();
    for part in parts {
        let attributes = add_attributes(document, part, is_skinned);
        let material = add_material(document, &part.material);
        primitives.push(json!({ "attributes": attributes, "material": material }));
    }
    document.push("meshes", json!({ "primitives": primitives }))
}

/// Adds a part's vertices. Each triangle has three of its own, since most are flat and have their own normal.
fn add_attributes(document: &mut Document, Part { shape, material }: &Part, is_skinned: bool) -> Value {
    let corners = || shape.triangles.iter().flatten();
    let positions = document.add_floats(corners().map(|corner| corner.position.to_array()));
    let normals_of =
        |triangle: &[Corner; 3]| triangle.map(|corner| corner.normal.unwrap_or(normal(triangle)).to_array());
    let normals = document.add_floats(shape.triangles.iter().flat_map(normals_of));
    let colors = document.add_floats(corners().map(|corner| corner.color.to_array()));
    let mut attributes = json!({ "POSITION": positions, "NORMAL": normals, "COLOR_0": colors });
    if matches!(material, Material::Bare | Material::Sky(Some(_))) {
        attributes["TEXCOORD_0"] = document.add_floats(corners().map(|corner| corner.uv.to_array())).into();
    }
    if is_skinned {
        attributes["JOINTS_0"] = document.add_byte_vectors(corners().map(joint_indices)).into();
        attributes["WEIGHTS_0"] = document.add_floats(corners().map(joint_weights)).into();
    }
    attributes
}

fn joint_indices(corner: &Corner) -> [u8; 4] {
    let [first, second] = corner.joints;
    // glTF asks that a joint with no weight be joint 0.
    [first, if corner.second_weight > 0.0 { second } else { 0 }, 0, 0]
}

fn joint_weights(corner: &Corner) -> [f64; 4] {
    [1.0 - corner.second_weight, corner.second_weight, 0.0, 0.0]
}

fn add_material(document: &mut Document, material: &Material) -> usize {
    let mut json = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
    match material {
        Material::Matte | Material::Bare => {}
        Material::Glowing(color) => {
            // An emissive factor may not pass 1, so an extension carries the strength.
            let strength = color.max_element();
            json["emissiveFactor"] = json!((*color / strength).to_array());
            json["extensions"] =
                document.use_extension("KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }));
        }
        Material::Sky(texture) => {
            json["alphaMode"] = "BLEND".into();
            json["doubleSided"] = true.into();
            json["extensions"] = document.use_extension("KHR_materials_unlit", json!({}));
            if let Some(texture) = texture {
                json["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": add_texture(document, texture) });
            }
        }
    }
    document.push("materials", json)
}

fn add_texture(document: &mut Document, texture: &Texture) -> usize {
    let view = document.add_view(&texture.png);
    let image = document.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
    let wrap = if texture.repeats { REPEAT } else { CLAMP_TO_EDGE };
    let sampler = document.push("samplers", json!({ "wrapS": wrap, "wrapT": wrap }));
    document.push("textures", json!({ "source": image, "sampler": sampler }))
}
