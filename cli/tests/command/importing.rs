//! Other tools' effects and packs, through the commands.

#[path = "../../../engine/effects/tests/effects/samples.rs"]
mod samples;

use std::sync::mpsc;
use std::time::Duration;

use self::samples::*;
use super::*;

fn filled() -> (TempDir, [&'static str; 5]) {
    let folder = folder_with(&[]);
    let names = fill(&folder.path().join("fx"));
    (folder, names)
}

/// The oldest particle of a node at a frame: its position, scale and colour; and how many there are.
fn oldest(name: &str, content: impl AsRef<[u8]>, node: &str, frame: u32) -> (Vec<f64>, usize) {
    let (folder, _) = filled();
    write(&folder.path().join("fx"), name, content);
    let mut lines = run(&folder.path().join("fx"), &["inspect", name, "--frames", &frame.to_string()]).json();
    lines.retain(|line| line["node"] == node);
    let numbers = ["position", "scale", "color"].into_iter().flat_map(|key| lines[0][key].as_array().unwrap());
    (numbers.map(|number| number.as_f64().unwrap()).collect(), lines.len())
}

#[track_caller]
fn assert_starts(actual: &[f64], expected: &[f64], slack: f64) {
    assert!(std::iter::zip(actual, expected).all(|(a, b)| (a - b).abs() <= slack), "{actual:?} is not {expected:?}");
}

#[test]
fn the_2d_formats_move_in_a_plane_at_100_pixels_a_metre_and_starlings_y_points_down() {
    let (gdx, count) = oldest("x.p", libgdx(), "0", 32);
    assert_starts(&gdx, &[0.0, 1.07, 0.0, 0.25, 0.125, 0.25, 1.0, 0.5, 0.0, 1.0], 0.04);
    assert_eq!(count, 6);
    // The first is born at 0.1 s, so it is a second old.
    let place = |name: &str, text: String| oldest(name, text, "0", 65).0;
    assert_starts(&place("x.plist", plist("gravityx=200")), &[1.0, 2.0, 0.0, 0.25], 0.06);
    assert_starts(&place("x.plist", plist("gravityx=200 yCoordFlipped=-1")), &[-1.0, -2.0, 0.0], 0.06);
    assert_starts(&place("x.plist", plist("radialAcceleration=-200")), &[0.0, 1.0, 0.0], 0.1);
    assert_starts(&place("x.pex", pex("")), &[0.0, -2.0, 0.0], 0.06);
    let orbit = "emitterType=1 angle=0 maxRadius=300 minRadius=100 rotatePerSecond=90";
    assert_starts(&place("x.plist", plist(orbit)), &[0.0, -2.0, 0.0], 0.08);
    assert_starts(&place("x.pex", pex(orbit)), &[0.0, 2.0, 0.0], 0.08);
}

/// A libGDX effect of 30 particles at once, with `sections` in place of those of the same titles.
fn libgdx_burst(sections: &[String]) -> String {
    let mut text = libgdx().replace("min: 0\nmax: 100", "min: 30\nmax: 30").replace("1000.0", "10.0");
    for section in sections {
        let title = section.lines().next().unwrap();
        if let Some(start) = text.find(title) {
            let length = text[start..].find("\n- ").unwrap() + 1;
            text.replace_range(start..start + length, "");
        }
        text = text.replace("- Options -", &format!("{section}- Options -"));
    }
    text
}

/// What `inspect` says of a libGDX effect.
fn inspected(text: &str, arguments: &[&str]) -> Vec<serde_json::Value> {
    let (folder, _) = filled();
    write(folder.path(), "fx/x.p", text);
    run(folder.path(), &[&["inspect", "fx/x.p"], arguments].concat()).json()
}

#[test]
fn libgdx_sends_particles_outwards_from_an_ellipses_edge_unless_their_angle_varies() {
    let places = |extra: String| {
        let ring = [
            "- Spawn Shape -\nshape: ellipse\nedges: true\nside: both\n".into(),
            libgdx_section("Spawn Width", [200; 2], &[1.0]),
            libgdx_section("Spawn Height", [200; 2], &[1.0]),
            extra,
        ];
        let lines = inspected(&libgdx_burst(&ring), &["--frames", "30"]);
        assert_eq!(lines.len(), 30);
        lines.iter().map(|line| [0, 1].map(|axis| line["position"][axis].as_f64().unwrap())).collect::<Vec<_>>()
    };
    let assert_ring = |places: Vec<[f64; 2]>, height: f64, radius: f64| {
        assert!(places.iter().all(|[x, y]| (x.hypot(y - height) - radius).abs() < 0.05), "{places:?}");
    };
    // They start 1 m out, and go at 2 m/s for half a second.
    assert_ring(places(libgdx_section("Angle", [90; 2], &[1.0])), 0.0, 2.0);
    assert_ring(places(libgdx_section("Angle", [90; 2], &[1.0, 1.0])), 1.0, 1.0);
    // Gravity is a speed, downwards for all of them: a steady 3 m/s, or one that reaches 8 m/s after their 2 s.
    assert_ring(places(libgdx_section("Gravity", [-300; 2], &[1.0])), -1.5, 2.0);
    assert_ring(places(libgdx_section("Gravity", [-800; 2], &[0.0, 1.0])), -0.53, 2.0);
}

#[test]
fn libgdx_draws_one_life_for_each_run_unless_lives_are_independent() {
    let life = libgdx_section("Life", [100, 900], &[1.0]);
    let counts = |text: &str, frames: &[u32]| {
        let list = frames.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
        let mut counts = std::collections::BTreeMap::new();
        for line in inspected(text, &["--frames", &list, "--seeds", "12"]) {
            *counts.entry([line["frame"].as_u64().unwrap(), line["seed"].as_u64().unwrap()]).or_insert(0) += 1;
        }
        counts.into_values().collect::<Vec<_>>()
    };
    // Halfway through the range, some plays have all their particles and the others have none.
    let shared = counts(&libgdx_burst(std::slice::from_ref(&life)), &[30]);
    assert!((1..12).contains(&shared.len()) && shared.iter().all(|&count| count == 30), "{shared:?}");
    let independent = counts(&libgdx_burst(&[format!("{life}independent: true\n")]), &[30]);
    assert!(independent.len() == 12 && independent.iter().all(|&count| count < 30), "{independent:?}");

    // At 10 a second, the count at the end of a run of 1 s tells its life. One life for all runs would repeat each count.
    let endless = libgdx().replace(&libgdx_section("Life", [2000; 2], &[1.0]), &life);
    let endless = endless.replace("continuous: false", "continuous: true");
    assert_ne!(counts(&endless, &[117]), counts(&endless, &[177]));
}

#[test]
fn effekseers_children_follow_their_parent_through_easing_and_curves() {
    let (ring, count) = oldest("x.efkproj", effekseer(), "0/1", 10);
    assert!(count == 4 && ring[3] > 1.37 && ring[3] < 1.76, "{ring:?}");
    assert_starts(&ring, &[0.0, 1.0, 0.0], 0.01);
    let (track, _) = oldest("x.efkproj", effekseer(), "0/2", 10);
    assert!(track[0] > 0.7 && track[0] < 1.55, "{track:?}");
    let left_behind =
        effekseer().replace("<MaxGeneration>", "<LocationEffectType>1</LocationEffectType><MaxGeneration>");
    assert_starts(&oldest("x.efkproj", left_behind, "0/1", 10).0, &[0.0; 3], 0.01);
}

#[test]
fn an_imported_file_and_a_pack_play_exactly_as_the_original() {
    let (folder, names) = filled();
    let run = |line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>());
    let inspect = |effect: &str| run(&format!("inspect {effect} --frames 3,12,30 --seeds 2")).json();
    assert_eq!(run("import fx --out toml").out.lines().count(), 5);
    assert_eq!(run("pack fx --out fx.emberpack").status, 0);
    let originals = names.map(|name| inspect(&format!("fx/{name}")));
    assert_eq!(run("import fx/c.p --out half --pixels-per-metre 200").status, 0);
    std::fs::remove_dir_all(folder.path().join("fx")).unwrap();
    for (name, original) in names.iter().map(|name| &name[..1]).zip(&originals) {
        assert!(original.len() > 4, "{name}");
        assert_eq!(
            [&inspect(&format!("toml/{name}.toml")), &inspect(&format!("{name} --library fx.emberpack"))],
            [original; 2],
            "{name}"
        );
    }
    assert_starts(&[inspect("half/c.toml")[0]["scale"][0].as_f64().unwrap()], &[0.125], 0.01);
    assert_eq!(run("check fx.emberpack").out, "ok a\nok b\nok c\nok d\nok e\n");
}

#[test]
fn import_keeps_an_edited_file_and_goes_on_past_a_broken_one() {
    let (folder, _) = filled();
    write(folder.path(), "out/a.toml", "mine");
    write(folder.path(), "fx/b.efkefc", "EFKE");
    std::fs::remove_file(folder.path().join("fx/spark.png")).unwrap();
    let ran = run(folder.path(), &["import", "fx", "--out", "out"]);
    ran.assert_fails(
        1,
        &["--force", "b.efkefc: the file is cut short", "d.plist: note: texture \"spark.png\"", "2 of 5"],
    );
    assert_eq!(
        (std::fs::read(folder.path().join("out/a.toml")).unwrap(), ran.out.lines().count()),
        (b"mine".into(), 3)
    );
}

#[test]
fn import_replaces_an_edited_texture_only_by_force() {
    let (folder, _) = filled();
    let import = |more: &[&str]| run(folder.path(), &[&["import", "fx/c.p", "--out", "out"], more].concat());
    assert_eq!(import(&[]).status, 0);
    let texture = folder.path().join("out/assets").read_dir().unwrap().next().unwrap().unwrap().path();
    let original = std::fs::read(&texture).unwrap();
    std::fs::write(&texture, png([7; 4])).unwrap();
    import(&[]).assert_fails(1, &["assets", "--force"]);
    assert_eq!(std::fs::read(&texture).unwrap(), png([7; 4]));
    assert_eq!(import(&["--force"]).status, 0);
    assert_eq!(std::fs::read(&texture).unwrap(), original);
}

#[test]
fn serve_names_a_foreign_effect_that_cannot_be_used_and_starts_without_it() {
    let (folder, _) = filled();
    write(folder.path(), "fx/Info.plist", "<plist><dict><key>CFBundleName</key><string>Game</string></dict></plist>");
    assert_eq!(run(folder.path(), &["check", "fx"]).status, 0);
    write(folder.path(), "fx/b.efkefc", "EFKE");
    run(folder.path(), &["check", "fx"]).assert_fails(1, &["b.efkefc: the file is cut short"]);
    run(folder.path(), &["config", "--effects", "fx/b.efkefc"]).assert_fails(1, &["cut short"]);

    let mut served = serve_in(folder, &["--effects", "fx"]);
    let knows = |name: &str| served.send(&format!("{{\"spawn\": {{\"effect\": \"{name}\"}}}}")).status == 0;
    assert_eq!(["a", "b"].map(knows), [true, false]);
    let warning = BufReader::new(served.daemon.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(warning.contains("b.efkefc: the file is cut short; it is left out"), "{warning}");
}

#[test]
fn each_command_that_reads_foreign_files_takes_their_scale() {
    let (folder, _) = filled();
    write(folder.path(), "fx/tiny.p", libgdx().replace(": 50.0", ": 0.5"));
    write(folder.path(), "serve.toml", "version = 1\neffects = ['fx']\npixels_per_metre = 1");
    let run = |line: &str| run(folder.path(), &line.split(' ').collect::<Vec<_>>());
    for command in ["check fx", "config --effects fx", "inspect fx/tiny.p --frames 1", "pack fx --out fx.emberpack"] {
        assert!(run(command).err.contains("tiny.p: note: at 100 pixels a metre"), "{command}");
        let scaled = run(&format!("{command} --pixels-per-metre 1"));
        assert_eq!((scaled.status, &*scaled.err), (0, ""), "{command}");
    }
    assert_eq!(run("config --config serve.toml").err, "");
    for effect in ["fx/tiny.p --pixels-per-metre 1", "tiny --library fx.emberpack"] {
        let half_width = run(&format!("inspect {effect} --frames 1")).json()[0]["scale"][0].as_f64().unwrap();
        assert_starts(&[half_width], &[0.25], 0.01);
    }
}

#[test]
fn a_bake_that_is_killed_leaves_the_old_pack_usable_and_the_next_one_cleans_up() {
    let (folder, _) = filled();
    let bake = ["pack", "fx", "--out", "fx.emberpack", "--workers", "1"];
    assert_eq!(run(folder.path(), &bake).status, 0);
    (0..3000).for_each(|nth| write(folder.path(), &format!("fx/more/{nth}.efkproj"), efkproj(&[node("", &[])])));
    let (mut baking, partial) =
        (Running(emberline(folder.path(), &bake).spawn().unwrap()), folder.path().join("fx.emberpack.partial"));
    while !partial.metadata().is_ok_and(|file| file.len() > 0) {
        assert_eq!(baking.0.try_wait().unwrap(), None);
    }
    drop(baking);
    assert!(partial.exists());
    assert_eq!(run(folder.path(), &["check", "fx.emberpack"]).out.lines().count(), 5);
    std::fs::remove_dir_all(folder.path().join("fx/more")).unwrap();
    assert!(run(folder.path(), &bake).status == 0 && !partial.exists());
}

#[test]
fn a_running_daemon_takes_saved_files_and_promoted_packs_and_keeps_the_last_good_ones() {
    const GOOD: &str = "version = 1\n[[emitter]]\nemit.rate = 1";
    let folder = folder_with(&[("fx/first.toml", GOOD), ("packed/old.toml", GOOD), ("next/new.toml", GOOD)]);
    let succeed = |folder: &Path, line: &str| assert_eq!(run(folder, &line.split(' ').collect::<Vec<_>>()).status, 0);
    ["pack packed --out packs/live", "pack next --out next.emberpack"]
        .into_iter()
        .for_each(|line| succeed(folder.path(), line));
    let mut served = serve_in(folder, &["--effects", "fx", "--effects", "packs/live"]);
    let ((tell, log), err) = (mpsc::channel(), served.daemon.0.stderr.take().unwrap());
    std::thread::spawn(move || BufReader::new(err).lines().try_for_each(|line| tell.send(line.unwrap())));
    let wait_for = |words: &str| while !log.recv_timeout(Duration::from_secs(30)).expect(words).contains(words) {};
    let knows = |name: &str| served.send(&format!("{{\"spawn\": {{\"effect\": \"{name}\"}}}}")).status == 0;
    let path = served.folder.path();
    assert_eq!(["first", "old", "new", "deep/second"].map(knows), [true, true, false, false]);

    write(path, "fx/first.toml", "version = 1\n[[emitter]]\nemit.rat = 1");
    wait_for("first.toml:3");
    write(path, "fx/deep/second.pex", pex(""));
    wait_for("reloaded");
    succeed(path, "promote next.emberpack --to packs/live");
    wait_for("reloaded");
    assert_eq!(["first", "old", "new", "deep/second"].map(knows), [true, false, true, true]);
}

#[test]
fn a_daemons_notes_are_lines_of_its_log() {
    let (folder, _) = filled();
    write(folder.path(), "fx/tiny.p", libgdx().replace(": 50.0", ": 0.5"));
    let mut served = serve_in(folder, &["--effects", "fx", "--log-format", "json"]);
    let first_line = BufReader::new(served.daemon.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let entry: Value = serde_json::from_str(&first_line).unwrap();
    assert!(entry["message"].as_str().unwrap().contains("tiny.p: note: at 100 pixels a metre"), "{entry}");
}
