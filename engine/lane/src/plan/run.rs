//! One draw call, and the state that draws must share to be merged into it.

use std::ops::Range;

use emberline_material::{GraphId, Input};
use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::Vec3;

use crate::draw::{Atmosphere, Blend, Draw, Fog, Geometry, Lighting, Optics, RasterBias};

/// The bits above a vertex's texture layer, which say how its draw differs from the state of a
/// [mixed](crate::Plan::mixing) run.
pub mod mixed {
    /// The vertex's draw adds, though the run blends by alpha.
    pub const ADDITIVE: u32 = 1 << 16;
    /// The run's light does not apply to the vertex's draw.
    pub const UNLIT: u32 = 1 << 17;
    /// The vertex's draw fades to black, and not to the colour of the run's fog.
    pub const BLACK_FOG: u32 = 1 << 18;
}

/// Where a draw call's vertices come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    /// The call draws the frame's upload, by its indices.
    Lane,
    /// The call draws quads that the GPU expands.
    Expanded,
    /// The call draws the renderer's retained vertices, by the retained indices.
    Retained,
    /// The call draws the renderer's retained vertices in their own order, shaded as this surface.
    Scenery(Surface),
    /// The call draws this part of a model, once for each copy.
    Mesh(u32),
    /// The call draws this part of a model, once for each copy that the GPU places.
    ExpandedMesh(u32),
}

impl Feed {
    /// Where the vertices of `draw` come from.
    pub(super) fn of_draw(draw: &Draw) -> Self {
        match draw.geometry {
            Geometry::Vertices { .. } => Self::Lane,
            Geometry::Expanded { .. } => Self::Expanded,
            Geometry::Retained { .. } if draw.surface == Surface::Unspecified => Self::Retained,
            Geometry::Retained { .. } => Self::Scenery(draw.surface),
            Geometry::Mesh { part, .. } => Self::Mesh(part),
            Geometry::ExpandedMesh { part, .. } => Self::ExpandedMesh(part),
        }
    }
}

/// The fixed-function state of a draw call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pipeline {
    /// How the call's fragments combine with what is behind them.
    pub blend: Blend,
    /// Whether the call tests depth.
    pub depth_test: bool,
    /// Whether the call writes depth.
    pub depth_write: bool,
    /// What the rasteriser adds to depth.
    pub raster: RasterBias,
    /// Whether the texture repeats instead of clamping.
    pub repeat: bool,
    /// Where the call's vertices come from.
    pub feed: Feed,
}

/// Names a graph together with its draw's own texture. Draws with equal keys bind the same textures and constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GraphKey {
    graph: GraphId,
    own_texture: AssetHash,
    /// Whether the graph reads the depth of what is behind it.
    pub reads_depth: bool,
    /// Whether the graph feeds bloom.
    pub glows: bool,
}

impl GraphKey {
    /// The key of a draw, if it has a graph.
    pub fn of_draw(draw: &Draw) -> Option<Self> {
        let graph = draw.graph.as_ref()?;
        Some(Self {
            graph: graph.id(),
            own_texture: draw.texture,
            reads_depth: graph.reads(Input::DepthBehind),
            glows: graph.glows(),
        })
    }
}

/// Neighbouring draws that share all state, and so are one draw call.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The call's fixed-function state.
    pub pipeline: Pipeline,
    /// The texture array that the call binds.
    pub array: u32,
    /// The call's graph, or `None` for the plain material that all others share.
    pub graph: Option<GraphKey>,
    /// Whether the light applies to the call.
    pub lit: bool,
    /// What recolours the call.
    pub tint: Vec3,
    /// The colour that distance fades the call towards.
    pub fog: Fog,
    /// The light and fog that replace the scene's, if any.
    pub light_override: Option<Atmosphere>,
    /// The call's softness, distortion and stratum.
    pub optics: Optics,
    /// The indices, expanded quads or copies of meshes that the call draws. Each kind is numbered in drawing order. For
    /// scenery it is a range of the retained vertices.
    pub elements: Range<u32>,
}

impl Run {
    /// The run of one draw, whose texture is in `array`.
    pub(super) fn of_draw(draw: &Draw, array: u32, elements: Range<u32>) -> Self {
        let Draw { blend, depth_test, depth_write, raster, repeat, fog, light_override, optics, .. } = *draw;
        Self {
            pipeline: Pipeline { blend, depth_test, depth_write, raster, repeat, feed: Feed::of_draw(draw) },
            array,
            graph: GraphKey::of_draw(draw),
            lit: draw.lighting == Lighting::Scene,
            tint: draw.tint,
            fog,
            light_override,
            optics,
            elements,
        }
    }

    /// Whether `next` has the same state, and its elements start where this run's end.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        // Comparing whole runs means that a new field of state cannot be forgotten here.
        *self == Self { elements: self.elements.start..next.elements.start, ..*next }
    }

    /// Converts an additive or alpha run to the one state that they share: alpha, lit, and with no black fog. Returns
    /// the [`mixed`] bits that undo this in the shader. A run with a graph, and any other, is left as it is.
    pub(super) fn mix(&mut self) -> u32 {
        let has_mixable_blend = matches!(self.pipeline.blend, Blend::Add | Blend::Alpha);
        let has_mixable_feed = matches!(self.pipeline.feed, Feed::Lane | Feed::Expanded);
        if !has_mixable_blend || !has_mixable_feed || self.graph.is_some() {
            return 0;
        }
        let mut bits = 0;
        if self.pipeline.blend == Blend::Add {
            self.pipeline.blend = Blend::Alpha;
            bits |= mixed::ADDITIVE;
        }
        if !self.lit {
            self.lit = true;
            bits |= mixed::UNLIT;
        }
        if self.fog == Fog::Black {
            self.fog = Fog::Scene;
            bits |= mixed::BLACK_FOG;
        }
        bits
    }
}
