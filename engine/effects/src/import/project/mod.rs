//! Finds the projects of game engines, and the files in them.
//!
//! # How it works
//! A prefab or a scene names its materials, textures and meshes from its project's folder, or by an id:
//!
//! ```text
//! Game/                      the project: it has ProjectSettings and Assets, or project.godot
//! ├─ Library/                a cache, which is passed over
//! └─ Assets/
//!    ├─ Fx/Fire.prefab       "guid: 7f3a…" ─┐
//!    └─ Art/Flame.mat.meta   "guid: 7f3a…" ◀┘ so the material is Assets/Art/Flame.mat
//! ```
//!
//! The ids are known only once the whole project has been walked. A [`LibraryFolder`] keeps each project that it meets,
//! so that a library of a thousand prefabs makes that walk once.

mod engine;
mod godot;
mod index;
mod library_folder;
mod unity;

use std::path::{Path, PathBuf};

pub(super) use self::engine::Engine;
pub(super) use self::godot::{GODOT, find_cache_id};
pub(super) use self::index::Project;
pub use self::library_folder::LibraryFolder;
pub(super) use self::library_folder::ProjectFile;
pub(super) use self::unity::UNITY;
use crate::text::has_extension;

const ENGINES: [&Engine; 2] = [&UNITY, &GODOT];

/// Returns the folder of the nearest Unity or Godot project that holds a file or a folder, as a canonical path.
pub fn project_folder(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let is_project = |folder: &&Path| ENGINES.iter().any(|engine| (engine.is_project)(folder));
    path.ancestors().find(is_project).map(PathBuf::from)
}

/// Returns whether a folder holds only what a game engine makes for itself, as Unity's `Library` does.
pub fn is_engine_cache(folder: &Path) -> bool {
    ENGINES.iter().any(|engine| engine.is_cache(folder))
}

/// Returns whether a path is that of a file which an engine's effects may depend on, other than a texture.
pub(super) fn is_engine_asset(path: &Path) -> bool {
    ENGINES.iter().any(|engine| has_extension(path, engine.asset_extensions))
}
