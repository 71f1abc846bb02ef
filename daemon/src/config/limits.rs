//! The bounds on what peers can make a daemon hold.

use std::num::NonZeroU32;

/// The bounds on what peers can make a daemon hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most connections that may be open. More are refused.
    pub connections_max: usize,
    /// The most connections that may be open from one IPv4 address, or from one IPv6 /64.
    pub address_connections_max: usize,
    /// The most connections that may be open to the HTTP port. Past it, the oldest that has asked nothing is closed, or
    /// else the oldest.
    pub http_connections_max: NonZeroU32,
    /// The time that a peer has for the QUIC handshake, and again for its hello.
    pub handshake_seconds: NonZeroU32,
    /// The size of the largest event that is taken. The protocol allows 3 MiB at most.
    pub event_bytes_max: usize,
    /// The rate of events from one connection. Past it, the game server is slowed.
    pub events_per_second: NonZeroU32,
    /// The rate of messages from one viewer. Past it, the viewer is slowed.
    pub viewer_messages_per_second: NonZeroU32,
    /// The rate at which one viewer opens or restarts views, each of which costs keyframes. Past it, the viewer is
    /// slowed.
    pub view_starts_per_second: NonZeroU32,
    /// The rate at which assets are sent to one viewer.
    pub asset_bytes_per_second: NonZeroU32,
    /// The most views that all viewers together may have open. A viewer that would open another is closed.
    pub views_max: usize,
    /// The most instances in one stage. A spawn past it is refused.
    pub instances_max: usize,
    /// The most instances that may be attached to one owner. Another is refused.
    pub children_max: usize,
    /// The most stages that may be open. A game server that would create another is refused.
    pub stages_max: usize,
    /// The most emitters in one stage. A spawn past it is refused.
    pub emitters_max: usize,
    /// The most particles in one stage. Past it, the stage sheds the emitters of lowest priority.
    pub particles_max: usize,
    /// The most memory that one stage's particles may take. Past it, the stage sheds the emitters of lowest priority.
    pub stage_bytes_max: usize,
    /// The most memory that all stages' particles may take. Past it, the largest stages shed.
    pub daemon_bytes_max: usize,
    /// The most memory that the sim cache may take. Past it, the variants that were played longest ago go.
    pub cache_bytes_max: usize,
    /// A stage sheds while simulating takes more than this percentage of a tick's period. 0 is no limit.
    pub tick_percent_max: u32,
    /// The most bytes of frames that may wait for one view. Past it, the view is resynchronised.
    pub backlog_bytes_max: usize,
    /// A stage with no game server and no viewer closes after this long.
    pub stage_idle_seconds: u32,
    /// The most bytes of one stage's ticks that may wait for the disk. Past it, the recording has a gap.
    pub recorder_bytes_max: usize,
    /// The most bytes of ticks that one stage's delay may hold. Past it, spectators have a gap.
    pub delay_bytes_max: usize,
    /// The most bytes of one stage's ticks that may wait for NATS. Past it, its edges have a gap.
    pub relay_bytes_max: usize,
    /// The most viewers that may play a recording or rewind, each of which holds a copy of its stage. More are closed.
    pub playheads_max: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let simulation = emberline_sim::Options::default();
        let positive = |limit| NonZeroU32::new(limit).expect("it is not 0");
        Self {
            connections_max: 4096,
            address_connections_max: 256,
            // This is half of the 1,024 files that a process may commonly open.
            http_connections_max: positive(512),
            handshake_seconds: positive(5),
            event_bytes_max: emberline_proto::limits::EVENT_BYTES_MAX,
            events_per_second: positive(100_000),
            viewer_messages_per_second: positive(2000),
            view_starts_per_second: positive(60),
            asset_bytes_per_second: positive(32 << 20),
            views_max: 8192,
            instances_max: simulation.instances_max,
            children_max: simulation.children_max,
            stages_max: 256,
            emitters_max: simulation.emitters_max,
            particles_max: simulation.particles_max,
            stage_bytes_max: simulation.bytes_max,
            // With a tick's births and the allocator's waste on top, the process stays under 1.5 GB.
            daemon_bytes_max: 768 << 20,
            cache_bytes_max: emberline_sim::VariantCache::BYTES_MAX_DEFAULT,
            // The rest of the period is for events and viewers.
            tick_percent_max: 75,
            backlog_bytes_max: 8 << 20,
            stage_idle_seconds: 600,
            recorder_bytes_max: 64 << 20,
            delay_bytes_max: 512 << 20,
            relay_bytes_max: 64 << 20,
            playheads_max: 64,
        }
    }
}
