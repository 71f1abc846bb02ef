//! The evaluated quantities of one particle at one moment.

use glam::{Vec3, Vec4};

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
