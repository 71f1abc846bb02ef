//! Events that start and end instances, and set their parameters, tints and texts.

use std::sync::Arc;

use emberline_effects::Effect;
use emberline_proto::v1::{self, refusal::Reason};

use super::lookup::{find_instance, find_playing};
use super::placement::check_attached_velocity;
use super::targets::{checked_targets, report_unreachable_targets};
use crate::input::{Checked, Sender, checks, refuse};
use crate::math::RigidTransform;
use crate::scene::Life;
use crate::stage::Stage;

pub(super) fn spawn(stage: &mut Stage, sender: &Sender, event: &v1::Spawn) -> Checked {
    let editor = stage.editor();
    let effect = editor.find_effect(&event.effect)?;
    let effect = with_fixed_parameters(effect, &event.parameters)?;
    check_not_over(event, &effect)?;
    let mut instance = editor.new_game_instance(effect, sender, event.id);
    instance.seed = event.seed.unwrap_or_default();
    instance.has_given_seed = event.seed.is_some();
    instance.key = event.key;
    instance.scale = checks::scale(event.scale)?;
    let layer = checks::layer(event.layer)?;
    for given in &event.parameters {
        instance.set_parameter(checks::parameter(&instance.effect, &given.name, given.value, given.color)?);
    }
    instance.set_tint(checks::tint(event.tint)?);
    instance.text = event.text.as_deref().map(checks::text).transpose()?;
    if !event.targets.is_empty() {
        instance.extras_mut().targets = checked_targets(&event.targets)?;
    }

    let position = checks::position_or_origin(event.position)?;
    let rotation = checks::rotation_or_identity(event.rotation)?;
    let velocity = checks::velocity(event.velocity)?.as_dvec3();
    if let Some(socket) = &event.attach {
        check_attached_velocity(velocity)?;
        checks::require(socket.owner != event.id, "an instance cannot take the id of the owner that it attaches to")?;
        let owner = find_playing(stage, sender, socket.owner)?;
        let editor = stage.editor();
        if let Some(layer) = layer {
            editor.check_layer_of_attached(layer, owner)?;
        }
        let link = editor.checked_link(None, owner, &socket.part, RigidTransform { position, rotation })?;
        editor.link_new_instance(&mut instance, link, layer);
    } else {
        instance.position = position;
        instance.rotation = rotation;
        instance.velocity = velocity;
        instance.layer = layer.unwrap_or(0);
    }
    // This comes after the link, so that it wins over the owner's priority.
    instance.priority = event.priority.unwrap_or(instance.priority);

    let index = stage.editor().admit_game_instance(instance)?;
    report_unreachable_targets(stage, index);
    stage.editor().play_default_script(index);
    Ok(())
}

/// Returns an effect as it is with what a spawn gives its fixed parameters.
fn with_fixed_parameters(effect: Arc<Effect>, parameters: &[v1::Parameter]) -> Checked<Arc<Effect>> {
    let mut fixed = effect.fixed_parameters().clone();
    for given in parameters {
        if let Some(setting) = fixed.get_mut(&*checks::name("parameter", &given.name)?) {
            checks::parameter(&effect, &given.name, given.value, given.color)?;
            *setting = given.value;
        }
    }
    if fixed == *effect.fixed_parameters() {
        return Ok(effect);
    }
    match effect.specialised(fixed) {
        Ok(specialised) => Ok(Arc::new(specialised)),
        Err(error) => {
            refuse(Reason::InvalidValue, format!("effect {:?} with these parameters: {}", effect.name(), error.cause))
        }
    }
}

/// Refuses a spawn that an outage has held up for longer than its effect lasts.
fn check_not_over(event: &v1::Spawn, effect: &Effect) -> Checked {
    let late_seconds = event.late_seconds;
    if let Some(seconds) = effect.file().seconds_max()
        && late_seconds > seconds
    {
        let message = format!("the spawn is {late_seconds:.1} s late, and {:?} lasts {seconds:.1} s", effect.name());
        return refuse(Reason::Late, message);
    }
    Ok(())
}

pub(super) fn set_parameter(stage: &mut Stage, sender: &Sender, event: &v1::SetParameter) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    let instance = &mut stage.scene.instances[index];
    let name = checks::name("parameter", &event.name)?;
    let is_fixed = instance.effect.fixed_parameters().contains_key(&*name);
    checks::require(
        !is_fixed,
        format_args!("parameter {name:?} stands for a number that is read once, so only a spawn can set it"),
    )?;
    instance.set_parameter(checks::parameter(&instance.effect, &event.name, event.value, event.color)?);
    Ok(())
}

pub(super) fn set_tint(stage: &mut Stage, sender: &Sender, event: &v1::SetTint) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    let tint = checks::tint(event.tint)?;
    stage.scene.instances[index].set_tint(tint);
    Ok(())
}

pub(super) fn set_text(stage: &mut Stage, sender: &Sender, event: &v1::SetText) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    stage.scene.instances[index].text = Some(checks::text(&event.text)?);
    Ok(())
}

pub(super) fn stop(stage: &mut Stage, sender: &Sender, event: &v1::Stop) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    stage.scene.instances.wind_down(index, Life::Stopped);
    Ok(())
}

pub(super) fn kill(stage: &mut Stage, sender: &Sender, event: &v1::Kill) -> Checked {
    let index = find_instance(stage, sender, event.id)?;
    stage.scene.instances.kill(index);
    Ok(())
}
