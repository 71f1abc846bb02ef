//! A node's own transform, and the arithmetic of rotations that must give the same bits everywhere.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::limits::MORPH_TARGETS_MAX;

/// Rotations whose cosine is above this are too close for slerp's sines, which both tend to zero.
const NEARLY_EQUAL_COSINE: f64 = 1.0 - 1e-9;

/// All that a clip can change about a node: its transform in its parent's space, and its morph weights.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LocalPose {
    /// The node's position, in metres.
    pub(crate) translation: DVec3,
    /// The node's rotation, of unit length.
    pub(crate) rotation: DQuat,
    /// The node's scale along its own axes.
    pub(crate) scale: DVec3,
    /// The weight of each morph target.
    pub(crate) weights: [f32; MORPH_TARGETS_MAX],
    /// The number of `weights` that the node's mesh uses.
    pub(crate) target_count: usize,
}

impl LocalPose {
    /// The transform from the node's space into its parent's.
    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Moves `share` of the way, from 0 to 1, towards another pose.
    pub(crate) fn blend_towards(&mut self, other: &Self, share: f64) {
        self.translation += (other.translation - self.translation) * share;
        self.rotation = slerp(self.rotation, other.rotation, share);
        self.scale += (other.scale - self.scale) * share;
        for (weight, other_weight) in self.weights.iter_mut().zip(other.weights) {
            *weight += (other_weight - *weight) * share as f32;
        }
    }

    /// Takes on the translation, rotation and scale of a matrix, and leaves out its shear.
    pub(crate) fn set_from_matrix(&mut self, matrix: &DAffine3) {
        self.translation = matrix.translation;
        self.rotation = rotation_of(&matrix.matrix3);
        // With the rotation undone, the scale is on the diagonal and the shear is off it.
        let stretch = DMat3::from_quat(self.rotation).transpose() * matrix.matrix3;
        self.scale = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    }
}

/// The rotation that keeps a matrix's Z axis, and its Y axis as nearly as it can. A mirror thus counts as one in X.
///
/// One flattened axis is rebuilt from the other two. With fewer than two left, there is no rotation.
pub(crate) fn rotation_of(matrix: &DMat3) -> DQuat {
    match orthonormal_basis(matrix) {
        Some(basis) => normalize_or_identity(DQuat::from_mat3(&basis)),
        None => DQuat::IDENTITY,
    }
}

fn orthonormal_basis(matrix: &DMat3) -> Option<DMat3> {
    let z_from_others = || matrix.x_axis.cross(matrix.y_axis).try_normalize();
    let z_axis = matrix.z_axis.try_normalize().or_else(z_from_others)?;
    let x_without_y = || z_axis.cross(matrix.x_axis).cross(z_axis).try_normalize();
    let x_axis = matrix.y_axis.cross(z_axis).try_normalize().or_else(x_without_y)?;
    Some(DMat3::from_cols(x_axis, z_axis.cross(x_axis), z_axis))
}

/// A rotation at unit length, or no rotation if it has no length.
pub(crate) fn normalize_or_identity(rotation: DQuat) -> DQuat {
    let scale = 1.0 / rotation.length();
    if scale.is_finite() && scale > 0.0 { rotation * scale } else { DQuat::IDENTITY }
}

/// Goes along the shorter arc between unit rotations, at a steady speed. glam's own takes its sines from the platform.
pub(crate) fn slerp(from: DQuat, mut to: DQuat, share: f64) -> DQuat {
    let mut cosine = from.dot(to);
    // A quaternion and its negative are the same rotation, and the nearer of the two gives the shorter arc.
    if cosine < 0.0 {
        to = -to;
        cosine = -cosine;
    }
    if cosine > NEARLY_EQUAL_COSINE {
        return normalize_or_identity(from * (1.0 - share) + to * share);
    }
    // The usual division by the angle's sine is left to the normalising.
    let angle = libm::acos(cosine);
    normalize_or_identity(from * libm::sin((1.0 - share) * angle) + to * libm::sin(share * angle))
}
