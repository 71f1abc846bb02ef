//! Decides how many particles an emitter releases in a tick, and at which moments.

use emberline_effects::format::{EffectFile, Emit, Steps, When};

use crate::math::{Random, derive_seed};
use crate::particles::number::{Drivers, Number};
use crate::scene::DENSITY;

/// Tick lengths do not add up exactly to the round times that artists write.
const SLACK_SECONDS: f64 = 1e-6;
/// Steps add up as `f32` counts of these parts of a second, so that they fall where an editor of 60 frames a second has them.
const FRAMES_PER_SECOND: f64 = 60.0;
/// That sum is taken from a later base past this many, so that it keeps its precision.
const REBASE_FRAMES: f32 = 4096.0;
/// Further steps in one tick are passed over.
const STEPS_PER_TICK_MAX: u32 = 1 << 16;

/// Seconds as frames, without the rounding that a file's decimals bring.
fn frames(seconds: f32) -> f32 {
    let exact = f64::from(seconds) * FRAMES_PER_SECOND;
    let scale = if exact.abs() < 10.0 { 1e5 } else { 1e3 };
    ((exact * scale).round() / scale) as f32
}

#[derive(Debug)]
pub(crate) struct EmitRule {
    rate: Number,
    burst: Number,
    enabled: Number,
    interval: Option<f32>,
    spacing: Option<f32>,
    /// The ranges of the first step's time and of the gaps, in frames.
    steps: Option<[[f32; 2]; 2]>,
    initial: u32,
    delay: f64,
    duration: f64,
    total: u32,
    pub(crate) max_live: usize,
    pub(crate) when: When,
    /// From this time on it can release nothing, whatever events come. Infinite for an endless emitter.
    last_time: f64,
    /// It releases one particle in all, which any density above 0 leaves as it is.
    is_lone: bool,
    /// No tick releases more at a density of 1.
    tick_births_max: f64,
}

/// One running emitter: a root's, or a child's at one parent particle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmitState {
    pub(crate) seed: u64,
    /// Its births so far, which number them.
    pub(crate) born: u32,
    /// Those that count towards its total: for the ways that density thins, as many as there would be at a density of 1.
    counted: u32,
    /// The part of a birth that thinning has released early; from −1 to 0.
    advance: f32,
    /// The part of a birth that the rate has earned so far.
    accumulator: f64,
    seconds_since_birth: f32,
    metres_since_birth: f32,
    /// The next step's frame from the base, once that has been drawn.
    next_step: Option<f32>,
    base_frames: u32,
    started: bool,
    bursting: bool,
}

impl EmitState {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            born: 0,
            counted: 0,
            advance: 0.0,
            accumulator: 0.0,
            seconds_since_birth: 0.0,
            metres_since_birth: 0.0,
            next_step: None,
            base_frames: 0,
            started: false,
            bursting: false,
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

    /// How many of `births` at set times happen at a density. Rounding up keeps the first of them at any density above 0.
    fn thin(&mut self, births: u32, density: f32) -> u32 {
        /// What `f32` may have gathered above a whole number.
        const SLACK: f32 = 1e-4;
        if births == 0 || density <= 0.0 {
            return 0;
        }
        let earned = self.advance + births as f32 * density;
        let released = if self.born == 0 { (earned - SLACK).ceil().max(1.0) } else { (earned - SLACK).ceil().max(0.0) };
        self.advance = (earned - released).min(0.0);
        released as u32
    }
}

/// The part of an emitter's life that a tick covers.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    /// Seconds since it was created, at the tick's end.
    pub(crate) end: f64,
    /// The same for steps, whose first tick is at 0.
    pub(crate) age: f64,
    /// A whole tick, or less for a parent that was born within it.
    pub(crate) seconds: f64,
    /// How far it moved.
    pub(crate) metres: f32,
}

/// A tick's births: first those that the rate spreads through it, then those at its very end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Releases {
    pub(crate) count: u32,
    /// The number of the first among its emitter's births.
    pub(crate) first_index: u32,
    /// Births that the pool had no room for.
    pub(crate) over_cap: u32,
    /// The emitter's time, which births sample animated values at.
    pub(crate) time: f64,
    spread: u32,
    first_ago: f64,
    spacing: f64,
}

impl Releases {
    /// How many seconds before the tick's end birth number `nth` happens.
    #[inline(always)]
    pub(crate) fn seconds_ago(&self, nth: u32) -> f32 {
        if nth < self.spread { (self.first_ago - f64::from(nth) * self.spacing).max(0.0) as f32 } else { 0.0 }
    }
}

/// The steps of one tick, and the seconds before its end at which the first and the last fell.
#[derive(Clone, Copy, Default)]
struct DueSteps {
    count: u32,
    first_ago: f64,
    last_ago: f64,
}

impl DueSteps {
    /// Spreads the first `births` of a tick's between those two moments.
    fn spread(self, births: u32, releases: &mut Releases) {
        releases.spread = births;
        releases.first_ago = self.first_ago;
        releases.spacing = (self.first_ago - self.last_ago) / f64::from(births.max(2) - 1);
    }
}

/// The whole part of a burst at a density. One that has any particle keeps one at any density above 0.
fn burst_size(burst: f32, density: f32) -> u32 {
    ((burst * density) as u32).max(u32::from(burst >= 1.0 && density > 0.0))
}

impl EmitRule {
    pub(crate) fn new(emit: &Emit, file: &EffectFile, tick_seconds: f64) -> Self {
        let [rate, burst, enabled] = [&emit.rate, &emit.burst, &emit.enabled].map(|value| Number::new(value, file));
        let duration = if emit.duration > 0.0 { emit.duration.into() } else { f64::INFINITY };
        let steady = emit.interval.is_some() || emit.spacing.is_some() || emit.steps.is_some();
        let last_rate = if steady { f64::INFINITY } else { rate.positive_until() };
        let last_burst =
            if burst.positive_until() > 0.0 { burst.changes_until().max(enabled.changes_until()) } else { 0.0 };
        let last_initial = if emit.initial > 0 { enabled.changes_until() } else { 0.0 };
        let has_rate = rate.bounds()[1] > 0.0 || burst.bounds()[1] >= 1.0;
        let steps_in_a_tick = emit.steps.map_or(0.0, |Steps { first, every }| {
            let seconds = tick_seconds + f64::from(-first.low).max(0.0);
            (seconds / f64::from(every.low)).min(STEPS_PER_TICK_MAX.into())
        });
        // The rate, the steps and the interval may each round up by one.
        let tick_births_max = f64::from(rate.bounds()[1].max(0.0)) * tick_seconds
            + f64::from(burst.bounds()[1].max(0.0))
            + f64::from(emit.initial)
            + steps_in_a_tick
            + 3.0;
        Self {
            is_lone: emit.total == 1 || (emit.initial == 1 && !steady && !has_rate),
            tick_births_max: if emit.total > 0 { tick_births_max.min(emit.total.into()) } else { tick_births_max },
            last_time: last_rate.max(last_burst).max(last_initial).min(enabled.positive_until()).min(duration),
            rate,
            burst,
            enabled,
            interval: emit.interval,
            spacing: emit.spacing,
            steps: emit.steps.map(|Steps { first, every }| [first, every].map(|range| range.ends().map(frames))),
            initial: emit.initial,
            delay: emit.delay.into(),
            duration,
            total: if emit.total > 0 { emit.total } else { u32::MAX },
            max_live: emit.max_live as usize,
            when: emit.when,
        }
    }

    /// Whether only an event ends it.
    pub(crate) fn is_endless(&self) -> bool {
        self.last_time.is_infinite() && self.total == u32::MAX
    }

    /// Whether it never releases more than one particle.
    pub(crate) fn is_lone(&self) -> bool {
        self.is_lone
    }

    /// Whether how far its emitter moves matters.
    #[inline(always)]
    pub(crate) fn is_spaced(&self) -> bool {
        self.spacing.is_some()
    }

    /// How many it is sure to release in its first tick, at a density of 1.
    pub(crate) fn first_births_min(&self) -> usize {
        let is_sure = self.when == When::Life && self.delay == 0.0 && self.enabled.bounds()[0] > 0.0;
        let births = (self.burst.bounds()[0] as u32).saturating_add(self.initial).min(self.total);
        if is_sure { births as usize } else { 0 }
    }

    /// The most that it releases in one tick.
    #[inline(always)]
    pub(crate) fn tick_births_max(&self, parameters: &[f32]) -> usize {
        (self.tick_births_max * f64::from(parameters[DENSITY].max(1.0))) as usize + 1
    }

    /// Whether it can release nothing more after `time`.
    #[inline(always)]
    pub(crate) fn is_spent(&self, state: &EmitState, time: f64) -> bool {
        time - self.delay + SLACK_SECONDS >= self.last_time || (self.total < u32::MAX && state.counted >= self.total)
    }

    /// Its rate at `clock` seconds, and whether it is `open`, `delayed` or `disabled`.
    pub(crate) fn gauge(&self, state: &EmitState, clock: f64, parameters: &[f32]) -> (f32, &'static str) {
        let drivers = Drivers { parameters, time: clock - self.delay };
        let random = &mut Random::new(state.seed);
        let [rate, _, enabled] = [&self.rate, &self.burst, &self.enabled].map(|number| number.draw(drivers, random));
        let gate = if enabled > 0.0 { "open" } else { "disabled" };
        (rate.max(0.0) * parameters[DENSITY], if drivers.time < -SLACK_SECONDS { "delayed" } else { gate })
    }

    /// Runs an emitter through a window. The pool has `room` for that many more.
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
            state.bursting = false;
            self.skip(state, window);
            return Releases::default();
        }
        let density = parameters[DENSITY];
        let mut releases = Releases { time, ..Releases::default() };
        let from = start.max(0.0);
        let to = time.min(self.duration);
        let per_second = f64::from(rate * density);
        if per_second > 0.0 && to > from {
            let earned = state.accumulator + per_second * (to - from);
            releases.spread = (earned + 1e-9) as u32;
            releases.spacing = 1.0 / per_second;
            releases.first_ago = time - from - (1.0 - state.accumulator) * releases.spacing;
            state.accumulator = earned - f64::from(releases.spread);
        }
        let mut scaled = releases.spread;
        if !std::mem::replace(&mut state.bursting, burst > 0.0) {
            scaled += burst_size(burst, density);
        }
        // The other ways keep their own times, and density then thins or multiplies what they release.
        let mut timed = if std::mem::replace(&mut state.started, true) { 0 } else { self.initial };
        let steps = if self.steps.is_some() { self.take_steps(state, window) } else { DueSteps::default() };
        timed += steps.count;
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
        if releases.spread == 0 && steps.count > 0 {
            steps.spread(if timed == steps.count { thinned } else { steps.count.min(thinned) }, &mut releases);
        }
        releases.count = (scaled + thinned).min(room as u32);
        releases.over_cap = scaled + thinned - releases.count;
        // What a full pool has dropped is made up for later.
        state.counted = state.counted.saturating_add((scaled + timed).saturating_sub(releases.over_cap));
        releases
    }

    /// How many more births its total allows.
    #[inline(always)]
    fn left(&self, state: &EmitState) -> u32 {
        if self.total < u32::MAX { self.total - state.counted } else { u32::MAX }
    }

    /// The steps that are due.
    #[inline(never)]
    fn take_steps(&self, state: &mut EmitState, window: Window) -> DueSteps {
        let Some([first, every]) = self.steps else { return DueSteps::default() };
        let now = ((window.age - self.delay) * FRAMES_PER_SECOND - f64::from(state.base_frames)) as f32;
        let random = &mut Random::new(derive_seed(!state.seed, window.age.to_bits()));
        let earliest = state.next_step.unwrap_or_else(|| random.between(first));
        let mut next = earliest;
        let mut latest = earliest;
        let mut count = 0;
        while next <= now && count < self.left(state).min(STEPS_PER_TICK_MAX) {
            latest = next;
            next += random.between(every);
            count += 1;
        }
        let rebase = if next > REBASE_FRAMES { now.floor().max(0.0) } else { 0.0 };
        state.next_step = Some(next.max(now) - rebase);
        state.base_frames += rebase as u32;
        let seconds_ago = |frame: f32| (f64::from(now - frame) / FRAMES_PER_SECOND).min(window.seconds);
        DueSteps { count, first_ago: seconds_ago(earliest), last_ago: seconds_ago(latest) }
    }

    /// Lets a tick's steps pass without a birth, and drops what has been earned.
    pub(crate) fn skip(&self, state: &mut EmitState, window: Window) {
        state.pause();
        self.take_steps(state, window);
    }

    /// A full pool pauses interval births, so that they are late and not lost.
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

    /// The burst of a child that emits at its parent's death or bounce.
    pub(crate) fn release_burst(&self, state: &EmitState, time: f64, parameters: &[f32], room: usize) -> Releases {
        let drivers = Drivers { parameters, time };
        let random = &mut Random::new(state.seed ^ u64::from(state.born));
        let burst = if self.enabled.draw(drivers, random) > 0.0 { self.burst.draw(drivers, random) } else { 0.0 };
        let wanted = burst_size(burst, parameters[DENSITY]);
        let count = wanted.min(room as u32);
        Releases { count, over_cap: wanted - count, time, ..Releases::default() }
    }
}
