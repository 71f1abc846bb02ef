//! Rotations.

use glam::{DMat3, DQuat, Mat3};

use super::sin_cos;

/// Turns about Z, then X, then Y.
pub(crate) fn euler(angles: [f32; 3]) -> DQuat {
    let about = |axis: usize| {
        let (sin, cos) = sin_cos(angles[axis] / 2.0);
        let mut parts = [0.0, 0.0, 0.0, cos.into()];
        parts[axis] = sin.into();
        DQuat::from_array(parts).normalize()
    };
    about(1) * about(0) * about(2)
}

/// A rotation as a matrix, by way of `f64`, whose `glam` arithmetic is scalar on every processor.
pub(crate) fn axes(rotation: DQuat) -> Mat3 {
    DMat3::from_quat(rotation).as_mat3()
}
