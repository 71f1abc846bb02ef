//! Decides how many particles an emitter releases in a tick, and at which moments.
//!
//! # How it works
//! An emitter has several ways to release, which add up. Density acts on them in two ways:
//!
//! | way | releases | at a density of 0.5 |
//! | --- | --- | --- |
//! | `rate` or `per_metre` | evenly, carrying fractions from tick to tick | half the rate |
//! | `burst` | when it turns positive | half the burst |
//! | `initial`, `bursts`, `steps`, `interval` or `spacing` | at set times | every other one, starting with the first |
//!
//! A rate of 90 a second earns 1.5 births in each tick of 1/60 s. The first tick releases one, a third of a tick before
//! its end, and carries 0.5. The second releases two: one two thirds of a tick before its end, and one at its end.

use emberline_effects::format::{EffectFile, Emit, Steps, When};

use super::bursts::Bursts;
use super::releases::{Due, Releases, Run};
use crate::math::{Random, derive_seed};
use crate::particles::row::{Drivers, Number};
use crate::scene::DENSITY;

/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-6;
/// Steps add up as `f32` sixtieths of a second, so that they fall where an editor that runs at that rate has them.
const SIXTIETHS_PER_SECOND: f64 = 60.0;
/// That sum is taken from a later base past this many, so that it keeps its precision.
const REBASE_SIXTIETHS: f32 = 4096.0;
/// Further steps in one tick are passed over.
const STEPS_PER_TICK_MAX: u32 = 1 << 16;
/// What sums of a tick's share of the rate may fall short of a whole birth by.
const SLACK_BIRTHS: f64 = 1e-9;
/// `per_metre` counts no more of one tick's movement than this, which bounds the tick's births.
const METRES_PER_TICK_MAX: f32 = 16.0;
/// The total of an emitter that has none.
const NO_TOTAL: u32 = u32::MAX;

/// Converts seconds to sixtieths, without the rounding that a file's decimals bring.
fn sixtieths(seconds: f32) -> f32 {
    let exact = f64::from(seconds) * SIXTIETHS_PER_SECOND;
    let scale = if exact.abs() < 10.0 { 1e5 } else { 1e3 };
    ((exact * scale).round() / scale) as f32
}

/// The ranges that the times of an emitter's steps are drawn from, in sixtieths of a second.
#[derive(Clone, Copy, Debug)]
struct StepRanges {
    first: [f32; 2],
    gap: [f32; 2],
}

/// What an emitter is doing, for people who look for a missing effect.
pub(crate) struct EmitStatus {
    /// The emitter's births a second.
    pub(crate) rate: f32,
    /// One of `open`, `delayed` and `disabled`.
    pub(crate) gate: &'static str,
}

/// A node's `emit` table, ready to run. The fields that have no comment are the file's keys.
#[derive(Debug)]
pub(crate) struct EmitRule {
    rate: Number,
    burst: Number,
    bursts: Bursts,
    per_metre: Number,
    enabled: Number,
    interval: Option<f32>,
    spacing: Option<f32>,
    steps: Option<StepRanges>,
    initial: u32,
    delay: f64,
    duration: f64,
    total: u32,
    pub(crate) max_live: usize,
    pub(crate) when: When,
    /// The time from which it can release nothing, whatever events come. It is infinite for an endless emitter.
    last_time: f64,
    /// Whether it releases one particle in all, which any density above 0 leaves as it is.
    is_lone: bool,
    /// The most that one tick releases at a density of 1.
    tick_births_max: f64,
    /// The same, without `bursts`.
    steady_births_max: f64,
}

/// One running emitter: a root's, or a child's at one parent particle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmitState {
    pub(crate) seed: u64,
    /// The emitter's births so far, which numbers them.
    pub(crate) born: u32,
    /// The births that count towards its total: for the ways that density thins, as many as there would be at a density
    /// of 1.
    counted: u32,
    /// The part of a birth that thinning has released early, from −1 to 0.
    thinning_debt: f32,
    /// The part of a birth that the rate has earned so far.
    accumulator: f64,
    seconds_since_birth: f32,
    metres_since_birth: f32,
    /// The time of the next step in sixtieths from the base, once that has been drawn.
    next_step: Option<f32>,
    base_sixtieths: u32,
    /// Whether it has released its `initial` particles.
    has_started: bool,
    /// Whether its `burst` was positive at the tick before.
    is_bursting: bool,
}

impl EmitState {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            born: 0,
            counted: 0,
            thinning_debt: 0.0,
            accumulator: 0.0,
            seconds_since_birth: 0.0,
            metres_since_birth: 0.0,
            next_step: None,
            base_sixtieths: 0,
            has_started: false,
            is_bursting: false,
        }
    }

    /// Drops what it has earned towards its next birth.
    fn pause(&mut self) {
        self.accumulator = 0.0;
        self.restart_interval();
    }

    fn restart_interval(&mut self) {
        self.seconds_since_birth = 0.0;
        self.metres_since_birth = 0.0;
    }

    /// Returns how many of `births` at set times happen at a density.
    fn thin(&mut self, births: u32, density: f32) -> u32 {
        /// What `f32` may have gathered above a whole number.
        const SLACK: f32 = 1e-4;
        if births == 0 || density <= 0.0 {
            return 0;
        }
        let earned = self.thinning_debt + births as f32 * density;
        // Rounding up keeps an emitter's first birth at any density above 0.
        let least = if self.born == 0 { 1.0 } else { 0.0 };
        let released = (earned - SLACK).ceil().max(least);
        self.thinning_debt = (earned - released).min(0.0);
        released as u32
    }
}

/// The part of an emitter's life that a tick covers.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    /// The seconds since the emitter was created, at the tick's end.
    pub(crate) end: f64,
    /// The emitter's seconds as its steps count them, by which its first tick is at 0.
    pub(crate) age: f64,
    /// The window's length: a whole tick, or less for a parent that was born within it.
    pub(crate) seconds: f64,
    /// How far the emitter moved in the window.
    pub(crate) metres: f32,
}

impl Window {
    /// Returns the window of a still root emitter's tick number `ticks`, which counts from 1.
    #[inline(always)]
    pub(crate) fn of_root(ticks: u64, seconds: f64) -> Self {
        Self { end: ticks as f64 * seconds, age: (ticks - 1) as f64 * seconds, seconds, metres: 0.0 }
    }
}

/// Returns the whole part of a burst at a density. One that has any particle keeps one at any density above 0.
fn burst_size(burst: f32, density: f32) -> u32 {
    ((burst * density) as u32).max(u32::from(burst >= 1.0 && density > 0.0))
}

impl EmitRule {
    pub(crate) fn new(emit: &Emit, file: &EffectFile, tick_seconds: f64) -> Self {
        let rate = Number::new(&emit.rate, file);
        let burst = Number::new(&emit.burst, file);
        let bursts = Bursts::new(&emit.bursts, file, tick_seconds);
        let per_metre = Number::new(&emit.per_metre, file);
        let enabled = Number::new(&emit.enabled, file);
        let duration = if emit.duration > 0.0 { emit.duration.into() } else { f64::INFINITY };
        let has_set_times = emit.interval.is_some() || emit.spacing.is_some() || emit.steps.is_some();
        let last_rate =
            if has_set_times { f64::INFINITY } else { rate.positive_until().max(per_metre.positive_until()) };
        let last_burst =
            if burst.positive_until() > 0.0 { burst.changes_until().max(enabled.changes_until()) } else { 0.0 };
        let last_burst = last_burst.max(bursts.last_seconds());
        let last_initial = if emit.initial > 0 { enabled.changes_until() } else { 0.0 };
        let has_rate =
            rate.bounds()[1] > 0.0 || burst.bounds()[1] >= 1.0 || per_metre.bounds()[1] > 0.0 || !bursts.is_empty();
        let steps_in_a_tick = emit.steps.map_or(0.0, |Steps { first, every }| {
            let seconds = tick_seconds + f64::from(-first.low).max(0.0);
            (seconds / f64::from(every.low)).min(STEPS_PER_TICK_MAX.into())
        });
        // The rate, the steps and the interval may each round up by one.
        let steady_births_max = f64::from(rate.bounds()[1].max(0.0)) * tick_seconds
            + f64::from(per_metre.bounds()[1] * METRES_PER_TICK_MAX)
            + f64::from(burst.bounds()[1].max(0.0))
            + f64::from(emit.initial)
            + steps_in_a_tick
            + 3.0;
        let tick_births_max = steady_births_max + bursts.births_within(1.0);
        Self {
            is_lone: emit.total == 1 || (emit.initial == 1 && !has_set_times && !has_rate),
            tick_births_max: if emit.total > 0 { tick_births_max.min(emit.total.into()) } else { tick_births_max },
            steady_births_max,
            last_time: last_rate.max(last_burst).max(last_initial).min(enabled.positive_until()).min(duration),
            rate,
            burst,
            bursts,
            per_metre,
            enabled,
            interval: emit.interval,
            spacing: emit.spacing,
            steps: emit.steps.map(|Steps { first, every }| StepRanges {
                first: first.ends().map(sixtieths),
                gap: every.ends().map(sixtieths),
            }),
            initial: emit.initial,
            delay: emit.delay.into(),
            duration,
            total: if emit.total > 0 { emit.total } else { NO_TOTAL },
            max_live: emit.max_live as usize,
            when: emit.when,
        }
    }

    /// Whether only an event ends it.
    pub(crate) fn is_endless(&self) -> bool {
        self.last_time.is_infinite() && self.total == NO_TOTAL
    }

    /// Returns a time after which it releases nothing while it has room. It is infinite if none is known.
    pub(crate) fn seconds_max(&self) -> f64 {
        let total = if self.total == NO_TOTAL { f64::INFINITY } else { self.total.into() };
        let by_steps = self
            .steps
            .map(|StepRanges { first, gap }| (f64::from(first[1]) + total * f64::from(gap[1])) / SIXTIETHS_PER_SECOND);
        let by_interval = self.interval.map(|interval| total * (f64::from(interval) + SLACK_SECONDS));
        let by_rate = total / f64::from(self.rate.bounds()[0].max(0.0));
        let by_start = (self.first_births_min() as f64 >= total).then_some(0.0);
        // A product of infinity and zero is NaN, which `min` passes over.
        let limits = [by_steps, by_interval, Some(by_rate), by_start].into_iter().flatten();
        self.delay + limits.fold(self.last_time, f64::min)
    }

    /// Whether it never releases more than one particle.
    pub(crate) fn is_lone(&self) -> bool {
        self.is_lone
    }

    /// Whether how far its emitter moves matters.
    #[inline(always)]
    pub(crate) fn is_spaced(&self) -> bool {
        self.spacing.is_some() || self.per_metre.bounds()[1] > 0.0
    }

    /// Returns how many particles it is sure to release in its first tick, at a density of 1.
    pub(crate) fn first_births_min(&self) -> usize {
        let is_sure = self.when == When::Life && self.delay == 0.0 && self.enabled.bounds()[0] > 0.0;
        let of_bursts = self.burst.bounds()[0] as u32 + self.bursts.first_births_min();
        let births = of_bursts.saturating_add(self.initial).min(self.total);
        if is_sure { births as usize } else { 0 }
    }

    /// Returns the most particles that it releases in one tick.
    #[inline(always)]
    pub(crate) fn tick_births_max(&self, parameters: &[f32]) -> usize {
        (self.tick_births_max * f64::from(parameters[DENSITY].max(1.0))) as usize + 1
    }

    /// Returns the most particles that it releases in some consecutive ticks.
    pub(crate) fn births_within(&self, ticks: usize, parameters: &[f32]) -> f64 {
        let ticks = if self.when == When::Death { 1.0 } else { ticks as f64 };
        let births = (self.steady_births_max * ticks + self.bursts.births_within(ticks)).min(self.total.into());
        births * f64::from(parameters[DENSITY].max(1.0))
    }

    /// Whether it can release nothing more after `time`.
    #[inline(always)]
    pub(crate) fn is_spent(&self, state: &EmitState, time: f64) -> bool {
        time - self.delay + SLACK_SECONDS >= self.last_time || (self.total != NO_TOTAL && state.counted >= self.total)
    }

    /// Returns what an emitter is doing at `clock` seconds.
    pub(crate) fn status(&self, state: &EmitState, clock: f64, parameters: &[f32]) -> EmitStatus {
        let drivers = Drivers { parameters, time: clock - self.delay };
        // All three are drawn, in the order that a release draws them, so that each gets the same random number.
        let random = &mut Random::new(state.seed);
        let rate = self.rate.draw(drivers, random);
        self.burst.draw(drivers, random);
        let is_enabled = self.enabled.draw(drivers, random) > 0.0;
        let gate = if drivers.time < -SLACK_SECONDS {
            "delayed"
        } else if is_enabled {
            "open"
        } else {
            "disabled"
        };
        EmitStatus { rate: rate.max(0.0) * parameters[DENSITY], gate }
    }

    /// Runs an emitter through a window. Its node has `room` for that many more particles.
    #[inline(always)]
    pub(crate) fn release(&self, state: &mut EmitState, window: Window, parameters: &[f32], room: usize) -> Releases {
        let time = window.end - self.delay;
        let start = time - window.seconds;
        if time < -SLACK_SECONDS || start + SLACK_SECONDS >= self.duration {
            return Releases::default();
        }
        let drivers = Drivers { parameters, time };
        // An emitter's random rate is drawn once: it is the first draw of the same seed in every tick.
        let random = &mut Random::new(state.seed);
        let rate = self.rate.draw(drivers, random);
        let burst = self.burst.draw(drivers, random);
        if self.enabled.draw(drivers, random) <= 0.0 {
            state.is_bursting = false;
            self.skip(state, window);
            return Releases::default();
        }
        let density = parameters[DENSITY];
        let mut releases = Releases { time, ..Releases::default() };
        let from = start.max(0.0);
        let to = time.min(self.duration);
        let mut per_second = f64::from(rate.max(0.0) * density);
        if window.metres > 0.0 && window.seconds > 0.0 {
            let by_travel = self.per_metre.draw(drivers, random) * window.metres.min(METRES_PER_TICK_MAX);
            per_second += f64::from(by_travel * density) / window.seconds;
        }
        if per_second > 0.0 && to > from {
            let earned = state.accumulator + per_second * (to - from);
            let spacing = 1.0 / per_second;
            let first_ago = time - from - (1.0 - state.accumulator) * spacing;
            releases.flow = Run { count: (earned + SLACK_BIRTHS) as u32, first_ago, spacing };
            state.accumulator = earned - f64::from(releases.flow.count);
        }
        // These are the births that density has scaled already.
        let mut scaled = releases.flow.count;
        if !state.is_bursting {
            scaled += burst_size(burst, density);
        }
        state.is_bursting = burst > 0.0;

        // The other ways keep their own times, and density then thins or multiplies what they release.
        let mut timed = if state.has_started { 0 } else { self.initial };
        state.has_started = true;
        let steps = if self.steps.is_some() { self.take_steps(state, window) } else { Due::default() };
        let bursts =
            if self.bursts.is_empty() { Due::default() } else { self.bursts.due(state.seed, [from, to], drivers) };
        timed += steps.count + bursts.count;
        if self.interval.is_some() || self.spacing.is_some() {
            let has_room = room > (scaled + timed) as usize;
            timed += u32::from(self.interval_is_due(state, (to - from) as f32, window.metres, has_room));
        }
        if scaled + timed == 0 {
            return releases;
        }

        let scaled = scaled.min(self.left(state));
        let timed = timed.min(self.left(state) - scaled);
        let thinned = state.thin(timed, if self.is_lone { density.min(1.0) } else { density });
        let run_of = |due: Due| due.run_of(if timed == due.count { thinned } else { due.count.min(thinned) });
        if releases.flow.count == 0 && steps.count > 0 {
            releases.flow = run_of(steps);
        }
        if bursts.count > 0 {
            releases.bursts = run_of(bursts);
        }
        releases.count = (scaled + thinned).min(room as u32);
        releases.over_cap = scaled + thinned - releases.count;
        // What a full node has dropped is made up for later.
        state.counted = state.counted.saturating_add((scaled + timed).saturating_sub(releases.over_cap));
        releases
    }

    /// Returns how many more births the emitter's total allows.
    #[inline(always)]
    fn left(&self, state: &EmitState) -> u32 {
        if self.total == NO_TOTAL { u32::MAX } else { self.total - state.counted }
    }

    /// Moves past the steps that are due, and returns them.
    #[inline(never)]
    fn take_steps(&self, state: &mut EmitState, window: Window) -> Due {
        let Some(StepRanges { first, gap }) = self.steps else { return Due::default() };
        let now = ((window.age - self.delay) * SIXTIETHS_PER_SECOND - f64::from(state.base_sixtieths)) as f32;
        let random = &mut Random::new(derive_seed(!state.seed, window.age.to_bits()));
        let earliest = state.next_step.unwrap_or_else(|| random.between(first));
        let mut next = earliest;
        let mut latest = earliest;
        let mut count = 0;
        while next <= now && count < self.left(state).min(STEPS_PER_TICK_MAX) {
            latest = next;
            next += random.between(gap);
            count += 1;
        }
        let rebase = if next > REBASE_SIXTIETHS { now.floor().max(0.0) } else { 0.0 };
        state.next_step = Some(next.max(now) - rebase);
        state.base_sixtieths += rebase as u32;
        let seconds_ago = |step: f32| (f64::from(now - step) / SIXTIETHS_PER_SECOND).min(window.seconds);
        Due { count, first_ago: seconds_ago(earliest), last_ago: seconds_ago(latest) }
    }

    /// Lets a tick's steps pass without a birth, and drops what has been earned.
    pub(crate) fn skip(&self, state: &mut EmitState, window: Window) {
        state.pause();
        self.take_steps(state, window);
    }

    /// Whether `interval` or `spacing` releases a particle. A full node pauses those, so that they are late and not
    /// lost.
    fn interval_is_due(&self, state: &mut EmitState, seconds: f32, metres: f32, has_room: bool) -> bool {
        state.seconds_since_birth += seconds;
        state.metres_since_birth += metres;
        let due = self.interval.is_some_and(|interval| state.seconds_since_birth > interval + SLACK_SECONDS as f32)
            || self.spacing.is_some_and(|spacing| state.metres_since_birth > spacing);
        if due && has_room {
            state.restart_interval();
        }
        due && has_room
    }

    /// Releases the burst of a child that emits at its parent's death or bounce.
    pub(crate) fn release_burst(&self, state: &EmitState, time: f64, parameters: &[f32], room: usize) -> Releases {
        let drivers = Drivers { parameters, time };
        let random = &mut Random::new(state.seed ^ u64::from(state.born));
        let burst = if self.enabled.draw(drivers, random) > 0.0 { self.burst.draw(drivers, random) } else { 0.0 };
        let wanted = burst_size(burst, parameters[DENSITY]);
        let count = wanted.min(room as u32);
        Releases { count, over_cap: wanted - count, time, ..Releases::default() }
    }
}
