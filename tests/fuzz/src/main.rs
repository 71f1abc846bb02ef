//! Runs the target that `EMBERLINE_FUZZ` names under libFuzzer. `scripts/fuzz` builds and starts it.
#![no_main]

use std::sync::LazyLock;

use emberline_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let wanted = std::env::var("EMBERLINE_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == wanted).unwrap_or_else(|| {
        println!("{}", TARGETS.iter().map(|target| target.name).collect::<Vec<_>>().join(" "));
        std::process::exit(if wanted.is_empty() { 0 } else { 2 })
    })
});

/// The corpus is the last argument.
fn plant_seeds() {
    let (seeds, corpus) = ((TARGET.seeds)(), std::env::args().next_back().unwrap_or_default());
    for (nth, seed) in seeds.into_iter().enumerate().filter(|_| std::path::Path::new(&corpus).is_dir()) {
        std::fs::write(format!("{corpus}/seed-{nth}"), seed).expect("the corpus is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});
