//! A stage's recent seconds, for its charts and its health.

use std::collections::VecDeque;

use super::health::{Baseline, Diagnosis};
use super::sample::Sample;
use super::stage_status::StageStatus;

/// The number of samples that are kept: the two minutes that the dashboard's charts show.
const SECONDS_KEPT: usize = 120;
/// A total that has risen counts as a trouble for this many seconds.
const HEALTH_SECONDS: usize = 10;

/// A stage's last two minutes, by the second.
#[derive(Debug, Default)]
pub(crate) struct History {
    /// The whole seconds, oldest first.
    seconds: VecDeque<PastSecond>,
    current: CurrentSecond,
}

#[derive(Debug)]
struct PastSecond {
    sample: Sample,
    /// The stage's totals at the start of the second.
    baseline: Baseline,
}

/// The second in hand.
#[derive(Debug, Default)]
struct CurrentSecond {
    index: u64,
    ticks: u32,
    tick_seconds_sum: f32,
    tick_seconds_max: f32,
    frame_bytes_at_start: u64,
    keyframe_bytes_at_start: u64,
    tripwires_at_start: u64,
    baseline: Baseline,
}

impl CurrentSecond {
    fn start(index: u64, stage: &StageStatus) -> Self {
        Self {
            index,
            frame_bytes_at_start: stage.frame_bytes,
            keyframe_bytes_at_start: stage.keyframe_bytes,
            tripwires_at_start: stage.tripwires,
            baseline: Baseline::of(stage),
            ..Self::default()
        }
    }

    fn finish(self, stage: &StageStatus) -> PastSecond {
        let sample = Sample {
            index: self.index,
            tick_seconds: self.tick_seconds_sum / self.ticks as f32,
            tick_seconds_max: self.tick_seconds_max,
            particles: stage.simulation.particles,
            views: stage.views,
            frame_bytes: stage.frame_bytes - self.frame_bytes_at_start,
            keyframe_bytes: stage.keyframe_bytes - self.keyframe_bytes_at_start,
            tripwires: stage.tripwires - self.tripwires_at_start,
        };
        PastSecond { sample, baseline: self.baseline }
    }
}

impl History {
    /// Adds a tick that took `seconds`. The status must have all of that tick already.
    pub(super) fn add_tick(&mut self, seconds: f32, stage: &StageStatus) {
        self.current.ticks += 1;
        self.current.tick_seconds_sum += seconds;
        self.current.tick_seconds_max = self.current.tick_seconds_max.max(seconds);
        if self.current.ticks < stage.tick_rate {
            return;
        }
        let next = CurrentSecond::start(self.current.index + 1, stage);
        let ended = std::mem::replace(&mut self.current, next);
        if self.seconds.len() == SECONDS_KEPT {
            self.seconds.pop_front();
        }
        self.seconds.push_back(ended.finish(stage));
    }

    /// A sample for each second that is kept, oldest first.
    pub(crate) fn samples(&self) -> Vec<Sample> {
        self.seconds.iter().map(|second| second.sample).collect()
    }

    /// Fills in a status's latest second, its troubles and its health.
    pub(super) fn fill_in(&self, stage: &mut StageStatus) {
        let oldest_counted = self.seconds.get(self.seconds.len().saturating_sub(HEALTH_SECONDS));
        let baseline = oldest_counted.map_or(&self.current.baseline, |second| &second.baseline);
        let diagnosis = Diagnosis::of(stage, baseline);
        stage.health = diagnosis.health;
        stage.troubles = diagnosis.troubles;
        stage.last_second = self.seconds.back().map(|second| second.sample);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::telemetry::Health;

    fn run(history: &mut History, stage: &mut StageStatus, ticks: usize) {
        for _ in 0..ticks {
            stage.frame_bytes += 7;
            history.add_tick(0.001, stage);
        }
        history.fill_in(stage);
    }

    #[test]
    fn a_trouble_shows_at_once_and_passes_after_ten_seconds_and_the_history_is_bounded() {
        let mut history = History::default();
        let mut stage = StageStatus { tick_rate: 10, ..StageStatus::default() };
        run(&mut history, &mut stage, 2000);
        assert_eq!(stage.health, Health::Ok);
        assert!(stage.troubles.is_empty());

        stage.ticks_slipped = 3;
        run(&mut history, &mut stage, 0);
        assert_eq!(stage.health, Health::Failing);
        assert_eq!(stage.troubles, ["slipping"]);

        run(&mut history, &mut stage, 90);
        assert_eq!(stage.health, Health::Failing);
        run(&mut history, &mut stage, 20);
        assert_eq!(stage.health, Health::Ok);

        assert_eq!(history.samples().len(), SECONDS_KEPT);
        assert_eq!(stage.last_second.unwrap().frame_bytes, 70);
    }
}
