//! Collisions with terrain and colliders. They are in the world's `f64`, one particle at a time.

use glam::{DVec3, Vec3};

use super::forces::rested;
use super::{Body, Forces, Stepped};
use crate::math::{Real, V3};
use crate::world::Scenery;

/// A particle that only creeps comes to rest on a surface that is at least this level.
const RESTING_UPWARD_MIN: f32 = 0.8;
/// One that is this near to the surface was on it.
const RESTING_METRES: f64 = 0.0005;

/// What particles may hit beside the level ground.
pub(crate) trait Obstacles<R: Real> {
    /// The step from `before`, with what it meets.
    fn deflect(&self, forces: &Forces, before: Body<R>, stepped: Stepped<R>) -> Stepped<R>;
}

/// Nothing to hit.
impl<R: Real> Obstacles<R> for () {
    #[inline(always)]
    fn deflect(&self, _: &Forces, _: Body<R>, stepped: Stepped<R>) -> Stepped<R> {
        stepped
    }
}

/// Where a pool's frame is in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Site {
    pub(crate) origin: DVec3,
    /// Metres in a unit.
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

/// The world around one pool.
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
    /// The same rule as at the level ground, along the surface's normal.
    #[inline(never)]
    fn bounce(&self, forces: &Forces, before: Body<f32>, stepped: Stepped<f32>) -> Option<Stepped<f32>> {
        let [from, to] = [before, stepped.body].map(|body| self.site.world(body.position.into()));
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
            let velocity = along + normal * if hit { -outward * collision.bounce } else { outward.max(0.0) };
            Body {
                position: self.site.local(contact.point).into(),
                velocity: Vec3::from(velocity.to_array().map(rested)).into(),
            }
        };
        Some(Stepped { body, dead: stepped.dead || collision.die, hit: stepped.hit || hit })
    }
}
