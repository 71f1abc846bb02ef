//! A vector of three [`Real`]s.

use std::ops::{Add, Mul, Sub};

use glam::Vec3;

use super::Real;

/// One particle's vector, or the vectors of sixteen, part by part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct V3<R> {
    pub(crate) x: R,
    pub(crate) y: R,
    pub(crate) z: R,
}

impl<R: Real> V3<R> {
    /// Puts `value` in every SIMD lane of numbers like `like`.
    #[inline(always)]
    pub(crate) fn splat(like: R, value: Vec3) -> Self {
        Self { x: like.constant(value.x), y: like.constant(value.y), z: like.constant(value.z) }
    }

    /// Returns X, Y or Z, which are 0, 1 and 2.
    #[inline(always)]
    pub(crate) fn part(self, axis: usize) -> R {
        self.to_array()[axis]
    }

    /// Multiplies each part by the other vector's.
    #[inline(always)]
    pub(crate) fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }

    #[inline(always)]
    pub(crate) fn magnitudes(self) -> Self {
        Self { x: self.x.magnitude(), y: self.y.magnitude(), z: self.z.magnitude() }
    }

    #[inline(always)]
    pub(crate) fn signs(self) -> Self {
        Self { x: self.x.sign(), y: self.y.sign(), z: self.z.sign() }
    }

    #[inline(always)]
    pub(crate) fn length(self) -> R {
        self.dot(self).root()
    }

    /// Returns the vector's direction, or `otherwise` if it is too short to have one.
    #[inline(always)]
    pub(crate) fn normalize_or(self, otherwise: Self) -> Self {
        let length = self.length();
        Self::choose(length.constant(1e-18).below(length), self * (length.constant(1.0) / length), otherwise)
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> R {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(crate) fn choose(mask: R::Mask, if_true: Self, if_false: Self) -> Self {
        Self {
            x: R::choose(mask, if_true.x, if_false.x),
            y: R::choose(mask, if_true.y, if_false.y),
            z: R::choose(mask, if_true.z, if_false.z),
        }
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [R; 3] {
        [self.x, self.y, self.z]
    }
}

impl<R: Real> Add for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<R: Real> Sub for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<R: Real> Mul<R> for V3<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

impl V3<f32> {
    #[inline(always)]
    pub(crate) const fn of(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for V3<f32> {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self::of(vector)
    }
}

impl From<V3<f32>> for Vec3 {
    #[inline(always)]
    fn from(V3 { x, y, z }: V3<f32>) -> Self {
        Self { x, y, z }
    }
}
