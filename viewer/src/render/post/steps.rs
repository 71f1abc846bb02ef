//! A list of post passes as render passes, with their textures, at one size.

use bytemuck::{Pod, Zeroable};
use wgpu::util::DeviceExt;

use super::post_pass::PostPass;
use super::programs::{Program, Programs};
use crate::render::gpu::texture::HALF_FLOAT_FORMAT;
use crate::render::gpu::{Gpu, binding, fullscreen, texture};
use crate::render::residency::{MemoryAccount, RenderTexture};

const BLOOM_LEVELS_MAX: usize = 6;
// These are the ranges that `PostPass` documents.
const BLOOM_RADIUS_MAX: f32 = 8.0;
const EXPOSURE_MAX: f32 = 64.0;
// `post.wgsl` has the same numbers.
const KIND_BLOOM: u32 = 0;
const KIND_VIGNETTE: u32 = 1;
const KIND_TONE_MAP: u32 = 2;

/// One step's uniforms. `Settings` in `post.wgsl` has the same fields, and describes each.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Settings {
    kind: u32,
    amount: f32,
    radius: f32,
    levels: f32,
    is_gamma: u32,
    _padding: [u32; 3],
}

impl Settings {
    fn of(pass: PostPass) -> Self {
        let zero = Self::default();
        match pass {
            PostPass::Bloom { intensity, radius } => {
                let radius = within(radius, 0.0, BLOOM_RADIUS_MAX);
                Self { kind: KIND_BLOOM, amount: within(intensity, 0.0, 1.0), radius, ..zero }
            }
            PostPass::Vignette { strength } => Self { kind: KIND_VIGNETTE, amount: within(strength, 0.0, 1.0), ..zero },
            PostPass::ToneMap { exposure } => {
                Self { kind: KIND_TONE_MAP, amount: within(exposure, 1.0 / EXPOSURE_MAX, EXPOSURE_MAX), ..zero }
            }
        }
    }
}

/// Clamps a setting. One that is not a number counts as the least, which `f32::clamp` would let through.
fn within(value: f32, least: f32, most: f32) -> f32 {
    if value > least { value.min(most) } else { least }
}

/// One render pass.
#[derive(Debug)]
struct Step {
    program: Program,
    inputs: wgpu::BindGroup,
    /// The texture that it writes, or `None` for the frame.
    output: Option<wgpu::TextureView>,
}

#[derive(Debug)]
pub(super) struct Steps {
    pub(super) size: [u32; 2],
    /// The texture that the scene is drawn into.
    input: RenderTexture,
    /// The one or two textures of half floats that the passes read alternately.
    images: Vec<RenderTexture>,
    /// Bloom's levels, the largest first. There are none if no pass is bloom.
    bloom_levels: Vec<RenderTexture>,
    /// The texture that graphs draw their light above white into. Most scenes have none.
    glow: Option<RenderTexture>,
    steps: Vec<Step>,
}

impl Steps {
    /// `passes` must not be empty.
    pub(super) fn new(
        gpu: &Gpu,
        programs: &Programs,
        passes: &[PostPass],
        size: [u32; 2],
        has_glow: bool,
        memory_account: &MemoryAccount,
    ) -> Self {
        let half_floats = |size| RenderTexture::new(gpu, memory_account, "post", size, HALF_FLOAT_FORMAT);
        let input = RenderTexture::new(gpu, memory_account, "post", size, programs.frame_format);
        // The last pass writes the frame, so a single pass needs only one image.
        let images: Vec<_> = (0..passes.len().min(2)).map(|_| half_floats(size)).collect();
        let bloom_levels = if has_bloom(passes) { level_sizes(size).map(half_floats).collect() } else { Vec::new() };

        let glow = has_glow.then(|| half_floats(size));

        let mut list = StepList { gpu, programs, bloom_levels: &bloom_levels, glow: glow.as_ref(), steps: Vec::new() };
        list.add(Program::Enter, Settings::default(), &input, &input, Some(&images[0]));
        for (index, &pass) in passes.iter().enumerate() {
            let settings = Settings::of(pass);
            let image = &images[index % 2];
            // Only bloom reads a level, so for any other pass the image fills that binding.
            let level = if let PostPass::Bloom { .. } = pass { list.add_bloom(settings, image) } else { image };
            if index + 1 < passes.len() {
                list.add(Program::Apply, settings, image, level, Some(&images[(index + 1) % 2]));
            } else {
                list.add(Program::Finish, settings, image, level, None);
            }
        }
        let steps = list.steps;
        Self { size, input, images, bloom_levels, glow, steps }
    }

    /// The view that the scene is to be drawn into.
    pub(super) fn input(&self) -> &wgpu::TextureView {
        &self.input.view
    }

    /// The view that graphs are to draw their glow into, if the steps were made with one.
    pub(super) fn glow(&self) -> Option<&wgpu::TextureView> {
        self.glow.as_ref().map(|glow| &glow.view)
    }

    /// The memory that its textures would take for a picture of this size.
    pub(super) fn bytes_at(&self, size: [u32; 2]) -> u64 {
        let half_float_bytes = |size| RenderTexture::bytes(size, HALF_FLOAT_FORMAT);
        let input_bytes = RenderTexture::bytes(size, self.input().texture().format());
        let bloom_bytes = if self.bloom_levels.is_empty() { 0 } else { level_sizes(size).map(half_float_bytes).sum() };
        let full_size_count = self.images.iter().chain(&self.glow).count() as u64;
        input_bytes + full_size_count * half_float_bytes(size) + bloom_bytes
    }

    /// Encodes every step, and returns how many there are. With `is_layer` the last goes over what the frame holds.
    /// Without `has_glow`, that texture has not been drawn into, and is left out.
    pub(super) fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        programs: &Programs,
        frame: &wgpu::TextureView,
        is_layer: bool,
        has_glow: bool,
    ) -> u64 {
        let steps = self.steps.iter().filter(|step| has_glow || step.program != Program::AddGlow);
        for step in steps.clone() {
            let program = if is_layer && step.program == Program::Finish { Program::FinishOver } else { step.program };
            let blends = matches!(program, Program::AddGlow | Program::Spread | Program::FinishOver);
            let load = if blends { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) };
            let mut pass = fullscreen::begin_pass(encoder, "post", step.output.as_ref().unwrap_or(frame), load);
            pass.set_pipeline(programs.pipeline(program));
            pass.set_bind_group(0, &step.inputs, &[]);
            fullscreen::draw(&mut pass);
        }
        steps.count() as u64
    }
}

/// The steps so far, while they are being listed.
struct StepList<'a> {
    gpu: &'a Gpu,
    programs: &'a Programs,
    bloom_levels: &'a [RenderTexture],
    /// The glow, until the first bloom has taken it.
    glow: Option<&'a RenderTexture>,
    steps: Vec<Step>,
}

impl<'a> StepList<'a> {
    /// Adds the steps down through bloom's levels and back up, and returns the largest level, which then holds their sum.
    fn add_bloom(&mut self, settings: Settings, image: &'a RenderTexture) -> &'a RenderTexture {
        let mut source = image;
        for smaller in self.bloom_levels {
            self.add(Program::Halve, settings, source, source, Some(smaller));
            if let Some(glow) = self.glow.take() {
                self.add(Program::AddGlow, settings, glow, glow, Some(smaller));
            }
            source = smaller;
        }
        for larger in self.bloom_levels.iter().rev().skip(1) {
            self.add(Program::Spread, settings, source, source, Some(larger));
            source = larger;
        }
        source
    }

    /// Adds a step that reads `image` and `level`, and writes `output` or else the frame.
    fn add(
        &mut self,
        program: Program,
        mut settings: Settings,
        image: &RenderTexture,
        level: &RenderTexture,
        output: Option<&RenderTexture>,
    ) {
        let meets_frame_format = matches!(program, Program::Enter | Program::Finish);
        settings.is_gamma = (meets_frame_format && !texture::is_linear(self.programs.frame_format)).into();
        settings.levels = self.bloom_levels.len() as f32;
        let uniform = self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("post"),
            contents: bytemuck::bytes_of(&settings),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let resources = [
            wgpu::BindingResource::TextureView(&image.view),
            wgpu::BindingResource::TextureView(&level.view),
            wgpu::BindingResource::Sampler(&self.programs.sampler),
            uniform.as_entire_binding(),
        ];
        let inputs = binding::group(self.gpu, "post", &self.programs.layout, resources);
        self.steps.push(Step { program, inputs, output: output.map(|output| output.view.clone()) });
    }
}

pub(super) fn has_bloom(passes: &[PostPass]) -> bool {
    passes.iter().any(|pass| matches!(pass, PostPass::Bloom { .. }))
}

/// The sizes of bloom's levels: at least one, and none under two texels a side after that.
fn level_sizes(size: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    let half = |size: [u32; 2]| size.map(|side| side.div_ceil(2));
    let next = move |&[width, height]: &[u32; 2]| (width.min(height) > 2).then(|| half([width, height]));
    std::iter::successors(Some(half(size)), next).take(BLOOM_LEVELS_MAX)
}
