//! Writes small glTF files.

use emberline_pose::{Error, Model, Pose, pack};
use glam::DVec3;
use serde_json::{Value, json};

pub const PNG: &[u8] = b"\x89PNG pixels";
pub const TRIANGLE: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 1., 0.];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub bin: Vec<u8>,
}

impl File {
    /// One node that draws `TRIANGLE`, which is accessor 0.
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
        let binds = [0.0, -1.0].map(|x| glam::Mat4::from_translation(glam::Vec3::X * x).to_cols_array());
        let binds = file.floats("MAT4", binds.as_flattened());
        file.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
        let joints = file.bytes("VEC4", &[0, 9, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0]);
        let weights = file.floats("VEC4", &[1., 0., 0., 0., 1., 0., 0., 0., 3., 1., 0., 0.]);
        file.primitive()["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
        file
    }

    /// Two unlit white triangles: `body`, and its child `hand` 2 m along X.
    pub fn arm() -> Self {
        let mut file = Self::triangle();
        file.json["nodes"] = json!([{ "name": "body", "mesh": 0, "children": [1] }, { "name": "hand", "mesh": 0, "translation": [2, 0, 0] }]);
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

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.json["buffers"] = json!([{ "uri": "data.bin", "byteLength": self.bin.len() }]);
        self.push("bufferViews", view)
    }

    pub fn floats(&mut self, shape: &str, numbers: &[f32]) -> usize {
        self.accessor(shape, 5126, numbers.len(), bytemuck::cast_slice(numbers))
    }

    pub fn bytes(&mut self, shape: &str, numbers: &[u8]) -> usize {
        self.accessor(shape, 5121, numbers.len(), numbers)
    }

    fn accessor(&mut self, shape: &str, kind: u32, numbers: usize, bytes: &[u8]) -> usize {
        let width = match shape {
            "SCALAR" => 1,
            "MAT4" => 16,
            vector => vector[3..].parse().unwrap(),
        };
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": kind, "type": shape, "count": numbers / width }),
        )
    }

    /// Adds a clip of one channel.
    pub fn clip(mut self, node: usize, path: &str, interpolation: &str, times: &[f32], values: &[f32]) -> Self {
        let shape = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let (input, output) = (self.floats("SCALAR", times), self.floats(shape, values));
        let clip = json!({
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        });
        self.push("animations", clip);
        self
    }

    /// Adds a sparse morph target that lifts the third corner 2 m along Y.
    pub fn morphing(mut self) -> Self {
        let (indices, values) = (self.view(&[2]), self.view(bytemuck::cast_slice(&[0f32, 2., 0.])));
        let sparse = json!({
            "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values },
        });
        let offsets =
            self.push("accessors", json!({ "componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse }));
        self.primitive()["targets"] = json!([{ "POSITION": offsets }]);
        self
    }

    /// Adds a material whose texture is the second of two images.
    pub fn textured(mut self) -> Self {
        let (unused, used) = (self.view(b"GIF89a"), self.view(PNG));
        self.json["images"] = json!([{ "bufferView": unused }, { "bufferView": used }]);
        self.json["samplers"] = json!([{ "wrapS": 33071, "wrapT": 33071 }]);
        self.json["textures"] = json!([{ "source": 1, "sampler": 0 }]);
        self.json["materials"] = json!([{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }]);
        self.primitive()["material"] = json!(0);
        self.primitive()["attributes"]["TEXCOORD_0"] = self.floats("VEC2", &[0., 0., 1., 0., 0., 1.]).into();
        self
    }

    pub fn pack(&self) -> Result<Vec<u8>, Error> {
        pack(self.json.to_string().as_bytes(), |_| Ok(self.bin.clone()))
    }

    /// The file as a GLB, by the format's own description and without the checks of `pack`.
    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().replace(r#""uri":"data.bin""#, r#""name":"own""#).into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bin.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bin.len()), b"BIN\0", &self.bin].concat()
    }

    pub fn model(&self) -> Model {
        Model::from_glb(&self.pack().unwrap()).unwrap()
    }
}

pub fn posed(model: &Model, seconds: f64) -> Pose {
    let mut pose = Pose::default();
    model.pose(Some((0, seconds)), &mut pose);
    pose
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}
