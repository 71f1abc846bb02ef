//! What a pack's payloads hold.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use emberline_proto::AssetHash;
use serde::{Deserialize, Serialize};

use super::Pack;
use super::layout::Key;
use crate::Effect;
use crate::effect::Files;

#[derive(Serialize, Deserialize)]
struct Definition {
    name: String,
    toml: String,
    /// The hash of each file that the TOML names, in hexadecimal.
    files: BTreeMap<String, String>,
    notes: Vec<String>,
}

pub(super) fn json(value: &impl Serialize) -> Bytes {
    serde_json::to_vec(value).expect("strings always serialise").into()
}

pub(super) fn of_effect(effect: &Effect) -> Bytes {
    let files = effect.own_files().map(|(name, hash, _)| (name.clone(), hash.to_string())).collect();
    json(&Definition { name: effect.name().into(), toml: effect.text.clone(), files, notes: effect.notes.clone() })
}

pub(super) fn names(payload: &[u8]) -> Result<Vec<String>, String> {
    serde_json::from_slice(payload).map_err(|error| format!("its list of names is corrupt: {error}"))
}

impl Pack {
    /// A key is only the start of a hash, so content with another hash is a miss.
    pub(super) fn asset(&self, hash: AssetHash) -> Result<Option<Bytes>, String> {
        Ok(self.read(Key::of_asset(hash))?.filter(|content| AssetHash::of(content) == hash))
    }

    pub(super) fn effect_with(
        &self,
        name: &str,
        asset: impl Fn(AssetHash) -> Result<Option<Bytes>, String>,
    ) -> Result<Option<Effect>, String> {
        let Some(payload) = self.read(Key::of_effect(name))? else { return Ok(None) };
        let corrupt = |cause: &dyn std::fmt::Display| format!("pack {} is corrupt: {cause}", self.top().path.display());
        let definition: Definition = serde_json::from_slice(&payload).map_err(|error| corrupt(&error))?;
        if definition.name != name {
            return Ok(None);
        }
        let mut files = BTreeMap::new();
        for (file, hash) in definition.files {
            let content =
                hex::decode(hash).ok().and_then(|hash| AssetHash::from_bytes(&hash)).map(&asset).transpose()?.flatten();
            let content = content.ok_or_else(|| corrupt(&format_args!("it lacks {file:?}")))?;
            files.insert(file, content);
        }
        let mut effect = Effect::from_text(name, Path::new(name), &definition.toml, Files::Baked(&files))
            .map_err(|error| corrupt(&error))?;
        effect.notes = definition.notes;
        Ok(Some(effect))
    }
}
