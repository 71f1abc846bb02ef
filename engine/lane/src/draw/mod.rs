//! The record of one draw, and the types of its fields.

mod atmosphere;
mod blend;
mod geometry;
mod graph;
mod record;

pub use atmosphere::{Atmosphere, Fog, FogRow, Light, Lighting, SceneFog};
pub use blend::{Blend, MaterialBlend, MaterialMode};
pub use geometry::{Geometry, Topology, Vertex};
pub use graph::GraphInputs;
pub use record::{Draw, Optics, Order, RasterBias, Stratum, ViewId};
