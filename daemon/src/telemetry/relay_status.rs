//! The counters of a relay.

use emberline_counters::CounterSet;
use serde::Serialize;

use crate::config::RelayRole;

/// A daemon's link to NATS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, CounterSet)]
pub struct RelayLink {
    /// The daemon's part in the relay, which is never [`RelayRole::Off`].
    pub role: RelayRole,
    /// Whether the daemon is connected to NATS.
    #[gauge]
    pub connected: bool,
    /// The number of messages that could not be published, and of errors that NATS reported.
    #[counter]
    pub errors: u64,
}

/// One stage's traffic through NATS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, CounterSet)]
pub struct RelayStatus {
    /// On an origin, whether an edge wants the stage; on an edge, whether the stage is up to date.
    #[gauge]
    pub flowing: bool,
    /// The number of bytes that an origin has published for the stage, or that an edge has received.
    #[counter]
    pub bytes: u64,
    /// The number of keyframes of the whole stage that an origin has published, or that an edge has taken.
    #[counter]
    pub keyframes: u64,
    /// The number of times that an edge has lost track of the stage.
    #[counter]
    pub gaps: u64,
    /// The number of chunks that an edge has received from another origin with a stage of the same name.
    #[counter(no_metric)]
    pub conflicts: u64,
    /// On an edge, the age of the latest tick by the two machines' clocks, which grows while no tick comes.
    #[gauge]
    pub lag_seconds: f64,
}
