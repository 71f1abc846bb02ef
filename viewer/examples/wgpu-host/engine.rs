//! Stands for a game's own engine: it has a device, a frame and a depth buffer, and draws boxes. It knows no Emberline.

use glam::{Mat4, Vec3};
use wgpu::util::DeviceExt;

use crate::game::Outcome;

/// The frame's width and height in pixels. A row's bytes are a multiple of 256, as a copy to a buffer needs.
pub const SIZE: [u32; 2] = [768, 432];
/// The format of the frame's colour.
pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const BYTES_PER_PIXEL: u32 = 4;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth24Plus;
const NIGHT_SKY: wgpu::Color = wgpu::Color { r: 0.004, g: 0.006, b: 0.016, a: 1.0 };
/// A box has six faces of two triangles each.
const VERTICES_PER_BOX: u32 = 36;

/// A box whose edges lie along the world's axes.
#[derive(Clone, Copy)]
pub struct Cuboid {
    /// The corner with the least coordinates.
    pub low: Vec3,
    /// The corner with the greatest coordinates.
    pub high: Vec3,
    /// The box's colour, in linear light.
    pub color: Vec3,
}

/// A [`Cuboid`] as `boxes.wgsl` reads it.
type Instance = [Vec3; 3];

/// A renderer of boxes.
pub struct Engine {
    /// The graphics adapter.
    pub adapter: wgpu::Adapter,
    /// The device, which the effects share.
    pub device: wgpu::Device,
    /// The device's queue.
    pub queue: wgpu::Queue,
    /// The frame's colour.
    pub color: wgpu::TextureView,
    /// The frame's depth.
    pub depth: wgpu::TextureView,
    pipeline: wgpu::RenderPipeline,
}

impl Engine {
    /// Opens the default device, and makes the frame and the pipeline.
    pub async fn open() -> Outcome<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = instance.request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;

        // Effects read the depth, and heat haze reads the colour, so both must allow binding.
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let color = create_target(&device, "host colour", FORMAT, usage | wgpu::TextureUsages::COPY_SRC);
        let depth = create_target(&device, "host depth", DEPTH_FORMAT, usage);
        let pipeline = create_pipeline(&device);
        Ok(Self { adapter, device, queue, color, depth, pipeline })
    }

    /// Clears the frame, and draws boxes into it.
    pub fn draw(&self, view_projection: Mat4, boxes: &[Cuboid]) {
        let instances: Vec<Instance> = boxes.iter().map(|cuboid| [cuboid.low, cuboid.high, cuboid.color]).collect();
        let instance_buffer = self.upload("host boxes", wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&instances));
        let camera = self.upload("host camera", wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&view_projection));
        let bind_group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("host camera"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.color,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(NIGHT_SKY), store: wgpu::StoreOp::Store },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                // The depth is stored, since the effects are tested against it afterwards.
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        pass.set_vertex_buffer(0, instance_buffer.slice(..));
        pass.draw(0..VERTICES_PER_BOX, 0..boxes.len() as u32);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for the frame, and returns its pixels.
    pub fn read(&self) -> Outcome<image::RgbaImage> {
        let [width, height] = SIZE;
        let row_bytes = BYTES_PER_PIXEL * width;
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("host readback"),
            size: u64::from(row_bytes * height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });

        let texture = self.color.texture();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.queue.submit([encoder.finish()]);

        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let pixels = buffer.get_mapped_range(..)?.to_vec();
        Ok(image::RgbaImage::from_raw(width, height, pixels).ok_or("the frame is short")?)
    }

    fn upload(&self, label: &str, usage: wgpu::BufferUsages, contents: &[u8]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }
}

fn create_target(
    device: &wgpu::Device,
    label: &str,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let [width, height] = SIZE;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&Default::default())
}

fn create_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::include_wgsl!("boxes.wgsl"));
    let instance_layout = wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("host boxes"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(instance_layout)],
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
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
