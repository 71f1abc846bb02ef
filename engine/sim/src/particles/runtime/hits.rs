//! The hits of the particles that report theirs.
//!
//! Such particles are stepped one by one, as parents are, since looking ahead would find a hit before its time.

use std::cell::Cell;

use crate::particles::compile::Node;
use crate::particles::encode::Conditions;
use crate::particles::update::{Impact, Surroundings};
use crate::scene::InstanceIndex;

/// The most hits that one tick reports.
const TICK_HITS_MAX: usize = 1024;

/// A particle of an instance has hit something.
#[derive(Debug)]
pub(crate) struct Hit {
    pub(crate) instance: InstanceIndex,
    /// The emitter's place in its file, as "0/2".
    pub(crate) emitter: String,
    pub(crate) impact: Impact,
}

/// The first hits of a tick, or of one chunk of it.
#[derive(Debug, Default)]
pub(super) struct Hits {
    pub(super) list: Vec<Hit>,
    /// The number that came after the list was full.
    pub(super) dropped: u64,
}

impl Hits {
    fn add(&mut self, hit: impl FnOnce() -> Hit) {
        if self.list.len() < TICK_HITS_MAX {
            self.list.push(hit());
        } else {
            self.dropped += 1;
        }
    }

    /// Adds the hits of a later chunk.
    pub(super) fn append(&mut self, later: Self) {
        self.dropped += later.dropped;
        for hit in later.list {
            self.add(|| hit);
        }
    }
}

/// Watches the steps of one instance's particles of one node.
pub(super) struct HitWatch<'a> {
    hits: &'a mut Hits,
    instance: InstanceIndex,
    node: &'a Node,
}

impl<'a> HitWatch<'a> {
    #[inline(always)]
    pub(super) fn new(hits: &'a mut Hits, instance: InstanceIndex, node: &'a Node) -> Self {
        Self { hits, instance, node }
    }

    /// Runs one step of one particle in its surroundings, and keeps what it hits if its node reports that.
    #[inline(always)]
    pub(super) fn step<T>(&mut self, conditions: &Conditions<'_>, step: impl FnOnce(&Surroundings<'_>) -> T) -> T {
        let latest = Cell::new(None);
        let impact = self.node.reports_hits.then_some(&latest);
        let outcome = step(&Surroundings { impact, ..Surroundings::new(conditions.scenery, conditions.site) });
        if let Some(impact) = latest.get() {
            self.hits.add(|| Hit { instance: self.instance, emitter: self.node.path.clone(), impact });
        }
        outcome
    }
}
