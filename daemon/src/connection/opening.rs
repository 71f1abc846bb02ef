//! From a first packet to a control stream. Past here, a browser and a native client look the same.

use emberline_transport::BROWSER_ALPN;
use quinn::Incoming;
use quinn::crypto::rustls::HandshakeData;
use web_transport_quinn::{RecvStream, Request, SendStream};

/// A native client's QUIC connection, or the one WebTransport session of a browser's.
pub(super) type Connection = web_transport_quinn::Session;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Closes a connection whose opening failed or was given up. WebTransport's own task would keep it alive.
struct Unopened(Option<quinn::Connection>);

impl Drop for Unopened {
    fn drop(&mut self) {
        self.0.iter().for_each(|quic| quic.close(0_u32.into(), b""));
    }
}

pub(super) fn is_browser(quic: &quinn::Connection) -> bool {
    let protocol = quic.handshake_data().and_then(|data| data.downcast::<HandshakeData>().ok()?.protocol);
    protocol.as_deref() == Some(BROWSER_ALPN)
}

/// The connection, and its control stream.
pub(super) async fn open(incoming: Incoming) -> Result<(Connection, SendStream, RecvStream), Failure> {
    let quic = incoming.await?;
    let mut unopened = Unopened(Some(quic.clone()));
    let connection = if is_browser(&quic) { Request::accept(quic).await?.ok().await? } else { Connection::raw(quic) };
    let (sender, receiver) = connection.accept_bi().await?;
    unopened.0 = None;
    Ok((connection, sender, receiver))
}
