//! Writes a mesh as a binary glTF file.
//!
//! The file travels by its hash, so the order of its keys and of its bytes must not change.

use serde_json::{Value, json};

use super::geometry::{Culling, Geometry, Vertex};

// glTF takes these numbers from OpenGL.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// The name, the offset in bytes and the type of each part of a vertex.
const ATTRIBUTES: [(&str, usize, &str); 4] =
    [("POSITION", 0, "VEC3"), ("NORMAL", 12, "VEC3"), ("TEXCOORD_0", 24, "VEC2"), ("COLOR_0", 32, "VEC4")];
const VERTEX_BYTES: usize = 48;

// The names by which the document refers to its two parts, until they are packed into it.
const BUFFER_URI: &str = "bin";
const IMAGE_URI: &str = "image";

/// Returns the frames of a model as one file, with a node for each. `image` is its texture, as PNG or JPEG.
pub(crate) fn to_glb(frames: &[Geometry], culling: Culling, image: Option<Vec<u8>>) -> Result<Vec<u8>, String> {
    let mut lists = Lists::default();
    for mesh in frames {
        lists.add(mesh);
    }
    let Lists { buffer, views, accessors, meshes } = lists;
    let nodes: Vec<_> = (0..frames.len()).map(|index| json!({ "mesh": index })).collect();
    let mut document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": (0..frames.len()).collect::<Vec<_>>() }],
        "nodes": nodes,
        "meshes": meshes,
        "materials": [{ "alphaMode": "BLEND", "doubleSided": culling == Culling::DoubleSided }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "uri": BUFFER_URI, "byteLength": buffer.len() }],
    });
    if image.is_some() {
        document["images"] = json!([{ "uri": IMAGE_URI }]);
        document["textures"] = json!([{ "source": 0 }]);
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    }
    let read_part = |uri: &str| Ok(if uri == BUFFER_URI { buffer.clone() } else { image.clone().unwrap_or_default() });
    emberline_pose::pack(document.to_string().as_bytes(), read_part).map_err(|error| error.to_string())
}

/// A file's buffer, and the lists of its document that describe that.
#[derive(Default)]
struct Lists {
    buffer: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
}

impl Lists {
    fn add(&mut self, mesh: &Geometry) {
        let vertex_view = self.add_view(mesh.vertices.iter().flat_map(vertex_numbers).flat_map(f32::to_le_bytes));
        self.views[vertex_view]["byteStride"] = VERTEX_BYTES.into();
        let mut attributes = json!({});
        for (name, offset, shape) in ATTRIBUTES {
            attributes[name] = self.accessors.len().into();
            self.accessors.push(json!({
                "bufferView": vertex_view,
                "byteOffset": offset,
                "componentType": FLOAT,
                "count": mesh.vertices.len(),
                "type": shape,
            }));
        }

        let indices = mesh.triangles.as_flattened();
        let index_view = self.add_view(indices.iter().flat_map(|index| index.to_le_bytes()));
        let primitive = json!({ "attributes": attributes, "indices": self.accessors.len(), "material": 0 });
        self.accessors
            .push(json!({ "bufferView": index_view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }));
        self.meshes.push(json!({ "primitives": [primitive] }));
    }

    /// Adds bytes to the buffer, and returns the index of the view of them.
    fn add_view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start }));
        self.views.len() - 1
    }
}

fn vertex_numbers(&Vertex { position, normal, uv, color }: &Vertex) -> impl Iterator<Item = f32> {
    let linear_color = [to_linear(color.x), to_linear(color.y), to_linear(color.z), color.w];
    position.to_array().into_iter().chain(normal.to_array()).chain(uv).chain(linear_color)
}

/// Decodes a channel by the sRGB standard's formula, since glTF's colours are linear.
fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.040_45 { encoded / 12.92 } else { libm::powf((encoded + 0.055) / 1.055, 2.4) }
}
