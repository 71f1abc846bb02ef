//! Collisions with terrain, solid models and colliders. They are in the world's `f64`, one particle at a time.

use glam::{DVec3, Vec3};

use super::forces::rested;
use super::{Body, Forces, Obstacles, Stepped};
use crate::math::V3;
use crate::world::Scenery;

/// A particle that only creeps comes to rest on a surface whose unit normal has at least this much Y.
const RESTING_UPWARD_MIN: f32 = 0.8;
/// A particle that is this near to the surface was on it.
const RESTING_METRES: f64 = 0.0005;

/// Where a buffer's space is in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Site {
    pub(crate) origin: DVec3,
    /// The metres in one of the buffer's units.
    pub(crate) scale: f32,
}

impl Site {
    pub(crate) fn world(&self, local: Vec3) -> DVec3 {
        self.origin + local.as_dvec3() * f64::from(self.scale)
    }

    pub(crate) fn local(&self, world: DVec3) -> Vec3 {
        ((world - self.origin) / f64::from(self.scale)).as_vec3()
    }
}

/// The world around one buffer.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) scenery: &'a Scenery,
    pub(crate) site: Site,
}

impl Obstacles<f32> for Surroundings<'_> {
    #[inline(always)]
    fn deflect(&self, forces: &Forces, before: Body<f32>, stepped: Stepped<f32>) -> Stepped<f32> {
        if self.scenery.has_solids() { self.bounce(forces, before, stepped).unwrap_or(stepped) } else { stepped }
    }
}

impl Surroundings<'_> {
    /// Applies the same rule as at the level ground, along the surface's normal. Returns `None` if the step meets
    /// nothing.
    #[inline(never)]
    fn bounce(&self, forces: &Forces, before: Body<f32>, stepped: Stepped<f32>) -> Option<Stepped<f32>> {
        let from = self.site.world(before.position.into());
        let to = self.site.world(stepped.body.position.into());
        let collision = forces.collision?;
        let contact = self.scenery.contact(from, to)?;
        let normal = contact.normal.as_vec3();
        let velocity = Vec3::from(stepped.body.velocity);
        let outward = velocity.dot(normal);
        let hit = outward < -forces.hit_speed;
        let along = (velocity - normal * outward) * collision.slide;
        let lay_there = (from - contact.point).dot(contact.normal).abs() < RESTING_METRES;
        let creeps = !hit && collision.slide < 1.0 && along.length() < forces.hit_speed / 2.0;
        let body = if creeps && lay_there && normal.y >= RESTING_UPWARD_MIN {
            Body { position: before.position, velocity: V3::default() }
        } else {
            let rebound = if hit { -outward * collision.bounce } else { outward.max(0.0) };
            let velocity = along + normal * rebound;
            // Sliding along one wall can pass through the next, so in a corner the particle waits for a tick.
            let slid = self.site.local(contact.point);
            let is_cornered = self.scenery.has_wall_between(from, self.site.world(slid));
            Body {
                position: if is_cornered { before.position } else { slid.into() },
                velocity: Vec3::from(velocity.to_array().map(rested)).into(),
            }
        };
        Some(Stepped { body, dead: stepped.dead || collision.die, hit: stepped.hit || hit })
    }
}
