//! What a stage holds, and what it has had to drop.

use emberline_counters::{Accumulate, CounterSet};
use serde::Serialize;

/// What a stage holds after a tick, and its running totals.
///
/// The daemon publishes each field as its attributes declare, in the JSON API, the metrics and `docs/counters.md`. To
/// add a counter, declare it here and add to it where the thing happens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, CounterSet, Accumulate)]
pub struct Counters {
    /// The number of instances that are playing.
    #[gauge]
    pub instances: usize,
    /// The number of sources, which are the drawables of all instances.
    #[gauge]
    pub sources: usize,
    /// The number of live particles, drawn or not.
    #[gauge]
    pub particles: usize,
    /// The memory that the stage's particles are accounted at, which is what its budget counts.
    #[gauge]
    #[serde(rename = "particle_bytes")]
    pub bytes: usize,
    /// The number of plays of variants that are running. Each stands for some emitters of one instance.
    #[gauge]
    pub plays: usize,
    /// The number of plays whose variant was in the sim cache when they began.
    #[counter]
    pub variant_hits: u64,
    /// The number of plays whose variant had to be made.
    #[counter]
    pub variant_misses: u64,
    /// The bytes of blocks that plays have taken from the sim cache, and that were not simulated or encoded again.
    #[counter]
    pub variant_bytes_saved: u64,
    /// The number of cached emitters that had to go on live, since the world or their instance changed.
    #[counter]
    pub emitters_resumed: u64,
    /// The number of births that were dropped because their emitter was at its `max_live`.
    #[counter]
    pub births_over_cap: u64,
    /// The number of births that were dropped because their tick had no memory left for them.
    #[counter]
    pub births_over_budget: u64,
    /// The number of particles that were freed when their emitters were shed.
    #[counter]
    pub particles_shed: u64,
    /// The number of particles that were removed for flying further, or growing larger, than the stream can follow
    /// within its tolerance.
    #[counter]
    #[serde(rename = "particles_out_of_reach")]
    pub out_of_reach: u64,
    /// The number of footprints and rings of foam that were removed early to make room for new ones.
    #[counter]
    pub marks_evicted: u64,
    /// The number of lines that sight has been worked out along. A standing line counts in every tick.
    #[counter]
    pub sight_lines: u64,
    /// The number of particles' hits that no game server was told of, since their tick had 1,024 already.
    #[counter]
    pub hits_dropped: u64,
    /// The number of faults that raise a notice, such as a script's fault or a limit reached, repeats included.
    #[counter]
    #[serde(rename = "faults")]
    pub notices: u64,

    // The rest are for benchmarks and tests. A published name must last, so these are not published.
    /// The number of particles that were spawned.
    #[counter(no_metric)]
    #[serde(skip)]
    pub births: u64,
    /// The number of track segments that were written.
    #[counter(no_metric)]
    #[serde(skip)]
    pub segments: u64,
    /// The number of track segments that were replaced because an event changed their future.
    #[counter(no_metric)]
    #[serde(skip)]
    pub segments_cut: u64,
    /// The size of all the blocks that were encoded, in bytes.
    #[counter(no_metric)]
    #[serde(skip)]
    pub block_bytes: u64,
    /// The number of times that a footprint or foam was clipped to what it lies on.
    #[counter(no_metric)]
    #[serde(skip)]
    pub projections: u64,
}
