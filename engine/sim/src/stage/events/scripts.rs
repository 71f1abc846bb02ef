//! Events that play a script on an owner: by its name, or by what has happened to the owner.

use emberline_proto::v1::{self, refusal::Reason};

use super::lookup::find_playing;
use crate::input::{Checked, Refused, Sender, checks};
use crate::scene::InstanceIndex;
use crate::stage::Stage;

pub(super) fn play(stage: &mut Stage, sender: &Sender, event: &v1::Play) -> Checked {
    let index = find_playing(stage, sender, event.id)?;
    play_named(stage, index, &event.script)
}

/// Plays the first script of the trigger's table whose threshold the intensity does not pass.
///
/// A kind that the owner has no table for, a NaN, and an intensity above every threshold all play nothing.
pub(super) fn trigger(stage: &mut Stage, sender: &Sender, event: &v1::Trigger) -> Checked {
    let index = find_playing(stage, sender, event.id)?;
    let kind = checks::name("kind", &event.kind)?;
    let effect = stage.scene.instances[index].effect.clone();
    let Some(table) = effect.file().owner.as_ref().and_then(|owner| owner.triggers.get(&kind)) else {
        let subject = format!("{}:{kind}", effect.name());
        let message = || format!("effect {:?} has no trigger of the kind {kind:?}, so nothing plays", effect.name());
        stage.notices.raise("unknown-trigger", &subject, stage.clock.current_tick(), message);
        return Ok(());
    };
    match table.iter().find(|(threshold, _)| event.intensity <= *threshold) {
        Some((_, script)) => play_named(stage, index, script),
        None => Ok(()),
    }
}

fn play_named(stage: &mut Stage, index: InstanceIndex, name: &str) -> Checked {
    checks::qualified_name("script", name)?;
    // A bare owner has no scripts of its own for an unqualified name to mean.
    let effect = &stage.scene.instances[index].effect;
    let own_effect = (!effect.name().is_empty()).then_some(effect);
    let script = stage.library.script(name, own_effect);
    let script = script.map_err(|message| Refused { reason: Reason::UnknownScript, message })?;
    stage.editor().play(index, script).map_err(|error| Refused { reason: Reason::Limit, message: error.to_string() })
}
