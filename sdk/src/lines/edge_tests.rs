//! What the reader accepts and refuses at the edges of the format, and exactly what the writer writes.

use emberline_proto::v1;

use crate::{Event, EventLine, LineWriter};

fn event_of(line: &str) -> Event {
    EventLine::parse_now(line).unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn assert_same_events(pairs: &[(&str, &str)]) {
    for (line, plain_line) in pairs {
        assert_eq!(event_of(line), event_of(plain_line), "{line}");
    }
}

fn assert_refused(cases: &[(&str, &str)]) {
    for (line, cause) in cases {
        let error = EventLine::parse(line).expect_err(line).to_string();
        assert!(error.contains(cause), "{line}: {error}");
    }
}

fn written(event: impl Into<v1::Event>) -> Option<String> {
    LineWriter::default().line(0.0, "game", &event.into())
}

#[test]
fn null_stands_for_most_keys_that_may_be_left_out() {
    assert_same_events(&[
        (r#"{"at": null, "stop": {"id": 1}}"#, r#"{"stop": {"id": 1}}"#),
        (r#"{"spawn": {"effect": "a", "scale": null, "attach": null}}"#, r#"{"spawn": {"effect": "a"}}"#),
        (r#"{"move": {"id": 1, "position": null, "teleport": null}}"#, r#"{"move": {"id": 1}}"#),
        (r#"{"attach": {"id": 1, "owner": 2, "part": null}}"#, r#"{"attach": {"id": 1, "owner": 2}}"#),
        (r#"{"trigger": {"id": 1, "kind": "a", "intensity": null}}"#, r#"{"trigger": {"id": 1, "kind": "a"}}"#),
        (r#"{"footfall": {"id": 1, "right": null}}"#, r#"{"footfall": {"id": 1}}"#),
        (r#"{"ground": {"height": 1, "soft": null}}"#, r#"{"ground": {"height": 1}}"#),
        (r#"{"fog": {"start": null, "end": 1}}"#, r#"{"fog": {"end": 1}}"#),
        (r#"{"weather": {"rain": null, "snow": null, "quality": null}}"#, r#"{"weather": {}}"#),
        (r#"{"time_of_day": {"fraction": 0, "day_seconds": null}}"#, r#"{"time_of_day": {"fraction": 0}}"#),
        (r#"{"batch": {"quads": [], "triangles": null, "fog": null}}"#, r#"{"batch": {"quads": [], "fog": "off"}}"#),
        (
            r#"{"terrain": {"id": 1, "heights": [], "spacing": null}}"#,
            r#"{"terrain": {"id": 1, "heights": [], "spacing": 1}}"#,
        ),
    ]);
}

#[test]
fn null_is_refused_for_the_other_keys() {
    assert_refused(&[
        (r#"{"stop": {"id": null}}"#, "stop.id: invalid type: null, expected a whole number, 0 or more"),
        (r#"{"spawn": {"effect": "a", "id": null}}"#, "spawn.id: invalid type: null"),
        (r#"{"spawn": {"effect": "a", "parameters": null}}"#, "spawn.parameters: invalid type: null"),
        (r#"{"spawn": {"effect": "a", "targets": null}}"#, "spawn.targets: invalid type: null"),
        (r#"{"aim": {"id": 1, "targets": [{"owner": 2, "part": null}]}}"#, "aim.targets[0].part: invalid type: null"),
        (r#"{"wind": {"velocity": null}}"#, "wind.velocity: invalid type: null"),
        (r#"{"animate": {"id": 1, "clip": "a", "once": null}}"#, "animate.once: invalid type: null"),
        (r#"{"batch": {"quads": [], "uvs": null}}"#, "batch.uvs: invalid type: null"),
        (r#"{"clear": {"features": null}}"#, "clear.features: invalid type: null"),
        (r#"{"close_stage": null}"#, "close_stage: invalid type: null"),
    ]);
}

#[test]
fn some_objects_may_be_lists_of_their_values_in_order() {
    assert_same_events(&[
        (
            r#"{"spawn": {"effect": "a", "attach": [7, "hand"], "targets": [[8]]}}"#,
            r#"{"spawn": {"effect": "a", "attach": {"owner": 7, "part": "hand"}, "targets": [{"owner": 8}]}}"#,
        ),
        (r#"{"model": [1, "fox", null, null, 2, null]}"#, r#"{"model": {"id": 1, "url": "fox", "scale": 2}}"#),
        (r#"{"sky_object": [1, "sun"]}"#, r#"{"sky_object": {"id": 1, "url": "sun"}}"#),
    ]);
    assert_refused(&[
        (r#"{"model": [1, "fox"]}"#, "model: invalid length 2"),
        (r#"{"spawn": {"effect": "a", "attach": [7, "hand", 1]}}"#, "spawn.attach: invalid length 3"),
        (r#"{"stop": [1]}"#, "stop: invalid type: sequence"),
    ]);
}

#[test]
fn an_error_gives_the_path_of_its_key_and_what_would_do_instead() {
    assert_refused(&[
        (r#"{"halt": {}}"#, "unknown event `halt`, expected one of `spawn`, `move`, "),
        (r#"{"spawn": {"efect": "a"}}"#, "spawn.efect: unknown key `efect`, expected one of `id`, `effect`, "),
        (r#"{"spawn": {"effect": "a", "late_seconds": 1}}"#, "unknown key `late_seconds`"),
        (r#"{"spawn": {"effect": "a", "attach": {}}}"#, "spawn.attach: missing key `owner`"),
        (r#"{"spawn": {"effect": "a", "parameters": {"heat": "x"}}}"#, "spawn.parameters.heat: invalid type"),
        (r#"{"spawn": {"effect": "a", "layer": 4294967296}}"#, "spawn.layer: invalid value"),
        (r#"{"owner": {"id": 1, "parts": {"hand": {"size": 1}}}}"#, "owner.parts.hand.size: unknown key `size`"),
        (r#"{"move": {"id": 1, "position": [1, 2, 3, 4]}}"#, "move.position: invalid length 4"),
        (
            r#"{"move": {"id": 1, "velocity": [1, true, 3]}}"#,
            "move.velocity[1]: invalid type: boolean `true`, expected a number",
        ),
        (r#"{"stop": {"id": 1.5}}"#, "stop.id: invalid type: floating point `1.5`"),
        (r#"{"stop": {"id": 1, "ID": 1}}"#, "is also given in other letter case"),
        (r#"{"stop": {"id": 1, "a\nb": 1}}"#, r"stop.a\nb: unknown key `a b`"),
        (r#"{"water": {"id": 1, "size": [1, 1]}}"#, "water: missing key `position`"),
        (r#"{"weather": {"quality": "full"}}"#, "write one of default, high, medium, low"),
        (r#"{"batch": {"quads": [], "triangles": []}}"#, "either quads or triangles"),
        (r#"{"terrain": {"id": 1, "spacing": 1, "vertices": [], "triangles": []}}"#, "a terrain needs either"),
        (r#"{"collider": {"id": 1, "plane": false}}"#, "needs one of"),
        (r#"{"aim": {"id": 1, "targets": [{}]}}"#, "a target needs an owner"),
        ("7", "the line must be one JSON object"),
    ]);
}

#[test]
fn the_daemons_own_events_are_neither_read_nor_written() {
    assert_refused(&[
        (r#"{"watchers": {}}"#, "unknown event `watchers`"),
        (r#"{"budget": {}}"#, "unknown event `budget`"),
    ]);
    assert_eq!(written(v1::Watchers::default()), None);
    assert_eq!(written(v1::Budget::default()), None);
}

#[test]
fn a_record_event_is_read_but_never_written() {
    assert_eq!(event_of(r#"{"record": {"on": true}}"#), Event::record(true));
    assert_eq!(written(Event::record(true)), None);
}

#[test]
fn a_trigger_is_written_with_the_nearest_intensity_that_json_has() {
    assert_eq!(written(Event::trigger(1, "hit", f32::NAN)), None);
    let line = written(Event::trigger(1, "hit", f32::INFINITY)).unwrap();
    assert_eq!(EventLine::parse(&line).unwrap().unwrap().event, Event::trigger(1, "hit", f32::MAX));
}

#[test]
fn a_written_line_has_sorted_keys_short_numbers_and_no_unset_flags() {
    let cases = [
        (r#"{"spawn": {"effect": "a", "scale": 0.1}}"#, r#""spawn":{"effect":"a","id":0,"scale":0.1}"#),
        (r#"{"move": {"id": 1, "teleport": false}}"#, r#""move":{"id":1}"#),
        (r#"{"owner": {"id": 1, "ready": false}}"#, r#""owner":{"id":1,"ready":false}"#),
        (r#"{"ground": {"height": null}}"#, r#""ground":{"height":null}"#),
        (r#"{"clear": {}}"#, r#""clear":{"features":false}"#),
        (r#"{"weather": {}}"#, r#""weather":{"quality":"default","rain":0.0,"snow":0.0}"#),
        (
            r#"{"aim": {"id": 1, "targets": [{"owner": 2}, {"position": [1, 2, 3]}]}}"#,
            r#""aim":{"id":1,"targets":[{"owner":2,"part":""},{"position":[1.0,2.0,3.0]}]}"#,
        ),
    ];
    for (line, expected) in cases {
        assert_eq!(written(event_of(line)).unwrap(), format!(r#"{{"at":0,{expected}}}"#));
    }
}

#[test]
fn the_ids_of_every_sender_but_the_first_are_moved_out_of_the_way() {
    let mut writer = LineWriter::default();
    let attach = v1::Event::from(event_of(r#"{"attach": {"id": 1, "owner": 2}}"#));
    let mut line_from = |sender| writer.line(0.0, sender, &attach).unwrap();
    let unchanged = r#"{"at":0,"attach":{"id":1,"owner":2,"part":""}}"#;
    // The new ids count from 2^52.
    let renumbered = r#"{"at":0,"attach":{"id":4503599627370496,"owner":4503599627370497,"part":""}}"#;
    assert_eq!(line_from("first"), unchanged);
    assert_eq!(line_from("second"), renumbered);
    assert_eq!(line_from("second"), renumbered);
    assert_eq!(line_from("first"), unchanged);
}
