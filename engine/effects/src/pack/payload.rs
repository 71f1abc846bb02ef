//! The payloads that are JSON: an effect's definition, and the list of names. An asset's payload is its file.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::effect::Effect;

/// An effect's payload. The names and the order of its fields are part of the pack format.
#[derive(Serialize, Deserialize)]
pub(super) struct Definition {
    /// The effect's name, since its key holds only the start of a hash of that.
    pub(super) name: String,
    pub(super) toml: String,
    /// The hash of each file that the TOML names, in hexadecimal.
    pub(super) files: BTreeMap<String, String>,
    /// The effect's notes, since those of an import cannot be worked out again from its TOML.
    pub(super) notes: Vec<String>,
}

pub(super) fn encode_effect(effect: &Effect) -> Bytes {
    to_json(&Definition {
        name: effect.name().into(),
        toml: effect.toml().into(),
        files: effect.own_assets().map(|asset| (asset.name.into(), asset.hash.to_string())).collect(),
        notes: effect.notes().to_vec(),
    })
}

pub(super) fn encode_names(names: &BTreeSet<String>) -> Bytes {
    to_json(names)
}

pub(super) fn decode_names(payload: &[u8]) -> Result<Vec<String>, String> {
    serde_json::from_slice(payload).map_err(|error| format!("its list of names is corrupt: {error}"))
}

fn to_json(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).expect("strings always serialise").into()
}
