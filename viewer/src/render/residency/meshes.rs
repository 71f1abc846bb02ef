//! The shared vertex and index buffers. They grow a page at a time, so growing copies nothing.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::{Category, Charge, MemoryAccount};
use crate::Gpu;
use crate::render::buffer;

/// Of vertices and of indices. A larger model gets a page of its own size.
const PAGE_BYTES: [u64; 2] = [3 << 20, 1 << 20];

#[derive(Debug)]
struct Page {
    /// Vertices and indices, which WebGL2 will not have in one buffer.
    halves: [(wgpu::Buffer, RangeAllocator<u64>); 2],
    _charge: Charge,
}

/// Where one model's vertices and indices are.
#[derive(Debug)]
pub(super) struct MeshHome {
    page: usize,
    ranges: [Range<u64>; 2],
}

#[derive(Debug, Default)]
pub(super) struct Meshes {
    pages: Vec<Option<Page>>,
}

impl Page {
    fn allocate(&mut self, bytes: [u64; 2]) -> Option<[Range<u64>; 2]> {
        let [(_, vertices), (_, indices)] = &mut self.halves;
        let first = vertices.allocate_range(bytes[0]).ok()?;
        let second = indices.allocate_range(bytes[1]).inspect_err(|_| vertices.free_range(first.clone())).ok()?;
        Some([first, second])
    }
}

impl Meshes {
    /// `None` if another page would pass the ceiling.
    pub(super) fn allocate(
        &mut self,
        gpu: &Gpu,
        memory_account: &MemoryAccount,
        ceiling: u64,
        bytes: [u64; 2],
    ) -> Option<MeshHome> {
        let bytes = bytes.map(|bytes| bytes.max(4));
        let mut pages = self.pages.iter_mut().enumerate();
        if let Some(home) =
            pages.find_map(|(at, page)| Some(MeshHome { page: at, ranges: page.as_mut()?.allocate(bytes)? }))
        {
            return Some(home);
        }
        let room = ceiling.saturating_sub(memory_account.usage(Category::GpuMeshes).bytes);
        let fits = |sizes: &[u64; 2]| {
            sizes[0] + sizes[1] <= room && sizes[0].max(sizes[1]) <= gpu.device.limits().max_buffer_size
        };
        let sizes = [[0, 1].map(|half| bytes[half].max(PAGE_BYTES[half])), bytes].into_iter().find(fits)?;
        let halves =
            [(wgpu::BufferUsages::VERTEX, sizes[0]), (wgpu::BufferUsages::INDEX, sizes[1])].map(|(usage, size)| {
                (
                    buffer::create(gpu, "meshes", usage | wgpu::BufferUsages::COPY_DST, size),
                    RangeAllocator::new(0..size),
                )
            });
        let mut page = Page { halves, _charge: memory_account.charge(Category::GpuMeshes, sizes[0] + sizes[1]) };
        let ranges = page.allocate(bytes)?;
        Some(MeshHome { page: super::store::occupy(&mut self.pages, page), ranges })
    }

    /// The buffer of a model's vertices or, with `half` 1, its indices, and where in it they start.
    pub(super) fn buffer(&self, home: &MeshHome, half: usize) -> Option<(&wgpu::Buffer, u64)> {
        Some((&self.pages[home.page].as_ref()?.halves[half].0, home.ranges[half].start))
    }

    /// Neighbouring free ranges merge, and an empty page goes.
    pub(super) fn free(&mut self, home: MeshHome) {
        self.pages[home.page].take_if(|page| {
            page.halves.iter_mut().zip(home.ranges).for_each(|((_, ranges), range)| ranges.free_range(range));
            page.halves[0].1.is_empty()
        });
    }
}
