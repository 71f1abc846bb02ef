//! A camera that circles a point, and the ways in which a user moves it.

use std::f32::consts::FRAC_PI_2;

use emberline_proto::v1;
use glam::{DVec3, Quat, Vec3};

use super::camera::Camera;
use super::survey::Focus;

/// Past this distance from its target, a camera's ranges grow in proportion.
const NORMAL_RANGE_METRES: f64 = 40.0;
/// A camera that is fitted to a box stays at least this far from its middle.
const FITTED_METRES_MIN: f32 = 0.1;
/// The angle by which a drag of the picture's whole height rotates the camera.
const RADIANS_PER_DRAG: f32 = 4.0;
/// The camera flies this many times its distance from its target in a second.
const FLIGHT_DISTANCES_PER_SECOND: f64 = 0.6;
/// A nearer camera flies as fast as one at this distance.
const FLIGHT_DISTANCE_MIN: f64 = 4.0;
/// One notch of a wheel multiplies the distance by this.
const ZOOM_PER_NOTCH: f64 = 0.88;
/// Zooming keeps the distance between these two.
const DISTANCE_METRES_MIN: f64 = 0.1;
const DISTANCE_METRES_MAX: f64 = 100_000.0;

/// A camera that circles a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// The point in the world that the camera looks at.
    pub target: DVec3,
    /// The camera's distance from the target, in metres.
    pub distance: f64,
    /// The camera's angle about +Y, in radians. At 0 it looks along −Z.
    pub yaw: f32,
    /// The angle by which the camera looks down, in radians.
    pub pitch: f32,
    /// The whole vertical angle of view, in radians.
    pub fov_y: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { target: DVec3::Y, distance: 6.0, yaw: 0.0, pitch: 0.22, fov_y: 45_f32.to_radians() }
    }
}

impl Orbit {
    /// The camera at this place in the orbit.
    pub fn camera(&self) -> Camera {
        let rotation = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch);
        let position = self.target + (rotation * Vec3::Z).as_dvec3() * self.distance;
        Camera { position, rotation, fov_y: self.fov_y, far: 0.0 }
    }

    /// A view's settings with this camera. Past 40 m from its target it sees as much further, so that zooming out loses
    /// nothing.
    pub fn view(&self, settings: v1::SetView, aspect: f32) -> v1::SetView {
        let zoomed_out = (self.distance / NORMAL_RANGE_METRES).max(1.0) as f32;
        // A scale that was left unset is 0, and means 1.
        let own_scale = if settings.range_scale > 0.0 { settings.range_scale } else { 1.0 };
        let camera = Some(self.camera().message(aspect));
        v1::SetView { camera, everything: false, range_scale: zoomed_out * own_scale, ..settings }
    }

    /// Looks at the middle of a box from where all of it just fits.
    #[must_use]
    pub fn fitted(self, focus: &Focus, aspect: f32) -> Self {
        let camera = self.camera();
        let to_camera_axes = camera.rotation.inverse();
        let slope_y = camera.vertical_slope();
        let half_size = ((focus.high - focus.low) / 2.0).as_vec3();

        let mut distance = FITTED_METRES_MIN;
        for corner_bits in 0..8 {
            let signs = Vec3::from([1, 2, 4].map(|axis_bit| if corner_bits & axis_bit == 0 { -1.0 } else { 1.0 }));
            let corner = to_camera_axes * (half_size * signs);
            // This is how far in front of the camera the corner must be to lie within the picture.
            let depth_needed = (corner.y.abs() / slope_y).max(corner.x.abs() / (slope_y * aspect));
            distance = distance.max(corner.z + depth_needed);
        }
        Self { target: focus.low.midpoint(focus.high), distance: distance.into(), ..self }
    }

    /// Rotates about the target by a drag, in heights of the picture.
    pub(crate) fn rotate(&mut self, right: f32, down: f32) {
        self.yaw -= right * RADIANS_PER_DRAG;
        self.pitch = (self.pitch + down * RADIANS_PER_DRAG).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Rotates about the eye by a drag, in heights of the picture, at half the rate of [`Self::rotate`].
    pub(crate) fn look_around(&mut self, right: f32, down: f32) {
        self.keeping_eye(|orbit| orbit.rotate(right / 2.0, down / 2.0));
    }

    /// Makes a change, and then moves the target so that the eye is where it was.
    pub(crate) fn keeping_eye(&mut self, change: impl FnOnce(&mut Self)) {
        let eye = self.camera().position;
        change(self);
        self.target += eye - self.camera().position;
    }

    /// Slides so that the target follows a drag, in heights of the picture.
    pub(crate) fn pan(&mut self, right: f32, down: f32) {
        let camera = self.camera();
        let height_at_one_metre = 2.0 * camera.vertical_slope();
        // The camera moves against the drag, so that the scene moves with it.
        let shift_at_one_metre = camera.rotation * Vec3::new(-right, down, 0.0) * height_at_one_metre;
        self.target += shift_at_one_metre.as_dvec3() * self.distance;
    }

    /// Flies for some seconds, the faster the further it looks. X and Z are the camera's own, and Y is the world's.
    pub(crate) fn fly(&mut self, direction: Vec3, seconds: f64) {
        let heading = self.camera().rotation * direction.with_y(0.0) + Vec3::Y * direction.y;
        let distance = self.distance.max(FLIGHT_DISTANCE_MIN);
        self.target += heading.as_dvec3() * distance * FLIGHT_DISTANCES_PER_SECOND * seconds;
    }

    /// Moves nearer to the target by some notches of a wheel.
    pub(crate) fn zoom(&mut self, notches: f64) {
        self.distance = (self.distance * ZOOM_PER_NOTCH.powf(notches)).clamp(DISTANCE_METRES_MIN, DISTANCE_METRES_MAX);
    }
}
