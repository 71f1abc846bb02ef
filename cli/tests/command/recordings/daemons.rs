//! What a daemon that records leaves behind when it is killed, runs out of disk, or meets another.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::fixture::{MATCH, MATCH_SECONDS, RECORDING_FLAGS, SPRAY, info, only_recording, recorded_match, run_tool};
use crate::harness::{Background, Daemon, FREE_PORT, Finished, Folder, wait_at_most};

const SERVE: [&str; 7] = ["serve", "--listen", FREE_PORT, "--http", FREE_PORT, "--state-dir", "state"];

#[test]
fn two_daemons_of_one_state_folder_cannot_record_to_one_folder_at_once() {
    let mut first = Daemon::start(Folder::empty(), &["--record", "matches"]);
    let second = |recording_folder| first.folder.command(&[&SERVE[..], &["--record", recording_folder]].concat());
    let starts = |recording_folder| Background::start(&mut second(recording_folder)).first_line().starts_with("url");

    let refused = Finished::of(&mut second("./matches/"));
    refused.assert_fails(1, &["another daemon with the same state folder records there"]);
    assert!(starts("elsewhere"));
    first.process.stop_with("KILL");
    assert!(starts("matches"));
}

#[test]
fn a_killed_daemons_file_opens_as_it_is_with_all_but_its_last_second() {
    let folder = recorded_match("KILL");
    let killed = info(&folder, "a.mcap");
    assert_eq!(killed["cut"], true, "{killed}");
    assert!(killed["seconds"].as_f64().unwrap() >= MATCH_SECONDS - 1.0, "{killed}");
    assert!(run_tool(&folder, "info a.mcap").stdout.contains("was cut"));
    run_tool(&folder, "verify a.mcap").assert_fails(1, &["was cut"]);

    if cfg!(feature = "viewer") {
        let replay = folder.run_line("replay a.mcap --headless --json --size 64x64 --speed 4");
        assert!(replay.stderr.contains("was cut"), "{replay:?}");
        assert_eq!(replay.json()["tick"], killed["last_tick"], "{replay:?}");
    }

    run_tool(&folder, "recover a.mcap").assert_succeeds();
    run_tool(&folder, "verify a-recovered.mcap --effects fx").assert_succeeds();
    assert_eq!(info(&folder, "a-recovered.mcap")["last_tick"], killed["last_tick"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a limit on the size of files")]
fn a_full_disk_cuts_the_file_and_the_stage_goes_on() {
    // A limit on the size of files stands in for a full disk. `ulimit -f` counts blocks of 512 bytes.
    const LIMIT_BLOCKS: u64 = 60;
    let folder = Folder::with(&[("fx/spray.toml", SPRAY)]);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -f {LIMIT_BLOCKS}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_emberline")]);
    shell.args(SERVE).arg("--json").args(RECORDING_FLAGS);
    shell.current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut daemon = Daemon::when_ready(Background::start(&mut shell), folder);

    daemon.send(MATCH).assert_succeeds();
    let file_bytes = || daemon.folder.join(&only_recording(&daemon)).metadata().unwrap().len();
    wait_at_most(Duration::from_secs(60), "the file to reach its limit", || file_bytes() >= LIMIT_BLOCKS * 512);
    daemon.send(r#"{"stop": {"id": 1}}"#).assert_succeeds();
    assert_eq!(daemon.process.stop_with("TERM"), Some(0));
    assert!(daemon.process.whole_log().contains("cannot write the recording"));

    let summary = info(&daemon.folder, &only_recording(&daemon));
    assert_eq!(summary["cut"], true, "{summary}");
    assert!(summary["seconds"].as_f64() > Some(0.4), "{summary}");
    assert_eq!(summary["damage"], json!([]), "{summary}");
}
