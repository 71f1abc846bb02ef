//! The flags that aim a camera, and those that choose a GPU.

use std::path::Path;

use crate::{Ran, emberline, folder_with, run, serve_in};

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
    let mut served = serve_in(folder_with(&[("beacon.toml", BEACON)]), &["--effects", "beacon.toml", "--record", "r"]);
    // The other draws a fitted camera away, and its layer is asked for by neither command.
    let spawned = served.send(
        r#"{"spawn": {"id": 7, "effect": "beacon", "position": [40, 3, 0]}}
           {"spawn": {"id": 8, "effect": "beacon", "position": [-40, 3, 0], "layer": 2}}
           {"marker": {"label": "lit"}}"#,
    );
    assert_eq!(spawned.status, 0);
    let folder = served.folder.path().to_owned();
    let camera = ["--follow", "7", "--distance", "6", "--size", "64x36"];
    let view = ["view", &served.url, "--headless", "--seconds", "1", "--screenshot", "view.png"];
    assert_eq!(run(&folder, &[&view[..], &camera].concat()).status, 0);
    assert!(shows_beacon(&folder.join("view.png")));

    served.daemon.signal("TERM");
    let recording = folder.join("r").read_dir().unwrap().next().unwrap().unwrap().path();
    let export = ["recording", "export", recording.to_str().unwrap(), "--from", "lit+0.1", "--to", "lit+0.2"];
    assert_eq!(run(&folder, &[&export[..], &camera, &["--out", "frames"]].concat()).status, 0);
    assert!(shows_beacon(&folder.join("frames/000000.png")));
    run(&folder, &[&export[..], &["--follow", "8", "--size", "64x36", "--out", "none"]].concat())
        .assert_fails(1, &["owner 8 shows nothing"]);
}

#[test]
fn an_adapter_name_that_matches_nothing_is_an_error_that_lists_the_adapters() {
    let folder = folder_with(&[]);
    let mut preview = emberline(folder.path(), &["preview", "sparks", "--frame", "1"]);
    let ran = Ran::of(preview.env("WGPU_ADAPTER_NAME", "no such card").spawn().unwrap(), "");
    let adapter = emberline_viewer::Gpu::headless().unwrap().name();
    ran.assert_fails(1, &["\"no such card\"", &adapter]);
}
