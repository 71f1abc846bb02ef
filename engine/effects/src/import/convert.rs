//! Runs an importer on one file.

use std::collections::BTreeMap;
use std::path::Path;

use super::context::{ImportContext, Units};
use super::descriptor::Importer;
use super::project::LibraryFolder;
use super::recognize::{importer_for, unrecognized_message};
use super::syntax::FILE_BYTES_MAX;
use super::world_units::note_if_speck;
use crate::assets::AssetFolder;
use crate::error::EffectError;
use crate::format::{DeclaredParameter, EffectFile, Emitter, Entry};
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

/// Converts one file, whose textures and models must lie within the folder `root`, or within its game's project.
pub fn import(path: &Path, root: &Path, units: Units) -> Result<Imported, EffectError> {
    LibraryFolder::new(root).import(path, units)
}

impl LibraryFolder {
    /// Converts one of the folder's files as [`import`] does. A project is indexed once for all of its files.
    pub fn import(&self, path: &Path, units: Units) -> Result<Imported, EffectError> {
        self.convert(path, units).map_err(|cause| EffectError::of_file(path, cause))
    }

    fn convert(&self, path: &Path, units: Units) -> Result<Imported, String> {
        let importer = importer_for(path).ok_or_else(unrecognized_message)?;
        let content = read_bounded(path, FILE_BYTES_MAX)?;
        let project_file = importer.project.map(|engine| self.locate(path, engine)).transpose()?;
        let mut context = match &project_file {
            Some(file) => ImportContext::in_project(units, file),
            None => ImportContext::new(units, AssetFolder::of_file(path, self.root())),
        };
        let emitters = (importer.convert)(&content, &mut context)?;
        Ok(assemble(importer, emitters, context))
    }
}

/// Makes an effect of the emitters and of all else that their importer left in its context.
fn assemble(importer: &Importer, emitters: Vec<Emitter>, mut context: ImportContext<'_>) -> Imported {
    context.notes.leave_node();
    if importer.is_in_pixels {
        note_if_speck(&emitters, &mut context);
    }
    let description = EffectFile::description_of_import(importer.name);
    let parameters =
        context.parameters.into_iter().map(|(name, number)| (name, DeclaredParameter::Number(number))).collect();
    let mut file = EffectFile { description, emitters, parameters, lights: context.lights, ..EffectFile::default() };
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
    Imported { toml: file.to_toml(&notes), files: context.files.into_contents(), notes }
}
