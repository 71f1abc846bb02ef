//! No command destroys a file that it did not make.

use crate::harness::Folder;

#[test]
fn the_demo_replaces_only_a_demos_recording_unless_it_is_forced() {
    let folder = Folder::with(&[("notes.mcap", "my notes")]);
    let demo = |flags: &str| folder.run_line(&format!("demo --headless --seconds 0 --size 32x18 {flags}"));
    demo("--record notes.mcap").assert_fails(1, &["notes.mcap exists", "--force"]);
    assert_eq!(folder.read("notes.mcap"), b"my notes");

    demo("--record notes.mcap --force").assert_succeeds();
    demo("--record notes.mcap").assert_succeeds();

    // A cut is its user's own work.
    folder.run_line("recording cut notes.mcap --out cut.mcap").assert_succeeds();
    demo("--record cut.mcap").assert_fails(1, &["--force"]);
}

#[test]
fn a_screenshot_replaces_neither_another_kind_of_file_nor_its_effects_texture() {
    let effect = "version = 1\n[[emitter]]\nemit.burst = 1\ndraw.texture = 'fire.png'";
    let folder = Folder::with(&[("fire.toml", effect), ("notes", "my notes")]);
    // A texture is recognised by its content, so the two pictures differ.
    image::RgbaImage::new(8, 4).save(folder.join("fire.png")).unwrap();
    image::RgbaImage::new(7, 4).save(folder.join("old.png")).unwrap();

    let preview =
        |screenshot: &str| folder.run_line(&format!("preview fire.toml --size 32x18 --screenshot {screenshot}"));
    preview("notes").assert_fails(2, &["no PNG file"]);
    preview("fire.png").assert_fails(1, &["a texture of the effect"]);
    preview("old.png").assert_succeeds();
    assert_eq!(image::image_dimensions(folder.join("old.png")).unwrap(), (32, 18));
}
