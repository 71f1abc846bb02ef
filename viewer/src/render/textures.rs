//! Resident textures. Those of one size are layers of one array, so that draws that alternate between them merge.

use std::collections::HashMap;

use emberline_lane::TextureSlot;
use emberline_proto::AssetHash;

use super::binding;
use crate::{Error, Gpu, Picture};

/// OpenGL would take an array of one layer for a plain texture.
const LAYERS_MIN: u32 = 2;
/// All arrays together, with their mipmaps and spare layers.
const BYTES_MAX: u64 = 1 << 30;

#[derive(Debug)]
struct Array {
    texture: wgpu::Texture,
    group: wgpu::BindGroup,
    used: u32,
}

#[derive(Debug)]
pub(super) struct Textures {
    pub(super) layout: wgpu::BindGroupLayout,
    /// Clamping, and repeating.
    samplers: [wgpu::Sampler; 2],
    arrays: Vec<Array>,
    slots: HashMap<AssetHash, TextureSlot>,
}

fn bytes_of(size: wgpu::Extent3d) -> u64 {
    u64::from(size.width) * u64::from(size.height) * u64::from(size.depth_or_array_layers) * 16 / 3
}

impl Textures {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let filtering = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let types = [texture, filtering, filtering];
        let samplers = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|mode| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("sprites"),
                address_mode_u: mode,
                address_mode_v: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            })
        });
        let layout = binding::layout(gpu, "sprites", wgpu::ShaderStages::FRAGMENT, &types);
        Self { layout, samplers, arrays: Vec::new(), slots: HashMap::new() }
    }

    pub(super) fn slot(&self, hash: AssetHash) -> Option<TextureSlot> {
        self.slots.get(&hash).copied()
    }

    pub(super) fn group(&self, array: u32) -> &wgpu::BindGroup {
        &self.arrays[array as usize].group
    }

    pub(super) fn add(&mut self, gpu: &Gpu, hash: AssetHash, picture: &Picture) -> Result<(), Error> {
        if self.slots.contains_key(&hash) {
            return Ok(());
        }
        let at = self.array_with_room(gpu, picture.levels[0].dimensions())?;
        let array = &mut self.arrays[at];
        let origin = wgpu::Origin3d { z: array.used, ..wgpu::Origin3d::ZERO };
        for (image, mip_level) in picture.levels.iter().zip(0..) {
            let (width, height) = image.dimensions();
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..array.texture.as_image_copy() },
                image,
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
        }
        self.slots.insert(hash, TextureSlot { array: at as u32, layer: array.used });
        array.used += 1;
        Ok(())
    }

    /// Doubles a full array, or starts another when it cannot be doubled.
    fn array_with_room(&mut self, gpu: &Gpu, (width, height): (u32, u32)) -> Result<usize, Error> {
        let layers_max = gpu.device.limits().max_texture_array_layers;
        let suits = |array: &Array| {
            (array.texture.width(), array.texture.height()) == (width, height) && array.used < layers_max
        };
        let found = self.arrays.iter().position(suits);
        let used = found.map_or(0, |at| self.arrays[at].used);
        if let Some(at) = found.filter(|&at| used < self.arrays[at].texture.depth_or_array_layers()) {
            return Ok(at);
        }
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: (2 * used).clamp(LAYERS_MIN, layers_max) };
        if self.arrays.iter().map(|array| bytes_of(array.texture.size())).sum::<u64>() + bytes_of(size) > BYTES_MAX {
            return Err(Error::Texture(format!("it does not fit in the limit of {BYTES_MAX} bytes of textures")));
        }
        let larger = self.create(gpu, size, used);
        let Some(at) = found else {
            self.arrays.push(larger);
            return Ok(self.arrays.len() - 1);
        };
        copy_layers(gpu, &self.arrays[at].texture, &larger.texture);
        self.arrays[at] = larger;
        Ok(at)
    }

    fn create(&self, gpu: &Gpu, size: wgpu::Extent3d, used: u32) -> Array {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sprites"),
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor::default());
        let [clamping, repeating] = self.samplers.each_ref().map(wgpu::BindingResource::Sampler);
        let resources = [wgpu::BindingResource::TextureView(&view), clamping, repeating];
        Array { group: binding::group(gpu, "sprites", &self.layout, resources), texture, used }
    }
}

fn copy_layers(gpu: &Gpu, from: &wgpu::Texture, to: &wgpu::Texture) {
    let mut encoder =
        gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("grow sprites") });
    // Layer by layer, since OpenGL copies only one at a time.
    for (mip_level, z) in
        (0..from.mip_level_count()).flat_map(|level| (0..from.depth_or_array_layers()).map(move |z| (level, z)))
    {
        let origin = wgpu::Origin3d { z, ..wgpu::Origin3d::ZERO };
        let [source, destination] =
            [from, to].map(|texture| wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() });
        let size = from.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        encoder.copy_texture_to_texture(source, destination, wgpu::Extent3d { depth_or_array_layers: 1, ..size });
    }
    gpu.queue.submit([encoder.finish()]);
}
