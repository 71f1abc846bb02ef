//! Rotations of [`Real`]s.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::Mul;

use glam::{DQuat, Mat3, Vec3};

use super::{M3, Real, V3, precise_sin_cos};

/// A rotation, as a quaternion of length 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Quaternion<R> {
    pub(crate) xyz: V3<R>,
    pub(crate) w: R,
}

impl<R: Real> Quaternion<R> {
    /// Puts no rotation in every SIMD lane of numbers like `like`.
    #[inline(always)]
    pub(crate) fn identity(like: R) -> Self {
        Self { xyz: V3::splat(like, Vec3::ZERO), w: like.constant(1.0) }
    }

    /// Makes a rotation about an axis of length 1. It changes smoothly with the angle, through any number of turns.
    #[inline(always)]
    pub(crate) fn about(axis: V3<R>, radians: R) -> Self {
        let (sin, cos) = precise_sin_cos(radians * 0.5);
        Self { xyz: axis * sin, w: cos }
    }

    #[inline(always)]
    pub(crate) fn inverse(self) -> Self {
        Self { xyz: self.xyz * self.w.constant(-1.0), w: self.w }
    }

    /// Returns X, Y, Z or W, which are 0 to 3.
    #[inline(always)]
    pub(crate) fn part(&self, part: usize) -> R {
        [self.xyz.x, self.xyz.y, self.xyz.z, self.w][part]
    }

    /// Returns the same rotation as a matrix.
    #[inline(always)]
    pub(crate) fn axes(self) -> M3<R> {
        let Self { xyz: V3 { x, y, z }, w } = self;
        let one = w.constant(1.0);
        let twice = self.xyz + self.xyz;
        M3 {
            x: V3 { x: one - (y * twice.y + z * twice.z), y: x * twice.y + w * twice.z, z: x * twice.z - w * twice.y },
            y: V3 { x: x * twice.y - w * twice.z, y: one - (x * twice.x + z * twice.z), z: y * twice.z + w * twice.x },
            z: V3 { x: x * twice.z + w * twice.y, y: y * twice.z - w * twice.x, z: one - (x * twice.x + y * twice.y) },
        }
    }
}

impl<R: Real> Mul for Quaternion<R> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

impl Quaternion<f32> {
    pub(crate) const IDENTITY: Self = Self { xyz: V3 { x: 0.0, y: 0.0, z: 0.0 }, w: 1.0 };

    /// Returns the rotation that has these axes.
    pub(crate) fn of_axes(axes: Mat3) -> Self {
        DQuat::from_mat3(&axes.as_dmat3()).normalize().into()
    }

    /// Goes `share` of the shorter way to `other`.
    pub(crate) fn towards(self, other: Self, share: f32) -> Self {
        let is_opposed = self.xyz.dot(other.xyz) + self.w * other.w < 0.0;
        let weight = if is_opposed { -share } else { share };
        let xyz = self.xyz * (1.0 - share) + other.xyz * weight;
        let w = self.w * (1.0 - share) + other.w * weight;
        let per_length = 1.0 / (xyz.dot(xyz) + w * w).sqrt();
        Self { xyz: xyz * per_length, w: w * per_length }
    }

    /// Returns the angles about X, Y and Z that give the rotation when applied Z first, then X, then Y.
    ///
    /// They come from half the sum and half the difference of Y and Z, which stays exact where the two axes line up.
    pub(crate) fn euler_angles(self) -> Vec3 {
        let Self { xyz: V3 { x, y, z }, w } = self;
        let length = |first: f32, second: f32| (first * first + second * second).sqrt();
        let pitch = 2.0 * libm::atan2f(length(w + x, y - z), length(w - x, y + z)) - FRAC_PI_2;
        let half_sum = libm::atan2f(y + z, w - x);
        let half_difference = libm::atan2f(y - z, w + x);
        let wrapped = |angle: f32| angle - TAU * (angle / TAU).nearest();
        Vec3::new(pitch, wrapped(half_sum + half_difference), wrapped(half_sum - half_difference))
    }
}

impl From<DQuat> for Quaternion<f32> {
    fn from(rotation: DQuat) -> Self {
        Self { xyz: rotation.xyz().as_vec3().into(), w: rotation.w as f32 }
    }
}

#[cfg(test)]
mod tests {
    use glam::EulerRot;

    use super::*;

    #[test]
    fn euler_angles_give_the_rotation_back_even_where_two_axes_line_up() {
        for pitch in [0.0, 0.7, -2.5, std::f64::consts::FRAC_PI_2, 1e-4 - std::f64::consts::FRAC_PI_2] {
            let rotation = DQuat::from_euler(EulerRot::YXZ, 2.9, pitch, -1.1);
            let quaternion = Quaternion::from(rotation);
            let angles = quaternion.euler_angles();
            let again = Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
            assert!(again.abs_diff_eq(Mat3::from_quat(rotation.as_quat()), 2e-6), "at a pitch of {pitch}");
            assert!(again.abs_diff_eq(quaternion.axes().into(), 2e-6));
        }
    }
}
