//! Writes small glTF files. The tests of the simulation and of the viewer include this file too.

use emberline_pose::{Error, Model, Pose, pack};
use glam::{DVec3, Mat4, Vec3};
use serde_json::{Value, json};

/// A stand-in for a PNG file. Loading a model looks only at an image's first bytes.
pub const PNG: &[u8] = b"\x89PNG pixels";

/// The three corners of a triangle that faces +Z: the origin, 1 m along X, and 1 m along Y.
pub const TRIANGLE: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 1., 0.];

// These are glTF's numbers for two types of component, and for a way of wrapping.
const UNSIGNED_BYTE: u32 = 5121;
const FLOAT: u32 = 5126;
const CLAMP_TO_EDGE: u32 = 33071;

/// A glTF file that a test builds up, and may then damage.
#[derive(Clone)]
pub struct File {
    /// The file's JSON.
    pub json: Value,
    /// The content of the file's one buffer, `data.bin`.
    pub bin: Vec<u8>,
}

impl File {
    /// A file with one node that draws [`TRIANGLE`], which is accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        });
        let mut file = Self { json, bin: Vec::new() };
        file.floats("VEC3", &TRIANGLE);
        file
    }

    /// The triangle on two joints. `root` holds its first corner; `tip`, 1 m along X, the second; the third is shared
    /// 3 to 1. The mesh's own node is far away, which must not matter.
    pub fn skinned() -> Self {
        let mut file = Self::triangle();
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        file.json["nodes"] = json!([
            { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
            { "name": "root", "children": [2] },
            { "name": "tip", "translation": [1, 0, 0] },
        ]);
        let inverse_binds = [0.0, -1.0].map(|x| Mat4::from_translation(Vec3::X * x).to_cols_array());
        let inverse_binds = file.floats("MAT4", inverse_binds.as_flattened());
        file.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": inverse_binds }]);

        // The first corner names a joint 9 too, which does not exist and has no weight.
        let joints = file.bytes("VEC4", [[0, 9, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]].as_flattened());
        let weights = file.floats("VEC4", [[1., 0., 0., 0.], [1., 0., 0., 0.], [3., 1., 0., 0.]].as_flattened());
        file.primitive()["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
        file
    }

    /// Two unlit white triangles: `body`, and its child `hand` 2 m along X.
    pub fn arm() -> Self {
        let mut file = Self::triangle();
        file.json["nodes"] = json!([
            { "name": "body", "mesh": 0, "children": [1] },
            { "name": "hand", "mesh": 0, "translation": [2, 0, 0] },
        ]);
        file.json["extensionsUsed"] = json!(["KHR_materials_unlit"]);
        file.json["materials"] = json!([{ "doubleSided": true, "extensions": { "KHR_materials_unlit": {} } }]);
        file.primitive()["material"] = json!(0);
        file
    }

    /// The arm, with a clip `lift` that raises the hand 3 m in a second.
    pub fn lifting() -> Self {
        let mut file = Self::arm().clip(1, "translation", "LINEAR", &[0., 1.], &[2., 0., 0., 2., 3., 0.]);
        file.json["animations"][0]["name"] = json!("lift");
        file
    }

    /// The JSON of the first mesh's first primitive, to change.
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Appends an entry to one of the file's top-level lists, such as `nodes`, and returns its index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let lists = self.json.as_object_mut().unwrap();
        let entries = lists.entry(list).or_insert(json!([])).as_array_mut().unwrap();
        entries.push(entry);
        entries.len() - 1
    }

    /// Appends bytes to the buffer, and returns the index of a new buffer view of them.
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.json["buffers"] = json!([{ "uri": "data.bin", "byteLength": self.bin.len() }]);
        self.push("bufferViews", view)
    }

    /// Adds an accessor of floats, in elements of a shape such as `VEC3`, and returns its index.
    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        self.accessor(shape, FLOAT, numbers.len(), bytemuck::cast_slice(numbers))
    }

    /// Adds an accessor of unsigned bytes, in elements of a shape such as `VEC4`, and returns its index.
    pub fn bytes(&mut self, shape: &str, numbers: &[u8]) -> usize {
        self.accessor(shape, UNSIGNED_BYTE, numbers.len(), numbers)
    }

    fn accessor(&mut self, shape: &str, component_type: u32, number_count: usize, bytes: &[u8]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => panic!("no test needs the shape {other}"),
        };
        let view = self.view(bytes);
        let count = number_count / width;
        let accessor = json!({ "bufferView": view, "componentType": component_type, "type": shape, "count": count });
        self.push("accessors", accessor)
    }

    /// Adds a clip of one channel, which moves the property `path` of a node.
    pub fn clip(mut self, node: usize, path: &str, interpolation: &str, times: &[f32], values: &[f32]) -> Self {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let input = self.floats("SCALAR", times);
        let output = self.floats(shape, values);
        let clip = json!({
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        });
        self.push("animations", clip);
        self
    }

    /// Adds a sparse morph target that lifts the third corner 2 m along Y.
    pub fn morphing(mut self) -> Self {
        let index_view = self.view(&[2]);
        let value_view = self.view(bytemuck::cast_slice(&[0_f32, 2., 0.]));
        let sparse = json!({
            "count": 1,
            "indices": { "bufferView": index_view, "componentType": UNSIGNED_BYTE },
            "values": { "bufferView": value_view },
        });
        let accessor = json!({ "componentType": FLOAT, "type": "VEC3", "count": 3, "sparse": sparse });
        let offsets = self.push("accessors", accessor);
        self.primitive()["targets"] = json!([{ "POSITION": offsets }]);
        self
    }

    /// Adds a material whose texture is the second of two images. The first is of a kind that glTF does not allow.
    pub fn textured(mut self) -> Self {
        let unused_view = self.view(b"GIF89a");
        let used_view = self.view(PNG);
        self.json["images"] = json!([{ "bufferView": unused_view }, { "bufferView": used_view }]);
        self.json["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }]);
        self.json["textures"] = json!([{ "source": 1, "sampler": 0 }]);
        self.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        self.primitive()["material"] = json!(0);
        let uvs = self.floats("VEC2", &[0., 0., 1., 0., 0., 1.]);
        self.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
        self
    }

    /// Packs the file as a `.gltf` with its buffer beside it.
    pub fn pack(&self) -> Result<Vec<u8>, Error> {
        pack(self.json.to_string().as_bytes(), |_| Ok(self.bin.clone()))
    }

    /// The file as a GLB, by the format's own description and without the checks of `pack`.
    pub fn glb(&self) -> Vec<u8> {
        // A GLB's own buffer has no URI.
        let mut text = self.json.to_string().replace(r#""uri":"data.bin""#, r#""name":"own""#).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let json_chunk = [&word(text.len())[..], b"JSON", &text].concat();
        let binary_chunk = [&word(self.bin.len())[..], b"BIN\0", &self.bin].concat();
        let total_bytes = 12 + json_chunk.len() + binary_chunk.len();
        [&b"glTF"[..], &word(2), &word(total_bytes), &json_chunk, &binary_chunk].concat()
    }

    /// Packs and loads the file, which must be valid.
    pub fn model(&self) -> Model {
        Model::from_glb(&self.pack().unwrap()).unwrap()
    }
}

/// The pose of a model at some seconds into its first clip, or at rest if it has none.
pub fn posed(model: &Model, seconds: f64) -> Pose {
    let mut pose = Pose::default();
    model.pose(Some((0, seconds)), &mut pose);
    pose
}

/// Checks a point to a tenth of a millimetre on each axis.
#[track_caller]
pub fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}
