//! A stage: its parts, and the order that a tick takes them in.

mod census;
mod events;
mod reload;
mod visuals;

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Published, Snapshot};
use emberline_effects::Library;
use emberline_lane::Violation;
use emberline_proto::{Tick, TickRate, v1};

pub use self::census::FamilyCount;
use self::visuals::Visuals;
use crate::clock::Clock;
use crate::costs::{Cost, label};
use crate::drawables::{Drawables, Retained};
use crate::notices::Notices;
use crate::particles::Particles;
use crate::scene::{Director, Life, Scene};
use crate::world::World;
use crate::{Counters, EmitterDump, ExactGeometry, ExactParticle, Notice, Options, Refused, Sender, Sighting, Workers};

/// One independent simulation: a match, or a zone.
#[derive(Debug)]
pub struct Stage {
    library: Arc<Library>,
    options: Options,
    clock: Clock,
    world: World,
    scene: Scene,
    visuals: Visuals,
    notices: Notices,
    counters: Counters,
}

impl Stage {
    /// An empty stage at tick 0: calm, at dusk, with level ground at height 0.
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        Self {
            library,
            clock: Clock::new(options.rate),
            world: World::default(),
            scene: Scene::default(),
            visuals: Visuals { particles: Particles::default(), drawables: Drawables::new(&options) },
            notices: Notices::default(),
            counters: Counters::default(),
            options,
        }
    }

    fn director(&mut self) -> Director<'_> {
        let setting = (&*self.library, &self.options, self.clock);
        Director::new(&mut self.scene, setting, &self.world, &mut self.notices, &mut self.visuals)
    }

    /// Applies an event, which the next [`Stage::step`] shows. A refused one changes nothing.
    ///
    /// Closing and recording are not the simulation's business: the stage's owner acts on those events.
    pub fn apply(&mut self, sender: &Sender, event: &v1::Event) -> Result<(), Refused> {
        events::apply(self, sender, event)
    }

    /// Simulates and encodes the next tick, which shows every event applied so far.
    pub fn step(&mut self) {
        self.clock.tick = self.clock.tick.next();
        self.clock.is_stepping = true;
        self.world.settle();
        self.director().step();
        self.scene.look_over();

        let Self { options, clock, world, scene, visuals, notices, .. } = self;
        let of_particles = visuals.particles.step(clock.tick, options, world, &mut scene.instances, notices);
        let of_drawables = visuals.drawables.step(clock.tick, options, world, scene, notices);
        scene.instances.end_tick(clock.tick);

        self.counters = self.counters.totals() + of_particles + of_drawables;
        self.counters.instances = self.scene.instances.len();
        self.counters.notices = self.notices.total;
        self.clock.is_stepping = false;
    }

    /// Takes another library, for what is spawned from now on. Playing instances finish as they were.
    ///
    /// An endless one whose textures or models alone differ would never show them, so it starts its drawables again. It
    /// keeps its id, place, parameters, attachments and running scripts.
    pub fn set_library(&mut self, library: Arc<Library>) {
        let repainted = reload::repainted(&self.scene.instances, &library);
        self.library = library;
        self.visuals.particles.remove(&mut self.scene.instances, |at| repainted.contains_key(&at));
        self.visuals.drawables.remove_authored(&mut self.scene.instances, |at| repainted.contains_key(&at));
        for (at, effect) in repainted {
            self.director().redefine(at, &effect);
        }
    }

    /// Replaces [`Options::workers`], which changes nothing that the stage produces.
    pub fn set_workers(&mut self, workers: Option<Workers>) {
        self.options.workers = workers;
    }

    /// Says what the game's clock reads at the next tick. It runs on with the stage's from there.
    pub fn set_game_time(&mut self, seconds: f64) {
        self.clock.set_game_time(seconds);
    }

    /// The latest tick.
    pub fn tick(&self) -> Tick {
        self.clock.tick
    }

    /// Ticks a second.
    pub fn rate(&self) -> TickRate {
        self.options.rate
    }

    /// Who watches, if the stage sleeps out of view.
    pub fn watchers(&self) -> Option<&v1::Watchers> {
        self.scene.watchers()
    }

    /// Whether a sender has an instance of this id that has not been stopped.
    pub fn is_playing(&self, sender: &Sender, id: u64) -> bool {
        let instances = &self.scene.instances;
        instances.find(sender, id).is_some_and(|at| instances[at].life == Life::Playing)
    }

    /// What it holds, and its running totals.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// How many root emitters have been shed, and wait to return.
    pub fn emitters_shed(&self) -> usize {
        self.visuals.particles.emitters_shed()
    }

    /// The budget of memory that is in force.
    pub fn budget_bytes(&self) -> usize {
        self.visuals.particles.budget(&self.options).bytes
    }

    /// The faults that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices.fresh)
    }

    /// The draws that tripwires have dropped since the last call.
    pub fn take_violations(&mut self) -> Vec<Violation> {
        self.visuals.drawables.violations().take()
    }

    /// By effect, what it holds and has cost since the last call. What belongs to none has a name in brackets.
    pub fn take_costs(&mut self) -> BTreeMap<String, Cost> {
        let accounts = self.visuals.drawables.take_accounts();
        let mut costs = BTreeMap::<&str, Cost>::new();
        for (name, account) in &accounts {
            account.pay_into(costs.entry(name).or_default());
        }
        self.visuals.particles.pay_into(&mut costs);
        for (_, instance) in self.scene.instances.playing() {
            costs.entry(label(&instance.effect)).or_default().instances += 1;
        }
        costs.retain(|_, cost| cost.instances > 0 || cost.bytes > 0);
        costs.into_iter().map(|(name, cost)| (name.into(), cost)).collect()
    }

    /// With [`Options::counts_bits`], the bits that emitters' blocks have spent on positions, sizes and so on.
    ///
    /// The rest of those blocks is timing and bookkeeping.
    pub fn bits_by_quantity(&self) -> BTreeMap<&'static str, u64> {
        self.visuals.particles.bits_by_quantity()
    }

    /// The latest tick's sources and blocks, for serving. The reference engine has no emitter's.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let all = self.visuals.particles.published().chain(self.visuals.drawables.published());
        let mut sources: Vec<_> = all.map(|(source, block)| (source.header().id, source, block)).collect();
        sources.sort_by_key(|(id, ..)| *id);
        Snapshot {
            tick: self.clock.tick,
            game_time: self.clock.game_time(),
            ground: self.world.scenery.level.map(|level| level.height),
            openings: self.world.scenery.openings,
            environment: self.world.sky.environment(self.clock.tick, self.rate()),
            interiors: &self.world.scenery.interiors,
            cues: &self.scene.cues,
            sources: sources.into_iter().map(|(_, source, block)| Published::new(source, block.clone())).collect(),
        }
    }

    /// Every drawn particle of a stage that runs [`crate::Engine::Reference`], unquantised.
    pub fn exact(&self) -> impl Iterator<Item = ExactParticle> + '_ {
        let emitted = self.visuals.particles.exact(&self.scene.instances, self.rate());
        emitted.chain(self.visuals.drawables.exact_weather(self.rate()))
    }

    /// All retained geometry of such a stage, unquantised.
    pub fn exact_geometry(&self) -> impl Iterator<Item = ExactGeometry> + '_ {
        self.visuals.drawables.drawings().filter_map(Retained::exact)
    }

    /// The state of each root emitter, for people who look for a missing effect.
    pub fn dump_emitters(&self) -> impl Iterator<Item = EmitterDump> + '_ {
        self.visuals.particles.dump(&self.scene.instances, self.rate())
    }

    /// Counts its sources by family.
    pub fn census(&self) -> BTreeMap<String, FamilyCount> {
        census::count(&self.scene.instances, &self.visuals)
    }

    /// The newest `limit` instances of an effect, with an id, or both; and after them the last such that has ended.
    pub fn search(&self, effect: Option<&str>, id: Option<u64>, limit: usize) -> Vec<Sighting> {
        let matches = |name: &str, owner| effect.is_none_or(|effect| effect == name) && id.is_none_or(|id| id == owner);
        census::search(&self.scene.instances, &self.visuals, matches, limit)
    }

    /// The memory that its instances, particles and rows take, coder state and spare capacity included.
    pub fn heap_bytes(&self) -> usize {
        self.scene.instances.heap_bytes() + self.visuals.particles.heap_bytes() + self.visuals.drawables.heap_bytes()
    }
}
