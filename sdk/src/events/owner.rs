//! Events about owners. Every instance is one: it has a pose, and other instances can attach to it.

use std::collections::BTreeMap;

use emberline_proto::v1;

use super::event::{Event, into_event};
use super::geometry::{to_position, to_rotation, to_vector};
use super::target::Target;
use crate::json::{Keys, json_forms};

into_event!(Owner, Attach);

impl Event {
    /// Takes an instance off its owner. Nothing on it shows until a [`Move`](crate::Move) gives it a position.
    pub fn detach(id: u64) -> Self {
        Self(v1::Detach { id }.into())
    }

    /// Queues a script on an owner: one of its own effect's, or `effect:script`.
    pub fn play(id: u64, script: &str) -> Self {
        Self(v1::Play { id, script: script.into() }.into())
    }

    /// Queues the script that the owner's `triggers` give for this kind and intensity, if any.
    pub fn trigger(id: u64, kind: &str, intensity: f32) -> Self {
        Self(v1::Trigger { id, kind: kind.into(), intensity }.into())
    }

    /// Replaces the targets of an instance's beams, and of those that its scripts create from now on.
    pub fn aim(id: u64, targets: impl IntoIterator<Item = Target>) -> Self {
        let targets = targets.into_iter().map(|target| target.0).collect();
        Self(v1::Aim { id, targets }.into())
    }

    /// Says that an owner's left or right foot meets the ground, at a position or else beside the owner.
    pub fn footfall(id: u64, position: Option<[f64; 3]>, right: bool) -> Self {
        Self(v1::Footfall { id, position: position.map(to_position), right }.into())
    }
}

/// An event that describes an instance as an owner. What it does not say stays as it is.
///
/// ```
/// use emberline_sdk::{Owner, Spawn};
///
/// const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
///
/// // The game draws the character itself, and says only where its hand is.
/// let character = Owner::new(7).position([0.0, 0.0, 0.0]).part("hand", [0.3, 1.2, 0.2], NO_ROTATION);
/// // The torch follows that hand, wherever later events move the character.
/// let torch = Spawn::new("torch").id(8).attach(7, "hand");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Owner(v1::Owner);

impl Owner {
    /// Starts to describe an instance. A new id makes one with no effect, which lasts until it is stopped or killed.
    pub fn new(id: u64) -> Self {
        Self(v1::Owner { id, ..v1::Owner::default() })
    }

    /// Sets where the owner is. Until a new owner has a position, nothing on it shows.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Owner { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets the owner's rotation, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Owner { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }

    /// Sets a new owner's scale, from 1/64 to 64. It is only for a new one.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Owner { scale: Some(scale), ..self.0 })
    }

    /// Sets a new owner's layer, from 0 to 63. It is only for a new one. What is spawned on the owner takes the same.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Owner { layer: Some(layer), ..self.0 })
    }

    /// Adds or moves a part, which is a named transform in the owner's own space.
    pub fn part(mut self, name: &str, offset: [f32; 3], quaternion: [f32; 4]) -> Self {
        self.0.parts.push(v1::Part {
            name: name.into(),
            position: Some(to_vector(offset)),
            rotation: Some(to_rotation(quaternion)),
        });
        self
    }

    /// Sets the corners of the owner's box at rest, for its shadow, its foam and its side of water.
    pub fn bounds(self, low: [f32; 3], high: [f32; 3]) -> Self {
        Self(v1::Owner { low: Some(to_vector(low)), high: Some(to_vector(high)), ..self.0 })
    }

    /// Sets how far the owner's transparent parts lie from its origin. Its effects draw after those.
    pub fn reach(self, metres: f32) -> Self {
        Self(v1::Owner { reach: Some(metres), ..self.0 })
    }

    /// Sets whether the owner's footprints and foam have limits of their own, and do not share those of all others.
    pub fn important(self, important: bool) -> Self {
        Self(v1::Owner { important: Some(important), ..self.0 })
    }

    /// Sets whether the owner is hidden, so that nothing on it shows or emits.
    pub fn hidden(self, hidden: bool) -> Self {
        Self(v1::Owner { hidden: Some(hidden), ..self.0 })
    }

    /// Sets whether views get the owner's pose, so that a game that embeds the viewer can put its own in its place.
    pub fn hosted(self, hosted: bool) -> Self {
        Self(v1::Owner { hosted: Some(hosted), ..self.0 })
    }

    /// Sets whether the owner is ready. While it is not, its scripts wait, and afterwards they catch up.
    pub fn ready(self, ready: bool) -> Self {
        Self(v1::Owner { ready: Some(ready), ..self.0 })
    }
}

/// An event that makes an instance follow an owner. A later [`Move`](crate::Move) changes its offset.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Attach(v1::Attach);

impl Attach {
    /// Attaches the instance `id` to an owner's part or, with an empty name, to the owner's root.
    pub fn new(id: u64, owner: u64, part: &str) -> Self {
        Self(v1::Attach { id, to: Some(v1::Socket::new(owner, part)), ..v1::Attach::default() })
    }

    /// Sets the instance's offset, in the part's space.
    pub fn position(self, offset: [f32; 3]) -> Self {
        Self(v1::Attach { position: Some(to_vector(offset)), ..self.0 })
    }

    /// Sets the instance's rotation in the part's space, as a quaternion's x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Attach { rotation: Some(to_rotation(quaternion)), ..self.0 })
    }
}

json_forms! {
    #[list_length_min = 12]
    Owner {
        required: id;
        optional: position, rotation, scale, layer;
        custom: bind_parts, bind_bounds;
        optional: reach, important, hidden, ready, hosted;
    }
    #[list_length_min = 2]
    Part { optional: position, rotation; }
    Attach { required: id; custom: bind_socket; optional: position, rotation; }
    Detach { required: id; }
    Play { required: id, script; }
    Trigger { required: id, kind; custom: bind_intensity; }
    Aim { required: id, targets; }
    Footfall { required: id; optional: position; optional_or_null: right; }
}

/// The list of parts is an object, with a key for each name.
fn bind_parts(owner: &mut v1::Owner, keys: &mut Keys) {
    let named_parts = owner.parts.drain(..).map(|part| (part.name.to_lowercase(), part));
    let mut parts: BTreeMap<String, v1::Part> = named_parts.collect();
    keys.optional("parts", &mut parts);
    owner.parts = parts.into_iter().map(|(name, part)| v1::Part { name, ..part }).collect();
}

/// The two corners are one key, since they come together or not at all.
fn bind_bounds(owner: &mut v1::Owner, keys: &mut Keys) {
    let mut bounds = owner.low.zip(owner.high).map(|(low, high)| [low, high]);
    keys.optional("bounds", &mut bounds);
    owner.low = bounds.map(|[low, _]| low);
    owner.high = bounds.map(|[_, high]| high);
}

/// The socket's keys lie beside the event's own.
fn bind_socket(attach: &mut v1::Attach, keys: &mut Keys) {
    let socket = attach.to.get_or_insert_default();
    keys.required("owner", &mut socket.owner);
    keys.defaulted_or_null("part", &mut socket.part);
}

/// JSON has only finite numbers. A trigger whose intensity is no number plays nothing, so it needs no line.
fn bind_intensity(trigger: &mut v1::Trigger, keys: &mut Keys) {
    if trigger.intensity.is_nan() {
        keys.write_nothing();
    }
    trigger.intensity = trigger.intensity.clamp(f32::MIN, f32::MAX);
    keys.defaulted_or_null("intensity", &mut trigger.intensity);
}
