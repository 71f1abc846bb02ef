//! An effect that is ready to play: checked, and joined with its textures and models.
//!
//! The constructors that read from disk are in the `load` module.

mod identity;
mod resolve;
mod specialise;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use emberline_fonts::Font;
use emberline_proto::{AssetHash, limits, v1};

use self::identity::Identity;
pub(crate) use self::resolve::AssetSource;
use crate::assets::{ModelFile, SoundFile, Texture};
use crate::error::{EffectError, Fault};
use crate::format::{EffectFile, Emitter, Material, Text};
use crate::material::{self, Drawable};
use crate::toml_file::{Document, FixedParameters};
use crate::validate::validate;

/// A checked effect with its textures and models.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    name: String,
    file: EffectFile,
    /// The effect's textures, by the names that its file gives them.
    textures: BTreeMap<String, Texture>,
    /// The effect's models, by the names that its file gives them.
    models: BTreeMap<String, ModelFile>,
    /// The effect's fonts, by the names that its file gives them.
    fonts: BTreeMap<String, Arc<Font>>,
    /// Those of the effect's sounds that have usable files, by the names that its file gives them.
    sounds: BTreeMap<String, SoundFile>,
    /// The effect's TOML, with `\n` at the ends of its lines.
    toml: String,
    identity: Identity,
    /// The values with which its fixed parameters were read.
    fixed: FixedParameters,
    /// Whether a spawn gave those values, which are otherwise the defaults.
    is_specialised: bool,
    /// What an import could not carry over, and what the models are drawn without.
    pub(crate) notes: Vec<String>,
}

/// One texture, model, font or sound of an effect.
pub(crate) struct Asset<'a> {
    /// The name that the effect's file gives it.
    pub(crate) name: &'a str,
    pub(crate) hash: AssetHash,
    pub(crate) content: &'a Bytes,
}

impl Effect {
    /// Parses TOML that uses only built-in textures and models.
    pub fn from_toml(name: &str, text: &str) -> Result<Self, EffectError> {
        Self::parse(name, Path::new(&format!("{name}.toml")), text, AssetSource::BuiltInOnly)
    }

    /// Checks a definition that uses only built-in textures and models.
    ///
    /// It gets the revision that the text of [`EffectFile::to_toml`] would, so its colours count to 8 bits, as in a
    /// file.
    pub fn from_definition(name: &str, file: EffectFile) -> Result<Self, EffectError> {
        let toml = file.to_toml(&[]);
        Self::assemble(name, &toml, file, AssetSource::BuiltInOnly)
            .map_err(|Fault { path, cause }| EffectError::of_file(Path::new(name), format_args!("{path}: {cause}")))
    }

    /// Returns an effect that only shows the model `model_name`.
    pub(crate) fn of_model(name: &str, model_name: &str, source: AssetSource<'_>) -> Result<Self, String> {
        let text = format!("version = 1\nrange = 1000\nmodel.file = {}", toml::Value::from(model_name));
        Self::parse(name, Path::new(name), &text, source).map_err(|error| error.cause)
    }

    /// Returns an effect that only plays the sound `sound_name`.
    pub(crate) fn of_sound(name: &str, sound_name: &str, source: AssetSource<'_>) -> Result<Self, String> {
        let hook = format!("{{ sound.name = {} }}", toml::Value::from(sound_name));
        let text = format!("version = 1\ndefault_script = \"play\"\nscripts.play = [{hook}]");
        Self::parse(name, Path::new(name), &text, source).map_err(|error| error.cause)
    }

    /// Parses and checks TOML, and finds its assets in `source`. The `path` is only for errors.
    pub(crate) fn parse(name: &str, path: &Path, toml: &str, source: AssetSource<'_>) -> Result<Self, EffectError> {
        let document = Document::parse(path, toml)?;
        let (file, fixed) = document.read_effect()?;
        let effect = Self::assemble(name, toml, file, source).map_err(|fault| document.locate(fault))?;
        let effect = Self { fixed, ..effect };
        effect.check_fixed_ranges(&document)?;
        Ok(effect)
    }

    fn assemble(name: &str, toml: &str, file: EffectFile, source: AssetSource<'_>) -> Result<Self, Fault> {
        let name = name.to_lowercase();
        if name.len() > limits::EFFECT_NAME_BYTES_MAX {
            let cause = format!("the effect's name is over the limit of {} bytes", limits::EFFECT_NAME_BYTES_MAX);
            return Err(Fault { path: String::new(), cause });
        }
        validate(&file)?;
        let textures = resolve::textures(&file, source)?;
        resolve::check_materials(&file, &textures)?;
        let models = resolve::models(&file, source)?;

        let fonts = resolve::fonts(&file, source)?;
        let mut notes = Vec::new();
        let sounds = resolve::sounds(&file, source, &mut notes);
        for (model_name, model_file) in &models {
            for omission in &model_file.model.omissions {
                notes.push(format!("{model_name:?} is drawn without {omission}"));
            }
        }
        let texture_hashes = textures.values().map(|texture| texture.hash);
        let model_hashes = models.values().map(|model| model.hash);
        let font_hashes = fonts.values().map(|font| font.hash);
        let sound_hashes = sounds.values().map(|sound| sound.hash);
        let identity = Identity::new(toml, texture_hashes.chain(model_hashes).chain(font_hashes).chain(sound_hashes));
        Ok(Self {
            name,
            file,
            textures,
            models,
            fonts,
            sounds,
            toml: toml.replace("\r\n", "\n"),
            identity,
            fixed: FixedParameters::new(),
            is_specialised: false,
            notes,
        })
    }

    /// Returns the effect's name, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the effect's definition.
    pub fn file(&self) -> &EffectFile {
        &self.file
    }

    /// Returns the effect's TOML, with `\n` at the ends of its lines.
    pub(crate) fn toml(&self) -> &str {
        &self.toml
    }

    /// Returns what an import could not carry over, and what the effect's models are drawn without.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Returns a number that differs between any two effects that differ, in their text or in their files.
    pub fn revision(&self) -> u64 {
        self.identity.revision
    }

    /// Returns the digest of the effect's text alone.
    pub(crate) fn definition_digest(&self) -> blake3::Hash {
        self.identity.definition
    }

    /// Returns whether two effects have the same text, so that only their textures and models can differ.
    pub fn is_defined_like(&self, other: &Self) -> bool {
        self.definition_digest() == other.definition_digest()
    }

    /// Returns the texture of one of this effect's emitters.
    pub fn texture(&self, emitter: &Emitter) -> &Texture {
        &self.textures[&emitter.draw.texture]
    }

    /// Returns the graph of one of this effect's materials, or `None` if it is plain.
    pub fn graph(&self, material: &Material, drawable: Drawable) -> Option<v1::Graph> {
        material::graph(material, drawable, |name| self.textures[name].hash)
            .expect("an effect's materials were checked")
    }

    /// Returns one of the effect's textures, by the name that the file gives it.
    pub fn texture_named(&self, name: &str) -> Option<&Texture> {
        self.textures.get(name)
    }

    /// Returns the names that the file gives its textures: paths from its folder, or names of built-in ones.
    pub fn texture_names(&self) -> impl Iterator<Item = &str> {
        self.textures.keys().map(String::as_str)
    }

    /// Returns each of the effect's textures once.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.textures.values()
    }

    /// Returns the model that the effect's instances show.
    pub fn model(&self) -> Option<&ModelFile> {
        let name = self.file.model.as_ref()?.file.as_ref()?;
        self.models.get(name)
    }

    /// Returns the model that one of the effect's emitters draws copies of.
    pub fn mesh(&self, emitter: &Emitter) -> Option<&ModelFile> {
        self.models.get(emitter.draw.mesh.as_ref()?)
    }

    /// Returns the model that one of the effect's emitters spawns particles on.
    pub fn surface(&self, emitter: &Emitter) -> Option<&ModelFile> {
        self.models.get(resolve::surface_name(emitter)?)
    }

    /// Returns the fonts of one of this effect's texts, in the order in which they are tried.
    pub fn fonts_of(&self, text: &Text) -> Vec<&Font> {
        text.fonts().map(|name| &*self.fonts[name]).collect()
    }

    /// Returns each of the effect's fonts that is not built in.
    pub(crate) fn own_fonts(&self) -> impl Iterator<Item = &Arc<Font>> {
        self.fonts.iter().filter(|(name, _)| resolve::is_file_name(name)).map(|(_, font)| font)
    }

    /// Returns the file of one of the effect's sounds, by the name that the effect gives it.
    pub fn sound_named(&self, name: &str) -> Option<&SoundFile> {
        self.sounds.get(name)
    }

    /// Returns each of the effect's sound files once.
    pub fn sounds(&self) -> impl Iterator<Item = &SoundFile> {
        self.sounds.values()
    }

    /// Returns what viewers may fetch: each texture, model and sound, in order of name.
    pub(crate) fn assets(&self) -> impl Iterator<Item = Asset<'_>> {
        let textures =
            self.textures.iter().map(|(name, texture)| Asset { name, hash: texture.hash, content: &texture.file });
        let models = self.models.iter().map(|(name, model)| Asset { name, hash: model.hash, content: &model.glb });
        let sounds = self.sounds.iter().map(|(name, sound)| Asset { name, hash: sound.hash, content: &sound.file });
        textures.chain(models).chain(sounds)
    }

    /// Returns each texture, model, sound and font that is not built in.
    pub(crate) fn own_assets(&self) -> impl Iterator<Item = Asset<'_>> {
        let fonts = self.fonts.iter().map(|(name, font)| Asset { name, hash: font.hash, content: &font.file });
        self.assets().chain(fonts).filter(|asset| resolve::is_file_name(asset.name))
    }
}
