//! Files that release 0.1.0 made, and what it made of them. They are never made again: every later release must take
//! them as they are.

use std::iter::zip;

use serde_json::{Value, json};

use crate::harness::{Daemon, Folder};

const EFFECTS: [&str; 4] = ["jet", "shards", "trail", "wave"];

/// The path of one of the kept files.
fn kept(name: &str) -> String {
    format!("{}/tests/kept/version-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_recording_of_an_earlier_simulation_verifies_whole_without_being_simulated_again() {
    let folder = Folder::empty();
    let verify = ["recording", "verify", &kept("animated.mcap"), "--effects", &kept("effects")];
    let report = folder.run(&[&verify[..], &["--json"]].concat()).json();
    assert_eq!(report["ok"], true);
    assert_eq!(report["ticks"], 98);
    assert_eq!(report["same_simulation"], false);
    assert_eq!(report["simulated_ticks"], 0);
    assert!(folder.run(&verify).stdout.contains("cannot be simulated again"));
}

#[test]
fn a_part_of_an_earlier_recording_has_todays_format_and_still_names_its_simulation() {
    let folder = Folder::empty();
    folder.run(&["recording", "cut", &kept("animated.mcap"), "--from", "look", "-o", "part.mcap"]).assert_succeeds();
    let info = folder.run_line("recording info part.mcap --json").json();
    assert_eq!(info["version"], 2);
    assert_eq!(info["simulation"], 1);
    folder.run_line("recording verify part.mcap").assert_succeeds();
}

#[test]
#[cfg(feature = "viewer")]
fn earlier_rings_strips_and_free_quads_replay_to_the_picture_that_they_gave() {
    let folder = Folder::empty();
    let flags =
        "--headless --paused --from look --size 320x180 --bloom 0 --look-at 0,2,0 --distance 6 --yaw 0 --pitch 10";
    let mut replay = folder.command(&["replay", &kept("animated.mcap"), "--screenshot", "now.png"]);
    crate::harness::Finished::of(replay.args(flags.split(' '))).assert_succeeds();

    let then = image::open(kept("animated.png")).unwrap().into_rgb8();
    let now = image::open(folder.join("now.png")).unwrap().into_rgb8();
    let differ = |then: [u8; 3], now: [u8; 3]| zip(then, now).any(|(then, now)| then.abs_diff(now) > 24);
    let differing = zip(then.pixels(), now.pixels()).filter(|(then, now)| differ(then.0, now.0)).count();
    // Adapters differ at edges. The smallest of the three effects covers some 600 pixels.
    assert!(differing < 200, "{differing} pixels differ");
}

/// Whether two lines of `inspect` show the same particle, within the errors of two streams.
fn is_same_particle(then: &Value, now: &Value) -> bool {
    let is_near = |key: &str, tolerance: f64| {
        let mut pairs = zip(then[key].as_array().unwrap(), now[key].as_array().unwrap());
        pairs.all(|(then, now)| (then.as_f64().unwrap() - now.as_f64().unwrap()).abs() <= tolerance)
    };
    then["frame"] == now["frame"]
        && then["node"] == now["node"]
        && is_near("position", 0.016)
        && is_near("scale", 0.05)
        && is_near("color", 4.0 / 255.0)
}

/// These effects draw no random numbers, so each particle must be where it was.
#[test]
fn earlier_effect_files_play_with_the_same_meaning() {
    let folder = Folder::empty();
    for name in EFFECTS {
        let file = kept(&format!("effects/{name}.toml"));
        let particles = folder.run(&["inspect", &file, "--frames", "20,50"]).json_lines();
        let earlier = std::fs::read_to_string(kept(&format!("{name}.jsonl"))).unwrap();
        assert_eq!(particles.len(), earlier.lines().count(), "{name}");
        for line in earlier.lines() {
            let then = serde_json::from_str(line).unwrap();
            let is_found = particles.iter().any(|now| is_same_particle(&then, now));
            assert!(is_found, "{name} had {line}, and has {particles:?}");
        }
    }
}

#[test]
fn an_earlier_pack_is_checked_and_served() {
    let pack = kept("effects.emberpack");
    let daemon = Daemon::start(Folder::empty(), &["--effects", &pack]);
    daemon.folder.run(&["check", &pack]).assert_succeeds();
    let spawns = EFFECTS.map(|name| format!("{}\n", json!({ "spawn": { "effect": name } })));
    daemon.send(&spawns.concat()).assert_succeeds();
}

#[test]
fn an_earlier_configuration_is_accepted_with_its_values() {
    let settings = Folder::empty().run(&["config", "--config", &kept("config.toml"), "--json"]).json();
    assert_eq!(settings["delay_seconds"], json!(2.0));
    assert_eq!(settings["http_hosts"], json!(["effects.example"]));
    assert_eq!(settings["limits"]["particles_max"], 4_000_000);
}
