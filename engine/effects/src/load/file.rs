//! Reads one file as an effect: TOML, a glTF model, a sound, or another tool's file.

use std::path::Path;

use super::names::short_name;
use crate::assets::{AssetFolder, is_model, is_sound};
use crate::effect::{AssetSource, Effect};
use crate::error::EffectError;
use crate::import::{Imported, LibraryFolder, Units, is_foreign};
use crate::text::read_text;
use crate::toml_file::EFFECT_BYTES_MAX;

impl Effect {
    /// Reads one file, which is named after its stem. Its textures must lie within its folder.
    pub fn read(path: &Path) -> Result<Self, EffectError> {
        Self::read_within(path, path.parent().unwrap_or(Path::new("")))
    }

    /// Reads a file of the library at `root`. Its name is its path from there, in lower case, without the extension.
    ///
    /// A glTF file makes an effect that only shows it, and a sound file one that only plays it. Their names keep the
    /// extension, so a TOML file can sit beside them. Another tool's file is imported.
    pub fn read_within(path: &Path, root: &Path) -> Result<Self, EffectError> {
        Self::read_scaled(path, root, Units::default())
    }

    /// Reads a file as [`Self::read_within`] does, with the scale to import another tool's file at.
    pub fn read_scaled(path: &Path, root: &Path, units: Units) -> Result<Self, EffectError> {
        Self::read_as(&short_name(path, root), path, &LibraryFolder::new(root), units)
    }

    /// Reads a file of a library, under the given name.
    pub(crate) fn read_as(name: &str, path: &Path, library: &LibraryFolder, units: Units) -> Result<Self, EffectError> {
        let source = AssetSource::Folder(AssetFolder::of_file(path, library.root()));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_sound(path) {
            Self::of_sound(name, &file_name, source).map_err(|cause| EffectError::of_file(path, cause))
        } else if is_model(path) {
            Self::of_model(name, &file_name, source).map_err(|cause| EffectError::of_file(path, cause))
        } else if is_foreign(path) {
            Self::of_import(name, path, &library.import(path, units)?)
        } else {
            Self::parse(name, path, &read_text(path, EFFECT_BYTES_MAX)?, source)
        }
    }

    /// Reads what the file at `path` was converted to.
    pub fn of_import(name: &str, path: &Path, imported: &Imported) -> Result<Self, EffectError> {
        if imported.toml.len() > EFFECT_BYTES_MAX {
            let cause = format!("as TOML it is over the limit of {EFFECT_BYTES_MAX} bytes");
            return Err(EffectError::of_file(path, cause));
        }
        let source = AssetSource::Folder(AssetFolder::of_import(&imported.files));
        // An error's line would be one of a text that nobody has.
        let mut effect =
            Self::parse(name, path, &imported.toml, source).map_err(|error| EffectError { line: None, ..error })?;
        effect.notes = [imported.notes.as_slice(), effect.notes.as_slice()].concat();
        Ok(effect)
    }
}
