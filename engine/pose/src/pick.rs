//! What a ray hits first in a posed model.

use glam::{DAffine3, DVec3, Vec3};

use crate::{Model, Part, Pose};

impl Pose {
    /// The node whose posed triangles a ray meets first, from either side, and how far along the ray in multiples of
    /// `direction`. The ray is in the model's space. Every triangle is tried, so test [`bounds`](Self::bounds) first.
    pub fn pick(&self, model: &Model, origin: DVec3, direction: DVec3) -> Option<(usize, f64)> {
        let mut nearest: Option<(usize, f64)> = None;
        let (mut joints, mut points) = (Vec::new(), Vec::new());
        for (index, (node, world)) in model.nodes.iter().zip(&self.world).enumerate() {
            let Some(mesh) = node.mesh else { continue };
            joints.clear();
            joints.extend(node.skin.into_iter().flat_map(|skin| self.joints(model, skin)));
            for part in &model.meshes[mesh].parts {
                points.clear();
                let place = |vertex| posed(part, vertex, self.weights(index), world, &joints);
                points.extend((0..part.vertices.len()).map(place));
                for triangle in part.indices.as_chunks::<3>().0 {
                    if let Some(distance) = hit(triangle.map(|corner| points[corner as usize]), origin, direction)
                        && nearest.is_none_or(|(_, nearest)| distance < nearest)
                    {
                        nearest = Some((index, distance));
                    }
                }
            }
        }
        nearest
    }
}

/// A vertex in the model's space: morphed, then skinned or carried by its node.
fn posed(part: &Part, index: usize, weights: &[f32], world: &DAffine3, joints: &[DAffine3]) -> DVec3 {
    let vertex = &part.vertices[index];
    let offsets =
        part.morphs.iter().zip(weights).map(|(morph, &weight)| morph[index][0].as_dvec3() * f64::from(weight));
    let point = Vec3::from(vertex.position).as_dvec3() + offsets.sum::<DVec3>();
    if joints.is_empty() || vertex.weights == [0; 4] {
        return world.transform_point3(point);
    }
    let pull = |(joint, share): (u16, u16)| joints[usize::from(joint)].transform_point3(point) * f64::from(share);
    vertex.joints.into_iter().zip(vertex.weights).map(pull).sum::<DVec3>() / 65_535.0
}

/// Möller and Trumbore's test. A ray in the triangle's plane divides by zero, and fails the comparisons.
fn hit([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    // Keeps a ray from slipping between two triangles along their shared edge.
    const OVERLAP: f64 = 1e-9;
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), from_a.cross(ab));
    let scale = 1.0 / ab.dot(p);
    let (u, v, distance) = (from_a.dot(p) * scale, direction.dot(q) * scale, ac.dot(q) * scale);
    let inside = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
    (inside && distance >= 0.0 && distance.is_finite()).then_some(distance)
}
