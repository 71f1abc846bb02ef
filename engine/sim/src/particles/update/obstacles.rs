//! Collisions with terrain, solid models and colliders. They are in the world's `f64`, one particle at a time.

use std::cell::Cell;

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

/// Where a particle has hit something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub(crate) point: DVec3,
    /// The unit vector out of the surface.
    pub(crate) normal: Vec3,
    /// The particle's speed before the step, in metres a second.
    pub(crate) speed: f32,
    /// The index in the scenery of what it has hit; `None` for the level ground.
    pub(crate) feature: Option<usize>,
}

/// The world around one buffer.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub(crate) scenery: &'a Scenery,
    pub(crate) site: Site,
    /// For particles that report their hits, what the latest step has hit. A follower's own step comes after those of its
    /// ancestors, and so has the last word.
    pub(crate) impact: Option<&'a Cell<Option<Impact>>>,
}

impl Obstacles<f32> for Surroundings<'_> {
    #[inline(always)]
    fn deflect(&self, forces: &Forces, before: Body<f32>, stepped: Stepped<f32>) -> Stepped<f32> {
        if let Some(impact) = self.impact {
            // The level ground has been met already.
            let point = self.site.world(stepped.body.position.into());
            let on_ground = Impact { point, normal: Vec3::Y, speed: self.speed_of(before), feature: None };
            impact.set((stepped.hit || stepped.dead).then_some(on_ground));
        }
        if self.scenery.has_solids() { self.bounce(forces, before, stepped).unwrap_or(stepped) } else { stepped }
    }
}

impl<'a> Surroundings<'a> {
    /// Makes the surroundings of particles that report no hits.
    #[inline(always)]
    pub(crate) fn new(scenery: &'a Scenery, site: Site) -> Self {
        Self { scenery, site, impact: None }
    }

    fn speed_of(&self, body: Body<f32>) -> f32 {
        Vec3::from(body.velocity).length() * self.site.scale
    }

    /// Applies the same rule as at the level ground, along the surface's normal. Returns `None` if the step meets
    /// nothing.
    #[inline(never)]
    fn bounce(&self, forces: &Forces, before: Body<f32>, stepped: Stepped<f32>) -> Option<Stepped<f32>> {
        let from = self.site.world(before.position.into());
        let to = self.site.world(stepped.body.position.into());
        let collision = forces.collision?;
        let (contact, feature) = self.scenery.contact(from, to)?;
        let normal = contact.normal.as_vec3();
        let velocity = Vec3::from(stepped.body.velocity);
        let outward = velocity.dot(normal);
        let hit = outward < -forces.hit_speed;
        if let Some(impact) = self.impact.filter(|_| hit || collision.die) {
            // The contact's own point is where the step would slide on to.
            let outside = -contact.depth_of(from);
            let share = outside.max(0.0) / (from - to).dot(contact.normal).max(f64::MIN_POSITIVE);
            let point = from + (to - from) * share.min(1.0);
            impact.set(Some(Impact { point, normal, speed: self.speed_of(before), feature }));
        }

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
