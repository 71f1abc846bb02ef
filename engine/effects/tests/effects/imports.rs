//! Other tools' files, as people save them.

use base64::Engine;
use emberline_effects::format::{EffectFile, Emit};

use crate::sample_folder::{SPARK_COLOR, SampleFolder, binary_plist, text_samples};
use crate::samples::{edit_tree, effekseer, efkefc, efkproj, libgdx, node, pex, plist, png, write, zlib};

#[test]
fn each_format_imports_whole_whatever_its_line_ends_mark_slashes_and_letter_case() {
    let folder = SampleFolder::new();
    for (name, text) in text_samples() {
        let plain = folder.import(name, &text).unwrap();
        assert_eq!(plain.notes, [""; 0], "{name}");
        assert!(plain.files.keys().any(|file| file.starts_with("assets/spark-")), "{name}");

        let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n\r\n"));
        assert_eq!(folder.import(name, &windows).unwrap(), plain, "{name}");
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(folder.import(name, utf16).unwrap(), plain, "{name}");
    }
    let with_decimal_commas = libgdx().replace(".0", ",0").replace(".5", ",5");
    assert_eq!(folder.import("x.p", with_decimal_commas), folder.import("x.p", libgdx()));

    let toml = folder.import("x.efkproj", effekseer()).unwrap().toml;
    assert!(toml.contains("火花") && toml.contains("2.5"), "{toml}");
    assert_eq!(folder.import("x.efkefc", efkefc(&edit_tree(&effekseer()))).unwrap().toml, toml);
}

#[test]
fn bytes_of_another_code_page_in_an_images_path_do_not_lose_the_image() {
    let folder = SampleFolder::new();
    write(folder.path(), "étincelle.png", png([9; 4]));
    let texts = [("x.p", libgdx().replace("C:\\art\\", "")), ("x.plist", plist("")), ("x.pex", pex(""))];
    let folder_in_gbk: &[u8] = b"D:\\\xcc\xd8\xd0\xa7\\spark.png";
    let file_in_latin_1: &[u8] = b"\xe9tincelle.png";
    for (name, text) in texts {
        let (before, after) = text.split_once("spark.png").unwrap();
        for (path, image) in [(folder_in_gbk, png(SPARK_COLOR)), (file_in_latin_1, png([9; 4]))] {
            let imported = folder.import(name, [before.as_bytes(), path, after.as_bytes()].concat()).unwrap();
            assert!(imported.files.values().eq([&image]), "{name}: {:?}", imported.notes);
        }
    }
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let folder = SampleFolder::new();
    let text = efkproj(&[node("Name=火花", &[])]);
    let relabelled = text.replace("utf-8", "Shift_JIS");
    let (japanese, ..) = encoding_rs::SHIFT_JIS.encode(&relabelled);
    assert_eq!(folder.emitter("x.efkproj", japanese).name, "火花");

    let mislabelled = format!("\n{}\0\0", text.replace("utf-8", "utf-16"));
    assert_eq!(folder.emitter("x.efkproj", mislabelled).name, "火花");
}

#[test]
fn a_binary_property_list_imports_as_its_xml_does() {
    let folder = SampleFolder::new();
    let from_xml = folder.import("x.plist", plist("gravityx=2,5")).unwrap();
    assert!(from_xml.toml.contains("vector = [0.025, 0, 0]"), "{}", from_xml.toml);
    assert_eq!(folder.import("x.plist", binary_plist()).unwrap(), from_xml);
}

#[test]
fn the_toml_holds_nothing_that_is_a_default() {
    let project = efkproj(&[node("RendererCommonValues/AlphaBlend=2", &[])]);
    let toml = SampleFolder::new().import("x.efkproj", project).unwrap().toml;
    assert!(toml.lines().count() < 16, "{toml}");
    for key in ["rotation", "position", "color", "shape", "inherit"] {
        assert!(!toml.contains(key), "{toml}");
    }
}

#[test]
fn one_line_added_under_any_header_of_an_import_sets_its_key() {
    let folder = SampleFolder::new();
    let lines =
        ["motion.collision.bounce = 0.25", "motion.wind = 1", "draw.soft = 1", "animate.inherit.color = 'birth'"];
    for (name, text) in text_samples() {
        let toml = folder.import(name, text).unwrap().toml;
        let unedited: EffectFile = toml::from_str(&toml).unwrap();
        for header in ["[[emitter]]\n", "[[emitter.child]]\n"].into_iter().filter(|header| toml.contains(header)) {
            for line in lines {
                let edited = toml.replace(header, &format!("{header}{line}\n"));
                assert_ne!(toml::from_str::<EffectFile>(&edited).unwrap(), unedited, "{edited}");
            }
        }
    }
}

#[test]
fn the_2d_formats_keep_their_own_cap_and_effekseer_has_none() {
    let folder = SampleFolder::new();
    let cap = |name: &str, text: String| folder.emitter(name, text).emit.max_live;
    assert_eq!(cap("x.p", libgdx().replace("max: 100", "max: 1024")), 1024);
    assert_eq!(cap("x.plist", plist("maxParticles=1024")), 1024);
    assert_eq!(cap("x.pex", pex("maxParticles=7")), 7);
    let many = node("CommonValues/MaxGeneration/Value=5000 CommonValues/GenerationTime=0.001", &[]);
    assert_eq!(cap("x.efkproj", efkproj(&[many])), Emit::default().max_live);
}

#[test]
fn a_texture_outside_the_library_is_refused() {
    let imported = SampleFolder::new().import("inner/x.plist", plist("textureFileName=..\\spark.png")).unwrap();
    assert!(imported.files.is_empty());
    assert!(imported.notes[0].contains("outside the library"), "{:?}", imported.notes);
}

#[test]
fn an_embedded_texture_is_used_unless_it_swells() {
    let import_embedded = |file: &[u8]| {
        let data = base64::engine::general_purpose::STANDARD.encode(zlib(file));
        let text = plist(&format!("textureFileName=none.png textureImageData={data}"));
        SampleFolder::new().import("x.plist", text).unwrap()
    };
    let texture = png([1, 2, 3, 4]);
    let gathered: Vec<_> = import_embedded(&texture).files.into_values().collect();
    assert_eq!(gathered, [texture]);

    let notes = import_embedded(&vec![0; 17 << 20]).notes;
    assert!(notes[0].contains("swells past the limit of 16777216 bytes"));
}
