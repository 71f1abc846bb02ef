//! One number or sixteen, with only the operations that round alike everywhere.
//!
//! # How it works
//! Code over a [`Real`] cannot branch on a value, since its sixteen particles may disagree. It works out both sides,
//! and chooses by a mask:
//!
//! ```text
//! if y < ground { y = ground }        y = R::choose(y.below(ground), ground, y)
//! ```
//!
//! The methods are not named `min`, `max`, `clamp` or `round`. On a plain `f32` those names would find the standard
//! library's methods, which treat NaN and ties differently.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

use fearless_simd::{f32x16, mask32x16, prelude::*};

/// Adding 1.5·2²³ to a number below 2²² in magnitude leaves no bit for a fraction.
pub(crate) const ROUNDING_BIAS: f32 = 12_582_912.0;

/// One `f32`, or a vector of sixteen.
///
/// Every method is inlined always, so that it is compiled for its caller's instruction set.
pub(crate) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    /// One truth value for each SIMD lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;

    /// Puts `value` in every SIMD lane. It takes a number because a vector carries the proof of its instruction set.
    fn constant(self, value: f32) -> Self;
    /// Whether this is less than `other`. It is false for NaN.
    fn below(self, other: Self) -> Self::Mask;
    /// Takes one of two numbers in each SIMD lane.
    fn choose(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;
    /// Returns the absolute value.
    fn magnitude(self) -> Self;
    /// Returns the square root.
    fn root(self) -> Self;
    /// Applies a scalar function of two numbers in each SIMD lane, for what has no form in vectors.
    fn zip_simd_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self;
    /// Applies a function of three numbers to each SIMD lane in turn, for what needs a table.
    fn map_simd_lanes(parts: [Self; 3], function: impl Fn([f32; 3]) -> [f32; 3]) -> [Self; 3];
    /// Runs `work` as a function of its own, compiled for this number's instruction set. The closure must be inlined
    /// always.
    ///
    /// A large piece of a kernel does this, or each of its callers would have a copy, and the build would take minutes
    /// more.
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T;

    /// Returns a mask that is false in every SIMD lane.
    #[inline(always)]
    fn never(self) -> Self::Mask {
        self.constant(0.0).below(self.constant(0.0))
    }

    /// Returns −1 below zero, and otherwise 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::choose(self.below(self.constant(0.0)), self.constant(-1.0), self.constant(1.0))
    }

    /// Returns the lesser number. Unlike the processors' own minimum, this treats NaN and signed zeros alike
    /// everywhere.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self::choose(self.below(other), self, other)
    }

    /// Returns the greater number, with the same care as [`Real::least`].
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self::choose(other.below(self), self, other)
    }

    /// Clamps the number to a range.
    #[inline(always)]
    fn within(self, low: f32, high: f32) -> Self {
        self.most(self.constant(low)).least(self.constant(high))
    }

    /// Returns the nearest whole number, for magnitudes below 2²².
    #[inline(always)]
    fn nearest(self) -> Self {
        (self + ROUNDING_BIAS) - ROUNDING_BIAS
    }
}

impl Real for f32 {
    type Mask = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn choose(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn zip_simd_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        function(self, other)
    }

    #[inline(always)]
    fn map_simd_lanes(parts: [Self; 3], function: impl Fn([f32; 3]) -> [f32; 3]) -> [Self; 3] {
        function(parts)
    }

    #[inline(never)]
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Mask = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn choose(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        mask.select(if_true, if_false)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn zip_simd_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        #[inline(never)]
        fn each(simd_lanes: &mut [f32], others: &[f32], function: impl Fn(f32, f32) -> f32) {
            for (simd_lane, &other) in simd_lanes.iter_mut().zip(others) {
                *simd_lane = function(*simd_lane, other);
            }
        }
        let mut simd_lanes = self.to_array();
        each(&mut simd_lanes, &other.to_array(), function);
        Self::load_array_ref(self.simd, &simd_lanes)
    }

    #[inline(always)]
    fn map_simd_lanes(parts: [Self; 3], function: impl Fn([f32; 3]) -> [f32; 3]) -> [Self; 3] {
        let [mut xs, mut ys, mut zs] = [parts[0].to_array(), parts[1].to_array(), parts[2].to_array()];
        for ((x, y), z) in xs.iter_mut().zip(&mut ys).zip(&mut zs) {
            [*x, *y, *z] = function([*x, *y, *z]);
        }
        let simd = parts[0].simd;
        [Self::load_array_ref(simd, &xs), Self::load_array_ref(simd, &ys), Self::load_array_ref(simd, &zs)]
    }

    #[inline(always)]
    fn out_of_line<T>(self, work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn call<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
            simd.vectorize(work)
        }
        call(self.simd, work)
    }
}

/// Evaluates an expression in a function of its own, with [`Real::out_of_line`].
macro_rules! out_of_line {
    ($like:expr, $work:expr) => {
        $like.out_of_line(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use out_of_line;
