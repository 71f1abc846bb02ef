//! Events about owners. Every instance is one.

use emberline_proto::v1;

use crate::Event;
use crate::event::{into_event, position, rotation, vector};

into_event!(Owner, Attach);

impl Event {
    /// Takes an instance off its owner. Nothing on it shows until a [`crate::Move`] gives it a position.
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
        Self(v1::Aim { id, targets: targets.into_iter().map(|target| target.0).collect() }.into())
    }

    /// A foot meets the ground at a place, or else beside the owner.
    pub fn footfall(id: u64, at: Option<[f64; 3]>, right: bool) -> Self {
        Self(v1::Footfall { id, position: at.map(position), right }.into())
    }
}

/// One end of a beam's hop.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Target(pub(crate) v1::Target);

impl Target {
    /// A point in the world.
    pub fn at(point: [f64; 3]) -> Self {
        Self(v1::Target::at(point))
    }

    /// An owner's part, or with an empty name its root, wherever that is in each tick.
    pub fn on(owner: u64, part: &str) -> Self {
        Self(v1::Target::on(owner, part))
    }

    /// A point of an owner's part.
    pub fn offset(owner: u64, part: &str, offset: [f64; 3]) -> Self {
        Self(v1::Target { position: Some(position(offset)), ..v1::Target::on(owner, part) })
    }
}

/// Describes an instance as an owner. What is not said stays as it is.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Owner(v1::Owner);

impl Owner {
    /// A new id makes an instance with no effect, which lasts until it is stopped or killed.
    pub fn new(id: u64) -> Self {
        Self(v1::Owner { id, ..v1::Owner::default() })
    }

    /// Until a new one has a position, nothing on it shows.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Owner { position: Some(position(at)), ..self.0 })
    }

    /// A quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Owner { rotation: Some(rotation(quaternion)), ..self.0 })
    }

    /// Only for a new one: from 1/64 to 64.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Owner { scale: Some(scale), ..self.0 })
    }

    /// Only for a new one: from 0 to 63. What is spawned on it takes the same.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Owner { layer: Some(layer), ..self.0 })
    }

    /// Adds or moves a named frame within its own.
    pub fn part(mut self, name: &str, offset: [f32; 3], quaternion: [f32; 4]) -> Self {
        self.0.parts.push(v1::Part {
            name: name.into(),
            position: Some(vector(offset)),
            rotation: Some(rotation(quaternion)),
        });
        self
    }

    /// The corners of its box at rest, for its shadow, its foam and its side of water.
    pub fn bounds(self, low: [f32; 3], high: [f32; 3]) -> Self {
        Self(v1::Owner { low: Some(vector(low)), high: Some(vector(high)), ..self.0 })
    }

    /// How far its transparent parts lie from its origin. Its effects draw after those.
    pub fn reach(self, metres: f32) -> Self {
        Self(v1::Owner { reach: Some(metres), ..self.0 })
    }

    /// Its footprints and foam have pools of their own.
    pub fn important(self, important: bool) -> Self {
        Self(v1::Owner { important: Some(important), ..self.0 })
    }

    /// Nothing on it shows or emits.
    pub fn hidden(self, hidden: bool) -> Self {
        Self(v1::Owner { hidden: Some(hidden), ..self.0 })
    }

    /// Views get its pose, so that a game that embeds the viewer can put its own in its place.
    pub fn hosted(self, hosted: bool) -> Self {
        Self(v1::Owner { hosted: Some(hosted), ..self.0 })
    }

    /// While it is not ready its scripts wait, and then they catch up.
    pub fn ready(self, ready: bool) -> Self {
        Self(v1::Owner { ready: Some(ready), ..self.0 })
    }
}

/// Makes an instance follow an owner. A later [`crate::Move`] changes its offset.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Attach(v1::Attach);

impl Attach {
    /// To an owner's part, or with an empty name its root.
    pub fn new(id: u64, owner: u64, part: &str) -> Self {
        Self(v1::Attach { id, to: Some(v1::Socket::new(owner, part)), ..v1::Attach::default() })
    }

    /// In the part's frame.
    pub fn position(self, offset: [f32; 3]) -> Self {
        Self(v1::Attach { position: Some(vector(offset)), ..self.0 })
    }

    /// In the part's frame: a quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Attach { rotation: Some(rotation(quaternion)), ..self.0 })
    }
}
