//! What a draw with a material's graph needs beside its vertices.

use bytemuck::{Pod, Zeroable};

/// What a graph reads of the particle that a vertex belongs to. `docs/materials.md` says how its inputs follow from these.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct GraphInputs {
    /// The particle's age in seconds.
    pub age: f32,
    /// The fraction of the particle's life that has passed.
    pub life: f32,
    /// A number from 0 to 1 that the particle keeps.
    pub random: f32,
    /// The share of the time of the particle's cell that has passed.
    pub cell_blend: f32,
    /// The particle's own numbers.
    pub data: [f32; 8],
    /// The left, top, width and height of the part of the texture that the particle shows.
    pub cell: [f32; 4],
    /// The same for the cell that it shows next.
    pub next_cell: [f32; 4],
}

const _: () = assert!(size_of::<GraphInputs>() == 80);

impl Default for GraphInputs {
    /// The inputs of a newborn that shows the whole texture.
    fn default() -> Self {
        const WHOLE_TEXTURE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
        Self { cell: WHOLE_TEXTURE, next_cell: WHOLE_TEXTURE, ..Self::zeroed() }
    }
}
