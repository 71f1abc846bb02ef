//! A buffer whose particles exist as a source, with the exact rows that their next segments start from.
//!
//! # How it works
//! A tick calls a stream four times. Between the second and the third, the jobs of all the chunk's streams are fitted
//! together.
//!
//! | call | does |
//! | --- | --- |
//! | [`Stream::begin_tick`] | ages the source, and makes a job of each particle and group whose segments have run out |
//! | [`Stream::add`] | quantises a birth's attributes, and makes a job of it if it has tracks |
//! | [`Stream::write`] | writes the renewals and the births to the scratch's bits |
//! | [`Stream::share`] | takes its part of those bytes as its block |

use std::ops::Range;

use bytes::Bytes;
use emberline_codec::{
    Birth, BitUsage, BlockHead, BlockWriter, HORIZON_MAX, Header, Pose, SUBTICKS, Segment, Source, Span,
};
use emberline_proto::Tick;
use fearless_simd::Level;

use super::conditions::Conditions;
use super::disturbance::Rewind;
use super::groups::{GroupMembership, GroupTable};
use super::scratch::PendingBirth;
use super::signal::TrackSet;
use super::{Coding, Scratch};
use crate::accounting::memory::{capacity_bytes, lengthen};
use crate::counters::Counters;
use crate::particles::lifecycle::{Endings, elapsed};
use crate::particles::row::RowTable;
use crate::particles::spawn::Newborn;

/// A birth, as a buffer takes it.
#[derive(Clone, Copy)]
pub(crate) struct Arrival<'a> {
    pub(crate) newborn: Newborn,
    /// The particle's row at the end of its tick.
    pub(crate) row: &'a [f32],
    /// The serial of the particle's parent.
    pub(crate) parent: u32,
    /// The ticks since the particle's root ancestor was born.
    pub(crate) lineage_ticks: u16,
    /// Whether the buffer's latest birth in this tick had the same parent.
    pub(crate) follows_sibling: bool,
}

/// A pose that a stream has yet to send.
#[derive(Clone, Copy, Debug)]
struct NextPose {
    pose: Pose,
    /// Whether viewers jump to it, instead of blending from the one before.
    is_jump: bool,
}

/// Where a buffer's entries are in the scratch's lists of the same names, in this tick.
#[derive(Clone, Debug, Default)]
struct Pending {
    due: Range<usize>,
    cuts: Range<usize>,
    removals: Range<usize>,
    due_groups: Range<usize>,
    /// The job of the first slot that is renewed. The others follow.
    first_job: u32,
    /// The job of the first group that is renewed. The others follow.
    first_group_job: u32,
    /// How many births it has, which are linked from `first_birth` to `last_birth`.
    births: u32,
    first_birth: u32,
    last_birth: u32,
}

/// The encoder of one buffer.
#[derive(Debug)]
pub(crate) struct Stream {
    pub(crate) source: Source,
    /// This tick's block; `None` if nothing has changed.
    pub(crate) block: Option<Bytes>,
    /// Where that block is in the scratch, until the scratch is shared out.
    written: Range<usize>,
    /// Each slot's exact row at the end of its segments. Without tracks it has no columns.
    rows: RowTable,
    /// What it keeps in order to go back, if an event can disturb its particles.
    rewind: Option<Box<Rewind>>,
    groups: Option<Box<GroupTable>>,
    /// The serial of each slot's parent, for a node whose particles end with it.
    parents: Option<Vec<u32>>,
    /// The pose that the next block is to carry.
    next_pose: Option<NextPose>,
    /// The most ticks that a new segment may cover.
    horizon: u32,
    pending: Pending,
}

impl Stream {
    /// Makes the stream of a buffer whose first birth is at `tick`.
    pub(crate) fn new(
        header: Header,
        coding: &Coding,
        ends_with_parent: bool,
        conditions: &Conditions<'_>,
        tick: Tick,
    ) -> Self {
        let width = coding.own.as_ref().map_or(0, |set| set.row_width);
        let is_disturbable = coding.own.as_ref().is_some_and(|set| set.kernel.reads.any());
        Self {
            source: Source::new(header, tick),
            block: None,
            written: 0..0,
            rows: RowTable::new(width),
            rewind: is_disturbable.then(|| Box::new(Rewind::new(conditions.into(), width))),
            groups: coding.look.groups.is_some().then(|| Box::new(GroupTable::new(coding.group.as_ref()))),
            parents: ends_with_parent.then(Vec::new),
            next_pose: None,
            horizon: HORIZON_MAX,
            pending: Pending::default(),
        }
    }

    /// Has the next block carry a pose.
    pub(crate) fn set_pose(&mut self, pose: Pose, teleport: bool) {
        // An empty buffer sends no pose until it has something to draw, and then jumps to it.
        let is_jump = teleport || self.next_pose.is_some() || self.source.live() == 0;
        self.next_pose = Some(NextPose { pose, is_jump });
    }

    /// Starts loading what [`Stream::begin_tick`] will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.source.prefetch(|slot| {
            self.rows.prefetch(slot);
            if let Some(rewind) = &self.rewind {
                rewind.prefetch(slot);
            }
        });
    }

    /// Starts a tick, and makes a job of each particle and group that needs new segments.
    ///
    /// Returns how many particles take up room.
    #[inline(always)]
    pub(crate) fn begin_tick(
        &mut self,
        simd_level: Level,
        coding: &Coding,
        conditions: &Conditions<'_>,
        endings: &Endings<'_>,
        scratch: &mut Scratch,
    ) -> usize {
        self.block = None;
        let first_due = scratch.due.len();
        let first_cut = scratch.cuts.len();
        let first_removal = scratch.removals.len();
        self.source.advance(&mut scratch.due);
        if let (Some(set), Some(rewind)) = (&coding.own, &mut self.rewind) {
            let before = rewind.change(set, conditions, &self.source);
            self.horizon = rewind.horizon(self.source.tick());
            if let Some(before) = before {
                rewind.replay(simd_level, set, &before, &mut self.source, &mut self.rows, scratch);
            }
        }
        if endings.any() {
            self.end_early(endings, scratch);
        }
        if scratch.cuts.len() > first_cut {
            // A slot that was cut is due too, and a block takes both lists in order of slot.
            scratch.cuts[first_cut..].sort_unstable();
            scratch.due.extend_from_slice(&scratch.cuts[first_cut..]);
            scratch.due[first_due..].sort_unstable();
        }
        self.pending = Pending {
            due: first_due..scratch.due.len(),
            cuts: first_cut..scratch.cuts.len(),
            removals: first_removal..scratch.removals.len(),
            first_job: scratch.jobs.len() as u32,
            first_group_job: scratch.group_jobs.len() as u32,
            ..Pending::default()
        };
        if let Some(set) = &coding.own {
            self.queue_renewals(set, scratch);
        }
        if let Some(set) = &coding.group {
            self.queue_group_renewals(set, scratch);
        }
        self.source.live() - self.pending.removals.len()
    }

    #[inline(always)]
    fn queue_group_renewals(&mut self, set: &TrackSet, scratch: &mut Scratch) {
        let Some(groups) = &self.groups else { return };
        let first = scratch.due_groups.len();
        scratch.due_groups.extend(self.source.due_groups());
        self.pending.due_groups = first..scratch.due_groups.len();
        for &number in &scratch.due_groups[first..] {
            groups.renew(number, set, &self.source, &mut scratch.group_jobs);
        }
    }

    /// Lists the slots that a rule ends in this tick, and cuts those that are not due anyway.
    #[cold]
    fn end_early(&mut self, endings: &Endings<'_>, scratch: &mut Scratch) {
        let first = scratch.removals.len();
        let has_ended = |&slot: &usize| {
            let parent = self.parents.as_ref().map(|parents| parents[slot]);
            endings.include(self.source.particle(slot).index, parent)
        };
        scratch.removals.extend(self.source.live_slots().filter(has_ended).map(|slot| slot as u32));
        let before = (self.source.tick().0 as u32).wrapping_sub(1);
        for &slot in &scratch.removals[first..] {
            if self.source.particle(slot as usize).segment_end() != before {
                self.source.cut(slot as usize);
                scratch.cuts.push(slot);
            }
        }
    }

    #[inline(always)]
    fn queue_renewals(&mut self, set: &TrackSet, scratch: &mut Scratch) {
        let before = (self.source.tick().0 as u32).wrapping_sub(1);
        let removals = &scratch.removals[self.pending.removals.clone()];
        let is_costly = set.kernel.bare_body().is_none();
        for slot in scratch.due[self.pending.due.clone()].iter().filter(|slot| removals.binary_search(slot).is_err()) {
            let slot = *slot as usize;
            let particle = self.source.particle(slot);
            let mut span = particle.ticks_left(before).min(self.horizon);
            if is_costly {
                // A path that has just needed a short segment is not worth simulating far ahead.
                span = span.min(2 * particle.span + 8);
            }
            let row = self.rows.row(slot);
            let mut job = scratch.jobs.push(set, elapsed(particle.age(before)), span);
            job.set_row(set, row);
            job.follow_on(self.source.segments(slot));
            if let Some(rewind) = &mut self.rewind {
                job.set_conditions(set, &rewind.conditions);
                rewind.keep(slot, row, before);
            }
        }
    }

    /// Takes a birth, and makes a job of it if it has tracks.
    #[inline(always)]
    pub(crate) fn add(&mut self, coding: &Coding, arrival: &Arrival<'_>, scratch: &mut Scratch) {
        let &Arrival { newborn: Newborn { phase, end, .. }, row, parent, follows_sibling, .. } = arrival;
        let membership = match &self.groups {
            Some(groups) if !follows_sibling => {
                groups.membership(parent, row, coding.group.as_ref(), &self.source, &mut scratch.group_jobs)
            }
            _ => GroupMembership::AsPrevious,
        };
        let birth_index = scratch.births.len() as u32;
        match self.pending.births {
            0 => self.pending.first_birth = birth_index,
            _ => scratch.births[self.pending.last_birth as usize].next = birth_index,
        }
        self.pending.births += 1;
        self.pending.last_birth = birth_index;
        scratch.births.push(PendingBirth {
            job: scratch.jobs.len() as u32,
            next: 0,
            phase,
            life: end,
            parent,
            membership,
        });
        scratch.attributes.extend(coding.attributes.iter().map(|attribute| attribute.quantise(row)));

        if let Some(set) = &coding.own {
            let ticks_left = (end - phase - 1) / SUBTICKS;
            let mut job = scratch.jobs.push(set, 0, ticks_left.min(self.horizon));
            job.set_row(set, row);
            job.set_newborn();
            if let Some(rewind) = &self.rewind {
                job.set_conditions(set, &rewind.conditions);
                scratch.birth_rows.put(birth_index as usize, row);
            }
        }
    }

    /// Writes the tick's block from the fitted jobs, if anything changed.
    ///
    /// Returns how many particles it removed for passing what the stream can carry.
    #[inline(always)]
    pub(crate) fn write(
        &mut self,
        scratch: &mut Scratch,
        spending: Option<&mut BitUsage>,
        counters: &mut Counters,
    ) -> u64 {
        let pending = &self.pending;
        let births = pending.births as usize;
        let pose = if self.source.live() + births > 0 { self.next_pose.take() } else { None };
        let pose = pose.filter(|next| next.pose != *self.source.pose());
        if pending.due.is_empty() && pending.due_groups.is_empty() && births == 0 && pose.is_none() {
            self.written = 0..0;
            return 0;
        }
        counters.segments += (pending.due.len() + births) as u64;
        counters.segments_cut += pending.cuts.len() as u64;

        let mut bits = std::mem::take(&mut scratch.bits);
        let first_byte = bits.bytes().len();
        let head = BlockHead {
            pose: pose.map(|next| next.pose),
            teleport: pose.is_some_and(|next| next.is_jump),
            horizon: self.horizon,
            cuts: &scratch.cuts[pending.cuts.clone()],
            births,
        };
        let mut block = self.source.write_block(&mut bits, head).metered(spending);
        for (&group, job) in
            scratch.due_groups[pending.due_groups.clone()].iter().zip(pending.first_group_job as usize..)
        {
            let fitted = scratch.group_jobs.result(job);
            block.renew_group(group, fitted.ticks(), |track| fitted.segment(track));
        }
        let lost = write_renewals(&mut block, pending, &mut self.rows, scratch);

        let attribute_count = block.source().look().attribute_count();
        let tick = block.source().tick().0 as u32;
        let mut birth_index = pending.first_birth as usize;
        for _ in 0..births {
            let PendingBirth { job, next, phase, life, parent, membership } = scratch.births[birth_index];
            if let Some(groups) = &mut self.groups {
                groups.write(membership, parent, &mut block, &scratch.group_jobs);
            }
            let birth = Birth {
                phase,
                life,
                attributes: &scratch.attributes[birth_index * attribute_count..][..attribute_count],
            };
            let fitted = (scratch.jobs.len() > 0).then(|| scratch.jobs.result(job as usize));
            let span = fitted.map_or(Span::Hold, |fitted| fitted.span());
            let slot = block.birth(birth, span, |track| fitted.map(|fitted| fitted.segment(track)).unwrap_or_default());
            if let Some(fitted) = fitted {
                fitted.copy_row(self.rows.claim(slot));
            }
            if let Some(rewind) = &mut self.rewind {
                rewind.keep(slot, scratch.birth_rows.row(birth_index), tick);
            }
            if let Some(parents) = &mut self.parents {
                lengthen(parents, slot + 1, 0);
                parents[slot] = parent;
            }
            birth_index = next as usize;
        }
        block.finish();
        self.written = first_byte..bits.bytes().len();
        scratch.bits = bits;
        lost
    }

    /// Takes its block out of the node's bytes, which it shares by reference count.
    #[inline(always)]
    pub(crate) fn share(&mut self, bytes: &Bytes) {
        if !self.written.is_empty() {
            self.block = Some(bytes.slice(std::mem::take(&mut self.written)));
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let rewind = self.rewind.as_ref().map_or(0, |rewind| rewind.heap_bytes());
        let groups = self.groups.as_ref().map_or(0, |groups| groups.heap_bytes());
        let parents = self.parents.as_ref().map_or(0, capacity_bytes);
        let block = self.block.as_ref().map_or(0, Bytes::len);
        self.source.heap_bytes() + self.rows.heap_bytes() + rewind + groups + parents + block
    }
}

/// Renews or removes each due slot. Returns how many were lost.
#[inline(always)]
fn write_renewals(block: &mut BlockWriter<'_>, pending: &Pending, rows: &mut RowTable, scratch: &Scratch) -> u64 {
    let removals = &scratch.removals[pending.removals.clone()];
    let mut job = pending.first_job as usize;
    let mut lost = 0;
    for &slot in &scratch.due[pending.due.clone()] {
        if removals.binary_search(&slot).is_ok() {
            // A segment of no ticks removes a particle.
            block.renew(slot as usize, Span::Ticks(0), |_| Segment::default());
            continue;
        }
        let fitted = scratch.jobs.result(job);
        job += 1;
        block.renew(slot as usize, fitted.span(), |track| fitted.segment(track));
        fitted.copy_row(rows.row_mut(slot as usize));
        lost += u64::from(fitted.is_lost());
    }
    lost
}
