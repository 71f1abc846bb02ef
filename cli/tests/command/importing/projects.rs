//! Whole Unity and Godot projects, through the commands.

use super::game_samples::{UNITY_MATERIAL, UNITY_PREFAB, fill_godot_project, fill_unity_project};
use super::log::Log;
use super::samples::png;
use crate::harness::{Daemon, Folder};

fn folder_of_projects() -> Folder {
    let folder = Folder::empty();
    fill_unity_project(&folder.join("games/unity"));
    fill_godot_project(&folder.join("games/godot"));
    folder
}

#[test]
fn a_projects_effects_play_alike_from_their_files_from_an_import_and_from_a_pack() {
    let folder = folder_of_projects();
    let inspect = |effect: &str| folder.run_line(&format!("inspect {effect} --frames 30 --seeds 1")).json_lines();
    let files = ["godot/fx/sparks.tscn", "unity/Assets/Fx/Sparks.prefab"];
    let names = ["godot/fx/sparks", "unity/assets/fx/sparks"];
    let originals = files.map(|file| inspect(&format!("games/{file}")));
    folder.run_line("check games").assert_succeeds();
    folder.run_line("import games --out toml").assert_succeeds();
    folder.run_line("pack games --out games.emberpack").assert_succeeds();

    std::fs::remove_dir_all(folder.join("games")).unwrap();
    for (name, original) in names.iter().zip(originals) {
        assert_eq!(original.len(), 12, "{name}");
        assert_eq!(inspect(&format!("toml/{name}.toml")), original, "{name}");
        assert_eq!(inspect(&format!("{name} --library games.emberpack")), original, "{name}");
    }
}

#[test]
fn an_effect_plays_under_a_path_of_300_bytes() {
    let folder = folder_of_projects();
    let name = format!("assets/{}sparks", "deep-folder/".repeat(24));
    folder.write(&format!("games/unity/{}.prefab", name.replace("assets", "Assets")), UNITY_PREFAB);
    assert!(Daemon::start(folder, &["--effects", "games/unity"]).without_log().can_spawn(&name));
}

#[test]
fn a_binary_prefab_fails_check_with_its_cause_and_does_not_keep_a_daemon_from_starting() {
    let folder = folder_of_projects();
    folder.write("games/unity/Assets/Old.prefab", b"\0\0\x01\x20\0\0\x10\0\0\0\0\x11\0\0\x10\0\0\0\0\x005.6.1f1\0");
    folder.run_line("check games/unity").assert_fails(1, &["Old.prefab", "binary"]);
    let daemon = Daemon::start(folder, &["--effects", "games/unity"]).without_log();
    assert!(daemon.can_spawn("assets/fx/sparks"));
}

#[cfg(feature = "viewer")]
#[test]
fn a_save_in_the_editor_changes_the_next_spawn() {
    let mut daemon = Daemon::start(folder_of_projects(), &["--effects", "games/godot"]);
    let log = Log::of(&mut daemon);
    let scene = super::game_samples::GODOT_SCENE.replace("amount = 12", "amount = 31");
    daemon.folder.write("games/godot/fx/sparks.tscn", scene);
    log.wait_for("reloaded");
    assert!(daemon.can_spawn("fx/sparks"));
    crate::harness::wait_until("31 particles", || daemon.metric("particles{stage=\"main\"}") == 31.0);
}

#[test]
fn a_save_elsewhere_in_the_project_reloads_the_folder_that_is_served() {
    let mut daemon = Daemon::start(folder_of_projects(), &["--effects", "games/unity/Assets/Fx"]);
    let log = Log::of(&mut daemon);
    daemon.folder.write("games/unity/Assets/Art/Spark.png", png([1, 2, 3, 4]));
    log.wait_for("reloaded");
    let additive = UNITY_MATERIAL.replace("fileID: 203", "fileID: 200");
    daemon.folder.write("games/unity/Assets/Art/Sparks.mat", additive);
    log.wait_for("reloaded");
}
