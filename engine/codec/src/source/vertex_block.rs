//! Vertex blocks: the changes to one source of retained geometry in one tick.
//!
//! A block is the pose, a flag for a teleport, and then what the rows themselves write.

use super::pose::Pose;
use super::state::Source;
use crate::bits::{BitReader, BitWriter};
use crate::error::DecodeError;
use crate::geometry::{RowEdit, SourceUniforms};

/// What one tick does to a source of retained geometry.
#[derive(Clone, Copy, Debug)]
pub struct RowChange<'a> {
    /// The source's pose at this tick.
    pub pose: Pose,
    /// Whether the source jumps to its new state, instead of moving there through the tick.
    pub teleport: bool,
    /// What applies to all rows at this tick.
    pub uniforms: SourceUniforms,
    /// The number of rows that leave at the front.
    pub dropped: usize,
    /// The number of the remaining rows that stay untouched.
    pub kept: usize,
    /// The whole rows that replace all after those. One that equals the row in its place costs next to nothing.
    pub values: &'a [i64],
}

impl Source {
    /// Applies this tick's change to retained geometry. Returns whether anything differed, and so a block was written.
    pub fn write_rows(&mut self, bits: &mut BitWriter, change: RowChange<'_>) -> bool {
        let Some(rows) = &mut self.rows else { return false };
        let RowChange { pose, teleport, uniforms, dropped, kept, values } = change;
        let edit = RowEdit { dropped, kept, values };
        let rows_differ = rows.is_changed_by(edit);
        let [_, current_uniforms] = rows.uniforms();
        if !rows_differ && pose == self.pose && uniforms == *current_uniforms {
            return false;
        }
        self.pose_step.write(&pose, &self.pose, teleport, bits);
        rows.write_block(uniforms, rows_differ.then_some(edit), teleport, bits);
        bits.align();
        self.set_pose(pose, teleport);
        true
    }

    /// Applies what [`Source::write_rows`] wrote. New rows may take up to `room_bytes` of memory.
    pub(super) fn read_vertex_block(&mut self, block: &[u8], room_bytes: usize) -> Result<(), DecodeError> {
        let bits = &mut BitReader::new(block);
        let teleport = self.read_pose(bits)?;
        if let Some(rows) = &mut self.rows {
            rows.read_block(teleport, bits, room_bytes)?;
        }
        bits.finish()
    }
}
