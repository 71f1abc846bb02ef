//! A stage's table of the draws that tripwires have dropped.

use serde::Serialize;

/// The most rows in one stage's table. The least recently reported row makes room for a new one.
pub(super) const VIOLATION_ROWS_MAX: usize = 256;

/// One producer's trips of one tripwire.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ViolationStatus {
    /// The name of the stage in which the draws were dropped.
    pub stage: String,
    /// The name of the tripwire.
    pub rule: String,
    /// The name of what wrote the draws.
    pub producer: String,
    /// The tick of the latest trip.
    pub tick: u64,
    /// The number of trips.
    pub count: u64,
    /// The tick that the first report gave.
    pub first_tick: u64,
    /// The time since the latest report.
    pub seconds_ago: f64,
    /// The latest tick that was reported while the stage was being recorded.
    pub recorded_tick: Option<u64>,
    /// The name of the recording that holds `recorded_tick`.
    pub recording: Option<String>,
}

impl ViolationStatus {
    pub(crate) fn log(&self) {
        tracing::warn!(
            stage = ?self.stage,
            rule = ?self.rule,
            producer = ?self.producer,
            tick = self.tick,
            "a tripwire dropped a draw"
        );
    }
}

/// One row for each rule and producer, the most recently reported first.
#[derive(Debug, Default)]
pub(super) struct ViolationTable {
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    violation: ViolationStatus,
    /// The stage's own tick at the latest report. The violation's tick is only what a viewer claims.
    reported_tick: u64,
}

impl ViolationTable {
    /// Merges a report into the table. Returns the violation if it is worth logging: if it is new and the table had
    /// room, so that a viewer cannot flood the log.
    pub(super) fn add(&mut self, mut violation: ViolationStatus, stage_tick: u64) -> Option<ViolationStatus> {
        let is_same = |row: &Row| row.violation.rule == violation.rule && row.violation.producer == violation.producer;
        let mut to_log = None;
        if let Some(index) = self.rows.iter().position(is_same) {
            let earlier = self.rows.remove(index).violation;
            violation.count = violation.count.saturating_add(earlier.count);
            violation.first_tick = earlier.first_tick;
            violation.recorded_tick = violation.recorded_tick.or(earlier.recorded_tick);
        } else if self.rows.len() < VIOLATION_ROWS_MAX {
            to_log = Some(violation.clone());
        } else {
            self.rows.truncate(VIOLATION_ROWS_MAX - 1);
        }
        self.rows.insert(0, Row { violation, reported_tick: stage_tick });
        to_log
    }

    /// A copy of the rows, each with its age at this tick of the stage.
    pub(super) fn rows_at(&self, stage_tick: u64, tick_rate: u32) -> Vec<ViolationStatus> {
        let with_age = |row: &Row| {
            let ticks_ago = stage_tick.saturating_sub(row.reported_tick);
            ViolationStatus { seconds_ago: ticks_ago as f64 / f64::from(tick_rate.max(1)), ..row.violation.clone() }
        };
        self.rows.iter().map(with_age).collect()
    }
}
