//! Effects by name, and their textures by hash.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::AssetHash;

use crate::format::Entry;
use crate::model_file::ModelFile;
use crate::pack::{Mounted, Pack};
use crate::{Effect, Texture, suggestion, textures};

macro_rules! starter {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../starter/", $name, ".toml")))),*] };
}

/// The effects inside the binary.
const STARTER: &[(&str, &str)] = &starter!(
    "campfire",
    "chain-lightning",
    "combatant",
    "explosion",
    "fireball",
    "fireflies",
    "fireworks",
    "fountain",
    "healing",
    "mage",
    "marker",
    "plaza",
    "portal",
    "shock",
    "slash",
    "sparks",
    "thunderbolt",
    "thunderstrike",
    "torch"
);

/// A script that exists. It shows as `effect:script`.
#[derive(Clone, Debug)]
pub struct Script {
    effect: Arc<Effect>,
    name: Arc<str>,
}

impl Script {
    /// The effect whose file holds it.
    pub fn home(&self) -> &Arc<Effect> {
        &self.effect
    }

    /// Stands for the hooks of one of an effect's clips, which are fired one by one and never queued.
    pub fn of_clip(effect: &Arc<Effect>, clip: &str) -> Self {
        Self { effect: effect.clone(), name: clip.into() }
    }

    /// At least one, in order of time; of a clip's hooks, none.
    pub fn entries(&self) -> &[Entry] {
        self.effect.file().scripts.get(&*self.name).map_or(&[], Vec::as_slice)
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.effect, &other.effect) && self.name == other.name
    }
}

impl std::fmt::Display for Script {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.effect.name(), self.name)
    }
}

/// The effects that a daemon can play. Names ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Library {
    effects: BTreeMap<String, Arc<Effect>>,
    assets: BTreeMap<AssetHash, Bytes>,
    /// Looked in after `effects`, the last first.
    packs: Vec<Arc<Mounted>>,
}

impl Library {
    /// The effects inside the binary.
    pub fn starter() -> Self {
        let mut library = Self::default();
        textures::paint_all();
        for name in emberline_starter_models::NAMES {
            library.insert(Effect::of_model(name, name, None).expect("a test loads every built-in model"));
        }
        for (name, text) in STARTER {
            library.insert(Effect::from_toml(name, text).expect("a test parses every starter effect"));
        }
        library
    }

    /// The names of the starter effects.
    pub fn starter_names() -> impl Iterator<Item = &'static str> {
        STARTER.iter().map(|(name, _)| *name)
    }

    /// The TOML of a starter effect, to begin one's own from.
    pub fn starter_text(name: &str) -> Option<&'static str> {
        STARTER.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, text)| *text)
    }

    /// Adds an effect, in place of any of the same name.
    pub fn insert(&mut self, effect: Effect) {
        self.assets.extend(effect.assets().map(|(hash, file)| (hash, file.clone())));
        self.effects.insert(effect.name().into(), Arc::new(effect));
    }

    /// Adds a pack's effects, in place of any of the same names. Each is read when it is first asked for.
    pub fn mount(&mut self, pack: Pack) {
        self.effects.retain(|name, _| !pack.holds(name));
        self.packs.push(Arc::new(Mounted::new(pack)));
    }

    /// Whether any read of one of its packs has failed. It remembers such failures, so only a new library can mend them.
    pub fn has_failed_reads(&self) -> bool {
        self.packs.iter().any(|mounted| mounted.pack.has_failed())
    }

    /// The error is that of a corrupt pack. With an effect, a pack's reads all that its scripts name.
    fn look_up(&self, name: &str) -> Option<Result<&Arc<Effect>, &String>> {
        if let Some(effect) = self.effects.get(name).or_else(|| self.effects.get(&name.to_lowercase())) {
            return Some(Ok(effect));
        }
        let packed = |name: &str| self.packs.iter().rev().find_map(|pack| pack.effect(&name.to_lowercase()));
        let (found, is_new) = packed(name)?;
        let mut waiting = Vec::from_iter(found.iter().filter(|_| is_new));
        while let Some(effect) = waiting.pop() {
            let read = effect.file().needed_effects().filter_map(packed).filter(|(_, is_new)| *is_new);
            waiting.extend(read.flat_map(|(effect, _)| effect));
        }
        Some(found.as_ref())
    }

    /// The effect of this name.
    pub fn get(&self, name: &str) -> Option<&Arc<Effect>> {
        self.look_up(name)?.ok()
    }

    /// Every effect's name, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let packed = self.packs.iter().flat_map(|pack| pack.names());
        self.effects.keys().chain(packed).map(String::as_str).collect::<BTreeSet<_>>().into_iter()
    }

    /// Names its effects, their text and their textures, in hexadecimal.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, effect) in &self.effects {
            hasher.update(name.as_bytes()).update(effect.digests[0].as_bytes());
            effect.assets().for_each(|(hash, _)| _ = hasher.update(&hash.to_bytes()));
        }
        self.packs.iter().for_each(|mounted| _ = hasher.update(mounted.pack.revision().as_bytes()));
        hasher.finalize().to_string()
    }

    /// The bytes of a built-in texture or model, or of one that some effect uses.
    pub fn asset(&self, hash: AssetHash) -> Option<&Bytes> {
        let packed = || self.packs.iter().find_map(|pack| pack.asset(hash)?.ok());
        self.assets.get(&hash).or_else(|| textures::painted(hash)).or_else(|| ModelFile::built(hash)).or_else(packed)
    }

    /// The files that its effects use; of a pack's, those that have been read.
    pub fn assets(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        self.assets
            .iter()
            .map(|(hash, content)| (*hash, content))
            .chain(self.packs.iter().flat_map(|pack| pack.assets()))
    }

    /// A built-in texture by its name, or an effect's as `effect:texture`. The error says what is missing.
    pub fn texture(&self, name: &str) -> Result<Texture, String> {
        let Some((effect, texture)) = name.split_once(':') else { return textures::built_in(name) };
        let found = self.find(effect)?.texture_named(texture).cloned();
        found.ok_or_else(|| format!("effect {effect:?} uses no texture {texture:?}"))
    }

    /// The effect of this name. The error suggests another.
    pub fn find(&self, name: &str) -> Result<&Arc<Effect>, String> {
        let unknown = || format!("unknown effect {name:?}; {}", suggestion(&name.to_lowercase(), self.names()));
        self.look_up(name).ok_or_else(unknown)?.map_err(String::clone)
    }

    /// The effect that holds the model of this name. The error suggests another.
    pub fn model(&self, url: &str) -> Result<&Arc<Effect>, String> {
        let found = self.look_up(&url.replace('\\', "/")).transpose().map_err(String::clone)?;
        found.filter(|effect| effect.model().is_some()).ok_or_else(|| {
            let known = self.effects.values().filter(|effect| effect.model().is_some()).map(|effect| effect.name());
            let hint = match url.contains("://") {
                true => "a url is a name in the daemon's library, and nothing is fetched".into(),
                false => suggestion(&url.to_lowercase(), known),
            };
            format!("unknown model {url:?}; {hint}")
        })
    }

    /// The script that `name` means within `home`: one of its own, or `effect:script`. The error says what is missing.
    pub fn script(&self, name: &str, home: Option<&Arc<Effect>>) -> Result<Script, String> {
        let name = name.to_lowercase();
        let (effect, name) = match name.rsplit_once(':') {
            Some((effect, name)) => (self.find(effect)?, name),
            None => (
                home.ok_or_else(|| format!("the owner has no effect, so write {name:?} as \"effect:{name}\""))?,
                &*name,
            ),
        };
        let scripts = &effect.file().scripts;
        let hint = || suggestion(name, scripts.keys().map(String::as_str));
        match scripts.contains_key(name) {
            true => Ok(Script { effect: effect.clone(), name: name.into() }),
            false if scripts.is_empty() => Err(format!("effect {:?} has no scripts", effect.name())),
            false => Err(format!("effect {:?} has no script {name:?}; {}", effect.name(), hint())),
        }
    }

    /// What an effect's scripts name that the library lacks.
    pub fn missing_from(&self, effect: &Arc<Effect>) -> Vec<String> {
        let effects = effect.file().created_effects().filter_map(|name| self.find(name).err());
        let scripts = effect.file().named_scripts().filter_map(|(_, name)| self.script(name, Some(effect)).err());
        let meshes = effect
            .file()
            .entries()
            .filter_map(|(_, entry)| entry.replace.as_ref().filter(|replace| !replace.mesh.is_empty()));
        let models = meshes.filter_map(|replace| self.model(&replace.mesh).err());
        let missing: BTreeSet<_> = effects.chain(scripts).chain(models).collect();
        missing.into_iter().collect()
    }
}
