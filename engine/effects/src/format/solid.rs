//! The shapes that births fill evenly, and the order in which births go round them.
//!
//! The round ones stand about the emitter's Y axis. An arc starts at +X, and goes anticlockwise as seen from above.

use std::f32::consts::TAU;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Angle;

/// A sweep says how far along an arc or a line each birth is.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sweep {
    /// This says how births move along the way.
    pub mode: SweepMode,
    /// A `loop` or a `ping_pong` covers the whole way this many times in a second. The default is 1.
    pub speed: f32,
    /// If this is not 0, births take only the multiples of this share of the way.
    pub step: f32,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { mode: SweepMode::Random, speed: 1.0, step: 0.0 }
    }
}

impl Sweep {
    /// Returns the seconds after which it is back where it began; `None` if time does not move it.
    pub fn period(&self) -> Option<f32> {
        let passes = match self.mode {
            SweepMode::Loop => 1.0,
            SweepMode::PingPong => 2.0,
            SweepMode::Random | SweepMode::Burst => return None,
        };
        (self.speed != 0.0).then(|| passes / self.speed.abs())
    }
}

/// This says how births move along an arc or a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SweepMode {
    /// Each birth is anywhere, at random. This is the default.
    #[default]
    Random,
    /// Births go from the start to the end as time passes, and then start again.
    Loop,
    /// Births go to the end and back as time passes.
    PingPong,
    /// The births that come together are spread evenly over the way.
    Burst,
}

/// Particles are born in a ball, evenly in all directions, and leave outwards.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ball {
    /// This is the ball's radius. The default is 1.
    pub radius: f32,
    /// Births fill this outer share of the radius: 0 is the surface. The default is 1.
    pub thickness: f32,
    /// If true, each distance from the centre is as likely as any other, so births crowd towards the centre.
    pub crowded: bool,
    /// If true, births take only the upper half.
    pub half: bool,
    /// Births take this much of the way round Y. The default is a whole turn.
    pub arc: Angle,
    /// This says how far round the arc each birth is.
    pub sweep: Sweep,
}

impl Default for Ball {
    fn default() -> Self {
        Self { radius: 1.0, thickness: 1.0, crowded: false, half: false, arc: Angle(TAU), sweep: Sweep::default() }
    }
}

/// Particles are born in a cylinder or, with no height, on a level disc. They leave away from its axis.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cylinder {
    /// This is the radius at the bottom. The default is 1.
    pub radius: f32,
    /// Births fill this outer share of the radius: 0 is the rim. The default is 1.
    pub thickness: f32,
    /// This is the whole height, half of which is below the emitter.
    pub height: f32,
    /// The radius at the top is smaller by this share: 1 makes a cone. Births thin out towards a narrow top.
    pub taper: f32,
    /// Births take this much of the way round Y. The default is a whole turn.
    pub arc: Angle,
    /// This says how far round the arc each birth is.
    pub sweep: Sweep,
}

impl Default for Cylinder {
    fn default() -> Self {
        Self { radius: 1.0, thickness: 1.0, height: 0.0, taper: 0.0, arc: Angle(TAU), sweep: Sweep::default() }
    }
}

/// Particles leave a level disc towards +Y, and lean outwards the more, the nearer they are to its rim.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Funnel {
    /// This is the disc's radius. The default is 1.
    pub radius: f32,
    /// Births fill this outer share of the radius: 0 is the rim. The default is 1.
    pub thickness: f32,
    /// A direction at the rim leans by this angle.
    pub angle: Angle,
    /// Each birth is moved up to this many metres along its direction, which fills the funnel.
    pub length: f32,
    /// Each direction goes this share of the way to that of a random point of the disc.
    pub stray: f32,
    /// Births take this much of the way round Y. The default is a whole turn.
    pub arc: Angle,
    /// This says how far round the arc each birth is.
    pub sweep: Sweep,
}

impl Default for Funnel {
    fn default() -> Self {
        Self {
            radius: 1.0,
            thickness: 1.0,
            angle: Angle(0.0),
            length: 0.0,
            stray: 0.0,
            arc: Angle(TAU),
            sweep: Sweep::default(),
        }
    }
}

/// Particles are born in a level ring of tube, and leave away from the middle of the tube.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Torus {
    /// The middle of the tube is this far from the centre. The default is 1.
    pub radius: f32,
    /// This is the radius of the tube. The default is 0.2.
    pub tube: f32,
    /// Births fill this outer share of the tube's radius: 0 is its surface. The default is 1.
    pub thickness: f32,
    /// Births take this much of the way round Y. The default is a whole turn.
    pub arc: Angle,
    /// This says how far round the arc each birth is.
    pub sweep: Sweep,
}

impl Default for Torus {
    fn default() -> Self {
        Self { radius: 1.0, tube: 0.2, thickness: 1.0, arc: Angle(TAU), sweep: Sweep::default() }
    }
}

/// Particles are born on the faces or the edges of a box, each as often as any other, and leave towards +Y.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Shell {
    /// This is the box's whole size on each axis. The default is 1.
    pub size: [f32; 3],
    /// On each axis, births reach this share of the way in to the centre.
    pub thickness: [f32; 3],
    /// If true, births take only the edges.
    pub edges: bool,
}

impl Default for Shell {
    fn default() -> Self {
        Self { size: [1.0; 3], thickness: [0.0; 3], edges: false }
    }
}
