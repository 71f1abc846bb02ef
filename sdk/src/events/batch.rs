//! The event that draws a game's own geometry.

use emberline_proto::v1::{self, batch::Topology, material};

use super::event::{Event, into_event};
use super::geometry::to_position;
use crate::json::{Keys, Pair, json_forms};

into_event!(Batch);

/// How a batch combines with what is behind it.
///
/// In the formulas, `(c, α)` is the texel times the vertex colour, and `d` is what is behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// Covers by its alpha: `mix(d, c, α)`.
    Alpha,
    /// Adds light: `d + c·α`.
    Add,
    /// Covers wholly: `c`.
    Opaque,
    /// Covers wholly, with `c`, where `α` is at least 224/255.
    AlphaKey,
    /// Darkens: `d·mix(1, c, α)`.
    Multiply,
    /// Darkens or lightens about mid-grey: `2·c·d`.
    Mod2x,
    /// Takes a share of the light away: `d·(1 − c·α)`.
    Subtract,
    /// Takes an amount of light away: `max(d − c·α, 0)`.
    Minus,
}

/// An event that draws up to 65,536 vertices in an instance's space. It replaces the instance's previous batch, and
/// viewers are sent only what differs. A new id makes an instance that lasts until it is stopped or killed.
///
/// Unless it says otherwise, a batch is white, alpha-blended, depth-tested, unlit and without fog.
///
/// ```
/// use emberline_sdk::{Batch, Blend};
///
/// let corners = [[-1.0, 0.1, 0.0], [1.0, 0.1, 0.0], [1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]];
/// let green = [0.0, 1.0, 0.0, 1.0];
/// let health_bar = Batch::quads(9, &corners).position([0.0, 2.0, 0.0]).colors(&[green]).blend(Blend::Opaque);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Batch(v1::Batch);

impl Batch {
    fn new(id: u64, topology: Topology, corners: &[[f32; 3]]) -> Self {
        let material = v1::Material { unlit: true, fog: material::Fog::Off.into(), ..v1::Material::default() };
        Self(v1::Batch {
            id,
            topology: topology.into(),
            positions: corners.as_flattened().into(),
            material: Some(material),
            ..v1::Batch::default()
        })
    }

    fn material(&mut self) -> &mut v1::Material {
        self.0.material.get_or_insert_default()
    }

    /// A batch of triangles, with three corners for each.
    pub fn triangles(id: u64, corners: &[[f32; 3]]) -> Self {
        Self::new(id, Topology::Unspecified, corners)
    }

    /// A batch of quads, with four corners for each, in perimeter order from the texture's top left.
    pub fn quads(id: u64, corners: &[[f32; 3]]) -> Self {
        Self::new(id, Topology::Quads, corners)
    }

    /// Moves the instance. A new one without a position is at the world's origin.
    pub fn position(self, position: [f64; 3]) -> Self {
        Self(v1::Batch { position: Some(to_position(position)), ..self.0 })
    }

    /// Sets a new instance's layer, from 0 to 63. It is only for a new one.
    pub fn layer(self, layer: u32) -> Self {
        Self(v1::Batch { layer: Some(layer), ..self.0 })
    }

    /// Sets the name that the batch is counted under.
    pub fn family(self, name: &str) -> Self {
        Self(v1::Batch { family: name.into(), ..self.0 })
    }

    /// Sets the texture: a built-in one, or `effect:texture` for one that a library effect uses.
    pub fn texture(self, name: &str) -> Self {
        Self(v1::Batch { texture: name.into(), ..self.0 })
    }

    /// Sets the texture coordinates, with one pair for each vertex.
    pub fn uvs(self, uvs: &[[f32; 2]]) -> Self {
        Self(v1::Batch { uvs: uvs.as_flattened().into(), ..self.0 })
    }

    /// Sets red, green, blue and alpha: one colour for all, or one for each vertex.
    pub fn colors(self, colors: &[[f32; 4]]) -> Self {
        Self(v1::Batch { colors: colors.as_flattened().into(), ..self.0 })
    }

    /// Sets how the batch combines with what is behind it.
    pub fn blend(mut self, blend: Blend) -> Self {
        self.material().set_blend(match blend {
            Blend::Alpha => material::Blend::Alpha,
            Blend::Add => material::Blend::Add,
            Blend::Opaque => material::Blend::Opaque,
            Blend::AlphaKey => material::Blend::AlphaKey,
            Blend::Multiply => material::Blend::Multiply,
            Blend::Mod2x => material::Blend::Mod2x,
            Blend::Subtract => material::Blend::Subtract,
            Blend::Minus => material::Blend::Minus,
        });
        self
    }

    /// Has the scene's light apply to the batch.
    pub fn lit(mut self) -> Self {
        self.material().unlit = false;
        self
    }

    /// Has fog fade the batch towards having no effect.
    pub fn fogged(mut self) -> Self {
        self.material().set_fog(material::Fog::Unspecified);
        self
    }

    /// Sets whether nearer things hide the batch, and whether it hides things that are drawn later.
    pub fn depth(mut self, test: bool, write: bool) -> Self {
        self.material().depth_test = Some(test);
        self.material().depth_write = Some(write);
        self
    }

    /// Sorts the batch as if it were this many metres nearer.
    pub fn sort_bias(mut self, bias: f32) -> Self {
        self.material().sort_bias = bias;
        self
    }

    /// Lets the batch win the depth test against a surface that it lies on. Decals use 8,192 and 0.
    pub fn raster_bias(mut self, constant: i32, slope: f32) -> Self {
        self.material().raster_constant = constant;
        self.material().raster_slope = slope;
        self
    }

    /// Has the batch's texture repeat instead of clamping.
    pub fn repeat(mut self) -> Self {
        self.material().repeat = true;
        self
    }
}

json_forms! {
    #[list_length_min = 0]
    Batch {
        defaulted: id;
        optional: position, layer;
        defaulted: family, texture;
        custom: bind_corners, bind_vertex_lists, bind_material;
    }
}

/// The key that holds the corners says what the topology is.
fn bind_corners(batch: &mut v1::Batch, keys: &mut Keys) {
    let corners = batch.positions.as_chunks::<3>().0.to_vec();
    let mut quads = None;
    let mut triangles = None;
    match batch.topology() {
        Topology::Quads => quads = Some(corners),
        Topology::Unspecified => triangles = Some(corners),
    }

    keys.optional("quads", &mut quads);
    keys.optional("triangles", &mut triangles);

    batch.set_topology(if quads.is_some() { Topology::Quads } else { Topology::Unspecified });
    match quads.xor(triangles) {
        Some(corners) => batch.positions = corners.into_flattened(),
        None => keys.refuse("a batch needs its corners as either quads or triangles"),
    }
}

fn bind_vertex_lists(batch: &mut v1::Batch, keys: &mut Keys) {
    keys.rows::<2>("uvs", &mut batch.uvs);
    keys.rows::<4>("colors", &mut batch.colors);
}

/// A material's keys lie beside the batch's own. Its other fields are not for a game to set in a line.
fn bind_material(batch: &mut v1::Batch, keys: &mut Keys) {
    use material::{Blend, Fog, Order};

    let material = batch.material.get_or_insert_default();
    let mut lit = !material.unlit;
    keys.choice("blend", &mut material.blend, Blend::as_str_name, Blend::Unspecified);
    keys.choice("fog", &mut material.fog, Fog::as_str_name, Fog::Off);
    keys.choice("order", &mut material.order, Order::as_str_name, Order::Unspecified);
    keys.optional("lit", &mut lit);
    keys.optional("depth_test", &mut material.depth_test);
    keys.optional("depth_write", &mut material.depth_write);
    keys.defaulted("sort_bias", &mut material.sort_bias);
    keys.defaulted("raster_bias", &mut Pair(&mut material.raster_constant, &mut material.raster_slope));
    keys.optional("repeat", &mut material.repeat);
    material.unlit = !lit;
}
