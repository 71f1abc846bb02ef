//! Describes how one game engine lays out its projects.

use std::path::Path;

/// The layout of an engine's projects, and how to glance at its files without parsing them.
pub(crate) struct Engine {
    pub(super) name: &'static str,
    /// This tells whether a folder is the top of a project.
    pub(super) is_project: fn(&Path) -> bool,
    /// The names of the folders at the top of a project that the engine fills for itself.
    pub(super) cache_folders: &'static [&'static str],
    /// The extensions of the files, other than textures, that effects depend on. Saving one reloads the library.
    pub(super) asset_extensions: &'static [&'static str],
    /// Whether a project may use packages that lie beside it. They must still be within the library's folder.
    pub(super) has_outside_packages: bool,
    /// The extensions of the files that give the id of the file beside them, as `Flame.mat.meta` does.
    pub(super) sidecar_extensions: &'static [&'static str],
    /// The extensions of the files that give their own ids.
    pub(super) self_naming_extensions: &'static [&'static str],
    /// This finds the id in the first text of such a file.
    pub(super) find_id: fn(&str) -> Option<&str>,
    /// This finds another id that a sidecar gives to the file beside it.
    pub(super) find_second_id: fn(&str) -> Option<&str>,
    /// This glances at the text of a prefab or a scene.
    pub(super) glance: fn(&str) -> Glance,
}

/// What a prefab or a scene holds, as far as a scan of a folder needs to know.
#[derive(Clone, Default)]
pub(super) struct Glance {
    /// Whether the file has particles of its own. One that is not the engine's text may have, so it counts.
    pub(super) may_have_particles: bool,
    /// The prefabs or scenes that it holds copies of.
    pub(super) nested: Vec<NestedFile>,
}

/// A reference to a prefab or a scene. The id comes first, since it stays right when a file is moved.
#[derive(Clone)]
pub(super) struct NestedFile {
    pub(super) id: Option<String>,
    /// The path from the project's folder if it starts with a slash, and otherwise from the file that names it.
    pub(super) path: Option<String>,
}

impl Engine {
    pub(super) fn is_cache(&self, folder: &Path) -> bool {
        let has_cache_name = self.cache_folders.iter().any(|name| folder.ends_with(name));
        has_cache_name && folder.parent().is_some_and(self.is_project)
    }
}
