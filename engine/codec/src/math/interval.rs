//! Bounds on a number, and arithmetic that keeps them.

use std::ops::{Add, Mul, Sub};

/// The least and the most that a number can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least.
    pub low: f32,
    /// The most.
    pub high: f32,
}

impl Interval {
    /// Always 0.
    pub const ZERO: Self = Self::exactly(0.0);
    /// Always 1.
    pub const ONE: Self = Self::exactly(1.0);

    /// Always `value`.
    pub const fn exactly(value: f32) -> Self {
        Self { low: value, high: value }
    }

    /// The least one that holds all of `values`.
    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Self {
        let empty = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };
        values.into_iter().fold(empty, |so_far, value| so_far.union(Self::exactly(value)))
    }

    /// The least one that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Of the number once it is kept within 0 to 1.
    #[must_use]
    pub fn saturated(self) -> Self {
        Self { low: self.low.clamp(0.0, 1.0), high: self.high.clamp(0.0, 1.0) }
    }

    /// Of the number without its sign.
    #[must_use]
    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.magnitude() }
    }

    /// The furthest that the number is from 0.
    pub fn magnitude(self) -> f32 {
        self.low.abs().max(self.high.abs())
    }

    /// The number, if it can be only one.
    pub fn only_value(self) -> Option<f32> {
        (self.low == self.high).then_some(self.low)
    }
}

impl From<[f32; 2]> for Interval {
    fn from(ends: [f32; 2]) -> Self {
        Self::spanning(ends)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // Zero times an unbounded number is zero, and not NaN.
        let times = |a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
        let corners = [self.low, self.high].map(|own| [times(own, other.low), times(own, other.high)]);
        Self::spanning(corners.into_iter().flatten())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_holds_every_result_of_its_operands() {
        let a = Interval::from([-2.0, 3.0]);
        let b = Interval::from([-5.0, -1.0]);
        assert_eq!(a + b, [-7.0, 2.0].into());
        assert_eq!(a - b, [-1.0, 8.0].into());
        assert_eq!(a * b, [-15.0, 10.0].into());
        assert_eq!([a.abs(), b.abs()], [[0.0, 3.0].into(), [1.0, 5.0].into()]);
        assert_eq!(Interval::ZERO * [0.0, f32::INFINITY].into(), Interval::ZERO);
    }
}
