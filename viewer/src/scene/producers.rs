//! The one walk of a replica's sources that fills a frame's lane.

use emberline_codec::{Listed, PointLight, Replica, Source};
use emberline_lane::Lane;
use emberline_material::Input;
use emberline_proto::AssetHash;
use emberline_proto::v1::{material::Surface, vertices::Form};

use super::geometry::GeometryProducer;
use super::particles::{Expander, MeshParticle, SourceView};
use super::sources::is_in_sky;
use super::text;
use super::viewpoint::Viewpoint;
use super::weather::WeatherProducer;

/// The inputs of a graph that go on changing for a source that lasts.
const CLOCKS: [Input; 2] = [Input::Time, Input::Age];

/// Whoever draws the lane in the end. It holds the textures and models, and may expand particles itself.
pub(crate) trait Backend {
    /// Whether terrain and water are to be drawn. A host has its own.
    fn draws_scenery(&self) -> bool;

    /// A resident texture's layer in its array. Only geometry whose texture has one is retained.
    fn texture_layer(&self, texture: AssetHash) -> Option<u32>;

    /// Takes on the expansion of a source's quads. With `None` the CPU writes them to the lane.
    fn expand_quads_on_gpu(&mut self, source: &Source, source_view: &SourceView) -> Option<GpuQuads>;

    /// Takes on a source of mesh particles, and commits it. With `false` the CPU places them.
    fn commit_meshes_on_gpu(
        &mut self,
        lane: &mut Lane,
        source: &Source,
        source_view: &SourceView,
        view: &Viewpoint,
    ) -> bool;

    /// Commits mesh particles that the CPU has placed, which come in drawing order.
    fn commit_mesh_particles(&mut self, lane: &mut Lane, source: &Source, particles: &[MeshParticle], view: &Viewpoint);

    /// Commits a source that is a model.
    fn commit_model(&mut self, lane: &mut Lane, listed: &mut Listed, view: &Viewpoint);
}

/// A source's quads that the GPU will make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GpuQuads {
    /// The number by which the back end knows the source's draw after the lane has sorted it.
    pub(crate) handle: u32,
    pub(crate) count: u32,
}

/// What a walk of a replica met.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WalkSummary {
    pub(crate) sources: u64,
    /// The live particles, with the drops in the tiles of weather.
    pub(crate) particles: u64,
    /// Whether water was drawn, or a graph that reads a clock. They move though their sources do not change.
    pub(crate) moves_with_time: bool,
}

/// The producer of each family, with the lists that they keep from frame to frame.
#[derive(Debug)]
pub(crate) struct Producers {
    pub(crate) expander: Expander,
    pub(crate) geometry: GeometryProducer,
    weather: WeatherProducer,
    /// The lights that the latest walk met.
    pub(crate) lights: Vec<PointLight>,
}

impl Producers {
    pub(crate) fn new(geometry: GeometryProducer) -> Self {
        Self { expander: Expander::default(), geometry, weather: WeatherProducer::default(), lights: Vec::new() }
    }

    /// Commits the draws of all a replica's sources.
    pub(crate) fn commit(
        &mut self,
        lane: &mut Lane,
        replica: &mut Replica,
        view: &Viewpoint,
        backend: &mut impl Backend,
    ) -> WalkSummary {
        let mut summary = WalkSummary::default();
        self.lights.clear();
        self.geometry.lay_decals(lane, replica, view);
        for listed in replica.listed_mut() {
            summary.sources += 1;
            let look = listed.source().look();
            if look.light.is_some() && !is_in_sky(listed.source()) {
                listed.source().add_lights(view.moment, view.placement(listed.source()), &mut self.lights);
            }
            let surface = look.material().surface();
            summary.moves_with_time |= look.graph().is_some_and(|graph| CLOCKS.iter().any(|&clock| graph.reads(clock)));
            match look.form() {
                Some(Form::Model) => backend.commit_model(lane, listed, view),
                Some(Form::Text) => _ = text::commit(lane, listed.source(), view),
                Some(_) if surface != Surface::Unspecified && !backend.draws_scenery() => {}
                Some(_) => {
                    let layer = backend.texture_layer(look.texture());
                    summary.moves_with_time |= surface == Surface::Water;
                    self.geometry.commit(lane, listed, layer, view);
                }
                // Weather needs the heights in other sources, so it comes after this loop.
                None if look.precipitation.is_some() => {}
                None => {
                    summary.particles += listed.source().live() as u64;
                    self.commit_particles(lane, listed.source(), view, backend);
                }
            }
        }
        // Every source of rows has been visited, so what was not used has left the view.
        self.geometry.retained.sweep();
        summary.particles += self.weather.commit(lane, replica, view);
        summary
    }

    fn commit_particles(&mut self, lane: &mut Lane, source: &Source, view: &Viewpoint, backend: &mut impl Backend) {
        if source.live() == 0 {
            return;
        }
        let source_view = SourceView::new(source, view);
        if source.look().has_model() {
            if !backend.commit_meshes_on_gpu(lane, source, &source_view, view) {
                let particles = self.expander.place_meshes(source, &source_view, view);
                backend.commit_mesh_particles(lane, source, particles, view);
            }
            return;
        }

        // Both paths order the particles themselves, since heads must precede tails.
        let gpu_quads = backend.expand_quads_on_gpu(source, &source_view);
        let mut draw = view.begin_draw(lane, source, source.look().texture(), source_view.placement.anchor);
        if let Some(GpuQuads { handle, count }) = gpu_quads {
            draw.expanded(handle, count);
        } else {
            self.expander.expand(source, &source_view, view, &mut draw);
            draw.quads();
        }
    }
}
