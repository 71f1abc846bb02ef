//! The evaluated quantities of one particle at one moment.

use glam::{Mat3, Vec3, Vec4};

use super::cells::NextCell;
use super::quantity::DATA_COUNT;

/// One particle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The number of births in the source before this particle's. It wraps.
    pub index: u32,
    /// The particle's age, in seconds.
    pub age: f32,
    /// The particle's position in the source's space, which a [`crate::Placement`] takes to the world.
    pub position: Vec3,
    /// The vector from the position to the tail's end, in the source's space. It is zero without a tail.
    pub tail: Vec3,
    /// The particle's Euler angles. For an oriented head they are only one factor of [`crate::Contour::axes`].
    pub rotation: Vec3,
    /// The particle's half-extents in metres, before twinkling.
    pub scale: Vec3,
    /// The particle's gamma-encoded colour and its alpha, from 0 to 1, before the source's opacity.
    pub color: Vec4,
    /// The texture cell of the head, not yet wrapped to the grid.
    pub head_cell: u32,
    /// The texture cell of the tail, not yet wrapped to the grid.
    pub tail_cell: u32,
}

impl Sample {
    /// The particle's own axes within those of its facing, as long as its half-extents.
    #[inline]
    pub fn basis(&self) -> Mat3 {
        euler_axes(self.rotation) * Mat3::from_diagonal(self.scale)
    }
}

/// The rotation by Euler angles: about Z first, then X, then Y. Its sines are the same on every processor.
#[inline]
pub(super) fn euler_axes(angles: Vec3) -> Mat3 {
    let (sin_z, cos_z) = libm::sincosf(angles.z);
    let about_z = Mat3::from_cols(Vec3::new(cos_z, sin_z, 0.0), Vec3::new(-sin_z, cos_z, 0.0), Vec3::Z);
    // Most particles only roll.
    if angles.x == 0.0 && angles.y == 0.0 {
        return about_z;
    }
    let (sin_x, cos_x) = libm::sincosf(angles.x);
    let (sin_y, cos_y) = libm::sincosf(angles.y);
    let about_x = Mat3::from_cols(Vec3::X, Vec3::new(0.0, cos_x, sin_x), Vec3::new(0.0, -sin_x, cos_x));
    let about_y = Mat3::from_cols(Vec3::new(cos_y, 0.0, -sin_y), Vec3::Y, Vec3::new(sin_y, 0.0, cos_y));
    about_y * about_x * about_z
}

/// The numbers of one particle at one moment that only a graph reads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GraphSample {
    /// The fraction of the particle's life that has passed.
    pub life: f32,
    /// The particle's own numbers.
    pub data: [f32; DATA_COUNT],
    /// The cell that its head will show next.
    pub head: NextCell,
    /// The cell that its tail will show next.
    pub tail: NextCell,
}
