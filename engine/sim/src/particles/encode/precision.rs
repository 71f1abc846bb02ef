//! How finely a node's numbers must be sent for the error bound to hold.
//!
//! The position has the whole tolerance. Size, orientation and the tail share it once more: each gets a part, turned
//! into its own units by the furthest that it can move a corner. Colour has 2/255.

use emberline_effects::format::{EffectFile, Emitter, Space};

/// How far a decoded position may be off on each axis, in metres, unless the effect's file says otherwise.
pub(crate) const TOLERANCE_DEFAULT: f32 = 0.008;
/// Below this size the default tolerance shrinks in proportion, down to a quarter.
const SMALL_SIZE: f32 = 0.05;

/// How many steps a decoded track may be off. Rounding an end takes half a step, and the rest is left for the curve.
/// Finer steps cost bits in every term, and coarser ones shorten segments.
pub(super) const LIMIT_STEPS: f32 = 1.25;
/// No track is further from 0 than this many steps, up to which `f32` holds the error bound.
pub(super) const TRACK_STEPS_MAX: f32 = (1 << 19) as f32;
/// The share of a track's error that its steps take. The rest covers `f32` rounding.
const TRACK_SHARE: f32 = 0.94;

/// Returns the step of a track that may be off by `error`.
pub(super) fn track_step(error: f32) -> f32 {
    TRACK_SHARE * error / LIMIT_STEPS
}

/// Instances whose scale is at most this power of two, and over half of it, share steps fine enough for all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScaleClass {
    exponent: i32,
}

impl ScaleClass {
    pub(crate) fn of(scale: f32) -> Self {
        // The mantissa is from a half up to 1, and is a half for a power of two.
        let (mantissa, exponent) = libm::frexpf(scale);
        Self { exponent: exponent - i32::from(mantissa == 0.5) }
    }

    pub(crate) fn largest(self) -> f32 {
        libm::ldexpf(1.0, self.exponent)
    }
}

/// The error bound of one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    /// How far a decoded position may be off on each of the world's axes, in metres.
    pub(crate) tolerance: f32,
    /// The error on each of the buffer's axes, in its units, that keeps a vector within that on each of the world's.
    pub(super) vector_error: f32,
    pub(super) class: ScaleClass,
}

impl Precision {
    pub(crate) fn new(file: &EffectFile, emitter: &Emitter, space: Space, class: ScaleClass) -> Self {
        let smallest = if emitter.draw.is_visible() { emitter.birth.size.bounds(file)[0] } else { SMALL_SIZE };
        let tolerance = file.tolerance.unwrap_or(TOLERANCE_DEFAULT * (smallest / SMALL_SIZE).clamp(0.25, 1.0));
        // What is held back covers the quantised pose. A turn can bring the errors of three axes onto one.
        let share = match space {
            Space::World => 1.0,
            Space::Anchored => 0.957,
            Space::Local => 0.85 / 3_f32.sqrt(),
        };
        Self { tolerance, vector_error: tolerance * share / class.largest(), class }
    }

    /// Returns how far from its buffer's origin a track can carry a position.
    pub(crate) fn reach(&self) -> f32 {
        TRACK_STEPS_MAX * track_step(self.vector_error)
    }
}
