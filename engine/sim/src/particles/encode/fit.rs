//! Fits segments to particles' futures, each as long as the error bound allows.
//!
//! # How it works
//! A segment is a cubic through four ticks of the simulated future. It is tried over the whole span first, and checked
//! at every tick. If a span of 62 ticks misses by 16 times the bound:
//!
//! ```text
//! next try = 62 × 0.9 / 16^¼ = 28 ticks
//! ```
//!
//! Halving would be simpler, but would give away up to half of each segment. All of a particle's tracks share one span.

use emberline_codec::{SKEW_GAIN, TERM_MAX};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::future::{Future, Series, TICKS, last_tick};
use super::jobs::{Bundle, Jobs, SIMD_LANES, SimdLanes, whole};
use super::precision::LIMIT_STEPS;
use super::signal::TrackSet;
use crate::math::Real;
use crate::world::Scenery;

/// A cubic's miss grows with the fourth power of its span, which tells the span that would just fit. The next try is
/// this much shorter still, so that it usually holds.
const RETRY_MARGIN: f32 = 0.9;
/// A corner breaks that rule, so no try is shorter than this share of the one before.
const RETRY_SHARE_MIN: f32 = 0.4;

/// Gives each job its span, its segments, and its state at their end.
pub(super) fn fit(simd_level: Level, set: &TrackSet, scenery: &Scenery, jobs: &mut Jobs, future: &mut Future) {
    dispatch!(simd_level, simd => {
        for bundle in jobs.bundles() {
            fit_bundle(simd, set, scenery, bundle, future);
        }
    });
}

#[inline(always)]
fn fit_bundle<S: Simd>(simd: S, set: &TrackSet, scenery: &Scenery, bundle: &mut Bundle, future: &mut Future) {
    let traced = future.trace(simd, set, scenery, bundle);
    bundle.lost = traced.lost.to_bitmask();
    // No cubic turns a corner: one segment ends just before a bounce, and the next takes the tick of the bounce alone.
    let mut span = traced.alive.min((traced.bounce - 1.0).max(1.0));

    let is_newborn = bundle.newborn.load(simd).simd_gt(0.0);
    // A particle holds for life if it is still, and its segments start exactly where it is.
    bundle.held = future.still(set, traced.alive);
    for (track_index, track) in set.tracks.iter().enumerate() {
        let here = (future.track(set, track_index)[0].load(simd) * (1.0 / track.step)).nearest();
        let start = &mut bundle.terms[track_index][0];
        start.store(is_newborn.select(here, start.load(simd)));
        bundle.held &= start.load(simd).simd_eq(here).to_bitmask();
    }

    // A SIMD lane that already fits is fitted again with the same span, which changes nothing.
    // These are the spans that have yet to be checked, with 0 for those that are known to fit.
    let mut unsure = span;
    loop {
        let knots = Knots::new(span);
        let longest = last_tick(unsure);
        let mut worst = span.constant(0.0);
        for (track_index, track) in set.tracks.iter().enumerate() {
            let series = future.track(set, track_index);
            let kept = &mut bundle.terms[track_index];
            let terms = knots.fit(series, kept[0].load(simd), 1.0 / track.step);
            for nth in 0..terms.len() {
                kept[nth].store(terms[nth]);
            }
            let cubic = Cubic::new(terms, track.step, knots.per_tick);
            let miss = cubic.worst_miss(series, span.constant(0.0), unsure, longest);
            worst = worst.max(miss * (1.0 / (track.step * LIMIT_STEPS)));
        }
        // One tick always fits, since its end is only rounded.
        let misses = worst.simd_gt(1.0) & span.simd_gt(1.0);
        if !misses.any_true() {
            break;
        }
        let likely = (span * RETRY_MARGIN / worst.max(1.0).sqrt().sqrt()).nearest();
        let shorter = likely.max((span * RETRY_SHARE_MIN).nearest());
        span = misses.select(shorter.min(span - 1.0).max(1.0), span);
        unsure = misses.select(span, span.constant(0.0));
    }
    bundle.span.store(span);
    future.keep_ends(set, bundle);
}

/// The ticks that a cubic is drawn through: both ends, and a quarter of the way in from each, which is close to the
/// choice that makes the worst miss least.
struct Knots<S: Simd> {
    /// The tick of the first inner knot. The second is as far from the end.
    early: [usize; SIMD_LANES],
    end: [usize; SIMD_LANES],
    /// The share of the span that one tick is.
    per_tick: f32x16<S>,
    /// How far along the span the first inner knot is, from 0 to 1.
    early_share: f32x16<S>,
    /// What the sum of the two inner knots' bulges is multiplied by to give the bow.
    bow_gain: f32x16<S>,
    /// What their difference is multiplied by to give the skew.
    skew_gain: f32x16<S>,
}

impl<S: Simd> Knots<S> {
    #[inline(always)]
    fn new(span: f32x16<S>) -> Self {
        let zero = span.constant(0.0);
        let one = span.constant(1.0);
        let early = (span * 0.25).nearest().max(1.0).min(span);
        let per_tick = one / span.max(1.0);
        let early_share = early * per_tick;
        let hump = early_share * (one - early_share);
        Self {
            early: early.to_array().map(|tick| whole(tick) as usize),
            end: span.to_array().map(|tick| whole(tick) as usize),
            per_tick,
            early_share,
            // A span of one tick has no inner knot, and one of two ticks has a single one.
            bow_gain: span.simd_gt(1.0).select(one / (hump * 8.0), zero),
            skew_gain: span
                .simd_gt(2.0)
                .select(one / (hump * (one - early_share * 2.0) * (2 * SKEW_GAIN) as f32), zero),
        }
    }

    /// Returns the start, delta, bow and skew of the cubic through the knots, in whole steps.
    #[inline(always)]
    fn fit(&self, series: &Series, start: f32x16<S>, per_step: f32) -> [f32x16<S>; 4] {
        let [mut early, mut late, mut end] = [SimdLanes::default(); 3];
        for simd_lane in 0..SIMD_LANES {
            early.0[simd_lane] = series[self.early[simd_lane]].0[simd_lane];
            late.0[simd_lane] = series[self.end[simd_lane] - self.early[simd_lane]].0[simd_lane];
            end.0[simd_lane] = series[self.end[simd_lane]].0[simd_lane];
        }
        let simd = start.simd;
        let delta = (end.load(simd) * per_step).nearest() - start;
        // A bulge is how far the path is from the straight line between its ends.
        let early_bulge = early.load(simd) * per_step - (start + delta * self.early_share);
        let late_bulge = late.load(simd) * per_step - (start + delta - delta * self.early_share);
        let bow = (early_bulge + late_bulge) * self.bow_gain;
        let skew = (early_bulge - late_bulge) * self.skew_gain;
        let limit = TERM_MAX as f32;
        [start, delta, bow.within(-limit, limit).nearest(), skew.within(-limit, limit).nearest()]
    }
}

/// Sixteen segments, each as the coefficients of a polynomial in the ticks since its start.
pub(super) struct Cubic<S: Simd>([f32x16<S>; 4]);

impl<S: Simd> Cubic<S> {
    /// Converts start, delta, bow and skew in steps of `step`, over a span of `1 / per_tick`.
    #[inline(always)]
    pub(super) fn new([start, delta, bow, skew]: [f32x16<S>; 4], step: f32, per_tick: f32x16<S>) -> Self {
        let bow = bow * 4.0;
        let skew = skew * SKEW_GAIN as f32;
        let linear = per_tick * step;
        let square = linear * per_tick;
        Self([
            start * step,
            (delta + bow + skew) * linear,
            (bow + skew * 3.0) * square * -1.0,
            skew * 2.0 * square * per_tick,
        ])
    }

    /// Returns the furthest that it is from `series` in the `span` ticks after its own tick `from`, where the series
    /// starts.
    #[inline(always)]
    pub(super) fn worst_miss(&self, series: &Series, from: f32x16<S>, span: f32x16<S>, longest: usize) -> f32x16<S> {
        let [constant, linear, square, cube] = self.0;
        let last = from + span;
        let mut tick = from;
        let mut worst = span.constant(0.0);
        for exact in &series[1..=longest.min(TICKS - 1)] {
            tick += 1.0;
            let miss = ((cube * tick + square) * tick + linear) * tick + (constant - exact.load(span.simd));
            // Within a span every value is finite, so the processor's own maximum is exact.
            worst = tick.simd_le(last).select(worst.max(miss.abs()), worst);
        }
        worst
    }
}
