//! The triangles of a posed model.

use glam::{DAffine3, DVec3, Vec3};

use super::pose::Pose;
use crate::model::mesh::{POSITION_OFFSET, WEIGHT_TOTAL};
use crate::model::{Model, Part};

impl Pose {
    /// Calls `visit` with the node and the corners of each posed triangle, in the model's space.
    pub fn visit_triangles(&self, model: &Model, mut visit: impl FnMut(usize, [DVec3; 3])) {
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
                    visit(node_index, triangle.map(|vertex| positions[vertex as usize]));
                }
            }
        }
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
