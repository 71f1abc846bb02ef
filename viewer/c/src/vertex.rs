//! The two kinds of vertex, as C sees them.

use emberline_viewer::embed::Layout;

/// A kind of vertex. Each has a list of its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum EmberlineViewerLayout {
    /// An `EmberlineViewerPlainVertex`.
    Plain = 0,
    /// An `EmberlineViewerDetailedVertex`.
    Detailed = 1,
}

impl From<Layout> for EmberlineViewerLayout {
    fn from(layout: Layout) -> Self {
        match layout {
            Layout::Plain => Self::Plain,
            Layout::Detailed => Self::Detailed,
        }
    }
}

/// A vertex of a sprite, a text or a distortion. Its first three fields are the attributes at locations 0 to 2.
#[repr(C)]
pub struct EmberlineViewerPlainVertex {
    /// The position from the camera, in the world's axes.
    pub position: [f32; 3],
    /// The texture coordinates.
    pub uv: [f32; 2],
    /// The gamma-encoded colour, and alpha.
    pub color: [f32; 4],
    /// This has no meaning.
    pub padding: u32,
}

/// A vertex of a mesh particle, or of what has a material. Its fields are the attributes at locations 0 to 9.
#[repr(C)]
pub struct EmberlineViewerDetailedVertex {
    /// The position from the camera, in the world's axes.
    pub position: [f32; 3],
    /// The texture coordinates. With a material they are within `cell`.
    pub uv: [f32; 2],
    /// The gamma-encoded colour, and alpha.
    pub color: [f32; 4],
    /// The normal, and what multiplies alpha.
    pub normal_opacity: [f32; 4],
    /// How much a mesh is scaled along each of its own axes.
    pub scale: [f32; 3],
    /// The particle's age, life fraction and random number, and the share of its cell's time that has passed.
    pub age_life_random_blend: [f32; 4],
    /// The first four of the particle's own numbers.
    pub data1: [f32; 4],
    /// The last four of the particle's own numbers.
    pub data2: [f32; 4],
    /// The left, top, width and height of the part of the texture that the particle shows.
    pub cell: [f32; 4],
    /// The same for the cell that it shows next.
    pub next_cell: [f32; 4],
}

const _: () = assert!(size_of::<EmberlineViewerPlainVertex>() == Layout::Plain.stride());
const _: () = assert!(size_of::<EmberlineViewerDetailedVertex>() == Layout::Detailed.stride());
