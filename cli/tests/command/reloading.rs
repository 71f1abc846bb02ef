//! A daemon follows the paths of its effects, whatever happens to them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::harness::{Daemon, Folder, wait_until};

const EFFECT: &str = "version = 1\n[[emitter]]\nemit.burst = 1";

#[track_caller]
fn wait_for_effect(daemon: &Daemon, effect: &str) {
    wait_until(&format!("the effect {effect}"), || daemon.can_spawn(effect));
}

/// Points a link elsewhere in one step, as a deployment does.
fn repoint_link(link: &Path, target: &str) {
    let new_link = link.with_extension("new");
    symlink(target, &new_link).unwrap();
    fs::rename(new_link, link).unwrap();
}

#[test]
fn saves_still_reload_after_the_folder_was_moved_away_removed_or_made_a_link() {
    let daemon = Daemon::start(Folder::with(&[("fx/first.toml", EFFECT)]), &["--effects", "fx"]).without_log();
    let folder = &daemon.folder;
    let watched = folder.join("fx");

    folder.write("next/moved.toml", EFFECT);
    fs::rename(&watched, folder.join("old")).unwrap();
    fs::rename(folder.join("next"), &watched).unwrap();
    wait_for_effect(&daemon, "moved");
    assert!(!daemon.can_spawn("first"));
    folder.write("fx/saved-after-move.toml", EFFECT);
    wait_for_effect(&daemon, "saved-after-move");

    fs::remove_dir_all(&watched).unwrap();
    folder.write("fx/remade.toml", EFFECT);
    wait_for_effect(&daemon, "remade");

    fs::remove_dir_all(&watched).unwrap();
    for release in ["one", "two"] {
        folder.write(&format!("{release}/{release}.toml"), EFFECT);
        repoint_link(&watched, release);
        wait_for_effect(&daemon, release);
        folder.write(&format!("{release}/deep/{release}.toml"), EFFECT);
        wait_for_effect(&daemon, &format!("deep/{release}"));
    }
}

#[test]
fn a_pack_reloads_when_its_link_is_pointed_elsewhere_and_when_it_is_copied_over() {
    let folder = Folder::empty();
    for name in ["one", "two", "three"] {
        folder.write(&format!("{name}/{name}.toml"), EFFECT);
        folder.run_line(&format!("pack {name} --out releases/{name}/fx.emberpack")).assert_succeeds();
    }
    symlink("releases/one", folder.join("current")).unwrap();
    let daemon = Daemon::start(folder, &["--effects", "current/fx.emberpack"]).without_log();
    let folder = &daemon.folder;

    repoint_link(&folder.join("current"), "releases/two");
    wait_for_effect(&daemon, "two");
    fs::copy(folder.join("releases/three/fx.emberpack"), folder.join("current/fx.emberpack")).unwrap();
    wait_for_effect(&daemon, "three");
}

#[test]
fn a_spawn_that_met_a_copy_of_the_same_pack_works_once_the_copy_is_done() {
    let folder = Folder::with(&[("fx/fire.toml", EFFECT)]);
    folder.run_line("pack fx --out fx.emberpack").assert_succeeds();
    let pack = folder.read("fx.emberpack");
    let daemon = Daemon::start(folder, &["--effects", "fx.emberpack"]).without_log();

    // A copy starts by emptying the file.
    daemon.folder.write("fx.emberpack", "");
    daemon.send(r#"{"spawn": {"effect": "fire"}}"#).assert_fails(1, &["overwritten"]);
    daemon.folder.write("fx.emberpack", pack);
    wait_for_effect(&daemon, "fire");
}
