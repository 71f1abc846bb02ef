//! One render pipeline for each blend, depth state and kind of geometry.

use emberline_lane::{Blend, Feed, Pipeline, RasterBias, UploadVertex, ladder};
use emberline_proto::v1::material::Surface;
use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, Src, SrcAlpha, Zero};

use super::compiling::Compiling;
use super::{backdrop, binding, meshes};
use crate::geometry::RetainedVertex;
use crate::particles::QUAD_BYTES;
use crate::{Gpu, Probes};

const SHADER: &str = concat!(
    include_str!("gamma.wgsl"),
    include_str!("lane.wgsl"),
    include_str!("sky.wgsl"),
    include_str!("scenery.wgsl"),
    include_str!("mesh.wgsl")
);

/// A game's batches can ask for any raster bias, so past this many pipelines the older half goes.
const PIPELINES_MAX: usize = 256;

/// Interpolation and filtering round a little, and alpha that equals the cut-off must survive.
const CUTOFF_SLACK: f64 = 0.25 / 255.0;

const VERTEX: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<UploadVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4, 3 => Uint32],
};

const RETAINED: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<RetainedVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Float32x4, 3 => Uint32, 4 => Sint32x3],
};

const QUAD: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: QUAD_BYTES,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Unorm16x4, 4 => Unorm16x4, 5 => Uint32],
};

/// What a fragment outputs: whether colour is multiplied by alpha, and a fixed alpha if it has one.
fn output(blend: Blend) -> (bool, Option<f64>) {
    match blend {
        Blend::Add | Blend::Minus => (true, Some(0.0)),
        Blend::Alpha | Blend::Distort => (false, None),
        Blend::Opaque | Blend::AlphaKey | Blend::Mod2x => (false, Some(1.0)),
        Blend::Multiply | Blend::Subtract => (true, None),
    }
}

fn blend_state(blend: Blend) -> Option<wgpu::BlendState> {
    let sum =
        |src_factor, dst_factor| wgpu::BlendComponent { src_factor, dst_factor, operation: wgpu::BlendOperation::Add };
    let (over, keep) = (sum(One, OneMinusSrcAlpha), sum(Zero, One));
    let (color, alpha) = match blend {
        Blend::Opaque | Blend::AlphaKey => return None,
        Blend::Add => (over, over),
        Blend::Alpha => (sum(SrcAlpha, OneMinusSrcAlpha), over),
        Blend::Distort => (sum(SrcAlpha, OneMinusSrcAlpha), keep),
        Blend::Multiply => (sum(Dst, OneMinusSrcAlpha), over),
        Blend::Mod2x => (sum(Dst, Src), keep),
        Blend::Subtract => (sum(Zero, OneMinusSrc), keep),
        Blend::Minus => {
            (wgpu::BlendComponent { operation: wgpu::BlendOperation::ReverseSubtract, ..sum(One, One) }, keep)
        }
    };
    Some(wgpu::BlendState { color, alpha })
}

/// A pipeline's state, and whether it is the flat probe's.
type Key = (Pipeline, bool);

#[derive(Clone, Debug)]
struct Builder {
    gpu: Gpu,
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
}

#[derive(Debug)]
pub(super) struct Pipelines {
    builder: Builder,
    /// There are few enough to search.
    built: Vec<(Key, wgpu::RenderPipeline)>,
    compiling: Option<(Key, Compiling<wgpu::RenderPipeline>)>,
    pub(super) backdrop: wgpu::RenderPipeline,
}

/// The pipelines that most frames need.
fn usual_pipelines(on_gpu: bool) -> Vec<Pipeline> {
    let biased = |blend: Blend, raster, feed| Pipeline {
        blend,
        depth_test: true,
        depth_write: blend.writes_depth(),
        raster,
        repeat: false,
        feed,
    };
    let level = |blend, feed| biased(blend, RasterBias::default(), feed);
    let mesh_blends = [Blend::Opaque, Blend::Alpha, Blend::Add];
    let decals = [
        (Blend::Add, ladder::GROUND_EFFECT_RASTER),
        (Blend::Multiply, ladder::GROUND_EFFECT_RASTER),
        (Blend::Multiply, ladder::SHADOW_RASTER),
    ];
    let mut keys = vec![
        level(Blend::Opaque, Feed::Scenery(Surface::Ground)),
        level(Blend::Alpha, Feed::Scenery(Surface::Water)),
        Pipeline { repeat: true, ..level(Blend::Alpha, Feed::Lane) },
        Pipeline { depth_write: true, ..level(Blend::Alpha, Feed::Mesh(0)) },
        level(Blend::Distort, if on_gpu { Feed::Expanded } else { Feed::Lane }),
        biased(Blend::Alpha, ladder::SHADOW_RASTER, Feed::Lane),
        biased(Blend::Add, ladder::FOAM_RASTER, Feed::Lane),
    ];
    keys.extend(Blend::ALL.map(|blend| level(blend, Feed::Lane)));
    keys.extend(mesh_blends.map(|blend| level(blend, Feed::Mesh(0))));
    keys.extend(decals.map(|(blend, raster)| biased(blend, raster, Feed::Lane)));
    if on_gpu {
        keys.extend(Blend::ALL.map(|blend| level(blend, Feed::Expanded)));
        keys.push(Pipeline { repeat: true, ..level(Blend::Alpha, Feed::Expanded) });
        keys.extend(mesh_blends.map(|blend| level(blend, Feed::ExpandedMesh(0))));
        keys.extend(decals.map(|(blend, raster)| biased(blend, raster, Feed::Retained)));
        keys.push(level(Blend::Opaque, Feed::Retained));
    }
    for key in &mut keys {
        // The plan mixes these into the alpha pipeline.
        if key.blend == Blend::Add && matches!(key.feed, Feed::Lane | Feed::Expanded) {
            key.blend = Blend::Alpha;
        }
    }
    keys
}

impl Pipelines {
    /// Builds the usual pipelines of each blend and family now, so that no frame stalls for one.
    ///
    /// The GPU path has a fourth group, of `outline_vertices`, which a device without that path could not bind.
    pub(super) fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        groups: [&wgpu::BindGroupLayout; 3],
        outline_vertices: Option<&wgpu::BindGroupLayout>,
    ) -> Self {
        let on_gpu = outline_vertices.is_some();
        let text = [SHADER, if on_gpu { include_str!("expanded.wgsl") } else { "" }].concat();
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let shader = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("lane"), source });
        let all_groups: Vec<_> = groups.into_iter().chain(outline_vertices).map(Some).collect();
        let layout = binding::pipeline_layout(gpu, "lane", &all_groups);
        let backdrop = backdrop::pipeline(gpu, format, &shader, groups[0]);
        let builder = Builder { gpu: gpu.clone(), shader, layout, format };
        let mut built = Vec::new();
        for pipeline in usual_pipelines(on_gpu) {
            let key = (pipeline, false);
            if built.iter().all(|(known, _)| *known != key) {
                built.push((key, builder.build(key)));
            }
        }
        Self { builder, built, compiling: None, backdrop }
    }

    /// Keeps a pipeline that has been compiled since the last frame, or with `wait` one that is being compiled.
    pub(super) fn collect(&mut self, wait: bool) {
        if let Some((key, compiling)) = self.compiling.take_if(|(_, compiling)| wait || compiling.is_finished()) {
            if self.built.len() >= PIPELINES_MAX {
                self.built.drain(..PIPELINES_MAX / 2);
            }
            self.built.push((key, compiling.finish()));
        }
    }

    pub(super) fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    /// An unusual pipeline is compiled in the background, and is `None` meanwhile; unless the caller counts `waits`.
    ///
    /// Probes leave scenery alone, so that what they show has its surroundings.
    pub(super) fn get(
        &mut self,
        mut key: Pipeline,
        probes: Probes,
        waits: Option<&mut u64>,
    ) -> Option<&wgpu::RenderPipeline> {
        let probed = !matches!(key.feed, Feed::Scenery(_));
        key.depth_test &= !(probed && probes.no_depth);
        // Every part has the same pipeline, and says for itself whether its texture repeats.
        if let Feed::Mesh(part) | Feed::ExpandedMesh(part) = &mut key.feed {
            *part = 0;
            key.repeat = false;
        }
        let key = (key, probed && probes.flat);
        if self.compiling.is_none() && self.built.iter().all(|(known, _)| *known != key) {
            let builder = self.builder.clone();
            self.compiling = Some((key, Compiling::start(move || builder.build(key))));
            if let Some(waits) = waits {
                self.collect(true);
                *waits += 1;
            }
        }
        self.built.iter().find(|(known, _)| *known == key).map(|(_, pipeline)| pipeline)
    }
}

impl Builder {
    fn build(&self, (key, flat): Key) -> wgpu::RenderPipeline {
        let (premultiply, alpha) = output(key.blend);
        let cutoff = if key.blend == Blend::AlphaKey {
            f64::from(Blend::ALPHA_KEY_CUTOFF) - CUTOFF_SLACK
        } else {
            f32::MIN.into()
        };
        let is_mixed = key.blend == Blend::Alpha && matches!(key.feed, Feed::Lane | Feed::Expanded);
        let constants = &[
            ("MIXED", f64::from(is_mixed)),
            ("PREMULTIPLY", f64::from(premultiply)),
            ("ALPHA_GAIN", f64::from(alpha.is_none())),
            ("ALPHA_BIAS", alpha.unwrap_or(0.0)),
            ("ALPHA_CUTOFF", cutoff),
            ("NEARER", (1.0 + f64::from(key.raster.constant) * f64::from(f32::EPSILON)).max(0.0)),
            ("LINEAR", super::target::is_linear(self.format).into()),
        ];
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let (vertex_entry, buffers): (_, &[_]) = match key.feed {
            Feed::Expanded => ("quad_corner", &[Some(QUAD)]),
            Feed::Lane => ("lane_vertex", &[Some(VERTEX)]),
            Feed::Retained => ("retained_vertex", &[Some(RETAINED)]),
            Feed::Scenery(_) => ("scenery_vertex", &[Some(RETAINED)]),
            Feed::Mesh(_) => ("mesh_vertex", &meshes::LAYOUTS),
            Feed::ExpandedMesh(_) => ("particle_mesh_vertex", &meshes::PARTICLE_LAYOUTS),
        };
        let topology = if key.feed == Feed::Expanded {
            wgpu::PrimitiveTopology::TriangleStrip
        } else {
            wgpu::PrimitiveTopology::TriangleList
        };
        let fragment_entry = match key.feed {
            Feed::Scenery(Surface::Water) => "shade_water",
            Feed::Scenery(_) => "shade_ground",
            _ if flat => "shade_flat",
            Feed::Mesh(_) | Feed::ExpandedMesh(_) => "shade_mesh",
            _ if key.blend == Blend::Distort => "shade_distorted",
            _ if key.repeat => "shade_repeated",
            _ => "shade_clamped",
        };
        let blend = blend_state(if is_mixed { Blend::Add } else { key.blend }).filter(|_| !flat);
        let target = wgpu::ColorTargetState { blend, ..self.format.into() };
        let bias = wgpu::DepthBiasState { constant: 0, slope_scale: key.raster.slope, clamp: 0.0 };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{key:?}")),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex_entry),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                bias,
                ..binding::depth_state(key.depth_test, key.depth_write)
            }),
            multisample: wgpu::MultisampleState::default(),
            fragment: Some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(fragment_entry),
                compilation_options,
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
