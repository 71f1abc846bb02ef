//! A viewer's textures, and the bind groups that draws read them through.

use bevy::platform::collections::HashMap;
use bevy::render::render_resource::binding_types::{sampler, texture_2d};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::utils::default;
use emberline_viewer::Picture;
use emberline_viewer::embed::{self, TextureBinding, TextureId, Wrap};

/// Past this many bind groups, all are dropped, and those in use are made again.
const GROUPS_KEPT_MAX: usize = 4096;

#[derive(Default)]
pub(super) struct Textures {
    views: HashMap<TextureId, TextureView>,
    /// The sampler for each way of reading a texture that has been asked for. There are 36 ways.
    samplers: HashMap<embed::Sampler, Sampler>,
    /// The layout for each number of textures that a draw has had.
    layouts: HashMap<usize, BindGroupLayout>,
    groups: HashMap<Vec<TextureBinding>, BindGroup>,
}

impl Textures {
    pub(super) fn add(&mut self, device: &RenderDevice, queue: &RenderQueue, id: TextureId, picture: &Picture) {
        let levels = picture.levels();
        let descriptor = TextureDescriptor {
            label: Some("emberline_texture"),
            size: Extent3d { width: levels[0].width(), height: levels[0].height(), depth_or_array_layers: 1 },
            mip_level_count: levels.len() as u32,
            sample_count: 1,
            dimension: TextureDimension::D2,
            // The shaders work on gamma-encoded colours, and decode only their result.
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texels = levels.iter().map(|level| level.as_raw().as_slice()).collect::<Vec<_>>().concat();
        let texture = device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, &texels);
        self.views.insert(id, texture.create_view(&default()));
    }

    pub(super) fn remove(&mut self, id: TextureId) {
        self.views.remove(&id);
        // A group would keep the texture's memory.
        self.groups.retain(|bindings, _| bindings.iter().all(|binding| binding.texture != id));
    }

    /// The layout of a group of `count` textures, each of which is followed by its sampler.
    pub(super) fn layout(&mut self, device: &RenderDevice, count: usize) -> &BindGroupLayout {
        self.layouts.entry(count).or_insert_with(|| {
            let pair =
                [texture_2d(TextureSampleType::Float { filterable: true }), sampler(SamplerBindingType::Filtering)];
            let types = pair.into_iter().cycle().take(pair.len() * count);
            let entries: Vec<_> =
                types.zip(0..).map(|(entry, binding)| entry.build(binding, ShaderStages::VERTEX_FRAGMENT)).collect();
            device.create_bind_group_layout("emberline_textures", &entries)
        })
    }

    /// The group that binds a draw's textures, or `None` if one of them has not come.
    pub(super) fn group(&mut self, device: &RenderDevice, bindings: &[TextureBinding]) -> Option<BindGroup> {
        if let Some(group) = self.groups.get(bindings) {
            return Some(group.clone());
        }
        if self.groups.len() >= GROUPS_KEPT_MAX {
            self.groups.clear();
        }
        let group = self.create_group(device, bindings)?;
        self.groups.insert(bindings.to_vec(), group.clone());
        Some(group)
    }

    /// The sampler that filters, and clamps to the edges.
    pub(super) fn clamping_sampler(&mut self, device: &RenderDevice) -> Sampler {
        let way = embed::Sampler { wrap: [Wrap::Clamp; 2], is_nearest: false, has_mipmaps: false };
        self.samplers.entry(way).or_insert_with(|| create_sampler(device, way)).clone()
    }

    fn create_group(&mut self, device: &RenderDevice, bindings: &[TextureBinding]) -> Option<BindGroup> {
        let layout = self.layout(device, bindings.len()).clone();
        for binding in bindings {
            self.samplers.entry(binding.sampler).or_insert_with(|| create_sampler(device, binding.sampler));
        }
        let mut resources = Vec::new();
        for binding in bindings {
            resources.push(self.views.get(&binding.texture)?.into_binding());
            resources.push(self.samplers[&binding.sampler].into_binding());
        }
        let entries: Vec<_> =
            resources.into_iter().zip(0..).map(|(resource, binding)| BindGroupEntry { binding, resource }).collect();
        Some(device.create_bind_group("emberline_textures", &layout, &entries))
    }
}

fn create_sampler(device: &RenderDevice, way: embed::Sampler) -> Sampler {
    let [address_mode_u, address_mode_v] = way.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
        Wrap::Mirror => AddressMode::MirrorRepeat,
    });
    let filter = if way.is_nearest { FilterMode::Nearest } else { FilterMode::Linear };
    let mut descriptor = SamplerDescriptor {
        label: Some("emberline_sampler"),
        address_mode_u,
        address_mode_v,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: MipmapFilterMode::Linear,
        ..default()
    };
    if !way.has_mipmaps {
        descriptor.lod_max_clamp = 0.0;
    }
    device.create_sampler(&descriptor)
}
