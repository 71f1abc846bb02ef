//! Allots the vertex buffer that keeps still geometry from frame to frame.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use emberline_codec::SourceId;
use emberline_lane::{UploadVertex, Vertex};
use glam::{DVec3, IVec3, Vec3};
use range_alloc::RangeAllocator;

use super::Corner;

/// The shader has the same.
const CELL_METRES: f32 = 64.0;
const VERTICES_MIN: u32 = 1 << 12;

/// A place in the world as a whole cell and an offset within it. The difference of two is exact enough in `f32`
/// however far out they are, so the shader can subtract the camera itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub(crate) whole: IVec3,
    pub(crate) within: Vec3,
}

impl Cell {
    pub(crate) fn of(position: DVec3) -> Self {
        let whole = (position / f64::from(CELL_METRES)).floor();
        Self { whole: whole.as_ivec3(), within: (position - whole * f64::from(CELL_METRES)).as_vec3() }
    }

    pub(super) fn from(self, eye: Self) -> Vec3 {
        self.whole.wrapping_sub(eye.whole).as_vec3() * CELL_METRES + (self.within - eye.within)
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct RetainedVertex {
    /// Its position is within the cell.
    vertex: UploadVertex,
    cell: IVec3,
}

const _: () = assert!(size_of::<RetainedVertex>() == 52);

#[derive(Debug)]
pub(crate) struct Retention {
    ranges: RangeAllocator<u32>,
    vertices_max: u32,
    /// Each source's vertices, and whether this frame has used them.
    homes: HashMap<SourceId, (Range<u32>, bool)>,
    /// The places that await their vertices, in the order of `staged`.
    writes: Vec<Range<u32>>,
    staged: Vec<RetainedVertex>,
}

impl Retention {
    /// For a buffer that may grow to this size.
    pub(crate) fn new(bytes_max: u64) -> Self {
        let vertices_max = ((bytes_max.min(1 << 30) / size_of::<RetainedVertex>() as u64) as u32).max(VERTICES_MIN);
        let (homes, writes, staged) = Default::default();
        Self { ranges: RangeAllocator::new(0..VERTICES_MIN), vertices_max, homes, writes, staged }
    }

    /// The size that the buffer must have.
    pub(crate) fn bytes(&self) -> u64 {
        u64::from(self.ranges.initial_range().end) * size_of::<RetainedVertex>() as u64
    }

    /// A source's vertices from an earlier frame, if it has any.
    pub(super) fn keep(&mut self, id: SourceId) -> Option<Range<u32>> {
        self.homes.get_mut(&id).map(|(range, used)| {
            *used = true;
            range.clone()
        })
    }

    /// Replaces a source's vertices. `None` if there are none, or there is no room.
    pub(super) fn store(&mut self, id: SourceId, corners: &[Corner], layer: u32) -> Option<Range<u32>> {
        if let Some((range, _)) = self.homes.remove(&id) {
            self.ranges.free_range(range);
        }
        let count = u32::try_from(corners.len()).ok().filter(|&count| count > 0)?;
        let range = self.ranges.allocate_range(count).ok().or_else(|| {
            let length = self.ranges.initial_range().end;
            self.ranges.grow_to(length.saturating_add(count.max(length / 2)).min(self.vertices_max));
            self.ranges.allocate_range(count).ok()
        })?;
        self.staged.extend(corners.iter().map(|corner| {
            let Cell { whole, within } = Cell::of(corner.position);
            let vertex = Vertex { position: within.into(), uv: corner.uv.into(), color: corner.color.into() };
            RetainedVertex { vertex: UploadVertex { vertex, layer }, cell: whole }
        }));
        match self.writes.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => self.writes.push(range.clone()),
        }
        Some(self.homes.entry(id).insert_entry((range, true)).get().0.clone())
    }

    /// Ends a replica's commits: frees what none of them used.
    pub(crate) fn sweep(&mut self) {
        for (_, (range, _)) in self.homes.extract_if(|_, (_, used)| !std::mem::take(used)) {
            self.ranges.free_range(range);
        }
    }

    /// Calls `write` with the offset and the bytes of each run of vertices that is new.
    pub(crate) fn take_changes(&mut self, mut write: impl FnMut(u64, &[u8])) {
        let mut staged = &self.staged[..];
        for range in self.writes.drain(..) {
            let vertices = staged.split_off(..range.len()).unwrap_or_default();
            write(u64::from(range.start) * size_of::<RetainedVertex>() as u64, bytemuck::cast_slice(vertices));
        }
        self.staged.clear();
        self.staged.shrink_to(VERTICES_MIN as usize);
    }
}
