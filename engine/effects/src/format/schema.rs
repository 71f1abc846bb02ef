//! The format's JSON Schema, and what it tells about a key.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use schemars::{Schema, schema_for};

use super::{EffectFile, Emitter};

/// The tables of an emitter that a misplaced key is looked for in, by their names in the schema.
const EMITTER_TABLES: [&str; 4] = ["Emit", "Birth", "Motion", "Draw"];

impl EffectFile {
    /// Returns the format's JSON Schema, as text.
    pub fn schema() -> String {
        let generator = SchemaSettings::draft07().into_generator();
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
