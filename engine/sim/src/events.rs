//! Checks each event, and applies it whole or not at all.

use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::sync::Arc;

use emberline_effects::{Effect, suggestion};
use emberline_proto::limits;
use emberline_proto::v1::{self, event::Kind, refusal::Reason};
use glam::{DQuat, DVec3, Vec3};

use crate::Stage;
use crate::instance::{Changes, Instance, Life, OPACITY};
use crate::math::derive_seed;
use crate::program::{ScaleClass, compile};
use crate::rig::Rig;
use crate::stage::Group;

const SCALE: RangeInclusive<f32> = 1.0 / 64.0..=64.0;
const SPEED_MAX: f32 = 100_000.0;

/// A game server's name. Instance ids are private to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sender(Arc<str>);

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

fn refuse<T>(reason: Reason, message: String) -> Result<T, Refused> {
    Err(Refused { reason, message })
}

fn position(position: v1::Position) -> Result<DVec3, Refused> {
    let (position, limit) = (DVec3::from(position), limits::WORLD_METRES_MAX);
    if position.abs().cmple(DVec3::splat(limit)).all() {
        return Ok(position);
    }
    refuse(Reason::InvalidValue, format!("position {:?} must be finite and within {limit:e} m", position.to_array()))
}

fn velocity(velocity: Option<v1::Vector>) -> Result<Vec3, Refused> {
    let velocity = Vec3::from(velocity.unwrap_or_default());
    if velocity.abs().cmple(Vec3::splat(SPEED_MAX)).all() {
        return Ok(velocity);
    }
    refuse(
        Reason::InvalidValue,
        format!("velocity {:?} must be finite and within {SPEED_MAX} m/s", velocity.to_array()),
    )
}

fn rotation(rotation: v1::Rotation) -> Result<DQuat, Refused> {
    let v1::Rotation { x, y, z, w } = rotation;
    // Angles in degrees, given by mistake, would normalise to some rotation too.
    let near_unit = (0.8..1.2).contains(&(x * x + y * y + z * z + w * w));
    let refused =
        || refuse(Reason::InvalidValue, format!("rotation {:?} must be a unit quaternion: x, y, z, w", [x, y, z, w]));
    rotation.normalized().filter(|_| near_unit).map_or_else(refused, Ok)
}

/// Keeps a huge name out of the refusal.
fn name<'a>(what: &str, name: &'a str) -> Result<&'a str, Refused> {
    if name.len() <= limits::NAME_BYTES_MAX {
        return Ok(name);
    }
    refuse(Reason::Limit, format!("the {what}'s name is {} bytes; the limit is {}", name.len(), limits::NAME_BYTES_MAX))
}

/// The place of a parameter that may be set to `value`.
fn parameter(effect: &Effect, wanted: &str, value: f32) -> Result<usize, Refused> {
    let wanted = name("parameter", wanted)?.to_lowercase();
    let mut known = effect.file().all_parameters().enumerate();
    match known.find(|(_, (name, _))| *name == wanted) {
        Some((at, (_, range))) if (range.min..=range.max).contains(&value) => Ok(at),
        Some((_, (_, range))) => refuse(
            Reason::InvalidValue,
            format!("parameter {wanted:?} is {value}; it must be from {} to {}", range.min, range.max),
        ),
        None => {
            let hint = suggestion(&wanted, effect.file().all_parameters().map(|(name, _)| name));
            refuse(Reason::UnknownParameter, format!("effect {:?} has no parameter {wanted:?}; {hint}", effect.name()))
        }
    }
}

impl Stage {
    /// Applies an event, which the next [`Stage::step`] shows. A refused one changes nothing.
    ///
    /// Closing is not the simulation's business: the stage's owner acts on that event.
    pub fn apply(&mut self, sender: &Sender, event: &v1::Event) -> Result<(), Refused> {
        match &event.kind {
            Some(Kind::Spawn(spawn)) => self.spawn(sender, spawn)?,
            Some(Kind::Move(moved)) => self.move_instance(sender, moved)?,
            Some(Kind::SetParameter(v1::SetParameter { id, name, value })) => {
                let instance = self.instance(sender, *id)?;
                let at = parameter(&instance.effect, name, *value)?;
                instance.parameters[at] = *value;
                instance.changes.pose |= at == OPACITY;
            }
            Some(Kind::Stop(stop)) => self.instance(sender, stop.id)?.life = Life::Stopped,
            Some(Kind::Kill(kill)) => {
                self.instance(sender, kill.id)?.life = Life::Killed;
                self.ids.remove(&(sender.clone(), kill.id));
            }
            Some(Kind::Wind(wind)) => self.world.wind = velocity(wind.velocity)?,
            Some(Kind::Ground(v1::Ground { height })) => {
                if let Some(height) = height.filter(|height| !(0.0..=limits::WORLD_METRES_MAX).contains(&height.abs()))
                {
                    let limit = limits::WORLD_METRES_MAX;
                    return refuse(
                        Reason::InvalidValue,
                        format!("ground height {height:?} must be finite and within {limit:e} m"),
                    );
                }
                self.world.ground = *height;
            }
            Some(Kind::CloseStage(_)) => {}
            None => return refuse(Reason::UnknownEvent, "the event is of no kind that this daemon knows".into()),
        }
        Ok(())
    }

    fn instance(&mut self, sender: &Sender, id: u64) -> Result<&mut Instance, Refused> {
        match self.ids.get(&(sender.clone(), id)) {
            Some(&at) => Ok(&mut self.instances[at]),
            None => refuse(
                Reason::UnknownId,
                format!("no instance has id {id}: it has ended, or this sender never spawned it"),
            ),
        }
    }

    fn move_instance(&mut self, sender: &Sender, moved: &v1::Move) -> Result<(), Refused> {
        let (position, rotation) =
            (moved.position.map(position).transpose()?, moved.rotation.map(rotation).transpose()?);
        let velocity = velocity(moved.velocity)?.as_dvec3();
        let instance = self.instance(sender, moved.id)?;
        instance.position = position.unwrap_or(instance.position);
        instance.rotation = rotation.unwrap_or(instance.rotation);
        instance.velocity = velocity;
        instance.changes.pose = true;
        instance.changes.placed |= position.is_some();
        instance.changes.teleported |= moved.teleport;
        Ok(())
    }

    fn checked_instance(&self, sender: &Sender, spawn: &v1::Spawn) -> Result<Instance, Refused> {
        let Some(effect) = self.library.get(name("effect", &spawn.effect)?) else {
            let hint = suggestion(&spawn.effect.to_lowercase(), self.library.names());
            return refuse(Reason::UnknownEffect, format!("unknown effect {:?}; {hint}", spawn.effect));
        };
        let scale = spawn.scale.unwrap_or(1.0);
        if !SCALE.contains(&scale) {
            return refuse(Reason::InvalidValue, format!("scale is {scale}; it must be from 1/64 to 64"));
        }
        let mut parameters: Vec<_> = effect.file().all_parameters().map(|(_, parameter)| parameter.default).collect();
        for given in &spawn.parameters {
            parameters[parameter(effect, &given.name, given.value)?] = given.value;
        }
        Ok(Instance {
            effect: effect.clone(),
            sender: sender.clone(),
            id: spawn.id,
            position: position(spawn.position.unwrap_or_default())?,
            rotation: spawn.rotation.map_or(Ok(DQuat::IDENTITY), rotation)?,
            velocity: velocity(spawn.velocity)?.as_dvec3(),
            scale,
            parameters,
            life: Life::Playing,
            rigs: 0,
            changes: Changes { placed: true, ..Changes::default() },
        })
    }

    fn spawn(&mut self, sender: &Sender, spawn: &v1::Spawn) -> Result<(), Refused> {
        let mut instance = self.checked_instance(sender, spawn)?;
        let class = ScaleClass::of(instance.scale);
        let groups = match self.groups.entry((instance.effect.name().into(), class)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let trees = compile(&instance.effect, self.options.rate, class).or_else(|error| {
                    refuse(Reason::Limit, format!("effect {:?} at this scale: {error}", spawn.effect))
                })?;
                new.insert(trees.into_iter().map(|tree| Group { tree, rigs: Vec::new() }).collect())
            }
        };
        let emitters: usize = groups.iter().map(|group| group.tree.places.len() * group.tree.nodes.len()).sum();
        if self.emitters + emitters > self.options.emitters_max {
            return refuse(
                Reason::Limit,
                format!("the stage would pass its limit of {} emitters", self.options.emitters_max),
            );
        }
        if self.counters.particles >= self.options.particles_max {
            return refuse(
                Reason::Limit,
                format!("the stage is at its limit of {} particles", self.options.particles_max),
            );
        }

        let at = self.vacant.pop().unwrap_or(self.instances.len());
        let seed = spawn.seed.unwrap_or(derive_seed(self.options.seed, self.spawns));
        for (root, Group { tree, rigs }) in groups.iter_mut().enumerate() {
            for place in 0..tree.places.len() {
                let seed = derive_seed(derive_seed(seed, root as u64), place as u64);
                rigs.push(Rig::new(at, &instance, tree, place, self.rigs_made, seed));
                self.rigs_made += 1;
                instance.rigs += 1;
            }
        }
        match self.instances.get_mut(at) {
            Some(place) => *place = instance,
            None => self.instances.push(instance),
        }
        if spawn.id != 0
            && let Some(older) = self.ids.insert((sender.clone(), spawn.id), at)
        {
            self.instances[older].life = self.instances[older].life.max(Life::Replaced);
        }
        self.spawns += 1;
        self.emitters += emitters;
        self.counters.instances += 1;
        Ok(())
    }
}
