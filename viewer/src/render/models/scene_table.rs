//! The scene table: one row for each drawable node and each joint.
//!
//! # How it works
//! A texture mirrors the table, since WebGL2 has no storage buffers. A row is four texels, and each *line* of the
//! texture holds 256 rows. Only the rows that have changed are uploaded.
//!
//! ```text
//!          texels 0 to 2                                      texel 3
//! node     its transform, with the translation in its cell    its cell; its first joint's row, or −1
//! joint    its transform                                      unused
//! ```

use std::ops::Range;

use emberline_lane::GraphInputs;
use emberline_pose::Pose;
use glam::{DAffine3, Vec4};
use range_alloc::RangeAllocator;

use crate::assets::shared_model::SharedModel;
use crate::scene::cell::CellPosition;

/// The texels in one row. `mesh.wgsl` has the same.
pub(crate) const ROW_TEXELS: u32 = 4;
/// The rows in one line of the texture. `mesh.wgsl` has the same.
pub(crate) const LINE_ROWS: u32 = 256;
/// The most lines, which is as high as WebGL2 promises that a texture can be.
const LINES_MAX: u32 = 2048;
const ROWS_MAX: u32 = LINES_MAX * LINE_ROWS;
/// What a node that has no skin has in place of its first joint's row.
const NO_JOINTS: f32 = -1.0;

/// The rows that the inputs of a mesh particle with a graph take.
pub(super) const INPUT_ROWS: u32 = 2;

pub(crate) type Row = [Vec4; ROW_TEXELS as usize];

/// Where one posed model's rows start.
#[derive(Clone, Copy, Debug)]
pub(super) struct ModelRows {
    pub(super) first_node: u32,
    pub(super) first_joint: u32,
}

#[derive(Debug)]
pub(crate) struct SceneTable {
    rows: Vec<Row>,
    allocator: RangeAllocator<u32>,
    /// For each line, the rows that the texture lacks.
    stale_rows: Vec<Option<Range<u32>>>,
    /// The number of rows that have changed in this frame.
    pub(crate) rows_written: u64,
}

impl Default for SceneTable {
    fn default() -> Self {
        Self { rows: Vec::new(), allocator: RangeAllocator::new(0..ROWS_MAX), stale_rows: Vec::new(), rows_written: 0 }
    }
}

impl SceneTable {
    /// Takes a run of rows, and at least one. `None` if the table has no room.
    pub(super) fn allocate(&mut self, count: u64) -> Option<Range<u32>> {
        let count = u32::try_from(count).ok()?.max(1);
        let range = self.allocator.allocate_range(count).ok()?;
        // A taller texture is uploaded whole, so its height doubles.
        let line_count = range.end.div_ceil(LINE_ROWS).next_power_of_two() as usize;
        if line_count > self.stale_rows.len() {
            self.rows.resize(line_count * LINE_ROWS as usize, Row::default());
            self.stale_rows.resize(line_count, None);
        }
        Some(range)
    }

    pub(super) fn free(&mut self, range: Range<u32>) {
        self.allocator.free_range(range);
    }

    /// Writes a row for each drawable node of a posed model, which `to_world` places.
    pub(super) fn write_nodes(&mut self, model: &SharedModel, pose: &Pose, to_world: DAffine3, rows: ModelRows) {
        for (drawable, index) in model.drawables.iter().zip(rows.first_node..) {
            match drawable.first_joint {
                // Joints place a skinned mesh, and its own node does not.
                Some(first_joint) => self.write_node(index, to_world, (rows.first_joint + first_joint) as f32),
                None => self.write_node(index, to_world * pose.world[drawable.node], NO_JOINTS),
            }
        }
    }

    fn write_node(&mut self, index: u32, to_world: DAffine3, first_joint: f32) {
        let CellPosition { cell, within } = CellPosition::of(to_world.translation);
        let [x, y, z] = matrix_rows(DAffine3 { translation: within.as_dvec3(), ..to_world });
        self.write(index, [x, y, z, cell.as_vec3().extend(first_joint)]);
    }

    /// Writes a row for each joint of each skin of a posed model.
    pub(super) fn write_joints(&mut self, model: &SharedModel, pose: &Pose, first_row: u32) {
        let joints = (0..model.gltf.skins.len()).flat_map(|skin| pose.joints(&model.gltf, skin));
        for (joint, index) in joints.zip(first_row..) {
            let [x, y, z] = matrix_rows(joint);
            self.write(index, [x, y, z, Vec4::ZERO]);
        }
    }

    /// Writes what a graph reads of a particle into the first five texels of [`INPUT_ROWS`] rows.
    pub(super) fn write_inputs(&mut self, first_row: u32, inputs: &GraphInputs) {
        let [first_four @ .., fifth] = bytemuck::cast::<_, [[f32; 4]; 5]>(*inputs).map(Vec4::from);
        self.write(first_row, first_four);
        self.write(first_row + 1, [fifth, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO]);
    }

    fn write(&mut self, index: u32, row: Row) {
        let before = std::mem::replace(&mut self.rows[index as usize], row);
        // Mesh particles write all their rows in each frame, so only a real change counts.
        if before != row {
            let stale = self.stale_rows[(index / LINE_ROWS) as usize].get_or_insert(index..index);
            *stale = stale.start.min(index)..stale.end.max(index + 1);
            self.rows_written += 1;
        }
    }

    /// The height that the texture must have.
    pub(crate) fn line_count(&self) -> u32 {
        self.stale_rows.len() as u32
    }

    /// Has every row count as changed, as a new texture needs.
    pub(crate) fn mark_all_changed(&mut self) {
        for (stale, line) in self.stale_rows.iter_mut().zip(0..) {
            *stale = Some(line * LINE_ROWS..(line + 1) * LINE_ROWS);
        }
    }

    /// Calls `write` with the first index and the rows of each run that has changed since the last call. No run leaves
    /// its line.
    pub(crate) fn take_changes(&mut self, mut write: impl FnMut(u32, &[Row])) {
        for stale in &mut self.stale_rows {
            if let Some(range) = stale.take() {
                write(range.start, &self.rows[range.start as usize..range.end as usize]);
            }
        }
    }
}

/// The three rows of a transform's matrix, each with its part of the translation.
pub(super) fn matrix_rows(transform: DAffine3) -> [Vec4; 3] {
    [0, 1, 2].map(|axis| transform.matrix3.row(axis).extend(transform.translation[axis]).as_vec4())
}

/// Why something that found no room in the table is not drawn, for people.
pub(super) fn full_message() -> String {
    format!("the scene is at its limit of {ROWS_MAX} nodes and joints")
}
