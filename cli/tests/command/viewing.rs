use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{EXAMPLE, Ran, Running, emberline, folder_with, run, serve, virtual_display};

#[track_caller]
fn assert_shows_particles(summary: &Value) {
    for key in ["frames", "bytes", "particles", "draws", "draw_calls"] {
        assert!(summary[key].as_u64().unwrap() > 0, "{summary}");
    }
    assert_eq!(summary["tripwires"], 0, "{summary}");
    assert!(summary["resyncs"].is_u64());
}

/// The backdrop has nothing this bright, so these pixels are effects.
#[track_caller]
fn assert_lit(screenshot: &Path) {
    let picture = image::open(screenshot).unwrap().into_rgb8();
    let bright = picture.pixels().filter(|pixel| pixel.0.iter().any(|&level| level > 200)).count();
    assert!(bright > picture.pixels().len() / 1000, "only {bright} pixels are bright");
}

#[test]
fn three_processes_play_the_example_lines() {
    let served = serve();
    let viewing = ["view", &served.url, "--headless", "--json", "--size", "320x180"];
    let mut viewer = Running(emberline(served.folder.path(), &viewing).spawn().unwrap());
    // The example lasts two seconds, so it waits until the viewer draws something that has no particles.
    assert_eq!(served.send("{\"spawn\": {\"id\": 9, \"effect\": \"marker\"}}").status, 0);
    let start = Instant::now();
    while served.metric("lane_draw_calls{stage=\"main\"}") == 0.0 {
        assert!(start.elapsed() < Duration::from_secs(60), "the viewer never reported a draw");
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(served.send(EXAMPLE).status, 0);
    assert_eq!(served.send("{\"close_stage\": {}}").status, 0);
    assert_shows_particles(&serde_json::from_str(&viewer.first_line()).unwrap());
    assert!(viewer.0.wait().unwrap().success());
}

#[test]
fn with_no_display_the_demo_saves_a_lit_scene_and_says_where() {
    let folder = folder_with(&[]);
    let demo = run(folder.path(), &["demo", "--size", "480x270", "--json"]);
    assert_shows_particles(&demo.json()[0]);
    assert!(demo.err.contains("saved a screenshot to") && demo.err.contains("emberline-demo.png"), "{demo:?}");
    assert_lit(&folder.path().join("emberline-demo.png"));
}

#[test]
fn with_no_display_the_viewer_says_how_to_run_without_one() {
    run(folder_with(&[]).path(), &["view", "emberline://127.0.0.1:9"]).assert_fails(1, &["--headless"]);
}

#[test]
fn a_preview_of_a_frame_is_lit_and_the_same_each_time() {
    let folder = folder_with(&[]);
    let pictures = ["a.png", "b.png"].map(|name| {
        assert_eq!(
            run(folder.path(), &["preview", "campfire", "--frame", "90", "--size", "300x300", "--screenshot", name])
                .status,
            0
        );
        std::fs::read(folder.path().join(name)).unwrap()
    });
    assert_lit(&folder.path().join("a.png"));
    assert!(pictures[0] == pictures[1]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn the_window_runs_under_a_virtual_display() {
    let ((mut xvfb, display), folder) = (virtual_display(), folder_with(&[]));
    let arguments =
        ["demo", "--seconds", "4", "--size", "480x270", "--path", "lane", "--screenshot", "window.png", "--json"];
    let demo = Ran::of(emberline(folder.path(), &arguments).env("DISPLAY", display).spawn().unwrap(), "");
    assert!(!demo.err.contains("without a window"), "{demo:?}");
    assert_shows_particles(&demo.json()[0]);
    assert_lit(&folder.path().join("window.png"));
    xvfb.signal("TERM");
}

#[test]
fn the_demo_has_every_family_within_twenty_seconds_and_no_tripwire() {
    let summary =
        run(folder_with(&[]).path(), &["demo", "--headless", "--json", "--seconds", "20", "--size", "160x90"])
            .json()
            .remove(0);
    let families = summary["families"].as_object().unwrap();
    let all = "batch beam closed-form foam footprint ground ground-effect heights model particles ribbon ring shadow water weather";
    assert_eq!(families.keys().map(String::as_str).collect::<Vec<_>>().join(" "), all);
    assert!(families.values().all(|count| count.as_u64() > Some(0)) && summary["cues"].as_u64() > Some(0), "{summary}");
    assert_shows_particles(&summary);
}

#[test]
fn a_preview_finds_what_a_script_creates_beside_its_file_and_prints_its_probes() {
    let combo = "version = 1\ndefault_script = 'go'\nscripts.go = [{ at = 0, create.effect = 'mark' }, { at = 0, create.effect = 'torch' }]";
    let folder = folder_with(&[("combo.toml", combo), ("mark.toml", "version = 1\n[[decal]]\ntype = 'ring'")]);
    let found =
        run(folder.path(), &["preview", "combo.toml", "--frame", "20", "--size", "64x64", "--probe", "census,trace"])
            .json()
            .remove(0);
    assert_eq!(
        ["ring", "particles"].map(|family| found["census"][family]["drawn"].as_u64()),
        [Some(1), Some(2)],
        "{found}"
    );
    assert_eq!(found["trace"]["recorded"], 4);
}

#[test]
fn viewing_a_recordings_file_suggests_replay() {
    run(folder_with(&[]).path(), &["view", "match.mcap"]).assert_fails(2, &["emberline replay match.mcap"]);
}

#[test]
fn a_second_visit_downloads_nothing_and_a_cache_that_cannot_be_written_is_one_warning() {
    let served = serve();
    assert_eq!(served.send("{\"spawn\": {\"id\": 1, \"effect\": \"campfire\"}}").status, 0);
    let view = |more: &[&str]| {
        let viewing = ["view", &served.url, "--headless", "--json", "--size", "64x64", "--seconds", "2"];
        let ran = run(served.folder.path(), &[&viewing, more].concat());
        (ran.json()[0]["asset_bytes"].as_u64().unwrap() > 0, ran.err.matches("not being cached").count())
    };
    std::fs::write(served.folder.path().join("file"), "").unwrap();
    let visits = [view(&[]), view(&[]), view(&["--no-cache"]), view(&["--cache-dir", "file/assets"])];
    assert_eq!(visits, [(true, 0), (false, 0), (true, 0), (true, 1)]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn a_preview_reloads_what_is_saved_and_outlasts_a_broken_edit() {
    let effect = |rate: &str| format!("version = 1\n[[emitter]]\nemit.rate = {rate}\ndraw.texture = 'art/paint.png'");
    let ((_xvfb, display), folder) = (virtual_display(), folder_with(&[("fx.toml", &effect("9")), ("art/notes", "")]));
    let paint =
        |level| image::RgbaImage::from_pixel(2, 2, image::Rgba([level; 4])).save(folder.path().join("art/paint.png"));
    // As editors do that rename a new file into place.
    let save = |text: &str| {
        std::fs::write(folder.path().join(".fx.swap"), text).unwrap();
        std::fs::rename(folder.path().join(".fx.swap"), folder.path().join("fx.toml")).unwrap();
    };
    paint(255).unwrap();
    let mut command = emberline(folder.path(), &["preview", "fx.toml", "--size", "64x64"]);
    let mut preview = Running(command.env("DISPLAY", display).spawn().unwrap());
    let mut log = std::io::BufRead::lines(std::io::BufReader::new(preview.0.stderr.take().unwrap()));
    let mut logs = |text: &str| assert!(log.any(|line| line.unwrap().contains(text)), "it never said {text:?}");
    logs("drawing with");
    save(&effect("'many'"));
    logs("fx.toml:3");
    save(&effect("20"));
    logs("reloaded fx");
    paint(128).unwrap();
    logs("reloaded fx");
    assert_eq!(preview.signal("TERM"), Some(0));
}

#[test]
fn preview_lifts_a_centred_model_onto_the_floor() {
    let gltf = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "doubleSided": true }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "corners.bin", "byteLength": 36 }],
    });
    let folder = folder_with(&[("centred.gltf", &gltf.to_string())]);
    let corners = [-2., -2., 0., 2., -2., 0., 0., 2., 0.].map(f32::to_le_bytes).concat();
    std::fs::write(folder.path().join("corners.bin"), corners).unwrap();
    let picture = |more: &[&str]| {
        let preview = ["preview", "centred.gltf", "--size", "160x90", "--frame", "0", "--screenshot", "shot.png"];
        assert_eq!(run(folder.path(), &[&preview, more].concat()).status, 0);
        std::fs::read(folder.path().join("shot.png")).unwrap()
    };
    let by_default = picture(&[]);
    assert!(by_default == picture(&["--height", "2"]) && by_default != picture(&["--height", "0"]));
}
