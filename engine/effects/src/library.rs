//! Effects by name, and their textures by hash.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::AssetHash;

use crate::{Effect, EffectError};

const FOLDER_DEPTH_MAX: usize = 16;
const FILES_MAX: usize = 100_000;

macro_rules! starter {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../starter/", $name, ".toml")))),*] };
}

/// The effects inside the binary.
const STARTER: [(&str, &str); 7] =
    starter!("campfire", "explosion", "fireworks", "fountain", "plaza", "portal", "sparks");

/// The effects that a daemon can play. Names ignore letter case.
#[derive(Clone, Debug, Default)]
pub struct Library {
    effects: BTreeMap<String, Arc<Effect>>,
    assets: BTreeMap<AssetHash, Bytes>,
}

impl Library {
    /// The effects inside the binary.
    pub fn starter() -> Self {
        let mut library = Self::default();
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
        self.assets.extend(effect.textures().map(|texture| (texture.hash, texture.png.clone())));
        self.effects.insert(effect.name().into(), Arc::new(effect));
    }

    /// The effect of this name.
    pub fn get(&self, name: &str) -> Option<&Arc<Effect>> {
        self.effects.get(name).or_else(|| self.effects.get(&name.to_lowercase()))
    }

    /// Every effect's name, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.effects.keys().map(String::as_str)
    }

    /// The bytes of an asset that some effect uses.
    pub fn asset(&self, hash: AssetHash) -> Option<&Bytes> {
        self.assets.get(&hash)
    }
}

/// Reads one effect file, or each `.toml` file under a folder, in order of path. Hidden entries are passed over.
///
/// A file that is wrong does not stop the others from being read.
pub fn effect_files(path: &Path) -> Vec<Result<(PathBuf, Effect), EffectError>> {
    if !path.is_dir() {
        return vec![Effect::read(path).map(|effect| (path.into(), effect))];
    }
    let mut files = Vec::new();
    if let Err(error) = list_files(path, 0, &mut files) {
        return vec![Err(error)];
    }
    if files.is_empty() {
        return vec![Err(EffectError::of_file(path, "the folder holds no .toml file"))];
    }
    files.sort();
    let mut first_of_name = BTreeMap::new();
    let read = |file: PathBuf| {
        let effect = Effect::read_within(&file, path)?;
        match first_of_name.entry(effect.name().to_owned()).or_insert_with(|| file.clone()) {
            first if *first == file => Ok((file, effect)),
            first => Err(EffectError::of_file(&file, format_args!("{} has the same name", first.display()))),
        }
    };
    files.into_iter().map(read).collect()
}

fn list_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), EffectError> {
    if depth > FOLDER_DEPTH_MAX {
        return Err(EffectError::of_file(folder, format_args!("folders nest past the limit of {FOLDER_DEPTH_MAX}")));
    }
    for entry in folder.read_dir().map_err(|error| EffectError::of_file(folder, error))? {
        let path = entry.map_err(|error| EffectError::of_file(folder, error))?.path();
        if path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")) {
            continue;
        }
        if path.is_dir() {
            list_files(&path, depth + 1, files)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            files.push(path);
        }
        if files.len() > FILES_MAX {
            return Err(EffectError::of_file(
                folder,
                format_args!("the library is past the limit of {FILES_MAX} files"),
            ));
        }
    }
    Ok(())
}
