//! The two halves of a stream, whichever transport carries it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use web_transport_trait::{RecvStream as _, SendStream as _};

use crate::error::Error;

/// The bytes that all the streams of one WebSocket have carried. qmux does not count them.
#[derive(Debug, Default)]
pub(super) struct StreamBytes {
    pub(super) sent: AtomicU64,
    pub(super) received: AtomicU64,
}

/// The writing half of a stream. Finish it or reset it: the transports differ in what dropping it does.
pub struct SendStream(Sender);

enum Sender {
    Quic(web_transport_quinn::SendStream),
    WebSocket(qmux::SendStream, Arc<StreamBytes>),
}

impl From<web_transport_quinn::SendStream> for SendStream {
    fn from(stream: web_transport_quinn::SendStream) -> Self {
        Self(Sender::Quic(stream))
    }
}

impl SendStream {
    pub(super) fn of_websocket(stream: qmux::SendStream, counted: Arc<StreamBytes>) -> Self {
        Self(Sender::WebSocket(stream, counted))
    }

    /// Writes all of `bytes`, and takes from them what it has written. So if it is cancelled, they hold the rest.
    pub async fn write(&mut self, bytes: &mut Bytes) -> Result<(), Error> {
        while !bytes.is_empty() {
            match &mut self.0 {
                Sender::Quic(stream) => _ = stream.write_chunks(std::slice::from_mut(bytes)).await?,
                Sender::WebSocket(stream, counted) => {
                    let written = stream.write_buf(bytes).await?;
                    counted.sent.fetch_add(written as u64, Relaxed);
                }
            }
        }
        Ok(())
    }

    /// Sets the stream's place among the connection's. A higher one is sent first.
    pub fn set_priority(&mut self, priority: i32) {
        match &mut self.0 {
            Sender::Quic(stream) => stream.set_priority(priority),
            Sender::WebSocket(stream, _) => stream.set_priority(priority),
        }
    }

    /// Ends the stream after all that has been written, unless it has ended already.
    pub fn finish(&mut self) {
        match &mut self.0 {
            Sender::Quic(stream) => _ = stream.finish(),
            Sender::WebSocket(stream, _) => _ = stream.finish(),
        }
    }

    /// Abandons the stream, with whatever of it has not been sent.
    pub fn reset(&mut self) {
        match &mut self.0 {
            Sender::Quic(stream) => _ = stream.reset(0),
            Sender::WebSocket(stream, _) => stream.reset(0),
        }
    }
}

impl fmt::Debug for SendStream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SendStream")
    }
}

/// The reading half of a stream.
pub struct RecvStream(Receiver);

enum Receiver {
    Quic(web_transport_quinn::RecvStream),
    WebSocket(qmux::RecvStream, Arc<StreamBytes>),
}

impl From<web_transport_quinn::RecvStream> for RecvStream {
    fn from(stream: web_transport_quinn::RecvStream) -> Self {
        Self(Receiver::Quic(stream))
    }
}

impl RecvStream {
    pub(super) fn of_websocket(stream: qmux::RecvStream, counted: Arc<StreamBytes>) -> Self {
        Self(Receiver::WebSocket(stream, counted))
    }

    /// The next bytes, or `None` at the stream's end. A stream that the peer has abandoned gives [`Error::Reset`].
    /// Cancelling this loses nothing.
    pub async fn read(&mut self) -> Result<Option<Bytes>, Error> {
        match &mut self.0 {
            Receiver::Quic(stream) => {
                let chunk = stream.read_chunk(usize::MAX, true).await?;
                Ok(chunk.map(|chunk| chunk.bytes))
            }
            Receiver::WebSocket(stream, counted) => {
                let chunk = stream.read_chunk(usize::MAX).await?;
                counted.received.fetch_add(chunk.as_ref().map_or(0, Bytes::len) as u64, Relaxed);
                Ok(chunk)
            }
        }
    }
}

impl fmt::Debug for RecvStream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("RecvStream")
    }
}
