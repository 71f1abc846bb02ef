//! Short ways to build the commonest events.

use glam::{DVec3, Vec3};

use crate::v1::event::Kind;
use crate::v1::*;

macro_rules! into_event {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Event {
            fn from(event: $kind) -> Self {
                Self { kind: Some(Kind::$kind(event.into())) }
            }
        }
    )*};
}

into_event!(Spawn, Move, SetParameter, Stop, Kill, Clear, CloseStage, Rules, Watchers, Budget, Marker, Record);
into_event!(Owner, Attach, Detach, Play, Trigger, Aim, Footfall, Batch, Model, Animate, SkyObject);
into_event!(Wind, Ground, Terrain, Water, Collider, Interior, Remove, SetLight, Fog, Weather, TimeOfDay);

impl Owner {
    /// An owner at `position`, with nothing else said of it.
    pub fn at(id: u64, position: impl Into<DVec3>) -> Self {
        Self { id, position: Some(position.into().into()), ..Self::default() }
    }
}

impl Model {
    /// The model of this name, at `position`.
    pub fn at(id: u64, url: &str, position: impl Into<DVec3>) -> Self {
        Self { id, url: url.into(), position: Some(position.into().into()), ..Self::default() }
    }
}

impl Animate {
    /// Loops a clip from its start.
    pub fn new(id: u64, clip: &str) -> Self {
        Self { id, clip: clip.into(), ..Self::default() }
    }
}

impl Socket {
    /// An owner's part, or with an empty name its root.
    pub fn new(owner: u64, part: &str) -> Self {
        Self { owner, part: part.into() }
    }
}

impl Target {
    /// A point in the world.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { socket: None, position: Some(position.into().into()) }
    }

    /// An owner's part, or with an empty name its root.
    pub fn on(owner: u64, part: &str) -> Self {
        Self { socket: Some(Socket::new(owner, part)), position: None }
    }
}

impl Ground {
    /// Hard level ground at this height, or none.
    pub fn at(height: Option<f64>) -> Self {
        Self { height, soft: false }
    }
}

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

impl Event {
    /// Its kind, as JSON lines name it, and the id that it is about: 0 for none.
    pub fn subject(&self) -> (&'static str, u64) {
        macro_rules! subjects {
            ($($with:ident $with_name:literal),*; $($without:ident $name:literal),*) => {
                match &self.kind {
                    $(Some(Kind::$with(event)) => ($with_name, event.id),)*
                    $(Some(Kind::$without(_)) => ($name, 0),)*
                    None => ("unknown", 0),
                }
            };
        }
        subjects!(
            Spawn "spawn", Move "move", SetParameter "set_parameter", Stop "stop", Kill "kill", Owner "owner",
            Attach "attach", Detach "detach", Play "play", Trigger "trigger", Aim "aim", Footfall "footfall",
            Batch "batch", Terrain "terrain", Water "water", Collider "collider", Interior "interior",
            Remove "remove", Model "model", Animate "animate", SkyObject "sky_object";
            Wind "wind", Ground "ground", CloseStage "close_stage", SetLight "light", Fog "fog", Weather "weather",
            TimeOfDay "time_of_day", Rules "rules", Watchers "watchers", Marker "marker", Record "record", Clear "clear",
            Budget "budget"
        )
    }
}
