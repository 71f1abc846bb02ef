//! Textures on the GPU.
//!
//! # How it works
//! Small square textures of one size are layers of one *shared* array, so that draws that alternate between them merge.
//! A shared array starts with two layers, and doubles when it is full. Any other texture is a *single* one: an array of
//! one layer, so that the shaders read both kinds alike.

use emberline_images::{BlockFormat, Blocks};
use emberline_lane::TextureSlot;

use super::memory_account::{Category, Charge, MemoryAccount};
use super::slab;
use crate::assets::Picture;
use crate::render::gpu::{Gpu, binding, texture};

/// A texture with a longer side than this is a single one.
const SHARED_SIDE_MAX: u32 = 512;
/// The layers that a shared array starts with.
const SHARED_LAYERS_MIN: u32 = 2;
/// The ceiling on all single textures together, owned or not.
const SINGLE_BYTES_MAX: u64 = 1 << 30;
/// The bytes in a texel that is not compressed.
const TEXEL_BYTES: u32 = 4;

#[derive(Debug)]
struct Array {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
    /// The layers that hold nothing, the lowest last.
    vacant_layers: Vec<u32>,
    charge: Charge,
}

impl Array {
    fn is_shared(&self) -> bool {
        self.charge.category == Category::TextureArrays
    }

    fn layer_count(&self) -> u32 {
        self.texture.depth_or_array_layers()
    }
}

/// The room that a texture has been given.
pub(super) struct NewSlot {
    pub(super) slot: TextureSlot,
    /// The charge of an array that was outgrown for it, which frames in flight may still use.
    pub(super) outgrown: Option<Charge>,
}

/// What one slot takes of the GPU's memory.
pub(super) struct SlotUsage {
    /// Whether the slot is a layer of a shared array, and not a single texture.
    pub(super) is_shared: bool,
    pub(super) bytes: u64,
}

/// One mipmap level, as it is uploaded.
pub(super) struct Level<'a> {
    /// The bytes in one row of its texels or blocks.
    pub(super) row_bytes: u32,
    pub(super) bytes: &'a [u8],
}

/// One row of one mipmap level of a slot.
#[derive(Clone, Copy)]
pub(super) struct LevelRow {
    pub(super) slot: TextureSlot,
    pub(super) mip_level: u32,
    /// The bytes in each row of the level's texels or blocks.
    pub(super) row_bytes: u32,
    pub(super) row: u32,
}

#[derive(Debug)]
pub(super) struct TextureArrays {
    /// The layout of each array's group: the array, and then the two samplers.
    pub(super) layout: wgpu::BindGroupLayout,
    clamping_sampler: wgpu::Sampler,
    repeating_sampler: wgpu::Sampler,
    arrays: Vec<Option<Array>>,
}

impl TextureArrays {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let types = [binding::TEXTURE_ARRAY, binding::FILTERING_SAMPLER, binding::FILTERING_SAMPLER];
        Self {
            layout: binding::layout(gpu, "sprites", wgpu::ShaderStages::FRAGMENT, &types),
            clamping_sampler: trilinear_sampler(gpu, wgpu::AddressMode::ClampToEdge),
            repeating_sampler: trilinear_sampler(gpu, wgpu::AddressMode::Repeat),
            arrays: Vec::new(),
        }
    }

    fn array(&self, index: u32) -> Option<&Array> {
        self.arrays.get(index as usize)?.as_ref()
    }

    pub(super) fn group(&self, array: u32) -> Option<&wgpu::BindGroup> {
        self.array(array).map(|array| &array.group)
    }

    pub(super) fn view(&self, array: u32) -> Option<&wgpu::TextureView> {
        self.array(array).map(|array| &array.view)
    }

    pub(super) fn usage(&self, slot: TextureSlot) -> SlotUsage {
        let Some(array) = self.array(slot.array) else { return SlotUsage { is_shared: false, bytes: 0 } };
        SlotUsage { is_shared: array.is_shared(), bytes: array.charge.bytes / u64::from(array.layer_count()) }
    }

    /// Finds room for a picture: a layer of a shared array if it can, and otherwise a single texture.
    pub(super) fn allocate(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        shared_bytes_max: u64,
        picture: &Picture,
    ) -> Result<NewSlot, String> {
        let (width, height) = picture.levels[0].dimensions();
        let blocks = usable_blocks(gpu, picture);
        // Shared arrays hold only plain texels, and there is one array for each power of two.
        let can_share = blocks.is_none() && width == height && width.is_power_of_two() && width <= SHARED_SIDE_MAX;
        if can_share && let Some(new_slot) = self.allocate_shared(gpu, memory_account, shared_bytes_max, width) {
            return Ok(new_slot);
        }
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        Ok(NewSlot { slot: self.allocate_single(gpu, memory_account, size, blocks)?, outgrown: None })
    }

    /// Takes a vacant layer of the shared array for this side, after making or doubling that if it must.
    fn allocate_shared(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        shared_bytes_max: u64,
        side: u32,
    ) -> Option<NewSlot> {
        let is_for_side = |array: &Array| array.is_shared() && array.texture.width() == side;
        let existing = self.arrays.iter().position(|array| array.as_ref().is_some_and(is_for_side));
        let mut full_layers = 0;
        if let Some(index) = existing
            && let Some(array) = &mut self.arrays[index]
        {
            if let Some(layer) = array.vacant_layers.pop() {
                return Some(NewSlot { slot: TextureSlot { array: index as u32, layer }, outgrown: None });
            }
            full_layers = array.layer_count();
        }

        let layer_count = (2 * full_layers).max(SHARED_LAYERS_MIN);
        let size = wgpu::Extent3d { width: side, height: side, depth_or_array_layers: layer_count };
        let bytes = uncompressed_bytes(size);
        if layer_count > gpu.device.limits().max_texture_array_layers
            || memory_account.usage(Category::TextureArrays).bytes + bytes > shared_bytes_max
        {
            return None;
        }
        let charge = memory_account.charge(Category::TextureArrays, bytes);
        // The old array's layers keep their places, and the new texture takes the one after them.
        let larger = self.create_array(gpu, size, None, full_layers + 1, charge);

        let Some(index) = existing else {
            let index = slab::insert(&mut self.arrays, larger);
            return Some(NewSlot { slot: TextureSlot { array: index as u32, layer: 0 }, outgrown: None });
        };
        // The larger array takes the old one's index and layers, so every slot stays valid.
        let outgrown = self.arrays[index].take()?;
        copy_layers(gpu, &outgrown.texture, &larger.texture);
        self.arrays[index] = Some(larger);
        Some(NewSlot { slot: TextureSlot { array: index as u32, layer: full_layers }, outgrown: Some(outgrown.charge) })
    }

    fn allocate_single(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        size: wgpu::Extent3d,
        blocks: Option<&Blocks>,
    ) -> Result<TextureSlot, String> {
        let bytes = match blocks {
            Some(blocks) => blocks.levels.iter().map(|level| level.len() as u64).sum(),
            None => uncompressed_bytes(size),
        };
        if memory_account.usage(Category::SingleTextures).bytes + bytes > SINGLE_BYTES_MAX {
            return Err(format!("it does not fit in the limit of {SINGLE_BYTES_MAX} bytes of textures"));
        }
        let single = self.create_array(gpu, size, blocks, 1, memory_account.charge(Category::SingleTextures, bytes));
        Ok(TextureSlot { array: slab::insert(&mut self.arrays, single) as u32, layer: 0 })
    }

    /// Makes an array whose first `taken_layers` are taken.
    fn create_array(
        &self,
        gpu: &Gpu,
        size: wgpu::Extent3d,
        blocks: Option<&Blocks>,
        taken_layers: u32,
        charge: Charge,
    ) -> Array {
        let mip_level_count = match blocks {
            Some(blocks) => blocks.levels.len() as u32,
            None => size.max_mips(wgpu::TextureDimension::D2),
        };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sprites"),
            size,
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: format_of(blocks),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        });
        let resources = [
            wgpu::BindingResource::TextureView(&view),
            wgpu::BindingResource::Sampler(&self.clamping_sampler),
            wgpu::BindingResource::Sampler(&self.repeating_sampler),
        ];
        let group = binding::group(gpu, "sprites", &self.layout, resources);
        let vacant_layers = (taken_layers..size.depth_or_array_layers).rev().collect();
        Array { texture, view, group, vacant_layers, charge }
    }

    /// Writes whole rows of one mipmap level's texels or blocks, from `first` down.
    pub(super) fn write_rows(&self, gpu: &Gpu, first: LevelRow, rows: &[u8]) {
        let LevelRow { slot, mip_level, row_bytes, row } = first;
        let Some(array) = self.array(slot.array) else { return };
        // A texel that is not compressed counts as a block whose side is 1.
        let format = array.texture.format();
        let (block_side, _) = format.block_dimensions();
        let origin = wgpu::Origin3d { x: 0, y: row * block_side, z: slot.layer };
        let size = wgpu::Extent3d {
            width: row_bytes / texture::block_bytes(format) * block_side,
            height: rows.len() as u32 / row_bytes * block_side,
            depth_or_array_layers: 1,
        };
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..array.texture.as_image_copy() },
            rows,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None },
            size,
        );
    }

    /// Gives a slot back. An array goes with its last layer.
    pub(super) fn free(&mut self, slot: TextureSlot) {
        let Some(array) = &mut self.arrays[slot.array as usize] else { return };
        array.vacant_layers.push(slot.layer);
        if array.vacant_layers.len() as u32 == array.layer_count() {
            self.arrays[slot.array as usize] = None;
        }
    }
}

/// The levels of a picture that go to this GPU: its blocks if the GPU takes them, and otherwise its texels.
pub(super) fn levels_of<'a>(gpu: &Gpu, picture: &'a Picture) -> Vec<Level<'a>> {
    let Some(blocks) = usable_blocks(gpu, picture) else {
        let levels = picture.levels.iter();
        return levels.map(|image| Level { row_bytes: TEXEL_BYTES * image.width(), bytes: image.as_raw() }).collect();
    };
    let levels = blocks.levels.iter().enumerate().map(|(index, bytes)| {
        let [columns, _] = blocks.grid(index);
        Level { row_bytes: (columns * blocks.format.bytes()) as u32, bytes }
    });
    levels.collect()
}

/// A picture's compressed blocks, if it has any and this GPU takes them.
fn usable_blocks<'a>(gpu: &Gpu, picture: &'a Picture) -> Option<&'a Blocks> {
    picture.blocks.as_ref().filter(|_| gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC))
}

fn format_of(blocks: Option<&Blocks>) -> wgpu::TextureFormat {
    match blocks.map(|blocks| blocks.format) {
        None => wgpu::TextureFormat::Rgba8Unorm,
        Some(BlockFormat::Bc1) => wgpu::TextureFormat::Bc1RgbaUnorm,
        Some(BlockFormat::Bc2) => wgpu::TextureFormat::Bc2RgbaUnorm,
        Some(BlockFormat::Bc3) => wgpu::TextureFormat::Bc3RgbaUnorm,
        Some(BlockFormat::Bc7) => wgpu::TextureFormat::Bc7RgbaUnorm,
    }
}

/// The memory that an array of plain texels takes, with its mipmaps, which add a third.
fn uncompressed_bytes(size: wgpu::Extent3d) -> u64 {
    let texels = u64::from(size.width) * u64::from(size.height) * u64::from(size.depth_or_array_layers);
    texels * u64::from(TEXEL_BYTES) * 4 / 3
}

fn trilinear_sampler(gpu: &Gpu, address_mode: wgpu::AddressMode) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("sprites"),
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}

/// Copies every level of every layer of an array into a larger one.
fn copy_layers(gpu: &Gpu, from: &wgpu::Texture, to: &wgpu::Texture) {
    let mut encoder = gpu.encoder("grow sprites");
    for mip_level in 0..from.mip_level_count() {
        let level_size = from.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        // It goes layer by layer, since OpenGL copies only one at a time.
        for layer in 0..from.depth_or_array_layers() {
            let origin = wgpu::Origin3d { x: 0, y: 0, z: layer };
            encoder.copy_texture_to_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..from.as_image_copy() },
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..to.as_image_copy() },
                wgpu::Extent3d { depth_or_array_layers: 1, ..level_size },
            );
        }
    }
    gpu.submit(encoder);
}
