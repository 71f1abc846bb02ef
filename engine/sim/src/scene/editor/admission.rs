//! Adds instances to a scene, for events and for scripts.

use std::sync::{Arc, LazyLock};

use emberline_effects::{Effect, suggestion};
use emberline_proto::v1::refusal::Reason;

use super::attachment::{AttachError, CHAIN_LINKS_MAX};
use super::{Body, Director, Instance, Link};
use crate::checks::{self, Checked, Frame, Refused, SCALE, refuse};
use crate::math::derive_seed;
use crate::{Options, Sender};

/// The effect of an instance that is only an owner.
static BARE: LazyLock<Arc<Effect>> =
    LazyLock::new(|| Arc::new(Effect::from_toml("", "version = 1\n[owner]").expect("it is valid")));

pub(super) fn bare_effect() -> Arc<Effect> {
    BARE.clone()
}

/// A drawable that an instance's effect does not name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extra {
    Model,
    Batch,
    /// The pose of an owner that a viewer's host moves.
    Carrier,
}

/// What draws a scene's instances. Each method that adds drawables counts them in [`Instance::drawables`].
pub(crate) trait Equipment {
    /// Readies an effect for a scale, and checks that there is room for an instance of it.
    fn prepare(&mut self, effect: &Effect, scale: f32, priority: i32, options: &Options) -> Checked;

    /// Gives the instance at a place the drawables that its effect names, once that has been prepared.
    fn equip(&mut self, at: usize, instance: &mut Instance, serials: &mut u64);

    fn add(&mut self, at: usize, instance: &mut Instance, extra: Extra);
}

impl Director<'_> {
    pub(crate) fn find_effect(&self, name: &str) -> Checked<Arc<Effect>> {
        checks::name("effect", name)?;
        self.library.find(name).cloned().map_err(|message| Refused { reason: Reason::UnknownEffect, message })
    }

    /// A link from `child`, or with `None` from a new instance, to one of an owner's parts.
    pub(crate) fn checked_link(&self, child: Option<usize>, owner: usize, part: &str, offset: Frame) -> Checked<Link> {
        let part = checks::name("part", part)?;
        let id = self.instances[owner].owner_id;
        if self.instances[owner].part(&part).is_none() {
            let mut known = self.instances[owner].part_names().peekable();
            let hint = if known.peek().is_some() { suggestion(&part, known) } else { "it has none".into() };
            return refuse(Reason::UnknownPart, format!("owner {id} has no part {part:?}; {hint}"));
        }
        let children = self.instances[owner].children();
        let limit = self.options.children_max;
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

    /// Refuses to attach what is in `layer` to an owner that some view of that layer may not see.
    pub(crate) fn check_layer_of_attached(&self, layer: u32, owner: usize) -> Checked {
        let owner = &self.instances[owner];
        checks::require(
            owner.is_seen_from_layer(layer),
            format_args!(
                "an instance in layer {layer} would show its views where owner {} is, in layer {}; spawn it in that layer",
                owner.owner_id, owner.layer
            ),
        )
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
    pub(crate) fn named(&self, effect: Arc<Effect>, sender: &Sender, id: u64) -> Instance {
        let seed = derive_seed(self.options.seed, self.instances.spawns);
        Instance { id, owner_id: id, seed, ..Instance::new(effect, sender) }
    }

    /// An owner with no effect and no place.
    pub(crate) fn bare(&self, sender: &Sender, id: u64, scale: Option<f32>, layer: Option<u32>) -> Checked<Instance> {
        checks::require(id != 0, "id 0 is anonymous, so nothing could ever use or remove this owner")?;
        let scale = checks::scale(scale)?;
        let layer = checks::layer(layer)?.unwrap_or(0);
        Ok(Instance { scale, layer, placed: false, ..self.named(bare_effect(), sender, id) })
    }

    /// Admits an instance that [`Director::named`] made, which uses up its seed.
    pub(crate) fn admit_named(&mut self, instance: Instance) -> Checked<usize> {
        let at = self.admit(instance)?;
        self.instances.spawns += 1;
        Ok(at)
    }

    /// Adds an instance with all its drawables, if the stage's limits allow. Returns its place.
    pub(super) fn admit(&mut self, mut instance: Instance) -> Checked<usize> {
        let effect = instance.effect.clone();
        let limit = self.options.instances_max;
        if self.instances.len() >= limit {
            return refuse(Reason::Limit, format!("the stage is at its limit of {limit} instances"));
        }
        self.equipment.prepare(&effect, instance.scale, instance.priority, self.options)?;
        instance.serial = *self.serials;
        *self.serials += 1;
        instance.born = self.clock.current();
        if let Some(owner) = &effect.file().owner {
            instance.hold().body = Some(Body::new(owner, instance.serial));
        }
        let at = self.instances.insert(instance);
        self.instances.settle(at, true, &self.world.scenery);
        self.equip(at);
        Ok(at)
    }

    /// Gives an instance that has lost its authored drawables another revision of its effect, and that one's drawables.
    pub(crate) fn redefine(&mut self, at: usize, effect: &Arc<Effect>) {
        let instance = &mut self.instances[at];
        instance.effect = effect.clone();
        instance.changes.pose = true;
        match self.equipment.prepare(effect, instance.scale, instance.priority, self.options) {
            Ok(()) => self.equip(at),
            Err(refused) => self.notices.raise("reload-refused", effect.name(), self.clock.tick, || refused.message),
        }
    }

    fn equip(&mut self, at: usize) {
        self.equipment.equip(at, &mut self.instances[at], self.serials);
        let effect = self.instances[at].effect.clone();
        if effect.model().is_some() {
            self.set_model(at, Some(&effect), 1.0);
        }
    }

    pub(crate) fn add_drawable(&mut self, at: usize, extra: Extra) {
        self.equipment.add(at, &mut self.instances[at], extra);
    }
}
