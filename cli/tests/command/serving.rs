//! `serve`, with `send`, `token` and `keys` as its clients.

use emberline_recording::Recording;
use serde_json::json;

use crate::harness::{Daemon, EXAMPLE_EVENTS, Finished, Folder, LAKESIDE_EVENTS, without_time};

fn certificate_hash(url: &str) -> &str {
    let (_, hash) = url.split_once("?cert=").unwrap();
    hash
}

#[test]
fn the_daemon_stops_cleanly_on_either_signal_and_keeps_its_certificate() {
    let mut first = Daemon::plain();
    assert!(first.url.starts_with("emberline://127.0.0.1:"));
    assert_eq!(first.process.stop_with("TERM"), Some(0));

    let mut second = Daemon::start(first.folder, &[]);
    assert_eq!(certificate_hash(&second.url), certificate_hash(&first.url));
    assert_eq!(second.process.stop_with("INT"), Some(0));
}

#[test]
fn what_one_send_spawns_a_later_one_can_stop() {
    let daemon = Daemon::plain();
    daemon.send(EXAMPLE_EVENTS.lines().next().unwrap()).assert_succeeds();
    daemon.send("{\"kill\": {\"id\": 1}}\n").assert_succeeds();
    daemon.send("\n{\"kill\": {\"id\": 1}}\n").assert_fails(1, &["<stdin>:2: refused: no instance has id 1"]);
}

#[test]
fn a_file_with_a_bad_line_names_it_and_sends_nothing() {
    let good = r#"{"spawn": {"id": 1, "effect": "sparks"}}"#;
    let bad = r#"{"move": {"id": 1, "position": [1, 2]}}"#;
    let daemon = Daemon::start(Folder::with(&[("events.jsonl", &format!("\u{feff}{good}\r\n\r\n{bad}\r\n"))]), &[]);
    let sent = daemon.folder.run(&["send", &daemon.url, "events.jsonl"]);
    sent.assert_fails(1, &["events.jsonl:3: move.position: invalid length 2"]);
    daemon.send(r#"{"stop": {"id": 1}}"#).assert_fails(1, &["no instance has id 1"]);
}

#[test]
fn a_bad_line_of_standard_input_is_refused_alone() {
    let daemon = Daemon::plain();
    let overlong_line = " ".repeat(17 << 20) + r#"{"close_stage": {}}"#;
    let oversized_event = json!({ "marker": { "label": "x".repeat(4 << 20) } }).to_string();
    let lines = [
        r#"{"spawn": {"id": 1, "efect": "torch"}}"#,
        "not JSON",
        &overlong_line,
        &oversized_event,
        r#"{"spawn": {"id": 2, "effect": "torch"}}"#,
    ];
    let causes =
        ["<stdin>:1: ", "<stdin>:2: not JSON", "<stdin>:3: the line is over", "<stdin>:4: refused", "refused 4 of"];
    daemon.send(&lines.join("\n")).assert_fails(1, &causes);
    daemon.send(r#"{"stop": {"id": 2}}"#).assert_succeeds();
}

#[test]
fn a_long_file_is_sent_whole_and_its_one_refusal_keeps_its_line() {
    let winds = "{\"wind\": {\"velocity\": [1, 0, 0]}}\n".repeat(40_000);
    let refused = r#"{"stop": {"id": 5}}"#;
    let sent = Daemon::plain().send(&format!("{winds}{refused}\n{winds}"));
    sent.assert_fails(1, &["<stdin>:40001: refused", "refused 1 of the events"]);
}

#[test]
fn a_configuration_file_names_effects_from_its_own_folder_and_its_mistakes_are_named() {
    let folder = Folder::with(&[
        ("etc/good.toml", "version = 1\neffects = ['Fx']\n[limits]\nemitters_max = 1"),
        ("etc/Fx/mine.toml", "version = 1\n[[emitter]]\nemit.rate = 1"),
        ("etc/bad.toml", "version = 1\n[limits]\nstage_max = 1"),
    ]);
    let daemon = Daemon::start(folder, &["--config", "etc/good.toml"]);
    let sent = daemon.send(&"{\"spawn\": {\"effect\": \"mine\"}}\n".repeat(2));
    sent.assert_fails(1, &["<stdin>:2: refused: the stage would pass its limit of 1 emitters", "refused 1 of"]);

    let bad = daemon.folder.run_line("serve --config etc/bad.toml");
    bad.assert_fails(1, &["bad.toml:3: unknown key \"stage_max\"; did you mean \"stages_max\"?"]);
}

#[test]
fn the_manuals_other_example_lines_are_all_accepted() {
    let inline_examples = include_str!("../../../docs/events.md").lines().filter(|line| line.starts_with('{'));
    let lines = LAKESIDE_EVENTS.lines().chain(inline_examples);
    let untimed: String = lines.map(|line| without_time(serde_json::from_str(line).unwrap())).collect();
    Daemon::plain().send(&untimed).assert_succeeds();
}

#[test]
fn minted_tokens_open_a_guarded_daemon_and_reach_no_log() {
    let mut daemon = Daemon::start(Folder::empty(), &["--tokens", "required"]);
    let folder = &daemon.folder;
    let emit_token = daemon.mint_token("--role emit");
    let view_token = daemon.mint_token("--role view");
    let operate_token = daemon.mint_token("--role operate");
    let send_with = |token: &str| {
        let mut command = folder.command(&["send", &format!("{}&token={token}", daemon.url), "-"]);
        Finished::with_input(command.env("RUST_LOG", "debug"), r#"{"spawn": {"effect": "torch", "layer": 9}}"#)
    };

    daemon.send("").assert_fails(1, &["needs a token"]);
    let denied = send_with(&view_token);
    denied.assert_fails(1, &["does not cover the role emit"]);
    let accepted = send_with(&emit_token);
    accepted.assert_succeeds();
    assert!(daemon.get_with_token("/api/stages", &operate_token).contains("\"instances\":1"));
    let mistyped = folder.run(&["send", &format!("emberline://no-port?token={emit_token}"), "-"]);
    mistyped.assert_fails(2, &["port"]);

    let old_key = folder.run_line("keys list --state-dir state").stdout;
    folder.run_line(&format!("keys retire {old_key} --state-dir state")).assert_fails(1, &["only key"]);
    folder.run_line("keys --state-dir state rotate").assert_succeeds();
    folder.run_line(&format!("keys --state-dir state retire {old_key}")).assert_succeeds();

    daemon.process.stop_with("TERM");
    let daemons_log = daemon.process.whole_log();
    assert!(daemons_log.contains("does not cover"), "{daemons_log}");
    for log in [daemons_log, denied.stderr, accepted.stderr, mistyped.stderr] {
        for token in [&emit_token, &view_token, &operate_token] {
            let signature = token.rsplit('.').next().unwrap();
            assert!(!log.contains(signature), "{log}");
        }
    }
}

/// The status code of the response to a request.
fn status_code(daemon: &Daemon, method_and_path: &str, headers: &str) -> String {
    let response = daemon.request(method_and_path, headers);
    response.split(' ').nth(1).unwrap().to_owned()
}

#[test]
fn a_request_through_a_proxy_needs_a_token_unless_tokens_are_off() {
    let plain = Daemon::plain();
    let proxy_headers =
        ["X-Forwarded-For: 192.0.2.1", "Forwarded: for=192.0.2.1", "Via: 1.1 proxy", "X-Real-IP: 192.0.2.1"];
    for header in proxy_headers {
        assert_eq!(status_code(&plain, "DELETE /api/stages/main", header), "403", "{header}");
        assert_eq!(status_code(&plain, "GET /healthz", header), "200", "{header}");
    }

    let proxied = "Host: fx.example\r\nX-Forwarded-For: 192.0.2.1";
    let named = Daemon::start(Folder::empty(), &["--http-host", "fx.example"]);
    assert_eq!(status_code(&named, "GET /api/stages", proxied), "401");
    let open = Daemon::start(Folder::empty(), &["--http-host", "fx.example", "--tokens", "off"]);
    assert_eq!(status_code(&open, "GET /api/stages", proxied), "200");
}

#[tokio::test]
async fn a_daemon_whose_terminal_closes_finishes_its_recording() {
    // Under `nohup` the daemon would inherit the ignoring of SIGHUP. A signal that is handled here is not inherited so.
    let _handled = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()).unwrap();
    let mut daemon = Daemon::start(Folder::empty(), &["--record", "matches"]);
    assert!(daemon.can_spawn("torch"));
    assert_eq!(daemon.process.stop_with("HUP"), Some(0));
    let recording = Recording::open(&daemon.folder.list("matches")[0]).unwrap();
    assert!(!recording.is_cut());
}

#[test]
fn peers_are_told_the_advertised_address_and_a_public_one_turns_tokens_on() {
    let remapped = Daemon::start(Folder::empty(), &["--advertise", ":4710"]);
    assert!(remapped.url.starts_with("emberline://127.0.0.1:4710/"), "{}", remapped.url);
    assert!(remapped.get("/api/transport").contains(r#""port":4710"#));

    let public = Daemon::start(Folder::empty(), &["--advertise", "fx.example:443"]);
    assert!(public.url.starts_with("emberline://fx.example:443/"), "{}", public.url);
    assert!(public.get("/api/transport").starts_with("HTTP/1.0 401"));
    let token = public.mint_token("--role view");
    assert!(public.get_with_token("/api/transport", &token).contains(r#""host":"fx.example""#));
}
