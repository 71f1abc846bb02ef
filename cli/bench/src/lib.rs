//! Emberline's benchmarks. `docs/benchmarks.md` has the method and the current results.
//!
//! # How it works
//! Each benchmark runs the product's own code, checks its result, and runs its baselines in the same run. It has a
//! function `run`, which returns a `Report` that prints as text or as JSON.
//!
//! Most play a [`Script`]: a library with the events of each tick, made from a [`Scene`] or from a match. They warm up,
//! measure some rounds, and report the median, so that one slow spell of the machine does not count:
//!
//! ```text
//! | warm-up, 3 s | round 1 | round 2 | round 3 | round 4 | round 5 |
//!                  14.1 ns   13.9 ns   21.7 ns   14.0 ns   14.2 ns     reported: 14.1 ns
//! ```
//!
//! `benchmarks` has one module for each. They use `measuring`, which has the statistics, the clocks and a live daemon,
//! and `scenes`, which has what is played.

mod benchmarks;
mod error;
mod measuring;
mod scenes;

pub use self::benchmarks::{crowd, dashboard, fanout, pack, record, scaling, scan, sdk, sight, sim, wire};
#[cfg(feature = "render")]
pub use self::benchmarks::{inputs, render};
pub use self::error::Error;
pub use self::scenes::{Scene, Script, TimedEvent};
