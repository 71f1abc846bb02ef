//! A stage: its instances, its world, and its tick.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use emberline_codec::{Audience, Published, Snapshot};
use emberline_effects::Library;
use emberline_lane::Violation;
use emberline_proto::{Tick, TickRate, v1};
use rayon::prelude::*;

use crate::batch::{self, BATCH_RIGS, Context};
use crate::costs::{Account, Meter};
use crate::families::{Canvas, Family, Looks, Marks, Retained, Weather, Workshop};
use crate::notices::Notices;
use crate::owners::{Instances, Life};
use crate::program::{ScaleClass, Tree};
use crate::rig::{Activity, Rig};
use crate::world::{Heights, Surfaces, World};
use crate::{Counters, EmitterDump, Engine, ExactGeometry, ExactParticle, Notice, Options, capacity_bytes};

/// Every rig of one root emitter, so that their particles can share vectors.
#[derive(Debug)]
pub(crate) struct Group {
    pub(crate) tree: Tree,
    pub(crate) rigs: Vec<Rig>,
    pub(crate) account: Account,
    /// A rig has finished in this tick. Without it, the tick's own thread would have to read every rig.
    pub(crate) has_finished: AtomicBool,
}

/// One independent simulation: a match, or a zone.
#[derive(Debug)]
pub struct Stage {
    pub(crate) library: Arc<Library>,
    pub(crate) options: Options,
    pub(crate) world: World,
    pub(crate) instances: Instances,
    /// The groups of each effect that has been spawned, by its name and edition.
    pub(crate) groups: BTreeMap<(String, u64, ScaleClass), Vec<Group>>,
    /// The drawables other than emitters, each with its instance's place.
    pub(crate) drawables: Vec<(usize, Box<dyn Family>)>,
    marks: Marks,
    weather: Weather,
    surfaces: Surfaces,
    heights: Heights,
    pub(crate) looks: Looks,
    pub(crate) canvas: Canvas,
    /// This tick's sounds.
    pub(crate) cues: Vec<(Audience, v1::Cue)>,
    pub(crate) notices: Notices,
    /// Who watches, if the stage sleeps out of view; and whether that has changed since the last tick.
    watchers: (Option<v1::Watchers>, bool),
    /// The scripts of sky objects play.
    pub(crate) sky_scripts: bool,
    /// Instances that games have started.
    pub(crate) spawns: u64,
    /// Counts instances, rigs and other sources.
    pub(crate) serials: u64,
    /// Nodes in all rigs.
    pub(crate) emitters: usize,
    pub(crate) counters: Counters,
    pub(crate) meter: Meter,
    pub(crate) shedding: crate::shedding::Shedding,
    tick: Tick,
    /// `tick` has started and not ended.
    pub(crate) stepping: bool,
    /// The game's clock at a tick.
    game_time: Option<(Tick, f64)>,
}

impl Stage {
    /// An empty stage at tick 0: calm, at dusk, with level ground at height 0.
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        let (world, instances, groups, drawables, marks, surfaces, heights, looks, cues, notices, watchers) =
            Default::default();
        let mut canvas = Canvas::default();
        canvas.keeps_exact = matches!(options.engine, Engine::Reference);
        Self {
            library,
            weather: Weather::new(options.seed),
            options,
            world,
            instances,
            groups,
            drawables,
            marks,
            surfaces,
            heights,
            looks,
            canvas,
            cues,
            notices,
            watchers,
            sky_scripts: false,
            spawns: 0,
            serials: 0,
            emitters: 0,
            counters: Counters::default(),
            meter: Meter::default(),
            shedding: Default::default(),
            tick: Tick(0),
            stepping: false,
            game_time: None,
        }
    }

    /// Simulates and encodes the next tick, which shows every event applied so far.
    pub fn step(&mut self) {
        (self.tick, self.stepping) = (self.tick.next(), true);
        self.cues.clear();
        self.world.settle();
        let tick_seconds = self.rate().tick_seconds();
        self.instances.list.iter_mut().for_each(|instance| instance.coast(tick_seconds));
        self.animate();
        self.instances.settle_all(&self.world);
        if self.run_scripts() {
            self.instances.settle_all(&self.world);
        }
        if let (watchers @ Some(_), changed) | (watchers, changed @ true) = &mut self.watchers {
            self.instances.look_over(watchers.as_ref(), std::mem::take(changed));
        }
        self.step_particles();
        self.step_other_families();
        self.shed();
        self.instances.end_tick(self.tick);
        (self.counters.instances, self.counters.notices, self.stepping) =
            (self.instances.len(), self.notices.total, false);
    }

    fn step_particles(&mut self) {
        let Options { rate, engine, ref workers, stopwatch, .. } = self.options;
        let (tick, tick_seconds, world, instances) =
            (self.tick, rate.tick_seconds(), &self.world, &self.instances.list);
        let context = &Context { tick, rate, tick_seconds, engine, world, instances };
        let batches = self.groups.values_mut().flatten().flat_map(|Group { tree, rigs, account, has_finished }| {
            let (tree, account, has_finished) = (&*tree, &*account, &*has_finished);
            rigs.chunks_mut(BATCH_RIGS).map(move |rigs| (tree, rigs, account, has_finished))
        });
        let now = || stopwatch.map_or(0, |now| now());
        let run = |(tree, rigs, account, has_finished): (_, &mut [Rig], &Account, &AtomicBool)| {
            let (started, counters) = (now(), batch::run(context, tree, rigs));
            account.add(now().saturating_sub(started), counters.block_bytes);
            if rigs.iter().any(|rig| rig.finished) {
                has_finished.store(true, Relaxed);
            }
            counters
        };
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
        for Group { tree, rigs, .. } in
            self.groups.values_mut().flatten().filter(|group| group.has_finished.swap(false, Relaxed))
        {
            for rig in rigs.extract_if(.., |rig| rig.finished) {
                self.emitters -= tree.nodes.len();
                let drawn = tree.nodes.iter().zip(&rig.nodes).filter(|(node, _)| node.coding.is_some());
                self.counters.sources -= drawn.map(|(_, pools)| pools.list.len()).sum::<usize>();
                self.instances[rig.instance].drawables -= 1;
            }
        }
    }

    fn step_other_families(&mut self) {
        self.marks.begin_tick();
        let Self { world, instances, canvas, marks, notices, counters, looks, serials, meter, .. } = self;
        let stopwatch = self.options.stopwatch;
        meter.start(stopwatch, canvas.block_bytes);
        let shop = &mut Workshop {
            tick: self.tick,
            rate: self.options.rate,
            world,
            instances,
            canvas,
            marks,
            notices,
            counters,
            looks,
            serials,
        };
        self.surfaces.tick(shop);
        meter.charge("(ground and water)", stopwatch, shop.canvas.block_bytes);
        self.weather.tick(shop);
        self.heights.tick(self.weather.sources().next().is_some(), shop);
        let weather_bytes = self.weather.sources().flat_map(|(_, block)| block).map(|block| block.len() as u64);
        meter.charge("(weather)", stopwatch, shop.canvas.block_bytes + weather_bytes.sum::<u64>());
        meter.start(stopwatch, shop.canvas.block_bytes);
        let ended = |(at, family): &mut (usize, Box<dyn Family>)| {
            let instance = &shop.instances[*at];
            meter.turn(Some(&instance.effect), stopwatch, shop.canvas.block_bytes);
            instance.life == Life::Killed || !family.tick(instance, shop)
        };
        for (at, _) in self.drawables.extract_if(.., ended).collect::<Vec<_>>() {
            self.instances[at].drawables -= 1;
        }
        self.meter.turn(None, stopwatch, self.canvas.block_bytes);
        self.counters.sources += self.drawings().count() + self.weather.sources().count();
        self.counters.particles += self.weather.sources().map(|(source, _)| source.live()).sum::<usize>();
        self.counters.block_bytes += std::mem::take(&mut self.canvas.block_bytes);
    }

    /// Who watches, if the stage sleeps out of view.
    pub fn watchers(&self) -> Option<&v1::Watchers> {
        self.watchers.0.as_ref()
    }

    pub(crate) fn watch(&mut self, watchers: Option<v1::Watchers>) {
        self.watchers = (watchers, true);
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

    /// The faults that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.fresh)
    }

    /// The draws that tripwires have dropped since the last call.
    pub fn take_violations(&mut self) -> Vec<Violation> {
        self.canvas.violations.take()
    }

    /// The sources that belong to no instance.
    pub(crate) fn shared_sources(&self) -> impl Iterator<Item = &emberline_codec::Source> {
        let drawings = self.surfaces.drawings().chain(self.marks.drawings());
        drawings.map(|drawing| &drawing.source).chain(self.weather.sources().map(|(source, _)| source))
    }

    pub(crate) fn rigs(&self) -> impl Iterator<Item = (&Tree, &Rig)> {
        self.groups.values().flatten().flat_map(|group| group.rigs.iter().map(move |rig| (&group.tree, rig)))
    }

    fn drawn_rigs(&self) -> impl Iterator<Item = (&Tree, &Rig)> {
        self.rigs().filter(|(_, rig)| rig.activity == Activity::Running)
    }

    /// The retained geometry that views may get.
    fn drawings(&self) -> impl Iterator<Item = &Retained> {
        let of_instances = self.drawables.iter().filter_map(|(_, family)| family.drawing());
        self.surfaces.drawings().chain(self.heights.drawings()).chain(of_instances).chain(self.marks.drawings())
    }

    /// The latest tick's sources and blocks, for serving. The reference engine has no emitter's.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let pools = self.drawn_rigs().flat_map(|(_, rig)| &rig.nodes).flat_map(|pools| &pools.list);
        let particles = pools.filter_map(|pool| pool.tracked.as_ref()).map(|pool| (&pool.source, &pool.block));
        let all = particles
            .chain(self.weather.sources())
            .chain(self.drawings().map(|drawing| (&drawing.source, &drawing.block)));
        let mut sources: Vec<_> = all.map(|(source, block)| (source.header().id, source, block)).collect();
        sources.sort_by_key(|(id, ..)| *id);
        let elapsed = |since: Tick| (self.tick.0 as f64 - since.0 as f64) * self.rate().tick_seconds();
        Snapshot {
            tick: self.tick,
            game_time: self.game_time.map(|(tick, seconds)| seconds + elapsed(tick)),
            ground: self.world.scenery.level.map(|level| level.height),
            environment: self.world.sky.environment(self.tick, self.rate()),
            interiors: &self.world.scenery.interiors,
            cues: &self.cues,
            sources: sources.into_iter().map(|(_, source, block)| Published::new(source, block.clone())).collect(),
        }
    }

    /// Every drawn particle of a stage that runs [`Engine::Reference`], unquantised.
    pub fn exact(&self) -> impl Iterator<Item = ExactParticle> + '_ {
        let emitted = self.drawn_rigs().flat_map(|(tree, rig)| rig.exact(tree, &self.instances[rig.instance]));
        emitted.chain(self.weather.exact(self.rate()))
    }

    /// All retained geometry of a stage that runs [`Engine::Reference`], unquantised.
    pub fn exact_geometry(&self) -> impl Iterator<Item = ExactGeometry> + '_ {
        self.drawings().filter_map(Retained::exact)
    }

    /// The state of each root emitter, for people who look for a missing effect.
    pub fn dump_emitters(&self) -> impl Iterator<Item = EmitterDump> + '_ {
        self.rigs().map(|(tree, rig)| rig.dump(tree, &self.instances[rig.instance], self.rate()))
    }

    /// The memory that its instances, particles and rows take, coder state and spare capacity included.
    pub fn heap_bytes(&self) -> usize {
        let rig_lists: usize = self.groups.values().flatten().map(|group| capacity_bytes(&group.rigs)).sum();
        let rows: usize = self.drawings().map(|drawing| size_of::<Retained>() + drawing.source.heap_bytes()).sum();
        self.instances.heap_bytes() + rig_lists + rows + self.rigs().map(|(_, rig)| rig.heap_bytes()).sum::<usize>()
    }
}
