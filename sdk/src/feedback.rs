//! What a stage tells its game server, beside refusals.

use std::fmt;

use emberline_proto::v1::{self, feedback::Kind};
use serde::Serialize;

/// One thing that a stage has told its game server. It displays as a line of JSON, whose `kind` names the variant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Feedback {
    /// The answer to a [`Sight`](crate::Sight).
    Sight(SightAnswer),
    /// A [`Sightline`](crate::Sightline) is new, or has crossed its threshold.
    Sightline(SightlineChange),
    /// Nothing is left of an instance that had an id.
    End(InstanceEnd),
    /// A particle whose emitter has `motion.collision.report` has hit something.
    Hit(Hit),
}

/// How much light gets along a line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SightAnswer {
    /// The tick that took the question.
    pub tick: u64,
    /// The number that [`Client::send`](crate::Client::send) returned for the question.
    pub number: u64,
    /// The id that the question was given, or 0.
    pub id: u64,
    /// The share of light that gets through, from 0 to 1.
    pub transmittance: f32,
}

/// The new state of a standing line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SightlineChange {
    /// The first tick with this state.
    pub tick: u64,
    /// The sightline's id.
    pub id: u64,
    /// The share of light that got through at that tick, from 0 to 1.
    pub transmittance: f32,
    /// Whether the line is blocked from now on.
    pub blocked: bool,
}

/// The end of an instance. One whose id a later spawn has taken ends unannounced.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InstanceEnd {
    /// The tick at which the last of it went.
    pub tick: u64,
    /// The instance's id, which is free now.
    pub id: u64,
    /// The name of its effect, which is empty for a bare owner.
    pub effect: String,
    /// Whether an event or its owner ended it, and not its own time.
    pub stopped: bool,
}

/// Where a particle has hit something, and what.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The tick of the hit.
    pub tick: u64,
    /// The id of the particle's instance or, failing that, of its owner; 0 for none.
    pub id: u64,
    /// The name of the instance's effect.
    pub effect: String,
    /// The emitter's place in its file, as "0/2" for the third child of the first.
    pub emitter: String,
    /// The point of the surface, in the world.
    pub position: [f64; 3],
    /// The unit vector out of the surface.
    pub normal: [f32; 3],
    /// The particle's speed before the hit, in metres a second.
    pub speed: f32,
    /// What kind of thing it has hit.
    pub surface: Surface,
    /// The id of that thing, if this sender made it; otherwise 0.
    pub surface_id: u64,
}

/// What a particle can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Surface {
    /// The level ground.
    Ground,
    /// A [`Terrain`](crate::Terrain).
    Terrain,
    /// A [`Collider`](crate::Collider).
    Collider,
    /// A solid [`Model`](crate::Model).
    Model,
}

impl Feedback {
    /// Returns `None` for a kind that only a newer daemon has.
    pub(crate) fn from_message(v1::Feedback { tick, kind }: v1::Feedback) -> Option<Self> {
        Some(match kind? {
            Kind::Sight(v1::SightAnswer { id, number, transmittance }) => {
                Self::Sight(SightAnswer { tick, number, id, transmittance })
            }
            Kind::Sightline(v1::SightlineChange { id, transmittance, blocked }) => {
                Self::Sightline(SightlineChange { tick, id, transmittance, blocked })
            }
            Kind::End(v1::InstanceEnd { id, effect, stopped }) => Self::End(InstanceEnd { tick, id, effect, stopped }),
            Kind::Hit(hit) => Self::Hit(Hit::from_message(tick, hit)),
        })
    }
}

impl Hit {
    fn from_message(tick: u64, hit: v1::Hit) -> Self {
        let surface = match hit.surface() {
            v1::hit::Surface::Unspecified => Surface::Ground,
            v1::hit::Surface::Terrain => Surface::Terrain,
            v1::hit::Surface::Collider => Surface::Collider,
            v1::hit::Surface::Model => Surface::Model,
        };
        let v1::Hit { id, effect, emitter, speed, surface_id, .. } = hit;
        let position = hit.position.map_or([0.0; 3], |v1::Position { x, y, z }| [x, y, z]);
        let normal = hit.normal.map_or([0.0; 3], |v1::Vector { x, y, z }| [x, y, z]);
        Self { tick, id, effect, emitter, position, normal, speed, surface, surface_id }
    }
}

impl fmt::Display for Feedback {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
