//! Holds a peer to a rate by making it wait. Nothing is lost: it is not read meanwhile, so flow control slows it.

use std::num::NonZeroU32;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use crate::monitor::Totals;

/// A peer that has been quiet may use this much time's worth at once.
const BURST: Duration = Duration::from_secs(1);

pub(super) struct Throttle {
    /// The limit's name.
    name: &'static str,
    per_second: NonZeroU32,
    /// When all that it has taken is paid for.
    paid: Instant,
}

impl Throttle {
    pub(super) fn new(name: &'static str, per_second: NonZeroU32) -> Self {
        Self { name, per_second, paid: Instant::now() }
    }

    pub(super) async fn take(&mut self, amount: usize, totals: &Totals) {
        let now = Instant::now();
        self.paid = self.paid.max(now) + Duration::from_secs(amount as u64) / self.per_second.get();
        if self.paid > now + BURST {
            totals.count_limit(self.name);
            sleep_until(self.paid - BURST).await;
        }
    }
}
