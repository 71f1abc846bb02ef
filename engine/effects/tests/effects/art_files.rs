//! Textures in the formats that artists save, which viewers cannot read as they are.

use std::io::Cursor;

use emberline_effects::{Imported, Units, import};
use image::{ImageFormat, Rgba, RgbaImage};

use crate::game_samples::{GODOT_SCENE, fill_godot_project, photoshop, photoshop_in_runs};
use crate::samples::{png, write};

/// Imports a scene whose texture is this file.
fn import_with_texture(name: &str, content: impl AsRef<[u8]>) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    fill_godot_project(folder.path());
    write(folder.path(), name, content);
    write(folder.path(), "x.tscn", GODOT_SCENE.replace("art/spark.png", name));
    import(&folder.path().join("x.tscn"), folder.path(), Units::default()).unwrap()
}

fn texels_of(name: &str, content: impl AsRef<[u8]>) -> RgbaImage {
    let imported = import_with_texture(name, content);
    assert_eq!(imported.notes, [""; 0]);
    let file = imported.files.values().next().unwrap();
    image::load_from_memory_with_format(file, ImageFormat::Png).unwrap().into_rgba8()
}

fn encoded(texels: &RgbaImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    texels.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn a_photoshop_file_gives_its_flattened_picture_whether_or_not_it_is_packed() {
    let with_alpha = [10, 20, 30, 40, 10, 21, 30, 41];
    assert_eq!(texels_of("a.psd", photoshop_in_runs()).into_raw(), with_alpha);
    assert_eq!(texels_of("a.psd", photoshop(4, 0, &[10, 10, 20, 21, 30, 30, 40, 41])).into_raw(), with_alpha);
    assert_eq!(texels_of("a.psd", photoshop(3, 0, &[1, 2, 3, 4, 5, 6])).into_raw(), [1, 3, 5, 255, 2, 4, 6, 255]);
}

#[test]
fn bmp_and_webp_files_keep_their_texels() {
    let texels = RgbaImage::from_fn(3, 2, |x, y| Rgba([x as u8, y as u8, 7, 200]));
    assert_eq!(texels_of("a.bmp", encoded(&texels, ImageFormat::Bmp)), texels);
    assert_eq!(texels_of("a.webp", encoded(&texels, ImageFormat::WebP)), texels);
}

#[test]
fn a_drawing_has_its_own_size_and_shows_no_file_that_it_names() {
    let drawing =
        |content: &str| format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="4" height="2">{content}</svg>"#);
    let outside = tempfile::tempdir().unwrap();
    write(outside.path(), "secret.svg", drawing(r#"<rect width="4" height="2"/>"#));
    let secret = format!(r#"<image href="{}" width="4" height="2"/>"#, outside.path().join("secret.svg").display());
    let texels =
        texels_of("a.svg", drawing(&format!(r#"{secret}<rect width="2" height="2" fill="red" opacity="0.5"/>"#)));
    assert_eq!(texels.dimensions(), (4, 2));
    assert_eq!(texels[(0, 0)].0, [255, 0, 0, 128]);
    assert_eq!(texels[(3, 0)][3], 0);
}

#[test]
fn a_texture_that_is_too_large_for_viewers_is_halved_until_it_fits() {
    let wide = RgbaImage::from_pixel(4100, 8, Rgba([9; 4]));
    assert_eq!(texels_of("a.png", encoded(&wide, ImageFormat::Png)), RgbaImage::from_pixel(1025, 2, Rgba([9; 4])));
}

#[test]
fn a_texture_that_cannot_be_read_gets_a_note_with_the_cause() {
    let too_wide = encoded(&RgbaImage::new(8193, 1), ImageFormat::Png);
    let cases: [(&str, &[u8], &str); 4] = [
        ("a.png", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.png", &too_wide, "8192"),
        ("a.png", &png([1; 4])[..40], "PNG"),
        ("a.psd", &photoshop(3, 0, &[1, 2]), "cut short"),
    ];
    for (name, content, cause) in cases {
        let notes = import_with_texture(name, content).notes.concat();
        assert!(notes.contains(cause), "{notes}");
    }
}
