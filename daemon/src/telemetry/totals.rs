//! Where connections count what happens to the daemon as a whole.

use std::sync::{Mutex, MutexGuard};

use super::daemon_status::Status;
use crate::mutex::lock;

/// The part of a daemon's [`Status`] that is counted as things happen. The rest is filled in when it is read.
#[derive(Debug, Default)]
pub(crate) struct Totals(Mutex<Status>);

impl Totals {
    /// Gives the counters for one statement, as in `totals.lock().denied += 1`.
    pub(crate) fn lock(&self) -> MutexGuard<'_, Status> {
        lock(&self.0)
    }

    /// Counts a peer's reaching the limit of this name, and logs the first time.
    pub(crate) fn count_limit(&self, limit: &'static str) {
        let mut status = self.lock();
        let count = status.limits_reached.entry(limit).or_default();
        *count += 1;
        let is_first = *count == 1;
        drop(status);
        if is_first {
            tracing::warn!(limit, "a peer has reached a limit");
        }
    }
}
