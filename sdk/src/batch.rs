//! A game's own geometry.

use emberline_proto::v1::{self, batch::Topology, material};

use crate::event::{into_event, position};

into_event!(Batch);

/// How a batch combines with what is behind it. With `(c, α)` the texel times the vertex colour, and `d` what is behind:
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// `mix(d, c, α)`
    Alpha,
    /// `d + c·α`
    Add,
    /// `c`
    Opaque,
    /// `c`, where `α` is at least 224/255
    AlphaKey,
    /// `d·mix(1, c, α)`
    Multiply,
    /// `2·c·d`
    Mod2x,
    /// `d·(1 − c·α)`
    Subtract,
    /// `max(d − c·α, 0)`
    Minus,
}

/// Up to 65,536 vertices in an instance's frame. It replaces the instance's previous batch, and viewers are sent only
/// what differs. A new id makes an instance that lasts until it is stopped or killed.
///
/// Unless it says otherwise it is white, alpha-blended, depth-tested, unlit and without fog.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Batch(v1::Batch);

impl Batch {
    fn new(id: u64, topology: Topology, corners: &[[f32; 3]]) -> Self {
        let material = Some(v1::Material { unlit: true, fog: material::Fog::Off.into(), ..v1::Material::default() });
        Self(v1::Batch {
            id,
            topology: topology.into(),
            positions: corners.as_flattened().into(),
            material,
            ..v1::Batch::default()
        })
    }

    fn with(mut self, change: impl FnOnce(&mut v1::Material)) -> Self {
        change(self.0.material.get_or_insert_default());
        self
    }

    /// Three corners for each.
    pub fn triangles(id: u64, corners: &[[f32; 3]]) -> Self {
        Self::new(id, Topology::Unspecified, corners)
    }

    /// Four corners for each, in perimeter order from the texture's top left.
    pub fn quads(id: u64, corners: &[[f32; 3]]) -> Self {
        Self::new(id, Topology::Quads, corners)
    }

    /// Moves the instance. A new one without it is at the world's origin.
    pub fn position(self, at: [f64; 3]) -> Self {
        Self(v1::Batch { position: Some(position(at)), ..self.0 })
    }

    /// Only for a new instance: from 0 to 63.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Batch { layer: Some(layer), ..self.0 })
    }

    /// The name that it is counted under.
    pub fn family(self, name: &str) -> Self {
        Self(v1::Batch { family: name.into(), ..self.0 })
    }

    /// A built-in texture, or `effect:texture` for one that a library effect uses.
    pub fn texture(self, name: &str) -> Self {
        Self(v1::Batch { texture: name.into(), ..self.0 })
    }

    /// One for each vertex.
    pub fn uvs(self, uvs: &[[f32; 2]]) -> Self {
        Self(v1::Batch { uvs: uvs.as_flattened().into(), ..self.0 })
    }

    /// Red, green, blue and alpha: one colour, or one for each vertex.
    pub fn colors(self, colors: &[[f32; 4]]) -> Self {
        Self(v1::Batch { colors: colors.as_flattened().into(), ..self.0 })
    }

    /// How it combines with what is behind it.
    pub fn blend(self, blend: Blend) -> Self {
        self.with(|material| {
            material.set_blend(match blend {
                Blend::Alpha => material::Blend::Alpha,
                Blend::Add => material::Blend::Add,
                Blend::Opaque => material::Blend::Opaque,
                Blend::AlphaKey => material::Blend::AlphaKey,
                Blend::Multiply => material::Blend::Multiply,
                Blend::Mod2x => material::Blend::Mod2x,
                Blend::Subtract => material::Blend::Subtract,
                Blend::Minus => material::Blend::Minus,
            });
        })
    }

    /// The scene's light applies.
    pub fn lit(self) -> Self {
        self.with(|material| material.unlit = false)
    }

    /// Fog fades it towards having no effect.
    pub fn fogged(self) -> Self {
        self.with(|material| material.set_fog(material::Fog::Unspecified))
    }

    /// Whether nearer things hide it, and whether it hides things drawn later.
    pub fn depth(self, test: bool, write: bool) -> Self {
        self.with(|material| (material.depth_test, material.depth_write) = (Some(test), Some(write)))
    }

    /// Sorts it as if it were this many metres nearer.
    pub fn sort_bias(self, bias: f32) -> Self {
        self.with(|material| material.sort_bias = bias)
    }

    /// Lets it win the depth test against a surface that it lies on. Decals use 8,192 and 0.
    pub fn raster_bias(self, constant: i32, slope: f32) -> Self {
        self.with(|material| (material.raster_constant, material.raster_slope) = (constant, slope))
    }

    /// Its texture repeats instead of clamping.
    pub fn repeat(self) -> Self {
        self.with(|material| material.repeat = true)
    }
}
