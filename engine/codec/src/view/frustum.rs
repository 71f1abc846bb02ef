//! Decides whether a box is in a camera's field of view.
//!
//! The camera is the viewer's own and never waits for the network. So the daemon culls wider than the camera sees, and
//! what comes into the picture is mostly listed already.

use std::f64::consts::{FRAC_PI_2, PI};

use emberline_proto::v1;
use glam::{DQuat, DVec3};

use crate::math::Bounds;

/// The field of view is widened by this angle on each side.
const MARGIN_RADIANS: f64 = 0.2;
/// Each plane is moved outwards by this distance.
const MARGIN_METRES: f64 = 2.0;
/// A listed source stays until it is this much further out, so that one on the edge is not sent again and again.
const HYSTERESIS_METRES: f64 = 4.0;

/// One side of a frustum. A point at `offset` from the eye is inside if `normal · offset + eye_depth` is not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Plane {
    /// The unit normal, which points into the frustum.
    normal: DVec3,
    /// How far inside the plane the eye is, in metres.
    eye_depth: f64,
}

/// A camera's field of view, with its margins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// The camera's position in the world.
    eye: DVec3,
    /// The four sides and the far plane.
    planes: [Plane; 5],
}

impl Frustum {
    /// The frustum of a camera, or `None` if one of its numbers is not finite or is out of its range.
    pub fn new(camera: &v1::Camera) -> Option<Self> {
        let eye = DVec3::from(camera.position.unwrap_or_default());
        let rotation = camera.rotation.map_or(Some(DQuat::IDENTITY), v1::Rotation::normalized)?;
        let fov_y = f64::from(camera.fov_y);
        let aspect = f64::from(camera.aspect);
        let far = f64::from(camera.far);
        let has_valid_lens = fov_y > 0.0 && fov_y < PI && aspect.is_normal() && aspect > 0.0 && far >= 0.0;
        if !eye.is_finite() || !has_valid_lens {
            return None;
        }

        let forward = rotation * DVec3::NEG_Z;
        let side = |outward: DVec3, half_angle: f64| {
            // Past a right angle, opposite sides would cross and cut into the picture.
            let (sin, cos) = (half_angle + MARGIN_RADIANS).min(FRAC_PI_2).sin_cos();
            Plane { normal: forward * sin - rotation * outward * cos, eye_depth: 0.0 }
        };
        let half_fov_y = fov_y / 2.0;
        let half_fov_x = (half_fov_y.tan() * aspect).atan();
        // A far distance of 0 means no limit.
        let far_plane = Plane { normal: -forward, eye_depth: if far > 0.0 { far } else { f64::INFINITY } };
        let planes = [
            side(DVec3::X, half_fov_x),
            side(DVec3::NEG_X, half_fov_x),
            side(DVec3::Y, half_fov_y),
            side(DVec3::NEG_Y, half_fov_y),
            far_plane,
        ];
        Some(Self { eye, planes })
    }

    /// The camera's position in the world.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// Whether a source with these bounds belongs in the view's list, given whether it `is_listed` now.
    pub(super) fn admits(&self, bounds: &Bounds, is_listed: bool) -> bool {
        let margin = MARGIN_METRES + if is_listed { HYSTERESIS_METRES } else { 0.0 };
        let centre = bounds.centre - self.eye;
        self.planes.iter().all(|Plane { normal, eye_depth }| {
            let centre_depth = normal.dot(centre) + eye_depth + margin;
            // If the centre is outside, the corner that lies furthest along the normal may still be inside.
            centre_depth >= 0.0 || centre_depth + normal.abs().dot(bounds.half_size) >= 0.0
        })
    }
}
