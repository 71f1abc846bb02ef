//! The mage's joints. Its left, with the free hand, is +X.

use glam::DVec3;

use crate::figure::Joint;

pub(super) const ROOT: u8 = 0;
pub(super) const HIPS: u8 = 1;
pub(super) const CHEST: u8 = 2;
pub(super) const HEAD: u8 = 3;
pub(super) const HAT_TIP: u8 = 4;
/// Shoulder, elbow and hand.
pub(super) const FREE_ARM: [u8; 3] = [5, 6, 7];
pub(super) const STAFF_ARM: [u8; 3] = [8, 9, 10];
pub(super) const GRIP: u8 = STAFF_ARM[2];
pub(super) const GEM: u8 = 11;
/// Left, then right: a joint that slides the leg and the robe over it, and one that rocks the foot.
pub(super) const LEGS: [[u8; 2]; 2] = [[12, 13], [14, 15]];

pub(super) static JOINTS: [Joint; 16] = [
    Joint { name: "root", parent: None, position: DVec3::ZERO },
    joint("hips", ROOT, [0.0, 0.88, 0.0]),
    joint("chest", HIPS, [0.0, 1.1, 0.0]),
    joint("head", CHEST, [0.0, 1.4, 0.0]),
    joint("hat-tip", HEAD, [0.0, 1.68, -0.04]),
    joint("shoulder", CHEST, [0.18, 1.2, 0.0]),
    joint("elbow", FREE_ARM[0], [0.28, 0.99, -0.01]),
    joint("hand", FREE_ARM[1], [0.35, 0.76, 0.11]),
    joint("staff-shoulder", CHEST, [-0.18, 1.2, 0.0]),
    joint("staff-elbow", STAFF_ARM[0], [-0.29, 0.99, 0.0]),
    joint("grip", STAFF_ARM[1], [-0.39, 0.99, 0.27]),
    joint("staff", GRIP, [-0.39, 1.71, 0.27]),
    joint("left-leg", ROOT, [0.11, 0.09, 0.0]),
    joint("left-foot", LEGS[0][0], [0.11, 0.09, 0.0]),
    joint("right-leg", ROOT, [-0.11, 0.09, 0.0]),
    joint("right-foot", LEGS[1][0], [-0.11, 0.09, 0.0]),
];

const fn joint(name: &'static str, parent: u8, position: [f64; 3]) -> Joint {
    Joint { name, parent: Some(parent), position: DVec3::from_array(position) }
}

/// Where a joint is at rest.
pub(super) fn place(joint: u8) -> DVec3 {
    JOINTS[usize::from(joint)].position
}
