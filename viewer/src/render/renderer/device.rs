//! All of a renderer that belongs to one graphics device, and goes with it.

use emberline_codec::{Listed, Source};
use emberline_lane::{Lane, LaneFrame, Plan, RetainedIndices, Upload, UploadVertex};
use emberline_proto::AssetHash;

use super::Path;
use super::buffer::Meter;
use super::pass::Pass;
use crate::geometry::{Geometry, Retention};
use crate::models::{Loading, Models};
use crate::particles::{Compute, KeptQuads, MeshParticle, QUAD_BYTES, Seen};
use crate::producers::{Keeper, Producers};
use crate::residency::{Catalog, Store};
use crate::viewpoint::Viewpoint;
use crate::{Gpu, post};

#[derive(Debug)]
pub(super) struct Device {
    pub(super) gpu: Gpu,
    pub(super) format: wgpu::TextureFormat,
    pub(super) half_floats: bool,
    pub(super) producers: Producers,
    /// `None` on the lane path.
    pub(super) compute: Option<Compute>,
    pub(super) store: Store,
    pub(super) pass: Pass,
    /// This frame's, and the one that the buffers hold.
    pub(super) uploads: [Upload; 2],
    retained_indices: RetainedIndices,
}

impl Device {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat, path: Path, catalog: &mut Catalog) -> Self {
        let on_gpu = path == Path::Gpu && gpu.has_compute();
        if path == Path::Gpu && !on_gpu {
            tracing::warn!(
                "this adapter has no compute shaders or too few storage buffers, so particles take the lane path"
            );
        }
        let store = Store::new(gpu, catalog);
        let compute = on_gpu.then(|| Compute::new(gpu));
        Self {
            gpu: gpu.clone(),
            format,
            half_floats: post::has_half_floats(gpu),
            producers: Producers::new(Geometry::new(
                Retention::new(gpu.device.limits().max_buffer_size),
                path == Path::Gpu,
            )),
            pass: Pass::new(gpu, format, &store, &catalog.memory_account, compute.as_ref().map(Compute::vertex_layout)),
            compute,
            store,
            uploads: Default::default(),
            retained_indices: RetainedIndices::default(),
        }
    }

    /// A lane of as many vertices as its buffers can hold.
    pub(super) fn lane(&self) -> Lane {
        let limits = self.gpu.device.limits();
        let quads_max =
            if self.compute.is_some() { limits.max_storage_buffer_binding_size / QUAD_BYTES } else { u32::MAX.into() };
        let vertices_max = (limits.max_buffer_size / size_of::<UploadVertex>() as u64).min(4 * quads_max);
        Lane::new(vertices_max.try_into().unwrap_or(usize::MAX))
    }

    /// Writes whatever of a planned frame the GPU lacks, and has it make its quads. Returns the frame's vertices.
    pub(super) fn upload(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (frame, plan): (LaneFrame<'_>, &Plan),
        eye: &emberline_lane::Eye,
        models: &mut Models,
        meter: &mut Meter,
    ) -> u64 {
        let (gpu, pass, retention) = (&self.gpu, &mut self.pass, &mut self.producers.geometry.retention);
        self.uploads.swap(0, 1);
        let [upload, held] = &mut self.uploads;
        upload.build(frame, plan, eye);
        if upload.vertices() != held.vertices() || upload.indices() != held.indices() {
            pass.vertices.write(gpu, bytemuck::cast_slice(upload.vertices()), meter);
            pass.indices.write(gpu, bytemuck::cast_slice(upload.indices()), meter);
        }
        pass.retained.grow(gpu, retention.bytes());
        retention.take_changes(|offset, bytes| pass.retained.write_at(gpu, offset, bytes, meter));
        if let Some(indices) = self.retained_indices.update(frame, plan) {
            pass.retained_indices.write(gpu, bytemuck::cast_slice(indices), meter);
        }
        pass.meshes.upload(gpu, models, frame, plan, meter);
        let expanded = plan.items().iter().filter_map(|item| match frame.draws[item.draw].geometry {
            emberline_lane::Geometry::Expanded { handle, .. }
            | emberline_lane::Geometry::ExpandedMesh { handle, .. } => Some((handle, item.texture.layer)),
            _ => None,
        });
        let quads = self.compute.as_mut().map_or(0, |compute| compute.run(gpu, encoder, expanded, meter));
        upload.vertices().len() as u64 + 4 * u64::from(quads)
    }

    /// The memory that sorting keeps, after freeing it if it is past `ceiling`.
    pub(super) fn trim_scratch(&mut self, ceiling: u64) -> u64 {
        let bytes = (self.producers.expander.scratch_bytes()
            + self.uploads.iter().map(Upload::scratch_bytes).sum::<usize>()) as u64;
        if bytes <= ceiling {
            return bytes;
        }
        self.producers.expander = Default::default();
        self.uploads.iter_mut().for_each(Upload::release_scratch);
        0
    }
}

/// What a renderer keeps for its producers.
pub(super) struct Kept<'a> {
    pub(super) compute: Option<&'a mut Compute>,
    pub(super) store: &'a Store,
    pub(super) models: &'a mut Models,
    pub(super) loading: Loading<'a>,
}

impl Keeper for Kept<'_> {
    fn keep_quads(&mut self, source: &Source, seen: &Seen) -> Option<KeptQuads> {
        self.compute.as_mut()?.add_quads(source, seen)
    }

    fn keep_meshes(&mut self, lane: &mut Lane, source: &Source, seen: &Seen, view: &Viewpoint) -> bool {
        let Some(compute) = &mut self.compute else { return false };
        let parts = self.models.particle_parts(source, &mut self.loading);
        let Some(handles) = compute.add_meshes(source, seen, parts.iter().map(|part| part.copy)) else { return false };
        for (part, handle) in parts.iter().zip(handles) {
            let draw = view.begin_draw(lane, source, part.texture, seen.anchor());
            draw.expanded_mesh(part.number, handle, source.live() as u32);
        }
        true
    }

    fn layer(&self, texture: AssetHash) -> Option<u32> {
        self.store.slot(texture).map(|slot| slot.layer)
    }

    fn model(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint) {
        self.models.commit(lane, listed, view, &mut self.loading);
    }

    fn mesh_particles(&mut self, lane: &mut Lane, source: &Source, particles: &[MeshParticle], view: &Viewpoint) {
        self.models.commit_particles(lane, source, particles, view, &mut self.loading);
    }
}
