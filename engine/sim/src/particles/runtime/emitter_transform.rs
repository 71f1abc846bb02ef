//! Where an emitter instance's root is, and how it moves.

use emberline_effects::format::Space;
use emberline_proto::TickRate;
use glam::{DQuat, DVec3, Mat3, Vec3};

use super::velocity::VelocityEstimate;
use crate::math::axes;
use crate::particles::compile::{Node, Tree};
use crate::particles::encode::Conditions;
use crate::particles::update::{Inputs, Site};
use crate::scene::{Instance, RootMotion};
use crate::world::World;

/// A swing of less than this in a tick is only what rounding leaves.
const SWING_METRES_MIN: f64 = 1e-6;
/// `inherit_movement` samples the emitter's movement about this many times a second.
const MOVEMENT_SAMPLES_PER_SECOND: u32 = 30;

/// The root emitter's place in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EmitterPose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    /// The rotation as a matrix.
    pub(crate) axes: Mat3,
}

impl EmitterPose {
    fn of(instance: &Instance, tree: &Tree, place: usize) -> Self {
        let rotation = instance.rotation * tree.rotation;
        let position = instance.position + instance.rotation * tree.places[place] * f64::from(instance.scale);
        Self { position, rotation, axes: axes(rotation) }
    }

    /// Returns the point of the world that the positions of a buffer with this space and origin are relative to.
    #[inline(always)]
    pub(crate) fn anchor(&self, space: Space, origin: DVec3) -> DVec3 {
        if space == Space::World { origin } else { self.position }
    }

    /// Takes a position of a buffer with this space, origin and scale to the world.
    #[inline(always)]
    pub(crate) fn to_world(self, space: Space, origin: DVec3, scale: f32, local: Vec3) -> DVec3 {
        self.anchor(space, origin) + self.to_world_axes(space, local * scale).as_dvec3()
    }

    /// Takes a vector of a buffer in this space to the world's axes.
    #[inline(always)]
    pub(crate) fn to_world_axes(self, space: Space, local: Vec3) -> Vec3 {
        if space == Space::Local { self.axes * local } else { local }
    }

    /// Takes a vector in the world's axes to those of a buffer in this space.
    #[inline(always)]
    pub(crate) fn to_buffer_axes(self, space: Space, world: Vec3) -> Vec3 {
        if space == Space::Local { self.axes.transpose() * world } else { world }
    }
}

/// How fast a root emitter moves, for a tree that depends on it.
#[derive(Debug, Default)]
struct SpeedTracker {
    /// The emitter's velocity, in metres a second.
    velocity: Vec3,
    /// The velocity of that part of its movement that no event has given a velocity for.
    estimate: VelocityEstimate,
    /// What the root of the instance's chain of owners did at the tick before.
    root_motion: RootMotion,
    /// One tick's movement at the latest sample, over the thirtieths of a second since the sample before.
    movement: Vec3,
    /// The ticks since the latest sample.
    movement_ticks: u32,
}

impl SpeedTracker {
    /// Takes in a tick that moved the emitter by `step`.
    fn follow(&mut self, instance: &Instance, mut step: DVec3, rate: TickRate) {
        let root_motion = instance.root_motion;
        let is_stated = root_motion.velocity != DVec3::ZERO;
        if is_stated {
            // The game has said how fast the root goes, so its moves are only corrections. What is left is the
            // emitter's own swing about it, if that is more than rounding.
            step -= root_motion.position - self.root_motion.position;
            if step.length() < SWING_METRES_MIN {
                step = DVec3::ZERO;
            }
        }
        let tick_seconds = rate.tick_seconds() as f32;
        self.velocity = root_motion.velocity.as_vec3();
        if instance.changes.teleported || is_stated != (self.root_motion.velocity != DVec3::ZERO) {
            self.estimate.reset();
        } else {
            self.velocity += self.estimate.update(step.as_vec3(), tick_seconds);
        }
        self.root_motion = root_motion;

        self.movement_ticks += 1;
        if MOVEMENT_SAMPLES_PER_SECOND * self.movement_ticks > rate.per_second() {
            let samples = (MOVEMENT_SAMPLES_PER_SECOND * self.movement_ticks) as f32 / rate.per_second() as f32;
            self.movement = self.velocity * tick_seconds / samples;
            self.movement_ticks = 0;
        }
    }
}

/// How an emitter instance's root moves.
#[derive(Debug)]
pub(crate) struct EmitterTransform {
    pub(crate) now: EmitterPose,
    /// The pose at the tick before. It is the same as `now` after a teleport.
    pub(crate) before: EmitterPose,
    /// Whether `before` differs from `now`.
    pub(crate) is_moving: bool,
    speed_tracker: Option<Box<SpeedTracker>>,
    /// Which of the tree's places it is at.
    place: usize,
}

impl EmitterTransform {
    pub(crate) fn new(instance: &Instance, tree: &Tree, place: usize) -> Self {
        let pose = EmitterPose::of(instance, tree, place);
        let speed_tracker = tree
            .reads_velocity
            .then(|| Box::new(SpeedTracker { root_motion: instance.root_motion, ..SpeedTracker::default() }));
        Self { now: pose, before: pose, is_moving: false, speed_tracker, place }
    }

    /// Has it count as having been at rest for some ticks before its first.
    pub(crate) fn add_rest(&mut self, ticks: u64, rate: TickRate) {
        if let Some(speed_tracker) = &mut self.speed_tracker {
            let ticks_per_sample = u64::from(rate.per_second() / MOVEMENT_SAMPLES_PER_SECOND + 1);
            speed_tracker.movement_ticks = (ticks % ticks_per_sample) as u32;
        }
    }

    /// Jumps to where the instance is.
    pub(crate) fn restart(&mut self, instance: &Instance, tree: &Tree) {
        *self = Self::new(instance, tree, self.place);
    }

    /// Moves through one tick to where the instance is.
    #[inline(always)]
    pub(crate) fn follow(&mut self, instance: &Instance, tree: &Tree, rate: TickRate) {
        if instance.changes.pose || self.is_moving {
            let now = if instance.changes.pose { EmitterPose::of(instance, tree, self.place) } else { self.now };
            self.before = if instance.changes.teleported { now } else { self.now };
            self.now = now;
            self.is_moving = self.before != now;
        }
        if let Some(speed_tracker) = &mut self.speed_tracker {
            speed_tracker.follow(instance, self.now.position - self.before.position, rate);
        }
    }

    /// Returns this tick's movement, in metres.
    #[inline(always)]
    pub(crate) fn step(&self) -> Vec3 {
        if self.is_moving { (self.now.position - self.before.position).as_vec3() } else { Vec3::ZERO }
    }

    /// Returns what `inherit_velocity` takes, in metres a second.
    #[inline(always)]
    pub(crate) fn velocity(&self) -> Vec3 {
        self.speed_tracker.as_ref().map_or(Vec3::ZERO, |speed_tracker| speed_tracker.velocity)
    }

    /// Returns what `inherit_movement` takes.
    #[inline(always)]
    pub(crate) fn movement(&self) -> Vec3 {
        self.speed_tracker.as_ref().map_or(Vec3::ZERO, |speed_tracker| speed_tracker.movement)
    }

    /// Whether its rotation has changed in this tick.
    #[inline(always)]
    pub(crate) fn is_turning(&self) -> bool {
        self.is_moving && self.before.rotation != self.now.rotation
    }

    /// Returns the emitter's rotation, `back` of the way from now to the tick before.
    #[inline(always)]
    pub(crate) fn rotation(&self, back: f32) -> DQuat {
        if self.is_turning() { self.now.rotation.lerp(self.before.rotation, back.into()) } else { self.now.rotation }
    }

    /// Returns [`Self::rotation`] as a matrix.
    #[inline(always)]
    pub(crate) fn axes(&self, back: f32) -> Mat3 {
        if self.is_turning() { axes(self.rotation(back)) } else { self.now.axes }
    }

    /// Returns what a node reads of the world, for a buffer about `origin`.
    ///
    /// What it does not read stays zero, and so disturbs nothing.
    #[inline(always)]
    pub(crate) fn conditions<'a>(&self, node: &Node, origin: DVec3, scale: f32, world: &'a World) -> Conditions<'a> {
        let reads = &node.kernel.reads;
        let site = Site { origin: self.now.anchor(node.space, origin), scale };
        let mut inputs = Inputs::default();
        if reads.wind {
            inputs.wind = (self.now.to_buffer_axes(node.space, world.wind) / scale).into();
        }
        if reads.ground {
            inputs.ground = world.ground_above(site.origin, scale);
        }
        if reads.turn {
            inputs.turn = self.now.rotation.into();
        }
        if reads.emitter {
            inputs.emitter = ((self.now.position - origin).as_vec3() / scale).into();
        }
        if let Some(follow) = reads.follow {
            let [slow, fast] = follow.speeds;
            let [first, second] = follow.fractions;
            let fraction = first + (second - first) * (self.velocity().length() - slow) / (fast - slow);
            inputs.carry = (self.step() * (fraction.clamp(0.0, 1.0) / scale)).into();
        }
        Conditions { inputs, site, scenery: &world.scenery }
    }
}
