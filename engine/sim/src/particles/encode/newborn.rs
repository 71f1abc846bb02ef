//! A particle as its birth leaves it.

use crate::math::Quaternion;
use crate::particles::buffer::Attributes;
use crate::particles::update::{Frame, Level, Pose};

/// One of a particle's rotations that stays as it was at the birth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Turning {
    /// Its frame's.
    Whole,
    /// Its own, within its base.
    Own,
    /// What turns its own motion and rotation within its base.
    Facing,
    /// That, and then its base's.
    BaseAndFacing,
    /// What turns its parent's space into its pool's.
    Reorientation,
}

/// A particle at the end of the tick that it is born in.
pub(super) struct Newly<'a> {
    pub(super) level: &'a Level,
    pub(super) row: &'a [f32],
    pub(super) pose: &'a Pose<f32>,
    pub(super) frame: &'a Frame<f32>,
}

impl Newly<'_> {
    pub(super) fn rotation(&self, turning: Turning) -> Quaternion<f32> {
        let animation = self.level.animation.as_ref();
        let kept = |column: Option<_>| column.map_or(Quaternion::IDENTITY, |column| self.row.quaternion(column));
        let facing = || kept(animation.and_then(|animation| animation.facing));
        match turning {
            Turning::Whole => self.frame.rotation,
            Turning::Own => animation.map_or(Quaternion::IDENTITY, |own| own.rotation(self.row, &self.pose.clocks)),
            Turning::Facing => facing(),
            Turning::BaseAndFacing => self.pose.base.rotation * facing(),
            Turning::Reorientation => kept(self.level.inheritance.reorientation),
        }
    }
}
