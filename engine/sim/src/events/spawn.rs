//! Starts instances, for events and for scripts.

use std::collections::btree_map::Entry;
use std::sync::{Arc, LazyLock};

use emberline_effects::{Effect, suggestion};
use emberline_proto::v1::{self, refusal::Reason};

use super::checks::{self, Checked, SCALE, refuse};
use super::owner::targets;
use crate::math::derive_seed;
use crate::owners::{AttachError, Body, CHAIN_LINKS_MAX, Frame, Instance, Link};
use crate::program::{ScaleClass, compile};
use crate::rig::Rig;
use crate::stage::Group;
use crate::{Refused, Sender, Stage, families};

/// The effect of an instance that is only an owner.
static BARE: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Arc::new(Effect::from_toml("", "version = 1\n[owner]").expect("it is valid")));

pub(crate) fn bare_effect() -> Arc<Effect> {
    BARE.clone()
}

impl Stage {
    /// Gives an instance a drawable that its effect does not name.
    pub(crate) fn add_drawable(&mut self, at: usize, family: impl families::Family + 'static) {
        self.instances[at].drawables += 1;
        self.drawables.push((at, Box::new(family)));
    }

    pub(crate) fn find_effect(&self, name: &str) -> Checked<Arc<Effect>> {
        checks::name("effect", name)?;
        self.library.find(name).cloned().map_err(|message| Refused { reason: Reason::UnknownEffect, message })
    }

    /// A link from `child`, or with `None` from a new instance, to one of an owner's parts.
    pub(crate) fn checked_link(&self, child: Option<usize>, owner: usize, part: &str, offset: Frame) -> Checked<Link> {
        let (part, id) = (checks::name("part", part)?, self.instances[owner].owner_id);
        if self.instances[owner].part(&part).is_none() {
            let mut known = self.instances[owner].part_names().peekable();
            let hint = if known.peek().is_some() { suggestion(&part, known) } else { "it has none".into() };
            return refuse(Reason::UnknownPart, format!("owner {id} has no part {part:?}; {hint}"));
        }
        let (children, limit) = (self.instances[owner].children(), self.options.children_max);
        if children.len() >= limit && !child.is_some_and(|child| children.contains(&child)) {
            return refuse(Reason::Limit, format!("owner {id} is at its limit of {limit} attached instances"));
        }
        match self.instances.check_link(child, owner) {
            Ok(()) => Ok(Link { owner, part, offset, slot: None }),
            Err(AttachError::Cycle) => refuse(
                Reason::AttachmentCycle,
                format!("attaching to {id} would make a cycle: {id} is, or follows, the instance itself"),
            ),
            Err(AttachError::TooLong) => refuse(
                Reason::Limit,
                format!("attaching to {id} would make a chain past the limit of {CHAIN_LINKS_MAX} links"),
            ),
        }
    }

    /// A new instance with what it takes from the owner that it is attached to.
    pub(crate) fn linked(&self, instance: Instance, link: Link, scale: f32, layer: Option<u32>) -> Instance {
        let owner = &self.instances[link.owner];
        Instance {
            scale: (owner.scale * scale).clamp(*SCALE.start(), *SCALE.end()),
            layer: layer.unwrap_or(owner.layer),
            owner_id: if instance.id == 0 { owner.owner_id } else { instance.id },
            sky: owner.sky,
            priority: owner.priority,
            link: Some(Box::new(link)),
            ..instance
        }
    }

    /// An instance that a game starts, with the stage's next seed.
    fn named(&self, effect: Arc<Effect>, sender: &Sender, id: u64) -> Instance {
        Instance {
            id,
            owner_id: id,
            seed: derive_seed(self.options.seed, self.spawns),
            ..Instance::new(effect, sender)
        }
    }

    /// An owner with no effect and no place.
    pub(super) fn bare(&self, sender: &Sender, id: u64, scale: Option<f32>, layer: Option<u32>) -> Checked<Instance> {
        checks::require(id != 0, "id 0 is anonymous, so nothing could ever use or remove this owner")?;
        let (scale, layer) = (checks::scale(scale)?, checks::layer(layer)?.unwrap_or(0));
        Ok(Instance { scale, layer, placed: false, ..self.named(BARE.clone(), sender, id) })
    }

    pub(super) fn spawn(&mut self, sender: &Sender, spawn: &v1::Spawn) -> Checked {
        let mut instance = self.named(self.find_effect(&spawn.effect)?, sender, spawn.id);
        let (scale, layer) = (checks::scale(spawn.scale)?, checks::layer(spawn.layer)?);
        for given in &spawn.parameters {
            instance.parameters[checks::parameter(&instance.effect, &given.name, given.value)?] = given.value;
        }
        if !spawn.targets.is_empty() {
            instance.hold().targets = targets(&spawn.targets)?;
        }
        let (position, rotation) =
            (checks::position(spawn.position.unwrap_or_default())?, checks::rotation_or_none(spawn.rotation)?);
        let velocity = checks::velocity(spawn.velocity)?.as_dvec3();
        instance.seed = spawn.seed.unwrap_or(instance.seed);
        let instance = match &spawn.attach {
            None => Instance { position, rotation, velocity, scale, layer: layer.unwrap_or(0), ..instance },
            Some(v1::Socket { owner, part }) => {
                checks::require(
                    velocity == glam::DVec3::ZERO,
                    "an attached instance takes no velocity: it moves with its owner",
                )?;
                checks::require(*owner != spawn.id, "an instance cannot take the id of the owner that it attaches to")?;
                let link = self.checked_link(None, self.playing(sender, *owner)?, part, (position, rotation))?;
                self.linked(instance, link, scale, layer)
            }
        };
        let at = self.admit(Instance { priority: spawn.priority.unwrap_or(instance.priority), ..instance })?;
        self.spawns += 1;
        self.notice_missing_parts(at);
        self.play_default(at);
        Ok(())
    }

    /// Adds an instance with all its drawables, if the stage's limits allow. Returns its place.
    pub(crate) fn admit(&mut self, mut instance: Instance) -> Checked<usize> {
        let effect = instance.effect.clone();
        if self.instances.len() >= self.options.instances_max {
            return refuse(
                Reason::Limit,
                format!("the stage is at its limit of {} instances", self.options.instances_max),
            );
        }
        self.make_ready(&effect, instance.scale, instance.priority)?;
        (instance.serial, self.serials) = (self.serials, self.serials + 1);
        instance.born = if self.stepping { self.tick() } else { self.tick().next() };
        if let Some(owner) = &effect.file().owner {
            instance.hold().body = Some(Body::new(owner, instance.serial));
        }
        let at = self.instances.insert(instance);
        self.instances.settle(at, true, &self.world.scenery);
        self.equip(at);
        Ok(at)
    }

    /// Compiles an effect for a scale if need be, and checks that the stage has room for an instance of it.
    pub(crate) fn make_ready(&mut self, effect: &Effect, scale: f32, priority: i32) -> Checked {
        let class = ScaleClass::of(scale);
        let groups = match self.groups.entry((effect.name().into(), effect.edition(), class)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let trees = compile(effect, self.options.rate, class).or_else(|error| {
                    refuse(Reason::Limit, format!("effect {:?} at this scale: {error}", effect.name()))
                })?;
                new.insert(
                    trees
                        .into_iter()
                        .map(|tree| Group {
                            tree,
                            rigs: Vec::new(),
                            account: Default::default(),
                            has_finished: false.into(),
                        })
                        .collect(),
                )
            }
        };
        let nodes: usize = groups.iter().map(|group| group.tree.places.len() * group.tree.nodes.len()).sum();
        let (limit, drawables) = (self.options.emitters_max, self.drawables.len() + families::count(effect.file()));
        if self.emitters + nodes + drawables > limit {
            return refuse(
                Reason::Limit,
                format!("the stage would pass its limit of {limit} emitters and other drawables"),
            );
        }
        if nodes > 0
            && self.shedding.floor.is_some_and(|floor| priority <= floor)
            && self.counters.particles >= self.budget_particles()
        {
            return refuse(
                Reason::Limit,
                format!(
                    "the stage is at its limit of {} particles, none of them of lower priority",
                    self.options.particles_max
                ),
            );
        }
        Ok(())
    }

    /// Gives an instance the drawables that its effect names, once that has been made ready.
    pub(crate) fn equip(&mut self, at: usize) {
        let instance = &mut self.instances[at];
        let groups = self.groups.get_mut(&(
            instance.effect.name().into(),
            instance.effect.edition(),
            ScaleClass::of(instance.scale),
        ));
        for (root, Group { tree, rigs, .. }) in groups.into_iter().flatten().enumerate() {
            self.emitters += tree.places.len() * tree.nodes.len();
            for place in 0..tree.places.len() {
                let seed = derive_seed(derive_seed(instance.seed, root as u64), place as u64);
                rigs.push(Rig::new(at, instance, tree, place, self.serials, seed));
                self.serials += 1;
                instance.drawables += 1;
            }
        }
        instance.drawables += families::count(instance.effect.file());
        self.drawables.extend(families::of_effect(instance).into_iter().map(|family| (at, family)));
        if instance.effect.model().is_some() {
            let effect = instance.effect.clone();
            self.set_model(at, Some(&effect), 1.0);
        }
    }
}
