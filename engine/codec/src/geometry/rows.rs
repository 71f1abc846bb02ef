//! Retained geometry: a queue of rows of integers.

use std::slice::ChunksExact;

use emberline_proto::Tick;
use emberline_proto::v1::vertices::Form;
use glam::I64Vec3;

use crate::SourceUniforms;

/// No value of a row is larger in magnitude.
pub const ROW_VALUE_MAX: i64 = 1 << 50;
/// A colour channel of 1.
pub const COLOR_STEPS: f64 = 255.0;
/// Cells, and metres, along each side of a source of heights.
pub const HEIGHTS_SIDE: usize = 32;
/// The height of a cell with no surface.
pub const NO_HEIGHT: i64 = -ROW_VALUE_MAX;
pub(crate) const COLUMNS_MAX: usize = 9;

/// The values in a row of this form.
pub fn columns(form: Form) -> usize {
    match form {
        Form::Unspecified | Form::Quads | Form::Model => 9,
        Form::Carrier => 2,
        Form::Projected | Form::Beam => 4,
        Form::Ribbon => 7,
        Form::Heights => 1,
    }
}

/// The rows of one source, and what applies to all of them.
#[derive(Clone, Debug)]
pub struct Rows {
    pub(crate) form: Form,
    /// Dropped rows stay at the front until they are half of it.
    values: Vec<i64>,
    first: usize,
    /// The tick at which the source's age is 0. It wraps, since a keyframe gives only the age.
    pub(crate) born: Tick,
    pub(crate) uniforms: SourceUniforms,
    /// At the tick before; the same as `uniforms` after a teleport.
    pub(crate) dials_before: SourceUniforms,
    /// A beam's values at the tick before, if this tick moved its points.
    pub(crate) values_before: Vec<i64>,
    /// Holds every position, and may be larger.
    pub(crate) low: I64Vec3,
    pub(crate) high: I64Vec3,
    /// Rows written since the box was measured.
    stale: usize,
}

impl Rows {
    pub(crate) fn new(form: Form, born: Tick) -> Self {
        let (values, values_before, uniforms, dials_before) = Default::default();
        let (low, high) = (I64Vec3::MAX, I64Vec3::MIN);
        Self { form, values, first: 0, born, uniforms, dials_before, values_before, low, high, stale: 0 }
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.values().len() / columns(self.form)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.values().is_empty()
    }

    /// All rows, end to end.
    pub fn values(&self) -> &[i64] {
        &self.values[self.first..]
    }

    /// Each row.
    pub fn iter(&self) -> ChunksExact<'_, i64> {
        self.values().chunks_exact(columns(self.form))
    }

    /// What applies to all rows, at the tick before and now.
    pub fn uniforms(&self) -> [&SourceUniforms; 2] {
        [&self.dials_before, &self.uniforms]
    }

    /// For drawing between ticks, a beam's values at the tick before. A keyframe does not hold them.
    pub fn values_before(&self) -> &[i64] {
        if self.values_before.len() == self.values().len() { &self.values_before } else { self.values() }
    }

    pub(crate) fn advance(&mut self) {
        self.dials_before = self.uniforms;
        self.values_before.clear();
    }

    pub(crate) fn drop_front(&mut self, rows: usize) {
        self.first += rows * columns(self.form);
        if 2 * self.first > self.values.len() {
            self.values.drain(..std::mem::take(&mut self.first));
        }
    }

    /// Writes row number `at`, which may be the one after the last.
    pub(crate) fn set(&mut self, at: usize, row: &[i64]) {
        let start = self.first + at * row.len();
        match self.values.get_mut(start..start + row.len()) {
            Some(place) => place.copy_from_slice(row),
            None => self.values.extend_from_slice(row),
        }
        (self.low, self.high) = widened(self.form, (self.low, self.high), row);
        self.stale += 1;
    }

    /// Ends a change. The box is measured afresh once a quarter of the rows are new, so a row costs the same in any number.
    pub(crate) fn settle(&mut self, rows: usize) {
        self.stale += self.len() - rows;
        self.values.truncate(self.first + rows * columns(self.form));
        if 4 * self.stale >= rows {
            let empty = (I64Vec3::MAX, I64Vec3::MIN);
            (self.low, self.high) = self.iter().fold(empty, |so_far, row| widened(self.form, so_far, row));
            self.stale = 0;
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + (self.values.capacity() + self.values_before.capacity()) * size_of::<i64>()
    }
}

fn widened(form: Form, (low, high): (I64Vec3, I64Vec3), row: &[i64]) -> (I64Vec3, I64Vec3) {
    let (middle, reach) = match form {
        Form::Heights if row[0] == NO_HEIGHT => return (low, high),
        Form::Heights => (I64Vec3::Y * row[0], 0),
        Form::Model if row[0] == crate::model_state::SIZE => (I64Vec3::ZERO, row[1].abs()),
        Form::Model => return (low, high),
        Form::Carrier => (I64Vec3::ZERO, 0),
        Form::Ribbon => (I64Vec3::from_slice(row), I64Vec3::from_slice(&row[3..]).abs().element_sum()),
        _ => (I64Vec3::from_slice(row), 0),
    };
    (low.min(middle - reach), high.max(middle + reach))
}
