//! The protocol's versions, and its name in the TLS handshake.

use crate::v1::hello::Role;

/// The version that game servers speak. Events only grow by addition, so it stays as the stream's version rises, and a
/// game server goes on working with later daemons.
pub const EVENTS_VERSION: u32 = 1;

/// The version that viewers and relays speak. It rises whenever an earlier decoder could not read the frames.
pub const STREAM_VERSION: u32 = 2;

/// The TLS application protocol. It names no version, so that peers of different versions get far enough to say so.
pub const ALPN: &[u8] = b"emberline";

impl Role {
    /// The version that a hello of this role must carry, and that the daemon's answer repeats.
    pub fn version(self) -> u32 {
        match self {
            Self::GameServer => EVENTS_VERSION,
            Self::Viewer | Self::Unspecified => STREAM_VERSION,
        }
    }
}
