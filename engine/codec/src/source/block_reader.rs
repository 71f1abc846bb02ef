//! Reads a block, checks it, and applies it to the source. `track_block` explains the layout.

use super::state::Source;
use super::track_block::{Membership, birth_context};
use crate::bits::BitReader;
use crate::error::{DecodeError, require};
use crate::tracks::{BirthKind, GroupChoice, HORIZON_MAX, Segment, Span};

/// The slots and the groups that one block writes to.
///
/// Before the block is read, it holds those that are due, in ascending order. Reading adds those that are cut or new.
#[derive(Default)]
pub(crate) struct BlockTargets {
    /// The slots that the block renews, removes or fills.
    pub(crate) slots: Vec<u32>,
    /// The numbers of the groups that the block renews or begins.
    pub(crate) groups: Vec<u32>,
}

impl Source {
    /// Applies this tick's block, of any kind. What it adds may take up to `room_bytes` of memory.
    pub(crate) fn read_block(
        &mut self,
        block: &[u8],
        targets: &mut BlockTargets,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        if self.rows.is_some() {
            return self.read_vertex_block(block, room_bytes);
        }
        let bits = &mut BitReader::new(block);
        if self.play.is_some() {
            self.read_play_block(bits)?;
        } else {
            self.read_track_block(bits, targets, room_bytes)?;
        }
        bits.finish()
    }

    /// Applies the track block that `bits` are at the start of, and leaves them at its padding.
    #[inline(always)]
    pub(crate) fn read_track_block(
        &mut self,
        bits: &mut BitReader<'_>,
        targets: &mut BlockTargets,
        room_bytes: usize,
    ) -> Result<(), DecodeError> {
        let has_changes = bits.get_flag()?;
        if has_changes {
            self.read_head_changes(bits, &mut targets.slots)?;
        }
        let births = bits.get_golomb(0)? as usize;

        for &group in &targets.groups {
            self.read_group_renewal(group, bits)?;
        }
        for &slot in &targets.slots {
            self.read_renewal(slot as usize, bits)?;
        }

        self.check_growth(self.slots.live_count().saturating_add(births), room_bytes)?;
        for _ in 0..births {
            let membership = self.read_membership(bits)?;
            if let Some(Membership { group, kind: BirthKind::FirstInGroup }) = membership {
                targets.groups.push(group);
            }
            let slot = self.read_birth(membership, bits)?;
            targets.slots.push(slot as u32);
        }
        self.end_block();
        Ok(())
    }

    /// Applies the head's pose, horizon and cuts. The slots that are cut join those that are `due`.
    fn read_head_changes(&mut self, bits: &mut BitReader<'_>, due: &mut Vec<u32>) -> Result<(), DecodeError> {
        let has_new_pose = bits.get_flag()?;
        if has_new_pose {
            self.read_pose(bits)?;
        }
        let has_new_horizon = bits.get_flag()?;
        if has_new_horizon {
            self.read_horizon(bits)?;
        }

        let cut_count = bits.get_golomb(0)?;
        let mut next_slot = 0_usize;
        for _ in 0..cut_count {
            let slots_skipped = bits.get_golomb(0)? as usize;
            let slot = next_slot.saturating_add(slots_skipped);
            let can_be_cut = self.slots.is_live(slot) && self.particle(slot).wake_tick() != self.wrapped_tick();
            require(can_be_cut, "a cut of a slot that is free or due")?;
            self.cut(slot);
            due.push(slot as u32);
            next_slot = slot + 1;
        }
        // Renewals come in one ascending order, whether their slots were due or cut.
        due.sort_unstable();
        Ok(())
    }

    fn read_group_renewal(&mut self, group: u32, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let span = read_group_span(bits)?;
        require(span > 0, "a group's segments of no length")?;
        let tick = self.wrapped_tick();
        let Some(groups) = &mut self.groups else { return Ok(()) };
        groups.code_renewal(bits, group, tick, span, no_segment, no_meter)
    }

    #[inline(always)]
    fn read_renewal(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        // A particle with no tracks states no span. It is never due, so it was cut to be removed.
        let span = if self.has_tracks() { self.read_span(slot, bits)? } else { Span::Ticks(0) };
        self.code_renewal(bits, slot, span, no_segment, no_meter)
    }

    /// Reads the span of a new or due slot.
    fn read_span(&self, slot: usize, bits: &mut BitReader<'_>) -> Result<Span, DecodeError> {
        Span::read(self.usual_span(slot), self.ticks_to_cover(slot), bits)
    }

    /// Reads which group the next birth joins, and begins it if it is new. It is `None` in a source without groups.
    fn read_membership(&mut self, bits: &mut BitReader<'_>) -> Result<Option<Membership>, DecodeError> {
        let tick = self.wrapped_tick();
        let Some(groups) = &mut self.groups else { return Ok(None) };
        let choice = groups.read_choice(bits)?;
        let group = groups.join(choice);
        if choice != GroupChoice::New {
            return Ok(Some(Membership { group, kind: BirthKind::Sibling }));
        }
        if groups.has_tracks() {
            let span = read_group_span(bits)?;
            groups.code_first_segments(bits, group, tick, span, no_segment, no_meter)?;
        }
        Ok(Some(Membership { group, kind: BirthKind::FirstInGroup }))
    }

    /// Reads all of a birth after its group, and returns its slot.
    fn read_birth(&mut self, membership: Option<Membership>, bits: &mut BitReader<'_>) -> Result<usize, DecodeError> {
        let lifetime = self.read_lifetime(bits)?;
        let slot = self.add_particle(lifetime, membership);
        self.read_fixed_attributes(slot, bits)?;
        let span = if self.has_tracks() { self.read_span(slot, bits)? } else { Span::Hold };
        self.code_first_segments(bits, slot, span, no_segment, no_meter)?;
        if !self.attribute_model.is_empty() {
            let look = &self.header.look;
            let predicted = &mut self.slots.attributes_mut(slot)[look.attributes.len()..look.attribute_count()];
            self.attribute_model.read(predicted, birth_context(&mut self.groups, membership), bits)?;
        }
        Ok(slot)
    }
}

/// Reads the span of a group. A group's life is not known beforehand, so it cannot hold for the rest of it.
fn read_group_span(bits: &mut BitReader<'_>) -> Result<u32, DecodeError> {
    match Span::read(HORIZON_MAX, HORIZON_MAX, bits)? {
        Span::Ticks(ticks) => Ok(ticks),
        Span::Hold => Err(DecodeError::Invalid("a group that holds")),
    }
}

/// Stands in for the segments that a writer gives to the shared code. A reader ignores them.
#[inline(always)]
fn no_segment(_track: usize) -> Segment {
    Segment::default()
}

/// Stands in for a writer's count of the bits of each track.
#[inline(always)]
fn no_meter(_track: usize, _bits: usize) {}
