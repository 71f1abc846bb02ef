//! Turns particles' futures into segments.
//!
//! Looking ahead is only an encoding. A particle keeps its exact state at the end of its segments, and is stepped
//! from there by the same function as the reference, so the results are equal however the segments fall.
//!
//! A tick of one node gathers the due and newborn particles of many pools into [`Jobs`], runs [`fit`] over them
//! sixteen at a time, and has each [`TrackedPool`] write its own to its block.

mod disturbance;
mod fit;
mod jobs;
mod lanes;
mod path;
mod pool;
mod sampled;

pub(crate) use fit::fit;
pub(crate) use jobs::Jobs;
pub(crate) use path::Path;
pub(crate) use pool::{Scratch, TrackedPool};
pub(crate) use sampled::{Gauge, Samples};
