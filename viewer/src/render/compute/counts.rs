//! The room that a job takes in each buffer and each pass. The CPU knows it without looking at any particle.

use std::ops::Add;

use bytemuck::{Pod, Zeroable};
use emberline_codec::Source;

use super::row_shape::RowShape;

/// The threads of a workgroup, which sort that many slots of one source. `shader/bindings.wgsl` has the same.
pub(super) const TILE: u32 = 256;

/// A particle's inputs for a graph take the room of this many vertices. `shader/inputs.wgsl` has the same.
const INPUTS_VERTICES: u32 = 3;
/// The number of [`Shape`]s.
pub(super) const SHAPE_COUNT: usize = 3;

/// Which pass expands a job's particles. The shaders' `SHAPE_` constants have the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Plain = 0,
    Outline = 1,
    Mesh = 2,
}

impl Shape {
    pub(super) fn of(source: &Source) -> Self {
        let look = source.look();
        if look.has_model() {
            Self::Mesh
        } else if look.outline.is_some() {
            Self::Outline
        } else {
            Self::Plain
        }
    }
}

/// A number of each thing that jobs take. `Counts` in `shader/bindings.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Counts {
    /// The workgroups of the passes over slots.
    pub(super) tiles: u32,
    /// The sort keys, of which each slot has one.
    pub(super) entries: u32,
    /// The evaluated particles that have outlines.
    pub(super) heads: u32,
    /// The rows of outlines' vertices, which are threads of the pass that makes them.
    pub(super) rows: u32,
    /// The inputs of particles that have a graph, and then the vertices of outlines.
    pub(super) vertices: u32,
    /// The instances of the call that draws every shape but meshes.
    pub(super) quads: u32,
    /// The instances of parts of models.
    pub(super) instances: u32,
}

impl Counts {
    /// What one draw of a source takes. A source's limits keep each below 2²⁷.
    pub(super) fn of(source: &Source) -> Self {
        let slots = source.slot_extent() as u32;
        let live = source.live() as u32;
        // Sorting goes over every slot, free or not, and all that follows over the live particles alone.
        let sorted = Self { tiles: slots.div_ceil(TILE), entries: slots, ..Self::default() };
        let shape = Shape::of(source);
        // A tail shows another cell than its head, so it has inputs of its own.
        let tails = u32::from(source.look().tail.is_some());
        let inputs = if source.look().graph().is_some() { live * (1 + tails) * INPUTS_VERTICES } else { 0 };
        if shape == Shape::Mesh {
            return Self { instances: live, vertices: inputs, ..sorted };
        }
        let head = RowShape::of(source.look());
        Self {
            heads: if shape == Shape::Outline { live } else { 0 },
            rows: live * head.rows,
            vertices: inputs + live * head.rows * head.row_vertices,
            quads: live * (head.quads + tails),
            ..sorted
        }
    }

    pub(super) fn fit_within(self, limits: Self) -> bool {
        self.to_array().into_iter().zip(limits.to_array()).all(|(count, limit)| count <= limit)
    }

    /// Multiplies each count. It saturates, so that too much never seems to fit.
    pub(super) fn times(self, factor: u32) -> Self {
        bytemuck::cast(self.to_array().map(|count| count.saturating_mul(factor)))
    }

    fn to_array(self) -> [u32; 7] {
        bytemuck::cast(self)
    }
}

impl Add for Counts {
    type Output = Self;

    /// Adds each count. It saturates, so that too much never seems to fit.
    fn add(self, other: Self) -> Self {
        let mut sums = self.to_array();
        for (sum, count) in sums.iter_mut().zip(other.to_array()) {
            *sum = sum.saturating_add(count);
        }
        bytemuck::cast(sums)
    }
}
