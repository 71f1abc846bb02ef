//! What operators can read of a daemon, and do to it. Reading copies what stages have posted, so it waits for no tick.

mod board;
mod history;
mod journal;
mod operations;
mod recordings;
mod status;
mod totals;
mod viewers;

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use emberline_recording::Progress;

pub(crate) use self::board::Board;
pub use self::history::{Health, Histogram, Sample};
pub use self::journal::EventRow;
pub(crate) use self::journal::Journal;
pub use self::operations::{OperationError, TestEffect};
pub use self::recordings::RecordingFile;
pub use self::status::{EffectCost, LaneStatus, StageDetail, StageStatus, Status, ViolationStatus};
pub(crate) use self::totals::Totals;
pub(crate) use self::viewers::{Seat, Viewers};
pub use self::viewers::{ViewStatus, ViewerList, ViewerNotice, ViewerStatus};
use crate::rotation::Rotation;
use crate::stage::StageHandle;
use crate::stages::Stages;
use crate::{Denied, Grant, Role, lock};

/// A peer's text, within a bound.
fn cut(mut text: String, bytes_max: usize) -> String {
    text.truncate(text.floor_char_boundary(bytes_max));
    text.shrink_to_fit();
    text
}

/// Reads a daemon's counters, and acts on it for its operators.
#[derive(Clone, Debug)]
pub struct Monitor {
    stages: Arc<Stages>,
    address: SocketAddr,
    browsers: Arc<Rotation>,
}

fn status_of(stage: &StageHandle) -> StageStatus {
    let recorded = if stage.is_delayed() { Progress::default() } else { stage.recorder_status.progress() };
    lock(&stage.board).status(recorded)
}

impl Monitor {
    pub(crate) fn new(stages: Arc<Stages>, address: SocketAddr, browsers: Arc<Rotation>) -> Self {
        Self { stages, address, browsers }
    }

    /// The UDP address that the daemon listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The host that browsers must dial in place of the page's own, if there is one.
    pub fn advertised_host(&self) -> Option<&str> {
        self.stages.config.advertised.host.as_deref()
    }

    /// The UDP port that peers must dial.
    pub fn advertised_port(&self) -> u16 {
        self.stages.config.advertised.port.map_or(self.address.port(), Into::into)
    }

    /// A browser's certificate is one of these for at least five more days, unless the daemon restarts.
    pub fn browser_certificates(&self) -> std::io::Result<[emberline_transport::CertificateHash; 2]> {
        self.browsers.hashes()
    }

    /// The daemon's limits.
    pub fn limits(&self) -> &crate::Limits {
        &self.stages.config.limits
    }

    /// Counts a peer's reaching a limit that is kept outside the daemon, under the limit's name.
    pub fn count_limit(&self, limit: &'static str) {
        self.stages.totals.count_limit(limit);
    }

    /// Whether the daemon asks for tokens.
    pub fn needs_tokens(&self) -> bool {
        self.stages.config.token_keys.is_some()
    }

    /// What a token allows, if that includes `role`; on `stage`, if one is given. A denial is counted.
    pub fn authorise(&self, token: &str, role: Role, stage: Option<&str>) -> Result<Grant, Denied> {
        let checked = self.stages.access.check(token).and_then(|grant| grant.allows(role, stage).map(|()| grant));
        checked.inspect_err(|_| _ = self.stages.totals.denied.fetch_add(1, Relaxed))
    }

    /// Why new peers should be sent elsewhere, if they should.
    pub fn unready_cause(&self) -> Option<&'static str> {
        // An origin still serves its own peers without NATS, but an edge has nothing to show.
        let is_cut_off = self.stages.relay_as(crate::RelayRole::Edge).is_some_and(|relay| !relay.link().connected);
        if self.stages.draining.is_cancelled() { Some("stopping") } else { is_cut_off.then_some("cannot reach NATS") }
    }

    /// Whether new peers should be sent here.
    pub fn is_ready(&self) -> bool {
        self.unready_cause().is_none()
    }

    /// What is wrong with the daemon as a whole, such as `keys-unreadable`.
    pub fn troubles(&self) -> Vec<&'static str> {
        lock(&self.stages.totals.troubles).clone()
    }

    /// A copy of all counters.
    pub fn status(&self) -> Status {
        let Stages { totals, config, playheads, viewers, .. } = &*self.stages;
        let limits_reached = lock(&totals.limits_reached).clone();
        let round_trips = *lock(&totals.round_trips);
        Status {
            version: env!("CARGO_PKG_VERSION"),
            ready: self.is_ready(),
            troubles: self.troubles(),
            connections: totals.connections.load(Relaxed),
            connections_refused: totals.connections_refused.load(Relaxed),
            connections_unused: totals.connections_unused.load(Relaxed),
            protocol_errors: totals.protocol_errors.load(Relaxed),
            denied: totals.denied.load(Relaxed),
            limits_reached,
            viewers: viewers.len(),
            relay: self.stages.relay.as_ref().map(|relay| relay.link()),
            playheads: config.limits.playheads_max.saturating_sub(playheads.available_permits()),
            round_trips,
            particle_bytes: self.stages.capacity.bytes(),
            particle_bytes_max: config.limits.daemon_bytes_max,
            stages: self.stages.all().iter().map(|stage| status_of(stage)).collect(),
        }
    }

    /// All that is known of a stage. `None` if none of this name is open.
    pub fn stage(&self, name: &str) -> Option<StageDetail> {
        let stage = self.stages.find(name)?;
        let status = status_of(&stage);
        let mut detail = lock(&stage.board).detail(status);
        recordings::locate(&stage, &mut detail.violations);
        Some(detail)
    }

    /// The last two minutes of each stage that `covers` takes, oldest first.
    pub fn history(&self, covers: impl Fn(&str) -> bool) -> Vec<(String, Vec<Sample>)> {
        let stages = self.stages.all().into_iter().filter(|stage| covers(&stage.name));
        stages.map(|stage| (stage.name.clone(), lock(&stage.board).history.samples())).collect()
    }

    /// Up to `limit` violations of the stages that `covers` takes, the most recently reported first.
    pub fn violations(&self, covers: impl Fn(&str) -> bool, limit: usize) -> Vec<ViolationStatus> {
        let mut rows = Vec::new();
        for stage in self.stages.all().iter().filter(|stage| covers(&stage.name)) {
            let mut own = lock(&stage.board).violations();
            recordings::locate(stage, &mut own);
            rows.append(&mut own);
        }
        rows.sort_by(|a, b| a.seconds_ago.total_cmp(&b.seconds_ago));
        rows.truncate(limit);
        rows
    }

    /// The first `limit` viewers that `wanted` takes, given each one's id, stage and address.
    pub fn viewers(&self, wanted: impl Fn(u64, &str, SocketAddr) -> bool, limit: usize) -> ViewerList {
        self.stages.viewers.list(wanted, limit)
    }

    /// The names that a spawn can give.
    pub fn effects(&self) -> Vec<String> {
        let library = self.stages.edition.borrow().library.clone();
        library.names().map(Into::into).collect()
    }
}
