//! The commands that read effect files: `check`, `starter` and `inspect`.

use crate::harness::Folder;

/// One red particle that flies along +X at 6 m/s, with two children.
const TREE: &str =
    "version = 1\n[[emitter]]\nemit.burst = 1\nbirth = { velocity = [6, 0, 0], size = 0.25 }\ndraw.color = '#ff0000'
    [[emitter.child]]\nemit.burst = 2\nbirth.speed = 1";

#[test]
fn check_names_every_bad_file_with_its_line_and_cause() {
    let folder = Folder::with(&[
        ("fx/good.toml", TREE),
        ("fx/a.toml", &TREE.replace("color", "colour")),
        ("fx/b.toml", "version = 1\n[[emitter]\n"),
    ]);
    let causes = ["a.toml:5: unknown key \"colour\"; did you mean \"color\"?", "b.toml:2: ", "gone.toml: ", "3 of 4"];
    folder.run_line("check fx gone.toml").assert_fails(1, &causes);
    let verdict = "ok good\n  emitter 0 is cached: it ends by itself, and is live while it moves or turns\n";
    assert_eq!(folder.run_line("check fx/good.toml").stdout, verdict);
    folder.run_line("serve --effects fx --state-dir state").assert_fails(1, &["a.toml:5: "]);
}

#[test]
fn a_printed_starter_effect_is_a_valid_file() {
    let folder = Folder::empty();
    folder.write("mine.toml", folder.run_line("starter sparks").stdout);
    folder.run_line("check mine.toml").assert_succeeds();
}

#[test]
fn inspect_prints_each_decoded_particle_of_each_frame_and_seed() {
    let folder = Folder::with(&[("tree.toml", TREE)]);
    let lines = folder.run_line("inspect tree.toml --frames 10,5 --seeds 2").json_lines();
    let keys: Vec<_> = lines
        .iter()
        .map(|line| format!("{} {} {}", line["seed"], line["frame"], line["node"].as_str().unwrap()))
        .collect();
    let seeds_and_frames = ["0 5", "0 10", "1 5", "1 10"];
    let expected = seeds_and_frames.map(|moment| ["0", "0/0", "0/0"].map(|node| format!("{moment} {node}")));
    assert_eq!(keys, expected.concat());

    // Ten frames at 6 m/s are one metre.
    let parent_at_frame_10 = &lines[3];
    assert!((parent_at_frame_10["position"][0].as_f64().unwrap() - 1.0).abs() <= 0.008);
    assert_eq!(parent_at_frame_10["scale"].to_string(), "[0.25,0.25,0.25]");
    assert_eq!(parent_at_frame_10["color"].to_string(), "[1.0,0.0,0.0,1.0]");

    let child_with_seed_0 = &lines[1];
    let child_with_seed_1 = &lines[7];
    assert_ne!(child_with_seed_0["position"], child_with_seed_1["position"]);
}

#[test]
fn wrong_usage_is_status_two_and_a_failure_is_status_one() {
    let folder = Folder::empty();
    folder.run_line("inspect sparks").assert_fails(2, &["--frames"]);
    folder.run_line("send http://host -").assert_fails(2, &["emberline://HOST:PORT"]);
    folder.run_line("inspect sparkz --frames 1").assert_fails(1, &["did you mean \"sparks\"?"]);
}

#[test]
fn a_file_may_use_a_texture_elsewhere_in_a_named_library() {
    let folder = Folder::with(&[("fx/spells/a.toml", &format!("{TREE}\ndraw.texture = '../a.png'"))]);
    image::RgbaImage::new(1, 1).save(folder.join("fx/a.png")).unwrap();
    let inspect = "inspect fx/spells/a.toml --frames 0";
    folder.run_line(inspect).assert_fails(1, &["outside the library's folder"]);
    assert_eq!(folder.run_line(&format!("{inspect} --library fx")).json_lines().len(), 3);
}
