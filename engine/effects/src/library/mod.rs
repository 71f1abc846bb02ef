//! Effects by name, and their textures and models by hash.
//!
//! # How it works
//! A library has two layers. Effects that were inserted are held whole. Behind them are the mounted packs, the last
//! first, whose effects are read when they are first asked for. Whatever is added later wins: an inserted effect is
//! found before any pack's, and mounting a pack removes the inserted effects that it also holds.

mod mounted_pack;
mod script;
mod starter;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use emberline_fonts::Font;
use emberline_proto::AssetHash;

use self::mounted_pack::{MountedPack, PackedEffect};
pub use self::script::Script;
use crate::assets::{ModelFile, SoundFile, Texture, is_sound};
use crate::effect::Effect;
use crate::pack::Pack;
use crate::text::suggestion;

/// The effects that a daemon can play. Names ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// The effects that were inserted, by name.
    effects: BTreeMap<String, Arc<Effect>>,
    /// The files of the inserted effects.
    assets: BTreeMap<AssetHash, Bytes>,
    /// The fonts of the inserted effects, whose pages are assets too.
    fonts: Vec<Arc<Font>>,
    /// The mounted packs, in the order in which they were added.
    packs: Vec<Arc<MountedPack>>,
}

impl Library {
    /// Adds an effect, in place of any of the same name.
    pub fn insert(&mut self, effect: Effect) {
        for asset in effect.assets() {
            self.assets.insert(asset.hash, asset.content.clone());
        }
        self.fonts.extend(effect.own_fonts().cloned());
        self.effects.insert(effect.name().into(), Arc::new(effect));
    }

    /// Adds a pack's effects, in place of any of the same names. Each is read when it is first asked for.
    pub fn mount(&mut self, pack: Pack) {
        self.effects.retain(|name, _| !pack.holds(name));
        self.packs.push(Arc::new(MountedPack::new(pack)));
    }

    /// Returns whether any read of a mounted pack has failed. Failures are remembered, so only a new library mends
    /// them.
    pub fn has_failed_reads(&self) -> bool {
        self.packs.iter().any(|mounted| mounted.pack.has_failed())
    }

    /// Returns the effect of this name, or `None` if it is missing or corrupt.
    pub fn get(&self, name: &str) -> Option<&Arc<Effect>> {
        self.look_up(name).ok().flatten()
    }

    /// Returns the effect of this name. The error suggests another name, or says that a pack is corrupt.
    pub fn find(&self, name: &str) -> Result<&Arc<Effect>, String> {
        let found = self.look_up(name).map_err(str::to_owned)?;
        found.ok_or_else(|| format!("unknown effect {name:?}; {}", suggestion(&name.to_lowercase(), self.names())))
    }

    /// Returns the effect of this name, if there is one. The error is that of a corrupt pack.
    fn look_up(&self, name: &str) -> Result<Option<&Arc<Effect>>, &str> {
        // A name that is already in lower case is found without allocating.
        if let Some(effect) = self.effects.get(name).or_else(|| self.effects.get(&name.to_lowercase())) {
            return Ok(Some(effect));
        }
        let Some(packed) = self.look_in_packs(name) else { return Ok(None) };
        if let Some(effect) = packed.newly_read() {
            self.read_needed_effects(effect);
        }
        packed.result.as_ref().map(Some).map_err(String::as_str)
    }

    fn look_in_packs(&self, name: &str) -> Option<PackedEffect<'_>> {
        self.packs.iter().rev().find_map(|pack| pack.effect(&name.to_lowercase()))
    }

    /// Reads from the packs all that an effect's scripts name, and all that those name, so that no script waits for the
    /// disk.
    fn read_needed_effects(&self, effect: &Effect) {
        let mut waiting = vec![effect];
        while let Some(effect) = waiting.pop() {
            for name in effect.file().needed_effects() {
                // Only an effect that is new is followed, so effects that name each other end the search.
                if let Some(needed) = self.look_in_packs(name).and_then(|packed| packed.newly_read()) {
                    waiting.push(needed);
                }
            }
        }
    }

    /// Returns every effect's name, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let packed = self.packs.iter().flat_map(|pack| pack.names());
        let names: BTreeSet<_> = self.effects.keys().chain(packed).map(String::as_str).collect();
        names.into_iter()
    }

    /// Returns a digest, in hexadecimal, of the effects' names, their text and their assets.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, effect) in &self.effects {
            hasher.update(name.as_bytes());
            hasher.update(effect.definition_digest().as_bytes());
            for asset in effect.assets() {
                hasher.update(&asset.hash.to_bytes());
            }
            for font in effect.own_fonts() {
                hasher.update(&font.hash.to_bytes());
            }
        }
        for mounted in &self.packs {
            hasher.update(mounted.pack.revision().as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Returns the bytes of a built-in texture or model, or of one that some effect uses.
    pub fn asset(&self, hash: AssetHash) -> Option<&Bytes> {
        self.assets
            .get(&hash)
            .or_else(|| Texture::built_in_file(hash))
            .or_else(|| ModelFile::built_in_file(hash))
            .or_else(|| self.all_fonts().find_map(|font| font.page_file(hash)))
            .or_else(|| self.packs.iter().find_map(|pack| pack.asset(hash).ok().flatten()))
    }

    /// Returns the built-in fonts, and those of each effect that has been read.
    fn all_fonts(&self) -> impl Iterator<Item = &Font> {
        let built_in = Font::built_in().map(|(_, font)| &**font);
        built_in
            .chain(self.fonts.iter().map(|font| &**font))
            .chain(self.packs.iter().flat_map(|pack| pack.fonts_read()))
    }

    /// Returns the files that the effects use. Of a pack's, it returns only those that have been read.
    pub fn assets(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        let inserted = self.assets.iter().map(|(hash, content)| (*hash, content));
        let packed = self.packs.iter().flat_map(|pack| pack.assets_read());
        inserted.chain(packed).chain(self.all_fonts().flat_map(Font::page_files))
    }

    /// Returns a built-in texture by its name, or an effect's as `effect:texture`. The error says what is missing.
    pub fn texture(&self, name: &str) -> Result<Texture, String> {
        let Some((effect_name, texture_name)) = name.split_once(':') else { return Texture::built_in(name) };
        let texture = self.find(effect_name)?.texture_named(texture_name);
        texture.cloned().ok_or_else(|| format!("effect {effect_name:?} uses no texture {texture_name:?}"))
    }

    /// Returns the effect that holds the model of this name. The error suggests another.
    pub fn model(&self, url: &str) -> Result<&Arc<Effect>, String> {
        let found = self.look_up(&url.replace('\\', "/")).map_err(str::to_owned)?;
        if let Some(effect) = found.filter(|effect| effect.model().is_some()) {
            return Ok(effect);
        }
        let hint = if url.contains("://") {
            "a url is a name in the daemon's library, and nothing is fetched".into()
        } else {
            let with_models = self.effects.values().filter(|effect| effect.model().is_some());
            suggestion(&url.to_lowercase(), with_models.map(|effect| effect.name()))
        };
        Err(format!("unknown model {url:?}; {hint}"))
    }

    /// Returns the sound file of this name. The error suggests another, or says why it cannot be used.
    pub fn sound(&self, name: &str) -> Result<&SoundFile, String> {
        let Some(effect) = self.look_up(&name.replace('\\', "/")).map_err(str::to_owned)? else {
            let hint = suggestion(&name.to_lowercase(), self.names().filter(|name| is_sound(name)));
            return Err(format!("unknown sound {name:?}; {hint}"));
        };
        effect.sounds().next().ok_or_else(|| effect.notes().join("; "))
    }

    /// Returns the script that `name` means within the effect `home`: one of its own, or `effect:script`.
    ///
    /// The error says what is missing.
    pub fn script(&self, name: &str, home: Option<&Arc<Effect>>) -> Result<Script, String> {
        let name = name.to_lowercase();
        if let Some((effect_name, script_name)) = name.rsplit_once(':') {
            return Script::find(self.find(effect_name)?, script_name);
        }
        let home = home.ok_or_else(|| format!("the owner has no effect, so write {name:?} as \"effect:{name}\""))?;
        Script::find(home, &name)
    }

    /// Returns a message for each thing that an effect's scripts name and the library lacks, once each and in order.
    pub fn missing_from(&self, effect: &Arc<Effect>) -> Vec<String> {
        let file = effect.file();
        let effects = file.created_effects().filter_map(|name| self.find(name).err());
        let scripts = file.named_scripts().filter_map(|(_, name)| self.script(name, Some(effect)).err());
        let models = file.replacement_models().filter_map(|name| self.model(name).err());
        let missing: BTreeSet<_> = effects.chain(scripts).chain(models).collect();
        missing.into_iter().collect()
    }
}
