//! All that the render passes are told of one frame.

use emberline_lane::{Blend, Run};

use crate::error::Error;
use crate::render::compute::ComputeOutput;
use crate::render::gpu::Target;
use crate::render::models::Models;
use crate::render::models::parts::PartGeometry;
use crate::render::probes::Probes;
use crate::render::residency::Store;
use crate::scene::Scene;
use crate::shading::schedule::distorts;

/// The way by which a frame's runs reach its target.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Route<'a> {
    /// They are drawn straight into it.
    Direct,
    /// They are drawn with the backdrop into this input of the post chain.
    Chain(&'a wgpu::TextureView),
    /// They are drawn into this input of the post chain, which starts clear and is laid over the backdrop afterwards.
    Layer(&'a wgpu::TextureView),
}

impl<'a> Route<'a> {
    /// The post chain's input, if the route is through that.
    pub(crate) fn chain_input(self) -> Option<&'a wgpu::TextureView> {
        match self {
            Self::Direct => None,
            Self::Chain(input) | Self::Layer(input) => Some(input),
        }
    }
}

/// One frame's runs, with what the rest of the renderer owns of them.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub(crate) target: Target<'a>,
    pub(crate) route: Route<'a>,
    pub(crate) scene: &'a Scene,
    pub(crate) runs: &'a [Run],
    /// What the compute passes made, or `None` on the lane path.
    pub(crate) compute_output: Option<ComputeOutput<'a>>,
    pub(crate) store: &'a Store,
    pub(crate) models: &'a Models,
    pub(crate) probes: Probes,
    /// The stage's clock, in seconds.
    pub(crate) seconds: f64,
    /// The texture for the light that graphs give to bloom, if this frame has both.
    pub(crate) glow: Option<&'a wgpu::TextureView>,
    /// Whether a run whose pipeline is not ready is left out, and not waited for.
    pub(crate) is_paced: bool,
}

impl Frame<'_> {
    /// Fails if the frame cannot be drawn as it is routed.
    pub(super) fn check(&self) -> Result<(), Error> {
        if let Route::Layer(_) = self.route
            && let Some(blend) = filtering_blend(self.runs)
        {
            return Err(Error::UnsupportedMaterial(blend));
        }
        if !is_readable(self.target.depth) {
            return Err(Error::Gpu("the depth target must have the usage TEXTURE_BINDING, and one sample".into()));
        }
        Ok(())
    }

    /// Whether it has distortion that must be left out, since it goes over a host's picture that cannot be read.
    pub(crate) fn loses_distortion(&self) -> bool {
        self.scene.backdrop.is_host() && !is_readable(self.target.color) && self.runs.iter().any(distorts)
    }

    pub(super) fn part_geometry(&self, part: u32) -> Option<&PartGeometry> {
        self.models.parts.geometry.get(part as usize)
    }
}

/// The blend of the first run that cannot be drawn apart from its background.
///
/// Both the check that switches the post chain off and the guard on the chain's input ask this, so they cannot disagree.
pub(crate) fn filtering_blend(runs: &[Run]) -> Option<Blend> {
    runs.iter().map(|run| run.pipeline.blend).find(|blend| blend.filters_background())
}

pub(crate) fn glows(run: &Run) -> bool {
    run.graph.is_some_and(|graph| graph.glows)
}

/// Whether a shader can read a view as a plain texture.
pub(super) fn is_readable(view: &wgpu::TextureView) -> bool {
    view.texture().usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) && view.texture().sample_count() == 1
}
