//! What the benchmarks measure with.

pub(crate) mod live_daemon;
mod statistics;

use std::time::Instant;

pub(crate) use self::statistics::{median, percentile};

/// Every result is the median of at least this many rounds.
pub(crate) const ROUNDS: usize = 5;

pub(crate) fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub(crate) fn microseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

/// The resident memory of this process. It is only known on Linux.
pub(crate) fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kibibytes: u64 = field.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}
