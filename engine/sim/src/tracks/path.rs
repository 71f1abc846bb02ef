//! Steps sixteen particles ahead, and keeps every tick of the way.

use emberline_codec::{HORIZON_MAX, SUBTICKS};
use fearless_simd::{f32x16, prelude::*};

use super::jobs::{BODY, Batch, GHOST, LANES, Row, STATE_MAX, body_numbers, load_body, stepped_len, whole};
use super::lanes::LaneSurroundings;
use crate::math::{Real, V3};
use crate::particles::{Body, ClosedForm, Ghost, Obstacles, RAMPS, TERMS};
use crate::program::{Node, TRACKS_MAX, Track};
use crate::world::Scenery;

/// The start and each tick after it.
const TICKS: usize = HORIZON_MAX as usize + 1;

/// One number of sixteen particles through time.
pub(super) type Series = [Row; TICKS];

/// The future of the batch in hand.
#[derive(Debug)]
pub(crate) struct Path {
    state: [Series; STATE_MAX],
    /// Tracks that are not simply a number of the state.
    derived: [Series; TRACKS_MAX],
}

impl Path {
    pub(crate) fn new() -> Box<Self> {
        Box::new(Self { state: [[Row::default(); TICKS]; STATE_MAX], derived: [[Row::default(); TICKS]; TRACKS_MAX] })
    }
}

/// What limits each particle's segments, in ticks from the start.
pub(super) struct Traced<S: Simd> {
    /// The last tick that it survives, or its span if that is less.
    pub(super) alive: f32x16<S>,
    /// The tick of its first bounce, or more than its span.
    pub(super) bounce: f32x16<S>,
}

impl Path {
    /// Steps each particle of the batch through its span.
    #[inline(always)]
    pub(super) fn trace<S: Simd>(&mut self, simd: S, node: &Node, scenery: &Scenery, batch: &mut Batch) -> Traced<S> {
        // Unused lanes hold old particles, which must not lengthen the loop.
        batch.span.0[batch.used..].fill(0.0);
        let span = batch.span.load(simd);
        let ticks = (whole(span.reduce_max()) as usize).min(TICKS - 1);
        if let Some(formula) = &node.formula {
            return self.trace_formula(node, formula, batch, span, ticks);
        }
        if !node.ancestors.is_empty() {
            self.trace_ghosts(simd, node, scenery, batch, ticks);
        }
        // A loop with no call to the collision code keeps the bodies in registers.
        if node.motion.reads_ground() && scenery.has_solids() {
            let around = |tick: usize| LaneSurroundings { scenery, sites: &batch.sites, spans: &batch.span, tick };
            self.trace_bodies(simd, node, around, batch, ticks)
        } else {
            self.trace_bodies(simd, node, |_| (), batch, ticks)
        }
    }

    // These kernels are large, and each has several callers. Not inlining them keeps the build short.
    #[inline(never)]
    fn trace_bodies<S: Simd, O: Obstacles<f32x16<S>>>(
        &mut self,
        simd: S,
        node: &Node,
        around: impl Fn(usize) -> O,
        batch: &Batch,
        ticks: usize,
    ) -> Traced<S> {
        simd.vectorize(
            #[inline(always)]
            || {
                let (span, inputs, motion) = (batch.span.load(simd), batch.inputs(simd), node.motion);
                let (mut body, mut clock) = (load_body(simd, &batch.state), batch.clocks[0].load(simd));
                let mut traced = Traced { alive: span, bounce: span + 2.0 };
                let mut before = span.constant(0.0);
                self.store_body(0, 0, body);
                for tick in 1..=ticks {
                    let stepped = motion.step(body, &inputs, &around(tick), clock, node.tick_seconds);
                    (body, clock) = (stepped.body, motion.next_clock(clock));
                    self.store_body(0, tick, body);
                    traced.alive = stepped.dead.select(traced.alive.min(before), traced.alive);
                    before += 1.0;
                    traced.bounce = stepped.hit.select(traced.bounce.min(before), traced.bounce);
                }

                traced
            },
        )
    }

    #[inline(never)]
    fn trace_ghosts<S: Simd>(&mut self, simd: S, node: &Node, scenery: &Scenery, batch: &Batch, ticks: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                let inputs = batch.inputs(simd);
                let around = |tick: usize| LaneSurroundings { scenery, sites: &batch.sites, spans: &batch.span, tick };
                for (at, motion) in node.ancestors.iter().enumerate() {
                    let first = BODY + at * GHOST;
                    let body = load_body(simd, &batch.state[first..]);
                    let mut ghost = Ghost { body, ticks_left: batch.state[first + BODY].load(simd) };
                    let mut clock = batch.clocks[1 + at].load(simd);
                    for tick in 0..=ticks {
                        self.store_body(first, tick, ghost.body);
                        self.state[first + BODY][tick].store(ghost.ticks_left);
                        (ghost, clock) = (
                            motion.step_ghost(ghost, &inputs, &around(tick + 1), clock, node.tick_seconds),
                            motion.next_clock(clock),
                        );
                    }
                }
            },
        )
    }

    #[inline(never)]
    fn trace_formula<S: Simd>(
        &mut self,
        node: &Node,
        formula: &ClosedForm,
        batch: &Batch,
        span: f32x16<S>,
        ticks: usize,
    ) -> Traced<S> {
        span.simd.vectorize(
            #[inline(always)]
            || {
                let (mut terms, mut alive) = ([span; TERMS], span);
                for (term, row) in terms.iter_mut().zip(&batch.state[BODY..]) {
                    *term = row.load(span.simd);
                }
                for tick in 0..=ticks {
                    let body = formula.body(&terms, batch.age.load(span.simd) + (tick as u32 * SUBTICKS) as f32);
                    self.store_body(0, tick, body);
                    alive = node.motion.reaches(body.position).select(alive, alive.min(tick.saturating_sub(1) as f32));
                }
                Traced { alive, bounce: span + 2.0 }
            },
        )
    }

    #[inline(always)]
    fn store_body<S: Simd>(&mut self, first: usize, tick: usize, body: Body<f32x16<S>>) {
        let numbers = body_numbers(body);
        for (series, &number) in self.state[first..first + BODY].iter_mut().zip(&numbers) {
            series[tick].store(number);
        }
    }

    #[inline(always)]
    fn body<S: Simd>(&self, simd: S, first: usize, tick: usize) -> Body<f32x16<S>> {
        let [x, y, z, vx, vy, vz] = &self.state[first..first + BODY] else { unreachable!("a body has six numbers") };
        Body {
            position: V3 { x: x[tick].load(simd), y: y[tick].load(simd), z: z[tick].load(simd) },
            velocity: V3 { x: vx[tick].load(simd), y: vy[tick].load(simd), z: vz[tick].load(simd) },
        }
    }

    /// Works out, through each particle's `span`, the tracks that [`Path::track`] cannot read from the state.
    #[inline(always)]
    pub(super) fn derive<S: Simd>(&mut self, node: &Node, tracks: &[Track], batch: &Batch, span: f32x16<S>) {
        let first = Self::first_derived(node);
        if first == tracks.len() {
            return;
        }
        let (simd, subticks) = (span.simd, batch.age.load(span.simd));
        for tick in 0..=(whole(span.reduce_max()) as usize).min(TICKS - 1) {
            let mut body = self.body(simd, 0, tick);
            for at in 0..node.ancestors.len() {
                body = body.carried_by(self.body(simd, BODY + at * GHOST, tick));
            }
            let age = (subticks + (tick as u32 * SUBTICKS) as f32) * (node.tick_seconds / SUBTICKS as f32);
            for (track, series) in tracks.iter().zip(&mut self.derived).skip(first) {
                series[tick].store(track.value(
                    body,
                    age,
                    #[inline(always)]
                    |nth| batch.state[BODY + RAMPS + nth].load(simd),
                ));
            }
        }
    }

    #[inline(always)]
    fn first_derived(node: &Node) -> usize {
        if node.ancestors.is_empty() { 3 } else { 0 }
    }

    /// A track's exact values.
    #[inline(always)]
    pub(super) fn track(&self, node: &Node, track: usize) -> &Series {
        if track < Self::first_derived(node) { &self.state[track] } else { &self.derived[track] }
    }

    /// A bit for each particle that its first step leaves exactly as it was, so that every later step will too.
    #[inline(always)]
    pub(super) fn still<S: Simd>(&self, node: &Node, alive: f32x16<S>) -> u64 {
        if node.motion.is_timed()
            || !node.ancestors.is_empty()
            || node.formula.as_ref().is_some_and(|formula| !formula.is_still())
        {
            return 0;
        }
        let mut same = alive.simd_gt(0.0);
        for series in &self.state[..BODY] {
            same &= series[0].load(alive.simd).simd_eq(series[1].load(alive.simd));
        }
        same.to_bitmask()
    }

    /// Replaces each particle's state in the batch with its state at the end of the batch's span.
    #[inline(always)]
    pub(super) fn keep_ends(&self, node: &Node, batch: &mut Batch) {
        let ticks = batch.span.0.map(|span| (whole(span) as usize).min(TICKS - 1));
        for (row, series) in batch.state.iter_mut().zip(&self.state).take(stepped_len(node)) {
            for lane in 0..LANES {
                row.0[lane] = series[ticks[lane]].0[lane];
            }
        }
    }
}

/// A segment in sixteen lanes, as a polynomial in the ticks since its start.
pub(super) struct Cubic<S: Simd>([f32x16<S>; 4]);

impl<S: Simd> Cubic<S> {
    /// From start, delta, bow and skew in steps of `step`, over a span of `1 / per_tick`.
    #[inline(always)]
    pub(super) fn new([start, delta, bow, skew]: [f32x16<S>; 4], step: f32, per_tick: f32x16<S>) -> Self {
        let (bow, skew) = (bow * 4.0, skew * emberline_codec::SKEW_GAIN as f32);
        let linear = per_tick * step;
        let square = linear * per_tick;
        Self([
            start * step,
            (delta + bow + skew) * linear,
            (bow + skew * 3.0) * square * -1.0,
            skew * 2.0 * square * per_tick,
        ])
    }

    /// The furthest that it is from `series` in the `span` ticks after its own tick `from`, where the series starts.
    #[inline(always)]
    pub(super) fn worst_miss(&self, series: &Series, from: f32x16<S>, span: f32x16<S>, longest: usize) -> f32x16<S> {
        let [constant, linear, square, cube] = self.0;
        let (mut tick, last, mut worst) = (from, from + span, span.constant(0.0));
        for row in &series[1..=longest.min(TICKS - 1)] {
            tick += 1.0;
            let miss = ((cube * tick + square) * tick + linear) * tick + (constant - row.load(span.simd));
            // Within a span every value is finite, so the processor's own maximum is exact.
            worst = tick.simd_le(last).select(worst.max(miss.abs()), worst);
        }
        worst
    }
}
