//! A match with sounds, words and questions of sight, from `send` to a video.

use std::process::Command;

use emberline_sounds::encode_wav;

use super::fixture::{RECORDING_FLAGS, only_recording, run_tool};
use crate::harness::{Daemon, Folder, wait_until};

const SAMPLE_RATE: u32 = 48_000;
const FPS: u32 = 30;

/// A white square that fills the picture for a tenth of a second.
const FLASH: &str = "version = 1
[[emitter]]
emit.burst = 1
birth = { life = 0.1, speed = 0, size = 20 }
draw = { texture = 'solid', unlit = true, depth_test = false }";
/// Two flashes with their sounds. The script keeps the stage's time, however busy the machine is.
const BANGS: &str = "version = 1
default_script = 'bangs'
scripts.bangs = [
  { at = 0.5, create.effect = 'flash' },
  { at = 0.5, sound.name = 'beep.wav' },
  { at = 1.25, create.effect = 'flash' },
  { at = 1.25, sound.name = 'beep.ogg' },
]";
/// The match is over this many ticks after its last event.
const MATCH_TICKS: f64 = 120.0;

const MATCH: &str = r#"{"spawn": {"id": 1, "effect": "name", "position": [0, -500, 0], "text": "Rook"}}
{"set_text": {"id": 1, "text": "Wren"}}
{"set_tint": {"id": 1, "tint": [1, 0, 0, 1]}}
{"sightline": {"id": 1, "from": [0, 0, 5], "to": [0, 0, 50]}}
{"remove_sightline": {"id": 1}}
{"sound": {"name": "beep.ogg"}}
{"spawn": {"effect": "bangs"}}
{"sight": {"from": [0, 0, 5], "to": [0, 0, -5]}}"#;

/// A folder that holds the match as `a.mcap`, and no library.
fn recorded_highlight() -> Folder {
    let folder =
        Folder::with(&[("fx/flash.toml", FLASH), ("fx/bangs.toml", BANGS), ("fx/name.toml", "version = 1\n[[text]]")]);
    let beep: Vec<_> = (0..SAMPLE_RATE / 10).map(|number| 0.5 * (number as f32 * 0.1).sin()).collect();
    folder.write("fx/beep.wav", encode_wav(SAMPLE_RATE, 1, &beep));
    let to_ogg = ["-v", "error", "-i", "fx/beep.wav", "-ac", "2", "fx/beep.ogg"];
    assert!(Command::new("ffmpeg").current_dir(folder.path()).args(to_ogg).status().unwrap().success());

    let mut daemon = Daemon::start(folder, &RECORDING_FLAGS);
    let answer = daemon.send(MATCH).json_lines().pop().unwrap();
    assert_eq!((answer["kind"].as_str(), answer["transmittance"].as_f64()), (Some("sight"), Some(1.0)));
    let last_tick = answer["tick"].as_f64().unwrap() + MATCH_TICKS;
    wait_until("the end of the match", || daemon.metric(r#"ticks_total{stage="main"}"#) >= last_tick);

    daemon.process.stop_with("TERM");
    std::fs::rename(daemon.folder.join(&only_recording(&daemon)), daemon.folder.join("a.mcap")).unwrap();
    std::fs::remove_dir_all(daemon.folder.join("fx")).unwrap();
    daemon.folder
}

/// Decodes one stream of a video to a byte for each of its pictures or samples.
fn decode(folder: &Folder, video: &str, options: &str) -> Vec<u8> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-i"]).arg(folder.join(video)).args(options.split(' ')).arg("-");
    ffmpeg.output().expect("ffmpeg is not installed").stdout
}

/// The time of each strong level that follows a quarter of a second with none.
fn onsets(levels: &[u8], rate: u32, is_strong: fn(u8) -> bool) -> Vec<f64> {
    let mut onsets = Vec::new();
    let mut latest = f64::NEG_INFINITY;
    for (number, _) in levels.iter().enumerate().filter(|(_, level)| is_strong(**level)) {
        let seconds = number as f64 / f64::from(rate);
        if seconds - latest > 0.25 {
            onsets.push(seconds);
        }
        latest = seconds;
    }
    onsets
}

#[test]
fn each_cue_of_an_exported_video_is_within_a_frame_of_its_picture_and_every_event_is_recorded() {
    let folder = recorded_highlight();
    for video in ["clip.mp4", "clip.webm"] {
        run_tool(&folder, &format!("export a.mcap --fps {FPS} --size 32x32 --look-at 0,1,0 --distance 7 -o {video}"))
            .assert_succeeds();

        let pictures = decode(&folder, video, "-an -vf scale=1:1 -pix_fmt gray -f rawvideo");
        let flashes = onsets(&pictures, FPS, |level| level > 200);
        let samples = decode(&folder, video, "-vn -ac 1 -f u8");
        let beeps = onsets(&samples, SAMPLE_RATE, |level| level.abs_diff(128) > 20);
        assert_eq!((flashes.len(), beeps.len()), (2, 3), "{flashes:?} {beeps:?}");
        // The first beep is the event's, which has no flash.
        for (flash, beep) in flashes.iter().zip(&beeps[1..]) {
            assert!((flash - beep).abs() < 1.0 / f64::from(FPS), "{video}: {flashes:?} {beeps:?}");
        }
    }

    run_tool(&folder, "export a.mcap -o events.jsonl").assert_succeeds();
    let events = String::from_utf8(folder.read("events.jsonl")).unwrap();
    for kind in ["set_text", "set_tint", "sightline", "sound", "sight", "remove_sightline"] {
        assert!(events.contains(&format!("\"{kind}\"")), "{kind} is not in {events}");
    }
}
