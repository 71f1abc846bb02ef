//! The compute pipelines, and the order that they run in.

use super::buffers::FrameUniforms;
use super::counts::{Shape, TILE};
use crate::render::gpu::{Gpu, binding};

const SHADER: &str = concat!(
    include_str!("shader/bindings.wgsl"),
    include_str!("shader/look.wgsl"),
    include_str!("shader/math.wgsl"),
    include_str!("shader/particle.wgsl"),
    include_str!("shader/curve.wgsl"),
    include_str!("shader/formula.wgsl"),
    include_str!("shader/axes.wgsl"),
    include_str!("shader/patch.wgsl"),
    include_str!("shader/sort.wgsl"),
    include_str!("shader/inputs.wgsl"),
    include_str!("shader/quads.wgsl"),
    include_str!("shader/heads.wgsl"),
    include_str!("shader/outlines.wgsl"),
    include_str!("shader/meshes.wgsl"),
);

/// A dispatch is laid out in lines of this many workgroups, since one side may not pass 65,535.
const LINE_GROUPS: u32 = 1 << 15;

#[derive(Debug)]
pub(super) struct Passes {
    apply_patches: wgpu::ComputePipeline,
    sort_tiles: wgpu::ComputePipeline,
    expand_quads: wgpu::ComputePipeline,
    evaluate_heads: wgpu::ComputePipeline,
    expand_rows: wgpu::ComputePipeline,
    expand_meshes: wgpu::ComputePipeline,
}

impl Passes {
    pub(super) fn new(gpu: &Gpu, group_layout: &wgpu::BindGroupLayout) -> Self {
        let module = gpu.shader("particles", SHADER);
        let layout = binding::pipeline_layout(gpu, "particles", &[Some(group_layout)]);
        let pipeline = |entry_point| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        };
        Self {
            apply_patches: pipeline("apply_patches"),
            sort_tiles: pipeline("sort_tiles"),
            expand_quads: pipeline("expand_quads"),
            evaluate_heads: pipeline("evaluate_heads"),
            expand_rows: pipeline("expand_rows"),
            expand_meshes: pipeline("expand_meshes"),
        }
    }

    /// Encodes all the dispatches, but for those of a shape that the frame does not have.
    pub(super) fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        group: &wgpu::BindGroup,
        frame: &FrameUniforms,
        has_shape: impl Fn(Shape) -> bool,
    ) {
        let tiles_if = |shape| if has_shape(shape) { frame.tiles } else { 0 };
        let descriptor = wgpu::ComputePassDescriptor { label: Some("particles"), timestamp_writes: None };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_bind_group(0, group, &[]);
        dispatch(&mut pass, &self.apply_patches, frame.patches.div_ceil(TILE));
        dispatch(&mut pass, &self.sort_tiles, frame.tiles);
        dispatch(&mut pass, &self.expand_quads, tiles_if(Shape::Plain));
        dispatch(&mut pass, &self.evaluate_heads, tiles_if(Shape::Outline));
        dispatch(&mut pass, &self.expand_rows, frame.rows.div_ceil(TILE));
        dispatch(&mut pass, &self.expand_meshes, tiles_if(Shape::Mesh));
    }
}

/// Runs at least this many workgroups. The last line is filled up, so each shader checks its own number.
fn dispatch(pass: &mut wgpu::ComputePass<'_>, pipeline: &wgpu::ComputePipeline, workgroups: u32) {
    if workgroups > 0 {
        pass.set_pipeline(pipeline);
        pass.dispatch_workgroups(workgroups.min(LINE_GROUPS), workgroups.div_ceil(LINE_GROUPS), 1);
    }
}
