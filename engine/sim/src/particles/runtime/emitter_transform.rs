//! Where an emitter instance's root is, and how it moves.

use emberline_effects::format::Space;
use emberline_proto::TickRate;
use glam::{DQuat, DVec3, Mat3, Vec3};

use super::compile::{Node, Tree};
use super::encode::Conditions;
use super::update::{Inputs, Site};
use super::velocity::VelocityEstimate;
use crate::math::axes;
use crate::scene::{Course, Instance};
use crate::world::World;

/// `inherit_movement` samples the emitter's movement about this many times a second.
const MOVEMENT_SAMPLES_PER_SECOND: u32 = 30;

/// The root emitter's place in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EmitterPose {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) axes: Mat3,
}

impl EmitterPose {
    fn of(instance: &Instance, tree: &Tree, place: usize) -> Self {
        let rotation = instance.rotation * tree.rotation;
        let position = instance.position + instance.rotation * tree.places[place] * f64::from(instance.scale);
        Self { position, rotation, axes: axes(rotation) }
    }

    /// The point of the world that the positions of a pool with this space and origin are relative to.
    #[inline(always)]
    pub(crate) fn anchor(&self, space: Space, origin: DVec3) -> DVec3 {
        if space == Space::World { origin } else { self.position }
    }

    /// The world position of `local` in such a pool.
    #[inline(always)]
    pub(crate) fn to_world(self, space: Space, origin: DVec3, scale: f32, local: Vec3) -> DVec3 {
        self.anchor(space, origin) + self.turn(space, local * scale).as_dvec3()
    }

    /// A vector of a pool in this space, in the world's axes.
    #[inline(always)]
    pub(crate) fn turn(&self, space: Space, local: Vec3) -> Vec3 {
        if space == Space::Local { self.axes * local } else { local }
    }

    /// The reverse of [`Self::turn`].
    #[inline(always)]
    pub(crate) fn turn_back(&self, space: Space, world: Vec3) -> Vec3 {
        if space == Space::Local { self.axes.transpose() * world } else { world }
    }
}

/// How fast a root emitter moves, for a tree that depends on it.
#[derive(Debug, Default)]
struct Pace {
    /// In metres a second.
    velocity: Vec3,
    /// Of the movement that no event has given a velocity for.
    estimate: VelocityEstimate,
    /// What the root of the instance's chain of owners did at the tick before.
    course: Course,
    /// One tick's movement over the thirtieths of a second since the sample before, and the ticks since this one.
    movement: Vec3,
    movement_ticks: u32,
}

impl Pace {
    /// Takes in a tick that moved the emitter by `step`.
    fn follow(&mut self, instance: &Instance, mut step: DVec3, rate: TickRate) {
        let course = instance.course;
        let is_stated = course.velocity != DVec3::ZERO;
        if is_stated {
            // The game has said how fast the root goes, so its moves are only corrections. What is left is the emitter's
            // own swing about it, if that is more than rounding.
            step -= course.position - self.course.position;
            step = if step.length() < 1e-6 { DVec3::ZERO } else { step };
        }
        let tick_seconds = rate.tick_seconds() as f32;
        self.velocity = course.velocity.as_vec3();
        if instance.changes.teleported || is_stated != (self.course.velocity != DVec3::ZERO) {
            self.estimate.reset();
        } else {
            self.velocity += self.estimate.update(step.as_vec3(), tick_seconds);
        }
        self.course = course;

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
    /// At the tick before; the same as `now` after a teleport.
    pub(crate) before: EmitterPose,
    /// Whether `before` differs from `now`.
    pub(crate) is_moving: bool,
    pace: Option<Box<Pace>>,
    /// Which of the tree's places it is at.
    place: usize,
}

impl EmitterTransform {
    pub(crate) fn new(instance: &Instance, tree: &Tree, place: usize) -> Self {
        let pose = EmitterPose::of(instance, tree, place);
        let pace = tree.reads_velocity.then(|| Box::new(Pace { course: instance.course, ..Pace::default() }));
        Self { now: pose, before: pose, is_moving: false, pace, place }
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
        if let Some(pace) = &mut self.pace {
            pace.follow(instance, self.now.position - self.before.position, rate);
        }
    }

    /// This tick's movement, in metres.
    #[inline(always)]
    pub(crate) fn step(&self) -> Vec3 {
        if self.is_moving { (self.now.position - self.before.position).as_vec3() } else { Vec3::ZERO }
    }

    /// What `inherit_velocity` takes, in metres a second.
    #[inline(always)]
    pub(crate) fn velocity(&self) -> Vec3 {
        self.pace.as_ref().map_or(Vec3::ZERO, |pace| pace.velocity)
    }

    /// What `inherit_movement` takes.
    #[inline(always)]
    pub(crate) fn movement(&self) -> Vec3 {
        self.pace.as_ref().map_or(Vec3::ZERO, |pace| pace.movement)
    }

    /// Whether its rotation has changed in this tick.
    #[inline(always)]
    pub(crate) fn is_turning(&self) -> bool {
        self.is_moving && self.before.rotation != self.now.rotation
    }

    /// The emitter's rotation, `back` of the way from now to the tick before.
    #[inline(always)]
    pub(crate) fn rotation(&self, back: f32) -> DQuat {
        if self.is_turning() { self.now.rotation.lerp(self.before.rotation, back.into()) } else { self.now.rotation }
    }

    /// The same as a matrix.
    #[inline(always)]
    pub(crate) fn axes(&self, back: f32) -> Mat3 {
        if self.is_turning() { axes(self.rotation(back)) } else { self.now.axes }
    }

    /// What a node reads of the world, for a pool about `origin`. What it does not read stays zero, and so disturbs nothing.
    #[inline(always)]
    pub(crate) fn conditions<'a>(&self, node: &Node, origin: DVec3, scale: f32, world: &'a World) -> Conditions<'a> {
        let reads = &node.kernel.reads;
        let site = Site { origin: self.now.anchor(node.space, origin), scale };
        let mut inputs = Inputs::default();
        if reads.wind {
            inputs.wind = (self.now.turn_back(node.space, world.wind) / scale).into();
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
