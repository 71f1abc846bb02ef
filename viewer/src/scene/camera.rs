//! The perspective camera, and its projection.

use emberline_lane::{Eye, ViewId};
use emberline_proto::v1;
use glam::{DVec3, Mat4, Quat, Vec3, Vec4};

/// A perspective camera that looks along its own −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position in the world.
    pub position: DVec3,
    /// The rotation from the camera's own axes to the world's.
    pub rotation: Quat,
    /// The whole vertical angle of view, in radians.
    pub fov_y: f32,
    /// Fragments further than this many metres are discarded. 0 is no limit.
    pub far: f32,
}

impl Camera {
    /// The distance of the near plane. Depth is reversed and has no far plane, so it can be close at no cost in precision.
    pub(crate) const NEAR_METRES: f32 = 0.02;

    pub(crate) fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The camera as the lane's sort takes it.
    pub(crate) fn eye(&self) -> Eye {
        Eye { view: ViewId::default(), position: self.position, forward: self.forward() }
    }

    /// Half the height in metres that the picture covers at a depth of 1 m.
    pub(crate) fn vertical_slope(&self) -> f32 {
        (self.fov_y / 2.0).tan()
    }

    /// The matrix to clip space. It only rotates and projects: positions come with the camera's subtracted.
    pub(crate) fn view_projection(&self, aspect: f32) -> Mat4 {
        let focal = 1.0 / self.vertical_slope();
        // Clip z is constant and clip w is the view depth, so depth is 1 at the near plane and 0 at infinity.
        let projection =
            Mat4::from_cols(Vec4::X * focal / aspect, Vec4::Y * focal, Vec4::NEG_W, Vec4::Z * Self::NEAR_METRES);
        projection * Mat4::from_quat(self.rotation.inverse())
    }

    /// The camera as the daemon's cull takes it.
    pub fn message(&self, aspect: f32) -> v1::Camera {
        let Self { position, rotation, fov_y, far } = *self;
        v1::Camera { position: Some(position.into()), rotation: Some(rotation.into()), fov_y, aspect, far }
    }
}
