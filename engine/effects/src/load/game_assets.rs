//! Tells a game's own models and sounds from those of a library.
//!
//! A glTF or sound file in a library is an effect by itself. A game's project holds thousands that are none, and one
//! long piece of music among them would fail the whole library. So where a project gives particle effects, its models
//! and sounds count only in or under a folder that has a TOML effect, which marks that folder as Emberline's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::assets::{is_model, is_sound};
use crate::import::{importer_for, project_folder};
use crate::toml_file::is_toml;

/// The folders that decide whose a model or a sound is.
pub(super) struct GameAssets {
    /// The projects that the library takes particle effects from.
    projects: BTreeSet<PathBuf>,
    /// The folders that hold a TOML effect.
    own_folders: BTreeSet<PathBuf>,
}

impl GameAssets {
    /// Finds those folders from the files that a library lists.
    pub(super) fn among<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let mut assets = Self { projects: BTreeSet::new(), own_folders: BTreeSet::new() };
        for file in files {
            if is_toml(file) {
                assets.own_folders.extend(file.parent().map(PathBuf::from));
            } else if importer_for(file).is_some_and(|importer| importer.is_game_engine()) {
                assets.projects.extend(project_folder(file));
            }
        }
        assets
    }

    /// Returns whether a file is a model or a sound that belongs to a game.
    pub(super) fn holds(&self, file: &Path) -> bool {
        if self.projects.is_empty() || !(is_model(file) || is_sound(file)) {
            return false;
        }
        let is_in_own_folder = file.ancestors().any(|folder| self.own_folders.contains(folder));
        !is_in_own_folder && project_folder(file).is_some_and(|project| self.projects.contains(&project))
    }
}
