//! Checks each event, and applies it whole or not at all.

mod batch;
mod checks;
mod model;
mod owner;
mod spawn;
mod world;

use std::sync::Arc;

use emberline_proto::v1::{self, event::Kind, refusal::Reason};

use self::checks::{Checked, refuse};
pub(crate) use self::spawn::bare_effect;
use crate::Stage;
use crate::owners::{Life, OPACITY};

/// A game server's name. Instance and feature ids are private to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sender(Arc<str>);

impl Sender {
    /// As its game server gave it.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Sender {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

/// Why an event had no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refused {
    /// For programs.
    pub reason: Reason,
    /// For people.
    pub message: String,
}

impl Stage {
    /// Applies an event, which the next [`Stage::step`] shows. A refused one changes nothing.
    ///
    /// Closing and recording are not the simulation's business: the stage's owner acts on those events.
    pub fn apply(&mut self, sender: &Sender, event: &v1::Event) -> Result<(), Refused> {
        let Some(kind) = &event.kind else {
            return refuse(Reason::UnknownEvent, "the event is of no kind that this daemon knows".into());
        };
        match kind {
            Kind::Spawn(spawn) => self.spawn(sender, spawn),
            Kind::Move(moved) => self.move_instance(self.place_of(sender, moved.id)?, moved),
            Kind::SetParameter(set) => self.set_parameter(self.place_of(sender, set.id)?, set),
            Kind::Stop(stop) => self.place_of(sender, stop.id).map(|at| self.instances.wind_down(at, Life::Stopped)),
            Kind::Kill(kill) => self.place_of(sender, kill.id).map(|at| self.instances.kill(at)),
            Kind::Owner(owner) => self.describe_owner(sender, owner),
            Kind::Attach(attach) => self.attach(sender, attach),
            Kind::Detach(detach) => self.place_of(sender, detach.id).map(|at| self.instances.unlink(at)),
            Kind::Play(play) => self.play_named(self.playing(sender, play.id)?, &play.script),
            Kind::Trigger(trigger) => self.trigger(self.playing(sender, trigger.id)?, trigger),
            Kind::Aim(aim) => self.aim(self.place_of(sender, aim.id)?, aim),
            Kind::Footfall(footfall) => self.footfall(self.place_of(sender, footfall.id)?, footfall),
            Kind::Batch(batch) => self.batch(sender, batch),
            Kind::Model(model) => self.model(sender, model),
            Kind::Animate(animate) => self.play_clip(self.playing(sender, animate.id)?, animate),
            Kind::SkyObject(object) => self.sky_object(sender, object),
            Kind::Terrain(terrain) => self.add_feature(sender, terrain.id, world::terrain(terrain)?),
            Kind::Water(water) => self.add_feature(sender, water.id, world::water(water)?),
            Kind::Collider(collider) => self.add_feature(sender, collider.id, world::collider(collider)?),
            Kind::Interior(interior) => self.add_feature(sender, interior.id, world::interior(interior)?),
            Kind::Remove(remove) => self.remove_feature(sender, remove.id),
            Kind::Wind(wind) => checks::velocity(wind.velocity).map(|wind| self.world.wind = wind),
            Kind::Ground(ground) => world::level(ground).map(|level| self.world.level = level),
            Kind::SetLight(set) => world::light(set).map(|light| self.world.sky.light = light),
            Kind::Fog(fog) => world::fog(fog).map(|fog| self.world.sky.fog = fog),
            Kind::Weather(weather) => world::weather(weather).map(|weather| self.world.sky.weather = weather),
            Kind::TimeOfDay(time) => {
                world::time_of_day(time).map(|time| self.world.sky.time = (self.tick().next(), time))
            }
            Kind::Rules(rules) => {
                if let Some(sleep) = rules.sleep_out_of_view {
                    self.watch(sleep.then(|| self.watchers().cloned().unwrap_or_default()));
                }
                self.sky_scripts = rules.sky_scripts.unwrap_or(self.sky_scripts);
                Ok(())
            }
            Kind::Watchers(watchers) => {
                self.watch(self.watchers().map(|_| watchers.clone()));
                Ok(())
            }
            Kind::Budget(budget) => {
                self.shedding.bytes_max = budget.bytes_max;
                Ok(())
            }
            Kind::Marker(v1::Marker { label }) => {
                let limit = emberline_proto::limits::NAME_BYTES_MAX;
                checks::require(
                    (1..=limit).contains(&label.len()),
                    format_args!("a marker's label must be 1 to {limit} bytes"),
                )
            }
            Kind::Clear(clear) => {
                self.instances.clear(sender);
                let features: Vec<_> =
                    self.world.features().keys().filter(|key| clear.features && key.0 == *sender).cloned().collect();
                features.into_iter().for_each(|key| self.world.edit(key, None));
                Ok(())
            }
            Kind::CloseStage(_) | Kind::Record(_) => Ok(()),
        }
    }

    /// Whether a sender has an instance of this id that has not been stopped.
    pub fn is_playing(&self, sender: &Sender, id: u64) -> bool {
        self.instances.find(sender, id).is_some_and(|at| self.instances[at].life == Life::Playing)
    }

    fn place_of(&self, sender: &Sender, id: u64) -> Checked<usize> {
        let unknown = || {
            refuse(Reason::UnknownId, format!("no instance has id {id}: it has ended, or this sender never spawned it"))
        };
        self.instances.find(sender, id).map_or_else(unknown, Ok)
    }

    /// The same, for what would start something on an instance.
    fn playing(&self, sender: &Sender, id: u64) -> Checked<usize> {
        match self.place_of(sender, id)? {
            at if self.instances[at].life == Life::Playing => Ok(at),
            _ => {
                refuse(Reason::UnknownId, format!("the instance with id {id} has been stopped, and takes nothing new"))
            }
        }
    }

    fn set_parameter(&mut self, at: usize, set: &v1::SetParameter) -> Checked {
        let instance = &mut self.instances[at];
        let parameter = checks::parameter(&instance.effect, &set.name, set.value)?;
        instance.parameters[parameter] = set.value;
        instance.changes.pose |= parameter == OPACITY;
        Ok(())
    }

    fn move_instance(&mut self, at: usize, moved: &v1::Move) -> Checked {
        let (position, rotation) =
            (moved.position.map(checks::position).transpose()?, moved.rotation.map(checks::rotation).transpose()?);
        let (velocity, instance) = (checks::velocity(moved.velocity)?.as_dvec3(), &mut self.instances[at]);
        if let Some(link) = &mut instance.link {
            checks::require(
                velocity == glam::DVec3::ZERO,
                "an attached instance takes no velocity: it moves with its owner",
            )?;
            link.offset = (position.unwrap_or(link.offset.0), rotation.unwrap_or(link.offset.1));
        } else {
            instance.position = position.unwrap_or(instance.position);
            instance.rotation = rotation.unwrap_or(instance.rotation);
            instance.velocity = velocity;
            // One that had no place has not travelled to this one.
            instance.changes.teleported |= !instance.placed;
            instance.placed |= position.is_some();
        }
        instance.changes.pose = true;
        instance.changes.placed |= position.is_some();
        instance.changes.teleported |= moved.teleport;
        Ok(())
    }
}
