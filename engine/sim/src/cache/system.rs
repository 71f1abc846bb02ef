//! All of a stage's plays of variants, and their tick.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::sync::Arc;

use bytes::Bytes;
use emberline_codec::{Source, SourceId, VariantName};
use emberline_effects::{Effect, Library};
use emberline_proto::{Tick, TickRate};
use glam::{DVec3, Vec3};

use super::cached_instance::{CALM_SECONDS, CachedInstance, Choice, Shared, TickContext};
use super::playing::PlayingVariant;
use super::preloads::{PreloadContext, PreloadKey, Preloads, variant_count};
use super::recipe::Cacheable;
use super::reuse::{Reuse, Travel};
use super::store::VariantCache;
use crate::accounting::{Cost, Notices};
use crate::counters::Counters;
use crate::input::{Options, Sender};
use crate::particles::{CachedLoad, CompiledKey, EmitState, EmitterDump, Load, Particles, Tree};
use crate::scene::{Dormitory, Instance, InstanceIndex, Instances, Life, Scene, Sleep, Sleeper, Surroundings};
use crate::world::World;

/// A stage remembers this many recipes that it has met once.
const SIGHTINGS_MAX: usize = 4096;

/// What one layer has done with one effect. Layers keep apart, so that none shows another's spawns in its variants.
#[derive(Debug, Default)]
struct LayerUse {
    /// The number of spawns that have taken a variant in turn.
    turns: u64,
    /// The parts whose variants have turned out to be too large.
    oversized_parts: u64,
}

#[derive(Debug)]
struct KnownEffect {
    cacheable: Arc<Cacheable>,
    by_layer: BTreeMap<u32, LayerUse>,
}

/// The recipes that have been met lately, each with its layer.
///
/// A game may give each spawn a seed or a tilt of its own. A variant that is played once costs more than a live
/// emitter, and pushes useful ones out of every cache, so such a recipe is live until it comes a second time.
#[derive(Debug, Default)]
struct Sightings {
    /// The set is only looked up.
    seen: HashSet<(u32, VariantName)>,
    /// The same, oldest first.
    order: VecDeque<(u32, VariantName)>,
}

impl Sightings {
    /// Notes a recipe, and returns whether it had been met before.
    fn is_repeat(&mut self, layer: u32, name: VariantName) -> bool {
        if !self.seen.insert((layer, name)) {
            return true;
        }
        self.order.push_back((layer, name));
        if self.order.len() > SIGHTINGS_MAX
            && let Some(oldest) = self.order.pop_front()
        {
            self.seen.remove(&oldest);
        }
        false
    }
}

/// The plays of one stage.
#[derive(Debug, Default)]
pub(crate) struct Plays {
    effects: BTreeMap<CompiledKey, KnownEffect>,
    sightings: Sightings,
    awake: Vec<CachedInstance>,
    asleep: Dormitory<CachedInstance>,
    /// The instances that are asleep, and that a change of the wind must wake.
    asleep_in_wind: BTreeSet<InstanceIndex>,
    /// What the plays that are asleep take.
    asleep_load: Load,
    /// What they save in each tick, in bytes of blocks.
    asleep_saved_bytes: u64,
    /// The wind at the latest tick.
    wind: Vec3,
    /// The tick from which that wind counts as steady.
    steady_from: Tick,
    shared: Shared,
    preloads: Preloads,
}

/// Starting and ending.
impl Plays {
    pub(crate) fn new(cache: VariantCache) -> Self {
        let mut plays = Self::default();
        plays.shared.cache = cache;
        plays
    }

    /// Starts the parts of an instance that variants can play, and marks them in [`Instance::cached_parts`].
    pub(crate) fn start(
        &mut self,
        index: InstanceIndex,
        instance: &mut Instance,
        first_serial: u64,
        around: &Surroundings<'_>,
    ) {
        instance.cached_parts = 0;
        let count = variant_count(&instance.effect, around.options);
        if count == 0 || instance.life != Life::Playing || instance.effect.file().emitters.is_empty() {
            return;
        }
        let known = self.effects.entry(CompiledKey::new(&instance.effect, instance.scale)).or_insert_with(|| {
            let cacheable = Cacheable::new(instance.effect.clone(), around.options.rate, instance.scale);
            KnownEffect { cacheable: Arc::new(cacheable), by_layer: BTreeMap::new() }
        });
        let layer_use = known.by_layer.entry(instance.layer).or_default();
        let choice = choose(instance, count.into(), layer_use, around.options);
        let wind = around.world.wind;
        let cacheable = &known.cacheable;
        let mut cached =
            CachedInstance::new(index, instance, cacheable.clone(), first_serial, choice, around.tick, wind);

        let is_wind_steady = wind == self.wind && around.tick >= self.steady_from;
        let mut ready_parts = 0;
        for (tree, reuse) in cacheable.parts(!layer_use.oversized_parts) {
            // A lap repeats its births, which a simulation of the same seed does not.
            if reuse.is_endless && instance.has_given_seed {
                continue;
            }
            if is_ready(reuse, instance, is_wind_steady) {
                ready_parts |= tree.part_bit();
            } else if reuse.is_endless {
                cached.start_live(tree.part_bit(), around.options);
            }
        }
        for recipe in cached.recipes(ready_parts) {
            let will_recur = recipe.is_endless || (recipe.is_plain() && !instance.has_given_seed);
            if will_recur || self.sightings.is_repeat(instance.layer, recipe.hash().name()) {
                cached.start(recipe, instance, &mut self.shared);
            }
        }

        if !cached.is_idle() {
            instance.drawable_count += 1;
            self.awake.push(cached);
        }
    }

    /// Removes the plays of some instances, which must be awake, and forgets each compiled effect.
    pub(crate) fn remove(&mut self, instances: &mut Instances, is_removed: impl Fn(InstanceIndex) -> bool) {
        for mut cached in self.awake.extract_if(.., |cached| is_removed(cached.index)) {
            cached.clear(&mut self.shared);
            instances[cached.index].drawable_count -= 1;
        }
        self.effects.clear();
    }
}

/// Picks an instance's variant among `count`.
fn choose(instance: &Instance, count: u64, layer_use: &mut LayerUse, options: &Options) -> Choice {
    if instance.has_given_seed {
        return Choice { seed: instance.seed, round: 0 };
    }
    let turn = layer_use.turns;
    layer_use.turns += 1;
    // A viewer's host may have played the spawn already, and knows only its key.
    let number = if instance.key == 0 { turn + options.seed % count } else { instance.key };
    Choice { seed: number % count, round: turn / count }
}

/// Whether a part can be played from the instance's first tick on.
fn is_ready(reuse: &Reuse, instance: &Instance, is_wind_steady: bool) -> bool {
    let is_carried_off = reuse.travel == Travel::Still && instance.root_motion.velocity != DVec3::ZERO;
    !instance.effective.is_hidden && !is_carried_off && (is_wind_steady || !reuse.reads_wind)
}

/// Ticking.
impl Plays {
    /// Runs one tick, before the live emitters do.
    pub(crate) fn step(
        &mut self,
        tick: Tick,
        options: &Options,
        world: &World,
        scene: &mut Scene,
        particles: &mut Particles,
        notices: &mut Notices,
    ) {
        if world.wind != self.wind {
            self.wind = world.wind;
            self.steady_from = Tick(tick.0 + CALM_SECONDS * u64::from(options.rate.per_second()));
            for index in self.asleep_in_wind.clone() {
                // The touch keeps it awake for a while, as views need a source to be before it sleeps again.
                scene.instances.touch(index);
                self.wake(index, Tick(tick.0 - 1), &mut scene.sleep);
            }
        }

        let Scene { instances, serials, sleep, .. } = scene;
        let context =
            &mut TickContext { tick, options, wind: world.wind, instances, particles, shared: &mut self.shared };
        self.awake.retain_mut(|cached| {
            cached.step(context);
            if cached.oversized_parts != 0 {
                note_oversized(&mut self.effects, &context.instances[cached.index], cached.oversized_parts);
            }
            if cached.is_idle() {
                context.instances[cached.index].drawable_count -= 1;
            }
            !cached.is_idle()
        });
        self.shared.counters.variant_bytes_saved += self.asleep_saved_bytes;
        self.preloads.step(&mut PreloadContext { tick, options, cache: &self.shared.cache, serials, sleep, notices });
    }

    /// Returns what all plays take.
    pub(crate) fn load(&self) -> Load {
        self.awake.iter().fold(self.asleep_load, |load, cached| load + cached.load)
    }

    /// Returns what each instance's plays take.
    pub(crate) fn loads(&self) -> Vec<CachedLoad> {
        self.all().map(|cached| CachedLoad { instance: cached.index, load: cached.load }).collect()
    }

    /// Ends the plays of some instances at the end of `tick`, for lack of room.
    pub(crate) fn shed(
        &mut self,
        mut indices: Vec<InstanceIndex>,
        tick: Tick,
        options: &Options,
        scene: &mut Scene,
        particles: &mut Particles,
    ) {
        indices.sort_unstable();
        for &index in &indices {
            scene.instances.touch(index);
            self.wake(index, tick, &mut scene.sleep);
        }
        let instances = &mut scene.instances;
        let context =
            &mut TickContext { tick, options, wind: self.wind, instances, particles, shared: &mut self.shared };
        for cached in self.awake.iter_mut().filter(|cached| indices.binary_search(&cached.index).is_ok()) {
            cached.shed(context);
        }
    }

    /// Returns what the tick has added to the totals, and what is held after it.
    pub(crate) fn take_counters(&mut self) -> Counters {
        let Load { particles, bytes } = self.load();
        let plays = self.shared.play_count;
        Counters { particles, bytes, plays, sources: plays, ..std::mem::take(&mut self.shared.counters) }
    }

    /// Puts to sleep the plays of each instance that will change nothing after `tick`.
    pub(crate) fn lull(&mut self, tick: Tick, instances: &Instances, sleep: &mut Sleep) {
        let is_drowsy =
            |cached: &mut CachedInstance| Sleep::is_restful(&instances[cached.index], tick) && cached.is_settled(tick);
        for cached in self.awake.extract_if(.., is_drowsy) {
            for playing in &cached.plays {
                sleep.add(&playing.source, Some(cached.index));
                self.asleep_saved_bytes += playing.saved_bytes_per_tick();
            }
            if cached.reads_wind() {
                self.asleep_in_wind.insert(cached.index);
            }
            self.asleep_load = self.asleep_load + cached.load;
            self.asleep.insert(cached.index, cached, tick);
        }
    }

    /// Wakes an instance's plays, as they are after the tick `through`.
    pub(crate) fn wake(&mut self, index: InstanceIndex, through: Tick, sleep: &mut Sleep) {
        for Sleeper { item: mut cached, since } in self.asleep.take(index) {
            for playing in &mut cached.plays {
                sleep.remove(&playing.source);
                playing.source.skip(through.0 - since.0);
                self.asleep_saved_bytes -= playing.saved_bytes_per_tick();
            }
            self.asleep_in_wind.remove(&index);
            self.asleep_load = self.asleep_load - cached.load;
            self.awake.push(cached);
        }
    }
}

/// Has later spawns of an instance's effect simulate some parts live.
fn note_oversized(effects: &mut BTreeMap<CompiledKey, KnownEffect>, instance: &Instance, parts: u64) {
    if let Some(known) = effects.get_mut(&CompiledKey::new(&instance.effect, instance.scale)) {
        known.by_layer.entry(instance.layer).or_default().oversized_parts |= parts;
    }
}

/// Preloading.
impl Plays {
    /// Returns how many lists of preloaded effects there would be, if this one were set.
    pub(crate) fn preload_lists_with(&self, key: &PreloadKey) -> usize {
        self.preloads.list_count() + usize::from(!self.preloads.has_list(key))
    }

    /// Replaces a list of preloaded effects.
    pub(crate) fn preload(&mut self, key: PreloadKey, effects: Vec<Arc<Effect>>, sleep: &mut Sleep) {
        self.preloads.set(key, effects, sleep);
    }

    /// Ends all of a sender's lists.
    pub(crate) fn clear_preloads(&mut self, sender: &Sender, sleep: &mut Sleep) {
        for (key, _) in self.preloads.lists().into_iter().filter(|(key, _)| key.sender == *sender) {
            self.preloads.set(key, Vec::new(), sleep);
        }
    }

    /// Preloads again each list of which a new library changes some effect.
    pub(crate) fn reload_preloads(&mut self, old: &Library, new: &Library, sleep: &mut Sleep) {
        let revision = |library: &Library, name: &str| library.get(name).map(|effect| effect.revision());
        for (key, names) in self.preloads.lists() {
            if names.iter().any(|name| revision(old, name) != revision(new, name)) {
                self.preloads.set(key, names.iter().filter_map(|name| new.get(name).cloned()).collect(), sleep);
            }
        }
    }
}

/// Reading.
impl Plays {
    fn all(&self) -> impl Iterator<Item = &CachedInstance> {
        self.awake.iter().chain(self.asleep.items())
    }

    /// Returns the number of nodes that the plays stand for.
    pub(crate) fn node_count(&self) -> usize {
        self.shared.node_count
    }

    /// Returns each source that is awake, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        let plays = self.awake.iter().flat_map(|cached| &cached.plays);
        plays.map(|playing| (&playing.source, &playing.block)).chain(self.preloads.published())
    }

    /// Finds a source that is asleep, and the tick at which it fell asleep. One with no instance is a preload.
    pub(crate) fn find_sleeping(&self, index: Option<InstanceIndex>, id: SourceId) -> Option<(&Source, Tick)> {
        let Some(index) = index else { return self.preloads.find(id) };
        self.asleep.of(index).iter().find_map(|Sleeper { item, since }| {
            Some((item.plays.iter().map(|playing| &playing.source).find(|source| source.header().id == id)?, *since))
        })
    }

    /// Returns the source of each play, with its instance.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (InstanceIndex, &Source)> {
        self.all().flat_map(|cached| cached.plays.iter().map(|playing| (cached.index, &playing.source)))
    }

    /// Returns the state of each root emitter that a variant plays, after `tick`.
    pub(crate) fn dump<'a>(
        &'a self,
        instances: &'a Instances,
        tick: Tick,
        rate: TickRate,
    ) -> impl Iterator<Item = EmitterDump> + 'a {
        let plays =
            self.all().flat_map(|cached| cached.plays.iter().map(|playing| (&instances[cached.index], playing)));
        let begun = plays.filter(move |(_, playing)| playing.first_tick <= tick);
        begun.flat_map(move |(instance, playing)| dump_play(playing, instance, tick, rate))
    }

    /// Adds each effect's particles.
    pub(crate) fn add_costs<'a>(&'a self, costs: &mut BTreeMap<&'a str, Cost>) {
        for cached in self.all() {
            costs.entry(cached.cacheable.effect.name()).or_default().particles += cached.load.particles;
        }
    }

    /// Returns the memory that the plays are accounted at.
    pub(crate) fn heap_bytes(&self) -> usize {
        self.load().bytes
    }
}

fn dump_play(playing: &PlayingVariant, instance: &Instance, tick: Tick, rate: TickRate) -> Vec<EmitterDump> {
    let clock = (tick.0 + 1 - playing.first_tick.0 + playing.warm_ticks) as f64 * rate.tick_seconds();
    let dump = |(tree, _): (&Tree, _)| {
        let root = EmitState::new(tree.seed_at(0, playing.cached.recipe.seed));
        EmitterDump {
            emitter: format!("{}/{}", instance.effect.name(), tree.index),
            owner: instance.owner_id,
            clock,
            rate: tree.nodes[0].emit.status(&root, clock, &instance.parameters).rate,
            gate: "cached",
            live: playing.particles(tree.part_bit(), tick),
        }
    };
    playing.parts(playing.shown_parts(tick)).map(dump).collect()
}
