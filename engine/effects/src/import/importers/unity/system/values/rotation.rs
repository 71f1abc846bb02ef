//! Rotations, and the mirror between Unity's space and the format's.
//!
//! Both apply Euler angles about Z first, then X, then Y. The sines come from `libm`, so every processor agrees.

use glam::{DMat3, DQuat, DVec3};

use crate::format::Angle;
use crate::import::builders::euler_angles;

/// Takes a position, a velocity or an acceleration from Unity's left-handed axes to the format's.
pub(crate) const MIRROR: DVec3 = DVec3::new(1.0, 1.0, -1.0);
/// Does so for angles. A mirror reverses the turns about the two axes that lie in it.
pub(crate) const MIRROR_OF_ANGLES: DVec3 = DVec3::new(-1.0, -1.0, 1.0);

/// Returns the rotation by Euler angles in radians.
pub(crate) fn rotation_of(angles: DVec3) -> DQuat {
    let about = |axis: DVec3, angle: f64| {
        let (sine, cosine) = libm::sincos(angle / 2.0);
        DQuat::from_vec4((axis * sine).extend(cosine))
    };
    about(DVec3::Y, angles.y) * about(DVec3::X, angles.x) * about(DVec3::Z, angles.z)
}

/// Returns a rotation as the format writes it.
pub(crate) fn format_angles(rotation: DQuat) -> [Angle; 3] {
    euler_angles(DMat3::from_quat(rotation.normalize()))
}
