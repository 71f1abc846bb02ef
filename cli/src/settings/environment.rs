//! The layer of settings that comes from variables.
//!
//! A setting's variable is `EMBERLINE_`, its table's name if it is in one, and its key: `EMBERLINE_LIMITS_STAGES_MAX` is
//! `limits.stages_max`. Keys have underscores of their own, so a name is looked up among the settings instead of split.

use std::iter::once;

use anyhow::{Context, Result, anyhow, ensure};
use emberline_effects::suggestion;
use figment::Figment;
use figment::providers::Serialized;
use figment::value::Value;
use serde::Deserialize;
use serde::de::value::MapDeserializer;

use super::keys::Settings;
use super::variable_text::VariableText;

const PREFIX: &str = "EMBERLINE_";
/// Names after the prefix that are no mistake: those that are read elsewhere, and likely names of the user's own.
const OTHER_NAMES: [&str; 4] = ["CONFIG", "CACHE_DIR", "TOKEN", "URL"];

/// What the environment says.
pub(super) struct EnvironmentLayer {
    /// The settings that have a variable.
    pub(super) values: Figment,
    /// One message for each variable that looks like a mistyped setting. They wait here until the log has started.
    pub(super) warnings: Vec<String>,
}

/// Reads the variables of this process.
pub(super) fn read() -> Result<EnvironmentLayer> {
    let variables = std::env::vars_os()
        .map(|(name, text)| (name.to_string_lossy().into_owned(), text.to_string_lossy().into_owned()));
    read_variables(variables)
}

/// Reads variables that are given as pairs of a name and a text.
fn read_variables(variables: impl Iterator<Item = (String, String)>) -> Result<EnvironmentLayer> {
    let keys = Key::all()?;
    let mut values = Figment::new();
    let mut warnings = Vec::new();
    for (variable, text) in variables {
        let Some(name) = variable.strip_prefix(PREFIX) else { continue };
        if OTHER_NAMES.contains(&name) {
            continue;
        }
        if let Some(key) = keys.iter().find(|key| key.variable_name() == name) {
            let value = key.read(&text).map_err(|error| anyhow!("{variable}: {error}"))?;
            values = values.merge(Serialized::default(&key.path(), value));
        } else if let Some(warning) = check_unknown_name(name, &keys)? {
            warnings.push(warning);
        }
    }
    Ok(EnvironmentLayer { values, warnings })
}

/// Fails if an unknown name starts with a table's, and otherwise returns a warning if it is near a setting's name.
///
/// Other names are left alone, since Kubernetes makes some, such as `EMBERLINE_SERVICE_HOST`.
fn check_unknown_name(name: &str, keys: &[Key]) -> Result<Option<String>> {
    let known_names: Vec<_> = keys.iter().map(Key::variable_name).collect();
    let hint = suggestion(name, known_names.iter().map(String::as_str));

    let first_word = name.split('_').next().unwrap_or_default().to_lowercase();
    let is_in_table = keys.iter().any(|key| key.table.as_ref() == Some(&first_word));
    ensure!(!is_in_table, "{PREFIX}{name} is no setting; {hint}");

    // The hint asks "did you mean …?" only when a name is near, and otherwise lists the choices.
    let looks_mistyped = hint.ends_with('?');
    Ok(looks_mistyped.then(|| format!("{PREFIX}{name} is no setting, and is ignored; {hint}")))
}

/// The place of one setting in the file.
struct Key {
    /// The table that the setting is in, if it is not at the top of the file.
    table: Option<String>,
    /// The setting's own key.
    name: String,
}

impl Key {
    /// The key of every setting that a variable can give, as the fields of [`Settings`] name them.
    fn all() -> Result<Vec<Self>> {
        let defaults = Value::serialize(Settings::default())?.into_dict().unwrap_or_default();
        let mut keys = Vec::new();
        for (name, default) in defaults {
            if let Some(table) = default.into_dict() {
                keys.extend(table.into_keys().map(|inner| Self { table: Some(name.clone()), name: inner }));
            } else if name != "version" {
                keys.push(Self { table: None, name });
            }
        }
        Ok(keys)
    }

    /// The setting's dotted path, as `limits.stages_max`.
    fn path(&self) -> String {
        match &self.table {
            Some(table) => format!("{table}.{}", self.name),
            None => self.name.clone(),
        }
    }

    /// The name of the setting's variable after the prefix, as `LIMITS_STAGES_MAX`.
    fn variable_name(&self) -> String {
        self.path().replace('.', "_").to_uppercase()
    }

    /// Reads a variable's text as this setting's value.
    ///
    /// It reads settings in which only this key is given, so the field's own type and checks decide what the text means.
    fn read(&self, text: &str) -> Result<Value> {
        let entry = MapDeserializer::new(once((self.name.as_str(), VariableText::new(text))));
        let settings = match self.table.as_deref() {
            Some(table) => Settings::deserialize(MapDeserializer::new(once((table, entry))))?,
            None => Settings::deserialize(entry)?,
        };
        Value::serialize(settings)?.find(&self.path()).context("it has no value")
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use super::*;
    use crate::settings::Tokens;

    fn layer_of(variables: &[(&str, &str)]) -> Result<EnvironmentLayer> {
        read_variables(variables.iter().map(|(name, text)| (format!("{PREFIX}{name}"), (*text).into())))
    }

    fn error_of(name: &str, text: &str) -> String {
        layer_of(&[(name, text)]).err().unwrap().to_string()
    }

    #[test]
    fn each_kind_of_key_takes_its_text_as_people_write_it() {
        let layer = layer_of(&[
            ("LISTEN", "localhost:9"),
            ("TOKENS", "Required"),
            ("EFFECTS", "Fx/a.toml, b"),
            ("STATE_DIR", "2026"),
            ("RECORDING_DIR", "Matches"),
            ("RECORDING_AUTOMATIC", "FALSE"),
            ("RECORDING_TOTAL_BYTES_MAX", "1_000\r"),
            ("SERVICE_HOST", "10.0.0.1"),
        ])
        .unwrap();
        assert!(layer.warnings.is_empty(), "{:?}", layer.warnings);

        let settings = Settings::merged([layer.values]).unwrap();
        assert_eq!(settings.listen.port(), 9);
        assert!(settings.tokens == Tokens::Required);
        assert_eq!(settings.effects, ["Fx/a.toml", "b"].map(PathBuf::from));
        assert_eq!(settings.state_dir, Some("2026".into()));
        assert_eq!(settings.recording.dir, Some("Matches".into()));
        assert!(!settings.recording.automatic);
        assert_eq!(settings.recording.total_bytes_max.unwrap().get(), 1000);
    }

    #[test]
    fn an_empty_value_unsets_a_path_or_a_list_and_leaves_the_rest_of_its_table() {
        let lower = layer_of(&[("RECORDING_DIR", "a"), ("RECORDING_REWIND_SECONDS", "5"), ("EFFECTS", "b")]).unwrap();
        let upper = layer_of(&[("RECORDING_DIR", ""), ("EFFECTS", "")]).unwrap();
        let settings = Settings::merged([lower.values, upper.values]).unwrap();
        assert_eq!(settings.recording.dir, None);
        assert_eq!(settings.recording.rewind_seconds, 5);
        assert!(settings.effects.is_empty());
    }

    #[test]
    fn a_path_is_taken_as_written_even_if_it_looks_like_another_kind_of_value() {
        for text in ["null", "TRUE", "1_000"] {
            let layer = layer_of(&[("STATE_DIR", text)]).unwrap();
            assert_eq!(Settings::merged([layer.values]).unwrap().state_dir, Some(text.into()));
        }
    }

    #[test]
    fn a_mistake_names_its_variable() {
        assert_eq!(error_of("TICK_RATE", "5"), "EMBERLINE_TICK_RATE: it must be from 10 to 240");
        assert!(error_of("LIMITS_STAGE_MAX", "5").ends_with("did you mean \"LIMITS_STAGES_MAX\"?"));
        let warnings = layer_of(&[("LISTN", "x")]).unwrap().warnings;
        assert!(warnings[0].ends_with("did you mean \"LISTEN\"?"));
    }
}
