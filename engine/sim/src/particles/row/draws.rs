//! The random numbers that a particle draws at birth, each into a column of its row.

use emberline_codec::Interval;

use super::buffer::{Attributes, Column};
use super::number::{Drivers, Number};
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
pub(crate) enum Entropy {
    /// The particle's next.
    Own,
    /// The particle's, under a key. Draws with the same key get the same number.
    Keyed(u64),
    /// The emitter's at one parent, under a key, so that all siblings get the same number.
    Siblings(u64),
}

/// How one column is drawn.
#[derive(Debug)]
pub(crate) enum Draw {
    /// A value of the `birth` table.
    Value(Number),
    /// The same, but one that can only be negative is reversed for half the particles, so that smoke churns.
    Spin(Number),
    /// The floor of a value.
    Whole(Number),
    /// Uniform over a range, plus an earlier draw, and then kept within `limits`.
    Uniform { range: [f32; 2], entropy: Entropy, plus: Operand, limits: Interval },
}

/// What the draws of one birth depend on.
pub(crate) struct Chance<'a> {
    pub(crate) random: Random,
    pub(crate) particle_seed: u64,
    pub(crate) emitter_seed: u64,
    pub(crate) drivers: Drivers<'a>,
}

impl Draw {
    #[inline(always)]
    pub(crate) fn draw(&self, row: &[f32], chance: &mut Chance<'_>) -> f32 {
        let Chance { random, drivers, .. } = chance;
        match self {
            Self::Value(number) => number.draw(*drivers, random),
            Self::Whole(number) => number.draw(*drivers, random) as u32 as f32,
            Self::Spin(number) => {
                let rate = number.draw(*drivers, random);
                let is_reversed = number.bounds()[1] <= 0.0 && rate < 0.0 && random.unit() < 0.5;
                if is_reversed { -rate } else { rate }
            }
            Self::Uniform { range: [low, high], entropy, plus, limits } => {
                let unit = match *entropy {
                    Entropy::Own => random.unit(),
                    Entropy::Keyed(key) => Random::new(derive_seed(!chance.particle_seed, key)).unit(),
                    Entropy::Siblings(key) => Random::new(derive_seed(!chance.emitter_seed, key)).unit(),
                };
                (low + (high - low) * unit + plus.value(row)).clamp(limits.low, limits.high)
            }
        }
    }
}
