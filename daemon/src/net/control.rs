//! A connection's control stream, and the ways in which a session on it ends.

use std::convert::Infallible;

use bytes::Bytes;
use emberline_proto::v1::{self, daemon_message, goodbye::Reason};
use emberline_proto::{STREAM_VERSION, framing};
use emberline_transport::{Error, SendStream};

use crate::auth::Denied;
use crate::stage::Ending;
use crate::telemetry::Totals;

/// A session never succeeds: it runs until it ends, and `?` carries the end out.
pub(super) type Ended = Result<Infallible, End>;

/// How a session ends.
pub(super) enum End {
    /// The peer left, or the connection broke.
    Gone,
    /// The daemon ends it, and tells the peer this reason and message.
    Goodbye(Reason, String),
}

impl End {
    /// The peer has broken the protocol.
    pub(super) fn protocol(fault: impl Into<String>) -> Self {
        Self::Goodbye(Reason::ProtocolError, fault.into())
    }

    /// The peer has met the daemon's limit of this name, which is counted.
    pub(super) fn limit(totals: &Totals, name: &'static str, message: String) -> Self {
        totals.count_limit(name);
        Self::Goodbye(Reason::Limit, message)
    }
}

impl From<Denied> for End {
    fn from(denied: Denied) -> Self {
        Self::Goodbye(Reason::Denied, denied.to_string())
    }
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        match error {
            Error::Protocol(fault) => Self::protocol(fault),
            _ => Self::Gone,
        }
    }
}

impl From<Ending> for End {
    fn from(ending: Ending) -> Self {
        Self::Goodbye(ending.reason, ending.message.into())
    }
}

/// The control stream's writing half.
pub(super) struct MessageWriter {
    stream: SendStream,
    /// What a cancelled write left of a message. It goes first, so that a goodbye never starts within another message.
    unsent: Bytes,
    /// The version that the daemon speaks to this peer, which depends on the role in its hello.
    pub(super) version: u32,
}

impl MessageWriter {
    pub(super) fn new(stream: SendStream) -> Self {
        Self { stream, unsent: Bytes::new(), version: STREAM_VERSION }
    }

    /// Sends a message. It may be cancelled at any point without breaking the stream.
    pub(super) async fn send(&mut self, kind: daemon_message::Kind) -> Result<(), End> {
        self.flush().await?;
        self.unsent = framing::encode(&v1::DaemonMessage { kind: Some(kind) });
        self.flush().await
    }

    async fn flush(&mut self) -> Result<(), End> {
        self.stream.write(&mut self.unsent).await.map_err(|_| End::Gone)
    }
}
