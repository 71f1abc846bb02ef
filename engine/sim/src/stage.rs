//! A stage: its instances, its world, and its tick.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use emberline_codec::{Published, Snapshot};
use emberline_effects::Library;
use emberline_proto::{Tick, TickRate};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::batch::{self, BATCH_RIGS, Context};
use crate::capacity_bytes;
use crate::instance::{Changes, Instance};
use crate::program::{ScaleClass, Tree};
use crate::rig::Rig;
use crate::{Counters, ExactParticle, Options, Sender};

/// What acts on every instance.
#[derive(Debug)]
pub(crate) struct World {
    pub(crate) wind: Vec3,
    pub(crate) ground: Option<f64>,
}

impl World {
    /// The ground's height in a pool's units; with none, lower than anything.
    #[inline(always)]
    pub(crate) fn ground_above(&self, origin: DVec3, scale: f32) -> f32 {
        self.ground.map_or(f32::MIN, |height| (height - origin.y) as f32 / scale)
    }
}

/// Every rig of one root emitter, so that their particles can share vectors.
#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) tree: Tree,
    pub(crate) rigs: Vec<Rig>,
}

/// One independent simulation: a match, or a zone.
#[derive(Debug)]
pub struct Stage {
    pub(crate) library: Arc<Library>,
    pub(crate) options: Options,
    pub(crate) world: World,
    /// An ended instance keeps its place until a spawn takes it from `vacant`.
    pub(crate) instances: Vec<Instance>,
    pub(crate) vacant: Vec<usize>,
    /// Only looked up, so its order reaches no output.
    pub(crate) ids: HashMap<(Sender, u64), usize>,
    /// The groups of each effect that has been spawned.
    pub(crate) groups: BTreeMap<(String, ScaleClass), Vec<Group>>,
    pub(crate) spawns: u64,
    pub(crate) rigs_made: u64,
    /// Nodes in all rigs.
    pub(crate) emitters: usize,
    pub(crate) counters: Counters,
    tick: Tick,
    /// The game's clock at a tick.
    game_time: Option<(Tick, f64)>,
}

impl Stage {
    /// An empty stage at tick 0, calm, with level ground at height 0.
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        Self {
            library,
            options,
            world: World { wind: Vec3::ZERO, ground: Some(0.0) },
            instances: Vec::new(),
            vacant: Vec::new(),
            ids: HashMap::new(),
            groups: BTreeMap::new(),
            spawns: 0,
            rigs_made: 0,
            emitters: 0,
            counters: Counters::default(),
            tick: Tick(0),
            game_time: None,
        }
    }

    /// Simulates and encodes the next tick, which shows every event applied so far.
    pub fn step(&mut self) {
        self.tick = self.tick.next();
        let Options { rate, engine, ref workers, .. } = self.options;
        let tick_seconds = rate.tick_seconds();
        self.instances.iter_mut().for_each(|instance| instance.coast(tick_seconds));

        let context =
            &Context { tick: self.tick, rate, tick_seconds, engine, world: &self.world, instances: &self.instances };
        let batches = self.groups.values_mut().flatten().flat_map(|Group { tree, rigs }| {
            let tree = &*tree;
            rigs.chunks_mut(BATCH_RIGS).map(move |rigs| (tree, rigs))
        });
        let run = |(tree, rigs)| batch::run(context, tree, rigs);
        let held = match workers.as_ref().filter(|_| self.counters.particles >= self.options.parallel_particles_min) {
            Some(workers) => {
                let batches: Vec<_> = batches.collect();
                workers.0.install(|| {
                    batches.into_par_iter().with_max_len(1).map(run).reduce(Counters::default, |a, b| a + b)
                })
            }
            None => batches.map(run).fold(Counters::default(), |a, b| a + b),
        };
        self.counters = Counters { sources: 0, particles: 0, ..self.counters } + held;
        self.instances.iter_mut().for_each(|instance| instance.changes = Changes::default());
        self.remove_finished();
    }

    fn remove_finished(&mut self) {
        for Group { tree, rigs } in self.groups.values_mut().flatten() {
            for rig in rigs.extract_if(.., |rig| rig.finished) {
                self.emitters -= tree.nodes.len();
                let drawn = tree.nodes.iter().zip(&rig.nodes).filter(|(node, _)| node.coding.is_some());
                self.counters.sources -= drawn.map(|(_, pools)| pools.list.len()).sum::<usize>();
                let instance = &mut self.instances[rig.instance];
                instance.rigs -= 1;
                if instance.rigs == 0 {
                    let key = (instance.sender.clone(), instance.id);
                    if self.ids.get(&key) == Some(&rig.instance) {
                        self.ids.remove(&key);
                    }
                    self.vacant.push(rig.instance);
                    self.counters.instances -= 1;
                }
            }
        }
    }

    /// Says what the game's clock reads at the next tick. It runs on with the stage's from there.
    pub fn set_game_time(&mut self, seconds: f64) {
        self.game_time = Some((self.tick.next(), seconds));
    }

    /// The latest tick.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Ticks a second.
    pub fn rate(&self) -> TickRate {
        self.options.rate
    }

    /// What it holds, and its running totals.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    fn rigs(&self) -> impl Iterator<Item = (&Tree, &Rig)> {
        self.groups.values().flatten().flat_map(|group| group.rigs.iter().map(move |rig| (&group.tree, rig)))
    }

    /// The latest tick's sources and blocks, for serving. The reference engine has none.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let pools = self.rigs().flat_map(|(_, rig)| &rig.nodes).flat_map(|pools| &pools.list);
        let mut tracked: Vec<_> = pools.filter_map(|pool| Some((pool.id, pool.tracked.as_ref()?))).collect();
        tracked.sort_by_key(|(id, _)| *id);
        let elapsed = |since: Tick| (self.tick.0 as f64 - since.0 as f64) * self.rate().tick_seconds();
        Snapshot {
            tick: self.tick,
            game_time: self.game_time.map(|(tick, seconds)| seconds + elapsed(tick)),
            ground: self.world.ground,
            sources: tracked.into_iter().map(|(_, pool)| Published::new(&pool.source, pool.block.clone())).collect(),
        }
    }

    /// Every drawn particle of a stage that runs [`crate::Engine::Reference`], unquantised.
    pub fn exact(&self) -> impl Iterator<Item = ExactParticle> + '_ {
        self.rigs().flat_map(|(tree, rig)| rig.exact(tree, &self.instances[rig.instance]))
    }

    /// The memory that its instances and particles take, coder state and spare capacity included.
    pub fn heap_bytes(&self) -> usize {
        let rig_lists: usize = self.groups.values().flatten().map(|group| capacity_bytes(&group.rigs)).sum();
        let parameters: usize = self.instances.iter().map(|instance| capacity_bytes(&instance.parameters)).sum();
        let instances =
            capacity_bytes(&self.instances) + parameters + self.ids.capacity() * size_of::<((Sender, u64), usize)>();
        instances + rig_lists + self.rigs().map(|(_, rig)| rig.heap_bytes()).sum::<usize>()
    }
}
