//! The bind group of each graph that is drawn: its textures, their samplers, and its constants.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use emberline_lane::{Draw, GraphKey, TextureSlot};
use emberline_material::{Graph, Texture};
use emberline_proto::limits::{GRAPH_CONSTANTS_MAX, GRAPH_TEXTURES_MAX};
use emberline_proto::v1::graph_texture::Wrap;
use wgpu::BindingResource;
use wgpu::util::DeviceExt;

use crate::render::gpu::{Gpu, binding};
use crate::render::residency::Store;
use crate::shading::graph;

/// `GraphNumbers` in `functions.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GraphNumbers {
    layers: [u32; GRAPH_TEXTURES_MAX],
    /// The constants are in three lists only because longer arrays are not plain data to `bytemuck`.
    constants: [[[f32; 4]; GRAPH_CONSTANTS_MAX / 3]; 3],
}

impl GraphNumbers {
    fn new(graph: &Graph, textures: &[BoundTexture; GRAPH_TEXTURES_MAX]) -> Self {
        let mut numbers = Self { layers: textures.each_ref().map(|texture| texture.slot.layer), ..Self::zeroed() };
        for (slot, constant) in numbers.constants.as_flattened_mut().iter_mut().zip(graph::constants(graph)) {
            *slot = constant;
        }
        numbers
    }
}

/// Where one of a graph's textures is. An array that grows is replaced, and a texture that returns may get another layer.
#[derive(Debug, PartialEq)]
struct BoundTexture {
    slot: TextureSlot,
    array: wgpu::TextureView,
}

/// One graph, ready to draw.
#[derive(Debug)]
pub(crate) struct BoundGraph {
    pub(crate) graph: Arc<Graph>,
    pub(crate) group: wgpu::BindGroup,
    textures: [BoundTexture; GRAPH_TEXTURES_MAX],
    /// Whether the frame in hand draws it.
    is_used: bool,
}

#[derive(Debug)]
pub(crate) struct GraphBindings {
    /// The layout that stands in for that of a texture array, in a graph's pipelines.
    pub(crate) layout: wgpu::BindGroupLayout,
    bound: HashMap<GraphKey, BoundGraph>,
    /// The sampler for each way of reading a texture that has been asked for. There are 36 ways.
    samplers: HashMap<Texture, wgpu::Sampler>,
}

/// How the slots that a graph leaves empty are read, and how distortion reads what is behind it.
const CLAMPED: Texture = Texture { asset: None, wrap: [Wrap::Clamp; 2], is_nearest: false, has_mipmaps: true };

impl GraphBindings {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let mut types = vec![binding::UNIFORM, binding::FILTERING_SAMPLER, binding::FILTERING_SAMPLER];
        for _ in 0..GRAPH_TEXTURES_MAX {
            types.extend([binding::TEXTURE_ARRAY, binding::FILTERING_SAMPLER]);
        }
        let layout = binding::layout(gpu, "graph", wgpu::ShaderStages::VERTEX_FRAGMENT, &types);
        Self { layout, bound: HashMap::new(), samplers: HashMap::new() }
    }

    /// The graph of one of the frame's runs.
    pub(crate) fn get(&self, key: GraphKey) -> Option<&BoundGraph> {
        self.bound.get(&key)
    }

    /// Binds the graphs of a frame's draws. All others are dropped, since a group would keep its textures' memory.
    pub(crate) fn prepare<'a>(&mut self, gpu: &Gpu, store: &Store, draws: impl Iterator<Item = &'a Draw>) {
        for draw in draws {
            let (Some(key), Some(graph)) = (GraphKey::of_draw(draw), &draw.graph) else { continue };
            if self.bound.get(&key).is_some_and(|bound| bound.is_used) {
                continue;
            }
            let Some(textures) = find_textures(store, draw, graph) else { continue };
            match self.bound.get_mut(&key) {
                Some(bound) if bound.textures == textures => bound.is_used = true,
                _ => {
                    let group = self.create_group(gpu, graph, &textures);
                    self.bound.insert(key, BoundGraph { graph: graph.clone(), group, textures, is_used: true });
                }
            }
        }
        self.bound.retain(|_, bound| std::mem::take(&mut bound.is_used));
    }

    fn create_group(
        &mut self,
        gpu: &Gpu,
        graph: &Graph,
        textures: &[BoundTexture; GRAPH_TEXTURES_MAX],
    ) -> wgpu::BindGroup {
        let numbers = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("graph"),
            contents: bytemuck::bytes_of(&GraphNumbers::new(graph, textures)),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let clamping = self.sampler(gpu, CLAMPED);
        let samplers: Vec<_> = graph.textures().iter().map(|&texture| self.sampler(gpu, texture)).collect();

        // The lane's shader has `clamping` and `repeating` at the second and third bindings. A graph uses only the first.
        let mut resources =
            vec![numbers.as_entire_binding(), BindingResource::Sampler(&clamping), BindingResource::Sampler(&clamping)];
        for (index, texture) in textures.iter().enumerate() {
            resources.push(BindingResource::TextureView(&texture.array));
            resources.push(BindingResource::Sampler(samplers.get(index).unwrap_or(&clamping)));
        }
        binding::group(gpu, "graph", &self.layout, resources)
    }

    fn sampler(&mut self, gpu: &Gpu, texture: Texture) -> wgpu::Sampler {
        let way = Texture { asset: None, ..texture };
        self.samplers.entry(way).or_insert_with(|| create_sampler(gpu, way)).clone()
    }
}

/// Finds each of a graph's textures. The slots that it leaves empty get the draw's own.
fn find_textures(store: &Store, draw: &Draw, graph: &Graph) -> Option<[BoundTexture; GRAPH_TEXTURES_MAX]> {
    let find = |index: usize| {
        let asset = graph.textures().get(index).and_then(|texture| texture.asset);
        let slot = store.slot(asset.unwrap_or(draw.texture))?;
        Some(BoundTexture { slot, array: store.texture_view(slot.array)?.clone() })
    };
    (0..GRAPH_TEXTURES_MAX).map(find).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn create_sampler(gpu: &Gpu, texture: Texture) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Unspecified => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    let filter = if texture.is_nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
    let mut descriptor = wgpu::SamplerDescriptor {
        label: Some("graph"),
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    };
    if !texture.has_mipmaps {
        descriptor.lod_max_clamp = 0.0;
    }
    gpu.device.create_sampler(&descriptor)
}
