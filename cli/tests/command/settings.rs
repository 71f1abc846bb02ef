use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Ran, emberline, folder_with, run, serve_in};

#[test]
fn flags_win_over_variables_and_those_over_the_file_and_what_is_printed_reads_back() {
    let folder =
        folder_with(&[("a.toml", "\u{feff}version = 1\r\nseed = 1\r\ntick_rate = 30\r\ndelay_seconds = 1\r\n")]);
    let mut command = emberline(folder.path(), &["config", "--delay", "3"]);
    command.envs([("EMBERLINE_CONFIG", "a.toml"), ("EMBERLINE_TICK_RATE", "20"), ("EMBERLINE_DELAY_SECONDS", "2")]);
    std::fs::write(folder.path().join("b.toml"), Ran::of(command.spawn().unwrap(), "").out).unwrap();
    let settings = &run(folder.path(), &["config", "--config", "b.toml", "--json"]).json()[0];
    assert_eq!(json!([settings["seed"], settings["tick_rate"], settings["delay_seconds"]]), json!([1, 20, 3.0]));
}

#[test]
fn the_manual_lists_every_setting_with_its_default() {
    let listed =
        include_str!("../../../docs/configuration.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = folder_with(&[("listed.toml", listed)]);
    let defaults = run(folder.path(), &["config", "--json"]).json();
    assert_eq!(run(folder.path(), &["config", "--json", "--config", "listed.toml"]).json(), defaults);
    let tables =
        [&defaults[0]].into_iter().chain(defaults[0].as_object().unwrap().values()).filter_map(Value::as_object);
    for key in tables.flat_map(|table| table.keys()) {
        assert!(listed.contains(&format!("{key} =")) || listed.contains(&format!("[{key}]")), "{key}");
    }
}

#[test]
fn settings_that_cannot_work_are_named_before_anything_starts() {
    let folder = folder_with(&[("a.toml", "version = 1\n[relay]\nserver = []")]);
    for (arguments, cause) in [
        (&["--config", "a.toml"][..], "a.toml:3: unknown key \"server\"; did you mean \"servers\"?"),
        (&["--effects", "gone"], "gone"),
        (&["--relay", "edge", "--delay", "5"], "neither records nor delays"),
        (&["--relay", "edge", "--nats", "nats://me:secret@127.0.0.1"], "may not hold a password"),
    ] {
        run(folder.path(), &[&["config"], arguments].concat()).assert_fails(1, &[cause]);
    }
}

#[test]
#[cfg(unix)]
fn a_tilde_is_the_home_folder_in_a_file_a_variable_and_a_flag() {
    let folder = folder_with(&[("etc/a.toml", "version = 1\nstate_dir = '~/state'\ntoken_keys = '~keys'")]);
    let mut command = emberline(folder.path(), &["config", "--json", "--config", "etc/a.toml", "--record=~/matches"]);
    command.envs([("HOME", "/home/me"), ("EMBERLINE_REPLAY", "~/matches")]);
    let settings = &Ran::of(command.spawn().unwrap(), "").json()[0];
    assert_eq!(
        json!([settings["state_dir"], settings["recording"]["dir"], settings["replay"], settings["token_keys"]]),
        json!(["/home/me/state", "/home/me/matches", ["/home/me/matches"], "etc/~keys"])
    );
}

#[test]
fn a_daemon_can_replay_the_folder_that_it_is_about_to_make() {
    let flags = ["--record", "matches", "--replay", "./matches"];
    let folder = folder_with(&[]);
    assert_eq!(run(folder.path(), &[&["config"], &flags[..]].concat()).status, 0);
    assert!(serve_in(folder, &flags).folder.path().join("matches").is_dir());
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "fish", "zsh"] {
        assert!(run(folder_with(&[]).path(), &["completions", shell]).out.contains("preview"));
    }
}

#[test]
fn on_sigterm_it_turns_unready_then_finishes_its_recording_and_its_log_is_json() {
    let folder = folder_with(&[("a.toml", "version = 1\ndrain_seconds = 600\nlog_format = 'json'")]);
    let mut served = serve_in(folder, &["--config", "a.toml", "--record", "matches"]);
    let spawn = "{\"spawn\": {\"effect\": \"torch\"}}";
    assert!(served.send(spawn).status == 0 && served.get("/readyz", "").starts_with("HTTP/1.0 200"));
    served.daemon.send_signal("TERM");
    let start = Instant::now();
    while !served.get("/readyz", "").starts_with("HTTP/1.0 503") {
        assert!(start.elapsed() < Duration::from_secs(60));
    }
    assert_eq!((served.send(spawn).status, served.daemon.signal("TERM")), (0, Some(0)));
    let file = std::fs::read_dir(served.folder.path().join("matches"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .find(|path| path.extension() == Some("mcap".as_ref()));
    assert!(
        !emberline_recording::tools::info(&emberline_recording::Recording::open(&file.unwrap()).unwrap(), |_| {})
            .unwrap()
            .cut
    );
    let log = std::io::read_to_string(served.daemon.0.stderr.take().unwrap()).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["message"] == "stopping" && line["level"] == "INFO"), "{log}");
}
