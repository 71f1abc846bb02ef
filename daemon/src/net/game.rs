//! A game server's session: event batches in, acknowledgements and feedback out.

use std::ops::Range;
use std::pin::pin;
use std::sync::Arc;

use emberline_proto::limits;
use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason};
use emberline_transport::MessageReader;
use emberline_transport::check_name;
use tokio::sync::{mpsc, oneshot};

use super::control::{End, Ended, MessageWriter};
use super::throttle::Throttle;
use crate::config::{DELAYED_SUFFIX, RECORDING_SUFFIX};
use crate::stage::{self, GameConnection, Membership};
use crate::state::DaemonState;

/// The most event batches whose acknowledgements the peer has not taken. Past it, the peer is not read.
const UNACKNOWLEDGED_MAX: usize = 256;
/// The most batches of feedback that wait to be written. Past it, the stage drops them.
const FEEDBACK_BATCHES_MAX: usize = 64;

/// The numbers that an event batch may start at. The top bit stays free, so that counting on cannot overflow.
const FIRST_SEQUENCES: Range<u64> = 1..1 << 63;

/// An acknowledgement that the stage has yet to give.
type PendingAcknowledgement = oneshot::Receiver<v1::Acknowledgement>;

/// Counts a game server in its stage's status for as long as this lives.
struct JoinedStage(Membership);

impl JoinedStage {
    fn new(stage: Membership) -> Self {
        stage.telemetry().status.game_servers += 1;
        Self(stage)
    }
}

impl Drop for JoinedStage {
    fn drop(&mut self) {
        self.0.telemetry().status.game_servers -= 1;
    }
}

/// Serves a game server whose token has been checked. `welcome` holds what the daemon tells any peer.
pub(super) async fn serve(
    hello: &v1::Hello,
    welcome: v1::Welcome,
    reader: &mut MessageReader,
    writer: &mut MessageWriter,
    state: &DaemonState,
) -> Ended {
    let joined = join_stage(hello, state)?;
    let stage = &joined.0;
    let (feedback_sender, feedback_receiver) = mpsc::channel(FEEDBACK_BATCHES_MAX);
    let connection = &Arc::new(GameConnection {
        sender: hello.name.as_str().into(),
        session: hello.session,
        linger_ticks: hello.linger_seconds.map(|seconds| u64::from(seconds) * u64::from(welcome.tick_rate)),
        forbidden_layers: welcome.forbidden_layers,
        feedback: hello.takes_feedback.then_some(feedback_sender),
    });

    let Some(resumed) = stage.resume(connection).await else { return Err(stage.ended().await.into()) };
    let welcome = v1::Welcome {
        version: welcome.version,
        tick_rate: welcome.tick_rate,
        forbidden_layers: welcome.forbidden_layers,
        epoch: stage.epoch,
        ..resumed
    };
    writer.send(daemon_message::Kind::Welcome(welcome)).await?;

    let (pending_sender, pending_receiver) = mpsc::channel(UNACKNOWLEDGED_MAX);
    // The reading ends first and drops its sender, so all that was taken is acknowledged before the goodbye.
    let reading = async move {
        let end = tokio::select! {
            Err(end) = submit_events(connection, reader, stage, state, &pending_sender) => end,
            ending = stage.ended() => ending.into(),
        };
        Ok(end)
    };
    let (end, ()) = tokio::try_join!(reading, send_replies(pending_receiver, feedback_receiver, writer))?;
    Err(end)
}

fn join_stage(hello: &v1::Hello, state: &DaemonState) -> Result<JoinedStage, End> {
    check_name("sender", &hello.name).map_err(End::protocol)?;
    for suffix in [DELAYED_SUFFIX, RECORDING_SUFFIX] {
        if hello.stage.ends_with(suffix) {
            return Err(End::protocol(format!("a name that ends in {suffix} is only for viewers")));
        }
    }
    if state.edge.is_some() {
        let message = "this daemon is an edge, which simulates nothing; send events to an origin";
        return Err(End::Goodbye(Reason::Denied, message.into()));
    }
    let Some(stage) = stage::create_or_join(&state.stages, &hello.stage) else {
        let message = format!("the daemon is at its limit of {} stages", state.limits().stages_max);
        return Err(End::limit(&state.totals, "stages_max", message));
    };
    Ok(JoinedStage::new(stage))
}

/// Reads event batches, and puts them into the stage's inbox.
async fn submit_events(
    connection: &Arc<GameConnection>,
    reader: &mut MessageReader,
    stage: &Membership,
    state: &DaemonState,
    pending: &mpsc::Sender<PendingAcknowledgement>,
) -> Ended {
    let mut throttle = Throttle::new("events_per_second", state.limits().events_per_second);
    loop {
        let slot = pending.reserve().await.map_err(|_| End::Gone)?;
        let event_batch = receive_event_batch(reader).await?;
        check_event_batch(&event_batch)?;
        // An empty one still costs the stage a command.
        throttle.take(event_batch.events.len().max(1), &state.totals).await;
        match stage.submit(connection, event_batch).await {
            Some(acknowledgement) => slot.send(acknowledgement),
            None => return Err(stage.ended().await.into()),
        }
    }
}

async fn receive_event_batch(reader: &mut MessageReader) -> Result<v1::EventBatch, End> {
    loop {
        let message: v1::ClientMessage = reader.next(limits::EVENT_BATCH_BYTES_MAX).await?.ok_or(End::Gone)?;
        match message.kind {
            Some(client_message::Kind::Events(event_batch)) => return Ok(event_batch),
            Some(_) => return Err(End::protocol("a game server may send only events")),
            // A kind of message from a newer client is passed over.
            None => {}
        }
    }
}

fn check_event_batch(event_batch: &v1::EventBatch) -> Result<(), End> {
    let count = event_batch.events.len().max(event_batch.inquiries.len());
    if count > limits::EVENT_BATCH_EVENTS_MAX {
        let message =
            format!("a batch has {count} events or inquiries; the limit is {}", limits::EVENT_BATCH_EVENTS_MAX);
        return Err(End::Goodbye(Reason::Limit, message));
    }
    if !FIRST_SEQUENCES.contains(&event_batch.first_sequence) {
        return Err(End::protocol("event numbers start at 1 and stay below 2^63"));
    }
    if event_batch.game_time.is_some_and(|seconds| !seconds.is_finite()) {
        return Err(End::protocol("a batch's game time is not finite"));
    }
    Ok(())
}

/// Sends each acknowledgement in order, and feedback as it comes, until the reading has ended and none is left.
async fn send_replies(
    mut pending: mpsc::Receiver<PendingAcknowledgement>,
    mut feedback: mpsc::Receiver<v1::FeedbackBatch>,
    writer: &mut MessageWriter,
) -> Result<(), End> {
    loop {
        let mut next_acknowledgement = pin!(async { Some(pending.recv().await?.await) });
        let outcome = loop {
            tokio::select! {
                outcome = &mut next_acknowledgement => break outcome,
                Some(batch) = feedback.recv() => writer.send(daemon_message::Kind::Feedback(batch)).await?,
            }
        };
        // A tick's feedback goes before its acknowledgements, so that whoever has flushed has its answers too.
        for _ in 0..feedback.len() {
            let Ok(batch) = feedback.try_recv() else { break };
            writer.send(daemon_message::Kind::Feedback(batch)).await?;
        }
        match outcome {
            Some(Ok(acknowledgement)) => writer.send(daemon_message::Kind::Acknowledgement(acknowledgement)).await?,
            // None comes if the stage has ended, or a later connection has taken the session.
            Some(Err(_)) => {}
            None => return Ok(()),
        }
    }
}
