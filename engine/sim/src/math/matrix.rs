//! A 3 × 3 matrix of [`Real`]s.

use std::ops::Mul;

use glam::{Mat3, Vec3};

use super::{Real, V3, out_of_line};

/// A matrix, by its columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct M3<R> {
    pub(crate) x: V3<R>,
    pub(crate) y: V3<R>,
    pub(crate) z: V3<R>,
}

impl<R: Real> M3<R> {
    /// Puts `matrix` in every SIMD lane of numbers like `like`.
    #[inline(always)]
    pub(crate) fn splat(like: R, matrix: Mat3) -> Self {
        Self { x: V3::splat(like, matrix.x_axis), y: V3::splat(like, matrix.y_axis), z: V3::splat(like, matrix.z_axis) }
    }

    #[inline(always)]
    pub(crate) fn column(&self, axis: usize) -> V3<R> {
        [self.x, self.y, self.z][axis]
    }

    /// Multiplies each axis by its own factor.
    #[inline(always)]
    pub(crate) fn stretched(self, scale: V3<R>) -> Self {
        Self { x: self.x * scale.x, y: self.y * scale.y, z: self.z * scale.z }
    }

    #[inline(always)]
    pub(crate) fn lengths(self) -> V3<R> {
        V3 { x: self.x.length(), y: self.y.length(), z: self.z.length() }
    }

    /// Returns each axis at a length of 1. One of no length takes the direction that the others leave it.
    #[inline(always)]
    pub(crate) fn directions(self) -> Self {
        out_of_line!(self.x.x, {
            let like = self.x.x;
            Self {
                x: self.x.normalize_or(self.y.cross(self.z).normalize_or(V3::splat(like, Vec3::X))),
                y: self.y.normalize_or(self.z.cross(self.x).normalize_or(V3::splat(like, Vec3::Y))),
                z: self.z.normalize_or(self.x.cross(self.y).normalize_or(V3::splat(like, Vec3::Z))),
            }
        })
    }

    /// Returns the transpose times `vector`, which undoes a rotation.
    #[inline(always)]
    pub(crate) fn turn_back(self, vector: V3<R>) -> V3<R> {
        V3 { x: self.x.dot(vector), y: self.y.dot(vector), z: self.z.dot(vector) }
    }
}

impl<R: Real> Mul<V3<R>> for M3<R> {
    type Output = V3<R>;

    #[inline(always)]
    fn mul(self, vector: V3<R>) -> V3<R> {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}

impl<R: Real> Mul for M3<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { x: self * other.x, y: self * other.y, z: self * other.z }
    }
}

impl From<M3<f32>> for Mat3 {
    #[inline(always)]
    fn from(M3 { x, y, z }: M3<f32>) -> Self {
        Self::from_cols(x.into(), y.into(), z.into())
    }
}
