//! Files that release 0.1.0 made, and what it made of them. They are never made again: every later release must take
//! them as they are.

use serde_json::json;

use super::*;

const EFFECTS: [&str; 4] = ["jet", "shards", "trail", "wave"];

fn kept(name: &str) -> String {
    format!("{}/tests/kept/version-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_recording_of_an_earlier_simulation_verifies_whole_without_being_simulated_again() {
    let folder = folder_with(&[]);
    let verify = ["recording", "verify", &kept("animated.mcap"), "--effects", &kept("effects")];
    let report = &run(folder.path(), &[&verify[..], &["--json"]].concat()).json()[0];
    let found = json!([report["ok"], report["ticks"], report["same_simulation"], report["simulated_ticks"]]);
    assert_eq!(found, json!([true, 98, false, 0]));
    assert!(run(folder.path(), &verify).out.contains("cannot be simulated again"));
}

#[test]
fn a_part_of_an_earlier_recording_has_todays_format_and_still_names_its_simulation() {
    let folder = folder_with(&[]);
    let cut = run(folder.path(), &["recording", "cut", &kept("animated.mcap"), "--from", "look", "-o", "part.mcap"]);
    assert_eq!(cut.status, 0, "{cut:?}");
    let info = &run(folder.path(), &["recording", "info", "part.mcap", "--json"]).json()[0];
    assert_eq!(json!([info["version"], info["simulation"]]), json!([2, 1]));
    assert_eq!(run(folder.path(), &["recording", "verify", "part.mcap"]).status, 0);
}

#[test]
#[cfg(feature = "viewer")]
fn earlier_rings_strips_and_free_quads_replay_to_the_picture_that_they_gave() {
    let folder = folder_with(&[]);
    let shot =
        "--headless --paused --from look --size 320x180 --bloom 0 --look-at 0,2,0 --distance 6 --yaw 0 --pitch 10";
    let mut replay = emberline(folder.path(), &["replay", &kept("animated.mcap"), "--screenshot", "now.png"]);
    let replayed = Ran::of(replay.args(shot.split(' ')).spawn().unwrap(), "");
    assert_eq!(replayed.status, 0, "{replayed:?}");

    let then = image::open(kept("animated.png")).unwrap().into_rgb8();
    let now = image::open(folder.path().join("now.png")).unwrap().into_rgb8();
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| std::iter::zip(a.0, b.0).any(|(a, b)| a.abs_diff(b) > 24);
    let differing = then.pixels().zip(now.pixels()).filter(differs).count();
    // Adapters differ at edges. The smallest of the three effects covers some 600 pixels.
    assert!(differing < 200, "{differing} pixels differ");
}

/// These effects draw no random numbers, so each particle must be where it was, within two streams' errors.
#[test]
fn earlier_effect_files_play_with_the_same_meaning() {
    let folder = folder_with(&[]);
    let is_like = |then: &Value, now: &Value| {
        let is_near = |key: &str, tolerance: f64| {
            let pairs = std::iter::zip(then[key].as_array().unwrap(), now[key].as_array().unwrap());
            pairs.map(|(a, b)| a.as_f64().unwrap() - b.as_f64().unwrap()).all(|miss| miss.abs() <= tolerance)
        };
        let is_same_place = then["frame"] == now["frame"] && then["node"] == now["node"] && is_near("position", 0.016);
        is_same_place && is_near("scale", 0.05) && is_near("color", 4.0 / 255.0)
    };
    for name in EFFECTS {
        let file = kept(&format!("effects/{name}.toml"));
        let particles = run(folder.path(), &["inspect", &file, "--frames", "20,50"]).json();
        let earlier = std::fs::read_to_string(kept(&format!("{name}.jsonl"))).unwrap();
        assert_eq!(particles.len(), earlier.lines().count(), "{name}");
        for line in earlier.lines() {
            let then = serde_json::from_str(line).unwrap();
            assert!(particles.iter().any(|now| is_like(&then, now)), "{name} had {line}, and has {particles:?}");
        }
    }
}

#[test]
fn an_earlier_pack_is_checked_and_served() {
    let served = serve_in(folder_with(&[]), &["--effects", &kept("effects.emberpack")]);
    assert_eq!(run(served.folder.path(), &["check", &kept("effects.emberpack")]).status, 0);
    let spawns = EFFECTS.map(|name| format!("{}\n", json!({ "spawn": { "effect": name } })));
    let sent = served.send(&spawns.concat());
    assert_eq!(sent.status, 0, "{sent:?}");
}

#[test]
fn an_earlier_configuration_is_accepted_with_its_values() {
    let settings = &run(folder_with(&[]).path(), &["config", "--config", &kept("config.toml"), "--json"]).json()[0];
    let found = json!([settings["delay_seconds"], settings["http_hosts"], settings["limits"]["particles_max"]]);
    assert_eq!(found, json!([2.0, ["effects.example"], 4_000_000]));
}
