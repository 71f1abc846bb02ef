//! Triangles that can be found by place, and that a step can be swept against.

use emberline_codec::Bounds;
use emberline_pose::intersect_ray;
use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// The box about a triangle, with the triangle's index.
type Leaf = GeomWithData<Rectangle<[f64; 3]>, u32>;

/// The surface of a terrain or of a solid model.
#[derive(Debug)]
pub(crate) struct TriangleMesh {
    pub(crate) bounds: Bounds,
    pub(crate) points: Vec<DVec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    tree: RTree<Leaf>,
}

/// Where a step passes through a triangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    /// How far along the step it is, from 0 to 1.
    pub(super) fraction: f64,
    pub(super) corners: [DVec3; 3],
    /// The unit normal of the side that the step comes from.
    pub(super) normal: DVec3,
}

impl TriangleMesh {
    /// There must be a point, and every index must name one.
    pub(crate) fn new(points: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        let low = points.iter().copied().fold(DVec3::MAX, DVec3::min);
        let high = points.iter().copied().fold(DVec3::MIN, DVec3::max);
        let leaf = |(triangle, index): (&[u32; 3], u32)| {
            let corners = triangle.map(|point| points[point as usize].to_array());
            Leaf::new(AABB::from_points(&corners).into(), index)
        };
        let tree = RTree::bulk_load(triangles.iter().zip(0..).map(leaf).collect());
        Self { bounds: Bounds::between(low, high), points, triangles, tree }
    }

    /// Returns the positions of a triangle's corners.
    pub(crate) fn corners(&self, triangle: u32) -> [DVec3; 3] {
        self.triangles[triangle as usize].map(|point| self.points[point as usize])
    }

    /// Returns the triangles that may touch the box between two corners, in no order.
    pub(super) fn triangles_between(&self, corner: DVec3, opposite: DVec3) -> impl Iterator<Item = u32> {
        let envelope = AABB::from_corners(corner.to_array(), opposite.to_array());
        self.tree.locate_in_envelope_intersecting(envelope).map(|leaf| leaf.data)
    }

    /// Returns the first crossing of a step that `stops` accepts.
    pub(super) fn first_crossing(&self, from: DVec3, to: DVec3, stops: impl Fn(&Crossing) -> bool) -> Option<Crossing> {
        let step = to - from;
        let crossing_of = |triangle: u32| {
            let corners @ [first, second, third] = self.corners(triangle);
            let fraction = intersect_ray(corners, from, step).filter(|&fraction| fraction <= 1.0)?;
            let normal = (second - first).cross(third - first).try_normalize()?;
            let crossing =
                Crossing { fraction, corners, normal: if normal.dot(step) > 0.0 { -normal } else { normal } };
            stops(&crossing).then_some((triangle, crossing))
        };
        // The tree gives its leaves in no useful order, so the index breaks ties.
        let crossings = self.triangles_between(from, to).filter_map(crossing_of);
        let (_, first) = crossings.min_by(|(index, crossing), (other_index, other)| {
            crossing.fraction.total_cmp(&other.fraction).then(index.cmp(other_index))
        })?;
        Some(first)
    }
}
