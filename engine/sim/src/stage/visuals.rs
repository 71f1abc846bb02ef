//! All that draws a stage's instances and its world.

use bytes::Bytes;
use emberline_codec::{Moment, Source, SourceId};
use emberline_effects::Effect;
use emberline_proto::Tick;
use emberline_proto::v1::refusal::Reason;

use crate::accounting::Notices;
use crate::cache::{Plays, VariantCache};
use crate::counters::Counters;
use crate::drawables::{self, Drawables};
use crate::input::{Checked, Options, refuse};
use crate::particles::Particles;
use crate::scene::{DrawableFactory, Instance, InstanceIndex, Scene, Sleep, Surroundings};
use crate::sight::ShownSource;
use crate::world::{Clock, World};

/// A stage's plays, its live emitters and its other drawables, which the scene sees as one factory.
#[derive(Debug)]
pub(super) struct Visuals {
    pub(super) plays: Plays,
    pub(super) particles: Particles,
    pub(super) drawables: Drawables,
}

impl Visuals {
    pub(super) fn new(options: &Options, cache: VariantCache) -> Self {
        Self { plays: Plays::new(cache), particles: Particles::default(), drawables: Drawables::new(options) }
    }

    /// Runs one tick. Returns what it added to the totals, and what is held afterwards.
    pub(super) fn step(
        &mut self,
        tick: Tick,
        options: &Options,
        world: &World,
        scene: &mut Scene,
        notices: &mut Notices,
    ) -> Counters {
        self.drawables.touch_disturbed(world, &mut scene.instances);
        for index in scene.instances.touched() {
            self.wake(index, Tick(tick.0 - 1), scene);
        }

        // Plays come first, since one that cannot go on hands its emitters over for this very tick.
        self.plays.step(tick, options, world, scene, &mut self.particles, notices);
        let mut of_particles = self.particles.step(tick, options, world, &mut scene.instances);
        let is_review_due = self.particles.is_review_due(self.plays.load(), options, tick);
        if is_review_due {
            let shed =
                self.particles.review_budget(self.plays.loads(), options, tick, scene, notices, &mut of_particles);
            self.plays.shed(shed, tick, options, scene, &mut self.particles);
        }
        let of_drawables = self.drawables.step(tick, options, world, scene, notices);

        if Sleep::is_bedtime(tick) {
            self.particles.forget_specialised();
            self.drawables.forget_specialised();
        }
        // A review has woken emitters that no snapshot has listed yet.
        if Sleep::is_bedtime(tick) && !is_review_due {
            self.plays.lull(tick, &scene.instances, &mut scene.sleep);
            self.particles.lull(tick, &scene.instances, &mut scene.sleep);
            self.drawables.lull(tick, &scene.instances, &mut scene.sleep);
        }
        self.plays.take_counters() + of_particles + of_drawables
    }

    /// Wakes all that an instance has, as it is after the tick `through`.
    pub(super) fn wake(&mut self, index: InstanceIndex, through: Tick, scene: &mut Scene) {
        self.plays.wake(index, through, &mut scene.sleep);
        self.particles.wake(index, &scene.instances[index], through, &mut scene.sleep);
        self.drawables.wake(index, through, &mut scene.sleep);
    }

    /// Returns each source that is awake and that views may get, with its latest block.
    pub(super) fn published(&self) -> impl Iterator<Item = (&Source, &Option<Bytes>)> {
        self.plays.published().chain(self.particles.published()).chain(self.drawables.published())
    }

    /// Returns each source that views may get after the clock's tick, awake or not.
    pub(super) fn shown_sources(&self, clock: Clock, sleep: &Sleep) -> Vec<ShownSource<'_>> {
        let awake = self.published().map(|(source, _)| (source, clock.tick));
        let asleep = sleep.summaries.keys().filter_map(|&id| self.find_sleeping(id, sleep));
        let shown = |(source, since): (_, Tick)| {
            let now = Moment { ticks: (clock.tick.0 - since.0) as f32, rate: clock.rate };
            ShownSource { source, now }
        };
        awake.chain(asleep).map(shown).collect()
    }

    /// Finds a source that is asleep, and the tick at which it fell asleep.
    pub(super) fn find_sleeping(&self, id: SourceId, sleep: &Sleep) -> Option<(&Source, Tick)> {
        let index = sleep.instance_of(id);
        let of_others =
            || self.particles.find_sleeping(index?, id).or_else(|| self.drawables.find_sleeping(index?, id));
        self.plays.find_sleeping(index, id).or_else(of_others)
    }
}

impl DrawableFactory for Visuals {
    fn prepare(&mut self, effect: &Effect, scale: f32, priority: i32, options: &Options) -> Checked {
        let node_count = match self.particles.prepare(effect, scale, options) {
            Ok(node_count) => node_count,
            Err(error) => return refuse(Reason::Limit, format!("effect {:?} at this scale: {error}", effect.name())),
        };

        let held = self.plays.node_count() + self.particles.node_count() + self.drawables.owned_count();
        let wanted = node_count + drawables::authored_count(effect.file());
        let limit = options.emitters_max;
        if held + wanted > limit {
            let message = format!("the stage would pass its limit of {limit} emitters and other drawables");
            return refuse(Reason::Limit, message);
        }

        // Emitters that would be shed at once are refused, so that the game hears of it.
        if node_count > 0
            && let Some(limit) = self.particles.limit_against(priority)
        {
            let message = format!("the stage is at its limit of {limit}, with no effect of lower priority");
            return refuse(Reason::Limit, message);
        }
        Ok(())
    }

    fn add_authored(&mut self, index: InstanceIndex, instance: &mut Instance, around: &mut Surroundings<'_>) {
        // Each emitter has its serial whether it is played or live, so the drawing order is the same either way.
        let roots = &instance.effect.file().emitters;
        let emitter_count = roots.iter().map(|root| root.copies.len().max(1)).sum();
        let first_serial = around.serials.take_for_sources(instance.layer, emitter_count);
        self.plays.start(index, instance, first_serial, around);
        self.particles.start(index, instance, first_serial, around.options);
        self.drawables.add_authored(index, instance);
    }

    fn add_model(&mut self, index: InstanceIndex, instance: &mut Instance) {
        self.drawables.add(index, instance, drawables::Model::default());
    }
}
