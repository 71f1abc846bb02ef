//! All that draws a stage's instances and its world.

use emberline_effects::Effect;
use emberline_proto::v1::refusal::Reason;

use crate::drawables::{self, Drawables};
use crate::input::{Checked, Options, refuse};
use crate::particles::Particles;
use crate::scene::{DrawableFactory, Instance, InstanceIndex, Serials};

/// A stage's emitters and its other drawables, which the scene sees as one factory.
#[derive(Debug)]
pub(super) struct Visuals {
    pub(super) particles: Particles,
    pub(super) drawables: Drawables,
}

impl Visuals {
    pub(super) fn new(options: &Options) -> Self {
        Self { particles: Particles::default(), drawables: Drawables::new(options) }
    }
}

impl DrawableFactory for Visuals {
    fn prepare(&mut self, effect: &Effect, scale: f32, priority: i32, options: &Options) -> Checked {
        let node_count = match self.particles.prepare(effect, scale, options) {
            Ok(node_count) => node_count,
            Err(error) => return refuse(Reason::Limit, format!("effect {:?} at this scale: {error}", effect.name())),
        };

        let held = self.particles.node_count() + self.drawables.owned_count();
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

    fn add_authored(&mut self, index: InstanceIndex, instance: &mut Instance, serials: &mut Serials) {
        self.particles.start(index, instance, serials);
        self.drawables.add_authored(index, instance);
    }

    fn add_model(&mut self, index: InstanceIndex, instance: &mut Instance) {
        self.drawables.add(index, instance, drawables::Model::default());
    }
}
