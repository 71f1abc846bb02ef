//! What an engine says for each frame.

use std::f32::consts::PI;

use emberline_viewer::embed::{HostView, Mat4, Output, Shot, Vec4};
use emberline_viewer::{Camera, HostDepth};

use crate::arguments::require;
use crate::options::EmberlineViewerPose;
use crate::result::Failure;

/// What an engine's colour target holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EmberlineViewerOutput {
    /// It holds gamma-encoded colour, and blends that. Effects are authored for this.
    Gamma = 0,
    /// It blends linear light, as an sRGB or a float format does.
    Linear = 1,
    /// It holds linear light that may pass white, as that of a material which glows then does.
    Hdr = 2,
}

/// The camera of one frame, and how the engine draws it.
#[repr(C)]
pub struct EmberlineViewerShot {
    /// The pose of a perspective camera that looks along its own -Z.
    pub camera: EmberlineViewerPose,
    /// The whole vertical angle of view.
    pub fov_y: f32,
    /// The picture's width over its height.
    pub aspect: f32,
    /// The distance of the near plane.
    pub near_metres: f32,
    /// The distance of the far plane; 0 stands for infinity.
    pub far_metres: f32,
    /// Whether the near plane has depth 1 and the far one 0. Clip space's depth must then run from 0 to 1.
    pub is_depth_reversed: bool,
    /// The engine's own projection times its view's rotation, with no translation, column by column. All zeros stands
    /// for OpenGL's usual one, made of the fields above.
    pub view_projection: [f32; 16],
    /// What the colour target holds, as an `EmberlineViewerOutput`.
    pub output: u32,
    /// Whether the engine copies its depth when a batch asks. Without that, soft particles have hard edges.
    pub has_depth_copy: bool,
    /// Whether the engine copies its picture when a batch asks. Without that, distortion is left out.
    pub has_color_copy: bool,
    /// Whether each effect's draws stay batches of their own, for an engine that sorts them among its own.
    pub keeps_draws_apart: bool,
    /// Whether to draw the moment `game_time`, and not the latest one that plays smoothly.
    pub has_game_time: bool,
    /// A moment on the clock that the game server sends.
    pub game_time: f64,
}

impl EmberlineViewerShot {
    pub(crate) fn read(&self) -> Result<(Shot, HostView), Failure> {
        let (position, rotation) = self.camera.read()?;
        require(self.fov_y > 0.0 && self.fov_y < PI, "fov_y must be between 0 and pi radians")?;
        require(self.aspect > 0.0 && self.aspect.is_finite(), "aspect must be positive and finite")?;
        require(!self.has_game_time || self.game_time.is_finite(), "game_time must be finite")?;
        let depth = self.depth()?;

        let mut view_projection = Mat4::from_cols_array(&self.view_projection);
        require(view_projection.is_finite(), "view_projection must be finite")?;
        if view_projection == Mat4::ZERO {
            view_projection = self.usual_projection(depth) * Mat4::from_quat(rotation.inverse());
        }
        let host = HostView {
            aspect: self.aspect,
            view_projection,
            depth,
            output: self.output()?,
            has_depth_copy: self.has_depth_copy,
            has_color_copy: self.has_color_copy,
            merges: !self.keeps_draws_apart,
        };
        let camera = Camera { position, rotation, fov_y: self.fov_y, far: 0.0 };
        Ok((Shot { camera, game_time: self.has_game_time.then_some(self.game_time) }, host))
    }

    fn depth(&self) -> Result<HostDepth, Failure> {
        let near = self.near_metres;
        let far = if self.far_metres == 0.0 { f32::INFINITY } else { self.far_metres };
        require(near > 0.0 && far > near, "near_metres must be positive, and far_metres greater or 0")?;
        Ok(HostDepth { near, far, reversed: self.is_depth_reversed })
    }

    fn output(&self) -> Result<Output, Failure> {
        let outputs = [
            (EmberlineViewerOutput::Gamma, Output::Gamma),
            (EmberlineViewerOutput::Linear, Output::Linear),
            (EmberlineViewerOutput::Hdr, Output::Hdr),
        ];
        let named = outputs.into_iter().find(|&(in_c, _)| in_c as u32 == self.output);
        let (_, output) = named.ok_or_else(|| Failure::invalid("output must be an EmberlineViewerOutput"))?;
        Ok(output)
    }

    fn usual_projection(&self, HostDepth { near, far, reversed }: HostDepth) -> Mat4 {
        let focal = (self.fov_y / 2.0).tan().recip();
        let [at_near, at_far] = if reversed { [1.0, 0.0] } else { [-1.0, 1.0] };
        // After the division by w, depth is `offset + slope / distance`. This form holds for an infinite far plane too.
        let slope = (at_near - at_far) / (near.recip() - far.recip());
        let offset = at_far - slope / far;
        let z_axis = Vec4::new(0.0, 0.0, -offset, -1.0);
        Mat4::from_cols(Vec4::X * focal / self.aspect, Vec4::Y * focal, z_axis, Vec4::Z * slope)
    }
}

#[cfg(test)]
mod tests {
    use emberline_viewer::embed::Vec3;

    use super::*;

    /// Where the usual projection of a square picture, 90° high and with its near plane at 1 m, puts a point.
    fn projected(far_metres: f32, is_depth_reversed: bool, point: Vec3) -> Vec3 {
        let shot = EmberlineViewerShot {
            camera: EmberlineViewerPose { position: [0.0; 3], rotation: [0.0; 4] },
            fov_y: PI / 2.0,
            aspect: 1.0,
            near_metres: 1.0,
            far_metres,
            is_depth_reversed,
            view_projection: [0.0; 16],
            output: 0,
            has_depth_copy: false,
            has_color_copy: false,
            keeps_draws_apart: false,
            has_game_time: false,
            game_time: 0.0,
        };
        let (_, host) = shot.read().unwrap();
        host.view_projection.project_point3(point)
    }

    #[test]
    fn the_usual_projection_takes_the_near_and_far_planes_to_the_ends_of_clip_space() {
        for (is_reversed, at_near, at_far) in [(false, -1.0, 1.0), (true, 1.0, 0.0)] {
            for (far_metres, furthest) in [(10.0, 10.0), (0.0, 1e9)] {
                let corner = |distance| projected(far_metres, is_reversed, Vec3::new(1.0, 1.0, -1.0) * distance);
                assert!(corner(1.0_f32).abs_diff_eq(Vec3::new(1.0, 1.0, at_near), 1e-5));
                assert!(corner(furthest).abs_diff_eq(Vec3::new(1.0, 1.0, at_far), 1e-5));
            }
        }
    }
}
