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
use std::sync::PoisonError;

use bytes::Bytes;
use emberline_codec::{Look, Source, SourceId};
use emberline_effects::Effect;
use emberline_proto::{Tick, TickRate};
use rayon::prelude::*;

use super::bit_usage::add_by_quantity;
use super::budget::{CachedLoad, Shed, Shedder};
use super::chunk::{CHUNK_EMITTERS, Chunk, MemoryAllowance, TICK_BYTES_MAX};
use super::compiled::{Compiled, PlayingTree};
use super::context::Context;
use super::emitter::{Activity, EmitterDump, EmitterInstance, Start};
use super::exact::{ExactParticle, exact_particles};
use super::hits::{Hit, Hits};
use super::load::Load;
use super::prewarm;
use crate::accounting::memory::capacity_bytes;
use crate::accounting::{Cost, CostAccount, Notices, read_stopwatch};
use crate::counters::Counters;
use crate::input::Options;
use crate::particles::compile::{CompileError, Tree};
use crate::scene::{Instance, InstanceIndex, Instances, Scene, Sleep};
use crate::world::World;

/// However many chunks there are, each has a share that ordinary emitters never pass.
const SHARE_BYTES_MIN: usize = 256 << 10;

/// A chunk, with what it needs to be run on any thread.
struct Task<'a> {
    /// The position of the chunk's tree among all the stage's.
    tree_position: usize,
    account: &'a CostAccount,
    chunk: Chunk<'a>,
}

impl Task<'_> {
    fn run(&mut self, context: &Context<'_>, options: &Options, mut allowance: MemoryAllowance) {
        let started = read_stopwatch(options.stopwatch);
        if prewarm::is_due(&self.chunk, context) {
            // That may take any number of births, so it waits for its turn. It leaves half for the tick's own.
            let MemoryAllowance::Remainder(left) = &mut allowance else { return };
            *left -= prewarm::warm(&mut self.chunk, context, *left / 2);
        }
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
    compiled: Compiled,
    /// The number of nodes in all emitter instances.
    node_count: usize,
    /// What the emitter instances that are awake held after the latest tick.
    load: Load,
    shedder: Shedder,
    /// The hits that the latest tick reports.
    hits: Hits,
    /// What an event has lowered the budget of memory to.
    pub(crate) bytes_max: Option<usize>,
}

impl Particles {
    /// Compiles an effect for a scale if need be. Returns how many nodes an instance of it has.
    pub(crate) fn prepare(&mut self, effect: &Effect, scale: f32, options: &Options) -> Result<usize, CompileError> {
        let trees = self.compiled.trees_of(effect, scale, options)?;
        Ok(trees.iter().map(|playing| playing.tree.node_count()).sum())
    }

    /// Starts those emitters of a prepared instance that no variant plays.
    pub(crate) fn start(
        &mut self,
        index: InstanceIndex,
        instance: &mut Instance,
        first_serial: u64,
        options: &Options,
    ) {
        let Ok(trees) = self.compiled.trees_of(&instance.effect, instance.scale, options) else { return };
        let start = Start { first_serial, seed: instance.seed, generation: 0 };
        let cached_parts = instance.cached_parts;
        for playing in trees.iter_mut().filter(|playing| playing.tree.part_bit() & cached_parts == 0) {
            playing.emitters.extend(EmitterInstance::all_of(&playing.tree, index, instance, start));
            self.node_count += playing.tree.node_count();
            instance.drawable_count += playing.tree.places.len();
        }
    }

    /// Takes over one of an instance's trees from a variant. `catch_up` makes its emitter instances as they are by now.
    pub(crate) fn resume(
        &mut self,
        index: InstanceIndex,
        instance: &mut Instance,
        tree_index: usize,
        options: &Options,
        catch_up: impl FnOnce(&Tree, &Instance) -> Vec<EmitterInstance>,
    ) {
        let Ok(trees) = self.compiled.trees_of(&instance.effect, instance.scale, options) else { return };
        let PlayingTree { tree, emitters, .. } = &mut trees[tree_index];
        for mut emitter in catch_up(tree, instance) {
            emitter.instance = index;
            self.shedder.waiting += usize::from(emitter.is_shed());
            emitters.push(emitter);
        }
        self.node_count += tree.node_count();
        instance.drawable_count += tree.places.len();
    }

    /// Removes the emitters of some instances, which must be awake, and forgets each compiled effect that nothing plays.
    pub(crate) fn remove(&mut self, instances: &mut Instances, is_removed: impl Fn(InstanceIndex) -> bool) {
        for PlayingTree { tree, emitters, .. } in self.compiled.trees_mut() {
            for emitter in emitters.extract_if(.., |emitter| is_removed(emitter.instance)) {
                self.node_count -= tree.nodes.len();
                instances[emitter.instance].drawable_count -= 1;
            }
        }
        self.compiled.forget_unplayed(|_| true);
    }

    /// Forgets what was compiled for the fixed parameters of instances that have ended.
    pub(crate) fn forget_specialised(&mut self) {
        self.compiled.forget_unplayed(|key| key.is_specialised);
    }

    /// Puts to sleep each emitter instance that will do nothing for a while after `tick`.
    pub(crate) fn lull(&mut self, tick: Tick, instances: &Instances, sleep: &mut Sleep) {
        self.compiled.lull(tick, instances, sleep);
    }

    /// Wakes an instance's emitter instances, as they are after the tick `through`.
    pub(crate) fn wake(&mut self, index: InstanceIndex, instance: &Instance, through: Tick, sleep: &mut Sleep) {
        self.compiled.wake(index, instance, through, sleep);
    }

    /// Finds a source of an instance that is asleep, and the tick at which it fell asleep.
    pub(crate) fn find_sleeping(&self, index: InstanceIndex, id: SourceId) -> Option<(&Source, Tick)> {
        self.compiled.find_sleeping(index, id)
    }

    /// Whether the stage has lately had to shed something, or some emitter waits to return.
    pub(crate) fn is_shedding(&self) -> bool {
        self.shedder.is_shedding()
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
        self.compiled.awake().filter(|(_, emitter)| emitter.is_shed()).count()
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
    pub(crate) fn step(&mut self, tick: Tick, options: &Options, world: &World, instances: &mut Instances) -> Counters {
        let rate = options.rate;
        let tick_seconds = rate.tick_seconds();
        let context = Context {
            tick,
            rate,
            tick_seconds,
            engine: options.engine,
            world,
            instances,
            is_baking: false,
            is_warming: false,
        };
        let ChunkTotals { mut counters, trees_with_finished } = self.run_chunks(&context, options);
        self.remove_finished(&trees_with_finished, instances, &mut counters);

        self.load = Load { particles: counters.particles, bytes: counters.bytes };
        self.count_held(counters)
    }

    /// Takes the hits that the latest tick reports.
    pub(crate) fn take_hits(&mut self) -> Vec<Hit> {
        std::mem::take(&mut self.hits.list)
    }

    /// Completes the counters of the emitter instances that are awake with what those that are asleep hold.
    fn count_held(&self, awake: Counters) -> Counters {
        let Load { particles, bytes } = self.load + self.compiled.asleep_load;
        Counters { particles, bytes, sources: awake.sources + self.compiled.asleep_sources, ..awake }
    }

    /// Whether the stage needs [`Particles::review_budget`] after a tick, given what its plays of variants take.
    pub(crate) fn is_review_due(&mut self, cached: Load, options: &Options, tick: Tick) -> bool {
        self.shedder.is_due(self.load + self.compiled.asleep_load + cached, self.budget(options), tick)
    }

    /// Sheds what does not fit, or else brings back what does. `counters` are the tick's, which this corrects.
    pub(crate) fn review_budget(
        &mut self,
        cached: Vec<CachedLoad>,
        options: &Options,
        tick: Tick,
        scene: &mut Scene,
        notices: &mut Notices,
        counters: &mut Counters,
    ) -> Vec<InstanceIndex> {
        self.compiled.wake_all(&scene.instances, tick, &mut scene.sleep);
        let budget = self.budget(options);
        let mut emitters = Vec::new();
        for playing in self.compiled.trees_mut() {
            emitters.extend(playing.emitters.iter_mut().map(|emitter| (&playing.tree, emitter)));
        }
        let Shed { particles, cached_instances } =
            self.shedder.review(emitters, cached, &scene.instances, budget, tick, notices);

        self.load = self.emitters().fold(Load::default(), |load, emitter| load + emitter.load);
        counters.particles_shed += particles;
        counters.sources = self.emitters().map(|emitter| emitter.drawn_buffers).sum();
        *counters = self.count_held(*counters);
        cached_instances
    }

    /// Takes every chunk through the tick.
    fn run_chunks(&mut self, context: &Context<'_>, options: &Options) -> ChunkTotals {
        let mut tasks = Vec::new();
        for (tree_position, playing) in self.compiled.trees_mut().enumerate() {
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
        let mut hits = Hits::default();
        for task in tasks {
            totals.counters = totals.counters + task.chunk.counters;
            hits.append(task.chunk.hits);
            if task.chunk.has_finished {
                totals.trees_with_finished.push(task.tree_position);
            }
        }
        totals.counters.hits_dropped = hits.dropped;
        self.hits = hits;
        totals
    }

    /// Drops the emitter instances that have finished, which are all in the trees at these sorted positions.
    fn remove_finished(&mut self, tree_positions: &[usize], instances: &mut Instances, counters: &mut Counters) {
        for (position, playing) in self.compiled.trees_mut().enumerate() {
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

    /// Returns every emitter instance, awake or not.
    pub(crate) fn emitters(&self) -> impl Iterator<Item = &EmitterInstance> {
        self.compiled.awake().map(|(_, emitter)| emitter).chain(self.compiled.asleep())
    }

    /// Returns the look of each drawn node of each emitter instance that has been shed.
    pub(crate) fn shed_looks(&self) -> impl Iterator<Item = &Look> {
        let shed = self.compiled.awake().filter(|(_, emitter)| emitter.is_shed());
        let nodes = shed.flat_map(|(tree, _)| &tree.nodes);
        nodes.filter_map(|node| node.coding.as_ref()).map(|coding| &*coding.look)
    }

    /// Returns each source that is awake and that views may get, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        let running =
            self.compiled.awake().map(|(_, emitter)| emitter).filter(|emitter| emitter.activity == Activity::Running);
        running.flat_map(EmitterInstance::streams).map(|stream| (&stream.source, &stream.block))
    }

    /// Returns every drawn particle of the reference engine.
    pub(crate) fn exact<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = ExactParticle> + 'a {
        let running = self.compiled.all(instances).filter(|(_, emitter)| emitter.activity == Activity::Running);
        running.flat_map(move |(tree, emitter)| exact_particles(tree, emitter, &instances[emitter.instance], rate))
    }

    /// Returns the state of each emitter instance.
    pub(crate) fn dump<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = EmitterDump> + 'a {
        self.compiled.all(instances).map(move |(tree, emitter)| emitter.dump(tree, &instances[emitter.instance], rate))
    }

    /// Adds each effect's particles, and what they have cost since the last call.
    pub(crate) fn drain_costs_into<'a>(&'a self, costs: &mut BTreeMap<&'a str, Cost>) {
        for (key, trees) in &self.compiled.effects {
            let cost = costs.entry(&key.effect_name).or_default();
            for playing in trees {
                playing.account.drain_into(cost);
                cost.particles +=
                    playing.emitters.iter().map(EmitterInstance::live).sum::<usize>() + playing.asleep_particles;
            }
        }
    }

    /// Returns the bits that blocks have spent on each kind of quantity, if they are being counted.
    pub(crate) fn bits_by_quantity(&self) -> BTreeMap<&'static str, u64> {
        let mut totals = BTreeMap::new();
        for playing in self.compiled.trees() {
            for (node, spending) in playing.tree.nodes.iter().zip(&playing.spending) {
                let Some(coding) = &node.coding else { continue };
                let spending = spending.lock().unwrap_or_else(PoisonError::into_inner);
                add_by_quantity(&coding.look, &spending, &mut totals);
            }
        }
        totals
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let lists: usize = self.compiled.trees().map(|playing| capacity_bytes(&playing.emitters)).sum();
        lists + self.emitters().map(EmitterInstance::heap_bytes).sum::<usize>()
    }
}
