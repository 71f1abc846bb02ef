//! The commands that draw: `view`, `demo` and `preview`.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Background, Daemon, EXAMPLE_EVENTS, Finished, Folder, VirtualDisplay, wait_at_most};

#[track_caller]
fn assert_shows_particles(summary: &Value) {
    for key in ["frames", "bytes", "particles", "draws", "draw_calls"] {
        assert!(summary[key].as_u64().unwrap() > 0, "{summary}");
    }
    assert_eq!(summary["tripwires"], 0, "{summary}");
    assert!(summary["resyncs"].is_u64());
}

/// Asserts that a thousandth of a picture is bright. The backdrop has nothing so bright, so those pixels are effects.
#[track_caller]
fn assert_lit(screenshot: &Path) {
    let picture = image::open(screenshot).unwrap().into_rgb8();
    let bright = picture.pixels().filter(|pixel| pixel.0.iter().any(|&level| level > 200)).count();
    assert!(bright > picture.pixels().len() / 1000, "only {bright} pixels are bright");
}

#[test]
fn three_processes_play_the_example_lines() {
    let daemon = Daemon::plain();
    let mut command = daemon.folder.command(&["view", &daemon.url, "--headless", "--json", "--size", "320x180"]);
    let mut viewer = Background::start(&mut command);
    // The example lasts two seconds, so it waits until the viewer draws something that has no particles.
    daemon.send(r#"{"spawn": {"id": 9, "effect": "marker"}}"#).assert_succeeds();
    let has_drawn = || daemon.metric("lane_draw_calls{stage=\"main\"}") != 0.0;
    wait_at_most(Duration::from_secs(60), "the viewer to report a draw", has_drawn);

    daemon.send(EXAMPLE_EVENTS).assert_succeeds();
    daemon.send(r#"{"close_stage": {}}"#).assert_succeeds();
    assert_shows_particles(&serde_json::from_str(&viewer.first_line()).unwrap());
    assert!(viewer.child.wait().unwrap().success());
}

#[test]
fn with_no_display_the_demo_saves_a_lit_scene_and_says_where() {
    let folder = Folder::empty();
    let demo = folder.run_line("demo --size 480x270 --json");
    assert_shows_particles(&demo.json());
    assert!(demo.stderr.contains("saved a screenshot to"), "{demo:?}");
    assert!(demo.stderr.contains("emberline-demo.png"), "{demo:?}");
    assert_lit(&folder.join("emberline-demo.png"));
}

#[test]
fn with_no_display_the_viewer_says_how_to_run_without_one() {
    Folder::empty().run_line("view emberline://127.0.0.1:9").assert_fails(1, &["--headless"]);
}

#[test]
fn a_preview_of_a_frame_is_lit_and_the_same_each_time() {
    let folder = Folder::empty();
    for name in ["a.png", "b.png"] {
        folder.run_line(&format!("preview campfire --frame 90 --size 300x300 --screenshot {name}")).assert_succeeds();
    }
    assert_lit(&folder.join("a.png"));
    assert!(folder.read("a.png") == folder.read("b.png"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn the_window_runs_under_a_virtual_display() {
    let mut display = VirtualDisplay::start();
    let folder = Folder::empty();
    let arguments =
        ["demo", "--seconds", "4", "--size", "480x270", "--path", "lane", "--screenshot", "window.png", "--json"];
    let demo = Finished::of(folder.command(&arguments).env("DISPLAY", &display.name));
    assert!(!demo.stderr.contains("without a window"), "{demo:?}");
    assert_shows_particles(&demo.json());
    assert_lit(&folder.join("window.png"));
    display.server.stop_with("TERM");
}

#[test]
fn the_demo_has_every_family_within_twenty_seconds_and_no_tripwire() {
    const ALL_FAMILIES: &str = "batch beam closed-form foam footprint ground ground-effect heights light model \
                                particles ribbon ring shadow water weather";
    let summary = Folder::empty().run_line("demo --headless --json --seconds 20 --size 160x90").json();
    let families = summary["families"].as_object().unwrap();
    let names: Vec<_> = families.keys().map(String::as_str).collect();
    assert_eq!(names.join(" "), ALL_FAMILIES);
    assert!(families.values().all(|count| count.as_u64() > Some(0)), "{summary}");
    assert!(summary["cues"].as_u64() > Some(0), "{summary}");
    assert_shows_particles(&summary);
}

#[test]
fn a_preview_finds_what_a_script_creates_beside_its_file_and_prints_its_probes() {
    let combo = "version = 1\ndefault_script = 'go'\n\
                 scripts.go = [{ at = 0, create.effect = 'mark' }, { at = 0, create.effect = 'torch' }]";
    let folder = Folder::with(&[("combo.toml", combo), ("mark.toml", "version = 1\n[[decal]]\ntype = 'ring'")]);
    let findings = folder.run_line("preview combo.toml --frame 20 --size 64x64 --probe census,trace").json();
    assert_eq!(findings["census"]["ring"]["drawn"], 1, "{findings}");
    assert_eq!(findings["census"]["particles"]["drawn"], 2, "{findings}");
    assert_eq!(findings["trace"]["recorded"], 4);
}

#[test]
fn viewing_a_recordings_file_suggests_replay() {
    Folder::empty().run_line("view match.mcap").assert_fails(2, &["emberline replay match.mcap"]);
}

/// What one run of the viewer did about its cache.
#[derive(Debug, PartialEq)]
struct Visit {
    downloaded_assets: bool,
    cache_warnings: usize,
}

#[test]
fn a_second_visit_downloads_nothing_and_a_cache_that_cannot_be_written_is_one_warning() {
    let daemon = Daemon::plain();
    daemon.send(r#"{"spawn": {"id": 1, "effect": "campfire"}}"#).assert_succeeds();
    let visit = |flags: &str| {
        let line = format!("view {} --headless --json --size 64x64 --seconds 2 {flags}", daemon.url);
        let view = daemon.folder.run_line(&line);
        Visit {
            downloaded_assets: view.json()["asset_bytes"].as_u64().unwrap() > 0,
            cache_warnings: view.stderr.matches("not being cached").count(),
        }
    };
    assert_eq!(visit(""), Visit { downloaded_assets: true, cache_warnings: 0 });
    assert_eq!(visit(""), Visit { downloaded_assets: false, cache_warnings: 0 });
    assert_eq!(visit("--no-cache"), Visit { downloaded_assets: true, cache_warnings: 0 });

    // No folder can be made under a file.
    daemon.folder.write("file", "");
    assert_eq!(visit("--cache-dir file/assets"), Visit { downloaded_assets: true, cache_warnings: 1 });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn a_preview_reloads_what_is_saved_and_outlasts_a_broken_edit() {
    let effect_with_rate =
        |rate: &str| format!("version = 1\n[[emitter]]\nemit.rate = {rate}\ndraw.texture = 'art/paint.png'");
    let display = VirtualDisplay::start();
    let folder = Folder::with(&[("fx.toml", &effect_with_rate("9")), ("art/notes", "")]);
    let paint_texture = |level| {
        image::RgbaImage::from_pixel(2, 2, image::Rgba([level; 4])).save(folder.join("art/paint.png")).unwrap();
    };
    // It saves as editors do that rename a new file into place.
    let save_effect = |text: String| {
        folder.write(".fx.swap", text);
        std::fs::rename(folder.join(".fx.swap"), folder.join("fx.toml")).unwrap();
    };
    paint_texture(255);

    let mut command = folder.command(&["preview", "fx.toml", "--size", "64x64"]);
    let mut preview = Background::start(command.env("DISPLAY", &display.name));
    let mut log = preview.log_lines();
    let mut wait_for_log = |text: &str| assert!(log.any(|line| line.unwrap().contains(text)), "it never said {text:?}");
    wait_for_log("drawing with");
    save_effect(effect_with_rate("'many'"));
    wait_for_log("fx.toml:3");
    save_effect(effect_with_rate("20"));
    wait_for_log("reloaded fx");
    paint_texture(128);
    wait_for_log("reloaded fx");
    assert_eq!(preview.stop_with("TERM"), Some(0));
}

#[test]
fn preview_lifts_a_centred_model_onto_the_floor() {
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "doubleSided": true }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "corners.bin", "byteLength": 36 }],
    });
    let folder = Folder::with(&[("centred.gltf", &gltf.to_string())]);
    // One triangle, which reaches 2 m below its origin.
    let corners = [-2., -2., 0., 2., -2., 0., 0., 2., 0.];
    folder.write("corners.bin", corners.map(f32::to_le_bytes).concat());
    let picture = |flags: &str| {
        let line = format!("preview centred.gltf --size 160x90 --frame 0 --screenshot shot.png {flags}");
        folder.run_line(&line).assert_succeeds();
        folder.read("shot.png")
    };
    let by_default = picture("");
    assert!(by_default == picture("--height 2"));
    assert!(by_default != picture("--height 0"));
}
