//! Short ways to build the commonest events.

use glam::{DVec3, Vec3};

use crate::v1::{CloseStage, Event, Ground, Kill, Move, SetParameter, Spawn, Stop, Wind, event::Kind};

macro_rules! into_event {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Event {
            fn from(event: $kind) -> Self {
                Self { kind: Some(Kind::$kind(event)) }
            }
        }
    )*};
}

into_event!(Spawn, Move, SetParameter, Stop, Kill, Wind, Ground, CloseStage);

impl Spawn {
    /// Plays `effect` at `position`, with every other field at its default.
    pub fn new(id: u64, effect: &str, position: impl Into<DVec3>) -> Self {
        Self { id, effect: effect.into(), position: Some(position.into().into()), ..Self::default() }
    }
}

impl Move {
    /// Moves to `position` and rests there.
    pub fn to(id: u64, position: impl Into<DVec3>) -> Self {
        Self { id, position: Some(position.into().into()), ..Self::default() }
    }
}

impl Wind {
    /// A wind of this velocity.
    pub fn new(velocity: impl Into<Vec3>) -> Self {
        Self { velocity: Some(velocity.into().into()) }
    }
}
