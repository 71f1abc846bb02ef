//! The textures that a frame draws into beside its target, and the passes that copy between them.

use glam::Vec4;

use super::binding;
use super::buffer::Uniform;
use super::target::DEPTH_FORMAT;
use crate::camera::NEAR_METRES;
use crate::residency::{Category, Charge, MemoryAccount};
use crate::{Gpu, HostDepth};

const DEPTH_BITS: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;
/// A texture is kept for this many frames after its last use, so that an effect that comes and goes allocates once.
const IDLE_FRAMES_MAX: u32 = 600;

/// A texture that can be drawn into and read, with its charge.
#[derive(Debug)]
pub(crate) struct Canvas {
    pub(crate) view: wgpu::TextureView,
    _charge: Charge,
}

impl Canvas {
    pub(crate) fn new(
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let bytes = u64::from(size[0]) * u64::from(size[1]) * u64::from(format.block_copy_size(None).unwrap_or(4));
        Self {
            view: binding::plain_texture(gpu, label, size, format, usage),
            _charge: memory_account.charge(Category::Targets, bytes),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Spare {
    /// The scene, when the target cannot be read back for distortion.
    Scene,
    /// A host's depth in the renderer's own form, which effects may write to.
    Depth,
    DepthBehind,
    ColorBehind,
}

#[derive(Debug)]
pub(super) struct Copies {
    /// Of the group that the lane's shader reads the scene table and the copies through.
    pub(super) layout: wgpu::BindGroupLayout,
    group: Option<([wgpu::TextureView; 3], wgpu::BindGroup)>,
    /// What is bound in place of each copy while there is none.
    blanks: [wgpu::TextureView; 2],
    /// Each with the frames since it was used.
    spares: [Option<(Canvas, u32)>; 4],
    format: wgpu::TextureFormat,
    memory_account: MemoryAccount,
    reading: wgpu::BindGroupLayout,
    conversion: Uniform<Vec4>,
    /// Of colour, of depth to bits, and of a host's depth.
    pipelines: [wgpu::RenderPipeline; 3],
}

impl Copies {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, memory_account: &MemoryAccount) -> Self {
        let bits = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let types = [binding::texture(false), bits, binding::texture(true)];
        let layout = binding::layout(gpu, "scene", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        let types = [binding::texture(false), binding::buffer(wgpu::BufferBindingType::Uniform, false)];
        let reading = binding::layout(gpu, "copy", wgpu::ShaderStages::FRAGMENT, &types);
        let (module, groups) = (&binding::shader(gpu, "copies", include_str!("copies.wgsl")), &[Some(&reading)]);
        let pipelines = [
            binding::covering(gpu, module, "copy_color", groups, format.into()),
            binding::covering(gpu, module, "copy_depth", groups, DEPTH_BITS.into()),
            binding::covering_with(gpu, module, "convert_depth", groups, &[], Some(binding::depth_state(false, true))),
        ];
        let blanks = [DEPTH_BITS, wgpu::TextureFormat::Rgba8Unorm]
            .map(|format| binding::plain_texture(gpu, "blank", [1, 1], format, wgpu::TextureUsages::TEXTURE_BINDING));
        let conversion = Uniform::new(gpu, "depth conversion");
        Self {
            layout,
            group: None,
            blanks,
            spares: Default::default(),
            format,
            memory_account: memory_account.clone(),
            reading,
            conversion,
            pipelines,
        }
    }

    /// Frees what has been idle for too long, or with `all` everything.
    pub(super) fn age(&mut self, all: bool) {
        for spare in &mut self.spares {
            spare.iter_mut().for_each(|(_, idle)| *idle += 1);
            if spare.take_if(|(_, idle)| all || *idle > IDLE_FRAMES_MAX).is_some() {
                self.group = None;
            }
        }
    }

    /// One of the textures, made at this size if it is not.
    pub(super) fn spare(&mut self, gpu: &Gpu, which: Spare, size: [u32; 2]) -> wgpu::TextureView {
        let format = match which {
            Spare::Scene | Spare::ColorBehind => self.format,
            Spare::Depth => DEPTH_FORMAT,
            Spare::DepthBehind => DEPTH_BITS,
        };
        let place = &mut self.spares[which as usize];
        place.take_if(|(canvas, _)| super::target::size_of_view(&canvas.view) != size);
        let (canvas, idle) =
            place.get_or_insert_with(|| (Canvas::new(gpu, &self.memory_account, "copy", size, format), 0));
        *idle = 0;
        canvas.view.clone()
    }

    pub(super) fn group(&mut self, gpu: &Gpu, table: &wgpu::TextureView) -> wgpu::BindGroup {
        let copy = |which: Spare, blank: usize| {
            self.spares[which as usize].as_ref().map_or(&self.blanks[blank], |(canvas, _)| &canvas.view)
        };
        let views = [table, copy(Spare::DepthBehind, 0), copy(Spare::ColorBehind, 1)].map(Clone::clone);
        self.group.take_if(|(bound, _)| *bound != views);
        let bind = || {
            (
                views.clone(),
                binding::group(gpu, "scene", &self.layout, views.each_ref().map(wgpu::BindingResource::TextureView)),
            )
        };
        self.group.get_or_insert_with(bind).1.clone()
    }

    fn run(&self, gpu: &Gpu, mut pass: wgpu::RenderPass<'_>, pipeline: usize, from: &wgpu::TextureView) {
        let resources = [wgpu::BindingResource::TextureView(from), self.conversion.buffer.as_entire_binding()];
        pass.set_pipeline(&self.pipelines[pipeline]);
        pass.set_bind_group(0, &binding::group(gpu, "copy", &self.reading, resources), &[]);
        pass.draw(0..3, 0..1);
    }

    /// Copies colour or, into the copy of depth, depth.
    pub(super) fn copy(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        from: &wgpu::TextureView,
        to: &wgpu::TextureView,
    ) {
        let pass = binding::color_pass(encoder, "copy", to, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        self.run(gpu, pass, usize::from(to.texture().format() == DEPTH_BITS), from);
    }

    /// Either depth is a straight function of the reciprocal of distance, so one is a straight function of the other.
    pub(super) fn convert(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        HostDepth { near, far, reversed }: HostDepth,
        [from, to]: [&wgpu::TextureView; 2],
    ) {
        let [at_0, at_1] = (if reversed { [far, near] } else { [near, far] }).map(|metres| NEAR_METRES / metres);
        self.conversion.set(gpu, Vec4::new(at_0, at_1 - at_0, if reversed { 0.0 } else { 1.0 }, 0.0));
        let depth_stencil_attachment = Some(binding::depth_attachment(to, wgpu::LoadOp::Clear(0.0)));
        let pass =
            wgpu::RenderPassDescriptor { label: Some("host depth"), depth_stencil_attachment, ..Default::default() };
        self.run(gpu, encoder.begin_render_pass(&pass), 2, from);
    }
}
