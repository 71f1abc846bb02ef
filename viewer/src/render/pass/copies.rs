//! The scratch textures that a frame draws into beside its target, and the passes that copy between them.

use bytemuck::{Pod, Zeroable};

use crate::render::gpu::buffer::Uniform;
use crate::render::gpu::{Gpu, binding, fullscreen, texture};
use crate::render::residency::{MemoryAccount, RenderTexture};
use crate::scene::{Camera, HostDepth};

/// The format of the copy of depth, which holds its bits, since WebGL2 need not draw into floats.
const DEPTH_BITS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
/// A texture is kept for this many frames after its last use, so that an effect that comes and goes allocates once.
const IDLE_FRAMES_MAX: u32 = 600;

/// What a scratch texture is for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Scratch {
    /// The scene, when the target cannot be read back for distortion.
    OwnColor,
    /// A host's depth in the renderer's own form, which effects may write to.
    OwnDepth,
    /// A copy of the depth so far, for soft particles and distortion.
    DepthBehind,
    /// A copy of the colour so far, for distortion.
    ColorBehind,
}

const SCRATCH_COUNT: usize = 4;

#[derive(Debug)]
struct ScratchTexture {
    texture: RenderTexture,
    /// The frames since it was used.
    idle_frames: u32,
}

/// The group that the lane's shader reads the scene table and the copies through.
#[derive(Debug)]
struct SceneGroup {
    /// The views that it binds.
    views: [wgpu::TextureView; 3],
    group: wgpu::BindGroup,
}

/// A host's depth `d` becomes `offset + scale * d`. `DepthConversion` in `shader/copies.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct DepthConversion {
    offset: f32,
    scale: f32,
    /// The host's depth where it drew nothing.
    cleared: f32,
    _padding: f32,
}

impl DepthConversion {
    /// Either depth is a straight function of the reciprocal of distance, so one is a straight function of the other.
    fn of(host: HostDepth) -> Self {
        let at_near = Camera::NEAR_METRES / host.near;
        let at_far = Camera::NEAR_METRES / host.far;
        if host.reversed {
            Self { offset: at_far, scale: at_near - at_far, cleared: 0.0, _padding: 0.0 }
        } else {
            Self { offset: at_near, scale: at_far - at_near, cleared: 1.0, _padding: 0.0 }
        }
    }
}

#[derive(Debug)]
pub(crate) struct Copies {
    /// The layout of the [`SceneGroup`].
    pub(super) scene_layout: wgpu::BindGroupLayout,
    scene_group: Option<SceneGroup>,
    /// What is bound in place of the copy of depth while there is none.
    blank_depth: wgpu::TextureView,
    /// What is bound in place of the copy of colour while there is none.
    blank_color: wgpu::TextureView,
    /// The texture for each [`Scratch`] that has lately been used.
    scratch_textures: [Option<ScratchTexture>; SCRATCH_COUNT],
    color_format: wgpu::TextureFormat,
    memory_account: MemoryAccount,
    /// The layout of the group that a copying pass reads its source through.
    source_layout: wgpu::BindGroupLayout,
    conversion: Uniform<DepthConversion>,
    color_pipeline: wgpu::RenderPipeline,
    depth_pipeline: wgpu::RenderPipeline,
    host_depth_pipeline: wgpu::RenderPipeline,
}

impl Copies {
    pub(super) fn new(gpu: &Gpu, color_format: wgpu::TextureFormat, memory_account: &MemoryAccount) -> Self {
        let depth_bits = binding::texture(wgpu::TextureSampleType::Uint);
        let scene_types = [binding::UNFILTERED_TEXTURE, depth_bits, binding::FILTERED_TEXTURE];
        let source_types = [binding::UNFILTERED_TEXTURE, binding::UNIFORM];
        let source_layout = binding::layout(gpu, "copy", wgpu::ShaderStages::FRAGMENT, &source_types);
        let module = fullscreen::shader(gpu, "copies", include_str!("shader/copies.wgsl"));
        let pipeline = |entry_point, format: wgpu::TextureFormat| {
            fullscreen::color_pipeline(gpu, &module, entry_point, &source_layout, format.into())
        };
        let depth_state = Some(texture::overwriting_depth_state());
        let blank = |format| texture::create(gpu, "blank", [1, 1], format, wgpu::TextureUsages::TEXTURE_BINDING);
        Self {
            scene_layout: binding::layout(gpu, "scene", wgpu::ShaderStages::VERTEX_FRAGMENT, &scene_types),
            scene_group: None,
            blank_depth: blank(DEPTH_BITS_FORMAT),
            blank_color: blank(wgpu::TextureFormat::Rgba8Unorm),
            scratch_textures: Default::default(),
            color_format,
            memory_account: memory_account.clone(),
            conversion: Uniform::new(gpu, "depth conversion"),
            color_pipeline: pipeline("copy_color", color_format),
            depth_pipeline: pipeline("copy_depth", DEPTH_BITS_FORMAT),
            host_depth_pipeline: fullscreen::pipeline(gpu, &module, "convert_depth", &source_layout, &[], depth_state),
            source_layout,
        }
    }

    /// Counts a frame, and frees the scratch textures that have been idle for too long.
    pub(super) fn free_idle(&mut self) {
        for slot in &mut self.scratch_textures {
            let Some(scratch) = slot else { continue };
            scratch.idle_frames += 1;
            if scratch.idle_frames > IDLE_FRAMES_MAX {
                *slot = None;
                // The group would keep the texture alive.
                self.scene_group = None;
            }
        }
    }

    pub(crate) fn free_all(&mut self) {
        self.scratch_textures = Default::default();
        self.scene_group = None;
    }

    /// One of the scratch textures, which is made at this size if it is not there.
    pub(super) fn scratch(&mut self, gpu: &Gpu, purpose: Scratch, size: [u32; 2]) -> wgpu::TextureView {
        let format = match purpose {
            Scratch::OwnColor | Scratch::ColorBehind => self.color_format,
            Scratch::OwnDepth => texture::DEPTH_FORMAT,
            Scratch::DepthBehind => DEPTH_BITS_FORMAT,
        };
        let slot = &mut self.scratch_textures[purpose as usize];
        if slot.as_ref().is_some_and(|scratch| texture::size_of_view(&scratch.texture.view) != size) {
            *slot = None;
        }
        let scratch = slot.get_or_insert_with(|| ScratchTexture {
            texture: RenderTexture::new(gpu, &self.memory_account, "copy", size, format),
            idle_frames: 0,
        });
        scratch.idle_frames = 0;
        scratch.texture.view.clone()
    }

    /// The group of the scene table and the copies. It is made again only when one of them has been replaced.
    pub(super) fn scene_group(&mut self, gpu: &Gpu, scene_table: &wgpu::TextureView) -> wgpu::BindGroup {
        let view_of = |purpose: Scratch| Some(&self.scratch_textures[purpose as usize].as_ref()?.texture.view);
        let depth_behind = view_of(Scratch::DepthBehind).unwrap_or(&self.blank_depth);
        let color_behind = view_of(Scratch::ColorBehind).unwrap_or(&self.blank_color);
        let views = [scene_table.clone(), depth_behind.clone(), color_behind.clone()];
        if let Some(bound) = &self.scene_group
            && bound.views == views
        {
            return bound.group.clone();
        }
        let resources = views.each_ref().map(wgpu::BindingResource::TextureView);
        let group = binding::group(gpu, "scene", &self.scene_layout, resources);
        self.scene_group = Some(SceneGroup { views, group: group.clone() });
        group
    }

    pub(super) fn copy_color(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        self.draw(gpu, begin_copy(encoder, to), &self.color_pipeline, from);
    }

    /// Copies depth into the texture for [`Scratch::DepthBehind`].
    pub(super) fn copy_depth(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        self.draw(gpu, begin_copy(encoder, to), &self.depth_pipeline, from);
    }

    /// Copies a host's depth into the texture for [`Scratch::OwnDepth`], in the renderer's own form.
    pub(super) fn convert_host_depth(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        host_depth: HostDepth,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        self.conversion.set(gpu, DepthConversion::of(host_depth));
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("host depth"),
            depth_stencil_attachment: Some(texture::depth_attachment(to, texture::CLEAR_DEPTH)),
            ..Default::default()
        });
        self.draw(gpu, pass, &self.host_depth_pipeline, from);
    }

    fn draw(
        &self,
        gpu: &Gpu,
        mut pass: wgpu::RenderPass<'_>,
        pipeline: &wgpu::RenderPipeline,
        from: &wgpu::TextureView,
    ) {
        let resources = [wgpu::BindingResource::TextureView(from), self.conversion.buffer.as_entire_binding()];
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &binding::group(gpu, "copy", &self.source_layout, resources), &[]);
        fullscreen::draw(&mut pass);
    }
}

fn begin_copy<'a>(encoder: &'a mut wgpu::CommandEncoder, to: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
    fullscreen::begin_pass(encoder, "copy", to, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT))
}
