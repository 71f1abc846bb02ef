//! Short ways to build the commonest events. A new kind of event needs none.

use glam::{DVec3, Vec3};

use crate::v1::{Animate, Ground, Model, Move, Owner, Position, Socket, Spawn, Target, Vector, Wind};

fn position_field(position: impl Into<DVec3>) -> Option<Position> {
    Some(Position::from(position.into()))
}

impl Spawn {
    /// A spawn of `effect` at `position`, with every other field at its default.
    pub fn new(id: u64, effect: &str, position: impl Into<DVec3>) -> Self {
        Self { id, effect: effect.into(), position: position_field(position), ..Self::default() }
    }
}

impl Move {
    /// A move to `position`, where the instance then rests.
    pub fn to(id: u64, position: impl Into<DVec3>) -> Self {
        Self { id, position: position_field(position), ..Self::default() }
    }
}

impl Owner {
    /// An owner at `position`, with nothing else said of it.
    pub fn at(id: u64, position: impl Into<DVec3>) -> Self {
        Self { id, position: position_field(position), ..Self::default() }
    }
}

impl Socket {
    /// The socket of an owner's part or, with an empty name, of its root.
    pub fn new(owner: u64, part: &str) -> Self {
        Self { owner, part: part.into() }
    }
}

impl Target {
    /// A target at a point in the world.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { socket: None, position: position_field(position) }
    }

    /// A target on an owner's part or, with an empty name, on its root.
    pub fn on(owner: u64, part: &str) -> Self {
        Self { socket: Some(Socket::new(owner, part)), position: None }
    }
}

impl Model {
    /// The model that the library has under the name `url`, at `position`.
    pub fn at(id: u64, url: &str, position: impl Into<DVec3>) -> Self {
        Self { id, url: url.into(), position: position_field(position), ..Self::default() }
    }
}

impl Animate {
    /// An event that loops a clip from its start.
    pub fn new(id: u64, clip: &str) -> Self {
        Self { id, clip: clip.into(), ..Self::default() }
    }
}

impl Ground {
    /// Hard level ground at this height, or no ground.
    pub fn at(height: Option<f64>) -> Self {
        Self { height, soft: false }
    }
}

impl Wind {
    /// A wind of this velocity, in metres a second.
    pub fn new(velocity: impl Into<Vec3>) -> Self {
        Self { velocity: Some(Vector::from(velocity.into())) }
    }
}
