//! Chains of owners: linking them, and bringing each instance's pose and effective state down from its root.
//!
//! # How it works
//! An instance is worked out again only if it, or something above it, has
//! changed. Poses compose, opacities multiply, and the nearest body holds:
//!
//! ```text
//! knight    at (10, 0, 0)                     opacity 0.5           a body
//! └ torch   on "hand", at (0.4, 1, 0)    ─▶   at (10.4, 1, 0)       opacity 0.8 × 0.5     the knight's body
//! ```

use emberline_codec::SortOffset;
use emberline_lane::ladder;
use glam::DVec3;

use super::Instances;
use crate::math::RigidTransform;
use crate::scene::instance::{
    Body, EffectiveState, Instance, InstanceIndex, Life, Link, OPACITY, RootMotion, clamp_to_world,
};
use crate::world::{Feature, Scenery, World};

/// The most links between an instance and its root. It bounds the recursion over a chain.
pub(crate) const CHAIN_LINKS_MAX: usize = 64;

/// Why a link may not be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttachError {
    /// The owner is, or follows, the instance itself.
    Cycle,
    /// A chain would have more than [`CHAIN_LINKS_MAX`] links.
    TooLong,
}

impl Instances {
    /// Returns an instance and each owner above it.
    fn chain(&self, index: InstanceIndex) -> impl Iterator<Item = InstanceIndex> {
        std::iter::successors(Some(index), |&below| Some(self[below].link.as_ref()?.owner))
    }

    /// Returns the number of links in the longest chain below an instance.
    fn links_below(&self, index: InstanceIndex) -> usize {
        let children = self[index].children().iter();
        children.map(|&child| 1 + self.links_below(child)).max().unwrap_or(0)
    }

    /// Checks that `child`, or with `None` a new instance, may be attached to `owner`.
    pub(crate) fn check_link(&self, child: Option<InstanceIndex>, owner: InstanceIndex) -> Result<(), AttachError> {
        if self.chain(owner).any(|above| Some(above) == child) {
            return Err(AttachError::Cycle);
        }
        let links = self.chain(owner).count() + child.map_or(0, |child| self.links_below(child));
        if links > CHAIN_LINKS_MAX { Err(AttachError::TooLong) } else { Ok(()) }
    }

    /// Makes a link that has been checked. The instance jumps to its new owner.
    pub(crate) fn attach(&mut self, index: InstanceIndex, link: Link) {
        self.detach(index);
        self[link.owner].extras_mut().children.push(index);
        let instance = &mut self[index];
        instance.link = Some(Box::new(link));
        instance.velocity = DVec3::ZERO;
        instance.changes.pose = true;
        instance.changes.teleported = true;
    }

    /// Takes an instance off its owner, if it has one. It then has no place until an event gives it one.
    pub(crate) fn detach(&mut self, index: InstanceIndex) {
        if let Some(link) = self[index].link.take() {
            self[link.owner].extras_mut().children.retain(|&child| child != index);
            self[index].is_placed = false;
            self[index].changes.pose = true;
        }
    }

    /// Brings every instance that has changed, or whose owner has, up to date.
    pub(crate) fn update_all_chains(&mut self, world: &World) {
        // New water, or a new bed under it, can submerge an instance that has not moved.
        let affects_water = |change: &Feature| matches!(change, Feature::Water(_) | Feature::Terrain(_));
        let is_all_stale = world.has_changed && world.scenery.changes.iter().any(affects_water);
        let is_stale = |instances: &Self, index: InstanceIndex| is_all_stale || instances[index].changes.pose;
        for index in if is_all_stale { self.indices().collect() } else { self.touched() } {
            // The topmost that is stale brings all below it up to date.
            let is_topmost = is_stale(self, index) && !self.chain(index).skip(1).any(|above| is_stale(self, above));
            if is_topmost && self[index].life < Life::Killed {
                self.update_chain(index, true, &world.scenery);
            }
        }
    }

    /// Brings one instance and those below it up to date. `is_stale` says that something above it has changed.
    pub(crate) fn update_chain(&mut self, index: InstanceIndex, is_stale: bool, scenery: &Scenery) {
        if is_stale || self[index].changes.pose {
            self.update_instance(index, scenery);
        }
        let are_children_stale = is_stale || self[index].changes.pose;
        for nth in 0..self[index].children().len() {
            let child = self[index].children()[nth];
            self.update_chain(child, are_children_stale, scenery);
        }
    }

    fn update_instance(&mut self, index: InstanceIndex, scenery: &Scenery) {
        let instance = &self[index];
        let owner = instance.link.as_ref().map(|link| &self[link.owner]);
        let placement = Placement::of(instance, owner);
        let effective = effective_state(instance, owner, &placement, scenery);
        let RigidTransform { position, rotation } = placement.transform;
        let has_owner_jumped = owner.is_some_and(|owner| owner.changes.teleported);
        let root_motion = match owner {
            Some(owner) => owner.root_motion,
            None => RootMotion { position, velocity: instance.velocity },
        };

        let instance = &mut self[index];
        // What shows again after being hidden has not travelled there.
        let has_reappeared = instance.effective.is_hidden && !effective.is_hidden;
        instance.changes.teleported |= has_owner_jumped || has_reappeared;
        instance.changes.pose |=
            instance.position != position || instance.rotation != rotation || instance.effective != effective;
        instance.position = position;
        instance.rotation = rotation;
        instance.root_motion = root_motion;
        instance.effective = effective;
    }
}

/// Where an instance is in the world, and whether that means anything.
struct Placement {
    transform: RigidTransform,
    is_placed: bool,
}

impl Placement {
    fn of(instance: &Instance, owner: Option<&Instance>) -> Self {
        let Some((owner, link)) = owner.zip(instance.link.as_ref()) else {
            let transform = RigidTransform { position: instance.position, rotation: instance.rotation };
            return Self { transform, is_placed: instance.is_placed };
        };
        // The part existed when the link was made, but it goes with the model that it was a node of.
        let found_part = owner.part(&link.part);
        let part = found_part.unwrap_or(RigidTransform::IDENTITY);
        let transform = RigidTransform {
            position: clamp_to_world(owner.to_world(part.transform_point(link.offset.position))),
            rotation: (owner.rotation * part.rotation * link.offset.rotation).normalize(),
        };
        Self { transform, is_placed: owner.effective.is_placed && found_part.is_some() }
    }
}

/// Combines an instance's own state with its owner's, which must be up to date.
fn effective_state(
    instance: &Instance,
    owner: Option<&Instance>,
    placement: &Placement,
    scenery: &Scenery,
) -> EffectiveState {
    let inherited = owner.map(|owner| owner.effective);
    let extras = instance.extras.as_deref();
    let own_body = extras.and_then(|extras| extras.body);
    let standing = match inherited {
        Some(inherited) if own_body.is_none() && inherited.body.is_some() => inherited.standing,
        _ => standing_of(own_body, instance.scale, placement.transform, scenery),
    };
    let transparency = extras.map_or(0.0, |extras| extras.transparency);
    let own_opacity = instance.parameters[OPACITY] * (1.0 - transparency) * instance.tint_alpha;
    let mut palette = instance.palette;
    if let Some(inherited) = inherited.filter(|_| instance.script_slot().is_some()) {
        palette.set_tint(inherited.palette.tint());
    }
    let is_owner_hidden = inherited.is_some_and(|inherited| inherited.is_hidden);
    EffectiveState {
        opacity: own_opacity * inherited.map_or(1.0, |inherited| inherited.opacity),
        palette,
        is_hidden: instance.is_hidden || !placement.is_placed || is_owner_hidden,
        is_placed: placement.is_placed,
        body: own_body.or(inherited.and_then(|inherited| inherited.body)),
        standing,
    }
}

/// Returns where a body belongs in the drawing order. An instance with no body counts as a point.
fn standing_of(body: Option<Body>, scale: f32, transform: RigidTransform, scenery: &Scenery) -> SortOffset {
    let [low, high] = match body {
        Some(body) => body.bounds.map(|corner| (corner * scale).as_dvec3()),
        None => [DVec3::ZERO; 2],
    };
    let centre = transform.transform_point(low.midpoint(high));
    let radius = low.distance(high) / 2.0;
    let water_surface = scenery.water_over(centre).map(|water| water.surface());
    SortOffset {
        rung: ladder::owner_rung(body.map_or(0.0, |body| body.reach * scale)),
        submerged: ladder::is_submerged(centre.y, radius, water_surface),
    }
}
