//! The vertex and index buffers that all models share. They grow a page at a time, so growing copies nothing.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::memory_account::{Category, Charge, MemoryAccount};
use super::slab;
use crate::assets::shared_model::MeshBuffers;
use crate::render::gpu::{Gpu, buffer};

/// The sizes of a page's buffers, which make 4 MiB. A larger model gets a page of its own size.
const PAGE_BYTES: MeshBuffers<u64> = MeshBuffers { vertices: 3 << 20, indices: 1 << 20 };

/// Where one model's vertices and indices are.
#[derive(Debug)]
pub(super) struct MeshAllocation {
    page: usize,
    /// The model's bytes of each of the page's buffers.
    ranges: MeshBuffers<Range<u64>>,
}

/// A place in a buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferOffset<'a> {
    pub(crate) buffer: &'a wgpu::Buffer,
    pub(crate) offset: u64,
}

impl<'a> BufferOffset<'a> {
    /// The buffer from this many bytes further on, to its end.
    pub(crate) fn slice_from(self, bytes: u64) -> wgpu::BufferSlice<'a> {
        self.buffer.slice(self.offset + bytes..)
    }
}

/// One of a page's two buffers.
#[derive(Debug)]
struct PageBuffer {
    buffer: wgpu::Buffer,
    allocator: RangeAllocator<u64>,
}

impl PageBuffer {
    fn new(gpu: &Gpu, usage: wgpu::BufferUsages, bytes: u64) -> Self {
        let buffer = buffer::create(gpu, "meshes", usage | wgpu::BufferUsages::COPY_DST, bytes);
        Self { buffer, allocator: RangeAllocator::new(0..bytes) }
    }
}

#[derive(Debug)]
struct Page {
    vertices: PageBuffer,
    indices: PageBuffer,
    _charge: Charge,
}

impl Page {
    fn new(gpu: &Gpu, memory_account: &MemoryAccount, bytes: MeshBuffers<u64>) -> Self {
        Self {
            vertices: PageBuffer::new(gpu, wgpu::BufferUsages::VERTEX, bytes.vertices),
            indices: PageBuffer::new(gpu, wgpu::BufferUsages::INDEX, bytes.indices),
            _charge: memory_account.charge(Category::GpuMeshes, bytes.vertices + bytes.indices),
        }
    }

    /// Takes room in both buffers, or in neither.
    fn allocate(&mut self, bytes: MeshBuffers<u64>) -> Option<MeshBuffers<Range<u64>>> {
        let vertices = self.vertices.allocator.allocate_range(bytes.vertices).ok()?;
        let Ok(indices) = self.indices.allocator.allocate_range(bytes.indices) else {
            self.vertices.allocator.free_range(vertices);
            return None;
        };
        Some(MeshBuffers { vertices, indices })
    }
}

#[derive(Debug, Default)]
pub(super) struct MeshPages {
    pages: Vec<Option<Page>>,
}

impl MeshPages {
    /// Finds room for a model, in a new page if it must. `None` if another page would pass `bytes_max`.
    pub(super) fn allocate(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        bytes_max: u64,
        bytes: MeshBuffers<u64>,
    ) -> Option<MeshAllocation> {
        // The allocator takes no empty range, and a model may have no triangles.
        let bytes = at_least(bytes, MeshBuffers { vertices: 4, indices: 4 });
        for (index, page) in self.pages.iter_mut().enumerate() {
            if let Some(page) = page
                && let Some(ranges) = page.allocate(bytes)
            {
                return Some(MeshAllocation { page: index, ranges });
            }
        }

        let room = bytes_max.saturating_sub(memory_account.usage(Category::GpuMeshes).bytes);
        let fits = |size: &MeshBuffers<u64>| {
            size.vertices + size.indices <= room
                && size.vertices.max(size.indices) <= gpu.device.limits().max_buffer_size
        };
        // Near the ceiling, a page that is just large enough may still fit.
        let page_bytes = [at_least(bytes, PAGE_BYTES), bytes].into_iter().find(fits)?;
        let mut page = Page::new(gpu, memory_account, page_bytes);
        let ranges = page.allocate(bytes)?;
        Some(MeshAllocation { page: slab::insert(&mut self.pages, page), ranges })
    }

    /// Where a model's vertices and its indices start.
    pub(super) fn buffers(&self, allocation: &MeshAllocation) -> Option<MeshBuffers<BufferOffset<'_>>> {
        let page = self.pages[allocation.page].as_ref()?;
        Some(MeshBuffers {
            vertices: BufferOffset { buffer: &page.vertices.buffer, offset: allocation.ranges.vertices.start },
            indices: BufferOffset { buffer: &page.indices.buffer, offset: allocation.ranges.indices.start },
        })
    }

    /// Gives a model's room back. Neighbouring free ranges merge, and an empty page goes.
    pub(super) fn free(&mut self, allocation: MeshAllocation) {
        let Some(page) = &mut self.pages[allocation.page] else { return };
        page.vertices.allocator.free_range(allocation.ranges.vertices);
        page.indices.allocator.free_range(allocation.ranges.indices);
        if page.vertices.allocator.is_empty() {
            self.pages[allocation.page] = None;
        }
    }
}

fn at_least(bytes: MeshBuffers<u64>, least: MeshBuffers<u64>) -> MeshBuffers<u64> {
    MeshBuffers { vertices: bytes.vertices.max(least.vertices), indices: bytes.indices.max(least.indices) }
}
