//! Track blocks: one source's changes in one tick, written and read.

use emberline_proto::limits;

use crate::bits::{BitReader, BitWriter, Packer};
use crate::error::{require, within};
use crate::track_model::{Coder, Renewal};
use crate::{DecodeError, HORIZON_MAX, Particle, Pose, SUBTICKS, Segment, Source};

pub(crate) const SPAN_BITS: u32 = 6;
pub(crate) const PHASE_BITS: u32 = SUBTICKS.ilog2();
const HOLD_CODE: u32 = HORIZON_MAX + 1;

/// How long new segments last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// At most [`HORIZON_MAX`], and not past the particle's life. In a renewal, 0 removes the particle early.
    Ticks(u32),
    /// Every track stays where it is for the rest of the particle's life, at no further cost.
    Hold,
}

impl Span {
    /// The commonest span costs one bit: the horizon, or the rest of the life if that is less.
    #[inline(always)]
    fn write(self, usual: u32, bits: &mut Packer<'_>) {
        let code = match self {
            Self::Ticks(ticks) => ticks,
            Self::Hold => HOLD_CODE,
        };
        let (value, width) = if code == usual { (1, 1) } else { (code, 1 + SPAN_BITS) };
        bits.put(value.into(), width);
    }

    fn read(usual: u32, ticks_left: u32, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        match if bits.get_flag()? { usual } else { bits.get_u32(SPAN_BITS)? } {
            HOLD_CODE => Ok(Self::Hold),
            ticks => require(ticks <= ticks_left, "a segment that outlasts its particle").map(|()| Self::Ticks(ticks)),
        }
    }
}

/// What a block says before its renewals and births.
#[derive(Clone, Copy, Debug)]
pub struct BlockHead<'a> {
    /// The pose at this tick, if it may have changed.
    pub pose: Option<Pose>,
    /// The pose jumps instead of moving through the tick.
    pub teleport: bool,
    /// From 1 to [`HORIZON_MAX`].
    pub horizon: u32,
    /// The slots that were [cut](Source::cut) in this tick, in ascending order.
    pub cuts: &'a [u32],
    /// How many births follow the renewals.
    pub births: usize,
}

/// A new particle, but for its segments.
#[derive(Clone, Copy, Debug)]
pub struct Birth<'a> {
    /// Its age at this tick, in subticks: less than [`SUBTICKS`].
    pub phase: u32,
    /// In subticks: more than `phase`, and within the look's range.
    pub life: u32,
    /// The number of each of the look's attributes.
    pub attributes: &'a [u32],
}

/// Writes the body of a block: a renewal for each due or cut slot in ascending order, then each birth.
#[derive(Debug)]
pub struct BlockWriter<'a> {
    source: &'a mut Source,
    bits: &'a mut BitWriter,
}

impl BlockWriter<'_> {
    /// Gives a slot its next segments. `segment` is asked for each track's, whose start is ignored.
    #[inline(always)]
    pub fn renew(&mut self, slot: usize, span: Span, segment: impl Fn(usize) -> Segment) {
        let bits = &mut Packer::new(self.bits);
        span.write(self.source.ticks_to_renew(slot).min(self.source.horizon), bits);
        // Only reading can fail.
        let _ = self.source.code_renewal(bits, slot, span, segment);
        bits.flush();
    }

    /// Adds a particle whose segments start at this tick, and returns its slot.
    #[inline(always)]
    pub fn birth(&mut self, birth: Birth<'_>, span: Span, segment: impl Fn(usize) -> Segment) -> usize {
        let (slot, ticks_left) = self.source.add_particle(birth.phase, birth.life);
        let bits = &mut Packer::new(self.bits);
        self.source.write_constants(&birth, bits);
        self.source.slots.attributes_mut(slot).copy_from_slice(birth.attributes);
        span.write(ticks_left.min(self.source.horizon), bits);
        bits.flush();
        let _ = self.source.code_birth(bits, slot, span, segment);
        slot
    }

    /// The source, with all that has been written so far.
    #[inline(always)]
    pub fn source(&self) -> &Source {
        self.source
    }

    /// Ends the block on a whole byte.
    #[inline(always)]
    pub fn finish(self) {
        self.bits.align();
    }
}

impl Source {
    /// Starts this tick's block at the end of `bits`, and applies it to the source as it is written.
    #[inline(always)]
    pub fn write_block<'a>(&'a mut self, bits: &'a mut BitWriter, head: BlockHead<'_>) -> BlockWriter<'a> {
        let pose = head.pose.filter(|pose| *pose != self.pose);
        if bits.put_flag(pose.is_some() || head.horizon != self.horizon || !head.cuts.is_empty()) {
            self.write_changes(bits, BlockHead { pose, ..head });
        }
        bits.put_golomb(head.births as u64, 0);
        BlockWriter { source: self, bits }
    }

    fn write_changes(&mut self, bits: &mut BitWriter, head: BlockHead<'_>) {
        bits.put_flag(head.pose.is_some());
        if let Some(pose) = head.pose {
            pose.write(&self.pose, bits);
            self.set_pose(pose, bits.put_flag(head.teleport));
        }
        if bits.put_flag(head.horizon != self.horizon) {
            self.horizon = head.horizon;
            bits.put(head.horizon.into(), SPAN_BITS);
        }
        bits.put_golomb(head.cuts.len() as u64, 0);
        let mut next = 0;
        for &slot in head.cuts {
            bits.put_golomb((slot - next).into(), 0);
            next = slot + 1;
        }
    }

    /// Applies this tick's block. `slots` comes with the due slots, and leaves with every slot that was written.
    ///
    /// `room_bytes` is how much memory the block's births may add.
    pub(crate) fn read_block(
        &mut self,
        block: &[u8],
        slots: &mut Vec<u32>,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        if self.rows.is_some() {
            return self.read_vertex_block(block, room_bytes);
        }
        let bits = &mut BitReader::new(block);
        if bits.get_flag()? {
            self.read_changes(bits, slots)?;
        }
        let births = bits.get_golomb(0)? as usize;
        for &slot in &*slots {
            let ticks_left = self.ticks_to_renew(slot as usize);
            let span = Span::read(ticks_left.min(self.horizon), ticks_left, bits)?;
            self.code_renewal(bits, slot as usize, span, |_| Segment::default())?;
        }
        self.check_room(self.live().saturating_add(births), room_bytes)?;
        for _ in 0..births {
            let (phase, life) = self.read_timing(bits)?;
            let (slot, ticks_left) = self.add_particle(phase, life);
            self.read_attributes(slot, bits)?;
            let span = Span::read(ticks_left.min(self.horizon), ticks_left, bits)?;
            self.code_birth(bits, slot, span, |_| Segment::default())?;
            slots.push(slot as u32);
        }
        bits.finish()
    }

    fn read_changes(&mut self, bits: &mut BitReader<'_>, due: &mut Vec<u32>) -> Result<(), DecodeError> {
        if bits.get_flag()? {
            let pose = Pose::read(&self.pose, bits)?;
            self.set_pose(pose, bits.get_flag()?);
        }
        if bits.get_flag()? {
            self.read_horizon(bits)?;
        }
        let mut next = 0_usize;
        for _ in 0..bits.get_golomb(0)? {
            let slot = next.saturating_add(bits.get_golomb(0)? as usize);
            let running = self.is_live(slot) && self.particle(slot).segment_end().wrapping_add(1) != self.tick.0 as u32;
            require(running, "a cut of a slot that is free or due")?;
            self.cut(slot);
            due.push(slot as u32);
            next = slot + 1;
        }
        due.sort_unstable();
        Ok(())
    }

    pub(crate) fn read_horizon(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        self.horizon = bits.get_u32(SPAN_BITS)?;
        require((1..=HORIZON_MAX).contains(&self.horizon), "a horizon out of range")
    }

    /// Checks that the source may grow to `slots`, before it does.
    pub(crate) fn check_room(&self, slots: usize, room_bytes: usize) -> Result<(), DecodeError> {
        within(slots, limits::SOURCE_PARTICLES_MAX, "particles in a source")?;
        let used_bytes = limits::VIEW_STATE_BYTES_MAX - room_bytes;
        let new_bytes = slots.saturating_sub(self.slot_capacity()) * self.slots.slot_bytes();
        within(used_bytes + new_bytes, limits::VIEW_STATE_BYTES_MAX, "bytes of particles")
    }

    #[inline(always)]
    pub(crate) fn write_constants(&self, birth: &Birth<'_>, bits: &mut Packer<'_>) {
        let look = self.look();
        let timing = birth.phase << look.life_bits | (birth.life - look.life_min);
        bits.put(timing.into(), PHASE_BITS + look.life_bits);
        for (&number, coding) in birth.attributes.iter().zip(&look.attributes) {
            bits.put(number.into(), coding.bits);
        }
    }

    pub(crate) fn read_timing(&self, bits: &mut BitReader<'_>) -> Result<(u32, u32), DecodeError> {
        let phase = bits.get_u32(PHASE_BITS)?;
        let life = self.look().life_min + bits.get_u32(self.look().life_bits)?;
        require(life > phase, "a particle that is born dead")?;
        Ok((phase, life))
    }

    pub(crate) fn read_attributes(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for (number, coding) in self.slots.attributes_mut(slot).iter_mut().zip(&self.header.look.attributes) {
            *number = bits.get_u32(coding.bits)?;
        }
        Ok(())
    }

    pub(crate) fn set_pose(&mut self, pose: Pose, teleport: bool) {
        self.pose = pose;
        if teleport {
            self.pose_before = pose;
        }
    }

    /// The ticks of life that a due slot has beyond its segments.
    #[inline(always)]
    fn ticks_to_renew(&self, slot: usize) -> u32 {
        let particle = self.particle(slot);
        particle.ticks_left(particle.segment_end())
    }

    /// Returns the new particle's slot, and how many more ticks it lives.
    #[inline(always)]
    fn add_particle(&mut self, phase: u32, life: u32) -> (usize, u32) {
        let particle = Particle::new(self.next_index, self.tick.0 as u32, phase, life);
        self.next_index = self.next_index.wrapping_add(1);
        let slot = self.slots.lowest_free();
        self.slots.occupy(slot, particle);
        (slot, particle.ticks_left(particle.born))
    }

    #[inline(always)]
    fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        slot: usize,
        span: Span,
        given: impl Fn(usize) -> Segment,
    ) -> Result<(), DecodeError> {
        let before = *self.particle(slot);
        match span {
            Span::Ticks(0) => self.slots.free(slot),
            Span::Ticks(ticks) => {
                self.slots.set_span(slot, before.segment_end(), ticks);
                let renewal = Renewal::new(ticks, before.span);
                for (at, (track, segment)) in self.tracks.iter_mut().zip(self.slots.segments_mut(slot)).enumerate() {
                    *segment = track.model.renewal(coder, *segment, given(at), renewal)?;
                    track.extent.include(segment);
                }
            }
            Span::Hold => {
                self.slots.set_span(slot, before.segment_end(), self.ticks_to_renew(slot));
                self.slots
                    .segments_mut(slot)
                    .iter_mut()
                    .for_each(|segment| *segment = Segment::constant(segment.end()));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn code_birth(
        &mut self,
        coder: &mut impl Coder,
        slot: usize,
        span: Span,
        given: impl Fn(usize) -> Segment,
    ) -> Result<(), DecodeError> {
        let (ticks, moving_ticks) = match span {
            Span::Ticks(ticks) => (ticks, ticks),
            Span::Hold => (self.ticks_to_renew(slot), 0),
        };
        self.slots.set_span(slot, self.tick.0 as u32, ticks);
        for (at, (track, segment)) in self.tracks.iter_mut().zip(self.slots.segments_mut(slot)).enumerate() {
            *segment = track.model.birth(coder, given(at), moving_ticks)?;
            track.extent.include(segment);
        }
        Ok(())
    }
}
