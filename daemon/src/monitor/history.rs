//! A stage's recent seconds, and what they say of its health.

use std::collections::VecDeque;

use serde::Serialize;

use super::StageStatus;
use crate::BudgetLimit;

const SECONDS_KEPT: usize = 120;
/// A trouble counts for this long.
const HEALTH_SECONDS: usize = 10;
/// A mean tick over this share of its period leaves no room for a burst.
const BUSY_SHARE: f64 = 0.75;
/// A stage whose tick has run this long is stuck.
const STUCK_SECONDS: f64 = 1.0;

/// Times, counted in buckets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Histogram {
    /// For each of [`Self::BOUNDS`], those above the bound before it.
    pub counts: [u64; Self::BOUNDS.len()],
    /// In seconds.
    pub sum: f64,
}

impl Histogram {
    /// In seconds.
    pub const BOUNDS: [f64; 13] =
        [0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256, 1.024, f64::MAX];

    pub(crate) fn observe(&mut self, seconds: f64) {
        self.counts[Self::BOUNDS.partition_point(|&bound| bound < seconds)] += 1;
        self.sum += seconds;
    }
}

/// One second of a stage's ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Sample {
    /// Counts the stage's samples.
    pub index: u64,
    /// The mean.
    pub tick_seconds: f32,
    /// The longest.
    pub tick_seconds_max: f32,
    /// At its end.
    pub particles: usize,
    /// At its end.
    pub views: usize,
    /// Queued for all views.
    pub frame_bytes: u64,
    /// The part of that in keyframes.
    pub keyframe_bytes: u64,
    /// Draws dropped.
    pub tripwires: u64,
}

/// How much a stage needs an operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    /// Not at all.
    #[default]
    Ok,
    /// Something is being lost.
    Warning,
    /// Every viewer, or the recording, is affected.
    Failing,
}

type Rising = (&'static str, Health, fn(&StageStatus) -> u64);

const SHEDDING: &str = "shedding-emitters";

/// Totals whose rising is a trouble.
const RISING: [Rising; 9] = [
    ("relay-gaps", Health::Warning, |stage| stage.relay.map_or(0, |relay| relay.gaps)),
    ("two-origins", Health::Warning, |stage| stage.relay.map_or(0, |relay| relay.conflicts)),
    ("slipping", Health::Failing, |stage| stage.ticks_slipped),
    ("tripwires", Health::Warning, |stage| stage.tripwires),
    ("refusing-events", Health::Warning, |stage| stage.events_refused),
    ("resyncs", Health::Warning, |stage| stage.resyncs),
    ("script-faults", Health::Warning, |stage| stage.faults),
    ("dropping-births", Health::Warning, |stage| stage.births_over_cap + stage.births_over_budget),
    (SHEDDING, Health::Warning, |stage| stage.particles_shed),
];

#[derive(Debug, Default)]
pub(crate) struct History {
    /// Each with the totals of [`RISING`] at its start.
    samples: VecDeque<(Sample, [u64; RISING.len()])>,
    /// The second in hand, with sums for means and with totals at its start for counts.
    open: (Sample, [u64; RISING.len()]),
    ticks: u32,
}

impl History {
    /// Takes a tick, once the status has all of it.
    pub(super) fn note(&mut self, seconds: f32, stage: &StageStatus) {
        let open = &mut self.open.0;
        (open.tick_seconds, open.tick_seconds_max) = (open.tick_seconds + seconds, open.tick_seconds_max.max(seconds));
        self.ticks += 1;
        if self.ticks < stage.tick_rate {
            return;
        }
        let &StageStatus { particles, views, frame_bytes, keyframe_bytes, tripwires, .. } = stage;
        let next = Sample { index: open.index + 1, frame_bytes, keyframe_bytes, tripwires, ..Sample::default() };
        let (open, totals) = std::mem::replace(&mut self.open, (next, RISING.map(|(.., read)| read(stage))));
        let sample = Sample {
            tick_seconds: open.tick_seconds / std::mem::take(&mut self.ticks) as f32,
            particles,
            views,
            frame_bytes: frame_bytes - open.frame_bytes,
            keyframe_bytes: keyframe_bytes - open.keyframe_bytes,
            tripwires: tripwires - open.tripwires,
            ..open
        };
        self.samples.drain(..self.samples.len().saturating_sub(SECONDS_KEPT - 1));
        self.samples.push_back((sample, totals));
    }

    pub(super) fn samples(&self) -> Vec<Sample> {
        self.samples.iter().map(|(sample, _)| *sample).collect()
    }

    /// Fills in its latest second, its troubles and its health.
    pub(super) fn judge(&self, stage: &mut StageStatus) {
        let (_, before) = self.samples.get(self.samples.len().saturating_sub(HEALTH_SECONDS)).unwrap_or(&self.open);
        let rising =
            RISING.iter().zip(before).map(|(&(name, health, read), &before)| (name, health, read(stage) > before));
        // What is shed may have ended at once, or may stay shed for longer than its loss counts.
        let is_shedding = stage.emitters_shed > 0 || rising.clone().any(|(name, _, holds)| name == SHEDDING && holds);
        let present = [
            ("stuck", Health::Failing, stage.tick_running_seconds >= STUCK_SECONDS),
            (
                "origin-silent",
                Health::Failing,
                !stage.simulated && stage.relay.is_some_and(|relay| !relay.flowing && relay.gaps > 0),
            ),
            ("recording-failed", Health::Failing, stage.recording && stage.recorded.error.is_some()),
            ("near-tick-budget", Health::Warning, stage.tick_seconds * f64::from(stage.tick_rate) > BUSY_SHARE),
            (SHEDDING, Health::Warning, is_shedding),
            ("over-tick-budget", Health::Warning, is_shedding && stage.budget_limit == BudgetLimit::TickPercentMax),
            ("short-of-memory", Health::Warning, is_shedding && stage.budget_limit == BudgetLimit::DaemonBytesMax),
            ("thin-links", Health::Warning, stage.sources_shed > 0),
        ];
        let troubles: Vec<_> =
            rising.filter(|(name, ..)| *name != SHEDDING).chain(present).filter(|(.., holds)| *holds).collect();
        stage.health = troubles.iter().map(|(_, health, _)| *health).max().unwrap_or_default();
        stage.troubles = troubles.into_iter().map(|(name, ..)| name).collect();
        stage.last_second = self.samples.back().map(|(sample, _)| *sample);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trouble_shows_at_once_and_passes_after_ten_seconds_and_the_history_is_bounded() {
        let (mut history, mut stage) = (History::default(), StageStatus { tick_rate: 10, ..StageStatus::default() });
        let mut run = |stage: &mut StageStatus, ticks| {
            for _ in 0..ticks {
                stage.frame_bytes += 7;
                history.note(0.001, stage);
            }
            history.judge(stage);
            (stage.health, stage.troubles.clone())
        };
        assert_eq!(run(&mut stage, 2000), (Health::Ok, vec![]));
        stage.ticks_slipped = 3;
        assert_eq!(run(&mut stage, 0), (Health::Failing, vec!["slipping"]));
        assert_eq!([90, 20].map(|ticks| run(&mut stage, ticks).0), [Health::Failing, Health::Ok]);
        assert_eq!((history.samples().len(), stage.last_second.unwrap().frame_bytes), (SECONDS_KEPT, 70));
    }
}
