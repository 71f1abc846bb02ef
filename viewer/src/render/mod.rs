//! Draws a lane. The renderer knows nothing of windows, clocks or connections.

mod backdrop;
pub(crate) mod binding;
pub(crate) mod buffer;
mod pipelines;
mod shading;
pub(crate) mod target;
mod textures;

use emberline_codec::{Moment, Replica};
use emberline_lane::{Atmosphere, Geometry, Lane, Light, Plan, Run, Upload, UploadVertex};
use emberline_proto::v1::LaneCounters;
use emberline_proto::{AssetHash, Tick};
use glam::Vec3;

pub use self::backdrop::Backdrop;
use self::backdrop::Dusk;
use self::buffer::{GrowingBuffer, Meter};
use self::pipelines::Pipelines;
use self::shading::Shading;
pub use self::target::{Offscreen, Target};
use self::textures::Textures;
use crate::particles::{Particles, QUAD_BYTES};
use crate::{Camera, Error, Gpu, Picture};

/// Where particles become quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// On the GPU, which keeps their segments. An adapter without compute shaders takes the lane path instead.
    #[default]
    Gpu,
    /// On the CPU, which uploads all their vertices in each frame.
    Lane,
}

/// All of a frame but its draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scene {
    /// The view.
    pub camera: Camera,
    /// The light and fog of draws that do not override them.
    pub atmosphere: Atmosphere,
    /// What is behind them.
    pub backdrop: Backdrop,
}

impl Scene {
    /// The scene that the viewer shows a stage in: clear air in the last light of the day.
    pub fn dusk(camera: Camera, ground: Option<f64>) -> Self {
        let light = Light {
            ambient: Vec3::new(0.62, 0.65, 0.78),
            diffuse: Vec3::new(0.5, 0.38, 0.25),
            to_light: Vec3::new(-0.55, 0.4, -0.733),
        };
        Self { camera, atmosphere: Atmosphere { light, fog: None }, backdrop: Backdrop::Dusk { ground } }
    }
}

/// Draws frames: [`begin`](Self::begin), then any producers, then [`draw`](Self::draw).
#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    lane: Lane,
    particles: Particles,
    plan: Plan,
    upload: Upload,
    pass: PassResources,
}

/// What a render pass needs.
#[derive(Debug)]
struct PassResources {
    vertices: GrowingBuffer,
    indices: GrowingBuffer,
    textures: Textures,
    shading: Shading,
    pipelines: Pipelines,
    dusk: Dusk,
}

impl Renderer {
    /// A renderer for targets of `format`.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, path: Path) -> Self {
        let on_gpu = path == Path::Gpu && gpu.has_compute();
        if path == Path::Gpu && !on_gpu {
            tracing::warn!("this adapter has no compute shaders, so particles take the lane path");
        }
        let limits = gpu.device.limits();
        let quads_max = if on_gpu { limits.max_storage_buffer_binding_size / QUAD_BYTES } else { u32::MAX.into() };
        let vertices_max = (limits.max_buffer_size / size_of::<UploadVertex>() as u64).min(4 * quads_max);
        let (textures, shading) = (Textures::new(gpu), Shading::new(gpu));
        let pass = PassResources {
            vertices: GrowingBuffer::new(
                gpu,
                "lane vertices",
                wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
            ),
            indices: GrowingBuffer::new(gpu, "lane indices", wgpu::BufferUsages::INDEX | wgpu::BufferUsages::COPY_DST),
            pipelines: Pipelines::new(gpu, format, [&shading.layout, &textures.layout], on_gpu),
            dusk: Dusk::new(gpu, format),
            textures,
            shading,
        };
        let (lane, particles) = (Lane::new(vertices_max.try_into().unwrap_or(usize::MAX)), Particles::new(gpu, on_gpu));
        Self { gpu: gpu.clone(), lane, particles, plan: Plan::default(), upload: Upload::default(), pass }
    }

    /// Makes a texture resident. Until then, draws that use it are withheld.
    pub fn add_texture(&mut self, hash: AssetHash, picture: &Picture) -> Result<(), Error> {
        self.pass.textures.add(&self.gpu, hash, picture)
    }

    /// Makes the textures of a replica's sources resident, from PNG files at hand.
    pub fn load_textures<P: AsRef<[u8]>>(
        &mut self,
        replica: &Replica,
        png_of: impl Fn(AssetHash) -> Option<P>,
    ) -> Result<(), Error> {
        for hash in replica.sources().map(|source| source.look().texture()) {
            if self.pass.textures.slot(hash).is_none() {
                let png = png_of(hash).ok_or_else(|| Error::Texture(format!("{hash} is missing")))?;
                self.add_texture(hash, &Picture::from_png(png.as_ref())?)?;
            }
        }
        Ok(())
    }

    /// Starts the frame of `tick`.
    pub fn begin(&mut self, tick: Tick) {
        self.lane.clear(tick);
        self.particles.begin();
    }

    /// For producers to write to, and for its violations.
    pub fn lane(&mut self) -> &mut Lane {
        &mut self.lane
    }

    /// Commits a draw for each of a replica's sources. A renderer follows one replica, whose changes it takes.
    pub fn add_particles(&mut self, replica: &mut Replica, moment: Moment, camera: &Camera) {
        self.particles.commit(&mut self.lane, replica, moment, camera);
    }

    /// Sorts, merges, uploads and submits the frame. Its uploads are of geometry: uniforms are not counted.
    pub fn draw(&mut self, target: Target<'_>, scene: &Scene) -> Result<LaneCounters, Error> {
        let (gpu, eye, frame) = (&self.gpu, scene.camera.eye(), self.lane.take()?);
        self.plan.sort(frame.draws, &eye, |hash| self.pass.textures.slot(hash));
        self.plan.merge(frame.draws);
        self.upload.build(frame, &self.plan, &eye);
        let mut meter = Meter::default();
        self.pass.vertices.write(gpu, bytemuck::cast_slice(self.upload.vertices()), &mut meter);
        self.pass.indices.write(gpu, bytemuck::cast_slice(self.upload.indices()), &mut meter);

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let expanded = self.plan.items().iter().filter_map(|item| match frame.draws[item.draw].geometry {
            Geometry::Expanded { handle, .. } => Some((handle, item.texture.layer)),
            Geometry::Vertices { .. } => None,
        });
        let quads = self.particles.expand(gpu, &mut encoder, expanded, &mut meter);
        let runs = self.plan.runs();
        self.pass.submit(gpu, encoder, target, scene, runs, self.particles.quads());
        gpu.check()?;
        Ok(LaneCounters {
            vertices: self.upload.vertices().len() as u64 + 4 * u64::from(quads),
            draws_recorded: frame.draws.len() as u64,
            draws_merged: (self.plan.items().len() - runs.len()) as u64,
            draw_calls: runs.len() as u64,
            uploads: meter.writes,
            upload_bytes: meter.bytes,
            particles: self.particles.committed(),
        })
    }

    /// Draws a frame that holds a replica's particles and nothing else.
    pub fn draw_particles(
        &mut self,
        replica: &mut Replica,
        moment: Moment,
        target: Target<'_>,
        scene: &Scene,
    ) -> Result<LaneCounters, Error> {
        self.begin(replica.tick().unwrap_or_default());
        self.add_particles(replica, moment, &scene.camera);
        self.draw(target, scene)
    }

    /// The benchmarks' floor: the last frame's GPU-path quads again in one bare instanced call, with nothing decoded,
    /// sorted, uploaded or computed.
    pub fn draw_floor(&mut self, target: Target<'_>, scene: &Scene) -> Result<(), Error> {
        let mut expanded = self.plan.runs().iter().filter(|run| run.pipeline.expanded);
        let whole = expanded.next_back().map(|last| Run { elements: 0..last.elements.end, ..*last });
        let encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("floor") });
        self.pass.submit(&self.gpu, encoder, target, scene, whole.as_slice(), self.particles.quads());
        self.gpu.check()
    }
}

impl PassResources {
    fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        target: Target<'_>,
        scene: &Scene,
        runs: &[Run],
        quads: Option<&wgpu::Buffer>,
    ) {
        self.shading.prepare(gpu, scene, target.aspect(), runs);
        let mut pass = begin_pass(&mut encoder, target, scene.backdrop);
        if let Backdrop::Dusk { ground } = scene.backdrop {
            self.dusk.draw(gpu, &mut pass, &scene.camera, target.aspect(), ground);
        }
        pass.set_index_buffer(self.indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
        let mut bound = None;
        for (run, &offset) in runs.iter().zip(&self.shading.offsets) {
            let Some(buffer) = (if run.pipeline.expanded { quads } else { Some(&self.vertices.buffer) }) else {
                continue;
            };
            if bound.replace(run.pipeline.expanded) != Some(run.pipeline.expanded) {
                pass.set_vertex_buffer(0, buffer.slice(..));
            }
            pass.set_pipeline(self.pipelines.get(gpu, run.pipeline));
            pass.set_bind_group(0, &self.shading.group, &[offset]);
            pass.set_bind_group(1, self.textures.group(run.array), &[]);
            match run.pipeline.expanded {
                true => pass.draw(0..4, run.elements.clone()),
                false => pass.draw_indexed(run.elements.clone(), 0, 0..1),
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: Target<'_>,
    backdrop: Backdrop,
) -> wgpu::RenderPass<'a> {
    let [r, g, b, a] = if let Backdrop::Plain(color) = backdrop { color.map(f64::from) } else { [0.0; 4] };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("lane"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target.color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: target.depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
