//! Writes a mesh as a binary glTF file.
//!
//! The file travels by its hash, so the order of its keys and of its bytes must not change.

use serde_json::{Value, json};

use super::geometry::{Mesh, Vertex};
use super::material::{Culling, MeshMaterial};

// glTF takes these numbers from OpenGL.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

// The layout of one vertex in the buffer, in bytes.
const POSITION_OFFSET: usize = 0;
const NORMAL_OFFSET: usize = 12;
const UV_OFFSET: usize = 24;
const COLOR_OFFSET: usize = 32;
const VERTEX_BYTES: usize = 48;

// The names by which the document refers to its two parts, until they are packed into it.
const BUFFER_URI: &str = "bin";
const IMAGE_URI: &str = "image";

/// Returns a mesh as one file. `image` is its texture, as PNG or JPEG.
pub(super) fn to_glb(
    mesh: &Mesh,
    material: Option<MeshMaterial<'_>>,
    image: Option<Vec<u8>>,
) -> Result<Vec<u8>, String> {
    let uv_scale = material.map_or([1.0; 2], |material| material.texture_share.map(|share| share as f32));
    let buffer = vertices_and_indices(mesh, uv_scale);
    let mut document = document(mesh, material, buffer.len());
    if image.is_some() {
        document["images"] = json!([{ "uri": IMAGE_URI }]);
        document["textures"] = json!([{ "source": 0 }]);
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    }
    let read_part = |uri: &str| Ok(if uri == BUFFER_URI { buffer.clone() } else { image.clone().unwrap_or_default() });
    emberline_pose::pack(document.to_string().as_bytes(), read_part).map_err(|error| error.to_string())
}

fn vertices_and_indices(mesh: &Mesh, [u_scale, v_scale]: [f32; 2]) -> Vec<u8> {
    let mut buffer = Vec::new();
    for &Vertex { position, normal, uv, color } in &mesh.vertices {
        let scaled_uv = [uv[0] * u_scale, uv[1] * v_scale];
        let numbers = position.to_array().into_iter().chain(normal.to_array()).chain(scaled_uv).chain(color);
        buffer.extend(numbers.flat_map(f32::to_le_bytes));
    }
    for index in mesh.triangles.iter().flatten() {
        buffer.extend(index.to_le_bytes());
    }
    buffer
}

/// Returns the JSON of a file with one mesh, and no texture yet.
fn document(mesh: &Mesh, material: Option<MeshMaterial<'_>>, buffer_bytes: usize) -> Value {
    let vertex_count = mesh.vertices.len();
    let vertices_bytes = vertex_count * VERTEX_BYTES;
    let attribute = |offset: usize, shape: &str| {
        json!({
            "bufferView": 0,
            "byteOffset": offset,
            "componentType": FLOAT,
            "count": vertex_count,
            "type": shape,
        })
    };
    let alpha = if material.is_some_and(|material| material.is_invisible) { 0 } else { 1 };
    let is_double_sided = material.is_some_and(|material| material.culling == Culling::DoubleSided);
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{
            "primitives": [{
                "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "COLOR_0": 3 },
                "indices": 4,
                "material": 0,
            }],
        }],
        "materials": [{
            "alphaMode": "BLEND",
            "doubleSided": is_double_sided,
            "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, alpha] },
        }],
        "accessors": [
            attribute(POSITION_OFFSET, "VEC3"),
            attribute(NORMAL_OFFSET, "VEC3"),
            attribute(UV_OFFSET, "VEC2"),
            attribute(COLOR_OFFSET, "VEC4"),
            { "bufferView": 1, "componentType": UNSIGNED_INT, "count": 3 * mesh.triangles.len(), "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": vertices_bytes, "byteStride": VERTEX_BYTES },
            { "buffer": 0, "byteOffset": vertices_bytes, "byteLength": buffer_bytes - vertices_bytes },
        ],
        "buffers": [{ "uri": BUFFER_URI, "byteLength": buffer_bytes }],
    })
}
