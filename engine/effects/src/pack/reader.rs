//! Reads effects from a pack and its overlay.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::AssetHash;

use super::file::PackFile;
use super::index::Key;
use super::payload::{Definition, decode_names};
use crate::effect::{AssetSource, Effect};
use crate::error::EffectError;

/// A complete pack, with at most one overlay. Clones share its open files.
#[derive(Clone, Debug)]
pub struct Pack {
    pub(super) base: Arc<PackFile>,
    overlay: Option<Arc<PackFile>>,
}

impl Pack {
    /// Opens a complete pack.
    pub fn open(path: &Path) -> Result<Self, EffectError> {
        Self::open_over(path, None)
    }

    /// Opens a complete pack, or an overlay together with the `base` that it was baked on.
    pub fn open_over(path: &Path, base: Option<&Self>) -> Result<Self, EffectError> {
        let opened = Arc::new(PackFile::open(path)?);
        let Some(wanted_revision) = opened.header.base else { return Ok(Self { base: opened, overlay: None }) };
        let Some(pack) = base else {
            return Err(EffectError::of_file(path, "it is an overlay; name its base just before it"));
        };
        if pack.is_overlaid() {
            return Err(EffectError::of_file(path, "a base takes one overlay; bake all the changes into one"));
        }
        if wanted_revision != pack.base.header.revision {
            let cause = format!(
                "it is an overlay of revision {}, and {} is revision {}; bake it again on that",
                hex::encode(wanted_revision),
                pack.base.path.display(),
                pack.revision()
            );
            return Err(EffectError::of_file(path, cause));
        }
        Ok(Self { base: pack.base.clone(), overlay: Some(opened) })
    }

    /// Returns whether this is a base with an overlay.
    pub fn is_overlaid(&self) -> bool {
        self.overlay.is_some()
    }

    /// Returns whether any read of the pack has failed. Its file may be sound again by now, as after a copy over it.
    pub fn has_failed(&self) -> bool {
        self.files().any(PackFile::has_failed)
    }

    /// Returns a digest of all the pack's content, in hexadecimal.
    pub fn revision(&self) -> String {
        hex::encode(self.top_file().header.revision)
    }

    /// Returns the names of the pack's effects, in order.
    pub fn names(&self) -> Result<Vec<String>, EffectError> {
        let with_path = |cause| EffectError::of_file(&self.top_file().path, cause);
        let payload = self.read(Key::NAMES).map_err(with_path)?;
        decode_names(&payload.unwrap_or_default()).map_err(with_path)
    }

    /// Reads an effect with its files. Returns `None` if the pack lacks it, and an error if any of it is corrupt.
    pub fn effect(&self, name: &str) -> Result<Option<Effect>, String> {
        self.effect_with_assets(name, |hash| self.asset(hash))
    }

    /// Checks every byte of the pack's files.
    pub fn verify(&self) -> Result<(), EffectError> {
        for file in self.files() {
            file.verify()?;
        }
        Ok(())
    }

    /// Returns whether the pack holds an effect, by the index alone. One that damage may hide counts as held.
    pub(crate) fn holds(&self, name: &str) -> bool {
        for file in self.files() {
            match file.find(Key::of_effect(name)) {
                // An empty payload is an overlay's way to remove an effect.
                Ok(Some(entry)) => return entry.stored_bytes() > 0,
                Ok(None) => {}
                Err(_) => return true,
            }
        }
        false
    }

    /// Reads a texture or a model, if the pack holds it.
    pub(crate) fn asset(&self, hash: AssetHash) -> Result<Option<Bytes>, String> {
        let content = self.read(Key::of_asset(hash))?;
        // A key is only the start of a hash, so content with another hash is a miss.
        Ok(content.filter(|content| AssetHash::of(content) == hash))
    }

    /// Reads an effect as [`Self::effect`] does, but gets its files from `read_asset`.
    pub(crate) fn effect_with_assets(
        &self,
        name: &str,
        read_asset: impl Fn(AssetHash) -> Result<Option<Bytes>, String>,
    ) -> Result<Option<Effect>, String> {
        let Some(payload) = self.read(Key::of_effect(name))? else { return Ok(None) };
        let definition: Definition = serde_json::from_slice(&payload).map_err(|error| self.corrupt(error))?;
        if definition.name != name {
            return Ok(None);
        }
        let mut files = BTreeMap::new();
        for (file_name, hex_hash) in definition.files {
            let lacks_file = || self.corrupt(format_args!("it lacks {file_name:?}"));
            let hash = parse_hash(&hex_hash).ok_or_else(lacks_file)?;
            let content = read_asset(hash)?.ok_or_else(lacks_file)?;
            files.insert(file_name, content);
        }
        let mut effect = Effect::parse(name, Path::new(name), &definition.toml, AssetSource::Baked(&files))
            .map_err(|error| self.corrupt(error))?;
        effect.notes = definition.notes;
        Ok(Some(effect))
    }

    /// Reads a payload. Returns `None` if it is missing, and an error if it is corrupt.
    pub(super) fn read(&self, key: Key) -> Result<Option<Bytes>, String> {
        // Damage in an overlay never falls through to the base.
        if let Some(overlay) = &self.overlay
            && let Some(payload) = overlay.read(key)?
        {
            return Ok(if payload.is_empty() { None } else { Some(payload) });
        }
        self.base.read(key)
    }

    /// Returns the overlay, if there is one, and then the base.
    fn files(&self) -> impl Iterator<Item = &PackFile> {
        self.overlay.as_deref().into_iter().chain([&*self.base])
    }

    /// Returns the file whose revision and names stand for the whole pack.
    fn top_file(&self) -> &PackFile {
        self.overlay.as_deref().unwrap_or(&self.base)
    }

    fn corrupt(&self, cause: impl Display) -> String {
        format!("pack {} is corrupt: {cause}", self.top_file().path.display())
    }
}

fn parse_hash(hex_hash: &str) -> Option<AssetHash> {
    AssetHash::from_bytes(&hex::decode(hex_hash).ok()?)
}
