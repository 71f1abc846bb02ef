use std::fs;
use std::path::Path;

use emberline_effects::{Effect, Library, effect_files};

const PLAIN: &str = "version = 1\n[[emitter]]\nemit.rate = 5\nbirth.angle = '90deg'\ndraw = { blend = 'add', color = '#ff8000', texture = 'solid' }\n";

fn write(path: &Path, bytes: impl AsRef<[u8]>) -> &Path {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
    path
}

fn save_texture(path: &Path, side: u32) {
    image::RgbaImage::new(side, 1).save_with_format(write(path, ""), image::ImageFormat::Png).unwrap();
}

fn with_texture(folder: &Path, texture: &str) -> Result<Effect, String> {
    let text = PLAIN.replace("'solid'", &format!("'{texture}'"));
    Effect::read(write(&folder.join("fire.toml"), text)).map_err(|error| error.to_string())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), Effect::from_toml("fire", PLAIN).unwrap());
    assert_eq!(expected.file().emitters[0].birth.angle.range.ends(), [std::f32::consts::FRAC_PI_2; 2]);
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 4] = [
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into(),
        format!("\n\n{}", PLAIN.replace('\n', "  \n\n").trim_end()).into(),
        PLAIN.to_uppercase().replace("SOLID", "solid").into(),
        utf16,
    ];
    for bytes in variants {
        assert_eq!(Effect::read(write(&folder.path().join("Fire.TOML"), bytes)).unwrap().file(), expected.file());
    }
}

#[test]
fn a_file_that_is_not_text_or_is_too_large_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let error = |bytes: &[u8]| Effect::read(write(&folder.path().join("fire.toml"), bytes)).unwrap_err().to_string();
    assert!(
        error(b"version = 1\n# caf\xe9\n").ends_with("fire.toml:2: this is not UTF-8 text; save the file as UTF-8")
    );
    assert!(error(&vec![b'#'; (16 << 20) + 1]).ends_with("over the limit of 16777216 bytes"));
}

#[test]
fn a_texture_path_may_use_backslashes_and_other_letter_case() {
    let folder = tempfile::tempdir().unwrap();
    save_texture(&folder.path().join("Art/Flame.png"), 4);
    let mut library = Library::default();
    library.insert(with_texture(folder.path(), r"art\FLAME.PNG").unwrap());
    let hash = library.get("FIRE").unwrap().textures().next().unwrap().hash;
    assert_eq!(library.asset(hash).unwrap(), &fs::read(folder.path().join("Art/Flame.png")).unwrap());
}

#[test]
fn a_texture_that_is_missing_damaged_too_large_or_outside_the_library_is_named() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("library");
    save_texture(&outer.path().join("secret.png"), 4);
    save_texture(&folder.join("wide.png"), 2049);
    write(&folder.join("junk.png"), "junk");
    #[cfg(unix)]
    std::os::unix::fs::symlink(outer.path().join("secret.png"), folder.join("link.png")).unwrap();
    let table = [
        ("gone.png", "no such file"),
        ("junk.png", "no PNG, JPEG"),
        ("wide.png", "the limit is 2048"),
        ("../secret.png", "outside the library"),
        ("/secret.png", "from the effect's folder"),
        #[cfg(unix)]
        ("link.png", "outside the library"),
    ];
    for (texture, cause) in table {
        let error = with_texture(&folder, texture).unwrap_err();
        assert!(error.contains("fire.toml:5: texture") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_names_effects_by_path_and_one_bad_file_does_not_hide_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    save_texture(&folder.path().join("art/flame.png"), 4);
    write(&folder.path().join("Spells/Fire.toml"), PLAIN.replace("solid", "../art/flame.png"));
    write(&folder.path().join("bad.toml"), "version = 1");
    write(&folder.path().join(".hidden.toml"), "junk");
    write(&folder.path().join("rain.toml"), PLAIN);
    let read =
        effect_files(folder.path()).into_iter().map(|read| read.map(|(_, effect)| effect.name().to_owned()).ok());
    assert_eq!(read.collect::<Vec<_>>(), [Some("spells/fire".into()), None, Some("rain".into())]);
}

#[test]
fn the_starter_library_has_its_effects_and_all_that_their_scripts_name() {
    let library = Library::starter();
    for name in ["campfire", "explosion", "fireworks", "fountain", "plaza", "portal", "sparks"]
        .into_iter()
        .chain(Library::starter_names())
    {
        assert_eq!(library.missing_from(library.get(name).unwrap()), [""; 0], "{name}");
        assert_eq!(library.get(name).unwrap().file().lints(), [""; 0], "{name}");
    }
}
