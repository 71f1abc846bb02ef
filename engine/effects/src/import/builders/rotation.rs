//! Converts a rotation to the format's three angles.

use glam::DMat3;

use super::unit::DEGREES;
use crate::format::Angle;

/// Where the cosine of the angle about X is below this, the other two angles turn about the same line.
const LOCKED_COSINE_MAX: f64 = 1e-6;
/// Angles are rounded to this many parts of a degree, so that what a file's few digits leave of 0 is 0 again.
const PARTS_PER_DEGREE: f64 = 1e4;

/// Returns the angles about X, Y and Z that give a rotation when they are applied Z first, then X, then Y.
pub(crate) fn euler_angles(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> [Angle; 3] {
    let cosine = libm::hypot(z_axis.x, z_axis.z);
    let about_x = libm::atan2(-z_axis.y, cosine);
    let angles = if cosine < LOCKED_COSINE_MAX {
        [about_x, libm::atan2(-x_axis.z, x_axis.x), 0.0]
    } else {
        [about_x, libm::atan2(z_axis.x, z_axis.z), libm::atan2(x_axis.y, y_axis.y)]
    };
    angles.map(|radians| DEGREES.convert((radians.to_degrees() * PARTS_PER_DEGREE).round() / PARTS_PER_DEGREE))
}
