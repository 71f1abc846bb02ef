//! The clients that a game holds, and the background task that carries their events to the daemon.

mod async_client;
mod handle;
mod link;
mod options;

pub use async_client::Client;
pub use handle::Handle;
pub use options::Options;
