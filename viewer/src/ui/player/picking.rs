//! Finds the effect under the pointer.

use emberline_codec::{Bounds, DecalClipper, Moment, Receivers, Replica, Source};
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, Vec2, Vec3};

use crate::render::ModelHit;
use crate::scene::Camera;
use crate::scene::sources::{has_place_in_world, is_data_only, is_in_sky, is_scenery};

/// A particle's radius counts as at least this many radians, so that a spark can be hit.
const ANGLE_MIN: f64 = 0.008;
/// A particle that is fainter than this is seen through.
const OPACITY_MIN: f32 = 0.04;
/// A box is grown by this many metres, so that a flat decal's has some thickness.
const BOX_MARGIN_METRES: f64 = 0.01;

/// What a click hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    /// The name of the look that was hit, which is made of an effect's and a drawable's.
    pub name: String,
    /// The kind of drawable that was hit.
    pub family: String,
    /// The game's id for what the drawable belongs to, or 0 for none.
    pub owner: u64,
    /// The point in the world that was hit.
    pub position: DVec3,
    /// The distance of that point from the camera, in metres.
    pub distance: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub(super) origin: DVec3,
    /// Its direction, of length 1.
    pub(super) direction: DVec3,
}

/// A source that a ray meets, and how far along the ray.
struct Hit<'a> {
    source: &'a Source,
    distance: f64,
}

impl Ray {
    /// The ray from a camera through a pixel of a picture of this size.
    pub(super) fn through(camera: &Camera, pixel: [f32; 2], size: [u32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side.max(1) as f32));
        let slope = (2.0 * Vec2::from(pixel) - size) / size.y * camera.vertical_slope();
        // Pixels count downwards, and the camera's Y goes up.
        let direction = camera.rotation * Vec3::new(slope.x, -slope.y, -1.0).normalize();
        Self { origin: camera.position, direction: direction.as_dvec3() }
    }

    /// The nearest particle on the ray.
    pub(super) fn pick_particle(&self, replica: &Replica, moment: Moment) -> Option<Pick> {
        let effects = replica.sources().filter(|source| has_place_in_world(source));
        self.nearest(
            effects.filter_map(|source| Some(Hit { source, distance: self.distance_to_particles(source, moment)? })),
        )
    }

    /// The nearest ribbon, beam, decal or batch whose box the ray meets. Scenery is never picked.
    pub(super) fn pick_geometry(&self, replica: &Replica) -> Option<Pick> {
        let receivers = Receivers::of(replica);
        let mut clipper = DecalClipper::default();
        let hits = replica.sources().filter(|source| is_pickable_geometry(source)).filter_map(|source| {
            let bounds = drawn_bounds(source, &mut clipper, &receivers)?.grown(BOX_MARGIN_METRES);
            Some(Hit { source, distance: self.distance_to_box(bounds)? })
        });
        self.nearest(hits)
    }

    /// The pick of a model that the renderer found on the ray.
    pub(super) fn pick_of_model(&self, hit: ModelHit) -> Pick {
        Pick {
            name: format!("{}/{}", hit.url, hit.node),
            family: "model".into(),
            owner: hit.owner,
            position: hit.point,
            distance: hit.point.distance(self.origin),
        }
    }

    /// The distance along the ray to the nearest of a source's particles that it passes through.
    fn distance_to_particles(&self, source: &Source, moment: Moment) -> Option<f64> {
        let placement = source.placement(moment.ticks);
        let distances = source.live_slots().filter_map(|slot| {
            let sample =
                source.sample(slot, moment).filter(|sample| sample.color.w * placement.opacity >= OPACITY_MIN)?;
            let offset = source.placement_of(slot, placement).world(sample.position) - self.origin;
            // A particle counts as a ball, and this is the ray's nearest point to it.
            let along = offset.dot(self.direction);
            let radius = f64::from(sample.scale.x).max(along * ANGLE_MIN);
            (along > 0.0 && offset.distance(self.direction * along) <= radius).then_some(along)
        });
        distances.reduce(f64::min)
    }

    /// The distance along the ray to where it enters a box. `None` if it misses, or starts within the box.
    fn distance_to_box(&self, bounds: Bounds) -> Option<f64> {
        // The ray is inside the box from the last pair of planes that it enters to the first that it leaves.
        let to_low = (bounds.low() - self.origin) / self.direction;
        let to_high = (bounds.high() - self.origin) / self.direction;
        let enters = to_low.min(to_high).max_element();
        let leaves = to_low.max(to_high).min_element();
        (enters > 0.0 && enters <= leaves).then_some(enters)
    }

    fn nearest<'a>(&self, hits: impl Iterator<Item = Hit<'a>>) -> Option<Pick> {
        let Hit { source, distance } = hits.min_by(|first, second| first.distance.total_cmp(&second.distance))?;
        Some(Pick {
            name: source.look().name.clone(),
            family: source.look().family.clone(),
            owner: source.header().owner,
            position: self.origin + self.direction * distance,
            distance,
        })
    }
}

/// The box about what a source of rows draws. A decal's own box is mostly air, so that of its triangles is taken.
fn drawn_bounds(source: &Source, clipper: &mut DecalClipper, receivers: &Receivers<'_>) -> Option<Bounds> {
    let Some(decal) = source.decal(&source.placement(0.0)) else { return source.bounds() };
    let corners = clipper.lay(&decal, source.header().audience.layer, receivers).ok()?;
    let positions = corners.iter().map(|corner| corner.position);
    Some(Bounds::between(positions.clone().reduce(DVec3::min)?, positions.reduce(DVec3::max)?))
}

/// Whether a source is picked by its box. A model is not: the renderer tests its triangles.
fn is_pickable_geometry(source: &Source) -> bool {
    let is_geometry = source.look().form().is_some_and(|form| form != Form::Model);
    is_geometry && !is_data_only(source) && !is_in_sky(source) && !is_scenery(source)
}
