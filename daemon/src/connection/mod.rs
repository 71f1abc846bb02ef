//! One connection, from its hello to its goodbye. Whatever goes wrong here ends this connection alone.

mod game;
mod opening;
mod playhead;
mod streams;
mod throttle;
mod viewer;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason, hello::Role};
use emberline_proto::{STREAM_VERSION, framing, limits};
use emberline_transport::{Error, check_name};
use quinn::Incoming;
use tokio::time::timeout;
use tracing::Instrument;

use web_transport_quinn::{RecvStream, SendStream};

use self::opening::Connection;
use crate::Denied;
use crate::admission::Place;
use crate::stages::Stages;

/// The control stream's reading half.
type MessageReader = emberline_transport::MessageReader<RecvStream>;

/// How long a goodbye may take to be read before the connection is closed.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

/// How a session ends.
enum End {
    /// The peer left, or the connection broke.
    Gone,
    Goodbye(Reason, String),
}

impl End {
    fn protocol(fault: impl Into<String>) -> Self {
        Self::Goodbye(Reason::ProtocolError, fault.into())
    }

    /// Counts the limit of this name.
    fn limit(stages: &Stages, name: &'static str, message: String) -> Self {
        stages.totals.count_limit(name);
        Self::Goodbye(Reason::Limit, message)
    }
}

impl From<Denied> for End {
    fn from(denied: Denied) -> Self {
        Self::Goodbye(Reason::Denied, denied.to_string())
    }
}

/// The time for one step of opening a session.
fn handshake_limit(stages: &Stages) -> Duration {
    Duration::from_secs(stages.config.limits.handshake_seconds.get().into())
}

impl From<Error> for End {
    fn from(error: Error) -> Self {
        match error {
            Error::Protocol(fault) => Self::protocol(fault),
            _ => Self::Gone,
        }
    }
}

impl From<(Reason, &str)> for End {
    fn from((reason, message): (Reason, &str)) -> Self {
        Self::Goodbye(reason, message.into())
    }
}

/// A session never succeeds: it runs until it ends.
type Ended = Result<std::convert::Infallible, End>;

/// The control stream's writing half.
struct Replies {
    stream: SendStream,
    /// What a cancelled write left of a message. It goes first, so that a goodbye never starts within another message.
    unsent: bytes::Bytes,
    /// The version that the daemon speaks to this peer, which depends on the role in its hello.
    version: u32,
}

impl Replies {
    async fn send(&mut self, kind: daemon_message::Kind) -> Result<(), End> {
        self.flush().await?;
        self.unsent = framing::encode(&v1::DaemonMessage { kind: Some(kind) });
        self.flush().await
    }

    async fn flush(&mut self) -> Result<(), End> {
        while !self.unsent.is_empty() {
            let written = self.stream.write(&self.unsent).await.map_err(|_| End::Gone)?;
            bytes::Buf::advance(&mut self.unsent, written);
        }
        Ok(())
    }
}

/// The client's next message, passing over kinds from a newer client.
async fn receive(reader: &mut MessageReader, limit_bytes: usize) -> Result<client_message::Kind, End> {
    loop {
        let message: v1::ClientMessage = reader.next(limit_bytes).await?.ok_or(End::Gone)?;
        if let Some(kind) = message.kind {
            return Ok(kind);
        }
    }
}

pub(crate) async fn serve(incoming: Incoming, place: &mut Place, stages: &Arc<Stages>) {
    let span = tracing::info_span!("connection", peer = %incoming.remote_address());
    let mut is_spare = false;
    let opening = timeout(handshake_limit(stages), opening::open(incoming, &mut is_spare));
    let opened = stages.stopping.run_until_cancelled(opening).await;
    let (connection, stream, receiver) = match opened {
        Some(Ok(Ok(opened))) => opened,
        Some(Ok(Err(error))) => return tracing::debug!(parent: &span, "no session was opened: {error}"),
        Some(Err(_)) => {
            if is_spare {
                stages.totals.connections_unused.fetch_add(1, Relaxed);
            } else {
                stages.totals.count_limit("handshake_seconds");
            }
            return tracing::debug!(parent: &span, "no session was opened in time");
        }
        None => return,
    };
    place.prove();
    let mut reader = MessageReader::new(receiver);
    let mut replies = Replies { stream, unsent: bytes::Bytes::new(), version: STREAM_VERSION };
    let end = tokio::select! {
        Err(end) = session(&connection, &mut reader, &mut replies, stages).instrument(span.clone()) => end,
        () = stages.stopping.cancelled() => (Reason::ShuttingDown, "the daemon is stopping").into(),
    };
    match end {
        End::Gone => connection.close(0, b""),
        End::Goodbye(reason, message) => goodbye(&connection, replies, reason, message, stages).instrument(span).await,
    }
    // A browser is told in a message first, which takes up to three round trips.
    connection.closed().await;
}

async fn session(
    connection: &Connection,
    reader: &mut MessageReader,
    replies: &mut Replies,
    stages: &Arc<Stages>,
) -> Ended {
    let first = timeout(handshake_limit(stages), reader.next::<v1::ClientMessage>(limits::HELLO_BYTES_MAX)).await;
    let first = first.inspect_err(|_| stages.totals.count_limit("handshake_seconds"));
    let first = first.map_err(|_| End::protocol("no hello came in time"))??.ok_or(End::Gone)?;
    let Some(client_message::Kind::Hello(hello)) = first.kind else {
        return Err(End::protocol("the first message must be a hello"));
    };
    let version = hello.role().version();
    replies.version = version;
    if hello.version != version {
        let message =
            format!("the client speaks protocol version {}, and the daemon speaks version {version}", hello.version);
        return Err(End::Goodbye(Reason::WrongVersion, message));
    }
    check_name("stage", &hello.stage).map_err(End::protocol)?;
    tracing::debug!(stage = ?hello.stage, role = ?hello.role(), "hello");
    let role = match hello.role() {
        Role::GameServer => crate::Role::Emit,
        Role::Viewer => crate::Role::View,
        Role::Unspecified => return Err(End::protocol("the hello names no role that this daemon knows")),
    };
    let grant = stages.access.check(&hello.token)?;
    grant.allows(role, Some(&hello.stage))?;
    let (tick_rate, forbidden_layers) = (stages.config.rate.per_second(), grant.forbidden_layers());
    let welcome = v1::Welcome { version, tick_rate, forbidden_layers, ..v1::Welcome::default() };
    let serving = async {
        match role {
            crate::Role::Emit if grant.sender.as_ref().is_some_and(|name| *name != hello.name) => {
                Err(Denied::Scope("this sender's name".into()).into())
            }
            crate::Role::Emit => game::serve(&hello, welcome, reader, replies, stages).await,
            _ => viewer::serve(&hello.stage, welcome, connection, reader, replies, stages).await,
        }
    };
    tokio::select! {
        ended = serving => ended,
        denied = stages.access.lapse(&hello.token) => Err(denied.into()),
    }
}

async fn goodbye(connection: &Connection, mut replies: Replies, reason: Reason, message: String, stages: &Stages) {
    let counter = match reason {
        Reason::ProtocolError => Some(&stages.totals.protocol_errors),
        Reason::WrongVersion | Reason::Limit | Reason::NoRecording => Some(&stages.totals.connections_refused),
        Reason::Denied => Some(&stages.totals.denied),
        Reason::StageClosed | Reason::ShuttingDown | Reason::Unspecified | Reason::Disconnected => None,
    };
    // Anyone can cause these, so past the first hundred only each thousandth is logged.
    match counter.map(|counter| counter.fetch_add(1, Relaxed) + 1) {
        Some(count) if count <= 100 || count.is_multiple_of(1000) => {
            tracing::warn!(count, "closing the connection: {message}")
        }
        _ => tracing::debug!("closing the connection: {message}"),
    }
    let farewell = async {
        let goodbye = v1::Goodbye { reason: reason.into(), message: message.clone(), version: replies.version };
        if replies.send(daemon_message::Kind::Goodbye(goodbye)).await.is_ok() {
            // A close discards whatever the peer has not read, so let the peer close first.
            connection.closed().await;
        }
    };
    let _ = timeout(GOODBYE_TIMEOUT, farewell).await;
    connection.close(reason as u32, message.as_bytes());
}
