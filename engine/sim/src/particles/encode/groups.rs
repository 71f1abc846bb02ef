//! Which of a source's groups belongs to which parent particle, and what its tracks are simulated from.

use std::collections::HashMap;

use emberline_codec::{BlockWriter, HORIZON_MAX, SUBTICKS, Source};

use super::jobs::Jobs;
use super::signal::TrackSet;
use crate::memory::{capacity_bytes, lengthen};
use crate::particles::buffer::ParticleBuffer;

/// How a birth is related to those before it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Kin {
    /// It joins the same group as the birth before it, if there are groups.
    Sibling,
    /// It joins the group of this number.
    Member(u32),
    /// It begins a group, whose tracks are those of this job.
    Eldest(u32),
}

#[derive(Clone, Copy, Debug, Default)]
struct Founding {
    parent: u32,
    /// The low bits of the tick that the group's row was made in.
    tick: u32,
}

/// The groups of one stream, by their numbers in its source.
#[derive(Debug)]
pub(super) struct GroupTable {
    foundings: Vec<Founding>,
    /// The part of its eldest member's row that is a copy of the parent's. Only for groups with tracks.
    rows: ParticleBuffer,
    /// The latest group of each parent that `foundings` names. Only looked up, so its order reaches no output.
    numbers: HashMap<u32, u32>,
    /// The group of the latest birth that was written.
    latest: u32,
}

impl GroupTable {
    pub(super) fn new(set: Option<&TrackSet>) -> Self {
        let rows = ParticleBuffer::new(set.map_or(0, |set| set.row_width));
        Self { foundings: Vec::new(), rows, numbers: HashMap::new(), latest: 0 }
    }

    /// Makes a job of a group whose segments have run out.
    pub(super) fn renew(&self, number: u32, set: &TrackSet, source: &Source, jobs: &mut Jobs) {
        let before = (source.tick().0 as u32).wrapping_sub(1);
        let elapsed = before.wrapping_sub(self.foundings[number as usize].tick).saturating_mul(SUBTICKS);
        let mut job = jobs.push(set, elapsed, HORIZON_MAX);
        job.set_row(set, self.rows.row(number as usize));
        job.follow_on(source.group(number).segments);
    }

    /// Finds the group of a parent's first birth in this tick, which has `row`. A new one gets a job if it has tracks.
    pub(super) fn kin(
        &self,
        parent: u32,
        row: &[f32],
        set: Option<&TrackSet>,
        source: &Source,
        jobs: &mut Jobs,
    ) -> Kin {
        if let Some(&number) = self.numbers.get(&parent).filter(|&&number| source.has_group(number)) {
            return Kin::Member(number);
        }
        let eldest = Kin::Eldest(jobs.len() as u32);
        if let Some(set) = set {
            let mut job = jobs.push(set, 0, HORIZON_MAX);
            job.set_row(set, row);
            job.set_newborn();
        }
        eldest
    }

    /// Writes the group of the next birth.
    #[inline(always)]
    pub(super) fn write(&mut self, kin: Kin, parent: u32, block: &mut BlockWriter<'_>, jobs: &Jobs) {
        match kin {
            Kin::Sibling => block.join_group(self.latest),
            Kin::Member(number) => {
                self.latest = number;
                block.join_group(number);
            }
            Kin::Eldest(job) => self.begin(job as usize, parent, block, jobs),
        }
    }

    fn begin(&mut self, job: usize, parent: u32, block: &mut BlockWriter<'_>, jobs: &Jobs) {
        let fitted = (job < jobs.len()).then(|| jobs.result(job));
        let span = fitted.map_or(0, |fitted| fitted.ticks());
        let number = block.begin_group(span, |track| fitted.map(|fitted| fitted.segment(track)).unwrap_or_default());
        self.latest = number;
        if let Some(fitted) = fitted {
            fitted.copy_row(self.rows.claim(number as usize));
        }
        if let Some(old) =
            self.foundings.get(number as usize).filter(|old| self.numbers.get(&old.parent) == Some(&number))
        {
            self.numbers.remove(&old.parent);
        }
        lengthen(&mut self.foundings, number as usize + 1, Founding::default());
        self.foundings[number as usize] = Founding { parent, tick: block.source().tick().0 as u32 };
        self.numbers.insert(parent, number);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let numbers = self.numbers.capacity() * (size_of::<(u32, u32)>() + 1);
        size_of::<Self>() + capacity_bytes(&self.foundings) + self.rows.heap_bytes() + numbers
    }
}
