//! What a gradient becomes: a curve of colour and one of alpha.

use glam::DVec4;

use crate::format::{Color, Curve, Ease, Key};
use crate::import::builders::color_spaces::to_gamma;
use crate::import::builders::rounded;

/// The most keys that a ramp is made from. Several gradients, of 8 keys each, stay far below it.
const KEYS_MAX: usize = emberline_proto::limits::CURVE_KEYS_MAX;

/// What a renderer's shader takes its particles' colours for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ColorSpace {
    /// They are the gamma-encoded colours that the editor shows, as the format's are.
    Gamma,
    /// They are linear light, and so look paler than in the editor. That is so in a linear project, for a renderer
    /// without Apply Active Color Space.
    Linear,
}

impl ColorSpace {
    /// Returns a colour as the format holds it: gamma-encoded, and within 0 to 1.
    pub(crate) fn encode(self, color: DVec4) -> DVec4 {
        let color = color.clamp(DVec4::ZERO, DVec4::ONE);
        match self {
            Self::Gamma => color,
            Self::Linear => to_gamma(color.truncate()).extend(color.w),
        }
    }
}

/// A colour and an alpha from 0 to 1.
pub(crate) struct Ramp {
    pub(crate) color: Curve<Color>,
    pub(crate) alpha: Curve,
}

impl Ramp {
    /// Samples a colour at rising times.
    pub(crate) fn sampled(times: &[f64], space: ColorSpace, color_at: impl Fn(f64) -> DVec4) -> Self {
        let stride = times.len().div_ceil(KEYS_MAX).max(1);
        let mut colors = Vec::new();
        let mut alphas = Vec::new();
        for &time in times.iter().step_by(stride) {
            let sample = space.encode(color_at(time));
            // A file holds a colour in bytes.
            let color = Color(sample.truncate().to_array().map(|part| (part * 255.0).round() as f32 / 255.0));
            colors.push(Key { at: rounded(time), value: color, ease: Ease::Linear });
            alphas.push(Key { at: rounded(time), value: rounded(sample.w), ease: Ease::Linear });
        }
        Self { color: without_level_keys(colors), alpha: without_level_keys(alphas) }
    }
}

/// Leaves out each key that has the value of both its neighbours. A curve that never changes keeps only its first.
fn without_level_keys<T: Copy + PartialEq>(keys: Vec<Key<T>>) -> Curve<T> {
    let differs = |index: usize, other: usize| keys.get(other).is_some_and(|key| key.value != keys[index].value);
    let is_needed = |&index: &usize| index == 0 || differs(index, index - 1) || differs(index, index + 1);
    Curve((0..keys.len()).filter(is_needed).map(|index| keys[index]).collect())
}
