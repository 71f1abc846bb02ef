//! The cache of render pipelines. The usual ones are built at the start, and any other when a run first needs it.

use std::sync::Arc;

use emberline_lane::{Feed, Pipeline};
use emberline_material::Graph;

use super::frame::Frame;
use super::pipeline_builder::{PipelineBuilder, PipelineKey, Purpose};
use super::usual_pipelines::usual_pipelines;
use crate::render::gpu::compiling::Compiling;
use crate::render::probes::Probes;
use crate::render::residency::Work;

/// Each graph, and each raster bias that a game's batches ask for, takes a pipeline. Past this many, the least used go.
const PIPELINES_MAX: usize = 512;
/// A new effect may bring several materials, which should all show within its first frames.
const COMPILING_AT_ONCE_MAX: usize = 4;

#[derive(Debug)]
struct Built {
    key: PipelineKey,
    pipeline: wgpu::RenderPipeline,
    /// The latest frame that drew with it. A usual pipeline has the last of all, and so never goes.
    last_used: u64,
}

#[derive(Debug)]
struct Pending {
    key: PipelineKey,
    pipeline: Compiling<wgpu::RenderPipeline>,
}

#[derive(Debug)]
pub(crate) struct Pipelines {
    builder: PipelineBuilder,
    /// The pipelines that are ready. There are few enough to search.
    built: Vec<Built>,
    pending: Vec<Pending>,
    frame_count: u64,
}

impl Pipelines {
    pub(super) fn new(builder: PipelineBuilder, has_gpu_path: bool) -> Self {
        let mut built: Vec<Built> = Vec::new();
        for state in usual_pipelines(has_gpu_path) {
            let key = PipelineKey { state, graph: None, purpose: Purpose::Picture };
            if built.iter().all(|known| known.key != key) {
                built.push(Built { key, pipeline: builder.build(key, None), last_used: u64::MAX });
            }
        }
        Self { builder, built, pending: Vec::new(), frame_count: 0 }
    }

    pub(crate) fn is_compiling(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Starts a frame, and keeps the pipelines that have been compiled since the last.
    pub(crate) fn begin_frame(&mut self) {
        self.frame_count += 1;
        let finished: Vec<_> = self.pending.extract_if(.., |pending| pending.pipeline.is_finished()).collect();
        for pending in finished {
            self.keep(pending);
        }
    }

    /// Waits for the pipelines that are being compiled, and keeps them.
    pub(crate) fn finish_compiling(&mut self) {
        for pending in std::mem::take(&mut self.pending) {
            self.keep(pending);
        }
    }

    fn keep(&mut self, Pending { key, pipeline }: Pending) {
        if self.built.len() >= PIPELINES_MAX {
            self.built.sort_by_key(|built| std::cmp::Reverse(built.last_used));
            self.built.pop();
        }
        self.built.push(Built { key, pipeline: pipeline.finish(), last_used: self.frame_count });
    }

    /// The pipeline for a run. A paced frame gets `None` for an unusual one, while that is compiled in the background.
    pub(super) fn get(
        &mut self,
        state: Pipeline,
        graph: Option<&Arc<Graph>>,
        purpose: Purpose,
        frame: &Frame<'_>,
        work: &mut Work,
    ) -> Option<&wgpu::RenderPipeline> {
        let key = normalised(PipelineKey { state, graph: graph.map(|graph| graph.shape()), purpose }, frame.probes);
        let is_known =
            self.built.iter().any(|built| built.key == key) || self.pending.iter().any(|pending| pending.key == key);
        if !is_known && self.pending.len() < COMPILING_AT_ONCE_MAX {
            let builder = self.builder.clone();
            let graph = graph.cloned();
            self.pending
                .push(Pending { key, pipeline: Compiling::start(move || builder.build(key, graph.as_deref())) });
            if !frame.is_paced {
                self.finish_compiling();
                work.pipelines_built += 1;
            }
        }
        let built = self.built.iter_mut().find(|built| built.key == key)?;
        built.last_used = built.last_used.max(self.frame_count);
        Some(&built.pipeline)
    }
}

/// Applies the probes to a key, and takes out what makes no difference to its pipeline.
fn normalised(mut key: PipelineKey, probes: Probes) -> PipelineKey {
    // Probes leave scenery alone, so that what they show has its surroundings.
    let is_probed = !matches!(key.state.feed, Feed::Scenery(_));
    if is_probed && probes.no_depth {
        key.state.depth_test = false;
    }
    if is_probed && probes.flat {
        key.purpose = Purpose::Flat;
    }
    // Every part has the same pipeline, and says for itself whether its texture repeats.
    if let Feed::Mesh(part) | Feed::ExpandedMesh(part) = &mut key.state.feed {
        *part = 0;
        key.state.repeat = false;
    }
    // A graph has samplers of its own.
    key.state.repeat &= key.graph.is_none();
    key.state.depth_write &= key.purpose != Purpose::Glow;
    key
}
