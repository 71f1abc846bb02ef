//! How a daemon is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_recording::Destination;

/// After a stage's name, it names that stage as spectators see it: [`Config::delay_seconds`] late.
pub const DELAYED_SUFFIX: &str = ".delayed";
/// A name that ends with it is a recording's, among [`Config::replays`].
pub const RECORDING_SUFFIX: &str = ".mcap";

/// How a daemon is set up.
#[derive(Clone, Debug)]
pub struct Config {
    /// The UDP address. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// How peers reach that address, if not directly.
    pub advertised: crate::Advertised,
    /// Where the certificate is kept, so that URLs outlive a restart. `None` makes one for this run alone.
    pub state_dir: Option<PathBuf>,
    /// PEM files of a certificate chain and its key, in place of the self-signed one. They are reloaded when they change.
    pub certificate: Option<[PathBuf; 2]>,
    /// The file of [`crate::Keys`], which is made if need be and reloaded when it changes. `None` asks for no tokens.
    pub token_keys: Option<PathBuf>,
    /// The effects that events can name.
    pub library: Arc<Library>,
    /// Of every stage.
    pub rate: TickRate,
    /// Of every stage.
    pub seed: u64,
    /// The threads that busy stages divide among them; 0 is one for each core.
    pub threads: usize,
    /// The bounds on what peers can make it hold.
    pub limits: Limits,
    /// Where and when stages are recorded.
    pub recording: Option<Recording>,
    /// Recordings, and folders of them, that viewers can play. Each is served under its file's name.
    pub replays: Vec<PathBuf>,
    /// Each stage is also served this much later, under a name of its own; 0 for not at all.
    pub delay_seconds: f64,
    /// Its part among several daemons.
    pub relay: crate::RelaySettings,
}

/// Where and when stages are recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// A single file takes only the default stage.
    pub destination: Destination,
    /// Each stage is recorded from its first tick. Otherwise a game server or an operator starts it.
    pub automatic: bool,
    /// How far back the viewers of a stage that is being recorded may go.
    pub rewind_seconds: u32,
}

impl Recording {
    /// Records at once, and lets viewers rewind ten minutes.
    pub fn new(destination: Destination) -> Self {
        Self { destination, automatic: true, rewind_seconds: 600 }
    }
}

impl Config {
    /// A daemon on a free loopback port that keeps nothing on disk.
    pub fn new(library: Arc<Library>) -> Self {
        let (listen, rate, limits) = ((Ipv4Addr::LOCALHOST, 0).into(), TickRate::default(), Limits::default());
        Self {
            listen,
            advertised: Default::default(),
            state_dir: None,
            certificate: None,
            token_keys: None,
            library,
            rate,
            seed: 0,
            threads: 0,
            limits,
            recording: None,
            replays: Vec::new(),
            delay_seconds: 0.0,
            relay: Default::default(),
        }
    }

    /// Where viewers find recordings: among its replays, and those that it makes.
    pub(crate) fn shelves(&self) -> Vec<PathBuf> {
        let made = self.recording.iter().map(|recording| match &recording.destination {
            Destination::Folder(folder) => folder.path.clone(),
            Destination::File(path) => path.clone(),
        });
        // Opening a pipe would take what its reader is waiting for.
        self.replays.iter().cloned().chain(made.filter(|path| path.is_dir() || path.is_file())).collect()
    }
}

/// The bounds on what peers can make a daemon hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Open connections. More are refused.
    pub connections_max: usize,
    /// Those from one IPv4 address, or one IPv6 /64.
    pub address_connections_max: usize,
    /// Open connections to the HTTP port. Past it, the oldest that has asked nothing is closed, or else the oldest.
    pub http_connections_max: NonZeroU32,
    /// For the QUIC handshake, and again for the hello.
    pub handshake_seconds: NonZeroU32,
    /// A larger event is refused. The protocol allows 3 MiB at most.
    pub event_bytes_max: usize,
    /// From one connection. Past it, the game server is slowed.
    pub events_per_second: NonZeroU32,
    /// From one viewer. Past it, the viewer is slowed.
    pub viewer_messages_per_second: NonZeroU32,
    /// Views that one viewer opens or restarts, each of which costs keyframes. Past it, the viewer is slowed.
    pub view_starts_per_second: NonZeroU32,
    /// To one viewer.
    pub asset_bytes_per_second: NonZeroU32,
    /// Open views of all viewers. A viewer that would open another is closed.
    pub views_max: usize,
    /// Instances in one stage. A spawn past it is refused.
    pub instances_max: usize,
    /// Instances attached to one owner. Another is refused.
    pub children_max: usize,
    /// Open stages. A game server that would create another is refused.
    pub stages_max: usize,
    /// Emitters in one stage. A spawn past it is refused.
    pub emitters_max: usize,
    /// Past this many particles, a stage sheds the emitters of lowest priority.
    pub particles_max: usize,
    /// Likewise past this much memory of its particles.
    pub stage_bytes_max: usize,
    /// The memory of all stages' particles. Past it, the largest stages shed.
    pub daemon_bytes_max: usize,
    /// A stage sheds while simulating takes more than this share of a tick's period. 0 is no limit.
    pub tick_percent_max: u32,
    /// Frames that wait for one view. Past it, the view is resynchronised.
    pub backlog_bytes_max: usize,
    /// A stage with no game server and no viewer closes after this long.
    pub stage_idle_seconds: u32,
    /// Ticks that wait for one stage's disk. Past it, the recording has a gap.
    pub recorder_bytes_max: usize,
    /// Ticks that one stage's delay holds. Past it, spectators have a gap.
    pub delay_bytes_max: usize,
    /// Ticks of one stage that wait for NATS. Past it, its edges have a gap.
    pub relay_bytes_max: usize,
    /// Viewers that play a recording or rewind, each of which holds a copy of its stage. More are closed.
    pub playheads_max: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let emberline_sim::Options { emitters_max, particles_max, bytes_max, instances_max, children_max, .. } =
            emberline_sim::Options::default();
        let positive = |limit| NonZeroU32::new(limit).expect("it is not 0");
        Self {
            connections_max: 4096,
            address_connections_max: 256,
            // Half of the 1,024 files that a process may commonly open.
            http_connections_max: positive(512),
            handshake_seconds: positive(5),
            event_bytes_max: emberline_proto::limits::EVENT_BYTES_MAX,
            events_per_second: positive(100_000),
            viewer_messages_per_second: positive(2000),
            view_starts_per_second: positive(60),
            asset_bytes_per_second: positive(32 << 20),
            views_max: 8192,
            instances_max,
            children_max,
            stages_max: 256,
            emitters_max,
            particles_max,
            stage_bytes_max: bytes_max,
            // With a tick's births and the allocator's waste on top, the process stays under 1.5 GB.
            daemon_bytes_max: 768 << 20,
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
