//! A model in the making, and its GLB.

use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use crate::shape::{Corner, Shape, normal};

/// One mesh, and the joints and clips that move it.
#[derive(Default)]
pub(crate) struct Figure {
    pub(crate) parts: Vec<(Shape, Surface)>,
    /// The first is the root, and parents come before children.
    pub(crate) joints: &'static [Joint],
    pub(crate) clips: Vec<Clip>,
}

/// A part's material. Vertex colours multiply it.
pub(crate) enum Surface {
    Matte,
    /// Gives off this linear colour.
    Glowing(DVec3),
    /// Unlit, blended and double-sided.
    Sky(Option<Texture>),
}

pub(crate) struct Texture {
    pub(crate) png: Vec<u8>,
    pub(crate) repeat: bool,
}

/// At rest no joint is rotated, so that effects on one start with the figure's own axes.
pub(crate) struct Joint {
    pub(crate) name: &'static str,
    pub(crate) parent: Option<u8>,
    /// In the figure's space.
    pub(crate) position: DVec3,
}

pub(crate) struct Clip {
    pub(crate) name: &'static str,
    pub(crate) seconds: f64,
    /// Evenly spaced, with one at each end. Each has every joint's shift from rest, and its rotation.
    pub(crate) keys: Vec<Vec<(DVec3, DQuat)>>,
}

impl Figure {
    pub(crate) fn rigid(shape: Shape, surface: Surface) -> Self {
        Self { parts: vec![(shape, surface)], ..Self::default() }
    }

    pub(crate) fn into_glb(self, name: &str) -> Vec<u8> {
        let json = json!({ "asset": { "version": "2.0", "generator": "Emberline" }, "scene": 0 });
        let mut file = Writer { json, bin: Vec::new() };
        let skinned = !self.joints.is_empty();
        let parts: Vec<_> = self.parts.iter().map(|(shape, surface)| file.part(shape, surface, skinned)).collect();
        let mut node = json!({ "name": name, "mesh": file.push("meshes", json!({ "primitives": parts })) });
        let mut roots = Vec::new();
        if skinned {
            node["skin"] = self.write_skin(&mut file).into();
            roots.push(0);
        }
        roots.push(file.push("nodes", node));
        file.push("scenes", json!({ "nodes": roots }));
        self.clips.iter().for_each(|clip| self.write_clip(clip, &mut file));
        file.finish()
    }

    /// From a joint's parent to the joint, at rest.
    fn offset(&self, joint: &Joint) -> DVec3 {
        joint.position - joint.parent.map_or(DVec3::ZERO, |parent| self.joints[usize::from(parent)].position)
    }

    /// The joints are the file's first nodes.
    fn write_skin(&self, file: &mut Writer) -> usize {
        let all: Vec<u8> = (0..self.joints.len() as u8).collect();
        for (&index, joint) in all.iter().zip(self.joints) {
            let mut node = json!({ "name": joint.name, "translation": self.offset(joint).to_array() });
            let children = all.iter().filter(|&&child| self.joints[usize::from(child)].parent == Some(index));
            if children.clone().next().is_some() {
                node["children"] = children.copied().collect();
            }
            file.push("nodes", node);
        }
        let binds =
            file.floats(self.joints.iter().map(|joint| DMat4::from_translation(-joint.position).to_cols_array()));
        file.push("skins", json!({ "joints": all, "inverseBindMatrices": binds }))
    }

    fn write_clip(&self, clip: &Clip, file: &mut Writer) {
        let last = clip.keys.len() - 1;
        let times = file.floats((0..=last).map(|key| [clip.seconds * key as f64 / last as f64]));
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        let mut channel = |node: usize, path: &str, values: usize| {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(json!({ "input": times, "output": values }));
        };
        for (index, joint) in self.joints.iter().enumerate() {
            let keys = || clip.keys.iter().map(|key| key[index]);
            if keys().any(|(shift, _)| shift != DVec3::ZERO) {
                channel(
                    index,
                    "translation",
                    file.floats(keys().map(|(shift, _)| (self.offset(joint) + shift).to_array())),
                );
            }
            if keys().any(|(_, rotation)| rotation != DQuat::IDENTITY) {
                channel(index, "rotation", file.floats(keys().map(|(_, rotation)| rotation.to_array())));
            }
        }
        file.push("animations", json!({ "name": clip.name, "samplers": samplers, "channels": channels }));
    }
}

// glTF takes these numbers from OpenGL.
const UNSIGNED_BYTE: u32 = 5121;
const FLOAT: u32 = 5126;
const REPEAT: u32 = 10_497;
const CLAMP_TO_EDGE: u32 = 33_071;

struct Writer {
    json: Value,
    bin: Vec<u8>,
}

impl Writer {
    fn part(&mut self, shape: &Shape, surface: &Surface, skinned: bool) -> Value {
        let corners = || shape.triangles.iter().flatten();
        let mut attributes = json!({
            "POSITION": self.floats(corners().map(|corner| corner.position.to_array())),
            "NORMAL": self.floats(shape.triangles.iter().flat_map(|triangle| [normal(triangle).to_array(); 3])),
            "COLOR_0": self.floats(corners().map(|corner| corner.color.to_array())),
        });
        if matches!(surface, Surface::Sky(Some(_))) {
            attributes["TEXCOORD_0"] = self.floats(corners().map(|corner| corner.uv.to_array())).into();
        }
        if skinned {
            let joints =
                |corner: &Corner| [corner.joints[0], if corner.share > 0.0 { corner.joints[1] } else { 0 }, 0, 0];
            let view = self.view(&corners().flat_map(joints).collect::<Vec<_>>());
            let joints = json!({ "bufferView": view, "componentType": UNSIGNED_BYTE, "type": "VEC4", "count": corners().count() });
            attributes["JOINTS_0"] = self.push("accessors", joints).into();
            attributes["WEIGHTS_0"] =
                self.floats(corners().map(|corner| [1.0 - corner.share, corner.share, 0.0, 0.0])).into();
        }
        json!({ "attributes": attributes, "material": self.material(surface) })
    }

    fn material(&mut self, surface: &Surface) -> usize {
        let mut material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 } });
        match surface {
            Surface::Matte => {}
            Surface::Glowing(color) => {
                let strength = color.max_element();
                material["emissiveFactor"] = json!((*color / strength).to_array());
                material["extensions"] =
                    self.extension("KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }));
            }
            Surface::Sky(texture) => {
                material["alphaMode"] = "BLEND".into();
                material["doubleSided"] = true.into();
                material["extensions"] = self.extension("KHR_materials_unlit", json!({}));
                if let Some(texture) = texture {
                    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": self.texture(texture) });
                }
            }
        }
        self.push("materials", material)
    }

    fn extension(&mut self, name: &str, settings: Value) -> Value {
        if !self.json["extensionsUsed"].as_array().is_some_and(|used| used.contains(&name.into())) {
            self.push("extensionsUsed", name.into());
        }
        json!({ name: settings })
    }

    fn texture(&mut self, texture: &Texture) -> usize {
        let view = self.view(&texture.png);
        let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let wrap = if texture.repeat { REPEAT } else { CLAMP_TO_EDGE };
        let sampler = self.push("samplers", json!({ "wrapS": wrap, "wrapT": wrap }));
        self.push("textures", json!({ "source": source, "sampler": sampler }))
    }

    /// Adds an accessor, with the bounds that the format demands of positions and times.
    fn floats<const N: usize>(&mut self, elements: impl Iterator<Item = [f64; N]>) -> usize {
        let elements: Vec<[f32; N]> = elements.map(|element| element.map(|number| number as f32 + 0.0)).collect();
        let view = self.view(&elements.iter().flatten().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>());
        let bound = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|axis| elements.iter().map(|element| element[axis]).reduce(pick)).collect()
        };
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({
            "bufferView": view, "componentType": FLOAT, "type": shape, "count": elements.len(),
            "min": bound(f32::min), "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len() });
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Adds to a top-level list, and gives the entry's index.
    fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = if let Value::Array(entries) = self.json[list].take() { entries } else { Vec::new() };
        let index = entries.len();
        entries.push(entry);
        self.json[list] = entries.into();
        index
    }

    fn finish(mut self) -> Vec<u8> {
        self.push("buffers", json!({ "byteLength": self.bin.len() }));
        // Whether serde_json keeps the order of keys depends on the features of other crates in the build.
        self.json.sort_all_objects();
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.bin.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.bin.len()), b"BIN\0", &self.bin].concat()
    }
}
