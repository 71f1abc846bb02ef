//! The two kinds of vertex that a host uploads.

use bytemuck::{Pod, Zeroable};
use emberline_lane::{GraphInputs, UploadVertex, Vertex};
use glam::{Vec2, Vec3};

/// A vertex of a mesh particle, or of a draw that has a graph.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct DetailedVertex {
    /// The position from the camera, the UV and the colour. With a graph, the UV is within the particle's cell.
    pub vertex: Vertex,
    /// The normal, of unit length.
    pub normal: [f32; 3],
    /// What multiplies alpha once a mesh's material has cut it.
    pub opacity: f32,
    /// How much a mesh is scaled along each of its own axes.
    pub scale: [f32; 3],
    /// What a graph reads of the vertex's particle.
    pub inputs: GraphInputs,
}

const _: () = assert!(size_of::<DetailedVertex>() == 144);

impl DetailedVertex {
    /// A vertex of the lane that a graph draws, for a camera that looks along `forward`.
    pub(super) fn flat(vertex: Vertex, inputs: GraphInputs, forward: Vec3) -> Self {
        let [left, top, width, height] = inputs.cell;
        let cell_size = Vec2::new(width, height).map(|side| if side == 0.0 { 1.0 } else { side });
        let local_uv = (Vec2::from(vertex.uv) - Vec2::new(left, top)) / cell_size;
        // One vertex cannot know its triangle's normal.
        let normal = (-forward).into();
        Self { vertex: Vertex { uv: local_uv.into(), ..vertex }, normal, opacity: 1.0, scale: [1.0; 3], inputs }
    }
}

/// One input of a vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Its name in GLSL.
    pub name: &'static str,
    /// Its location in both languages.
    pub location: u32,
    /// How many `f32`s it has.
    pub components: u32,
    /// Where it starts within a vertex, in bytes.
    pub offset: u32,
}

/// The attributes of a [`DetailedVertex`]. A plain vertex has the first three.
const ATTRIBUTES: [Attribute; 10] = [
    Attribute { name: "position", location: 0, components: 3, offset: 0 },
    Attribute { name: "uv", location: 1, components: 2, offset: 12 },
    Attribute { name: "color", location: 2, components: 4, offset: 20 },
    Attribute { name: "normal_opacity", location: 3, components: 4, offset: 36 },
    Attribute { name: "scale", location: 4, components: 3, offset: 52 },
    Attribute { name: "age_life_random_blend", location: 5, components: 4, offset: 64 },
    Attribute { name: "data1", location: 6, components: 4, offset: 80 },
    Attribute { name: "data2", location: 7, components: 4, offset: 96 },
    Attribute { name: "cell", location: 8, components: 4, offset: 112 },
    Attribute { name: "next_cell", location: 9, components: 4, offset: 128 },
];

/// A kind of vertex. Each has a buffer of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// An [`UploadVertex`].
    Plain,
    /// A [`DetailedVertex`].
    Detailed,
}

impl Layout {
    /// The bytes from one vertex to the next.
    pub const fn stride(self) -> usize {
        match self {
            Self::Plain => size_of::<UploadVertex>(),
            Self::Detailed => size_of::<DetailedVertex>(),
        }
    }

    /// The attributes, in the order of their locations.
    pub fn attributes(self) -> &'static [Attribute] {
        match self {
            Self::Plain => &ATTRIBUTES[..3],
            Self::Detailed => &ATTRIBUTES,
        }
    }
}
