//! The targets for the files of Unity and Godot projects.

use emberline_effects::foreign_files;

use crate::effect_files::{import, import_without_notes};
use crate::game_samples::{
    GODOT_SCENE, UNITY_MATERIAL, UNITY_MESH, UNITY_PREFAB, godot_binary_box, meta, photoshop_in_runs,
};
use crate::scratch::save;

const PREFAB_PATH: &str = "unity/Assets/Fx/Sparks.prefab";
const MATERIAL_PATH: &str = "unity/Assets/Art/Sparks.mat";
const SCENE_PATH: &str = "godot/fx/sparks.tscn";

const NESTED_PREFAB_GUID: &str = "000000000000000000000000000000c3";
const MESH_GUID: &str = "000000000000000000000000000000e5";
const SHADER_GUID: &str = "000000000000000000000000000000d4";

/// Glances at a file as the scan of its folder does, and then imports and plays it.
fn scan_and_import(name: &str, input: &[u8]) -> bool {
    let is_listed = foreign_files(&save(name, input).with_file_name("")).is_ok();
    import(name, input) && is_listed
}

/// Reads a Unity prefab, which may nest the sample.
pub(crate) fn prefab(input: &[u8]) -> bool {
    save(&format!("{PREFAB_PATH}.meta"), meta(NESTED_PREFAB_GUID).as_bytes());
    scan_and_import("unity/Assets/Input/x.prefab", input)
}

pub(crate) fn prefab_seeds() -> Vec<Vec<u8>> {
    let variant = format!(
        "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1001 &9\nPrefabInstance:
  m_Modification:
    m_TransformParent: {{fileID: 0}}
    m_Modifications:
    - target: {{fileID: 3, guid: {NESTED_PREFAB_GUID}, type: 3}}
      propertyPath: EmissionModule.m_Bursts.Array.data[0].countCurve.scalar
      value: 5
    m_RemovedComponents: []
  m_SourcePrefab: {{fileID: 100100000, guid: {NESTED_PREFAB_GUID}, type: 3}}\n"
    );
    vec![UNITY_PREFAB.into(), variant.into()]
}

/// Reads a Unity material, as that of the sample prefab.
pub(crate) fn unity_material(input: &[u8]) -> bool {
    save(MATERIAL_PATH, input);
    import_without_notes(PREFAB_PATH, UNITY_PREFAB.as_bytes())
}

pub(crate) fn unity_material_seeds() -> Vec<Vec<u8>> {
    vec![UNITY_MATERIAL.into()]
}

/// Reads a custom shader, as that of the sample material. Such a shader always gets a note.
pub(crate) fn unity_shader(input: &[u8]) -> bool {
    save("unity/Assets/x.shader", input);
    save("unity/Assets/x.shader.meta", meta(SHADER_GUID).as_bytes());
    let custom_shader = format!("fileID: 4800000, guid: {SHADER_GUID}");
    let material = UNITY_MATERIAL.replace("fileID: 203, guid: 0000000000000000f000000000000000", &custom_shader);
    save(MATERIAL_PATH, material.as_bytes());
    import(PREFAB_PATH, UNITY_PREFAB.as_bytes())
}

pub(crate) fn unity_shader_seeds() -> Vec<Vec<u8>> {
    vec![r#"Shader "Glow" { SubShader { Pass { Blend SrcAlpha One ZWrite Off Cull [_Cull] } } } // Blend Off"#.into()]
}

/// Reads a mesh asset, as what the sample prefab draws.
pub(crate) fn unity_mesh(input: &[u8]) -> bool {
    save("unity/Assets/x.asset", input);
    save("unity/Assets/x.asset.meta", meta(MESH_GUID).as_bytes());
    save(MATERIAL_PATH, UNITY_MATERIAL.as_bytes());
    let draws_mesh = format!("m_RenderMode: 4\n  m_Mesh: {{fileID: 4300000, guid: {MESH_GUID}}}");
    import_without_notes(PREFAB_PATH, UNITY_PREFAB.replace("m_RenderMode: 0", &draws_mesh).as_bytes())
}

pub(crate) fn unity_mesh_seeds() -> Vec<Vec<u8>> {
    vec![UNITY_MESH.into()]
}

/// Reads a Godot scene, which may instance the sample.
pub(crate) fn scene(input: &[u8]) -> bool {
    scan_and_import("godot/input/x.tscn", input)
}

pub(crate) fn scene_seeds() -> Vec<Vec<u8>> {
    let with_instance = r#"[gd_scene format=3]
[ext_resource type="PackedScene" uid="uid://sparks" path="res://fx/sparks.tscn" id="1"]
[node name="Root" type="Node3D"]
[node name="Sparks" parent="." instance=ExtResource("1")]
amount = 3
[node name="Dust" type="CPUParticles2D" parent="."]
scale_amount_max = 9.0
metadata/tags = { "a": [1, &"b", NodePath("c")] }"#;
    vec![GODOT_SCENE.into(), with_instance.into()]
}

/// Reads one of Godot's binary resources, as the mesh of the sample scene.
pub(crate) fn godot_binary(input: &[u8]) -> bool {
    save("godot/x.res", input);
    let with_resource =
        GODOT_SCENE.replacen("[ext_resource", "[ext_resource path=\"res://x.res\" id=\"2\"]\n[ext_resource", 1);
    import_without_notes(SCENE_PATH, with_resource.replace("SubResource(\"quad\")", "ExtResource(\"2\")").as_bytes())
}

pub(crate) fn godot_binary_seeds() -> Vec<Vec<u8>> {
    vec![[b"RSRC".into(), godot_binary_box(4)].concat()]
}

/// Reads a Photoshop file, as the texture of the sample scene.
pub(crate) fn photoshop(input: &[u8]) -> bool {
    save("godot/art/spark.psd", input);
    import_without_notes(SCENE_PATH, GODOT_SCENE.replace("spark.png", "spark.psd").as_bytes())
}

pub(crate) fn photoshop_seeds() -> Vec<Vec<u8>> {
    vec![photoshop_in_runs()]
}
