//! The chain's programs, and its passes as render passes at one size.

use wgpu::util::DeviceExt;

use super::PostPass;
use crate::Gpu;
use crate::render::binding;
use crate::render::copies::Canvas;
use crate::render::target::is_linear;
use crate::residency::MemoryAccount;

pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const BLOOM_LEVELS_MAX: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Program {
    Enter,
    Halve,
    Spread,
    Apply,
    Finish,
    FinishOver,
}

#[derive(Debug)]
pub(super) struct Programs {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    format: wgpu::TextureFormat,
    /// In the order of [`Program`].
    pipelines: [wgpu::RenderPipeline; 6],
}

impl Programs {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let types = [
            binding::texture(true),
            binding::texture(true),
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            binding::buffer(wgpu::BufferBindingType::Uniform, false),
        ];
        let layout = binding::layout(gpu, "post", wgpu::ShaderStages::FRAGMENT, &types);
        let module =
            binding::shader(gpu, "post", concat!(include_str!("../render/gamma.wgsl"), include_str!("post.wgsl")));
        let add = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::One, ..wgpu::BlendComponent::REPLACE };
        let pipelines = [
            ("enter", FORMAT, None),
            ("halve", FORMAT, None),
            ("spread", FORMAT, Some(wgpu::BlendState { color: add, alpha: add })),
            ("apply", FORMAT, None),
            ("apply", format, None),
            ("apply", format, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
        ];
        let pipelines = pipelines.map(|(entry, format, blend)| {
            binding::covering(gpu, &module, entry, &[Some(&layout)], wgpu::ColorTargetState { blend, ..format.into() })
        });
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("post"),
            mag_filter,
            min_filter,
            ..Default::default()
        });
        Self { layout, sampler, format, pipelines }
    }
}

/// A pass's kind, amount and radius, as the shader takes them. A number that is none counts as the least.
fn settings(pass: PostPass) -> (u32, f32, f32) {
    let within = |value: f32, least: f32, most: f32| if value > least { value.min(most) } else { least };
    match pass {
        PostPass::Bloom { intensity, radius } => (0, within(intensity, 0.0, 1.0), within(radius, 0.0, 8.0)),
        PostPass::Vignette { strength } => (1, within(strength, 0.0, 1.0), 0.0),
        PostPass::ToneMap { exposure } => (2, within(exposure, 1.0 / 64.0, 64.0), 0.0),
    }
}

/// The sizes of bloom's levels: at least one, and none under two texels a side after that.
fn level_sizes(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    let half = |size: [u32; 2]| size.map(|side| side.div_ceil(2));
    std::iter::successors(Some(half(size)), move |&size| (size[0].min(size[1]) > 2).then(|| half(size)))
        .take(BLOOM_LEVELS_MAX)
}

#[derive(Debug)]
pub(super) struct Steps {
    pub(super) size: [u32; 2],
    /// The scene's, then one or two of half floats, then bloom's levels.
    canvases: Vec<Canvas>,
    floats: usize,
    /// Each one's program, inputs, and the canvas that it writes; `None` for the frame.
    steps: Vec<(Program, wgpu::BindGroup, Option<usize>)>,
}

impl Steps {
    pub(super) fn new(
        gpu: &Gpu,
        programs: &Programs,
        passes: &[PostPass],
        size: [u32; 2],
        memory_account: &MemoryAccount,
    ) -> Self {
        let (floats, blooms) = (passes.len().min(2), passes.iter().any(|pass| matches!(pass, PostPass::Bloom { .. })));
        let wanted =
            std::iter::repeat_n(size, floats).chain(level_sizes(size).filter(|_| blooms)).map(|size| (size, FORMAT));
        let canvases: Vec<_> = [(size, programs.format)]
            .into_iter()
            .chain(wanted)
            .map(|(size, format)| Canvas::new(gpu, memory_account, "post", size, format))
            .collect();
        let (levels, mut steps) = (1 + floats..canvases.len(), Vec::new());
        let mut add = |program, (kind, amount, radius): (u32, f32, f32), inputs: [usize; 2], output: Option<usize>| {
            let gamma = matches!(program, Program::Enter | Program::Finish) && !is_linear(programs.format);
            let words =
                [kind, amount.to_bits(), radius.to_bits(), (levels.len() as f32).to_bits(), gamma.into(), 0, 0, 0];
            let (contents, usage) = (bytemuck::cast_slice(&words), wgpu::BufferUsages::UNIFORM);
            let uniform = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("post"),
                contents,
                usage,
            });
            let [image, level] = inputs.map(|at| wgpu::BindingResource::TextureView(&canvases[at].view));
            let resources =
                [image, level, wgpu::BindingResource::Sampler(&programs.sampler), uniform.as_entire_binding()];
            steps.push((program, binding::group(gpu, "post", &programs.layout, resources), output));
        };
        add(Program::Enter, Default::default(), [0; 2], Some(1));
        for (nth, &pass) in passes.iter().enumerate() {
            let (settings, image, mut level) = (settings(pass), 1 + nth % 2, 1 + nth % 2);
            if let PostPass::Bloom { .. } = pass {
                for smaller in levels.clone() {
                    add(Program::Halve, settings, [std::mem::replace(&mut level, smaller); 2], Some(smaller));
                }
                for larger in levels.clone().rev().skip(1) {
                    add(Program::Spread, settings, [std::mem::replace(&mut level, larger); 2], Some(larger));
                }
            }
            let output = (nth + 1 < passes.len()).then_some(3 - image);
            add(if output.is_some() { Program::Apply } else { Program::Finish }, settings, [image, level], output);
        }
        Self { size, canvases, floats, steps }
    }

    pub(super) fn scene(&self) -> &wgpu::TextureView {
        &self.canvases[0].view
    }

    /// What its targets would take for a picture of this size.
    pub(super) fn bytes_at(&self, size: [u32; 2]) -> u64 {
        let pixels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let levels = level_sizes(size).filter(|_| self.canvases.len() > 1 + self.floats).map(pixels).sum::<u64>();
        let scene = self.scene().texture().format().block_copy_size(None).unwrap_or(4);
        pixels(size) * (u64::from(scene) + 8 * self.floats as u64) + 8 * levels
    }

    pub(super) fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        programs: &Programs,
        frame: &wgpu::TextureView,
        over: bool,
    ) -> u64 {
        for (program, group, output) in &self.steps {
            let program = if over && *program == Program::Finish { Program::FinishOver } else { *program };
            let adds = matches!(program, Program::Spread | Program::FinishOver);
            let load = if adds { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
            let mut pass =
                binding::color_pass(encoder, "post", output.map_or(frame, |at| &self.canvases[at].view), load);
            pass.set_pipeline(&programs.pipelines[program as usize]);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        }
        self.steps.len() as u64
    }
}
