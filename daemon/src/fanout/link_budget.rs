//! Fits a view to its link: what it may be sent follows the rate at which its stream has been taking frames.
//!
//! # How it works
//! A view has no limit until frames have waited half a second. It then gets a little under what was delivered, less
//! enough to drain its backlog. At 60 ticks a second, a link that took 1,000 bytes a tick, with 24,000 bytes waiting,
//! gets 0.85 × 1,000 − 24,000 / (4 × 60) = 750 bytes a tick.
//!
//! After two calm seconds the budget grows slowly, and after eight it grows fast, until frames wait again or nothing
//! is shed.
//!
//! Keyframes are paid for apart, at a steady rate. Otherwise sources that return would fill the link and be shed again.

use emberline_codec::BandwidthBudget;
use emberline_proto::TickRate;

use super::outbox::Demand;

/// The budget is revised at the end of each period.
const PERIODS_PER_SECOND: u32 = 4;
/// The delivery rate is measured over this many periods. A lossy link delivers in lumps, up to a second apart, and a
/// shorter measure would take a gap for a thinner link.
const MEASURED_PERIODS: u32 = 12;
/// A view with no limit gets one when its frames have waited this many periods.
const CONGESTED_PERIODS: u32 = 2;

/// A congested view gets this share of its delivery rate, less what drains its backlog.
const DELIVERY_SHARE: f32 = 0.85;
/// However long its backlog is, a view gets this share of its delivery rate.
const DELIVERY_SHARE_MIN: f32 = 0.2;
/// The time in which a backlog is to be drained.
const DRAIN_SECONDS: f32 = 4.0;

/// Keyframes earn this share of the blocks' budget in each tick.
const KEYFRAME_SHARE: f32 = 0.3;
/// Keyframes save up what they earn for at most this many ticks.
const KEYFRAME_SAVING_TICKS: f32 = 30.0;

/// What preloading may take of a tick in which no frame waits. At 60 ticks a second it is up to 4 Mbit/s.
const SPARE_BYTES: usize = 8 << 10;

/// How a budget grows in each period, once its link has been calm for long enough.
struct Growth {
    after_calm_periods: u32,
    factor: f32,
    /// This is added too, so that a budget near 0 also grows.
    bytes: f32,
}

const SLOW_GROWTH: Growth = Growth { after_calm_periods: 2 * PERIODS_PER_SECOND, factor: 1.04, bytes: 4.0 };
const FAST_GROWTH: Growth = Growth { after_calm_periods: 8 * PERIODS_PER_SECOND, factor: 1.2, bytes: 16.0 };

impl Growth {
    fn apply(&self, block_bytes: f32) -> f32 {
        block_bytes * self.factor + self.bytes
    }
}

/// What one view may be sent in a tick.
#[derive(Debug, Default)]
pub(super) struct LinkBudget {
    /// The bytes of blocks that the view may be sent in a tick, or `None` if there is no limit.
    block_bytes: Option<f32>,
    /// The number of ticks since the view's stream began.
    ticks: u32,
    /// The bytes that had been delivered by the end of each of the measured periods, oldest first.
    delivered_bytes: [u64; MEASURED_PERIODS as usize],
    /// The number of periods in a row at whose end no frame had waited a whole period.
    calm_periods: u32,
    /// The bytes of keyframes that the view may be sent. One large source may take it below 0.
    keyframe_credit_bytes: f32,
}

impl LinkBudget {
    /// Gives the allowance for one tick. `is_shedding` says whether the last frame left a source out.
    pub(super) fn next_allowance(&mut self, demand: &Demand, rate: TickRate, is_shedding: bool) -> BandwidthBudget {
        let period_ticks = rate.per_second() / PERIODS_PER_SECOND;
        self.ticks += 1;
        if self.ticks.is_multiple_of(period_ticks) {
            let delivery_rate = self.measure_delivery(demand, period_ticks);
            let is_calm = demand.delay_ticks < period_ticks.into();
            self.calm_periods = if is_calm { self.calm_periods + 1 } else { 0 };

            let is_congested = demand.delay_ticks >= (CONGESTED_PERIODS * period_ticks).into();
            self.block_bytes = match self.block_bytes {
                None if !is_congested => None,
                Some(block_bytes) if is_calm => self.grown(block_bytes, is_shedding),
                _ => fitted(delivery_rate, demand.backlog_bytes, rate),
            };
        }
        let affordable_bytes = self.earn_keyframe_credit();
        let is_link_idle = self.block_bytes.is_none() && demand.backlog_bytes == 0;
        BandwidthBudget {
            keyframe_bytes: demand.room_bytes.min(affordable_bytes),
            block_bytes: self.block_bytes,
            spare_bytes: if is_link_idle { SPARE_BYTES } else { 0 },
        }
    }

    /// Ends a period. Returns the bytes that were delivered in a tick, on average over the measured periods.
    fn measure_delivery(&mut self, demand: &Demand, period_ticks: u32) -> f32 {
        let bytes = demand.delivered_bytes - self.delivered_bytes[0];
        let ticks = self.ticks.min(period_ticks * MEASURED_PERIODS);
        self.delivered_bytes[0] = demand.delivered_bytes;
        self.delivered_bytes.rotate_left(1);
        bytes as f32 / ticks as f32
    }

    /// The budget after a calm period. It is lifted once the link has long been calm and nothing is left out.
    fn grown(&self, block_bytes: f32, is_shedding: bool) -> Option<f32> {
        if self.calm_periods >= FAST_GROWTH.after_calm_periods {
            is_shedding.then(|| FAST_GROWTH.apply(block_bytes))
        } else if self.calm_periods >= SLOW_GROWTH.after_calm_periods {
            Some(SLOW_GROWTH.apply(block_bytes))
        } else {
            Some(block_bytes)
        }
    }

    /// Adds a tick's earnings. Returns the bytes of keyframes that the view can afford.
    fn earn_keyframe_credit(&mut self) -> usize {
        let Some(block_bytes) = self.block_bytes else {
            self.keyframe_credit_bytes = 0.0;
            return usize::MAX;
        };
        let earned = block_bytes * KEYFRAME_SHARE;
        self.keyframe_credit_bytes = (self.keyframe_credit_bytes + earned).min(earned * KEYFRAME_SAVING_TICKS);
        // The cast makes 0 of a debt.
        self.keyframe_credit_bytes as usize
    }

    /// The rate that blocks may take, or `None` if there is no limit.
    pub(super) fn bytes_per_second(&self, rate: TickRate) -> Option<u64> {
        self.block_bytes.map(|bytes| (bytes * rate.per_second() as f32) as u64)
    }

    /// Pays for a frame's keyframes.
    pub(super) fn spend(&mut self, keyframe_bytes: usize) {
        self.keyframe_credit_bytes -= keyframe_bytes as f32;
    }
}

/// The budget of a view whose frames are waiting. `delivery_rate` is in bytes a tick.
fn fitted(delivery_rate: f32, backlog_bytes: usize, rate: TickRate) -> Option<f32> {
    // A viewer that takes nothing is stalled and not thin: it will be resynchronised, or catch up.
    if delivery_rate == 0.0 {
        return None;
    }
    let drain_rate = backlog_bytes as f32 / (DRAIN_SECONDS * rate.per_second() as f32);
    Some((DELIVERY_SHARE * delivery_rate - drain_rate).max(DELIVERY_SHARE_MIN * delivery_rate))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fanout::Flow;

    #[test]
    fn a_link_that_delivers_in_lumps_gets_a_steady_budget_under_its_mean_rate() {
        const BYTES_PER_TICK: u64 = 1000;
        for gap_ticks in [1, 20, 45, 55, 70] {
            let mut budget = LinkBudget::default();
            for tick in 1..1200 {
                let demand = Demand {
                    flow: Flow::Flowing,
                    view_filter: Default::default(),
                    backlog_bytes: 0,
                    delay_ticks: 60,
                    delivered_bytes: (tick - tick % gap_ticks) * BYTES_PER_TICK,
                    room_bytes: 0,
                };
                let allowed = budget.next_allowance(&demand, TickRate::default(), true).block_bytes;
                let share = allowed.map(|bytes| bytes / BYTES_PER_TICK as f32);
                assert!(tick < 180 || matches!(share, Some(0.6..1.05)), "gaps of {gap_ticks}, tick {tick}: {share:?}");
            }
        }
    }
}
