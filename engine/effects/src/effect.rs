//! An effect that is ready to play: checked, and joined with its textures.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use emberline_proto::{AssetHash, limits};

use crate::asset_folder::AssetFolder;
use crate::error::Fault;
use crate::format::{self, EffectFile, Emitter, VERSION};
use crate::import::{Imported, Units, import, is_foreign};
use crate::model_file::is_model;
use crate::parse::{Document, FILE_BYTES_MAX};
use crate::{EffectError, ModelFile, read_text, texture_file, textures, validate};

/// A texture's file, as viewers fetch it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// Its name on the wire.
    pub hash: AssetHash,
    /// Its bytes.
    pub file: Bytes,
    /// Its columns and rows of cells, unless an emitter says otherwise.
    pub grid: [u32; 2],
}

impl Texture {
    pub(crate) fn new(file: impl Into<Bytes>, grid: [u32; 2]) -> Self {
        let file = file.into();
        Self { hash: AssetHash::of_texture(&file), file, grid }
    }
}

/// A checked effect with its textures.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    name: String,
    file: EffectFile,
    /// By the text that emitters name them with.
    textures: BTreeMap<String, Texture>,
    /// Likewise.
    models: BTreeMap<String, ModelFile>,
    /// Its TOML, with plain ends of lines; empty if it was not read from any.
    pub(crate) text: String,
    /// Of its definition, and of that with its files.
    pub(crate) digests: [blake3::Hash; 2],
    pub(crate) notes: Vec<String>,
}

impl Effect {
    /// Reads one file, which is named after its stem. Its textures must lie within its folder.
    pub fn read(path: &Path) -> Result<Self, EffectError> {
        Self::read_within(path, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a file of the library at `root`. Its name is its path from there, in lower case, without the extension.
    ///
    /// A glTF file makes an effect that only shows it. Its name keeps the extension, so a TOML file can sit beside it.
    /// Another tool's file is imported.
    pub fn read_within(path: &Path, root: &Path) -> Result<Self, EffectError> {
        Self::read_scaled(path, root, Units::default())
    }

    /// The same, with the scale for another tool's file.
    pub fn read_scaled(path: &Path, root: &Path, units: Units) -> Result<Self, EffectError> {
        Self::read_as(&crate::folders::short_name(path, root), path, root, units)
    }

    pub(crate) fn read_as(name: &str, path: &Path, root: &Path, units: Units) -> Result<Self, EffectError> {
        let folder = AssetFolder::of(path, root);
        if is_model(path) {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            return Self::of_model(name, &file, Some(&folder)).map_err(|cause| EffectError::of_file(path, cause));
        }
        if is_foreign(path) {
            return Self::of_import(name, path, &import(path, root, units)?);
        }
        Self::from_text(name, path, &read_text(path, FILE_BYTES_MAX)?, Files::Folder(&folder))
    }

    /// Reads what `path` was converted to.
    pub fn of_import(name: &str, path: &Path, imported: &Imported) -> Result<Self, EffectError> {
        if imported.toml.len() > FILE_BYTES_MAX {
            return Err(EffectError::of_file(
                path,
                format_args!("as TOML it is over the limit of {FILE_BYTES_MAX} bytes"),
            ));
        }
        let folder = AssetFolder { root: Path::new(""), within: Path::new(""), gathered: Some(&imported.files) };
        // A line would be one of a text that nobody has.
        let effect = Self::from_text(name, path, &imported.toml, Files::Folder(&folder))
            .map_err(|error| EffectError { line: None, ..error })?;
        Ok(Self { notes: [&imported.notes[..], &effect.notes].concat(), ..effect })
    }

    /// What an import could not carry over, and what its models are drawn without.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Differs between any two effects that differ, in their files too.
    pub fn revision(&self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|at| self.digests[1].as_bytes()[at]))
    }

    /// Whether only their textures and models can differ.
    pub fn is_defined_like(&self, other: &Self) -> bool {
        self.digests[0] == other.digests[0]
    }

    /// An effect that only shows a model.
    pub(crate) fn of_model(name: &str, file: &str, folder: Option<&AssetFolder<'_>>) -> Result<Self, String> {
        let text = format!("version = 1\nrange = 1000\nmodel.file = {}", toml::Value::from(file));
        Self::from_text(name, Path::new(name), &text, folder.map_or(Files::None, Files::Folder))
            .map_err(|error| error.cause)
    }

    /// Parses TOML that uses only built-in textures.
    pub fn from_toml(name: &str, text: &str) -> Result<Self, EffectError> {
        Self::from_text(name, Path::new(&format!("{name}.toml")), text, Files::None)
    }

    /// Checks a definition that uses only built-in textures.
    pub fn from_definition(name: &str, file: EffectFile) -> Result<Self, EffectError> {
        Self::assemble(name, "", file, Files::None)
            .map_err(|Fault { path, cause }| EffectError::of_file(Path::new(name), format_args!("{path}: {cause}")))
    }

    pub(crate) fn from_text(name: &str, path: &Path, text: &str, folder: Files<'_>) -> Result<Self, EffectError> {
        let document = Document::parse(path, text)?;
        Self::assemble(name, text, document.read(VERSION)?, folder).map_err(|fault| document.locate(fault))
    }

    fn assemble(name: &str, text: &str, file: EffectFile, folder: Files<'_>) -> Result<Self, Fault> {
        let name = name.to_lowercase();
        if name.len() > limits::NAME_BYTES_MAX {
            let cause = format!("the effect's name is over the limit of {} bytes", limits::NAME_BYTES_MAX);
            return Err(Fault { path: String::new(), cause });
        }
        validate::validate(&file)?;
        let mut textures = BTreeMap::new();
        find_textures(&file.emitters, "emitter", folder, &mut textures)?;
        for (path, name) in file.painted_textures() {
            find_texture(name, path, folder, &mut textures)?;
        }
        let models = find_models(&file, folder)?;
        let mut notes = Vec::new();
        for (name, file) in &models {
            notes.extend(file.model.omissions.iter().map(|omission| format!("{name:?} is drawn without {omission}")));
        }
        let mut hasher = blake3::Hasher::new();

        let definition = hasher
            .update(
                if text.is_empty() { format!("{file:?}") } else { text.lines().collect::<Vec<_>>().join("\n") }
                    .as_bytes(),
            )
            .finalize();
        let hashes = textures.values().map(|texture| texture.hash).chain(models.values().map(|model| model.hash));
        hashes.for_each(|hash| _ = hasher.update(&hash.to_bytes()));
        let (text, digests) = (text.replace("\r\n", "\n"), [definition, hasher.finalize()]);
        Ok(Self { name, file, textures, models, text, digests, notes })
    }

    /// In lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The definition.
    pub fn file(&self) -> &EffectFile {
        &self.file
    }

    /// The texture of one of this effect's emitters.
    pub fn texture(&self, emitter: &Emitter) -> &Texture {
        &self.textures[&emitter.draw.texture]
    }

    /// One of its textures, by the name that the file gives it.
    pub fn texture_named(&self, name: &str) -> Option<&Texture> {
        self.textures.get(name)
    }

    /// The names that the file gives its textures: paths from its folder, or names of built-in ones.
    pub fn texture_names(&self) -> impl Iterator<Item = &str> {
        self.textures.keys().map(String::as_str)
    }

    /// Each texture once.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.textures.values()
    }

    /// The model that its instances show.
    pub fn model(&self) -> Option<&ModelFile> {
        self.models.get(self.file.model.as_ref()?.file.as_ref()?)
    }

    /// The model that one of its emitters draws copies of.
    pub fn mesh(&self, emitter: &Emitter) -> Option<&ModelFile> {
        self.models.get(emitter.draw.mesh.as_ref()?)
    }

    /// The model that one of its emitters bears particles on.
    pub fn surface(&self, emitter: &Emitter) -> Option<&ModelFile> {
        self.models.get(surface_of(emitter)?)
    }

    /// The name, hash and content of each texture and model that is not built in.
    pub(crate) fn own_files(&self) -> impl Iterator<Item = (&String, AssetHash, &Bytes)> {
        let textures = self.textures.iter().map(|(name, texture)| (name, texture.hash, &texture.file));
        textures
            .chain(self.models.iter().map(|(name, model)| (name, model.hash, &model.glb)))
            .filter(|(name, ..)| name.contains('.'))
    }

    /// The hash and the file of each texture and model.
    pub(crate) fn assets(&self) -> impl Iterator<Item = (AssetHash, &Bytes)> {
        let textures = self.textures().map(|texture| (texture.hash, &texture.file));
        textures.chain(self.models.values().map(|model| (model.hash, &model.glb)))
    }
}

/// Where the files that an effect names are.
#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    None,
    Folder(&'a AssetFolder<'a>),
    /// By name. They were checked when they were baked.
    Baked(&'a BTreeMap<String, Bytes>),
}

fn baked(files: &BTreeMap<String, Bytes>, name: &str) -> Result<Bytes, String> {
    files.get(name).cloned().ok_or_else(|| format!("the pack lacks {name:?}"))
}

fn surface_of(emitter: &Emitter) -> Option<&String> {
    if let format::Shape::Surface { mesh, .. } = &emitter.shape { Some(mesh) } else { None }
}

/// Each emitter's mesh, with the path of its key.
fn meshes<'a>(emitters: &'a [Emitter], path: &str, found: &mut Vec<(String, &'a String)>) {
    for (index, emitter) in emitters.iter().enumerate() {
        found.extend(emitter.draw.mesh.iter().map(|name| (format!("{path}.{index}.draw.mesh"), name)));
        found.extend(surface_of(emitter).map(|name| (format!("{path}.{index}.shape"), name)));
        meshes(&emitter.children, &format!("{path}.{index}.child"), found);
    }
}

fn find_models(file: &EffectFile, folder: Files<'_>) -> Result<BTreeMap<String, ModelFile>, Fault> {
    let own = file.model.as_ref().and_then(|model| Some((model, model.file.as_ref()?)));
    let mut named = Vec::from_iter(own.map(|(_, name)| ("model.file".to_owned(), name)));
    meshes(&file.emitters, "emitter", &mut named);
    let mut found = BTreeMap::new();
    for (path, name) in named {
        if !found.contains_key(name) {
            let model = match folder {
                Files::Folder(folder) if name.contains('.') => ModelFile::read(folder, name),
                Files::Baked(files) if name.contains('.') => baked(files, name).and_then(ModelFile::baked),
                _ => ModelFile::built_in(name),
            };
            found.insert(
                name.clone(),
                model.map_err(|cause| Fault { path, cause: format!("model {name:?}: {cause}") })?,
            );
        }
    }
    own.into_iter().try_for_each(|(model, name)| check_clips(model, &found[name]))?;
    Ok(found)
}

fn check_clips(model: &format::Model, file: &ModelFile) -> Result<(), Fault> {
    model
        .clip
        .iter()
        .try_for_each(|clip| file.clip(clip).map(drop).map_err(|cause| Fault { path: "model.clip".into(), cause }))?;
    for (name, entries) in &model.hooks {
        let path = format!("model.hooks.{name}");
        let clip = file.clip(name).map_err(|cause| Fault { path: path.clone(), cause })?;
        let last = (file.model.clips[clip].seconds * f64::from(model.frame_rate)).round() as u32;
        if let Some(at) = entries.iter().position(|entry| entry.frame > Some(last)) {
            return Err(Fault {
                path: format!("{path}.{at}.frame"),
                cause: format!("frame is past the clip's last, {last}"),
            });
        }
    }
    Ok(())
}

fn find_texture(
    name: &str,
    path: String,
    folder: Files<'_>,
    found: &mut BTreeMap<String, Texture>,
) -> Result<(), Fault> {
    if !found.contains_key(name) {
        let texture = match folder {
            Files::Folder(folder) if name.contains('.') => texture_file::read(folder, name),
            Files::Baked(files) if name.contains('.') => baked(files, name).map(|file| Texture::new(file, [1, 1])),
            _ => textures::built_in(name),
        };
        found.insert(name.into(), texture.map_err(|cause| Fault { path, cause })?);
    }
    Ok(())
}

fn find_textures(
    emitters: &[Emitter],
    path: &str,
    folder: Files<'_>,
    found: &mut BTreeMap<String, Texture>,
) -> Result<(), Fault> {
    for (index, emitter) in emitters.iter().enumerate() {
        let name = &emitter.draw.texture;
        find_texture(name, format!("{path}.{index}.draw.texture"), folder, found)?;
        let (draw, grid) = (&emitter.draw, emitter.draw.grid.unwrap_or(found[name].grid));
        if grid == [1, 1]
            && !(draw.flipbook.is_empty() && draw.tail.as_ref().is_none_or(|tail| tail.flipbook.is_empty()))
        {
            let cause = "flipbook needs a texture with several cells; give their columns and rows as draw.grid".into();
            return Err(Fault { path: format!("{path}.{index}.draw.flipbook"), cause });
        }
        find_textures(&emitter.children, &format!("{path}.{index}.child"), folder, found)?;
    }
    Ok(())
}
