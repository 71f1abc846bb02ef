//! What an instance's parts may depend on, and whether a change of that is one that a play can show.

use std::collections::VecDeque;

use emberline_proto::Tick;
use glam::{DQuat, DVec3, Vec3};

use super::recipe::{Situation, can_turn_to};
use super::reuse::{Reuse, Travel};
use crate::scene::{Instance, RootMotion};

/// A part that leaves particles behind is resumed if its instance goes further than this in a tick. A variant says when
/// each birth was finely enough for no more, and a viewer's `f32`s hold no longer trail.
const STRIDE_METRES_MAX: f64 = 4.0;

/// An instance and its world, at one tick.
#[derive(Clone, Debug)]
pub(super) struct Circumstances {
    position: DVec3,
    rotation: DQuat,
    scale: f32,
    pub(super) root_motion: RootMotion,
    wind: Vec3,
    parameters: Vec<f32>,
}

impl Circumstances {
    pub(super) fn of(instance: &Instance, wind: Vec3) -> Self {
        Self {
            position: instance.position,
            rotation: instance.rotation,
            scale: instance.scale,
            root_motion: instance.root_motion,
            wind,
            parameters: instance.parameters.clone(),
        }
    }

    /// Brings them up to date.
    pub(super) fn follow(&mut self, instance: &Instance, wind: Vec3) {
        self.position = instance.position;
        self.rotation = instance.rotation;
        self.root_motion = instance.root_motion;
        self.wind = wind;
        self.parameters.clone_from(&instance.parameters);
    }

    pub(super) fn situation(&self) -> Situation<'_> {
        Situation { rotation: self.rotation, scale: self.scale, wind: self.wind, parameters: &self.parameters }
    }

    /// Whether the instance shows and rests, and all is as it was. Then they are broken for no part.
    pub(super) fn are_undisturbed(&self, instance: &Instance, wind: Vec3) -> bool {
        !instance.effective.is_hidden
            && instance.root_motion.velocity == DVec3::ZERO
            && instance.position == self.position
            && instance.rotation == self.rotation
            && instance.parameters == self.parameters
            && wind == self.wind
    }

    /// Whether a part that was right in these circumstances has to be simulated, now that the instance is as it is.
    pub(super) fn are_broken_for(&self, reuse: &Reuse, instance: &Instance, wind: Vec3) -> bool {
        let has_new_parameter =
            reuse.parameters.iter().any(|&index| instance.parameters[index] != self.parameters[index]);
        if instance.effective.is_hidden || has_new_parameter || (reuse.reads_wind && wind != self.wind) {
            return true;
        }

        let can_turn = reuse.travel == Travel::Free
            && can_turn_to(reuse, wind, self.rotation)
            && can_turn_to(reuse, wind, instance.rotation);
        if instance.rotation != self.rotation && !can_turn {
            return true;
        }
        match reuse.travel {
            Travel::Still => instance.position != self.position || instance.root_motion.velocity != DVec3::ZERO,
            Travel::Sliding | Travel::Free => {
                reuse.trail_ticks > 0 && instance.position.distance(self.position) > STRIDE_METRES_MAX
            }
        }
    }
}

/// Where an instance was from one tick on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Waypoint {
    pub(super) tick: Tick,
    pub(super) position: DVec3,
    pub(super) rotation: DQuat,
    pub(super) is_jump: bool,
}

/// The way that an instance has come, for as long as any of its particles may have been alive.
#[derive(Debug)]
pub(super) struct Path {
    /// The waypoints, oldest first. The first holds for all ticks before the second.
    waypoints: VecDeque<Waypoint>,
}

impl Path {
    pub(super) fn new(instance: &Instance) -> Self {
        let first =
            Waypoint { tick: Tick(0), position: instance.position, rotation: instance.rotation, is_jump: false };
        Self { waypoints: VecDeque::from([first]) }
    }

    /// Adds where the instance is at `tick`, and forgets where it was before the tick `needed_from`.
    pub(super) fn extend(&mut self, instance: &Instance, tick: Tick, needed_from: Tick) {
        let &Instance { position, rotation, .. } = instance;
        let is_unmoved = |latest: &Waypoint| latest.position == position && latest.rotation == rotation;
        if !self.waypoints.back().is_some_and(is_unmoved) {
            self.waypoints.push_back(Waypoint { tick, position, rotation, is_jump: instance.changes.teleported });
        }
        while self.waypoints.get(1).is_some_and(|second| second.tick < needed_from) {
            self.waypoints.pop_front();
        }
    }

    /// Returns the waypoint that holds at a tick.
    pub(super) fn at(&self, tick: Tick) -> Waypoint {
        let reached = self.waypoints.partition_point(|waypoint| waypoint.tick <= tick);
        self.waypoints[reached.saturating_sub(1)]
    }
}
