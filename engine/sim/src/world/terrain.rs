//! A piece of ground, as triangles that can be found by place.

use std::ops::Deref;

use emberline_codec::{Bounds, is_floor, upward_normal};
use glam::{DVec3, Vec3};

use super::contact::{CLEARANCE_METRES, Contact, SUNK_METRES_MAX};
use super::triangle_mesh::{Crossing, TriangleMesh};

/// A mesh of ground that a game has put in the world.
#[derive(Debug)]
pub(crate) struct Terrain {
    /// The surface, in the world.
    mesh: TriangleMesh,
    /// One colour for the whole terrain, or one for each point.
    pub(crate) colors: Vec<Vec3>,
    /// Whether the terrain takes footprints.
    pub(crate) is_soft: bool,
    /// Whether viewers do not draw the terrain. Things still land on it.
    pub(crate) is_hidden: bool,
}

impl Deref for Terrain {
    type Target = TriangleMesh;

    fn deref(&self) -> &TriangleMesh {
        &self.mesh
    }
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
        for point in &mut points {
            *point = (*point * Self::STEPS_PER_METRE).round() / Self::STEPS_PER_METRE;
        }
        Self { mesh: TriangleMesh::new(points, triangles), colors, is_soft: false, is_hidden: false }
    }

    /// Returns the triangles that are no walls and may lie over or under a box, in no order.
    pub(crate) fn triangles_near(&self, bounds: &Bounds) -> impl Iterator<Item = u32> {
        let near = self.triangles_between(bounds.low().with_y(f64::MIN), bounds.high().with_y(f64::MAX));
        near.filter(|&triangle| is_floor(self.corners(triangle)))
    }

    /// Returns the height of each surface over or under a point.
    pub(super) fn heights(&self, x: f64, z: f64) -> impl Iterator<Item = f64> {
        self.surfaces(x, z).map(|surface| surface.height)
    }

    /// Returns what a step from `from` to `to` meets.
    ///
    /// A wall stops it on both sides. A floor stops it only from above, so that what is born just under the ground gets out.
    pub(super) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let stops = |crossing: &Crossing| crossing.normal.y > 0.0 || !is_floor(crossing.corners);
        let Some(Crossing { fraction, corners, normal }) = self.first_crossing(from, to, stops) else {
            return self.lift(from, to);
        };
        if !is_floor(corners) {
            return Some(Contact::sliding(from, to, fraction, normal, CLEARANCE_METRES));
        }
        // Sliding down one side of a valley can end under the other.
        let slid = Contact::sliding(from, to, fraction, normal, 0.0);
        Some(self.lift(from, slid.point).map_or(slid, |lifted| Contact { normal, ..lifted }))
    }

    /// Whether a wall lies between two points.
    pub(super) fn has_wall_between(&self, from: DVec3, to: DVec3) -> bool {
        self.first_crossing(from, to, |crossing| !is_floor(crossing.corners)).is_some()
    }

    /// Returns the contact with the highest floor that a step ends under, unless it began too far under that.
    fn lift(&self, from: DVec3, to: DVec3) -> Option<Contact> {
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
        let near = self.triangles_between(DVec3::new(x, f64::MIN, z), DVec3::new(x, f64::MAX, z));
        let floors = near.map(|triangle| self.corners(triangle)).filter(|&corners| is_floor(corners));
        floors.filter_map(move |corners| triangle_surface(corners, x, z))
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
