//! Divides the daemon's memory and threads among its stages.
//!
//! # How it works
//! Memory is divided max-min fairly: a stage that holds less than an equal share keeps all of it, and the others share
//! the rest equally. With 768 MiB in all, a stage beside others of 18 and 500 MiB may grow to (768 - 18) / 2 = 375 MiB,
//! and the one of 500 MiB is brought down only as it does. So a stage is never shed for a larger one.
//!
//! Threads are divided equally among the busy stages, and each has a pool of its own. One pool for all was rejected: a
//! short tick queued there behind the whole of another stage's long one, where the system's scheduler interleaves them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::mutex::lock;

/// What one stage takes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    /// The memory that the stage's particles are accounted at.
    pub(crate) bytes: usize,
    /// Whether the stage's ticks are long enough to be worth spreading over threads.
    pub(crate) is_busy: bool,
}

/// What one stage may take, given what the others do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Share {
    pub(crate) bytes: usize,
    pub(crate) threads: usize,
}

/// The memory and threads that all of a daemon's stages share.
#[derive(Debug)]
pub(crate) struct Capacity {
    bytes_max: usize,
    threads: usize,
    stages: Mutex<Usages>,
}

#[derive(Debug, Default)]
struct Usages {
    by_claim: BTreeMap<u64, Usage>,
    next_claim: u64,
    /// The memory that all stages' particles are accounted at.
    bytes: usize,
    /// The highest that `bytes` has been since memory was last returned to the system.
    peak_bytes: usize,
}

impl Capacity {
    pub(crate) fn new(bytes_max: usize, threads: usize) -> Self {
        Self { bytes_max, threads, stages: Mutex::default() }
    }

    /// Enters a new stage, which takes nothing yet.
    pub(crate) fn claim(self: &Arc<Self>) -> Claim {
        let mut stages = lock(&self.stages);
        let id = stages.next_claim;
        stages.next_claim += 1;
        stages.by_claim.insert(id, Usage::default());
        Claim { capacity: self.clone(), id }
    }

    /// The memory that all stages' particles are accounted at.
    pub(crate) fn bytes(&self) -> usize {
        lock(&self.stages).bytes
    }

    /// Whether stages hold at least `bytes_min` less than they have since this was last true.
    pub(crate) fn take_freed(&self, bytes_min: usize) -> bool {
        let mut stages = lock(&self.stages);
        let has_freed = stages.peak_bytes - stages.bytes >= bytes_min;
        if has_freed {
            stages.peak_bytes = stages.bytes;
        }
        has_freed
    }
}

/// One stage's entry in the [`Capacity`]. Dropping it leaves its share to the others.
#[derive(Debug)]
pub(crate) struct Claim {
    capacity: Arc<Capacity>,
    id: u64,
}

impl Claim {
    /// Says what the stage takes now, and returns what it may.
    pub(crate) fn update(&self, usage: Usage) -> Share {
        let mut stages = lock(&self.capacity.stages);
        let before = stages.by_claim.insert(self.id, usage).unwrap_or_default();
        stages.bytes = stages.bytes - before.bytes + usage.bytes;
        stages.peak_bytes = stages.peak_bytes.max(stages.bytes);

        let bytes_max = self.capacity.bytes_max;
        let held_by_others = stages.bytes - usage.bytes;
        // While the others hold under half in all, none of them can be the larger, so they need not be visited.
        let bytes = if held_by_others <= bytes_max / 2 {
            bytes_max - held_by_others
        } else {
            let others = stages.by_claim.iter().filter(|(id, _)| **id != self.id).map(|(_, other)| other.bytes);
            fair_share(bytes_max, others)
        };
        let threads = if usage.is_busy {
            let busy_stages = stages.by_claim.values().filter(|stage| stage.is_busy).count();
            self.capacity.threads.div_ceil(busy_stages)
        } else {
            1
        };
        Share { bytes, threads }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut stages = lock(&self.capacity.stages);
        let usage = stages.by_claim.remove(&self.id).unwrap_or_default();
        stages.bytes -= usage.bytes;
    }
}

/// The most that one more may take of `total`, if each of the `others` is held to the same.
fn fair_share(total: usize, others: impl Iterator<Item = usize> + Clone) -> usize {
    // Each pass leaves the smaller ones what they hold, which raises the share, until no more fall under it.
    let mut share = 0;
    loop {
        let held_by_smaller: usize = others.clone().filter(|&bytes| bytes <= share).sum();
        let larger = others.clone().filter(|&bytes| bytes > share).count();
        let next = (total - held_by_smaller) / (larger + 1);
        if next <= share {
            return share;
        }
        share = next;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smaller_stages_keep_what_they_hold_and_the_larger_share_the_rest_equally() {
        let share_beside = |others: &[usize]| fair_share(768, others.iter().copied());
        assert_eq!(share_beside(&[]), 768);
        assert_eq!(share_beside(&[18]), 750);
        assert_eq!(share_beside(&[18, 500]), 375);
        assert_eq!(share_beside(&[500, 700]), 256);
        assert_eq!(share_beside(&[0, 200, 250, 900]), 192);
    }

    #[test]
    fn busy_stages_share_the_threads_and_a_quiet_one_keeps_to_its_own() {
        let capacity = Arc::new(Capacity::new(1000, 16));
        let quiet = capacity.claim();
        let first = capacity.claim();
        let second = capacity.claim();
        let busy = Usage { bytes: 0, is_busy: true };
        assert_eq!(first.update(busy).threads, 16);
        assert_eq!(second.update(busy).threads, 8);
        assert_eq!(first.update(busy).threads, 8);
        assert_eq!(quiet.update(Usage::default()).threads, 1);
        drop(second);
        assert_eq!(first.update(busy).threads, 16);
    }

    #[test]
    fn what_a_stage_sheds_or_leaves_behind_counts_as_freed_once() {
        let capacity = Arc::new(Capacity::new(1000, 1));
        let claim = capacity.claim();
        let freed_at = |bytes| {
            claim.update(Usage { bytes, is_busy: false });
            capacity.take_freed(100)
        };
        assert_eq!([500, 450, 400, 400].map(freed_at), [false, false, true, false]);
        drop(claim);
        assert!(capacity.take_freed(100));
        assert_eq!(capacity.bytes(), 0);
    }
}
