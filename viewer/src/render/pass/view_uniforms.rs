//! What the lane's shader knows of the camera, the sky and the lights. It is the same for all of a frame's runs.

use bytemuck::{Pod, Zeroable};
use emberline_codec::{OPENINGS_MAX, Openings};
use emberline_lane::Fog;
use emberline_proto::v1;
use glam::{DVec3, IVec3, Mat4, Vec3, Vec3Swizzles, Vec4};

use super::frame::Frame;
use crate::scene::cell::CellPosition;
use crate::scene::{Backdrop, Camera};
use crate::shading::graph;
use crate::shading::lamp::{LAMPS_MAX, LampUniforms, lamp_uniforms};
use crate::shading::row::FogUniforms;

/// The water's waves repeat after this long, so their clock can wrap and stay exact in an `f32`. `scenery.wgsl` has the same.
const WAVE_PERIOD_SECONDS: f64 = 64.0;

/// `View` in `shader/bindings.wgsl` has the same fields, and describes each.
///
/// WGSL aligns each `vec3f` to 16 bytes, so one that no number follows is a `Vec4` here.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct ViewUniforms {
    view_projection: Mat4,
    right: Vec3,
    near: f32,
    up: Vec3,
    height: f32,
    forward: Vec3,
    far: f32,
    cell: IVec3,
    stars: f32,
    within: Vec3,
    seconds: f32,
    fog_color: Vec3,
    fog_end: f32,
    zenith: Vec3,
    fog_per_metre: f32,
    horizon: Vec3,
    time: f32,
    glow: Vec4,
    to_light: Vec4,
    ambient: Vec4,
    diffuse: Vec3,
    lamp_count: u32,
    lamps: [LampUniforms; LAMPS_MAX],
    openings: [Vec4; OPENINGS_MAX],
}

const _: () = assert!(size_of::<ViewUniforms>() == 1408);

impl ViewUniforms {
    pub(super) fn of(frame: &Frame<'_>) -> Self {
        let scene = frame.scene;
        let camera = &scene.camera;
        let aspect = frame.target.aspect();
        let slope = camera.vertical_slope();
        let eye = CellPosition::of(camera.position);
        let light = scene.atmosphere.light;
        let fog = FogUniforms::of(Fog::Scene.row(&scene.atmosphere, camera.far));
        let mut uniforms = Self {
            view_projection: camera.view_projection(aspect),
            right: camera.rotation * Vec3::X * slope * aspect,
            near: Camera::NEAR_METRES,
            up: camera.rotation * Vec3::Y * slope,
            forward: camera.forward(),
            far: camera.far,
            cell: eye.cell,
            within: eye.within,
            seconds: frame.seconds.rem_euclid(WAVE_PERIOD_SECONDS) as f32,
            time: graph::time_input(frame.seconds),
            fog_color: fog.color,
            fog_end: fog.end,
            fog_per_metre: fog.per_metre,
            to_light: light.to_light.extend(0.0),
            ambient: light.ambient.extend(0.0),
            diffuse: light.diffuse,
            lamp_count: frame.models.lamps.len() as u32,
            lamps: lamp_uniforms(&frame.models.lamps),
            ..Self::zeroed()
        };
        if let Backdrop::Sky { sky, ground, openings } = scene.backdrop {
            uniforms.set_sky(sky);
            uniforms.set_ground(ground, &openings, camera.position);
        }
        uniforms
    }

    fn set_sky(&mut self, sky: v1::Sky) {
        let color = |color: Option<v1::Color>| Vec3::from(color.unwrap_or_default());
        self.stars = sky.stars;
        self.zenith = color(sky.zenith);
        self.horizon = color(sky.horizon);
        self.glow = color(sky.glow).extend(0.0);
    }

    /// An opening that is not used stays zero, and so has no area.
    fn set_ground(&mut self, ground: Option<f64>, openings: &Openings, eye: DVec3) {
        self.height = ground.map_or(0.0, |ground| (eye.y - ground) as f32);
        for (uniforms, opening) in self.openings.iter_mut().zip(openings.as_slice()) {
            let low = (opening.low - eye.xz()).as_vec2();
            let high = (opening.high - eye.xz()).as_vec2();
            *uniforms = Vec4::new(low.x, low.y, high.x, high.y);
        }
    }
}
