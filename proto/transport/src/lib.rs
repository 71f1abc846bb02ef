//! QUIC as Emberline uses it, shared by the daemon and its clients: URLs, pinned certificates, the opening handshake,
//! and messages on streams.
//!
//! There is no way to skip the certificate check. A URL either pins the daemon's certificate by its hash, or the
//! certificate must chain to a root that the system trusts.

mod arrival;
#[cfg(feature = "quic")]
mod connect;
mod error;
mod name;
#[cfg(feature = "quic")]
mod pin;
#[cfg(feature = "quic")]
mod reader;
#[cfg(feature = "quic")]
mod settings;
#[cfg(feature = "quic")]
mod url;

pub use arrival::{Arrival, Generations, Origin, StreamDecoder, welcome_of};
pub use error::Error;
pub use name::{DEFAULT_STAGE, check_name};
#[cfg(feature = "quic")]
pub use {
    connect::{Session, connect},
    pin::CertificateHash,
    quinn,
    reader::MessageReader,
    settings::{BROWSER_ALPN, SEND_WINDOW_BYTES_MIN, certified, fit_send_window, server_config},
    url::{Url, UrlError},
};

/// A number that no other process is likely to pick: an epoch, or a session.
#[cfg(feature = "quic")]
pub fn random_id() -> u64 {
    let random = ring::rand::generate(&ring::rand::SystemRandom::new()).expect("the system has a source of randomness");
    u64::from_le_bytes(random.expose())
}
