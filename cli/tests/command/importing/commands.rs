//! `import`, `pack`, `promote` and `serve` on other tools' files.

use serde_json::Value;

use super::fixture::{assert_near, folder_of_samples};
use super::log::Log;
use super::samples::{efkproj, fill, libgdx, node, pex, png};
use crate::harness::{Background, Daemon, Folder};

/// The start of an Effekseer file, with the rest missing.
const TRUNCATED_EFKEFC: &str = "EFKE";

/// A libGDX effect in world units, which is tiny at the default scale and gets a note that says so.
fn tiny_libgdx() -> String {
    libgdx().replace(": 50.0", ": 0.5")
}

fn half_width(particle: &Value) -> f64 {
    particle["scale"][0].as_f64().unwrap()
}

#[test]
fn an_imported_file_and_a_pack_play_exactly_as_the_original() {
    let folder = Folder::empty();
    let file_names = fill(&folder.join("fx"));
    let inspect = |effect: &str| folder.run_line(&format!("inspect {effect} --frames 3,12,30 --seeds 2")).json_lines();
    assert_eq!(folder.run_line("import fx --out toml").stdout.lines().count(), 5);
    folder.run_line("pack fx --out fx.emberpack").assert_succeeds();
    let originals = file_names.map(|file_name| inspect(&format!("fx/{file_name}")));
    folder.run_line("import fx/c.p --out half --pixels-per-metre 200").assert_succeeds();

    // Neither an import nor a pack may need the originals.
    std::fs::remove_dir_all(folder.join("fx")).unwrap();
    for (file_name, original) in file_names.iter().zip(originals) {
        let name = &file_name[..1];
        assert!(original.len() > 4, "{name}");
        assert_eq!(inspect(&format!("toml/{name}.toml")), original, "{name}");
        assert_eq!(inspect(&format!("{name} --library fx.emberpack")), original, "{name}");
    }
    assert_near(&[half_width(&inspect("half/c.toml")[0])], &[0.125], 0.01);
    assert_eq!(valid_effects_of_pack(&folder), ["a", "b", "c", "d", "e"]);
}

/// The effects that `check` passes in the folder's `fx.emberpack`.
fn valid_effects_of_pack(folder: &Folder) -> Vec<String> {
    let report = folder.run_line("check fx.emberpack").stdout;
    report.lines().filter_map(|line| line.strip_prefix("ok ")).map(String::from).collect()
}

#[test]
fn import_keeps_an_edited_file_and_goes_on_past_a_broken_one() {
    let folder = folder_of_samples();
    folder.write("out/a.toml", "mine");
    folder.write("fx/b.efkefc", TRUNCATED_EFKEFC);
    std::fs::remove_file(folder.join("fx/spark.png")).unwrap();

    let import = folder.run_line("import fx --out out");
    let causes = ["--force", "b.efkefc: the file is cut short", "d.plist: note: texture \"spark.png\"", "2 of 5"];
    import.assert_fails(1, &causes);
    assert_eq!(folder.read("out/a.toml"), b"mine");
    assert_eq!(import.stdout.lines().count(), 3);
}

#[test]
fn import_replaces_an_edited_texture_only_by_force() {
    let folder = folder_of_samples();
    let import = "import fx/c.p --out out";
    folder.run_line(import).assert_succeeds();
    let texture = &folder.list("out/assets")[0];
    let original = std::fs::read(texture).unwrap();

    let edited = png([7; 4]);
    std::fs::write(texture, &edited).unwrap();
    folder.run_line(import).assert_fails(1, &["assets", "--force"]);
    assert_eq!(std::fs::read(texture).unwrap(), edited);

    folder.run_line(&format!("{import} --force")).assert_succeeds();
    assert_eq!(std::fs::read(texture).unwrap(), original);
}

#[test]
fn serve_names_a_foreign_effect_that_cannot_be_used_and_starts_without_it() {
    let folder = folder_of_samples();
    folder.write("fx/Info.plist", "<plist><dict><key>CFBundleName</key><string>Game</string></dict></plist>");
    folder.run_line("check fx").assert_succeeds();
    folder.write("fx/b.efkefc", TRUNCATED_EFKEFC);
    folder.run_line("check fx").assert_fails(1, &["b.efkefc: the file is cut short"]);
    folder.run_line("config --effects fx/b.efkefc").assert_fails(1, &["cut short"]);

    let mut daemon = Daemon::start(folder, &["--effects", "fx"]);
    assert!(daemon.can_spawn("a"));
    assert!(!daemon.can_spawn("b"));
    let warning = daemon.process.log_lines().next().unwrap().unwrap();
    assert!(warning.contains("b.efkefc: the file is cut short; it is left out"), "{warning}");
}

#[test]
fn each_command_that_reads_foreign_files_takes_their_scale() {
    let folder = folder_of_samples();
    folder.write("fx/tiny.p", tiny_libgdx());
    folder.write("serve.toml", "version = 1\neffects = ['fx']\npixels_per_metre = 1");
    for command in ["check fx", "config --effects fx", "inspect fx/tiny.p --frames 1", "pack fx --out fx.emberpack"] {
        assert!(folder.run_line(command).stderr.contains("tiny.p: note: at 100 pixels a metre"), "{command}");
        let scaled = folder.run_line(&format!("{command} --pixels-per-metre 1"));
        scaled.assert_succeeds();
        assert_eq!(scaled.stderr, "", "{command}");
    }
    assert_eq!(folder.run_line("config --config serve.toml").stderr, "");
    for effect in ["fx/tiny.p --pixels-per-metre 1", "tiny --library fx.emberpack"] {
        let particle = folder.run_line(&format!("inspect {effect} --frames 1")).json();
        assert_near(&[half_width(&particle)], &[0.25], 0.01);
    }
}

#[test]
fn a_bake_that_is_killed_leaves_the_old_pack_usable_and_the_next_one_cleans_up() {
    let folder = folder_of_samples();
    let bake = ["pack", "fx", "--out", "fx.emberpack", "--workers", "1"];
    folder.run(&bake).assert_succeeds();

    // So many effects make the next bake last long enough to be killed halfway.
    for number in 0..3000 {
        folder.write(&format!("fx/more/{number}.efkproj"), efkproj(&[node("", &[])]));
    }
    let mut baking = Background::start(&mut folder.command(&bake));
    let partial = folder.join("fx.emberpack.partial");
    while !partial.metadata().is_ok_and(|file| file.len() > 0) {
        assert_eq!(baking.child.try_wait().unwrap(), None);
    }
    drop(baking);
    assert!(partial.exists());
    assert_eq!(valid_effects_of_pack(&folder).len(), 5);

    std::fs::remove_dir_all(folder.join("fx/more")).unwrap();
    folder.run(&bake).assert_succeeds();
    assert!(!partial.exists());
}

#[test]
fn a_running_daemon_takes_saved_files_and_promoted_packs_and_keeps_the_last_good_ones() {
    const GOOD: &str = "version = 1\n[[emitter]]\nemit.rate = 1";
    let folder = Folder::with(&[("fx/first.toml", GOOD), ("packed/old.toml", GOOD), ("next/new.toml", GOOD)]);
    folder.run_line("pack packed --out packs/live").assert_succeeds();
    folder.run_line("pack next --out next.emberpack").assert_succeeds();
    let mut daemon = Daemon::start(folder, &["--effects", "fx", "--effects", "packs/live"]);
    let log = Log::of(&mut daemon);
    let known_effects = || {
        let candidates = ["first", "old", "new", "deep/second"];
        candidates.into_iter().filter(|effect| daemon.can_spawn(effect)).collect::<Vec<_>>()
    };
    assert_eq!(known_effects(), ["first", "old"]);

    daemon.folder.write("fx/first.toml", "version = 1\n[[emitter]]\nemit.rat = 1");
    log.wait_for("first.toml:3");
    daemon.folder.write("fx/deep/second.pex", pex(""));
    log.wait_for("reloaded");
    daemon.folder.run_line("promote next.emberpack --to packs/live").assert_succeeds();
    log.wait_for("reloaded");
    assert_eq!(known_effects(), ["first", "new", "deep/second"]);
}

#[test]
fn a_daemons_notes_are_lines_of_its_log() {
    let folder = folder_of_samples();
    folder.write("fx/tiny.p", tiny_libgdx());
    let mut daemon = Daemon::start(folder, &["--effects", "fx", "--log-format", "json"]);
    let first_line = daemon.process.log_lines().next().unwrap().unwrap();
    let entry: Value = serde_json::from_str(&first_line).unwrap();
    assert!(entry["message"].as_str().unwrap().contains("tiny.p: note: at 100 pixels a metre"), "{entry}");
}
