//! Draws the colour and the alpha that `birth.gradient` gives a particle.

use emberline_codec::{Interval, curve_value};
use emberline_effects::format::{Color, Curve, EffectFile, Gradient};
use emberline_proto::v1::Key;

use super::number::{Drivers, Number, wire_keys};
use crate::math::Random;

/// The red, the green, the blue or the alpha of a gradient.
#[derive(Debug)]
struct Part {
    keys: Vec<Key>,
    /// The keys of the other gradient; `None` if that is the same.
    other_keys: Option<Vec<Key>>,
    bounds: Interval,
}

impl Part {
    fn new(keys: Vec<Key>, other_keys: Option<Vec<Key>>) -> Self {
        let bounds = Interval::spanning(keys.iter().chain(other_keys.iter().flatten()).map(|key| key.value));
        Self { keys, other_keys, bounds }
    }

    /// Returns its value at a place, a share of the way to the other gradient.
    fn value(&self, at: f32, share: f32) -> f32 {
        let mut value = curve_value(&self.keys, at);
        if let Some(other_keys) = &self.other_keys {
            value += (curve_value(other_keys, at) - value) * share;
        }
        // Rounding must not take it outside what its attribute can carry.
        value.clamp(self.bounds.low, self.bounds.high)
    }
}

/// A gradient of the effect format, ready to be drawn.
#[derive(Debug)]
pub(crate) struct BirthGradient {
    at: Number,
    parts: [Part; 4],
}

impl BirthGradient {
    pub(crate) fn new(gradient: &Gradient, file: &EffectFile) -> Self {
        let [red, green, blue] = [0, 1, 2].map(|part| {
            let keys_of = |colors: &Curve<Color>| wire_keys(colors, |color| color.0[part]);
            Part::new(keys_of(&gradient.color), gradient.other_color.as_ref().map(keys_of))
        });
        let keys_of = |alphas: &Curve| wire_keys(alphas, |&alpha| alpha);
        let alpha = Part::new(keys_of(&gradient.alpha), gradient.other_alpha.as_ref().map(keys_of));
        Self { at: Number::new(&gradient.at, file), parts: [red, green, blue, alpha] }
    }

    /// Returns the range of its red, green, blue or alpha.
    pub(crate) fn bounds(&self, part: usize) -> Interval {
        self.parts[part].bounds
    }

    /// Draws a birth's red, green, blue and alpha.
    #[inline(never)]
    pub(crate) fn draw(&self, drivers: Drivers<'_>, random: &mut Random) -> [f32; 4] {
        let at = self.at.draw(drivers, random);
        let share = random.unit();
        self.parts.each_ref().map(|part| part.value(at, share))
    }
}
