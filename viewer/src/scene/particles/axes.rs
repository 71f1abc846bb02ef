//! A particle's axes in the world, as long as its half-extents.

use emberline_codec::{Contour, Look, Sample};
use emberline_proto::v1::head::Facing;
use glam::{EulerRot, Mat3, Vec3};

use super::source_view::SourceView;
use crate::scene::camera::CameraAxes;

/// The right, up and normal of a head before its own rotation. A mesh with an unoriented outline is a billboard.
pub(super) fn facing_basis(look: &Look, source_view: &SourceView, camera: &CameraAxes) -> Mat3 {
    let basis = |right: Vec3, up: Vec3| Mat3::from_cols(right, up, right.cross(up));
    let emitter_rotation = source_view.placement.rotation;
    match look.head.as_ref().map(|head| head.facing()).unwrap_or_default() {
        Facing::Unspecified | Facing::Mesh => basis(camera.right, camera.up),
        Facing::Plane => basis(emitter_rotation * Vec3::X, emitter_rotation * Vec3::NEG_Z),
        Facing::Upright => basis(camera.level_right, Vec3::Y),
    }
}

/// The axes of a head that has an outline.
pub(super) fn outline_axes(
    look: &Look,
    sample: &Sample,
    contour: &Contour,
    source_view: &SourceView,
    camera: &CameraAxes,
) -> Mat3 {
    let basis = if look.is_oriented() {
        Mat3::from_quat(source_view.placement.axes)
    } else {
        facing_basis(look, source_view, camera)
    };
    let axes = basis * contour.basis(sample);
    let faces_eye = look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye);
    if faces_eye { rotated_to_eye(axes, camera) } else { axes }
}

/// The axes of a mesh that has no outline, which follows its emitter.
pub(super) fn mesh_axes(sample: &Sample, source_view: &SourceView) -> Mat3 {
    let angles = sample.rotation;
    let own_rotation = Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
    let emitter_rotation = Mat3::from_quat(source_view.placement.rotation.normalize());
    emitter_rotation * own_rotation * Mat3::from_diagonal(sample.scale)
}

/// Keeps Y and every length, and rotates the rest to face the camera.
fn rotated_to_eye(axes: Mat3, camera: &CameraAxes) -> Mat3 {
    let right = axes.y_axis.cross(-camera.forward).normalize_or(camera.right);
    let normal = right.cross(axes.y_axis).normalize_or_zero();
    Mat3::from_cols(right * axes.x_axis.length(), axes.y_axis, normal * axes.z_axis.length())
}
