//! Events about the stage as a whole: its rules, who watches it, its budget, and clearing it.

use emberline_proto::{limits, v1};

use super::features;
use crate::input::{Checked, Sender, checks};
use crate::stage::Stage;

/// Changes those of the rules that the event gives.
pub(super) fn set_rules(stage: &mut Stage, event: &v1::Rules) -> Checked {
    let scene = &mut stage.scene;
    if let Some(sleeps) = event.sleep_out_of_view {
        // A stage that starts to sleep has no watchers until an event lists them.
        let watchers = sleeps.then(|| scene.watchers().cloned().unwrap_or_default());
        scene.set_watchers(watchers);
    }
    if let Some(plays) = event.sky_scripts {
        scene.plays_sky_scripts = plays;
    }
    Ok(())
}

/// Says who watches. That means nothing to a stage that does not sleep out of view.
pub(super) fn set_watchers(stage: &mut Stage, event: &v1::Watchers) -> Checked {
    let sleeps = stage.scene.watchers().is_some();
    stage.scene.set_watchers(sleeps.then(|| event.clone()));
    Ok(())
}

/// Lowers the budget of memory for particles, or with none returns to that of the options.
pub(super) fn set_budget(stage: &mut Stage, event: &v1::Budget) -> Checked {
    stage.visuals.particles.bytes_max = event.bytes_max.map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
    Ok(())
}

/// Stops all of a sender's instances, and removes its features too if the event says so.
pub(super) fn clear(stage: &mut Stage, sender: &Sender, event: &v1::Clear) -> Checked {
    stage.scene.instances.stop_all_of(sender);
    stage.sight.remove_sightlines_of(sender);
    if event.features {
        features::remove_all_of(stage, sender);
        stage.visuals.plays.clear_preloads(sender, &mut stage.scene.sleep);
    }
    Ok(())
}

/// Checks a marker, which changes nothing in the simulation.
pub(super) fn check_marker(event: &v1::Marker) -> Checked {
    let limit = limits::NAME_BYTES_MAX;
    let is_sound = (1..=limit).contains(&event.label.len());
    checks::require(is_sound, format_args!("a marker's label must be 1 to {limit} bytes"))
}
