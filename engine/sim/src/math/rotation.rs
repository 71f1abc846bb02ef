//! Rotations from angles, with the project's own sine.

use glam::{DMat3, DQuat, Mat3};

use super::sin_cos;

/// Returns the rotation about Z, then X, then Y, by the angles for X, Y and Z.
pub(crate) fn euler(angles: [f32; 3]) -> DQuat {
    let about = |axis: usize| {
        let (sin, cos) = sin_cos(angles[axis] / 2.0);
        let mut parts = [0.0, 0.0, 0.0, cos.into()];
        parts[axis] = sin.into();
        DQuat::from_array(parts).normalize()
    };
    about(1) * about(0) * about(2)
}

/// Returns a rotation as a matrix, by way of `f64`, whose `glam` arithmetic is scalar on every processor.
pub(crate) fn axes(rotation: DQuat) -> Mat3 {
    DMat3::from_quat(rotation).as_mat3()
}

/// Returns the rotation about X, Y or Z, which are 0, 1 and 2.
pub(crate) fn about(axis: usize, radians: f32) -> Mat3 {
    if radians == 0.0 {
        return Mat3::IDENTITY;
    }
    let (sin, cos) = sin_cos(radians);
    let second = (axis + 1) % 3;
    let third = (axis + 2) % 3;
    let mut columns = Mat3::IDENTITY.to_cols_array_2d();
    columns[second][second] = cos;
    columns[second][third] = sin;
    columns[third][second] = -sin;
    columns[third][third] = cos;
    Mat3::from_cols_array_2d(&columns)
}
