//! The wgpu renderer, with window and headless front ends. It knows no effect and no force.
//!
//! # How it works
//! [`Remote`] receives a view's frames and textures. [`Playback`] holds frames in a small jitter buffer and applies
//! them as its playhead passes, so that the [`Renderer`] can evaluate tracks at any fractional time. A [`Player`] joins
//! the three, and the front ends give it somewhere to draw.
//!
//! There are two [`Path`]s to one picture. Both commit one draw for each source to the lane, which sorts and merges them:
//!
//! - The lane path expands every particle on the CPU and uploads the vertices. It is the reference.
//! - The GPU path keeps segments in a storage buffer and uploads only new ones. Compute passes sort each source and
//!   evaluate each particle once, and the vertex shader makes the corners. Still geometry stays on the GPU too.
//!
//! Colours stay gamma-encoded from texel to target, so a target's format must not be an sRGB one.

pub mod agreement;
mod camera;
mod error;
mod geometry;
mod gpu;
mod headless;
mod overlay;
mod particles;
mod picture;
mod playback;
mod player;
mod probes;
mod remote;
mod render;
mod scene;
mod survey;
mod viewpoint;
mod weather;
mod window;

pub use camera::{Camera, Motion, Orbit};
pub use error::Error;
pub use gpu::Gpu;
pub use headless::run_headless;
pub use picture::Picture;
pub use playback::{Control, Cue, Deck, Playback, SPEEDS, Start};
pub use player::{Player, Settings, Summary};
pub use probes::{FamilyCount, Findings, Probes};
pub use remote::{Remote, Update};
pub use render::{Offscreen, Path, Renderer, Target};
pub use scene::{Backdrop, Scene};
pub use survey::{Focus, Survey};
pub use window::Display;
