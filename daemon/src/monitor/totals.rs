//! The counters of a whole daemon.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use super::Histogram;
use crate::lock;

#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub(crate) connections: AtomicU64,
    pub(crate) connections_refused: AtomicU64,
    pub(crate) connections_unused: AtomicU64,
    pub(crate) protocol_errors: AtomicU64,
    pub(crate) denied: AtomicU64,
    pub(crate) round_trips: Mutex<Histogram>,
    /// What is wrong with the daemon as a whole now.
    pub(crate) troubles: Mutex<Vec<&'static str>>,
    pub(super) limits_reached: Mutex<BTreeMap<&'static str, u64>>,
}

impl Totals {
    /// Counts a peer's reaching the limit of this name, and logs the first.
    pub(crate) fn count_limit(&self, limit: &'static str) {
        let mut reached = lock(&self.limits_reached);
        let is_first = *reached.entry(limit).and_modify(|count| *count += 1).or_insert(1) == 1;
        drop(reached);
        if is_first {
            tracing::warn!(limit, "a peer has reached a limit");
        }
    }
}
