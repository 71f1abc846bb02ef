//! Adds instances to a scene, for events and for scripts.

use std::sync::Arc;

use emberline_effects::{Effect, suggestion};
use emberline_proto::limits;
use emberline_proto::v1::refusal::Reason;

use super::{BARE_EFFECT, SceneEditor, Surroundings};
use crate::input::checks::{self, SCALE};
use crate::input::{Checked, Refused, Sender, refuse};
use crate::math::{RigidTransform, derive_seed};
use crate::scene::instance::{Body, Instance, InstanceIndex, Link};
use crate::scene::registry::{AttachError, CHAIN_LINKS_MAX};

/// The number of a spawn's seed has its layer above this many bits.
const LAYER_SHIFT: u32 = 56;

impl SceneEditor<'_> {
    pub(crate) fn find_effect(&self, name: &str) -> Checked<Arc<Effect>> {
        checks::name_within("effect", name, limits::EFFECT_NAME_BYTES_MAX)?;
        self.library.find(name).cloned().map_err(|message| Refused { reason: Reason::UnknownEffect, message })
    }

    /// Checks and returns a link from `child`, or with `None` from a new instance, to one of an owner's parts.
    pub(crate) fn checked_link(
        &self,
        child: Option<InstanceIndex>,
        owner_index: InstanceIndex,
        part: &str,
        offset: RigidTransform,
    ) -> Checked<Link> {
        let part = checks::name("part", part)?;
        let owner = &self.instances[owner_index];
        let id = owner.owner_id;
        if owner.part(&part).is_none() {
            let has_parts = owner.part_names().next().is_some();
            let hint = if has_parts { suggestion(&part, owner.part_names()) } else { "it has none".into() };
            return refuse(Reason::UnknownPart, format!("owner {id} has no part {part:?}; {hint}"));
        }
        let limit = self.options.children_max;
        // A child that only moves to another part of the same owner takes no more room.
        let is_attached_already = || child.is_some_and(|child| owner.children().contains(&child));
        if owner.children().len() >= limit && !is_attached_already() {
            return refuse(Reason::Limit, format!("owner {id} is at its limit of {limit} attached instances"));
        }
        match self.instances.check_link(child, owner_index) {
            Ok(()) => Ok(Link { owner: owner_index, part, offset, slot: None }),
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

    /// Refuses to attach what is in `layer` to an owner that some view of that layer may not see.
    pub(crate) fn check_layer_of_attached(&self, layer: u32, owner: InstanceIndex) -> Checked {
        let owner = &self.instances[owner];
        checks::require(
            owner.is_seen_from_layer(layer),
            format_args!(
                "an instance in layer {layer} would show its views where owner {} is, in layer {}; spawn it in that layer",
                owner.owner_id, owner.layer
            ),
        )
    }

    /// Gives an instance that has yet to be admitted a link, and what it takes from the owner at its other end.
    ///
    /// The instance's scale is multiplied by the owner's. Its layer becomes the owner's, unless one is given.
    pub(crate) fn link_new_instance(&self, instance: &mut Instance, link: Link, layer: Option<u32>) {
        let owner = &self.instances[link.owner];
        instance.scale = (owner.scale * instance.scale).clamp(*SCALE.start(), *SCALE.end());
        instance.layer = layer.unwrap_or(owner.layer);
        instance.owner_id = if instance.id == 0 { owner.owner_id } else { instance.id };
        instance.sky_flags = owner.sky_flags;
        instance.priority = owner.priority;
        instance.link = Some(Box::new(link));
    }

    /// Makes an instance that a game starts. It has yet to be admitted.
    pub(crate) fn new_game_instance(&self, effect: Arc<Effect>, sender: &Sender, id: u64) -> Instance {
        Instance { id, owner_id: id, ..Instance::new(effect, sender) }
    }

    /// Makes a game's owner that has no effect and no place. It has yet to be admitted.
    pub(crate) fn new_bare_owner(
        &self,
        sender: &Sender,
        id: u64,
        scale: Option<f32>,
        layer: Option<u32>,
    ) -> Checked<Instance> {
        checks::require(id != 0, "id 0 is anonymous, so nothing could ever use or remove this owner")?;
        let mut owner = self.new_game_instance(BARE_EFFECT.clone(), sender, id);
        owner.scale = checks::scale(scale)?;
        owner.layer = checks::layer(layer)?.unwrap_or(0);
        owner.is_placed = false;
        Ok(owner)
    }

    /// Admits an instance that a game starts. Only this uses up a seed, so a refused spawn changes no later one.
    pub(crate) fn admit_game_instance(&mut self, mut instance: Instance) -> Checked<InstanceIndex> {
        // Each layer has its own run of seeds, so that no view's particles tell of spawns that it may not see.
        let layer = instance.layer;
        let spawn_count = self.instances.spawn_counts.get(&layer).copied().unwrap_or(0);
        if !instance.has_given_seed {
            instance.seed = derive_seed(self.options.seed, spawn_count | u64::from(layer) << LAYER_SHIFT);
        }
        let index = self.admit(instance)?;
        self.instances.spawn_counts.insert(layer, spawn_count + 1);
        Ok(index)
    }

    /// Adds an instance with all its drawables, if the stage's limits allow.
    pub(super) fn admit(&mut self, mut instance: Instance) -> Checked<InstanceIndex> {
        let limit = self.options.instances_max;
        if self.instances.len() >= limit {
            return refuse(Reason::Limit, format!("the stage is at its limit of {limit} instances"));
        }
        self.factory.prepare(&instance.effect, instance.scale, instance.priority, self.options)?;

        instance.serial = self.serials.take_for_instance();
        instance.born = self.clock.current_tick();
        if let Some(owner) = &instance.effect.file().owner {
            let body = Body::new(owner, instance.serial);
            instance.extras_mut().body = Some(body);
        }
        let index = self.instances.insert(instance);
        // Its emitters start from its pose, so that must be known first.
        self.instances.update_chain(index, true, &self.world.scenery);
        self.add_authored_drawables(index);
        Ok(index)
    }

    /// Gives an instance that has lost its authored drawables another revision of its effect, and that one's drawables.
    pub(crate) fn replace_effect(&mut self, index: InstanceIndex, effect: &Arc<Effect>) {
        let instance = &mut self.instances[index];
        instance.effect = effect.clone();
        instance.changes.pose = true;
        match self.factory.prepare(effect, instance.scale, instance.priority, self.options) {
            Ok(()) => self.add_authored_drawables(index),
            Err(refused) => self.notices.raise("reload-refused", effect.name(), self.clock.tick, || refused.message),
        }
    }

    fn add_authored_drawables(&mut self, index: InstanceIndex) {
        let tick = self.clock.current_tick();
        let around = &mut Surroundings { serials: self.serials, options: self.options, world: self.world, tick };
        self.factory.add_authored(index, &mut self.instances[index], around);
        let effect = self.instances[index].effect.clone();
        if effect.model().is_some() {
            self.set_model(index, Some(&effect), 1.0);
        }
    }
}
