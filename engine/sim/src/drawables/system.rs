//! All of a stage's drawables other than emitters, and their tick.

use std::collections::BTreeMap;

use bytes::Bytes;
use emberline_codec::Source;
use emberline_lane::Violations;
use emberline_proto::{Tick, TickRate};

use super::batch::Batch;
use super::carrier::Carrier;
use super::heights::Heights;
use super::model::Model;
use super::surfaces::Surfaces;
use super::weather::Weather;
use super::{Canvas, DrawContext, Drawable, Looks, Marks, Retained, of_effect};
use crate::costs::{Account, Meter};
use crate::notices::Notices;
use crate::scene::{Extra, Instance, Instances, Life, Scene};
use crate::world::World;
use crate::{Counters, Engine, ExactParticle, Options};

#[derive(Debug)]
pub(crate) struct Drawables {
    /// Those of instances, each with its instance's place.
    owned: Vec<(usize, Box<dyn Drawable>)>,
    marks: Marks,
    weather: Weather,
    surfaces: Surfaces,
    heights: Heights,
    looks: Looks,
    canvas: Canvas,
    meter: Meter,
}

impl Drawables {
    pub(crate) fn new(options: &Options) -> Self {
        let mut canvas = Canvas::default();
        canvas.keeps_exact = matches!(options.engine, Engine::Reference);
        Self {
            owned: Vec::new(),
            marks: Marks::default(),
            weather: Weather::new(options.seed),
            surfaces: Surfaces::default(),
            heights: Heights::default(),
            looks: Looks::default(),
            canvas,
            meter: Meter::default(),
        }
    }

    /// How many instances have.
    pub(crate) fn len(&self) -> usize {
        self.owned.len()
    }

    /// Gives a new instance those that its effect names.
    pub(crate) fn start(&mut self, at: usize, instance: &mut Instance) {
        for drawable in of_effect(instance) {
            self.owned.push((at, drawable));
            instance.drawables += 1;
        }
    }

    pub(crate) fn add(&mut self, at: usize, instance: &mut Instance, extra: Extra) {
        let drawable: Box<dyn Drawable> = match extra {
            Extra::Model => Box::<Model>::default(),
            Extra::Batch => Box::<Batch>::default(),
            Extra::Carrier => Box::<Carrier>::default(),
        };
        self.owned.push((at, drawable));
        instance.drawables += 1;
    }

    /// Removes what the effects of some instances named, and forgets every look.
    pub(crate) fn remove_authored(&mut self, instances: &mut Instances, is_removed: impl Fn(usize) -> bool) {
        for (at, _) in self.owned.extract_if(.., |(at, drawable)| drawable.is_authored() && is_removed(*at)) {
            instances[at].drawables -= 1;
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
        let stopwatch = options.stopwatch;
        let meter = &mut self.meter;
        self.marks.begin_tick();
        let context = &mut DrawContext {
            tick,
            rate: options.rate,
            world,
            instances: &scene.instances,
            canvas: &mut self.canvas,
            marks: &mut self.marks,
            notices,
            counters: &mut counters,
            looks: &mut self.looks,
            serials: &mut scene.serials,
        };

        meter.start(stopwatch, context.canvas.block_bytes);
        self.surfaces.tick(context);
        meter.charge("(ground and water)", stopwatch, context.canvas.block_bytes);
        self.weather.tick(context);
        self.heights.tick(self.weather.sources().next().is_some(), context);
        meter.charge("(weather)", stopwatch, context.canvas.block_bytes);

        let has_ended = |(at, drawable): &mut (usize, Box<dyn Drawable>)| {
            let instance = &context.instances[*at];
            meter.turn(Some(&instance.effect), stopwatch, context.canvas.block_bytes);
            instance.life == Life::Killed || !drawable.tick(instance, context)
        };
        let ended: Vec<_> = self.owned.extract_if(.., has_ended).collect();
        for (at, _) in ended {
            scene.instances[at].drawables -= 1;
        }
        meter.turn(None, stopwatch, self.canvas.block_bytes);

        counters.sources = self.published().count();
        counters.particles = self.weather.sources().map(|(source, _)| source.live()).sum();
        counters.block_bytes = std::mem::take(&mut self.canvas.block_bytes);
        counters
    }

    /// Those of instances, each with its instance's place.
    pub(crate) fn owned(&self) -> impl Iterator<Item = (usize, &dyn Drawable)> {
        self.owned.iter().map(|(at, drawable)| (*at, &**drawable))
    }

    /// The sources that belong to no instance.
    pub(crate) fn shared_sources(&self) -> impl Iterator<Item = &Source> {
        let drawings = self.surfaces.drawings().chain(self.marks.drawings());
        drawings.map(|drawing| &drawing.source).chain(self.weather.sources().map(|(source, _)| source))
    }

    /// The retained geometry that views may get.
    pub(crate) fn drawings(&self) -> impl Iterator<Item = &Retained> {
        let owned = self.owned.iter().filter_map(|(_, drawable)| drawable.drawing());
        self.surfaces.drawings().chain(self.heights.drawings()).chain(owned).chain(self.marks.drawings())
    }

    /// Each source that views may get, with its latest block.
    pub(crate) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        self.weather.sources().chain(self.drawings().map(|drawing| (&drawing.source, &drawing.block)))
    }

    /// Every drop and flake, unquantised.
    pub(crate) fn exact_weather(&self, rate: TickRate) -> impl Iterator<Item = ExactParticle> + '_ {
        self.weather.exact(rate)
    }

    /// The draws that tripwires have dropped.
    pub(crate) fn violations(&mut self) -> &mut Violations {
        &mut self.canvas.violations
    }

    /// By effect, what has been spent since the last call.
    pub(crate) fn take_accounts(&mut self) -> BTreeMap<String, Account> {
        self.meter.take_accounts()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.drawings().map(|drawing| size_of::<Retained>() + drawing.source.heap_bytes()).sum()
    }
}
