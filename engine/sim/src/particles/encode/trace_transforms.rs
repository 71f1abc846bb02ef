//! Simulates the whole transforms of a bundle's particles ahead: in vectors, or else one by one.
//!
//! Both run the same kernel, and give the same bits. One by one is quicker for a bundle of very few. It also serves
//! processors with only narrow vectors, since a copy of the kernel for each of those takes minutes to compile.

use emberline_codec::SUBTICKS;
use fearless_simd::{Level, prelude::*};

use super::bundle_obstacles::BundleSurroundings;
use super::future::{Future, Traced, last_tick};
use super::jobs::{Bundle, Columns, SimdLanes, whole};
use super::signal::TrackSet;
use crate::math::Real;
use crate::particles::update::{Environment, Surroundings};
use crate::world::Scenery;

/// A bundle with fewer particles than this is not worth a vector.
const VECTOR_PARTICLES_MIN: usize = 3;

/// A [`Traced`] in plain memory, which any instruction set can load.
#[derive(Default)]
pub(super) struct StoredTrace {
    pub(super) alive: SimdLanes,
    pub(super) bounce: SimdLanes,
    /// 1 for a particle that is lost, and otherwise 0.
    pub(super) lost: SimdLanes,
}

/// Simulates each particle of the bundle through its span, and records its state and tracks at every tick.
#[inline(never)]
pub(super) fn trace(
    simd_level: Level,
    set: &TrackSet,
    scenery: &Scenery,
    bundle: &mut Bundle,
    future: &mut Future,
) -> StoredTrace {
    match simd_level {
        _ if bundle.used < VECTOR_PARTICLES_MIN => trace_each(set, scenery, bundle, future),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(simd) => trace_together(simd, set, scenery, bundle, future),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(simd) => trace_together(simd, set, scenery, bundle, future),
        #[cfg(target_arch = "aarch64")]
        Level::Neon(simd) => trace_together(simd, set, scenery, bundle, future),
        _ => trace_each(set, scenery, bundle, future),
    }
}

fn trace_together<S: Simd>(
    simd: S,
    set: &TrackSet,
    scenery: &Scenery,
    bundle: &mut Bundle,
    future: &mut Future,
) -> StoredTrace {
    simd.vectorize(
        #[inline(always)]
        || {
            let span = bundle.span.load(simd);
            let inputs = bundle.inputs.load(simd);
            let mut row = Columns { simd, columns: &mut bundle.columns };
            let mut traced = Traced::new(span);
            for tick in 0..=last_tick(span) {
                let obstacles = BundleSurroundings { scenery, sites: &bundle.sites, spans: &bundle.span, tick };
                let environment = Environment { inputs: &inputs, obstacles: &obstacles };
                let elapsed = bundle.elapsed.load(simd) + (tick as u32 * SUBTICKS) as f32;
                let now = set.kernel.run(&mut row, elapsed, (tick > 0).then_some(&environment), set.detail);
                for (series, column) in future.states.iter_mut().zip(&set.kernel.state) {
                    series[tick] = row.columns[column.0];
                }
                for (series, track) in future.tracks.iter_mut().zip(&set.tracks) {
                    series[tick].store(track.signal.value(&row, &now.transform, &now.clocks));
                }
                if tick > 0 {
                    traced.record(span.constant(tick as f32), now.outcome.or_lost(!set.limits.hold(&now.transform)));
                }
            }
            let mut simd_lanes = StoredTrace::default();
            simd_lanes.alive.store(traced.alive);
            simd_lanes.bounce.store(traced.bounce);
            simd_lanes.lost.store(traced.lost.select(span.constant(1.0), span.constant(0.0)));
            simd_lanes
        },
    )
}

fn trace_each(set: &TrackSet, scenery: &Scenery, bundle: &Bundle, future: &mut Future) -> StoredTrace {
    let mut simd_lanes = StoredTrace::default();
    let row = &mut future.row;
    for simd_lane in 0..bundle.used {
        row.clear();
        row.extend(bundle.columns[..set.row_width].iter().map(|column| column.0[simd_lane]));
        let inputs = bundle.inputs.simd_lane(simd_lane);
        let environment =
            Environment { inputs: &inputs, obstacles: &Surroundings::new(scenery, bundle.sites[simd_lane]) };
        let mut traced = Traced::new(bundle.span.0[simd_lane]);
        for tick in 0..=whole(bundle.span.0[simd_lane]) as usize {
            let elapsed = bundle.elapsed.0[simd_lane] + (tick as u32 * SUBTICKS) as f32;
            let now = set.kernel.run_scalar(row, elapsed, (tick > 0).then_some(&environment), set.detail);
            for (series, column) in future.states.iter_mut().zip(&set.kernel.state) {
                series[tick].0[simd_lane] = row[column.0];
            }
            for (series, track) in future.tracks.iter_mut().zip(&set.tracks) {
                series[tick].0[simd_lane] = track.signal.value(&row[..], &now.transform, &now.clocks);
            }
            if tick > 0 {
                traced.record(tick as f32, now.outcome.or_lost(!set.limits.hold(&now.transform)));
            }
        }
        simd_lanes.alive.0[simd_lane] = traced.alive;
        simd_lanes.bounce.0[simd_lane] = traced.bounce;
        simd_lanes.lost.0[simd_lane] = traced.lost.into();
    }
    simd_lanes
}
