//! Events about models, their clips, and sky objects.

use std::f32::consts::TAU;
use std::sync::Arc;

use emberline_effects::Effect;
use emberline_effects::format::{Animate, Model};
use emberline_proto::v1::{self, refusal::Reason};
use glam::DVec2;

use super::checks::{self, Checked, LOCAL_METRES_MAX, refuse};
use crate::owners::{Instance, SkyObject};
use crate::{Refused, Sender, Stage};

const SECONDS: std::ops::RangeInclusive<f32> = 0.0..=3600.0;

impl Stage {
    /// The effect that holds a model, and the scale that an event gives it.
    fn find_model(&self, url: &str, scale: Option<f32>) -> Checked<(Arc<Effect>, f64)> {
        checks::name("model", url)?;
        let home = self.library.model(url).map_err(|message| Refused { reason: Reason::UnknownModel, message })?;
        Ok((home.clone(), checks::number("scale", scale.unwrap_or(1.0), Model::SCALE)?.into()))
    }

    pub(super) fn model(&mut self, sender: &Sender, model: &v1::Model) -> Checked {
        let (home, scale) =
            (!model.url.is_empty()).then(|| self.find_model(&model.url, model.scale)).transpose()?.unzip();
        model.position.map(checks::position).transpose()?;
        checks::rotation_or_none(model.rotation)?;
        self.instances.find(sender, model.id).map(|_| self.playing(sender, model.id)).transpose()?;
        let at = self.find_or_admit(sender, model.id, None, model.layer)?;
        self.place(at, model.position, model.rotation)?;
        if let Some(home) = home.as_ref().filter(|_| self.instances[at].effect.name().is_empty()) {
            self.instances[at].range = home.file().range;
        }
        self.instances[at].lasting = true;
        self.set_model(at, home.as_ref(), scale.unwrap_or(1.0));
        Ok(())
    }

    pub(super) fn play_clip(&mut self, at: usize, event: &v1::Animate) -> Checked {
        checks::name("clip", &event.clip)?;
        let animate = Animate {
            clip: event.clip.clone(),
            speed: checks::number("speed", event.speed.unwrap_or(1.0), Animate::SPEED)?,
            once: event.once,
            from: event.from.map(|from| checks::number("from", from, SECONDS)).transpose()?,
            fade: checks::number("fade", event.fade, SECONDS)?,
        };
        let (now, instance) = (self.script_time(), &mut self.instances[at]);
        let Some(figure) = &mut instance.hold().figure else {
            return refuse(Reason::UnknownClip, format!("instance {} has no model", event.id));
        };
        figure.animate(&animate, now).or_else(|message| refuse(Reason::UnknownClip, message))?;
        instance.changes.pose = true;
        self.instances.animated.insert(self.instances[at].serial, at);
        Ok(())
    }

    pub(super) fn sky_object(&mut self, sender: &Sender, event: &v1::SkyObject) -> Checked {
        let (home, scale) = self.find_model(&event.url, event.scale)?;
        event.script.splitn(2, ':').try_for_each(|half| checks::name("script", half).map(drop))?;
        let script = (!event.script.is_empty()).then(|| self.library.script(&event.script, Some(&home))).transpose();
        let (unit, angle) = (
            |what, value| checks::number(what, value, 0.0..=1.0),
            |what, value| checks::number(what, value, -2.0 * TAU..=2.0 * TAU),
        );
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
        let (scroll, now) = (DVec2::new(u?.into(), v?.into()), self.script_time());
        let at =
            self.admit(Instance { sky: Some(event.flags), placed: true, ..self.bare(sender, event.id, None, None)? })?;
        self.spawns += 1;
        self.set_model(at, Some(&home), scale);
        self.instances[at].changes.teleported = true;
        let holdings = self.instances[at].hold();
        holdings.sky = Some(Box::new(object));
        holdings.figure.iter_mut().for_each(|figure| figure.set_sky_finish(finish, scroll, now));
        Ok(())
    }
}
