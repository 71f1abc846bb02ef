//! Small files of game projects, as their editors would write them. Other crates' tests use these too.

use std::path::Path;

use super::samples::{png, write};

pub const MATERIAL_GUID: &str = "000000000000000000000000000000a1";
pub const TEXTURE_GUID: &str = "000000000000000000000000000000b2";

pub const UNITY_PREFAB: &str = include_str!("game_samples/sparks.prefab");
pub const UNITY_MATERIAL: &str = include_str!("game_samples/sparks.mat");
/// A triangle from (0, 0, 0) through (0, 1, 0) to (2, 0, 3). Each corner's UV is (0.5, 0.25), as half floats.
pub const UNITY_MESH: &str = include_str!("game_samples/shard.asset");
pub const GODOT_SCENE: &str = include_str!("game_samples/sparks.tscn");

/// Returns the `.meta` file that gives an asset its GUID.
pub fn meta(guid: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {guid}\n")
}

/// Makes a folder a Unity project whose one effect, `Assets/Fx/Sparks.prefab`, has its material in another folder.
pub fn fill_unity_project(folder: &Path) {
    write(folder, "ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.1f1\n");
    write(folder, "Assets/Fx/Sparks.prefab", UNITY_PREFAB);
    write(folder, "Assets/Art/Sparks.mat", UNITY_MATERIAL);
    write(folder, "Assets/Art/Sparks.mat.meta", meta(MATERIAL_GUID));
    write(folder, "Assets/Art/Spark.png", png([200, 100, 50, 128]));
    write(folder, "Assets/Art/Spark.png.meta", meta(TEXTURE_GUID));
}

/// Makes a folder a Godot project whose one effect, `fx/sparks.tscn`, has its texture in another folder.
pub fn fill_godot_project(folder: &Path) {
    write(folder, "project.godot", "config_version=5\n");
    write(folder, "fx/sparks.tscn", GODOT_SCENE);
    write(folder, "art/spark.png", png([200, 100, 50, 128]));
}

/// Returns an RGB Photoshop file of 2 × 1 pixels and 8 bits, whose planes are packed as `compression` says.
pub fn photoshop(channels: u8, compression: u8, planes: &[u8]) -> Vec<u8> {
    let signature_and_reserved = b"8BPS\0\x01\0\0\0\0\0\0";
    let height_width_bits_and_mode = [0, 0, 0, 1, 0, 0, 0, 2, 0, 8, 0, 3];
    let empty_sections = [0; 12];
    let parts: [&[u8]; 6] = [
        signature_and_reserved,
        &[0, channels],
        &height_width_bits_and_mode,
        &empty_sections,
        &[0, compression],
        planes,
    ];
    parts.concat()
}

/// Returns a Photoshop file whose two pixels are (10, 20, 30, 40) and (10, 21, 30, 41), in runs.
pub fn photoshop_in_runs() -> Vec<u8> {
    let row_lengths = [0, 2, 0, 3, 0, 2, 0, 3];
    // A count of 255, which is −1, repeats a byte twice. A count of 1 is followed by two bytes.
    let runs = [255, 10, 1, 20, 21, 255, 30, 1, 40, 41];
    photoshop(4, 1, &[&row_lengths[..], &runs].concat())
}

/// Returns all that follows the mark of a binary `BoxMesh` whose size is 2 × 4 × 6. Its offsets count from `start`.
pub fn godot_binary_box(start: usize) -> Vec<u8> {
    let numbers = |numbers: &[u32]| Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
    let string = |text: &str| [numbers(&[text.len() as u32 + 1]), text.into(), vec![0]].concat();
    // After the class come an unused offset, the flags, the uid and 11 reserved numbers.
    let header = [numbers(&[0, 0, 4, 3, 5]), string("BoxMesh"), vec![0; 8 + 4 + 8 + 44]].concat();
    let lists = [numbers(&[1]), string("size"), numbers(&[0, 1]), string("local://1")].concat();
    let offset = (start + header.len() + lists.len() + 8) as u64;
    // It has one property, which has the first name and is of kind 12, a `Vector3`.
    let resource = [string("BoxMesh"), numbers(&[1, 0, 12]), [2.0, 4.0, 6.0].map(f32::to_le_bytes).concat()].concat();
    [header, lists, offset.to_le_bytes().into(), resource].concat()
}
