//! Cameras.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

use emberline_lane::{Eye, ViewId};
use emberline_proto::v1;
use glam::{DVec3, Mat4, Quat, Vec3, Vec4};

use crate::Focus;

/// Depth is reversed and has no far plane, so the near one can be close at no cost in precision.
pub(crate) const NEAR_METRES: f32 = 0.02;

/// A perspective camera that looks along its own −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In the world.
    pub position: DVec3,
    /// From its own axes to the world's.
    pub rotation: Quat,
    /// The whole vertical angle.
    pub fov_y: f32,
    /// Fragments further than this are discarded; 0 for no limit.
    pub far: f32,
}

impl Camera {
    pub(crate) fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    pub(crate) fn eye(&self) -> Eye {
        Eye { view: ViewId::default(), position: self.position, forward: self.forward() }
    }

    /// Rotation and projection only: positions come with the camera's subtracted.
    pub(crate) fn view_projection(&self, aspect: f32) -> Mat4 {
        let focal = 1.0 / (self.fov_y / 2.0).tan();
        let projection = Mat4::from_cols(Vec4::X * focal / aspect, Vec4::Y * focal, Vec4::NEG_W, Vec4::Z * NEAR_METRES);
        projection * Mat4::from_quat(self.rotation.inverse())
    }

    /// The camera as the daemon's cull takes it.
    pub fn message(&self, aspect: f32) -> v1::Camera {
        let Self { position, rotation, fov_y, far } = *self;
        v1::Camera { position: Some(position.into()), rotation: Some(rotation.into()), fov_y, aspect, far }
    }
}

/// A camera's velocity, averaged over its last 0.15 s.
#[derive(Clone, Debug, Default)]
pub struct Motion(VecDeque<(f64, DVec3)>);

impl Motion {
    const WINDOW_SECONDS: f64 = 0.15;

    /// Takes the camera's position at a time, in seconds on any steady clock.
    pub fn follow(&mut self, now: f64, position: DVec3) -> Vec3 {
        self.0.push_back((now, position));
        while self.0.get(1).is_some_and(|&(time, _)| time <= now - Self::WINDOW_SECONDS) {
            self.0.pop_front();
        }
        let (then, from) = self.0[0];
        ((position - from) / (now - then).max(Self::WINDOW_SECONDS)).as_vec3()
    }
}

/// A camera that circles a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// What it looks at.
    pub target: DVec3,
    /// From there.
    pub distance: f64,
    /// About +Y; at 0 it looks along −Z.
    pub yaw: f32,
    /// How far it looks down.
    pub pitch: f32,
    /// The whole vertical angle.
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
        Camera {
            position: self.target + (rotation * Vec3::Z).as_dvec3() * self.distance,
            rotation,
            fov_y: self.fov_y,
            far: 0.0,
        }
    }

    /// A view's settings with this camera. Past 40 m from its target it sees as much further, so that zooming out loses
    /// nothing.
    pub fn view(&self, settings: v1::SetView, aspect: f32) -> v1::SetView {
        let range_scale = (self.distance / 40.0).max(1.0) as f32
            * if settings.range_scale > 0.0 { settings.range_scale } else { 1.0 };
        v1::SetView { camera: Some(self.camera().message(aspect)), everything: false, range_scale, ..settings }
    }

    /// Looks at the middle of a box from where all of it just fits.
    #[must_use]
    pub fn fitted(self, focus: &Focus, aspect: f32) -> Self {
        let (to_camera, half) = (self.camera().rotation.inverse(), ((focus.high - focus.low) / 2.0).as_vec3());
        let slope_y = (self.fov_y / 2.0).tan();
        let needed = (0..8).map(|corner| {
            let seen = to_camera * (half * Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })));
            seen.z + (seen.y.abs() / slope_y).max(seen.x.abs() / (slope_y * aspect))
        });
        Self { target: focus.low.midpoint(focus.high), distance: needed.fold(1.0, f32::max).into(), ..self }
    }

    /// Turns by a drag, in heights of the window.
    pub(crate) fn turn(&mut self, right: f32, down: f32) {
        self.yaw -= right * 4.0;
        self.pitch = (self.pitch + down * 4.0).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Turns about the eye by a drag, in heights of the window.
    pub(crate) fn look(&mut self, right: f32, down: f32) {
        self.about_eye(|orbit| orbit.turn(right / 2.0, down / 2.0));
    }

    /// Makes a change, and then moves the target so that the eye is where it was.
    pub(crate) fn about_eye(&mut self, change: impl FnOnce(&mut Self)) {
        let eye = self.camera().position;
        change(self);
        self.target += eye - self.camera().position;
    }

    /// Slides so that the target follows a drag, in heights of the window.
    pub(crate) fn pan(&mut self, right: f32, down: f32) {
        let height = 2.0 * (self.fov_y / 2.0).tan();
        self.target += (self.camera().rotation * Vec3::new(-right, down, 0.0) * height).as_dvec3() * self.distance;
    }

    /// Flies along its own axes for some seconds, the faster the further it looks.
    pub(crate) fn fly(&mut self, direction: Vec3, seconds: f64) {
        let way = self.camera().rotation * direction.with_y(0.0) + Vec3::Y * direction.y;
        self.target += way.as_dvec3() * self.distance.max(4.0) * 0.6 * seconds;
    }

    pub(crate) fn zoom(&mut self, notches: f64) {
        self.distance = (self.distance * 0.88_f64.powf(notches)).clamp(0.1, 100_000.0);
    }
}
