//! A daemon follows the paths of its effects, whatever happens to them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::{Served, folder_with, run, serve_in, wait_until};

const EFFECT: &str = "version = 1\n[[emitter]]\nemit.burst = 1";

fn can_spawn(served: &Served, effect: &str) -> bool {
    served.send(&format!(r#"{{"spawn": {{"effect": "{effect}"}}}}"#)).status == 0
}

#[track_caller]
fn wait_for(served: &Served, effect: &str) {
    wait_until(&format!("the effect {effect}"), || can_spawn(served, effect));
}

/// Makes a folder with one effect, if need be, or adds one.
fn save(folder: &Path, effect: &str) {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join(format!("{effect}.toml")), EFFECT).unwrap();
}

/// Points a link elsewhere in one step, as a deployment does.
fn turn_link(link: &Path, target: &str) {
    let turned = link.with_extension("turned");
    symlink(target, &turned).unwrap();
    fs::rename(turned, link).unwrap();
}

#[test]
fn saves_still_reload_after_the_folder_was_moved_away_removed_or_made_a_link() {
    let served = serve_in(folder_with(&[("fx/first.toml", EFFECT)]), &["--effects", "fx"]).without_log();
    let root = served.folder.path();
    let fx = root.join("fx");

    save(&root.join("next"), "moved");
    fs::rename(&fx, root.join("old")).unwrap();
    fs::rename(root.join("next"), &fx).unwrap();
    wait_for(&served, "moved");
    assert!(!can_spawn(&served, "first"));
    save(&fx, "saved-after-move");
    wait_for(&served, "saved-after-move");

    fs::remove_dir_all(&fx).unwrap();
    save(&fx, "remade");
    wait_for(&served, "remade");

    fs::remove_dir_all(&fx).unwrap();
    for release in ["one", "two"] {
        save(&root.join(release), release);
        turn_link(&fx, release);
        wait_for(&served, release);
        save(&root.join(release).join("deep"), release);
        wait_for(&served, &format!("deep/{release}"));
    }
}

#[test]
fn a_pack_reloads_when_its_link_is_turned_and_when_it_is_copied_over() {
    let folder = folder_with(&[]);
    let root = folder.path().to_owned();
    for name in ["one", "two", "three"] {
        save(&root.join(name), name);
        assert_eq!(run(&root, &["pack", name, "--out", &format!("releases/{name}/fx.emberpack")]).status, 0);
    }
    symlink("releases/one", root.join("current")).unwrap();
    let served = serve_in(folder, &["--effects", "current/fx.emberpack"]).without_log();

    turn_link(&root.join("current"), "releases/two");
    wait_for(&served, "two");
    fs::copy(root.join("releases/three/fx.emberpack"), root.join("current/fx.emberpack")).unwrap();
    wait_for(&served, "three");
}

#[test]
fn a_spawn_that_met_a_copy_of_the_same_pack_works_once_the_copy_is_done() {
    let folder = folder_with(&[("fx/fire.toml", EFFECT)]);
    let pack = folder.path().join("fx.emberpack");
    assert_eq!(run(folder.path(), &["pack", "fx", "--out", "fx.emberpack"]).status, 0);
    let content = fs::read(&pack).unwrap();
    let served = serve_in(folder, &["--effects", "fx.emberpack"]).without_log();

    fs::write(&pack, "").unwrap();
    served.send(r#"{"spawn": {"effect": "fire"}}"#).assert_fails(1, &["overwritten"]);
    fs::write(&pack, content).unwrap();
    wait_for(&served, "fire");
}
