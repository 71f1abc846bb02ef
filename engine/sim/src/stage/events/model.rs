//! Events about models, their clips, and sky objects.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;
use std::sync::Arc;

use emberline_effects::format::{Animate, Model};
use emberline_effects::{Effect, Library, Script};
use emberline_proto::v1::{self, refusal::Reason};
use glam::DVec2;

use super::lookup::{find_or_admit_owner, find_playing, find_playing_if_any};
use super::placement::{place, position_of_owner};
use crate::input::checks::{self, LOCAL_METRES_MAX};
use crate::input::{Checked, Refused, Sender, refuse};
use crate::scene::{SkyFinish, SkyObject};
use crate::stage::Stage;

/// The times within a clip, and the lengths of a fade, that an event may give: up to an hour.
const SECONDS: RangeInclusive<f32> = 0.0..=3600.0;
/// The angles of a sky object: two whole turns either way.
const RADIANS: RangeInclusive<f32> = -2.0 * TAU..=2.0 * TAU;
/// The speeds of a sky object's texture, in textures a second.
const SCROLL_SPEED: RangeInclusive<f32> = -1000.0..=1000.0;

/// A model of the library, at the scale that an event gives it.
struct ScaledModel {
    /// The effect that holds the model.
    effect: Arc<Effect>,
    scale: f64,
}

fn find_model(library: &Library, url: &str, scale: Option<f32>) -> Checked<ScaledModel> {
    checks::name("model", url)?;
    let effect = library.model(url).map_err(|message| Refused { reason: Reason::UnknownModel, message })?;
    let scale = checks::number("scale", scale.unwrap_or(1.0), Model::SCALE)?;
    Ok(ScaledModel { effect: effect.clone(), scale: scale.into() })
}

/// Gives an instance a model, or with an empty `url` takes its model away. A free id gets a new bare owner.
pub(super) fn set_model(stage: &mut Stage, sender: &Sender, event: &v1::Model) -> Checked {
    let model = if event.url.is_empty() { None } else { Some(find_model(&stage.library, &event.url, event.scale)?) };
    // `place` checks these again, but only once a new owner has been admitted.
    checks::optional_position(event.position)?;
    checks::rotation_or_identity(event.rotation)?;
    let tint = checks::tint(event.tint)?;
    let existing = find_playing_if_any(stage, sender, event.id)?.map(|index| &stage.scene.instances[index]);
    let is_new = existing.is_none();
    let shape = match model.as_ref().and_then(|model| model.effect.model()).filter(|_| event.solid) {
        Some(file) => {
            // Particles of every layer meet it, and would show where it is to views that may not see it.
            let layer = existing.map_or(event.layer.unwrap_or(0), |instance| instance.layer);
            checks::require(layer == 0, format_args!("a solid model must be in layer 0"))?;
            stage.solid_models.admit(file, existing.map(|instance| instance.serial))?
        }
        None => None,
    };

    let index = find_or_admit_owner(stage, sender, event.id, None, event.layer)?;
    let instance = &mut stage.scene.instances[index];
    place(instance, position_of_owner(event.position, is_new), event.rotation)?;
    instance.is_lasting = true;
    if event.tint.is_some() {
        instance.set_tint(tint);
    }
    stage.solid_models.set(index, instance.serial, shape, &mut stage.world);
    let Some(model) = model else {
        stage.editor().set_model(index, None, 1.0);
        return Ok(());
    };
    let is_bare_owner = instance.effect.name().is_empty();
    if is_bare_owner {
        instance.range = model.effect.file().range;
    }
    stage.editor().set_model(index, Some(&model.effect), model.scale);
    Ok(())
}

pub(super) fn play_clip(stage: &mut Stage, sender: &Sender, event: &v1::Animate) -> Checked {
    let index = find_playing(stage, sender, event.id)?;
    checks::name("clip", &event.clip)?;
    let animate = Animate {
        clip: event.clip.clone(),
        speed: checks::number("speed", event.speed.unwrap_or(1.0), Animate::SPEED)?,
        once: event.once,
        from: event.from.map(|from| checks::number("from", from, SECONDS)).transpose()?,
        fade: checks::number("fade", event.fade, SECONDS)?,
    };
    let instance = &mut stage.scene.instances[index];
    let Some(model) = instance.model_mut() else {
        return refuse(Reason::UnknownClip, format!("instance {} has no model", event.id));
    };
    let outcome = model.play_clip(&animate, stage.clock.seconds());
    outcome.map_err(|message| Refused { reason: Reason::UnknownClip, message })?;
    instance.changes.pose = true;
    stage.scene.instances.mark_animated(index);
    Ok(())
}

pub(super) fn add_sky_object(stage: &mut Stage, sender: &Sender, event: &v1::SkyObject) -> Checked {
    let model = find_model(&stage.library, &event.url, event.scale)?;
    let object = SkyObject {
        script: find_sky_script(&stage.library, &event.script, &model.effect)?,
        begin: checks::fraction("begin", event.begin)?,
        end: checks::fraction("end", event.end)?,
        heading: checks::number("heading", event.heading, RADIANS)?,
        start_angle: checks::number("start_angle", event.start_angle, RADIANS)?,
        end_angle: checks::number("end_angle", event.end_angle, RADIANS)?,
        distance: checks::number("distance", event.distance, 0.0..=LOCAL_METRES_MAX)?,
        is_script_playing: false,
    };
    let finish = checked_sky_finish(event)?;

    let mut editor = stage.editor();
    let mut owner = editor.new_bare_owner(sender, event.id, None, None)?;
    owner.sky_flags = Some(event.flags);
    owner.is_placed = true;
    let index = editor.admit_game_instance(owner)?;
    editor.set_model(index, Some(&model.effect), model.scale);

    let instance = &mut stage.scene.instances[index];
    // The next tick takes it from the origin to its place in the sky.
    instance.changes.teleported = true;
    instance.extras_mut().sky_object = Some(Box::new(object));
    if let Some(model) = instance.model_mut() {
        model.set_sky_finish(finish, stage.clock.seconds());
    }
    Ok(())
}

/// Finds a sky object's script; `None` for an empty name. An unqualified name is one of the model's own effect.
fn find_sky_script(library: &Library, name: &str, model_effect: &Arc<Effect>) -> Checked<Option<Script>> {
    checks::qualified_name("script", name)?;
    if name.is_empty() {
        return Ok(None);
    }
    match library.script(name, Some(model_effect)) {
        Ok(script) => Ok(Some(script)),
        Err(message) => refuse(Reason::UnknownScript, message),
    }
}

fn checked_sky_finish(event: &v1::SkyObject) -> Checked<SkyFinish> {
    let max_brightness = checks::fraction("max_brightness", event.max_brightness.unwrap_or(1.0))?;
    let transparency = checks::fraction("transparency", event.transparency)?;
    let glow = checks::fraction("glow", event.glow)?;
    let scroll_u = checks::number("scroll", event.scroll_u, SCROLL_SPEED)?;
    let scroll_v = checks::number("scroll", event.scroll_v, SCROLL_SPEED)?;
    Ok(SkyFinish { transparency, glow, max_brightness, scroll: DVec2::new(scroll_u.into(), scroll_v.into()) })
}
