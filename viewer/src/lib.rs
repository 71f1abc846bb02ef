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
//!   evaluate each particle once, and the vertex shader makes the corners.
//!
//! Colours stay gamma-encoded from texel to target, so a target's format must not be an sRGB one.

mod camera;
mod error;
mod gpu;
mod headless;
mod particles;
mod picture;
mod playback;
mod player;
mod remote;
mod render;
mod window;

pub use camera::{Camera, Focus, Orbit};
pub use error::Error;
pub use gpu::Gpu;
pub use headless::run_headless;
pub use picture::{Picture, fraction_differing};
pub use playback::Playback;
pub use player::{Player, Settings, Summary};
pub use remote::{Remote, Update};
pub use render::{Backdrop, Offscreen, Path, Renderer, Scene, Target};
pub use window::Display;

/// The two paths' pictures agree if at most this fraction of their pixels differ by more than [`PATH_LEVELS`].
pub const PATH_FRACTION: f64 = 0.001;
/// Of 255. The paths round differently, and may order particles within 4 mm of each other's depth differently.
pub const PATH_LEVELS: u8 = 3;
