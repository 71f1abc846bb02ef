//! Events about models, their clips, and sky objects.

use std::f32::consts::TAU;
use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::{Animate, Model};
use emberline_proto::v1::{self, refusal::Reason};
use glam::DVec2;

use super::instance::{find_or_admit, place, playing_if_any};
use crate::checks::{self, Checked, LOCAL_METRES_MAX, refuse};
use crate::scene::{Director, Instance, SkyObject};
use crate::{Refused, Sender};

const SECONDS: std::ops::RangeInclusive<f32> = 0.0..=3600.0;

/// The effect that holds a model, and the scale that an event gives it.
fn find_model(director: &Director<'_>, url: &str, scale: Option<f32>) -> Checked<(Arc<Effect>, f64)> {
    checks::name("model", url)?;
    let home = director.library.model(url).map_err(|message| Refused { reason: Reason::UnknownModel, message })?;
    Ok((home.clone(), checks::number("scale", scale.unwrap_or(1.0), Model::SCALE)?.into()))
}

pub(super) fn set_model(director: &mut Director<'_>, sender: &Sender, model: &v1::Model) -> Checked {
    let (home, scale) =
        (!model.url.is_empty()).then(|| find_model(director, &model.url, model.scale)).transpose()?.unzip();
    model.position.map(checks::position).transpose()?;
    checks::rotation_or_none(model.rotation)?;
    let is_new = playing_if_any(director.instances, sender, model.id)?.is_none();
    let at = find_or_admit(director, sender, model.id, None, model.layer)?;
    // A new one starts at the origin, as a spawn does.
    place(director, at, model.position.or(is_new.then(Default::default)), model.rotation)?;
    if let Some(home) = home.as_ref().filter(|_| director.instances[at].effect.name().is_empty()) {
        director.instances[at].range = home.file().range;
    }
    director.instances[at].lasting = true;
    director.set_model(at, home.as_ref(), scale.unwrap_or(1.0));
    Ok(())
}

pub(super) fn play_clip(director: &mut Director<'_>, at: usize, event: &v1::Animate) -> Checked {
    checks::name("clip", &event.clip)?;
    let animate = Animate {
        clip: event.clip.clone(),
        speed: checks::number("speed", event.speed.unwrap_or(1.0), Animate::SPEED)?,
        once: event.once,
        from: event.from.map(|from| checks::number("from", from, SECONDS)).transpose()?,
        fade: checks::number("fade", event.fade, SECONDS)?,
    };
    let now = director.clock.seconds();
    let instance = &mut director.instances[at];
    let Some(figure) = &mut instance.hold().figure else {
        return refuse(Reason::UnknownClip, format!("instance {} has no model", event.id));
    };
    figure.animate(&animate, now).or_else(|message| refuse(Reason::UnknownClip, message))?;
    instance.changes.pose = true;
    director.instances.animated.insert(director.instances[at].serial, at);
    Ok(())
}

pub(super) fn sky_object(director: &mut Director<'_>, sender: &Sender, event: &v1::SkyObject) -> Checked {
    let (home, scale) = find_model(director, &event.url, event.scale)?;
    event.script.splitn(2, ':').try_for_each(|half| checks::name("script", half).map(drop))?;
    let script = (!event.script.is_empty()).then(|| director.library.script(&event.script, Some(&home))).transpose();
    let unit = |what, value| checks::number(what, value, 0.0..=1.0);
    let angle = |what, value| checks::number(what, value, -2.0 * TAU..=2.0 * TAU);
    let object = SkyObject {
        script: script.or_else(|message| refuse(Reason::UnknownScript, message))?,
        window: [unit("begin", event.begin)?, unit("end", event.end)?],
        heading: angle("heading", event.heading)?,
        angles: [angle("start_angle", event.start_angle)?, angle("end_angle", event.end_angle)?],
        distance: checks::number("distance", event.distance, 0.0..=LOCAL_METRES_MAX)?,
        playing: false,
    };
    let brightness = unit("max_brightness", event.max_brightness.unwrap_or(1.0))?;
    let finish = [unit("transparency", event.transparency)?, unit("glow", event.glow)?, brightness];
    let [u, v] = [event.scroll_u, event.scroll_v].map(|speed| checks::number("scroll", speed, -1000.0..=1000.0));
    let scroll = DVec2::new(u?.into(), v?.into());
    let now = director.clock.seconds();
    let at = director.admit_named(Instance {
        sky: Some(event.flags),
        placed: true,
        ..director.bare(sender, event.id, None, None)?
    })?;
    director.set_model(at, Some(&home), scale);
    director.instances[at].changes.teleported = true;
    let holdings = director.instances[at].hold();
    holdings.sky = Some(Box::new(object));
    holdings.figure.iter_mut().for_each(|figure| figure.set_sky_finish(finish, scroll, now));
    Ok(())
}
