//! The forces and velocities that differ from particle to particle, or that change as a particle ages.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Angle, Axes, Channel};

/// This table moves particles by channels. Its axes and its centre are the emitter's as they were at each birth. For a
/// child, the centre is at its parent particle.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OverLife {
    /// The table's axes are rotated from the emitter's by these angles about X, Y and Z, applied Z first, then X, then
    /// Y.
    pub rotation: [Angle; 3],
    /// The centre of `outward`, `around`, `orbit` and `radial` is this far from the emitter, along the table's axes.
    pub centre: [f32; 3],
    /// This is an acceleration along the table's axes, in m/s².
    pub acceleration: Axes,
    /// This is an acceleration along the world's axes, in m/s², even in `local` space.
    pub world_acceleration: Axes,
    /// This is an acceleration along the particle's own velocity, in m/s².
    pub thrust: Channel,
    /// This is an acceleration away from the centre, in m/s².
    pub outward: Channel,
    /// This is an acceleration anticlockwise around `axis`, in m/s².
    pub around: Channel,
    /// This is the direction of the line through the centre that `around` circles. The default is +Y.
    pub axis: [f32; 3],
    /// The particle loses this many m/s of its speed in a second, until it rests.
    pub braking: Channel,
    /// The particle loses this many times the square of its speed in a second, as air slows a fast thing.
    pub square_drag: Channel,
    /// This slows a particle that is too fast.
    pub limit: Option<SpeedLimit>,
    /// This velocity along the table's axes, in m/s, carries the particle on top of its own.
    pub velocity: Axes,
    /// This velocity along the world's axes, in m/s, carries the particle on top of its own.
    pub world_velocity: Axes,
    /// The particle is carried anticlockwise around each axis through the centre, by these angles a second.
    pub orbit: Axes<Angle>,
    /// The particle is carried away from the centre at this many m/s. A negative speed stops at the centre.
    pub radial: Channel,
    /// This carries or steers the particle along swirls.
    pub noise: Option<Noise>,
    /// This multiplies how far the particle moves, and leaves its velocity as it is. The default is 1.
    pub pace: Channel,
}

impl Default for OverLife {
    fn default() -> Self {
        Self {
            rotation: [Angle(0.0); 3],
            centre: [0.0; 3],
            acceleration: Axes::default(),
            world_acceleration: Axes::default(),
            thrust: Channel::default(),
            outward: Channel::default(),
            around: Channel::default(),
            axis: [0.0, 1.0, 0.0],
            braking: Channel::default(),
            square_drag: Channel::default(),
            limit: None,
            velocity: Axes::default(),
            world_velocity: Axes::default(),
            orbit: Axes::default(),
            radial: Channel::default(),
            noise: None,
            pace: Channel::default(),
        }
    }
}

impl OverLife {
    /// Returns each table of three channels but `orbit`, with its key.
    pub(crate) fn vectors(&self) -> [(&'static str, &Axes); 4] {
        [
            ("acceleration", &self.acceleration),
            ("world_acceleration", &self.world_acceleration),
            ("velocity", &self.velocity),
            ("world_velocity", &self.world_velocity),
        ]
    }

    /// Returns each single channel that is not in `limit` or `noise`, with its key.
    pub(crate) fn numbers(&self) -> [(&'static str, &Channel); 7] {
        [
            ("thrust", &self.thrust),
            ("outward", &self.outward),
            ("around", &self.around),
            ("braking", &self.braking),
            ("square_drag", &self.square_drag),
            ("radial", &self.radial),
            ("pace", &self.pace),
        ]
    }

    /// Returns whether anything acts along the world's X, its Y and its Z.
    pub fn world_axes_used(&self) -> [bool; 3] {
        let accelerations = self.world_acceleration.each();
        let velocities = self.world_velocity.each();
        [0, 1, 2].map(|axis| accelerations[axis].1.is_given() || velocities[axis].1.is_given())
    }
}

/// A speed limit slows all of a particle's motion, with what carries it. A channel that is left out is no limit.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SpeedLimit {
    /// This is the most speed in any direction, in m/s.
    pub speed: Channel,
    /// These are the most speeds along the axes of `over_life`, either way, in m/s.
    pub axes: Axes,
    /// The speed above the limit halves in this many seconds. With 0, which is the default, it goes at once.
    pub half_life: f32,
}

/// Noise is a field of swirls that neither gathers particles nor thins them out.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Noise {
    /// The swirls carry the particle at about this many m/s.
    pub speed: Channel,
    /// The particle's own velocity turns this share of the way towards the swirls in each sixtieth of a second.
    pub steering: Channel,
    /// These multiply the swirls along each axis, so a 0 keeps them in a plane. Each is 1 by default.
    pub axes: [f32; 3],
    /// This is the size of the swirls, in metres. The default is 1.
    pub wavelength: f32,
    /// The swirls move by this many wavelengths a second along each axis.
    pub scroll: [f32; 3],
    /// The field has this many layers, each with swirls of half the size. The default is 1.
    pub octaves: u32,
    /// Each seed gives another pattern.
    pub seed: u32,
}

impl Default for Noise {
    fn default() -> Self {
        Self {
            speed: Channel::default(),
            steering: Channel::default(),
            axes: [1.0; 3],
            wavelength: 1.0,
            scroll: [0.0; 3],
            octaves: 1,
            seed: 0,
        }
    }
}
