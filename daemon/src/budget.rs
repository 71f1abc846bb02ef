//! Fits a view to its link: what it may be sent follows the rate at which its stream has been taking frames.
//!
//! A view has no limit until frames have waited half a second. It then gets a little under what was delivered, less
//! enough to drain its backlog. After two calm seconds that grows, until frames wait again or nothing is shed.
//! Keyframes are paid for apart, at a steady rate, or sources that return would fill the link and be shed again.

use emberline_codec::Allowance;
use emberline_proto::TickRate;

use crate::outbox::Demand;

const PERIODS_PER_SECOND: u32 = 4;
/// A lossy link delivers in lumps, up to a second apart. A shorter measure would take a gap for a thinner link.
const MEASURED_PERIODS: u32 = 12;
const HEADROOM: f32 = 0.85;
const DRAIN_SECONDS: f32 = 4.0;
/// Keyframes earn this share of the blocks' budget, and save up for this many ticks.
const KEYFRAME_SHARE: f32 = 0.3;
const SAVING_TICKS: f32 = 30.0;
/// Calm periods before it grows, and before it grows fast.
const PROBING: u32 = 8;
const RECOVERING: u32 = 32;

#[derive(Debug, Default)]
pub(crate) struct Budget {
    block_bytes: Option<f32>,
    ticks: u32,
    /// The bytes delivered by the end of each of the measured periods, oldest first.
    delivered: [u64; MEASURED_PERIODS as usize],
    calm: u32,
    /// The bytes of keyframes that it may be sent. One source may take it below 0.
    credit: f32,
}

impl Budget {
    /// Called in each tick. `is_shedding` says whether the last frame left a source out.
    pub(crate) fn follow(&mut self, demand: &Demand, rate: TickRate, is_shedding: bool) -> Allowance {
        let period = rate.per_second() / PERIODS_PER_SECOND;
        self.ticks += 1;
        if self.ticks.is_multiple_of(period) {
            let measured =
                (demand.delivered_bytes - self.delivered[0]) as f32 / self.ticks.min(period * MEASURED_PERIODS) as f32;
            self.delivered[0] = demand.delivered_bytes;
            self.delivered.rotate_left(1);
            self.calm = if demand.delay_ticks < period.into() { self.calm + 1 } else { 0 };
            let draining = demand.backlog_bytes as f32 / (DRAIN_SECONDS * rate.per_second() as f32);
            self.block_bytes = match (self.block_bytes, self.calm) {
                (None, _) if demand.delay_ticks < (2 * period).into() => None,
                // A viewer that takes nothing is stalled and not thin: it will be resynchronised, or catch up.
                (_, 0) if measured == 0.0 => None,
                (_, 0) => Some((HEADROOM * measured - draining).max(0.2 * measured)),
                (_, RECOVERING..) if !is_shedding => None,
                (allowed, RECOVERING..) => allowed.map(|bytes| bytes * 1.2 + 16.0),
                (allowed, PROBING..) => allowed.map(|bytes| bytes * 1.04 + 4.0),
                (allowed, _) => allowed,
            };
        }
        let earned = self.block_bytes.map(|bytes| bytes * KEYFRAME_SHARE);
        self.credit = earned.map_or(0.0, |earned| (self.credit + earned).min(earned * SAVING_TICKS));
        let affordable = earned.map_or(usize::MAX, |_| self.credit as usize);
        Allowance { keyframe_bytes: demand.room_bytes.min(affordable), block_bytes: self.block_bytes }
    }

    /// For blocks; `None` if there is no limit.
    pub(crate) fn bytes_per_second(&self, rate: TickRate) -> Option<u64> {
        self.block_bytes.map(|bytes| (bytes * rate.per_second() as f32) as u64)
    }

    /// Says what a frame's keyframes took.
    pub(crate) fn spend(&mut self, keyframe_bytes: usize) {
        self.credit -= keyframe_bytes as f32;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outbox::Flow;

    #[test]
    fn a_link_that_delivers_in_lumps_gets_a_steady_budget_under_its_mean_rate() {
        const BYTES_PER_TICK: u64 = 1000;
        for gap_ticks in [1, 20, 45, 55, 70] {
            let mut budget = Budget::default();
            for tick in 1..1200 {
                let demand = Demand {
                    flow: Flow::Flowing,
                    view_filter: Default::default(),
                    backlog_bytes: 0,
                    delay_ticks: 60,
                    delivered_bytes: (tick - tick % gap_ticks) * BYTES_PER_TICK,
                    room_bytes: 0,
                };
                let allowed = budget.follow(&demand, TickRate::default(), true).block_bytes;
                let share = allowed.map(|bytes| bytes / BYTES_PER_TICK as f32);
                assert!(tick < 180 || matches!(share, Some(0.6..1.05)), "gaps of {gap_ticks}, tick {tick}: {share:?}");
            }
        }
    }
}
