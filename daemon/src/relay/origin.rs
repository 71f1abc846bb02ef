//! Publishes a stage while an edge wants it. What that costs does not depend on how many edges or viewers there are.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use async_nats::Subject;
use emberline_codec::Snapshot;
use emberline_proto::v1::{self, relayed_tick::Kind};
use emberline_proto::{AssetHash, Tick};
use emberline_recording::{Queue, State, Tap};
use futures_util::StreamExt;
use prost::Message;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use super::chunks::Splitter;
use super::{KEYFRAME_PERIOD, Relay, RelayRole, RelayStatus, microseconds_now};
use crate::lock;
use crate::stage::{Guest, StageHandle};
use crate::stages::Stages;

/// A stage is published for this long after an edge last asked.
const LEASE: Duration = Duration::from_secs(5);
/// How long a stage that has ended waits for NATS to take its last words.
const FAREWELL: Duration = Duration::from_secs(1);
/// Assets that one stage sends at once. A request past it is dropped, and its edge asks again.
const ASSETS_SENDING_MAX: usize = 16;

#[derive(Default)]
struct Signals {
    wanted: AtomicBool,
    queued: Notify,
}

/// The stage's side. It never waits: when its queue is full, ticks are dropped and edges start afresh.
pub(crate) struct Outlet {
    tap: Tap,
    signals: Arc<Signals>,
}

impl Outlet {
    /// `None` unless the daemon is an origin.
    pub(crate) fn open(stages: &Arc<Stages>, stage: &Arc<StageHandle>) -> Option<Self> {
        let relay = stages.relay_as(RelayRole::Origin)?.clone();
        let outlet = Self { tap: Tap::new(stage.rate, stages.config.limits.relay_bytes_max), signals: Arc::default() };
        let publisher = Publisher {
            subject: relay.subject("stream", &stage.name),
            splitter: Splitter { epoch: stage.epoch, sequence: 0 },
            relay,
            stages: stages.clone(),
            stage: stage.clone(),
            queue: outlet.tap.queue().clone(),
            signals: outlet.signals.clone(),
            state: State::default(),
            keyframe_asked: false,
            keyframe_sent: None,
            status: RelayStatus::default(),
        };
        stages.tasks.spawn(publisher.run());
        Some(outlet)
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.signals.wanted.load(Relaxed)
    }

    /// It must be given every tick, or told that one was skipped.
    pub(crate) fn publish(&mut self, snapshot: &Snapshot<'_>) {
        if !self.is_wanted() {
            return self.skip();
        }
        self.tap.record(snapshot, Vec::new(), Vec::new());
        self.signals.queued.notify_one();
    }

    pub(crate) fn skip(&mut self) {
        self.tap.skip();
    }
}

struct Publisher {
    relay: Arc<Relay>,
    stages: Arc<Stages>,
    stage: Arc<StageHandle>,
    subject: Subject,
    splitter: Splitter,
    queue: Arc<Queue>,
    signals: Arc<Signals>,
    /// Keyframes come from this copy, so that none costs the stage's tick anything.
    state: State,
    keyframe_asked: bool,
    keyframe_sent: Option<Instant>,
    status: RelayStatus,
}

impl Publisher {
    async fn run(mut self) {
        let stage = self.stage.clone();
        let ending = tokio::select! {
            ending = stage.ended() => ending,
            () = self.serve() => stage.ended().await,
        };
        let ending = Some(v1::Goodbye {
            reason: ending.0.into(),
            message: ending.1.into(),
            version: emberline_proto::STREAM_VERSION,
        });
        _ = timeout(FAREWELL, async {
            self.publish_queued().await;
            self.publish(v1::RelayedTick { ending, ..v1::RelayedTick::default() }).await;
            self.relay.client.get().filter(|_| self.relay.link().connected)?.flush().await.ok()
        })
        .await;
    }

    async fn serve(&mut self) {
        let (client, signals) = (self.relay.client.wait().await.clone(), self.signals.clone());
        let Ok(mut requests) = client.subscribe(self.relay.subject("want", &self.stage.name)).await else { return };
        // While an edge wants it, the stage is not idle.
        let (mut lease, mut sending) = (None::<(Instant, Guest)>, JoinSet::new());
        loop {
            (self.status.flowing, lock(&self.stage.board).status.relay) = (lease.is_some(), Some(self.status));
            tokio::select! {
                () = signals.queued.notified() => self.publish_queued().await,
                Some(_) = sending.join_next() => {}
                Some(message) = requests.next() => {
                    let request = v1::RelayRequest::decode(message.payload).unwrap_or_default();
                    self.keyframe_asked |= request.keyframe;
                    lease = Some((Instant::now(), Guest::new(&self.stage)));
                    let asset = AssetHash::from_bytes(&request.asset).zip(message.reply);
                    if let Some((hash, reply)) = asset.filter(|_| sending.len() < ASSETS_SENDING_MAX) {
                        sending.spawn(send_asset(self.relay.clone(), reply, self.stages.assets()(hash).unwrap_or_default()));
                    }
                }
            }
            lease.take_if(|(renewed, _)| renewed.elapsed() > LEASE);
            signals.wanted.store(lease.is_some(), Relaxed);
        }
    }

    async fn publish_queued(&mut self) {
        while let Some(entry) = self.queue.take(Tick(u64::MAX)) {
            self.keyframe_asked &= !entry.fresh;
            let is_due = self.keyframe_asked && self.keyframe_sent.is_none_or(|sent| sent.elapsed() >= KEYFRAME_PERIOD);
            let mut state = std::mem::take(&mut self.state);
            let applying = tokio::task::spawn_blocking(move || {
                let keyframe = state.apply(&entry).is_ok_and(|()| is_due).then(|| state.keyframe());
                (state, entry, keyframe)
            });
            let Ok((state, entry, keyframe)) = applying.await else { continue };
            self.state = state;
            let tick =
                |kind: Kind, change| v1::RelayedTick { kind: kind.into(), change: Some(change), ..Default::default() };
            self.status.keyframes += u64::from(entry.fresh || keyframe.is_some());
            self.publish(tick(if entry.fresh { Kind::Restart } else { Kind::Unspecified }, entry.change)).await;
            if let Some(keyframe) = keyframe {
                (self.keyframe_asked, self.keyframe_sent) = (false, Some(Instant::now()));
                self.publish(tick(Kind::Keyframe, keyframe)).await;
            }
        }
    }

    /// What is not sent still takes its numbers, so edges see the gap.
    async fn publish(&mut self, tick: v1::RelayedTick) {
        let tick =
            v1::RelayedTick { tick_rate: self.stage.rate.per_second(), sent_microseconds: microseconds_now(), ..tick };
        let Some(client) = self.relay.client.get() else { return };
        let chunks = self.splitter.split(tick.encode_to_vec().into(), client.max_payload());
        if !self.relay.link().connected {
            return;
        }
        for chunk in chunks {
            let bytes = chunk.len() as u64;
            if self.relay.note_outcome(client.publish(self.subject.clone(), chunk).await) {
                self.status.bytes += bytes;
            }
        }
    }
}

async fn send_asset(relay: Arc<Relay>, reply: Subject, content: bytes::Bytes) {
    let client = relay.client.wait().await;
    for chunk in (Splitter { epoch: 0, sequence: 0 }).split(content, client.max_payload()) {
        // The edge asks again for one that it does not get whole.
        relay.note_outcome(client.publish(reply.clone(), chunk).await);
    }
}
