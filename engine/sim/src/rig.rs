//! One root emitter of one instance, with its descendants and all their pools.

use crate::capacity_bytes;
use crate::instance::{Instance, Life, OPACITY};
use crate::mount::Mount;
use crate::particles::{EmitState, ExactParticle};
use crate::pool::{Pool, Pools};
use crate::program::Tree;
use crate::tracks::TrackedPool;

#[derive(Debug)]
pub(crate) struct Rig {
    /// Its place in the stage's instances.
    pub(crate) instance: usize,
    /// Counts the stage's rigs.
    pub(crate) serial: u64,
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
        Self {
            instance: at,
            serial,
            ticks: 0,
            mount: Mount::new(instance, tree, place),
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
        self.mount.follow(instance, tree, ticks_per_second);
        if instance.life != Life::Playing {
            let stopped = instance.life >= Life::Stopped || tree.nodes[0].emit.is_endless();
            self.spent |= stopped;
            if instance.life == Life::Killed || (tree.vanish_on_stop && stopped) {
                self.nodes.iter_mut().for_each(|pools| pools.list.clear());
            }
        }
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
