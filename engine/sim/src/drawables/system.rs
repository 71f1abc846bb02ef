//! All of a stage's drawables other than emitters, and their tick.

use std::collections::BTreeMap;

use bytes::Bytes;
use emberline_codec::Source;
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
use crate::scene::{Instance, InstanceIndex, Instances, Life, Scene};
use crate::world::World;

/// A drawable of an instance.
#[derive(Debug)]
struct OwnedDrawable {
    instance: InstanceIndex,
    /// Whether the effect's file names it, so that it goes when that changes.
    is_authored: bool,
    drawable: Box<dyn Drawable>,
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
    /// The drawables of instances, in the order that they were added.
    owned: Vec<OwnedDrawable>,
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
        self.owned.len()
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

    /// Removes what the effects of some instances named, and forgets every look.
    pub(crate) fn remove_authored(&mut self, instances: &mut Instances, is_removed: impl Fn(InstanceIndex) -> bool) {
        for removed in self.owned.extract_if(.., |owned| owned.is_authored && is_removed(owned.instance)) {
            instances[removed.instance].drawable_count -= 1;
        }
        self.looks.clear();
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

        counters.sources = self.published().count();
        counters.particles = self.weather.published().map(|(source, _)| source.live()).sum();
        counters.block_bytes = std::mem::take(&mut self.rows.block_bytes);
        counters
    }

    /// Returns the source of each instance's drawable that has one.
    pub(crate) fn owned_sources(&self) -> impl Iterator<Item = OwnedSource<'_>> {
        self.owned.iter().filter_map(|OwnedDrawable { instance, drawable, .. }| {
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

    /// Returns the retained geometry that views may get.
    fn shown_retained(&self) -> impl Iterator<Item = &RetainedSource> {
        let shown = self.owned.iter().filter(|owned| owned.drawable.is_shown());
        let of_instances = shown.filter_map(|owned| owned.drawable.source());
        self.surfaces.sources().chain(self.heights.sources()).chain(of_instances).chain(self.marks.sources())
    }

    /// Returns each source that views may get, with its latest block.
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
        self.shown_retained().filter_map(RetainedSource::exact)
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
        self.shown_retained().map(|retained| size_of::<RetainedSource>() + retained.source.heap_bytes()).sum()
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
