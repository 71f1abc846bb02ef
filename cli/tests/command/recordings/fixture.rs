//! A short match, and a recording of it.

use serde_json::Value;

use crate::harness::{Daemon, Finished, Folder};

/// A recording that release 0.1.0 made, of 182 ticks.
pub(super) const KEPT_RECORDING: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/recording/tests/kept/version-1.mcap");

/// The one effect of the match.
pub(super) const SPRAY: &str =
    "version = 1\n[[emitter]]\nemit.rate = 900\nbirth.speed = [1, 3]\nshape.sphere = {}\ndraw.texture = 'solid'";
/// The match's events. The last label has markup and a control character, which no output may pass on raw.
pub(super) const MATCH: &str = r#"{"spawn": {"id": 1, "effect": "spray", "position": [0, 1, 0]}}
{"at": 0.5, "marker": {"label": "Goal"}}
{"at": 0.6, "move": {"id": 1, "position": [0.1, 1, 0]}}
{"at": 2.6, "marker": {"label": "<b>boss\u001b dies"}}"#;
/// The time of the match's last event.
pub(super) const MATCH_SECONDS: f64 = 2.6;

/// The flags of a daemon that serves the folder `fx` and records to the folder `matches`.
pub(super) const RECORDING_FLAGS: [&str; 4] = ["--record", "matches", "--effects", "fx"];

/// The path, from the daemon's folder, of the one file that it has recorded.
#[track_caller]
pub(super) fn only_recording(daemon: &Daemon) -> String {
    let files = daemon.folder.list("matches");
    assert_eq!(files.len(), 1);
    format!("matches/{}", files[0].file_name().unwrap().display())
}

/// A folder that holds the match as `a.mcap`, from a daemon that was ended by this signal.
pub(super) fn recorded_match(signal: &str) -> Folder {
    let mut daemon = Daemon::start(Folder::with(&[("fx/spray.toml", SPRAY)]), &RECORDING_FLAGS);
    daemon.send(MATCH).assert_succeeds();
    daemon.process.stop_with(signal);
    std::fs::rename(daemon.folder.join(&only_recording(&daemon)), daemon.folder.join("a.mcap")).unwrap();
    daemon.folder
}

/// Runs `emberline recording` with the words of `line`.
pub(super) fn run_tool(folder: &Folder, line: &str) -> Finished {
    folder.run_line(&format!("recording {line}"))
}

/// What `recording info --json` says of a file.
#[track_caller]
pub(super) fn info(folder: &Folder, file: &str) -> Value {
    folder.run(&["recording", "info", file, "--json"]).json()
}
