//! Moves sky objects with the time of day, and runs their scripts while they are up.

use emberline_effects::Script;
use emberline_proto::v1::sky_object::Flag;
use glam::DVec3;

use super::{BARE_EFFECT, SceneEditor};
use crate::math::RigidTransform;
use crate::scene::instance::{Instance, InstanceIndex, Life, Link};

/// The slot of the child that runs a sky object's script. Stopping that child stops all that the script created.
const SCRIPT_RUNNER_SLOT: u32 = 1;

impl SceneEditor<'_> {
    /// Places, shows and hides an instance that is a sky object, and starts and stops its script.
    pub(super) fn update_sky_object(&mut self, index: InstanceIndex) {
        let sky = &self.world.sky;
        let instance = &mut self.instances[index];
        let Some(object) = &instance.extras_mut().sky_object else { return };
        let day_fraction = sky.day_fraction(self.clock.tick, self.options.rate) as f32;
        let rotation_in_window = object.rotation_at(day_fraction);
        let is_window_open = rotation_in_window.is_some();
        let distance = f64::from(object.distance);

        if let Some(model) = instance.model_mut() {
            let has_just_risen = model.is_invisible && is_window_open;
            model.is_invisible = !is_window_open;
            instance.changes.teleported |= has_just_risen;
        }
        let rotation = rotation_in_window.unwrap_or(instance.rotation);
        let position = rotation * DVec3::NEG_Z * distance;
        let audience = instance.audience();
        let is_hidden = (audience.has(Flag::HiddenInFog) && sky.is_foggy())
            || (audience.has(Flag::Weather) && sky.weather_grade() == 0.0);
        instance.changes.pose |=
            instance.position != position || instance.rotation != rotation || instance.is_hidden != is_hidden;
        instance.position = position;
        instance.rotation = rotation;
        instance.is_hidden = is_hidden;

        let should_play = self.plays_sky_scripts && is_window_open && instance.life == Life::Playing;
        self.set_sky_script_playing(index, should_play);
    }

    fn set_sky_script_playing(&mut self, index: InstanceIndex, should_play: bool) {
        let Some(object) = &mut self.instances[index].extras_mut().sky_object else { return };
        if object.is_script_playing == should_play {
            return;
        }
        let Some(script) = object.script.clone() else { return };
        object.is_script_playing = should_play;
        if should_play {
            self.start_sky_script(index, &script);
        } else {
            self.stop_sky_script(index);
        }
    }

    fn start_sky_script(&mut self, index: InstanceIndex, script: &Script) {
        let owner = &self.instances[index];
        let mut runner = Instance::new(BARE_EFFECT.clone(), &owner.sender);
        // The tick makes each day's play differ.
        runner.seed = owner.seed ^ self.clock.tick.0;
        let link = Link {
            owner: index,
            part: String::new(),
            offset: RigidTransform::IDENTITY,
            slot: Some(SCRIPT_RUNNER_SLOT),
        };
        self.link_new_instance(&mut runner, link, None);
        match self.admit(runner) {
            Ok(runner) => self.play_or_report(runner, script),
            Err(refused) => self.report(index, "unusable-definition", &script.to_string(), refused),
        }
    }

    fn stop_sky_script(&mut self, index: InstanceIndex) {
        // An earlier day's runner may still be draining in the same slot, so every child is looked at.
        for child in self.instances[index].children().to_vec() {
            if self.instances[child].script_slot() == Some(SCRIPT_RUNNER_SLOT) {
                self.instances.wind_down(child, Life::Stopped);
            }
        }
    }
}
