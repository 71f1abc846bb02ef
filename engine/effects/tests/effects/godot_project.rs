//! A temporary Godot project to import scenes in.

use emberline_effects::format::{EffectFile, Emitter};
use emberline_effects::{Effect, EffectError, Imported, Units, import};
use tempfile::TempDir;

/// A folder with a `project.godot`.
pub struct GodotProject(TempDir);

impl GodotProject {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).with("project.godot", "config_version=5\n")
    }

    /// Saves a file at a path from the project's folder.
    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    /// Imports a file, and checks that the result is a valid effect.
    pub fn try_import(&self, path: &str) -> Result<Imported, EffectError> {
        let path = self.0.path().join(path);
        let imported = import(&path, self.0.path(), Units::default())?;
        Effect::of_import("x", &path, &imported)?;
        Ok(imported)
    }

    pub fn import(&self, path: &str) -> Imported {
        self.try_import(path).unwrap()
    }

    /// Returns the root emitters that a file imports as.
    pub fn emitters(&self, path: &str) -> Vec<Emitter> {
        toml::from_str::<EffectFile>(&self.import(path).toml).unwrap().emitters
    }
}

/// Returns the text of a scene with these sections.
pub fn scene(sections: &str) -> String {
    format!("[gd_scene format=3]\n\n{sections}\n")
}
