//! The numbers that apply to all rows of a source of retained geometry.

use glam::{DVec2, Vec4};

use crate::bits::{BitReader, BitWriter};
use crate::error::require;
use crate::{DecodeError, ROW_VALUE_MAX};

const TINT_STEPS: f32 = 1023.0;
/// Steps in one unit of each of a projector's numbers.
const CENTRE_STEPS: f64 = (1 << 14) as f64;
const AXIS_STEPS: f64 = (1 << 20) as f64;
const GROWTH_STEPS: f64 = (1 << 16) as f64;

/// Maps the world, seen from above, to a texture. Vectors are (x, z).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Projector {
    /// Where the middle of the texture lies, from the source's origin.
    pub centre: DVec2,
    /// The change of `u` for each metre from there.
    pub u: DVec2,
    /// The change of `v`.
    pub v: DVec2,
    /// The texture is `1 + growth·age` times as large, with age in seconds.
    pub growth: f64,
}

/// A tint, a life and a projector, as integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceUniforms([i64; 12]);

impl SourceUniforms {
    /// The nearest that a block can carry. `life` is in subticks, and 0 for a source whose look does not age.
    pub fn new(tint: Vec4, life: u32, Projector { centre, u, v, growth }: Projector) -> Self {
        let [red, green, blue, alpha] = tint.to_array().map(|x| (x.clamp(0.0, 1.0) * TINT_STEPS).round().into());
        let (centre, u, v) = (centre * CENTRE_STEPS, u * AXIS_STEPS, v * AXIS_STEPS);
        let numbers =
            [red, green, blue, alpha, life.into(), centre.x, centre.y, u.x, u.y, v.x, v.y, growth * GROWTH_STEPS];
        Self(numbers.map(|number: f64| (number.round() as i64).clamp(-ROW_VALUE_MAX, ROW_VALUE_MAX)))
    }

    /// Multiplies each row's colour.
    pub fn tint(&self) -> Vec4 {
        Vec4::from(std::array::from_fn(|at| self.0[at] as f32 / TINT_STEPS)).clamp(Vec4::ZERO, Vec4::ONE)
    }

    /// In subticks, the life of the source or of each of a ribbon's edges; `None` if nothing ages.
    pub fn life(&self) -> Option<f64> {
        (self.0[4] > 0).then_some(self.0[4] as f64)
    }

    /// For projected triangles.
    pub fn projector(&self) -> Projector {
        let pair = |at: usize, steps: f64| DVec2::new(self.0[at] as f64, self.0[at + 1] as f64) / steps;
        let growth = self.0[11] as f64 / GROWTH_STEPS;
        Projector { centre: pair(5, CENTRE_STEPS), u: pair(7, AXIS_STEPS), v: pair(9, AXIS_STEPS), growth }
    }

    /// Writes whether any differs from `before` and, if so, each one's change behind a flag.
    pub(crate) fn write(&self, before: &Self, bits: &mut BitWriter) {
        if bits.put_flag(self != before) {
            for (now, before) in self.0.iter().zip(&before.0) {
                if bits.put_flag(now != before) {
                    bits.put_wide(now - before);
                }
            }
        }
    }

    pub(crate) fn read(before: &Self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut uniforms = *before;
        if bits.get_flag()? {
            for number in &mut uniforms.0 {
                if bits.get_flag()? {
                    *number += bits.get_wide()?;
                    require(number.abs() <= ROW_VALUE_MAX, "a dial out of range")?;
                }
            }
        }
        Ok(uniforms)
    }
}
