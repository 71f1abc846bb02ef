//! A connection, whichever transport carries it.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use web_transport_trait::{Session as _, Stats as _};

use super::flow_control::{SEND_WINDOW_BYTES_MIN, fit_send_window};
use super::stream::{RecvStream, SendStream, StreamBytes};
use super::transport::Transport;
use crate::error::Error;

/// A connection that carries streams. Clones share it.
#[derive(Clone)]
pub struct Connection(Carrier);

#[derive(Clone)]
enum Carrier {
    /// A native client's QUIC connection, or the one WebTransport session of a browser's.
    Quic(Arc<web_transport_quinn::Session>),
    WebSocket(Arc<WebSocketSession>),
}

struct WebSocketSession {
    session: qmux::Session,
    remote_address: SocketAddr,
    bytes: Arc<StreamBytes>,
}

impl WebSocketSession {
    fn send_stream(&self, stream: qmux::SendStream) -> SendStream {
        SendStream::of_websocket(stream, self.bytes.clone())
    }

    fn recv_stream(&self, stream: qmux::RecvStream) -> RecvStream {
        RecvStream::of_websocket(stream, self.bytes.clone())
    }
}

/// What has been measured of a connection's link.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinkStatistics {
    /// The smoothed round-trip time. On a WebSocket it is 0 until the first ping is answered.
    pub round_trip: Duration,
    /// The number of packets that were sent. TCP hides its packets, so on a WebSocket it is 0.
    pub packets_sent: u64,
    /// The number of the sent packets that were lost.
    pub packets_lost: u64,
    /// The UDP payload that was sent or, on a WebSocket, the bytes of its streams.
    pub bytes_sent: u64,
    /// The bytes that were received, counted as those sent are.
    pub bytes_received: u64,
}

impl From<web_transport_quinn::Session> for Connection {
    fn from(session: web_transport_quinn::Session) -> Self {
        Self(Carrier::Quic(Arc::new(session)))
    }
}

impl From<quinn::Connection> for Connection {
    fn from(quic: quinn::Connection) -> Self {
        web_transport_quinn::Session::raw(quic).into()
    }
}

impl Connection {
    pub(super) fn of_websocket(session: qmux::Session, remote_address: SocketAddr) -> Self {
        Self(Carrier::WebSocket(Arc::new(WebSocketSession { session, remote_address, bytes: Arc::default() })))
    }

    /// What carries the connection.
    pub fn transport(&self) -> Transport {
        match &self.0 {
            Carrier::Quic(_) => Transport::Quic,
            Carrier::WebSocket(_) => Transport::WebSocket,
        }
    }

    /// The peer's address.
    pub fn remote_address(&self) -> SocketAddr {
        match &self.0 {
            Carrier::Quic(session) => quinn::Connection::remote_address(session),
            Carrier::WebSocket(socket) => socket.remote_address,
        }
    }

    /// Opens a two-way stream.
    pub async fn open_bi(&self) -> Result<(SendStream, RecvStream), Error> {
        match &self.0 {
            Carrier::Quic(session) => {
                let (sender, receiver) = session.open_bi().await?;
                Ok((sender.into(), receiver.into()))
            }
            Carrier::WebSocket(socket) => {
                let (sender, receiver) = socket.session.open_bi().await?;
                Ok((socket.send_stream(sender), socket.recv_stream(receiver)))
            }
        }
    }

    /// Waits for the peer to open a two-way stream.
    pub async fn accept_bi(&self) -> Result<(SendStream, RecvStream), Error> {
        match &self.0 {
            Carrier::Quic(session) => {
                let (sender, receiver) = session.accept_bi().await?;
                Ok((sender.into(), receiver.into()))
            }
            Carrier::WebSocket(socket) => {
                let (sender, receiver) = socket.session.accept_bi().await?;
                Ok((socket.send_stream(sender), socket.recv_stream(receiver)))
            }
        }
    }

    /// Opens a one-way stream.
    pub async fn open_uni(&self) -> Result<SendStream, Error> {
        match &self.0 {
            Carrier::Quic(session) => Ok(session.open_uni().await?.into()),
            Carrier::WebSocket(socket) => Ok(socket.send_stream(socket.session.open_uni().await?)),
        }
    }

    /// Waits for the peer to open a one-way stream. Cancelling this loses none.
    pub async fn accept_uni(&self) -> Result<RecvStream, Error> {
        match &self.0 {
            Carrier::Quic(session) => Ok(session.accept_uni().await?.into()),
            Carrier::WebSocket(socket) => Ok(socket.recv_stream(socket.session.accept_uni().await?)),
        }
    }

    /// Closes the connection. What the peer has not read may be lost.
    pub fn close(&self, code: u32, reason: &str) {
        match &self.0 {
            Carrier::Quic(session) => session.close(code, reason.as_bytes()),
            Carrier::WebSocket(socket) => socket.session.close(code, reason),
        }
    }

    /// Waits until either end has closed the connection, or it is lost.
    pub async fn closed(&self) {
        match &self.0 {
            Carrier::Quic(session) => _ = session.closed().await,
            Carrier::WebSocket(socket) => _ = socket.session.closed().await,
        }
    }

    /// What has been measured of the link so far.
    pub fn statistics(&self) -> LinkStatistics {
        match &self.0 {
            Carrier::Quic(session) => {
                let statistics = quinn::Connection::stats(session);
                LinkStatistics {
                    round_trip: statistics.path.rtt,
                    packets_sent: statistics.path.sent_packets,
                    packets_lost: statistics.path.lost_packets,
                    bytes_sent: statistics.udp_tx.bytes,
                    bytes_received: statistics.udp_rx.bytes,
                }
            }
            Carrier::WebSocket(socket) => LinkStatistics {
                round_trip: socket.session.stats().rtt().unwrap_or_default(),
                bytes_sent: socket.bytes.sent.load(Relaxed),
                bytes_received: socket.bytes.received.load(Relaxed),
                ..LinkStatistics::default()
            },
        }
    }

    /// Lets the connection take only about as much as its link can soon deliver, and returns that many bytes.
    ///
    /// `previous_bytes` is what this last returned, or 0.
    pub fn fit_send_window(&self, previous_bytes: usize) -> usize {
        match &self.0 {
            Carrier::Quic(session) => fit_send_window(session, previous_bytes),
            // TCP keeps its own window, and `tune_tcp` bounds what waits behind that.
            Carrier::WebSocket(_) => SEND_WINDOW_BYTES_MIN,
        }
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Connection({} to {})", self.transport(), self.remote_address())
    }
}
