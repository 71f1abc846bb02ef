//! Holds a peer to a rate by making it wait. Nothing is lost: it is not read meanwhile, so flow control slows it.
//!
//! # How it works
//! Each unit that a peer takes costs it `1 / per_second` seconds, and it may be one second in debt. At 100 events a
//! second, a quiet peer that sends 250 at once owes 2.5 s, and so waits 1.5 s.

use std::num::NonZeroU32;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::telemetry::Totals;

/// A peer that has been quiet may use this much time's worth at once.
const BURST: Duration = Duration::from_secs(1);

/// One peer's use of one rate.
pub(super) struct Throttle {
    /// The name under which each wait is counted.
    limit_name: &'static str,
    per_second: NonZeroU32,
    /// The time by which all that the peer has taken is paid for.
    paid_at: Instant,
}

impl Throttle {
    pub(super) fn new(limit_name: &'static str, per_second: NonZeroU32) -> Self {
        Self { limit_name, per_second, paid_at: Instant::now() }
    }

    /// Takes some units, and waits if the peer is then too far ahead of its rate.
    pub(super) async fn take(&mut self, amount: usize, totals: &Totals) {
        let now = Instant::now();
        let cost = Duration::from_secs(amount as u64) / self.per_second.get();
        self.paid_at = self.paid_at.max(now) + cost;
        if self.paid_at > now + BURST {
            totals.count_limit(self.limit_name);
            sleep_until(self.paid_at - BURST).await;
        }
    }
}
