//! Track blocks: the changes to one source of particles in one tick. This file holds what writing and reading share.
//!
//! # How it works
//! Advancing a source tells both ends which slots and groups are *due*, since their segments have run out. A block
//! gives each of those its next segments, in ascending order, and so names none of them. Then come the tick's births,
//! which take the lowest free slots. A particle that dies of age takes no bits at all.
//!
//! ```text
//! head        a flag, and if it is set: a new pose, a new horizon, and the slots that are cut short
//!             the number of births
//! renewals    for each due group: a span, and a segment for each group track
//!             for each due or cut slot: a span, and a segment for each track
//! births      for each: its group, its phase and life, its attributes of fixed width,
//!             a span, a segment for each track, and its predicted attributes
//! ```
//!
//! Here is the first block of a source whose look has one track and nothing else that varies. One particle is born,
//! with a segment of start 3, delta 40 and bow −2. Every Golomb order of a new track is 4. The block is 29 bits, so 4
//! bytes:
//!
//! ```text
//! 0            no new pose, no new horizon, and no cuts
//! 010          1 birth
//! 1            it has the usual span, of 62 ticks
//! 10110        start 3
//! 10000        skew 0
//! 001100000    delta 40
//! 10011        bow −2
//! ```
//!
//! For the next 62 ticks that particle costs nothing. At the 63rd it is due, and that tick's block renews it.

use emberline_proto::limits;

use super::state::Source;
use crate::bits::{BitReader, Packer};
use crate::error::{DecodeError, require, require_at_most, require_room};
use crate::tracks::{
    BirthContext, BirthKind, Coder, Groups, HORIZON_MAX, Particle, Renewal, SPAN_BITS, SUBTICKS, Segment, Span,
};

/// The bits of a birth's phase, which is less than a tick.
const PHASE_BITS: u32 = SUBTICKS.ilog2();

/// The timing that a particle is given at its birth.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    /// The particle's age at the tick of its birth, in subticks.
    pub(super) phase: u32,
    /// The age at which the particle is dead, in subticks.
    pub(super) life: u32,
}

/// The group that a birth has joined.
#[derive(Clone, Copy, Debug)]
pub(super) struct Membership {
    /// The number of the group.
    pub(super) group: u32,
    /// Whether the birth is the group's first.
    pub(super) kind: BirthKind,
}

/// What the predicted attributes of a birth with this `membership` are predicted from.
#[inline(always)]
pub(super) fn birth_context(groups: &mut Option<Box<Groups>>, membership: Option<Membership>) -> BirthContext<'_> {
    match (groups, membership) {
        (Some(groups), Some(Membership { group, kind })) => {
            BirthContext { group_histories: Some(groups.histories_mut(group)), kind }
        }
        _ => BirthContext::UNGROUPED,
    }
}

/// The steps that change a source's state in the same way at both ends. [`crate::tracks::Tracks`] explains the
/// closures.
impl Source {
    /// Puts a new particle in the lowest free slot, and returns the slot.
    #[inline(always)]
    pub(super) fn add_particle(&mut self, lifetime: Lifetime, membership: Option<Membership>) -> usize {
        let particle = Particle::new(self.next_index, self.wrapped_tick(), lifetime.phase, lifetime.life);
        self.next_index = self.next_index.wrapping_add(1);
        let slot = self.slots.lowest_free();
        self.slots.occupy(slot, particle);
        if let Some(membership) = membership
            && let Some(group_attribute) = self.slots.attributes_mut(slot).last_mut()
        {
            *group_attribute = membership.group;
        }
        slot
    }

    /// The number of ticks that a new or due slot's particle lives beyond its segments. No span may be longer.
    #[inline(always)]
    pub(super) fn ticks_to_cover(&self, slot: usize) -> u32 {
        self.particle(slot).ticks_beyond_segments()
    }

    /// The span of a new or due slot that costs one bit: the horizon, or the rest of its life if that is less.
    #[inline(always)]
    pub(super) fn usual_span(&self, slot: usize) -> u32 {
        self.ticks_to_cover(slot).min(self.horizon)
    }

    /// Codes the first segments of the particle that [`Source::add_particle`] has just put in `slot`.
    #[inline(always)]
    pub(super) fn code_first_segments(
        &mut self,
        coder: &mut impl Coder,
        slot: usize,
        span: Span,
        given: impl Fn(usize) -> Segment,
        meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let moving_ticks = match span {
            Span::Ticks(ticks) if self.has_tracks() => Some(ticks),
            _ => None,
        };
        // A particle that holds, or has no tracks, has one span for its whole life. Only its starts are coded.
        let ticks_covered = moving_ticks.unwrap_or_else(|| self.ticks_to_cover(slot));
        self.slots.set_span(slot, self.wrapped_tick(), ticks_covered);
        self.tracks.code_birth(coder, self.slots.segments_mut(slot), moving_ticks.unwrap_or(0), given, meter)
    }

    /// Codes the next segments of a slot that is due or cut. They start where its old ones end.
    #[inline(always)]
    pub(super) fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        slot: usize,
        span: Span,
        given: impl Fn(usize) -> Segment,
        meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let old = *self.particle(slot);
        match span {
            Span::Ticks(0) => self.remove_particle(slot),
            Span::Ticks(ticks) => {
                self.slots.set_span(slot, old.segment_end(), ticks);
                let renewal = Renewal::new(ticks, old.span);
                self.tracks.code_renewal(coder, self.slots.segments_mut(slot), renewal, given, meter)?;
            }
            Span::Hold => {
                self.slots.set_span(slot, old.segment_end(), old.ticks_beyond_segments());
                for segment in self.slots.segments_mut(slot) {
                    *segment = Segment::constant(segment.end());
                }
            }
        }
        Ok(())
    }

    /// Removes a particle before the end of its life.
    #[inline(always)]
    fn remove_particle(&mut self, slot: usize) {
        if let Some(number) = self.group_of(slot)
            && let Some(groups) = &mut self.groups
        {
            groups.leave_after_block(number);
        }
        self.slots.free(slot);
    }

    /// Applies what waits for the end of a block.
    #[inline(always)]
    pub(super) fn end_block(&mut self) {
        if let Some(groups) = &mut self.groups {
            groups.end_block();
        }
    }
}

/// The fields that blocks and keyframes code alike.
impl Source {
    /// Reads and checks the source's horizon.
    pub(super) fn read_horizon(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        self.horizon = bits.get_u32(SPAN_BITS)?;
        require((1..=HORIZON_MAX).contains(&self.horizon), "a horizon out of range")
    }

    /// The bits of a birth's phase. It takes none if the look's particles are all born on whole ticks.
    #[inline(always)]
    fn phase_bits(&self) -> u32 {
        if self.look().whole_ticks { 0 } else { PHASE_BITS }
    }

    /// Writes a particle's phase and life, together as one field.
    #[inline(always)]
    pub(super) fn write_lifetime(&self, lifetime: Lifetime, packer: &mut Packer<'_>) {
        let look = self.look();
        let field = lifetime.phase << look.life_bits | (lifetime.life - look.life_min);
        packer.put(field.into(), self.phase_bits() + look.life_bits);
    }

    /// Reads what [`Source::write_lifetime`] wrote.
    pub(super) fn read_lifetime(&self, bits: &mut BitReader<'_>) -> Result<Lifetime, DecodeError> {
        let look = self.look();
        let phase = bits.get_u32(self.phase_bits())?;
        let life = look.life_min + bits.get_u32(look.life_bits)?;
        require(life > phase, "a particle that is born dead")?;
        Ok(Lifetime { phase, life })
    }

    /// Writes those of a particle's attributes that have a fixed width, which are the first.
    #[inline(always)]
    pub(super) fn write_fixed_attributes(&self, attributes: &[u32], packer: &mut Packer<'_>) {
        for (&number, coding) in attributes.iter().zip(&self.look().attributes) {
            packer.put(number.into(), coding.bits);
        }
    }

    /// Reads into `slot` what [`Source::write_fixed_attributes`] wrote.
    pub(super) fn read_fixed_attributes(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for (number, coding) in self.slots.attributes_mut(slot).iter_mut().zip(&self.header.look.attributes) {
            *number = bits.get_u32(coding.bits)?;
        }
        Ok(())
    }

    /// Checks that the source may grow to `slot_count` slots within `room_bytes` more memory, before it does.
    pub(super) fn check_growth(&self, slot_count: usize, room_bytes: usize) -> Result<(), DecodeError> {
        require_at_most(slot_count, limits::SOURCE_PARTICLES_MAX, "particles in a source")?;
        // At worst each particle has a group of its own.
        let group_bytes = self.groups.as_ref().map_or(0, |groups| groups.group_bytes());
        let new_slots = slot_count.saturating_sub(self.slots.capacity());
        require_particle_room(new_slots * (self.slots.slot_bytes() + group_bytes), room_bytes)
    }
}

/// Checks that `added_bytes` of particles or groups fit in the `room_bytes` that a view has left.
pub(super) fn require_particle_room(added_bytes: usize, room_bytes: usize) -> Result<(), DecodeError> {
    require_room(added_bytes, room_bytes, "bytes of particles")
}
