//! Bounds of a posed model, without visiting its vertices.
//!
//! # How it works
//!
//! A skinned vertex is a weighted mean of where its joints would each put it. So it lies within any convex shape that
//! holds, for each joint, the box of that joint's vertices as moved by that joint. A morph target widens a box by its
//! weight times the box of its offsets.
//!
//! Say that a vertex at x = 1 is shared equally by two joints, of which one stays and the other moves by 4. The vertex
//! goes to x = 3. The two moved boxes hold x = 1 and x = 5, so the box around both holds the vertex too.

use glam::{DAffine3, DMat3, DVec3};

use super::pose::Pose;
use crate::model::Model;
use crate::model::boxes::Aabb;

impl Pose {
    /// The low and high corners of a box around all that the posed model draws, once moved by `placement`.
    ///
    /// Returns `None` if the model draws nothing.
    pub fn bounds(&self, model: &Model, placement: DAffine3) -> Option<[DVec3; 2]> {
        let mut total = Aabb::EMPTY;
        self.visit_boxes(model, |transform, aabb| {
            total = total.union(box_around_transformed(aabb, placement * transform));
        });
        (total.low.is_finite() && total.high.is_finite()).then_some([total.low, total.high])
    }

    /// Visits boxes whose convex hull holds every drawn vertex, each with its transform into the model's space.
    pub(super) fn visit_boxes(&self, model: &Model, mut visit: impl FnMut(DAffine3, Aabb)) {
        for (node_index, (node, &node_to_model)) in model.nodes.iter().zip(&self.world).enumerate() {
            let Some(mesh) = node.mesh else { continue };
            let boxes = &model.meshes[mesh].boxes;
            let morphing = morph_range(&boxes.morphs, self.weights(node_index));
            let widened = |aabb: Aabb| Aabb { low: aabb.low + morphing.low, high: aabb.high + morphing.high };

            let Some(skin) = node.skin else {
                visit(node_to_model, widened(boxes.whole));
                continue;
            };
            if let Some(unskinned) = boxes.unskinned {
                visit(node_to_model, widened(unskinned));
            }
            for joint_box in &boxes.joints {
                visit(self.joint_transform(model, skin, joint_box.joint), widened(joint_box.aabb));
            }
        }
    }
}

/// The box around every offset that morph targets with these weights can give a vertex.
fn morph_range(target_boxes: &[Aabb], weights: &[f32]) -> Aabb {
    let mut range = Aabb::ZERO;
    for (offsets, &weight) in target_boxes.iter().zip(weights) {
        // A negative weight swaps the two corners.
        let one_end = offsets.low * f64::from(weight);
        let other_end = offsets.high * f64::from(weight);
        range.low += one_end.min(other_end);
        range.high += one_end.max(other_end);
    }
    range
}

/// The least axis-aligned box around a transformed one.
fn box_around_transformed(aabb: Aabb, transform: DAffine3) -> Aabb {
    let centre = transform.transform_point3((aabb.low + aabb.high) * 0.5);
    let half_size = (aabb.high - aabb.low) * 0.5;
    let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
    let reach = x_axis.abs() * half_size.x + y_axis.abs() * half_size.y + z_axis.abs() * half_size.z;
    Aabb { low: centre - reach, high: centre + reach }
}
