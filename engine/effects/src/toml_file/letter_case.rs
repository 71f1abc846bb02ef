//! Puts a document's keys and choices in lower case, so that a file may be written in any.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The keys whose values keep their letter case, since they are words for people, or paths.
const FREE_TEXT_KEYS: [&str; 22] = [
    // Keys of an effect.
    "description",
    "fallback_fonts",
    "file",
    "font",
    "mesh",
    "name",
    "sounds",
    "string",
    "texture",
    "wake_texture",
    // Keys of the settings files that `read_toml` reads.
    "authority",
    "certificate",
    "certificate_key",
    "credentials_file",
    "dir",
    "effects",
    "password_file",
    "replay",
    "state_dir",
    "subject_prefix",
    "token_keys",
    "user",
];

/// A key that differs from another of its table only in letter case.
pub(super) struct RepeatedKey {
    /// The key as the file spells it.
    pub(super) name: String,
    /// The bytes of the file that hold the key.
    pub(super) span: Range<usize>,
}

/// Lowers the case of every key of a table, and of every string in it that is not free text.
pub(super) fn lower_table(table: &mut DeTable<'_>) -> Result<(), RepeatedKey> {
    for (key, mut value) in std::mem::take(table) {
        let lowered = key.get_ref().to_lowercase();
        if !FREE_TEXT_KEYS.contains(&lowered.as_str()) {
            lower_value(value.get_mut())?;
        }
        let displaced = table.insert(Spanned::new(key.span(), lowered.into()), value);
        if displaced.is_some() {
            return Err(RepeatedKey { name: key.get_ref().to_string(), span: key.span() });
        }
    }
    Ok(())
}

fn lower_value(value: &mut DeValue<'_>) -> Result<(), RepeatedKey> {
    match value {
        DeValue::String(text) => *text = text.to_lowercase().into(),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                lower_value(item.get_mut())?;
            }
        }
        DeValue::Table(table) => lower_table(table)?,
        _ => {}
    }
    Ok(())
}
