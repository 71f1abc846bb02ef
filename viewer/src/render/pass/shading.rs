//! The uniforms of the lane's shader: the view, and a row for each combination of light and fog in use.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use emberline_codec::OPENINGS_MAX;
use emberline_lane::{Fog, Light, Run, Stratum};
use emberline_proto::v1;
use glam::{IVec3, Mat4, Vec3, Vec3Swizzles, Vec4};

use super::binding;
use super::buffer::{GrowingBuffer, Uniform};
use crate::camera::NEAR_METRES;
use crate::geometry::Cell;
use crate::models::{LAMPS_MAX, Lamp};
use crate::{Backdrop, Gpu, Scene};

/// Rows are kept from frame to frame, so each is written once, until there are this many.
const ROWS_KEPT: usize = 256;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct View {
    view_projection: Mat4,
    /// These three end in the near limit, the height above the level ground, and the far limit.
    axes: [Vec4; 3],
    cell: IVec3,
    stars: f32,
    within: Vec3,
    seconds: f32,
    /// These two end in the fog's end, and its change a metre.
    fog_and_zenith: [Vec4; 2],
    /// Horizon, glow, the way to the light, and ambient.
    colors: [Vec4; 4],
    diffuse: Vec3,
    lamp_count: u32,
    /// Each one's place and range, and its colour.
    lamps: [[Vec4; 2]; LAMPS_MAX],
    /// The least and the greatest (x, z) of each opening of the ground, from the eye. An unused one has no area.
    openings: [Vec4; OPENINGS_MAX],
}

impl View {
    fn of(scene: &Scene, aspect: f32, seconds: f32, lamps: &[Lamp]) -> Self {
        let (camera, Light { ambient, diffuse, to_light }) = (&scene.camera, scene.atmosphere.light);
        let (sky, ground, openings) = match scene.backdrop {
            Backdrop::Sky { sky, ground, openings } => (sky, ground, openings),
            Backdrop::Plain(_) | Backdrop::Host(_) => Default::default(),
        };
        let mut openings_from_eye = [Vec4::ZERO; OPENINGS_MAX];
        for (from_eye, opening) in openings_from_eye.iter_mut().zip(openings.as_slice()) {
            let [low, high] = [opening.low, opening.high].map(|corner| (corner - camera.position.xz()).as_vec2());
            *from_eye = Vec4::from((low, high));
        }
        let (slope, height) =
            ((camera.fov_y / 2.0).tan(), ground.map_or(0.0, |ground| (camera.position.y - ground) as f32));
        let (Cell { whole: cell, within }, fog) =
            (Cell::of(camera.position), Row::new(Vec3::ONE, Fog::Scene.row(&scene.atmosphere, camera.far)));
        let color = |color: Option<v1::Color>| Vec3::from(color.unwrap_or_default());
        Self {
            view_projection: camera.view_projection(aspect),
            axes: [
                (camera.rotation * Vec3::X * slope * aspect).extend(NEAR_METRES),
                (camera.rotation * Vec3::Y * slope).extend(height),
                camera.forward().extend(camera.far),
            ],
            cell,
            stars: sky.stars,
            within,
            seconds,
            fog_and_zenith: [fog.fog_color.extend(fog.fog_end), color(sky.zenith).extend(fog.fog_per_metre)],
            colors: [color(sky.horizon), color(sky.glow), to_light, ambient].map(|vector| vector.extend(0.0)),
            diffuse,
            openings: openings_from_eye,
            lamp_count: lamps.len() as u32,
            lamps: std::array::from_fn(|at| {
                lamps
                    .get(at)
                    .map_or_else(Default::default, |lamp| [lamp.from_eye.extend(lamp.range), lamp.color.extend(0.0)])
            }),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Row {
    light: Vec3,
    fog_end: f32,
    fog_color: Vec3,
    fog_per_metre: f32,
    soft_metres: f32,
    distortion: f32,
    far: f32,
    nearness: f32,
}

const _: () = assert!(size_of::<View>() == 640 && size_of::<Row>() == 48);

impl Row {
    fn of(run: &Run, scene: &Scene) -> Self {
        let atmosphere = run.light_override.as_ref().unwrap_or(&scene.atmosphere);
        let light = if run.lit { atmosphere.light.factor() } else { Vec3::ONE };
        let (far, nearness) = if run.optics.stratum == Stratum::Sky { (0.0, 1e-9) } else { (scene.camera.far, 1.0) };
        Self {
            soft_metres: run.optics.soft_metres,
            distortion: run.optics.distortion_metres / (2.0 * (scene.camera.fov_y / 2.0).tan()),
            far,
            nearness,
            ..Self::new(light, run.fog.row(atmosphere, scene.camera.far))
        }
    }

    fn new(light: Vec3, fog: Option<emberline_lane::FogRow>) -> Self {
        let clear = Self { light, ..Self::zeroed() };
        fog.map_or(clear, |fog| Self {
            fog_end: fog.end,
            fog_color: fog.color,
            fog_per_metre: 1.0 / (fog.end - fog.start).max(0.001),
            ..clear
        })
    }
}

#[derive(Debug)]
pub(super) struct Shading {
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) group: wgpu::BindGroup,
    /// The offset of each run's row.
    pub(super) offsets: Vec<u32>,
    view: Uniform<View>,
    rows: GrowingBuffer,
    written: HashMap<[u32; 12], u32>,
}

impl Shading {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let types = [false, true].map(|dynamic| binding::buffer(wgpu::BufferBindingType::Uniform, dynamic));
        let layout = binding::layout(gpu, "shading", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        let view = Uniform::new(gpu, "view");
        let rows = GrowingBuffer::new(gpu, "shading", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        Self {
            group: bind(gpu, &layout, &view, &rows),
            layout,
            offsets: Vec::new(),
            view,
            rows,
            written: HashMap::new(),
        }
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        aspect: f32,
        seconds: f32,
        lamps: &[Lamp],
        runs: &[Run],
    ) {
        self.view.set(gpu, View::of(scene, aspect, seconds, lamps));
        if self.written.len() > ROWS_KEPT {
            self.written.clear();
        }
        let stride =
            gpu.device.limits().min_uniform_buffer_offset_alignment.max(size_of::<Row>().next_power_of_two() as u32);
        let mut first_new = self.written.len() as u32 * stride;
        self.offsets.clear();
        for run in runs {
            let next = self.written.len() as u32 * stride;
            self.offsets.push(*self.written.entry(bytemuck::cast(Row::of(run, scene))).or_insert(next));
        }
        if self.rows.reserve(gpu, self.written.len() as u64 * u64::from(stride)).is_some() {
            (self.group, first_new) = (bind(gpu, &self.layout, &self.view, &self.rows), 0);
        }
        for (row, &offset) in self.written.iter().filter(|(_, offset)| **offset >= first_new) {
            gpu.queue.write_buffer(&self.rows.buffer, offset.into(), bytemuck::bytes_of(row));
        }
    }
}

fn bind(gpu: &Gpu, layout: &wgpu::BindGroupLayout, view: &Uniform<View>, rows: &GrowingBuffer) -> wgpu::BindGroup {
    let row =
        wgpu::BufferBinding { buffer: &rows.buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<Row>() as u64) };
    binding::group(gpu, "shading", layout, [view.buffer.as_entire_binding(), wgpu::BindingResource::Buffer(row)])
}
