//! Vertex blocks: the changes to one source of retained geometry in one tick, and its keyframes.

use emberline_proto::v1::vertices::Form;
use emberline_proto::{Tick, limits};
use glam::DVec3;

use crate::bits::{BitReader, BitWriter};
use crate::error::{require, within};
use crate::{Bounds, DecodeError, HEIGHTS_SIDE, Pose, Rows, SUBTICKS, Source, SourceUniforms, columns};

/// Weather is kept off what lies up to this far below a surface.
const SHELTER_METRES: f64 = 256.0;

/// What a tick does to a source of retained geometry.
#[derive(Clone, Copy, Debug)]
pub struct RowChange<'a> {
    /// The pose at this tick.
    pub pose: Pose,
    /// It jumps instead of moving through the tick.
    pub teleport: bool,
    /// What applies to all rows.
    pub uniforms: SourceUniforms,
    /// How many rows leave at the front.
    pub dropped: usize,
    /// How many of the rest stay untouched.
    pub kept: usize,
    /// Whole rows that replace all after those. Any that equals the row in its place costs next to nothing.
    pub values: &'a [i64],
}

impl Rows {
    fn remember(&mut self, teleport: bool) {
        if teleport {
            self.dials_before = self.uniforms;
        } else if self.form == Form::Beam {
            self.values_before = self.values().to_vec();
        }
    }

    fn read_checked(&mut self, bits: &mut BitReader<'_>, room_bytes: usize) -> Result<(), DecodeError> {
        let (held, width) = (self.len(), columns(self.form));
        self.read_tail(bits, |rows| {
            within(rows, limits::SOURCE_ROWS_MAX, "rows in a source")?;
            let bytes =
                limits::VIEW_STATE_BYTES_MAX - room_bytes + rows.saturating_sub(held) * width * size_of::<i64>();
            within(bytes, limits::VIEW_STATE_BYTES_MAX, "bytes of rows")
        })?;
        require(
            self.form != Form::Heights || [0, HEIGHTS_SIDE.pow(2)].contains(&self.len()),
            "heights that fill no square",
        )
    }

    pub(crate) fn write_keyframe(&self, tick: Tick, bits: &mut BitWriter) {
        bits.put_wide(tick.0.wrapping_sub(self.born.0) as i64);
        self.uniforms.write(&SourceUniforms::default(), bits);
        self.dials_before.write(&self.uniforms, bits);
        Self::new(self.form, self.born).write_tail(0, self.values(), bits);
    }

    pub(crate) fn read_keyframe(
        &mut self,
        tick: Tick,
        bits: &mut BitReader<'_>,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        let age = u64::try_from(bits.get_wide()?).map_err(|_| DecodeError::Invalid("a negative age"))?;
        self.born = Tick(tick.0.wrapping_sub(age));
        self.uniforms = SourceUniforms::read(&SourceUniforms::default(), bits)?;
        self.dials_before = SourceUniforms::read(&self.uniforms, bits)?;
        self.read_checked(bits, room_bytes)
    }

    pub(crate) fn read_block(
        &mut self,
        teleport: bool,
        bits: &mut BitReader<'_>,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        self.uniforms = SourceUniforms::read(&self.uniforms, bits)?;
        self.remember(teleport);
        if bits.get_flag()? {
            let dropped = bits.get_golomb(0)? as usize;
            require(dropped <= self.len(), "more rows dropped than there are")?;
            self.drop_front(dropped);
            self.read_checked(bits, room_bytes)?;
        }
        bits.finish()
    }
}

impl Source {
    /// Its retained geometry, unless it is a source of particles.
    #[inline]
    pub fn rows(&self) -> Option<&Rows> {
        self.rows.as_deref()
    }

    /// Applies this tick's change to retained geometry. Returns whether anything differed, and so a block was written.
    pub fn write_rows(&mut self, bits: &mut BitWriter, change: RowChange<'_>) -> bool {
        let Some(rows) = &mut self.rows else { return false };
        let RowChange { pose, teleport, uniforms, dropped, kept, values } = change;
        let reshaped = dropped > 0 || rows.values()[kept * columns(rows.form)..] != *values;
        if !reshaped && pose == self.pose && uniforms == rows.uniforms {
            return false;
        }
        pose.write(&self.pose, bits);
        bits.put_flag(teleport);
        uniforms.write(&rows.uniforms, bits);
        rows.uniforms = uniforms;
        rows.remember(teleport);
        if bits.put_flag(reshaped) {
            bits.put_golomb(dropped as u64, 0);
            rows.drop_front(dropped);
            rows.write_tail(kept, values, bits);
        }
        bits.align();
        self.set_pose(pose, teleport);
        true
    }

    pub(crate) fn read_vertex_block(&mut self, block: &[u8], room_bytes: usize) -> Result<(), DecodeError> {
        let bits = &mut BitReader::new(block);
        let (pose, teleport) = (Pose::read(&self.pose, bits)?, bits.get_flag()?);
        self.set_pose(pose, teleport);
        self.rows.iter_mut().try_for_each(|rows| rows.read_block(teleport, bits, room_bytes))
    }

    /// The age of retained geometry in subticks, `ticks` after the source's tick.
    pub fn age_subticks(&self, ticks: f32) -> f64 {
        let whole = self.rows().map_or(0, |rows| self.tick.0.wrapping_sub(rows.born.0));
        (whole as f64 + f64::from(ticks)).max(0.0) * f64::from(SUBTICKS)
    }

    pub(crate) fn row_bounds(&self, rows: &Rows) -> Option<Bounds> {
        let step = self.look().vertices.filter(|_| rows.low.x <= rows.high.x && !rows.is_empty())?.step;
        let (mut low, mut high) = (rows.low.as_dvec3() * step, rows.high.as_dvec3() * step);
        if rows.form == Form::Heights {
            low.y -= SHELTER_METRES;
            high += DVec3::new(HEIGHTS_SIDE as f64, 0.0, HEIGHTS_SIDE as f64);
        }
        let (local, placement) = (Bounds::between(low, high), self.placement(0.0));
        let turn = |vector: DVec3| placement.axes.as_dquat() * vector * f64::from(placement.scale);
        let half_size: DVec3 = DVec3::AXES.iter().map(|&axis| turn(axis * local.half_size).abs()).sum();
        let bounds = Bounds { centre: placement.base + turn(local.centre), half_size };
        Some(bounds.grown((self.look().radius * self.header.size_scale).into()))
    }
}
