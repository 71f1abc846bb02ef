//! One root emitter of one instance, with its descendants and all their pools.

use emberline_proto::TickRate;

use crate::capacity_bytes;
use crate::mount::Mount;
use crate::owners::{Instance, Life};
use crate::particles::{EmitState, ExactParticle};
use crate::pool::{Pool, Pools};
use crate::program::Tree;
use crate::tracks::TrackedPool;

/// What a rig does in a tick. Only a running one is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Running,
    /// Its owner is hidden or has no place. Particles age, and nothing is born or saved up.
    Hidden,
    /// It is finite and out of view. Particles age, and births count without being placed.
    Unseen,
    /// It is endless and out of view. Its time stands still.
    Frozen,
}

/// The state of one root emitter.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct EmitterDump {
    /// The effect's name and the emitter's index.
    pub emitter: String,
    /// The id that its sources carry.
    pub owner: u64,
    /// Its seconds.
    pub clock: f64,
    /// Births a second.
    pub rate: f32,
    /// `open`, or why nothing is born: `delayed`, `disabled`, `spent`, `shed`, `hidden`, `unseen` or `frozen`.
    pub gate: &'static str,
    /// Its particles and its descendants'.
    pub live: usize,
}

#[derive(Debug)]
pub(crate) struct Rig {
    /// Its place in the stage's instances.
    pub(crate) instance: usize,
    /// Counts the stage's rigs.
    pub(crate) serial: u64,
    /// Ticks run so far.
    pub(crate) ticks: u64,
    pub(crate) activity: Activity,
    /// The stage has no room for it; and the particles that it had when it was last shed.
    pub(crate) is_shed: bool,
    pub(crate) needs: usize,
    /// Ticks that it was frozen for. Its pools' clocks lag the stage's by these, which no block or keyframe can tell.
    pub(crate) slept: u64,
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
            activity: Activity::Running,
            is_shed: false,
            needs: 0,
            slept: 0,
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
        self.activity = match (instance.in_view, instance.shown.hidden) {
            _ if self.is_shed => Activity::Hidden,
            (true, false) => Activity::Running,
            (false, _) if instance.life == Life::Playing && tree.nodes[0].emit.is_endless() => Activity::Frozen,
            (_, true) => Activity::Hidden,
            (false, false) => Activity::Unseen,
        };
        if self.activity == Activity::Frozen {
            self.slept += 1;
            return;
        }
        self.ticks += 1;
        self.mount.follow(instance, tree, ticks_per_second);
        if instance.life != Life::Playing {
            let stopped = instance.life >= Life::Stopped || tree.nodes[0].emit.is_endless();
            self.spent |= stopped;
            if instance.life == Life::Killed || (tree.vanish_on_stop && stopped) {
                self.nodes.iter_mut().for_each(|pools| (pools.list, pools.brood) = Default::default());
            }
        }
    }

    /// Its particles, drawn or not.
    pub(crate) fn live(&self) -> usize {
        let of_node = |pools: &Pools| {
            pools.brood.as_ref().map_or_else(|| pools.list.iter().map(Pool::live).sum(), |brood| brood.living)
        };
        self.nodes.iter().map(of_node).sum()
    }

    /// One for each pool that is drawn.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &emberline_codec::Source> {
        self.nodes.iter().flat_map(|pools| &pools.list).filter_map(|pool| Some(&pool.tracked.as_ref()?.source))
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
        let animated = tree
            .nodes
            .iter()
            .zip(&self.nodes)
            .flat_map(|(node, pools)| crate::animated::exact(node, pools, &self.mount, instance));
        let plain = pools.flat_map(move |(node, pool)| {
            let (pose, scale) = (self.mount.now, instance.scale);
            pool.plain.iter().flat_map(|plain| plain.samples(node)).map(move |(velocity, mut sample)| {
                sample.scale *= if node.scale_size { scale } else { 1.0 };
                sample.color.w *= instance.shown.opacity;
                ExactParticle {
                    source: pool.id,
                    position: pose.to_world(node.space, pool.origin, scale, sample.position),
                    velocity: pose.turn(node.space, velocity * scale),
                    tail: pose.turn(node.space, sample.tail * scale),
                    sample,
                    contour: None,
                    tolerance: node.coding.as_ref().map_or(0.0, |coding| coding.tolerance),
                }
            })
        });
        plain.chain(animated)
    }

    pub(crate) fn dump(&self, tree: &Tree, instance: &Instance, rate: TickRate) -> EmitterDump {
        let clock = self.ticks as f64 * rate.tick_seconds();
        let (rate, own_gate) = tree.nodes[0].emit.gauge(&self.emitter, clock, &instance.parameters);
        let gate = match self.activity {
            _ if self.spent => "spent",
            _ if self.is_shed => "shed",
            Activity::Running => own_gate,
            Activity::Hidden => "hidden",
            Activity::Unseen => "unseen",
            Activity::Frozen => "frozen",
        };
        let live = self.nodes.iter().flat_map(|pools| &pools.list).map(Pool::live).sum();
        EmitterDump {
            emitter: format!("{}/{}", instance.effect.name(), tree.index),
            owner: instance.owner_id,
            clock,
            rate,
            gate,
            live,
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let pool_bytes = |pool: &Pool| {
            pool.plain.as_ref().map_or(0, |plain| plain.heap_bytes())
                + pool.tracked.as_ref().map_or(0, TrackedPool::heap_bytes)
        };
        let node_bytes = |pools: &Pools| {
            let brood = pools.brood.as_ref().map_or(0, |brood| brood.heap_bytes());
            capacity_bytes(&pools.list) + pools.list.iter().map(pool_bytes).sum::<usize>() + brood
        };
        size_of_val(&*self.nodes) + self.nodes.iter().map(node_bytes).sum::<usize>()
    }
}
