//! Allots the vertex buffer that keeps still geometry from frame to frame. The renderer owns the buffer itself.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_codec::SourceId;
use emberline_lane::UploadVertex;
use glam::IVec3;
use range_alloc::RangeAllocator;

use super::rows::Corner;
use crate::scene::cell::CellPosition;

/// The number of vertices that the buffer starts with.
const VERTICES_MIN: u32 = 1 << 12;
/// The buffer never grows past this, whatever the device allows.
const BYTES_MAX: u64 = 1 << 30;
const VERTEX_BYTES: u64 = size_of::<RetainedVertex>() as u64;

/// A vertex that does not depend on the camera. `RetainedVertex` in `lane.wgsl` has the same fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct RetainedVertex {
    /// The vertex, with its position within its cell.
    vertex: UploadVertex,
    cell: IVec3,
}

const _: () = assert!(size_of::<RetainedVertex>() == 52);

/// One source's part of the buffer.
#[derive(Debug)]
struct Allocation {
    vertices: Range<u32>,
    /// Whether the frame in hand has drawn it.
    is_used: bool,
}

#[derive(Debug)]
pub(crate) struct RetainedVertices {
    allocator: RangeAllocator<u32>,
    vertices_max: u32,
    allocations: HashMap<SourceId, Allocation>,
    /// The vertices that the buffer has yet to be given.
    staged: Vec<RetainedVertex>,
    /// The ranges of the buffer that those go to, in their order.
    destinations: Vec<Range<u32>>,
}

impl RetainedVertices {
    /// Allots a buffer that may grow to this size.
    pub(crate) fn new(bytes_max: u64) -> Self {
        Self {
            allocator: RangeAllocator::new(0..VERTICES_MIN),
            vertices_max: ((bytes_max.min(BYTES_MAX) / VERTEX_BYTES) as u32).max(VERTICES_MIN),
            allocations: HashMap::new(),
            staged: Vec::new(),
            destinations: Vec::new(),
        }
    }

    /// The size that the buffer must have.
    pub(crate) fn buffer_bytes(&self) -> u64 {
        u64::from(self.allocator.initial_range().end) * VERTEX_BYTES
    }

    /// Keeps a source's vertices from an earlier frame for this one, and returns them if it has any.
    pub(super) fn keep(&mut self, id: SourceId) -> Option<Range<u32>> {
        let allocation = self.allocations.get_mut(&id)?;
        allocation.is_used = true;
        Some(allocation.vertices.clone())
    }

    /// Frees a source's vertices, so that they are built again.
    pub(super) fn forget(&mut self, id: SourceId) {
        if let Some(old) = self.allocations.remove(&id) {
            self.allocator.free_range(old.vertices);
        }
    }

    /// Replaces a source's vertices. `None` if there are none, or there is no room.
    pub(super) fn store(&mut self, id: SourceId, corners: &[Corner], layer: u32) -> Option<Range<u32>> {
        self.forget(id);
        if corners.is_empty() {
            return None;
        }
        let range = self.allocate(u32::try_from(corners.len()).ok()?)?;
        self.staged.extend(corners.iter().map(|corner| {
            let CellPosition { cell, within } = CellPosition::of(corner.position);
            RetainedVertex { vertex: UploadVertex { vertex: corner.vertex_at(within), layer }, cell }
        }));
        // Neighbouring ranges go in one write.
        match self.destinations.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.destinations.push(range.clone()),
        }
        self.allocations.insert(id, Allocation { vertices: range.clone(), is_used: true });
        Some(range)
    }

    fn allocate(&mut self, count: u32) -> Option<Range<u32>> {
        if let Ok(range) = self.allocator.allocate_range(count) {
            return Some(range);
        }
        // Growing copies the buffer, so it grows by at least a half.
        let length = self.allocator.initial_range().end;
        self.allocator.grow_to(length.saturating_add(count.max(length / 2)).min(self.vertices_max));
        self.allocator.allocate_range(count).ok()
    }

    /// Ends a replica's commits: frees what none of them used.
    pub(crate) fn sweep(&mut self) {
        self.allocations.retain(|_, allocation| {
            let was_used = std::mem::take(&mut allocation.is_used);
            if !was_used {
                self.allocator.free_range(allocation.vertices.clone());
            }
            was_used
        });
    }

    /// Calls `write` with the offset and the bytes of each run of vertices that is new.
    pub(crate) fn take_changes(&mut self, mut write: impl FnMut(u64, &[u8])) {
        let mut unwritten = &self.staged[..];
        for destination in self.destinations.drain(..) {
            let vertices = unwritten.split_off(..destination.len()).unwrap_or_default();
            write(u64::from(destination.start) * VERTEX_BYTES, bytemuck::cast_slice(vertices));
        }
        self.staged.clear();
        // A whole terrain is staged only once, so its memory is not worth keeping.
        self.staged.shrink_to(VERTICES_MIN as usize);
    }
}
