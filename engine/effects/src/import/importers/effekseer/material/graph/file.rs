//! Reads the editor's graph from an `.efkmat` file.
//!
//! ```text
//! file:   "EFKM", version: u32, id: u64, chunk…
//! chunk:  tag: [u8; 4], length: u32, payload
//! DATA:   JSON, and a zero byte
//! ```
//!
//! The file also holds the shader text that the editor made of the graph, which is never read.

use serde::Deserialize;
use serde_json::Value;

use crate::import::syntax::Reader;

const MAGIC: &[u8; 4] = b"EFKM";
/// The size of the version and the id.
const HEADER_BYTES: usize = 12;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct GraphFile {
    pub(super) nodes: Vec<Node>,
    links: Vec<Link>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    #[serde(rename = "GUID")]
    pub(super) id: u64,
    #[serde(rename = "Type")]
    pub(super) kind: String,
    /// The node's settings. Its kind says what each place means.
    #[serde(rename = "Props", default)]
    pub(super) settings: Vec<Value>,
}

/// Feeds one node's output to another's input.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Link {
    #[serde(rename = "InputGUID")]
    consumer: u64,
    input_pin: String,
    #[serde(rename = "OutputGUID")]
    producer: u64,
    output_pin: String,
}

impl GraphFile {
    pub(super) fn parse(file: &[u8]) -> Result<Self, String> {
        let mut reader = Reader::new(file);
        if &reader.array()? != MAGIC {
            return Err("it is no Effekseer material".into());
        }
        reader.bytes(HEADER_BYTES)?;
        while !reader.is_at_end() {
            let tag = reader.array::<4>()?;
            let length = reader.u32()?;
            let payload = reader.bytes(length as usize)?;
            if &tag == b"DATA" {
                let json = String::from_utf8_lossy(payload);
                return serde_json::from_str(json.trim_end_matches('\0')).map_err(|error| error.to_string());
            }
        }
        Err("it holds no editing data".into())
    }

    /// Returns the node that feeds one of a node's inputs, and the name of the output that it gives.
    pub(super) fn feeding(&self, node: &Node, pin: &str) -> Option<(&Node, &str)> {
        let link = self.links.iter().find(|link| link.consumer == node.id && link.input_pin == pin)?;
        Some((self.nodes.iter().find(|node| node.id == link.producer)?, &link.output_pin))
    }
}

impl Node {
    fn setting(&self, place: usize, key: &str) -> Option<&Value> {
        self.settings.get(place)?.get(key)
    }

    /// Returns one component, from 0, of a setting that is a number or a vector.
    pub(super) fn number(&self, place: usize, component: usize) -> Option<f64> {
        self.setting(place, &format!("Value{}", component + 1))?.as_f64()
    }

    /// Returns a setting that chooses between alternatives.
    pub(super) fn choice(&self, place: usize) -> i32 {
        self.setting(place, "Value").and_then(Value::as_f64).unwrap_or(0.0) as i32
    }

    pub(super) fn text(&self, place: usize) -> &str {
        self.setting(place, "Value").and_then(Value::as_str).unwrap_or_default()
    }

    /// Returns the components that the node's first four settings switch on.
    pub(super) fn mask(&self) -> Vec<usize> {
        (0..4).filter(|&place| self.setting(place, "Value").and_then(Value::as_bool) == Some(true)).collect()
    }
}
