//! Instances that keep their place around every eye, and follow the time of day.

use emberline_effects::Script;
use emberline_proto::v1::sky_object::Flag;
use glam::{DQuat, DVec3};

use super::Director;
use super::admission::bare_effect;
use super::ramp::Ramp;
use super::{Figure, Instance, Life, Link};
use crate::math::euler;

/// The slot of the instance that runs its script, which is stopped with all that it created when the window closes.
const PLAYER_SLOT: u32 = 1;

#[derive(Debug)]
pub(crate) struct SkyObject {
    pub(crate) script: Option<Script>,
    /// In fractions of the day.
    pub(crate) window: [f32; 2],
    pub(crate) heading: f32,
    pub(crate) angles: [f32; 2],
    pub(crate) distance: f32,
    /// Its script has started since its window opened.
    pub(crate) playing: bool,
}

impl SkyObject {
    /// How far through its window a time of day is; `None` outside it.
    fn progress(&self, fraction: f32) -> Option<f32> {
        let [begin, end] = self.window;
        let since = (fraction - begin).rem_euclid(1.0);
        let length = if begin <= end { end - begin } else { end - begin + 1.0 };
        let open = if begin < end { (begin..=end).contains(&fraction) } else { fraction >= begin || fraction <= end };
        open.then(|| if begin == end { 0.0 } else { (since / length).min(1.0) })
    }
}

impl Figure {
    /// Gives all of it a sky object's lasting transparency, glow and limit of brightness.
    pub(crate) fn set_sky_finish(&mut self, values: [f32; 3], scroll: glam::DVec2, now: f64) {
        let whole = self.finishing(None);
        [whole.transparency, whole.glow, whole.diffuse] = values.map(Ramp::constant);
        if scroll != glam::DVec2::ZERO {
            whole.set_scroll(scroll, now);
        }
    }
}

impl Director<'_> {
    /// Places, shows and hides a sky object, and starts and stops its script.
    pub(super) fn follow_the_day(&mut self, at: usize) {
        let sky = &self.world.sky;
        let scripts = self.plays_sky_scripts;
        let tick = self.clock.tick;
        let fraction = sky.day_fraction(tick, self.options.rate) as f32;
        let instance = &mut self.instances[at];
        let audience = instance.audience();
        let life = instance.life;
        let holdings = instance.hold();
        let Some(object) = &mut holdings.sky else { return };
        let progress = object.progress(fraction);
        let opened =
            holdings.figure.as_mut().is_some_and(|figure| std::mem::replace(&mut figure.veiled, progress.is_none()));
        let plays = scripts && progress.is_some() && life == Life::Playing;
        let script = object.script.clone().filter(|_| std::mem::replace(&mut object.playing, plays) != plays);
        let [start, end] = object.angles;
        let heading = object.heading;
        let distance = f64::from(object.distance);
        let rotation = progress.map_or(instance.rotation, |along| euler([start + (end - start) * along, heading, 0.0]));
        let hidden = (audience.has(Flag::HiddenInFog) && sky.fog.end > 0.0)
            || (audience.has(Flag::Weather) && sky.weather.rain.max(sky.weather.snow) == 0.0);
        let now = (rotation * DVec3::NEG_Z * distance, rotation, hidden);
        instance.changes.pose |= now != (instance.position, instance.rotation, instance.hidden);
        instance.changes.teleported |= opened && progress.is_some();
        (instance.position, instance.rotation, instance.hidden) = now;
        match script {
            Some(script) if plays => self.start_sky_script(at, script),
            Some(_) => {
                for player in self.instances[at].children().to_vec() {
                    if self.instances[player].link.as_ref().is_some_and(|link| link.slot == Some(PLAYER_SLOT)) {
                        self.instances.wind_down(player, Life::Stopped);
                    }
                }
            }
            None => {}
        }
    }

    fn start_sky_script(&mut self, at: usize, script: Script) {
        let owner = &self.instances[at];
        let link =
            Link { owner: at, part: String::new(), offset: (DVec3::ZERO, DQuat::IDENTITY), slot: Some(PLAYER_SLOT) };
        let player = Instance { seed: owner.seed ^ self.clock.tick.0, ..Instance::new(bare_effect(), &owner.sender) };
        match self.admit(self.linked(player, link, 1.0, None)) {
            Ok(player) => {
                let queued = self.play(player, script.clone());
                self.report_jam(player, &script, queued);
            }
            Err(refused) => self.report(at, "unusable-definition", &script.to_string(), &refused),
        }
    }
}
