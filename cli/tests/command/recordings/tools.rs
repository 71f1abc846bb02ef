//! `recording info`, `verify`, `cut` and `export`.

use serde_json::{Value, json};

use super::fixture::{MATCH_SECONDS, RECORDING_FLAGS, SPRAY, info, only_recording, recorded_match, run_tool};
use crate::harness::{Daemon, Finished, Folder, LAKESIDE_EVENTS, without_time};

/// Recording a match takes real time, so these checks share one.
#[test]
fn a_recording_is_summed_up_verified_cut_and_exported_and_never_overwritten() {
    let folder = recorded_match("TERM");
    let original = folder.read("a.mcap");
    let summary = info(&folder, "a.mcap");

    check_summary(&folder, &summary);
    check_verifying(&folder, summary["last_tick"].as_u64().unwrap());
    check_cutting(&folder);
    check_no_tool_writes_to_its_input(&folder);
    assert!(folder.read("a.mcap") == original);

    run_tool(&folder, "info fx/spray.toml").assert_fails(1, &["spray.toml", "no Emberline recording"]);
    let mut damaged = original.clone();
    damaged[original.len() / 3] ^= 1;
    folder.write("b.mcap", damaged);
    run_tool(&folder, "verify b.mcap").assert_fails(1, &["at byte", "is damaged"]);
}

fn check_summary(folder: &Folder, summary: &Value) {
    assert!(summary["seconds"].as_f64().unwrap() > MATCH_SECONDS - 0.5, "{summary}");
    assert_eq!(summary["cut"], false);
    assert_eq!(summary["events"], 4);
    assert_eq!(summary["version"], 2);
    assert_eq!(summary["simulation"], json!(emberline_sim::VERSION));
    assert_eq!(summary["markers"][0]["label"], "Goal");
    assert_eq!(summary["sources"][0]["name"], "spray/0");
    assert!(run_tool(folder, "info a.mcap").stdout.contains(r#""<b>boss\u{1b} dies""#));
}

fn check_verifying(folder: &Folder, last_tick: u64) {
    let report = run_tool(folder, "verify a.mcap --effects fx --json").json();
    assert_eq!(report["simulated_ticks"], last_tick);
    assert_eq!(report["same_library"], true);
    assert!(run_tool(folder, "verify a.mcap").stdout.contains("another library"));

    // An edited effect has variants of other names, so it differs from its spawn on.
    folder.write("fx/spray.toml", format!("{SPRAY}\nemit.duration = 1"));
    let differing = run_tool(folder, "verify a.mcap --effects fx");
    differing.assert_fails(1, &["simulating again differs: at tick", "source \"spray/0\""]);
    let (_, from_tick) = differing.stderr.split_once("at tick ").unwrap();
    let tick: u64 = from_tick.split(',').next().unwrap().parse().unwrap();
    assert!(tick > 0 && tick + 150 < last_tick, "{tick}");
}

fn check_cutting(folder: &Folder) {
    run_tool(folder, "cut a.mcap --from goal-0.25 --to goal+0:01").assert_succeeds();
    let part = info(folder, "a-cut.mcap");
    assert_eq!(part["seconds"], 1.25);
    assert_eq!(part["markers"][0]["seconds"], 0.25);
    run_tool(folder, "cut a.mcap --from 1").assert_fails(1, &["a-cut.mcap exists", "--force"]);
    run_tool(folder, "cut a.mcap --from gaol -o b.mcap").assert_fails(1, &["no marker", "Goal"]);
    run_tool(folder, "cut a.mcap --from 9:00 -o b.mcap").assert_fails(1, &["past the recording's end"]);
}

fn check_no_tool_writes_to_its_input(folder: &Folder) {
    std::fs::hard_link(folder.join("a.mcap"), folder.join("link.jsonl")).unwrap();
    for line in [
        "cut a.mcap --force -o ./a.mcap",
        "recover a.mcap --force -o fx/../a.mcap",
        "export a.mcap --force -o link.jsonl",
    ] {
        run_tool(folder, line).assert_fails(1, &["is the input"]);
    }
}

#[test]
fn a_recording_whose_effects_were_reloaded_verifies_with_the_old_ones_or_the_new() {
    let folder = Folder::with(&[("fx/spray.toml", SPRAY), ("old/spray.toml", SPRAY)]);
    let mut daemon = Daemon::start(folder, &RECORDING_FLAGS);
    let spawn = r#"{"spawn": {"effect": "spray"}}"#;
    let close = r#"{"at": 0.2, "close_stage": {}}"#;
    daemon.send(spawn).assert_succeeds();
    daemon.folder.write("fx/spray.toml", SPRAY.replace("900", "300"));
    let mut log = daemon.process.log_lines();
    assert!(log.any(|line| line.unwrap().contains("reloaded")));
    daemon.send(&format!("{spawn}\n{close}")).assert_succeeds();
    daemon.process.stop_with("TERM");

    let file = only_recording(&daemon);
    let verify = |flags: &str| run_tool(&daemon.folder, &format!("verify {file} {flags}"));
    let with_old = verify("--effects old --json").json();
    let reloaded_tick = with_old["reloaded_tick"].as_u64().unwrap();
    assert_eq!(with_old["simulated_ticks"], reloaded_tick - 1);

    let with_new = verify("--effects fx --json").json();
    assert_eq!(with_new["ok"], true, "{with_new}");
    assert!(with_new["simulated_ticks"].as_u64() < Some(reloaded_tick), "{with_new}");

    let text = verify("--effects old").stdout;
    assert!(text.contains(&format!("reloaded at tick {reloaded_tick}")), "{text}");
}

#[test]
fn exported_events_of_several_senders_play_again_with_none_refused() {
    let mut daemon = Daemon::start(Folder::empty(), &["--record", "matches"]);
    let events = LAKESIDE_EVENTS.lines().filter_map(|line| serde_json::from_str(line).ok());
    let lines: String = events.map(without_time).collect();
    for sender in ["one", "two"] {
        let mut command = daemon.folder.command(&["send", &daemon.url, "-", "--name", sender]);
        Finished::with_input(&mut command, &lines).assert_succeeds();
    }
    daemon.process.stop_with("TERM");

    let file = only_recording(&daemon);
    assert!(run_tool(&daemon.folder, &format!("verify {file}")).stdout.contains("gives the same"));
    run_tool(&daemon.folder, &format!("export {file} -o again.jsonl")).assert_succeeds();
    let exported = String::from_utf8(daemon.folder.read("again.jsonl")).unwrap();
    assert_eq!(exported.lines().count(), 2 * lines.lines().count(), "{exported}");
    // Both senders used the same ids, so the export has had to give some new ones, from 2⁵².
    assert!(exported.contains("\"id\":4503599627370496"), "{exported}");
    Daemon::plain().send(&exported).assert_succeeds();
}
