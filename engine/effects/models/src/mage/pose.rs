//! A pose of the mage's whole skeleton.
//!
//! Rotations are degrees about X, Y and Z. A positive X tips what is above a joint forwards, and swings what hangs from
//! it back.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::skeleton::JOINTS;
use crate::model::JointPose;

pub(super) struct Pose {
    /// The pose of each of [`JOINTS`].
    pub(super) joints: Vec<JointPose>,
}

impl Pose {
    pub(super) fn rest() -> Self {
        Self { joints: vec![JointPose::REST; JOINTS.len()] }
    }

    /// Moves a joint from its place at rest.
    pub(super) fn shift(&mut self, joint: u8, metres: [f64; 3]) {
        self.joints[usize::from(joint)].shift = metres.into();
    }

    /// Rotates a joint in its parent's space.
    pub(super) fn rotate(&mut self, joint: u8, degrees: [f64; 3]) {
        self.joints[usize::from(joint)].rotation = rotation(degrees);
    }

    /// Rotates a joint in the model's space, whatever its ancestors do. They must be rotated first.
    pub(super) fn aim(&mut self, joint: u8, degrees: [f64; 3]) {
        let mut inherited = DQuat::IDENTITY;
        let mut descendant = usize::from(joint);
        while let Some(ancestor) = JOINTS[descendant].parent.map(usize::from) {
            inherited = self.joints[ancestor].rotation * inherited;
            descendant = ancestor;
        }
        self.joints[usize::from(joint)].rotation = inherited.conjugate() * rotation(degrees);
    }
}

/// Returns the rotation about Z, then X, then Y. It is built by hand so that its sines come from `libm`.
fn rotation([about_x, about_y, about_z]: [f64; 3]) -> DQuat {
    let about = |axis: DVec3, degrees: f64| {
        let half_radians = degrees * PI / 360.0;
        let (sin, cos) = libm::sincos(half_radians);
        DQuat::from_vec4((axis * sin).extend(cos))
    };
    about(DVec3::Y, about_y) * about(DVec3::X, about_x) * about(DVec3::Z, about_z)
}
