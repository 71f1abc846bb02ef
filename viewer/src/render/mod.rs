//! Draws a lane. The renderer knows nothing of windows, clocks or connections.

mod backdrop;
pub(crate) mod binding;
pub(crate) mod buffer;
mod pass;
mod pipelines;
mod shading;
pub(crate) mod target;
mod textures;

use emberline_codec::{Moment, Replica};
use emberline_lane::{Feed, Lane, Plan, RetainedIndices, Run, Upload, UploadVertex, probe};
use emberline_proto::v1::LaneCounters;
use emberline_proto::{AssetHash, Tick};

use self::buffer::Meter;
use self::pass::{Feeds, Pass};
pub use self::target::{Offscreen, Target};
use crate::geometry::{Geometry, Retention};
use crate::particles::{Particles, QUAD_BYTES};
use crate::viewpoint::Viewpoint;
use crate::weather::Weather;
use crate::{Camera, Error, Findings, Gpu, Picture, Probes, Scene, probes};

/// Where particles become quads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// On the GPU, which keeps their segments. An adapter without compute shaders takes the lane path instead.
    #[default]
    Gpu,
    /// On the CPU, which uploads all their vertices in each frame.
    Lane,
}

/// Draws frames: [`begin`](Self::begin), then any producers, then [`draw`](Self::draw).
#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    lane: Lane,
    particles: Particles,
    geometry: Geometry,
    weather: Weather,
    /// In this frame's tiles of weather.
    drops: u64,
    plan: Plan,
    /// This frame's, and the one that the buffers hold.
    uploads: [Upload; 2],
    retained_indices: RetainedIndices,
    pass: Pass,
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
        let (weather, plan, uploads, retained_indices) = Default::default();
        Self {
            gpu: gpu.clone(),
            lane: Lane::new(vertices_max.try_into().unwrap_or(usize::MAX)),
            particles: Particles::new(gpu, on_gpu),
            geometry: Geometry::new(Retention::new(gpu), path == Path::Gpu),
            weather,
            drops: 0,
            plan,
            uploads,
            retained_indices,
            pass: Pass::new(gpu, format, on_gpu),
        }
    }

    /// Turns probes on and off.
    pub fn set_probes(&mut self, probes: Probes) {
        self.pass.probes = probes;
    }

    /// What the probes that are on find in the last frame, which was drawn from this replica and camera.
    pub fn findings(&mut self, replica: &Replica, camera: &Camera) -> Result<Findings, Error> {
        let (frame, probes) = (self.lane.take()?, self.pass.probes);
        Ok(Findings {
            trace: probes.trace.then(|| probe::trace(frame, &self.plan)),
            depth_dump: probes.depth_dump.then(|| probe::depth_dump(frame, &self.plan, &camera.eye())),
            census: probes
                .census
                .then(|| probes::census(replica, camera, |hash| self.pass.textures.slot(hash).is_some())),
        })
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
        for hash in replica.sources().flat_map(|source| source.look().textures()) {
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
        self.drops = 0;
    }

    /// For producers to write to, and for its violations.
    pub fn lane(&mut self) -> &mut Lane {
        &mut self.lane
    }

    /// Commits a draw for each of a replica's sources. A renderer follows one replica, whose changes it takes.
    pub fn add_sources(&mut self, replica: &mut Replica, moment: Moment, scene: &Scene, aspect: f32) {
        let view = &Viewpoint::new(replica, moment, scene, aspect);
        let ticks = replica.tick().unwrap_or_default().0 as f64 + f64::from(moment.ticks);
        self.pass.seconds = (ticks * moment.rate.tick_seconds()).rem_euclid(64.0) as f32;
        self.particles.follow(replica, view);
        for listed in replica.listed_mut() {
            let look = listed.source().look();
            if look.vertices.is_some() {
                let layer = self.pass.textures.slot(look.texture()).map(|slot| slot.layer);
                self.geometry.commit(&mut self.lane, listed, layer, view);
            } else if look.precipitation.is_none() {
                self.particles.commit(&mut self.lane, listed, view);
            }
        }
        self.geometry.retention.sweep();
        self.drops = self.weather.commit(&mut self.lane, replica, view);
    }

    /// Sorts, merges, uploads and submits the frame. Its uploads are of geometry: uniforms are not counted.
    pub fn draw(&mut self, target: Target<'_>, scene: &Scene) -> Result<LaneCounters, Error> {
        let (gpu, eye, frame) = (&self.gpu, scene.camera.eye(), self.lane.take()?);
        self.plan.sort(frame.draws, &eye, |hash| self.pass.textures.slot(hash));
        self.plan.merge(frame.draws);
        let mut meter = Meter::default();
        self.uploads.swap(0, 1);
        let [upload, held] = &mut self.uploads;
        upload.build(frame, &self.plan, &eye);
        if upload.vertices() != held.vertices() || upload.indices() != held.indices() {
            self.pass.vertices.write(gpu, bytemuck::cast_slice(upload.vertices()), &mut meter);
            self.pass.indices.write(gpu, bytemuck::cast_slice(upload.indices()), &mut meter);
        }
        self.geometry.retention.upload(gpu, &mut meter);
        if let Some(indices) = self.retained_indices.update(frame, &self.plan) {
            self.pass.retained_indices.write(gpu, bytemuck::cast_slice(indices), &mut meter);
        }

        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let expanded = self.plan.items().iter().filter_map(|item| match frame.draws[item.draw].geometry {
            emberline_lane::Geometry::Expanded { handle, .. } => Some((handle, item.texture.layer)),
            _ => None,
        });
        let quads = self.particles.expand(gpu, &mut encoder, expanded, &mut meter);
        let runs = self.plan.runs();
        let feeds = Feeds { quads: self.particles.quads(), retained: self.geometry.retention.buffer() };
        self.pass.submit(gpu, encoder, target, scene, runs, feeds);
        gpu.check()?;
        Ok(LaneCounters {
            vertices: upload.vertices().len() as u64 + 4 * u64::from(quads),
            draws_recorded: frame.draws.len() as u64,
            draws_merged: (self.plan.items().len() - runs.len()) as u64,
            draw_calls: runs.len() as u64,
            uploads: meter.writes,
            upload_bytes: meter.bytes,
            particles: self.particles.committed() + self.drops,
        })
    }

    /// Draws a frame that holds a replica's sources and nothing else.
    pub fn draw_replica(
        &mut self,
        replica: &mut Replica,
        moment: Moment,
        target: Target<'_>,
        scene: &Scene,
    ) -> Result<LaneCounters, Error> {
        self.begin(replica.tick().unwrap_or_default());
        self.add_sources(replica, moment, scene, target.aspect());
        self.draw(target, scene)
    }

    /// The benchmarks' floor: the last frame's GPU-path quads again in one bare instanced call, with nothing decoded,
    /// sorted, uploaded or computed.
    pub fn draw_floor(&mut self, target: Target<'_>, scene: &Scene) -> Result<(), Error> {
        let mut expanded = self.plan.runs().iter().filter(|run| run.pipeline.feed == Feed::Expanded);
        let whole = expanded.next_back().map(|last| Run { elements: 0..last.elements.end, ..*last });
        let encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("floor") });
        let feeds = Feeds { quads: self.particles.quads(), retained: self.geometry.retention.buffer() };
        self.pass.submit(&self.gpu, encoder, target, scene, whole.as_slice(), feeds);
        self.gpu.check()
    }
}
