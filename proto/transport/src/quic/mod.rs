//! The parts that need quinn, rustls or tokio: URLs, TLS and connections.

mod dial;
mod flow_control;
mod pin;
mod quinn_errors;
mod random;
mod reader;
mod session;
mod tls;
mod url;

pub use flow_control::{SEND_WINDOW_BYTES_MIN, fit_send_window};
pub use pin::CertificateHash;
pub use random::random_id;
pub use reader::MessageReader;
pub use session::{Session, connect};
pub use tls::{BROWSER_ALPN, certified, server_config};
pub use url::{Url, UrlError};
