//! What a caller asks of one step of a particle, and what comes of it.

use crate::math::Real;

/// Which parts of a transform to work out, beside its position and velocity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub(crate) axes: bool,
    pub(crate) color: bool,
}

impl Detail {
    pub(crate) const ALL: Self = Self { axes: true, color: true };
}

/// Which step a particle takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    /// The step from its birth to the end of that tick, this many seconds later.
    Birth(f32),
    /// The step through a whole tick.
    Tick,
}

/// What happened to a particle in a step.
#[derive(Clone, Copy)]
pub(crate) struct Outcome<R: Real> {
    /// Whether it died of its motion.
    pub(crate) dead: R::Mask,
    /// Whether the cause was that it passed what the stream can carry.
    pub(crate) lost: R::Mask,
    /// Whether it hit something, and is not just resting on it.
    pub(crate) hit: R::Mask,
}

impl<R: Real> Outcome<R> {
    #[inline(always)]
    pub(crate) fn uneventful(like: R) -> Self {
        Self { dead: like.never(), lost: like.never(), hit: like.never() }
    }

    /// Makes the outcome fatal where the particle has passed what the stream can carry.
    #[inline(always)]
    pub(crate) fn or_lost(self, is_lost: R::Mask) -> Self {
        Self { dead: self.dead | is_lost, lost: self.lost | is_lost, ..self }
    }
}
