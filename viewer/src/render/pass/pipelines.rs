//! The cache of render pipelines. The usual ones are built at the start, and any other when a run first needs it.

use emberline_lane::{Feed, Pipeline};

use super::frame::Frame;
use super::pipeline_builder::{PipelineBuilder, PipelineKey};
use super::usual_pipelines::usual_pipelines;
use crate::render::gpu::compiling::Compiling;
use crate::render::probes::Probes;
use crate::render::residency::Work;

/// A game's batches can ask for any raster bias, so past this many pipelines the older half goes.
const PIPELINES_MAX: usize = 256;

/// A pipeline, or one that is being compiled, with its key.
#[derive(Debug)]
struct Keyed<T> {
    key: PipelineKey,
    pipeline: T,
}

#[derive(Debug)]
pub(crate) struct Pipelines {
    builder: PipelineBuilder,
    /// The pipelines that are ready, oldest first. There are few enough to search.
    built: Vec<Keyed<wgpu::RenderPipeline>>,
    /// Only one is compiled at a time.
    compiling: Option<Keyed<Compiling<wgpu::RenderPipeline>>>,
}

impl Pipelines {
    pub(super) fn new(builder: PipelineBuilder, has_gpu_path: bool) -> Self {
        let mut pipelines = Self { builder, built: Vec::new(), compiling: None };
        for state in usual_pipelines(has_gpu_path) {
            let key = PipelineKey { state, is_flat: false };
            if pipelines.find(key).is_none() {
                pipelines.built.push(Keyed { key, pipeline: pipelines.builder.build(key) });
            }
        }
        pipelines
    }

    fn find(&self, key: PipelineKey) -> Option<&wgpu::RenderPipeline> {
        self.built.iter().find(|built| built.key == key).map(|built| &built.pipeline)
    }

    pub(crate) fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// Keeps the pipeline that was being compiled, if it is ready.
    pub(crate) fn collect_finished(&mut self) {
        if self.compiling.as_ref().is_some_and(|compiling| compiling.pipeline.is_finished()) {
            self.finish_compiling();
        }
    }

    /// Waits for the pipeline that is being compiled, if there is one, and keeps it.
    pub(crate) fn finish_compiling(&mut self) {
        let Some(Keyed { key, pipeline }) = self.compiling.take() else { return };
        if self.built.len() >= PIPELINES_MAX {
            self.built.drain(..PIPELINES_MAX / 2);
        }
        self.built.push(Keyed { key, pipeline: pipeline.finish() });
    }

    /// The pipeline for a run. A paced frame gets `None` for an unusual one, while that is compiled in the background.
    pub(super) fn get(&mut self, state: Pipeline, frame: &Frame<'_>, work: &mut Work) -> Option<&wgpu::RenderPipeline> {
        let key = key_of(state, frame.probes);
        if self.compiling.is_none() && self.find(key).is_none() {
            let builder = self.builder.clone();
            self.compiling = Some(Keyed { key, pipeline: Compiling::start(move || builder.build(key)) });
            if !frame.is_paced {
                self.finish_compiling();
                work.pipelines_built += 1;
            }
        }
        self.find(key)
    }
}

fn key_of(mut state: Pipeline, probes: Probes) -> PipelineKey {
    // Probes leave scenery alone, so that what they show has its surroundings.
    let is_probed = !matches!(state.feed, Feed::Scenery(_));
    if is_probed && probes.no_depth {
        state.depth_test = false;
    }
    // Every part has the same pipeline, and says for itself whether its texture repeats.
    if let Feed::Mesh(part) | Feed::ExpandedMesh(part) = &mut state.feed {
        *part = 0;
        state.repeat = false;
    }
    PipelineKey { state, is_flat: is_probed && probes.flat }
}
