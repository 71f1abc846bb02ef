//! Converts other tools' numbers to the format's.

use crate::format::{Angle, Range, Scalar};

/// The longest time in the format, which is an hour.
pub(crate) const SECONDS_MAX: f64 = 3600.0;
/// The format's largest offset, length or velocity.
const SIGNED_MAX: f64 = 1000.0;
/// The format's largest term of a channel.
const MAGNITUDE_MAX: f64 = 1e7;
/// Anything smaller than this is what is left of a rounding, and becomes 0.
const MAGNITUDE_MIN: f64 = 1e-9;

/// The unit of numbers that need no conversion.
pub(crate) const PLAIN: Unit = Unit::scaled(1.0);
/// The unit of angles in degrees. They are rounded as degrees, so that the file can write them as such.
pub(crate) const DEGREES: Unit<Angle> =
    Unit { factor: 1.0, finish: |degrees| Angle::from_degrees(seven_digits(degrees)) };

/// Rounds to seven significant digits, which are all that an `f32` keeps of any number, and make a short one in the
/// file.
fn seven_digits(number: f64) -> f64 {
    if number.is_nan() || number.abs() < MAGNITUDE_MIN {
        return 0.0;
    }
    let clamped = number.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX);
    format!("{clamped:.6e}").parse().unwrap_or(clamped)
}

/// Rounds a number that is already in the format's unit.
pub(crate) fn rounded(number: f64) -> f32 {
    seven_digits(number) as f32
}

/// Rounds a number, and keeps it within the format's range for an offset, a length or a velocity.
pub(crate) fn bounded(number: f64) -> f32 {
    rounded(number.clamp(-SIGNED_MAX, SIGNED_MAX))
}

/// Returns the mean of a range.
pub(crate) fn midpoint([low, high]: [f64; 2]) -> f64 {
    (low + high) / 2.0
}

/// What one of another tool's numbers is worth in the format.
#[derive(Clone, Copy)]
pub(crate) struct Unit<T = f32> {
    /// The factor that each number is multiplied by.
    pub(crate) factor: f64,
    /// The rounding that gives the product the format's type.
    finish: fn(f64) -> T,
}

impl Unit {
    /// Returns the unit that is worth `factor` of the format's.
    pub(crate) const fn scaled(factor: f64) -> Self {
        Self { factor, finish: rounded }
    }
}

impl<T: Scalar> Unit<T> {
    /// Returns this unit with a further factor.
    pub(crate) const fn times(self, factor: f64) -> Self {
        Self { factor: self.factor * factor, ..self }
    }

    /// Converts one number.
    pub(crate) fn convert(self, number: f64) -> T {
        (self.finish)(number * self.factor)
    }

    /// Converts a range, whose ends may come in either order.
    pub(crate) fn range(self, ends: [f64; 2]) -> Range<T> {
        let [first, second] = ends.map(|end| self.convert(end));
        if first.into() <= second.into() {
            Range { low: first, high: second }
        } else {
            Range { low: second, high: first }
        }
    }

    /// Converts a range, or returns `None` if it is always zero.
    pub(crate) fn nonzero_range(self, ends: [f64; 2]) -> Option<Range<T>> {
        let range = self.range(ends);
        (range.ends() != [0.0; 2]).then_some(range)
    }
}
