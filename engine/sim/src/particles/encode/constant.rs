//! What a birth works out once from its row and its parent, for attributes to carry.

use glam::{Mat3, Vec3};

use super::newborn::{NewbornState, Turning};
use super::path::LinearPath;
use super::signal::Signal;

/// A few numbers that hold for a particle's whole life.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Constant {
    /// A signal that never changes.
    Signal(Signal),
    /// The start and the vectors of a position that is a formula of age.
    Path(LinearPath),
    BaseColor,
    BaseScale,
    BaseAxes,
    /// The axes of the particle's whole transform.
    Axes,
    /// The lengths that its axes would have with no scale of its own.
    Stretch,
    Quaternion(Turning),
    Euler(Turning),
}

impl Constant {
    /// Returns how many numbers the constant is.
    pub(super) fn width(&self) -> usize {
        match self {
            Self::Signal(_) => 1,
            Self::Path(path) => path.width(),
            Self::BaseScale | Self::Stretch | Self::Euler(_) => 3,
            Self::BaseColor | Self::Quaternion(_) => 4,
            Self::BaseAxes | Self::Axes => 9,
        }
    }

    /// Writes the constant to the start of `numbers`.
    pub(super) fn write(&self, newborn: &NewbornState<'_>, numbers: &mut [f32]) {
        let base = &newborn.pose.base;
        match self {
            Self::Signal(signal) => numbers[0] = signal.value(newborn.row, newborn.transform, &newborn.pose.clocks),
            Self::Path(path) => path.write(newborn, numbers),
            Self::BaseColor => numbers[..4].copy_from_slice(&base.color),
            Self::BaseScale => Vec3::from(base.scale).write_to_slice(numbers),
            Self::BaseAxes => Mat3::from(base.axes).write_cols_to_slice(numbers),
            Self::Axes => Mat3::from(newborn.transform.axes).write_cols_to_slice(numbers),
            Self::Stretch => {
                Vec3::from((base.axes * newborn.rotation(Turning::Own).axes()).lengths()).write_to_slice(numbers)
            }
            Self::Quaternion(turning) => {
                let rotation = newborn.rotation(*turning);
                numbers[..4].copy_from_slice(&[0, 1, 2, 3].map(|part| rotation.part(part)));
            }
            Self::Euler(turning) => newborn.rotation(*turning).euler_angles().write_to_slice(numbers),
        }
    }
}
