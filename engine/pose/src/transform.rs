//! A node's own transform, and the arithmetic of rotations that must give the same bits everywhere.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::MORPH_TARGETS_MAX;

/// All that a clip can change about a node.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Local {
    pub(crate) translation: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) scale: DVec3,
    pub(crate) weights: [f32; MORPH_TARGETS_MAX],
    /// How many of `weights` the node's mesh uses.
    pub(crate) targets: usize,
}

impl Local {
    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// Goes `share` of the way to another.
    pub(crate) fn approach(&mut self, other: &Self, share: f64) {
        self.translation += (other.translation - self.translation) * share;
        self.rotation = slerp(self.rotation, other.rotation, share);
        self.scale += (other.scale - self.scale) * share;
        self.weights.iter_mut().zip(other.weights).for_each(|(own, other)| *own += (other - *own) * share as f32);
    }

    /// Takes on `matrix`, less its shear.
    pub(crate) fn set(&mut self, matrix: &DAffine3) {
        self.translation = matrix.translation;
        self.rotation = rotation_of(&matrix.matrix3);
        let stretch = DMat3::from_quat(self.rotation).transpose() * matrix.matrix3;
        self.scale = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    }
}

/// The rotation that keeps a matrix's Z axis, and its Y axis as nearly as it can. A mirror thus counts as one in X.
/// One flattened axis is rebuilt from the other two; with fewer left, there is no rotation.
pub(crate) fn rotation_of(matrix: &DMat3) -> DQuat {
    let axes = || {
        let z = matrix.z_axis.try_normalize().or_else(|| matrix.x_axis.cross(matrix.y_axis).try_normalize())?;
        let x = matrix.y_axis.cross(z).try_normalize().or_else(|| z.cross(matrix.x_axis).cross(z).try_normalize())?;
        Some(DMat3::from_cols(x, z.cross(x), z))
    };
    axes().map_or(DQuat::IDENTITY, |axes| unit(DQuat::from_mat3(&axes)))
}

/// `rotation` at unit length; no rotation if it has no length.
pub(crate) fn unit(rotation: DQuat) -> DQuat {
    let scale = 1.0 / rotation.length();
    if scale.is_finite() && scale > 0.0 { rotation * scale } else { DQuat::IDENTITY }
}

/// The shorter arc between unit rotations, at a steady speed. glam's own takes its sines from the platform.
pub(crate) fn slerp(from: DQuat, to: DQuat, share: f64) -> DQuat {
    let cosine = from.dot(to);
    let (to, cosine) = if cosine < 0.0 { (-to, -cosine) } else { (to, cosine) };
    if cosine > 1.0 - 1e-9 {
        return unit(from * (1.0 - share) + to * share);
    }
    let angle = libm::acos(cosine);
    unit(from * libm::sin((1.0 - share) * angle) + to * libm::sin(share * angle))
}
