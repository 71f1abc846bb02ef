//! Emberline's benchmarks. Each runs the product's own code, checks its result, and runs its baselines in the same
//! run. `docs/benchmarks.md` has the method and the current figures.

mod baseline;
mod breakdown;
pub mod crowd;
pub mod dashboard;
pub mod fanout;
#[cfg(feature = "render")]
pub mod inputs;
pub mod library;
mod live;
pub mod pack;
pub mod record;
#[cfg(feature = "render")]
pub mod render;
pub mod scaling;
mod scene;
pub mod sdk;
pub mod sim;
mod statistics;
pub mod wire;

pub use scene::{Scene, Script};

/// A benchmark that could not run, or whose result was wrong.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// Every figure is the median of this many rounds.
const ROUNDS: usize = 5;
