//! The troubles that a stage can have, each with its name and how grave it is.
//!
//! A trouble is either a total that has risen lately, or a condition that holds now.

use super::stage_status::{BudgetLimit, Health, StageStatus};

/// A mean tick over this share of its period leaves no room for a burst.
const BUSY_SHARE: f64 = 0.75;
/// A stage whose tick has run this long is stuck.
const STUCK_SECONDS: f64 = 1.0;

/// A total whose rising is a trouble.
struct RisingTrouble {
    name: &'static str,
    health: Health,
    total: fn(&StageStatus) -> u64,
}

const RISING_TROUBLES: [RisingTrouble; 8] = [
    RisingTrouble { name: "relay-gaps", health: Health::Warning, total: |stage| stage.relay.unwrap_or_default().gaps },
    RisingTrouble {
        name: "two-origins",
        health: Health::Warning,
        total: |stage| stage.relay.unwrap_or_default().conflicts,
    },
    RisingTrouble { name: "slipping", health: Health::Failing, total: |stage| stage.ticks_slipped },
    RisingTrouble { name: "tripwires", health: Health::Warning, total: |stage| stage.tripwires },
    RisingTrouble { name: "refusing-events", health: Health::Warning, total: |stage| stage.events_refused },
    RisingTrouble { name: "resyncs", health: Health::Warning, total: |stage| stage.resyncs },
    RisingTrouble { name: "script-faults", health: Health::Warning, total: |stage| stage.simulation.notices },
    RisingTrouble {
        name: "dropping-births",
        health: Health::Warning,
        total: |stage| stage.simulation.births_over_cap + stage.simulation.births_over_budget,
    },
];

/// A stage's totals at an earlier moment, against which a rise shows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Baseline {
    /// The total of each of [`RISING_TROUBLES`].
    totals: [u64; RISING_TROUBLES.len()],
    particles_shed: u64,
}

impl Baseline {
    pub(super) fn of(stage: &StageStatus) -> Self {
        Self {
            totals: RISING_TROUBLES.map(|trouble| (trouble.total)(stage)),
            particles_shed: stage.simulation.particles_shed,
        }
    }
}

/// What is wrong with a stage.
#[derive(Default)]
pub(super) struct Diagnosis {
    pub(super) troubles: Vec<&'static str>,
    /// The health that the worst of the troubles gives.
    pub(super) health: Health,
}

impl Diagnosis {
    /// Finds the troubles that a stage has now, or has had since the baseline.
    pub(super) fn of(stage: &StageStatus, baseline: &Baseline) -> Self {
        let mut diagnosis = Self::default();
        for (trouble, earlier_total) in RISING_TROUBLES.iter().zip(baseline.totals) {
            diagnosis.add_if((trouble.total)(stage) > earlier_total, trouble.name, trouble.health);
        }

        let is_stuck = stage.tick_running_seconds >= STUCK_SECONDS;
        diagnosis.add_if(is_stuck, "stuck", Health::Failing);

        let has_lost_origin = !stage.simulated && stage.relay.is_some_and(|relay| !relay.flowing && relay.gaps > 0);
        diagnosis.add_if(has_lost_origin, "origin-silent", Health::Failing);

        let has_recording_failed = stage.recording && stage.recorded.error.is_some();
        diagnosis.add_if(has_recording_failed, "recording-failed", Health::Failing);

        let share_of_period = stage.tick_seconds * f64::from(stage.tick_rate);
        diagnosis.add_if(share_of_period > BUSY_SHARE, "near-tick-budget", Health::Warning);

        // What is shed may have ended at once, or may stay shed for longer than its loss counts.
        let is_shedding = stage.emitters_shed > 0 || stage.simulation.particles_shed > baseline.particles_shed;
        if is_shedding {
            diagnosis.add("shedding-emitters", Health::Warning);
            match stage.budget_limit {
                BudgetLimit::TickPercentMax => diagnosis.add("over-tick-budget", Health::Warning),
                BudgetLimit::DaemonBytesMax => diagnosis.add("short-of-memory", Health::Warning),
                BudgetLimit::StageBytesMax => {}
            }
        }

        diagnosis.add_if(stage.sources_shed > 0, "thin-links", Health::Warning);
        diagnosis
    }

    fn add(&mut self, name: &'static str, health: Health) {
        self.troubles.push(name);
        self.health = self.health.max(health);
    }

    fn add_if(&mut self, holds: bool, name: &'static str, health: Health) {
        if holds {
            self.add(name, health);
        }
    }
}
