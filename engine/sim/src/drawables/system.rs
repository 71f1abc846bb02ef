//! All of a stage's drawables other than emitters, and their tick.

use std::collections::BTreeMap;

use bytes::Bytes;
use emberline_codec::{Source, SourceId};
use emberline_lane::Violations;
use emberline_proto::{Tick, TickRate};

use super::context::{DrawContext, LookCache};
use super::environment::{HeightMap, Surfaces, Weather};
use super::families::{Drawable, Progress, create_authored};
use super::marks::Marks;
use super::retained::{ExactGeometry, RetainedSource, RowStaging};
use crate::accounting::{CostAccount, CostMeter, Notices};
use crate::counters::Counters;
use crate::input::{Engine, Options};
use crate::particles::ExactParticle;
use crate::scene::{Dormitory, Instance, InstanceIndex, Instances, Life, SLEEP_TICKS_MIN, Scene, Sleep, Sleeper};
use crate::world::World;

/// A drawable of an instance.
#[derive(Debug)]
struct OwnedDrawable {
    instance: InstanceIndex,
    /// Whether the effect's file names it, so that it goes when that changes.
    is_authored: bool,
    drawable: Box<dyn Drawable>,
}

impl OwnedDrawable {
    /// Returns its source, if views may get that.
    fn shown(&self) -> Option<&RetainedSource> {
        self.drawable.source().filter(|_| self.drawable.is_shown())
    }
}

/// The source of a drawable of an instance.
pub(crate) struct OwnedSource<'a> {
    pub(crate) instance: InstanceIndex,
    pub(crate) source: &'a Source,
    /// Whether views may get it.
    pub(crate) is_shown: bool,
}

/// Everything that a stage draws beside its emitters' particles.
#[derive(Debug)]
pub(crate) struct Drawables {
    /// The drawables of instances that are awake, in the order that they were added or woken.
    owned: Vec<OwnedDrawable>,
    asleep: Dormitory<OwnedDrawable>,
    /// The number of those that are asleep and that views may get.
    asleep_sources: usize,
    marks: Marks,
    weather: Weather,
    surfaces: Surfaces,
    heights: HeightMap,
    looks: LookCache,
    rows: RowStaging,
    meter: CostMeter,
}

impl Drawables {
    pub(crate) fn new(options: &Options) -> Self {
        let keeps_exact = matches!(options.engine, Engine::Reference);
        Self {
            owned: Vec::new(),
            asleep: Dormitory::default(),
            asleep_sources: 0,
            marks: Marks::default(),
            weather: Weather::new(options.seed),
            surfaces: Surfaces::default(),
            heights: HeightMap::default(),
            looks: LookCache::default(),
            rows: RowStaging::new(keeps_exact),
            meter: CostMeter::new(options.stopwatch),
        }
    }

    /// Returns how many drawables instances have.
    pub(crate) fn owned_count(&self) -> usize {
        self.owned.len() + self.asleep.len()
    }

    /// Gives an instance the drawables that its effect names.
    pub(crate) fn add_authored(&mut self, index: InstanceIndex, instance: &mut Instance) {
        for drawable in create_authored(instance) {
            self.owned.push(OwnedDrawable { instance: index, is_authored: true, drawable });
            instance.drawable_count += 1;
        }
    }

    /// Gives an instance a drawable that stays whatever becomes of its effect's file.
    pub(crate) fn add(&mut self, index: InstanceIndex, instance: &mut Instance, drawable: impl Drawable + 'static) {
        self.owned.push(OwnedDrawable { instance: index, is_authored: false, drawable: Box::new(drawable) });
        instance.drawable_count += 1;
    }

    /// Removes what the effects of some instances named, which must be awake, and forgets every look.
    pub(crate) fn remove_authored(&mut self, instances: &mut Instances, is_removed: impl Fn(InstanceIndex) -> bool) {
        for removed in self.owned.extract_if(.., |owned| owned.is_authored && is_removed(owned.instance)) {
            instances[removed.instance].drawable_count -= 1;
        }
        self.looks.clear();
    }

    /// Forgets the looks that were built for the fixed parameters of instances that have ended.
    pub(crate) fn forget_specialised(&mut self) {
        self.looks.forget_specialised();
    }

    /// Runs one tick. Returns what it added to the totals, and what is held afterwards.
    pub(crate) fn step(
        &mut self,
        tick: Tick,
        options: &Options,
        world: &World,
        scene: &mut Scene,
        notices: &mut Notices,
    ) -> Counters {
        let mut counters = Counters::default();
        self.marks.begin_tick();
        let context = &mut DrawContext {
            tick,
            rate: options.rate,
            world,
            instances: &scene.instances,
            rows: &mut self.rows,
            marks: &mut self.marks,
            notices,
            counters: &mut counters,
            looks: &mut self.looks,
            serials: &mut scene.serials,
            ground_claims: Vec::new(),
        };

        self.meter.start(context.rows.block_bytes);
        self.surfaces.tick(context);
        self.meter.charge("(ground and water)", context.rows.block_bytes);
        self.weather.tick(context);
        self.heights.tick(self.weather.is_falling(), context);
        self.meter.charge("(weather)", context.rows.block_bytes);
        let ended = tick_owned(&mut self.owned, &mut self.meter, context);
        self.surfaces.send_claimed(context);
        self.meter.charge("(ground and water)", context.rows.block_bytes);
        for index in ended {
            scene.instances[index].drawable_count -= 1;
        }

        counters.sources = self.published().count() + self.asleep_sources;
        counters.particles = self.weather.published().map(|(source, _)| source.live()).sum();
        counters.block_bytes = std::mem::take(&mut self.rows.block_bytes);
        counters
    }

    /// Puts to sleep each drawable of an instance that will only age for a while after `tick`.
    pub(crate) fn lull(&mut self, tick: Tick, instances: &Instances, sleep: &mut Sleep) {
        let is_drowsy = |owned: &mut OwnedDrawable| {
            let instance = &instances[owned.instance];
            let has_changed = owned.drawable.source().is_some_and(|retained| retained.block.is_some());
            Sleep::is_restful(instance, tick) && !has_changed && owned.drawable.quiet_ticks(instance) >= SLEEP_TICKS_MIN
        };
        for owned in self.owned.extract_if(.., is_drowsy) {
            sleep.set_alarm(owned.instance, tick, owned.drawable.quiet_ticks(&instances[owned.instance]));
            if let Some(retained) = owned.shown() {
                sleep.add(&retained.source, Some(owned.instance));
                self.asleep_sources += 1;
            }
            self.asleep.insert(owned.instance, owned, tick);
        }
    }

    /// Touches the instance of each drawable that is asleep, and that this tick's change of the world must wake.
    pub(crate) fn touch_disturbed(&self, world: &World, instances: &mut Instances) {
        if world.has_changed {
            for owned in self.asleep.items().filter(|owned| owned.drawable.is_disturbed_by(world)) {
                instances.touch(owned.instance);
            }
        }
    }

    /// Wakes an instance's drawables, as they are after the tick `through`.
    pub(crate) fn wake(&mut self, index: InstanceIndex, through: Tick, sleep: &mut Sleep) {
        for Sleeper { item: mut owned, since } in self.asleep.take(index) {
            if let Some(retained) = owned.shown() {
                sleep.remove(&retained.source);
                self.asleep_sources -= 1;
            }
            owned.drawable.skip(through.0 - since.0);
            self.owned.push(owned);
        }
    }

    /// Finds a source of an instance that is asleep, and the tick at which it fell asleep.
    pub(crate) fn find_sleeping(&self, index: InstanceIndex, id: SourceId) -> Option<(&Source, Tick)> {
        let mut sources =
            self.asleep.of(index).iter().filter_map(|Sleeper { item, since }| Some((&item.shown()?.source, *since)));
        sources.find(|(source, _)| source.header().id == id)
    }

    /// Returns the source of each instance's drawable that has one.
    pub(crate) fn owned_sources(&self) -> impl Iterator<Item = OwnedSource<'_>> {
        self.owned.iter().chain(self.asleep.items()).filter_map(|OwnedDrawable { instance, drawable, .. }| {
            let source = &drawable.source()?.source;
            Some(OwnedSource { instance: *instance, source, is_shown: drawable.is_shown() })
        })
    }

    /// Returns the drawn sources that belong to no instance.
    pub(crate) fn shared_sources(&self) -> impl Iterator<Item = &Source> {
        let retained = self.surfaces.sources().chain(self.marks.sources());
        let weather = self.weather.published().map(|(source, _)| source);
        retained.map(|retained| &retained.source).chain(weather)
    }

    /// Returns the retained geometry that is awake and that views may get.
    fn shown_retained(&self) -> impl Iterator<Item = &RetainedSource> {
        let of_instances = self.owned.iter().filter_map(OwnedDrawable::shown);
        self.surfaces.sources().chain(self.heights.sources()).chain(of_instances).chain(self.marks.sources())
    }

    /// Returns the retained geometry that views may get, awake or not.
    fn all_shown_retained(&self) -> impl Iterator<Item = &RetainedSource> {
        self.shown_retained().chain(self.asleep.items().filter_map(OwnedDrawable::shown))
    }

    /// Returns each source that is awake and that views may get, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        let retained = self.shown_retained().map(|retained| (&retained.source, &retained.block));
        self.weather.published().chain(retained)
    }

    /// Returns every drop and flake, unquantised.
    pub(crate) fn exact_weather(&self, rate: TickRate) -> impl Iterator<Item = ExactParticle> + '_ {
        self.weather.exact(rate)
    }

    /// Returns the retained geometry that views may get, unquantised. Only the reference engine keeps it.
    pub(crate) fn exact_geometry(&self) -> impl Iterator<Item = ExactGeometry> + '_ {
        self.all_shown_retained().filter_map(RetainedSource::exact)
    }

    /// Returns the record of the draws that tripwires have dropped.
    pub(crate) fn violations(&mut self) -> &mut Violations {
        &mut self.rows.violations
    }

    /// Returns what each effect's drawables have cost since the last call.
    pub(crate) fn take_accounts(&mut self) -> BTreeMap<String, CostAccount> {
        self.meter.take_accounts()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.all_shown_retained().map(|retained| size_of::<RetainedSource>() + retained.source.heap_bytes()).sum()
    }
}

/// Ticks the drawables of instances, and drops those that end. Returns the instance of each of those.
fn tick_owned(
    drawables: &mut Vec<OwnedDrawable>,
    meter: &mut CostMeter,
    context: &mut DrawContext<'_>,
) -> Vec<InstanceIndex> {
    let mut ended = Vec::new();
    drawables.retain_mut(|owned| {
        let instance = &context.instances[owned.instance];
        meter.switch_to(Some(&instance.effect), context.rows.block_bytes);
        let progress = match instance.life {
            Life::Killed => Progress::Ended,
            _ => owned.drawable.tick(instance, context),
        };
        if progress == Progress::Ended {
            ended.push(owned.instance);
        }
        progress == Progress::Running
    });
    meter.switch_to(None, context.rows.block_bytes);
    ended
}
