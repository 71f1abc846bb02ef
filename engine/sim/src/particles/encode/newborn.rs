//! A particle as its birth leaves it.

use crate::math::Quaternion;
use crate::particles::row::Attributes;
use crate::particles::update::{NodeModules, ParticleTransform, Pose};

/// One of a particle's rotations that stays as it was at the birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turning {
    /// The rotation of its whole transform.
    Whole,
    /// The particle's own rotation, within its base.
    Own,
    /// What turns its own motion and rotation within its base.
    Facing,
    /// The particle's facing, and then its base's rotation.
    BaseAndFacing,
    /// What turns its parent's space into its buffer's.
    Reorientation,
}

/// A particle at the end of the tick that it is born in.
pub(super) struct NewbornState<'a> {
    pub(super) modules: &'a NodeModules,
    pub(super) row: &'a [f32],
    pub(super) pose: &'a Pose<f32>,
    pub(super) transform: &'a ParticleTransform<f32>,
}

impl NewbornState<'_> {
    pub(super) fn rotation(&self, turning: Turning) -> Quaternion<f32> {
        let animation = self.modules.animation.as_ref();
        let kept = |column: Option<_>| column.map_or(Quaternion::IDENTITY, |column| self.row.quaternion(column));
        let facing = || kept(animation.and_then(|animation| animation.facing));
        match turning {
            Turning::Whole => self.transform.rotation,
            Turning::Own => animation.map_or(Quaternion::IDENTITY, |own| own.rotation(self.row, &self.pose.clocks)),
            Turning::Facing => facing(),
            Turning::BaseAndFacing => self.pose.base.rotation * facing(),
            Turning::Reorientation => kept(self.modules.inheritance.reorientation),
        }
    }
}
