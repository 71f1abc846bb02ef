//! The forces on a particle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How particles move. Directions are the world's, or the emitter's in `local` space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Motion {
    /// Downward acceleration, in m/s². Negative rises.
    pub gravity: f32,
    /// Any other steady acceleration.
    pub acceleration: [f32; 3],
    /// The fraction of its velocity that a particle loses a second.
    pub drag: f32,
    /// Acceleration for each m/s of the stage's wind. Equal to `drag`, particles end up at the wind's speed.
    pub wind: f32,
    /// Acceleration towards the emitter, the same at any distance. Negative repels.
    pub attraction: f32,
    /// Acceleration towards the emitter for each metre from it, on each axis.
    pub spring: [f32; 3],
    /// A smooth swirling field.
    pub turbulence: Option<Turbulence>,
    /// Meets the stage's ground, terrain and colliders. Only in `world` space.
    pub collision: Option<Collision>,
    /// Particles die once they move away from the emitter, for streams that flow inward.
    pub die_past_emitter: bool,
    /// Particles follow a part of the emitter's movement that depends on its speed. Only for a root in `world` space.
    pub follow: Option<Follow>,
}

/// A smooth swirling field.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Turbulence {
    /// The peak acceleration on each axis, in m/s². The default is 1.
    pub strength: f32,
    /// The size of its swirls, in metres. The default is 1.
    pub wavelength: f32,
    /// How many times a second the field goes through its changes. The default is 0: still.
    pub frequency: f32,
}

impl Default for Turbulence {
    fn default() -> Self {
        Self { strength: 1.0, wavelength: 1.0, frequency: 0.0 }
    }
}

/// What happens at the ground, or at a collider.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Collision {
    /// The fraction of its speed into the ground that a particle keeps. The default is 0.5.
    pub bounce: f32,
    /// The fraction of its speed along the ground that it keeps. The default is 0.8.
    pub slide: f32,
    /// It dies instead.
    pub die: bool,
}

impl Default for Collision {
    fn default() -> Self {
        Self { bounce: 0.5, slide: 0.8, die: false }
    }
}

/// Two points of a straight line from the emitter's speed to the fraction followed, which is kept within 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Follow {
    /// Two speeds, in m/s.
    pub speeds: [f32; 2],
    /// The fraction followed at each.
    pub fractions: [f32; 2],
}
