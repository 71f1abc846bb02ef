//! One instance's use of the cache: which of its parts are played, when each is resumed, and when it returns.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use emberline_codec::{BitWriter, SourceId, VariantName};
use emberline_proto::Tick;
use glam::Vec3;

use super::catch_up::History;
use super::circumstances::{Circumstances, Path};
use super::playing::PlayingVariant;
use super::recipe::{Cacheable, Recipe, Setting};
use super::reuse::{OnStop, Reuse};
use super::store::{CachedVariant, VariantCache};
use crate::counters::Counters;
use crate::input::Options;
use crate::particles::{EmitterInstance, ID_PART_BITS, Load, Particles, Start};
use crate::scene::{Instance, InstanceIndex, Instances, Life, SERIAL_SHIFT};

/// A live endless part returns to the cache once nothing has disturbed it for this long. So long must a wind have
/// blown, too, before it counts as steady.
pub(super) const CALM_SECONDS: u64 = 2;

/// Plays take the upper half of the ids of their instance's first node, which live sources leave free.
const PLAY_IDS: u64 = 1 << (ID_PART_BITS - 1);

/// What all of a stage's cached instances share.
#[derive(Debug, Default)]
pub(super) struct Shared {
    pub(super) cache: VariantCache,
    /// The number of the stage's plays of each variant. The map is only looked up.
    sharers: HashMap<VariantName, usize>,
    /// The number of plays.
    pub(super) play_count: usize,
    /// The number of nodes that they stand for.
    pub(super) node_count: usize,
    /// What has been added to the totals since the latest tick ended.
    pub(super) counters: Counters,
    bits: BitWriter,
}

impl Shared {
    /// Finds or begins a recipe's variant, and counts the hit or the miss.
    pub(super) fn variant_of(&mut self, recipe: Recipe) -> Option<Arc<CachedVariant>> {
        let (cached, was_found) = self.cache.find_or_begin(recipe).ok()?;
        self.counters.variant_hits += u64::from(was_found);
        self.counters.variant_misses += u64::from(!was_found);
        Some(cached)
    }

    fn add(&mut self, playing: &PlayingVariant) {
        *self.sharers.entry(playing.cached.variant.name()).or_default() += 1;
        self.play_count += 1;
        self.node_count += node_count(playing);
    }

    fn remove(&mut self, playing: &PlayingVariant) {
        let name = playing.cached.variant.name();
        match self.sharers.get_mut(&name) {
            Some(sharers) if *sharers > 1 => *sharers -= 1,
            _ => _ = self.sharers.remove(&name),
        }
        self.play_count -= 1;
        self.node_count -= node_count(playing);
    }
}

fn node_count(playing: &PlayingVariant) -> usize {
    playing.parts(u64::MAX).map(|(tree, _)| tree.node_count()).sum()
}

/// What a cached instance reads and writes in a tick.
pub(super) struct TickContext<'a> {
    pub(super) tick: Tick,
    pub(super) options: &'a Options,
    pub(super) wind: Vec3,
    pub(super) instances: &'a mut Instances,
    pub(super) particles: &'a mut Particles,
    pub(super) shared: &'a mut Shared,
}

/// Which of its effect's variants an instance takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) seed: u64,
    /// How many instances have taken the same before, which decides its phase.
    pub(super) round: u64,
}

/// When a live endless part may return to the cache.
#[derive(Debug)]
enum Return {
    /// Its variant is looked for at this tick, if all stays calm until then.
    AfterCalm(Tick),
    /// It returns at this tick, at which its own phase has a lap begin. That play needs the pages only in tick order.
    AtLap(Tick, Arc<CachedVariant>, Setting),
    /// It has no lap in the present circumstances.
    Never,
}

/// An endless part that is live for now.
#[derive(Debug)]
struct LivePart {
    bit: u64,
    next: Return,
}

/// An instance that plays variants, or may come to.
#[derive(Debug)]
pub(super) struct CachedInstance {
    pub(super) index: InstanceIndex,
    pub(super) cacheable: Arc<Cacheable>,
    /// The serial of the instance's first emitter instance.
    first_serial: u64,
    choice: Choice,
    /// The first tick of its emitters.
    started: Tick,
    /// The circumstances at the latest tick.
    circumstances: Circumstances,
    path: Path,
    pub(super) plays: Vec<PlayingVariant>,
    /// The number of its plays so far, which gives each its id.
    play_count: u64,
    live_parts: Vec<LivePart>,
    /// A bit for each part that has been live an odd number of times.
    odd_generations: u64,
    /// No part returns to the cache before this tick.
    earliest_return: Tick,
    /// The parts whose variants have turned out to be too large.
    pub(super) oversized_parts: u64,
    /// What its plays took after the latest tick that they ran.
    pub(super) load: Load,
}

impl CachedInstance {
    pub(super) fn new(
        index: InstanceIndex,
        instance: &Instance,
        cacheable: Arc<Cacheable>,
        first_serial: u64,
        choice: Choice,
        started: Tick,
        wind: Vec3,
    ) -> Self {
        Self {
            index,
            cacheable,
            first_serial,
            choice,
            started,
            circumstances: Circumstances::of(instance, wind),
            path: Path::new(instance),
            plays: Vec::new(),
            play_count: 0,
            live_parts: Vec::new(),
            odd_generations: 0,
            earliest_return: started,
            oversized_parts: 0,
            load: Load::default(),
        }
    }

    /// Returns the recipes of a set of its parts, in the present circumstances.
    pub(super) fn recipes(&self, set: u64) -> Vec<Recipe> {
        self.cacheable.recipes(set, self.choice.seed, self.circumstances.situation())
    }

    /// Starts a recipe with the instance. An endless part that has an intro starts live.
    pub(super) fn start(&mut self, recipe: Recipe, instance: &mut Instance, shared: &mut Shared) {
        let Recipe { parts, is_endless, setting, .. } = recipe;
        let cached = shared.variant_of(recipe);
        match cached.as_ref().map(|cached| (cached, cached.lap.as_ref())) {
            Some((cached, None)) => self.add_play(cached.clone(), setting, instance, self.started, 0..0, shared),
            Some((cached, Some(lap))) if lap.intro_ticks == 0 => {
                let phase = u64::from(lap.phase(self.choice.round));
                let earlier_ages = phase..phase + cached.recipe.prewarm_ticks();
                self.add_play(cached.clone(), setting, instance, self.started, earlier_ages, shared);
            }
            Some((cached, Some(_))) => self.add_live_part(parts, self.next_lap(cached.clone(), setting, self.started)),
            None if is_endless => self.add_live_part(parts, Return::Never),
            None => {}
        }
    }

    /// Has an endless part, which starts live, return to the cache once it has been calm.
    pub(super) fn start_live(&mut self, bit: u64, options: &Options) {
        self.add_live_part(bit, after_calm(self.started, options));
    }

    fn add_live_part(&mut self, bit: u64, next: Return) {
        self.odd_generations ^= bit;
        self.live_parts.push(LivePart { bit, next });
    }

    fn add_play(
        &mut self,
        cached: Arc<CachedVariant>,
        setting: Setting,
        instance: &mut Instance,
        first_tick: Tick,
        earlier_ages: Range<u64>,
        shared: &mut Shared,
    ) {
        let id = loop {
            let id = SourceId(self.first_serial << SERIAL_SHIFT | PLAY_IDS | (self.play_count % PLAY_IDS));
            self.play_count += 1;
            if self.plays.iter().all(|playing| playing.source.header().id != id) {
                break id;
            }
        };
        instance.cached_parts |= cached.recipe.parts;
        let playing = PlayingVariant::new(cached, setting, id, instance, first_tick, earlier_ages);
        shared.add(&playing);
        self.plays.reserve_exact(1);
        self.plays.push(playing);
    }

    /// Whether it has no play, and no part that may return to one.
    pub(super) fn is_idle(&self) -> bool {
        self.plays.is_empty() && self.live_parts.is_empty()
    }

    /// Whether it will change nothing from now on, unless its instance or the wind does.
    pub(super) fn is_settled(&self, tick: Tick) -> bool {
        let is_waiting = |part: &LivePart| !matches!(part.next, Return::Never);
        self.plays.iter().all(|playing| playing.is_settled(tick)) && !self.live_parts.iter().any(is_waiting)
    }

    /// Whether a change of the wind concerns it.
    pub(super) fn reads_wind(&self) -> bool {
        self.cacheable.parts(u64::MAX).any(|(_, reuse)| reuse.reads_wind)
    }

    /// Runs one tick, before the live emitters do.
    pub(super) fn step(&mut self, context: &mut TickContext<'_>) {
        let tick = context.tick;
        if context.instances[self.index].life == Life::Killed {
            return self.clear(context.shared);
        }
        self.follow_live_parts(context);

        let mut plays = std::mem::take(&mut self.plays);
        plays.retain_mut(|playing| {
            self.step_play(playing, context);
            let is_running = playing.shown_parts(tick) != 0;
            if !is_running {
                context.shared.remove(playing);
            }
            is_running
        });
        self.plays = plays;

        let instance = &context.instances[self.index];
        let needed = self.plays.iter().map(|playing| History::first_needed_tick(playing, tick));
        self.path.extend(instance, tick, needed.min().unwrap_or(tick));
        self.circumstances.follow(instance, context.wind);

        self.load = Load::default();
        for playing in &mut self.plays {
            let Shared { sharers, counters, bits, .. } = &mut *context.shared;
            playing.commit(instance, bits, counters);
            counters.variant_bytes_saved += playing.saved_bytes_per_tick();
            self.load = self.load + playing.load(tick, sharers[&playing.cached.variant.name()]);
        }
    }

    /// Makes a play's next page if it needs one, and acts on what has changed since the tick before.
    fn step_play(&mut self, playing: &mut PlayingVariant, context: &mut TickContext<'_>) {
        let tick = context.tick;
        if playing.is_warmed_for(tick) {
            // An owner, or a later event of the same tick, may have moved the instance since its spawn.
            playing.settle(&context.instances[self.index]);
        }
        let Shared { cache, counters, .. } = &mut *context.shared;
        let is_oversized = playing.reach(tick, cache, context.options.engine, counters).is_err();
        let instance = &context.instances[self.index];
        if !is_oversized && instance.life == Life::Playing && self.circumstances.are_undisturbed(instance, context.wind)
        {
            return;
        }

        // A part that would end in this very tick is resumed too, since the change may put its end off.
        let shown = playing.shown_parts(Tick(tick.0 - 1).max(playing.first_tick));
        if is_oversized {
            self.oversized_parts |= shown;
        }

        let is_stopped =
            instance.life >= Life::Stopped || (instance.life == Life::Replaced && playing.cached.lap.is_some());
        let mut vanished = 0;
        let mut resumed = 0;
        for (tree, reuse) in playing.parts(shown) {
            if is_stopped && reuse.on_stop == OnStop::Vanishes {
                vanished |= tree.part_bit();
            } else if is_oversized
                || is_ended_live(reuse, instance, is_stopped)
                || self.circumstances.are_broken_for(reuse, instance, context.wind)
            {
                resumed |= tree.part_bit();
            }
        }

        self.resume(playing, resumed, context);
        playing.controls.dropped_parts |= vanished | resumed;
        if is_stopped {
            playing.controls.births_until.get_or_insert(playing.age(tick));
        }
    }

    /// Hands some parts of a play over to live emitters, which have caught up with it.
    fn resume(&mut self, playing: &PlayingVariant, set: u64, context: &mut TickContext<'_>) {
        for (tree, reuse) in playing.parts(set) {
            let start = self.next_start(tree.part_bit());
            let history = History { playing, path: &self.path, circumstances: &self.circumstances };
            let instance = &mut context.instances[self.index];
            instance.cached_parts &= !tree.part_bit();
            context.particles.resume(self.index, instance, tree.index, context.options, |live_tree, instance| {
                history.catch_up(live_tree, instance, start, context.tick, context.options)
            });
            context.shared.counters.emitters_resumed += tree.places.len() as u64;

            if reuse.is_endless && self.oversized_parts & tree.part_bit() == 0 {
                // Its sources' ids are used again by the generation after next, so it must have run out by then.
                let run_out = Tick(context.tick.0 + playing.span_ticks());
                self.add_live_part(tree.part_bit(), after_calm(context.tick, context.options));
                self.earliest_return = self.earliest_return.max(run_out);
            }
        }
    }

    /// Returns what the next live emitter instances of a part start with.
    fn next_start(&self, bit: u64) -> Start {
        let generation = u32::from(self.odd_generations & bit != 0);
        Start { first_serial: self.first_serial, seed: self.choice.seed, generation }
    }

    /// Returns each live endless part to the cache, once it has been calm and its lap comes round.
    fn follow_live_parts(&mut self, context: &mut TickContext<'_>) {
        let tick = context.tick;
        if context.instances[self.index].life != Life::Playing {
            self.live_parts.clear();
        }
        for mut part in std::mem::take(&mut self.live_parts) {
            let instance = &context.instances[self.index];
            let is_broken = |(_, reuse)| self.circumstances.are_broken_for(reuse, instance, context.wind);
            // A play would only be shed again, and a frozen emitter costs nothing as it is.
            let must_wait = context.particles.is_shedding() || !instance.is_in_view;
            if must_wait || self.cacheable.parts(part.bit).any(is_broken) {
                part.next = after_calm(tick, context.options);
            }

            if matches!(part.next, Return::AfterCalm(due) if due <= tick) {
                let recipe = self.recipes(part.bit).pop();
                let found = recipe.and_then(|recipe| Some((recipe.setting, context.shared.variant_of(recipe)?)));
                part.next = found.map_or(Return::Never, |(setting, cached)| self.next_lap(cached, setting, tick));
            }
            match part.next {
                Return::AtLap(due, cached, setting) if due <= tick => {
                    // The play starts where the instance was, so that this tick's births spread along its move.
                    let instance = &mut context.instances[self.index];
                    let mut earlier = instance.stand_in();
                    let waypoint = self.path.at(Tick(tick.0 - 1));
                    earlier.position = waypoint.position;
                    earlier.rotation = waypoint.rotation;
                    self.add_play(cached, setting, &mut earlier, tick, 0..0, context.shared);
                    instance.cached_parts |= part.bit;
                }
                _ => self.live_parts.push(part),
            }
        }
    }

    /// Returns the first tick from `earliest` on at which a lap would begin, had the part always played this variant.
    fn next_lap(&self, cached: Arc<CachedVariant>, setting: Setting, earliest: Tick) -> Return {
        let Some(lap) = &cached.lap else { return Return::Never };
        let lap_ticks = u64::from(lap.ticks);
        let to_first_lap = lap.intro_ticks + (lap_ticks - u64::from(lap.phase(self.choice.round))) % lap_ticks;
        // A prewarm has run some of those ticks already, and perhaps whole laps too.
        let prewarm_ticks = cached.recipe.prewarm_ticks();
        let warmed_laps = prewarm_ticks.saturating_sub(to_first_lap).next_multiple_of(lap_ticks);
        let first_start = self.started.0 + to_first_lap + warmed_laps - prewarm_ticks;
        let wait = earliest.max(self.earliest_return).0.saturating_sub(first_start).next_multiple_of(lap_ticks);
        Return::AtLap(Tick(first_start + wait), cached, setting)
    }

    /// Ends its plays for lack of room. Each endless part waits as a live emitter that has been shed does.
    pub(super) fn shed(&mut self, context: &mut TickContext<'_>) {
        let tick = context.tick;
        for playing in std::mem::take(&mut self.plays) {
            context.shared.remove(&playing);
            for (tree, _) in playing.parts(playing.shown_parts(tick)).filter(|(_, reuse)| reuse.is_endless) {
                let start = self.next_start(tree.part_bit());
                let instance = &mut context.instances[self.index];
                instance.cached_parts &= !tree.part_bit();
                context.particles.resume(self.index, instance, tree.index, context.options, |live_tree, instance| {
                    let mut emitters = EmitterInstance::all_of(live_tree, self.index, instance, start);
                    for emitter in &mut emitters {
                        emitter.load = playing.live_load(tick, tree.places.len());
                        emitter.shed();
                    }
                    emitters
                });
                self.add_live_part(tree.part_bit(), after_calm(tick, context.options));
            }
        }
        self.load = Load::default();
    }

    /// Ends all its plays at once.
    pub(super) fn clear(&mut self, shared: &mut Shared) {
        for playing in self.plays.drain(..) {
            shared.remove(&playing);
        }
        self.live_parts.clear();
        self.load = Load::default();
    }
}

fn after_calm(tick: Tick, options: &Options) -> Return {
    Return::AfterCalm(Tick(tick.0 + CALM_SECONDS * u64::from(options.rate.per_second())))
}

/// Whether an instance's end does more to a part than a play can show.
fn is_ended_live(reuse: &Reuse, instance: &Instance, is_stopped: bool) -> bool {
    (is_stopped && reuse.on_stop == OnStop::Resumes) || (instance.life != Life::Playing && reuse.ends_with_instance)
}
