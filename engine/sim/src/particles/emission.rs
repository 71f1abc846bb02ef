//! Decides how many particles an emitter releases in a tick, and at which moments.

use emberline_effects::format::{EffectFile, Emit, Steps, When};

use crate::math::{Random, derive_seed};
use crate::owners::DENSITY;
use crate::program::{Drivers, Number};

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
}

/// One running emitter: a root's, or a child's at one parent particle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmitState {
    pub(crate) seed: u64,
    pub(crate) born: u32,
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
        let (seconds_since_birth, metres_since_birth) = (0.0, 0.0);
        Self {
            seed,
            born: 0,
            accumulator: 0.0,
            seconds_since_birth,
            metres_since_birth,
            next_step: None,
            base_frames: 0,
            started: false,
            bursting: false,
        }
    }

    /// Drops what it has earned towards its next birth.
    pub(crate) fn pause(&mut self) {
        (self.accumulator, self.seconds_since_birth, self.metres_since_birth) = (0.0, 0.0, 0.0);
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

impl EmitRule {
    pub(crate) fn new(emit: &Emit, file: &EffectFile) -> Self {
        let [rate, burst, enabled] = [&emit.rate, &emit.burst, &emit.enabled].map(|value| Number::new(value, file));
        let duration = if emit.duration > 0.0 { emit.duration.into() } else { f64::INFINITY };
        let steady = emit.interval.is_some() || emit.spacing.is_some() || emit.steps.is_some();
        let last_rate = if steady { f64::INFINITY } else { rate.positive_until() };
        let last_burst =
            if burst.positive_until() > 0.0 { burst.changes_until().max(enabled.changes_until()) } else { 0.0 };
        let last_initial = if emit.initial > 0 { enabled.changes_until() } else { 0.0 };
        Self {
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

    /// Whether it can release nothing more after `time`.
    #[inline(always)]
    pub(crate) fn is_spent(&self, state: &EmitState, time: f64) -> bool {
        time - self.delay + SLACK_SECONDS >= self.last_time || (self.total < u32::MAX && state.born >= self.total)
    }

    /// Its rate at `clock` seconds, and whether it is `open`, `delayed` or `disabled`.
    pub(crate) fn gauge(&self, state: &EmitState, clock: f64, parameters: &[f32]) -> (f32, &'static str) {
        let (drivers, random) = (Drivers { parameters, time: clock - self.delay }, &mut Random::new(state.seed));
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
        let (rate, burst) = (self.rate.draw(drivers, random), self.burst.draw(drivers, random));
        if self.enabled.draw(drivers, random) <= 0.0 {
            state.bursting = false;
            self.skip(state, window);
            return Releases::default();
        }
        let density = parameters[DENSITY];
        let mut releases = Releases { time, ..Releases::default() };
        let (from, to) = (start.max(0.0), time.min(self.duration));
        let per_second = f64::from(rate * density);
        if per_second > 0.0 && to > from {
            let earned = state.accumulator + per_second * (to - from);
            releases.spread = (earned + 1e-9) as u32;
            releases.spacing = 1.0 / per_second;
            releases.first_ago = time - from - (1.0 - state.accumulator) * releases.spacing;
            state.accumulator = earned - f64::from(releases.spread);
        }
        let mut wanted = releases.spread;
        if self.steps.is_some() {
            wanted += self.take_steps(state, window, &mut releases);
        }
        if !std::mem::replace(&mut state.bursting, burst > 0.0) {
            wanted += (burst * density) as u32;
        }
        if !std::mem::replace(&mut state.started, true) {
            wanted += self.initial;
        }
        if self.interval.is_some() || self.spacing.is_some() {
            wanted += u32::from(self.interval_is_due(state, (to - from) as f32, window.metres, room > wanted as usize));
        }
        self.admit(releases, wanted, state, room)
    }

    /// The steps that are due. Unless a rate has done so, they are spread between the first's moment and the last's.
    #[inline(never)]
    fn take_steps(&self, state: &mut EmitState, window: Window, releases: &mut Releases) -> u32 {
        let Some([first, every]) = self.steps else { return 0 };
        let now = ((window.age - self.delay) * FRAMES_PER_SECOND - f64::from(state.base_frames)) as f32;
        let random = &mut Random::new(derive_seed(!state.seed, window.age.to_bits()));
        let mut next = state.next_step.unwrap_or_else(|| random.between(first));
        let (earliest, mut latest, mut count) = (next, next, 0);
        while next <= now && count < self.total.saturating_sub(state.born).min(STEPS_PER_TICK_MAX) {
            (latest, next, count) = (next, next + random.between(every), count + 1);
        }
        let rebase = if next > REBASE_FRAMES { now.floor().max(0.0) } else { 0.0 };
        (state.next_step, state.base_frames) = (Some(next.max(now) - rebase), state.base_frames + rebase as u32);
        if releases.spread == 0 {
            let [first_ago, last_ago] =
                [earliest, latest].map(|at| (f64::from(now - at) / FRAMES_PER_SECOND).min(window.seconds));
            (releases.spread, releases.first_ago) = (count, first_ago);
            releases.spacing = (first_ago - last_ago) / f64::from(count.max(2) - 1);
        }
        count
    }

    /// Lets a tick's steps pass without a birth, and drops what has been earned.
    pub(crate) fn skip(&self, state: &mut EmitState, window: Window) {
        state.pause();
        self.take_steps(state, window, &mut Releases::default());
    }

    /// A full pool pauses interval births, so that they are late and not lost.
    fn interval_is_due(&self, state: &mut EmitState, seconds: f32, metres: f32, has_room: bool) -> bool {
        state.seconds_since_birth += seconds;
        state.metres_since_birth += metres;
        let due = self.interval.is_some_and(|interval| state.seconds_since_birth > interval + SLACK_SECONDS as f32)
            || self.spacing.is_some_and(|spacing| state.metres_since_birth > spacing);
        if due && has_room {
            (state.seconds_since_birth, state.metres_since_birth) = (0.0, 0.0);
        }
        due && has_room
    }

    /// The burst of a child that emits at its parent's death or bounce.
    pub(crate) fn release_burst(&self, state: &EmitState, time: f64, parameters: &[f32], room: usize) -> Releases {
        let (drivers, random) = (Drivers { parameters, time }, &mut Random::new(state.seed ^ u64::from(state.born)));
        let burst = if self.enabled.draw(drivers, random) > 0.0 { self.burst.draw(drivers, random) } else { 0.0 };
        self.admit(Releases { time, ..Releases::default() }, (burst * parameters[DENSITY]) as u32, state, room)
    }

    #[inline(always)]
    fn admit(&self, releases: Releases, wanted: u32, state: &EmitState, room: usize) -> Releases {
        let wanted = if self.total < u32::MAX { wanted.min(self.total - state.born) } else { wanted };
        let count = wanted.min(room as u32);
        Releases { count, over_cap: wanted - count, ..releases }
    }
}
