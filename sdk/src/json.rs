//! Events as lines of JSON, as `emberline send` plays them.

use std::collections::BTreeMap;
use std::time::Duration;

use emberline_proto::v1;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Event;
use crate::event::{position, rotation, vector};

/// A week.
const AT_SECONDS_MAX: f64 = 604_800.0;
const KINDS: &str = "spawn, move, set_parameter, stop, kill, wind, ground or close_stage";

/// One line, such as `{"at": 0.5, "move": {"id": 1, "position": [1, 0, 0]}}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventLine {
    /// The time from the file's start, if the line gives one.
    pub at: Option<Duration>,
    /// What happens then.
    pub event: Event,
}

/// What is wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LineError(String);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Kind {
    Spawn {
        #[serde(default)]
        id: u64,
        effect: String,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        velocity: Option<[f32; 3]>,
        scale: Option<f32>,
        seed: Option<u64>,
        #[serde(default)]
        parameters: BTreeMap<String, f32>,
    },
    Move {
        id: u64,
        position: Option<[f64; 3]>,
        rotation: Option<[f32; 4]>,
        velocity: Option<[f32; 3]>,
        #[serde(default)]
        teleport: bool,
    },
    SetParameter {
        id: u64,
        name: String,
        value: f32,
    },
    Stop {
        id: u64,
    },
    Kill {
        id: u64,
    },
    Wind {
        velocity: [f32; 3],
    },
    Ground {
        // Removing the ground takes an explicit null.
        #[serde(deserialize_with = "Option::deserialize")]
        height: Option<f64>,
    },
    CloseStage {},
}

impl From<Kind> for v1::Event {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Spawn { id, effect, position: at, rotation: turn, velocity, scale, seed, parameters } => {
                let parameters = parameters.into_iter().map(|(name, value)| v1::Parameter { name, value }).collect();
                let (position, rotation, velocity) = (at.map(position), turn.map(rotation), velocity.map(vector));
                v1::Spawn { id, effect, position, rotation, velocity, scale, seed, parameters }.into()
            }
            Kind::Move { id, position: at, rotation: turn, velocity, teleport } => v1::Move {
                id,
                position: at.map(position),
                rotation: turn.map(rotation),
                velocity: velocity.map(vector),
                teleport,
            }
            .into(),
            Kind::SetParameter { id, name, value } => v1::SetParameter { id, name, value }.into(),
            Kind::Stop { id } => v1::Stop { id }.into(),
            Kind::Kill { id } => v1::Kill { id }.into(),
            Kind::Wind { velocity } => v1::Wind::new(velocity).into(),
            Kind::Ground { height } => v1::Ground { height }.into(),
            Kind::CloseStage {} => v1::CloseStage {}.into(),
        }
    }
}

impl EventLine {
    /// Reads one line; `None` if it is blank. A byte-order mark and the letter case of keys do not matter.
    pub fn parse(line: &str) -> Result<Option<Self>, LineError> {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if line.is_empty() {
            return Ok(None);
        }
        if line.trim_start().starts_with('[') {
            return Err(LineError(
                "write one event on each line, with no list around them and no commas between".into(),
            ));
        }
        let Value::Object(mut object) = tidy(serde_json::from_str(line).map_err(not_json)?)? else {
            return Err(LineError("the line must be one JSON object".into()));
        };
        let at = object.remove("at").filter(|at| !at.is_null()).map(|at| {
            let seconds = at.as_f64().filter(|seconds| (0.0..=AT_SECONDS_MAX).contains(seconds));
            seconds
                .map(Duration::from_secs_f64)
                .ok_or(LineError(format!("\"at\" must be seconds from 0 to {AT_SECONDS_MAX}")))
        });
        if object.len() != 1 {
            let found: Vec<_> = object.keys().take(8).collect();
            return Err(LineError(format!("beside \"at\", a line holds one of {KINDS}; this has {found:?}")));
        }
        let kind: Kind = serde_path_to_error::deserialize(Value::Object(object)).map_err(|error| {
            let (path, cause) = (error.path().to_string(), error.inner().to_string());
            let cause =
                cause.replace("variant", "event").replace("field", "key").replace("u64", "a whole number, 0 or more");
            let cause = cause.replace("f32", "a number").replace("f64", "a number").replace(char::is_control, " ");
            LineError(if path == "." { cause } else { format!("{}: {cause}", path.escape_debug()) })
        })?;
        Ok(Some(Self { at: at.transpose()?, event: Event(kind.into()) }))
    }
}

fn not_json(error: serde_json::Error) -> LineError {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    LineError(format!("not JSON at column {}: {cause}; each event takes one whole line", error.column()))
}

/// Puts keys in lower case, and makes `1.0` whole, as a language with only floating-point numbers writes ids.
fn tidy(value: Value) -> Result<Value, LineError> {
    const EXACT_MAX: f64 = (1_u64 << 53) as f64;
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..EXACT_MAX).contains(number));
    let Value::Object(object) = value else { return Ok(whole.map_or(value, |whole| (whole as u64).into())) };
    let mut folded = Map::new();
    for (key, value) in object {
        if folded.insert(key.to_lowercase(), tidy(value)?).is_some() {
            return Err(LineError(format!("the key {key:?} is also given in other letter case")));
        }
    }
    Ok(Value::Object(folded))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Move, Spawn};

    #[test]
    fn every_kind_of_line_reads_as_its_event() {
        let full = Spawn::new("fire").id(1).position([1.0, 2.0, 3.0]).rotation([0.0, 1.0, 0.0, 0.0]).velocity([4.0; 3]);
        let table = [
            (
                r#"{"spawn": {"id": 1, "effect": "fire", "position": [1, 2, 3], "rotation": [0, 1, 0, 0],
                    "velocity": [4, 4, 4], "scale": 2, "seed": 9, "parameters": {"heat": 0.5}}}"#,
                full.scale(2.0).seed(9).parameter("heat", 0.5).into(),
            ),
            (
                r#"{"move": {"id": 1, "position": [1, 0, 0], "teleport": true}}"#,
                Move::new(1).position([1.0, 0.0, 0.0]).teleport().into(),
            ),
            (r#"{"set_parameter": {"id": 1, "name": "heat", "value": 2}}"#, Event::set_parameter(1, "heat", 2.0)),
            (r#"{"stop": {"id": 1}}"#, Event::stop(1)),
            (r#"{"kill": {"id": 1}}"#, Event::kill(1)),
            (r#"{"wind": {"velocity": [1, 0, 2]}}"#, Event::wind([1.0, 0.0, 2.0])),
            (r#"{"ground": {"height": null}}"#, Event::ground(None)),
            (r#"{"close_stage": {}}"#, Event::close_stage()),
        ];
        for (line, event) in table {
            assert_eq!(EventLine::parse(line), Ok(Some(EventLine { at: None, event })));
        }
    }

    #[test]
    fn a_byte_order_mark_crlf_letter_case_and_blank_lines_just_work() {
        let expected = EventLine { at: Some(Duration::from_millis(500)), event: Event::stop(1) };
        assert_eq!(EventLine::parse("\u{feff}{\"At\": 0.5, \"STOP\": {\"Id\": 1.0}}\r\n"), Ok(Some(expected)));
        assert_eq!(EventLine::parse(" \t\r\n"), Ok(None));
    }

    #[test]
    fn a_bad_line_names_its_cause() {
        for (line, cause) in [
            (r#"{"stop": {"id": 1}"#, "not JSON at column 18"),
            (r#"{"ground": {}}"#, "missing key `height`"),
            ("[", "no list around them"),
            (r#"{"halt": {}}"#, "unknown event `halt`"),
            (r#"{"stop": {"id": -1}}"#, "stop.id: invalid value"),
            (r#"{"spawn": {"id": 1}}"#, "missing key `effect`"),
            (r#"{"move": {"id": 1, "position": [1, 2]}}"#, "move.position: invalid length 2"),
            (r#"{"move": {"id": 1, "postion": [1, 2, 3]}}"#, "unknown key `postion`"),
            (r#"{"at": -1, "stop": {"id": 1}}"#, "\"at\" must be seconds"),
            (r#"{"stop": {"id": 1}, "kill": {"id": 1}}"#, "holds one of"),
        ] {
            let error = EventLine::parse(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }
}
