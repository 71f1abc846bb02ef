//! The parts that need quinn, qmux, rustls or tokio: URLs, TLS and connections.

mod connection;
mod dial;
mod flow_control;
mod library_errors;
mod pin;
mod random;
mod reader;
mod session;
mod stream;
mod tls;
mod transport;
mod url;
pub mod websocket;

pub use connection::{Connection, LinkStatistics};
pub use flow_control::{SEND_WINDOW_BYTES_MIN, tune_tcp};
pub use pin::CertificateHash;
pub use random::random_id;
pub use reader::MessageReader;
pub use session::{Session, connect};
pub use stream::{RecvStream, SendStream};
pub use tls::{BROWSER_ALPN, certified, http_acceptor, server_config};
pub use transport::Transport;
pub use url::{Url, UrlError};
