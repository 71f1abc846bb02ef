//! The connection to a daemon.
//!
//! A `Remote` is one connection, and a `Link` makes a new one whenever that is lost. Their tasks run on a tokio runtime
//! and hand [`Update`]s to the thread that draws, which never waits for them. A browser has a connection of its own, so
//! `Update` is all that it needs from here.

#[cfg(feature = "quic")]
mod cache;
mod held_variants;
#[cfg(feature = "quic")]
mod link;
#[cfg(feature = "quic")]
mod remote;
mod update;
#[cfg(feature = "quic")]
mod variant_cache;

#[cfg(feature = "quic")]
pub use self::cache::DiskCache;
pub(crate) use self::held_variants::held_variant_messages;
#[cfg(feature = "quic")]
pub use self::link::{Link, LinkEvent, LinkOptions};
#[cfg(feature = "quic")]
pub use self::remote::Remote;
pub use self::update::Update;
