//! Simulates the emitters of one instance apart from any stage: to make a variant, or to catch up with one.

use emberline_proto::{Tick, TickRate};
use glam::Vec3;

use super::chunk::{Chunk, MemoryAllowance, TICK_BYTES_MAX};
use super::context::Context;
use super::emitter::{EmitterInstance, Start};
use super::prewarm;
use crate::counters::Counters;
use crate::input::Engine;
use crate::particles::compile::{Purpose, Tree};
use crate::scene::{Instance, InstanceIndex, Instances};
use crate::world::World;

/// One instance, alone in a world with a steady wind.
#[derive(Debug)]
pub(crate) struct Solo {
    instances: Instances,
    index: InstanceIndex,
    world: World,
    rate: TickRate,
    engine: Engine,
    purpose: Purpose,
}

impl Solo {
    pub(crate) fn new(instance: Instance, wind: Vec3, rate: TickRate, engine: Engine, purpose: Purpose) -> Self {
        let (instances, index) = Instances::of_one(instance);
        let mut world = World::default();
        world.wind = wind;
        Self { instances, index, world, rate, engine, purpose }
    }

    pub(crate) fn instance_mut(&mut self) -> &mut Instance {
        &mut self.instances[self.index]
    }

    /// Makes the emitter instances of one of the instance's trees.
    pub(crate) fn start(&self, tree: &Tree, start: Start) -> Vec<EmitterInstance> {
        EmitterInstance::all_of(tree, self.index, &self.instances[self.index], start)
    }

    /// Takes those emitter instances through `tick`. Returns what that added to the totals, and what they then hold.
    pub(crate) fn step(&self, tree: &Tree, emitters: &mut [EmitterInstance], tick: Tick) -> Counters {
        let mut chunk = Chunk::new(tree, emitters, &[]);
        chunk.run(&self.context(tick), MemoryAllowance::Remainder(TICK_BYTES_MAX));
        chunk.counters
    }

    /// Takes them through some ticks of a `prewarm`, which come before `tick`.
    pub(crate) fn warm(&self, tree: &Tree, emitters: &mut [EmitterInstance], tick: Tick, ticks: u64) {
        let mut allowance = TICK_BYTES_MAX;
        // These ticks must all run, to arrive at what a variant has shown.
        let span = prewarm::Span { ticks, particle_ticks_max: usize::MAX };
        prewarm::run_ticks(tree, emitters, &self.context(tick), span, &mut allowance);
    }

    fn context(&self, tick: Tick) -> Context<'_> {
        Context {
            tick,
            rate: self.rate,
            tick_seconds: self.rate.tick_seconds(),
            engine: self.engine,
            world: &self.world,
            instances: &self.instances,
            is_baking: self.purpose == Purpose::Variants,
            is_warming: false,
        }
    }
}
