//! The revisions by which caches tell effects apart.

use emberline_effects::Effect;
use emberline_effects::format::EffectFile;

const SPARKS: &str = "version = 1\n[[emitter]]\nemit.rate = 5\n";

fn sparks() -> EffectFile {
    Effect::from_toml("sparks", SPARKS).unwrap().file().clone()
}

fn revision_of(definition: EffectFile) -> u64 {
    Effect::from_definition("sparks", definition).unwrap().revision()
}

#[test]
fn a_revision_is_the_start_of_the_hash_of_the_lines_and_the_assets() {
    let effect = Effect::from_toml("sparks", &SPARKS.replace('\n', "\r\n")).unwrap();
    let texture_hash = effect.textures().next().unwrap().hash.to_bytes();
    let digest = blake3::hash(&[SPARKS.trim_end().as_bytes(), &texture_hash].concat());
    assert_eq!(effect.revision().to_le_bytes(), digest.as_bytes()[..8]);
}

#[test]
fn a_definition_has_the_revision_of_its_toml() {
    let from_toml = Effect::from_toml("sparks", &sparks().to_toml(&[])).unwrap();
    assert_eq!(revision_of(sparks()), from_toml.revision());
}

#[test]
fn definitions_that_differ_in_the_last_bit_of_a_number_have_different_revisions() {
    let with_range = |range| EffectFile { range, ..sparks() };
    assert_ne!(revision_of(with_range(0.1)), revision_of(with_range(0.1_f32.next_up())));
}
