//! Connections as Emberline uses them, shared by the daemon and its clients: URLs, pinned certificates, the opening
//! handshake, and messages on streams. QUIC carries the streams or, where UDP is blocked, a WebSocket does.
//!
//! # How it works
//! A client opens one two-way *control stream*, and says hello on it. The daemon opens a one-way stream for each view
//! and for each asset.
//!
//! ```text
//! client                                      daemon
//!   │── TLS handshake ──────────────────────────▶│   the certificate is checked against the URL
//!   │── Hello ──────────────────────────────────▶│   control stream
//!   │◀───────────────────── Welcome, or Goodbye ─│   control stream
//!   │◀───────────── StreamHeader, Frame, Frame… ─│   one stream for each view
//!   │◀─────────── StreamHeader, an asset's bytes │   one stream for each asset
//! ```
//!
//! The `sockets` folder opens sockets, and is behind the feature `quic`. The rest takes bytes in and gives messages
//! out, so a browser's viewer shares it.
//!
//! There is no way to skip the certificate check. A URL either pins the daemon's certificate by its hash, or the
//! certificate must chain to a root that the system trusts.

mod error;
mod handshake;
mod name;
#[cfg(feature = "quic")]
mod sockets;
mod streams;

pub use error::Error;
pub use handshake::welcome_of;
pub use name::{DEFAULT_STAGE, check_name};
pub use streams::{Arrival, Generations, StreamDecoder, ViewStreamId};
#[cfg(feature = "quic")]
pub use {
    quinn,
    sockets::{
        BROWSER_ALPN, CertificateHash, Connection, LinkStatistics, MessageReader, RecvStream, SEND_WINDOW_BYTES_MIN,
        SendStream, Session, Transport, Url, UrlError, certified, connect, http_acceptor, random_id, server_config,
        tune_tcp, websocket,
    },
    tokio_rustls::TlsAcceptor,
};
