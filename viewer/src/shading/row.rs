//! One run's light, fog and optics, as every shader takes them.

use bytemuck::{Pod, Zeroable};
use emberline_lane::{FogRow, RasterBias, Run, Stratum};
use glam::Vec3;

use crate::scene::Scene;

/// Fog thickens over at least this distance, so that one whose start and end are equal divides nothing by zero.
const FOG_DEPTH_METRES_MIN: f32 = 0.001;
/// The sky's depth is multiplied by this, which puts it behind all else.
const SKY_NEARNESS: f32 = 1e-9;

/// Fog as the shader takes it. All zeros is no fog.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FogUniforms {
    pub(crate) color: Vec3,
    /// The depth at which only fog shows.
    pub(crate) end: f32,
    /// The reciprocal of the distance from its start to its end.
    pub(crate) per_metre: f32,
}

impl FogUniforms {
    pub(crate) fn of(fog: Option<FogRow>) -> Self {
        let Some(fog) = fog else { return Self::default() };
        Self { color: fog.color, end: fog.end, per_metre: 1.0 / (fog.end - fog.start).max(FOG_DEPTH_METRES_MIN) }
    }
}

/// One run's light, fog and optics. `Shading` in the renderer's `bindings.wgsl` describes each field.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Row {
    light: Vec3,
    fog_end: f32,
    fog_color: Vec3,
    fog_per_metre: f32,
    soft_metres: f32,
    distortion: f32,
    far: f32,
    nearness: f32,
    tint: Vec3,
    lamp_share: f32,
    field_edge: f32,
    /// A uniform's size is a multiple of 16 bytes.
    padding: [f32; 3],
}

impl Row {
    pub(crate) fn of(run: &Run, scene: &Scene) -> Self {
        let camera = &scene.camera;
        let atmosphere = run.light_override.as_ref().unwrap_or(&scene.atmosphere);
        let fog = FogUniforms::of(run.fog.row(atmosphere, camera.far));
        let is_sky = run.optics.stratum == Stratum::Sky;
        Self {
            light: if run.lit { atmosphere.light.factor() } else { Vec3::ONE },
            fog_end: fog.end,
            fog_color: fog.color,
            fog_per_metre: fog.per_metre,
            soft_metres: run.optics.soft_metres,
            distortion: run.optics.distortion_metres / (2.0 * camera.vertical_slope()),
            far: if is_sky { 0.0 } else { camera.far },
            nearness: if is_sky { SKY_NEARNESS } else { 1.0 },
            tint: run.tint,
            lamp_share: (run.lit && !is_sky).into(),
            field_edge: run.optics.field_edge,
            padding: [0.0; 3],
        }
    }
}

/// The constant part of a raster bias, as the factor by which a fragment counts as nearer. Back ends disagree on the
/// unit of their own.
pub(crate) fn depth_factor(bias: RasterBias) -> f32 {
    // A step is one part in 2²³ of the depth, which is the precision of an `f32`.
    (1.0 + bias.constant as f32 * f32::EPSILON).max(0.0)
}
