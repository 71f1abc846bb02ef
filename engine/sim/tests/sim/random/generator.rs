//! The random numbers that a case is made of.

use std::fmt::Write;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// How many effects a case has.
pub const EFFECT_COUNT: usize = 3;

/// The one sequence of random numbers of a case.
pub struct Generator {
    rng: TestRng,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4)) }
    }

    /// Draws a number from `low` up to `high`.
    pub fn within(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.rng.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Draws an index below `count`.
    pub fn index_below(&mut self, count: usize) -> usize {
        self.rng.next_u32() as usize % count
    }

    /// Draws true with a probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.within(0.0, 1.0) < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index_below(choices.len())]
    }

    /// Draws a vector whose parts are each within `reach` of 0.
    pub fn vector(&mut self, reach: f32) -> Vec3 {
        let x = self.within(-reach, reach);
        let y = self.within(-reach, reach);
        let z = self.within(-reach, reach);
        Vec3::new(x, y, z)
    }

    /// Replaces each `<low:high>` with a number between the two.
    pub fn fill(&mut self, template: &str) -> String {
        let mut text = String::new();
        let mut rest = template;
        while let Some((before, after_opening)) = rest.split_once('<') {
            let (range, after) = after_opening.split_once('>').unwrap();
            let (low, high) = range.split_once(':').unwrap();
            let number = self.within(low.parse().unwrap(), high.parse().unwrap());
            write!(text, "{before}{number:.4}").unwrap();
            rest = after;
        }
        text + rest
    }
}
