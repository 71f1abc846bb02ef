//! The forces on a particle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::OverLife;

/// This table says how forces move particles. Its directions are the world's, or the emitter's in `local` space.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Motion {
    /// This is the downward acceleration, in m/s². Particles rise if it is negative.
    pub gravity: f32,
    /// This is any other steady acceleration, in m/s².
    pub acceleration: [f32; 3],
    /// A particle loses this fraction of its velocity in a second.
    pub drag: f32,
    /// This is the acceleration for each m/s of the stage's wind. If it equals `drag`, particles end up at the wind's
    /// speed.
    pub wind: f32,
    /// This is an acceleration towards the emitter, the same at any distance. It repels if it is negative.
    pub attraction: f32,
    /// This is the acceleration towards the emitter for each metre from it, on each axis.
    pub spring: [f32; 3],
    /// This adds a smooth swirling field.
    pub turbulence: Option<Turbulence>,
    /// This adds forces and velocities that are random, or that change over the life.
    pub over_life: Option<Box<OverLife>>,
    /// This makes particles meet the stage's ground, terrain and colliders.
    pub collision: Option<Collision>,
    /// If true, particles die once they move away from the emitter, which suits streams that flow inward.
    pub die_past_emitter: bool,
    /// Particles die when they are in this region.
    pub die_inside: Option<Region>,
    /// Particles die when they are not in this region.
    pub die_outside: Option<Region>,
    /// Particles follow a part of the emitter's movement that depends on its speed. This is only for a root in `world`
    /// space.
    pub follow: Option<Follow>,
}

/// A region is a part of the space around a tree's root emitter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Region {
    /// The region is a box along the axes.
    Box {
        /// This is the box's centre.
        centre: [f32; 3],
        /// This is half the box's size on each axis.
        half_size: [f32; 3],
    },
    /// The region is a ball.
    Sphere {
        /// This is the ball's centre.
        centre: [f32; 3],
        /// This is the ball's radius.
        radius: f32,
    },
    /// The region is all that lies on one side of a plane.
    Beyond {
        /// The region lies in this direction from the plane.
        direction: [f32; 3],
        /// The plane is this many times the direction from the emitter.
        distance: f32,
    },
}

/// Turbulence is a smooth swirling field of acceleration.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Turbulence {
    /// This is the peak acceleration on each axis, in m/s². The default is 1.
    pub strength: f32,
    /// This is the size of the swirls, in metres. The default is 1.
    pub wavelength: f32,
    /// The field goes through its changes this many times a second. The default is 0, which keeps it still.
    pub frequency: f32,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { strength: 1.0, wavelength: 1.0, frequency: 0.0 }
    }
}

/// This says what happens when a particle meets the ground or a collider.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Collision {
    /// The particle keeps this fraction of its speed into the ground. The default is 0.5.
    pub bounce: f32,
    /// The particle keeps this fraction of its speed along the ground. The default is 0.8.
    pub slide: f32,
    /// If true, the particle dies instead of bouncing.
    pub die: bool,
    /// If true, the game server that spawned the effect hears of each hit.
    pub report: bool,
}

impl Default for Collision {
    fn default() -> Self {
        Self { bounce: 0.5, slide: 0.8, die: false, report: false }
    }
}

/// These two points give a straight line from the emitter's speed to the fraction of its movement that particles
/// follow. The fraction is kept within 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Follow {
    /// These are two speeds of the emitter, in m/s.
    pub speeds: [f32; 2],
    /// Particles follow these fractions of the emitter's movement at the two speeds.
    pub fractions: [f32; 2],
}
