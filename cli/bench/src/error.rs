//! How a benchmark fails.

/// A benchmark that could not run, or whose result was wrong.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The error of a match that is over too soon to be measured.
pub(crate) const NO_PARTICLES: &str =
    "nothing plays where the benchmark measures: a match needs particles from 3 s to 13 s after its first event";
