//! A stage: its parts, and the order that a tick takes them in.

mod census;
mod events;
mod hits;
mod reload;
mod solid_models;
mod visuals;

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{SleepingSources, Snapshot, Source, SourceId, SourceSnapshot, Summary};
use emberline_effects::Library;
use emberline_lane::Violation;
use emberline_proto::{Tick, TickRate, v1};

pub use self::census::FamilyCount;
use self::solid_models::SolidModels;
use self::visuals::Visuals;
use crate::accounting::{Cost, Notice, Notices, cost_label};
use crate::cache::VariantCache;
use crate::counters::Counters;
use crate::drawables::ExactGeometry;
use crate::feedback::Feedback;
use crate::input::{Options, Sender, Workers};
use crate::particles::{EmitterDump, ExactParticle};
use crate::scene::{FoundInstance, Life, Scene, SceneEditor};
use crate::sight::Sight;
use crate::world::{Clock, World};

/// One independent simulation: a match, or a zone.
#[derive(Debug)]
pub struct Stage {
    library: Arc<Library>,
    options: Options,
    clock: Clock,
    world: World,
    scene: Scene,
    solid_models: SolidModels,
    visuals: Visuals,
    sight: Sight,
    /// What the latest tick has to tell game servers.
    feedback: Feedback,
    notices: Notices,
    counters: Counters,
}

impl Stage {
    /// Makes an empty stage at tick 0: calm, at dusk, with level ground at height 0.
    pub fn new(library: Arc<Library>, options: Options) -> Self {
        Self::with_cache(library, options, VariantCache::default())
    }

    /// Makes an empty stage that shares its variants with the other users of `cache`.
    pub fn with_cache(library: Arc<Library>, options: Options, cache: VariantCache) -> Self {
        Self {
            library,
            clock: Clock::new(options.rate),
            world: World::default(),
            scene: Scene::default(),
            solid_models: SolidModels::default(),
            visuals: Visuals::new(&options, cache),
            sight: Sight::default(),
            feedback: Feedback::default(),
            notices: Notices::default(),
            counters: Counters::default(),
            options,
        }
    }

    /// Borrows the scene with all that changing it needs.
    fn editor(&mut self) -> SceneEditor<'_> {
        let Self { scene, library, options, clock, world, notices, visuals, .. } = self;
        SceneEditor::new(scene, library, options, *clock, world, notices, visuals)
    }

    /// Simulates and encodes the next tick, which shows every event applied so far.
    pub fn step(&mut self) {
        self.clock.begin_tick();
        self.solid_models.follow(&self.scene.instances, &mut self.world);
        self.world.begin_tick();
        self.scene.ring_alarms(self.clock.tick);
        self.scene.begin_cues();
        self.editor().step();
        self.scene.update_in_view();

        self.feedback = Feedback::default();
        let Self { options, clock, world, scene, visuals, sight, feedback, notices, .. } = self;
        let mut of_tick = visuals.step(clock.tick, options, world, scene, notices);
        hits::tell(visuals.particles.take_hits(), &scene.instances, &world.scenery, feedback);
        let shown = || visuals.shown_sources(*clock, &scene.sleep);
        of_tick.sight_lines = sight.step(clock.tick, options, &scene.instances, shown, feedback) as u64;
        // Only now is it known which instances have nothing left to draw.
        scene.instances.end_tick(clock.tick, feedback);
        scene.sleep.end_tick();

        self.counters = self.counters.totals() + of_tick;
        self.counters.instances = self.scene.instances.len();
        self.counters.notices = self.notices.total();
        self.clock.end_tick();
    }

    /// Takes another library, for what is spawned from now on. Playing instances finish as they were.
    ///
    /// An endless one whose textures or models alone differ would never show them, so it starts its drawables again. It
    /// keeps its id, place, parameters, attachments and running scripts.
    pub fn set_library(&mut self, library: Arc<Library>) {
        let restarted = reload::instances_to_restart(&self.scene.instances, &library);
        self.visuals.plays.reload_preloads(&self.library, &library, &mut self.scene.sleep);
        self.library = library;
        for &index in restarted.keys() {
            self.visuals.wake(index, self.clock.tick, &mut self.scene);
        }
        let is_restarted = |index| restarted.contains_key(&index);
        self.visuals.plays.remove(&mut self.scene.instances, is_restarted);
        self.visuals.particles.remove(&mut self.scene.instances, is_restarted);
        self.visuals.drawables.remove_authored(&mut self.scene.instances, is_restarted);
        for (index, effect) in restarted {
            self.editor().replace_effect(index, &effect);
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

    /// Returns the latest tick that has run.
    pub fn tick(&self) -> Tick {
        self.clock.tick
    }

    /// Returns how many ticks the stage runs in a second.
    pub fn rate(&self) -> TickRate {
        self.options.rate
    }

    /// Returns who watches, if the stage sleeps out of view.
    pub fn watchers(&self) -> Option<&v1::Watchers> {
        self.scene.watchers()
    }

    /// Whether a sender has an instance of this id that has not been stopped.
    pub fn is_playing(&self, sender: &Sender, id: u64) -> bool {
        let instances = &self.scene.instances;
        instances.find(sender, id).is_some_and(|index| instances[index].life == Life::Playing)
    }

    /// Takes what the latest tick has to tell game servers. What is not taken before the next is lost.
    pub fn take_feedback(&mut self) -> Feedback {
        std::mem::take(&mut self.feedback)
    }

    /// Returns what the stage holds, and its running totals.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Returns how many root emitters have been shed, and wait to return.
    pub fn emitters_shed(&self) -> usize {
        self.visuals.particles.emitters_shed()
    }

    /// Returns the budget of memory for particles that is in force.
    pub fn budget_bytes(&self) -> usize {
        self.visuals.particles.budget(&self.options).bytes
    }

    /// Returns the faults that have first occurred since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.notices.take_unread()
    }

    /// Returns the draws that tripwires have dropped since the last call.
    pub fn take_violations(&mut self) -> Vec<Violation> {
        self.visuals.drawables.violations().take()
    }

    /// Returns what each effect holds, and has cost since the last call. What belongs to none has a name in brackets.
    pub fn take_costs(&mut self) -> BTreeMap<String, Cost> {
        let accounts = self.visuals.drawables.take_accounts();
        let mut costs = BTreeMap::<&str, Cost>::new();
        for (name, account) in &accounts {
            account.drain_into(costs.entry(name).or_default());
        }
        self.visuals.particles.drain_costs_into(&mut costs);
        self.visuals.plays.add_costs(&mut costs);
        for (_, instance) in self.scene.instances.live() {
            costs.entry(cost_label(&instance.effect)).or_default().instances += 1;
        }
        costs.retain(|_, cost| cost.instances > 0 || cost.bytes > 0);
        costs.into_iter().map(|(name, cost)| (name.into(), cost)).collect()
    }

    /// Starts counting what effects cost afresh, as [`Stage::take_costs`] does, but visits no instance.
    pub fn forget_costs(&mut self) {
        self.visuals.drawables.take_accounts();
        self.visuals.particles.drain_costs_into(&mut BTreeMap::new());
    }

    /// With [`Options::counts_bits`], returns the bits that emitters' blocks have spent on positions, sizes and so on.
    ///
    /// The rest of those blocks is timing and bookkeeping.
    pub fn bits_by_quantity(&self) -> BTreeMap<&'static str, u64> {
        self.visuals.particles.bits_by_quantity()
    }

    /// Returns the latest tick's sources and blocks, for serving. The reference engine has no emitter's.
    pub fn snapshot(&self) -> Snapshot<'_> {
        let published = self.visuals.published();
        // Each id is copied out, so that sorting does not follow a pointer for every comparison.
        let mut by_id: Vec<_> = published.map(|(source, block)| (source.header().id, source, block)).collect();
        by_id.sort_by_key(|(id, ..)| *id);
        let scenery = &self.world.scenery;
        Snapshot {
            tick: self.clock.tick,
            game_time: self.clock.game_time(),
            ground: scenery.level_ground.map(|ground| ground.height),
            openings: scenery.openings,
            environment: self.world.sky.environment(self.clock.tick, self.rate()),
            interiors: &scenery.interiors,
            cues: &self.scene.cues,
            asleep: Some(self),
            sources: by_id.into_iter().map(|(_, source, block)| SourceSnapshot::new(source, block.clone())).collect(),
        }
    }

    /// Returns every drawn particle of a stage that runs [`crate::Engine::Reference`], unquantised.
    pub fn exact(&self) -> impl Iterator<Item = ExactParticle> + '_ {
        let emitted = self.visuals.particles.exact(&self.scene.instances, self.rate());
        emitted.chain(self.visuals.drawables.exact_weather(self.rate()))
    }

    /// Returns all retained geometry of a stage that runs [`crate::Engine::Reference`], unquantised.
    pub fn exact_geometry(&self) -> impl Iterator<Item = ExactGeometry> + '_ {
        self.visuals.drawables.exact_geometry()
    }

    /// Returns the state of each root emitter, for people who look for a missing effect.
    pub fn dump_emitters(&self) -> impl Iterator<Item = EmitterDump> + '_ {
        let cached = self.visuals.plays.dump(&self.scene.instances, self.tick(), self.rate());
        self.visuals.particles.dump(&self.scene.instances, self.rate()).chain(cached)
    }

    /// Counts the stage's sources by family.
    pub fn census(&self) -> BTreeMap<String, FamilyCount> {
        census::count_families(&self.scene.instances, &self.visuals)
    }

    /// Finds the newest `limit` instances of an effect, with an id, or both; and after them the last such that has
    /// ended.
    pub fn search(&self, effect: Option<&str>, id: Option<u64>, limit: usize) -> Vec<FoundInstance> {
        let matches = |name: &str, owner| effect.is_none_or(|effect| effect == name) && id.is_none_or(|id| id == owner);
        census::search(&self.scene.instances, &self.visuals, matches, limit)
    }

    /// Returns the memory that instances, particles and rows take, coder state and spare capacity included.
    pub fn heap_bytes(&self) -> usize {
        let Visuals { plays, particles, drawables } = &self.visuals;
        self.scene.instances.heap_bytes() + plays.heap_bytes() + particles.heap_bytes() + drawables.heap_bytes()
    }
}

impl SleepingSources for Stage {
    fn summaries(&self) -> &BTreeMap<SourceId, Summary> {
        &self.scene.sleep.summaries
    }

    fn woken(&self) -> &[SourceId] {
        &self.scene.sleep.woken
    }

    fn find(&self, id: SourceId) -> Option<(&Source, Tick)> {
        self.visuals.find_sleeping(id, &self.scene.sleep)
    }
}
