//! Posts a live stage's counters and tables for its operators, and logs the first of each kind of loss.

use std::cmp::Reverse;

use emberline_proto::v1;
use emberline_sim::{Counters, Stage};

use crate::stage::handle::StageHandle;
use crate::telemetry::{BudgetLimit, EffectCost, StageStatus};

/// This many effects are listed for their time, and as many more for their bytes.
const COSTLIEST_EFFECTS: usize = 16;

/// A total that should stay 0, with what the log says when it first rises.
struct Loss {
    total: u64,
    message: &'static str,
}

fn losses(status: &StageStatus) -> [Loss; 8] {
    let loss = |total, message| Loss { total, message };
    let simulation = &status.simulation;
    let shedding = match status.budget_limit {
        BudgetLimit::StageBytesMax => "the stage is at particles_max or stage_bytes_max, and has shed emitters",
        BudgetLimit::DaemonBytesMax => "the stage is at its share of daemon_bytes_max, and has shed emitters",
        BudgetLimit::TickPercentMax => "the stage's ticks are over tick_percent_max, and it has shed emitters",
    };
    [
        loss(simulation.particles_shed, shedding),
        loss(simulation.births_over_budget, "one tick had no room for all its births"),
        loss(status.ticks_slipped, "the stage cannot keep up, and has slipped ticks"),
        loss(simulation.births_over_cap, "an emitter is at its max_live, and has dropped births"),
        loss(simulation.out_of_reach, "particles flew out of their source's reach, and were removed"),
        loss(simulation.marks_evicted, "the room for footprints or foam is full, and the oldest have gone"),
        loss(status.resyncs, "a viewer fell behind, and was resynchronised"),
        loss(status.events_refused, "an event was refused; its sender was told why"),
    ]
}

/// Posts a tick that took `seconds`. `post_others` posts the counters that are kept outside the simulation.
pub(super) fn post_tick(
    handle: &StageHandle,
    stage: &mut Stage,
    seconds: f64,
    post_others: impl FnOnce(&mut StageStatus),
) {
    let notices = stage.take_notices();

    let mut telemetry = handle.telemetry();
    telemetry.add_notices(&notices);
    let losses_before = losses(&telemetry.status);
    telemetry.status.simulation = stage.counters();
    telemetry.status.emitters_shed = stage.emitters_shed();
    post_others(&mut telemetry.status);
    let losses_after = losses(&telemetry.status);
    telemetry.count_tick(stage.tick(), seconds);
    // Writing to the log may block, so let go of the lock first.
    drop(telemetry);

    for notice in notices {
        tracing::warn!(stage = ?handle.name, notice = notice.name, cause = ?notice.message, "a fault in the stage");
    }
    for (before, after) in losses_before.iter().zip(&losses_after) {
        if before.total == 0 && after.total > 0 {
            tracing::warn!(stage = ?handle.name, "{}", after.message);
        }
    }
}

/// Posts the draws that the stage's own tripwires have dropped. Returns those, with the ones that viewers have reported
/// since the last tick, for the recorder.
pub(super) fn post_violations(handle: &StageHandle, stage: &mut Stage) -> Vec<v1::Violation> {
    let mut telemetry = handle.telemetry();
    let new = telemetry.add_violations(stage.take_violations().into_iter().map(Into::into));
    let unrecorded = telemetry.take_unrecorded_violations();
    drop(telemetry);
    for violation in new {
        violation.log();
    }
    unrecorded
}

/// Those of a stage's counters that change whenever its tables do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Activity {
    events: u64,
    instances: usize,
    sources: usize,
    particles: usize,
    block_bytes: u64,
}

/// Posts a stage's census and its costliest effects. Making them visits every source, so a still stage keeps its last.
#[derive(Debug, Default)]
pub(super) struct Tables {
    /// The stage's activity a second ago.
    activity: Activity,
    /// Whether the posted tables are of a second in which nothing changed.
    are_of_still_second: bool,
}

impl Tables {
    /// It must be called once a second, since the costs add up between calls.
    pub(super) fn post(&mut self, handle: &StageHandle, stage: &mut Stage) {
        let Counters { instances, sources, particles, block_bytes, .. } = stage.counters();
        let activity =
            Activity { events: handle.telemetry().status.events, instances, sources, particles, block_bytes };
        let is_still = std::mem::replace(&mut self.activity, activity) == activity;
        if is_still && self.are_of_still_second {
            stage.forget_costs();
            return;
        }
        self.are_of_still_second = is_still;

        let effects = take_costliest_effects(stage);
        let census = stage.census();
        let mut telemetry = handle.telemetry();
        telemetry.effects = effects;
        telemetry.census = census;
    }
}

/// The effects that took most time and, of the rest, those that took most bytes.
fn take_costliest_effects(stage: &mut Stage) -> Vec<EffectCost> {
    let ticks = f64::from(stage.rate().per_second());
    let mut effects = Vec::new();
    for (effect, cost) in stage.take_costs() {
        effects.push(EffectCost {
            effect,
            instances: cost.instances,
            particles: cost.particles,
            tick_seconds: cost.nanoseconds as f64 / 1e9 / ticks,
            bytes_per_second: cost.bytes,
        });
    }
    effects.sort_by(|first, second| second.tick_seconds.total_cmp(&first.tick_seconds));
    if let Some(rest) = effects.get_mut(COSTLIEST_EFFECTS..) {
        rest.sort_by_key(|cost| Reverse(cost.bytes_per_second));
    }
    effects.truncate(2 * COSTLIEST_EFFECTS);
    effects
}
