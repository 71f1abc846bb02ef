//! What the HTTP port needs of the daemon in order to let browsers in.

use std::fmt;
use std::sync::Arc;

use emberline_transport::TlsAcceptor;

use crate::auth::BrowserCertificates;
use crate::net::Listener;

/// The ways in for browsers.
#[derive(Clone)]
pub(crate) struct Entrances {
    /// The certificates of WebTransport, whose hashes a page is told.
    pub(crate) browser_certificates: Arc<BrowserCertificates>,
    /// The HTTP port's TLS, if it has any.
    pub(crate) http_tls: Option<TlsAcceptor>,
    /// This takes over the HTTP port's WebSockets.
    pub(crate) listener: Listener,
}

impl fmt::Debug for Entrances {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Entrances").field("has_http_tls", &self.http_tls.is_some()).finish_non_exhaustive()
    }
}
