//! How a daemon is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use emberline_effects::Library;
use emberline_proto::TickRate;

/// How a daemon is set up.
#[derive(Clone, Debug)]
pub struct Config {
    /// The UDP address. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// Where the certificate is kept, so that URLs outlive a restart. `None` makes one for this run alone.
    pub state_dir: Option<PathBuf>,
    /// The effects that events can name.
    pub library: Arc<Library>,
    /// Of every stage.
    pub rate: TickRate,
    /// Of every stage.
    pub seed: u64,
    /// The threads that stages share for large ticks; 0 is one for each core.
    pub threads: usize,
    /// The bounds on what peers can make it hold.
    pub limits: Limits,
}

impl Config {
    /// A daemon on a free loopback port that keeps nothing on disk.
    pub fn new(library: Arc<Library>) -> Self {
        let (listen, rate, limits) = ((Ipv4Addr::LOCALHOST, 0).into(), TickRate::default(), Limits::default());
        Self { listen, state_dir: None, library, rate, seed: 0, threads: 0, limits }
    }
}

/// The bounds on what peers can make a daemon hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Open connections. More are refused.
    pub connections_max: usize,
    /// Open stages. A game server that would create another is refused.
    pub stages_max: usize,
    /// Emitters in one stage. A spawn past it is refused.
    pub emitters_max: usize,
    /// Spawns are refused while a stage holds this many particles.
    pub particles_max: usize,
    /// Frames that wait for one view. Past it, the view is resynchronised.
    pub backlog_bytes_max: usize,
    /// A stage with no game server and no viewer closes after this long.
    pub stage_idle_seconds: u32,
}

impl Default for Limits {
    fn default() -> Self {
        let emberline_sim::Options { emitters_max, particles_max, .. } = emberline_sim::Options::default();
        Self {
            connections_max: 4096,
            stages_max: 256,
            emitters_max,
            particles_max,
            backlog_bytes_max: 8 << 20,
            stage_idle_seconds: 600,
        }
    }
}
