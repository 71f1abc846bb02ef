//! The scene table: one row for each drawable node and each joint. A texture mirrors it, since WebGL2 has no storage buffers.

use std::ops::Range;

use glam::{DAffine3, Vec4};
use range_alloc::RangeAllocator;

use crate::geometry::Cell;

/// Three lines of a transform, whose translation is within a cell; then that cell, and the first row of its joints or −1.
pub(crate) type Row = [Vec4; 4];

/// The rows in one line of the texture. The shader has the same.
pub(crate) const LINE_ROWS: u32 = 256;
pub(super) const ROWS_MAX: u32 = 2048 * LINE_ROWS;

#[derive(Debug)]
pub(crate) struct Table {
    rows: Vec<Row>,
    ranges: RangeAllocator<u32>,
    /// For each line, the rows that the texture lacks.
    stale: Vec<Option<Range<u32>>>,
    pub(super) written: u64,
}

impl Default for Table {
    fn default() -> Self {
        Self { rows: Vec::new(), ranges: RangeAllocator::new(0..ROWS_MAX), stale: Vec::new(), written: 0 }
    }
}

pub(super) fn lines_of(transform: DAffine3) -> [Vec4; 3] {
    [0, 1, 2].map(|line| transform.matrix3.row(line).extend(transform.translation[line]).as_vec4())
}

impl Table {
    pub(super) fn allocate(&mut self, rows: u64) -> Option<Range<u32>> {
        let range = self.ranges.allocate_range(u32::try_from(rows).ok()?.max(1)).ok()?;
        let lines = range.end.div_ceil(LINE_ROWS).next_power_of_two() as usize;
        if lines > self.stale.len() {
            self.rows.resize(lines * LINE_ROWS as usize, Row::default());
            self.stale.resize(lines, None);
        }
        Some(range)
    }

    pub(super) fn free(&mut self, range: Range<u32>) {
        self.ranges.free_range(range);
    }

    /// `joints` is the row that a skinned node's joints start at.
    pub(super) fn write_node(&mut self, row: u32, world: DAffine3, joints: Option<u32>) {
        let Cell { whole, within } = Cell::of(world.translation);
        let [x, y, z] = lines_of(DAffine3 { translation: within.as_dvec3(), ..world });
        self.write(row, [x, y, z, whole.as_vec3().extend(joints.map_or(-1.0, |row| row as f32))]);
    }

    pub(super) fn write_joint(&mut self, row: u32, joint: DAffine3) {
        let [x, y, z] = lines_of(joint);
        self.write(row, [x, y, z, Vec4::ZERO]);
    }

    fn write(&mut self, at: u32, row: Row) {
        if std::mem::replace(&mut self.rows[at as usize], row) != row {
            let stale = self.stale[(at / LINE_ROWS) as usize].get_or_insert(at..at);
            *stale = stale.start.min(at)..stale.end.max(at + 1);
            self.written += 1;
        }
    }

    pub(crate) fn lines(&self) -> u32 {
        self.stale.len() as u32
    }

    /// Each run of rows that has changed since the last call, or with `all` each line, and the row that it starts at.
    pub(crate) fn take_changes(&mut self, all: bool) -> impl Iterator<Item = (u32, &[Row])> {
        let rows = &self.rows;
        let changed =
            self.stale.iter_mut().zip(0..).filter_map(move |(stale, line)| {
                all.then_some(line * LINE_ROWS..(line + 1) * LINE_ROWS).or(stale.take())
            });
        changed.map(move |range| (range.start, &rows[range.start as usize..range.end as usize]))
    }
}
