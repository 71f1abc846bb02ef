//! The mage's joints. Its left, with the free hand, is +X.

use glam::DVec3;

use crate::model::Joint;

/// The joints of one arm.
pub(super) struct Arm {
    pub(super) shoulder: u8,
    pub(super) elbow: u8,
    pub(super) hand: u8,
}

/// The joints of one leg.
pub(super) struct Leg {
    /// The joint that slides the leg, and the robe over it.
    pub(super) slide: u8,
    /// The joint that rocks the foot.
    pub(super) foot: u8,
}

// These are indices into `JOINTS`.
const ROOT: u8 = 0;
pub(super) const HIPS: u8 = 1;
pub(super) const CHEST: u8 = 2;
pub(super) const HEAD: u8 = 3;
pub(super) const HAT_TIP: u8 = 4;
pub(super) const FREE_ARM: Arm = Arm { shoulder: 5, elbow: 6, hand: 7 };
pub(super) const STAFF_ARM: Arm = Arm { shoulder: 8, elbow: 9, hand: 10 };
pub(super) const GRIP: u8 = STAFF_ARM.hand;
pub(super) const GEM: u8 = 11;
pub(super) const LEFT_LEG: Leg = Leg { slide: 12, foot: 13 };
pub(super) const RIGHT_LEG: Leg = Leg { slide: 14, foot: 15 };

/// Every joint, with its parent and its position at rest. Effect files attach to them by name.
pub(super) static JOINTS: [Joint; 16] = [
    Joint { name: "root", parent: None, position: DVec3::ZERO },
    joint("hips", ROOT, [0.0, 0.88, 0.0]),
    joint("chest", HIPS, [0.0, 1.1, 0.0]),
    joint("head", CHEST, [0.0, 1.4, 0.0]),
    joint("hat-tip", HEAD, [0.0, 1.68, -0.04]),
    joint("shoulder", CHEST, [0.18, 1.2, 0.0]),
    joint("elbow", FREE_ARM.shoulder, [0.28, 0.99, -0.01]),
    joint("hand", FREE_ARM.elbow, [0.35, 0.76, 0.11]),
    joint("staff-shoulder", CHEST, [-0.18, 1.2, 0.0]),
    joint("staff-elbow", STAFF_ARM.shoulder, [-0.29, 0.99, 0.0]),
    joint("grip", STAFF_ARM.elbow, [-0.39, 0.99, 0.27]),
    joint("staff", GRIP, [-0.39, 1.71, 0.27]),
    joint("left-leg", ROOT, [0.11, 0.09, 0.0]),
    joint("left-foot", LEFT_LEG.slide, [0.11, 0.09, 0.0]),
    joint("right-leg", ROOT, [-0.11, 0.09, 0.0]),
    joint("right-foot", RIGHT_LEG.slide, [-0.11, 0.09, 0.0]),
];

const fn joint(name: &'static str, parent: u8, position: [f64; 3]) -> Joint {
    Joint { name, parent: Some(parent), position: DVec3::from_array(position) }
}

/// Returns where a joint is at rest.
pub(super) fn rest_position(joint: u8) -> DVec3 {
    JOINTS[usize::from(joint)].position
}
