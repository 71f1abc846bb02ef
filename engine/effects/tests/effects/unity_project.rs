//! A temporary Unity project, and the texts of its files.

use std::fs;
use std::path::Path;

use emberline_effects::{Effect, EffectError, Imported, Units, import};
use tempfile::TempDir;

pub struct UnityProject(TempDir);

impl UnityProject {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["Assets", "ProjectSettings"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Saves a file at a path from the project's folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Saves a file, and a `.meta` file that gives it a GUID.
    pub fn asset(&self, path: &str, guid: &str, content: impl AsRef<[u8]>) {
        self.write(path, content);
        self.write(&format!("{path}.meta"), format!("fileFormatVersion: 2\nguid: {guid}\n"));
    }

    /// Imports a prefab, and checks that the result is a valid effect.
    pub fn import(&self, path: &str) -> Result<Imported, EffectError> {
        let path = self.path().join(path);
        let imported = import(&path, self.path(), Units::default())?;
        Effect::of_import("x", &path, &imported)?;
        Ok(imported)
    }
}

/// The lines that each of Unity's text files starts with.
pub const FILE_START: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

/// Returns the text of one object, whose `keys` start in the first column.
pub fn object(class_id: u32, class: &str, id: i64, keys: &str) -> String {
    let indented: String = keys.lines().map(|line| format!("  {line}\n")).collect();
    format!("--- !u!{class_id} &{id}\n{class}:\n{indented}")
}

/// Returns a prefab of one game object, whose id is 1. Its transform is 2, its system 3 and its renderer 4.
pub fn one_system(system_keys: &str, renderer_keys: &str) -> String {
    let on_root = |keys: &str| format!("m_GameObject: {{fileID: 1}}\n{keys}");
    let objects = [
        object(1, "GameObject", 1, "m_Name: Sparks\nm_IsActive: 1"),
        object(4, "Transform", 2, &on_root("m_Father: {fileID: 0}")),
        object(198, "ParticleSystem", 3, &on_root(system_keys)),
        object(199, "ParticleSystemRenderer", 4, &on_root(renderer_keys)),
    ];
    format!("{FILE_START}{}", objects.concat())
}
