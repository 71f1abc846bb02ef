//! Effects and their textures as files on disk.

use std::fs;
use std::path::Path;

use emberline_effects::{Effect, Library, effect_files};

use crate::samples::write;

/// An effect whose texture is named on its fifth line.
const PLAIN: &str = "version = 1
[[emitter]]
emit.rate = 5
birth.angle = '90deg'
draw = { blend = 'add', color = '#ff8000', texture = 'solid' }
";

/// Saves a PNG file that is one pixel high.
fn save_texture(folder: &Path, name: &str, width: u32) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    image::RgbaImage::new(width, 1).save_with_format(path, image::ImageFormat::Png).unwrap();
}

fn save_and_read(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> Result<Effect, String> {
    write(folder, name, content);
    Effect::read(&folder.join(name)).map_err(|error| error.to_string())
}

fn read_with_texture(folder: &Path, texture: &str) -> Result<Effect, String> {
    save_and_read(folder, "fire.toml", PLAIN.replace("solid", texture))
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = Effect::from_toml("fire", PLAIN).unwrap();
    assert_eq!(expected.file().emitters[0].birth.angle.range.ends(), [std::f32::consts::FRAC_PI_2; 2]);

    let windows = format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into_bytes();
    let spaced_out = format!("\n\n{}", PLAIN.replace('\n', "  \n\n").trim_end()).into_bytes();
    let upper_case = PLAIN.to_uppercase().replace("SOLID", "solid").into_bytes();
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    for content in [windows, spaced_out, upper_case, utf16] {
        assert_eq!(save_and_read(folder.path(), "Fire.TOML", content).unwrap().file(), expected.file());
    }
}

#[test]
fn a_file_that_is_not_text_or_is_too_large_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let in_latin_1 = save_and_read(folder.path(), "fire.toml", b"version = 1\n# caf\xe9\n").unwrap_err();
    assert!(in_latin_1.ends_with("fire.toml:2: this is not UTF-8 text; save the file as UTF-8"));
    let too_large = save_and_read(folder.path(), "fire.toml", vec![b'#'; (16 << 20) + 1]).unwrap_err();
    assert!(too_large.ends_with("over the limit of 16777216 bytes"));
}

#[test]
fn a_texture_path_may_use_backslashes_and_other_letter_case() {
    let folder = tempfile::tempdir().unwrap();
    save_texture(folder.path(), "Art/Flame.png", 4);
    let mut library = Library::default();
    library.insert(read_with_texture(folder.path(), r"art\FLAME.PNG").unwrap());
    let texture = library.get("FIRE").unwrap().textures().next().unwrap();
    assert_eq!(library.asset(texture.hash).unwrap(), &fs::read(folder.path().join("Art/Flame.png")).unwrap());
}

#[test]
fn a_texture_that_is_missing_damaged_too_large_or_outside_the_library_is_named() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("library");
    save_texture(outer.path(), "secret.png", 4);
    save_texture(&folder, "wide.png", 2049);
    write(&folder, "junk.png", "junk");
    #[cfg(unix)]
    std::os::unix::fs::symlink(outer.path().join("secret.png"), folder.join("link.png")).unwrap();
    let cases = [
        ("gone.png", "no such file"),
        ("junk.png", "no PNG, JPEG"),
        ("wide.png", "the limit is 2048"),
        ("../secret.png", "outside the library"),
        ("/secret.png", "from the effect's folder"),
        #[cfg(unix)]
        ("link.png", "outside the library"),
    ];
    for (texture, cause) in cases {
        let error = read_with_texture(&folder, texture).unwrap_err();
        assert!(error.contains("fire.toml:5: texture") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_names_effects_by_path_and_one_bad_file_does_not_hide_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    save_texture(folder.path(), "art/flame.png", 4);
    write(folder.path(), "Spells/Fire.toml", PLAIN.replace("solid", "../art/flame.png"));
    write(folder.path(), "bad.toml", "version = 1");
    write(folder.path(), ".hidden.toml", "junk");
    write(folder.path(), "rain.toml", PLAIN);
    let results = effect_files(folder.path());
    let names: Vec<_> = results.iter().map(|result| result.as_ref().ok().map(|(_, effect)| effect.name())).collect();
    assert_eq!(names, [Some("spells/fire"), None, Some("rain")]);
}

#[test]
fn the_starter_library_has_its_effects_and_all_that_their_scripts_name() {
    let library = Library::starter();
    let required = ["campfire", "explosion", "fireworks", "fountain", "plaza", "portal", "sparks"];
    for name in required.into_iter().chain(Library::starter_names()) {
        let effect = library.get(name).unwrap();
        assert_eq!(library.missing_from(effect), [""; 0], "{name}");
        assert_eq!(effect.file().lints(), [""; 0], "{name}");
    }
}
