//! Cameras, and the walk that makes draws of a replica's sources on the CPU. Nothing here touches a GPU.
//!
//! # How it works
//! A [`Scene`] and a moment of a replica make a [`viewpoint::Viewpoint`]. With that, [`producers::Producers`] visits
//! each source once and hands it to the producer of its family, which commits one draw to the lane:
//!
//! | the source's look has | its producer |
//! | --- | --- |
//! | rows of vertices: a ribbon, beam, decal, batch, terrain or water | [`geometry`] |
//! | rows of glyphs | `text` |
//! | precipitation | `weather` |
//! | rows that describe a model | the [`producers::Backend`] |
//! | none of those | [`particles`], unless the back end takes them onto the GPU |
//!
//! There are two back ends: the renderer, and [`Expansion`], which gives the vertices to a host's own renderer.

mod camera;
pub(crate) mod cell;
mod description;
mod expansion;
pub(crate) mod geometry;
mod motion;
mod orbit;
pub(crate) mod owner_poses;
pub(crate) mod particles;
pub(crate) mod producers;
pub(crate) mod sources;
mod survey;
mod text;
pub(crate) mod viewpoint;
mod weather;

pub use self::camera::Camera;
pub use self::description::{Backdrop, HostDepth, Scene};
pub(crate) use self::expansion::HostAssets;
pub use self::expansion::{Expanded, Expansion, PlacedModel};
pub use self::motion::Motion;
pub use self::orbit::Orbit;
pub use self::survey::{Focus, Survey};
