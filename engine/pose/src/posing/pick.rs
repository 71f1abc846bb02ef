//! What a ray hits first in a posed model.

use glam::DVec3;

use super::pose::Pose;
use crate::model::Model;

/// How far outside a triangle a ray still hits it, as a share of the triangle's size.
///
/// It keeps a ray from slipping between two triangles along their shared edge.
const EDGE_OVERLAP: f64 = 1e-9;

impl Pose {
    /// The node whose posed triangles a ray meets first, from either side, and how far along the ray in multiples of
    /// `direction`. The ray is in the model's space. Every triangle is tried, so test [`bounds`](Self::bounds) first.
    pub fn pick(&self, model: &Model, origin: DVec3, direction: DVec3) -> Option<(usize, f64)> {
        let mut nearest: Option<(usize, f64)> = None;
        self.visit_triangles(model, |node, corners| {
            if let Some(distance) = intersect_ray(corners, origin, direction)
                && nearest.is_none_or(|(_, nearest_distance)| distance < nearest_distance)
            {
                nearest = Some((node, distance));
            }
        });
        nearest
    }
}

/// How far along a ray it meets either side of a triangle, in multiples of `direction`, by Möller and Trumbore's test.
pub fn intersect_ray([first, second, third]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    let to_second = second - first;
    let to_third = third - first;
    let to_origin = origin - first;
    let across_third = direction.cross(to_third);
    let across_second = to_origin.cross(to_second);

    // A ray in the triangle's plane divides by zero here, and then fails the comparisons.
    let inverse_determinant = 1.0 / to_second.dot(across_third);
    let second_share = to_origin.dot(across_third) * inverse_determinant;
    let third_share = direction.dot(across_second) * inverse_determinant;
    let distance = to_third.dot(across_second) * inverse_determinant;

    let is_inside = second_share >= -EDGE_OVERLAP
        && third_share >= -EDGE_OVERLAP
        && second_share + third_share <= 1.0 + EDGE_OVERLAP;
    (is_inside && distance >= 0.0 && distance.is_finite()).then_some(distance)
}
