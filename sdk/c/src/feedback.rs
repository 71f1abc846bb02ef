//! Feedback, as C takes it.

use std::ffi::c_char;

use emberline_sdk::{Feedback, Surface};

use crate::result::lend_feedback_text;

/// What an item of feedback is about.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmberlineFeedbackKind {
    /// Only its `json` describes it.
    Other = 0,
    /// It answers a `sight` event.
    Sight = 1,
    /// A sightline is new, or has crossed its threshold.
    Sightline = 2,
    /// Nothing is left of an instance.
    End = 3,
    /// A particle has hit something.
    Hit = 4,
}

/// What a particle has hit.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmberlineSurface {
    /// The item is no hit, or only its `json` says what of.
    Other = 0,
    /// The level ground.
    Ground = 1,
    /// A terrain.
    Terrain = 2,
    /// A collider.
    Collider = 3,
    /// A solid model.
    Model = 4,
}

/// One thing that a stage has told its game server. A field that its kind does not have is zero, or an empty string.
/// Its strings last until this thread takes another item.
#[repr(C)]
pub struct EmberlineFeedback {
    /// What it is about.
    pub kind: EmberlineFeedbackKind,
    /// The tick that it is about.
    pub tick: u64,
    /// The id of the question, of the sightline, or of the instance.
    pub id: u64,
    /// For sight, the number that the event's call gave.
    pub number: u64,
    /// For sight and for a sightline, the share of light that gets through, from 0 to 1.
    pub transmittance: f32,
    /// For a sightline, whether it is blocked from now on.
    pub blocked: bool,
    /// For an end, whether an event or the instance's owner caused it.
    pub stopped: bool,
    /// For a hit, the point of the surface.
    pub position: [f64; 3],
    /// For a hit, the unit vector out of the surface.
    pub normal: [f32; 3],
    /// For a hit, the particle's speed before it.
    pub speed: f32,
    /// For a hit, what kind of thing was hit.
    pub surface: EmberlineSurface,
    /// For a hit, the id of that thing, if this sender made it.
    pub surface_id: u64,
    /// For an end and for a hit, the name of the instance's effect.
    pub effect: *const c_char,
    /// For a hit, the emitter's place in its file, as "0/2".
    pub emitter: *const c_char,
    /// The whole item as JSON, just as `emberline send` prints it.
    pub json: *const c_char,
}

impl EmberlineFeedback {
    /// Converts an item. This ends the life of the previous item's strings on this thread.
    pub(crate) fn lend(feedback: &Feedback) -> Self {
        let (effect, emitter) = match feedback {
            Feedback::End(end) => (end.effect.as_str(), ""),
            Feedback::Hit(hit) => (hit.effect.as_str(), hit.emitter.as_str()),
            _ => ("", ""),
        };
        let [effect, emitter, json] = lend_feedback_text([effect, emitter, &feedback.to_string()]);
        let blank = Self {
            kind: EmberlineFeedbackKind::Other,
            tick: 0,
            id: 0,
            number: 0,
            transmittance: 0.0,
            blocked: false,
            stopped: false,
            position: [0.0; 3],
            normal: [0.0; 3],
            speed: 0.0,
            surface: EmberlineSurface::Other,
            surface_id: 0,
            effect,
            emitter,
            json,
        };

        match *feedback {
            Feedback::Sight(emberline_sdk::SightAnswer { tick, id, number, transmittance, .. }) => {
                Self { kind: EmberlineFeedbackKind::Sight, tick, id, number, transmittance, ..blank }
            }
            Feedback::Sightline(emberline_sdk::SightlineChange { tick, id, transmittance, blocked, .. }) => {
                Self { kind: EmberlineFeedbackKind::Sightline, tick, id, transmittance, blocked, ..blank }
            }
            Feedback::End(emberline_sdk::InstanceEnd { tick, id, stopped, .. }) => {
                Self { kind: EmberlineFeedbackKind::End, tick, id, stopped, ..blank }
            }
            Feedback::Hit(emberline_sdk::Hit { tick, id, position, normal, speed, surface, surface_id, .. }) => {
                let surface = surface.into();
                Self {
                    kind: EmberlineFeedbackKind::Hit,
                    tick,
                    id,
                    position,
                    normal,
                    speed,
                    surface,
                    surface_id,
                    ..blank
                }
            }
            _ => blank,
        }
    }
}

impl From<Surface> for EmberlineSurface {
    fn from(surface: Surface) -> Self {
        match surface {
            Surface::Ground => Self::Ground,
            Surface::Terrain => Self::Terrain,
            Surface::Collider => Self::Collider,
            Surface::Model => Self::Model,
            _ => Self::Other,
        }
    }
}
