//! No command destroys a file that it did not make.

use crate::{folder_with, run};

const DEMO: [&str; 7] = ["demo", "--headless", "--seconds", "0", "--size", "32x18", "--record"];

#[test]
fn the_demo_replaces_only_a_demos_recording_unless_it_is_forced() {
    let folder = folder_with(&[("notes.mcap", "my notes")]);
    let folder = folder.path();
    let demo = |more: &[&str]| run(folder, &[&DEMO, more].concat());
    demo(&["notes.mcap"]).assert_fails(1, &["notes.mcap exists", "--force"]);
    assert_eq!(std::fs::read_to_string(folder.join("notes.mcap")).unwrap(), "my notes");

    assert_eq!(demo(&["notes.mcap", "--force"]).status, 0);
    assert_eq!(demo(&["notes.mcap"]).status, 0);

    // A cut is its user's own work.
    assert_eq!(run(folder, &["recording", "cut", "notes.mcap", "--out", "cut.mcap"]).status, 0);
    demo(&["cut.mcap"]).assert_fails(1, &["--force"]);
}

#[test]
fn a_screenshot_replaces_neither_another_kind_of_file_nor_its_effects_texture() {
    let effect = "version = 1\n[[emitter]]\nemit.burst = 1\ndraw.texture = 'fire.png'";
    let folder = folder_with(&[("fire.toml", effect), ("notes", "my notes")]);
    let folder = folder.path();
    for name in ["fire.png", "old.png"] {
        image::RgbaImage::new(name.len() as u32, 4).save(folder.join(name)).unwrap();
    }
    let preview = |screenshot| run(folder, &["preview", "fire.toml", "--size", "32x18", "--screenshot", screenshot]);
    preview("notes").assert_fails(2, &["no PNG file"]);
    preview("fire.png").assert_fails(1, &["a texture of the effect"]);
    assert_eq!(preview("old.png").status, 0);
    assert_eq!(image::image_dimensions(folder.join("old.png")).unwrap(), (32, 18));
}
