//! The random numbers that a particle draws at birth, each into a column of its row.

use emberline_codec::Interval;

use super::number::{Drivers, Number};
use super::table::{Attributes, Column};
use crate::math::{Random, Real, derive_seed};

/// A number that is the same for every particle, or that each has drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Constant(f32),
    Drawn(Column),
}

impl Operand {
    #[inline(always)]
    pub(crate) fn value<R: Real>(self, row: &(impl Attributes<R> + ?Sized)) -> R {
        match self {
            Self::Constant(value) => row.constant(value),
            Self::Drawn(column) => row.number(column),
        }
    }
}

/// Whose random number a draw takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RandomSource {
    /// The particle's next random number.
    Own,
    /// The particle's number under a key. Draws with the same key get the same number.
    Keyed(u64),
    /// The number of the emitter at one parent under a key, so that all siblings get the same.
    Siblings(u64),
}

/// How one column is drawn.
#[derive(Debug)]
pub(crate) enum Draw {
    /// A value of the `birth` table.
    Value(Number),
    /// A rate of spin. One that can only be negative is reversed for half the particles, so that smoke churns.
    Spin(Number),
    /// The floor of a value.
    Whole(Number),
    /// The particle's life in seconds, without its lingering.
    Life,
    /// The product of two earlier draws, since a term of a channel has only one column.
    Product([Column; 2]),
    /// Uniform over a range, plus an earlier draw, and then kept within `limits`.
    Uniform { range: [f32; 2], random_source: RandomSource, plus: Operand, limits: Interval },
}

/// What the draws of one birth depend on.
pub(crate) struct BirthRandomness<'a> {
    /// The particle's own sequence of random numbers.
    pub(crate) random: Random,
    pub(crate) particle_seed: u64,
    /// The seed of its emitter, which all its siblings share.
    pub(crate) emitter_seed: u64,
    pub(crate) drivers: Drivers<'a>,
    /// The particle's life in seconds, once that has been drawn.
    pub(crate) life_seconds: f32,
}

impl Draw {
    #[inline(always)]
    pub(crate) fn draw(&self, row: &[f32], randomness: &mut BirthRandomness<'_>) -> f32 {
        let BirthRandomness { random, drivers, .. } = randomness;
        match self {
            Self::Value(number) => number.draw(*drivers, random),
            Self::Whole(number) => number.draw(*drivers, random) as u32 as f32,
            Self::Spin(number) => {
                let rate = number.draw(*drivers, random);
                let is_reversed = number.bounds()[1] <= 0.0 && rate < 0.0 && random.unit() < 0.5;
                if is_reversed { -rate } else { rate }
            }
            Self::Life => randomness.life_seconds,
            Self::Product([first, second]) => row[first.0] * row[second.0],
            Self::Uniform { range: [low, high], random_source, plus, limits } => {
                let unit = match *random_source {
                    RandomSource::Own => random.unit(),
                    // The complement keeps keyed numbers apart from the seeds of children.
                    RandomSource::Keyed(key) => Random::new(derive_seed(!randomness.particle_seed, key)).unit(),
                    RandomSource::Siblings(key) => Random::new(derive_seed(!randomness.emitter_seed, key)).unit(),
                };
                (low + (high - low) * unit + plus.value(row)).clamp(limits.low, limits.high)
            }
        }
    }
}
