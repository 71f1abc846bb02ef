//! All of a stage's emitter instances, and their tick.
//!
//! # How it works
//! The emitter instances of one tree are ticked in *chunks* of up to 32, so that their particles can share vectors.
//! Chunks share nothing, so threads take them in any order.
//!
//! One tick may add only so many bytes of particles, or a tree that multiplies at each level would fill the machine
//! before its budget was looked at. Threads cannot draw on one counter, since the result would depend on who came
//! first. So each chunk runs on a small share of its own, and stops before any node that might need more. The few that
//! stop then finish one after another, in a fixed order, on what is left. With 8 chunks, of which one has a burst of 20
//! MiB:
//!
//! ```text
//! in parallel   each chunk may add 32 MiB / 8 = 4 MiB    7 finish, adding 1 MiB in all; 1 stops
//! in order      that one may add 64 − 1 = 63 MiB         it finishes
//! ```

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use emberline_codec::{BitUsage, Look, Source};
use emberline_effects::Effect;
use emberline_proto::{Tick, TickRate};
use rayon::prelude::*;

use super::bit_usage::add_by_quantity;
use super::budget::Shedder;
use super::chunk::{CHUNK_EMITTERS, Chunk, MemoryAllowance};
use super::context::Context;
use super::emitter::{Activity, EmitterDump, EmitterInstance};
use super::exact::{ExactParticle, exact_particles};
use super::load::Load;
use crate::accounting::memory::capacity_bytes;
use crate::accounting::{Cost, CostAccount, Notices, read_stopwatch};
use crate::counters::Counters;
use crate::input::Options;
use crate::math::derive_seed;
use crate::particles::compile::{CompileError, Tree, compile};
use crate::particles::encode::ScaleClass;
use crate::scene::{Instance, InstanceIndex, Instances, Serials};
use crate::world::World;

/// The most memory that one tick's births may take. A full buffer of the widest particles is about half of it.
const TICK_BYTES_MAX: usize = 64 << 20;
/// However many chunks there are, each has a share that ordinary emitters never pass.
const SHARE_BYTES_MIN: usize = 256 << 10;

/// A compiled tree, with every emitter instance that plays it.
#[derive(Debug)]
struct PlayingTree {
    tree: Tree,
    emitters: Vec<EmitterInstance>,
    account: CostAccount,
    /// Where the bits of each node's blocks have gone. It is empty unless bits are being counted.
    spending: Vec<Mutex<BitUsage>>,
}

impl PlayingTree {
    fn new(tree: Tree, counts_bits: bool) -> Self {
        let mut spending = Vec::new();
        if counts_bits {
            for node in &tree.nodes {
                let of_node = node.coding.as_ref().map(|coding| BitUsage::new(&coding.look));
                spending.push(Mutex::new(of_node.unwrap_or_default()));
            }
        }
        Self { tree, emitters: Vec::new(), account: CostAccount::default(), spending }
    }
}

/// Names one compilation of an effect. Trees are ticked in the order of these keys.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct CompiledKey {
    effect_name: String,
    effect_revision: u64,
    scale_class: ScaleClass,
}

impl CompiledKey {
    fn new(effect: &Effect, scale: f32) -> Self {
        Self {
            effect_name: effect.name().into(),
            effect_revision: effect.revision(),
            scale_class: ScaleClass::of(scale),
        }
    }
}

/// A chunk, with what it needs to be run on any thread.
struct Task<'a> {
    /// The position of the chunk's tree among all the stage's.
    tree_position: usize,
    account: &'a CostAccount,
    chunk: Chunk<'a>,
}

impl Task<'_> {
    fn run(&mut self, context: &Context<'_>, options: &Options, allowance: MemoryAllowance) {
        let started = read_stopwatch(options.stopwatch);
        self.chunk.run(context, allowance);
        // A chunk that stops runs again, and its bytes must be charged only once.
        let bytes = if self.chunk.is_over() { self.chunk.counters.block_bytes } else { 0 };
        self.account.add(read_stopwatch(options.stopwatch).saturating_sub(started), bytes);
    }
}

/// What all the chunks of a tick came to.
#[derive(Default)]
struct ChunkTotals {
    counters: Counters,
    /// In ascending order, the positions of the trees in which an emitter instance has finished.
    trees_with_finished: Vec<usize>,
}

/// The particles of a stage.
#[derive(Debug, Default)]
pub(crate) struct Particles {
    /// For each effect that has been spawned, a tree for each of its root emitters.
    compiled: BTreeMap<CompiledKey, Vec<PlayingTree>>,
    /// The number of nodes in all emitter instances.
    node_count: usize,
    /// What all emitter instances held after the latest tick.
    load: Load,
    shedder: Shedder,
    /// What an event has lowered the budget of memory to.
    pub(crate) bytes_max: Option<usize>,
}

impl Particles {
    /// Compiles an effect for a scale if need be. Returns how many nodes an instance of it has.
    pub(crate) fn prepare(&mut self, effect: &Effect, scale: f32, options: &Options) -> Result<usize, CompileError> {
        let trees = match self.compiled.entry(CompiledKey::new(effect, scale)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let trees = compile(effect, options.rate, ScaleClass::of(scale))?;
                new.insert(trees.into_iter().map(|tree| PlayingTree::new(tree, options.counts_bits)).collect())
            }
        };
        Ok(trees.iter().map(|playing| playing.tree.places.len() * playing.tree.nodes.len()).sum())
    }

    /// Starts the emitters of an instance whose effect has been prepared. Each takes a serial.
    pub(crate) fn start(&mut self, index: InstanceIndex, instance: &mut Instance, serials: &mut Serials) {
        let Some(trees) = self.compiled.get_mut(&CompiledKey::new(&instance.effect, instance.scale)) else { return };
        for (root, PlayingTree { tree, emitters, .. }) in trees.iter_mut().enumerate() {
            let root_seed = derive_seed(instance.seed, root as u64);
            for place in 0..tree.places.len() {
                let seed = derive_seed(root_seed, place as u64);
                emitters.push(EmitterInstance::new(index, instance, tree, place, serials.take(), seed));
                self.node_count += tree.nodes.len();
                instance.drawable_count += 1;
            }
        }
    }

    /// Removes the emitters of some instances, and forgets each compiled effect that nothing plays.
    pub(crate) fn remove(&mut self, instances: &mut Instances, is_removed: impl Fn(InstanceIndex) -> bool) {
        for PlayingTree { tree, emitters, .. } in self.compiled.values_mut().flatten() {
            for emitter in emitters.extract_if(.., |emitter| is_removed(emitter.instance)) {
                self.node_count -= tree.nodes.len();
                instances[emitter.instance].drawable_count -= 1;
            }
        }
        self.compiled.retain(|_, trees| trees.iter().any(|playing| !playing.emitters.is_empty()));
    }

    /// Returns the number of nodes in all emitter instances.
    pub(crate) fn node_count(&self) -> usize {
        self.node_count
    }

    /// Returns how many emitter instances have been shed, and wait to return.
    pub(crate) fn emitters_shed(&self) -> usize {
        if self.shedder.waiting == 0 {
            return 0;
        }
        // Some may have been stopped since the shedder counted them.
        self.emitters().filter(|emitter| emitter.is_shed()).count()
    }

    /// Returns the limit that a new instance of this priority would be shed for, if there is one.
    pub(crate) fn limit_against(&self, priority: i32) -> Option<&str> {
        self.shedder.limit_against(priority)
    }

    /// Returns the budgets that are in force.
    pub(crate) fn budget(&self, options: &Options) -> Load {
        Load { particles: options.particles_max, bytes: options.bytes_max.min(self.bytes_max.unwrap_or(usize::MAX)) }
    }

    /// Runs one tick. Returns what it added to the totals, and what is held afterwards.
    pub(crate) fn step(
        &mut self,
        tick: Tick,
        options: &Options,
        world: &World,
        instances: &mut Instances,
        notices: &mut Notices,
    ) -> Counters {
        let rate = options.rate;
        let context =
            Context { tick, rate, tick_seconds: rate.tick_seconds(), engine: options.engine, world, instances };
        let ChunkTotals { mut counters, trees_with_finished } = self.run_chunks(&context, options);
        self.remove_finished(&trees_with_finished, instances, &mut counters);
        self.load = Load { particles: counters.particles, bytes: counters.bytes };

        let budget = self.budget(options);
        if self.shedder.is_due(self.load, budget, tick) {
            let mut emitters = Vec::new();
            for playing in self.compiled.values_mut().flatten() {
                emitters.extend(playing.emitters.iter_mut().map(|emitter| (&playing.tree, emitter)));
            }
            counters.particles_shed += self.shedder.review(emitters, instances, budget, tick, notices);
            self.load = self.emitters().fold(Load::default(), |load, emitter| load + emitter.load);
            counters.particles = self.load.particles;
            counters.bytes = self.load.bytes;
            counters.sources = self.emitters().map(|emitter| emitter.drawn_buffers).sum();
        }
        counters
    }

    /// Takes every chunk through the tick.
    fn run_chunks(&mut self, context: &Context<'_>, options: &Options) -> ChunkTotals {
        let mut tasks = Vec::new();
        for (tree_position, playing) in self.compiled.values_mut().flatten().enumerate() {
            for emitters in playing.emitters.chunks_mut(CHUNK_EMITTERS) {
                let chunk = Chunk::new(&playing.tree, emitters, &playing.spending);
                tasks.push(Task { tree_position, account: &playing.account, chunk });
            }
        }

        // Half of the tick's bytes are shared out, and the rest is kept for the chunks that stop.
        let share = MemoryAllowance::Share((TICK_BYTES_MAX / 2 / tasks.len().max(1)).max(SHARE_BYTES_MIN));
        if let Some(workers) = &options.workers
            && self.load.particles >= options.parallel_particles_min
        {
            // Chunks differ widely in cost, so threads take them one at a time.
            let parallel_tasks = tasks.par_iter_mut().with_max_len(1);
            workers.pool.install(|| parallel_tasks.for_each(|task| task.run(context, options, share)));
        } else {
            for task in &mut tasks {
                task.run(context, options, share);
            }
        }
        let mut spawned_bytes: usize = tasks.iter().map(|task| task.chunk.spawned_bytes).sum();
        for task in tasks.iter_mut().filter(|task| !task.chunk.is_over()) {
            let spawned_before = task.chunk.spawned_bytes;
            task.run(context, options, MemoryAllowance::Remainder(TICK_BYTES_MAX.saturating_sub(spawned_bytes)));
            spawned_bytes += task.chunk.spawned_bytes - spawned_before;
        }

        let mut totals = ChunkTotals::default();
        for task in &tasks {
            totals.counters = totals.counters + task.chunk.counters;
            if task.chunk.has_finished {
                totals.trees_with_finished.push(task.tree_position);
            }
        }
        totals
    }

    /// Drops the emitter instances that have finished, which are all in the trees at these sorted positions.
    fn remove_finished(&mut self, tree_positions: &[usize], instances: &mut Instances, counters: &mut Counters) {
        for (position, playing) in self.compiled.values_mut().flatten().enumerate() {
            if tree_positions.binary_search(&position).is_err() {
                continue;
            }
            for emitter in playing.emitters.extract_if(.., |emitter| emitter.is_finished()) {
                self.node_count -= playing.tree.nodes.len();
                counters.sources -= emitter.drawn_buffers;
                counters.bytes -= emitter.load.bytes;
                instances[emitter.instance].drawable_count -= 1;
            }
        }
    }

    fn trees(&self) -> impl Iterator<Item = &PlayingTree> {
        self.compiled.values().flatten()
    }

    fn emitters_with_trees(&self) -> impl Iterator<Item = (&Tree, &EmitterInstance)> {
        self.trees().flat_map(|playing| playing.emitters.iter().map(|emitter| (&playing.tree, emitter)))
    }

    pub(crate) fn emitters(&self) -> impl Iterator<Item = &EmitterInstance> {
        self.trees().flat_map(|playing| &playing.emitters)
    }

    /// Returns the look of each drawn node of each emitter instance that has been shed.
    pub(crate) fn shed_looks(&self) -> impl Iterator<Item = &Look> {
        let shed = self.emitters_with_trees().filter(|(_, emitter)| emitter.is_shed());
        let nodes = shed.flat_map(|(tree, _)| &tree.nodes);
        nodes.filter_map(|node| node.coding.as_ref()).map(|coding| &*coding.look)
    }

    /// Returns each source that views may get, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        let running = self.emitters().filter(|emitter| emitter.activity == Activity::Running);
        running.flat_map(EmitterInstance::streams).map(|stream| (&stream.source, &stream.block))
    }

    /// Returns every drawn particle of the reference engine.
    pub(crate) fn exact<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = ExactParticle> + 'a {
        let running = self.emitters_with_trees().filter(|(_, emitter)| emitter.activity == Activity::Running);
        running.flat_map(move |(tree, emitter)| exact_particles(tree, emitter, &instances[emitter.instance], rate))
    }

    /// Returns the state of each emitter instance.
    pub(crate) fn dump<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = EmitterDump> + 'a {
        self.emitters_with_trees().map(move |(tree, emitter)| emitter.dump(tree, &instances[emitter.instance], rate))
    }

    /// Adds each effect's particles, and what they have cost since the last call.
    pub(crate) fn drain_costs_into<'a>(&'a self, costs: &mut BTreeMap<&'a str, Cost>) {
        for (key, trees) in &self.compiled {
            let cost = costs.entry(&key.effect_name).or_default();
            for playing in trees {
                playing.account.drain_into(cost);
                cost.particles += playing.emitters.iter().map(EmitterInstance::live).sum::<usize>();
            }
        }
    }

    /// Returns the bits that blocks have spent on each kind of quantity, if they are being counted.
    pub(crate) fn bits_by_quantity(&self) -> BTreeMap<&'static str, u64> {
        let mut totals = BTreeMap::new();
        for playing in self.trees() {
            for (node, spending) in playing.tree.nodes.iter().zip(&playing.spending) {
                let Some(coding) = &node.coding else { continue };
                let spending = spending.lock().unwrap_or_else(PoisonError::into_inner);
                add_by_quantity(&coding.look, &spending, &mut totals);
            }
        }
        totals
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let lists: usize = self.trees().map(|playing| capacity_bytes(&playing.emitters)).sum();
        lists + self.emitters().map(EmitterInstance::heap_bytes).sum::<usize>()
    }
}
