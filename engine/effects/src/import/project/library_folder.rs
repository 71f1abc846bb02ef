//! A library's folder, with the projects that its files belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::engine::Engine;
use super::index::Project;

/// A folder of effects, as it is during one reading. What it learns of a game's project, it does not learn again.
pub struct LibraryFolder {
    root: PathBuf,
    projects: Mutex<BTreeMap<ProjectKey, Arc<Project>>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ProjectKey {
    engine: &'static str,
    folder: PathBuf,
}

/// A prefab or a scene in its project.
pub(crate) struct ProjectFile {
    pub(crate) project: Arc<Project>,
    /// The path from the project's folder, with forward slashes.
    pub(crate) path: String,
}

impl LibraryFolder {
    /// Starts a reading of the folder at `root`.
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), projects: Mutex::default() }
    }

    /// Returns the folder's path, as it was given.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Finds the project of a file. For a file that was copied out of its project, the library's folder stands in.
    pub(crate) fn locate(&self, file: &Path, engine: &'static Engine) -> Result<ProjectFile, String> {
        let root = canonical(&self.root)?;
        let own_folder = canonical(&file.with_file_name(""))?;
        let stand_in = if own_folder.starts_with(&root) { &root } else { &own_folder };
        let folder = own_folder.ancestors().find(|folder| (engine.is_project)(folder)).unwrap_or(stand_in);

        let key = ProjectKey { engine: engine.name, folder: folder.into() };
        let mut projects = self.projects.lock().unwrap_or_else(PoisonError::into_inner);
        let project = projects.entry(key).or_insert_with(|| Arc::new(Project::new(engine, folder, &root))).clone();
        let path = project.path_to(&own_folder.join(file.file_name().unwrap_or_default()));
        Ok(ProjectFile { project, path })
    }
}

fn canonical(folder: &Path) -> Result<PathBuf, String> {
    // The dot makes an empty path mean the current folder.
    Path::new(".").join(folder).canonicalize().map_err(|error| error.to_string())
}
