//! Events that start, move and end instances.

use std::collections::BTreeMap;

use emberline_proto::v1;
use serde_json::Value;

use super::event::{Event, into_event};
use super::geometry::{to_color, to_position, to_rotation, to_tint, to_vector};
use super::target::Target;
#[cfg(test)]
use crate::json::Shape;
use crate::json::{JsonValue, Keys, Mistake, json_forms};

into_event!(Spawn, Move, Preload);

impl Event {
    /// Changes a parameter of a playing instance. Every effect has `opacity` and `density`.
    pub fn set_parameter(id: u64, name: &str, value: f32) -> Self {
        Self(v1::SetParameter { id, name: name.into(), value, color: None }.into())
    }

    /// Changes a colour parameter of a playing instance, to a red, green and blue from 0 to 1.
    pub fn set_color_parameter(id: u64, name: &str, color: [f32; 3]) -> Self {
        Self(v1::SetParameter { id, name: name.into(), value: 0.0, color: Some(to_color(color)) }.into())
    }

    /// Changes the [tint](Spawn::tint) of a playing instance.
    pub fn set_tint(id: u64, tint: [f32; 4]) -> Self {
        Self(v1::SetTint { id, tint: Some(to_tint(tint)) }.into())
    }

    /// Changes the [text](Spawn::text) of a playing instance.
    pub fn set_text(id: u64, text: &str) -> Self {
        Self(v1::SetText { id, text: text.into() }.into())
    }

    /// Ends the births and scripts of an instance, and of the effects on it. Its particles finish, and it goes with the
    /// last of them.
    pub fn stop(id: u64) -> Self {
        Self(v1::Stop { id }.into())
    }

    /// Removes an instance and its particles at once. Each effect on it drains or is freed.
    pub fn kill(id: u64) -> Self {
        Self(v1::Kill { id }.into())
    }
}

/// An event that starts an instance of an effect.
///
/// ```
/// use emberline_sdk::{Event, Move, Spawn};
///
/// // A one-shot effect needs no id.
/// let explosion = Spawn::new("explosion").position([4.0, 0.0, 2.0]).scale(2.0);
///
/// // One with an id can be moved and stopped, and is restored if the daemon restarts.
/// let events: [Event; 3] = [
///     Spawn::new("torch").id(1).parameter("density", 0.5).into(),
///     Move::new(1).position([1.0, 1.0, 0.0]).velocity([0.5, 0.0, 0.0]).into(),
///     Event::stop(1),
/// ];
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Spawn(v1::Spawn);

impl Spawn {
    /// Starts an anonymous instance at the world's origin, which no later event can address.
    pub fn new(effect: &str) -> Self {
        Self(v1::Spawn { effect: effect.into(), ..v1::Spawn::default() })
    }

    /// Names the instance for later events; 0 is anonymous. An instance that has the id already loses it: its endless
    /// emitters stop, and the rest play out.
    pub fn id(self, id: u64) -> Self {
        Self(v1::Spawn { id, ..self.0 })
    }

    /// Sets where the instance starts.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Spawn { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets the instance's rotation, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Spawn { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }

    /// Sets the velocity that the instance keeps until it is next moved.
    pub fn velocity(self, velocity: [f32; 3]) -> Self {
        Self(v1::Spawn { velocity: Some(to_vector(velocity)), ..self.0 })
    }

    /// Sets the instance's scale for its whole life, from 1/64 to 64.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Spawn { scale: Some(scale), ..self.0 })
    }

    /// Sets the seed of the instance's random numbers. Instances with the same seed play alike.
    pub fn seed(self, seed: u64) -> Self {
        Self(v1::Spawn { seed: Some(seed), ..self.0 })
    }

    /// Repeats the key that a viewer's host has played this effect under, so that the two become one play there.
    pub fn key(self, key: u64) -> Self {
        Self(v1::Spawn { key, ..self.0 })
    }

    /// Sets the instance's layer for its whole life, from 0 to 63. Every view sees layer 0.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Spawn { layer: Some(layer), ..self.0 })
    }

    /// Sets the instance's priority. The lowest is shed first, from a stage over its particle budget and from a view on
    /// a thin link. The default is its owner's, or 0.
    pub fn priority(self, priority: i32) -> Self {
        Self(v1::Spawn { priority: Some(priority), ..self.0 })
    }

    /// Has the instance follow an owner's part or, with an empty name, the owner's root. Its position and rotation are
    /// then in that part's space.
    pub fn attach(self, owner: u64, part: &str) -> Self {
        Self(v1::Spawn { attach: Some(v1::Socket::new(owner, part)), ..self.0 })
    }

    /// Adds one more point for the instance's beams to link.
    pub fn target(mut self, target: Target) -> Self {
        self.0.targets.push(target.0);
        self
    }

    /// Gives a value to one of the effect's parameters.
    pub fn parameter(mut self, name: &str, value: f32) -> Self {
        self.0.parameters.push(v1::Parameter { name: name.into(), value, color: None });
        self
    }

    /// Gives a red, green and blue from 0 to 1 to one of the effect's colour parameters.
    pub fn color_parameter(mut self, name: &str, color: [f32; 3]) -> Self {
        self.0.parameters.push(v1::Parameter { name: name.into(), value: 0.0, color: Some(to_color(color)) });
        self
    }

    /// Gives the effect's texts up to 256 characters to say. They are drawn as they are, with no markup.
    pub fn text(self, text: &str) -> Self {
        Self(v1::Spawn { text: Some(text.into()), ..self.0 })
    }

    /// Recolours the instance as it is drawn, with a red, green, blue and alpha from 0 to 1. White changes nothing, a
    /// grey darkens, and a pure colour turns any effect to its own hue.
    pub fn tint(self, tint: [f32; 4]) -> Self {
        Self(v1::Spawn { tint: Some(to_tint(tint)), ..self.0 })
    }
}

/// An event that has viewers fetch the variants and assets of some effects, at low priority, before they are spawned.
///
/// It replaces the sender's earlier list of the same layer and scale, so an empty one ends that.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Preload(v1::Preload);

impl Preload {
    /// Names up to 1,024 effects of the daemon's library.
    pub fn new<Name: Into<String>>(effects: impl IntoIterator<Item = Name>) -> Self {
        Self(v1::Preload { effects: effects.into_iter().map(Into::into).collect(), ..v1::Preload::default() })
    }

    /// Sets the scale that the effects will be spawned at. The default is 1.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Preload { scale: Some(scale), ..self.0 })
    }

    /// Keeps the list to the views of one layer. The default is layer 0, which every view sees.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Preload { layer: Some(layer), ..self.0 })
    }
}

/// An event that moves an instance. The next tick's births spread along the way.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Move(v1::Move);

impl Move {
    /// Starts a move of this instance. By itself, it brings the instance to rest where it is.
    pub fn new(id: u64) -> Self {
        Self(v1::Move { id, ..v1::Move::default() })
    }

    /// Sets where the instance is now.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Move { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets the instance's rotation, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Move { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }

    /// Sets the velocity that the instance keeps until its next move, so moves may come less often than the stage ticks.
    pub fn velocity(self, velocity: [f32; 3]) -> Self {
        Self(v1::Move { velocity: Some(to_vector(velocity)), ..self.0 })
    }

    /// Makes the move a jump that leaves no trail.
    pub fn teleport(self) -> Self {
        Self(v1::Move { teleport: true, ..self.0 })
    }
}

json_forms! {
    // `late_seconds` has no key, since only the SDK sets it, after an outage.
    #[list_length_min = 11]
    Spawn {
        defaulted: id;
        required: effect;
        optional: position, rotation, velocity, scale, seed;
        custom: bind_parameters;
        optional: layer, attach, priority, targets, key, tint, text;
    }
    Move { required: id; optional: position, rotation, velocity; optional_or_null: teleport; }
    SetParameter { required: id, name; custom: bind_value; }
    SetTint { required: id; required_some: tint; }
    SetText { required: id, text; }
    Stop { required: id; }
    Kill { required: id; }
    Preload { required: effects; optional: scale, layer; }
}

/// A parameter's value: a number or, as a list, a colour.
#[derive(Default, PartialEq)]
struct ParameterValue {
    value: f32,
    color: Option<v1::Color>,
}

impl JsonValue for ParameterValue {
    fn read(&mut self, json: Value) -> Result<(), Mistake> {
        if json.is_array() { self.color.read(json) } else { self.value.read(json) }
    }

    fn write(&self) -> Value {
        if self.color.is_some() { self.color.write() } else { self.value.write() }
    }

    #[cfg(test)]
    fn shape() -> Shape {
        Shape::Number.or(v1::Color::shape())
    }
}

fn bind_value(event: &mut v1::SetParameter, keys: &mut Keys) {
    let mut given = ParameterValue { value: event.value, color: event.color };
    keys.required("value", &mut given);
    event.value = given.value;
    event.color = given.color;
}

/// The list of parameters is an object, with a key for each name.
fn bind_parameters(spawn: &mut v1::Spawn, keys: &mut Keys) {
    let mut parameters = BTreeMap::new();
    for &v1::Parameter { ref name, value, color } in &spawn.parameters {
        parameters.insert(name.to_lowercase(), ParameterValue { value, color });
    }
    keys.optional("parameters", &mut parameters);
    let to_message = |(name, ParameterValue { value, color })| v1::Parameter { name, value, color };
    spawn.parameters = parameters.into_iter().map(to_message).collect();
}
