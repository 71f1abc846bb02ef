//! The upload of one asset, which may take many frames.
//!
//! # How it works
//! An asset is a fixed list of *chunks*: each mipmap level of each picture, and then each piece's vertices and indices.
//! A job remembers only how far down that list it is, and writes as many whole rows as each frame has room for.

use std::sync::Arc;

use emberline_lane::TextureSlot;
use emberline_proto::AssetHash;

use super::memory_account::Charge;
use super::mesh_pages::{BufferOffset, MeshAllocation, MeshPages};
use super::texture_arrays::{self, LevelRow, TextureArrays};
use super::work::{Priority, WorkMeter};
use crate::assets::Asset;
use crate::render::gpu::Gpu;

/// The most that is written before the clock is read again.
const SLICE_BYTES: u64 = 1 << 20;

/// The slot of one of an asset's pictures.
#[derive(Clone, Copy, Debug)]
pub(super) struct NamedSlot {
    /// The name that draws know the picture by.
    pub(super) name: AssetHash,
    pub(super) slot: TextureSlot,
}

/// One asset's memory on the GPU.
#[derive(Debug, Default)]
pub(super) struct Allocation {
    /// A slot for each of the asset's pictures, in their order.
    pub(super) textures: Vec<NamedSlot>,
    pub(super) mesh: Option<MeshAllocation>,
}

/// Some of an asset's bytes, and where they go.
struct Chunk<'a> {
    destination: Destination<'a>,
    bytes: &'a [u8],
}

#[derive(Clone, Copy)]
enum Destination<'a> {
    /// A mipmap level, from its first row.
    Level(LevelRow),
    Buffer(BufferOffset<'a>),
}

impl Destination<'_> {
    /// Each write must be a multiple of this many bytes.
    fn unit_bytes(self) -> u64 {
        match self {
            Self::Level(level) => level.row_bytes.into(),
            Self::Buffer(_) => wgpu::COPY_BUFFER_ALIGNMENT,
        }
    }

    fn write(self, gpu: &Gpu, textures: &TextureArrays, offset: u64, bytes: &[u8]) {
        match self {
            Self::Level(level) => {
                let row = (offset / self.unit_bytes()) as u32;
                textures.write_rows(gpu, LevelRow { row, ..level }, bytes);
            }
            Self::Buffer(start) => gpu.queue.write_buffer(start.buffer, start.offset + offset, bytes),
        }
    }
}

#[derive(Debug)]
pub(super) struct UploadJob {
    pub(super) hash: AssetHash,
    asset: Arc<Asset>,
    pub(super) allocation: Allocation,
    /// The number of chunks that are wholly written.
    chunks_done: usize,
    /// The bytes of the next chunk that are written.
    bytes_done: u64,
    _staging_charge: Charge,
}

impl UploadJob {
    pub(super) fn new(hash: AssetHash, asset: Arc<Asset>, allocation: Allocation, staging_charge: Charge) -> Self {
        Self { hash, asset, allocation, chunks_done: 0, bytes_done: 0, _staging_charge: staging_charge }
    }

    /// Goes on from where it stopped, as far as the frame has room. Returns whether it is done.
    pub(super) fn advance(
        &mut self,
        gpu: &Gpu,
        textures: &TextureArrays,
        meshes: &MeshPages,
        meter: &mut WorkMeter,
        priority: Priority,
    ) -> bool {
        let all_chunks = texture_chunks(gpu, &self.asset, &self.allocation).chain(mesh_chunks(
            &self.asset,
            &self.allocation,
            meshes,
        ));
        for chunk in all_chunks.skip(self.chunks_done) {
            let unit = chunk.destination.unit_bytes();
            let chunk_bytes = chunk.bytes.len() as u64;
            while self.bytes_done < chunk_bytes {
                // This is rounded down to whole rows or words.
                let mut room = meter.upload_room(priority).min(SLICE_BYTES) / unit * unit;
                // A frame's first write is always allowed, so that a row that is wider than the pace still goes.
                if meter.work.upload_bytes == 0 {
                    room = room.max(unit);
                }
                if room == 0 {
                    return false;
                }
                let end = (self.bytes_done + room).min(chunk_bytes);
                let slice = &chunk.bytes[self.bytes_done as usize..end as usize];
                chunk.destination.write(gpu, textures, self.bytes_done, slice);
                meter.count_upload(slice.len() as u64, priority);
                self.bytes_done = end;
            }
            self.chunks_done += 1;
            self.bytes_done = 0;
        }
        true
    }
}

/// Each mipmap level of each of an asset's pictures.
fn texture_chunks<'a>(gpu: &'a Gpu, asset: &'a Asset, allocation: &'a Allocation) -> impl Iterator<Item = Chunk<'a>> {
    asset.pictures.iter().zip(&allocation.textures).flat_map(move |(named, &NamedSlot { slot, .. })| {
        let levels = texture_arrays::levels_of(gpu, &named.picture).into_iter().zip(0..);
        levels.map(move |(level, mip_level)| {
            let first_row = LevelRow { slot, mip_level, row_bytes: level.row_bytes, row: 0 };
            Chunk { destination: Destination::Level(first_row), bytes: level.bytes }
        })
    })
}

/// The vertices and then the indices of each piece of an asset's model, if it has one.
fn mesh_chunks<'a>(
    asset: &'a Asset,
    allocation: &'a Allocation,
    meshes: &'a MeshPages,
) -> impl Iterator<Item = Chunk<'a>> {
    let chunk = |start: BufferOffset<'a>, piece_offset: u64, bytes: &'a [u8]| {
        let destination = Destination::Buffer(BufferOffset { offset: start.offset + piece_offset, ..start });
        Chunk { destination, bytes }
    };
    let buffers = allocation.mesh.as_ref().and_then(|mesh| meshes.buffers(mesh));
    asset.model.iter().zip(buffers).flat_map(move |(model, buffers)| {
        model.pieces.iter().enumerate().flat_map(move |(index, piece)| {
            let bytes = model.piece_bytes(index);
            [
                chunk(buffers.vertices, piece.offsets.vertices, bytes.vertices),
                chunk(buffers.indices, piece.offsets.indices, bytes.indices),
            ]
        })
    })
}
