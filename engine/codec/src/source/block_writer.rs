//! Writes a track block, and applies it to the source as it goes. `track_block` explains the layout.
//!
//! The code that this shares with the reader returns a `Result`. Only reading can fail, so the writer drops those.

use super::pose::Pose;
use super::state::Source;
use super::track_block::{Lifetime, Membership, birth_context};
use crate::bits::{BitWriter, Packer};
use crate::look::Look;
use crate::tracks::{BirthKind, GroupChoice, HORIZON_MAX, SPAN_BITS, Segment, Span};

/// What a block says before its renewals and births.
#[derive(Clone, Copy, Debug)]
pub struct BlockHead<'a> {
    /// The source's pose at this tick, if it may have changed.
    pub pose: Option<Pose>,
    /// Whether the source jumps to that pose, instead of moving there through the tick.
    pub teleport: bool,
    /// The usual span of new segments, from 1 to [`HORIZON_MAX`] ticks.
    pub horizon: u32,
    /// The slots that were [cut](Source::cut) in this tick, in ascending order.
    pub cuts: &'a [u32],
    /// The number of births that follow the renewals.
    pub births: usize,
}

/// All that a new particle is given, but for its segments.
#[derive(Clone, Copy, Debug)]
pub struct Birth<'a> {
    /// The particle's age at this tick, in subticks. It is less than [`crate::SUBTICKS`].
    pub phase: u32,
    /// The particle's life, in subticks. It is more than `phase`, and within the look's range.
    pub life: u32,
    /// The quantised number of each of the look's attributes. A predicted one is an `i32` within
    /// [`crate::PREDICTED_MAX`].
    pub attributes: &'a [u32],
}

/// The bits that the blocks of one look have spent on each of its numbers. The rest went on timing and bookkeeping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitUsage {
    /// The bits spent on each attribute.
    pub attributes: Vec<u64>,
    /// The bits spent on each track: first a particle's own, and then its group's.
    pub tracks: Vec<u64>,
}

impl BitUsage {
    /// A count of zero for each of a look's attributes and tracks.
    pub fn new(look: &Look) -> Self {
        let track_count = look.track_steps.len() + look.group_track_steps().len();
        Self { attributes: vec![0; look.attribute_count()], tracks: vec![0; track_count] }
    }
}

impl Source {
    /// Starts this tick's block at the end of `bits`. The block is applied to the source as it is written.
    #[inline(always)]
    pub fn write_block<'a>(&'a mut self, bits: &'a mut BitWriter, head: BlockHead<'_>) -> BlockWriter<'a> {
        let new_pose = head.pose.filter(|pose| *pose != self.pose);
        // Most blocks have none of these three, so one flag stands for them all.
        let has_changes = new_pose.is_some() || head.horizon != self.horizon || !head.cuts.is_empty();
        bits.put_flag(has_changes);
        if has_changes {
            self.write_head_changes(bits, BlockHead { pose: new_pose, ..head });
        }
        bits.put_golomb(head.births as u64, 0);
        BlockWriter { source: self, bits, spending: None, next_membership: None }
    }

    /// Writes and applies the head's pose and horizon, and lists its cuts.
    fn write_head_changes(&mut self, bits: &mut BitWriter, head: BlockHead<'_>) {
        bits.put_flag(head.pose.is_some());
        if let Some(pose) = head.pose {
            self.write_pose(pose, head.teleport, bits);
        }

        let has_new_horizon = head.horizon != self.horizon;
        bits.put_flag(has_new_horizon);
        if has_new_horizon {
            self.horizon = head.horizon;
            bits.put(head.horizon.into(), SPAN_BITS);
        }

        // Each cut is the number of slots skipped since the last, so a run of neighbours takes one bit each.
        bits.put_golomb(head.cuts.len() as u64, 0);
        let mut next_slot = 0;
        for &slot in head.cuts {
            bits.put_golomb((slot - next_slot).into(), 0);
            next_slot = slot + 1;
        }
    }
}

/// Writes the body of a block. A reader expects its parts in this order, so the caller must keep to it:
///
/// 1. [`BlockWriter::renew_group`] for each due group, in ascending order.
/// 2. [`BlockWriter::renew`] for each due or cut slot, in ascending order.
/// 3. [`BlockWriter::birth`] for each birth that the head promised. In a source with groups, each comes after a
///    [`BlockWriter::join_group`] or a [`BlockWriter::begin_group`].
/// 4. [`BlockWriter::finish`].
///
/// Each `segment` closure is given the index of a track, and returns that track's new segment.
#[derive(Debug)]
pub struct BlockWriter<'a> {
    /// The source that the block is applied to.
    source: &'a mut Source,
    /// The stream that the block is appended to.
    bits: &'a mut BitWriter,
    /// Where the bits of each attribute and track are counted, if anywhere.
    spending: Option<&'a mut BitUsage>,
    /// The group that the next birth has joined.
    next_membership: Option<Membership>,
}

impl<'a> BlockWriter<'a> {
    /// Has the writer add the bits of each attribute and track to `spending`.
    #[must_use]
    #[inline(always)]
    pub fn metered(self, spending: Option<&'a mut BitUsage>) -> Self {
        Self { spending, ..self }
    }

    /// Gives a due group segments for `span` more ticks, which must be at least 1. The segments' starts are ignored.
    pub fn renew_group(&mut self, group: u32, span: u32, segment: impl Fn(usize) -> Segment) {
        let tick = self.source.wrapped_tick();
        let mut packer = Packer::new(self.bits);
        Span::Ticks(span).write(HORIZON_MAX, &mut packer);
        let meter = track_meter(&mut self.spending, self.source.tracks.len());
        if let Some(groups) = &mut self.source.groups {
            let _ = groups.code_renewal(&mut packer, group, tick, span, segment, meter);
        }
        packer.flush();
    }

    /// Gives a due or cut slot its next segments. The segments' starts are ignored.
    ///
    /// A particle with no tracks is renewed only to be removed, so its span is not written.
    #[inline(always)]
    pub fn renew(&mut self, slot: usize, span: Span, segment: impl Fn(usize) -> Segment) {
        let mut packer = Packer::new(self.bits);
        if self.source.has_tracks() {
            span.write(self.source.usual_span(slot), &mut packer);
        }
        let meter = track_meter(&mut self.spending, 0);
        let _ = self.source.code_renewal(&mut packer, slot, span, segment, meter);
        packer.flush();
    }

    /// Makes the next birth a member of `group`, which must have members.
    #[inline]
    pub fn join_group(&mut self, group: u32) {
        let Some(groups) = &mut self.source.groups else { return };
        let choice = GroupChoice::Existing(group);
        groups.write_choice(choice, self.bits);
        groups.join(choice);
        self.next_membership = Some(Membership { group, kind: BirthKind::Sibling });
    }

    /// Makes the next birth the first of a new group, whose segments cover `span` ticks. Returns the group's number.
    pub fn begin_group(&mut self, span: u32, segment: impl Fn(usize) -> Segment) -> u32 {
        let tick = self.source.wrapped_tick();
        let Some(groups) = &mut self.source.groups else { return 0 };
        groups.write_choice(GroupChoice::New, self.bits);
        let group = groups.join(GroupChoice::New);
        self.next_membership = Some(Membership { group, kind: BirthKind::FirstInGroup });

        if groups.has_tracks() {
            let mut packer = Packer::new(self.bits);
            Span::Ticks(span).write(HORIZON_MAX, &mut packer);
            let meter = track_meter(&mut self.spending, self.source.tracks.len());
            let _ = groups.code_first_segments(&mut packer, group, tick, span, segment, meter);
            packer.flush();
        }
        group
    }

    /// Adds a particle whose segments start at this tick, and returns its slot. With no tracks, `span` is ignored.
    #[inline(always)]
    pub fn birth(&mut self, birth: Birth<'_>, span: Span, segment: impl Fn(usize) -> Segment) -> usize {
        let source = &mut *self.source;
        let membership = self.next_membership.take();
        let lifetime = Lifetime { phase: birth.phase, life: birth.life };
        let slot = source.add_particle(lifetime, membership);
        source.slots.attributes_mut(slot)[..birth.attributes.len()].copy_from_slice(birth.attributes);

        let mut packer = Packer::new(self.bits);
        source.write_lifetime(lifetime, &mut packer);
        source.write_fixed_attributes(birth.attributes, &mut packer);
        if source.has_tracks() {
            span.write(source.usual_span(slot), &mut packer);
        }
        packer.flush();
        // Each track flushes the packer when it ends, so nothing is left in it after this.
        let _ = source.code_first_segments(&mut packer, slot, span, segment, track_meter(&mut self.spending, 0));

        self.meter_fixed_attributes();
        self.write_predicted_attributes(birth.attributes, membership);
        slot
    }

    /// Counts the bits of one birth's attributes of fixed width.
    #[inline(always)]
    fn meter_fixed_attributes(&mut self) {
        let Some(spending) = &mut self.spending else { return };
        for (spent, coding) in spending.attributes.iter_mut().zip(&self.source.look().attributes) {
            *spent += u64::from(coding.bits);
        }
    }

    /// Writes those of a birth's `attributes` that are predicted, and counts their bits.
    #[inline(always)]
    fn write_predicted_attributes(&mut self, attributes: &[u32], membership: Option<Membership>) {
        let source = &mut *self.source;
        if source.attribute_model.is_empty() {
            return;
        }
        let fixed_count = source.look().attributes.len();
        let meter = |predicted: usize, bits: u32| {
            if let Some(spending) = &mut self.spending {
                spending.attributes[fixed_count + predicted] += u64::from(bits);
            }
        };
        let context = birth_context(&mut source.groups, membership);
        source.attribute_model.write(&attributes[fixed_count..], context, self.bits, meter);
    }

    /// The source, with all that has been written so far applied to it.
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

/// A closure that adds the bits of a track to `spending`, where the closure's track 0 is at the index `first_track`.
#[inline(always)]
fn track_meter<'a>(spending: &'a mut Option<&mut BitUsage>, first_track: usize) -> impl FnMut(usize, usize) + 'a {
    let mut spent = spending.as_mut().map(|spending| &mut spending.tracks[first_track..]);
    move |track, bits| {
        if let Some(spent) = &mut spent {
            spent[track] += bits as u64;
        }
    }
}
