//! The counters of one stage.

use std::collections::BTreeMap;

use emberline_counters::CounterSet;
use emberline_recording::Progress;
use emberline_sim::{Counters, FamilyCount, Notice};
use serde::Serialize;

use super::histogram::Histogram;
use super::journal::EventRow;
use super::lane_status::LaneStatus;
use super::relay_status::RelayStatus;
use super::sample::Sample;
use super::violations::ViolationStatus;

/// A stage at one moment. Its totals count from when it opened.
#[derive(Clone, Debug, Default, Serialize, CounterSet)]
pub struct StageStatus {
    /// The stage's name, as its first game server gave it.
    pub name: String,
    /// The stage's epoch, in sixteen hexadecimal digits. A different one reveals a restart.
    pub epoch: String,
    /// The worst of the stage's troubles.
    pub health: Health,
    /// The names of what is wrong with the stage, or has been in the last ten seconds.
    pub troubles: Vec<&'static str>,
    /// Whether the stage is simulated here, and does not repeat another stage.
    pub simulated: bool,

    /// The number of the stage's latest tick.
    #[counter(metric = "ticks")]
    pub tick: u64,
    /// The number of ticks in a second.
    #[gauge(no_metric)]
    pub tick_rate: u32,
    /// The time that a tick takes, serving included, averaged over about a second.
    #[gauge(no_metric)]
    pub tick_seconds: f64,
    /// The number of ticks that the stage gave up because it was too late to catch up.
    #[counter]
    pub ticks_slipped: u64,
    /// The time for which the tick in hand has run, which is 0 between ticks.
    #[gauge]
    pub tick_running_seconds: f64,
    /// The number of threads that the stage's ticks may use.
    #[gauge]
    pub threads: usize,
    /// The time of each tick, serving included.
    #[serde(skip)]
    pub tick_times: Histogram,

    /// The number of connected game servers.
    #[gauge]
    pub game_servers: usize,
    /// The number of events that were applied.
    #[counter]
    pub events: u64,
    /// The number of events that were refused.
    #[counter]
    pub events_refused: u64,
    /// The number of events that were refused for a limit of the stage.
    #[counter]
    pub events_over_limit: u64,
    /// The number of answers, ends and hits that were dropped because a game server was not reading them.
    #[counter]
    pub feedback_dropped: u64,

    /// The simulation's own counters. In the JSON, they are keys of the stage itself.
    #[serde(flatten)]
    pub simulation: Counters,
    /// The most memory that the stage's particles may take now.
    #[gauge]
    pub budget_bytes: usize,
    /// The limit that the stage's budget comes from.
    pub budget_limit: BudgetLimit,
    /// The number of root emitters that the stage's budgets have stopped.
    #[gauge]
    pub emitters_shed: usize,

    /// The number of open views.
    #[gauge]
    pub views: usize,
    /// The number of frames that were queued for all views.
    #[counter]
    pub frames: u64,
    /// The size of the frames that were queued for all views.
    #[counter]
    pub frame_bytes: u64,
    /// The size of the keyframes among the frames that were queued.
    #[counter]
    pub keyframe_bytes: u64,
    /// The size of the frames that are waiting to be sent, over all views.
    #[gauge]
    pub backlog_bytes: usize,
    /// The number of visible sources that thin links leave out, over all views.
    #[gauge]
    pub sources_shed: usize,
    /// The number of times that a view fell behind, so that its backlog was dropped and its stream restarted.
    #[counter]
    pub resyncs: u64,
    /// The number of draws that tripwires have dropped, in the daemon or in viewers.
    #[counter]
    pub tripwires: u64,
    /// The last reported frame of each open view, added up.
    pub lane: LaneStatus,

    /// The stage's latest whole second, or `None` during its first.
    pub last_second: Option<Sample>,
    /// The stage's traffic through NATS, on an origin or an edge.
    pub relay: Option<RelayStatus>,
    /// Whether the daemon has somewhere to record the stage.
    pub can_record: bool,
    /// Whether the stage is being recorded now.
    pub recording: bool,
    /// What has been recorded of the stage so far.
    pub recorded: Progress,
}

/// How much a stage needs an operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// The stage needs nobody.
    #[default]
    Ok,
    /// Something is being lost.
    Warning,
    /// Every viewer, or the recording, is affected.
    Failing,
}

/// The limit that a stage's budget comes from, named as its key in the configuration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetLimit {
    /// The stage has its whole budget.
    #[default]
    StageBytesMax,
    /// Other stages leave this one less than its whole budget.
    DaemonBytesMax,
    /// The stage's ticks took too long with a larger budget.
    TickPercentMax,
}

/// A stage at one moment, with its tables.
#[derive(Clone, Debug, Serialize)]
pub struct StageDetail {
    /// The stage's counters.
    #[serde(flatten)]
    pub status: StageStatus,
    /// The stage's sources, counted by family.
    pub census: BTreeMap<String, FamilyCount>,
    /// The effects that cost most in the last second, by time or by bytes.
    pub effects: Vec<EffectCost>,
    /// The latest events that were applied, newest first.
    pub recent_events: Vec<EventRow>,
    /// The latest events that were refused, newest first.
    pub refusals: Vec<EventRow>,
    /// The first occurrence of each fault, newest first.
    pub notices: Vec<Notice>,
    /// The tripwires that have dropped draws, the most recently reported first.
    pub violations: Vec<ViolationStatus>,
}

/// What all the instances of one effect cost.
#[derive(Clone, Debug, PartialEq, Serialize, CounterSet)]
pub struct EffectCost {
    /// The effect's name. What belongs to no effect has a name in brackets.
    pub effect: String,
    /// The number of the effect's instances that are playing.
    #[gauge]
    pub instances: usize,
    /// The number of the effect's live particles.
    #[gauge]
    pub particles: usize,
    /// The mean time that the effect took of a tick in the last second, on all threads.
    #[gauge]
    pub tick_seconds: f64,
    /// The size of the effect's blocks in the last second, for one view that sees all of it.
    #[gauge]
    pub bytes_per_second: u64,
}
