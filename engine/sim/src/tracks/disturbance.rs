//! What a pool does when an event changes the future that its segments foretold.
//!
//! Each particle is stepped up to the present under the old inputs, and from there to its segments' end under the new.
//! Segments that still hold the bound stay, at no cost in bytes. The rest are cut, and renewed in the same tick.
//! Since every disturbance brings all particles up to the present, the inputs have not changed since any particle's
//! kept state, and no history of them is needed.

use std::sync::Arc;

use emberline_codec::{HORIZON_MAX, Source};
use emberline_proto::Tick;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use prefetch_index::prefetch_index;

use super::jobs::{Batch, LANES, Row, state_len, whole};
use super::path::Cubic;
use super::{Path, Scratch, TrackedPool};
use crate::capacity_bytes;
use crate::particles::Inputs;
use crate::program::{LIMIT_STEPS, Node, Track};
use crate::world::Scenery;

/// All that acts on a pool's particles.
#[derive(Clone, Debug)]
pub(super) struct Conditions {
    pub(super) inputs: Inputs<f32>,
    pub(super) scenery: Arc<Scenery>,
}

/// What a pool keeps in order to go back.
#[derive(Debug)]
pub(super) struct Rewind {
    /// What its segments were traced under.
    pub(super) conditions: Conditions,
    /// Each slot's exact state at a past tick within its segments, and the low bits of that tick.
    states: Vec<f32>,
    ticks: Vec<u32>,
    /// The latest disturbance, and the ticks between it and the one before.
    disturbed: Option<(Tick, u64)>,
}

impl Rewind {
    pub(super) fn new(conditions: Conditions) -> Self {
        Self { conditions, states: Vec::new(), ticks: Vec::new(), disturbed: None }
    }

    /// Takes the tick's conditions. Returns those so far, if the source's particles may move otherwise under these.
    #[inline(always)]
    pub(super) fn change(
        &mut self,
        node: &Node,
        inputs: &Inputs<f32>,
        scenery: &Arc<Scenery>,
        source: &Source,
    ) -> Option<Conditions> {
        if self.conditions.inputs == *inputs && (!node.reads.ground || Arc::ptr_eq(&self.conditions.scenery, scenery)) {
            return None;
        }
        let before = std::mem::replace(&mut self.conditions, Conditions { inputs: *inputs, scenery: scenery.clone() });
        // A follower's ancestors may be anywhere within reach of it.
        let astray = if node.ancestors.is_empty() { 0.0 } else { node.motion.reach * source.header().scale };
        let reached = |bounds: emberline_codec::Bounds| scenery.disturbs(&before.scenery, bounds.grown(astray.into()));
        (before.inputs != *inputs || source.bounds().is_some_and(reached)).then(|| {
            let tick = source.tick();
            self.disturbed = Some((tick, self.disturbed.map_or(u64::MAX, |(before, _)| tick.0 - before.0)));
            before
        })
    }

    /// Looks ahead about as far as the calm is likely to last, in powers of two so that it seldom changes.
    #[inline(always)]
    pub(super) fn horizon(&self, tick: Tick) -> u32 {
        let calm = self.disturbed.map_or(u64::MAX, |(latest, gap)| gap.max(tick.0 - latest.0));
        if calm >= HORIZON_MAX.into() { HORIZON_MAX } else { 1 << calm.ilog2() }
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, slot: usize, state: &[f32], tick: Tick) {
        self.states[slot * state.len()..][..state.len()].copy_from_slice(state);
        self.ticks[slot] = tick.0 as u32;
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: usize, state_len: usize) {
        prefetch_index(&self.states, slot * state_len);
        prefetch_index(&self.ticks, slot);
    }

    pub(super) fn grow(&mut self, slots: usize, state_len: usize) {
        self.states.reserve_exact(slots * state_len - self.states.len());
        self.states.resize(slots * state_len, 0.0);
        self.ticks.reserve_exact(slots - self.ticks.len());
        self.ticks.resize(slots, 0);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + capacity_bytes(&self.states) + capacity_bytes(&self.ticks)
    }
}

impl TrackedPool {
    /// Cuts the segments that the new inputs break, and adds their slots to the due ones from `first_due` on.
    pub(super) fn replay(
        &mut self,
        level: Level,
        node: &Node,
        old: &Conditions,
        first_due: usize,
        scratch: &mut Scratch,
    ) {
        let (Some(rewind), Some(coding)) = (&mut self.rewind, &node.coding) else { return };
        let Scratch { replay, path, due, cuts, .. } = scratch;
        let (source, len, first_cut) = (&self.source, state_len(node), cuts.len());
        let (before, new) = (Tick(source.tick().0 - 1), &rewind.conditions);
        let now = before.0 as u32;
        let mut running = source.live_slots().filter(|&slot| source.particle(slot).segment_end() != now).peekable();
        while running.peek().is_some() {
            let (mut slots, mut count) = ([0; LANES], 0);
            replay.clear();
            for slot in running.by_ref().take(LANES) {
                // A longer span is a hold, through which the state has not changed.
                let behind =
                    if source.particle(slot).span > HORIZON_MAX { 0 } else { now.wrapping_sub(rewind.ticks[slot]) };
                let mut job = replay.push();
                job.start(node, (&old.inputs, source.header()), Tick(before.0 - u64::from(behind)), 0, behind);
                job.set_state(&rewind.states[slot * len..][..len]);
                (slots[count], count) = (slot, count + 1);
            }
            dispatch!(level, simd => catch_up(simd, node, &old.scenery, &mut replay.batches()[0], path));
            for (job, &slot) in slots[..count].iter().enumerate() {
                replay.result(job).copy_state(&mut rewind.states[slot * len..][..len]);
                rewind.ticks[slot] = now;
            }

            // The same lanes again, which hold the present state now.
            replay.clear();
            for &slot in &slots[..count] {
                let particle = source.particle(slot);
                let ahead = particle.segment_end().wrapping_sub(now).min(HORIZON_MAX);
                replay.push().start(node, (&new.inputs, source.header()), before, particle.age(now), ahead);
            }
            let batch = &mut replay.batches()[0];
            let holding = dispatch!(level, simd => recheck(simd, (node, &coding.tracks), &new.scenery, batch, path, source, &slots[..count]));
            for (job, &slot) in slots[..count].iter().enumerate() {
                let end = &mut self.ends[slot * len..][..len];
                if holding >> job & 1 == 1 {
                    replay.result(job).copy_state(end);
                } else {
                    end.copy_from_slice(&rewind.states[slot * len..][..len]);
                    cuts.push(slot as u32);
                }
            }
        }
        drop(running);
        cuts[first_cut..].iter().for_each(|&slot| self.source.cut(slot as usize));
        due.extend_from_slice(&cuts[first_cut..]);
        due[first_due..].sort_unstable();
    }
}

#[inline(always)]
fn catch_up<S: Simd>(simd: S, node: &Node, scenery: &Scenery, batch: &mut Batch, path: &mut Path) {
    path.trace(simd, node, scenery, batch);
    path.keep_ends(node, batch);
}

/// Returns a bit for each particle whose segments still hold, and leaves each one's state at their end in the batch.
#[inline(always)]
fn recheck<S: Simd>(
    simd: S,
    (node, tracks): (&Node, &[Track]),
    scenery: &Scenery,
    batch: &mut Batch,
    path: &mut Path,
    source: &Source,
    slots: &[usize],
) -> u64 {
    let traced = path.trace(simd, node, scenery, batch);
    let ahead = batch.span.load(simd);
    path.derive(node, tracks, batch, ahead);
    let [mut span, mut from] = [Row::default(); 2];
    for (lane, particle) in slots.iter().map(|&slot| source.particle(slot)).enumerate() {
        span.0[lane] = particle.span as f32;
        from.0[lane] = (source.tick().0 as u32).wrapping_sub(1).wrapping_sub(particle.segment_start) as f32;
    }
    let (span, from) = (span.load(simd), from.load(simd));
    let (per_tick, longest) = (f32x16::splat(simd, 1.0) / span.max(1.0), whole(ahead.reduce_max()) as usize);

    let mut holding = traced.alive.simd_eq(ahead);
    for (at, track) in tracks.iter().enumerate() {
        let [mut start, mut delta, mut bow, mut skew] = [Row::default(); 4];
        for (lane, segment) in slots.iter().map(|&slot| source.segments(slot)[at]).enumerate() {
            (start.0[lane], delta.0[lane]) = (segment.start as f32, segment.delta as f32);
            (bow.0[lane], skew.0[lane]) = (segment.bow as f32, segment.skew as f32);
        }
        let cubic =
            Cubic::new([start.load(simd), delta.load(simd), bow.load(simd), skew.load(simd)], track.step, per_tick);
        let miss = cubic.worst_miss(path.track(node, at), from, traced.alive, longest);
        holding &= miss.simd_le(track.step * LIMIT_STEPS);
    }
    // A hold reaches past what was traced, so it stays only if the particle is still at rest.
    let traced_whole = span.simd_le(HORIZON_MAX as f32).to_bitmask();
    let still = path.still(node, traced.alive);
    path.keep_ends(node, batch);
    holding.to_bitmask() & (traced_whole | still)
}
