//! A three.js camera and target, as the viewer takes them.

use emberline_viewer::embed::{FRAME_VECTORS, HostView, Output};
use emberline_viewer::{Camera, HostDepth};
use glam::{DVec3, Mat4, Quat};
use wasm_bindgen::prelude::*;

/// What a render target holds.
#[wasm_bindgen]
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// It holds gamma-encoded colours, as a canvas does.
    Gamma,
    /// It holds linear light, up to 1.
    Linear,
    /// It holds any amount of linear light.
    Hdr,
}

/// The camera that a frame is made for.
#[wasm_bindgen]
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub(crate) camera: Camera,
    /// The picture's width over its height.
    pub(crate) aspect: f32,
}

#[wasm_bindgen]
impl Eye {
    /// Takes a position and a quaternion in the stage's space, and the vertical angle of view in radians.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "number[]")] position: &[f64],
        #[wasm_bindgen(unchecked_param_type = "number[]")] rotation: &[f32],
        fov_y: f32,
        aspect: f32,
    ) -> Eye {
        let position = DVec3::from_slice(position);
        let rotation = Quat::from_slice(rotation).normalize();
        Self { camera: Camera { position, rotation, fov_y, far: 0.0 }, aspect }
    }

    /// The view that a draw list is made with. three.js knows its projection and its target only as it draws, so
    /// `writeView` replaces those then.
    pub(crate) fn host_view(&self, has_color_copy: bool) -> HostView {
        HostView { aspect: self.aspect, has_color_copy, ..unknown_view() }
    }
}

fn unknown_view() -> HostView {
    HostView {
        aspect: 1.0,
        view_projection: Mat4::IDENTITY,
        depth: HostDepth { near: 1.0, far: f32::INFINITY, reversed: false },
        output: Output::Gamma,
        has_depth_copy: true,
        has_color_copy: false,
        // Each source is a batch of its own, so that the scene's transparent objects can come between any two.
        merges: false,
    }
}

/// Puts one render's projection and target into a frame's uniforms. The matrix takes positions from the frame's eye.
#[wasm_bindgen(js_name = writeView)]
pub fn write_view(
    frame_uniforms: &mut [f32],
    #[wasm_bindgen(unchecked_param_type = "number[]")] view_projection: &[f32],
    near: f32,
    far: f32,
    reversed: bool,
    encoding: Encoding,
    has_depth_copy: bool,
) -> Result<(), JsError> {
    let output = match encoding {
        Encoding::Gamma => Output::Gamma,
        Encoding::Linear => Output::Linear,
        Encoding::Hdr => Output::Hdr,
    };
    let view_projection = Mat4::from_cols_slice(view_projection);
    let depth = HostDepth { near, far, reversed };
    let view = HostView { view_projection, depth, output, has_depth_copy, ..unknown_view() };
    let vectors: &mut [[f32; 4]; FRAME_VECTORS] = frame_uniforms.as_chunks_mut().0.try_into()?;
    view.write(vectors);
    Ok(())
}
