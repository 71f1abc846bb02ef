//! All of a stage's emitter instances, and their tick.
//!
//! # How it works
//! The instances of one tree are a *cohort*. They are ticked in batches, so that their particles can share vectors, and
//! batches share nothing, so threads take them in any order.
//!
//! One tick may add only so many bytes of particles, or a tree that multiplies at each level would fill the machine before
//! its budget was looked at. Threads cannot draw on one counter, since the result would depend on who came first. So each
//! batch runs on a small share of its own, and stops before any node that might need more. The few that stop then finish one
//! after another, in a fixed order, on what is left.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use emberline_codec::{Look, Source, Spending};
use emberline_effects::Effect;
use emberline_proto::{Tick, TickRate};
use rayon::prelude::*;

use super::budget::Shedder;
use super::compile::{CompileError, Tree, compile};
use super::context::Context;
use super::emitter::{Activity, EmitterDump, EmitterInstance};
use super::encode::ScaleClass;
use super::exact::{ExactParticle, exact_particles};
use super::load::Load;
use super::spending::add_by_quantity;
use super::tick::{Allowance, BATCH_EMITTERS, Batch};
use crate::costs::{Account, Cost};
use crate::math::derive_seed;
use crate::memory::capacity_bytes;
use crate::notices::Notices;
use crate::scene::{Instance, Instances};
use crate::world::World;
use crate::{Counters, Options};

/// The most memory that one tick's births may take. A full pool of the widest particles is about half of it.
const TICK_BYTES_MAX: usize = 64 << 20;
/// However many batches there are, each has a share that ordinary emitters never pass.
const SHARE_BYTES_MIN: usize = 256 << 10;

/// Every instance of one tree.
#[derive(Debug)]
struct Cohort {
    tree: Tree,
    emitters: Vec<EmitterInstance>,
    account: Account,
    /// For each node, if bits are being counted.
    spending: Vec<Mutex<Spending>>,
}

impl Cohort {
    fn new(tree: Tree, counts_bits: bool) -> Self {
        let looks =
            tree.nodes.iter().filter(|_| counts_bits).map(|node| node.coding.as_ref().map(|coding| &coding.look));
        let spending = looks.map(|look| Mutex::new(look.map(|look| Spending::new(look)).unwrap_or_default())).collect();
        Self { tree, emitters: Vec::new(), account: Account::default(), spending }
    }
}

/// An effect's name and revision, and the class of scale that it was compiled for.
type Program = (String, u64, ScaleClass);

fn program(effect: &Effect, scale: f32) -> Program {
    (effect.name().into(), effect.revision(), ScaleClass::of(scale))
}

/// A batch, with its cohort's place in the stage's order and its account.
struct Task<'a> {
    cohort: usize,
    account: &'a Account,
    batch: Batch<'a>,
}

/// The particles of a stage.
#[derive(Debug, Default)]
pub(crate) struct Particles {
    /// One for each root emitter of each effect that has been spawned.
    cohorts: BTreeMap<Program, Vec<Cohort>>,
    /// The nodes of all emitter instances.
    nodes: usize,
    /// What they held after the latest tick.
    load: Load,
    shedder: Shedder,
    /// What an event has lowered the budget of memory to.
    pub(crate) bytes_max: Option<usize>,
}

impl Particles {
    /// Compiles an effect for a scale if need be. Returns how many nodes an instance of it has.
    pub(crate) fn prepare(&mut self, effect: &Effect, scale: f32, options: &Options) -> Result<usize, CompileError> {
        let cohorts = match self.cohorts.entry(program(effect, scale)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let trees = compile(effect, options.rate, ScaleClass::of(scale))?;
                new.insert(trees.into_iter().map(|tree| Cohort::new(tree, options.counts_bits)).collect())
            }
        };
        Ok(cohorts.iter().map(|cohort| cohort.tree.places.len() * cohort.tree.nodes.len()).sum())
    }

    /// Starts the emitters of an instance whose effect has been prepared. Each takes a serial.
    pub(crate) fn start(&mut self, at: usize, instance: &mut Instance, serials: &mut u64) {
        let cohorts = self.cohorts.get_mut(&program(&instance.effect, instance.scale));
        for (root, Cohort { tree, emitters, .. }) in cohorts.into_iter().flatten().enumerate() {
            for place in 0..tree.places.len() {
                let seed = derive_seed(derive_seed(instance.seed, root as u64), place as u64);
                emitters.push(EmitterInstance::new(at, instance, tree, place, *serials, seed));
                *serials += 1;
                self.nodes += tree.nodes.len();
                instance.drawables += 1;
            }
        }
    }

    /// Removes the emitters of some instances, and forgets each compiled effect that nothing plays.
    pub(crate) fn remove(&mut self, instances: &mut Instances, is_removed: impl Fn(usize) -> bool) {
        for Cohort { tree, emitters, .. } in self.cohorts.values_mut().flatten() {
            for emitter in emitters.extract_if(.., |emitter| is_removed(emitter.instance)) {
                self.nodes -= tree.nodes.len();
                instances[emitter.instance].drawables -= 1;
            }
        }
        self.cohorts.retain(|_, cohorts| cohorts.iter().any(|cohort| !cohort.emitters.is_empty()));
    }

    /// The nodes of all emitter instances.
    pub(crate) fn nodes(&self) -> usize {
        self.nodes
    }

    /// How many emitter instances have been shed, and wait to return.
    pub(crate) fn emitters_shed(&self) -> usize {
        if self.shedder.waiting == 0 { 0 } else { self.emitters().filter(|emitter| emitter.is_shed()).count() }
    }

    /// The limit that a new instance of this priority would be shed for, if there is one.
    pub(crate) fn limit_against(&self, priority: i32) -> Option<&str> {
        self.shedder.limit_against(priority)
    }

    /// The budgets that are in force.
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
        let context = Context {
            tick,
            rate: options.rate,
            tick_seconds: options.rate.tick_seconds(),
            engine: options.engine,
            world,
            instances: &instances.list,
        };
        let (mut counters, finishing) = self.run_batches(&context, options);
        for (nth, cohort) in self.cohorts.values_mut().flatten().enumerate() {
            if finishing.binary_search(&nth).is_ok() {
                for emitter in cohort.emitters.extract_if(.., |emitter| emitter.is_finished()) {
                    self.nodes -= cohort.tree.nodes.len();
                    counters.sources -= emitter.drawn_pools;
                    counters.bytes -= emitter.load.bytes;
                    instances[emitter.instance].drawables -= 1;
                }
            }
        }
        self.load = Load { particles: counters.particles, bytes: counters.bytes };

        let budget = self.budget(options);
        if self.shedder.is_due(self.load, budget, tick) {
            let cohorts = self.cohorts.values_mut().flatten();
            let emitters =
                cohorts.flat_map(|Cohort { tree, emitters, .. }| std::iter::repeat(&*tree).zip(emitters)).collect();
            counters.particles_shed += self.shedder.review(emitters, &instances.list, (budget, tick), notices);
            self.load = self.emitters().fold(Load::default(), |load, emitter| load + emitter.load);
            counters.particles = self.load.particles;
            counters.bytes = self.load.bytes;
            counters.sources = self.emitters().map(|emitter| emitter.drawn_pools).sum();
        }
        counters
    }

    /// Returns the batches' counters, and in ascending order the places of the cohorts in which an instance has finished.
    fn run_batches(&mut self, context: &Context<'_>, options: &Options) -> (Counters, Vec<usize>) {
        let mut tasks = Vec::new();
        for (cohort, Cohort { tree, emitters, account, spending }) in self.cohorts.values_mut().flatten().enumerate() {
            let tree = &*tree;
            let account = &*account;
            let spending = &**spending;
            let batches = emitters.chunks_mut(BATCH_EMITTERS).map(|emitters| Batch::new(tree, emitters, spending));
            tasks.extend(batches.map(|batch| Task { cohort, account, batch }));
        }
        let now = || options.stopwatch.map_or(0, |now| now());
        let run = |task: &mut Task<'_>, allowance| {
            let started = now();
            task.batch.run(context, allowance);
            let bytes = if task.batch.is_over() { task.batch.counters.block_bytes } else { 0 };
            task.account.add(now().saturating_sub(started), bytes);
        };

        let share = Allowance::Share((TICK_BYTES_MAX / 2 / tasks.len().max(1)).max(SHARE_BYTES_MIN));
        match options.workers.as_ref().filter(|_| self.load.particles >= options.parallel_particles_min) {
            Some(workers) => {
                workers.0.install(|| tasks.par_iter_mut().with_max_len(1).for_each(|task| run(task, share)))
            }
            None => tasks.iter_mut().for_each(|task| run(task, share)),
        }
        let mut spawned_bytes: usize = tasks.iter().map(|task| task.batch.spawned_bytes).sum();
        for task in tasks.iter_mut().filter(|task| !task.batch.is_over()) {
            let before = task.batch.spawned_bytes;
            run(task, Allowance::Remainder(TICK_BYTES_MAX.saturating_sub(spawned_bytes)));
            spawned_bytes += task.batch.spawned_bytes - before;
        }
        let counters = tasks.iter().fold(Counters::default(), |sum, task| sum + task.batch.counters);
        (counters, tasks.iter().filter(|task| task.batch.has_finished).map(|task| task.cohort).collect())
    }

    fn with_trees(&self) -> impl Iterator<Item = (&Tree, &EmitterInstance)> {
        self.cohorts.values().flatten().flat_map(|cohort| std::iter::repeat(&cohort.tree).zip(&cohort.emitters))
    }

    pub(crate) fn emitters(&self) -> impl Iterator<Item = &EmitterInstance> {
        self.with_trees().map(|(_, emitter)| emitter)
    }

    /// The look of each drawn node of each emitter instance that has been shed.
    pub(crate) fn shed_looks(&self) -> impl Iterator<Item = &Look> {
        let nodes = self.with_trees().filter(|(_, emitter)| emitter.is_shed()).flat_map(|(tree, _)| &tree.nodes);
        nodes.filter_map(|node| node.coding.as_ref()).map(|coding| &*coding.look)
    }

    /// Each source that views may get, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        let running = self.emitters().filter(|emitter| emitter.activity == Activity::Running);
        running.flat_map(EmitterInstance::streams).map(|stream| (&stream.source, &stream.block))
    }

    /// Every drawn particle of the reference engine.
    pub(crate) fn exact<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = ExactParticle> + 'a {
        let running = self.with_trees().filter(|(_, emitter)| emitter.activity == Activity::Running);
        running.flat_map(move |(tree, emitter)| exact_particles(tree, emitter, &instances[emitter.instance], rate))
    }

    pub(crate) fn dump<'a>(
        &'a self,
        instances: &'a Instances,
        rate: TickRate,
    ) -> impl Iterator<Item = EmitterDump> + 'a {
        self.with_trees().map(move |(tree, emitter)| emitter.dump(tree, &instances[emitter.instance], rate))
    }

    /// Adds each effect's particles, and what they have cost since the last call.
    pub(crate) fn pay_into<'a>(&'a self, costs: &mut BTreeMap<&'a str, Cost>) {
        for ((name, ..), cohorts) in &self.cohorts {
            let cost = costs.entry(name).or_default();
            for cohort in cohorts {
                cohort.account.pay_into(cost);
                cost.particles += cohort.emitters.iter().map(EmitterInstance::live).sum::<usize>();
            }
        }
    }

    /// The bits that blocks have spent on each kind of quantity, if they are being counted.
    pub(crate) fn bits_by_quantity(&self) -> BTreeMap<&'static str, u64> {
        let mut totals = BTreeMap::new();
        for (node, spending) in
            self.cohorts.values().flatten().flat_map(|cohort| cohort.tree.nodes.iter().zip(&cohort.spending))
        {
            if let Some(coding) = &node.coding {
                add_by_quantity(&coding.look, &spending.lock().unwrap_or_else(PoisonError::into_inner), &mut totals);
            }
        }
        totals
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let lists: usize = self.cohorts.values().flatten().map(|cohort| capacity_bytes(&cohort.emitters)).sum();
        lists + self.emitters().map(EmitterInstance::heap_bytes).sum::<usize>()
    }
}
