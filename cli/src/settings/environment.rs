//! Settings from variables: `EMBERLINE_`, a table's name if the key is in one, and the key.

use anyhow::{Context, Result, anyhow, ensure};
use emberline_effects::suggestion;
use serde_json::Value;

use super::Settings;

const PREFIX: &str = "EMBERLINE_";
/// Likely names of the user's own, and those that are read elsewhere.
const OTHERS: [&str; 4] = ["EMBERLINE_CONFIG", "EMBERLINE_CACHE_DIR", "EMBERLINE_TOKEN", "EMBERLINE_URL"];

/// Each variable's name, with its key's JSON pointer.
fn keys(settings: &Value) -> Vec<(String, String)> {
    let mut pointers = Vec::new();
    for (key, value) in settings.as_object().into_iter().flatten().filter(|(key, _)| *key != "version") {
        match value {
            Value::Object(table) => pointers.extend(table.keys().map(|inner| format!("/{key}/{inner}"))),
            _ => pointers.push(format!("/{key}")),
        }
    }
    pointers
        .into_iter()
        .map(|pointer| (format!("{PREFIX}{}", pointer[1..].replace('/', "_").to_uppercase()), pointer))
        .collect()
}

/// What a text may mean, the likeliest first.
fn readings(text: &str, before: &Value) -> Vec<Value> {
    let folded = text.to_lowercase();
    match before {
        Value::Array(_) => vec![text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()],
        _ if text.is_empty() => vec![Value::Null],
        _ => serde_json::from_str(&folded.replace('_', "")).into_iter().chain([text.into(), folded.into()]).collect(),
    }
}

/// Returns the settings, and doubts about variables that look mistyped. One that is in a table's name is an error.
pub(super) fn apply(
    settings: Settings,
    variables: impl Iterator<Item = [String; 2]>,
) -> Result<(Settings, Vec<String>)> {
    let (mut all, mut lints) = (serde_json::to_value(settings).context("a path is not UTF-8")?, Vec::new());
    let keys = keys(&all);
    for [name, text] in variables.filter(|[name, _]| name.starts_with(PREFIX) && !OTHERS.contains(&name.as_str())) {
        let Some((_, pointer)) = keys.iter().find(|(known, _)| *known == name) else {
            let hint = suggestion(&name[PREFIX.len()..], keys.iter().map(|(known, _)| &known[PREFIX.len()..]));
            let table = name[PREFIX.len()..].split('_').next().unwrap_or_default().to_lowercase();
            ensure!(!all[&table].is_object(), "{name} is no setting; {hint}");
            lints.extend(hint.ends_with('?').then(|| format!("{name} is no setting, and is ignored; {hint}")));
            continue;
        };
        let with = |value| {
            let mut changed = all.clone();
            changed.pointer_mut(pointer).into_iter().zip([value]).for_each(|(place, value)| *place = value);
            <Settings as serde::Deserialize>::deserialize(&changed).map(|_| changed)
        };
        let tried = readings(text.trim(), all.pointer(pointer).unwrap_or_default()).into_iter().map(with);
        let outcome = tried.reduce(|first, later| first.or_else(|error| later.or(Err(error))));
        all = outcome.context("it has no value")?.map_err(|error| anyhow!("{name}: {error}"))?;
    }
    Ok((serde_json::from_value(all)?, lints))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variables: &[[&str; 2]]) -> Result<(Settings, Vec<String>)> {
        apply(Settings::default(), variables.iter().map(|[name, text]| [format!("{PREFIX}{name}"), (*text).into()]))
    }

    #[test]
    fn each_kind_of_key_takes_its_text_as_people_write_it() {
        let (settings, lints) = read(&[
            ["LISTEN", "localhost:9"],
            ["TOKENS", "Required"],
            ["EFFECTS", "Fx/a.toml, b"],
            ["STATE_DIR", "2026"],
            ["RECORDING_DIR", "Matches"],
            ["RECORDING_AUTOMATIC", "FALSE"],
            ["RECORDING_TOTAL_BYTES_MAX", "1_000\r"],
            ["SERVICE_HOST", "10.0.0.1"],
        ])
        .unwrap();
        let Settings { listen, tokens, effects, state_dir, recording, .. } = settings;
        assert!(listen.port() == 9 && tokens == super::super::Tokens::Required && lints.is_empty(), "{lints:?}");
        assert_eq!(
            (effects, state_dir, recording.dir),
            (vec!["Fx/a.toml".into(), "b".into()], Some("2026".into()), Some("Matches".into()))
        );
        assert_eq!((recording.automatic, recording.total_bytes_max.unwrap().get()), (false, 1000));
    }

    #[test]
    fn a_mistake_names_its_variable() {
        let error = |name, text| read(&[[name, text]]).err().unwrap().to_string();
        assert_eq!(error("TICK_RATE", "5"), "EMBERLINE_TICK_RATE: it must be from 10 to 240");
        assert!(error("LIMITS_STAGE_MAX", "5").ends_with("did you mean \"LIMITS_STAGES_MAX\"?"));
        assert!(read(&[["LISTN", "x"]]).unwrap().1[0].ends_with("did you mean \"LISTEN\"?"));
    }
}
