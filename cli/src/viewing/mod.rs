//! What the commands that draw share: their flags, their run, and their screenshots.

pub mod flags;
mod local_daemon;
pub mod screenshot;
mod session;

pub use self::local_daemon::LocalDaemon;
pub use self::session::{Screen, ViewerSession, print_findings};
