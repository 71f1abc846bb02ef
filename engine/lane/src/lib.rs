//! The lane: the one vertex stream that every effect family fills each frame, and the draws that slice it.
//!
//! A frame goes through three steps, none of which touches a GPU:
//!
//! 1. Producers write to a [`Lane`] in any order. Its tripwires drop a draw that breaks the protocol, record a
//!    [`Violation`], and let the frame go on.
//! 2. A [`Plan`] sorts one view's draws far to near and merges neighbours into runs, one draw call each.
//! 3. An [`Upload`] holds the camera-relative copy of the vertices and the indices in drawing order.
//!
//! All three keep their buffers from frame to frame, so a steady scene allocates nothing.

mod atmosphere;
mod blend;
mod builder;
mod draw;
pub mod ladder;
mod plan;
pub mod probe;
mod stream;
mod tripwire;
mod upload;

pub use atmosphere::{Atmosphere, Fog, FogRow, Light, Lighting, SceneFog};
pub use blend::{Blend, MaterialBlend, MaterialMode};
pub use builder::DrawBuilder;
pub use draw::{Draw, Geometry, Optics, Order, RasterBias, Stratum, Topology, Vertex, ViewId};
pub use plan::{Eye, Feed, Item, Pipeline, Plan, Run, TextureSlot, mixed};
pub use stream::{Lane, LaneFrame};
pub use tripwire::{Rule, Violation, Violations};
pub use upload::{RetainedIndices, Upload, UploadVertex};
