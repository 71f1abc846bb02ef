use crate::{EXAMPLE, Ran, emberline, folder_with, run, serve, serve_in};

#[test]
fn the_daemon_stops_cleanly_on_either_signal_and_keeps_its_certificate() {
    let mut first = serve();
    assert!(first.url.starts_with("emberline://127.0.0.1:"));
    assert_eq!(first.daemon.signal("TERM"), Some(0));
    let mut second = serve_in(first.folder, &[]);
    assert_eq!(second.url.split_once("?cert=").unwrap().1, first.url.split_once("?cert=").unwrap().1);
    assert_eq!(second.daemon.signal("INT"), Some(0));
}

#[test]
fn what_one_send_spawns_a_later_one_can_stop() {
    let served = serve();
    assert_eq!(served.send(EXAMPLE.lines().next().unwrap()).status, 0);
    assert_eq!(served.send("{\"kill\": {\"id\": 1}}\n").status, 0);
    served.send("\n{\"kill\": {\"id\": 1}}\n").assert_fails(1, &["<stdin>:2: refused: no instance has id 1"]);
}

#[test]
fn a_file_with_a_bad_line_names_it_and_sends_nothing() {
    let events = "\u{feff}{\"spawn\": {\"id\": 1, \"effect\": \"sparks\"}}\r\n\r\n{\"move\": {\"id\": 1, \"position\": [1, 2]}}\r\n";
    let served = serve_in(folder_with(&[("events.jsonl", events)]), &[]);
    run(served.folder.path(), &["send", &served.url, "events.jsonl"])
        .assert_fails(1, &["events.jsonl:3: move.position: invalid length 2"]);
    served.send("{\"stop\": {\"id\": 1}}").assert_fails(1, &["no instance has id 1"]);
}

#[test]
fn a_bad_line_of_standard_input_is_refused_alone() {
    let served = serve();
    let lines = [
        r#"{"spawn": {"id": 1, "efect": "torch"}}"#.to_owned(),
        "not JSON".to_owned(),
        " ".repeat(17 << 20) + r#"{"close_stage": {}}"#,
        serde_json::json!({ "marker": { "label": "x".repeat(4 << 20) } }).to_string(),
        r#"{"spawn": {"id": 2, "effect": "torch"}}"#.to_owned(),
    ];
    let named =
        ["<stdin>:1: ", "<stdin>:2: not JSON", "<stdin>:3: the line is over", "<stdin>:4: refused", "refused 4 of"];
    served.send(&lines.join("\n")).assert_fails(1, &named);
    assert_eq!(served.send(r#"{"stop": {"id": 2}}"#).status, 0);
}

#[test]
fn a_long_file_is_sent_whole_and_its_one_refusal_keeps_its_line() {
    let wind = "{\"wind\": {\"velocity\": [1, 0, 0]}}\n".repeat(40_000);
    let sent = serve().send(&format!("{wind}{{\"stop\": {{\"id\": 5}}}}\n{wind}"));
    sent.assert_fails(1, &["<stdin>:40001: refused", "refused 1 of the events"]);
}

#[test]
fn a_configuration_file_names_effects_from_its_own_folder_and_its_mistakes_are_named() {
    let files = [
        ("etc/good.toml", "version = 1\neffects = ['Fx']\n[limits]\nemitters_max = 1"),
        ("etc/Fx/mine.toml", "version = 1\n[[emitter]]\nemit.rate = 1"),
        ("etc/bad.toml", "version = 1\n[limits]\nstage_max = 1"),
    ];
    let served = serve_in(folder_with(&files), &["--config", "etc/good.toml"]);
    let sent = served.send(&"{\"spawn\": {\"effect\": \"mine\"}}\n".repeat(2));
    sent.assert_fails(1, &["<stdin>:2: refused: the stage would pass its limit of 1 emitters", "refused 1 of"]);
    let bad = run(served.folder.path(), &["serve", "--config", "etc/bad.toml"]);
    bad.assert_fails(1, &["bad.toml:3: unknown key \"stage_max\"; did you mean \"stages_max\"?"]);
}

#[test]
fn the_manuals_other_example_lines_are_all_accepted() {
    let inline = include_str!("../../../docs/events.md").lines().filter(|line| line.starts_with('{'));
    let timeless = include_str!("../../../docs/lakeside.jsonl").lines().chain(inline).map(|line| {
        let mut event: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
        event.remove("at");
        format!("{}\n", serde_json::Value::from(event))
    });
    let ran = serve().send(&timeless.collect::<String>());
    assert_eq!(ran.status, 0, "{ran:?}");
}

#[test]
fn minted_tokens_open_a_guarded_daemon_and_reach_no_log() {
    let mut served = serve_in(folder_with(&[]), &["--tokens", "required"]);
    let path = served.folder.path();
    let mint = |role: &str| run(path, &["token", "--state-dir", "state", "--role", role]).out.trim().to_owned();
    let (emit, view, operate) = (mint("emit"), mint("view"), mint("operate"));
    let send = |token: &str| {
        let url = format!("{}&token={token}", served.url);
        Ran::of(
            emberline(path, &["send", &url, "-"]).env("RUST_LOG", "debug").spawn().unwrap(),
            r#"{"spawn": {"effect": "torch", "layer": 9}}"#,
        )
    };
    served.send("").assert_fails(1, &["needs a token"]);
    let (denied, taken) = (send(&view), send(&emit));
    denied.assert_fails(1, &["does not cover the role emit"]);
    assert!(taken.status == 0 && served.get("/api/stages", &operate).contains("\"instances\":1"));
    let mistyped = run(path, &["send", &format!("emberline://no-port?token={emit}"), "-"]);
    mistyped.assert_fails(2, &["port"]);
    let old = run(path, &["keys", "list", "--state-dir", "state"]).out;
    run(path, &["keys", "retire", old.trim(), "--state-dir", "state"]).assert_fails(1, &["only key"]);
    assert_eq!(
        [&["rotate"][..], &["retire", old.trim()]].map(|action| run(
            path,
            &[&["keys", "--state-dir", "state"], action].concat()
        )
        .status),
        [0; 2]
    );
    served.daemon.signal("TERM");
    let log = std::io::read_to_string(served.daemon.0.stderr.take().unwrap()).unwrap();
    assert!(log.contains("does not cover"), "{log}");
    for said in [log, denied.err, taken.err, mistyped.err] {
        assert!(
            [&emit, &view, &operate].iter().all(|token| !said.contains(token.rsplit('.').next().unwrap())),
            "{said}"
        );
    }
}

#[test]
fn a_request_through_a_proxy_needs_a_token_unless_tokens_are_off() {
    let status = |served: &crate::Served, request, headers| served.request(request, headers)[9..12].to_owned();
    let plain = serve();
    for headers in ["X-Forwarded-For: 192.0.2.1", "Forwarded: for=192.0.2.1", "Via: 1.1 proxy", "X-Real-IP: 192.0.2.1"]
    {
        assert_eq!(status(&plain, "DELETE /api/stages/main", headers), "403", "{headers}");
        assert_eq!(status(&plain, "GET /healthz", headers), "200", "{headers}");
    }
    let proxied = "Host: fx.example\r\nX-Forwarded-For: 192.0.2.1";
    let named = serve_in(folder_with(&[]), &["--http-host", "fx.example"]);
    assert_eq!(status(&named, "GET /api/stages", proxied), "401");
    let open = serve_in(folder_with(&[]), &["--http-host", "fx.example", "--tokens", "off"]);
    assert_eq!(status(&open, "GET /api/stages", proxied), "200");
}

#[test]
fn a_daemon_whose_terminal_closes_finishes_its_recording() {
    let mut served = serve_in(folder_with(&[]), &["--record", "r"]);
    assert_eq!(served.send(r#"{"spawn": {"effect": "torch"}}"#).status, 0);
    assert_eq!(served.daemon.signal("HUP"), Some(0));
    let recording = served.folder.path().join("r").read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(!emberline_recording::Recording::open(&recording).unwrap().is_cut());
}

#[test]
fn peers_are_told_the_advertised_address_and_a_public_one_turns_tokens_on() {
    let remapped = serve_in(folder_with(&[]), &["--advertise", ":4710"]);
    assert!(remapped.url.starts_with("emberline://127.0.0.1:4710/"), "{}", remapped.url);
    assert!(remapped.get("/api/transport", "").contains(r#""port":4710"#));

    let public = serve_in(folder_with(&[]), &["--advertise", "fx.example:443"]);
    assert!(public.url.starts_with("emberline://fx.example:443/"), "{}", public.url);
    assert!(public.get("/api/transport", "").starts_with("HTTP/1.0 401"));
    let token = run(public.folder.path(), &["token", "--state-dir", "state", "--role", "view"]).out;
    assert!(public.get("/api/transport", token.trim()).contains(r#""host":"fx.example""#));
}
