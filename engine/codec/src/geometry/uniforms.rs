//! The numbers that apply to all rows of a source of retained geometry.
//!
//! A drawable that its game fades changes only these, so its rows cost nothing.

use std::ops::Range;

use glam::{DVec2, Vec4};

use super::form::ROW_VALUE_MAX;
use crate::bits::{BitReader, BitWriter};
use crate::error::{DecodeError, require};
use crate::look::TintInputs;

/// The indices of the tint's red, green, blue and alpha.
const TINT: Range<usize> = 0..4;
/// The index of the life.
const LIFE: usize = 4;
/// The indices of the x and z of the projector's centre.
const CENTRE: Range<usize> = 5..7;
/// The indices of the x and z of the projector's `u` axis.
const U_AXIS: Range<usize> = 7..9;
/// The indices of the x and z of the projector's `v` axis.
const V_AXIS: Range<usize> = 9..11;
/// The index of the projector's growth.
const GROWTH: usize = 11;
/// The index of the gain of the tint curves. A look with those has no projector, so they take its place.
const GAIN: usize = CENTRE.start;
/// The index of the phase of the tint curves.
const PHASE: usize = GAIN + 1;
/// The number of uniforms.
const COUNT: usize = 12;

/// The steps in a channel of the tint that is 1.
const TINT_STEPS: f32 = 1023.0;
/// The steps in one metre of a projector's centre.
const CENTRE_STEPS: f64 = (1 << 14) as f64;
/// The steps in one unit of a projector's axes.
const AXIS_STEPS: f64 = (1 << 20) as f64;
/// The steps in one unit of a projector's growth.
const GROWTH_STEPS: f64 = (1 << 16) as f64;
/// The steps in a gain of 1, and in one second of a phase.
const TINT_INPUT_STEPS: f64 = (1 << 24) as f64;

/// Maps the world, seen from above, to a texture. Its vectors are (x, z).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Projector {
    /// Where the middle of the texture lies, relative to the source's origin.
    pub centre: DVec2,
    /// The change in the texture's `u` for each metre from the centre.
    pub u: DVec2,
    /// The change in the texture's `v` for each metre from the centre.
    pub v: DVec2,
    /// The texture is `1 + growth·age` times as large, with the age in seconds.
    pub growth: f64,
}

impl Projector {
    /// The texture coordinates of a point of (x, z), before any growth. The centre is the middle of the texture.
    pub fn uv(&self, point: DVec2) -> DVec2 {
        let from_centre = point - self.centre;
        0.5 + DVec2::new(from_centre.dot(self.u), from_centre.dot(self.v))
    }
}

/// The tint, the life and the projector of a source of retained geometry, as integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceUniforms([i64; COUNT]);

impl SourceUniforms {
    /// The nearest uniforms that a block can carry. `life` is in subticks, and is 0 for a source that does not age.
    pub fn new(tint: Vec4, life: u32, projector: Projector) -> Self {
        let tint_steps = tint.to_array().map(|channel| f64::from((channel.clamp(0.0, 1.0) * TINT_STEPS).round()));
        let mut steps = [0.0; COUNT];
        steps[TINT].copy_from_slice(&tint_steps);
        steps[LIFE] = life.into();
        steps[CENTRE].copy_from_slice(&(projector.centre * CENTRE_STEPS).to_array());
        steps[U_AXIS].copy_from_slice(&(projector.u * AXIS_STEPS).to_array());
        steps[V_AXIS].copy_from_slice(&(projector.v * AXIS_STEPS).to_array());
        steps[GROWTH] = projector.growth * GROWTH_STEPS;
        Self(steps.map(nearest_value))
    }

    /// The nearest uniforms of a source that has no projector, and whose look may have tint curves.
    pub fn with_tint_inputs(tint: Vec4, life: u32, inputs: TintInputs) -> Self {
        let mut uniforms = Self::new(tint, life, Projector::default());
        uniforms.0[GAIN] = nearest_value(f64::from(inputs.gain) * TINT_INPUT_STEPS);
        uniforms.0[PHASE] = nearest_value(inputs.phase_seconds * TINT_INPUT_STEPS);
        uniforms
    }

    /// What the source brings to its look's tint curves.
    pub(crate) fn tint_inputs(&self) -> TintInputs {
        TintInputs {
            gain: (self.0[GAIN] as f64 / TINT_INPUT_STEPS) as f32,
            phase_seconds: self.0[PHASE] as f64 / TINT_INPUT_STEPS,
        }
    }

    /// The colour and alpha that multiply those of each row, before the look's tint curves.
    pub fn tint(&self) -> Vec4 {
        let channels = std::array::from_fn(|channel| self.0[TINT][channel] as f32 / TINT_STEPS);
        // A block may hold any number here.
        Vec4::from_array(channels).clamp(Vec4::ZERO, Vec4::ONE)
    }

    /// The life of the source, or of each edge of a ribbon, in subticks. It is `None` if nothing ages.
    pub fn life(&self) -> Option<f64> {
        let subticks = self.0[LIFE];
        (subticks > 0).then_some(subticks as f64)
    }

    /// The projector that gives projected triangles their texture coordinates.
    pub fn projector(&self) -> Projector {
        let vector = |numbers: &[i64]| DVec2::new(numbers[0] as f64, numbers[1] as f64);
        Projector {
            centre: vector(&self.0[CENTRE]) / CENTRE_STEPS,
            u: vector(&self.0[U_AXIS]) / AXIS_STEPS,
            v: vector(&self.0[V_AXIS]) / AXIS_STEPS,
            growth: self.0[GROWTH] as f64 / GROWTH_STEPS,
        }
    }

    /// Writes whether any uniform differs from `base` and, if so, each one's difference behind a flag.
    pub(super) fn write(&self, base: &Self, bits: &mut BitWriter) {
        let any_differs = self != base;
        bits.put_flag(any_differs);
        if !any_differs {
            return;
        }
        for (number, base_number) in self.0.iter().zip(&base.0) {
            let differs = number != base_number;
            bits.put_flag(differs);
            if differs {
                bits.put_wide(number - base_number);
            }
        }
    }

    /// Reads what [`SourceUniforms::write`] wrote against the same `base`.
    pub(super) fn read(base: &Self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut uniforms = *base;
        let any_differs = bits.get_flag()?;
        if !any_differs {
            return Ok(uniforms);
        }
        for number in &mut uniforms.0 {
            let differs = bits.get_flag()?;
            if differs {
                *number += bits.get_wide()?;
                require(number.abs() <= ROW_VALUE_MAX, "a uniform out of range")?;
            }
        }
        Ok(uniforms)
    }
}

/// The nearest value that a uniform can have to a number of steps.
fn nearest_value(steps: f64) -> i64 {
    (steps.round() as i64).clamp(-ROW_VALUE_MAX, ROW_VALUE_MAX)
}
