//! The commands that draw a recording: `view`, `replay` and `recording export`.

use std::process::Command;

use super::fixture::{KEPT_RECORDING, info, recorded_match, run_tool};
use crate::harness::{Background, Daemon, Finished, Folder, VirtualDisplay};

#[test]
fn viewing_a_served_recording_starts_at_a_marker_and_refuses_a_time_past_its_end() {
    let folder = recorded_match("TERM");
    let goal_tick = info(&folder, "a.mcap")["markers"][0]["tick"].as_u64().unwrap();
    let daemon = Daemon::start(folder, &["--replay", "a.mcap"]);
    let url = daemon.url.replacen("/main", "/a.mcap", 1);
    let view_from = |from: &str| {
        daemon.folder.run_line(&format!("view {url} --headless --paused --json --size 32x32 --from {from}"))
    };
    assert_eq!(view_from("goal+0.5").json()["tick"], goal_tick + 30);
    view_from("9:00").assert_fails(1, &["past the recording's end"]);
    view_from("gaol").assert_fails(1, &["no marker", "Goal"]);
}

/// The width and the number of frames of a video, as `162,21`.
fn width_and_frame_count(folder: &Folder, video: &str) -> String {
    let options = "-v error -count_frames -show_entries stream=nb_read_frames,width -of csv=p=0";
    let mut ffprobe = Command::new("ffprobe");
    ffprobe.args(options.split(' ')).arg(folder.join(video));
    let output = ffprobe.output().expect("ffmpeg is not installed");
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

#[test]
fn exported_frames_are_the_replays_own_pictures_and_a_video_has_them_all() {
    let folder = Folder::empty();
    std::fs::copy(KEPT_RECORDING, folder.join("a.mcap")).unwrap();
    let camera = "--size 161x90 --look-at 0,1,0 --distance 7";
    // Half a second at half speed is one second, which has 21 pictures with both its ends.
    for out in ["frames", "clip.mp4"] {
        let export = format!("export a.mcap --from 1 --to 1.5 --fps 20 --speed 0.5 {camera} -o {out}");
        assert!(run_tool(&folder, &export).stdout.contains("21 frames"));
    }

    let replay = format!("replay a.mcap --headless --paused --from 1.5 --screenshot still.png {camera}");
    folder.run_line(&replay).assert_succeeds();
    let picture = |name: &str| image::open(folder.join(name)).unwrap().into_rgb8();
    assert!(picture("still.png") == picture("frames/000020.png"));
    assert!(picture("still.png") != picture("frames/000019.png"));

    // The odd width is padded to an even one.
    assert_eq!(width_and_frame_count(&folder, "clip.mp4"), "162,21");

    let mut without_ffmpeg = folder.command(&["recording", "export", "a.mcap", "-o", "none.mp4"]);
    Finished::of(without_ffmpeg.env("PATH", "")).assert_fails(1, &["cannot run ffmpeg"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
fn a_click_on_the_timeline_and_the_keys_move_the_windows_playhead() {
    let mut display = VirtualDisplay::start();
    let folder = Folder::empty();
    let arguments = ["replay", KEPT_RECORDING, "--paused", "--json", "--size", "432x240", "--seconds", "120"];
    let mut command = folder.command(&arguments);
    let mut window = Background::start(command.env("DISPLAY", &display.name).env("RUST_LOG", "emberline=debug"));
    let mut log = window.log_lines().map(Result::unwrap);
    let mut wait_for_tick = |tick: u64| {
        let words = format!("rests at tick {tick}.");
        assert!(log.any(|line| line.contains(&words)), "the window never showed tick {tick}");
    };
    let send_input = |input: &str| {
        let status = Command::new("xdotool").args(input.split(' ')).env("DISPLAY", &display.name).status();
        assert!(status.expect("xdotool is not installed").success());
    };
    let summary = info(&folder, KEPT_RECORDING);
    let first_tick = summary["first_tick"].as_u64().unwrap();
    let middle_tick = (first_tick + summary["last_tick"].as_u64().unwrap()).div_ceil(2);

    wait_for_tick(first_tick);
    // The timeline runs from pixel 16 to 416.
    send_input("search --sync --name Emberline windowfocus --sync mousemove 216 198 click 1");
    wait_for_tick(middle_tick);
    send_input("key period period period");
    wait_for_tick(middle_tick + 3);
    send_input("key comma");
    wait_for_tick(middle_tick + 2);
    send_input("key Escape");

    let viewed: serde_json::Value = serde_json::from_str(&window.first_line()).unwrap();
    assert_eq!(viewed["tick"], middle_tick + 2);
    display.server.stop_with("TERM");
}

#[test]
fn the_demo_records_itself_and_replays_with_no_library() {
    let folder = Folder::empty();
    folder.run_line("demo --headless --seconds 3 --size 64x64 --record demo.mcap").assert_succeeds();
    assert!(run_tool(&folder, "verify demo.mcap").stdout.contains("gives the same"));

    let summary = folder.run_line("replay demo.mcap --headless --size 64x64 --json").json();
    for key in ["frames", "bytes", "particles", "draws", "draw_calls"] {
        assert!(summary[key].as_u64() > Some(0), "{summary}");
    }
    assert_eq!(summary["resyncs"], 0);
    assert_eq!(summary["tripwires"], 0);
}
