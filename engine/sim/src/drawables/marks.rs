//! Footprints and foam that have been made. Each is a source that never changes, and outlives its maker.

use std::collections::{BTreeMap, VecDeque};

use super::retained::RetainedSource;
use crate::scene::Instance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MarkKind {
    Footprint,
    Foam,
}

/// Names one queue of marks. Each important owner has its own, so that crowds cannot evict a player's marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct QueueKey {
    kind: MarkKind,
    /// The serial of the important owner; `None` for the queue that all others share.
    owner_serial: Option<u64>,
}

impl QueueKey {
    /// Returns how many marks the queue holds before it evicts its oldest.
    fn capacity(self) -> usize {
        match (self.kind, self.owner_serial) {
            (MarkKind::Footprint, Some(_)) => 64,
            (MarkKind::Footprint, None) => 512,
            (MarkKind::Foam, Some(_)) => 32,
            (MarkKind::Foam, None) => 96,
        }
    }
}

/// All of a stage's marks.
#[derive(Debug, Default)]
pub(super) struct Marks {
    /// Each queue has its oldest mark first.
    queues: BTreeMap<QueueKey, VecDeque<RetainedSource>>,
}

impl Marks {
    /// Ages the marks, and removes those whose life is over. This must come before any is added in the tick.
    pub(super) fn begin_tick(&mut self) {
        for queue in self.queues.values_mut() {
            for mark in queue.iter_mut() {
                mark.begin_tick();
            }
            queue.retain(is_alive);
        }
        self.queues.retain(|_, queue| !queue.is_empty());
    }

    /// Keeps a mark, unless there is nothing under it. Returns whether an older one had to make room.
    pub(super) fn add(&mut self, kind: MarkKind, maker: &Instance, mark: RetainedSource) -> bool {
        if mark.row_count() == 0 {
            return false;
        }
        let important_body = maker.effective.body.filter(|body| body.is_important);
        let key = QueueKey { kind, owner_serial: important_body.map(|body| body.serial) };
        let queue = self.queues.entry(key).or_default();
        queue.push_back(mark);
        let is_over_capacity = queue.len() > key.capacity();
        if is_over_capacity {
            queue.pop_front();
        }
        is_over_capacity
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &RetainedSource> {
        self.queues.values().flatten()
    }
}

fn is_alive(mark: &RetainedSource) -> bool {
    let life_subticks = mark.source.rows().and_then(|rows| rows.uniforms()[1].life());
    life_subticks.is_some_and(|life| mark.age_subticks() < life)
}
