//! From a first packet to a control stream. Past here, a browser and a native client look the same.

use std::any::Any;

use emberline_proto::v1::goodbye::Reason;
use emberline_transport::BROWSER_ALPN;
use quinn::Incoming;
use quinn::crypto::rustls::HandshakeData;
use web_transport_quinn::{RecvStream, Request, SendStream};

/// A native client's QUIC connection, or the one WebTransport session of a browser's.
pub(super) type Connection = web_transport_quinn::Session;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A connection, with the two halves of its control stream.
pub(super) struct Opened {
    pub(super) connection: Connection,
    pub(super) sender: SendStream,
    pub(super) receiver: RecvStream,
}

/// Closes a connection whose opening failed or was given up. WebTransport's own task would keep it alive.
struct CloseOnDrop(Option<quinn::Connection>);

impl CloseOnDrop {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        if let Some(quic) = &self.0 {
            quic.close((Reason::Limit as u32).into(), b"no session was opened in time");
        }
    }
}

/// Finishes the handshake, and waits for the peer to open its control stream.
///
/// Browsers open connections in advance, and leave some unused. `is_spare` is true from when the peer is known to be
/// a browser until it asks for a session, so that the caller can tell one of those from a peer that has stalled.
pub(super) async fn open(incoming: Incoming, is_spare: &mut bool) -> Result<Opened, Failure> {
    let mut connecting = incoming.accept()?;
    *is_spare = offers_webtransport(connecting.handshake_data().await.ok());
    let quic = connecting.await?;
    let guard = CloseOnDrop(Some(quic.clone()));
    let connection = if is_browser(&quic) { Request::accept(quic).await?.ok().await? } else { Connection::raw(quic) };
    *is_spare = false;
    let (sender, receiver) = connection.accept_bi().await?;
    guard.disarm();
    Ok(Opened { connection, sender, receiver })
}

pub(super) fn is_browser(quic: &quinn::Connection) -> bool {
    offers_webtransport(quic.handshake_data())
}

fn offers_webtransport(handshake: Option<Box<dyn Any>>) -> bool {
    let protocol = handshake.and_then(|data| data.downcast::<HandshakeData>().ok()?.protocol);
    protocol.as_deref() == Some(BROWSER_ALPN)
}
