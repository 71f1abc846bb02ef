//! Writes one draw, so that a producer states only what differs from the defaults.

use std::ops::Range;
use std::sync::Arc;

use emberline_material::Graph;
use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::{DVec3, Vec3};

use super::stream::Lane;
use crate::draw::{
    Atmosphere, Blend, Draw, Fog, Geometry, GraphInputs, Lighting, Optics, Order, RasterBias, Topology, Vertex, ViewId,
};

/// A draw that is being written. Set its state, add its vertices, and commit it with a method that consumes the
/// builder, such as [`quads`](Self::quads), [`tris`](Self::tris) or [`expanded`](Self::expanded).
#[derive(Debug)]
#[must_use = "a begin with no commit trips a tripwire"]
pub struct DrawBuilder<'a> {
    /// The lane that the draw is open in.
    lane: &'a mut Lane,
    /// The draw so far. Its geometry, its depth write and its order are decided at the commit.
    draw: Draw,
    /// The depth write that the producer asked for. Without one it follows the blend, which may be set later.
    depth_write: Option<bool>,
    /// The order that the producer asked for. Without one it follows the blend, which may be set later.
    order: Option<Order>,
}

impl Lane {
    /// Begins a draw. `producer` is the name that a violation or a probe will give for it.
    pub fn begin(&mut self, producer: &str, view: ViewId, texture: AssetHash) -> DrawBuilder<'_> {
        self.open(producer);
        let draw = Draw {
            view,
            texture,
            graph: None,
            first_input: self.inputs.len() as u32,
            geometry: Geometry::Vertices { topology: Topology::Quads, range: 0..0 },
            blend: Blend::Alpha,
            depth_test: true,
            depth_write: false,
            order: Order::Depth,
            fog: Fog::Off,
            lighting: Lighting::None,
            tint: Vec3::ONE,
            anchor: DVec3::ZERO,
            sort_bias: 0.0,
            raster: RasterBias::default(),
            optics: Optics::default(),
            repeat: false,
            surface: Surface::Unspecified,
            camera_relative: false,
            owner: None,
            light_override: None,
        };
        DrawBuilder { lane: self, draw, depth_write: None, order: None }
    }
}

/// Setting the draw's state.
impl DrawBuilder<'_> {
    /// Sets how the draw combines with what is behind it. The default is [`Blend::Alpha`].
    pub fn blend(mut self, blend: Blend) -> Self {
        self.draw.blend = blend;
        self
    }

    /// Sets the graph that computes the draw's pixels. By default they are the texture times the colour.
    pub fn graph(mut self, graph: Option<Arc<Graph>>) -> Self {
        self.draw.graph = graph;
        self
    }

    /// Sets whether nearer things hide the draw. By default they do.
    pub fn depth_test(mut self, test: bool) -> Self {
        self.draw.depth_test = test;
        self
    }

    /// Sets whether the draw hides further things that are drawn later. The default is [`Blend::writes_depth`].
    pub fn depth_write(mut self, write: bool) -> Self {
        self.depth_write = Some(write);
        self
    }

    /// Sets the order of the draw's primitives. The default is [`Order::of_blend`].
    pub fn order(mut self, order: Order) -> Self {
        self.order = Some(order);
        self
    }

    /// Sets the colour that distance fades the draw towards. The default is [`Fog::Off`].
    pub fn fog(mut self, fog: Fog) -> Self {
        self.draw.fog = fog;
        self
    }

    /// Sets whether the scene's light applies to the draw. The default is [`Lighting::None`].
    pub fn lighting(mut self, lighting: Lighting) -> Self {
        self.draw.lighting = lighting;
        self
    }

    /// Sets what recolours the draw. The default is white, which changes nothing.
    pub fn tint(mut self, tint: Vec3) -> Self {
        self.draw.tint = tint;
        self
    }

    /// Sets the point in the world that the draw sorts by. The default is the world's origin.
    pub fn anchor(mut self, anchor: DVec3) -> Self {
        self.draw.anchor = anchor;
        self
    }

    /// Sets what is added to the draw's sort key, usually a rung of the [`crate::ladder`]. The default is 0.
    pub fn sort_bias(mut self, bias: f32) -> Self {
        self.draw.sort_bias = bias;
        self
    }

    /// Sets the depth bias of a draw that lies on another surface. The default is none.
    pub fn raster_bias(mut self, bias: RasterBias) -> Self {
        self.draw.raster = bias;
        self
    }

    /// Sets the draw's softness, distortion and stratum. The default is a hard edge in the scene.
    pub fn optics(mut self, optics: Optics) -> Self {
        self.draw.optics = optics;
        self
    }

    /// Makes the draw a text, with this [`Optics::field_edge`].
    pub fn field_edge(mut self, alpha: f32) -> Self {
        self.draw.optics.field_edge = alpha;
        self
    }

    /// Sets whether the texture repeats. By default it is clamped.
    pub fn repeat(mut self, repeat: bool) -> Self {
        self.draw.repeat = repeat;
        self
    }

    /// Makes the draw scenery, which is shaded as this surface. By default it is an effect.
    pub fn surface(mut self, surface: Surface) -> Self {
        self.draw.surface = surface;
        self
    }

    /// Says that the vertices have the camera's position subtracted already.
    pub fn camera_relative(mut self) -> Self {
        self.draw.camera_relative = true;
        self
    }

    /// Sets the game's id for what the draw belongs to. The default is none.
    pub fn owner(mut self, owner: u64) -> Self {
        self.draw.owner = Some(owner);
        self
    }

    /// Gives the draw a light and fog of its own. The default is the scene's.
    pub fn light_override(mut self, atmosphere: Atmosphere) -> Self {
        self.draw.light_override = Some(atmosphere);
        self
    }
}

/// Adding vertices. Those that are past the lane's limit take no memory, and the draw is dropped at its commit.
impl DrawBuilder<'_> {
    /// Adds vertices from a slice.
    #[inline]
    pub fn push(&mut self, vertices: &[Vertex]) {
        if self.lane.admit(vertices.len()) {
            self.lane.vertices.extend_from_slice(vertices);
        }
    }

    /// Adds vertices from an iterator, which is not read past the lane's limit.
    pub fn extend(&mut self, vertices: impl IntoIterator<Item = Vertex>) {
        for vertex in vertices {
            if !self.lane.admit(1) {
                break;
            }
            self.lane.vertices.push(vertex);
        }
    }

    /// Gives inputs to the vertices that have been added since the last call. A draw with no graph does not ask for them.
    #[inline]
    pub fn describe(&mut self, inputs: impl FnOnce() -> GraphInputs) {
        if self.draw.graph.is_some() {
            let count = self.draw.first_input as usize + self.lane.open_range().len();
            self.lane.inputs.resize(count, inputs());
        }
    }

    /// Adds `count` zeroed vertices to be filled in place. The slice is empty if they are past the lane's limit.
    pub fn in_place(&mut self, count: usize) -> &mut [Vertex] {
        let first = self.lane.vertices.len();
        if self.lane.admit(count) {
            self.lane.vertices.resize(first + count, Vertex::default());
        }
        &mut self.lane.vertices[first..]
    }
}

/// Committing the draw. One that covers nothing is not recorded.
impl DrawBuilder<'_> {
    /// Commits the vertices that were added, as `topology`.
    pub fn close(self, topology: Topology) {
        let range = self.lane.open_range();
        self.commit(Geometry::Vertices { topology, range });
    }

    /// Commits the vertices that were added, as quads.
    pub fn quads(self) {
        self.close(Topology::Quads);
    }

    /// Commits the vertices that were added, as triangles.
    pub fn tris(self) {
        self.close(Topology::Tris);
    }

    /// Commits a range of the renderer's retained vertices.
    pub fn retained(self, topology: Topology, range: Range<u32>) {
        self.commit(Geometry::Retained { topology, range });
    }

    /// Commits a number of `quads` that the renderer expands itself, and knows by `handle`.
    pub fn expanded(self, handle: u32, quads: u32) {
        self.commit(Geometry::Expanded { handle, quads });
    }

    /// Commits copies of one of the renderer's meshes, at a range of its placements.
    pub fn mesh(self, part: u32, copies: Range<u32>) {
        self.commit(Geometry::Mesh { part, copies });
    }

    /// Commits a number of `copies` of one of the renderer's meshes, which it places itself and knows by `handle`.
    pub fn expanded_mesh(self, part: u32, handle: u32, copies: u32) {
        self.commit(Geometry::ExpandedMesh { part, handle, copies });
    }

    fn commit(mut self, geometry: Geometry) {
        self.describe(GraphInputs::default);
        let depth_write = self.depth_write.unwrap_or(self.draw.blend.writes_depth());
        let order = self.order.unwrap_or(Order::of_blend(self.draw.blend));
        // The other blends darken or bend what is behind them, and a tint would stain the whole of each quad.
        let shows_own_color = matches!(self.draw.blend, Blend::Alpha | Blend::Add | Blend::Opaque | Blend::AlphaKey);
        let tint = if shows_own_color { self.draw.tint } else { Vec3::ONE };
        self.lane.commit(Draw { geometry, depth_write, order, tint, ..self.draw });
    }
}
