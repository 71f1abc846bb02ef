//! Other tools' files, as people save and damage them.

use base64::Engine;
use emberline_effects::format::{EffectFile, Emit};
use emberline_effects::pack::{Baking, Pack, bake};
use emberline_effects::{Effect, EffectError, Imported, Units, effect_files, import};
use tempfile::TempDir;

use crate::samples::*;

/// A folder that holds the samples, and what they name.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        fill(folder.0.path());
        folder
    }

    pub fn import(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Imported, EffectError> {
        write(self.0.path(), name, content);
        let path = self.0.path().join(name);
        import(&path, path.parent().unwrap(), Units::default())
            .and_then(|imported| Effect::of_import("x", &path, &imported).map(|_| imported))
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> EffectFile {
        toml::from_str(&self.import(name, content).unwrap().toml).unwrap()
    }
}

#[test]
fn each_format_imports_whole_whatever_its_line_ends_mark_slashes_and_letter_case() {
    let folder = Folder::new();
    for (name, text) in [("炎.EFKPROJ", effekseer()), ("x.p", libgdx()), ("x.plist", plist("")), ("x.pex", pex(""))] {
        let plain = folder.import(name, &text).unwrap();
        assert!(
            plain.notes.is_empty() && plain.files.keys().any(|file| file.starts_with("assets/spark-")),
            "{name}: {:?}",
            plain.notes
        );
        let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n\r\n"));
        assert_eq!(folder.import(name, &windows).unwrap(), plain, "{name}");
        assert_eq!(
            folder.import(name, windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(),
            plain,
            "{name}"
        );
    }
    assert_eq!(folder.import("x.p", libgdx().replace(".0", ",0").replace(".5", ",5")), folder.import("x.p", libgdx()));
    let toml = folder.import("x.efkproj", effekseer()).unwrap().toml;
    assert!(toml.contains("火花") && toml.contains("2.5"), "{toml}");
    assert_eq!(folder.import("x.efkefc", efkefc(&edit_tree(&effekseer()))).unwrap().toml, toml);
}

#[test]
fn bytes_of_another_code_page_in_an_images_path_do_not_lose_the_image() {
    let folder = Folder::new();
    write(folder.0.path(), "étincelle.png", png([9; 4]));
    let texts = [("x.p", libgdx().replace("C:\\art\\", "")), ("x.plist", plist("")), ("x.pex", pex(""))];
    // A folder in GBK, and a file in Latin-1.
    let paths: [(&[u8], _); 2] =
        [(b"D:\\\xcc\xd8\xd0\xa7\\spark.png", png([255, 200, 100, 128])), (b"\xe9tincelle.png", png([9; 4]))];
    for (name, text) in texts {
        let (before, after) = text.split_once("spark.png").unwrap();
        for (path, image) in &paths {
            let imported = folder.import(name, [before.as_bytes(), path, after.as_bytes()].concat()).unwrap();
            assert!(imported.files.values().eq([image]), "{name}: {:?}", imported.notes);
        }
    }
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let text = efkproj(&[node("Name=火花", &[])]);
    let folder = Folder::new();
    let japanese = encoding_rs::SHIFT_JIS.encode(&text.replace("utf-8", "Shift_JIS")).0.into_owned();
    assert_eq!(folder.file("x.efkproj", japanese).emitters[0].name, "火花");
    let mislabelled = format!("\n{}\0\0", text.replace("utf-8", "utf-16"));
    assert_eq!(folder.file("x.efkproj", mislabelled).emitters[0].name, "火花");
}

/// The sample effect of Cocos with typed values, and with its texture embedded as data.
fn binary_plist() -> Vec<u8> {
    let mut keys = plist::Dictionary::new();
    for (key, text) in designer("gravityx=2.5") {
        let value = text.parse::<i64>().map_or_else(|_| text.parse::<f64>().unwrap().into(), plist::Value::from);
        keys.insert(key, value);
    }
    keys.insert("textureFileName".into(), "elsewhere/spark.tiff".into());
    keys.insert("textureImageData".into(), plist::Value::Data(zlib(&png([255, 200, 100, 128]))));
    let mut file = Vec::new();
    plist::Value::from(keys).to_writer_binary(&mut file).unwrap();
    file
}

#[test]
fn a_binary_property_list_imports_as_its_xml_does() {
    let folder = Folder::new();
    let from_xml = folder.import("x.plist", plist("gravityx=2,5")).unwrap();
    assert!(from_xml.toml.contains("vector = [0.025, 0, 0]"), "{}", from_xml.toml);
    assert_eq!(folder.import("x.plist", binary_plist()).unwrap(), from_xml);
}

#[test]
fn the_toml_holds_nothing_that_is_a_default() {
    let toml =
        Folder::new().import("x.efkproj", efkproj(&[node("RendererCommonValues/AlphaBlend=2", &[])])).unwrap().toml;
    assert!(
        toml.lines().count() < 16
            && ["rotation", "position", "color", "shape", "inherit"].iter().all(|key| !toml.contains(key)),
        "{toml}"
    );
}

#[test]
fn one_line_added_under_any_header_of_an_import_sets_its_key() {
    let folder = Folder::new();
    let lines =
        ["motion.collision.bounce = 0.25", "motion.wind = 1", "draw.soft = 1", "animate.inherit.color = 'birth'"];
    for (name, text) in [("x.efkproj", effekseer()), ("x.p", libgdx()), ("x.plist", plist("")), ("x.pex", pex(""))] {
        let toml = folder.import(name, text).unwrap().toml;
        let plain: EffectFile = toml::from_str(&toml).unwrap();
        for header in ["[[emitter]]\n", "[[emitter.child]]\n"].into_iter().filter(|header| toml.contains(header)) {
            for line in lines {
                let edited = toml.replace(header, &format!("{header}{line}\n"));
                assert_ne!(toml::from_str::<EffectFile>(&edited).unwrap(), plain, "{edited}");
            }
        }
    }
}

#[test]
fn the_2d_formats_keep_their_own_cap_and_effekseer_has_none() {
    let cap = |name: &str, text: String| Folder::new().file(name, text).emitters[0].emit.max_live;
    assert_eq!(cap("x.p", libgdx().replace("max: 100", "max: 1024")), 1024);
    assert_eq!(cap("x.plist", plist("maxParticles=1024")), 1024);
    assert_eq!(cap("x.pex", pex("maxParticles=7")), 7);
    let many = node("CommonValues/MaxGeneration/Value=5000 CommonValues/GenerationTime=0.001", &[]);
    assert_eq!(cap("x.efkproj", efkproj(&[many])), Emit::default().max_live);
}

#[test]
fn an_effekseer_file_of_4096_nodes_imports_and_plays_from_its_toml_and_from_a_pack() {
    let curve = |axis: &str| {
        let keys = format!("LocationValues/LocationFCurve/FCurve/Keys/{axis}");
        format!("{keys}/Key0/Frame=0 {keys}/Key1/Frame=100 {keys}/Key1/Value=3")
    };
    let leaves = format!("Name=spark SoundValues/Type=1 LocationValues/Type=3 {} {}", curve("X"), curve("Y"));
    // The editor indents its files, and a node of public ones takes 3.7 kB on average.
    let leaf = node(&leaves, &[]) + &" ".repeat(4096);
    let branch = node("", &vec![leaf; 63]);
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    write(folder.path(), "fx/large.efkproj", efkproj(&vec![branch; 64]));

    let imported = import(&path("fx/large.efkproj"), &path("fx"), Units::default()).unwrap();
    assert!(imported.toml.len() > 1 << 20 && imported.notes[0].ends_with("and 4020 more)"), "{:?}", imported.notes);
    write(folder.path(), "toml/large.toml", imported.toml);
    bake(&path("toml"), &path("pack"), Baking::default()).unwrap();
    let effect = Pack::open(&path("pack")).unwrap().effect("large").unwrap().unwrap();
    assert_eq!(effect.file().emitters.iter().map(|root| 1 + root.children.len()).sum::<usize>(), 4096);
}

#[test]
fn each_loss_is_named_once_with_its_nodes_and_the_rest_is_kept() {
    let loud =
        |name: &str| node(&format!("Name={name} SoundValues/Type=1 RendererCommonValues/ColorTexture=gone.png"), &[]);
    let Imported { notes, toml, .. } =
        Folder::new().import("x.efkproj", efkproj(&[loud("Bang"), loud("Echo")])).unwrap();
    let nodes = "(0 \"Bang\", 1 \"Echo\")";
    assert_eq!(
        notes,
        [
            format!("sound is left out {nodes}"),
            format!("texture \"gone.png\" is replaced by a glow: there is no such file {nodes}")
        ]
    );
    assert_eq!(toml.matches("[[emitter]]").count(), 2);
}

#[test]
fn each_key_that_is_unknown_or_unreadable_is_named() {
    let effekseer = |leaves: &str| efkproj(&[node("", &[node(leaves, &[])])]);
    let cases = [
        ("x.efkproj", effekseer("Name=A Wobble/Amount=3"), "\"Wobble/Amount\" is ignored (0/0 \"A\")"),
        ("x.efkproj", effekseer("LocationValues/Fixed/Location/W=1"), "LocationValues/Fixed/Location/W"),
        ("x.efkproj", effekseer("CommonValues/Life/Max=long"), "CommonValues/Life/Max"),
        ("x.efkproj", effekseer("").replace("<Root>", "<Tempo>2</Tempo><Root>"), "\"Tempo\" is ignored"),
        ("x.p", libgdx().replace("additive: true", "additive: yes"), "Options/additive"),
        ("x.p", libgdx().replace("- Tint -", "- Drag -\nlowMin: 1.0\n- Tint -"), "Drag/lowMin"),
        ("x.plist", plist("emissionRate=5"), "emissionRate"),
        ("x.plist", plist("gravityx=down"), "gravityx"),
        ("x.pex", pex("drag=1"), "drag"),
    ];
    let folder = Folder::new();
    for (name, text, key) in cases {
        let notes = folder.import(name, text).unwrap().notes;
        assert!(notes.len() == 1 && notes[0].contains(key), "{key}: {notes:?}");
    }
    let junk: String = (0..5000).map(|nth| format!("junk{nth}=1 ")).collect();
    assert_eq!(folder.import("x.plist", plist(&junk)).unwrap().notes[200], "there are more losses than these 200");
}

#[test]
fn keys_that_do_nothing_in_their_own_tool_get_no_note() {
    let unchosen = "LocationValues/PVA/Velocity/X/Max=1 CommonValues/Life/Center=9 SoundValues/Sound/Wave=a.wav
        DrawingValues/Ring/VertexCount=3 DrawingValues/Sprite/Color_Fixed_LL/R=0 LocationAbsValues/LocalForceField1/Power=2";
    let cases = [
        ("x.efkproj", efkproj(&[node(unchosen, &[])]).replace("<Root>", "<EndFrame>60</EndFrame><Root>")),
        ("x.p", libgdx().replace("active: false", "active: false\nlowMin: 5.0")),
        ("x.plist", plist("maxRadius=5 sourcePositionx=160")),
        ("x.pex", pex("emitterType=1")),
    ];
    for (name, text) in cases {
        assert_eq!(Folder::new().import(name, text).unwrap().notes, [""; 0], "{name}");
    }
}

#[test]
fn a_texture_outside_the_library_is_refused() {
    let imported = Folder::new().import("inner/x.plist", plist("textureFileName=..\\spark.png")).unwrap();
    assert!(imported.files.is_empty() && imported.notes[0].contains("outside the library"), "{:?}", imported.notes);
}

#[test]
fn an_embedded_texture_is_used_unless_it_swells() {
    let embedded = |file: &[u8]| {
        let data = base64::engine::general_purpose::STANDARD.encode(zlib(file));
        Folder::new().import("x.plist", plist(&format!("textureFileName=none.png textureImageData={data}"))).unwrap()
    };
    assert_eq!(embedded(&png([1, 2, 3, 4])).files.into_values().collect::<Vec<_>>(), [png([1, 2, 3, 4])]);
    assert!(embedded(&vec![0; 17 << 20]).notes[0].contains("swells past the limit of 16777216 bytes"));
}

#[test]
fn cut_oversized_deep_and_swelling_files_are_refused_with_their_limits() {
    let deep = ["<a>", "</a>"].map(|tag| tag.repeat(100_000)).concat();
    let deep_list = format!("<plist><dict><key>a</key>{}", "<array>".repeat(100_000));
    let entities = format!("<!DOCTYPE a [<!ENTITY b 'c'>]>{}", pex(""));
    let nested = (0..30).fold(node("", &[]), |inner, _| node("", &[inner]));
    let half = |content: &[u8]| content[..content.len() / 2].to_vec();
    let cases: [(&str, Vec<u8>, &str); 16] = [
        ("x.efkproj", effekseer().replace("</EffekseerProject>", "").into(), "cut short"),
        ("x.efkefc", half(&efkefc(&edit_tree(&effekseer()))), "cut short"),
        ("x.p", half(libgdx().as_bytes()), "cut short"),
        ("x.pex", pex("").replace("</particleEmitterConfig>", "").into(), "cut short"),
        ("x.plist", vec![b' '; 65 << 20], "limit of 67108864 bytes"),
        ("x.plist", b"bplist00".into(), "no valid property list"),
        ("x.plist", plist("").replace("</dict></plist>", "").into(), "cut short"),
        ("x.plist", deep_list.into(), "nest past the limit of 96"),
        ("x.pex", entities.into(), "defines XML entities"),
        ("x.pex", format!("<a{}/>", " b='1'".repeat(20_000)).into(), "limit of 16384 attributes"),
        ("x.efkproj", "<a></a>".repeat(2_100_000).into(), "limit of 2097152 elements"),
        ("x.efkproj", deep.into(), "nest past the limit of 96"),
        ("x.efkefc", efkefc(&edit_tree(&"<a>".repeat(200))), "nest past the limit of 96"),
        ("x.efkproj", efkproj(&[nested]).into(), "limit of 24"),
        ("x.efkproj", efkproj(&vec![node("", &[]); 5000]).into(), "limit of 4096 nodes"),
        ("x.efkefc", efkefc(&vec![0; 17 << 20]), "swells past the limit"),
    ];
    let folder = Folder::new();
    for (name, content, cause) in cases {
        let error = folder.import(name, content).expect_err(cause).to_string();
        assert!(error.contains(name) && error.contains(cause), "{error} lacks {cause}");
    }
}

#[test]
fn twins_in_a_folder_both_get_names_and_a_sprite_sheet_is_no_effect() {
    let folder = Folder::new();
    write(folder.0.path(), "d.pex", pex(""));
    write(folder.0.path(), "a.toml", "version = 1\n[[emitter]]\nemit.rate = 1");
    write(folder.0.path(), "sheet.plist", "<plist><dict><key>frames</key><dict/></dict></plist>");
    let names: Vec<_> =
        effect_files(folder.0.path()).into_iter().map(|read| read.unwrap().1.name().to_owned()).collect();
    assert_eq!(names, ["a.efkproj", "a", "b", "c", "d.pex", "d", "e"]);
}

/// The name of each effect in a folder, or its fault.
fn listing(files: &[(&str, &[u8])]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| write(folder.path(), name, content));
    let read = effect_files(folder.path()).into_iter();
    read.map(|read| read.map_or_else(|fault| fault.cause, |(_, effect)| effect.name().into())).collect()
}

#[test]
fn a_folder_passes_over_files_that_only_share_an_extension_and_names_damaged_effects() {
    let mut binary = Vec::new();
    plist::Value::from(plist::Dictionary::from_iter([("level", 1)])).to_writer_binary(&mut binary).unwrap();
    let effect = plist("");
    let files: [(&str, &[u8]); 10] = [
        ("Info.plist", b"<plist><dict><key>CFBundleName</key><string>Game</string></dict></plist>"),
        ("levels.plist", b"<plist><array><string>one</string></array></plist>"),
        ("quality.plist", b"<plist><dict><key>maxParticles</key><integer>9</integer></dict></plist>"),
        ("save.plist", &binary),
        ("hello.p", b"program Hello;\nbegin\nend."),
        ("tool.pex", b"#!/usr/bin/env python\n"),
        ("Cargo.toml", b"[package]\nversion = '1.0.0'"),
        ("x.plist", effect.as_bytes()),
        ("y.plist", &effect.as_bytes()[..200]),
        ("z.p", b""),
    ];
    let listed = listing(&files);
    assert!(listed.len() == 3 && listed[0] == "x" && listed[2] == "the file is empty", "{listed:?}");
}

#[test]
fn a_libgdx_effect_is_known_by_its_content_whatever_its_extension() {
    let text = libgdx();
    let names = ["a", "b.PE", "c.party", "d.v2.txt", "e", "e.pfx", "e.pfx~", "e.p.bak"];
    let mut files = names.map(|name| (name, text.as_bytes())).to_vec();
    files.extend([("a.toml", &b"version = 1\n[[emitter]]\nemit.rate = 1"[..]), ("README", b"Notes\n- Sparks -\n")]);
    assert_eq!(listing(&files), ["a.p", "a", "b", "c", "d.v2", "e", "e.pfx"]);

    let folder = Folder::new();
    write(folder.0.path(), "deep/Puff.party", &text);
    let found = emberline_effects::effect_file_named(folder.0.path(), "deep/puff").unwrap();
    assert_eq!(Effect::read(&found).unwrap().file().description, "Imported from libGDX.");
}

#[test]
fn effekseers_exports_are_named_for_what_they_are_unless_their_source_is_there() {
    let source = efkproj(&[node("", &[])]);
    let compiled = b"SKFE\xa4\x06\0\0\x80\x3f";
    let files: [(&str, &[u8]); 4] =
        [("a.EFK", compiled), ("a.efkpkg", b"PK\x03\x04\xff"), ("c.efk", compiled), ("c.efkproj", source.as_bytes())];
    let listed = listing(&files);
    assert!(listed[0].contains("compiled") && listed[1].contains("package") && listed[2..] == ["c"], "{listed:?}");
    assert!(listed[..2].iter().all(|cause| cause.contains("use the .efkefc")), "{listed:?}");
}

#[test]
fn a_2d_effect_in_world_units_gets_a_note_and_pixel_art_does_not() {
    let is_noted = |name: &str, text: String| {
        Folder::new().import(name, text).unwrap().notes.iter().any(|note| note.contains("--pixels-per-metre 1"))
    };
    let sized = |size: &str, speed: u32| format!("startParticleSize={size} finishParticleSize={size} speed={speed}");
    assert!(is_noted("x.p", libgdx().replace(": 50.0", ": 0.5")));
    assert!(is_noted("x.plist", plist(&sized("2", 5))));
    assert!(is_noted("x.pex", pex(&sized("0.3", 200))));
    assert!(!is_noted("x.plist", plist(&sized("2", 60))));
}

/// Flips, cuts, repeats and plants extreme numbers, the same way for the same seed.
fn mutated(file: &[u8], seed: u64) -> Vec<u8> {
    let (mut random, mut file) = (blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof(), file.to_vec());
    let mut below = |limit: usize| {
        let mut bytes = [0; 4];
        random.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % limit.max(1)
    };
    for _ in 0..=below(4) {
        let at = below(file.len());
        let end = (at + below(40)).min(file.len());
        match below(8) {
            0 => file.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << below(8)),
            1 => drop(file.drain(at..end)),
            2 => drop(file.splice(at..at, file[at..end].to_vec())),
            3 => file[at..end].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            _ => {
                let digit = (at..file.len()).find(|&at| file[at].is_ascii_digit()).map_or(0..0, |at| at..at + 1);
                file.splice(
                    digit,
                    ["-1", "1e300", "-1e30", "NaN", "0", "3", "4", "5", "4294967296", "1e-300"][below(10)].bytes(),
                );
            }
        }
    }
    file
}

#[test]
fn no_mutation_makes_a_parser_panic_or_hang() {
    let (folder, tree) = (Folder::new(), edit_tree(&effekseer()));
    let seeds = std::env::var("PROPTEST_CASES").map_or(300, |cases| cases.parse().unwrap());
    let texts = [
        ("x.efkproj", effekseer()),
        ("x.p", libgdx()),
        ("x.plist", plist("gravityx=3 radialAcceleration=4")),
        ("x.pex", pex("emitterType=1 maxRadius=9")),
    ];
    let mut outcomes = [0; 2];
    for seed in 0..seeds {
        println!("seed {seed}");
        let binaries = [efkefc(&mutated(&tree, seed)), mutated(&efkefc(&tree), seed)].map(|file| ("x.efkefc", file));
        let binaries = binaries.into_iter().chain([("x.plist", mutated(&binary_plist(), seed))]);
        for (name, file) in texts.iter().map(|(name, text)| (*name, mutated(text.as_bytes(), seed))).chain(binaries) {
            outcomes[usize::from(folder.import(name, file).is_ok())] += 1;
        }
        write(folder.0.path(), "Model/chip.efkmodel", mutated(&efkmodel(), seed));
        outcomes[usize::from(folder.import("x.efkproj", effekseer()).is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > seeds), "{outcomes:?} refused and accepted");
}
