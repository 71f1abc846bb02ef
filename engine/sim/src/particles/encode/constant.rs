//! What a birth works out once from its row and its parent, for attributes to carry.

use glam::{Mat3, Vec3};

use super::position::LinearPath;
use super::signal::Signal;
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

/// A few numbers that hold for a particle's whole life.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Constant {
    Signal(Signal),
    Path(LinearPath),
    BaseColor,
    BaseScale,
    BaseAxes,
    /// Its frame's.
    Axes,
    /// The lengths that its axes would have with no scale of its own.
    Stretch,
    Quaternion(Turning),
    Euler(Turning),
}

/// A particle at the end of the tick that it is born in.
pub(crate) struct Newly<'a> {
    pub(super) level: &'a Level,
    pub(super) row: &'a [f32],
    pub(super) pose: &'a Pose<f32>,
    pub(super) frame: &'a Frame<f32>,
}

impl Newly<'_> {
    fn rotation(&self, turning: Turning) -> Quaternion<f32> {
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

impl Constant {
    /// How many numbers it is.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Signal(_) => 1,
            Self::Path(path) => path.width(),
            Self::BaseScale | Self::Stretch | Self::Euler(_) => 3,
            Self::BaseColor | Self::Quaternion(_) => 4,
            Self::BaseAxes | Self::Axes => 9,
        }
    }

    /// Fills the start of `numbers`.
    pub(super) fn write(&self, newly: &Newly<'_>, numbers: &mut [f32]) {
        let base = &newly.pose.base;
        match self {
            Self::Signal(signal) => numbers[0] = signal.value(newly.row, newly.frame, &newly.pose.clocks),
            Self::Path(path) => path.write(newly, numbers),
            Self::BaseColor => numbers[..4].copy_from_slice(&base.color),
            Self::BaseScale => Vec3::from(base.scale).write_to_slice(numbers),
            Self::BaseAxes => Mat3::from(base.axes).write_cols_to_slice(numbers),
            Self::Axes => Mat3::from(newly.frame.axes).write_cols_to_slice(numbers),
            Self::Stretch => {
                Vec3::from((base.axes * newly.rotation(Turning::Own).axes()).lengths()).write_to_slice(numbers)
            }
            Self::Quaternion(turning) => {
                let rotation = newly.rotation(*turning);
                numbers[..4].copy_from_slice(&[0, 1, 2, 3].map(|part| rotation.part(part)));
            }
            Self::Euler(turning) => newly.rotation(*turning).euler_angles().write_to_slice(numbers),
        }
    }
}
