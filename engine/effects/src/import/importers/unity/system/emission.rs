//! The Emission module, and the timing of the main module.

use std::ops::RangeInclusive;

use emberline_proto::limits;

use super::settings::{PERIOD_SECONDS_MIN, SECONDS, System, limited, limited_number};
use super::values::{MinMaxCurve, is_ticked, number, share};
use crate::format::{Burst, Emit, Range, Value, When};
use crate::import::builders::{PLAIN, SECONDS_MAX, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The format's range for a rate.
const RATE: RangeInclusive<f64> = 0.0..=1e6;
/// The most particles of one emitter.
const PARTICLES_MAX: f64 = limits::SOURCE_PARTICLES_MAX as f64;
/// The most bursts that are read. Unity's inspector offers 8.
const BURSTS_MAX: usize = 32;
/// Before Unity 5.6 a system had this many bursts, each in keys of its own.
const NUMBERED_BURSTS_MAX: usize = 4;
/// The most cycles of one burst.
const CYCLES_MAX: f64 = 1e6;
/// A count is rounded down, so this is added to the top of a range that includes it.
const NEARLY_ONE: f64 = 0.99;
/// Where a script would emit, a looping system gets the rate of a new system in Unity, and any other its first burst.
const GUESSED_RATE: f32 = 10.0;
const GUESSED_COUNT: f32 = 30.0;

/// A burst, with its times in real seconds.
struct UnityBurst {
    time: f64,
    count: MinMaxCurve,
    /// How often it comes; 0 is without end.
    cycles: u32,
    interval: f64,
    probability: f64,
}

/// Returns how a system emits by itself, or `None` if it never does.
pub(super) fn own_emission(system: &System<'_>, notes: &mut Notes) -> Option<Emit> {
    convert(system, system.module("EmissionModule")?, notes)
}

/// Returns how a system that never emits by itself might, once a script has its way.
pub(super) fn guessed_emission(system: &System<'_>, notes: &mut Notes) -> Emit {
    if let Some(emit) = convert(system, system.keys.get("EmissionModule"), notes) {
        notes.add("the Emission module is off, as if for a script to switch on, so it plays as if it were on");
        return emit;
    }
    let timing = timing(system, notes);
    if system.cycle.repeats {
        notes.add(format!("only a script makes it emit, so it is given a rate of {GUESSED_RATE} a second"));
        return Emit { rate: GUESSED_RATE.into(), ..timing };
    }
    notes.add(format!("only a script makes it emit, so it is given one burst of {GUESSED_COUNT}"));
    Emit { bursts: vec![Burst { count: GUESSED_COUNT.into(), ..Burst::default() }], ..timing }
}

/// Returns what a sub-emitter releases at a death or a collision, where only its bursts count.
pub(super) fn emission_at(when: When, system: &System<'_>, notes: &mut Notes) -> Option<Emit> {
    let bursts = read_bursts(system, system.module("EmissionModule")?, notes);
    let is_timed = bursts.iter().any(|burst| burst.time > 0.0 || burst.cycles != 1);
    notes.add_if(is_timed, "a sub-emitter's later bursts all come at the moment of the death or the collision");

    let mut total = MinMaxCurve::constant(0.0);
    for burst in &bursts {
        let repeats = f64::from(burst.cycles.max(1)) * burst.probability;
        total = total.combined(&burst.count, |sum, count| sum + count * repeats);
    }
    let max_live = max_live(system, notes);
    let counts = total.at(0.0).map(|count| count.min(max_live.into()));
    let emit = Emit { when, burst: PLAIN.range(counts).into(), max_live, ..Emit::default() };
    counts.iter().any(|&count| count >= 1.0).then_some(emit)
}

/// Returns the value of `emit.enabled` that lets a child run at a share of its parent's particles.
pub(super) fn enabled_for(share: f64) -> Value {
    if share < 1.0 { Range { low: rounded(share - 1.0), high: rounded(share) }.into() } else { 1.0.into() }
}

fn convert(system: &System<'_>, module: &Element, notes: &mut Notes) -> Option<Emit> {
    let [per_second, per_unit] = read_rates(module);
    // Unity draws a random rate again in each frame, so it comes to its mean.
    let rate = limited(&per_second.middle().map(|rate| rate.max(0.0) * system.pace), RATE, "the rate", notes);
    let per_metre = per_unit.middle().map(|rate| rate.max(0.0) / system.metres_per_unit);
    let per_metre = limited(&per_metre, RATE, "the rate over distance", notes);
    let bursts = read_bursts(system, module, notes);

    let flows = |rate: &MinMaxCurve| rounded(rate.most()) > 0.0;
    if !flows(&rate) && bursts.is_empty() {
        if !flows(&per_metre) {
            return None;
        }
        notes.add_if(!system.is_sub_emitter, "it emits only over distance, so nothing shows until the effect moves");
    }
    let burst = |burst: UnityBurst| Burst {
        time: rounded(burst.time),
        count: burst.count.value(PLAIN, system.cycle),
        cycles: burst.cycles,
        interval: if burst.cycles == 1 { 0.0 } else { rounded(burst.interval) },
        period: system.cycle.period(),
        chance: rounded(burst.probability),
        ..Burst::default()
    };
    Some(Emit {
        rate: rate.value(PLAIN, system.cycle),
        per_metre: per_metre.value(PLAIN, system.cycle),
        bursts: bursts.into_iter().map(burst).collect(),
        ..timing(system, notes)
    })
}

/// Reads the rates over time and over distance. Before Unity 5.5 there was one rate, and a choice of which it was.
fn read_rates(module: &Element) -> [MinMaxCurve; 2] {
    let keys = match (module.get("rate").exists(), module.choice("m_Type", 0)) {
        (false, _) => ["rateOverTime", "rateOverDistance"],
        (true, 0) => ["rate", "rateOverDistance"],
        (true, _) => ["rateOverTime", "rate"],
    };
    keys.map(|key| MinMaxCurve::read(module, key, 0.0))
}

/// Reads the bursts that can release anything within the system's duration.
fn read_bursts(system: &System<'_>, module: &Element, notes: &mut Notes) -> Vec<UnityBurst> {
    let list = module.get("m_Bursts");
    let count = usize::try_from(module.choice("m_BurstCount", list.children.len() as i32)).unwrap_or(0);
    let mut bursts: Vec<_> = if list.exists() {
        if count.min(list.children.len()) > BURSTS_MAX {
            notes.add(format!("the bursts past the first {BURSTS_MAX} are left out"));
        }
        list.children.iter().take(count.min(BURSTS_MAX)).map(read_listed_burst).collect()
    } else {
        (0..count.min(NUMBERED_BURSTS_MAX)).map(|index| read_numbered_burst(module, index)).collect()
    };
    for burst in &mut bursts {
        burst.time = (burst.time / system.pace).max(0.0);
        burst.interval = (burst.interval / system.pace).clamp(PERIOD_SECONDS_MIN, SECONDS_MAX);
        burst.count = whole_counts(&burst.count).map(|count| count.clamp(0.0, PARTICLES_MAX));
    }
    let is_in_time = |burst: &UnityBurst| rounded(burst.time) < rounded(system.cycle.seconds);
    bursts.retain(|burst| is_in_time(burst) && burst.count.most() >= 1.0 && burst.probability > 0.0);
    bursts
}

fn read_listed_burst(burst: &Element) -> UnityBurst {
    let count = if burst.get("countCurve").exists() {
        MinMaxCurve::read(burst, "countCurve", 30.0)
    } else {
        MinMaxCurve::between(["minCount", "maxCount"].map(|key| number(burst, key, 30.0)))
    };
    UnityBurst {
        time: number(burst, "time", 0.0),
        count,
        cycles: number(burst, "cycleCount", 1.0).clamp(0.0, CYCLES_MAX) as u32,
        interval: number(burst, "repeatInterval", PERIOD_SECONDS_MIN),
        probability: share(burst, "probability", 1.0),
    }
}

fn read_numbered_burst(module: &Element, index: usize) -> UnityBurst {
    let least = number(module, &format!("cnt{index}"), 30.0);
    UnityBurst {
        time: number(module, &format!("time{index}"), 0.0),
        count: MinMaxCurve::between([least, number(module, &format!("cntmax{index}"), least)]),
        cycles: 1,
        interval: 0.0,
        probability: 1.0,
    }
}

/// Widens a range of counts, so that its top is drawn as often as any other count.
fn whole_counts(count: &MinMaxCurve) -> MinMaxCurve {
    let [least, most] = count.bounds();
    if count.is_steady() && least < most { MinMaxCurve::between([least, most + NEARLY_ONE]) } else { count.clone() }
}

/// Returns a table with all but the ways of emitting.
fn timing(system: &System<'_>, notes: &mut Notes) -> Emit {
    let cycle = system.cycle;
    let mut emit = Emit { max_live: max_live(system, notes), ..Emit::default() };
    if !cycle.repeats {
        emit.duration = rounded(cycle.seconds);
    }
    // A prewarmed system has no start delay.
    if cycle.repeats && is_ticked(system.keys, "prewarm", false) && !system.is_sub_emitter {
        emit.prewarm = rounded(cycle.seconds).min(Emit::PREWARM_SECONDS_MAX);
        if cycle.seconds > Emit::PREWARM_SECONDS_MAX.into() {
            notes.add(format!("prewarm is cut to {} s", Emit::PREWARM_SECONDS_MAX));
        }
    } else {
        let delay = MinMaxCurve::read(system.keys, "startDelay", 0.0);
        notes.add_if(delay.is_random(), "a random start delay is always its mean");
        emit.delay = rounded(limited_number(delay.mean().max(0.0) / system.pace, SECONDS, "the start delay", notes));
    }
    emit
}

fn max_live(system: &System<'_>, notes: &mut Notes) -> u32 {
    let asked = number(system.initial(), "maxNumParticles", 1000.0);
    notes.add_if(asked < 1.0, "Max Particles is 0, as if for a script to raise, so it has no limit");
    // A higher limit is only a way to have none.
    if asked < 1.0 { PARTICLES_MAX as u32 } else { asked.min(PARTICLES_MAX) as u32 }
}
