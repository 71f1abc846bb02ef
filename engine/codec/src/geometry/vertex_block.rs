//! The part of a vertex block, or of a keyframe of retained geometry, that follows the source's pose.
//!
//! ```text
//! a block       the uniforms; a flag, and if it is set the number of rows dropped at the front and a tail
//! a keyframe    the age; the uniforms; the uniforms of the tick before; a tail that replaces no rows
//! ```

use emberline_proto::v1::vertices::Form;
use emberline_proto::{Tick, limits};

use super::form::{HEIGHTS_SIDE, columns};
use super::rows::Rows;
use super::uniforms::SourceUniforms;
use crate::bits::{BitReader, BitWriter};
use crate::error::{DecodeError, require, require_at_most, require_room};

/// A change to a queue of rows.
#[derive(Clone, Copy)]
pub(crate) struct RowEdit<'a> {
    /// The number of rows that leave at the front.
    pub(crate) dropped: usize,
    /// The number of the remaining rows that stay untouched.
    pub(crate) kept: usize,
    /// The whole rows that replace all after those.
    pub(crate) values: &'a [i64],
}

impl Rows {
    /// Whether `edit` would change any row.
    pub(crate) fn is_changed_by(&self, edit: RowEdit<'_>) -> bool {
        edit.dropped > 0 || self.values()[edit.kept * columns(self.form)..] != *edit.values
    }

    /// Applies this tick's uniforms and edit, if it has one, and writes them.
    pub(crate) fn write_block(
        &mut self,
        uniforms: SourceUniforms,
        edit: Option<RowEdit<'_>>,
        teleport: bool,
        bits: &mut BitWriter,
    ) {
        uniforms.write(&self.uniforms, bits);
        self.begin_change(uniforms, teleport);
        bits.put_flag(edit.is_some());
        if let Some(edit) = edit {
            bits.put_golomb(edit.dropped as u64, 0);
            self.drop_front(edit.dropped);
            self.write_tail(edit.kept, edit.values, bits);
        }
    }

    /// Applies what [`Rows::write_block`] wrote. New rows may take up to `room_bytes` of memory.
    pub(crate) fn read_block(
        &mut self,
        teleport: bool,
        bits: &mut BitReader<'_>,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        let uniforms = SourceUniforms::read(&self.uniforms, bits)?;
        self.begin_change(uniforms, teleport);
        let has_edit = bits.get_flag()?;
        if has_edit {
            let dropped = bits.get_golomb(0)? as usize;
            require(dropped <= self.len(), "more rows dropped than there are")?;
            self.drop_front(dropped);
            self.read_checked_tail(bits, room_bytes)?;
        }
        Ok(())
    }

    /// Sets this tick's uniforms, and keeps what a viewer needs to draw between the tick before and this one.
    fn begin_change(&mut self, uniforms: SourceUniforms, teleport: bool) {
        self.uniforms = uniforms;
        if teleport {
            self.uniforms_before = uniforms;
        } else if self.form == Form::Beam {
            self.values_before = self.values().to_vec();
        }
    }

    /// Writes the rows' whole state, as it is after `tick`.
    pub(crate) fn write_keyframe(&self, tick: Tick, bits: &mut BitWriter) {
        bits.put_wide(self.age_ticks(tick) as i64);
        self.uniforms.write(&SourceUniforms::default(), bits);
        self.uniforms_before.write(&self.uniforms, bits);
        // The reader starts with no rows, so the tail must be coded against none.
        let mut empty = Self::new(self.form, self.born);
        empty.write_tail(0, self.values(), bits);
    }

    /// Reads what [`Rows::write_keyframe`] wrote. The rows may take up to `room_bytes` of memory.
    pub(crate) fn read_keyframe(
        &mut self,
        tick: Tick,
        bits: &mut BitReader<'_>,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        let age = u64::try_from(bits.get_wide()?).map_err(|_| DecodeError::Invalid("a negative age"))?;
        self.born = Tick(tick.0.wrapping_sub(age));
        self.uniforms = SourceUniforms::read(&SourceUniforms::default(), bits)?;
        self.uniforms_before = SourceUniforms::read(&self.uniforms, bits)?;
        self.read_checked_tail(bits, room_bytes)
    }

    /// Reads a tail, and holds it to the protocol's limits.
    fn read_checked_tail(&mut self, bits: &mut BitReader<'_>, room_bytes: usize) -> Result<(), DecodeError> {
        let count_before = self.len();
        let row_bytes = columns(self.form) * size_of::<i64>();
        self.read_tail(bits, |count| {
            require_at_most(count, limits::SOURCE_ROWS_MAX, "rows in a source")?;
            require_room(count.saturating_sub(count_before) * row_bytes, room_bytes, "bytes of rows")
        })?;
        if self.form == Form::Heights {
            require(self.is_empty() || self.len() == HEIGHTS_SIDE.pow(2), "heights that fill no square")?;
        }
        Ok(())
    }
}
