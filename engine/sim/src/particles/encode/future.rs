//! The simulated future of sixteen particles.

use emberline_codec::HORIZON_MAX;
use fearless_simd::{f32x16, prelude::*};

use super::jobs::{SimdLanes, whole};
use crate::math::Real;
use crate::particles::update::Outcome;

/// The length of a series: the start, and each tick after it.
pub(super) const TICKS: usize = HORIZON_MAX as usize + 1;

/// One number of sixteen particles through time.
pub(super) type Series = [SimdLanes; TICKS];

/// The future of the bundle in hand.
#[derive(Debug, Default)]
pub(super) struct Future {
    /// The series of each of the kernel's columns of state.
    pub(super) states: Vec<Series>,
    /// The series of each track, unless the track is simply one of the states.
    pub(super) tracks: Vec<Series>,
    /// The row of a particle that is simulated alone.
    pub(super) row: Vec<f32>,
}

/// What limits each particle's segments, in ticks from the start.
pub(super) struct Traced<R: Real> {
    /// The last tick that it survives, or its span if that is less.
    pub(super) alive: R,
    /// The tick of its first bounce, or more than its span.
    pub(super) bounce: R,
    /// Whether its first step takes it beyond what the stream can carry.
    pub(super) lost: R::Mask,
}

impl<R: Real> Traced<R> {
    #[inline(always)]
    pub(super) fn new(span: R) -> Self {
        Self { alive: span, bounce: span + 2.0, lost: span.never() }
    }

    /// Takes in the step that leads to `tick`.
    #[inline(always)]
    pub(super) fn record(&mut self, tick: R, outcome: Outcome<R>) {
        self.alive = R::choose(outcome.dead, self.alive.least(tick - 1.0), self.alive);
        self.bounce = R::choose(outcome.hit, self.bounce.least(tick), self.bounce);
        self.lost = self.lost | (outcome.lost & tick.below(tick.constant(2.0)));
    }
}

/// Returns the most that any SIMD lane has, as a tick of a series.
#[inline(always)]
pub(super) fn last_tick<S: Simd>(ticks: f32x16<S>) -> usize {
    (whole(ticks.reduce_max()) as usize).min(TICKS - 1)
}
