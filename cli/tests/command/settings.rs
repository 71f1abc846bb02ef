//! A daemon's settings, from its file, its variables and its flags.

use std::time::Duration;

use emberline_recording::{Recording, tools};
use serde_json::{Value, json};

use crate::harness::{Daemon, Finished, Folder, wait_at_most};

#[test]
fn flags_win_over_variables_and_those_over_the_file_and_what_is_printed_reads_back() {
    let file = "\u{feff}version = 1\r\nseed = 1\r\ntick_rate = 30\r\ndelay_seconds = 1\r\n";
    let folder = Folder::with(&[("a.toml", file)]);
    let mut command = folder.command(&["config", "--delay", "3"]);
    command.envs([("EMBERLINE_CONFIG", "a.toml"), ("EMBERLINE_TICK_RATE", "20"), ("EMBERLINE_DELAY_SECONDS", "2")]);
    folder.write("b.toml", Finished::of(&mut command).stdout);

    let settings = folder.run_line("config --config b.toml --json").json();
    assert_eq!(settings["seed"], 1);
    assert_eq!(settings["tick_rate"], 20);
    assert_eq!(settings["delay_seconds"], json!(3.0));
}

#[test]
fn the_manual_lists_every_setting_with_its_default() {
    let manual = include_str!("../../../docs/configuration.md");
    let (_, from_example) = manual.split_once("```toml\n").unwrap();
    let (listed, _) = from_example.split_once("```").unwrap();
    let folder = Folder::with(&[("listed.toml", listed)]);
    let defaults = folder.run_line("config --json").json_lines();
    assert_eq!(folder.run_line("config --json --config listed.toml").json_lines(), defaults);

    let top_table = defaults[0].as_object().unwrap();
    let inner_tables = top_table.values().filter_map(Value::as_object);
    for key in top_table.keys().chain(inner_tables.flat_map(|table| table.keys())) {
        assert!(listed.contains(&format!("{key} =")) || listed.contains(&format!("[{key}]")), "{key}");
    }
}

#[test]
fn settings_that_cannot_work_are_named_before_anything_starts() {
    let folder = Folder::with(&[("a.toml", "version = 1\n[relay]\nserver = []")]);
    let cases = [
        ("--config a.toml", "a.toml:3: unknown key \"server\"; did you mean \"servers\"?"),
        ("--effects gone", "gone"),
        ("--relay edge --delay 5", "neither records nor delays"),
        ("--relay edge --nats nats://me:secret@127.0.0.1", "may not hold a password"),
    ];
    for (flags, cause) in cases {
        folder.run_line(&format!("config {flags}")).assert_fails(1, &[cause]);
    }
}

#[test]
#[cfg(unix)]
fn a_tilde_is_the_home_folder_in_a_file_a_variable_and_a_flag() {
    let folder = Folder::with(&[("etc/a.toml", "version = 1\nstate_dir = '~/state'\ntoken_keys = '~keys'")]);
    let mut command = folder.command(&["config", "--json", "--config", "etc/a.toml", "--record=~/matches"]);
    command.envs([("HOME", "/home/me"), ("EMBERLINE_REPLAY", "~/matches")]);
    let settings = Finished::of(&mut command).json();
    assert_eq!(settings["state_dir"], "/home/me/state");
    assert_eq!(settings["recording"]["dir"], "/home/me/matches");
    assert_eq!(settings["replay"], json!(["/home/me/matches"]));
    // Only a tilde by itself is the home folder.
    assert_eq!(settings["token_keys"], "etc/~keys");
}

#[test]
fn a_token_is_minted_from_the_keys_of_a_state_folder_under_a_tilde() {
    let folder = Folder::empty();
    let mut command = folder.command(&["token", "--role", "view", "--state-dir=~/state"]);
    command.env("HOME", folder.join("home"));
    Finished::of(&mut command).assert_succeeds();
    assert!(folder.join("home/state/token-keys.toml").is_file());
}

#[test]
fn a_daemon_can_replay_the_folder_that_it_is_about_to_make() {
    let flags = ["--record", "matches", "--replay", "./matches"];
    let folder = Folder::empty();
    folder.run(&[&["config"], &flags[..]].concat()).assert_succeeds();
    let daemon = Daemon::start(folder, &flags);
    assert!(daemon.folder.join("matches").is_dir());
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "fish", "zsh"] {
        assert!(Folder::empty().run(&["completions", shell]).stdout.contains("preview"));
    }
}

#[test]
fn on_sigterm_it_turns_unready_then_finishes_its_recording_and_its_log_is_json() {
    let folder = Folder::with(&[("a.toml", "version = 1\ndrain_seconds = 600\nlog_format = 'json'")]);
    let mut daemon = Daemon::start(folder, &["--config", "a.toml", "--record", "matches"]);
    assert!(daemon.can_spawn("torch"));
    assert!(daemon.get("/readyz").starts_with("HTTP/1.0 200"));

    daemon.process.send_signal("TERM");
    wait_at_most(Duration::from_secs(60), "it to be unready", || daemon.get("/readyz").starts_with("HTTP/1.0 503"));
    assert!(daemon.can_spawn("torch"));
    // The second signal cuts the ten minutes of draining short.
    assert_eq!(daemon.process.stop_with("TERM"), Some(0));

    let files = daemon.folder.list("matches");
    let file = files.iter().find(|path| path.extension() == Some("mcap".as_ref())).unwrap();
    let info = tools::info(&Recording::open(file).unwrap(), |_| {}).unwrap();
    assert!(!info.cut);

    let log = daemon.process.whole_log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["message"] == "stopping" && line["level"] == "INFO"), "{log}");
}
