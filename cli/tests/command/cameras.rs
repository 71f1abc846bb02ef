//! The flags that aim a camera, and the variable that chooses a GPU.

use std::path::Path;

use crate::harness::{Daemon, Finished, Folder};

/// A red square that is 1 m above its owner, where a following camera looks.
const BEACON: &str = "version = 1\n[[emitter]]\nspace = 'anchored'\nemit.burst = 1
    birth = { life = 600, size = 2 }\ndraw = { texture = 'solid', unlit = true, color = '#ff0000', depth_test = false }";

/// Whether the middle of a picture is red.
fn shows_beacon(picture: &Path) -> bool {
    let picture = image::open(picture).unwrap().into_rgb8();
    let [red, green, _] = picture.get_pixel(picture.width() / 2, picture.height() / 2).0;
    red > 200 && green < 60
}

#[test]
fn a_view_and_an_export_follow_an_owner_from_the_distance_given() {
    let folder = Folder::with(&[("beacon.toml", BEACON)]);
    let mut daemon = Daemon::start(folder, &["--effects", "beacon.toml", "--record", "matches"]);
    // The second beacon would draw a fitted camera away, and neither command asks for its layer.
    let events = r#"{"spawn": {"id": 7, "effect": "beacon", "position": [40, 3, 0]}}
                    {"spawn": {"id": 8, "effect": "beacon", "position": [-40, 3, 0], "layer": 2}}
                    {"marker": {"label": "lit"}}"#;
    daemon.send(events).assert_succeeds();

    let folder = &daemon.folder;
    let camera = "--follow 7 --distance 6 --size 64x36";
    let view = format!("view {} --headless --seconds 1 --screenshot view.png {camera}", daemon.url);
    folder.run_line(&view).assert_succeeds();
    assert!(shows_beacon(&folder.join("view.png")));

    daemon.process.stop_with("TERM");
    std::fs::rename(&folder.list("matches")[0], folder.join("a.mcap")).unwrap();
    let export = "recording export a.mcap --from lit+0.1 --to lit+0.2";
    folder.run_line(&format!("{export} {camera} --out frames")).assert_succeeds();
    assert!(shows_beacon(&folder.join("frames/000000.png")));
    folder
        .run_line(&format!("{export} --follow 8 --size 64x36 --out none"))
        .assert_fails(1, &["owner 8 shows nothing"]);
}

#[test]
fn an_adapter_name_that_matches_nothing_is_an_error_that_lists_the_adapters() {
    let folder = Folder::empty();
    let mut command = folder.command(&["preview", "sparks", "--frame", "1"]);
    let preview = Finished::of(command.env("WGPU_ADAPTER_NAME", "no such card"));
    let adapter = emberline_viewer::Gpu::headless().unwrap().name();
    preview.assert_fails(1, &["\"no such card\"", &adapter]);
}
