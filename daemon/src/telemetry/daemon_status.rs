//! The counters of a whole daemon.

use std::collections::BTreeMap;

use emberline_counters::CounterSet;
use serde::Serialize;

use super::histogram::Histogram;
use super::relay_status::RelayLink;
use super::stage_status::StageStatus;

/// A daemon at one moment. Its totals count from its start.
#[derive(Clone, Debug, Default, Serialize, CounterSet)]
pub struct Status {
    /// The version of the program.
    pub version: &'static str,
    /// Whether new peers should be sent to this daemon.
    #[gauge]
    pub ready: bool,
    /// The names of what is wrong with the daemon as a whole. Each stage has its own troubles too.
    pub troubles: Vec<&'static str>,

    /// The number of open connections.
    #[gauge]
    pub connections: u64,
    /// The number of connections that were refused for a limit, a protocol version or a missing recording.
    #[counter]
    pub connections_refused: u64,
    /// The number of connections that browsers opened in advance and left unused, which is no fault.
    #[counter]
    pub connections_unused: u64,
    /// The number of connections that were closed for breaking the protocol.
    #[counter]
    pub protocol_errors: u64,
    /// The number of connections and requests that were denied for their tokens.
    #[counter]
    pub denied: u64,
    /// The number of connected viewers.
    #[gauge]
    pub viewers: usize,
    /// The number of viewers that are playing a recording or have rewound.
    #[gauge]
    pub playheads: usize,
    /// The memory that the particles of all stages are accounted at.
    #[gauge(metric = "daemon_particle_bytes")]
    pub particle_bytes: usize,
    /// The most memory that the particles of all stages may take.
    #[gauge(metric = "daemon_budget_bytes")]
    pub particle_bytes_max: usize,

    /// The memory that the variants in the sim cache are accounted at.
    #[gauge]
    pub cache_bytes: usize,
    /// The number of times that peers were slowed or turned away, by the name of the limit that they reached.
    pub limits_reached: BTreeMap<&'static str, u64>,
    /// The round-trip time of each viewer, sampled once a second.
    #[serde(skip)]
    pub round_trips: Histogram,
    /// The daemon's link to NATS, or `None` for a daemon alone.
    pub relay: Option<RelayLink>,
    /// The open stages, in order of name.
    pub stages: Vec<StageStatus>,
}
