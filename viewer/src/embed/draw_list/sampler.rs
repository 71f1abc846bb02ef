//! How a batch reads its textures.

use emberline_material::Texture;
use emberline_pose::Material;
use emberline_proto::v1::graph_texture;

use super::resources::TextureId;

/// What a texture shows past an edge. Each has the value of OpenGL's constant for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Wrap {
    /// `GL_REPEAT`
    Repeat = 0x2901,
    /// `GL_CLAMP_TO_EDGE`
    Clamp = 0x812f,
    /// `GL_MIRRORED_REPEAT`
    Mirror = 0x8370,
}

/// One way of reading a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// What the texture shows past its left and right edges, and past its top and bottom.
    pub wrap: [Wrap; 2],
    /// Whether the nearest texel is read, and not a blend of four.
    pub is_nearest: bool,
    /// Whether the smaller levels are read. Two of them are then always blended.
    pub has_mipmaps: bool,
}

impl Sampler {
    pub(super) fn of_sprite(repeats: bool) -> Self {
        Self { wrap: [if repeats { Wrap::Repeat } else { Wrap::Clamp }; 2], is_nearest: false, has_mipmaps: true }
    }

    pub(super) fn of_graph(texture: &Texture) -> Self {
        let wrap = texture.wrap.map(|wrap| match wrap {
            graph_texture::Wrap::Unspecified => Wrap::Repeat,
            graph_texture::Wrap::Clamp => Wrap::Clamp,
            graph_texture::Wrap::Mirror => Wrap::Mirror,
        });
        Self { wrap, is_nearest: texture.is_nearest, has_mipmaps: texture.has_mipmaps }
    }

    pub(super) fn of_mesh(material: &Material) -> Self {
        let wrap = material.wrap.map(|wrap| match wrap {
            emberline_pose::Wrap::Repeat => Wrap::Repeat,
            emberline_pose::Wrap::Clamp => Wrap::Clamp,
            emberline_pose::Wrap::Mirror => Wrap::Mirror,
        });
        Self { wrap, is_nearest: material.nearest, has_mipmaps: true }
    }
}

/// What is bound to one of a program's slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureBinding {
    /// The texture, which a [`Change`](super::Change) has added.
    pub texture: TextureId,
    /// How it is read.
    pub sampler: Sampler,
}
