//! Simulates sixteen particles ahead, and keeps every tick of the way.
//!
//! A bare body has a kernel of its own here, whose loop keeps all its state in registers. Any other particle goes
//! through the whole kernel, in `trace_transforms`.

use emberline_codec::SUBTICKS;
use fearless_simd::{f32x16, prelude::*};

use super::bundle_obstacles::BundleSurroundings;
use super::future::{Future, Series, TICKS, Traced, last_tick};
use super::jobs::{Bundle, Columns, SIMD_LANES, SimdLanes, whole};
use super::precision::TRACK_STEPS_MAX;
use super::signal::{Signal, TrackSet};
use super::trace_transforms::{self, StoredTrace};
use crate::math::{Real, V3};
use crate::particles::update::{Body, BodyModule, NoObstacles, Obstacles, Outcome};
use crate::world::Scenery;

/// A bare body's first tracks are the three axes of its position.
const POSITION_TRACKS: usize = 3;
/// A body's state is its position and its velocity.
const BODY_COLUMNS: usize = 6;

impl Future {
    /// Simulates each particle of the bundle through its span.
    #[inline(always)]
    pub(super) fn trace<S: Simd>(
        &mut self,
        simd: S,
        set: &TrackSet,
        scenery: &Scenery,
        bundle: &mut Bundle,
    ) -> Traced<f32x16<S>> {
        self.make_room(set);
        let traced = match set.kernel.bare_body() {
            None => {
                let StoredTrace { alive, bounce, lost } =
                    trace_transforms::trace(simd.level(), set, scenery, bundle, self);
                Traced { alive: alive.load(simd), bounce: bounce.load(simd), lost: lost.load(simd).simd_gt(0.0) }
            }
            Some(module) => {
                // A loop with no call to the collision code keeps the bodies in registers.
                let mut traced = if set.kernel.reads.ground && scenery.has_solids() {
                    let Bundle { sites, span, .. } = *bundle;
                    let around = |tick| BundleSurroundings { scenery, sites: &sites, spans: &span, tick };
                    self.trace_bodies(simd, set, module, around, bundle)
                } else {
                    self.trace_bodies(simd, set, module, |_| NoObstacles, bundle)
                };
                if set.tracks.len() > POSITION_TRACKS {
                    self.derive_from_bodies(simd, set, bundle, &mut traced);
                }
                traced
            }
        };
        if set.tracks.iter().any(|track| track.period.is_some()) {
            self.unwrap_turns(simd, set, bundle);
        }
        traced
    }

    fn make_room(&mut self, set: &TrackSet) {
        for (series, count) in [(&mut self.states, set.kernel.state.len()), (&mut self.tracks, set.tracks.len())] {
            if series.len() < count {
                series.resize(count, [SimdLanes::default(); TICKS]);
            }
        }
    }

    /// Traces particles that are no more than a body, whose state is its six numbers and then its clock.
    // These kernels are large, and each has several callers. Not inlining them keeps the build short.
    #[inline(never)]
    fn trace_bodies<S: Simd, O: Obstacles<f32x16<S>>>(
        &mut self,
        simd: S,
        set: &TrackSet,
        module: &BodyModule,
        around: impl Fn(usize) -> O,
        bundle: &mut Bundle,
    ) -> Traced<f32x16<S>> {
        simd.vectorize(
            #[inline(always)]
            || {
                let span = bundle.span.load(simd);
                let inputs = bundle.inputs.load(simd);
                let forces = module.forces;
                let seconds = set.kernel.modules().tick_seconds;
                let mut body = module.stored(&Columns { simd, columns: &mut bundle.columns });
                let mut clock = module.clock.map_or(span.constant(0.0), |column| bundle.columns[column.0].load(simd));
                let (bodies, clocks) = self.states.split_at_mut(BODY_COLUMNS);
                let mut clocks = clocks.first_mut().filter(|_| module.clock.is_some());
                let mut traced = Traced::new(span);
                let mut ticks = span.constant(0.0);
                for tick in 0..=last_tick(span) {
                    if tick > 0 {
                        let stepped = forces.step(body, &inputs, &around(tick), clock, seconds);
                        body = stepped.body;
                        clock = forces.next_clock(clock);
                        ticks += 1.0;
                        traced.record(ticks, Outcome { dead: stepped.dead, lost: ticks.never(), hit: stepped.hit });
                    }
                    store_body(bodies, tick, body);
                    if let Some(clocks) = &mut clocks {
                        clocks[tick].store(clock);
                    }
                }
                traced.lost = !forces.reaches(load_body(simd, bodies, 1).position);
                traced
            },
        )
    }

    /// Works out a bare body's other tracks, which all follow from its velocity.
    #[inline(never)]
    fn derive_from_bodies<S: Simd>(
        &mut self,
        simd: S,
        set: &TrackSet,
        bundle: &mut Bundle,
        traced: &mut Traced<f32x16<S>>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let row = Columns { simd, columns: &mut bundle.columns };
                for tick in 0..=last_tick(traced.alive) {
                    let elapsed = bundle.elapsed.load(simd) + (tick as u32 * SUBTICKS) as f32;
                    let velocity = load_body(simd, &self.states, tick).velocity;
                    let (clocks, _) = set.kernel.modules().clocks(&row, elapsed);
                    for (series, track) in self.tracks.iter_mut().zip(&set.tracks).skip(POSITION_TRACKS) {
                        series[tick].store(track.signal.of_velocity(velocity, clocks.age));
                    }
                    if tick > 0 {
                        let outcome = Outcome::uneventful(elapsed).or_lost(!set.limits.hold_speed(velocity));
                        traced.record(elapsed.constant(tick as f32), outcome);
                    }
                }
            },
        );
    }

    /// Adds whole periods to each value of a track that has one, so that it runs on smoothly from where its segment
    /// starts.
    #[inline(always)]
    fn unwrap_turns<S: Simd>(&mut self, simd: S, set: &TrackSet, bundle: &Bundle) {
        let is_newborn = bundle.newborn.load(simd).simd_gt(0.0);
        for ((series, track), terms) in self.tracks.iter_mut().zip(&set.tracks).zip(&bundle.terms) {
            let Some(period) = track.period else { continue };
            let mut before = is_newborn.select(f32x16::splat(simd, 0.0), terms[0].load(simd) * track.step);
            for simd_lanes in &mut series[..=last_tick(bundle.span.load(simd))] {
                let value = simd_lanes.load(simd);
                let wrapped = value - (value * (1.0 / period)).nearest() * period;
                let nearest = wrapped + ((before - wrapped) * (1.0 / period)).nearest() * period;
                // At the end of its range, a track jumps back by many periods within one tick.
                before = nearest.abs().simd_lt(TRACK_STEPS_MAX * track.step).select(nearest, wrapped);
                simd_lanes.store(before);
            }
        }
    }

    /// Returns a track's exact values.
    #[inline(always)]
    pub(super) fn track(&self, set: &TrackSet, track: usize) -> &Series {
        match set.tracks[track].signal {
            Signal::Position(axis) if set.kernel.bare_body().is_some() => &self.states[axis],
            _ => &self.tracks[track],
        }
    }

    /// Returns a bit for each particle that its first step leaves exactly as it was, so that every later step will too.
    #[inline(always)]
    pub(super) fn still<S: Simd>(&self, set: &TrackSet, alive: f32x16<S>) -> u64 {
        if !set.kernel.modules().is_ageless() {
            return 0;
        }
        let mut same = alive.simd_gt(0.0);
        for series in &self.states[..set.kernel.state.len()] {
            same &= series[0].load(alive.simd).simd_eq(series[1].load(alive.simd));
        }
        same.to_bitmask()
    }

    /// Gives each particle of the bundle its state at the end of the bundle's span.
    #[inline(always)]
    pub(super) fn keep_ends(&self, set: &TrackSet, bundle: &mut Bundle) {
        let ticks = bundle.span.0.map(|span| (whole(span) as usize).min(TICKS - 1));
        for (column, series) in set.kernel.state.iter().zip(&self.states) {
            let column = &mut bundle.columns[column.0];
            for simd_lane in 0..SIMD_LANES {
                column.0[simd_lane] = series[ticks[simd_lane]].0[simd_lane];
            }
        }
    }
}

#[inline(always)]
fn store_body<S: Simd>(series: &mut [Series], tick: usize, Body { position, velocity }: Body<f32x16<S>>) {
    let numbers = [position.x, position.y, position.z, velocity.x, velocity.y, velocity.z];
    for (series, &number) in series[..BODY_COLUMNS].iter_mut().zip(&numbers) {
        series[tick].store(number);
    }
}

#[inline(always)]
fn load_body<S: Simd>(simd: S, series: &[Series], tick: usize) -> Body<f32x16<S>> {
    let [x, y, z, vx, vy, vz] = &series[..BODY_COLUMNS] else { unreachable!("a body has six numbers") };
    Body {
        position: V3 { x: x[tick].load(simd), y: y[tick].load(simd), z: z[tick].load(simd) },
        velocity: V3 { x: vx[tick].load(simd), y: vy[tick].load(simd), z: vz[tick].load(simd) },
    }
}
