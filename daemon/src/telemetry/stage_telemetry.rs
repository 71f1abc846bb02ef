//! Where a stage and its connections post their counters and tables.

use std::collections::{BTreeMap, HashMap};

use emberline_proto::{Tick, limits, v1};
use emberline_recording::Progress;
use emberline_sim::{FamilyCount, Notice};
use tokio::time::Instant;

use super::history::History;
use super::journal::Journal;
use super::lane_status::LaneStatus;
use super::stage_status::{EffectCost, StageDetail, StageStatus};
use super::text::truncated;
use super::violations::{VIOLATION_ROWS_MAX, ViolationStatus, ViolationTable};

/// The most notices that are kept for one stage. The oldest makes room.
const NOTICES_MAX: usize = 256;

/// Names one view among those of all viewers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ViewKey {
    pub(crate) viewer: u64,
    pub(crate) view: u32,
}

/// All that is kept about one stage for its operators.
#[derive(Debug, Default)]
pub(crate) struct StageTelemetry {
    /// The counters as they were last posted. [`Self::current_status`] adds what is worked out on reading.
    pub(crate) status: StageStatus,
    pub(crate) history: History,
    pub(crate) journal: Journal,
    pub(crate) census: BTreeMap<String, FamilyCount>,
    pub(crate) effects: Vec<EffectCost>,
    /// When the tick in hand began. A stage that is stuck in a tick can post nothing, so its task keeps this.
    pub(crate) tick_started: Option<Instant>,
    /// The first occurrence of each fault, newest first.
    notices: Vec<Notice>,
    violations: ViolationTable,
    /// The last reported frame of each open view.
    lanes: HashMap<ViewKey, v1::LaneCounters>,
    /// The violations since the last tick, which the recorder has yet to take.
    unrecorded_violations: Vec<v1::Violation>,
}

impl StageTelemetry {
    pub(crate) fn new(status: StageStatus) -> Self {
        Self { status, ..Self::default() }
    }

    /// Counts a tick that took `seconds`. The status must have all else of that tick already.
    pub(crate) fn count_tick(&mut self, tick: Tick, seconds: f64) {
        let status = &mut self.status;
        status.tick = tick.0;
        // This is the plain mean for the first second, and from then on a moving mean over about a second.
        let averaged_ticks = tick.0.clamp(1, status.tick_rate.into());
        status.tick_seconds += (seconds - status.tick_seconds) / averaged_ticks as f64;
        status.tick_times.observe(seconds);
        self.history.add_tick(seconds as f32, status);
    }

    /// Takes in a viewer's report. Returns the violations that are new, for the caller to log.
    pub(crate) fn add_report(&mut self, viewer: u64, report: v1::Report) -> Vec<ViolationStatus> {
        self.lanes.insert(ViewKey { viewer, view: report.view }, report.lane.unwrap_or_default());
        self.add_violations(report.violations)
    }

    /// Takes a closed view's last frame out of the stage's lane counters.
    pub(crate) fn forget_view(&mut self, view: ViewKey) {
        self.lanes.remove(&view);
    }

    /// Takes notices that are oldest first.
    pub(crate) fn add_notices(&mut self, notices: &[Notice]) {
        self.notices.splice(..0, notices.iter().rev().cloned());
        self.notices.truncate(NOTICES_MAX);
    }

    /// Returns the violations that are new, for the caller to log once it has let go of the lock.
    pub(crate) fn add_violations(
        &mut self,
        violations: impl IntoIterator<Item = v1::Violation>,
    ) -> Vec<ViolationStatus> {
        let mut new = Vec::new();
        for reported in violations {
            let violation = v1::Violation {
                rule: truncated(&reported.rule, limits::PRODUCER_BYTES_MAX),
                producer: truncated(&reported.producer, limits::PRODUCER_BYTES_MAX),
                tick: reported.tick,
                count: reported.count.max(1),
            };
            self.status.tripwires = self.status.tripwires.saturating_add(violation.count);
            if self.unrecorded_violations.len() < VIOLATION_ROWS_MAX {
                self.unrecorded_violations.push(violation.clone());
            }
            let row = ViolationStatus {
                stage: self.status.name.clone(),
                rule: violation.rule,
                producer: violation.producer,
                tick: violation.tick,
                count: violation.count,
                first_tick: violation.tick,
                recorded_tick: self.status.recording.then_some(violation.tick),
                ..ViolationStatus::default()
            };
            if let Some(first) = self.violations.add(row, self.status.tick) {
                new.push(first);
            }
        }
        new
    }

    pub(crate) fn take_unrecorded_violations(&mut self) -> Vec<v1::Violation> {
        std::mem::take(&mut self.unrecorded_violations)
    }

    /// A copy of the counters, with the stage's health and all else that is worked out on reading.
    pub(crate) fn current_status(&self, recorded: Progress) -> StageStatus {
        let mut status = StageStatus {
            lane: LaneStatus::sum(self.lanes.values()),
            tick_running_seconds: self.tick_started.map_or(0.0, |started| started.elapsed().as_secs_f64()),
            recorded,
            ..self.status.clone()
        };
        self.history.fill_in(&mut status);
        status
    }

    /// A copy of the table of violations, the most recently reported first.
    pub(crate) fn violations(&self) -> Vec<ViolationStatus> {
        self.violations.rows_at(self.status.tick, self.status.tick_rate)
    }

    /// Adds copies of the tables to a status.
    pub(crate) fn detail(&self, status: StageStatus) -> StageDetail {
        StageDetail {
            status,
            census: self.census.clone(),
            effects: self.effects.clone(),
            recent_events: self.journal.events.iter().cloned().collect(),
            refusals: self.journal.refusals.iter().cloned().collect(),
            notices: self.notices.clone(),
            violations: self.violations(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(producer: String, tick: u64) -> v1::Report {
        let violation = v1::Violation { rule: "rule".into(), producer, tick, count: 2 };
        v1::Report { violations: vec![violation], ..Default::default() }
    }

    #[test]
    fn a_repeated_violation_is_one_row_and_is_new_once() {
        let mut telemetry = StageTelemetry::default();
        assert_eq!(telemetry.add_report(0, report("smoke".into(), 5)).len(), 1);
        assert_eq!(telemetry.add_report(0, report("smoke".into(), 9)).len(), 0);
        let rows = telemetry.violations();
        assert_eq!(rows.len(), 1);
        assert_eq!(rows[0].first_tick, 5);
        assert_eq!(rows[0].tick, 9);
        assert_eq!(rows[0].count, 4);
    }

    #[test]
    fn a_viewer_cannot_grow_the_table_without_bound() {
        let mut telemetry = StageTelemetry::default();
        for tick in 0..1000 {
            telemetry.add_report(0, report(format!("{tick}{}", "é".repeat(500)), tick));
        }
        let rows = telemetry.violations();
        assert_eq!(rows.len(), VIOLATION_ROWS_MAX);
        assert_eq!(telemetry.status.tripwires, 2000);
        assert_eq!(rows[0].tick, 999);
        assert!(rows.iter().all(|row| row.producer.len() <= limits::PRODUCER_BYTES_MAX));
    }
}
