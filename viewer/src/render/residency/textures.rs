//! Textures on the GPU. Small square ones of one size are layers of one array, so that draws that alternate between them
//! merge.

use emberline_images::{BlockFormat, Blocks};
use emberline_lane::TextureSlot;

use super::{Category, Charge, MemoryAccount};
use crate::render::binding;
use crate::{Gpu, Picture};

/// A larger texture is a single one.
const SHARED_PIXELS_MAX: u32 = 512;
/// All single textures together, owned or not.
const SINGLE_BYTES_MAX: u64 = 1 << 30;

#[derive(Debug)]
struct Array {
    texture: wgpu::Texture,
    group: wgpu::BindGroup,
    /// The layers that hold nothing.
    vacant: Vec<u32>,
    charge: Charge,
}

#[derive(Debug)]
pub(super) struct Textures {
    pub(super) layout: wgpu::BindGroupLayout,
    /// Clamping, and repeating.
    samplers: [wgpu::Sampler; 2],
    arrays: Vec<Option<Array>>,
}

fn bytes_of(size: wgpu::Extent3d) -> u64 {
    u64::from(size.width) * u64::from(size.height) * u64::from(size.depth_or_array_layers) * 16 / 3
}

/// A picture's blocks, if this GPU takes them.
fn blocks_of<'a>(gpu: &Gpu, picture: &'a Picture) -> Option<&'a Blocks> {
    picture.blocks.as_ref().filter(|_| gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC))
}

/// Each level that goes to this GPU: the bytes of one row of its texels or blocks, and all its bytes.
pub(super) fn levels<'a>(gpu: &Gpu, picture: &'a Picture) -> Vec<(u32, &'a [u8])> {
    match blocks_of(gpu, picture) {
        Some(blocks) => blocks
            .levels
            .iter()
            .enumerate()
            .map(|(at, level)| ((blocks.grid(at)[0] * blocks.format.bytes()) as u32, &level[..]))
            .collect(),
        None => picture.levels.iter().map(|level| (4 * level.width(), &level.as_raw()[..])).collect(),
    }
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
        Self { layout, samplers, arrays: Vec::new() }
    }

    fn array(&self, at: u32) -> Option<&Array> {
        self.arrays.get(at as usize)?.as_ref()
    }

    pub(super) fn group(&self, array: u32) -> Option<&wgpu::BindGroup> {
        self.array(array).map(|array| &array.group)
    }

    /// Whether a slot is a single texture's, and its bytes.
    pub(super) fn layer(&self, slot: TextureSlot) -> (bool, u64) {
        self.array(slot.array).map_or((true, 0), |Array { texture, charge, .. }| {
            (charge.category == Category::SingleTextures, charge.bytes / u64::from(texture.depth_or_array_layers()))
        })
    }

    /// Finds a vacant layer, doubles a full array, or makes a single texture. With the slot comes the charge of any array
    /// that was outgrown, which frames in flight may still use.
    pub(super) fn allocate(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        array_bytes_max: u64,
        picture: &Picture,
    ) -> Result<(TextureSlot, Option<Charge>), String> {
        let (width, height) = picture.levels[0].dimensions();
        if let Some(blocks) = blocks_of(gpu, picture) {
            return self.single(
                gpu,
                memory_account,
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                Some(blocks),
            );
        }
        let shared = |array: &Array| {
            array.charge.category == Category::TextureArrays
                && (array.texture.width(), array.texture.height()) == (width, height)
        };
        let found = self.arrays.iter().position(|array| array.as_ref().is_some_and(shared));
        if let Some((at, layer)) = found.and_then(|at| Some((at, self.arrays[at].as_mut()?.vacant.pop()?))) {
            return Ok((TextureSlot { array: at as u32, layer }, None));
        }
        let held = found.and_then(|at| self.array(at as u32)).map_or(0, |array| array.texture.depth_or_array_layers());
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: (2 * held).max(2) };
        let sharable = width == height && width.is_power_of_two() && width <= SHARED_PIXELS_MAX;
        let fits = size.depth_or_array_layers <= gpu.device.limits().max_texture_array_layers
            && memory_account.usage(Category::TextureArrays).bytes + bytes_of(size) <= array_bytes_max;
        if sharable && fits {
            let larger =
                self.create(gpu, size, None, held + 1, memory_account.charge(Category::TextureArrays, bytes_of(size)));
            let outgrown = found.and_then(|at| self.arrays[at].take());
            outgrown.iter().for_each(|outgrown| copy_layers(gpu, &outgrown.texture, &larger.texture));
            let at = match found {
                Some(at) => {
                    self.arrays[at] = Some(larger);
                    at
                }
                None => super::store::occupy(&mut self.arrays, larger),
            };
            return Ok((TextureSlot { array: at as u32, layer: held }, outgrown.map(|outgrown| outgrown.charge)));
        }
        self.single(gpu, memory_account, wgpu::Extent3d { depth_or_array_layers: 1, ..size }, None)
    }

    fn single(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        size: wgpu::Extent3d,
        blocks: Option<&Blocks>,
    ) -> Result<(TextureSlot, Option<Charge>), String> {
        let bytes = blocks.map_or(bytes_of(size), |blocks| blocks.levels.iter().map(|level| level.len() as u64).sum());
        if memory_account.usage(Category::SingleTextures).bytes + bytes > SINGLE_BYTES_MAX {
            return Err(format!("it does not fit in the limit of {SINGLE_BYTES_MAX} bytes of textures"));
        }
        let single = self.create(gpu, size, blocks, 1, memory_account.charge(Category::SingleTextures, bytes));
        Ok((TextureSlot { array: super::store::occupy(&mut self.arrays, single) as u32, layer: 0 }, None))
    }

    /// Writes whole rows of one mipmap level's texels or blocks, from `row` down.
    pub(super) fn write(&self, gpu: &Gpu, slot: TextureSlot, mip_level: u32, [row_bytes, row]: [u32; 2], rows: &[u8]) {
        let Some(array) = self.array(slot.array) else { return };
        let format = array.texture.format();
        let (side, bytes) = (format.block_dimensions().0, format.block_copy_size(None).unwrap_or(4));
        let origin = wgpu::Origin3d { x: 0, y: row * side, z: slot.layer };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..array.texture.as_image_copy() },
            rows,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None },
            wgpu::Extent3d {
                width: row_bytes / bytes * side,
                height: rows.len() as u32 / row_bytes * side,
                depth_or_array_layers: 1,
            },
        );
    }

    /// An array goes with its last layer.
    pub(super) fn free(&mut self, slot: TextureSlot) {
        self.arrays[slot.array as usize].take_if(|array| {
            array.vacant.push(slot.layer);
            array.vacant.len() as u32 == array.texture.depth_or_array_layers()
        });
    }

    /// Its first `used` layers are taken.
    fn create(&self, gpu: &Gpu, size: wgpu::Extent3d, blocks: Option<&Blocks>, used: u32, charge: Charge) -> Array {
        let format = match blocks.map(|blocks| blocks.format) {
            None => wgpu::TextureFormat::Rgba8Unorm,
            Some(BlockFormat::Bc1) => wgpu::TextureFormat::Bc1RgbaUnorm,
            Some(BlockFormat::Bc2) => wgpu::TextureFormat::Bc2RgbaUnorm,
            Some(BlockFormat::Bc3) => wgpu::TextureFormat::Bc3RgbaUnorm,
            Some(BlockFormat::Bc7) => wgpu::TextureFormat::Bc7RgbaUnorm,
        };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sprites"),
            size,
            mip_level_count: blocks
                .map_or(size.max_mips(wgpu::TextureDimension::D2), |blocks| blocks.levels.len() as u32),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        });
        let [clamping, repeating] = self.samplers.each_ref().map(wgpu::BindingResource::Sampler);
        let resources = [wgpu::BindingResource::TextureView(&view), clamping, repeating];
        let vacant = (used..size.depth_or_array_layers).rev().collect();
        Array { group: binding::group(gpu, "sprites", &self.layout, resources), texture, vacant, charge }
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
