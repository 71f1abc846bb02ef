//! The working memory in which one thread encodes one node of a chunk.

use emberline_codec::BitWriter;
use fearless_simd::Level;

use super::Coding;
use super::fit::fit;
use super::future::Future;
use super::groups::GroupMembership;
use super::jobs::Jobs;
use crate::accounting::memory::clear_and_trim;
use crate::particles::row::RowTable;
use crate::world::Scenery;

/// A birth that waits for its segments.
#[derive(Clone, Copy, Debug)]
pub(super) struct PendingBirth {
    /// The index of its job, if the node has tracks.
    pub(super) job: u32,
    /// The index of the same buffer's next birth. An emitter's births may go to several buffers.
    pub(super) next: u32,
    pub(super) phase: u32,
    pub(super) life: u32,
    /// The serial of the particle's parent.
    pub(super) parent: u32,
    pub(super) membership: GroupMembership,
}

/// What the buffers of one node have gathered in this tick.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// The particles that need segments.
    pub(super) jobs: Jobs,
    /// The groups that need segments.
    pub(super) group_jobs: Jobs,
    pub(super) future: Future,
    /// The jobs for replaying one disturbed buffer, while `jobs` fills.
    pub(super) replay: Jobs,
    /// The slots that need segments or are to be removed, one buffer after another, as are the next three lists.
    pub(super) due: Vec<u32>,
    /// The due slots whose segments were cut short.
    pub(super) cuts: Vec<u32>,
    /// The due slots that are to be removed.
    pub(super) removals: Vec<u32>,
    /// The groups whose segments have run out.
    pub(super) due_groups: Vec<u32>,
    pub(super) births: Vec<PendingBirth>,
    /// The attributes of each birth.
    pub(super) attributes: Vec<u32>,
    /// The row of each birth, for a node that an event can disturb.
    pub(super) birth_rows: RowTable,
    /// The blocks of all the buffers.
    pub(crate) bits: BitWriter,
}

impl Scratch {
    /// Readies the scratch for a node.
    pub(crate) fn begin(&mut self, coding: &Coding) {
        self.jobs.clear();
        self.group_jobs.clear();
        for list in [&mut self.due, &mut self.cuts, &mut self.removals, &mut self.due_groups, &mut self.attributes] {
            clear_and_trim(list);
        }
        clear_and_trim(&mut self.births);
        self.birth_rows.reset(coding.own.as_ref().map_or(0, |set| set.row_width));
        self.bits.clear();
    }

    /// Gives every job its segments.
    pub(crate) fn fit(&mut self, simd_level: Level, coding: &Coding, scenery: &Scenery) {
        for (set, jobs) in [(&coding.own, &mut self.jobs), (&coding.group, &mut self.group_jobs)] {
            if let Some(set) = set.as_ref().filter(|_| jobs.len() > 0) {
                fit(simd_level, set, scenery, jobs, &mut self.future);
            }
        }
    }
}
