//! How a daemon is set up.

mod advertised;
mod limits;
mod relay;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use emberline_effects::Library;
use emberline_proto::TickRate;
use emberline_recording::Destination;

pub use self::advertised::Advertised;
pub use self::limits::Limits;
pub use self::relay::{RelayRole, RelaySettings};

/// After a stage's name, this names that stage as spectators see it: [`Config::delay_seconds`] late.
pub const DELAYED_SUFFIX: &str = ".delayed";
/// A name that ends with this is a recording's, among [`Config::replays`].
pub const RECORDING_SUFFIX: &str = ".mcap";

/// How far back viewers may go by default: ten minutes.
const DEFAULT_REWIND_SECONDS: u32 = 10 * 60;

/// How a daemon is set up.
#[derive(Clone, Debug)]
pub struct Config {
    /// The UDP address to listen on. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// Whether native clients that cannot use UDP are taken on the TCP port of the same number, by WebSocket.
    pub listen_tcp: bool,
    /// The address by which peers reach the UDP port, if they do not reach it directly.
    pub advertised: Advertised,
    /// The folder that keeps the certificate, so that URLs outlive a restart. `None` makes one for this run alone.
    pub state_dir: Option<PathBuf>,
    /// The PEM files of a certificate chain and of its key, in place of the self-signed certificate. They are reloaded
    /// when they change.
    pub certificate: Option<[PathBuf; 2]>,
    /// The PEM files, likewise, with which the HTTP port serves TLS. Without them it is plain text.
    pub http_certificate: Option<[PathBuf; 2]>,
    /// The file of [`Keys`](crate::Keys), which is made if need be and reloaded when it changes. With `None`, the
    /// daemon asks for no tokens.
    pub token_keys: Option<PathBuf>,
    /// The effects that events can name.
    pub library: Arc<Library>,
    /// The tick rate of every stage.
    pub rate: TickRate,
    /// The random seed of every stage.
    pub seed: u64,
    /// The number of variants that an effect's spawns take in turn, unless its file has its own. With 0, every instance
    /// is simulated afresh and nothing is cached.
    pub variants: u32,
    /// The number of threads that busy stages divide among them. 0 is one for each core.
    pub threads: usize,
    /// The bounds on what peers can make the daemon hold.
    pub limits: Limits,
    /// Where and when stages are recorded, if they can be.
    pub recording: Option<Recording>,
    /// The recordings, and folders of them, that viewers can play. Each is served under its file's name.
    pub replays: Vec<PathBuf>,
    /// Each stage is also served this many seconds later, under a name of its own. With 0, none is.
    pub delay_seconds: f64,
    /// The daemon's part among several, and how it reaches NATS.
    pub relay: RelaySettings,
}

/// Where and when stages are recorded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// The folder or the file to record to. A single file takes only the default stage.
    pub destination: Destination,
    /// Whether each stage is recorded from its first tick. Otherwise a game server or an operator starts a recording.
    pub automatic: bool,
    /// How far back the viewers of a stage that is being recorded may go.
    pub rewind_seconds: u32,
}

impl Recording {
    /// Records each stage at once, and lets viewers rewind ten minutes.
    pub fn new(destination: Destination) -> Self {
        Self { destination, automatic: true, rewind_seconds: DEFAULT_REWIND_SECONDS }
    }
}

impl Config {
    /// The default of [`Config::variants`]. With eight, a repeat is hard to spot, and a match sends few first plays.
    pub const VARIANTS_DEFAULT: u32 = 8;

    /// Sets up a daemon on a free loopback port that keeps nothing on disk.
    pub fn new(library: Arc<Library>) -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            listen_tcp: true,
            advertised: Advertised::default(),
            state_dir: None,
            certificate: None,
            http_certificate: None,
            token_keys: None,
            library,
            rate: TickRate::default(),
            seed: 0,
            variants: Self::VARIANTS_DEFAULT,
            threads: 0,
            limits: Limits::default(),
            recording: None,
            replays: Vec::new(),
            delay_seconds: 0.0,
            relay: RelaySettings::default(),
        }
    }

    /// The folder or the file that stages are recorded to, if there is one.
    pub(crate) fn recording_destination(&self) -> Option<&Destination> {
        self.recording.as_ref().map(|recording| &recording.destination)
    }

    /// The files and folders in which viewers find recordings: the replays, and what the daemon records itself.
    pub(crate) fn recording_paths(&self) -> Vec<PathBuf> {
        let mut paths = self.replays.clone();
        let own = match self.recording_destination() {
            Some(Destination::Folder(folder)) => &folder.path,
            Some(Destination::File(path)) => path,
            None => return paths,
        };
        // Opening a pipe would take what its reader is waiting for.
        if own.is_dir() || own.is_file() {
            paths.push(own.clone());
        }
        paths
    }
}
