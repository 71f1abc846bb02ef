//! Where a particle's numbers are kept: one row of `f32`s, whose columns its node's modules asked for.
//!
//! Particles rest as rows, since the few that a tick touches are scattered, and a row is one or two cache lines. The
//! kernel reads them through [`Attributes`]: a single row in place, or sixteen rows gathered into columns of vectors.

use crate::accounting::memory::{capacity_bytes, clear_and_trim, lengthen};
use crate::math::{M3, Quaternion, Real, V3};

/// The index of one attribute in a row. An attribute of several numbers takes the columns that follow too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column(pub(crate) usize);

impl Column {
    #[inline(always)]
    pub(crate) fn plus(self, columns: usize) -> Self {
        Self(self.0 + columns)
    }
}

/// The row of one particle, or the rows of sixteen.
pub(crate) trait Attributes<R: Real> {
    fn number(&self, column: Column) -> R;
    fn set(&mut self, column: Column, value: R);
    /// Returns `value` in every SIMD lane.
    fn constant(&self, value: f32) -> R;

    #[inline(always)]
    fn vector(&self, first: Column) -> V3<R> {
        V3 { x: self.number(first), y: self.number(first.plus(1)), z: self.number(first.plus(2)) }
    }

    #[inline(always)]
    fn set_vector(&mut self, first: Column, vector: V3<R>) {
        self.set(first, vector.x);
        self.set(first.plus(1), vector.y);
        self.set(first.plus(2), vector.z);
    }

    #[inline(always)]
    fn quaternion(&self, first: Column) -> Quaternion<R> {
        Quaternion { xyz: self.vector(first), w: self.number(first.plus(3)) }
    }

    #[inline(always)]
    fn set_quaternion(&mut self, first: Column, rotation: Quaternion<R>) {
        self.set_vector(first, rotation.xyz);
        self.set(first.plus(3), rotation.w);
    }

    #[inline(always)]
    fn matrix(&self, first: Column) -> M3<R> {
        M3 { x: self.vector(first), y: self.vector(first.plus(3)), z: self.vector(first.plus(6)) }
    }

    #[inline(always)]
    fn set_matrix(&mut self, first: Column, axes: M3<R>) {
        self.set_vector(first, axes.x);
        self.set_vector(first.plus(3), axes.y);
        self.set_vector(first.plus(6), axes.z);
    }
}

impl Attributes<f32> for [f32] {
    #[inline(always)]
    fn number(&self, column: Column) -> f32 {
        self[column.0]
    }

    #[inline(always)]
    fn set(&mut self, column: Column, value: f32) {
        self[column.0] = value;
    }

    #[inline(always)]
    fn constant(&self, value: f32) -> f32 {
        value
    }

    // These check the bounds once, and not for each part.
    #[inline(always)]
    fn vector(&self, first: Column) -> V3<f32> {
        let parts = &self[first.0..][..3];
        V3 { x: parts[0], y: parts[1], z: parts[2] }
    }

    #[inline(always)]
    fn set_vector(&mut self, first: Column, vector: V3<f32>) {
        self[first.0..][..3].copy_from_slice(&vector.to_array());
    }
}

/// Rows of one width, end to end, by slot.
#[derive(Debug, Default)]
pub(crate) struct RowTable {
    width: usize,
    values: Vec<f32>,
}

impl RowTable {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, values: Vec::new() }
    }

    /// Empties the table, for rows of another width.
    pub(crate) fn reset(&mut self, width: usize) {
        self.width = width;
        clear_and_trim(&mut self.values);
    }

    /// Makes the table a copy of another.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.width = other.width;
        self.values.clone_from(&other.values);
    }

    #[inline(always)]
    pub(crate) fn row(&self, slot: usize) -> &[f32] {
        &self.values[slot * self.width..][..self.width]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, slot: usize) -> &mut [f32] {
        &mut self.values[slot * self.width..][..self.width]
    }

    /// Returns every row. The table must have at least one column.
    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_exact_mut(self.width)
    }

    /// Returns a slot's row, which is added if the slot is new.
    #[inline(always)]
    pub(crate) fn claim(&mut self, slot: usize) -> &mut [f32] {
        lengthen(&mut self.values, (slot + 1) * self.width, 0.0);
        self.row_mut(slot)
    }

    /// Gives a slot as many of the first columns of `row` as it has.
    #[inline(always)]
    pub(crate) fn put(&mut self, slot: usize, row: &[f32]) {
        let width = self.width;
        self.claim(slot).copy_from_slice(&row[..width]);
    }

    /// Removes a slot's row by moving the last row there.
    #[inline(always)]
    pub(crate) fn swap_remove(&mut self, slot: usize) {
        let last = self.values.len() - self.width;
        self.values.copy_within(last.., slot * self.width);
        self.values.truncate(last);
    }

    /// Starts loading both ends of a slot's row.
    #[inline(always)]
    pub(crate) fn prefetch(&self, slot: usize) {
        prefetch_index::prefetch_index(&self.values, slot * self.width);
        prefetch_index::prefetch_index(&self.values, ((slot + 1) * self.width).saturating_sub(1));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        capacity_bytes(&self.values)
    }
}
