//! Interval arithmetic: bounds on a number, and operations whose results bound every possible outcome.

use std::ops::{Add, Mul, Sub};

/// The least and the greatest value that a number can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least value that the number can have.
    pub low: f32,
    /// The greatest value that the number can have.
    pub high: f32,
}

impl Interval {
    /// The interval of a number that is always 0.
    pub const ZERO: Self = Self::exactly(0.0);
    /// The interval of a number that is always 1.
    pub const ONE: Self = Self::exactly(1.0);

    /// The interval of a number that is always `value`.
    pub const fn exactly(value: f32) -> Self {
        Self { low: value, high: value }
    }

    /// The smallest interval that contains all of `values`.
    pub fn spanning(values: impl IntoIterator<Item = f32>) -> Self {
        let empty = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };
        values.into_iter().fold(empty, |so_far, value| so_far.union(Self::exactly(value)))
    }

    /// The smallest interval that contains both this one and `other`.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The interval of the number after it is clamped to the range from 0 to 1.
    #[must_use]
    pub fn saturated(self) -> Self {
        Self { low: self.low.clamp(0.0, 1.0), high: self.high.clamp(0.0, 1.0) }
    }

    /// The interval of the number's absolute value.
    #[must_use]
    pub fn abs(self) -> Self {
        // The nearest to 0 is `low` for a positive interval, `−high` for a negative one, and otherwise 0 itself.
        Self { low: self.low.max(-self.high).max(0.0), high: self.magnitude() }
    }

    /// The furthest that the number can be from 0.
    pub fn magnitude(self) -> f32 {
        self.low.abs().max(self.high.abs())
    }

    /// The number's value, if the interval allows only one.
    pub fn only_value(self) -> Option<f32> {
        (self.low == self.high).then_some(self.low)
    }
}

impl From<[f32; 2]> for Interval {
    /// The interval between two ends, which may come in either order.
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
        let product = |left: f32, right: f32| if left == 0.0 || right == 0.0 { 0.0 } else { left * right };
        // Depending on the signs, any pair of ends can give the least or the greatest product.
        Self::spanning([
            product(self.low, other.low),
            product(self.low, other.high),
            product(self.high, other.low),
            product(self.high, other.high),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_holds_every_result_of_its_operands() {
        let around_zero = Interval::from([-2.0, 3.0]);
        let negative = Interval::from([-5.0, -1.0]);
        assert_eq!(around_zero + negative, [-7.0, 2.0].into());
        assert_eq!(around_zero - negative, [-1.0, 8.0].into());
        assert_eq!(around_zero * negative, [-15.0, 10.0].into());
        assert_eq!(around_zero.abs(), [0.0, 3.0].into());
        assert_eq!(negative.abs(), [1.0, 5.0].into());
        assert_eq!(Interval::ZERO * [0.0, f32::INFINITY].into(), Interval::ZERO);
    }
}
