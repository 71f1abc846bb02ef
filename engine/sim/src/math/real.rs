//! One number or sixteen, with only the operations that round alike everywhere.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Not, Sub};

use fearless_simd::{f32x16, mask32x16, prelude::*};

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
    type Truth: Copy + BitAnd<Output = Self::Truth> + BitOr<Output = Self::Truth> + Not<Output = Self::Truth>;

    /// `value` in every lane. It takes a number because a vector carries the proof of its instruction set.
    fn constant(self, value: f32) -> Self;
    fn below(self, other: Self) -> Self::Truth;
    fn choose(truth: Self::Truth, if_true: Self, if_false: Self) -> Self;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    /// A scalar function of two numbers, lane by lane, for what has no form in vectors.
    fn zip_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self;
    /// Runs `work` as a function of its own, compiled for this number's instruction set. The closure must be inlined always.
    ///
    /// A large piece of a kernel does this, or each of its callers would have a copy, and the build would take minutes more.
    fn apart<T>(self, work: impl FnOnce() -> T) -> T;

    /// False in every lane.
    #[inline(always)]
    fn never(self) -> Self::Truth {
        self.constant(0.0).below(self.constant(0.0))
    }

    /// −1 below zero, and otherwise 1.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::choose(self.below(self.constant(0.0)), self.constant(-1.0), self.constant(1.0))
    }

    /// Unlike the processors' own minimum, this treats NaN and signed zeros alike everywhere.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self::choose(self.below(other), self, other)
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self::choose(other.below(self), self, other)
    }

    #[inline(always)]
    fn within(self, low: f32, high: f32) -> Self {
        self.most(self.constant(low)).least(self.constant(high))
    }

    /// The nearest whole number, for magnitudes below 2²²: adding 1.5·2²³ leaves no bit for a fraction.
    #[inline(always)]
    fn nearest(self) -> Self {
        (self + 12_582_912.0) - 12_582_912.0
    }
}

impl Real for f32 {
    type Truth = bool;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn choose(truth: bool, if_true: Self, if_false: Self) -> Self {
        if truth { if_true } else { if_false }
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
    fn zip_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        function(self, other)
    }

    #[inline(never)]
    fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl<S: Simd> Real for f32x16<S> {
    type Truth = mask32x16<S>;

    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn below(self, other: Self) -> Self::Truth {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn choose(truth: Self::Truth, if_true: Self, if_false: Self) -> Self {
        truth.select(if_true, if_false)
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
    fn zip_lanes(self, other: Self, function: impl Fn(f32, f32) -> f32) -> Self {
        #[inline(never)]
        fn each(lanes: &mut [f32], others: &[f32], function: impl Fn(f32, f32) -> f32) {
            for (lane, &other) in lanes.iter_mut().zip(others) {
                *lane = function(*lane, other);
            }
        }
        let mut lanes = self.to_array();
        each(&mut lanes, &other.to_array(), function);
        Self::load_array_ref(self.simd, &lanes)
    }

    #[inline(always)]
    fn apart<T>(self, work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn call<S: Simd, T>(simd: S, work: impl FnOnce() -> T) -> T {
            simd.vectorize(work)
        }
        call(self.simd, work)
    }
}

/// [`Real::apart`] for an expression.
macro_rules! apart {
    ($like:expr, $work:expr) => {
        $like.apart(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use apart;
