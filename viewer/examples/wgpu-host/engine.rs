//! Stands for a game's own engine: it has a device, a frame and a depth buffer, and draws boxes. It knows no Emberline.

use glam::{Mat4, Vec3};
use wgpu::util::DeviceExt;

use crate::game::Outcome;

pub const SIZE: [u32; 2] = [768, 432];
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;

/// The least corner, the greatest, and a linear colour.
pub type Block = [Vec3; 3];

pub struct Engine {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub color: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
}

impl Engine {
    pub async fn open() -> Outcome<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = instance.request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let [color, depth] = [FORMAT, DEPTH_FORMAT].map(|format| {
            // Effects read the depth, and heat haze reads the colour.
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: if format == FORMAT { usage | wgpu::TextureUsages::COPY_SRC } else { usage },
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            texture.create_view(&Default::default())
        });
        let module = &device.create_shader_module(wgpu::include_wgsl!("boxes.wgsl"));
        let blocks = wgpu::VertexBufferLayout {
            array_stride: size_of::<Block>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
        };
        let (entry_point, compilation_options) = (None, wgpu::PipelineCompilationOptions::default);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point,
                compilation_options: compilation_options(),
                buffers: &[Some(blocks)],
            },
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: compilation_options(),
                targets: &[Some(FORMAT.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        Ok(Self { adapter, device, queue, color, depth, pipeline })
    }

    pub fn draw(&self, view_projection: Mat4, blocks: &[Block]) {
        let buffer = |usage, contents| {
            self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let camera = buffer(wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&view_projection));
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });
        let (mut encoder, store) = (self.device.create_command_encoder(&Default::default()), wgpu::StoreOp::Store);
        let night = wgpu::LoadOp::Clear(wgpu::Color { r: 0.004, g: 0.006, b: 0.016, a: 1.0 });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: night, store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_vertex_buffer(0, buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(blocks)).slice(..));
        pass.draw(0..36, 0..blocks.len() as u32);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for the frame, and returns it.
    pub fn read(&self) -> Outcome<image::RgbaImage> {
        let ([width, height], texture) = (SIZE, self.color.texture());
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let size = u64::from(4 * width * height);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let pixels = buffer.get_mapped_range(..)?.to_vec();
        Ok(image::RgbaImage::from_raw(width, height, pixels).ok_or("the frame is short")?)
    }
}
