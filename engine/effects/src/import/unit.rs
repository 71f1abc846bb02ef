//! Converts other tools' numbers to the format's.

use crate::format::{Angle, Range, Scalar};

/// The format takes no term of a channel that is larger.
const MAGNITUDE_MAX: f64 = 1e7;
/// Anything smaller is what is left of a rounding.
const MAGNITUDE_MIN: f64 = 1e-9;

pub(super) const PLAIN: Unit = Unit::scaled(1.0);
pub(super) const DEGREES: Unit<Angle> =
    Unit { factor: 1.0, convert: |degrees| Angle::from_degrees(seven_digits(degrees)) };

/// Seven significant digits are all that an `f32` keeps of any number, and they make a short one in the file.
fn seven_digits(number: f64) -> f64 {
    if number.is_nan() || number.abs() < MAGNITUDE_MIN {
        return 0.0;
    }
    let bounded = number.clamp(-MAGNITUDE_MAX, MAGNITUDE_MAX);
    format!("{bounded:.6e}").parse().unwrap_or(bounded)
}

/// A number that is already in the format's unit.
pub(super) fn rounded(number: f64) -> f32 {
    seven_digits(number) as f32
}

/// What one of another tool's numbers is worth.
#[derive(Clone, Copy)]
pub(super) struct Unit<T = f32> {
    pub(super) factor: f64,
    convert: fn(f64) -> T,
}

impl Unit {
    pub(super) const fn scaled(factor: f64) -> Self {
        Self { factor, convert: rounded }
    }
}

impl<T: Scalar> Unit<T> {
    pub(super) fn times(self, factor: f64) -> Self {
        Self { factor: self.factor * factor, ..self }
    }

    pub(super) fn one(self, number: f64) -> T {
        (self.convert)(number * self.factor)
    }

    /// The ends may come in either order.
    pub(super) fn range(self, ends: [f64; 2]) -> Range<T> {
        let [a, b] = ends.map(|end| self.one(end));
        if a.into() <= b.into() { Range { low: a, high: b } } else { Range { low: b, high: a } }
    }

    /// `None` if it is always zero.
    pub(super) fn nonzero(self, ends: [f64; 2]) -> Option<Range<T>> {
        Some(self.range(ends)).filter(|range| range.ends() != [0.0; 2])
    }
}
