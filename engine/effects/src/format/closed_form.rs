//! Motions that are a formula of age.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Range;

/// A motion that is a formula of age, in place of forces: a particle is at its birth place, plus `offset`, plus `D(t)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClosedForm {
    /// The formula for `D(t)`.
    #[serde(rename = "type")]
    pub kind: Formula,
    /// The formula's first vector.
    pub a: Scaled,
    /// Its second.
    pub b: Scaled,
    /// Its third.
    pub c: Scaled,
    /// A random offset from the birth place.
    pub offset: Offset,
    /// Varies the life by up to this many seconds either way.
    pub life_spread: f32,
    /// Multiplies the size, kept within 0.1 to 10.
    pub scale: Option<Ramp>,
    /// Multiplies alpha, kept within 0 to 1.
    pub opacity: Option<Ramp>,
}

/// `D(t)`. The vectors named as local, and the offset, are turned by the emitter's rotation at the birth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    /// 0
    #[default]
    Still,
    /// `a·t`, with `a` local.
    LocalVelocity,
    /// `a·t + b·t²/2`, with `a` local.
    Arc,
    /// An arc turned by the rotation vector `c·t`, with `a` local.
    SpinningArc,
    /// `a·t + (c.x·cos(b.x·t), c.y·cos(b.y·t), −c.z·sin(b.z·t))`, with `a` local.
    Swarm,
    /// `(a.x·N + a.y·up)·t + b·t²`, with `N` a random direction stretched by `c`.
    Explode,
    /// `O·cos(a.x·t) + b·t²`, with `O` the offset, which is first multiplied by `c` on each axis.
    Implode,
    /// An arc, with `a` and `b` local.
    LocalArc,
    /// A spinning arc, with `a`, `b` and `c` local.
    LocalSpinningArc,
    /// An arc in the world's axes.
    WorldArc,
    /// A spinning arc in the world's axes.
    WorldSpinningArc,
    /// `a·t`, in the world's axes.
    WorldVelocity,
}

/// A vector of random length.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scaled {
    /// The default is zero.
    pub vector: [f32; 3],
    /// Multiplies it. The default is 1.
    pub scale: Range,
}

impl Default for Scaled {
    fn default() -> Self {
        Self { vector: [0.0; 3], scale: Range::fixed(1.0) }
    }
}

/// A random direction at right angles to an axis.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Offset {
    /// The default is +Y. Zero allows any direction.
    pub axis: [f32; 3],
    /// In metres.
    pub length: Range,
}

impl Default for Offset {
    fn default() -> Self {
        Self { axis: [0.0, 1.0, 0.0], length: Range::default() }
    }
}

/// A number that goes straight from its value at birth to its value at death.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ramp {
    /// The default is 1.
    pub start: f32,
    /// The default is 1.
    pub end: f32,
    /// Varies each of the two by up to this either way.
    pub spread: f32,
}

impl Default for Ramp {
    fn default() -> Self {
        Self { start: 1.0, end: 1.0, spread: 0.0 }
    }
}
