//! Keeps a stage's ticks on the clock.

use std::time::Duration;

use emberline_proto::TickRate;
use tokio::time::Instant;

/// A late stage runs at most this many extra ticks back to back. Time beyond that is given up.
const CATCH_UP_TICKS_MAX: u64 = 6;

/// Says when each tick is due. Deadlines count from the start, so rounding never adds up.
pub(super) struct Pacer {
    start: Instant,
    rate: TickRate,
    /// The number of tick periods from the start to the next deadline.
    periods: u64,
}

impl Pacer {
    pub(super) fn new(start: Instant, rate: TickRate) -> Self {
        Self { start, rate, periods: 1 }
    }

    /// When the next tick is due.
    pub(super) fn deadline(&self) -> Instant {
        self.start + Duration::from_secs(self.periods) / self.rate.per_second()
    }

    /// Starts the tick that is due. Returns the number of ticks that are given up.
    pub(super) fn begin_tick(&mut self, now: Instant) -> u64 {
        let lateness = now.saturating_duration_since(self.deadline());
        let ticks_behind = (lateness * self.rate.per_second()).as_secs();
        let slipped = ticks_behind.saturating_sub(CATCH_UP_TICKS_MAX);
        self.periods += 1 + slipped;
        slipped
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_stage_catches_up_a_bounded_number_of_ticks_and_slips_the_rest() {
        let start = Instant::now();
        let mut pacer = Pacer::new(start, TickRate::default());
        let now = start + Duration::from_millis(1008);
        let mut slips = Vec::new();
        while pacer.deadline() <= now {
            slips.push(pacer.begin_tick(now));
        }
        // Sixty ticks are due: the first and six more run.
        assert_eq!(slips, [53, 0, 0, 0, 0, 0, 0]);
        assert_eq!(pacer.deadline(), start + Duration::from_secs(61) / 60);
    }
}
