//! Emberline's wire contract: the `emberline.v1` messages, their framing, and the limits that both ends hold to.
//!
//! # How it works
//! The `.proto` files beside this crate are the source of truth, and `docs/protocol.md` says how they are used. The
//! build script turns them into the types of [`v1`]. The rest of the crate is what every user of those types must agree
//! on.
//!
//! ```text
//! game server ──── Hello, EventBatch ─────▶ daemon ◀─ Hello, SetView, Report ── viewer
//!             ◀─ Welcome, Acknowledgement ─        ───── Welcome, Frame ──────▶
//! ```
//!
//! | module | what it settles |
//! | --- | --- |
//! | [`framing`] | where one message ends on a stream, and the next begins |
//! | [`limits`] | how large and how many things may be |
//! | [`event`] | what each kind of event is about, and how long its result lasts; and how to add a kind |

mod asset;
pub mod event;
pub mod framing;
mod geometry;
pub mod limits;
mod time;
mod version;

pub use asset::{AssetHash, media_type};
pub use time::{Tick, TickRate, clock};
pub use version::{ALPN, EVENTS_VERSION, STREAM_VERSION};

/// The messages, generated from the `.proto` files.
#[allow(missing_docs, reason = "only fields that need a comment have one in the .proto files")]
#[allow(clippy::large_enum_variant, reason = "generated")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/emberline.v1.rs"));
}

/// The definitions of the messages, as an encoded `FileDescriptorSet` for recordings to embed.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
