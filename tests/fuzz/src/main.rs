//! Runs the target that `EMBERLINE_FUZZ` names under libFuzzer. `scripts/fuzz` builds and starts it.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use emberline_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(chosen_target);

/// Finds the target that the environment names. If there is none, it prints the names of all, and exits.
fn chosen_target() -> &'static Target {
    let wanted = std::env::var("EMBERLINE_FUZZ").unwrap_or_default();
    if let Some(target) = TARGETS.iter().find(|target| target.name == wanted) {
        return target;
    }
    let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
    println!("{}", names.join(" "));
    // Naming no target is how a script asks for the list, and so is no error.
    std::process::exit(if wanted.is_empty() { 0 } else { 2 })
}

/// Writes the target's seeds into the corpus folder, which is the last argument.
fn write_seeds() {
    let seeds = (TARGET.seeds)();
    let corpus = std::env::args().next_back().unwrap_or_default();
    // The last argument is a file when libFuzzer is to run just that input.
    if !Path::new(&corpus).is_dir() {
        return;
    }
    for (index, seed) in seeds.into_iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{index}"), seed).expect("the corpus is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});
