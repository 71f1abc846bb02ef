//! Cuts an endless emitter's births into a lap that can repeat without a seam.
//!
//! # How it works
//! Only the emitter's rule is run, with no particles, to find when it releases. A tick is a *cut point* if the wait for
//! the next birth is the same there as at the lap's start. Playing the lap again from such a tick leaves no gap and no
//! clump, and an instance that starts at one keeps the rhythm that its artist gave it.
//!
//! ```text
//! births, 4 a second    ·    ●    ●    ●  …  ●    ●
//! tick                  0    15   30   45    480  495       every 15th tick is a cut point, so the lap is 480
//! ```
//!
//! What happens only once, such as a delay or a first burst, is the *intro*. It is simulated live, and the lap starts
//! from the state that it leaves.

use emberline_effects::format::{Burst, Emitter, Steps};
use emberline_proto::TickRate;

use super::reuse::{LiveReason, Reuse, SECONDS_MAX, emitters_of};
use crate::particles::{EmitState, Tree, Window};

const LAP_SECONDS_MIN: u32 = 8;
const LAP_SECONDS_MAX: u32 = 32;

/// A lap's end may put the next birth this many ticks from where it would have been.
const SEAM_TICKS_MAX: f64 = 1.0;

/// A phase may, by this many.
const PHASE_TICKS_MAX: f64 = 0.5;

/// A lap is made a second longer if that makes its seam better by this many ticks.
const SEAM_TICKS_PER_SECOND: f64 = 0.1;

/// The births of one lap of an endless tree.
#[derive(Debug)]
pub(super) struct Lap {
    /// The ticks before the first lap.
    pub(super) intro_ticks: u64,
    /// The ticks in a lap.
    pub(super) ticks: u32,
    /// The state of the root at each of the tree's places, as a lap starts.
    pub(super) roots: Vec<EmitState>,
    /// The ticks of a lap that an instance may start at.
    phases: Vec<u32>,
}

/// What one tick of a root releases.
#[derive(Clone, Copy)]
struct Release {
    count: u32,
    /// How far the first of them is from the tick's start, in ticks.
    first_at: f64,
    /// The same for the first birth of `bursts`, if it has one.
    burst_at: Option<f64>,
}

/// Runs a still root through its tick number `ticks` without making particles.
fn release(tree: &Tree, state: &mut EmitState, ticks: u64, parameters: &[f32], rate: TickRate) -> Release {
    let rule = &tree.nodes[0].emit;
    let releases = rule.release(state, Window::of_root(ticks, rate.tick_seconds()), parameters, rule.max_live);
    state.born = state.born.wrapping_add(releases.count);
    let into_tick = |seconds_ago: f32| 1.0 - f64::from(seconds_ago) / rate.tick_seconds();
    Release {
        count: releases.count,
        first_at: into_tick(releases.order(0).seconds_ago),
        burst_at: releases.burst_seconds_ago().map(into_tick),
    }
}

/// Runs a still root through some of its ticks without making particles.
pub(super) fn skip_births(
    tree: &Tree,
    state: &mut EmitState,
    ticks: std::ops::Range<u64>,
    parameters: &[f32],
    rate: TickRate,
) {
    for ticks_before in ticks {
        release(tree, state, ticks_before + 1, parameters, rate);
    }
}

impl Lap {
    /// Finds the lap of a tree, whose root is `emitter`, for one seed and one setting of its parameters.
    pub(super) fn find(
        tree: &Tree,
        emitter: &Emitter,
        reuse: &Reuse,
        seed: u64,
        parameters: &[f32],
        rate: TickRate,
    ) -> Result<Self, LiveReason> {
        let ticks_per_second = f64::from(rate.per_second());
        let intro_ticks = intro_ticks(emitter, ticks_per_second)?;
        let ticks_max = (LAP_SECONDS_MAX * rate.per_second()) as usize;

        // For each tick, how far the wait for the next birth is from the wait at the start, at the worst place.
        let mut misses = vec![0.0_f64; ticks_max + 1];
        let mut roots = Vec::new();
        for place in 0..tree.places.len() {
            let mut state = EmitState::new(tree.seed_at(place, seed));
            skip_births(tree, &mut state, 0..intro_ticks, parameters, rate);
            roots.push(state);

            let ticks = (intro_ticks + 1..).take(ticks_max + ticks_max / 4);
            let releases: Vec<_> = ticks.map(|tick| release(tree, &mut state, tick, parameters, rate)).collect();
            check_room(tree, reuse, &releases, parameters)?;
            add_misses(&mut misses, &waits_for(&releases, |release| (release.count > 0).then_some(release.first_at)));
            // Among the births of a rate, a burst that came twice at the seam would pass unnoticed.
            if releases.iter().any(|release| release.burst_at.is_some()) {
                add_misses(&mut misses, &waits_for(&releases, |release| release.burst_at));
            }
        }

        let birth_periods = birth_periods(emitter);
        let is_in_rhythm = |ticks: usize| {
            birth_periods.iter().all(|&seconds| is_multiple(ticks, f64::from(seconds) * ticks_per_second))
        };
        let field_periods = field_periods(emitter, ticks_per_second);
        let can_end = |&ticks: &usize| {
            misses[ticks] <= SEAM_TICKS_MAX
                && is_in_rhythm(ticks)
                && field_periods.iter().all(|&period| is_multiple(ticks, period))
        };
        let cost = |ticks: &usize| misses[*ticks] + SEAM_TICKS_PER_SECOND * *ticks as f64 / ticks_per_second;
        let lengths = ((LAP_SECONDS_MIN * rate.per_second()) as usize..=ticks_max).filter(can_end);
        let ticks = lengths.min_by(|left, right| cost(left).total_cmp(&cost(right))).ok_or(LiveReason::NoRhythm)?;

        let phases = (0..ticks).filter(|&phase| misses[phase] <= PHASE_TICKS_MAX && is_in_rhythm(phase));
        Ok(Self { intro_ticks, ticks: ticks as u32, roots, phases: phases.map(|phase| phase as u32).collect() })
    }

    /// Returns the phase of the instance that follows `round` others of the same variant.
    ///
    /// The first starts at 0, so its play needs the pages in tick order. Golden-ratio steps keep the rest far apart.
    pub(super) fn phase(&self, round: u64) -> u32 {
        const GOLDEN_STEP: u64 = 0x9e37_79b9;
        let fraction = round.wrapping_mul(GOLDEN_STEP) % (1 << u32::BITS);
        self.phases[((fraction * self.phases.len() as u64) >> u32::BITS) as usize]
    }
}

/// Returns the ticks after which a root does nothing that it will not do again.
fn intro_ticks(emitter: &Emitter, ticks_per_second: f64) -> Result<u64, LiveReason> {
    let emit = &emitter.emit;
    let unrepeated = emitter.drivers().into_iter().filter(|driver| driver.period.is_none());
    let last_keys = unrepeated.filter_map(|driver| driver.last_key_seconds);
    let late_step = emit.steps.filter(|Steps { first, every }| first.high > every.high).map(|steps| steps.first.high);
    let burst_intros = || emit.bursts.iter().filter_map(burst_intro_seconds);
    let seconds = f64::from(emit.delay + last_keys.chain(late_step).chain(burst_intros()).fold(0.0, f32::max));
    if seconds > SECONDS_MAX {
        return Err(LiveReason::NoRhythm);
    }

    let has_lone_burst = (emit.burst.range.high > 0.0 || emit.burst.plus > 0.0) && emit.burst.period.is_none();
    let has_early_steps = emit.steps.is_some_and(|steps| steps.first.low < 0.0);
    let has_opening = emit.initial > 0 || has_lone_burst || has_early_steps || burst_intros().next().is_some();
    Ok((seconds * ticks_per_second).ceil() as u64 + u64::from(has_opening))
}

/// Returns the seconds after which a burst does only what it will do again; `None` if that is so from the start.
fn burst_intro_seconds(burst: &Burst) -> Option<f32> {
    let Some(repeat_seconds) = burst.repeat_seconds() else { return Some(burst.end_seconds()) };
    if burst.time >= repeat_seconds {
        return Some(burst.time + burst.over);
    }
    // Births that are spread past a period's end fall into the next, and the first period has none of those.
    let last_start = match burst.period {
        Some(period) if burst.cycles == 0 => period,
        Some(period) => period.min(burst.time + (burst.cycles - 1) as f32 * burst.interval),
        None => burst.time,
    };
    (last_start + burst.over > repeat_seconds).then_some(burst.over)
}

/// Returns the seconds after which each thing that shapes a root's births repeats.
fn birth_periods(root: &Emitter) -> Vec<f32> {
    let of_curves = root.drivers().into_iter().filter_map(|driver| driver.period);
    let of_bursts = root.emit.bursts.iter().filter_map(Burst::repeat_seconds);
    of_curves.chain(of_bursts).chain(root.shape.sweep().and_then(|sweep| sweep.period())).collect()
}

/// Returns the ticks after which each changing field of turbulence in a tree repeats.
fn field_periods(root: &Emitter, ticks_per_second: f64) -> Vec<f64> {
    let fields = emitters_of(root).into_iter().filter_map(|emitter| emitter.motion.turbulence);
    let changing = fields.filter(|field| field.frequency != 0.0);
    changing.map(|field| (ticks_per_second / f64::from(field.frequency)).round().max(2.0)).collect()
}

/// Whether some ticks are a whole number of periods, to within half a tick.
fn is_multiple(ticks: usize, period_ticks: f64) -> bool {
    let periods = (ticks as f64 / period_ticks).round();
    (ticks as f64 - periods * period_ticks).abs() <= 0.5
}

/// Raises each tick's miss to how far its wait is from the first tick's.
fn add_misses(misses: &mut [f64], waits: &[f64]) {
    for (miss, wait) in misses.iter_mut().zip(waits) {
        // Where neither has a birth to wait for, the difference is NaN, which must not pass for no miss.
        *miss = miss.max(if wait.is_finite() { (wait - waits[0]).abs() } else { f64::INFINITY });
    }
}

/// Returns the ticks from the start of each tick to the next birth of some kind, which are infinite after the last.
fn waits_for(releases: &[Release], birth_at: impl Fn(&Release) -> Option<f64>) -> Vec<f64> {
    let mut waits = vec![0.0; releases.len()];
    let mut wait = f64::INFINITY;
    for (tick, release) in releases.iter().enumerate().rev() {
        wait = birth_at(release).unwrap_or(wait + 1.0);
        waits[tick] = wait;
    }
    waits
}

/// Checks that no node can fill up. Its births would then depend on those of the lap before.
fn check_room(tree: &Tree, reuse: &Reuse, releases: &[Release], parameters: &[f32]) -> Result<(), LiveReason> {
    for (index, node) in tree.nodes.iter().enumerate() {
        let life_ticks = reuse.life_ticks[index] as usize;
        if births_within(tree, reuse, index, life_ticks, releases, parameters) >= node.emit.max_live as f64 {
            return Err(LiveReason::Capped);
        }
    }
    Ok(())
}

/// Returns the most particles of a node that are born within some ticks, given what its root releases.
fn births_within(
    tree: &Tree,
    reuse: &Reuse,
    index: usize,
    ticks: usize,
    releases: &[Release],
    parameters: &[f32],
) -> f64 {
    let node = &tree.nodes[index];
    if let Some(parent) = node.parent {
        let parent_life = reuse.life_ticks[parent.node] as usize;
        let parents = births_within(tree, reuse, parent.node, ticks + parent_life, releases, parameters);
        return parents * node.emit.births_within(ticks.min(parent_life), parameters);
    }
    let mut in_window = 0;
    let mut most = 0;
    for (tick, release) in releases.iter().enumerate() {
        in_window += u64::from(release.count);
        if let Some(passed) = tick.checked_sub(ticks) {
            in_window -= u64::from(releases[passed].count);
        }
        most = most.max(in_window);
    }
    most as f64
}
