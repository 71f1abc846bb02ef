//! The published JSON Schema, and the examples in the manual.

use emberline_effects::format::EffectFile;
use emberline_effects::{Effect, Library};

const PUBLISHED: &str = include_str!("../../../../docs/effect.schema.json");
/// The pages of the manual that describe the format.
const MANUAL: &str = concat!(
    include_str!("../../../../docs/effects.md"),
    include_str!("../../../../docs/animated.md"),
    include_str!("../../../../docs/families.md"),
    include_str!("../../../../docs/materials.md"),
    include_str!("../../../../docs/models.md"),
    include_str!("../../../../docs/scripts.md"),
    include_str!("../../../../docs/sound.md")
);

fn fits_schema(text: &str) -> bool {
    let mut compiler = boon::Compiler::new();
    let mut schemas = boon::Schemas::new();
    compiler.add_resource("urn:effect", serde_json::from_str(&EffectFile::schema()).unwrap()).unwrap();
    let schema = compiler.compile("urn:effect", &mut schemas).unwrap();
    schemas.validate(&toml::from_str(text).unwrap(), schema).is_ok()
}

#[test]
fn the_published_schema_is_the_formats() {
    assert!(PUBLISHED.replace("\r\n", "\n") == EffectFile::schema(), "run: emberline schema > docs/effect.schema.json");
}

#[test]
fn the_schema_accepts_the_starter_effects_and_refuses_mistakes() {
    for name in Library::starter_names() {
        assert!(fits_schema(Library::starter_text(name).unwrap()), "{name}");
    }
    let mistakes = [
        "draw.blend = 'additve'",
        "birth.lfie = 1",
        "emit.rate = [1, 2, 3]",
        "draw.color = 'red'",
        "birth.size = '9deg'",
    ];
    for mistake in mistakes {
        assert!(!fits_schema(&format!("version = 1\n[[emitter]]\n{mistake}")), "{mistake}");
    }
}

#[test]
fn the_manuals_whole_examples_are_valid() {
    let toml_blocks = MANUAL.split("```").filter_map(|block| block.strip_prefix("toml"));
    // A block without a version is only part of a file.
    let examples: Vec<_> = toml_blocks.filter(|text| text.contains("version =")).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        Effect::from_toml("example", example).unwrap();
        assert!(fits_schema(example));
    }
}
