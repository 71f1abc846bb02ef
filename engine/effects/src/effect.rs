//! An effect that is ready to play: checked, and joined with its textures.

use std::collections::BTreeMap;
use std::path::Path;

use bytes::Bytes;
use emberline_proto::{AssetHash, limits};

use crate::error::Fault;
use crate::format::{EffectFile, Emitter, VERSION};
use crate::parse::{Document, FILE_BYTES_MAX};
use crate::texture_file::TextureFolder;
use crate::{EffectError, read_text, textures, validate};

/// A PNG file, as viewers fetch it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    /// Its name on the wire.
    pub hash: AssetHash,
    /// Its bytes.
    pub png: Bytes,
    /// Its columns and rows of cells, unless an emitter says otherwise.
    pub grid: [u32; 2],
}

impl Texture {
    pub(crate) fn new(png: Vec<u8>, grid: [u32; 2]) -> Self {
        Self { hash: AssetHash::of_texture(&png), png: png.into(), grid }
    }
}

/// A checked effect with its textures.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    name: String,
    file: EffectFile,
    /// By the text that emitters name them with.
    textures: BTreeMap<String, Texture>,
    /// Of its text, without the ends of its lines, or else of its definition.
    pub(crate) digest: blake3::Hash,
}

impl Effect {
    /// Reads one file, which is named after its stem. Its textures must lie within its folder.
    pub fn read(path: &Path) -> Result<Self, EffectError> {
        Self::read_within(path, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a file of the library at `root`. Its name is its path from there, in lower case, without the extension.
    pub fn read_within(path: &Path, root: &Path) -> Result<Self, EffectError> {
        let text = read_text(path, FILE_BYTES_MAX)?;
        let relative = path.strip_prefix(root).unwrap_or(path);
        let name = relative.with_extension("").to_string_lossy().replace('\\', "/");
        let folder = TextureFolder { root, within: relative.parent().unwrap_or(Path::new("")) };
        Self::from_text(&name, path, &text, Some(&folder))
    }

    /// Parses TOML that uses only built-in textures.
    pub fn from_toml(name: &str, text: &str) -> Result<Self, EffectError> {
        Self::from_text(name, Path::new(&format!("{name}.toml")), text, None)
    }

    /// Checks a definition that uses only built-in textures.
    pub fn from_definition(name: &str, file: EffectFile) -> Result<Self, EffectError> {
        Self::assemble(name, &format!("{file:?}"), file, None)
            .map_err(|Fault { path, cause }| EffectError::of_file(Path::new(name), format_args!("{path}: {cause}")))
    }

    fn from_text(name: &str, path: &Path, text: &str, folder: Option<&TextureFolder<'_>>) -> Result<Self, EffectError> {
        let document = Document::parse(path, text)?;
        Self::assemble(name, text, document.read(VERSION)?, folder).map_err(|fault| document.locate(fault))
    }

    fn assemble(name: &str, text: &str, file: EffectFile, folder: Option<&TextureFolder<'_>>) -> Result<Self, Fault> {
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
        Ok(Self { name, file, textures, digest: blake3::hash(text.lines().collect::<Vec<_>>().join("\n").as_bytes()) })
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
}

fn find_texture(
    name: &str,
    path: String,
    folder: Option<&TextureFolder<'_>>,
    found: &mut BTreeMap<String, Texture>,
) -> Result<(), Fault> {
    if !found.contains_key(name) {
        let texture = match folder {
            Some(folder) if name.contains('.') => folder.read(name),
            _ => textures::built_in(name),
        };
        found.insert(name.into(), texture.map_err(|cause| Fault { path, cause })?);
    }
    Ok(())
}

fn find_textures(
    emitters: &[Emitter],
    path: &str,
    folder: Option<&TextureFolder<'_>>,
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
