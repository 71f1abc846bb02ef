//! Writes messages as the lines that stand for them.

use std::collections::HashMap;

use emberline_proto::v1::{self, batch::Topology, collider, event::Kind, terrain};
use serde_json::{Map, Value, json};

use super::models::{Animate, Model, SkyObject};
use super::word_of;

/// Ids that are given out start here: above those that games count up, and exact as a floating-point number.
const GIVEN_IDS: u64 = 1 << 52;

/// With the fewest digits that read back as the same `f32`.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}

pub(super) fn numbers(values: &[f32]) -> Value {
    values.iter().copied().map(number).collect()
}

fn rows(values: &[f32], width: usize) -> Value {
    values.chunks(width.max(1)).map(numbers).collect()
}

pub(super) fn position(at: Option<v1::Position>) -> Value {
    json!(at.map(|v1::Position { x, y, z }| [x, y, z]))
}

fn vector(vector: Option<v1::Vector>) -> Value {
    vector.map_or(Value::Null, |v1::Vector { x, y, z }| numbers(&[x, y, z]))
}

pub(super) fn rotation(turn: Option<v1::Rotation>) -> Value {
    turn.map_or(Value::Null, |v1::Rotation { x, y, z, w }| numbers(&[x, y, z, w]))
}

fn color(color: Option<v1::Color>) -> Value {
    color.map_or(Value::Null, |v1::Color { red, green, blue }| numbers(&[red, green, blue]))
}

/// A flag that is left out unless it is set.
pub(super) fn flag(set: bool) -> Option<bool> {
    set.then_some(true)
}

fn targets(targets: &[v1::Target]) -> Value {
    let target = |v1::Target { socket, position: at }: &v1::Target| match socket {
        Some(v1::Socket { owner, part }) => json!({"owner": owner, "part": part, "position": position(*at)}),
        None => json!({"position": position(at.or(Some(v1::Position::default())))}),
    };
    targets.iter().map(target).collect()
}

fn spawn(e: &v1::Spawn) -> Value {
    let parameters: Map<_, _> =
        e.parameters.iter().map(|given| (given.name.to_lowercase(), number(given.value))).collect();
    json!({
        "id": e.id, "effect": e.effect, "position": position(e.position), "rotation": rotation(e.rotation),
        "velocity": vector(e.velocity), "scale": e.scale.map(number), "seed": e.seed, "layer": e.layer, "priority": e.priority,
        "parameters": Some(parameters).filter(|given| !given.is_empty()),
        "attach": e.attach.as_ref().map(|socket| json!({"owner": socket.owner, "part": socket.part})),
        "targets": (!e.targets.is_empty()).then(|| targets(&e.targets)),
    })
}

fn owner(e: &v1::Owner) -> Value {
    let part = |part: &v1::Part| {
        (part.name.to_lowercase(), json!({"position": vector(part.position), "rotation": rotation(part.rotation)}))
    };
    json!({
        "id": e.id, "position": position(e.position), "rotation": rotation(e.rotation), "scale": e.scale.map(number),
        "layer": e.layer, "parts": (!e.parts.is_empty()).then(|| e.parts.iter().map(part).collect::<Map<_, _>>()),
        "bounds": e.low.map(|_| [vector(e.low), vector(e.high)]), "reach": e.reach.map(number),
        "important": e.important, "hidden": e.hidden, "ready": e.ready, "hosted": e.hosted,
    })
}

fn batch(e: &v1::Batch) -> Value {
    let (material, corners) =
        (e.material.clone().unwrap_or_default(), if e.topology() == Topology::Quads { "quads" } else { "triangles" });
    json!({
        "id": e.id, "position": position(e.position), "layer": e.layer, "family": e.family, "texture": e.texture,
        corners: rows(&e.positions, 3), "uvs": rows(&e.uvs, 2), "colors": rows(&e.colors, 4),
        "blend": word_of(material.blend().as_str_name()), "fog": word_of(material.fog().as_str_name()),
        "order": word_of(material.order().as_str_name()), "lit": flag(!material.unlit),
        "depth_test": material.depth_test, "depth_write": material.depth_write, "sort_bias": number(material.sort_bias),
        "raster_bias": [material.raster_constant, number(material.raster_slope)], "repeat": flag(material.repeat),
    })
}

fn terrain(e: &v1::Terrain) -> Value {
    let mut keys = json!({"id": e.id, "position": position(e.position), "colors": rows(&e.colors, 3), "soft": flag(e.soft), "hidden": flag(e.hidden)});
    match &e.shape {
        Some(terrain::Shape::HeightMap(map)) => {
            (keys["heights"], keys["spacing"]) = (rows(&map.heights, map.columns as usize), number(map.spacing))
        }
        Some(terrain::Shape::Mesh(mesh)) => {
            (keys["vertices"], keys["triangles"]) = (rows(&mesh.positions, 3), mesh.indices.chunks(3).collect())
        }
        None => {}
    }
    keys
}

fn collider(e: &v1::Collider) -> Value {
    let (shape, size) = match e.shape {
        Some(collider::Shape::SphereRadius(radius)) => ("sphere", number(radius)),
        Some(collider::Shape::BoxSize(size)) => ("box", vector(Some(size))),
        Some(collider::Shape::Plane(_)) | None => ("plane", true.into()),
    };
    json!({"id": e.id, "position": position(e.position), "rotation": rotation(e.rotation), shape: size})
}

/// `None` for what only a daemon says, and for what would steer the recorder of whoever plays the lines.
fn keys(kind: &Kind) -> Option<(&'static str, Value)> {
    let place = |at: Option<v1::Position>| position(at.or(Some(v1::Position::default())));
    Some(match kind {
        Kind::Spawn(e) => ("spawn", spawn(e)),
        Kind::Move(e) => (
            "move",
            json!({
                "id": e.id, "position": position(e.position), "rotation": rotation(e.rotation),
                "velocity": vector(e.velocity), "teleport": flag(e.teleport),
            }),
        ),
        Kind::SetParameter(e) => ("set_parameter", json!({"id": e.id, "name": e.name, "value": number(e.value)})),
        Kind::Stop(e) => ("stop", json!({"id": e.id})),
        Kind::Kill(e) => ("kill", json!({"id": e.id})),
        Kind::Owner(e) => ("owner", owner(e)),
        Kind::Attach(e) => {
            let v1::Socket { owner, part } = e.to.clone().unwrap_or_default();
            (
                "attach",
                json!({"id": e.id, "owner": owner, "part": part, "position": vector(e.position), "rotation": rotation(e.rotation)}),
            )
        }
        Kind::Detach(e) => ("detach", json!({"id": e.id})),
        Kind::Play(e) => ("play", json!({"id": e.id, "script": e.script})),
        // One that is no number plays nothing, and JSON cannot say it.
        Kind::Trigger(e) if e.intensity.is_nan() => return None,
        Kind::Trigger(e) => {
            ("trigger", json!({"id": e.id, "kind": e.kind, "intensity": number(e.intensity.clamp(f32::MIN, f32::MAX))}))
        }
        Kind::Aim(e) => ("aim", json!({"id": e.id, "targets": targets(&e.targets)})),
        Kind::Footfall(e) => {
            ("footfall", json!({"id": e.id, "position": position(e.position), "right": flag(e.right)}))
        }
        Kind::Batch(e) => ("batch", batch(e)),
        Kind::Wind(e) => ("wind", json!({"velocity": vector(e.velocity.or(Some(v1::Vector::default())))})),
        Kind::Ground(e) => ("ground", json!({"height": e.height, "soft": flag(e.soft)})),
        Kind::Terrain(e) => ("terrain", terrain(e)),
        Kind::Water(e) => (
            "water",
            json!({
                "id": e.id, "position": place(e.position), "size": numbers(&[e.length, e.width]),
                "color": color(e.color), "hidden": flag(e.hidden),
            }),
        ),
        Kind::Collider(e) => ("collider", collider(e)),
        Kind::Interior(e) => ("interior", json!({"id": e.id, "position": place(e.position), "size": vector(e.size)})),
        Kind::Remove(e) => ("remove", json!({"id": e.id})),
        Kind::SetLight(e) => {
            let v1::Light { ambient, diffuse, direction } = e.light.unwrap_or_default();
            ("light", json!({"ambient": color(ambient), "diffuse": color(diffuse), "direction": vector(direction)}))
        }
        Kind::Fog(e) => ("fog", json!({"start": number(e.start), "end": number(e.end), "color": color(e.color)})),
        Kind::Weather(e) => (
            "weather",
            json!({"rain": number(e.rain), "snow": number(e.snow), "quality": word_of(e.quality().as_str_name())}),
        ),
        Kind::TimeOfDay(e) => ("time_of_day", json!({"fraction": e.fraction, "day_seconds": e.day_seconds})),
        Kind::Rules(e) => ("rules", json!({"sleep_out_of_view": e.sleep_out_of_view, "sky_scripts": e.sky_scripts})),
        Kind::Model(e) => ("model", Model::keys(e)),
        Kind::Animate(e) => ("animate", Animate::keys(e)),
        Kind::SkyObject(e) => ("sky_object", SkyObject::keys(e)),
        Kind::Marker(e) => ("marker", json!({"label": e.label})),
        Kind::Clear(e) => ("clear", json!({"features": e.features})),
        Kind::CloseStage(_) => ("close_stage", json!({})),
        Kind::Watchers(_) | Kind::Budget(_) | Kind::Record(_) => return None,
    })
}

/// Turns the events of any number of senders into the lines of one. For Emberline's own crates.
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct LineWriter {
    /// The sender whose ids stay as they are.
    first: Option<String>,
    /// What the others' ids become.
    ids: HashMap<(String, u64), u64>,
}

impl LineWriter {
    /// An event's line, if it has one.
    pub fn line(&mut self, seconds: f64, sender: &str, event: &v1::Event) -> Option<String> {
        let (name, mut keys) = keys(event.kind.as_ref()?)?;
        let renamed = Some(sender).filter(|sender| self.first.get_or_insert_with(|| (*sender).into()) != sender);
        self.tidy(&mut keys, renamed);
        Some(format!("{{\"at\":{},\"{name}\":{keys}}}", (seconds * 1e6).round() / 1e6))
    }

    /// Drops the keys that say nothing, and renames ids.
    fn tidy(&mut self, value: &mut Value, renamed: Option<&str>) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.tidy(item, renamed)),
            Value::Object(keys) => {
                keys.retain(|key, value| !value.is_null() || key == "height");
                for (key, value) in keys {
                    match renamed.zip(value.as_u64()).filter(|&(_, id)| id != 0 && (key == "id" || key == "owner")) {
                        Some((sender, id)) => {
                            let next = GIVEN_IDS + self.ids.len() as u64;
                            *value = (*self.ids.entry((sender.into(), id)).or_insert(next)).into();
                        }
                        None => self.tidy(value, renamed),
                    }
                }
            }
            _ => {}
        }
    }
}
