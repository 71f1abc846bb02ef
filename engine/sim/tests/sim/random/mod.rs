//! Random effects that use every feature of the format, and random histories of events for them.
//!
//! A case is a function of its seed and of the order of its random draws. So a change to that order gives other cases,
//! which the thresholds in `invariants.rs` were not chosen for.

mod effects;
mod features;
mod generator;
mod history;

use std::sync::Arc;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::Event;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::features::{ANIMATED, FORCES, GENERAL, HEADS, OUTLINES};
use self::generator::{EFFECT_COUNT, Generator};

/// Runs the same cases every time. `PROPTEST_CASES` asks for more, and a failure prints the seed of its [`Case`].
pub fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |more| more.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        // A smaller seed is no simpler a case.
        max_shrink_iters: 0,
        ..Default::default()
    }
}

/// A library of random effects named `0`, `1` and `2`, and what a game does with them.
pub struct Case {
    pub library: Arc<Library>,
    /// The events before each tick. Some are refused, since they name instances that have ended.
    pub history: Vec<Vec<Event>>,
}

impl Case {
    pub fn new(seed: u64, ticks: usize) -> Self {
        let mut generator = Generator::new(seed);
        let mut library = Library::default();
        for number in 0..EFFECT_COUNT {
            let text = generator.effect();
            // A test's output shows only when it fails.
            println!("# effect {number}\n{text}");
            let effect = Effect::from_toml(&number.to_string(), &text);
            library.insert(effect.unwrap_or_else(|error| panic!("{error}\n{text}")));
        }
        Self { library: Arc::new(library), history: generator.history(ticks) }
    }
}

/// Returns each line that the cases' emitters are made of, with its numbers filled in.
pub fn every_feature() -> Vec<String> {
    let mut generator = Generator::new(0);
    let features = [GENERAL, FORCES, HEADS, OUTLINES, ANIMATED].into_iter().flatten();
    features.flat_map(|feature| feature.lines).map(|line| generator.fill(line)).collect()
}
