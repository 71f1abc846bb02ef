//! The lane: the one vertex stream that every effect family fills each frame, and the draws that slice it.
//!
//! # How it works
//! No effect owns a mesh or a GPU buffer. A frame goes through three steps instead, none of which touches a GPU:
//!
//! 1. Producers write to a [`Lane`] in any order. Its tripwires drop a draw that breaks the protocol, record a
//!    [`Violation`], and let the frame go on.
//! 2. A [`Plan`] sorts one view's draws far to near, and merges neighbours into runs of one draw call each.
//! 3. An [`Upload`] holds the camera-relative copy of the vertices, and the indices in drawing order.
//!
//! ```text
//! Lane      vertices   0 ─ smoke ─ 8 ─ fire ─ 12 ─ shadow ─ 15     as they were written
//! Plan      draws      shadow, fire, smoke                         as they are drawn
//! Upload    indices    0 ─ shadow ─ 3 ─ fire ─ 9 ─ smoke ─ 21      3 for a triangle, and 6 for a quad
//! ```
//!
//! All three keep their buffers from frame to frame, so a steady scene allocates nothing.
//!
//! # Layout
//! Each module imports only from those that this table lists after it.
//!
//! | module | job |
//! | --- | --- |
//! | [`probe`] | describes a planned frame, for people who look for a missing effect |
//! | `plan` | sorts and merges draws, and builds the upload |
//! | `write` | the stream itself, the builder of a draw, and the tripwires |
//! | [`ladder`] | the sort bias and the raster bias of each kind of draw |
//! | `draw` | the record of a draw: its geometry, blend, light and fog |

mod draw;
pub mod ladder;
mod plan;
pub mod probe;
mod write;

pub use draw::{
    Atmosphere, Blend, Draw, Fog, FogRow, Geometry, GraphInputs, Light, Lighting, MaterialBlend, MaterialMode, Optics,
    Order, RasterBias, SceneFog, Stratum, Topology, Vertex, ViewId,
};
pub use plan::{
    Eye, Feed, GraphKey, Item, Pipeline, Plan, RetainedIndices, Run, TextureSlot, Upload, UploadVertex, mixed,
};
pub use write::{DrawBuilder, Lane, LaneFrame, Rule, Violation, Violations};
