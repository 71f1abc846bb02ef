//! A particle's place, axes and colour at one tick, and how a child takes them on.

use emberline_effects::format::{Bond, Inheritance};
use glam::{DQuat, Mat3, Vec3, Vec4};

/// In the frame of the root emitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub(super) color: Vec4,
    pub(super) axes: Mat3,
    pub(super) position: Vec3,
    /// Its movement in this tick.
    pub(super) step: Vec3,
}

pub(super) fn lengths(axes: Mat3) -> Vec3 {
    Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
}

/// An axis of no length has no direction of its own, and takes the one that the others leave it.
pub(super) fn directions(axes: Mat3) -> Mat3 {
    let [x, y, z] = [axes.x_axis, axes.y_axis, axes.z_axis].map(Vec3::normalize_or_zero);
    let or = |own: Vec3, others: Vec3, last: Vec3| if own == Vec3::ZERO { others.normalize_or(last) } else { own };
    Mat3::from_cols(or(x, y.cross(z), Vec3::X), or(y, z.cross(x), Vec3::Y), or(z, x.cross(y), Vec3::Z))
}

pub(super) fn stretched(axes: Mat3, scale: Vec3) -> Mat3 {
    Mat3::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z)
}

impl Frame {
    pub(super) const ROOT: Self =
        Self { color: Vec4::ONE, axes: Mat3::IDENTITY, position: Vec3::ZERO, step: Vec3::ZERO };

    /// `back` of the way from this frame to the one before it.
    pub(super) fn back_towards(&self, before: &Self, back: f32) -> Self {
        let position = self.position - self.step * back;
        if back <= 0.0 || self.axes == before.axes {
            return Self { position, ..*self };
        }
        let [(now, scale), (then, scale_then)] = [self.axes, before.axes].map(|axes| (directions(axes), lengths(axes)));
        let scale = scale + (scale_then - scale) * back;
        // A mirrored frame is no rotation.
        let turned = if now.determinant() > 0.0 && then.determinant() > 0.0 {
            let [now, then] = [now, then].map(|axes| quaternion(axes.as_dmat3()));
            crate::math::axes(now.lerp(then, back.into()))
        } else {
            now
        };
        Self { position, axes: stretched(turned, scale), ..*self }
    }

    /// What a child moves within: this frame of its parent's, or for some parts the one at its birth, or the root's.
    pub(super) fn inherited(&self, at_birth: &Self, inherit: &Inheritance) -> Self {
        let of = |bond: Bond| match bond {
            Bond::Always => self,
            Bond::Birth => at_birth,
            Bond::Never => &Self::ROOT,
        };
        let (turned, scaled) = (of(inherit.rotation).axes, of(inherit.scale).axes);
        let axes =
            if inherit.rotation == inherit.scale { turned } else { stretched(directions(turned), lengths(scaled)) };
        Self { color: of(inherit.color).color, axes, ..*of(inherit.position) }
    }
}

/// The nearest rotation to axes that shear may have left askew.
fn quaternion(axes: glam::DMat3) -> DQuat {
    let x = axes.x_axis.normalize();
    let z = x.cross(axes.y_axis).normalize_or(x.any_orthonormal_vector());
    DQuat::from_mat3(&glam::DMat3::from_cols(x, z.cross(x), z)).normalize()
}
