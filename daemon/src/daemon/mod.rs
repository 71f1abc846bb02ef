//! Starts a daemon, and stops it.

mod memory;
mod recording_setup;
mod refresh;

use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use emberline_effects::Library;
use emberline_transport::{CertificateHash, Url, http_acceptor, server_config};
use quinn::Endpoint;
use tokio::net::TcpListener;

pub use self::recording_setup::keeper;
use crate::auth::{BrowserCertificates, Clock, Identity};
use crate::config::Config;
use crate::error::StartError;
use crate::monitor::{Entrances, Monitor};
use crate::net::{Listener, Sockets};
use crate::state::DaemonState;
use crate::{net, replay};

/// How long a stop waits for the closes of its connections to reach their peers.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

/// A running daemon. Dropping it stops it without waiting.
#[derive(Debug)]
pub struct Daemon {
    endpoint: Endpoint,
    /// The UDP address that was bound, which has a port even if the configuration gave 0.
    address: SocketAddr,
    /// The hash of the self-signed certificate, unless the operator has given another.
    pin: Option<CertificateHash>,
    monitor: Monitor,
    state: Arc<DaemonState>,
    /// The lock on the folder of recordings, which is held for as long as this file is open.
    _recordings_lock: Option<File>,
}

impl Daemon {
    /// Starts listening. This must be called within a tokio runtime.
    pub fn start(config: Config) -> Result<Self, StartError> {
        Self::start_with(config, Box::new(SystemTime::now))
    }

    /// Starts listening, with a clock that dates the certificates of browsers.
    pub(crate) fn start_with(config: Config, clock: Clock) -> Result<Self, StartError> {
        recording_setup::check_paths(&config)?;
        let _recordings_lock = recording_setup::lock_folder(&config)?;

        let browser_certificates = Arc::new(BrowserCertificates::new(clock));
        let identity = Arc::new(Identity::load(&config, browser_certificates.clone())?);
        let pin = identity.pin();

        let unbound = |source| StartError::Listen { address: config.listen, source };
        let unusable = |error| unbound(io::Error::other(error));
        let quic_config = server_config(identity.clone()).map_err(unusable)?;
        let native_tls = http_acceptor(identity.native.clone()).map_err(unusable)?;
        let http_tls = identity.http.clone().map(|certificate| http_acceptor(certificate));
        let http_tls = http_tls.transpose().map_err(unusable)?;
        let Sockets { udp, tcp } = Sockets::bind(config.listen, config.listen_tcp).map_err(unbound)?;
        let endpoint = net::quic_endpoint(udp, &config, quic_config)?;
        let address = endpoint.local_addr().map_err(unbound)?;

        let has_certificate_files = config.certificate.is_some() || config.http_certificate.is_some();
        let has_files_to_refresh = has_certificate_files || config.token_keys.is_some();
        let state = Arc::new(DaemonState::new(config)?);
        let tasks = &state.stages.tasks;
        if has_files_to_refresh {
            tasks.spawn(refresh::refresh_files(identity, state.clone()));
        }
        tasks.spawn(memory::return_freed(state.stages.clone()));

        let listener = Listener::new(state.clone());
        tasks.spawn(listener.clone().accept_quic(endpoint.clone()));
        match tcp.map(|bound| bound.and_then(TcpListener::from_std)) {
            Some(Ok(tcp)) => _ = tasks.spawn(listener.clone().accept_websockets(tcp, native_tls)),
            // A web server may have TCP port 443 where the daemon has the UDP one, which is no reason not to serve.
            Some(Err(error)) => {
                tracing::warn!("cannot listen on {address} (TCP), so native clients will need UDP: {error}");
            }
            None => {}
        }
        let monitor = Monitor::new(state.clone(), address, Entrances { browser_certificates, http_tls, listener });
        Ok(Self { endpoint, address, pin, monitor, state, _recordings_lock })
    }

    /// The URL of the default stage, at the advertised address. It pins a self-signed certificate.
    ///
    /// For a daemon on every address that advertises no host, it says `localhost`.
    pub fn url(&self) -> Url {
        let advertised = &self.state.config().advertised;
        let ip = self.address.ip();
        let own_host = if ip.is_unspecified() { "localhost".into() } else { ip.to_string() };
        Url {
            host: advertised.host.clone().unwrap_or(own_host),
            port: advertised.port.map_or(self.address.port(), Into::into),
            stage: Url::DEFAULT_STAGE.into(),
            pin: self.pin,
            token: String::new(),
            transport: None,
        }
    }

    /// The URL of one of the daemon's [`Config::replays`] that is a file.
    pub fn replay_url(&self, file: &Path) -> Url {
        Url { stage: replay::files::name_of(file), ..self.url() }
    }

    /// Replaces the library, from each stage's next tick.
    ///
    /// Playing instances finish as they were, but for endless ones whose textures or models alone differ, which take
    /// the new ones. Up to 256 MiB of the assets that the new library lacks are still served, for whatever still shows
    /// them.
    pub fn set_library(&self, library: Arc<Library>) {
        self.state.stages.library.send_modify(|revision| revision.replace(library));
    }

    /// A handle through which operators read the daemon's counters, and act on it.
    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// Becomes unready, so that a load balancer sends no more peers, and goes on serving.
    pub fn drain(&self) {
        self.state.draining.cancel();
    }

    /// Ends every stage, says goodbye to every peer, and waits for the daemon's tasks.
    pub async fn stop(self) {
        self.state.stages.stop().await;
        _ = tokio::time::timeout(CLOSE_TIMEOUT, self.endpoint.wait_idle()).await;
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.state.stages.stopping.cancel();
    }
}
