//! Emberline's wire contract: the `emberline.v1` messages, their framing, and the limits that both ends hold to.
//!
//! The `.proto` files beside this crate are the source of truth; `docs/protocol.md` says how they are used.

mod asset;
mod event;
pub mod framing;
mod geometry;
pub mod limits;
mod time;

pub use asset::{AssetHash, media_type};
pub use time::{Tick, TickRate, clock};

/// The generated messages.
#[allow(missing_docs, reason = "only fields that need a comment have one in the .proto files")]
#[allow(clippy::large_enum_variant, reason = "generated")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/emberline.v1.rs"));
}

/// Every message's definition, as an encoded `FileDescriptorSet`.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The version that game servers speak. Events only grow by addition, so it stays as the stream's rises, and a game
/// server goes on working with later daemons.
pub const EVENTS_VERSION: u32 = 1;

/// The version that viewers and relays speak. It rises whenever an earlier decoder could not read the frames.
pub const STREAM_VERSION: u32 = 2;

impl v1::hello::Role {
    /// The version that a hello of this role must carry, and that the daemon's answer repeats.
    pub fn version(self) -> u32 {
        match self {
            Self::GameServer => EVENTS_VERSION,
            Self::Viewer | Self::Unspecified => STREAM_VERSION,
        }
    }
}

/// The TLS application protocol. It names no version, so that peers of different versions get far enough to say so.
pub const ALPN: &[u8] = b"emberline";
