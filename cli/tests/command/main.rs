//! The `emberline` binary, run as its users run it. [`harness`] starts it, and each other module tests one area.

#[cfg(all(unix, feature = "viewer"))]
mod cameras;
mod files;
mod harness;
mod importing;
mod kept;
mod previews;
mod recordings;
#[cfg(all(unix, feature = "viewer"))]
mod relays;
#[cfg(unix)]
mod reloading;
#[cfg(feature = "viewer")]
mod replacing;
mod serving;
mod settings;
#[cfg(all(target_os = "linux", feature = "viewer"))]
mod stress;
#[cfg(feature = "viewer")]
mod viewing;
