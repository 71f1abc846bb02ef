//! What an importer is given besides its file's bytes.

use std::collections::BTreeMap;

use super::builders::Unit;
use super::gathered_files::{GatheredFiles, Picture};
use super::notes::Notes;
use super::project::{Project, ProjectFile};
use crate::assets::AssetFolder;
use crate::format::{Entry, Light, Parameter};

/// The size of other tools' units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// The metres in one unit of a 3D tool, such as Effekseer. The default is 1.
    pub metres_per_unit: f64,
    /// The pixels of a 2D tool that make a metre. The default is 100.
    pub pixels_per_metre: f64,
}

impl Default for Units {
    fn default() -> Self {
        Self { metres_per_unit: 1.0, pixels_per_metre: 100.0 }
    }
}

/// The state of one import.
pub(super) struct ImportContext<'a> {
    pub(super) units: Units,
    /// The file's path from its project's folder. It is empty for a tool that has no projects.
    pub(super) own_path: String,
    project: Option<&'a Project>,
    /// The textures and models that the converted effect will name.
    pub(super) files: GatheredFiles<'a>,
    /// The parameters that the converted emitters name.
    pub(super) parameters: BTreeMap<String, Parameter>,
    /// The hooks that play the effect's sounds, from its start.
    pub(super) sounds: Vec<Entry>,
    /// The lights of the effect and of its particles.
    pub(super) lights: Vec<Light>,
    /// What could not be carried over.
    pub(super) notes: Notes,
}

impl<'a> ImportContext<'a> {
    pub(super) fn new(units: Units, folder: AssetFolder<'a>) -> Self {
        Self {
            units,
            own_path: String::new(),
            project: None,
            files: GatheredFiles::new(folder),
            parameters: BTreeMap::new(),
            sounds: Vec::new(),
            lights: Vec::new(),
            notes: Notes::default(),
        }
    }

    /// Starts the import of a file whose paths are from its project's folder.
    pub(super) fn in_project(units: Units, file: &'a ProjectFile) -> Self {
        let project = &*file.project;
        Self { own_path: file.path.clone(), project: Some(project), ..Self::new(units, project.assets()) }
    }

    /// Returns the path of the project's file that has a Unity GUID or a Godot `uid://`.
    pub(super) fn path_of_id(&self, id: &str) -> Option<String> {
        self.project?.path_of_id(id).map(String::from)
    }

    /// Returns the unit that converts a 2D tool's pixels to metres.
    pub(super) fn pixels(&self) -> Unit {
        Unit::scaled(1.0 / self.units.pixels_per_metre)
    }

    /// Gathers the texture at `path`. If it cannot be used, that is noted and a soft glow stands in.
    pub(super) fn picture(&mut self, path: &str) -> Picture {
        self.files.picture_at(path).unwrap_or_else(|cause| {
            self.notes.add(format!("texture {path:?} is replaced by a glow: {cause}"));
            Picture::built_in("glow")
        })
    }
}
