//! A stage's compiled trees, each with the emitter instances that play it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Mutex;

use emberline_codec::{BitUsage, Source, SourceId};
use emberline_effects::Effect;
use emberline_proto::Tick;

use super::emitter::{Activity, EmitterInstance};
use super::load::Load;
use crate::accounting::CostAccount;
use crate::input::Options;
use crate::particles::compile::{CompileError, CompiledKey, Tree, compile};
use crate::particles::encode::ScaleClass;
use crate::scene::{Dormitory, Instance, InstanceIndex, Instances, SLEEP_TICKS_MIN, Sleep, Sleeper};

/// A compiled tree, with every emitter instance that plays it and is awake.
#[derive(Debug)]
pub(super) struct PlayingTree {
    pub(super) tree: Tree,
    pub(super) emitters: Vec<EmitterInstance>,
    /// The number of its emitter instances that are asleep.
    pub(super) asleep_count: usize,
    /// The particles of those.
    pub(super) asleep_particles: usize,
    pub(super) account: CostAccount,
    /// Where the bits of each node's blocks have gone. It is empty unless bits are being counted.
    pub(super) spending: Vec<Mutex<BitUsage>>,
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
        Self {
            tree,
            emitters: Vec::new(),
            asleep_count: 0,
            asleep_particles: 0,
            account: CostAccount::default(),
            spending,
        }
    }
}

/// An emitter instance that is asleep.
#[derive(Debug)]
struct SleepingEmitter {
    /// The index of its tree among its effect's.
    tree_index: usize,
    emitter: EmitterInstance,
}

/// Every effect that has been spawned, with its emitter instances.
#[derive(Debug, Default)]
pub(super) struct Compiled {
    /// For each effect, a tree for each of its root emitters. Trees are ticked in the order of these keys.
    pub(super) effects: BTreeMap<CompiledKey, Vec<PlayingTree>>,
    asleep: Dormitory<SleepingEmitter>,
    /// What the emitter instances that are asleep hold.
    pub(super) asleep_load: Load,
    /// The number of their buffers that are drawn.
    pub(super) asleep_sources: usize,
}

impl Compiled {
    /// Returns the trees of an effect at a scale, and compiles them if need be.
    pub(super) fn trees_of(
        &mut self,
        effect: &Effect,
        scale: f32,
        options: &Options,
    ) -> Result<&mut [PlayingTree], CompileError> {
        Ok(match self.effects.entry(CompiledKey::new(effect, scale)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let trees = compile(effect, options.rate, ScaleClass::of(scale))?;
                new.insert(trees.into_iter().map(|tree| PlayingTree::new(tree, options.counts_bits)).collect())
            }
        })
    }

    /// Forgets some of the effects that have no emitter instance.
    pub(super) fn forget_unplayed(&mut self, may_forget: impl Fn(&CompiledKey) -> bool) {
        let is_played = |playing: &PlayingTree| playing.emitters.len() + playing.asleep_count > 0;
        self.effects.retain(|key, trees| !may_forget(key) || trees.iter().any(is_played));
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &PlayingTree> {
        self.effects.values().flatten()
    }

    pub(super) fn trees_mut(&mut self) -> impl Iterator<Item = &mut PlayingTree> {
        self.effects.values_mut().flatten()
    }

    /// Returns each emitter instance that is awake, with its tree.
    pub(super) fn awake(&self) -> impl Iterator<Item = (&Tree, &EmitterInstance)> {
        self.trees().flat_map(|playing| playing.emitters.iter().map(|emitter| (&playing.tree, emitter)))
    }

    pub(super) fn asleep(&self) -> impl Iterator<Item = &EmitterInstance> {
        self.asleep.items().map(|sleeping| &sleeping.emitter)
    }

    /// Returns each emitter instance, awake or not, with its tree.
    pub(super) fn all<'a>(&'a self, instances: &'a Instances) -> impl Iterator<Item = (&'a Tree, &'a EmitterInstance)> {
        let asleep = self.asleep.items().map(|SleepingEmitter { tree_index, emitter }| {
            let instance = &instances[emitter.instance];
            (&self.effects[&CompiledKey::new(&instance.effect, instance.scale)][*tree_index].tree, emitter)
        });
        self.awake().chain(asleep)
    }

    /// Puts to sleep each emitter instance that will do nothing for a while after `tick`.
    pub(super) fn lull(&mut self, tick: Tick, instances: &Instances, sleep: &mut Sleep) {
        for playing in self.effects.values_mut().flatten() {
            let tree = &playing.tree;
            let is_drowsy = |emitter: &mut EmitterInstance| {
                Sleep::is_restful(&instances[emitter.instance], tick) && emitter.quiet_ticks(tree) >= SLEEP_TICKS_MIN
            };
            for emitter in playing.emitters.extract_if(.., is_drowsy) {
                sleep.set_alarm(emitter.instance, tick, emitter.quiet_ticks(tree));
                for source in emitter.sources().filter(|_| emitter.activity == Activity::Running) {
                    sleep.add(source, Some(emitter.instance));
                }
                playing.asleep_count += 1;
                playing.asleep_particles += emitter.load.particles;
                self.asleep_load = self.asleep_load + emitter.load;
                self.asleep_sources += emitter.drawn_buffers;
                self.asleep.insert(emitter.instance, SleepingEmitter { tree_index: tree.index, emitter }, tick);
            }
        }
    }

    /// Wakes an instance's emitter instances, as they are after the tick `through`.
    pub(super) fn wake(&mut self, index: InstanceIndex, instance: &Instance, through: Tick, sleep: &mut Sleep) {
        for Sleeper { item: SleepingEmitter { tree_index, mut emitter }, since } in self.asleep.take(index) {
            for source in emitter.sources() {
                sleep.remove(source);
            }
            emitter.skip(through.0 - since.0);
            self.asleep_load = self.asleep_load - emitter.load;
            self.asleep_sources -= emitter.drawn_buffers;

            let trees = self.effects.get_mut(&CompiledKey::new(&instance.effect, instance.scale));
            let playing = &mut trees.expect("a tree is kept while it has emitters")[tree_index];
            playing.asleep_count -= 1;
            playing.asleep_particles -= emitter.load.particles;
            playing.emitters.push(emitter);
        }
    }

    pub(super) fn wake_all(&mut self, instances: &Instances, through: Tick, sleep: &mut Sleep) {
        for index in self.asleep.instances() {
            self.wake(index, &instances[index], through, sleep);
        }
    }

    /// Finds a source of an instance that is asleep, and the tick at which it fell asleep.
    pub(super) fn find_sleeping(&self, index: InstanceIndex, id: SourceId) -> Option<(&Source, Tick)> {
        self.asleep.of(index).iter().find_map(|Sleeper { item, since }| {
            Some((item.emitter.sources().find(|source| source.header().id == id)?, *since))
        })
    }
}
