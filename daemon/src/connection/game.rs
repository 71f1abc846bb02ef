//! A game server's session: batches in, acknowledgements out.

use std::sync::Arc;

use emberline_proto::limits;
use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason};
use emberline_transport::check_name;
use tokio::sync::{mpsc, oneshot};

use super::throttle::Throttle;
use super::{End, Ended, MessageReader, Replies, receive};
use crate::stage::{Guest, Visit};
use crate::stages::Stages;
use crate::{DELAYED_SUFFIX, RECORDING_SUFFIX, lock};

/// Batches whose acknowledgements the peer has not taken. Past it, the peer is not read.
const UNACKNOWLEDGED_MAX: usize = 256;

/// Counts a game server for as long as it lives.
struct Counted(Guest);

impl Counted {
    fn new(stage: Guest) -> Self {
        lock(&stage.board).status.game_servers += 1;
        Self(stage)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        lock(&self.0.board).status.game_servers -= 1;
    }
}

pub(super) async fn serve(
    hello: &v1::Hello,
    welcome: v1::Welcome,
    reader: &mut MessageReader,
    replies: &mut Replies,
    stages: &Arc<Stages>,
) -> Ended {
    check_name("sender", &hello.name).map_err(End::protocol)?;
    if let Some(suffix) = [DELAYED_SUFFIX, RECORDING_SUFFIX].into_iter().find(|suffix| hello.stage.ends_with(suffix)) {
        return Err(End::protocol(format!("a name that ends in {suffix} is only for viewers")));
    }
    if stages.relay_as(crate::RelayRole::Edge).is_some() {
        return Err(End::Goodbye(
            Reason::Denied,
            "this daemon is an edge, which simulates nothing; send events to an origin".into(),
        ));
    }
    let full = || format!("the daemon is at its limit of {} stages", stages.config.limits.stages_max);
    let Counted(stage) =
        &Counted::new(stages.create_or_join(&hello.stage).ok_or_else(|| End::limit(stages, "stages_max", full()))?);
    let v1::Welcome { version, tick_rate, forbidden_layers, .. } = welcome;
    let linger_ticks = hello.linger_seconds.map(|seconds| u64::from(seconds) * u64::from(tick_rate));
    let visit =
        &Arc::new(Visit { sender: hello.name.as_str().into(), session: hello.session, linger_ticks, forbidden_layers });
    let Some(resumed) = stage.resume(visit).await else { return Err(stage.ended().await.into()) };
    replies
        .send(daemon_message::Kind::Welcome(v1::Welcome {
            version,
            tick_rate,
            forbidden_layers,
            epoch: stage.epoch,
            ..resumed
        }))
        .await?;

    let (waiting, mut queue) = mpsc::channel(UNACKNOWLEDGED_MAX);
    // The reading ends first and drops its sender, so every batch that was taken is acknowledged before the goodbye.
    let reading = async move {
        tokio::select! {
            Err(end) = take_batches(visit, reader, stage, stages, &waiting) => end,
            ending = stage.ended() => ending.into(),
        }
    };
    let writing = async {
        while let Some(acknowledgement) = queue.recv().await {
            if let Ok(acknowledgement) = acknowledgement.await {
                replies.send(daemon_message::Kind::Acknowledgement(acknowledgement)).await?;
            }
        }
        Ok::<_, End>(())
    };
    let (end, ()) = tokio::try_join!(async { Ok(reading.await) }, writing)?;
    Err(end)
}

async fn take_batches(
    visit: &Arc<Visit>,
    reader: &mut MessageReader,
    stage: &Guest,
    stages: &Stages,
    waiting: &mpsc::Sender<oneshot::Receiver<v1::Acknowledgement>>,
) -> Ended {
    let mut throttle = Throttle::new("events_per_second", stages.config.limits.events_per_second);
    loop {
        let place = waiting.reserve().await.map_err(|_| End::Gone)?;
        let client_message::Kind::Events(batch) = receive(reader, limits::EVENT_BATCH_BYTES_MAX).await? else {
            return Err(End::protocol("a game server may send only events"));
        };
        check(&batch)?;
        throttle.take(batch.events.len().max(1), &stages.totals).await;
        match stage.submit(visit, batch).await {
            Some(acknowledgement) => place.send(acknowledgement),
            None => return Err(stage.ended().await.into()),
        }
    }
}

fn check(batch: &v1::EventBatch) -> Result<(), End> {
    let (events, limit) = (batch.events.len().max(batch.inquiries.len()), limits::BATCH_EVENTS_MAX);
    if events > limit {
        Err(End::Goodbye(Reason::Limit, format!("a batch has {events} events or inquiries; the limit is {limit}")))
    } else if !(1..1 << 63).contains(&batch.first_sequence) {
        Err(End::protocol("event numbers start at 1 and stay below 2^63"))
    } else if batch.game_time.is_some_and(|seconds| !seconds.is_finite()) {
        Err(End::protocol("a batch's game time is not finite"))
    } else {
        Ok(())
    }
}
