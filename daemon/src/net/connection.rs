//! One connection, from its hello to its goodbye.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::limits;
use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason, hello};
use emberline_transport::{Connection, MessageReader, check_name};
use tokio::time::timeout;
use tracing::{Instrument, Span};

use super::admission::ConnectionPermit;
use super::control::{End, Ended, MessageWriter};
use super::opening::{self, Attempt, Opened, Peer};
use super::{game, viewer};
use crate::auth::{Denied, Role};
use crate::stage::Ending;
use crate::state::DaemonState;
use crate::telemetry::Totals;

/// How long a goodbye may take to be read before the connection is closed.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);
/// Anyone can cause a refusal, so only this many of each kind are all logged as warnings.
const FIRST_REFUSALS_LOGGED: u64 = 100;
/// After those, one in this many is.
const LATER_REFUSALS_PER_LOG: u64 = 1000;

/// Serves a connection until it has closed.
pub(super) async fn serve(attempt: Attempt, permit: &mut ConnectionPermit, state: &Arc<DaemonState>) {
    let span = tracing::info_span!("connection", peer = %attempt.remote_address());
    let Some(Opened { peer, sender, receiver }) = open_in_time(attempt, state, &span).await else { return };
    permit.mark_proven();

    let mut reader = MessageReader::new(receiver);
    let mut writer = MessageWriter::new(sender);
    let end = tokio::select! {
        Err(end) = run_session(&peer, &mut reader, &mut writer, state).instrument(span.clone()) => end,
        () = state.stages.stopping.cancelled() => Ending::DAEMON_STOPPING.into(),
    };
    match end {
        End::Gone => peer.connection.close(0, ""),
        End::Goodbye(reason, message) => {
            span.in_scope(|| note_goodbye(reason, &message, &state.totals));
            say_goodbye(&peer.connection, writer, reason, message).instrument(span).await;
        }
    }
    // A browser is told in a message first, which takes up to three round trips.
    peer.connection.closed().await;
}

/// The time for one step of opening a session.
fn handshake_timeout(state: &DaemonState) -> Duration {
    Duration::from_secs(state.limits().handshake_seconds.get().into())
}

async fn open_in_time(attempt: Attempt, state: &DaemonState, span: &Span) -> Option<Opened> {
    let mut is_spare = false;
    let opening = timeout(handshake_timeout(state), opening::open(attempt, &mut is_spare));
    let outcome = state.stages.stopping.run_until_cancelled(opening).await?;
    match outcome {
        Ok(Ok(opened)) => return Some(opened),
        Ok(Err(error)) => tracing::debug!(parent: span, "no session was opened: {error}"),
        Err(_elapsed) => {
            if is_spare {
                state.totals.lock().connections_unused += 1;
            } else {
                state.totals.count_limit("handshake_seconds");
            }
            tracing::debug!(parent: span, "no session was opened in time");
        }
    }
    None
}

/// Checks the hello and its token, and serves the peer for as long as the token holds.
async fn run_session(
    peer: &Peer,
    reader: &mut MessageReader,
    writer: &mut MessageWriter,
    state: &Arc<DaemonState>,
) -> Ended {
    let hello = receive_hello(reader, state).await?;
    writer.version = hello.role().version();
    let role = check_hello(&hello, writer.version)?;

    let grant = state.access.check(&hello.token)?;
    grant.allows(role, Some(&hello.stage))?;
    if role == Role::Emit && grant.sender.as_ref().is_some_and(|name| *name != hello.name) {
        return Err(Denied::Scope("this sender's name".into()).into());
    }
    // Whoever is on the path could take the token, or the session itself. A daemon without tokens has none to lose.
    let only_views = if state.config().token_keys.is_some() { grant.only_views() } else { role == Role::View };
    if !peer.is_private && !only_views {
        return Err(Denied::Unencrypted.into());
    }

    let welcome = v1::Welcome {
        version: writer.version,
        tick_rate: state.config().rate.per_second(),
        forbidden_layers: grant.forbidden_layers(),
        ..v1::Welcome::default()
    };
    let serving = async {
        if role == Role::Emit {
            game::serve(&hello, welcome, reader, writer, state).await
        } else {
            viewer::serve(&hello.stage, welcome, peer, reader, writer, state).await
        }
    };
    tokio::select! {
        ended = serving => ended,
        denied = state.access.lapse(&hello.token) => Err(denied.into()),
    }
}

async fn receive_hello(reader: &mut MessageReader, state: &DaemonState) -> Result<v1::Hello, End> {
    let receiving = reader.next::<v1::ClientMessage>(limits::HELLO_BYTES_MAX);
    let Ok(received) = timeout(handshake_timeout(state), receiving).await else {
        state.totals.count_limit("handshake_seconds");
        return Err(End::protocol("no hello came in time"));
    };
    match received?.ok_or(End::Gone)?.kind {
        Some(client_message::Kind::Hello(hello)) => Ok(hello),
        _ => Err(End::protocol("the first message must be a hello")),
    }
}

/// Returns the role that the peer's token must have.
fn check_hello(hello: &v1::Hello, version: u32) -> Result<Role, End> {
    if hello.version != version {
        let message =
            format!("the client speaks protocol version {}, and the daemon speaks version {version}", hello.version);
        return Err(End::Goodbye(Reason::WrongVersion, message));
    }
    check_name("stage", &hello.stage).map_err(End::protocol)?;
    tracing::debug!(stage = ?hello.stage, role = hello.role().as_str_name(), "hello");
    match hello.role() {
        hello::Role::GameServer => Ok(Role::Emit),
        hello::Role::Viewer => Ok(Role::View),
        hello::Role::Unspecified => Err(End::protocol("the hello names no role that this daemon knows")),
    }
}

/// Counts and logs a goodbye.
fn note_goodbye(reason: Reason, message: &str, totals: &Totals) {
    match count_refusal(reason, totals) {
        Some(count) if count <= FIRST_REFUSALS_LOGGED || count.is_multiple_of(LATER_REFUSALS_PER_LOG) => {
            tracing::warn!(count, "closing the connection: {message}");
        }
        _ => tracing::debug!("closing the connection: {message}"),
    }
}

/// Counts a goodbye that turns a peer away, and returns how many of its kind there have been.
fn count_refusal(reason: Reason, totals: &Totals) -> Option<u64> {
    let mut status = totals.lock();
    let counter = match reason {
        Reason::ProtocolError => &mut status.protocol_errors,
        Reason::WrongVersion | Reason::Limit | Reason::NoRecording => &mut status.connections_refused,
        Reason::Denied => &mut status.denied,
        Reason::StageClosed | Reason::ShuttingDown | Reason::Unspecified | Reason::Disconnected => return None,
    };
    *counter += 1;
    Some(*counter)
}

async fn say_goodbye(connection: &Connection, mut writer: MessageWriter, reason: Reason, message: String) {
    let goodbye = v1::Goodbye { reason: reason.into(), message: message.clone(), version: writer.version };
    let telling = async {
        if writer.send(daemon_message::Kind::Goodbye(goodbye)).await.is_ok() {
            // A close discards whatever the peer has not read, so let the peer close first.
            connection.closed().await;
        }
    };
    _ = timeout(GOODBYE_TIMEOUT, telling).await;
    connection.close(reason as u32, &message);
}
