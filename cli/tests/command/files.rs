use crate::{folder_with, run};

const TREE: &str =
    "version = 1\n[[emitter]]\nemit.burst = 1\nbirth = { velocity = [6, 0, 0], size = 0.25 }\ndraw.color = '#ff0000'
    [[emitter.child]]\nemit.burst = 2\nbirth.speed = 1";

#[test]
fn check_names_every_bad_file_with_its_line_and_cause() {
    let folder = folder_with(&[
        ("fx/good.toml", TREE),
        ("fx/a.toml", &TREE.replace("color", "colour")),
        ("fx/b.toml", "version = 1\n[[emitter]\n"),
    ]);
    let checked = run(folder.path(), &["check", "fx", "gone.toml"]);
    checked.assert_fails(
        1,
        &["a.toml:5: unknown key \"colour\"; did you mean \"color\"?", "b.toml:2: ", "gone.toml: ", "3 of 4"],
    );
    assert_eq!(run(folder.path(), &["check", "fx/good.toml"]).out, "ok good\n");
    run(folder.path(), &["serve", "--effects", "fx", "--state-dir", "state"]).assert_fails(1, &["a.toml:5: "]);
}

#[test]
fn a_printed_starter_effect_is_a_valid_file() {
    let folder = folder_with(&[]);
    std::fs::write(folder.path().join("mine.toml"), run(folder.path(), &["starter", "sparks"]).out).unwrap();
    assert_eq!(run(folder.path(), &["check", "mine.toml"]).status, 0);
}

#[test]
fn inspect_prints_each_decoded_particle_of_each_frame_and_seed() {
    let folder = folder_with(&[("tree.toml", TREE)]);
    let lines = run(folder.path(), &["inspect", "tree.toml", "--frames", "10,5", "--seeds", "2"]).json();
    let keys: Vec<_> = lines
        .iter()
        .map(|line| format!("{} {} {}", line["seed"], line["frame"], line["node"].as_str().unwrap()))
        .collect();
    let expected =
        ["0 5", "0 10", "1 5", "1 10"].map(|moment| ["0", "0/0", "0/0"].map(|node| format!("{moment} {node}")));
    assert_eq!(keys, expected.concat());
    assert!((lines[3]["position"][0].as_f64().unwrap() - 1.0).abs() <= 0.008);
    assert_eq!(
        (lines[3]["scale"].to_string(), lines[3]["color"].to_string()),
        ("[0.25,0.25,0.25]".into(), "[1.0,0.0,0.0,1.0]".into())
    );
    assert_ne!(lines[1]["position"], lines[7]["position"]);
}

#[test]
fn wrong_usage_is_status_two_and_a_failure_is_status_one() {
    let folder = folder_with(&[]);
    run(folder.path(), &["inspect", "sparks"]).assert_fails(2, &["--frames"]);
    run(folder.path(), &["send", "http://host", "-"]).assert_fails(2, &["emberline://HOST:PORT"]);
    run(folder.path(), &["inspect", "sparkz", "--frames", "1"]).assert_fails(1, &["did you mean \"sparks\"?"]);
}

#[test]
fn a_file_may_use_a_texture_elsewhere_in_a_named_library() {
    let folder = folder_with(&[("fx/spells/a.toml", &format!("{TREE}\ndraw.texture = '../a.png'"))]);
    image::RgbaImage::new(1, 1).save(folder.path().join("fx/a.png")).unwrap();
    let inspect = ["inspect", "fx/spells/a.toml", "--frames", "0", "--library", "fx"];
    run(folder.path(), &inspect[..4]).assert_fails(1, &["outside the library's folder"]);
    assert_eq!(run(folder.path(), &inspect).json().len(), 3);
}
