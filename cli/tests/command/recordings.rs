use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::*;

const KEPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../engine/recording/tests/kept/version-1.mcap");
const SPRAY: &str =
    "version = 1\n[[emitter]]\nemit.rate = 900\nbirth.speed = [1, 3]\nshape.sphere = {}\ndraw.texture = 'solid'";
const MATCH: &str = r#"{"spawn": {"id": 1, "effect": "spray", "position": [0, 1, 0]}}
{"at": 0.5, "marker": {"label": "Goal"}}
{"at": 0.6, "move": {"id": 1, "position": [0.1, 1, 0]}}
{"at": 2.6, "marker": {"label": "<b>boss\u001b dies"}}"#;
const RECORDING: [&str; 4] = ["--record", "matches", "--effects", "fx"];

fn only_file(served: &Served) -> PathBuf {
    let mut files: Vec<_> = std::fs::read_dir(served.folder.path().join("matches")).unwrap().collect();
    assert_eq!(files.len(), 1);
    files.remove(0).unwrap().path()
}

/// A folder that holds `a.mcap`, ended by this signal; and how long the match took.
fn recorded(signal: &str) -> (TempDir, f64) {
    let mut served = serve_in(folder_with(&[("fx/spray.toml", SPRAY)]), &RECORDING);
    assert_eq!(served.send(MATCH).status, 0);
    served.daemon.signal(signal);
    std::fs::rename(only_file(&served), served.folder.path().join("a.mcap")).unwrap();
    (served.folder, 2.6)
}

fn tool(folder: &TempDir, arguments: &str) -> Ran {
    run(folder.path(), &["recording"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>())
}

fn info(folder: &TempDir, file: &str) -> Value {
    tool(folder, &format!("info {file} --json")).json().remove(0)
}

#[test]
fn a_recording_is_summed_up_verified_cut_and_exported_and_never_overwritten() {
    let (folder, seconds) = recorded("TERM");
    let (whole, original) = (info(&folder, "a.mcap"), std::fs::read(folder.path().join("a.mcap")).unwrap());
    assert!(
        whole["seconds"].as_f64().unwrap() > seconds - 0.5 && whole["cut"] == false && whole["events"] == 4,
        "{whole}"
    );
    assert_eq!((&whole["version"], &whole["simulation"]), (&2.into(), &emberline_sim::VERSION.into()));
    assert_eq!((&whole["markers"][0]["label"], &whole["sources"][0]["name"]), (&"Goal".into(), &"spray/0".into()));
    assert!(tool(&folder, "info a.mcap").out.contains(r#""<b>boss\u{1b} dies""#));

    let verified = tool(&folder, "verify a.mcap --effects fx --json").json().remove(0);
    assert_eq!((&verified["simulated_ticks"], &verified["same_library"]), (&whole["last_tick"], &true.into()));
    assert!(tool(&folder, "verify a.mcap").out.contains("another library"));
    std::fs::write(folder.path().join("fx/spray.toml"), format!("{SPRAY}\nemit.duration = 1")).unwrap();
    let differing = tool(&folder, "verify a.mcap --effects fx");
    differing.assert_fails(1, &["simulating again differs: at tick", "source \"spray/0\""]);
    let tick: u64 = differing.err.split("at tick ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap();
    assert!(tick > 60 && tick < whole["last_tick"].as_u64().unwrap(), "{tick}");

    assert_eq!(tool(&folder, "cut a.mcap --from goal-0.25 --to goal+0:01").status, 0);
    let part = info(&folder, "a-cut.mcap");
    assert_eq!((&part["seconds"], &part["markers"][0]["seconds"]), (&1.25.into(), &0.25.into()));
    tool(&folder, "cut a.mcap --from 1").assert_fails(1, &["a-cut.mcap exists", "--force"]);
    tool(&folder, "cut a.mcap --from gaol -o b.mcap").assert_fails(1, &["no marker", "Goal"]);
    tool(&folder, "cut a.mcap --from 9:00 -o b.mcap").assert_fails(1, &["past the recording's end"]);
    std::fs::hard_link(folder.path().join("a.mcap"), folder.path().join("link.jsonl")).unwrap();
    for arguments in [
        "cut a.mcap --force -o ./a.mcap",
        "recover a.mcap --force -o fx/../a.mcap",
        "export a.mcap --force -o link.jsonl",
    ] {
        tool(&folder, arguments).assert_fails(1, &["is the input"]);
    }
    assert!(std::fs::read(folder.path().join("a.mcap")).unwrap() == original);
    tool(&folder, "info fx/spray.toml").assert_fails(1, &["spray.toml", "no Emberline recording"]);

    let mut damaged = original.clone();
    damaged[original.len() / 3] ^= 1;
    std::fs::write(folder.path().join("b.mcap"), damaged).unwrap();
    tool(&folder, "verify b.mcap").assert_fails(1, &["at byte", "is damaged"]);
}

#[test]
fn a_recording_whose_effects_were_reloaded_verifies_with_the_old_ones_or_the_new() {
    let mut served = serve_in(folder_with(&[("fx/spray.toml", SPRAY), ("old/spray.toml", SPRAY)]), &RECORDING);
    let spawn = r#"{"spawn": {"effect": "spray"}}"#;
    assert_eq!(served.send(spawn).status, 0);
    std::fs::write(served.folder.path().join("fx/spray.toml"), SPRAY.replace("900", "300")).unwrap();
    let mut log = BufReader::new(served.daemon.0.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("reloaded")));
    assert_eq!(served.send(&format!("{spawn}\n{{\"at\": 0.2, \"close_stage\": {{}}}}")).status, 0);
    served.daemon.signal("TERM");

    let file = only_file(&served).display().to_string();
    let verify =
        |effects: &str| tool(&served.folder, &format!("verify {file} --effects {effects} --json")).json().remove(0);
    let with_old = verify("old");
    let reloaded_tick = with_old["reloaded_tick"].as_u64().unwrap();
    assert_eq!(with_old["simulated_ticks"], reloaded_tick - 1);
    let with_new = verify("fx");
    assert!(with_new["ok"] == true && with_new["simulated_ticks"].as_u64() < Some(reloaded_tick), "{with_new}");
    let said = tool(&served.folder, &format!("verify {file} --effects old")).out;
    assert!(said.contains(&format!("reloaded at tick {reloaded_tick}")), "{said}");
}

#[test]
fn two_daemons_of_one_state_folder_cannot_record_to_one_folder_at_once() {
    let mut first = serve_in(folder_with(&[]), &["--record", "matches"]);
    let serve = ["serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--state-dir", "state", "--record"];
    let second = |folder| emberline(first.folder.path(), &[&serve[..], &[folder]].concat()).spawn().unwrap();
    Ran::of(second("./matches/"), "").assert_fails(1, &["another daemon with the same state folder records there"]);
    assert!(Running(second("elsewhere")).first_line().starts_with("url"));
    first.daemon.signal("KILL");
    assert!(Running(second("matches")).first_line().starts_with("url"));
}

#[test]
fn exported_events_of_several_senders_play_again_with_none_refused() {
    let mut served = serve_in(folder_with(&[]), &RECORDING[..2]);
    let untimed = |text: &str| {
        let lines = text.lines().filter_map(|line| serde_json::from_str::<serde_json::Map<_, _>>(line).ok());
        lines.map(|mut line| (line.remove("at"), Value::from(line).to_string() + "\n").1).collect::<String>()
    };
    let lines = untimed(include_str!("../../../docs/lakeside.jsonl"));
    for name in ["one", "two"] {
        let sent = Ran::of(
            emberline(served.folder.path(), &["send", &served.url, "-", "--name", name]).spawn().unwrap(),
            &lines,
        );
        assert_eq!(sent.status, 0, "{sent:?}");
    }
    served.daemon.signal("TERM");
    let file = only_file(&served).display().to_string();
    assert!(tool(&served.folder, &format!("verify {file}")).out.contains("gives the same"));
    assert_eq!(tool(&served.folder, &format!("export {file} -o again.jsonl")).status, 0);
    let again = std::fs::read_to_string(served.folder.path().join("again.jsonl")).unwrap();
    assert!(again.lines().count() == 2 * lines.lines().count() && again.contains("\"id\":4503599627370496"), "{again}");
    assert_eq!(serve().send(&again).status, 0);
}

#[test]
fn the_mcap_package_decodes_a_recording_from_its_own_schemas() {
    let (folder, root) = (recorded("INT").0, Path::new(env!("CARGO_MANIFEST_DIR")));
    let mut python = Command::new(root.join("../target/python/bin/python"));
    let read = python.arg(root.join("tests/read_with_mcap.py")).arg(folder.path().join("a.mcap")).output();
    let read = read.expect("`scripts/setup --tests` installs the mcap package");
    let found: Value = serde_json::from_slice(&read.stdout).unwrap_or_else(|_| panic!("{read:?}"));
    let expected = serde_json::json!([["Goal", "<b>boss\u{1b} dies"], ["spray"], "main", ["image/png"]]);
    assert_eq!(serde_json::json!([found["labels"], found["effects"], found["stage"], found["assets"]]), expected);
    assert!(found["blocks"].as_u64() > Some(60) && found["topics"]["/keyframes"].as_u64() > Some(0), "{found}");
}

#[test]
fn a_recording_that_the_mcap_package_has_rewritten_opens_whole_in_every_layout() {
    let folder = folder_with(&[]);
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    std::fs::copy(KEPT, folder.path().join("a.mcap")).unwrap();
    let mut python = Command::new(root.join("../target/python/bin/python"));
    let rewritten = python.arg(root.join("tests/rewrite_with_mcap.py")).arg(folder.path().join("a.mcap")).output();
    let rewritten = rewritten.expect("`scripts/setup --tests` installs the mcap package");
    assert!(rewritten.status.success(), "{rewritten:?}");

    let content = |file: &str| {
        let mut info = info(&folder, file);
        info["bytes"].take();
        info
    };
    for file in ["zstd.mcap", "lz4.mcap", "plain.mcap", "unchunked.mcap"] {
        assert_eq!(content(file), content("a.mcap"), "{file}");
        assert_eq!(tool(&folder, &format!("verify {file} --json")).json()[0]["ticks"], 182, "{file}");
    }
}

#[test]
fn a_killed_daemons_file_opens_as_it_is_with_all_but_its_last_second() {
    let (folder, seconds) = recorded("KILL");
    let killed = info(&folder, "a.mcap");
    assert!(killed["cut"] == true && killed["seconds"].as_f64().unwrap() >= seconds - 1.0, "{killed}");
    assert!(tool(&folder, "info a.mcap").out.contains("was cut"));
    tool(&folder, "verify a.mcap").assert_fails(1, &["was cut"]);
    if cfg!(feature = "viewer") {
        let replayed =
            run(folder.path(), &["replay", "a.mcap", "--headless", "--json", "--size", "64x64", "--speed", "4"]);
        assert!(replayed.err.contains("was cut") && replayed.json()[0]["tick"] == killed["last_tick"], "{replayed:?}");
    }
    assert_eq!(
        (tool(&folder, "recover a.mcap").status, tool(&folder, "verify a-recovered.mcap --effects fx").status),
        (0, 0)
    );
    assert_eq!(info(&folder, "a-recovered.mcap")["last_tick"], killed["last_tick"]);
}

#[test]
#[cfg_attr(not(unix), ignore = "it needs a limit on the size of files")]
fn a_full_disk_cuts_the_file_and_the_stage_goes_on() {
    let folder = folder_with(&[("fx/spray.toml", SPRAY)]);
    let script =
        "ulimit -f 60; exec \"$0\" serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --state-dir state --json \"$@\"";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_emberline")]).args(RECORDING).current_dir(folder.path());
    let mut daemon = Running(shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let url = serde_json::from_str::<Value>(&daemon.first_line()).unwrap()["url"].as_str().unwrap().into();
    let (mut served, deadline) =
        (Served { http: String::new(), daemon, url, folder }, Instant::now() + Duration::from_secs(60));
    assert_eq!(served.send(MATCH).status, 0);
    while std::fs::metadata(only_file(&served)).unwrap().len() < 60 * 512 {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(served.send(r#"{"stop": {"id": 1}}"#).status, 0);
    assert_eq!(served.daemon.signal("TERM"), Some(0));
    assert!(
        std::io::read_to_string(served.daemon.0.stderr.take().unwrap()).unwrap().contains("cannot write the recording")
    );
    let full = info(&served.folder, &only_file(&served).display().to_string());
    assert!(
        full["cut"] == true && full["seconds"].as_f64() > Some(0.4) && full["damage"] == serde_json::json!([]),
        "{full}"
    );
}

#[cfg(feature = "viewer")]
mod pictures {
    use super::*;

    fn picture(path: PathBuf) -> image::RgbImage {
        image::open(path).unwrap().into_rgb8()
    }

    #[test]
    fn viewing_a_served_recording_starts_at_a_marker_and_refuses_a_time_past_its_end() {
        let (folder, _) = recorded("TERM");
        let goal = info(&folder, "a.mcap")["markers"][0]["tick"].as_u64().unwrap();
        let served = serve_in(folder, &["--replay", "a.mcap"]);
        let url = served.url.replacen("/main", "/a.mcap", 1);
        let view = |from: &str| {
            run(
                served.folder.path(),
                &["view", &url, "--headless", "--paused", "--json", "--size", "32x32", "--from", from],
            )
        };
        assert_eq!(view("goal+0.5").json()[0]["tick"], goal + 30);
        view("9:00").assert_fails(1, &["past the recording's end"]);
        view("gaol").assert_fails(1, &["no marker", "Goal"]);
    }

    #[test]
    fn exported_frames_are_the_replays_own_pictures_and_a_video_has_them_all() {
        let (folder, shot) = (folder_with(&[]), "--size 161x90 --look-at 0,1,0 --distance 7");
        let export =
            |to: &str| tool(&folder, &format!("export {KEPT} --from 1 --to 1.5 --fps 20 --speed 0.5 {shot} -o {to}"));
        assert!(export("frames").out.contains("21 frames") && export("clip.mp4").out.contains("21 frames"));
        let replay = format!("replay {KEPT} --headless --paused --from 1.5 --screenshot still.png {shot}");
        assert_eq!(run(folder.path(), &replay.split(' ').collect::<Vec<_>>()).status, 0);
        let [still, last, before] =
            ["still.png", "frames/000020.png", "frames/000019.png"].map(|name| picture(folder.path().join(name)));
        assert!(still == last && still != before);
        let probe = "-v error -count_frames -show_entries stream=nb_read_frames,width -of csv=p=0 clip.mp4";
        let probed = Command::new("ffprobe")
            .args(probe.split(' '))
            .current_dir(folder.path())
            .output()
            .expect("ffmpeg is not installed");
        assert_eq!(String::from_utf8_lossy(&probed.stdout).trim(), "162,21");
        let without =
            emberline(folder.path(), &["recording", "export", KEPT, "-o", "none.mp4"]).env("PATH", "").spawn();
        Ran::of(without.unwrap(), "").assert_fails(1, &["cannot run ffmpeg"]);
    }

    #[test]
    #[cfg_attr(not(target_os = "linux"), ignore = "it needs Xvfb")]
    fn a_click_on_the_timeline_and_the_keys_move_the_windows_playhead() {
        let ((mut xvfb, display), folder) = (virtual_display(), folder_with(&[]));
        let arguments = ["replay", KEPT, "--paused", "--json", "--size", "432x240", "--seconds", "120"];
        let window = emberline(folder.path(), &arguments).env("DISPLAY", &display).spawn().unwrap();
        // The track runs from pixel 16 to 416. The click is repeated until the window must have been drawn.
        let script = "search --sync --name Emberline windowfocus mousemove 216 198 click --repeat 20 --delay 400 1 key period period period sleep 1 key comma sleep 2 key Escape";
        assert!(
            Command::new("xdotool")
                .args(script.split(' '))
                .env("DISPLAY", &display)
                .status()
                .expect("xdotool is not installed")
                .success()
        );
        let ends = ["first_tick", "last_tick"].map(|key| info(&folder, KEPT)[key].as_u64().unwrap());
        assert_eq!(Ran::of(window, "").json()[0]["tick"], (ends[0] + ends[1]).div_ceil(2) + 2);
        xvfb.signal("TERM");
    }

    #[test]
    fn the_demo_records_itself_and_replays_with_no_library() {
        let folder = folder_with(&[]);
        assert_eq!(
            run(folder.path(), &["demo", "--headless", "--seconds", "3", "--size", "64x64", "--record", "d.mcap"])
                .status,
            0
        );
        assert!(tool(&folder, "verify d.mcap").out.contains("gives the same"));
        let replayed =
            run(folder.path(), &["replay", "d.mcap", "--headless", "--size", "64x64", "--json"]).json().remove(0);
        assert!(
            ["frames", "bytes", "particles", "draws", "draw_calls"].iter().all(|key| replayed[key].as_u64() > Some(0)),
            "{replayed}"
        );
        assert_eq!((&replayed["resyncs"], &replayed["tripwires"]), (&0.into(), &0.into()));
    }
}
