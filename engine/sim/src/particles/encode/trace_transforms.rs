//! Simulates the whole frames of a bundle's particles ahead: in vectors, or else one by one.
//!
//! Both run the same kernel, and give the same bits. One by one is quicker for a bundle of very few. It also serves
//! processors with only narrow vectors, since a copy of the kernel for each of those takes minutes to compile.

use emberline_codec::SUBTICKS;
use fearless_simd::{Level, prelude::*};

use super::future::{Future, Traced, last_tick};
use super::jobs::{Bundle, Columns, Lanes, whole};
use super::lanes::LaneSurroundings;
use super::signal::TrackSet;
use crate::math::Real;
use crate::particles::update::{Environment, Surroundings};
use crate::world::Scenery;

/// A bundle with fewer particles than this is not worth a vector.
const VECTOR_LANES_MIN: usize = 3;

/// [`Traced`] for any instruction set.
#[derive(Default)]
pub(super) struct TracedLanes {
    pub(super) alive: Lanes,
    pub(super) bounce: Lanes,
    /// 1 for true.
    pub(super) lost: Lanes,
}

#[inline(never)]
pub(super) fn trace(
    level: Level,
    set: &TrackSet,
    scenery: &Scenery,
    bundle: &mut Bundle,
    future: &mut Future,
) -> TracedLanes {
    match level {
        _ if bundle.used < VECTOR_LANES_MIN => trace_each(set, scenery, bundle, future),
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
) -> TracedLanes {
    simd.vectorize(
        #[inline(always)]
        || {
            let span = bundle.span.load(simd);
            let inputs = bundle.inputs.load(simd);
            let mut row = Columns { simd, columns: &mut bundle.columns };
            let mut traced = Traced::new(span);
            for tick in 0..=last_tick(span) {
                let obstacles = LaneSurroundings { scenery, sites: &bundle.sites, spans: &bundle.span, tick };
                let environment = Environment { inputs: &inputs, obstacles: &obstacles };
                let elapsed = bundle.elapsed.load(simd) + (tick as u32 * SUBTICKS) as f32;
                let now = set.kernel.run(&mut row, elapsed, (tick > 0).then_some(&environment), set.detail);
                for (series, column) in future.states.iter_mut().zip(&set.kernel.state) {
                    series[tick] = row.columns[column.0];
                }
                for (series, track) in future.tracks.iter_mut().zip(&set.tracks) {
                    series[tick].store(track.signal.value(&row, &now.frame, &now.clocks));
                }
                if tick > 0 {
                    traced.record(span.constant(tick as f32), now.outcome.or_lost(!set.limits.hold(&now.frame)));
                }
            }
            let mut lanes = TracedLanes::default();
            lanes.alive.store(traced.alive);
            lanes.bounce.store(traced.bounce);
            lanes.lost.store(traced.lost.select(span.constant(1.0), span.constant(0.0)));
            lanes
        },
    )
}

fn trace_each(set: &TrackSet, scenery: &Scenery, bundle: &Bundle, future: &mut Future) -> TracedLanes {
    let mut lanes = TracedLanes::default();
    let row = &mut future.row;
    for lane in 0..bundle.used {
        row.clear();
        row.extend(bundle.columns[..set.row_width].iter().map(|column| column.0[lane]));
        let inputs = bundle.inputs.lane(lane);
        let environment =
            Environment { inputs: &inputs, obstacles: &Surroundings { scenery, site: bundle.sites[lane] } };
        let mut traced = Traced::new(bundle.span.0[lane]);
        for tick in 0..=whole(bundle.span.0[lane]) as usize {
            let elapsed = bundle.elapsed.0[lane] + (tick as u32 * SUBTICKS) as f32;
            let now = set.kernel.run_scalar(row, elapsed, (tick > 0).then_some(&environment), set.detail);
            for (series, column) in future.states.iter_mut().zip(&set.kernel.state) {
                series[tick].0[lane] = row[column.0];
            }
            for (series, track) in future.tracks.iter_mut().zip(&set.tracks) {
                series[tick].0[lane] = track.signal.value(&row[..], &now.frame, &now.clocks);
            }
            if tick > 0 {
                traced.record(tick as f32, now.outcome.or_lost(!set.limits.hold(&now.frame)));
            }
        }
        lanes.alive.0[lane] = traced.alive;
        lanes.bounce.0[lane] = traced.bounce;
        lanes.lost.0[lane] = traced.lost.into();
    }
    lanes
}
