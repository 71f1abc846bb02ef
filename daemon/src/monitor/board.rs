//! Where a stage and its connections post their counters.

use std::collections::{BTreeMap, HashMap};

use emberline_proto::{Tick, limits, v1};
use emberline_sim::{FamilyCount, Notice};

use super::history::History;
use super::{EffectCost, Journal, LaneStatus, StageDetail, StageStatus, ViolationStatus, cut};

/// Rows of one stage's table of violations, and of its notices. The least recently reported one makes room.
const VIOLATION_ROWS_MAX: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Board {
    pub(crate) status: StageStatus,
    pub(crate) history: History,
    pub(crate) journal: Journal,
    pub(crate) census: BTreeMap<String, FamilyCount>,
    pub(crate) effects: Vec<EffectCost>,
    /// When the tick in hand began. A stage that is stuck in one can post nothing, so its task keeps this.
    pub(crate) tick_started: Option<tokio::time::Instant>,
    notices: Vec<Notice>,
    /// Each with the stage's tick at its latest report.
    violations: Vec<(ViolationStatus, u64)>,
    /// By viewer and view.
    lanes: HashMap<(u64, u32), v1::LaneCounters>,
    /// Violations since the last tick, for the recorder.
    unrecorded: Vec<v1::Violation>,
}

impl Board {
    /// Ends a tick, once the status has all else of it.
    pub(crate) fn count_tick(&mut self, tick: Tick, seconds: f64) {
        let status = &mut self.status;
        status.tick = tick.0;
        status.tick_seconds += (seconds - status.tick_seconds) / tick.0.clamp(1, status.tick_rate.into()) as f64;
        status.tick_times.observe(seconds);
        self.history.note(seconds as f32, status);
    }

    /// Takes in a viewer's report. Returns the violations that the table did not have.
    pub(crate) fn report(&mut self, viewer: u64, report: v1::Report) -> Vec<ViolationStatus> {
        self.lanes.insert((viewer, report.view), report.lane.unwrap_or_default());
        self.add_violations(report.violations)
    }

    pub(crate) fn add_notices(&mut self, notices: &[Notice]) {
        self.notices.splice(..0, notices.iter().rev().cloned());
        self.notices.truncate(VIOLATION_ROWS_MAX);
    }

    /// Returns those that the table did not have.
    pub(crate) fn add_violations(
        &mut self,
        violations: impl IntoIterator<Item = v1::Violation>,
    ) -> Vec<ViolationStatus> {
        let mut new = Vec::new();
        for v1::Violation { rule, producer, tick, count } in violations {
            let [rule, producer] = [rule, producer].map(|text| cut(text, limits::PRODUCER_BYTES_MAX));
            let mut row = ViolationStatus {
                stage: self.status.name.clone(),
                rule,
                producer,
                tick,
                count: count.max(1),
                first_tick: tick,
                recorded_tick: self.status.recording.then_some(tick),
                ..ViolationStatus::default()
            };
            self.status.tripwires = self.status.tripwires.saturating_add(row.count);
            if self.unrecorded.len() < VIOLATION_ROWS_MAX {
                self.unrecorded.push(v1::Violation {
                    rule: row.rule.clone(),
                    producer: row.producer.clone(),
                    tick,
                    count: row.count,
                });
            }
            let rows = &mut self.violations;
            match rows.iter().position(|(known, _)| known.rule == row.rule && known.producer == row.producer) {
                Some(at) => {
                    let (known, _) = rows.remove(at);
                    (row.count, row.first_tick) = (row.count.saturating_add(known.count), known.first_tick);
                    row.recorded_tick = row.recorded_tick.or(known.recorded_tick);
                }
                None if rows.len() < VIOLATION_ROWS_MAX => new.push(row.clone()),
                None => rows.truncate(VIOLATION_ROWS_MAX - 1),
            }
            rows.insert(0, (row, self.status.tick));
        }
        new
    }

    pub(crate) fn take_unrecorded(&mut self) -> Vec<v1::Violation> {
        std::mem::take(&mut self.unrecorded)
    }

    pub(crate) fn forget_view(&mut self, viewer: u64, view: u32) {
        self.lanes.remove(&(viewer, view));
    }

    pub(super) fn status(&self, recorded: emberline_recording::Progress) -> StageStatus {
        let mut status = StageStatus { lane: LaneStatus::sum(self.lanes.values()), recorded, ..self.status.clone() };
        status.tick_running_seconds = self.tick_started.map_or(0.0, |started| started.elapsed().as_secs_f64());
        self.history.judge(&mut status);
        status
    }

    pub(super) fn violations(&self) -> Vec<ViolationStatus> {
        let ago = |tick| self.status.tick.saturating_sub(tick) as f64 / f64::from(self.status.tick_rate.max(1));
        self.violations.iter().map(|(row, tick)| ViolationStatus { seconds_ago: ago(*tick), ..row.clone() }).collect()
    }

    pub(super) fn detail(&self, status: StageStatus) -> StageDetail {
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
        v1::Report {
            violations: vec![v1::Violation { rule: "rule".into(), producer, tick, count: 2 }],
            ..Default::default()
        }
    }

    #[test]
    fn a_repeated_violation_is_one_row_and_is_new_once() {
        let mut board = Board::default();
        assert_eq!([5, 9].map(|tick| board.report(0, report("smoke".into(), tick)).len()), [1, 0]);
        let rows: Vec<_> = board.violations().iter().map(|row| (row.first_tick, row.tick, row.count)).collect();
        assert_eq!(rows, [(5, 9, 4)]);
    }

    #[test]
    fn a_viewer_cannot_grow_the_table_without_bound() {
        let mut board = Board::default();
        (0..1000).for_each(|tick| drop(board.report(0, report(format!("{tick}{}", "é".repeat(500)), tick))));
        let rows = board.violations();
        assert_eq!((rows.len(), board.status.tripwires, rows[0].tick), (VIOLATION_ROWS_MAX, 2000, 999));
        assert!(rows.iter().all(|row| row.producer.len() <= limits::PRODUCER_BYTES_MAX));
    }
}
