//! Writes game projects in which a few effects lie among many other files.

use std::io;
use std::path::Path;

use tempfile::TempDir;

/// The effects in each project. Each has a material of its own, which it names by an id.
pub(super) const EFFECTS: usize = 10;
const ASSETS_PER_FOLDER: usize = 25;

/// A kind of file that is no effect. Each is saved with a second file that gives its id, as the engines do.
struct OtherAsset {
    extension: &'static str,
    content: &'static str,
}

const UNITY_ASSETS: [OtherAsset; 4] = [
    OtherAsset { extension: "png", content: "texels" },
    OtherAsset { extension: "cs", content: "public class Door : MonoBehaviour {}" },
    OtherAsset { extension: "mat", content: UNITY_MATERIAL },
    OtherAsset { extension: "prefab", content: "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: Door\n" },
];
const UNITY_PREFAB: &str = include_str!("sparks.prefab");
const UNITY_MATERIAL: &str = include_str!("sparks.mat");

const GODOT_ASSETS: [OtherAsset; 4] = [
    OtherAsset { extension: "png", content: "texels" },
    OtherAsset { extension: "gd", content: "extends Node3D" },
    OtherAsset { extension: "tres", content: "[gd_resource type=\"Theme\" format=3]\n[resource]\n" },
    OtherAsset { extension: "tscn", content: "[gd_scene format=3]\n[node name=\"Door\" type=\"Node3D\"]\n" },
];
const GODOT_SCENE: &str = include_str!("sparks.tscn");
const GODOT_MATERIAL: &str = include_str!("sparks.tres");

/// The word in the effects' and the materials' texts that stands for the material's id.
const MATERIAL_ID: &str = "MATERIAL_ID";

#[derive(Clone, Copy)]
pub(super) enum Engine {
    Unity,
    Godot,
}

impl Engine {
    pub(super) fn write_project(self, other_files: usize) -> io::Result<TempDir> {
        let project = tempfile::tempdir()?;
        let other_assets = other_files / 2;
        match self {
            Self::Unity => write_unity_project(project.path(), other_assets)?,
            Self::Godot => write_godot_project(project.path(), other_assets)?,
        }
        Ok(project)
    }
}

fn write_unity_project(project: &Path, other_assets: usize) -> io::Result<()> {
    let guid_of = |number: usize| format!("{:032x}", 0xabc_0000 + number);
    let write_asset = |path: &str, number: usize, content: &str| {
        write(project, &format!("Assets/{path}"), content)?;
        write(project, &format!("Assets/{path}.meta"), &format!("fileFormatVersion: 2\nguid: {}\n", guid_of(number)))
    };
    std::fs::create_dir(project.join("ProjectSettings"))?;
    for number in 0..EFFECTS {
        write_asset(&format!("Materials/{number}.mat"), number, UNITY_MATERIAL)?;
        write(
            project,
            &format!("Assets/Effects/{number}.prefab"),
            &UNITY_PREFAB.replace(MATERIAL_ID, &guid_of(number)),
        )?;
    }
    for (number, asset) in UNITY_ASSETS.iter().cycle().take(other_assets).enumerate() {
        write_asset(&asset.path(number), EFFECTS + number, asset.content)?;
    }
    Ok(())
}

fn write_godot_project(project: &Path, other_assets: usize) -> io::Result<()> {
    write(project, "project.godot", "config_version=5\n")?;
    for number in 0..EFFECTS {
        let uid = format!("uid://material{number}");
        write(project, &format!("materials/{number}.tres"), &GODOT_MATERIAL.replace(MATERIAL_ID, &uid))?;
        write(project, &format!("effects/{number}.tscn"), &GODOT_SCENE.replace(MATERIAL_ID, &uid))?;
    }
    for (number, asset) in GODOT_ASSETS.iter().cycle().take(other_assets).enumerate() {
        let path = asset.path(number);
        write(project, &path, asset.content)?;
        write(project, &format!("{path}.uid"), &format!("uid://other{number}\n"))?;
    }
    Ok(())
}

impl OtherAsset {
    fn path(&self, number: usize) -> String {
        format!("game/{}/{number}.{}", number / ASSETS_PER_FOLDER, self.extension)
    }
}

fn write(project: &Path, path: &str, content: &str) -> io::Result<()> {
    let file = project.join(path);
    std::fs::create_dir_all(file.with_file_name(""))?;
    std::fs::write(file, content)
}
