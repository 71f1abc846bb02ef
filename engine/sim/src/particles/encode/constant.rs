//! What a birth works out once from its row and its parent, for attributes to carry.

use glam::{Mat3, Vec3};

use super::newly::{Newly, Turning};
use super::path::LinearPath;
use super::signal::Signal;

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
