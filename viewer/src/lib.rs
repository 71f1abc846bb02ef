//! The wgpu renderer, with window and headless front ends. It knows no effect and no force.
//!
//! # How it works
//! A connection receives a view's frames and assets as [`Update`]s. [`Playback`] holds frames in a small jitter buffer
//! and applies them as its playhead passes, so that the [`Renderer`] can evaluate tracks at any fractional time. A
//! [`Player`] joins the two and does no input or output, and a [`Console`] adds keys, the pointer and overlays. A front
//! end gives them a connection and somewhere to draw. A game starts from [`embed`].
//!
//! | feature | what it adds |
//! | --- | --- |
//! | `gpu` | the renderer, the player and the console, on wgpu |
//! | `quic` | the connection, the disk cache and [`embed`] |
//! | `native`, the default | both, with the window and the headless front end |
//!
//! There are two [`Path`]s to one picture. Both commit one draw for each source to the lane, which sorts and merges them:
//!
//! - The lane path expands every particle on the CPU and uploads the vertices. It is the reference.
//! - The GPU path keeps segments in a storage buffer and uploads only new ones. Compute passes sort each source,
//!   evaluate each particle once, and expand its quad, ring, strip or mesh. Still geometry stays on the GPU too.
//!
//! Colours stay gamma-encoded from texel to target, so a target should have a plain 8-bit format. One that holds linear
//! light, by an sRGB or a float format, gets each fragment decoded; its stacks of effects then blend a little differently.

// Much of what the GPU-free modules offer is there for the renderer.
#![cfg_attr(not(feature = "gpu"), allow(dead_code, rustdoc::broken_intra_doc_links))]

/// Gives each item the same condition.
macro_rules! with_feature {
    ($feature:literal { $($item:item)* }) => { $(#[cfg(feature = $feature)] $item)* };
}

pub mod agreement;
mod asset;
mod camera;
mod error;
mod expansion;
mod geometry;
mod notice;
mod particles;
mod picture;
mod playback;
mod producers;
mod scene;
mod subscription;
mod survey;
mod viewpoint;
mod weather;

#[cfg(feature = "quic")]
mod cache;
#[cfg(feature = "quic")]
pub mod embed;
#[cfg(feature = "quic")]
mod link;
#[cfg(feature = "quic")]
mod remote;

#[cfg(feature = "gpu")]
mod console;
#[cfg(feature = "gpu")]
mod gpu;
#[cfg(feature = "gpu")]
mod models;
#[cfg(feature = "gpu")]
mod overlay;
#[cfg(feature = "gpu")]
mod picking;
#[cfg(feature = "gpu")]
mod player;
#[cfg(feature = "gpu")]
mod post;
#[cfg(feature = "gpu")]
mod probes;
#[cfg(feature = "gpu")]
mod render;
#[cfg(feature = "gpu")]
mod residency;

#[cfg(feature = "native")]
mod headless;
#[cfg(feature = "native")]
mod recovery;
#[cfg(feature = "native")]
mod window;

pub use asset::Asset;
pub use camera::{Camera, Motion, Orbit};
pub use error::Error;
pub use expansion::{Expanded, Expansion, PlacedModel};
pub use notice::Notice;
pub use picture::Picture;
pub use playback::{Control, Cue, Playback, PlaybackControls, SPEEDS, Start};
pub use scene::{Backdrop, HostDepth, Scene};
pub use subscription::Update;
pub use survey::{Focus, Survey};

with_feature!("quic" {
    pub use cache::DiskCache;
    pub use link::{Link, LinkEvent, LinkOptions};
    pub use remote::Remote;
});

with_feature!("gpu" {
    pub use console::{Console, Input};
    pub use gpu::Gpu;
    pub use models::ModelHit;
    pub use picking::Pick;
    pub use player::{CameraController, Player, Settings, Summary};
    pub use post::PostPass;
    pub use probes::{FamilyCount, Findings, Probes};
    pub use render::{Lacks, Offscreen, Path, Renderer, Target};
    pub use residency::{Budgets, Category, MemoryAccount, Pace, Usage, Work};
});

with_feature!("native" {
    pub use headless::run_headless;
    pub use window::Display;
});
