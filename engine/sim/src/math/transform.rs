//! A position and a rotation, with no scale.

use glam::{DQuat, DVec3};

/// Where one space is within another: a part within its owner, say, or an instance within the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RigidTransform {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
}

impl RigidTransform {
    pub(crate) const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: DQuat::IDENTITY };

    /// Takes a point from the inner space to the outer.
    pub(crate) fn transform_point(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * point
    }
}
