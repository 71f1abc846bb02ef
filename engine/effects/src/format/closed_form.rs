//! Motions that are a formula of age.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Range;

/// A closed form is a motion that is a formula of age, and not of forces: a particle is at its birthplace, plus
/// `offset`, plus `D(t)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ClosedForm {
    /// This chooses the formula for `D(t)`.
    #[serde(rename = "type")]
    pub kind: Formula,
    /// This is the formula's first vector.
    pub a: Scaled,
    /// This is the formula's second vector.
    pub b: Scaled,
    /// This is the formula's third vector.
    pub c: Scaled,
    /// The particle is moved from its birthplace by this random offset.
    pub offset: Offset,
    /// The life varies by up to this many seconds either way.
    pub life_spread: f32,
    /// This multiplies the particle's size, and is kept within 0.1 to 10.
    pub scale: Option<Ramp>,
    /// This multiplies the particle's alpha, and is kept within 0 to 1.
    pub opacity: Option<Ramp>,
}

/// A formula gives the displacement `D(t)` at the age `t`. The vectors that it calls local, and the offset, are rotated
/// as the emitter was at the birth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    /// The particle does not move. This is the default.
    #[default]
    Still,
    /// The particle moves by `a·t`, with `a` local.
    LocalVelocity,
    /// The particle moves along the arc `a·t + b·t²/2`, with `a` local.
    Arc,
    /// The particle moves along an arc that is rotated by the rotation vector `c·t`, with `a` local.
    SpinningArc,
    /// The particle moves by `a·t + (c.x·cos(b.x·t), c.y·cos(b.y·t), −c.z·sin(b.z·t))`, with `a` local.
    Swarm,
    /// The particle moves by `(a.x·N + a.y·up)·t + b·t²`, where `N` is a random direction stretched by `c`.
    Explode,
    /// The particle moves by `O·cos(a.x·t) + b·t²`, where `O` is the offset, first multiplied by `c` on each axis.
    Implode,
    /// The particle moves along an arc, with `a` and `b` local.
    LocalArc,
    /// The particle moves along a spinning arc, with `a`, `b` and `c` local.
    LocalSpinningArc,
    /// The particle moves along an arc in the world's axes.
    WorldArc,
    /// The particle moves along a spinning arc in the world's axes.
    WorldSpinningArc,
    /// The particle moves by `a·t`, in the world's axes.
    WorldVelocity,
}

/// This is a vector whose length may be random.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Scaled {
    /// This is the vector before it is scaled. The default is zero.
    pub vector: [f32; 3],
    /// This multiplies the vector. The default is 1.
    pub scale: Range,
}

impl Default for Scaled {
    fn default() -> Self {
        Self { vector: [0.0; 3], scale: Range::fixed(1.0) }
    }
}

/// An offset goes in a random direction at right angles to an axis.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Offset {
    /// The offset is at right angles to this axis. The default is +Y, and zero allows any direction.
    pub axis: [f32; 3],
    /// This is the offset's length, in metres.
    pub length: Range,
}

impl Default for Offset {
    fn default() -> Self {
        Self { axis: [0.0, 1.0, 0.0], length: Range::default() }
    }
}

/// A ramp is a number that goes straight from its value at birth to its value at death.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ramp {
    /// This is the value at birth. The default is 1.
    pub start: f32,
    /// This is the value at death. The default is 1.
    pub end: f32,
    /// The start and the end each vary by up to this much either way.
    pub spread: f32,
}

impl Default for Ramp {
    fn default() -> Self {
        Self { start: 1.0, end: 1.0, spread: 0.0 }
    }
}
