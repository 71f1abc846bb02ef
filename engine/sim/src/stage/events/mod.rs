//! Checks each event, and applies it whole or not at all.

mod batch;
mod instance;
mod model;
mod owner;
mod world;

use emberline_proto::limits;
use emberline_proto::v1::{self, event::Kind, refusal::Reason};

use self::instance::{place_of, playing};
use super::Stage;
use crate::Sender;
use crate::checks::{self, Checked, refuse};
use crate::scene::{Director, Life};

pub(super) fn apply(stage: &mut Stage, sender: &Sender, event: &v1::Event) -> Checked {
    let Some(kind) = &event.kind else {
        return refuse(Reason::UnknownEvent, "the event is of no kind that this daemon knows".into());
    };
    let next_tick = stage.clock.current();
    let Stage { world, scene, .. } = stage;
    match kind {
        Kind::Terrain(terrain) => world::add_feature(world, sender, terrain.id, world::terrain(terrain)?)?,
        Kind::Water(water) => world::add_feature(world, sender, water.id, world::water(water)?)?,
        Kind::Collider(collider) => world::add_feature(world, sender, collider.id, world::collider(collider)?)?,
        Kind::Interior(interior) => world::add_feature(world, sender, interior.id, world::interior(interior)?)?,
        Kind::Remove(remove) => world::remove_feature(world, sender, remove.id)?,
        Kind::Wind(wind) => world.wind = checks::velocity(wind.velocity)?,
        Kind::Ground(ground) => world.level = world::level(ground)?,
        Kind::SetLight(set) => world.sky.light = world::light(set)?,
        Kind::Fog(fog) => world.sky.fog = world::fog(fog)?,
        Kind::Weather(weather) => world.sky.weather = world::weather(weather)?,
        Kind::TimeOfDay(time) => world.sky.time = (next_tick, world::time_of_day(time)?),
        Kind::Rules(rules) => {
            if let Some(sleeps) = rules.sleep_out_of_view {
                scene.watch(sleeps.then(|| scene.watchers().cloned().unwrap_or_default()));
            }
            scene.plays_sky_scripts = rules.sky_scripts.unwrap_or(scene.plays_sky_scripts);
        }
        Kind::Watchers(watchers) => scene.watch(scene.watchers().map(|_| watchers.clone())),
        Kind::Clear(clear) => {
            scene.instances.clear(sender);
            if clear.features {
                world::remove_features(world, sender);
            }
        }
        Kind::Budget(budget) => {
            stage.visuals.particles.bytes_max = budget.bytes_max.map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
        }
        Kind::Marker(v1::Marker { label }) => {
            let limit = limits::NAME_BYTES_MAX;
            let is_sound = (1..=limit).contains(&label.len());
            checks::require(is_sound, format_args!("a marker's label must be 1 to {limit} bytes"))?;
        }
        Kind::Batch(given) => {
            let vertices = batch::checked_vertices(given, stage.visuals.drawables.violations(), next_tick)?;
            batch::replace(&mut stage.director(), sender, given, vertices)?;
        }
        Kind::CloseStage(_) | Kind::Record(_) => {}
        Kind::Spawn(spawn) => instance::spawn(&mut stage.director(), sender, spawn)?,
        Kind::Move(moved) => on(stage, sender, moved.id, |director, at| instance::shift(director, at, moved))?,
        Kind::SetParameter(set) => {
            on(stage, sender, set.id, |director, at| instance::set_parameter(director, at, set))?
        }
        Kind::Stop(stop) => scene.instances.wind_down(place_of(&scene.instances, sender, stop.id)?, Life::Stopped),
        Kind::Kill(kill) => scene.instances.kill(place_of(&scene.instances, sender, kill.id)?),
        Kind::Detach(detach) => scene.instances.unlink(place_of(&scene.instances, sender, detach.id)?),
        Kind::Owner(given) => owner::describe(&mut stage.director(), sender, given)?,
        Kind::Attach(attach) => owner::attach(&mut stage.director(), sender, attach)?,
        Kind::Aim(aim) => on(stage, sender, aim.id, |director, at| owner::aim(director, at, aim))?,
        Kind::Footfall(footfall) => {
            on(stage, sender, footfall.id, |director, at| owner::footfall(director, at, footfall))?
        }
        Kind::Model(given) => model::set_model(&mut stage.director(), sender, given)?,
        Kind::SkyObject(object) => model::sky_object(&mut stage.director(), sender, object)?,
        Kind::Play(play) => {
            let at = playing(&scene.instances, sender, play.id)?;
            owner::play(&mut stage.director(), at, &play.script)?;
        }
        Kind::Trigger(trigger) => {
            let at = playing(&scene.instances, sender, trigger.id)?;
            owner::trigger(&mut stage.director(), at, trigger)?;
        }
        Kind::Animate(animate) => {
            let at = playing(&scene.instances, sender, animate.id)?;
            model::play_clip(&mut stage.director(), at, animate)?;
        }
    }
    Ok(())
}

/// Does something to the instance of an id, which may have been stopped.
fn on(stage: &mut Stage, sender: &Sender, id: u64, act: impl FnOnce(&mut Director<'_>, usize) -> Checked) -> Checked {
    let at = place_of(&stage.scene.instances, sender, id)?;
    act(&mut stage.director(), at)
}
