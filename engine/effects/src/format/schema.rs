//! The format's JSON Schema, and what it tells about a key.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, schema_for};

use super::{EffectFile, Emitter};

/// The tables of an emitter that a misplaced key is looked for in, by their names in the schema.
const EMITTER_TABLES: [&str; 4] = ["Emit", "Birth", "Motion", "Draw"];

/// Lets a number, or a list of a set length, be written as a table that names a parameter.
fn allow_parameter(schema: &mut Schema) {
    let is_vector =
        schema.get("maxItems").is_some() && schema.pointer("/items/type").is_some_and(|kind| kind == "number");
    let mut kinds = match schema.get("type") {
        Some(serde_json::Value::Array(kinds)) => kinds.clone(),
        Some(kind) => vec![kind.clone()],
        None => return,
    };
    if is_vector || kinds.iter().any(|kind| kind == "number" || kind == "integer") {
        kinds.push("object".into());
        schema.insert("type".into(), kinds.into());
        schema.insert("required".into(), ["parameter"].as_slice().into());
    }
}

impl EffectFile {
    /// Returns the format's JSON Schema, as text.
    pub fn schema() -> String {
        let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(allow_parameter)).into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<Self>().as_value())
    }

    /// Returns whether the root of an effect file can have this key, in any letter case.
    pub(crate) fn has_root_key(key: &str) -> bool {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| schema_for!(EffectFile));
        SCHEMA.as_value()["properties"].get(key.to_lowercase()).is_some()
    }
}

impl Emitter {
    /// Says where in an emitter this key belongs, such as `motion.gravity`, for a message about one that is misplaced.
    pub(crate) fn place_of_key(key: &str) -> Option<String> {
        let schema = schema_for!(Emitter);
        let has_key = |table_pointer: &str| schema.pointer(&format!("{table_pointer}/properties/{key}")).is_some();
        let mut places = Vec::new();
        for table in EMITTER_TABLES {
            if has_key(&format!("/$defs/{table}")) {
                places.push(format!("{}.{key}", table.to_lowercase()));
            }
        }
        if has_key("") {
            places.push("the emitter itself".into());
        }
        if places.is_empty() { None } else { Some(places.join(" or ")) }
    }
}
