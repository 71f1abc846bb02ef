//! What a ray hits first in a posed model.

use glam::{DAffine3, DVec3, Vec3};

use super::pose::Pose;
use crate::model::mesh::{POSITION_OFFSET, WEIGHT_TOTAL};
use crate::model::{Model, Part};

/// How far outside a triangle a ray still hits it, as a share of the triangle's size.
///
/// It keeps a ray from slipping between two triangles along their shared edge.
const EDGE_OVERLAP: f64 = 1e-9;

impl Pose {
    /// The node whose posed triangles a ray meets first, from either side, and how far along the ray in multiples of
    /// `direction`. The ray is in the model's space. Every triangle is tried, so test [`bounds`](Self::bounds) first.
    pub fn pick(&self, model: &Model, origin: DVec3, direction: DVec3) -> Option<(usize, f64)> {
        let mut nearest: Option<(usize, f64)> = None;
        // These two lists are reused for every node and part.
        let mut joints = Vec::new();
        let mut positions = Vec::new();

        for (node_index, (node, node_to_model)) in model.nodes.iter().zip(&self.world).enumerate() {
            let Some(mesh) = node.mesh else { continue };
            joints.clear();
            if let Some(skin) = node.skin {
                joints.extend(self.joints(model, skin));
            }
            let deformation = Deformation { morph_weights: self.weights(node_index), node_to_model, joints: &joints };

            for part in &model.meshes[mesh].parts {
                positions.clear();
                positions.extend((0..part.vertices.len()).map(|vertex| deformation.position_of(part, vertex)));
                let (triangles, _) = part.indices.as_chunks::<3>();
                for triangle in triangles {
                    let corners = triangle.map(|vertex| positions[vertex as usize]);
                    if let Some(distance) = intersect(corners, origin, direction)
                        && nearest.is_none_or(|(_, nearest_distance)| distance < nearest_distance)
                    {
                        nearest = Some((node_index, distance));
                    }
                }
            }
        }
        nearest
    }
}

/// All that moves the vertices of one node's mesh.
struct Deformation<'a> {
    morph_weights: &'a [f32],
    node_to_model: &'a DAffine3,
    /// The transform of each joint of the node's skin. It is empty if the node has none.
    joints: &'a [DAffine3],
}

impl Deformation<'_> {
    /// A vertex's position in the model's space: morphed, and then skinned or carried by its node.
    fn position_of(&self, part: &Part, vertex_index: usize) -> DVec3 {
        let vertex = &part.vertices[vertex_index];
        let mut morph_offset = DVec3::ZERO;
        for (target, &weight) in part.morphs.iter().zip(self.morph_weights) {
            morph_offset += target[vertex_index][POSITION_OFFSET].as_dvec3() * f64::from(weight);
        }
        let morphed = Vec3::from(vertex.position).as_dvec3() + morph_offset;

        if self.joints.is_empty() || !vertex.is_skinned() {
            return self.node_to_model.transform_point3(morphed);
        }
        let mut weighted_sum = DVec3::ZERO;
        for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
            weighted_sum += self.joints[usize::from(joint)].transform_point3(morphed) * f64::from(weight);
        }
        weighted_sum / f64::from(WEIGHT_TOTAL)
    }
}

/// How far along a ray it meets a triangle, by Möller and Trumbore's test.
fn intersect([first, second, third]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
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
