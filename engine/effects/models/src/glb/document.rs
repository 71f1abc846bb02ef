//! A glTF file in the making: its JSON, and its one buffer.

use serde_json::{Value, json};

// glTF takes these numbers from OpenGL.
const UNSIGNED_BYTE: u32 = 5121;
const FLOAT: u32 = 5126;

const GLB_VERSION: usize = 2;
/// The size of the file's magic, version and length.
const FILE_HEADER_BYTES: usize = 12;
/// The size of a chunk's length and tag.
const CHUNK_HEADER_BYTES: usize = 8;
/// Chunks, and views of the buffer, start at multiples of this.
const ALIGNMENT: usize = 4;

pub(super) struct Document {
    json: Value,
    buffer: Vec<u8>,
}

impl Document {
    pub(super) fn new() -> Self {
        Self {
            json: json!({ "asset": { "version": "2.0", "generator": "Emberline" }, "scene": 0 }),
            buffer: Vec::new(),
        }
    }

    /// Adds an entry to a top-level list, such as `nodes`, and returns the entry's index.
    pub(super) fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = match self.json[list].take() {
            Value::Array(entries) => entries,
            _ => Vec::new(),
        };
        let index = entries.len();
        entries.push(entry);
        self.json[list] = entries.into();
        index
    }

    /// Declares that the file uses an extension, and returns the `extensions` object that applies it.
    pub(super) fn use_extension(&mut self, name: &str, settings: Value) -> Value {
        let is_declared = self.json["extensionsUsed"].as_array().is_some_and(|used| used.contains(&name.into()));
        if !is_declared {
            self.push("extensionsUsed", name.into());
        }
        json!({ name: settings })
    }

    /// Adds bytes to the buffer, and returns the index of their view.
    pub(super) fn add_view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(ALIGNMENT), 0);
        self.push("bufferViews", view)
    }

    /// Adds vectors of four bytes, and returns the index of their accessor.
    pub(super) fn add_byte_vectors(&mut self, vectors: impl Iterator<Item = [u8; 4]>) -> usize {
        let vectors: Vec<_> = vectors.collect();
        let view = self.add_view(vectors.as_flattened());
        let accessor =
            json!({ "bufferView": view, "componentType": UNSIGNED_BYTE, "type": "VEC4", "count": vectors.len() });
        self.push("accessors", accessor)
    }

    /// Adds scalars, vectors or matrices of 32-bit floats, and returns the index of their accessor.
    pub(super) fn add_floats<const N: usize>(&mut self, elements: impl Iterator<Item = [f64; N]>) -> usize {
        // Adding zero makes −0 into 0, so that the bounds do not depend on which of the two a machine takes for the
        // lesser.
        let elements: Vec<[f32; N]> = elements.map(|element| element.map(|number| number as f32 + 0.0)).collect();
        let bytes: Vec<u8> = elements.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect();
        let view = self.add_view(&bytes);
        // The format demands bounds of positions and of times. Giving them to all is simpler.
        let bound = |pick: fn(f32, f32) -> f32| -> Value {
            (0..N).map(|axis| elements.iter().map(|element| element[axis]).reduce(pick)).collect()
        };
        let element_type = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({
            "bufferView": view,
            "componentType": FLOAT,
            "type": element_type,
            "count": elements.len(),
            "min": bound(f32::min),
            "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }

    pub(super) fn into_glb(mut self) -> Vec<u8> {
        self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        // Whether serde_json keeps the order of keys depends on the features of other crates in the build.
        self.json.sort_all_objects();
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(ALIGNMENT), b' ');

        let word = |number: usize| (number as u32).to_le_bytes();
        let mut file = b"glTF".to_vec();
        file.extend(word(GLB_VERSION));
        file.extend(word(FILE_HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text.len() + self.buffer.len()));
        for (tag, content) in [(b"JSON", text), (b"BIN\0", self.buffer)] {
            file.extend(word(content.len()));
            file.extend(tag);
            file.extend(content);
        }
        file
    }
}
