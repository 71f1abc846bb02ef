//! A piece of ground, as triangles that can be found by place.

use emberline_codec::{Bounds, is_floor, upward_normal};
use glam::{DVec3, Vec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::contact::{Contact, SUNK_METRES_MAX};

/// The rectangle about a triangle as seen from above, with the triangle's index.
type Leaf = GeomWithData<Rectangle<[f64; 2]>, u32>;

/// A mesh of ground that a game has put in the world.
#[derive(Debug)]
pub(crate) struct Terrain {
    pub(crate) bounds: Bounds,
    /// The vertices' positions in the world.
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// One colour for the whole terrain, or one for each point.
    pub(crate) colors: Vec<Vec3>,
    /// Whether the terrain takes footprints.
    pub(crate) is_soft: bool,
    /// Whether viewers do not draw the terrain. Things still land on it.
    pub(crate) is_hidden: bool,
    /// The triangles that are no walls.
    floors: RTree<Leaf>,
}

/// A terrain's surface over or under one point.
struct SurfacePoint {
    height: f64,
    /// The upward normal, at any length.
    normal: DVec3,
}

impl Terrain {
    /// Corners lie on a grid this fine, so that the ground that a viewer draws is exactly what decals lie on.
    pub(crate) const STEPS_PER_METRE: f64 = 1024.0;

    /// Makes a terrain that is hard and visible. There must be a point, and every index must name one.
    pub(crate) fn new(mut points: Vec<DVec3>, triangles: Vec<[u32; 3]>, colors: Vec<Vec3>) -> Self {
        let mut low = DVec3::MAX;
        let mut high = DVec3::MIN;
        for point in &mut points {
            *point = (*point * Self::STEPS_PER_METRE).round() / Self::STEPS_PER_METRE;
            low = low.min(*point);
            high = high.max(*point);
        }
        let mut leaves = Vec::new();
        for (triangle, index) in triangles.iter().zip(0..) {
            let corners = triangle.map(|point| points[point as usize]);
            if is_floor(corners) {
                let outline = AABB::from_points(&corners.map(|corner| [corner.x, corner.z]));
                leaves.push(Leaf::new(outline.into(), index));
            }
        }
        Self {
            bounds: Bounds::between(low, high),
            points,
            triangles,
            colors,
            is_soft: false,
            is_hidden: false,
            floors: RTree::bulk_load(leaves),
        }
    }

    /// Returns the positions of a triangle's corners.
    pub(crate) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|point| self.points[point as usize])
    }

    /// Returns the triangles that may lie over or under a box, in no order.
    pub(crate) fn triangles_near(&self, bounds: &Bounds) -> impl Iterator<Item = u32> {
        let low = bounds.low();
        let high = bounds.high();
        let outline = AABB::from_corners([low.x, low.z], [high.x, high.z]);
        self.floors.locate_in_envelope_intersecting(outline).map(|leaf| leaf.data)
    }

    /// Returns the height of each surface over or under a point.
    pub(super) fn heights(&self, x: f64, z: f64) -> impl Iterator<Item = f64> {
        self.surfaces(x, z).map(|surface| surface.height)
    }

    /// Returns the contact with the highest surface that a step from `from` to `to` ends under.
    pub(super) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        if to.y >= self.bounds.high().y {
            return None;
        }
        self.surfaces(to.x, to.z)
            .filter(|surface| to.y < surface.height)
            .map(|surface| Contact { point: to.with_y(surface.height), normal: surface.normal.normalize() })
            .filter(|contact| contact.depth_of(from) <= SUNK_METRES_MAX)
            .max_by(|contact, other| contact.point.y.total_cmp(&other.point.y))
    }

    fn surfaces(&self, x: f64, z: f64) -> impl Iterator<Item = SurfacePoint> {
        let leaves = self.floors.locate_in_envelope_intersecting(AABB::from_point([x, z]));
        leaves.filter_map(move |leaf| triangle_surface(self.corners(leaf.data), x, z))
    }
}

/// Returns a triangle's surface over or under a point, if it has any there.
fn triangle_surface(corners: [DVec3; 3], x: f64, z: f64) -> Option<SurfacePoint> {
    let [first, second, third] = corners;
    // The point is inside if it is on the same side of all three edges, whichever way they wind.
    let side_of = |from: DVec3, to: DVec3| (from.x - x) * (to.z - z) - (to.x - x) * (from.z - z);
    let sides = [side_of(first, second), side_of(second, third), side_of(third, first)];
    let is_inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    if !is_inside {
        return None;
    }
    let normal = upward_normal(corners);
    let height = first.y - (normal.x * (x - first.x) + normal.z * (z - first.z)) / normal.y;
    Some(SurfacePoint { height, normal })
}
