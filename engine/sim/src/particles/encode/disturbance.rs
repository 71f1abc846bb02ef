//! What a buffer does when an event changes the future that its segments foretold.
//!
//! # How it works
//! Each particle is stepped up to the present under the old inputs, and from there to its segments' end under the new.
//! Segments that still hold the bound stay, at no cost in bytes. The rest are cut, and renewed in the same tick:
//!
//! ```text
//! tick 100              the wind changes at 120           tick 150
//! kept row ──old wind──▶ the row now ──────new wind──────▶ compared with the segment at every tick
//! ```
//!
//! Since every disturbance brings all particles up to the present, the inputs have not changed since any particle's
//! kept row, and no history of them is needed.

use std::sync::Arc;

use emberline_codec::{Bounds, HORIZON_MAX, Source};
use emberline_proto::Tick;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use prefetch_index::prefetch_index;

use super::conditions::{Conditions, KeptConditions};
use super::fit::Cubic;
use super::future::{Future, last_tick};
use super::jobs::{Bundle, SIMD_LANES, SimdLanes};
use super::precision::LIMIT_STEPS;
use super::scratch::Scratch;
use super::signal::TrackSet;
use crate::accounting::memory::{capacity_bytes, lengthen};
use crate::particles::lifecycle::elapsed;
use crate::particles::row::RowTable;
use crate::world::Scenery;

/// One change of a buffer's conditions.
#[derive(Clone, Copy, Debug)]
struct Disturbance {
    tick: Tick,
    /// The ticks since the one before it; `u64::MAX` for the first.
    calm_ticks: u64,
}

/// What a buffer keeps in order to go back.
#[derive(Debug)]
pub(super) struct Rewind {
    /// What its segments were traced under.
    pub(super) conditions: KeptConditions,
    /// Each slot's exact row at a past tick within its segments.
    rows: RowTable,
    /// The low bits of that tick, for each slot.
    ticks: Vec<u32>,
    latest_disturbance: Option<Disturbance>,
}

impl Rewind {
    pub(super) fn new(conditions: KeptConditions, row_width: usize) -> Self {
        Self { conditions, rows: RowTable::new(row_width), ticks: Vec::new(), latest_disturbance: None }
    }

    /// Takes the tick's conditions. Returns those so far, if the source's particles may move otherwise under these.
    #[inline(always)]
    pub(super) fn change(&mut self, set: &TrackSet, now: &Conditions<'_>, source: &Source) -> Option<KeptConditions> {
        let is_same_place = self.conditions.site == now.site && Arc::ptr_eq(&self.conditions.scenery, now.scenery);
        if self.conditions.inputs == now.inputs && (is_same_place || !set.kernel.reads.ground) {
            return None;
        }
        let before = std::mem::replace(&mut self.conditions, now.into());
        let has_solids = now.scenery.has_solids() || before.scenery.has_solids();
        // A follower's ancestors may be anywhere within reach of it.
        let astray =
            set.limits.reach.filter(|_| set.kernel.follows()).map_or(0.0, |reach| 2.0 * reach * now.site.scale);
        let is_reached = |bounds: Bounds| now.scenery.disturbs(&before.scenery, bounds.grown(astray.into()));
        let is_disturbed = before.inputs != now.inputs
            || (before.site != now.site && has_solids)
            || source.bounds().is_some_and(is_reached);
        if !is_disturbed {
            return None;
        }
        let tick = source.tick();
        let calm_ticks = self.latest_disturbance.map_or(u64::MAX, |latest| tick.0 - latest.tick.0);
        self.latest_disturbance = Some(Disturbance { tick, calm_ticks });
        Some(before)
    }

    /// Returns how many ticks to look ahead: about as long as the calm is likely to last.
    #[inline(always)]
    pub(super) fn horizon(&self, tick: Tick) -> u32 {
        let calm = self.latest_disturbance.map_or(u64::MAX, |latest| latest.calm_ticks.max(tick.0 - latest.tick.0));
        // A power of two seldom changes.
        if calm >= HORIZON_MAX.into() { HORIZON_MAX } else { 1 << calm.ilog2() }
    }

    /// Keeps a slot's exact row at a tick.
    #[inline(always)]
    pub(super) fn keep(&mut self, slot: usize, row: &[f32], tick: u32) {
        self.rows.put(slot, row);
        lengthen(&mut self.ticks, slot + 1, 0);
        self.ticks[slot] = tick;
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: usize) {
        self.rows.prefetch(slot);
        prefetch_index(&self.ticks, slot);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.rows.heap_bytes() + capacity_bytes(&self.ticks)
    }

    /// Cuts the segments that the new conditions break, and adds their slots to the scratch's cuts. `ends` are the
    /// source's rows at the ends of its segments.
    pub(super) fn replay(
        &mut self,
        simd_level: Level,
        set: &TrackSet,
        old: &KeptConditions,
        source: &mut Source,
        ends: &mut RowTable,
        scratch: &mut Scratch,
    ) {
        let Scratch { replay, future, cuts, .. } = scratch;
        let first_cut = cuts.len();
        let now = (source.tick().0 as u32).wrapping_sub(1);
        let mut running = source.live_slots().filter(|&slot| source.particle(slot).segment_end() != now).peekable();
        while running.peek().is_some() {
            let mut slots = [0; SIMD_LANES];
            let mut count = 0;
            for slot in running.by_ref().take(SIMD_LANES) {
                slots[count] = slot;
                count += 1;
            }
            let slots = &slots[..count];

            // First, from each kept row to the present, under the old conditions.
            replay.clear();
            for &slot in slots {
                let particle = source.particle(slot);
                // A longer span is a hold, through which the row has not changed.
                let behind = if particle.span > HORIZON_MAX { 0 } else { now.wrapping_sub(self.ticks[slot]) };
                let mut job = replay.push(set, elapsed(particle.age(now.wrapping_sub(behind))), behind);
                job.set_row(set, self.rows.row(slot));
                job.set_conditions(set, old);
            }
            dispatch!(simd_level, simd => catch_up(simd, set, &old.scenery, &mut replay.bundles()[0], future));
            for (job, &slot) in slots.iter().enumerate() {
                replay.result(job).copy_row(self.rows.row_mut(slot));
                self.ticks[slot] = now;
            }

            // Then on to each segment's end, under the new. The bundle holds the present rows already.
            replay.clear();
            for &slot in slots {
                let particle = source.particle(slot);
                let ahead = particle.segment_end().wrapping_sub(now).min(HORIZON_MAX);
                let along = now.wrapping_sub(particle.segment_start) as f32 / particle.span as f32;
                let mut job = replay.push(set, elapsed(particle.age(now)), ahead);
                job.set_conditions(set, &self.conditions);
                job.set_starts(source.segments(slot).iter().map(|segment| segment.at(along)));
            }
            let scenery = &self.conditions.scenery;
            let bundle = &mut replay.bundles()[0];
            let holding = dispatch!(simd_level, simd => recheck(simd, set, scenery, bundle, future, source, slots));
            for (job, &slot) in slots.iter().enumerate() {
                if (holding >> job) & 1 == 1 {
                    replay.result(job).copy_row(ends.row_mut(slot));
                } else {
                    ends.put(slot, self.rows.row(slot));
                    cuts.push(slot as u32);
                }
            }
        }
        drop(running);
        for &slot in &cuts[first_cut..] {
            source.cut(slot as usize);
        }
    }
}

/// Steps each particle of the bundle through its span, and leaves its row there.
#[inline(always)]
fn catch_up<S: Simd>(simd: S, set: &TrackSet, scenery: &Scenery, bundle: &mut Bundle, future: &mut Future) {
    future.trace(simd, set, scenery, bundle);
    future.keep_ends(set, bundle);
}

/// Returns a bit for each particle whose segments still hold, and leaves each one's row at their end in the bundle.
#[inline(always)]
fn recheck<S: Simd>(
    simd: S,
    set: &TrackSet,
    scenery: &Scenery,
    bundle: &mut Bundle,
    future: &mut Future,
    source: &Source,
    slots: &[usize],
) -> u64 {
    let traced = future.trace(simd, set, scenery, bundle);
    let ahead = bundle.span.load(simd);
    let mut span = SimdLanes::default();
    // The ticks of each segment that are already past.
    let mut from = SimdLanes::default();
    for (simd_lane, particle) in slots.iter().map(|&slot| source.particle(slot)).enumerate() {
        span.0[simd_lane] = particle.span as f32;
        from.0[simd_lane] = (source.tick().0 as u32).wrapping_sub(1).wrapping_sub(particle.segment_start) as f32;
    }
    let span = span.load(simd);
    let per_tick = f32x16::splat(simd, 1.0) / span.max(1.0);

    let mut holding = traced.alive.simd_eq(ahead);
    for (track_index, track) in set.tracks.iter().enumerate() {
        let [mut start, mut delta, mut bow, mut skew] = [SimdLanes::default(); 4];
        for (simd_lane, segment) in slots.iter().map(|&slot| source.segments(slot)[track_index]).enumerate() {
            start.0[simd_lane] = segment.start as f32;
            delta.0[simd_lane] = segment.delta as f32;
            bow.0[simd_lane] = segment.bow as f32;
            skew.0[simd_lane] = segment.skew as f32;
        }
        let terms = [start.load(simd), delta.load(simd), bow.load(simd), skew.load(simd)];
        let cubic = Cubic::new(terms, track.step, per_tick);
        let miss = cubic.worst_miss(future.track(set, track_index), from.load(simd), traced.alive, last_tick(ahead));
        holding &= miss.simd_le(track.step * LIMIT_STEPS);
    }
    // A hold reaches past what was traced, so it stays only if the particle is still at rest.
    let traced_whole = span.simd_le(HORIZON_MAX as f32).to_bitmask();
    let still = future.still(set, traced.alive);
    future.keep_ends(set, bundle);
    holding.to_bitmask() & (traced_whole | still)
}
