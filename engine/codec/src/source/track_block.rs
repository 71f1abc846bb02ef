//! Track blocks: one source's changes in one tick, written and read.

use emberline_proto::limits;

use crate::attribute_model::{Kinship, Lineage};
use crate::bits::{BitReader, BitWriter, Packer};
use crate::error::{require, within};
use crate::groups::Groups;
use crate::segment::SPAN_BITS;
use crate::track_model::{Coder, Renewal};
use crate::{DecodeError, HORIZON_MAX, Joins, Look, Particle, Pose, SUBTICKS, Segment, Source};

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
    /// The number of each of the look's attributes. A predicted one is an `i32` within [`crate::PREDICTED_MAX`].
    pub attributes: &'a [u32],
}

/// The bits that the blocks of one look have spent on each of its numbers. The rest went on timing and bookkeeping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spending {
    /// By attribute.
    pub attributes: Vec<u64>,
    /// By track: a particle's own, and then its group's.
    pub tracks: Vec<u64>,
}

impl Spending {
    /// Nothing yet.
    pub fn new(look: &Look) -> Self {
        let tracks = look.track_steps.len() + look.group_track_steps().len();
        Self { attributes: vec![0; look.attribute_count()], tracks: vec![0; tracks] }
    }
}

/// Writes the body of a block: a renewal for each due group, then for each due or cut slot, both in ascending order,
/// and then each birth.
#[derive(Debug)]
pub struct BlockWriter<'a> {
    source: &'a mut Source,
    bits: &'a mut BitWriter,
    spending: Option<&'a mut Spending>,
    /// The group that the next birth joins, and whether it is the first to.
    joined: Option<(u32, Kinship)>,
}

/// Adds a track's bits to `spending`, where its tracks start at `first`.
#[inline(always)]
fn track_meter<'a>(spending: &'a mut Option<&mut Spending>, first: usize) -> impl FnMut(usize, usize) + 'a {
    let mut tracks = spending.as_mut().map(|spending| &mut spending.tracks[first..]);
    move |track, bits| {
        if let Some(tracks) = &mut tracks {
            tracks[track] += bits as u64;
        }
    }
}

impl<'a> BlockWriter<'a> {
    /// Has it add the bits of each number to `spending`.
    #[must_use]
    #[inline(always)]
    pub fn metered(self, spending: Option<&'a mut Spending>) -> Self {
        Self { spending, ..self }
    }

    /// Gives a due group segments for `span` more ticks, at least 1. Their starts are ignored.
    pub fn renew_group(&mut self, group: u32, span: u32, segment: impl Fn(usize) -> Segment) {
        let bits = &mut Packer::new(self.bits);
        Span::Ticks(span).write(HORIZON_MAX, bits);
        let meter = track_meter(&mut self.spending, self.source.tracks.len());
        // Only reading can fail.
        let _ = self.source.code_group_renewal(bits, group, span, segment, meter);
        bits.flush();
    }

    /// Gives a slot its next segments. `segment` is asked for each track's, whose start is ignored.
    ///
    /// A particle with no tracks is renewed only to be removed.
    #[inline(always)]
    pub fn renew(&mut self, slot: usize, span: Span, segment: impl Fn(usize) -> Segment) {
        let bits = &mut Packer::new(self.bits);
        if self.source.tracks.len() > 0 {
            span.write(self.source.ticks_to_renew(slot).min(self.source.horizon), bits);
        }
        let _ = self.source.code_renewal(bits, slot, span, segment, track_meter(&mut self.spending, 0));
        bits.flush();
    }

    /// In a source with groups, this or [`BlockWriter::begin_group`] comes before each birth. The group must have members.
    #[inline]
    pub fn join_group(&mut self, group: u32) {
        if let Some(groups) = &mut self.source.groups {
            groups.write_joins(Joins::Existing(group), self.bits);
            self.joined = Some((groups.join(Joins::Existing(group)), Kinship::Sibling));
        }
    }

    /// Makes the next birth the first of a group whose segments cover `span` ticks, and returns the group's number.
    pub fn begin_group(&mut self, span: u32, segment: impl Fn(usize) -> Segment) -> u32 {
        let Some(groups) = &mut self.source.groups else { return 0 };
        groups.write_joins(Joins::New, self.bits);
        let group = groups.join(Joins::New);
        self.joined = Some((group, Kinship::Eldest));
        if groups.tracks.len() > 0 {
            let bits = &mut Packer::new(self.bits);
            Span::Ticks(span).write(HORIZON_MAX, bits);
            let (tracks, segments) = groups.renew(group, self.source.tick.0 as u32, span);
            let meter = track_meter(&mut self.spending, self.source.tracks.len());
            let _ = tracks.birth(bits, segments, span, segment, meter);
            bits.flush();
        }
        group
    }

    /// Adds a particle whose segments start at this tick, and returns its slot. With no tracks, `span` is ignored.
    #[inline(always)]
    pub fn birth(&mut self, birth: Birth<'_>, span: Span, segment: impl Fn(usize) -> Segment) -> usize {
        let source = &mut *self.source;
        let joined = self.joined.take();
        let (slot, ticks_left) = source.add_particle(birth.phase, birth.life, joined);
        source.slots.attributes_mut(slot)[..birth.attributes.len()].copy_from_slice(birth.attributes);

        let mut bits = Packer::new(self.bits);
        source.write_timing(birth.phase, birth.life, &mut bits);
        source.write_fixed(birth.attributes, &mut bits);
        if source.tracks.len() > 0 {
            span.write(ticks_left.min(source.horizon), &mut bits);
        }
        bits.flush();
        let _ = source.code_birth(&mut bits, slot, span, segment, track_meter(&mut self.spending, 0));

        let fixed = &source.header.look.attributes;
        if let Some(spending) = &mut self.spending {
            for (spent, coding) in spending.attributes.iter_mut().zip(fixed) {
                *spent += u64::from(coding.bits);
            }
        }
        if !source.predicted.is_empty() {
            let meter = |attribute: usize, bits: u32| {
                if let Some(spending) = &mut self.spending {
                    spending.attributes[fixed.len() + attribute] += u64::from(bits);
                }
            };
            let lineage = lineage(&mut source.groups, joined);
            source.predicted.write(&birth.attributes[fixed.len()..], lineage, self.bits, meter);
        }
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
        self.source.end_block();
        self.bits.align();
    }
}

#[inline(always)]
fn lineage(groups: &mut Option<Box<Groups>>, joined: Option<(u32, Kinship)>) -> Lineage<'_> {
    match (groups, joined) {
        (Some(groups), Some((group, kinship))) => Lineage { histories: Some(groups.histories_mut(group)), kinship },
        _ => Lineage { histories: None, kinship: Kinship::Sibling },
    }
}

/// Checks that a view has room for `bytes` more.
pub(crate) fn check_room_for(bytes: usize, room_bytes: usize) -> Result<(), DecodeError> {
    let used_bytes = limits::VIEW_STATE_BYTES_MAX - room_bytes;
    within(used_bytes + bytes, limits::VIEW_STATE_BYTES_MAX, "bytes of particles")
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
        BlockWriter { source: self, bits, spending: None, joined: None }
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

    /// Applies this tick's block. `slots` and `groups` come with those that are due, and leave with all that were written.
    ///
    /// `room_bytes` is how much memory the block's births may add.
    pub(crate) fn read_block(
        &mut self,
        block: &[u8],
        slots: &mut Vec<u32>,
        groups: &mut Vec<u32>,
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
        for &group in &*groups {
            let span = read_group_span(bits)?;
            require(span > 0, "a group's segments of no length")?;
            self.code_group_renewal(bits, group, span, |_| Segment::default(), |_, _| {})?;
        }
        for &slot in &*slots {
            let span = self.read_span(self.ticks_to_renew(slot as usize), bits)?.unwrap_or(Span::Ticks(0));
            self.code_renewal(bits, slot as usize, span, |_| Segment::default(), |_, _| {})?;
        }
        self.check_growth(self.live().saturating_add(births), room_bytes)?;
        for _ in 0..births {
            let joined = self.read_group(bits)?;
            if let Some((group, Kinship::Eldest)) = joined {
                groups.push(group);
            }
            slots.push(self.read_birth(joined, bits)? as u32);
        }
        self.end_block();
        bits.finish()
    }

    #[inline(always)]
    fn end_block(&mut self) {
        if let Some(groups) = &mut self.groups {
            groups.end_block();
        }
    }

    /// `None` for a particle with no tracks, which states none.
    fn read_span(&self, ticks_left: u32, bits: &mut BitReader<'_>) -> Result<Option<Span>, DecodeError> {
        (self.tracks.len() > 0).then(|| Span::read(ticks_left.min(self.horizon), ticks_left, bits)).transpose()
    }

    /// The group that the next birth joins, if the source has groups.
    fn read_group(&mut self, bits: &mut BitReader<'_>) -> Result<Option<(u32, Kinship)>, DecodeError> {
        let Some(groups) = &mut self.groups else { return Ok(None) };
        let joins = groups.read_joins(bits)?;
        let group = groups.join(joins);
        if joins != Joins::New {
            return Ok(Some((group, Kinship::Sibling)));
        }
        if groups.tracks.len() > 0 {
            let span = read_group_span(bits)?;
            let (tracks, segments) = groups.renew(group, self.tick.0 as u32, span);
            tracks.birth(bits, segments, span, |_| Segment::default(), |_, _| {})?;
        }
        Ok(Some((group, Kinship::Eldest)))
    }

    fn read_birth(&mut self, joined: Option<(u32, Kinship)>, bits: &mut BitReader<'_>) -> Result<usize, DecodeError> {
        let (phase, life) = self.read_timing(bits)?;
        let (slot, ticks_left) = self.add_particle(phase, life, joined);
        self.read_fixed(slot, bits)?;
        let span = self.read_span(ticks_left, bits)?.unwrap_or(Span::Hold);
        self.code_birth(bits, slot, span, |_| Segment::default(), |_, _| {})?;
        if !self.predicted.is_empty() {
            let look = &self.header.look;
            let values = &mut self.slots.attributes_mut(slot)[look.attributes.len()..look.attribute_count()];
            self.predicted.read(values, lineage(&mut self.groups, joined), bits)?;
        }
        Ok(slot)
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

    /// Checks that the source may grow to `slots`, each with a group of its own, before it does.
    pub(crate) fn check_growth(&self, slots: usize, room_bytes: usize) -> Result<(), DecodeError> {
        within(slots, limits::SOURCE_PARTICLES_MAX, "particles in a source")?;
        let slot_bytes = self.slots.slot_bytes() + self.groups.as_ref().map_or(0, |groups| groups.group_bytes());
        check_room_for(slots.saturating_sub(self.slot_capacity()) * slot_bytes, room_bytes)
    }

    #[inline(always)]
    fn phase_bits(&self) -> u32 {
        if self.look().whole_ticks { 0 } else { PHASE_BITS }
    }

    #[inline(always)]
    pub(crate) fn write_timing(&self, phase: u32, life: u32, bits: &mut Packer<'_>) {
        let look = self.look();
        let timing = phase << look.life_bits | (life - look.life_min);
        bits.put(timing.into(), self.phase_bits() + look.life_bits);
    }

    pub(crate) fn read_timing(&self, bits: &mut BitReader<'_>) -> Result<(u32, u32), DecodeError> {
        let phase = bits.get_u32(self.phase_bits())?;
        let life = self.look().life_min + bits.get_u32(self.look().life_bits)?;
        require(life > phase, "a particle that is born dead")?;
        Ok((phase, life))
    }

    /// Writes those of a particle's attributes that have a fixed width.
    #[inline(always)]
    pub(crate) fn write_fixed(&self, attributes: &[u32], bits: &mut Packer<'_>) {
        for (&number, coding) in attributes.iter().zip(&self.look().attributes) {
            bits.put(number.into(), coding.bits);
        }
    }

    pub(crate) fn read_fixed(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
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
    fn add_particle(&mut self, phase: u32, life: u32, joined: Option<(u32, Kinship)>) -> (usize, u32) {
        let particle = Particle::new(self.next_index, self.tick.0 as u32, phase, life);
        self.next_index = self.next_index.wrapping_add(1);
        let slot = self.slots.lowest_free();
        self.slots.occupy(slot, particle);
        if let (Some((group, _)), Some(last)) = (joined, self.slots.attributes_mut(slot).last_mut()) {
            *last = group;
        }
        (slot, particle.ticks_left(particle.born))
    }

    fn code_group_renewal(
        &mut self,
        coder: &mut impl Coder,
        group: u32,
        span: u32,
        given: impl Fn(usize) -> Segment,
        spent: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let Some(groups) = &mut self.groups else { return Ok(()) };
        let renewal = Renewal::new(span, groups.get(group).span);
        let (tracks, segments) = groups.renew(group, (self.tick.0 as u32).wrapping_sub(1), span);
        tracks.renewal(coder, segments, renewal, given, spent)
    }

    #[inline(always)]
    fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        slot: usize,
        span: Span,
        given: impl Fn(usize) -> Segment,
        spent: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let before = *self.particle(slot);
        match span {
            Span::Ticks(0) => {
                if let (Some(group), Some(groups)) = (self.group_of(slot), &mut self.groups) {
                    groups.leave_after_block(group);
                }
                self.slots.free(slot);
            }
            Span::Ticks(ticks) => {
                self.slots.set_span(slot, before.segment_end(), ticks);
                let renewal = Renewal::new(ticks, before.span);
                self.tracks.renewal(coder, self.slots.segments_mut(slot), renewal, given, spent)?;
            }
            Span::Hold => {
                self.slots.set_span(slot, before.segment_end(), self.ticks_to_renew(slot));
                for segment in self.slots.segments_mut(slot) {
                    *segment = Segment::constant(segment.end());
                }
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
        spent: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let (ticks, moving_ticks) = match span {
            Span::Ticks(ticks) if self.tracks.len() > 0 => (ticks, ticks),
            _ => (self.ticks_to_renew(slot), 0),
        };
        self.slots.set_span(slot, self.tick.0 as u32, ticks);
        self.tracks.birth(coder, self.slots.segments_mut(slot), moving_ticks, given, spent)
    }
}

fn read_group_span(bits: &mut BitReader<'_>) -> Result<u32, DecodeError> {
    match Span::read(HORIZON_MAX, HORIZON_MAX, bits)? {
        Span::Ticks(ticks) => Ok(ticks),
        Span::Hold => Err(DecodeError::Invalid("a group that holds")),
    }
}
