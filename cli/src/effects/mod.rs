//! Turns the effects that a command line names into a library, and keeps that in step with their files.

mod loader;
mod reloading;
pub mod scale;
mod solo;
mod vetting;
mod watcher;

pub use self::loader::LibraryLoader;
pub use self::reloading::Reloader;
pub use self::scale::ScaleFlags;
#[cfg(feature = "viewer")]
pub use self::solo::SoloEffect;
pub use self::solo::{FRAME_MAX, SoloEffectFlags};
pub use self::vetting::{check_streamable, print_notes};
#[cfg(feature = "viewer")]
pub use self::watcher::Watcher;
