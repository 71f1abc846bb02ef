//! Godot's `Gradient`: a colour as a function of an offset from 0 to 1.

use glam::DVec4;

use super::variant::Variants;
use crate::import::builders::color_spaces::{from_perceptual, to_gamma, to_linear, to_perceptual};
use crate::import::syntax::Element;

/// The most stops that are read of one gradient.
const STOPS_MAX: usize = 1024;

// The values of `interpolation_mode` other than linear.
const CONSTANT: i32 = 1;
const CUBIC: i32 = 2;

// The values of `interpolation_color_space` other than sRGB.
const LINEAR_SRGB: i32 = 1;
const OKLAB: i32 = 2;

#[derive(Clone, Copy)]
struct Stop {
    offset: f64,
    color: DVec4,
}

/// A gradient, with its stops in order.
#[derive(Clone)]
pub(super) struct Gradient {
    stops: Vec<Stop>,
    mode: i32,
    color_space: i32,
}

impl Gradient {
    /// Reads a `Gradient` resource. Left as it was made, one goes from black to white.
    pub(super) fn read(resource: &Element) -> Self {
        let numbers_or = |key: &str, default: &[f64]| {
            if resource.get(key).exists() { resource.numbers(key) } else { default.to_vec() }
        };
        let offsets = numbers_or("offsets", &[0.0, 1.0]);
        let components = numbers_or("colors", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        let (colors, _) = components.as_chunks();
        let mut stops = Vec::new();
        for (index, &color) in colors.iter().take(STOPS_MAX).enumerate() {
            // Godot adds a stop at 0 for each colour that has no offset.
            let offset = offsets.get(index).copied().unwrap_or(0.0);
            stops.push(Stop { offset, color: DVec4::from_array(color) });
        }
        stops.sort_by(|left, right| left.offset.total_cmp(&right.offset));
        Self {
            stops,
            mode: resource.choice("interpolation_mode", 0),
            color_space: resource.choice("interpolation_color_space", 0),
        }
    }

    /// Returns the offsets of its stops, where it may have corners or steps.
    pub(super) fn offsets(&self) -> impl Iterator<Item = f64> {
        self.stops.iter().map(|stop| stop.offset)
    }

    /// Returns the colour and alpha at an offset, encoded as its stops are. It holds past the ends.
    pub(super) fn sample(&self, offset: f64) -> DVec4 {
        let passed = self.stops.partition_point(|stop| stop.offset <= offset);
        let (before, after) = self.stops.split_at(passed);
        let (from, to) = match (before.last(), after.first()) {
            (Some(from), Some(to)) if self.mode != CONSTANT => (from, to),
            (Some(held), _) | (None, Some(held)) => return held.color,
            (None, None) => return DVec4::W,
        };
        let share = (offset - from.offset) / (to.offset - from.offset);
        let earlier = before.iter().nth_back(1).unwrap_or(from);
        let later = after.get(1).unwrap_or(to);
        let [earlier, from, to, later] = [earlier, from, to, later].map(|stop| self.mixable(stop.color));
        let mixed =
            if self.mode == CUBIC { catmull_rom([earlier, from, to, later], share) } else { from.lerp(to, share) };
        self.encoded(mixed)
    }

    /// Takes a colour to the space in which the gradient mixes.
    fn mixable(&self, color: DVec4) -> DVec4 {
        let rgb = color.truncate();
        match self.color_space {
            LINEAR_SRGB => to_linear(rgb).extend(color.w),
            OKLAB => to_perceptual(rgb).extend(color.w),
            _ => color,
        }
    }

    /// Undoes [`Self::mixable`].
    fn encoded(&self, mixed: DVec4) -> DVec4 {
        let parts = mixed.truncate();
        match self.color_space {
            LINEAR_SRGB => to_gamma(parts).extend(mixed.w),
            OKLAB => from_perceptual(parts).extend(mixed.w),
            _ => mixed,
        }
    }
}

/// Returns the point at a share of the way between the middle two of four.
fn catmull_rom([earlier, from, to, later]: [DVec4; 4], share: f64) -> DVec4 {
    let linear = to - earlier;
    let square = 2.0 * earlier - 5.0 * from + 4.0 * to - later;
    let cube = 3.0 * (from - to) + later - earlier;
    from + 0.5 * share * (linear + share * (square + share * cube))
}
