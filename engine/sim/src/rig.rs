//! One root emitter of one instance, with its descendants and all their pools.

use emberline_codec::{Header, Pose, SourceId};
use emberline_effects::format::Space;
use emberline_proto::{Tick, v1::keyframe};
use glam::{DMat3, DQuat, DVec3, Mat3, Vec3};

use crate::Engine;
use crate::instance::{Instance, Life, OPACITY};
use crate::particles::{EmitState, ExactParticle, Inputs, PlainPool};
use crate::program::{Node, Tree};
use crate::stage::World;
use crate::tracks::TrackedPool;

pub(crate) fn capacity_bytes<T>(vec: &Vec<T>) -> usize {
    vec.capacity() * size_of::<T>()
}

/// A rotation as a matrix, by way of `f64`, whose `glam` arithmetic is scalar on every processor.
pub(crate) fn axes(rotation: DQuat) -> Mat3 {
    DMat3::from_quat(rotation).as_mat3()
}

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

/// The particles of one node about one fixed origin: one source, if it is drawn.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) id: SourceId,
    pub(crate) origin: DVec3,
    pub(crate) inputs: Inputs<f32>,
    /// For a node with children, and for every node of the reference.
    pub(crate) plain: Option<Box<PlainPool>>,
    pub(crate) tracked: Option<TrackedPool>,
}

impl Pool {
    #[inline(always)]
    pub(crate) fn live(&self) -> usize {
        match (&self.tracked, &self.plain) {
            (Some(tracked), _) => tracked.source.live(),
            (None, plain) => plain.as_ref().map_or(0, |plain| plain.live()),
        }
    }
}

/// A node's pools. There is more than one only while its emitter has left particles far behind.
#[derive(Debug, Default)]
pub(crate) struct Pools {
    pub(crate) list: Vec<Pool>,
    /// Numbers them.
    made: u16,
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
}

#[derive(Debug)]
pub(crate) struct Rig {
    /// Its place in the stage's instances.
    pub(crate) instance: usize,
    /// Counts the stage's rigs.
    serial: u64,
    place: usize,
    /// Ticks run so far.
    pub(crate) ticks: u64,
    pub(crate) mount: Mount,
    pub(crate) emitter: EmitState,
    /// The root emitter will release no more.
    pub(crate) spent: bool,
    /// Nothing is left of it.
    pub(crate) finished: bool,
    /// For each node of the tree.
    pub(crate) nodes: Box<[Pools]>,
}

impl Rig {
    pub(crate) fn new(at: usize, instance: &Instance, tree: &Tree, place: usize, serial: u64, seed: u64) -> Self {
        let pose = EmitterPose::of(instance, tree, place);
        Self {
            instance: at,
            serial,
            place,
            ticks: 0,
            mount: Mount { now: pose, before: pose, movement: Vec3::ZERO, movement_ticks: 0, moving: false },
            emitter: EmitState::new(seed),
            spent: false,
            finished: false,
            nodes: tree.nodes.iter().map(|_| Pools::default()).collect(),
        }
    }

    /// Takes in what events did to its instance.
    #[inline(always)]
    pub(crate) fn begin_tick(&mut self, tree: &Tree, instance: &Instance, ticks_per_second: u32) {
        self.ticks += 1;
        let mount = &mut self.mount;
        if instance.changes.pose || mount.moving {
            let now = if instance.changes.pose { EmitterPose::of(instance, tree, self.place) } else { mount.now };
            (mount.before, mount.now) = (if instance.changes.teleported { now } else { mount.now }, now);
            mount.moving = mount.before != now;
        }
        mount.movement_ticks += 1;
        if 30 * mount.movement_ticks > ticks_per_second {
            let thirtieths = (30 * mount.movement_ticks) as f32 / ticks_per_second as f32;
            mount.movement = if mount.moving { mount.step() / thirtieths } else { Vec3::ZERO };
            mount.movement_ticks = 0;
        }
        if instance.life != Life::Playing {
            let stopped = instance.life >= Life::Stopped || tree.nodes[0].emit.is_endless();
            self.spent |= stopped;
            if instance.life == Life::Killed || (tree.vanish_on_stop && stopped) {
                self.nodes.iter_mut().for_each(|pools| pools.list.clear());
            }
        }
    }

    /// Names a node's next pool. Ids rise with rigs and then nodes, so that at equal depth children draw after parents.
    pub(crate) fn source_id(serial: u64, node: usize, pools: &mut Pools) -> SourceId {
        loop {
            let id = SourceId(serial << 24 | (node as u64) << 16 | u64::from(pools.made));
            pools.made = pools.made.wrapping_add(1);
            if pools.list.iter().all(|pool| pool.id != id) {
                return id;
            }
        }
    }

    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }

    /// Every drawn particle of the plain pools.
    pub(crate) fn exact<'a>(
        &'a self,
        tree: &'a Tree,
        instance: &'a Instance,
    ) -> impl Iterator<Item = ExactParticle> + 'a {
        let pools = tree
            .nodes
            .iter()
            .zip(&self.nodes)
            .flat_map(|(node, pools)| pools.list.iter().map(move |pool| (node, pool)));
        pools.flat_map(move |(node, pool)| {
            let (pose, scale) = (self.mount.now, instance.scale);
            pool.plain.iter().flat_map(|plain| plain.samples(node)).map(move |(velocity, mut sample)| {
                sample.scale *= if node.scale_size { scale } else { 1.0 };
                sample.color.w *= instance.parameters[OPACITY];
                ExactParticle {
                    source: pool.id,
                    position: pose.to_world(node.space, pool.origin, scale, sample.position),
                    velocity: pose.turn(node.space, velocity * scale),
                    tail: pose.turn(node.space, sample.tail * scale),
                    sample,
                    tolerance: node.coding.as_ref().map_or(0.0, |coding| coding.tolerance),
                }
            })
        })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let pool_bytes = |pool: &Pool| {
            pool.plain.as_ref().map_or(0, |plain| plain.heap_bytes())
                + pool.tracked.as_ref().map_or(0, TrackedPool::heap_bytes)
        };
        let node_bytes = |pools: &Pools| capacity_bytes(&pools.list) + pools.list.iter().map(pool_bytes).sum::<usize>();
        size_of_val(&*self.nodes) + self.nodes.iter().map(node_bytes).sum::<usize>()
    }
}

impl Mount {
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

impl Pool {
    pub(crate) fn new(
        id: SourceId,
        origin: DVec3,
        (node, mount, instance): (&Node, &Mount, &Instance),
        world: &World,
        engine: Engine,
        tick: Tick,
    ) -> Self {
        let inputs = mount.inputs(node, origin, instance.scale, world);
        let reference = matches!(engine, Engine::Reference);
        let tracked = node.coding.as_ref().filter(|_| !reference).map(|coding| {
            let header = Header {
                id,
                look: coding.look.clone(),
                origin,
                space: match node.space {
                    Space::World => keyframe::Space::Unspecified,
                    Space::Anchored => keyframe::Space::Anchored,
                    Space::Local => keyframe::Space::Local,
                },
                scale: instance.scale,
                size_scale: if node.scale_size { instance.scale } else { 1.0 },
                owner: instance.id,
            };
            TrackedPool::new(header, node, &inputs, tick)
        });
        let mut pool = Self { id, origin, inputs, plain: (reference || node.children > 0).then(Box::default), tracked };
        pool.follow_pose(node, mount, instance);
        pool
    }

    /// Has the next block carry the emitter's pose.
    pub(crate) fn follow_pose(&mut self, node: &Node, mount: &Mount, instance: &Instance) {
        if let Some(tracked) = &mut self.tracked {
            let rotation = if node.shows_rotation { mount.now.rotation } else { DQuat::IDENTITY };
            let pose = Pose::new(mount.now.position, rotation, instance.parameters[OPACITY]);
            tracked.set_pose(pose, instance.changes.teleported);
        }
    }
}
