//! What a daemon tells its operators. `docs/operating.md` describes these as the JSON of `/api/stages`.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use emberline_proto::{Tick, limits, v1};
use emberline_recording::Progress;
use emberline_sim::{EmitterDump, Notice};
use serde::Serialize;

use crate::rotation::Rotation;
use crate::stages::Stages;
use crate::{Denied, Grant, Role, lock};

/// Rows of one stage's table of violations, and of its notices. The least recently reported one makes room.
const VIOLATION_ROWS_MAX: usize = 256;

/// Why a recording cannot be started or stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The name is unknown, or is that of a delayed stage.
    #[error("no live stage of that name is open")]
    NoStage,
    /// The daemon is not set up for it.
    #[error("the daemon has no folder for recordings; start it with --record DIR")]
    NoFolder,
    /// The disk has not kept up.
    #[error("the stage's earlier recordings are still being written")]
    Busy,
}

/// Reads a daemon's counters, and starts and stops its recordings.
#[derive(Clone, Debug)]
pub struct Monitor {
    stages: Arc<Stages>,
    address: SocketAddr,
    browsers: Arc<Rotation>,
}

impl Monitor {
    pub(crate) fn new(stages: Arc<Stages>, address: SocketAddr, browsers: Arc<Rotation>) -> Self {
        Self { stages, address, browsers }
    }

    /// The UDP address that the daemon listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// A browser's certificate is one of these for at least five more days, unless the daemon restarts.
    pub fn browser_certificates(&self) -> std::io::Result<[emberline_transport::CertificateHash; 2]> {
        self.browsers.hashes()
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

    /// Whether the daemon takes connections.
    pub fn is_ready(&self) -> bool {
        !self.stages.stopping.is_cancelled()
    }

    /// The state of a stage's first 10,000 root emitters. `None` if no stage of this name is open.
    pub async fn emitters(&self, stage: &str) -> Option<Vec<EmitterDump>> {
        self.stages.find(stage)?.dump_emitters().await
    }

    /// Starts or stops recording a stage, at its next tick.
    pub async fn record(&self, stage: &str, on: bool) -> Result<(), RecordError> {
        self.stages.find(stage).ok_or(RecordError::NoStage)?.record(on).await
    }

    /// A copy of all counters.
    pub fn status(&self) -> Status {
        let totals = &self.stages.totals;
        let status = |stage: &Arc<crate::stage::StageHandle>| {
            let recorded = if stage.is_delayed() { Progress::default() } else { stage.ledger.progress() };
            StageStatus { recorded, ..lock(&stage.board).status() }
        };
        Status {
            connections: totals.connections.load(Relaxed),
            connections_refused: totals.connections_refused.load(Relaxed),
            protocol_errors: totals.protocol_errors.load(Relaxed),
            denied: totals.denied.load(Relaxed),
            limits_reached: lock(&totals.limits_reached).clone(),
            playheads: self
                .stages
                .config
                .limits
                .playheads_max
                .saturating_sub(self.stages.playheads.available_permits()),
            stages: self.stages.all().iter().map(status).collect(),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub(crate) connections: AtomicU64,
    pub(crate) connections_refused: AtomicU64,
    pub(crate) protocol_errors: AtomicU64,
    pub(crate) denied: AtomicU64,
    limits_reached: Mutex<BTreeMap<&'static str, u64>>,
}

impl Totals {
    /// Counts a peer's reaching the limit of this name, and logs the first.
    pub(crate) fn count_limit(&self, limit: &'static str) {
        let mut reached = lock(&self.limits_reached);
        let is_first = *reached.entry(limit).and_modify(|count| *count += 1).or_insert(1) == 1;
        drop(reached);
        if is_first {
            tracing::warn!(limit, "a peer has reached a limit");
        }
    }
}

/// A daemon at one moment.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Open now.
    pub connections: u64,
    /// In all, for a limit or a protocol version.
    pub connections_refused: u64,
    /// Connections closed in all for breaking the protocol.
    pub protocol_errors: u64,
    /// Connections and requests denied in all for their tokens.
    pub denied: u64,
    /// How often peers have been slowed or turned away, by the limit's name.
    pub limits_reached: BTreeMap<&'static str, u64>,
    /// Viewers that play a recording or rewind now.
    pub playheads: usize,
    /// In order of name.
    pub stages: Vec<StageStatus>,
}

/// A stage at one moment. Counts of what has happened are since it opened.
#[derive(Clone, Debug, Default, Serialize)]
pub struct StageStatus {
    /// As its first game server gave it.
    pub name: String,
    /// Sixteen hexadecimal digits. A different one reveals a restart.
    pub epoch: String,
    /// The latest.
    pub tick: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How long a tick takes, serving included, averaged over about a second.
    pub tick_seconds: f64,
    /// Ticks that it was too late to catch up.
    pub ticks_slipped: u64,
    /// Connected now.
    pub game_servers: usize,
    /// Open now.
    pub views: usize,
    /// Playing now.
    pub instances: usize,
    /// Drawables now.
    pub sources: usize,
    /// Alive now.
    pub particles: usize,
    /// Applied.
    pub events: u64,
    /// Refused.
    pub events_refused: u64,
    /// Those of them that met a limit of the stage.
    pub events_over_limit: u64,
    /// Root emitters that the particle budget has stopped now.
    pub emitters_shed: usize,
    /// Sources in sight that thin links leave out now, over all views.
    pub sources_shed: usize,
    /// Births that a full pool refused.
    pub births_over_cap: u64,
    /// Particles removed for flying too far from their source's origin.
    pub particles_out_of_reach: u64,
    /// Footprints and foam removed early to make room in their pool.
    pub marks_evicted: u64,
    /// Faults of scripts, and limits reached, repeats included.
    pub faults: u64,
    /// The first of each of those, newest first.
    pub notices: Vec<Notice>,
    /// Queued for all views.
    pub frames: u64,
    /// The size of those frames.
    pub frame_bytes: u64,
    /// Waiting for all views now.
    pub backlog_bytes: usize,
    /// Times that a view's backlog was dropped and its stream restarted.
    pub resyncs: u64,
    /// What viewers' lanes did.
    pub lane: LaneStatus,
    /// Draws that a tripwire dropped, including those of rows that the table has let go.
    pub tripwires: u64,
    /// The most recently reported first.
    pub violations: Vec<ViolationStatus>,
    /// Whether the daemon has somewhere to record it.
    pub can_record: bool,
    /// Whether it is being recorded now.
    pub recording: bool,
    /// What has been.
    pub recorded: Progress,
}

impl StageStatus {
    pub(crate) fn count_tick(&mut self, tick: Tick, seconds: f64, slipped: u64) {
        self.tick = tick.0;
        self.tick_seconds += (seconds - self.tick_seconds) / tick.0.clamp(1, self.tick_rate.into()) as f64;
        self.ticks_slipped += slipped;
    }
}

/// The last reported frame of each open view, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LaneStatus {
    /// Views that have reported.
    pub views: u64,
    /// Drawn.
    pub particles: u64,
    /// Written to the lane, or expanded on the GPU.
    pub vertices: u64,
    /// Committed.
    pub draws_recorded: u64,
    /// Joined to their neighbour's call.
    pub draws_merged: u64,
    /// Submitted.
    pub draw_calls: u64,
    /// Buffer writes.
    pub uploads: u64,
    /// Their size.
    pub upload_bytes: u64,
}

/// One producer's trips of one tripwire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ViolationStatus {
    /// The tripwire's name.
    pub rule: String,
    /// What wrote the draw.
    pub producer: String,
    /// The latest.
    pub tick: u64,
    /// How many times.
    pub count: u64,
}

impl ViolationStatus {
    pub(crate) fn log(&self, stage: &str) {
        tracing::warn!(?stage, rule = ?self.rule, producer = ?self.producer, tick = self.tick, "a tripwire dropped a draw");
    }
}

/// Where a stage and its connections post their counters.
#[derive(Debug, Default)]
pub(crate) struct Board {
    pub(crate) status: StageStatus,
    /// By connection and view.
    lanes: HashMap<(usize, u32), v1::LaneCounters>,
    /// Violations since the last tick, for the recorder.
    unrecorded: Vec<v1::Violation>,
}

impl Board {
    /// Takes in a viewer's report. Returns the violations that the table did not have.
    pub(crate) fn report(&mut self, connection: usize, report: v1::Report) -> Vec<ViolationStatus> {
        self.lanes.insert((connection, report.view), report.lane.unwrap_or_default());
        self.add_violations(report.violations)
    }

    pub(crate) fn add_notices(&mut self, notices: &[Notice]) {
        self.status.notices.splice(..0, notices.iter().rev().cloned());
        self.status.notices.truncate(VIOLATION_ROWS_MAX);
    }

    /// Returns those that the table did not have.
    pub(crate) fn add_violations(
        &mut self,
        violations: impl IntoIterator<Item = v1::Violation>,
    ) -> Vec<ViolationStatus> {
        let mut new = Vec::new();
        for v1::Violation { rule, producer, tick, count } in violations {
            let cut = |text: String| text[..text.floor_char_boundary(limits::PRODUCER_BYTES_MAX)].to_owned();
            let mut row = ViolationStatus { rule: cut(rule), producer: cut(producer), tick, count: count.max(1) };
            self.status.tripwires = self.status.tripwires.saturating_add(row.count);
            if self.unrecorded.len() < VIOLATION_ROWS_MAX {
                self.unrecorded.push(v1::Violation {
                    rule: row.rule.clone(),
                    producer: row.producer.clone(),
                    tick,
                    count: row.count,
                });
            }
            let rows = &mut self.status.violations;
            match rows.iter().position(|known| known.rule == row.rule && known.producer == row.producer) {
                Some(at) => row.count = row.count.saturating_add(rows.remove(at).count),
                None if rows.len() < VIOLATION_ROWS_MAX => new.push(row.clone()),
                None => rows.truncate(VIOLATION_ROWS_MAX - 1),
            }
            rows.insert(0, row);
        }
        new
    }

    pub(crate) fn take_unrecorded(&mut self) -> Vec<v1::Violation> {
        std::mem::take(&mut self.unrecorded)
    }

    pub(crate) fn forget_view(&mut self, connection: usize, view: u32) {
        self.lanes.remove(&(connection, view));
    }

    fn status(&self) -> StageStatus {
        let sum = |counter: fn(&v1::LaneCounters) -> u64| self.lanes.values().map(counter).fold(0, u64::saturating_add);
        let lane = LaneStatus {
            views: self.lanes.len() as u64,
            particles: sum(|lane| lane.particles),
            vertices: sum(|lane| lane.vertices),
            draws_recorded: sum(|lane| lane.draws_recorded),
            draws_merged: sum(|lane| lane.draws_merged),
            draw_calls: sum(|lane| lane.draw_calls),
            uploads: sum(|lane| lane.uploads),
            upload_bytes: sum(|lane| lane.upload_bytes),
        };
        StageStatus { lane, ..self.status.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(producer: String, tick: u64) -> v1::Report {
        v1::Report {
            violations: vec![v1::Violation { rule: "rule".into(), producer, tick, count: 2 }],
            ..Default::default()
        }
    }

    #[test]
    fn a_repeated_violation_is_one_row_and_is_new_once() {
        let mut board = Board::default();
        assert_eq!([5, 9].map(|tick| board.report(0, report("smoke".into(), tick)).len()), [1, 0]);
        let row = ViolationStatus { rule: "rule".into(), producer: "smoke".into(), tick: 9, count: 4 };
        assert_eq!(board.status().violations, [row]);
    }

    #[test]
    fn a_viewer_cannot_grow_the_table_without_bound() {
        let mut board = Board::default();
        (0..1000).for_each(|tick| drop(board.report(0, report(format!("{tick}{}", "é".repeat(500)), tick))));
        let status = board.status();
        assert_eq!(
            (status.violations.len(), status.tripwires, status.violations[0].tick),
            (VIOLATION_ROWS_MAX, 2000, 999)
        );
        assert!(status.violations.iter().all(|row| row.producer.len() <= limits::PRODUCER_BYTES_MAX));
    }
}
