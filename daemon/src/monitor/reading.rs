//! Reads a daemon's settings, counters and tables.

use std::net::SocketAddr;
use std::sync::Arc;

use emberline_transport::websocket::ByteStream;
use emberline_transport::{CertificateHash, TlsAcceptor};

use super::entrances::Entrances;
use super::recordings::{self, RecordingFile};
use crate::auth::{Denied, Grant, Role};
use crate::config::{Limits, RelayRole};
use crate::net::HttpPeer;
use crate::state::DaemonState;
use crate::telemetry::{Sample, StageDetail, Status, ViewerList, ViolationStatus};

/// Reads a daemon's counters, and acts on it for its operators.
#[derive(Clone, Debug)]
pub struct Monitor {
    pub(super) state: Arc<DaemonState>,
    address: SocketAddr,
    entrances: Entrances,
}

impl Monitor {
    pub(crate) fn new(state: Arc<DaemonState>, address: SocketAddr, entrances: Entrances) -> Self {
        Self { state, address, entrances }
    }

    /// The UDP address that the daemon listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The host that browsers must dial in place of the page's own, if there is one.
    pub fn advertised_host(&self) -> Option<&str> {
        self.state.config().advertised.host.as_deref()
    }

    /// The UDP port that peers must dial.
    pub fn advertised_port(&self) -> u16 {
        self.state.config().advertised.port.map_or(self.address.port(), Into::into)
    }

    /// The hashes that a page is to trust. A browser's certificate is one of these for at least five more days, unless
    /// the daemon restarts.
    pub fn browser_certificates(&self) -> std::io::Result<[CertificateHash; 2]> {
        self.entrances.browser_certificates.hashes()
    }

    /// What makes the HTTP port's side of TLS, if the daemon has a certificate for that.
    pub fn http_tls(&self) -> Option<&TlsAcceptor> {
        self.entrances.http_tls.as_ref()
    }

    /// Serves a WebSocket that the HTTP server is about to grant, as it would any other connection. `upgrade` gives the
    /// stream once the answer has gone. The error is the name of the limit that turns the peer away.
    pub fn serve_websocket<S: ByteStream>(
        &self,
        peer: HttpPeer,
        upgrade: impl Future<Output = std::io::Result<S>> + Send + 'static,
    ) -> Result<(), &'static str> {
        self.entrances.listener.accept_upgrade(peer, upgrade)
    }

    /// The bounds on what peers can make the daemon hold.
    pub fn limits(&self) -> &Limits {
        self.state.limits()
    }

    /// Counts a peer's reaching a limit that is kept outside the daemon, under the limit's name.
    pub fn count_limit(&self, limit: &'static str) {
        self.state.totals.count_limit(limit);
    }

    /// Whether the daemon asks for tokens.
    pub fn needs_tokens(&self) -> bool {
        self.state.config().token_keys.is_some()
    }

    /// What a token allows, if that includes `role`; on `stage`, if one is given. A denial is counted.
    pub fn authorise(&self, token: &str, role: Role, stage: Option<&str>) -> Result<Grant, Denied> {
        let outcome = self.state.access.check(token).and_then(|grant| {
            grant.allows(role, stage)?;
            Ok(grant)
        });
        if outcome.is_err() {
            self.state.totals.lock().denied += 1;
        }
        outcome
    }

    /// Why new peers should be sent elsewhere, if they should.
    pub fn unready_cause(&self) -> Option<&'static str> {
        if self.state.draining.is_cancelled() {
            return Some("stopping");
        }
        // An origin still serves its own peers without NATS, but an edge has nothing to show.
        let relay = self.state.relay.as_ref()?;
        (relay.role == RelayRole::Edge && !relay.is_connected()).then_some("cannot reach NATS")
    }

    /// Whether new peers should be sent here.
    pub fn is_ready(&self) -> bool {
        self.unready_cause().is_none()
    }

    /// The names of what is wrong with the daemon as a whole, such as `keys-unreadable`.
    pub fn troubles(&self) -> Vec<&'static str> {
        self.state.totals.lock().troubles.clone()
    }

    /// A copy of the counters of the daemon and of all its stages.
    pub fn status(&self) -> Status {
        let state = &self.state;
        let totals = state.totals.lock().clone();
        Status {
            version: env!("CARGO_PKG_VERSION"),
            ready: self.is_ready(),
            viewers: state.viewers.count(),
            playheads: state.limits().playheads_max.saturating_sub(state.playhead_permits.available_permits()),
            particle_bytes: state.stages.capacity.bytes(),
            cache_bytes: state.stages.cache.bytes(),
            particle_bytes_max: state.limits().daemon_bytes_max,
            relay: state.relay.as_ref().map(|relay| relay.status()),
            stages: state.stages.registry.all().iter().map(|stage| stage.status()).collect(),
            ..totals
        }
    }

    /// All that is known of a stage, or `None` if none of this name is open.
    pub fn stage(&self, name: &str) -> Option<StageDetail> {
        let stage = self.state.stages.registry.find(name)?;
        let status = stage.status();
        let mut detail = stage.telemetry().detail(status);
        recordings::name_recordings(&stage, &mut detail.violations);
        Some(detail)
    }

    /// The last two minutes of each stage that `covers` takes, by its name, with the oldest sample first.
    pub fn history(&self, covers: impl Fn(&str) -> bool) -> Vec<(String, Vec<Sample>)> {
        let stages = self.state.stages.registry.all().into_iter().filter(|stage| covers(&stage.name));
        stages.map(|stage| (stage.name.clone(), stage.telemetry().history.samples())).collect()
    }

    /// Up to `limit` violations of the stages that `covers` takes, the most recently reported first.
    pub fn violations(&self, covers: impl Fn(&str) -> bool, limit: usize) -> Vec<ViolationStatus> {
        let mut violations = Vec::new();
        for stage in self.state.stages.registry.all().iter().filter(|stage| covers(&stage.name)) {
            let mut of_stage = stage.telemetry().violations();
            recordings::name_recordings(stage, &mut of_stage);
            violations.append(&mut of_stage);
        }
        violations.sort_by(|first, second| first.seconds_ago.total_cmp(&second.seconds_ago));
        violations.truncate(limit);
        violations
    }

    /// The first `limit` viewers that `is_wanted` takes, given each one's id, stage and address.
    pub fn viewers(&self, is_wanted: impl Fn(u64, &str, SocketAddr) -> bool, limit: usize) -> ViewerList {
        self.state.viewers.list(is_wanted, limit)
    }

    /// The names of the effects that a spawn can give.
    pub fn effects(&self) -> Vec<String> {
        let library = self.state.stages.library.borrow().library.clone();
        library.names().map(Into::into).collect()
    }

    /// All the recordings that the daemon serves, newest first. This reads the disk.
    pub fn recordings(&self) -> Vec<RecordingFile> {
        recordings::list(self.state.config().recording_paths())
    }
}
