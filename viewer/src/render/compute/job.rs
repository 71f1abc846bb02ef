//! One draw of one source in one frame, as the shader reads it.

use std::ops::Add;

use bytemuck::{Pod, Zeroable};
use emberline_codec::Source;
use glam::Vec3;

use super::TILE;
use super::arena::Home;
use super::row_shape::RowShape;
use crate::particles::{Seen, Sorting};

/// Which pass expands a job's particles. The shader has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Plain = 0,
    Outline = 1,
    Mesh = 2,
}

impl Shape {
    pub(super) fn of(source: &Source) -> Self {
        match source.look() {
            look if look.has_model() => Self::Mesh,
            look if look.outline.is_some() => Self::Outline,
            _ => Self::Plain,
        }
    }
}

/// A number of each thing that jobs take.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Counts {
    /// Workgroups of the passes over slots.
    pub(super) tiles: u32,
    /// Sort keys, one for each slot.
    pub(super) entries: u32,
    /// Evaluated particles with outlines.
    pub(super) heads: u32,
    /// Rows of outlines' vertices, which are threads of the pass that makes them.
    pub(super) rows: u32,
    pub(super) vertices: u32,
    /// Instances of the call that draws every shape but meshes.
    pub(super) quads: u32,
    /// Instances of a part of a model.
    pub(super) copies: u32,
}

impl Counts {
    /// What one draw of a source takes. A source's limits keep each below 2²⁷.
    pub(super) fn of(source: &Source) -> Self {
        let slots = source.slot_extent() as u32;
        let live = source.live() as u32;
        let sorted = Self { tiles: slots.div_ceil(TILE), entries: slots, ..Self::default() };
        let shape = Shape::of(source);
        if shape == Shape::Mesh {
            return Self { copies: live, ..sorted };
        }
        let head = RowShape::of(source.look());
        Self {
            heads: if shape == Shape::Outline { live } else { 0 },
            rows: live * head.rows,
            vertices: live * head.rows * head.row_vertices,
            quads: live * (head.quads + u32::from(source.look().tail.is_some())),
            ..sorted
        }
    }

    pub(super) fn fit_within(self, limits: Self) -> bool {
        self.to_array().into_iter().zip(limits.to_array()).all(|(count, limit)| count <= limit)
    }

    /// It saturates, so that too much never seems to fit.
    pub(super) fn times(self, factor: u32) -> Self {
        bytemuck::cast(self.to_array().map(|count| count.saturating_mul(factor)))
    }

    fn to_array(self) -> [u32; 7] {
        bytemuck::cast(self)
    }
}

impl Add for Counts {
    type Output = Self;

    /// It saturates likewise.
    fn add(self, other: Self) -> Self {
        let mut sums = self.to_array();
        for (sum, count) in sums.iter_mut().zip(other.to_array()) {
            *sum = sum.saturating_add(count);
        }
        bytemuck::cast(sums)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Job {
    /// What positions are relative to, from the eye.
    base: Vec3,
    /// Multiplies positions and tails.
    scale: f32,
    /// The quaternion that turns positions, tails and oriented heads.
    axes: [f32; 4],
    /// The emitter's, which planes and meshes follow.
    rotation: [f32; 4],
    opacity: f32,
    /// Multiplies half-extents.
    size_scale: f32,
    /// The fraction of its particles that thinning keeps.
    kept: f32,
    /// Its texture's, with the lane's bits above it.
    pub(super) layer: u32,
    /// These three are places in the arena.
    particles: u32,
    groups: u32,
    look: u32,
    /// One past the highest live slot.
    slots: u32,
    live: u32,
    /// The index that the source's next birth gets.
    next_index: u32,
    order: u32,
    pub(super) shape: u32,
    /// For meshes, its place among the frame's parts of models.
    pub(super) part: u32,
    /// What the jobs before it have taken, which is where its own share starts.
    pub(super) first: Counts,
}

const _: () = assert!(size_of::<Job>() == 128);

impl Job {
    /// Its layer and its shares wait until the frame's draws have been sorted.
    pub(super) fn new(source: &Source, seen: &Seen, home: &Home) -> Self {
        Self {
            base: seen.base,
            scale: seen.placement.scale,
            axes: seen.placement.axes.to_array(),
            rotation: seen.placement.rotation.to_array(),
            opacity: seen.placement.opacity,
            size_scale: source.header().size_scale,
            kept: seen.kept,
            layer: 0,
            particles: home.particles,
            groups: home.groups,
            look: home.look,
            slots: source.slot_extent() as u32,
            live: source.live() as u32,
            next_index: source.next_index(),
            order: match seen.sorting {
                Sorting::Depth => 0,
                Sorting::OldestFirst => 1,
                Sorting::NewestFirst => 2,
                Sorting::Strips => 3,
            },
            shape: Shape::of(source) as u32,
            part: 0,
            first: Counts::default(),
        }
    }
}
