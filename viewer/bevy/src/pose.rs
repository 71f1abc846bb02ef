//! Carries poses between Bevy's version of `glam` and the viewer's.

use bevy::prelude::*;
use emberline_viewer::embed;

/// An entity's position and rotation in the world, as the viewer takes them. Its scale is left out.
pub(crate) fn pose_of(transform: &GlobalTransform) -> (embed::DVec3, embed::Quat) {
    let (_, rotation, position) = transform.to_scale_rotation_translation();
    // A scale of zero hides a character, and leaves no rotation to be found.
    let rotation = if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY };
    (position.as_dvec3().to_array().into(), embed::Quat::from_array(rotation.to_array()))
}

/// One of the viewer's positions, as Bevy takes it.
pub(crate) fn translation_of(position: embed::DVec3) -> Vec3 {
    position.as_vec3().to_array().into()
}
