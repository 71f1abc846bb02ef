//! The working memory in which one thread encodes one node of a batch.

use emberline_codec::BitWriter;
use fearless_simd::Level;

use super::Coding;
use super::fit::fit;
use super::future::Future;
use super::groups::Kin;
use super::jobs::Jobs;
use crate::memory::clear_and_trim;
use crate::particles::buffer::ParticleBuffer;
use crate::world::Scenery;

/// A birth that waits for its segments.
#[derive(Clone, Copy, Debug)]
pub(super) struct PendingBirth {
    /// Its job, if the node has tracks.
    pub(super) job: u32,
    /// The same pool's next birth. An emitter's births may go to several pools.
    pub(super) next: u32,
    pub(super) phase: u32,
    pub(super) life: u32,
    /// Its parent's serial.
    pub(super) parent: u32,
    pub(super) kin: Kin,
}

/// What the pools of one node have gathered in this tick.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// The particles, and the groups, that need segments.
    pub(super) jobs: Jobs,
    pub(super) group_jobs: Jobs,
    pub(super) future: Future,
    /// For replaying one disturbed pool, while `jobs` fills.
    pub(super) replay: Jobs,
    /// Each pool's due slots, those of them that were cut, those that are to be removed, and its due groups.
    pub(super) due: Vec<u32>,
    pub(super) cuts: Vec<u32>,
    pub(super) removals: Vec<u32>,
    pub(super) due_groups: Vec<u32>,
    pub(super) births: Vec<PendingBirth>,
    /// The attributes of each birth.
    pub(super) attributes: Vec<u32>,
    /// The row of each birth, for a node that an event can disturb.
    pub(super) birth_rows: ParticleBuffer,
    /// The blocks of all the pools.
    pub(crate) bits: BitWriter,
}

impl Scratch {
    /// Readies it for a node.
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
    pub(crate) fn fit(&mut self, level: Level, coding: &Coding, scenery: &Scenery) {
        for (set, jobs) in [(&coding.own, &mut self.jobs), (&coding.group, &mut self.group_jobs)] {
            if let Some(set) = set.as_ref().filter(|_| jobs.len() > 0) {
                fit(level, set, scenery, jobs, &mut self.future);
            }
        }
    }
}
