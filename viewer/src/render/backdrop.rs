//! What is behind the effects.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::binding;
use super::buffer::Uniform;
use crate::camera::NEAR_METRES;
use crate::{Camera, Gpu};

/// The paving repeats over this many metres, as the shader has it.
const PERIOD_METRES: f64 = 64.0;

/// What is behind the effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backdrop {
    /// One gamma-encoded colour, with its alpha.
    Plain([f32; 4]),
    /// A dusk sky, and a paved ground that hides what is below it.
    Dusk {
        /// The ground's height, if there is one.
        ground: Option<f64>,
    },
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Uniforms {
    right: Vec4,
    up: Vec4,
    forward: Vec4,
    place: Vec4,
}

const _: () = assert!(size_of::<Uniforms>() == 64);

#[derive(Debug)]
pub(super) struct Dusk {
    pipeline: wgpu::RenderPipeline,
    uniforms: Uniform<Uniforms>,
    group: wgpu::BindGroup,
}

impl Dusk {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("backdrop.wgsl"));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("backdrop"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState::default(),
            depth_stencil: Some(binding::depth_state(false, true)),
            multisample: wgpu::MultisampleState::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let uniforms = Uniform::new(gpu, "backdrop");
        let group =
            binding::group(gpu, "backdrop", &pipeline.get_bind_group_layout(0), [uniforms.buffer.as_entire_binding()]);
        Self { pipeline, uniforms, group }
    }

    pub(super) fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        camera: &Camera,
        aspect: f32,
        ground: Option<f64>,
    ) {
        let slope = (camera.fov_y / 2.0).tan();
        let [x, z] = [camera.position.x, camera.position.z].map(|axis| axis.rem_euclid(PERIOD_METRES) as f32);
        let uniforms = Uniforms {
            right: (camera.rotation * Vec3::X * slope * aspect).extend(NEAR_METRES),
            up: (camera.rotation * Vec3::Y * slope)
                .extend(ground.map_or(0.0, |ground| (camera.position.y - ground) as f32)),
            forward: camera.forward().extend(0.0),
            place: Vec4::new(x, z, 0.0, 0.0),
        };
        self.uniforms.set(gpu, uniforms);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.draw(0..3, 0..1);
    }
}
