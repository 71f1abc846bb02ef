//! A particle's axes in the world, as long as its half-extents.

use emberline_codec::{Contour, Look, Sample};
use emberline_proto::v1::head::Facing;
use glam::{EulerRot, Mat3, Vec3};

use super::Seen;
use crate::viewpoint::Axes;

/// The right, up and normal of a head before its own rotation. A mesh with an unoriented outline is a billboard.
pub(super) fn facing_basis(look: &Look, seen: &Seen, eye: &Axes) -> Mat3 {
    let [right, up] = match look.head.as_ref().map(|head| head.facing()).unwrap_or_default() {
        Facing::Unspecified | Facing::Mesh => [eye.right, eye.up],
        Facing::Plane => [Vec3::X, Vec3::NEG_Z].map(|axis| seen.placement.rotation * axis),
        Facing::Upright => [eye.level_right, Vec3::Y],
    };
    Mat3::from_cols(right, up, right.cross(up))
}

/// Of a head with an outline.
pub(super) fn outline_axes(look: &Look, sample: &Sample, contour: &Contour, seen: &Seen, eye: &Axes) -> Mat3 {
    let basis = if look.is_oriented() { Mat3::from_quat(seen.placement.axes) } else { facing_basis(look, seen, eye) };
    let axes = basis * contour.frame(sample);
    let turns_to_eye = look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye);
    if turns_to_eye { turned_to_eye(axes, eye) } else { axes }
}

/// Of a mesh with no outline, which follows its emitter.
pub(super) fn mesh_axes(sample: &Sample, seen: &Seen) -> Mat3 {
    let angles = sample.rotation;
    let turn = Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z);
    Mat3::from_quat(seen.placement.rotation.normalize()) * turn * Mat3::from_diagonal(sample.scale)
}

/// Keeps Y and every length, and turns the rest to face the camera.
fn turned_to_eye(axes: Mat3, eye: &Axes) -> Mat3 {
    let right = axes.y_axis.cross(-eye.forward).normalize_or(eye.right);
    let normal = right.cross(axes.y_axis).normalize_or_zero();
    Mat3::from_cols(right * axes.x_axis.length(), axes.y_axis, normal * axes.z_axis.length())
}
