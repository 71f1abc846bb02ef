//! The wgpu renderer, with window and headless front ends. It knows no effect and no force.
//!
//! # How it works
//! A connection receives a view's frames and assets as [`Update`]s. [`Playback`] holds frames in a small jitter buffer
//! and applies them as its playhead passes, so that the [`Renderer`] can evaluate tracks at any fractional time. A
//! [`Player`] joins the two and does no input or output, and a [`Console`] adds keys, the pointer and overlays. A front
//! end gives them a connection and somewhere to draw; the feature `native` holds those for a desktop.
//!
//! There are two [`Path`]s to one picture. Both commit one draw for each source to the lane, which sorts and merges them:
//!
//! - The lane path expands every particle on the CPU and uploads the vertices. It is the reference.
//! - The GPU path keeps segments in a storage buffer and uploads only new ones. Compute passes sort each source and
//!   evaluate each particle once, and the vertex shader makes the corners. Still geometry stays on the GPU too.
//!
//! Colours stay gamma-encoded from texel to target, so a target should have a plain 8-bit format. One that holds linear
//! light, by an sRGB or a float format, gets each fragment decoded; its stacks of effects then blend a little differently.

pub mod agreement;
mod asset;
#[cfg(feature = "native")]
mod cache;
mod camera;
mod console;
mod error;
mod expansion;
mod geometry;
mod gpu;
#[cfg(feature = "native")]
mod headless;
#[cfg(feature = "native")]
mod link;
mod models;
mod notice;
mod overlay;
mod particles;
mod picking;
mod picture;
mod playback;
mod player;
mod post;
mod probes;
mod producers;
#[cfg(feature = "native")]
mod recovery;
#[cfg(feature = "native")]
mod remote;
mod render;
mod residency;
mod scene;
mod subscription;
mod survey;
mod viewpoint;
mod weather;
#[cfg(feature = "native")]
mod window;

pub use asset::Asset;
#[cfg(feature = "native")]
pub use cache::DiskCache;
pub use camera::{Camera, Motion, Orbit};
pub use console::{Console, Input};
pub use error::Error;
pub use expansion::{Expanded, Expansion, PlacedModel};
pub use gpu::Gpu;
#[cfg(feature = "native")]
pub use headless::run_headless;
#[cfg(feature = "native")]
pub use link::{Link, LinkEvent, LinkOptions};
pub use models::ModelHit;
pub use notice::Notice;
pub use picking::Pick;
pub use picture::Picture;
pub use playback::{Control, Cue, Deck, Playback, SPEEDS, Start};
pub use player::{Player, Settings, Summary};
pub use post::PostPass;
pub use probes::{FamilyCount, Findings, Probes};
#[cfg(feature = "native")]
pub use remote::Remote;
pub use render::{Lacks, Offscreen, Path, Renderer, Target};
pub use residency::{Budgets, Category, Ledger, Pace, Usage, Work};
pub use scene::{Backdrop, HostDepth, Scene};
pub use subscription::Update;
pub use survey::{Focus, Survey};
#[cfg(feature = "native")]
pub use window::Display;
