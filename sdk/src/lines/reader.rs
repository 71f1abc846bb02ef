//! Reads a line of JSON as an event.

use std::time::Duration;

use emberline_proto::v1;
use serde_json::{Map, Value};

use super::forms::{kind_named, kind_names, read_keys};
use crate::error::Error;
use crate::events::Event;
use crate::json::list_of_names;

/// The latest time that a line may give, which is a week.
const AT_SECONDS_MAX: f64 = 604_800.0;
/// Below this, an `f64` holds every whole number exactly.
const EXACT_WHOLE_MAX: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// The most keys of a line that an error lists.
const LISTED_KEYS_MAX: usize = 8;

/// One line, such as `{"at": 0.5, "move": {"id": 1, "position": [1, 0, 0]}}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventLine {
    /// The time from the file's start, if the line gives one.
    pub at: Option<Duration>,
    /// The event that the line holds.
    pub event: Event,
}

/// What is wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LineError(String);

impl EventLine {
    /// Reads one line, or returns `None` if it is blank. A byte-order mark and the letter case of keys do not matter.
    pub fn parse(line: &str) -> Result<Option<Self>, LineError> {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if line.is_empty() {
            return Ok(None);
        }
        let mut object = parse_object(line)?;
        let time = object.remove("at").filter(|time| !time.is_null());
        let event = read_event(object)?;
        Ok(Some(Self { at: time.map(read_time).transpose()?, event }))
    }

    /// Reads the event of a line that gives no time, for the SDKs of other languages.
    #[doc(hidden)]
    pub fn parse_now(line: &str) -> Result<Event, Error> {
        match Self::parse(line) {
            Ok(Some(Self { at: None, event })) => Ok(event),
            Ok(_) => Err(Error::Invalid("give one event, with no \"at\"".into())),
            Err(error) => Err(Error::Invalid(error.0)),
        }
    }
}

fn parse_object(line: &str) -> Result<Map<String, Value>, LineError> {
    // This is most likely the first line of a file that is one JSON list, and so no JSON by itself.
    if line.trim_start().starts_with('[') {
        return Err(LineError("write one event on each line, with no list around them and no commas between".into()));
    }
    let json = serde_json::from_str(line).map_err(syntax_error)?;
    match normalize(json)? {
        Value::Object(object) => Ok(object),
        _ => Err(LineError("the line must be one JSON object".into())),
    }
}

fn syntax_error(error: serde_json::Error) -> LineError {
    // Serde's message ends with a line number, which is not that of the file.
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let column = error.column();
    LineError(format!(
        "not JSON at column {column}: {cause}; each event takes one whole line, and there are no comments"
    ))
}

/// Puts keys in lower case, and makes `1.0` whole, since a language with only floating-point numbers writes ids so.
fn normalize(json: Value) -> Result<Value, LineError> {
    match json {
        Value::Object(object) => {
            let mut normalized = Map::new();
            for (key, value) in object {
                let earlier = normalized.insert(key.to_lowercase(), normalize(value)?);
                if earlier.is_some() {
                    return Err(LineError(format!("the key {key:?} is also given in other letter case")));
                }
            }
            Ok(Value::Object(normalized))
        }
        Value::Array(items) => items.into_iter().map(normalize).collect(),
        leaf => match leaf.as_f64() {
            Some(number) if number.fract() == 0.0 && (0.0..EXACT_WHOLE_MAX).contains(&number) => {
                Ok(Value::from(number as u64))
            }
            _ => Ok(leaf),
        },
    }
}

fn read_time(json: Value) -> Result<Duration, LineError> {
    match json.as_f64() {
        Some(seconds) if (0.0..=AT_SECONDS_MAX).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(LineError(format!("\"at\" must be seconds from 0 to {AT_SECONDS_MAX}"))),
    }
}

/// Reads a line's object, from which the time has been taken.
fn read_event(mut object: Map<String, Value>) -> Result<Event, LineError> {
    let is_one_event = object.len() == 1;
    let Some((name, keys)) = object.iter_mut().next().filter(|_| is_one_event) else {
        let found: Vec<_> = object.keys().take(LISTED_KEYS_MAX).collect();
        return Err(LineError(format!("beside \"at\", a line holds one event, such as \"spawn\"; this has {found:?}")));
    };
    let Some(mut kind) = kind_named(name) else {
        let name = name.replace(char::is_control, " ");
        return Err(LineError(format!("unknown event `{name}`, {}", list_of_names(&kind_names()))));
    };
    read_keys(&mut kind, keys.take()).map_err(|mistake| LineError(mistake.under_key(name).to_string()))?;
    Ok(Event(v1::Event { kind: Some(kind) }))
}
