//! Which files of a game's project are effects, and where their own files may be.

use std::fs;
use std::path::Path;

use emberline_effects::{Effect, Units, effect_files, import, may_be_input};
use tempfile::TempDir;

use crate::game_samples::{GODOT_SCENE, MATERIAL_GUID, UNITY_PREFAB, fill_godot_project, fill_unity_project, meta};
use crate::listing::names_or_faults;
use crate::samples::{png, write};

const TOML_EFFECT: &str = "version = 1\n[[emitter]]\nemit.rate = 1";
const PREFAB_GUID: &str = "000000000000000000000000000000c3";
const HOLDER_GUID: &str = "000000000000000000000000000000d4";

fn project(fill: fn(&Path)) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fill(folder.path());
    folder
}

fn prefab_that_nests(guid: &str) -> String {
    let source = format!("{{fileID: 100100000, guid: {guid},\n    type: 3}}");
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!1001 &9\nPrefabInstance:\n  m_SourcePrefab: {source}\n")
}

fn scene_with(heading: &str, node: &str) -> String {
    format!("[gd_scene format=3]\n{heading}\n[node name=\"Level\" type=\"Node3D\"]\n{node}\n")
}

fn notes_of(file: &Path, library: &Path) -> String {
    import(file, library, Units::default()).unwrap().notes.join("\n")
}

#[test]
fn only_prefabs_with_particles_count_even_if_those_are_nested_twice() {
    let folder = project(fill_unity_project);
    let root = folder.path();
    write(root, "Assets/Fx/Sparks.prefab.meta", meta(PREFAB_GUID));
    write(root, "Assets/Torch.prefab", prefab_that_nests(PREFAB_GUID));
    write(root, "Assets/Torch.prefab.meta", meta(HOLDER_GUID));
    write(root, "Assets/Hall.prefab", prefab_that_nests(HOLDER_GUID));
    write(root, "Assets/Door.prefab", "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: ParticleSystem\n");
    assert_eq!(names_or_faults(root), ["assets/fx/sparks", "assets/hall", "assets/torch"]);
}

#[test]
fn a_cycle_of_prefabs_without_particles_is_passed_over() {
    let folder = project(fill_unity_project);
    write(folder.path(), "Assets/Knot.prefab", prefab_that_nests(HOLDER_GUID));
    write(folder.path(), "Assets/Knot.prefab.meta", meta(HOLDER_GUID));
    assert_eq!(names_or_faults(folder.path()), ["assets/fx/sparks"]);
}

#[test]
fn a_scene_counts_if_it_instances_particles_and_not_if_it_only_hands_them_to_a_script() {
    let folder = project(fill_godot_project);
    let root = folder.path();
    let by_path = r#"[ext_resource type="PackedScene" path="../fx/sparks.tscn" id="1"]"#;
    let by_id = r#"[ext_resource type="PackedScene" uid="uid://sparks" path="res://moved.tscn" id="1"]"#;
    let instance = r#"[node name="Sparks" parent="." instance=ExtResource("1")]"#;
    write(root, "levels/by_path.tscn", scene_with(by_path, instance));
    write(root, "levels/by_id.tscn", scene_with(by_id, instance));
    write(root, "levels/gun.tscn", scene_with(by_id, r#"bullet = ExtResource("1")"#));
    write(root, "theme.tres", "[gd_resource type=\"Theme\" format=3]\n[resource]\n");
    assert_eq!(names_or_faults(root), ["fx/sparks", "levels/by_id", "levels/by_path"]);
}

#[test]
fn an_engines_caches_are_passed_over_and_another_folder_of_the_same_name_is_not() {
    let folder = project(fill_unity_project);
    write(folder.path(), "Library/PackageCache/Old.prefab", UNITY_PREFAB);
    write(folder.path(), ".godot/exported/Old.prefab", UNITY_PREFAB);
    write(folder.path(), "Assets/Library/Dust.prefab", UNITY_PREFAB);
    assert_eq!(names_or_faults(folder.path()), ["assets/fx/sparks", "assets/library/dust"]);
}

#[test]
fn a_games_models_and_sounds_count_only_under_a_folder_with_a_toml_effect() {
    let folder = project(fill_godot_project);
    let root = folder.path();
    let model = emberline_starter_models::glb(emberline_starter_models::NAMES[0]).unwrap();
    write(root, "music/theme.ogg", "more than a library takes");
    write(root, "models/hero.glb", &model);
    write(root, "emberline/fire.toml", TOML_EFFECT);
    write(root, "emberline/props/tower.glb", &model);
    assert_eq!(names_or_faults(root), ["emberline/fire", "emberline/props/tower.glb", "fx/sparks"]);
    assert_eq!(names_or_faults(&root.join("models")), ["hero.glb"]);
}

#[test]
fn one_file_or_folder_finds_its_texture_anywhere_in_its_project() {
    let unity = project(fill_unity_project);
    let godot = project(fill_godot_project);
    for file in [unity.path().join("Assets/Fx/Sparks.prefab"), godot.path().join("fx/sparks.tscn")] {
        let alone = Effect::read(&file).unwrap();
        let (_, in_folder) = effect_files(file.parent().unwrap()).remove(0).unwrap();
        for effect in [alone, in_folder] {
            assert_eq!(effect.notes(), [""; 0]);
            assert!(effect.file().emitters[0].draw.texture.starts_with("assets/spark-"));
        }
    }
}

#[test]
fn a_unity_package_beside_its_project_is_read_only_if_the_library_holds_both() {
    let repository = tempfile::tempdir().unwrap();
    let game = repository.path().join("Game");
    fill_unity_project(&game);
    fs::rename(game.join("Assets/Art"), repository.path().join("com.studio.art")).unwrap();
    let prefab = game.join("Assets/Fx/Sparks.prefab");
    assert_eq!(notes_of(&prefab, repository.path()), "");
    assert!(notes_of(&prefab, &game).contains(MATERIAL_GUID));
}

#[test]
fn a_path_or_a_link_that_leaves_a_godot_project_is_refused_even_within_the_library() {
    let library = tempfile::tempdir().unwrap();
    let game = library.path().join("game");
    fill_godot_project(&game);
    write(library.path(), "secret.png", png([1; 4]));
    let mut paths = vec!["res://../secret.png", "../../secret.png"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../secret.png", game.join("link.png")).unwrap();
        paths.push("res://link.png");
    }
    for path in paths {
        write(&game, "fx/leak.tscn", GODOT_SCENE.replace("res://art/spark.png", path));
        let imported = import(&game.join("fx/leak.tscn"), library.path(), Units::default()).unwrap();
        assert!(imported.notes.concat().contains("outside the project"), "{path}: {:?}", imported.notes);
        assert!(imported.files.keys().all(|name| !name.contains("secret") && !name.contains("link")), "{path}");
    }
}

#[test]
fn a_save_of_any_file_that_an_import_reads_may_change_the_library() {
    for name in ["a.prefab", "a.mat", "a.png.meta", "a.FBX", "a.psd", "a.shader", "a.tscn", "a.tres", "a.gdshader"] {
        assert!(may_be_input(Path::new(name)), "{name}");
    }
    assert!(!may_be_input(Path::new("Player.cs")));
}
