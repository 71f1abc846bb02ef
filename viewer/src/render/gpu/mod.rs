//! The graphics device, and short ways to ask wgpu for what the rest of the renderer needs. It knows nothing of effects.

pub(crate) mod binding;
pub(super) mod buffer;
pub(super) mod compiling;
mod device;
pub(crate) mod fullscreen;
mod target;
pub(crate) mod texture;

pub use self::device::Gpu;
pub use self::target::{Offscreen, Target};
