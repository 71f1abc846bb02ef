//! Runs an importer on one file.

use std::collections::BTreeMap;
use std::path::Path;

use super::context::{ImportContext, Units};
use super::recognize::{importer_for, unrecognized_message};
use super::syntax::FILE_BYTES_MAX;
use super::world_units::note_if_speck;
use crate::assets::AssetFolder;
use crate::error::EffectError;
use crate::format::{DeclaredParameter, EffectFile, Entry};
use crate::text::read_bounded;

/// The name of the script that plays an import's sounds.
const SOUND_SCRIPT: &str = "sounds";

/// An effect of another tool, converted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    /// The text of the effect file.
    pub toml: String,
    /// The textures and models that the effect names, by their paths from it. Equal paths have equal content, among all
    /// imports.
    pub files: BTreeMap<String, Vec<u8>>,
    /// A note for each thing that could not be carried over, with the nodes that have it.
    pub notes: Vec<String>,
}

/// Converts one file, whose textures and models must lie within the folder `root`.
pub fn import(path: &Path, root: &Path, units: Units) -> Result<Imported, EffectError> {
    let with_path = |cause: String| EffectError::of_file(path, cause);
    let importer = importer_for(path).ok_or_else(unrecognized_message).map_err(with_path)?;
    let content = read_bounded(path, FILE_BYTES_MAX).map_err(with_path)?;
    let mut context = ImportContext::new(units, AssetFolder::of_file(path, root));
    let emitters = (importer.convert)(&content, &mut context).map_err(with_path)?;

    context.notes.leave_node();
    if importer.is_in_pixels {
        note_if_speck(&emitters, &mut context);
    }
    let description = format!("Imported from {}.", importer.name);
    let parameters =
        context.parameters.into_iter().map(|(name, number)| (name, DeclaredParameter::Number(number))).collect();
    let mut file = EffectFile { description, emitters, parameters, ..EffectFile::default() };
    if !context.sounds.is_empty() {
        context.sounds.sort_by(|left, right| left.at.total_cmp(&right.at));
        file.scripts.insert(SOUND_SCRIPT.into(), context.sounds);
        file.default_script = Some(SOUND_SCRIPT.into());
    }
    if file.emitters.is_empty() {
        context.notes.add("it draws nothing");
        // An effect must hold something.
        file.scripts.insert("nothing".into(), vec![Entry::default()]);
    }
    let notes = context.notes.messages();
    Ok(Imported { toml: file.to_toml(&notes), files: context.files.into_contents(), notes })
}
