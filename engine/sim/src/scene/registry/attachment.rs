//! Chains of owners: linking them, and bringing each instance's pose and showing down from its root.

use emberline_codec::Standing;
use emberline_lane::ladder;
use emberline_proto::{limits, v1};
use glam::DVec3;

use super::instance::Shown;
use super::{Course, Instance, Instances, Life, OPACITY};
use crate::checks::Frame;
use crate::world::{Feature, Scenery, World};

pub(crate) const CHAIN_LINKS_MAX: usize = 64;

/// What an attached instance follows.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    /// The owner's place.
    pub(crate) owner: usize,
    /// Empty for its root.
    pub(crate) part: String,
    /// In the part's frame.
    pub(crate) offset: Frame,
    /// The slot that one of the owner's scripts created it in.
    pub(crate) slot: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AttachError {
    Cycle,
    TooLong,
}

impl Instances {
    /// An instance and each owner above it.
    fn chain(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| Some(self[at].link.as_ref()?.owner))
    }

    /// The links in the longest chain below an instance.
    fn links_below(&self, at: usize) -> usize {
        self[at].children().iter().map(|&child| 1 + self.links_below(child)).max().unwrap_or(0)
    }

    /// Whether `child`, or with `None` a new instance, may be attached to `owner`.
    pub(crate) fn check_link(&self, child: Option<usize>, owner: usize) -> Result<(), AttachError> {
        if self.chain(owner).any(|above| Some(above) == child) {
            return Err(AttachError::Cycle);
        }
        let links = self.chain(owner).count() + child.map_or(0, |child| self.links_below(child));
        if links > CHAIN_LINKS_MAX { Err(AttachError::TooLong) } else { Ok(()) }
    }

    /// Makes a checked link. The instance jumps there.
    pub(crate) fn attach(&mut self, at: usize, link: Link) {
        self.unlink(at);
        self[link.owner].hold().children.push(at);
        let instance = &mut self[at];
        instance.link = Some(Box::new(link));
        instance.velocity = DVec3::ZERO;
        instance.changes.pose = true;
        instance.changes.teleported = true;
    }

    /// Takes an instance off its owner, if it has one, and so out of its root's place.
    pub(crate) fn unlink(&mut self, at: usize) {
        if let Some(link) = self[at].link.take() {
            self[link.owner].hold().children.retain(|&child| child != at);
            self[at].placed = false;
            self[at].changes.pose = true;
        }
    }

    /// Brings every instance that has changed, or whose owner has, up to date.
    pub(crate) fn settle_all(&mut self, world: &World) {
        let flooded = world.changed
            && world.scenery.changes.iter().any(|change| matches!(change, Feature::Water(_) | Feature::Terrain(_)));
        for at in 0..self.list.len() {
            if self[at].link.is_none() && self[at].life < Life::Killed {
                self.settle(at, flooded, &world.scenery);
            }
        }
    }

    /// Brings one instance and those below it up to date. `stale` says that something above it has changed.
    pub(crate) fn settle(&mut self, at: usize, stale: bool, scenery: &Scenery) {
        if stale || self[at].changes.pose {
            let owner = self[at].link.as_ref().map(|link| &self[link.owner]);
            let ((position, rotation), shown) = resolve(&self[at], owner, scenery);
            let jumped = owner.is_some_and(|owner| owner.changes.teleported);
            let course = owner.map_or(Course { position, velocity: self[at].velocity }, |owner| owner.course);
            let instance = &mut self[at];
            instance.course = course;
            // What comes back into sight has not travelled there.
            instance.changes.teleported |= jumped || (instance.shown.hidden && !shown.hidden);
            instance.changes.pose |=
                (instance.position, instance.rotation, instance.shown) != (position, rotation, shown);
            instance.position = position;
            instance.rotation = rotation;
            instance.shown = shown;
        }
        for nth in 0..self[at].children().len() {
            self.settle(self[at].children()[nth], stale || self[at].changes.pose, scenery);
        }
    }

    /// Decides which instances some watcher has in view; with `None`, all are.
    pub(crate) fn look_over(&mut self, watchers: Option<&v1::Watchers>, all: bool) {
        for instance in self.list.iter_mut().filter(|instance| all || instance.changes.pose) {
            let audience = instance.audience();
            let sees = |watcher| instance.shown.placed && audience.includes(watcher, instance.position);
            let in_view = audience.always_in_view || watchers.is_none_or(|list| list.watchers.iter().any(sees));
            if in_view && !instance.in_view {
                instance.changes.pose = true;
                instance.changes.teleported = true;
            }
            instance.in_view = in_view;
        }
    }
}

/// An instance's pose in the world, and how it is shown.
fn resolve(instance: &Instance, owner: Option<&Instance>, scenery: &Scenery) -> (Frame, Shown) {
    let mut position = instance.position;
    let mut rotation = instance.rotation;
    let mut placed = instance.placed;
    if let Some((owner, link)) = owner.zip(instance.link.as_ref()) {
        // A part goes with the model that it was a node of.
        let found = owner.part(&link.part);
        let edge = DVec3::splat(limits::WORLD_METRES_MAX);
        let part = found.unwrap_or_default();
        position = owner.to_world(part.0 + part.1 * link.offset.0).clamp(-edge, edge);
        rotation = (owner.rotation * part.1 * link.offset.1).normalize();
        placed = owner.shown.placed && found.is_some();
    }
    let above = owner.map(|owner| owner.shown);
    let holdings = instance.holdings.as_deref();
    let own_body = holdings.and_then(|holdings| holdings.body);
    let standing = match above.filter(|above| above.body.is_some() && own_body.is_none()) {
        Some(above) => above.standing,
        None => {
            let [low, high] = own_body
                .map_or([DVec3::ZERO; 2], |body| body.bounds.map(|corner| (corner * instance.scale).as_dvec3()));
            let centre = position + rotation * low.midpoint(high);
            let surface = scenery.water_over(centre).map(|water| water.surface());
            let rung = ladder::owner_rung(own_body.map_or(0.0, |body| body.reach * instance.scale));
            Standing { rung, submerged: ladder::is_submerged(centre.y, low.distance(high) / 2.0, surface) }
        }
    };
    let own_opacity = instance.parameters[OPACITY] * (1.0 - holdings.map_or(0.0, |holdings| holdings.transparency));
    let shown = Shown {
        opacity: own_opacity * above.map_or(1.0, |above| above.opacity),
        hidden: instance.hidden || !placed || above.is_some_and(|above| above.hidden),
        placed,
        body: own_body.or(above.and_then(|above| above.body)),
        standing,
    };
    ((position, rotation), shown)
}
