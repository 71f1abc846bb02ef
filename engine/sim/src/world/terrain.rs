//! A piece of ground, as triangles that can be found by place.

use emberline_codec::Bounds;
use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Contact, SUNK_METRES_MAX};

/// A triangle steeper than this is a wall: it is drawn, but nothing lies or lands on it.
const UPWARD_MIN: f64 = 0.02;

#[derive(Debug)]
pub(crate) struct Terrain {
    pub(crate) bounds: Bounds,
    /// In the world.
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// One, or one for each point.
    pub(crate) colors: Vec<Vec3>,
    pub(crate) soft: bool,
    pub(crate) hidden: bool,
    /// The triangles that are no walls, seen from above.
    plan: RTree<GeomWithData<Rectangle<[f64; 2]>, u32>>,
}

/// Twice a triangle's area, along its upward normal.
pub(crate) fn upward([a, b, c]: [DVec3; 3]) -> DVec3 {
    let normal = (b - a).cross(c - a);
    if normal.y < 0.0 { -normal } else { normal }
}

impl Terrain {
    /// Corners lie on a grid this fine, so that the ground that a viewer draws is exactly what decals lie on.
    pub(crate) const STEPS_PER_METRE: f64 = 1024.0;

    /// There must be a point, and every index must name one.
    pub(crate) fn new(
        mut points: Vec<DVec3>,
        triangles: Vec<[u32; 3]>,
        colors: Vec<Vec3>,
        soft: bool,
        hidden: bool,
    ) -> Self {
        points.iter_mut().for_each(|point| *point = (*point * Self::STEPS_PER_METRE).round() / Self::STEPS_PER_METRE);
        let (low, high) = points.iter().fold((DVec3::MAX, DVec3::MIN), |(low, high), &p| (low.min(p), high.max(p)));
        let leaves = triangles.iter().zip(0..).filter_map(|(triangle, at)| {
            let corners = triangle.map(|index| points[index as usize]);
            let outline = AABB::from_points(&corners.map(|corner| [corner.x, corner.z]));
            (upward(corners).normalize_or_zero().y >= UPWARD_MIN).then(|| GeomWithData::new(outline.into(), at))
        });
        let plan = RTree::bulk_load(leaves.collect());
        Self { bounds: Bounds::between(low, high), points, triangles, colors, soft, hidden, plan }
    }

    pub(crate) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|index| self.points[index as usize])
    }

    /// The triangles that may lie over or under a box, in no order.
    pub(crate) fn near(&self, bounds: &Bounds) -> impl Iterator<Item = u32> {
        let [low, high] = [bounds.low(), bounds.high()].map(|corner| [corner.x, corner.z]);
        self.plan.locate_in_envelope_intersecting(AABB::from_corners(low, high)).map(|leaf| leaf.data)
    }

    /// Each surface over or under a point: its height, and its upward normal at any length.
    pub(crate) fn surfaces(&self, x: f64, z: f64) -> impl Iterator<Item = (f64, DVec3)> {
        self.plan.locate_in_envelope_intersecting(AABB::from_point([x, z])).filter_map(move |leaf| {
            let corners @ [a, b, c] = self.corners(leaf.data);
            let side = |p: DVec3, q: DVec3| (p.x - x) * (q.z - z) - (q.x - x) * (p.z - z);
            let sides = [side(a, b), side(b, c), side(c, a)];
            let inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
            inside
                .then(|| upward(corners))
                .map(|normal| (a.y - (normal.x * (x - a.x) + normal.z * (z - a.z)) / normal.y, normal))
        })
    }

    /// The highest surface that a step from `from` to `to` ends under.
    pub(crate) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        if to.y >= self.bounds.high().y {
            return None;
        }
        let above = self.surfaces(to.x, to.z).filter(|&(height, _)| to.y < height);
        let contacts = above.map(|(height, normal)| Contact { point: to.with_y(height), normal: normal.normalize() });
        let met = contacts.filter(|contact| (from - contact.point).dot(contact.normal) >= -SUNK_METRES_MAX);
        met.max_by(|a, b| a.point.y.total_cmp(&b.point.y))
    }
}
