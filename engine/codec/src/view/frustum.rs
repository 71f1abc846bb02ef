//! Decides which sources a camera may see.

use std::f64::consts::{FRAC_PI_2, PI};

use emberline_proto::v1;
use glam::{DQuat, DVec3};

use crate::Bounds;

/// The camera is the viewer's own and never waits for the network, so the daemon culls wider than it sees: by this
/// angle on each side, and by [`MARGIN_METRES`].
const MARGIN_RADIANS: f64 = 0.2;
const MARGIN_METRES: f64 = 2.0;
/// A listed source stays until it is this much further out, so that one on the edge is not sent again and again.
const HYSTERESIS_METRES: f64 = 4.0;

/// A camera's field of view, with its margins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    eye: DVec3,
    /// Inward normals, and how far behind each plane a point may be.
    planes: [(DVec3, f64); 5],
}

impl Frustum {
    /// `None` if a number of the camera is not finite or is out of its range.
    pub fn new(camera: &v1::Camera) -> Option<Self> {
        let eye = DVec3::from(camera.position.unwrap_or_default());
        let rotation = camera.rotation.map_or(Some(DQuat::IDENTITY), v1::Rotation::normalized)?;
        let [fov_y, aspect, far] = [camera.fov_y, camera.aspect, camera.far].map(f64::from);
        if !(eye.is_finite() && fov_y > 0.0 && fov_y < PI && aspect.is_normal() && aspect > 0.0 && far >= 0.0) {
            return None;
        }
        let forward = rotation * DVec3::NEG_Z;
        let side = |outward: DVec3, half_angle: f64| {
            let (sin, cos) = (half_angle + MARGIN_RADIANS).min(FRAC_PI_2).sin_cos();
            (forward * sin - rotation * outward * cos, 0.0)
        };
        let (half_y, half_x) = (fov_y / 2.0, ((fov_y / 2.0).tan() * aspect).atan());
        let planes = [
            side(DVec3::X, half_x),
            side(DVec3::NEG_X, half_x),
            side(DVec3::Y, half_y),
            side(DVec3::NEG_Y, half_y),
            (-forward, if far > 0.0 { far } else { f64::INFINITY }),
        ];
        Some(Self { eye, planes })
    }

    /// Where the camera is.
    pub fn eye(&self) -> DVec3 {
        self.eye
    }

    /// Whether a source with these bounds belongs in the view's list, given whether it is `listed` now.
    pub(crate) fn admits(&self, bounds: &Bounds, listed: bool) -> bool {
        let margin = MARGIN_METRES + if listed { HYSTERESIS_METRES } else { 0.0 };
        let centre = bounds.centre - self.eye;
        self.planes.iter().all(|(normal, slack)| {
            let inside = normal.dot(centre) + slack + margin;
            inside >= 0.0 || inside + normal.abs().dot(bounds.half_size) >= 0.0
        })
    }
}
