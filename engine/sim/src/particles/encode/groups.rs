//! Which of a source's groups belongs to which parent particle, and what its tracks are simulated from.

use std::collections::HashMap;

use emberline_codec::{BlockWriter, HORIZON_MAX, SUBTICKS, Source};

use super::jobs::Jobs;
use super::signal::TrackSet;
use crate::accounting::memory::{capacity_bytes, lengthen};
use crate::particles::row::RowTable;

/// Which group a birth belongs to.
#[derive(Clone, Copy, Debug)]
pub(super) enum GroupMembership {
    /// It joins the same group as the birth before it, if there are groups.
    AsPrevious,
    /// It joins the group of this number.
    Existing(u32),
    /// It begins a group, whose tracks are those of this job.
    New(u32),
}

/// When a group began, and whose children it holds.
#[derive(Clone, Copy, Debug, Default)]
struct GroupStart {
    /// The parent's serial.
    parent: u32,
    /// The low bits of the tick that the group's row was made in.
    tick: u32,
}

/// The groups of one stream, by their numbers in its source.
#[derive(Debug)]
pub(super) struct GroupTable {
    starts: Vec<GroupStart>,
    /// The part of each group's first member's row that is a copy of the parent's. Only groups with tracks have
    /// columns.
    rows: RowTable,
    /// The latest group of each parent that `starts` names. Only looked up, so its order reaches no output.
    numbers: HashMap<u32, u32>,
    /// The group of the latest birth that was written.
    latest: u32,
}

impl GroupTable {
    pub(super) fn new(set: Option<&TrackSet>) -> Self {
        let rows = RowTable::new(set.map_or(0, |set| set.row_width));
        Self { starts: Vec::new(), rows, numbers: HashMap::new(), latest: 0 }
    }

    /// Makes a job of a group whose segments have run out.
    pub(super) fn renew(&self, number: u32, set: &TrackSet, source: &Source, jobs: &mut Jobs) {
        let before = (source.tick().0 as u32).wrapping_sub(1);
        let elapsed = before.wrapping_sub(self.starts[number as usize].tick).saturating_mul(SUBTICKS);
        let mut job = jobs.push(set, elapsed, HORIZON_MAX);
        job.set_row(set, self.rows.row(number as usize));
        job.follow_on(source.group(number).segments);
    }

    /// Finds the group of a parent's first birth in this tick, which has `row`. A new one gets a job if it has tracks.
    pub(super) fn membership(
        &self,
        parent: u32,
        row: &[f32],
        set: Option<&TrackSet>,
        source: &Source,
        jobs: &mut Jobs,
    ) -> GroupMembership {
        if let Some(&number) = self.numbers.get(&parent).filter(|&&number| source.has_group(number)) {
            return GroupMembership::Existing(number);
        }
        let new_group = GroupMembership::New(jobs.len() as u32);
        if let Some(set) = set {
            let mut job = jobs.push(set, 0, HORIZON_MAX);
            job.set_row(set, row);
            job.set_newborn();
        }
        new_group
    }

    /// Writes the group of the next birth.
    #[inline(always)]
    pub(super) fn write(&mut self, membership: GroupMembership, parent: u32, block: &mut BlockWriter<'_>, jobs: &Jobs) {
        match membership {
            GroupMembership::AsPrevious => block.join_group(self.latest),
            GroupMembership::Existing(number) => {
                self.latest = number;
                block.join_group(number);
            }
            GroupMembership::New(job) => self.begin(job as usize, parent, block, jobs),
        }
    }

    fn begin(&mut self, job: usize, parent: u32, block: &mut BlockWriter<'_>, jobs: &Jobs) {
        // A group with no tracks has no job.
        let fitted = (job < jobs.len()).then(|| jobs.result(job));
        let span = fitted.map_or(0, |fitted| fitted.ticks());
        let number = block.begin_group(span, |track| fitted.map(|fitted| fitted.segment(track)).unwrap_or_default());
        self.latest = number;
        if let Some(fitted) = fitted {
            fitted.copy_row(self.rows.claim(number as usize));
        }
        // The source reuses numbers, so this one may still be listed under the parent that had it before.
        if let Some(old) = self.starts.get(number as usize).filter(|old| self.numbers.get(&old.parent) == Some(&number))
        {
            self.numbers.remove(&old.parent);
        }
        lengthen(&mut self.starts, number as usize + 1, GroupStart::default());
        self.starts[number as usize] = GroupStart { parent, tick: block.source().tick().0 as u32 };
        self.numbers.insert(parent, number);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let numbers = self.numbers.capacity() * (size_of::<(u32, u32)>() + 1);
        size_of::<Self>() + capacity_bytes(&self.starts) + self.rows.heap_bytes() + numbers
    }
}
