//! Writes one draw, so that a producer states only what differs from the defaults.

use std::ops::Range;

use emberline_proto::AssetHash;
use emberline_proto::v1::material::Surface;
use glam::DVec3;

use crate::{
    Atmosphere, Blend, Draw, Fog, Geometry, Lane, Lighting, Optics, Order, RasterBias, Topology, Vertex, ViewId,
};

/// An open draw. Close it with [`quads`](Self::quads), [`tris`](Self::tris) or [`expanded`](Self::expanded).
#[derive(Debug)]
#[must_use = "a begin with no commit trips a tripwire"]
pub struct DrawBuilder<'a> {
    lane: &'a mut Lane,
    draw: Draw,
    /// These two follow the blend unless they are set, whichever is set first.
    depth_write: Option<bool>,
    order: Option<Order>,
}

impl<'a> DrawBuilder<'a> {
    pub(crate) fn new(lane: &'a mut Lane, view: ViewId, texture: AssetHash) -> Self {
        let draw = Draw {
            view,
            texture,
            geometry: Geometry::Vertices { topology: Topology::Quads, range: 0..0 },
            blend: Blend::Alpha,
            depth_test: true,
            depth_write: false,
            order: Order::Depth,
            fog: Fog::Off,
            lighting: Lighting::None,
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
        Self { lane, draw, depth_write: None, order: None }
    }

    /// The default is [`Blend::Alpha`].
    pub fn blend(mut self, blend: Blend) -> Self {
        self.draw.blend = blend;
        self
    }

    /// The default is to test.
    pub fn depth_test(mut self, test: bool) -> Self {
        self.draw.depth_test = test;
        self
    }

    /// The default is [`Blend::writes_depth`].
    pub fn depth_write(mut self, write: bool) -> Self {
        self.depth_write = Some(write);
        self
    }

    /// The default is [`Order::of_blend`].
    pub fn order(mut self, order: Order) -> Self {
        self.order = Some(order);
        self
    }

    /// The default is [`Fog::Off`].
    pub fn fog(mut self, fog: Fog) -> Self {
        self.draw.fog = fog;
        self
    }

    /// The default is [`Lighting::None`].
    pub fn lighting(mut self, lighting: Lighting) -> Self {
        self.draw.lighting = lighting;
        self
    }

    /// The default is the world's origin.
    pub fn anchor(mut self, anchor: DVec3) -> Self {
        self.draw.anchor = anchor;
        self
    }

    /// The default is 0.
    pub fn sort_bias(mut self, bias: f32) -> Self {
        self.draw.sort_bias = bias;
        self
    }

    /// The default is none.
    pub fn raster_bias(mut self, bias: RasterBias) -> Self {
        self.draw.raster = bias;
        self
    }

    /// The default is a hard edge in the scene.
    pub fn optics(mut self, optics: Optics) -> Self {
        self.draw.optics = optics;
        self
    }

    /// The default is to clamp the texture.
    pub fn repeat(mut self, repeat: bool) -> Self {
        self.draw.repeat = repeat;
        self
    }

    /// The default is an effect, not scenery.
    pub fn surface(mut self, surface: Surface) -> Self {
        self.draw.surface = surface;
        self
    }

    /// Says that the vertices have the camera's position subtracted already.
    pub fn camera_relative(mut self) -> Self {
        self.draw.camera_relative = true;
        self
    }

    /// The default is none.
    pub fn owner(mut self, owner: u64) -> Self {
        self.draw.owner = Some(owner);
        self
    }

    /// The default is the scene's light and fog.
    pub fn light_override(mut self, atmosphere: Atmosphere) -> Self {
        self.draw.light_override = Some(atmosphere);
        self
    }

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

    /// Adds `count` zeroed vertices to be filled in place. The slice is empty if they are past the lane's limit.
    pub fn in_place(&mut self, count: usize) -> &mut [Vertex] {
        let first = self.lane.vertices.len();
        if self.lane.admit(count) {
            self.lane.vertices.resize(first + count, Vertex::default());
        }
        &mut self.lane.vertices[first..]
    }

    /// Commits the vertices as `topology`. With none, nothing is recorded.
    pub fn close(self, topology: Topology) {
        let range = self.lane.open_range();
        self.commit(Geometry::Vertices { topology, range });
    }

    /// Commits a range of the renderer's retained vertices.
    pub fn retained(self, topology: Topology, range: Range<u32>) {
        self.commit(Geometry::Retained { topology, range });
    }

    /// Commits the vertices as quads. With none, nothing is recorded.
    pub fn quads(self) {
        self.close(Topology::Quads);
    }

    /// Commits the vertices as triangles. With none, nothing is recorded.
    pub fn tris(self) {
        self.close(Topology::Tris);
    }

    /// Commits `quads` that the renderer expands itself, and knows by `handle`.
    pub fn expanded(self, handle: u32, quads: u32) {
        self.commit(Geometry::Expanded { handle, quads });
    }

    /// Commits copies of one of the renderer's meshes. With none, nothing is recorded.
    pub fn mesh(self, part: u32, copies: Range<u32>) {
        self.commit(Geometry::Mesh { part, copies });
    }

    /// Commits `copies` of one of the renderer's meshes, which it places itself and knows by `handle`.
    pub fn expanded_mesh(self, part: u32, handle: u32, copies: u32) {
        self.commit(Geometry::ExpandedMesh { part, handle, copies });
    }

    fn commit(self, geometry: Geometry) {
        let depth_write = self.depth_write.unwrap_or(self.draw.blend.writes_depth());
        let order = self.order.unwrap_or(Order::of_blend(self.draw.blend));
        self.lane.commit(Draw { geometry, depth_write, order, ..self.draw });
    }
}
