//! The renderer as the back end of the walk over a replica's sources.

use emberline_codec::{Listed, Source};
use emberline_lane::Lane;
use emberline_proto::AssetHash;

use crate::render::compute::ParticleCompute;
use crate::render::models::{Loading, Models};
use crate::render::residency::Store;
use crate::scene::particles::{MeshParticle, SourceView};
use crate::scene::producers::{Backend, GpuQuads};
use crate::scene::viewpoint::Viewpoint;

/// The parts of a renderer that the producers hand their work to, for one frame.
pub(super) struct RenderBackend<'a> {
    pub(super) draws_scenery: bool,
    /// `None` on the lane path.
    pub(super) compute: Option<&'a mut ParticleCompute>,
    pub(super) store: &'a Store,
    pub(super) models: &'a mut Models,
    pub(super) loading: Loading<'a>,
}

impl Backend for RenderBackend<'_> {
    fn draws_scenery(&self) -> bool {
        self.draws_scenery
    }

    fn texture_layer(&self, texture: AssetHash) -> Option<u32> {
        self.store.slot(texture).map(|slot| slot.layer)
    }

    fn expand_quads_on_gpu(&mut self, source: &Source, source_view: &SourceView) -> Option<GpuQuads> {
        self.compute.as_mut()?.add_quads(source, source_view)
    }

    fn commit_meshes_on_gpu(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        source_view: &SourceView,
        view: &Viewpoint,
    ) -> bool {
        let Some(compute) = &mut self.compute else { return false };
        let parts = self.models.particle_parts(source, &mut self.loading);
        let instances = parts.iter().map(|part| part.instance);
        let Some(handles) = compute.add_meshes(source, source_view, instances) else { return false };
        for (part, handle) in parts.iter().zip(handles) {
            let draw = view.begin_draw(lane, source, part.texture, source_view.placement.anchor);
            draw.expanded_mesh(part.number, handle, source.live() as u32);
        }
        true
    }

    fn commit_mesh_particles(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        particles: &[MeshParticle],
        view: &Viewpoint,
    ) {
        self.models.commit_particles(lane, source, particles, view, &mut self.loading);
    }

    fn commit_model(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint) {
        self.models.commit(lane, listed, view, &mut self.loading);
    }
}
