//! All of a renderer that belongs to one graphics device, and goes with it.

use emberline_lane::{Eye, Geometry, Lane, LaneFrame, Plan, UploadVertex};

use crate::render::compute::{ParticleCompute, PlannedJob, QUAD_BYTES};
use crate::render::gpu::Gpu;
use crate::render::gpu::buffer::UploadCounter;
use crate::render::models::Models;
use crate::render::pass::ScenePass;
use crate::render::post;
use crate::render::residency::{Catalog, Store};
use crate::scene::geometry::{GeometryProducer, RetainedVertices};
use crate::scene::particles::Expander;
use crate::scene::producers::Producers;

/// A quad of the GPU path counts as this many vertices, as it would have on the lane path.
const QUAD_VERTICES: u64 = 4;

/// Where particles become quads, rings, strips and meshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Path {
    /// Particles are expanded on the GPU, which keeps their segments. An adapter without compute shaders takes the
    /// lane path instead.
    #[default]
    Gpu,
    /// Particles are expanded on the CPU, which uploads all their vertices in each frame.
    Lane,
}

#[derive(Debug)]
pub(super) struct DeviceResources {
    pub(super) gpu: Gpu,
    /// The format of the colour targets that frames are drawn into.
    pub(super) format: wgpu::TextureFormat,
    /// Whether the device can run the post chain.
    pub(super) has_half_floats: bool,
    /// The producers belong to the device because they know what its buffer of retained vertices holds.
    pub(super) producers: Producers,
    /// `None` on the lane path.
    pub(super) compute: Option<ParticleCompute>,
    pub(super) store: Store,
    pub(super) pass: ScenePass,
}

impl DeviceResources {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, path: Path, catalog: &mut Catalog) -> Self {
        let has_gpu_path = path == Path::Gpu && gpu.has_compute();
        if path == Path::Gpu && !has_gpu_path {
            tracing::warn!(
                "this adapter has no compute shaders or too few storage buffers, so particles take the lane path"
            );
        }
        let store = Store::new(gpu, catalog);
        let compute = has_gpu_path.then(|| ParticleCompute::new(gpu));
        let outline_layout = compute.as_ref().map(ParticleCompute::outline_vertex_layout);
        let pass = ScenePass::new(gpu, format, &store, &catalog.memory_account, outline_layout);
        // Retaining still effects needs no compute shaders, so it follows the path that was asked for.
        let retained = RetainedVertices::new(gpu.device.limits().max_buffer_size);
        let producers = Producers::new(GeometryProducer::new(retained, path == Path::Gpu));
        Self { gpu: gpu.clone(), format, has_half_floats: post::has_half_floats(gpu), producers, compute, store, pass }
    }

    /// A lane of as many vertices as the device's buffers can hold.
    pub(super) fn new_lane(&self) -> Lane {
        let limits = self.gpu.device.limits();
        // The GPU path's quads are all in one storage binding, which is a tighter bound than a buffer's size.
        let quads_max =
            if self.compute.is_some() { limits.max_storage_buffer_binding_size / QUAD_BYTES } else { u32::MAX.into() };
        let vertices_max = (limits.max_buffer_size / size_of::<UploadVertex>() as u64).min(QUAD_VERTICES * quads_max);
        Lane::new(vertices_max.try_into().unwrap_or(usize::MAX))
    }

    /// Writes whatever of a planned frame the GPU lacks, and has it make its quads. Returns the number of vertices.
    pub(super) fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: LaneFrame<'_>,
        plan: &Plan,
        eye: &Eye,
        models: &mut Models,
        uploads: &mut UploadCounter,
    ) -> u64 {
        let gpu = &self.gpu;
        self.pass.graphs.prepare(gpu, &self.store, plan.items().iter().map(|item| &frame.draws[item.draw]));
        let buffers = &mut self.pass.geometry;
        let lane_vertices = buffers.upload_lane(gpu, frame, plan, eye, uploads);
        buffers.upload_retained(gpu, frame, plan, &mut self.producers.geometry.retained, uploads);
        buffers.meshes.upload(gpu, frame, plan, models, uploads);

        let Some(compute) = &mut self.compute else { return lane_vertices };
        let jobs = plan.items().iter().filter_map(|item| match frame.draws[item.draw].geometry {
            Geometry::Expanded { handle, .. } | Geometry::ExpandedMesh { handle, .. } => {
                Some(PlannedJob { handle, layer: item.texture.layer })
            }
            _ => None,
        });
        let quads = compute.encode(gpu, encoder, jobs, uploads);
        lane_vertices + QUAD_VERTICES * u64::from(quads)
    }

    /// Frees the lists that sorting keeps if they are past `bytes_max`, and returns the memory that they then hold.
    pub(super) fn trim_scratch(&mut self, bytes_max: u64) -> u64 {
        let bytes = (self.producers.expander.scratch_bytes() + self.pass.geometry.scratch_bytes()) as u64;
        if bytes <= bytes_max {
            return bytes;
        }
        self.producers.expander = Expander::default();
        self.pass.geometry.release_scratch();
        0
    }
}
