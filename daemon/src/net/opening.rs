//! From a first packet to a control stream. Past here, all transports look the same.

use std::any::Any;
use std::io;
use std::net::SocketAddr;

use emberline_proto::v1::goodbye::Reason;
use emberline_transport::websocket::{self, ByteStream};
use emberline_transport::{BROWSER_ALPN, Connection, RecvStream, SendStream, TlsAcceptor};
use futures_util::future::BoxFuture;
use quinn::Incoming;
use quinn::crypto::rustls::HandshakeData;
use tokio::net::TcpStream;
use web_transport_quinn::Request;

type Failure = Box<dyn std::error::Error + Send + Sync>;

/// What the HTTP server knows of a peer that asks it for a WebSocket.
#[derive(Clone, Copy, Debug)]
pub struct HttpPeer {
    /// The address that the peer, or its proxy, connects from.
    pub address: SocketAddr,
    /// Whether nobody on a network can read or change what the peer sends: it has TLS, or stays on loopback.
    pub is_private: bool,
}

/// A peer's attempt to connect, before any handshake that is the daemon's own to make.
pub(super) enum Attempt {
    Quic(Box<Incoming>),
    /// A native client on the TCP port, which is to ask for a WebSocket within TLS.
    Tcp {
        stream: TcpStream,
        address: SocketAddr,
        tls: TlsAcceptor,
    },
    /// A page that the HTTP server has granted a WebSocket.
    Upgrade {
        peer: HttpPeer,
        connecting: BoxFuture<'static, io::Result<Connection>>,
    },
}

impl Attempt {
    pub(super) fn of_upgrade<S: ByteStream>(
        peer: HttpPeer,
        upgrade: impl Future<Output = io::Result<S>> + Send + 'static,
    ) -> Self {
        let connecting = async move { Ok(websocket::adopt(upgrade.await?, peer.address).await) };
        Self::Upgrade { peer, connecting: Box::pin(connecting) }
    }

    pub(super) fn remote_address(&self) -> SocketAddr {
        match self {
            Self::Quic(incoming) => incoming.remote_address(),
            Self::Tcp { address, .. } => *address,
            Self::Upgrade { peer, .. } => peer.address,
        }
    }
}

/// A connection, with what its opening has shown of the other end.
pub(super) struct Peer {
    pub(super) connection: Connection,
    pub(super) is_browser: bool,
    /// As [`HttpPeer::is_private`]. All but the HTTP port's connections have TLS.
    pub(super) is_private: bool,
}

/// A peer, with the two halves of its control stream.
pub(super) struct Opened {
    pub(super) peer: Peer,
    pub(super) sender: SendStream,
    pub(super) receiver: RecvStream,
}

impl Opened {
    async fn wait_for_control_stream(peer: Peer) -> Result<Self, Failure> {
        let (sender, receiver) = peer.connection.accept_bi().await?;
        Ok(Self { peer, sender, receiver })
    }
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
pub(super) async fn open(attempt: Attempt, is_spare: &mut bool) -> Result<Opened, Failure> {
    let peer = match attempt {
        Attempt::Quic(incoming) => return open_quic(*incoming, is_spare).await,
        Attempt::Tcp { stream, address, tls } => {
            let connection = websocket::accept(tls.accept(stream).await?, address).await?;
            Peer { connection, is_browser: false, is_private: true }
        }
        Attempt::Upgrade { peer, connecting } => {
            Peer { connection: connecting.await?, is_browser: true, is_private: peer.is_private }
        }
    };
    Opened::wait_for_control_stream(peer).await
}

async fn open_quic(incoming: Incoming, is_spare: &mut bool) -> Result<Opened, Failure> {
    let mut connecting = incoming.accept()?;
    let is_browser = offers_webtransport(connecting.handshake_data().await.ok());
    *is_spare = is_browser;
    let quic = connecting.await?;
    let guard = CloseOnDrop(Some(quic.clone()));
    let connection = if is_browser { Request::accept(quic).await?.ok().await?.into() } else { quic.into() };
    *is_spare = false;
    let opened = Opened::wait_for_control_stream(Peer { connection, is_browser, is_private: true }).await?;
    guard.disarm();
    Ok(opened)
}

fn offers_webtransport(handshake: Option<Box<dyn Any>>) -> bool {
    let protocol = handshake.and_then(|data| data.downcast::<HandshakeData>().ok()?.protocol);
    protocol.as_deref() == Some(BROWSER_ALPN)
}
