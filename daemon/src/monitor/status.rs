//! What a daemon tells its operators. `docs/api.md` describes these as JSON.

use std::collections::BTreeMap;

use emberline_proto::v1;
use emberline_recording::Progress;
use emberline_sim::{FamilyCount, Notice};
use serde::Serialize;

use super::{EventRow, Health, Histogram, Sample};

/// A daemon at one moment.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Status {
    /// The program's.
    pub version: &'static str,
    /// Whether new peers should be sent here.
    pub ready: bool,
    /// What is wrong with the daemon as a whole. Each stage has its own troubles too.
    pub troubles: Vec<&'static str>,
    /// Open now.
    pub connections: u64,
    /// In all, for a limit or a protocol version.
    pub connections_refused: u64,
    /// Those that browsers opened in advance, and that were closed unused. They are no fault.
    pub connections_unused: u64,
    /// Connections closed in all for breaking the protocol.
    pub protocol_errors: u64,
    /// Connections and requests denied in all for their tokens.
    pub denied: u64,
    /// How often peers have been slowed or turned away, by the limit's name.
    pub limits_reached: BTreeMap<&'static str, u64>,
    /// Connected now.
    pub viewers: usize,
    /// `None` for a daemon alone.
    pub relay: Option<crate::RelayLink>,
    /// Each viewer's, once a second.
    #[serde(skip)]
    pub round_trips: Histogram,
    /// Viewers that play a recording or rewind now.
    pub playheads: usize,
    /// The memory that all stages' particles are accounted at now.
    pub particle_bytes: usize,
    /// The limit on that.
    pub particle_bytes_max: usize,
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
    /// The worst of its troubles.
    pub health: Health,
    /// What is wrong, or has been in the last ten seconds.
    pub troubles: Vec<&'static str>,
    /// `None` in its first.
    pub last_second: Option<Sample>,
    /// Whether it is simulated here, and does not repeat another stage.
    pub simulated: bool,
    /// On an origin or an edge.
    pub relay: Option<crate::RelayStatus>,
    /// The time of each tick.
    #[serde(skip)]
    pub tick_times: Histogram,
    /// The latest.
    pub tick: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How long a tick takes, serving included, averaged over about a second.
    pub tick_seconds: f64,
    /// Ticks that it was too late to catch up.
    pub ticks_slipped: u64,
    /// How long the tick in hand has run; 0 between ticks.
    pub tick_running_seconds: f64,
    /// The threads that its ticks may use now.
    pub threads: usize,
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
    /// The memory that its particles are accounted at now.
    pub particle_bytes: usize,
    /// The most that they may take now.
    pub budget_bytes: usize,
    /// The limit that this budget comes from.
    pub budget_limit: crate::BudgetLimit,
    /// Applied.
    pub events: u64,
    /// Refused.
    pub events_refused: u64,
    /// Those of them that met a limit of the stage.
    pub events_over_limit: u64,
    /// Root emitters that its budgets have stopped now.
    pub emitters_shed: usize,
    /// Particles that were freed when their emitters were shed.
    pub particles_shed: u64,
    /// Births that were dropped because one tick may spawn only so much.
    pub births_over_budget: u64,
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

    /// Queued for all views.
    pub frames: u64,
    /// The size of those frames.
    pub frame_bytes: u64,
    /// The part of that in keyframes.
    pub keyframe_bytes: u64,
    /// Waiting for all views now.
    pub backlog_bytes: usize,
    /// Times that a view's backlog was dropped and its stream restarted.
    pub resyncs: u64,
    /// What viewers' lanes did.
    pub lane: LaneStatus,
    /// Draws that a tripwire dropped, including those of rows that the table has let go.
    pub tripwires: u64,

    /// Whether the daemon has somewhere to record it.
    pub can_record: bool,
    /// Whether it is being recorded now.
    pub recording: bool,
    /// What has been.
    pub recorded: Progress,
}

/// A stage at one moment, with its tables.
#[derive(Clone, Debug, Serialize)]
pub struct StageDetail {
    /// Its counters.
    #[serde(flatten)]
    pub status: StageStatus,
    /// Its sources, by family.
    pub census: BTreeMap<String, FamilyCount>,
    /// Those that cost most in the last second, by time or by bytes.
    pub effects: Vec<EffectCost>,
    /// The latest that were applied, newest first.
    pub recent_events: Vec<EventRow>,
    /// Likewise of those that were refused.
    pub refusals: Vec<EventRow>,
    /// The first of each fault, newest first.
    pub notices: Vec<Notice>,
    /// The most recently reported first.
    pub violations: Vec<ViolationStatus>,
}

/// All instances of one effect.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct EffectCost {
    /// What belongs to no effect has a name in brackets.
    pub effect: String,
    /// Playing.
    pub instances: usize,
    /// Alive.
    pub particles: usize,
    /// Its mean share of a tick, on all threads.
    pub tick_seconds: f64,
    /// Its blocks, for one view that sees all of it.
    pub bytes_per_second: u64,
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

impl LaneStatus {
    pub(super) fn sum<'a>(lanes: impl IntoIterator<Item = &'a v1::LaneCounters> + Clone) -> Self {
        let sum =
            |counter: fn(&v1::LaneCounters) -> u64| lanes.clone().into_iter().map(counter).fold(0, u64::saturating_add);
        Self {
            views: sum(|_| 1),
            particles: sum(|lane| lane.particles),
            vertices: sum(|lane| lane.vertices),
            draws_recorded: sum(|lane| lane.draws_recorded),
            draws_merged: sum(|lane| lane.draws_merged),
            draw_calls: sum(|lane| lane.draw_calls),
            uploads: sum(|lane| lane.uploads),
            upload_bytes: sum(|lane| lane.upload_bytes),
        }
    }
}

/// One producer's trips of one tripwire.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ViolationStatus {
    /// Where.
    pub stage: String,
    /// The tripwire's name.
    pub rule: String,
    /// What wrote the draw.
    pub producer: String,
    /// The latest.
    pub tick: u64,
    /// How many times.
    pub count: u64,
    /// That of the first report.
    pub first_tick: u64,
    /// Since the latest report.
    pub seconds_ago: f64,
    /// The latest that was reported while the stage was being recorded.
    pub recorded_tick: Option<u64>,
    /// The recording that holds that tick.
    pub recording: Option<String>,
}

impl ViolationStatus {
    pub(crate) fn log(&self) {
        tracing::warn!(stage = ?self.stage, rule = ?self.rule, producer = ?self.producer, tick = self.tick, "a tripwire dropped a draw");
    }
}
