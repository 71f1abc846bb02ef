//! Events, built by methods so that later releases can add to them.

use emberline_proto::v1;

use crate::Target;

/// Lets each builder be sent as it is.
macro_rules! into_event {
    ($($builder:ident),*) => {$(
        impl From<$builder> for crate::Event {
            fn from(builder: $builder) -> Self {
                Self(builder.0.into())
            }
        }
    )*};
}
pub(crate) use into_event;

into_event!(Spawn, Move);

/// One thing that a game server says. The daemon checks it, and applies it whole or refuses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Event(pub(crate) v1::Event);

impl Event {
    /// Changes a parameter of a playing instance. Every effect has `opacity` and `density`.
    pub fn set_parameter(id: u64, name: &str, value: f32) -> Self {
        Self(v1::SetParameter { id, name: name.into(), value }.into())
    }

    /// Ends the births and scripts of an instance, and of the effects on it. Its particles finish, and it goes with the last.
    pub fn stop(id: u64) -> Self {
        Self(v1::Stop { id }.into())
    }

    /// Removes an instance and its particles at once. Each effect on it drains or is freed.
    pub fn kill(id: u64) -> Self {
        Self(v1::Kill { id }.into())
    }

    /// Has emitters that are in no view's range and layers freeze or, if they are finite, only keep time.
    pub fn sleep_out_of_view(sleep: bool) -> Self {
        Self(v1::Rules { sleep_out_of_view: Some(sleep), sky_scripts: None }.into())
    }

    /// Names this moment in the stage's recording, with 1 to 128 bytes of any text.
    pub fn marker(label: &str) -> Self {
        Self(v1::Marker { label: label.into() }.into())
    }

    /// Starts or stops recording the stage. It is refused if the daemon has no folder for recordings.
    pub fn record(on: bool) -> Self {
        Self(v1::Record { on }.into())
    }

    /// Stops every instance of this sender's name and, with `features`, removes its terrains, waters, colliders and interiors.
    pub fn clear(features: bool) -> Self {
        Self(v1::Clear { features }.into())
    }

    /// Closes the stage and tells its viewers.
    pub fn close_stage() -> Self {
        Self(v1::CloseStage {}.into())
    }
}

/// For Emberline's own crates, which hold messages already.
#[doc(hidden)]
impl From<v1::Event> for Event {
    fn from(event: v1::Event) -> Self {
        Self(event)
    }
}

#[doc(hidden)]
impl From<Event> for v1::Event {
    fn from(event: Event) -> Self {
        event.0
    }
}

pub(crate) fn position([x, y, z]: [f64; 3]) -> v1::Position {
    v1::Position { x, y, z }
}

pub(crate) fn rotation([x, y, z, w]: [f32; 4]) -> v1::Rotation {
    v1::Rotation { x, y, z, w }
}

pub(crate) fn vector([x, y, z]: [f32; 3]) -> v1::Vector {
    v1::Vector { x, y, z }
}

/// Starts an instance of an effect.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Spawn(v1::Spawn);

impl Spawn {
    /// An anonymous instance at the world's origin, which no later event can address.
    pub fn new(effect: &str) -> Self {
        Self(v1::Spawn { effect: effect.into(), ..v1::Spawn::default() })
    }

    /// Names it for later events; 0 is anonymous. An instance that has the id already loses it: its endless emitters
    /// stop, and the rest play out.
    pub fn id(self, id: u64) -> Self {
        Self(v1::Spawn { id, ..self.0 })
    }

    /// Where it starts.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Spawn { position: Some(position(at)), ..self.0 })
    }

    /// A quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Spawn { rotation: Some(rotation(quaternion)), ..self.0 })
    }

    /// It keeps this velocity until it is next moved.
    pub fn velocity(self, velocity: [f32; 3]) -> Self {
        Self(v1::Spawn { velocity: Some(vector(velocity)), ..self.0 })
    }

    /// From 1/64 to 64, for its whole life.
    pub fn scale(self, scale: f32) -> Self {
        Self(v1::Spawn { scale: Some(scale), ..self.0 })
    }

    /// Instances with the same seed play alike.
    pub fn seed(self, seed: u64) -> Self {
        Self(v1::Spawn { seed: Some(seed), ..self.0 })
    }

    /// From 0 to 63, for its whole life. Every view sees layer 0.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Spawn { layer: Some(layer), ..self.0 })
    }

    /// What has the lowest goes first, from a stage over its particle budget and from a view on a thin link. The default is
    /// its owner's, or 0.
    pub fn priority(self, priority: i32) -> Self {
        Self(v1::Spawn { priority: Some(priority), ..self.0 })
    }

    /// It follows an owner's part, or with an empty name its root. Its position and rotation are then in that frame.
    pub fn attach(self, owner: u64, part: &str) -> Self {
        Self(v1::Spawn { attach: Some(v1::Socket::new(owner, part)), ..self.0 })
    }

    /// Adds to what its beams link.
    pub fn target(mut self, target: Target) -> Self {
        self.0.targets.push(target.0);
        self
    }

    /// Gives one of the effect's parameters.
    pub fn parameter(mut self, name: &str, value: f32) -> Self {
        self.0.parameters.push(v1::Parameter { name: name.into(), value });
        self
    }
}

/// Moves an instance. The next tick's births spread along the way.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Move(v1::Move);

impl Move {
    /// By itself, this brings the instance to rest where it is.
    pub fn new(id: u64) -> Self {
        Self(v1::Move { id, ..v1::Move::default() })
    }

    /// Where it is now.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Move { position: Some(position(at)), ..self.0 })
    }

    /// A quaternion, as x, y, z and w.
    pub fn rotation(self, quaternion: [f32; 4]) -> Self {
        Self(v1::Move { rotation: Some(rotation(quaternion)), ..self.0 })
    }

    /// It keeps this velocity until it is next moved, so moves may come less often than the stage ticks.
    pub fn velocity(self, velocity: [f32; 3]) -> Self {
        Self(v1::Move { velocity: Some(vector(velocity)), ..self.0 })
    }

    /// Makes it a jump that leaves no trail.
    pub fn teleport(self) -> Self {
        Self(v1::Move { teleport: true, ..self.0 })
    }
}
