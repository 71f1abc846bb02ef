//! All that draws a stage's instances and its world.

use emberline_effects::Effect;
use emberline_proto::v1::refusal::Reason;

use crate::Options;
use crate::checks::{Checked, refuse};
use crate::drawables::{self, Drawables};
use crate::particles::Particles;
use crate::scene::{Equipment, Extra, Instance};

#[derive(Debug)]
pub(super) struct Visuals {
    pub(super) particles: Particles,
    pub(super) drawables: Drawables,
}

impl Equipment for Visuals {
    fn prepare(&mut self, effect: &Effect, scale: f32, priority: i32, options: &Options) -> Checked {
        let unplayable = |error| refuse(Reason::Limit, format!("effect {:?} at this scale: {error}", effect.name()));
        let nodes = self.particles.prepare(effect, scale, options).or_else(unplayable)?;
        let limit = options.emitters_max;
        if self.particles.nodes() + self.drawables.len() + nodes + drawables::count(effect.file()) > limit {
            return refuse(
                Reason::Limit,
                format!("the stage would pass its limit of {limit} emitters and other drawables"),
            );
        }
        match self.particles.limit_against(priority).filter(|_| nodes > 0) {
            Some(limit) => {
                refuse(Reason::Limit, format!("the stage is at its limit of {limit}, with no effect of lower priority"))
            }
            None => Ok(()),
        }
    }

    fn equip(&mut self, at: usize, instance: &mut Instance, serials: &mut u64) {
        self.particles.start(at, instance, serials);
        self.drawables.start(at, instance);
    }

    fn add(&mut self, at: usize, instance: &mut Instance, extra: Extra) {
        self.drawables.add(at, instance, extra);
    }
}
