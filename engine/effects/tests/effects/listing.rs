//! Which files of a folder are effects, and what they are named.

use std::path::Path;

use emberline_effects::{Effect, effect_file_named, effect_files};

use crate::sample_folder::SampleFolder;
use crate::samples::{efkproj, libgdx, node, pex, plist, write};

const TOML_EFFECT: &[u8] = b"version = 1\n[[emitter]]\nemit.rate = 1";

/// Returns the name of each effect in a folder, or its fault.
pub fn names_or_faults(folder: &Path) -> Vec<String> {
    let describe = |result: Result<(_, Effect), emberline_effects::EffectError>| match result {
        Ok((_path, effect)) => effect.name().to_owned(),
        Err(error) => error.cause,
    };
    effect_files(folder).into_iter().map(describe).collect()
}

/// Saves these files in a new folder, and returns the name of each effect in it, or its fault.
fn listing_of(files: &[(&str, &[u8])]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        write(folder.path(), name, content);
    }
    names_or_faults(folder.path())
}

#[test]
fn twins_in_a_folder_both_get_names_and_a_sprite_sheet_is_no_effect() {
    let folder = SampleFolder::new();
    write(folder.path(), "d.pex", pex(""));
    write(folder.path(), "a.toml", TOML_EFFECT);
    write(folder.path(), "sheet.plist", "<plist><dict><key>frames</key><dict/></dict></plist>");
    assert_eq!(names_or_faults(folder.path()), ["a.efkproj", "a", "b", "c", "d.pex", "d", "e"]);
}

#[test]
fn a_folder_passes_over_files_that_only_share_an_extension_and_names_damaged_effects() {
    let mut saved_game = Vec::new();
    plist::Value::from(plist::Dictionary::from_iter([("level", 1)])).to_writer_binary(&mut saved_game).unwrap();
    let effect = plist("");
    let listed = listing_of(&[
        ("Info.plist", b"<plist><dict><key>CFBundleName</key><string>Game</string></dict></plist>"),
        ("levels.plist", b"<plist><array><string>one</string></array></plist>"),
        ("quality.plist", b"<plist><dict><key>maxParticles</key><integer>9</integer></dict></plist>"),
        ("save.plist", &saved_game),
        ("hello.p", b"program Hello;\nbegin\nend."),
        ("tool.pex", b"#!/usr/bin/env python\n"),
        ("Cargo.toml", b"[package]\nversion = '1.0.0'"),
        ("x.plist", effect.as_bytes()),
        ("y.plist", &effect.as_bytes()[..200]),
        ("z.p", b""),
    ]);
    assert_eq!(listed.len(), 3, "{listed:?}");
    assert_eq!(listed[0], "x");
    assert_eq!(listed[2], "the file is empty");
}

#[test]
fn a_libgdx_effect_is_known_by_its_content_whatever_its_extension() {
    let text = libgdx();
    let names = ["a", "b.PE", "c.party", "d.v2.txt", "e", "e.pfx", "e.pfx~", "e.p.bak"];
    let mut files = names.map(|name| (name, text.as_bytes())).to_vec();
    files.push(("a.toml", TOML_EFFECT));
    files.push(("README", b"Notes\n- Sparks -\n"));
    assert_eq!(listing_of(&files), ["a.p", "a", "b", "c", "d.v2", "e", "e.pfx"]);

    let folder = SampleFolder::new();
    write(folder.path(), "deep/Puff.party", &text);
    let found = effect_file_named(folder.path(), "deep/puff").unwrap();
    assert_eq!(Effect::read(&found).unwrap().file().description, "Imported from libGDX.");
}

#[test]
fn effekseers_exports_are_named_for_what_they_are_unless_their_source_is_there() {
    let source = efkproj(&[node("", &[])]);
    let compiled = b"SKFE\xa4\x06\0\0\x80\x3f";
    let package = b"PK\x03\x04\xff";
    let listed = listing_of(&[
        ("a.EFK", compiled),
        ("a.efkpkg", package),
        ("c.efk", compiled),
        ("c.efkproj", source.as_bytes()),
    ]);
    assert!(listed[0].contains("compiled"), "{listed:?}");
    assert!(listed[1].contains("package"), "{listed:?}");
    assert!(listed[..2].iter().all(|cause| cause.contains("use the .efkefc")), "{listed:?}");
    assert_eq!(listed[2..], ["c"]);
}
