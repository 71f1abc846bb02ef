//! Finds the effect under the pointer.

use emberline_codec::{Bounds, Moment, Replica, Source};
use emberline_proto::v1::{material::Surface, vertices::Form};
use glam::{DVec3, Vec2};

use crate::Camera;

/// A particle counts as at least this large, in radians, so that a spark can be hit.
const ANGLE_MIN: f64 = 0.008;
/// A fainter one is seen through.
const OPACITY_MIN: f32 = 0.04;

/// What a click hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    /// The name of its look: an effect's and the drawable's.
    pub name: String,
    /// What kind of drawable it is.
    pub family: String,
    /// The game's id for what it belongs to; 0 for none.
    pub owner: u64,
    /// Where it was hit.
    pub position: DVec3,
    /// From the camera, in metres.
    pub distance: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ray {
    pub(crate) origin: DVec3,
    /// Of length 1.
    pub(crate) direction: DVec3,
}

impl Ray {
    /// Through a pixel of a picture of this size.
    pub(crate) fn through(camera: &Camera, at: [f32; 2], size: [u32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side.max(1) as f32));
        let slope = (2.0 * Vec2::from(at) - size) / size.y * (camera.fov_y / 2.0).tan();
        let direction = camera.rotation * glam::Vec3::new(slope.x, -slope.y, -1.0).normalize();
        Self { origin: camera.position, direction: direction.as_dvec3() }
    }

    /// How far along it the nearest particle is that it passes through.
    fn meets_particles(&self, source: &Source, moment: Moment) -> Option<f64> {
        let placement = source.placement(moment.ticks);
        let samples = source.live_slots().filter_map(|slot| source.sample(slot, moment));
        let hits = samples.filter(|sample| sample.color.w * placement.opacity >= OPACITY_MIN).filter_map(|sample| {
            let offset = placement.world(sample.position) - self.origin;
            let along = offset.dot(self.direction);
            let radius = f64::from(sample.scale.x).max(along * ANGLE_MIN);
            (along > 0.0 && offset.distance(self.direction * along) <= radius).then_some(along)
        });
        hits.reduce(f64::min)
    }

    /// How far along it a box begins that it is not within.
    fn meets_box(&self, bounds: Bounds) -> Option<f64> {
        let [low, high] = [bounds.low(), bounds.high()].map(|corner| (corner - self.origin) / self.direction);
        let (enters, leaves) = (low.min(high).max_element(), low.max(high).min_element());
        (enters > 0.0 && enters <= leaves).then_some(enters)
    }

    pub(crate) fn hit(&self, source: &Source, distance: f64) -> Pick {
        let (name, family, owner) = (source.look().name.clone(), source.look().family.clone(), source.header().owner);
        Pick { name, family, owner, position: self.origin + self.direction * distance, distance }
    }

    /// The nearest particle on it.
    pub(crate) fn pick_particle(&self, replica: &Replica, moment: Moment) -> Option<Pick> {
        let emitters = replica
            .sources()
            .filter(|source| source.look().precipitation.is_none() && source.header().audience.sky.is_none());
        self.nearest(emitters.filter_map(|source| Some((source, self.meets_particles(source, moment)?))))
    }

    /// The nearest ribbon, beam, decal or batch whose box it meets. Scenery is never picked.
    pub(crate) fn pick_geometry(&self, replica: &Replica) -> Option<Pick> {
        let effects = replica.sources().filter(|source| {
            let drawn =
                source.look().form().is_some_and(|form| !matches!(form, Form::Heights | Form::Model | Form::Carrier));
            drawn
                && source.header().audience.sky.is_none()
                && source.look().material().surface() == Surface::Unspecified
        });
        self.nearest(effects.filter_map(|source| Some((source, self.meets_box(source.bounds()?.grown(0.01))?))))
    }

    fn nearest<'a>(&self, hits: impl Iterator<Item = (&'a Source, f64)>) -> Option<Pick> {
        hits.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(source, distance)| self.hit(source, distance))
    }
}
