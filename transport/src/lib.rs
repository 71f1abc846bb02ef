//! QUIC as Emberline uses it, shared by the daemon and its clients: URLs, pinned certificates, the opening handshake,
//! and messages on streams.
//!
//! There is no way to skip the certificate check. A URL either pins the daemon's certificate by its hash, or the
//! certificate must chain to a root that the system trusts.

mod connect;
mod error;
mod pin;
mod reader;
mod settings;
mod url;

pub use connect::{Session, connect};
pub use error::Error;
pub use pin::CertificateHash;
pub use quinn;
pub use reader::MessageReader;
pub use settings::{BROWSER_ALPN, certified, server_config};
pub use url::{Url, UrlError, check_name};

/// A number that no other process is likely to pick: an epoch, or a session.
pub fn random_id() -> u64 {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new()).expect("the system has a source of randomness");
    u64::from_le_bytes(random.expose())
}
