//! Stores the rows of one source of retained geometry, as a queue.

use std::slice::ChunksExact;

use emberline_proto::Tick;
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, I64Vec3};

use super::form::{HEIGHTS_SIDE, NO_HEIGHT, columns, model_row};
use super::uniforms::SourceUniforms;
use crate::math::Bounds;

/// Weather is kept off what lies up to this far below a surface, so a source of heights matters to views down there.
const SHELTER_METRES: f64 = 256.0;

/// A box around the positions of some rows, in their steps.
#[derive(Clone, Copy, Debug)]
struct RowBounds {
    /// The corner that is least on every axis.
    low: I64Vec3,
    /// The corner that is greatest on every axis.
    high: I64Vec3,
}

impl RowBounds {
    /// The box around no positions.
    const EMPTY: Self = Self { low: I64Vec3::MAX, high: I64Vec3::MIN };

    /// Widens the box to contain what `row` stands for.
    fn include_row(&mut self, form: Form, row: &[i64]) {
        match form {
            Form::Heights if row[0] == NO_HEIGHT => {}
            Form::Heights => self.include_cube(I64Vec3::Y * row[0], 0),
            Form::Model if row[0] == model_row::SIZE => self.include_cube(I64Vec3::ZERO, row[1].abs()),
            // A decal's box depends on its pose as well, and a text's on its first row alone.
            Form::Model | Form::Decal | Form::Text => {}
            Form::Carrier => self.include_cube(I64Vec3::ZERO, 0),
            Form::Ribbon => {
                // An edge may be rotated to face the camera. This sum is at least its half-length, in any direction.
                let to_top = I64Vec3::from_slice(&row[3..]);
                self.include_cube(I64Vec3::from_slice(row), to_top.abs().element_sum());
            }
            Form::Unspecified
            | Form::Quads
            | Form::Projected
            | Form::Beam
            | Form::HiddenGround
            | Form::HiddenWater
            | Form::Solid
            | Form::Light => {
                self.include_cube(I64Vec3::from_slice(row), 0);
            }
        }
    }

    fn include_cube(&mut self, centre: I64Vec3, half_side: i64) {
        self.low = self.low.min(centre - half_side);
        self.high = self.high.max(centre + half_side);
    }
}

/// The rows of one source, and what applies to all of them.
#[derive(Clone, Debug)]
pub struct Rows {
    /// What the columns of a row mean.
    pub(super) form: Form,
    /// The rows, end to end, after those that were dropped but are not removed yet.
    values: Vec<i64>,
    /// The index in `values` at which the first row begins.
    first_value: usize,
    /// The tick at which the source's age is 0. It wraps, since a keyframe gives only the age.
    pub(super) born: Tick,
    /// What applies to all rows at this tick.
    pub(super) uniforms: SourceUniforms,
    /// What applied to all rows at the tick before. After a teleport it equals `uniforms`.
    pub(super) uniforms_before: SourceUniforms,
    /// A beam's values at the tick before, if this tick had a block that was no teleport. Otherwise it is empty.
    pub(super) values_before: Vec<i64>,
    /// A box around every row. It only grows until it is measured afresh.
    bounds: RowBounds,
    /// The number of rows that were written, or cut off the end, since `bounds` was measured.
    changes_since_measured: usize,
}

impl Rows {
    /// No rows yet, for a source whose age is 0 at the tick `born`.
    pub(crate) fn new(form: Form, born: Tick) -> Self {
        Self {
            form,
            values: Vec::new(),
            first_value: 0,
            born,
            uniforms: SourceUniforms::default(),
            uniforms_before: SourceUniforms::default(),
            values_before: Vec::new(),
            bounds: RowBounds::EMPTY,
            changes_since_measured: 0,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values().len() / columns(self.form)
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values().is_empty()
    }

    /// The values of all rows, end to end.
    pub fn values(&self) -> &[i64] {
        &self.values[self.first_value..]
    }

    /// Each row, from the front of the queue.
    pub fn iter(&self) -> ChunksExact<'_, i64> {
        self.values().chunks_exact(columns(self.form))
    }

    /// The row at `index`, if there is one.
    pub(super) fn row(&self, index: usize) -> Option<&[i64]> {
        let width = columns(self.form);
        self.values().get(index * width..(index + 1) * width)
    }

    /// What applies to all rows: first at the tick before, and then at this tick.
    pub fn uniforms(&self) -> [&SourceUniforms; 2] {
        [&self.uniforms_before, &self.uniforms]
    }

    /// Whether what applies to all rows changed in this tick.
    pub(crate) fn have_uniforms_changed(&self) -> bool {
        self.uniforms_before != self.uniforms
    }

    /// A beam's values at the tick before, for drawing between ticks.
    ///
    /// They are this tick's values if the number of rows has changed, and after a keyframe, which does not hold them.
    pub fn values_before(&self) -> &[i64] {
        if self.values_before.len() == self.values().len() { &self.values_before } else { self.values() }
    }

    /// The source's age at `tick`, in ticks.
    pub(crate) fn age_ticks(&self, tick: Tick) -> u64 {
        tick.0.wrapping_sub(self.born.0)
    }

    /// Starts the next tick, in which nothing has changed yet.
    pub(crate) fn advance(&mut self) {
        self.uniforms_before = self.uniforms;
        self.values_before.clear();
    }

    /// Removes `count` rows from the front of the queue.
    pub(super) fn drop_front(&mut self, count: usize) {
        self.first_value += count * columns(self.form);
        // The rest are moved only once over half of the buffer is dropped, so that a drop takes constant time on
        // average.
        if 2 * self.first_value > self.values.len() {
            self.values.drain(..self.first_value);
            self.first_value = 0;
        }
    }

    /// Writes the row at `index`, which may be just past the last.
    pub(super) fn set(&mut self, index: usize, row: &[i64]) {
        let start = self.first_value + index * row.len();
        match self.values.get_mut(start..start + row.len()) {
            Some(existing) => existing.copy_from_slice(row),
            None => self.values.extend_from_slice(row),
        }
        self.bounds.include_row(self.form, row);
        self.changes_since_measured += 1;
    }

    /// Ends a change, and cuts off any rows after the first `row_count`.
    pub(super) fn end_change(&mut self, row_count: usize) {
        self.changes_since_measured += self.len() - row_count;
        self.values.truncate(self.first_value + row_count * columns(self.form));
        // Measuring only once a quarter of the rows have changed makes a change cost the same among any number of rows.
        if 4 * self.changes_since_measured >= row_count {
            self.measure_bounds();
        }
    }

    fn measure_bounds(&mut self) {
        let mut bounds = RowBounds::EMPTY;
        for row in self.iter() {
            bounds.include_row(self.form, row);
        }
        self.bounds = bounds;
        self.changes_since_measured = 0;
    }

    /// A box around every row, in the source's space, or `None` if no row has a position.
    pub(crate) fn local_bounds(&self, step_metres: f64) -> Option<Bounds> {
        let has_positions = self.bounds.low.x <= self.bounds.high.x;
        if !has_positions || self.is_empty() {
            return None;
        }
        let mut low = self.bounds.low.as_dvec3() * step_metres;
        let mut high = self.bounds.high.as_dvec3() * step_metres;
        if self.form == Form::Heights {
            low.y -= SHELTER_METRES;
            // These rows hold only heights. Their cells cover a square from the origin.
            high += DVec3::new(HEIGHTS_SIDE as f64, 0.0, HEIGHTS_SIDE as f64);
        }
        Some(Bounds::between(low, high))
    }

    /// The bytes of memory that the rows take. It includes this struct, which a source keeps in a box.
    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + (self.values.capacity() + self.values_before.capacity()) * size_of::<i64>()
    }
}
