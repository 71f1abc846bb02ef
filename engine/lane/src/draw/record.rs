//! The record of one draw.

use std::sync::Arc;

use emberline_material::Graph;
use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use super::atmosphere::{Atmosphere, Fog, Lighting};
use super::blend::Blend;
use super::geometry::Geometry;

/// Identifies a camera that draws can belong to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ViewId(pub u32);

/// Lets a draw win the depth test against the surface that it lies on. Lifting its geometry instead would make it
/// hover.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RasterBias {
    /// The constant bias, in the depth buffer's least steps. A positive one is nearer.
    pub constant: i32,
    /// The factor of the change in depth across a pixel, which covers grazing angles.
    pub slope: f32,
}

/// The order of the primitives within a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The furthest primitive is drawn first. Those at equal depth keep the order that they were written in.
    Depth,
    /// The primitives are drawn in the order that they were written in.
    Birth,
    /// The primitive that was written last is drawn first.
    ReverseBirth,
}

impl Order {
    /// The order of a draw that asks for none. Only alpha blending is sorted by depth.
    pub fn of_blend(blend: Blend) -> Self {
        if blend == Blend::Alpha { Self::Depth } else { Self::Birth }
    }
}

/// How far away a draw counts as being.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stratum {
    /// The draw is at the depth of its vertices.
    #[default]
    Scene,
    /// The draw is behind all that wrote depth, and is exempt from the camera's far limit.
    Sky,
}

/// How a draw meets what was drawn before it, beyond its blend.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Optics {
    /// The distance over which alpha fades in front of whatever wrote depth. It is 0 for a hard edge.
    pub soft_metres: f32,
    /// The most that [`Blend::Distort`] shifts the background by, measured at the fragment's own depth.
    pub distortion_metres: f32,
    /// For a text, whose texture's alpha is a distance field: the alpha at which it ends. What is above that is opaque,
    /// and the step is to be as wide as a pixel. It is 0 for any other draw.
    pub field_edge: f32,
    /// How far away the draw counts as being.
    pub stratum: Stratum,
}

/// Everything about one draw but its vertices. [`crate::DrawBuilder`] supplies the defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// The only view that the draw appears in.
    pub view: ViewId,
    /// The draw's texture. The draw is withheld until this is resident.
    pub texture: AssetHash,
    /// The graph that computes the draw's pixels. A renderer that leaves it out draws the texture times the colour.
    pub graph: Option<Arc<Graph>>,
    /// For a draw with a graph, the index of its first vertex's inputs among the frame's.
    pub(crate) first_input: u32,
    /// The vertices, quads or meshes that the draw covers.
    pub geometry: Geometry,
    /// How the draw's fragments combine with what is behind them.
    pub blend: Blend,
    /// Whether nearer things hide the draw.
    pub depth_test: bool,
    /// Whether the draw hides further things that are drawn later.
    pub depth_write: bool,
    /// The order of the draw's primitives.
    pub order: Order,
    /// The colour that distance fades the draw towards.
    pub fog: Fog,
    /// Whether the scene's light applies to the draw.
    pub lighting: Lighting,
    /// What recolours each fragment once it is lit: `color * grey + (tint - grey) * brightest`, where `grey` is the
    /// tint's least channel and `brightest` the colour's greatest. White changes nothing.
    pub tint: Vec3,
    /// The point that the draw sorts by. It is in the world even if the draw is camera-relative.
    pub anchor: DVec3,
    /// The number that is added to the draw's sort key, so that a positive one draws later. See [`crate::ladder`].
    pub sort_bias: f32,
    /// The depth bias of a draw that lies on another surface.
    pub raster: RasterBias,
    /// The draw's softness, distortion and stratum.
    pub optics: Optics,
    /// Whether the texture repeats instead of clamping.
    pub repeat: bool,
    /// Whether the draw is scenery, which is shaded as ground or water and not by its texture. Scenery must be retained
    /// triangles.
    pub surface: Surface,
    /// Whether the producer has subtracted the camera's position from the vertices already, in `f64`.
    pub camera_relative: bool,
    /// The game's id for what the draw belongs to.
    pub owner: Option<u64>,
    /// The light and fog that replace the scene's for this draw alone.
    pub light_override: Option<Atmosphere>,
}
