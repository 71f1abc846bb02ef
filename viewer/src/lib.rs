//! The wgpu renderer, with window and headless front ends. It knows no effect and no force.
//!
//! # How it works
//! A connection receives a view's frames and assets as [`Update`]s. [`Playback`] holds frames in a small jitter buffer
//! and applies them as its playhead passes, so that the [`Renderer`] can evaluate tracks at any fractional time. A
//! [`Player`] joins the two and does no input or output, and a [`Console`] adds keys, the pointer and overlays. A front
//! end gives them a connection and somewhere to draw. A game starts from [`embed`].
//!
//! ```text
//! daemon ─▶ net ─Update─▶ playback ─replica, moment─▶ scene ─draws in the lane─▶ render ─▶ target
//!            └─▶ assets: decoded off the drawing thread ──────────────────────────▲
//! ```
//!
//! Each module imports only those below it.
//!
//! | module | job | feature |
//! | --- | --- | --- |
//! | [`embed`] | the interface for games | `quic`, for a connection of its own |
//! | `ui` | the player, the console with its overlays, the window and the headless front end | `gpu` |
//! | `render` | everything that touches wgpu | `gpu` |
//! | `shading` | what the renderer's shaders and those for hosts share | |
//! | `scene` | cameras, and the walk that makes draws of a replica's sources on the CPU | |
//! | `sound` | which cues sound and how loud, and the mixer that plays them | `native`, for the mixer |
//! | `playback` | the jitter buffer, the playback controls, and a session's state without its socket | |
//! | `net` | the connection and the disk cache | `quic`, but for [`Update`] |
//! | `assets` | decoded textures and models | |
//! | `notice`, `error` | what degrades a picture, and what stops a viewer | |
//!
//! The default feature, `native`, is `gpu` and `quic` with the window and the headless front end. With `gpu` alone the
//! crate builds for a browser, with `quic` alone it links no graphics library, and with neither it is
//! [`embed::Follower`], for a host that has both a connection and a renderer.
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

pub mod agreement;
mod assets;
pub mod embed;
mod error;
mod net;
mod notice;
mod playback;
#[cfg(feature = "gpu")]
mod render;
mod scene;
mod shading;
mod sound;
#[cfg(feature = "gpu")]
mod ui;

pub use assets::{Asset, Picture};
pub use emberline_codec::Variant;
pub use emberline_material as material;
pub use error::Error;
pub use net::Update;
#[cfg(feature = "quic")]
pub use net::{DiskCache, Link, LinkEvent, LinkOptions, Remote};
pub use notice::Notice;
pub use playback::{Control, Playback, PlaybackControls, PlaybackOptions, SPEEDS, Start};
#[cfg(feature = "gpu")]
pub use render::{
    Budgets, Category, FamilyCount, Findings, Gpu, Lacks, MemoryAccount, ModelHit, Offscreen, Pace, Path, PostPass,
    Probes, Renderer, Target, Usage, Work,
};
pub use scene::{Backdrop, Camera, Expanded, Expansion, Focus, HostDepth, Motion, Orbit, PlacedModel, Scene, Survey};
#[cfg(feature = "native")]
pub use sound::OfflineMixer;
pub use sound::{Mix, SoundCommand, Soundscape};
#[cfg(feature = "gpu")]
pub use ui::{CameraController, Console, Input, Pick, Player, Settings, Summary, write_caption};
#[cfg(feature = "native")]
pub use ui::{Display, run_headless};
