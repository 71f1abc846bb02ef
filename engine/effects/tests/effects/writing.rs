//! Effects written as TOML.

use std::collections::BTreeSet;

use emberline_effects::Library;
use emberline_effects::format::{Angle, EffectFile, Emitter};
use serde_json::Value;

/// A file that sets each key of the format away from its default. It need not make sense as an effect.
const EVERY_KEY: &str = include_str!("every-key.toml");

fn parsed(text: &str) -> EffectFile {
    toml::from_str(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// Adds the keys of all the tables in `value`, which is under the key `name`. With `only_under`, it adds only the keys
/// of the tables that have that name.
fn gather_keys(value: &Value, name: &str, only_under: Option<&str>, keys: &mut BTreeSet<String>) {
    if let Value::Array(list) = value {
        for entry in list {
            gather_keys(entry, name, only_under, keys);
        }
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        if only_under.is_none_or(|wanted| wanted == name) {
            keys.insert(key.clone());
        }
        gather_keys(inner, key, only_under, keys);
    }
}

#[test]
fn every_key_of_the_format_reads_back_as_it_was_written() {
    let file = parsed(EVERY_KEY);
    let text = file.to_toml(&[]);
    assert_eq!(parsed(&text), file, "{text}");

    let mut known = BTreeSet::new();
    gather_keys(&serde_json::from_str(&EffectFile::schema()).unwrap(), "", Some("properties"), &mut known);
    let mut written = BTreeSet::new();
    gather_keys(&toml::from_str(&text).unwrap(), "", None, &mut written);
    let untested = &known - &written;
    assert!(known.len() > 200);
    assert!(untested.is_empty(), "add these to every-key.toml: {untested:?}");
}

#[test]
fn the_starter_effects_read_back_as_they_were_written() {
    for name in Library::starter_names() {
        let file = parsed(Library::starter_text(name).unwrap());
        assert_eq!(parsed(&file.to_toml(&[])), file, "{name}");
    }
}

#[test]
fn a_written_file_has_headers_dotted_keys_degrees_short_numbers_and_no_defaults() {
    let file = parsed(
        "version = 1
        range = 100
        emitter = [{ emit = { rate = [10.0, 10.0], delay = 0 }, animate = {}, child = [
            { birth = { life = 0.1 }, animate = { rotation = { z = { start = '22.5deg', speed = 1.5707964 } } } },
        ] }]",
    );
    let expected = r#"# one line
version = 1

[[emitter]]
emit.rate = 10
animate = {}

[[emitter.child]]
birth.life = 0.1
animate.rotation.z = { start = "22.5deg", speed = "90deg" }
"#;
    assert_eq!(file.to_toml(&["one\nline".into()]), expected);
}

#[test]
fn any_angle_and_any_number_read_back_exactly() {
    // A step that is no power of two visits all kinds of mantissa, from 1e-6 to 1e7.
    let numbers = (1e-6_f32.to_bits()..1e7_f32.to_bits()).step_by(400_009).map(f32::from_bits);
    let emitter = |number: f32| {
        let vector = [number, -number, 0.0];
        Emitter { position: vector, rotation: vector.map(Angle), ..Emitter::default() }
    };
    let file = EffectFile { emitters: numbers.map(emitter).collect(), ..EffectFile::default() };
    assert!(parsed(&file.to_toml(&[])) == file);
}
