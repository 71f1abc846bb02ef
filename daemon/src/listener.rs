//! Starts a daemon, accepts its connections, and stops it.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use emberline_recording::{Destination, Folder};
use emberline_transport::{CertificateHash, Url};
use quinn::Endpoint;

use crate::admission::{Admission, Verdict};
use crate::identity::Identity;

use crate::rotation::{Clock, Rotation};
use crate::stages::Stages;
use crate::{Config, Monitor, connection};

/// How long a stop waits for closes to reach peers.
const LINGER: Duration = Duration::from_millis(500);
/// How often the files of keys and certificates are read. Reading needs no watcher, and follows a secret's swapped links.
const REFRESH_PERIOD: Duration = Duration::from_secs(1);

/// Why a daemon could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The certificate could not be read or made.
    #[error("cannot use the certificate file {}", path.display())]
    Identity {
        /// Where it is kept.
        path: PathBuf,
        /// What happened.
        source: io::Error,
    },
    /// The relay's settings are wrong.
    #[error("cannot use the relay: {0}")]
    Relay(String),
    /// A file of keys could not be read or made.
    #[error("cannot use the keys in {}", path.display())]
    Keys {
        /// Where they are kept.
        path: PathBuf,
        /// What happened.
        source: io::Error,
    },
    /// The UDP address could not be bound.
    #[error("cannot listen on {address} (UDP)")]
    Listen {
        /// What was asked for.
        address: SocketAddr,
        /// What happened.
        source: io::Error,
    },
    /// A folder or file for recordings cannot be used.
    #[error("cannot use {} for recordings", path.display())]
    Recordings {
        /// What was asked for.
        path: PathBuf,
        /// What happened.
        source: io::Error,
    },
}

/// A running daemon. Dropping it stops it without waiting.
#[derive(Debug)]
pub struct Daemon {
    endpoint: Endpoint,
    address: SocketAddr,
    pin: Option<CertificateHash>,
    browsers: Arc<Rotation>,
    stages: Arc<Stages>,
    _keeper_lock: Option<std::fs::File>,
}

impl Daemon {
    /// Starts listening. It must be called within a tokio runtime.
    pub fn start(config: Config) -> Result<Self, StartError> {
        Self::start_with(config, Box::new(std::time::SystemTime::now))
    }

    /// `clock` dates the certificates of browsers.
    pub(crate) fn start_with(config: Config, clock: Clock) -> Result<Self, StartError> {
        check_recordings(&config)?;
        let _keeper_lock = lock_recordings(&config)?;
        let browsers = Arc::new(Rotation::new(clock));
        let identity = Arc::new(Identity::load(&config, browsers.clone())?);
        let unbound = |source| StartError::Listen { address: config.listen, source };
        let quic =
            emberline_transport::server_config(identity.clone()).map_err(|error| unbound(io::Error::other(error)))?;
        let endpoint = crate::resets::bind(&config, quic)?;
        let address = endpoint.local_addr().map_err(unbound)?;
        let stages = Arc::new(Stages::new(config)?);
        let pin = identity.pin();
        if stages.config.certificate.is_some() || stages.config.token_keys.is_some() {
            stages.tasks.spawn(refresh(identity, stages.clone()));
        }
        stages.tasks.spawn(crate::memory::return_freed(stages.clone()));
        stages.tasks.spawn(accept(endpoint.clone(), stages.clone()));
        Ok(Self { endpoint, address, pin, browsers, stages, _keeper_lock })
    }

    /// The URL of the default stage, at the advertised address. It pins a self-signed certificate.
    ///
    /// For a daemon on every address that advertises no host, it says `localhost`.
    pub fn url(&self) -> Url {
        let advertised = &self.stages.config.advertised;
        let ip = self.address.ip();
        let own_host = if ip.is_unspecified() { "localhost".into() } else { ip.to_string() };
        Url {
            host: advertised.host.clone().unwrap_or(own_host),
            port: advertised.port.map_or(self.address.port(), Into::into),
            stage: Url::DEFAULT_STAGE.into(),
            pin: self.pin,
            token: String::new(),
        }
    }

    /// The URL of one of its [`Config::replays`] that is a file.
    pub fn replay_url(&self, file: &std::path::Path) -> Url {
        Url { stage: crate::replay::name_of(file), ..self.url() }
    }

    /// Replaces the library, from each stage's next tick. Playing instances finish as they were, but for endless ones whose
    /// textures or models alone differ, which take the new ones. Up to 256 MiB of the assets that it lacks are still served, for whatever still shows them.
    pub fn set_library(&self, library: Arc<emberline_effects::Library>) {
        self.stages.edition.send_modify(|edition| edition.replace(library));
    }

    /// Reads its counters.
    pub fn monitor(&self) -> Monitor {
        Monitor::new(self.stages.clone(), self.address, self.browsers.clone())
    }

    /// Turns unready, so that a load balancer sends no more peers, and goes on serving.
    pub fn drain(&self) {
        self.stages.draining.cancel();
    }

    /// Ends every stage, says goodbye to every peer, and waits for its tasks.
    pub async fn stop(self) {
        self.stages.stopping.cancel();
        self.stages.tasks.close();
        self.stages.tasks.wait().await;
        let _ = tokio::time::timeout(LINGER, self.endpoint.wait_idle()).await;
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stages.stopping.cancel();
    }
}

/// A path that will not do is better found now than at a stage's first tick.
fn check_recordings(config: &Config) -> Result<(), StartError> {
    let unusable = |path: &PathBuf| {
        let path = path.clone();
        move |source| StartError::Recordings { path, source }
    };
    match config.recording.as_ref().map(|recording| &recording.destination) {
        Some(Destination::Folder(Folder { path, .. })) => {
            std::fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)).map(drop).map_err(unusable(path))
        }
        // Opening a pipe would wait for its reader.
        Some(Destination::File(path)) if path.metadata().map_or(true, |found| found.is_file() || found.is_dir()) => {
            std::fs::File::options().append(true).create(true).open(path).map(drop).map_err(unusable(path))
        }
        _ => Ok(()),
    }?;
    // Only now, since a replay may be of the folder that was just made.
    config.replays.iter().try_for_each(|path| path.metadata().map(drop).map_err(unusable(path)))
}

fn lock_recordings(config: &Config) -> Result<Option<std::fs::File>, StartError> {
    let destination = config.recording.as_ref().map(|recording| &recording.destination);
    let (Some(state_dir), Some(Destination::Folder(folder))) = (&config.state_dir, destination) else {
        return Ok(None);
    };
    let locked = crate::identity::lock_keeper(state_dir, &folder.path);
    locked.map(Some).map_err(|source| StartError::Recordings { path: folder.path.clone(), source })
}

async fn refresh(identity: Arc<Identity>, stages: Arc<Stages>) {
    let mut told = Vec::new();
    while stages.stopping.run_until_cancelled(tokio::time::sleep(REFRESH_PERIOD)).await.is_some() {
        let (identity, shared) = (identity.clone(), stages.clone());
        let read = tokio::task::spawn_blocking(move || [identity.refresh(), shared.access.refresh()]).await;
        let Ok(read) = read else { continue };
        let troubles = ["certificate-unreadable", "keys-unreadable"].into_iter().zip(&read);
        *crate::lock(&stages.totals.troubles) =
            troubles.filter(|(_, read)| read.is_err()).map(|(name, _)| name).collect();
        let describe = |error: StartError| format!("{error}: {}", std::error::Error::source(&error).unwrap_or(&error));
        let faults: Vec<_> = read.into_iter().filter_map(Result::err).map(describe).collect();
        faults
            .iter()
            .filter(|fault| !told.contains(*fault))
            .for_each(|fault| tracing::warn!("{fault}; the last good one stays in use"));
        told = faults;
    }
}

async fn accept(endpoint: Endpoint, stages: Arc<Stages>) {
    let admission = Admission::default();
    while let Some(Some(incoming)) = stages.stopping.run_until_cancelled(endpoint.accept()).await {
        let mut place = match admission.judge(
            incoming.remote_address().ip(),
            incoming.remote_address_validated(),
            &stages.config.limits,
        ) {
            Verdict::Admit(place) => place,
            Verdict::Prove => {
                // One whose address is not proven may always be retried.
                _ = incoming.retry();
                continue;
            }
            Verdict::Refuse(limit) => {
                stages.totals.connections_refused.fetch_add(1, Relaxed);
                stages.totals.count_limit(limit);
                incoming.refuse();
                continue;
            }
        };
        let served = stages.clone();
        stages.tasks.spawn(async move {
            served.totals.connections.fetch_add(1, Relaxed);
            connection::serve(incoming, &mut place, &served).await;
            drop(place);
            served.totals.connections.fetch_sub(1, Relaxed);
        });
    }
}
