//! One or more lines of every kind, with the events that they stand for.

use std::time::Duration;

use emberline_proto::v1;

use super::forms::kind_names;
use super::{EventLine, LineWriter};
use crate::events::*;

/// A line, and the event that a builder makes for it.
type Example = (&'static str, Event);

fn basic_examples() -> Vec<Example> {
    let full = Spawn::new("fire").id(1).position([1.0, 2.0, 3.0]).rotation([0.0, 1.0, 0.0, 0.0]).velocity([4.0; 3]);
    vec![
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
        (r#"{"spawn": {"effect": "flash", "key": 41}}"#, Spawn::new("flash").key(41).into()),
        (
            r#"{"preload": {"effects": ["flash", "torch"], "scale": 2, "layer": 3}}"#,
            Preload::new(["flash", "torch"]).scale(2.0).layer(3).into(),
        ),
        (r#"{"wind": {"velocity": [1, 0, 2]}}"#, Event::wind([1.0, 0.0, 2.0])),
        (r#"{"ground": {"height": null}}"#, Event::ground(None)),
        (r#"{"close_stage": {}}"#, Event::close_stage()),
        (r#"{"clear": {"features": true}}"#, Event::clear(true)),
        (r#"{"record": {"on": true}}"#, Event::record(true)),
    ]
}

fn owner_examples() -> Vec<Example> {
    vec![
        (
            r#"{"spawn": {"effect": "bolt", "layer": 2, "attach": {"owner": 7, "part": "hand"},
                "targets": [{"Owner": 8.0}, {"position": [1, 2, 3]}]}}"#,
            Spawn::new("bolt")
                .layer(2)
                .attach(7, "hand")
                .target(Target::on(8, ""))
                .target(Target::at([1.0, 2.0, 3.0]))
                .into(),
        ),
        (
            r#"{"owner": {"id": 7, "parts": {"hand": {"position": [1, 1, 1], "rotation": [0, 0, 0, 1]}},
                "bounds": [[0, 0, 0], [2, 2, 2]], "ready": false}}"#,
            Owner::new(7).part("hand", [1.0; 3], [0.0, 0.0, 0.0, 1.0]).bounds([0.0; 3], [2.0; 3]).ready(false).into(),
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
            r#"{"batch": {"id": 1, "triangles": [[1, 1, 1]], "colors": [[1, 1, 1, 1]], "blend": "Alpha_Key",
                "fog": "default", "lit": true, "raster_bias": [8, 2]}}"#,
            Batch::triangles(1, &[[1.0; 3]])
                .colors(&[[1.0; 4]])
                .blend(Blend::AlphaKey)
                .fogged()
                .lit()
                .raster_bias(8, 2.0)
                .into(),
        ),
    ]
}

fn world_examples() -> Vec<Example> {
    vec![
        (r#"{"ground": {"height": 2, "soft": true}}"#, Event::soft_ground(2.0)),
        (
            r#"{"terrain": {"id": 1, "heights": [[0, 1], [2, 3]], "soft": true}}"#,
            Terrain::height_map(1, 2, 1.0, &[0.0, 1.0, 2.0, 3.0]).soft().into(),
        ),
        (
            r#"{"terrain": {"id": 1, "vertices": [[1, 1, 1]], "triangles": [[0, 1, 2]]}}"#,
            Terrain::mesh(1, &[[1.0; 3]], &[[0, 1, 2]]).into(),
        ),
        (r#"{"water": {"id": 1, "position": [1, 1, 1], "size": [4, 5]}}"#, Water::new(1, [1.0; 3], [4.0, 5.0]).into()),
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
    ]
}

fn rule_and_model_examples() -> Vec<Example> {
    vec![
        (r#"{"rules": {"sleep_out_of_view": true}}"#, Event::sleep_out_of_view(true)),
        (r#"{"rules": {"sky_scripts": true}}"#, Event::sky_scripts(true)),
        (r#"{"owner": {"id": 1, "hosted": true}}"#, Owner::new(1).hosted(true).into()),
        (
            r#"{"model": {"id": 1, "url": "fox.glb", "position": [1, 2, 3], "scale": 0.5, "layer": 2, "solid": true}}"#,
            Model::new(1, "fox.glb").position([1.0, 2.0, 3.0]).scale(0.5).layer(2).solid().into(),
        ),
        (
            r#"{"animate": {"id": 1, "clip": "run", "speed": -2, "once": true, "from": 0.5, "fade": 0.25}}"#,
            Animate::new(1, "run").speed(-2.0).once().start_at(0.5).fade(0.25).into(),
        ),
        (
            r#"{"sky_object": {"id": 1, "url": "sun", "window": [0.25, 0.75], "angles": [0, 3],
                "distance": 9, "flags": 6}}"#,
            SkyObject::new(1, "sun")
                .window(0.25, 0.75)
                .path(0.0, [0.0, 3.0], 9.0)
                .hidden_in_fog()
                .weather_only()
                .into(),
        ),
    ]
}

fn gameplay_examples() -> Vec<Example> {
    const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
    vec![
        (
            r#"{"spawn": {"effect": "name", "tint": [1, 0, 0, 1], "text": "Rook", "parameters": {"team": [0, 0, 1]}}}"#,
            Spawn::new("name").tint(RED).text("Rook").color_parameter("team", [0.0, 0.0, 1.0]).into(),
        ),
        (r#"{"model": {"id": 1, "url": "pine", "tint": [1, 0, 0, 1]}}"#, Model::new(1, "pine").tint(RED).into()),
        (r#"{"set_tint": {"id": 1, "tint": [1, 0, 0, 1]}}"#, Event::set_tint(1, RED)),
        (r#"{"set_text": {"id": 1, "text": "<b>"}}"#, Event::set_text(1, "<b>")),
        (
            r#"{"set_parameter": {"id": 1, "name": "team", "value": [0, 0, 1]}}"#,
            Event::set_color_parameter(1, "team", [0.0, 0.0, 1.0]),
        ),
        (r#"{"sight": {"from": [0, 0, 0], "to": [1, 1, 1]}}"#, Sight::new([0.0; 3], [1.0; 3]).into()),
        (
            r#"{"sightline": {"id": 3, "from": {"owner": 1, "part": "head"}, "to": [1, 1, 1], "layers": [0, 2],
                "threshold": 0.25, "margin": 0.5}}"#,
            Sightline::new(3, Target::on(1, "head"), [1.0; 3]).layers([0, 2]).threshold(0.25).margin(0.5).into(),
        ),
        (r#"{"remove_sightline": {"id": 3}}"#, Event::remove_sightline(3)),
        (
            r#"{"sound": {"name": "boom.ogg", "position": [1, 1, 1], "volume": 2, "priority": 3, "layer": 4, "range": 5}}"#,
            Sound::new("boom.ogg", [1.0; 3]).volume(2.0).priority(3.0).layer(4).range(5.0).into(),
        ),
    ]
}

fn examples() -> Vec<Example> {
    [basic_examples(), owner_examples(), world_examples(), rule_and_model_examples(), gameplay_examples()].concat()
}

#[test]
fn every_kind_of_line_reads_as_its_event() {
    for (line, event) in examples() {
        assert_eq!(EventLine::parse(line), Ok(Some(EventLine { at: None, event })));
    }
}

#[test]
fn every_written_line_reads_back_as_its_event() {
    for (_, event) in examples() {
        // The writer leaves out what would steer a recorder.
        if matches!(event.0.kind, Some(v1::event::Kind::Record(_))) {
            continue;
        }
        let written = LineWriter::default().line(0.5, "game", &event.0).unwrap();
        assert_eq!(EventLine::parse(&written).unwrap().unwrap().event, event, "{written}");
    }
}

#[test]
fn every_kind_that_a_game_server_may_send_has_an_example() {
    let covered: Vec<_> = examples().iter().map(|(_, event)| event.0.subject().0).collect();
    for name in kind_names() {
        assert!(covered.contains(&name), "add an example of {name} to this file");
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
