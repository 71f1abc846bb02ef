//! When a node's particles are born, and how long they live.
//!
//! # How it works
//! Godot has `amount` particles, and restarts each once in every `lifetime`. Number `i` restarts at
//! `(i + randomness × random) / amount × (1 − explosiveness)` of that cycle. That is one burst which is spread out and
//! repeats: 8 particles, 2 seconds and an explosiveness of 0.75 are born a sixteenth of a second apart, every 2 seconds.

use super::system::System;
use crate::format::{Burst, Emit, Range};
use crate::import::builders::{PLAIN, SECONDS_MAX, rounded};
use crate::import::notes::Notes;

/// A node has this many particles unless it says otherwise.
const DEFAULT_AMOUNT: f64 = 8.0;
/// The most particles that an import keeps alive, which is within the format's limit for one emitter.
const AMOUNT_MAX: f64 = 100_000.0;
/// The shortest cycle in the format, and the shortest lifetime that Godot's editor offers.
const CYCLE_SECONDS_MIN: f64 = 0.01;

/// Returns when a node emits by itself.
pub(super) fn emit(system: &System<'_>, notes: &mut Notes) -> Emit {
    let keys = &system.node.keys;
    let share = |key: &str| keys.number(key, 0.0).clamp(0.0, 1.0);
    let cycle = cycle_seconds(system);
    let is_one_shot = keys.flag("one_shot", false);
    let over = rounded(cycle * (1.0 - share("explosiveness")));
    let jitter = rounded(share("randomness"));
    let burst = Burst {
        count: (amount(system, notes) as f32).into(),
        period: (!is_one_shot).then_some(rounded(cycle)),
        over,
        jitter: if over > 0.0 { jitter } else { 0.0 },
        ..Burst::default()
    };

    let delay = system.node.start_seconds.clamp(0.0, SECONDS_MAX);
    let mut prewarm = prewarm_seconds(system, is_one_shot, notes);
    if delay > 0.0 && prewarm > 0.0 {
        notes.add("its preprocess is left out, since an animation starts it late");
        prewarm = 0.0;
    }
    let running_seconds = system.node.stop_seconds.map(|stop| stop - delay).filter(|&seconds| seconds > 0.0);
    Emit {
        bursts: vec![burst],
        delay: rounded(delay),
        prewarm: rounded(prewarm),
        duration: running_seconds.map_or(0.0, |seconds| rounded((seconds + prewarm).min(SECONDS_MAX))),
        ..Emit::default()
    }
}

/// Returns how many of a node's particles are in use.
pub(super) fn amount(system: &System<'_>, notes: &mut Notes) -> u32 {
    let keys = &system.node.keys;
    let mut ratio = keys.number("amount_ratio", 1.0).min(1.0);
    if ratio <= 0.0 {
        notes.add("its amount_ratio is 0 until something raises it, so here it is 1");
        ratio = 1.0;
    }
    let amount = (keys.number("amount", DEFAULT_AMOUNT) * ratio).round();
    if amount > AMOUNT_MAX {
        notes.add(format!("its amount is cut to {AMOUNT_MAX}"));
    }
    amount.clamp(1.0, AMOUNT_MAX) as u32
}

/// Returns the real seconds that a particle lives. Randomness only ever shortens a life.
pub(super) fn life(system: &System<'_>) -> Range {
    let longest = cycle_seconds(system);
    let randomness = system.process.number("lifetime_randomness", 0.0).clamp(0.0, 1.0);
    PLAIN.range([longest * (1.0 - randomness), longest])
}

fn cycle_seconds(system: &System<'_>) -> f64 {
    (system.node.keys.number("lifetime", 1.0) / system.pace).clamp(CYCLE_SECONDS_MIN, SECONDS_MAX)
}

fn prewarm_seconds(system: &System<'_>, is_one_shot: bool, notes: &mut Notes) -> f64 {
    let cycle = cycle_seconds(system);
    let mut seconds = (system.node.keys.number("preprocess", 0.0) / system.pace).clamp(0.0, SECONDS_MAX);
    // No particle outlives a cycle, so all cycles after the first look alike.
    if !is_one_shot && seconds > cycle {
        seconds = cycle + seconds % cycle;
    }
    let seconds_max = f64::from(Emit::PREWARM_SECONDS_MAX);
    if seconds > seconds_max && (is_one_shot || cycle > seconds_max) {
        notes.add(format!("its preprocess is cut to {seconds_max} seconds"));
    }
    seconds.min(seconds_max)
}
