//! Events as lines of JSON, as `emberline send` plays them.

#[cfg(test)]
mod edge_tests;
mod instances;
mod kinds;
mod models;
mod world;
mod writing;

pub use self::writing::LineWriter;

use std::time::Duration;

use serde_json::{Map, Value};

use self::kinds::Kind;
use crate::Event;

/// A week.
const AT_SECONDS_MAX: f64 = 604_800.0;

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

/// The word for one of the protocol's enum values, such as `BLEND_ALPHA_KEY`.
fn word_of(name: &str) -> String {
    name.split_once('_').map_or(name, |(_, word)| word).to_lowercase().replace("unspecified", "default")
}

/// The number of the protocol's enum value that a word names, in any letter case. Its unspecified value is `default`.
fn choice<E: TryFrom<i32>>(
    key: &str,
    word: Option<String>,
    name_of: fn(&E) -> &'static str,
) -> Result<Option<i32>, String> {
    let Some(word) = word else { return Ok(None) };
    let words: Vec<_> =
        (0..).map_while(|number| E::try_from(number).ok()).map(|value| word_of(name_of(&value))).collect();
    let found = words.iter().position(|known| known.eq_ignore_ascii_case(&word));
    found
        .map(|number| Some(number as i32))
        .ok_or_else(|| format!("unknown {key} {word:?}; write one of {}", words.join(", ")))
}

impl EventLine {
    /// The event of a line that gives no time, for the SDKs of other languages.
    #[doc(hidden)]
    pub fn parse_now(line: &str) -> Result<Event, crate::Error> {
        match Self::parse(line).map_err(|error| crate::Error::Invalid(error.0))? {
            Some(Self { at: None, event }) => Ok(event),
            _ => Err(crate::Error::Invalid("give one event, with no \"at\"".into())),
        }
    }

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
            return Err(LineError(format!(
                "beside \"at\", a line holds one event, such as \"spawn\"; this has {found:?}"
            )));
        }
        let kind: Kind = serde_path_to_error::deserialize(Value::Object(object)).map_err(|error| {
            let (path, cause) = (error.path().to_string(), error.inner().to_string());
            let cause = cause
                .replace("variant", "event")
                .replace("field", "key")
                .replace("u64", "u32")
                .replace("u32", "a whole number, 0 or more");
            let cause = cause.replace("f32", "a number").replace("f64", "a number").replace(char::is_control, " ");
            LineError(if path == "." { cause } else { format!("{}: {cause}", path.escape_debug()) })
        })?;
        Ok(Some(Self { at: at.transpose()?, event: Event(kind.message().map_err(LineError)?) }))
    }
}

fn not_json(error: serde_json::Error) -> LineError {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    LineError(format!(
        "not JSON at column {}: {cause}; each event takes one whole line, and there are no comments",
        error.column()
    ))
}

/// Puts keys in lower case, and makes `1.0` whole, as a language with only floating-point numbers writes ids.
fn tidy(value: Value) -> Result<Value, LineError> {
    const EXACT_MAX: f64 = (1_u64 << 53) as f64;
    let whole = value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..EXACT_MAX).contains(number));
    let object = match value {
        Value::Object(object) => object,
        Value::Array(items) => return items.into_iter().map(tidy).collect(),
        leaf => return Ok(whole.map_or(leaf, |whole| (whole as u64).into())),
    };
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
    use crate::{Attach, Batch, Blend, Collider, Light, Move, Owner, Spawn, Target, Terrain, Water, WeatherQuality};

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
            (
                r#"{"spawn": {"effect": "bolt", "layer": 2, "attach": {"owner": 7, "part": "hand"}, "targets": [{"Owner": 8.0}, {"position": [1, 2, 3]}]}}"#,
                Spawn::new("bolt")
                    .layer(2)
                    .attach(7, "hand")
                    .target(Target::on(8, ""))
                    .target(Target::at([1.0, 2.0, 3.0]))
                    .into(),
            ),
            (
                r#"{"owner": {"id": 7, "parts": {"hand": {"position": [1, 1, 1], "rotation": [0, 0, 0, 1]}}, "bounds": [[0, 0, 0], [2, 2, 2]], "ready": false}}"#,
                Owner::new(7)
                    .part("hand", [1.0; 3], [0.0, 0.0, 0.0, 1.0])
                    .bounds([0.0; 3], [2.0; 3])
                    .ready(false)
                    .into(),
            ),
            (
                r#"{"attach": {"id": 1, "owner": 7, "position": [1, 1, 1]}}"#,
                Attach::new(1, 7, "").position([1.0; 3]).into(),
            ),
            (r#"{"detach": {"id": 1}}"#, Event::detach(1)),
            (r#"{"play": {"id": 1, "script": "cast"}}"#, Event::play(1, "cast")),
            (r#"{"trigger": {"id": 1, "kind": "hit", "intensity": 0.5}}"#, Event::trigger(1, "hit", 0.5)),
            (
                r#"{"aim": {"id": 1, "targets": [{"owner": 2, "position": [0, 1, 0]}]}}"#,
                Event::aim(1, [Target::offset(2, "", [0.0, 1.0, 0.0])]),
            ),
            (r#"{"footfall": {"id": 1, "right": true}}"#, Event::footfall(1, None, true)),
            (
                r#"{"batch": {"id": 1, "triangles": [[1, 1, 1]], "colors": [[1, 1, 1, 1]], "blend": "Alpha_Key", "fog": "default", "lit": true, "raster_bias": [8, 2]}}"#,
                Batch::triangles(1, &[[1.0; 3]])
                    .colors(&[[1.0; 4]])
                    .blend(Blend::AlphaKey)
                    .fogged()
                    .lit()
                    .raster_bias(8, 2.0)
                    .into(),
            ),
            (r#"{"ground": {"height": 2, "soft": true}}"#, Event::soft_ground(2.0)),
            (
                r#"{"terrain": {"id": 1, "heights": [[0, 1], [2, 3]], "soft": true}}"#,
                Terrain::height_map(1, 2, 1.0, &[0.0, 1.0, 2.0, 3.0]).soft().into(),
            ),
            (
                r#"{"terrain": {"id": 1, "vertices": [[1, 1, 1]], "triangles": [[0, 1, 2]]}}"#,
                Terrain::mesh(1, &[[1.0; 3]], &[[0, 1, 2]]).into(),
            ),
            (
                r#"{"water": {"id": 1, "position": [1, 1, 1], "size": [4, 5]}}"#,
                Water::new(1, [1.0; 3], [4.0, 5.0]).into(),
            ),
            (
                r#"{"collider": {"id": 1, "position": [1, 1, 1], "box": [2, 2, 2]}}"#,
                Collider::cuboid(1, [1.0; 3], [2.0; 3]).into(),
            ),
            (
                r#"{"interior": {"id": 1, "position": [1, 1, 1], "size": [2, 2, 2]}}"#,
                Event::interior(1, [1.0; 3], [2.0; 3]),
            ),
            (r#"{"marker": {"label": "Goal"}}"#, Event::marker("Goal")),
            (r#"{"remove": {"id": 1}}"#, Event::remove(1)),
            (
                r#"{"light": {"ambient": [0, 0, 0], "diffuse": [1, 1, 1], "direction": [2, 2, 2]}}"#,
                Event::light(Some(Light::new([0.0; 3], [1.0; 3], [2.0; 3]))),
            ),
            (r#"{"light": {}}"#, Event::light(None)),
            (r#"{"fog": {"start": 5, "end": 50}}"#, Event::fog(5.0, 50.0, None)),
            (r#"{"weather": {"rain": 1, "quality": "low"}}"#, Event::weather(1.0, 0.0, WeatherQuality::Low)),
            (r#"{"time_of_day": {"fraction": 0.5}}"#, Event::time_of_day(0.5, 0.0)),
            (r#"{"rules": {"sleep_out_of_view": true}}"#, Event::sleep_out_of_view(true)),
            (r#"{"rules": {"sky_scripts": true}}"#, Event::sky_scripts(true)),
            (r#"{"owner": {"id": 1, "hosted": true}}"#, crate::Owner::new(1).hosted(true).into()),
            (
                r#"{"model": {"id": 1, "url": "fox.glb", "position": [1, 2, 3], "scale": 0.5, "layer": 2}}"#,
                crate::Model::new(1, "fox.glb").position([1.0, 2.0, 3.0]).scale(0.5).layer(2).into(),
            ),
            (
                r#"{"animate": {"id": 1, "clip": "run", "speed": -2, "once": true, "from": 0.5, "fade": 0.25}}"#,
                crate::Animate::new(1, "run").speed(-2.0).once().start_at(0.5).fade(0.25).into(),
            ),
            (
                r#"{"sky_object": {"id": 1, "url": "sun", "window": [0.25, 0.75], "angles": [0, 3], "distance": 9, "flags": 6}}"#,
                crate::SkyObject::new(1, "sun")
                    .window(0.25, 0.75)
                    .path(0.0, [0.0, 3.0], 9.0)
                    .hidden_in_fog()
                    .weather_only()
                    .into(),
            ),
        ];
        for (line, event) in table {
            let written = LineWriter::default().line(0.5, "game", &event.0).unwrap();
            assert_eq!(EventLine::parse(&written).unwrap().unwrap().event, event, "{written}");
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
            (r#"{"stop": {"id": 1}, "kill": {"id": 1}}"#, "holds one event"),
            (
                r#"{"batch": {"id": 1, "quads": [], "blend": "additive"}}"#,
                "unknown blend \"additive\"; write one of default, alpha, add",
            ),
            (r#"{"batch": {"id": 1}}"#, "either quads or triangles"),
            (r#"{"terrain": {"id": 1, "heights": [[0, 0], [0]]}}"#, "row 1 of heights has 1"),
            (r#"{"collider": {"id": 1, "sphere": 1, "plane": true}}"#, "needs one of"),
            (r#"{"aim": {"id": 1, "targets": [{"part": "head"}]}}"#, "a target needs an owner"),
        ] {
            let error = EventLine::parse(line).unwrap_err().to_string();
            assert!(error.contains(cause), "{line}: {error}");
        }
    }
}
