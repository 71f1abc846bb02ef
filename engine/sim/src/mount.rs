//! Where a rig's root emitter is, and how it moves.

use emberline_effects::format::Space;
use glam::{DQuat, DVec3, Mat3, Vec3};

use crate::math::axes;
use crate::owners::Instance;
use crate::particles::Inputs;
use crate::program::{Node, Tree};
use crate::world::World;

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

    /// The world position of `local` in a pool with this space and origin.
    #[inline(always)]
    pub(crate) fn to_world(self, space: Space, origin: DVec3, scale: f32, local: Vec3) -> DVec3 {
        (if space == Space::World { origin } else { self.position }) + self.turn(space, local * scale).as_dvec3()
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

/// How a rig's root emitter moves.
#[derive(Debug)]
pub(crate) struct Mount {
    pub(crate) now: EmitterPose,
    /// At the tick before; the same as `now` after a teleport.
    pub(crate) before: EmitterPose,
    /// `Δ / (30·T)`, in metres a second, and the ticks since it was sampled.
    pub(crate) movement: Vec3,
    movement_ticks: u32,
    /// Whether `before` differs from `now`.
    pub(crate) moving: bool,
    /// Which of the tree's places it is at.
    place: usize,
}

impl Mount {
    pub(crate) fn new(instance: &Instance, tree: &Tree, place: usize) -> Self {
        let pose = EmitterPose::of(instance, tree, place);
        Self { now: pose, before: pose, movement: Vec3::ZERO, movement_ticks: 0, moving: false, place }
    }

    /// Moves through one tick to where the instance is.
    #[inline(always)]
    pub(crate) fn follow(&mut self, instance: &Instance, tree: &Tree, ticks_per_second: u32) {
        if instance.changes.pose || self.moving {
            let now = if instance.changes.pose { EmitterPose::of(instance, tree, self.place) } else { self.now };
            (self.before, self.now) = (if instance.changes.teleported { now } else { self.now }, now);
            self.moving = self.before != now;
        }
        self.movement_ticks += 1;
        if 30 * self.movement_ticks > ticks_per_second {
            let thirtieths = (30 * self.movement_ticks) as f32 / ticks_per_second as f32;
            self.movement = if self.moving { self.step() / thirtieths } else { Vec3::ZERO };
            self.movement_ticks = 0;
        }
    }

    /// This tick's movement, in metres.
    #[inline(always)]
    pub(crate) fn step(&self) -> Vec3 {
        (self.now.position - self.before.position).as_vec3()
    }

    /// The emitter's axes, `back` of the way from now to the tick before.
    #[inline(always)]
    pub(crate) fn axes(&self, back: f32) -> Mat3 {
        if self.moving && self.before.rotation != self.now.rotation {
            axes(self.now.rotation.lerp(self.before.rotation, back.into()))
        } else {
            self.now.axes
        }
    }

    /// What a node reads of the world, for a pool about `origin`. What it does not read stays zero, and so disturbs nothing.
    #[inline(always)]
    pub(crate) fn inputs(&self, node: &Node, origin: DVec3, scale: f32, world: &World) -> Inputs<f32> {
        let mut inputs = Inputs::default();
        if node.reads.wind {
            inputs.wind = (self.now.turn_back(node.space, world.wind) / scale).into();
        }
        if node.reads.ground {
            inputs.ground = world.ground_above(origin, scale);
        }
        if node.reads.emitter {
            inputs.emitter = ((self.now.position - origin).as_vec3() / scale).into();
        }
        if let Some(follow) = node.reads.follow {
            let ([slow, fast], [first, second]) = (follow.speeds, follow.fractions);
            let speed = self.step().length() / node.tick_seconds;
            let fraction = (first + (second - first) * (speed - slow) / (fast - slow)).clamp(0.0, 1.0);
            inputs.carry = (self.step() * (fraction / scale)).into();
        }
        inputs
    }
}
