//! Fits segments to particles' futures, each as long as the error bound allows.

use emberline_codec::{SKEW_GAIN, TERM_MAX};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::Jobs;
use super::jobs::{Batch, LANES, Row, whole};
use super::path::{Cubic, Path, Series};
use crate::math::Real;
use crate::program::{LIMIT_STEPS, Node, Track};
use crate::world::Scenery;

/// A cubic's miss grows with the fourth power of its span, which tells the span that would just fit. The next try is
/// this much shorter still, so that it usually holds.
pub(super) const RETRY_MARGIN: f32 = 0.9;

/// Gives each job its span, its segments, and its state at their end.
pub(crate) fn fit(level: Level, node: &Node, tracks: &[Track], scenery: &Scenery, jobs: &mut Jobs, path: &mut Path) {
    dispatch!(level, simd => {
        for batch in jobs.batches() {
            fit_batch(simd, node, tracks, scenery, batch, path);
        }
    });
}

#[inline(always)]
fn fit_batch<S: Simd>(simd: S, node: &Node, tracks: &[Track], scenery: &Scenery, batch: &mut Batch, path: &mut Path) {
    let traced = path.trace(simd, node, scenery, batch);
    // No cubic turns a corner: one segment ends just before a bounce, and the next takes the tick of the bounce alone.
    let mut span = traced.alive.min((traced.bounce - 1.0).max(1.0));
    path.derive(node, tracks, batch, span);

    let newborn = batch.newborn.load(simd).simd_gt(0.0);
    batch.held = path.still(node, traced.alive);
    for (at, track) in tracks.iter().enumerate() {
        let (here, start) =
            ((path.track(node, at)[0].load(simd) * (1.0 / track.step)).nearest(), &mut batch.terms[at][0]);
        start.store(newborn.select(here, start.load(simd)));
        batch.held &= start.load(simd).simd_eq(here).to_bitmask();
    }

    // A lane that already fits is fitted again with the same span, which changes nothing.
    let mut unsure = span;
    loop {
        let knots = Knots::new(span);
        let longest = whole(unsure.reduce_max()) as usize;
        let mut worst = span.constant(0.0);
        for (at, track) in tracks.iter().enumerate() {
            let (series, rows) = (path.track(node, at), &mut batch.terms[at]);
            let terms = knots.fit(series, rows[0].load(simd), 1.0 / track.step);
            rows.iter_mut().zip(terms).for_each(
                #[inline(always)]
                |(row, term)| row.store(term),
            );
            let miss =
                Cubic::new(terms, track.step, knots.per_tick).worst_miss(series, span.constant(0.0), unsure, longest);
            worst = worst.max(miss * (1.0 / (track.step * LIMIT_STEPS)));
        }
        // One tick always fits, since its end is only rounded.
        let misses = worst.simd_gt(1.0) & span.simd_gt(1.0);
        if !misses.any_true() {
            break;
        }
        let shorter = (span * RETRY_MARGIN / worst.max(1.0).sqrt().sqrt()).nearest().max((span * 0.4).nearest());
        span = misses.select(shorter.min(span - 1.0).max(1.0), span);
        unsure = misses.select(span, span.constant(0.0));
    }
    batch.span.store(span);
    path.keep_ends(node, batch);
}

/// The ticks that a cubic is drawn through: both ends, and a quarter of the way in from each, which is close to the
/// choice that makes the worst miss least.
struct Knots<S: Simd> {
    early: [usize; LANES],
    end: [usize; LANES],
    per_tick: f32x16<S>,
    /// `u` at the early knot.
    u: f32x16<S>,
    /// What the sum, and the difference, of the two inner knots' bulges is multiplied by to give the bow and the skew.
    bow_gain: f32x16<S>,
    skew_gain: f32x16<S>,
}

impl<S: Simd> Knots<S> {
    #[inline(always)]
    fn new(span: f32x16<S>) -> Self {
        let (zero, one) = (span.constant(0.0), span.constant(1.0));
        let early = (span * 0.25).nearest().max(1.0).min(span);
        let per_tick = one / span.max(1.0);
        let u = early * per_tick;
        let hump = u * (one - u);
        Self {
            early: early.to_array().map(|tick| whole(tick) as usize),
            end: span.to_array().map(|tick| whole(tick) as usize),
            per_tick,
            u,
            bow_gain: span.simd_gt(1.0).select(one / (hump * 8.0), zero),
            skew_gain: span.simd_gt(2.0).select(one / (hump * (one - u * 2.0) * (2 * SKEW_GAIN) as f32), zero),
        }
    }

    /// Start, delta, bow and skew, in whole steps.
    #[inline(always)]
    fn fit(&self, series: &Series, start: f32x16<S>, per_step: f32) -> [f32x16<S>; 4] {
        let [mut early, mut late, mut end] = [Row::default(); 3];
        for lane in 0..LANES {
            early.0[lane] = series[self.early[lane]].0[lane];
            late.0[lane] = series[self.end[lane] - self.early[lane]].0[lane];
            end.0[lane] = series[self.end[lane]].0[lane];
        }
        let simd = start.simd;
        let (early, late, end) = (early.load(simd) * per_step, late.load(simd) * per_step, end.load(simd) * per_step);
        let delta = end.nearest() - start;
        let (early, late) = (early - (start + delta * self.u), late - (start + delta - delta * self.u));
        let (bow, skew) = ((early + late) * self.bow_gain, (early - late) * self.skew_gain);
        let limit = TERM_MAX as f32;
        [start, delta, bow.within(-limit, limit).nearest(), skew.within(-limit, limit).nearest()]
    }
}
