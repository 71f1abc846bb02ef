//! Counts the births that an emitter's `bursts` have in a tick.
//!
//! # How it works
//! A burst keeps no state. Each time that it comes is an *occurrence*, whose count, chance and jitter follow from the
//! emitter's seed and the occurrence's numbers. So a tick only asks how many births of each occurrence lie before its
//! start, and how many before its end. With `count = 4`, `over = 0.2`, `cycles = 2`, `interval = 0.4` and `period = 1`:
//!
//! ```text
//! seconds   0       0.2     0.4     0.6     0.8     1
//! births    ● ● ● ●         ● ● ● ●                 ● ● ● ● …
//!           round 0,        round 0,                round 1,
//!           cycle 0         cycle 1                 cycle 0
//! ```
//!
//! A tick has its start and not its end. The ticks of one period are then just like those of the next, so the cache can
//! loop them. All times here are in ticks.

use emberline_effects::format::{Burst, EffectFile};

use super::releases::Due;
use crate::math::{Random, derive_seed};
use crate::particles::row::{Drivers, Number};

/// A time that is this near to a whole number of ticks is taken as that. A file cannot write a third of a second.
const SNAP_TICKS: f64 = 1e-3;
/// A tick's ends are moved back by this much, so that rounding never puts a birth at its start into the tick before.
const SLACK_TICKS: f64 = 1e-4;
/// Further births of bursts in one tick are passed over. No node has room for so many.
const BIRTHS_PER_TICK_MAX: u32 = 1 << 20;
/// Birth indices and the spans of a shared life take the emitter's seeds below this.
const FIRST_SEED_INDEX: u64 = 1 << 40;

/// One burst of a file. The fields that have no comment are its keys.
#[derive(Debug)]
struct BurstRule {
    time: f64,
    count: Number,
    /// How many times it comes in a period, or else in all. It may be infinite.
    cycles: f64,
    /// The ticks between two cycles. It is above 0 even if there is only one.
    interval: f64,
    period: Option<f64>,
    chance: f32,
    over: f64,
    jitter: f64,
}

/// One time that a burst comes.
struct Occurrence {
    start: f64,
    count: u32,
    /// The ticks from one birth to the next.
    gap: f64,
    jitter: f64,
    seed: u64,
}

impl Occurrence {
    /// Returns the time of birth number `nth`.
    fn moment(&self, nth: u32) -> f64 {
        let lateness = f64::from(Random::new(derive_seed(self.seed, nth.into())).unit()) * self.jitter;
        self.start + (f64::from(nth) + lateness) * self.gap
    }

    /// Returns how many of its births lie before a time.
    fn births_before(&self, time: f64) -> u32 {
        if time <= self.start {
            return 0;
        }
        // Each birth stays within its own gap, so only the one whose gap holds the time is in doubt.
        let gaps_passed = ((time - self.start) / self.gap) as u32;
        if gaps_passed >= self.count {
            return self.count;
        }
        gaps_passed + u32::from(self.moment(gaps_passed) < time)
    }
}

impl BurstRule {
    fn new(burst: &Burst, file: &EffectFile, tick_seconds: f64) -> Self {
        let ticks = |seconds: f32| {
            let exact = f64::from(seconds) / tick_seconds;
            if (exact - exact.round()).abs() < SNAP_TICKS { exact.round() } else { exact }
        };
        let time = ticks(burst.time);
        let interval = if burst.cycles == 1 { 1.0 } else { ticks(burst.interval) };
        let period = burst.period.map(ticks);
        let mut cycles = if burst.cycles == 0 { f64::INFINITY } else { burst.cycles.into() };
        if let Some(period) = period {
            cycles = cycles.min(((period - time - SNAP_TICKS) / interval).ceil().max(1.0));
        }
        Self {
            time,
            count: Number::new(&burst.count, file),
            cycles,
            interval,
            period,
            chance: burst.chance,
            over: ticks(burst.over),
            jitter: burst.jitter.into(),
        }
    }

    /// Calls `visit` with the start, the round and the cycle of each occurrence that may have a birth in a span.
    fn for_each_start(&self, [from, to]: [f64; 2], mut visit: impl FnMut(f64, u64, u64)) {
        let earliest_start = from - self.over;
        // A cast takes a negative number to 0.
        let rounds = self.period.map_or(0..=0, |period| (earliest_start / period) as u64..=(to / period) as u64);
        for round in rounds {
            let first_start = self.time + round as f64 * self.period.unwrap_or(0.0);
            let first_cycle = ((earliest_start - first_start) / self.interval).ceil() as u64;
            let end_cycle = ((to - first_start) / self.interval).ceil().min(self.cycles) as u64;
            for cycle in first_cycle..end_cycle {
                visit(first_start + cycle as f64 * self.interval, round, cycle);
            }
        }
    }

    /// Draws the occurrence that has this start and seed. One that its chance leaves out has no births.
    fn occurrence(&self, start: f64, seed: u64, drivers: Drivers<'_>) -> Occurrence {
        let random = &mut Random::new(seed);
        let count = if random.unit() < self.chance { self.count.draw(drivers, random) as u32 } else { 0 };
        Occurrence { start, count, gap: self.over / f64::from(count.max(1)), jitter: self.jitter, seed }
    }

    /// Returns the most births that it has within some ticks.
    fn births_within(&self, ticks: f64) -> f64 {
        let span = ticks + self.over;
        let rounds = self.period.map_or(1.0, |period| (span / period).ceil() + 1.0);
        let cycles = ((span / self.interval).ceil() + 1.0).min(self.cycles);
        rounds * cycles * f64::from(self.count.bounds()[1].floor())
    }
}

/// An emitter's `bursts`, ready to run.
#[derive(Debug)]
pub(super) struct Bursts {
    rules: Vec<BurstRule>,
    tick_seconds: f64,
}

impl Bursts {
    pub(super) fn new(bursts: &[Burst], file: &EffectFile, tick_seconds: f64) -> Self {
        Self { rules: bursts.iter().map(|burst| BurstRule::new(burst, file, tick_seconds)).collect(), tick_seconds }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Returns the emitter's seconds by which every birth has been released. They are infinite if there is no last.
    pub(super) fn last_seconds(&self) -> f64 {
        let last_tick = |rule: &BurstRule| match rule.period {
            Some(_) => f64::INFINITY,
            // A birth at a tick's very end belongs to the next.
            None => rule.time + (rule.cycles - 1.0) * rule.interval + rule.over + SNAP_TICKS,
        };
        self.rules.iter().map(last_tick).fold(0.0, f64::max) * self.tick_seconds
    }

    /// Returns how many births are sure to come at the emitter's very start.
    pub(super) fn first_births_min(&self) -> u32 {
        let sure = self.rules.iter().filter(|rule| rule.time == 0.0 && rule.over == 0.0 && rule.chance == 1.0);
        sure.map(|rule| rule.count.bounds()[0] as u32).sum()
    }

    /// Returns the most births within some ticks, at a density of 1.
    pub(super) fn births_within(&self, ticks: f64) -> f64 {
        self.rules.iter().map(|rule| rule.births_within(ticks)).sum()
    }

    /// Returns the births within a span of the emitter's seconds, in a tick that ends at `drivers.time`.
    #[inline(never)]
    pub(super) fn due(&self, emitter_seed: u64, span_seconds: [f64; 2], drivers: Drivers<'_>) -> Due {
        let [from, to] = span_seconds.map(|seconds| seconds / self.tick_seconds - SLACK_TICKS);
        let mut count = 0;
        let mut earliest = f64::INFINITY;
        let mut latest = 0.0_f64;
        for (rule, seed_index) in self.rules.iter().zip(FIRST_SEED_INDEX..) {
            rule.for_each_start([from, to], |start, round, cycle| {
                let seed = [seed_index, round, cycle].into_iter().fold(emitter_seed, derive_seed);
                // A curve that repeats with the burst must be read just after it starts again, and not just before.
                let time = (start + SNAP_TICKS) * self.tick_seconds;
                let occurrence = rule.occurrence(start, seed, Drivers { time, ..drivers });
                let first = occurrence.births_before(from);
                let end = occurrence.births_before(to);
                if first < end {
                    count = (count + end - first).min(BIRTHS_PER_TICK_MAX);
                    earliest = earliest.min(occurrence.moment(first));
                    latest = latest.max(occurrence.moment(end - 1));
                }
            });
        }
        if count == 0 {
            return Due::default();
        }
        let seconds_ago = |ticks: f64| drivers.time - (ticks * self.tick_seconds).max(span_seconds[0]);
        Due { count, first_ago: seconds_ago(earliest), last_ago: seconds_ago(latest) }
    }
}
