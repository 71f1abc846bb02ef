//! Publishes a stage while an edge wants it. What that costs does not depend on how many edges or viewers there are.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_nats::Subject;
use bytes::Bytes;
use emberline_proto::v1::{self, relayed_tick::Kind};
use emberline_proto::{AssetHash, STREAM_VERSION, Tick};
use emberline_recording::{Entry, State};
use futures_util::StreamExt;
use prost::Message;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};
use tokio_util::task::TaskTracker;

use super::chunks::Splitter;
use super::client::{KEYFRAME_PERIOD, RelayClient, microseconds_now};
use crate::stage::{Ending, Membership, RelayFeed, StagePublisher};
use crate::telemetry::RelayStatus;

/// A stage is published for this long after an edge last asked for it.
const LEASE_DURATION: Duration = Duration::from_secs(5);
/// How long a stage that has ended waits for NATS to take its last ticks and its goodbye.
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);
/// The most assets that one stage sends at once. A request past it is dropped, and its edge asks again.
const ASSET_SENDS_MAX: usize = 16;

/// A daemon's part as an origin: it gives each stage a publisher.
#[derive(Debug)]
pub(crate) struct Origin(pub(crate) Arc<RelayClient>);

impl StagePublisher for Origin {
    fn start(&self, feed: RelayFeed, tasks: &TaskTracker) {
        let publisher = Publisher {
            relay: self.0.clone(),
            subject: self.0.stream_subject(&feed.stage.name),
            splitter: Splitter::new(feed.stage.epoch),
            feed,
            replica: State::default(),
            is_keyframe_wanted: false,
            last_keyframe: None,
            status: RelayStatus::default(),
        };
        tasks.spawn(publisher.run());
    }
}

/// The edges' claim on a stage.
struct Lease {
    renewed: Instant,
    /// While an edge wants the stage, the stage is not idle.
    _membership: Membership,
}

/// The task that publishes one stage.
struct Publisher {
    relay: Arc<RelayClient>,
    feed: RelayFeed,
    subject: Subject,
    splitter: Splitter,
    /// Keyframes come from this copy of the stage, so that none costs the stage's tick anything.
    replica: State,
    is_keyframe_wanted: bool,
    last_keyframe: Option<Instant>,
    status: RelayStatus,
}

impl Publisher {
    async fn run(mut self) {
        let stage = self.feed.stage.clone();
        let ending = tokio::select! {
            ending = stage.ended() => ending,
            () = self.serve_edges() => stage.ended().await,
        };
        _ = timeout(GOODBYE_TIMEOUT, self.say_goodbye(ending)).await;
    }

    async fn say_goodbye(&mut self, ending: Ending) {
        self.publish_queued().await;
        let goodbye =
            v1::Goodbye { reason: ending.reason.into(), message: ending.message.into(), version: STREAM_VERSION };
        self.publish(v1::RelayedTick { ending: Some(goodbye), ..v1::RelayedTick::default() }).await;
        if let Some(client) = self.relay.nats.get()
            && self.relay.is_connected()
        {
            _ = client.flush().await;
        }
    }

    /// Publishes ticks and answers requests. It returns only if it cannot subscribe.
    async fn serve_edges(&mut self) {
        let client = self.relay.nats.wait().await;
        let Ok(mut requests) = client.subscribe(self.relay.want_subject(&self.feed.stage.name)).await else { return };
        let signals = self.feed.signals.clone();
        let mut lease = None::<Lease>;
        let mut asset_sends = JoinSet::new();
        loop {
            self.feed.stage.telemetry().status.relay = Some(self.status);
            self.status.flowing = lease.is_some();
            tokio::select! {
                () = signals.queued.notified() => self.publish_queued().await,
                Some(_) = asset_sends.join_next() => {}
                Some(message) = requests.next() => {
                    lease = Some(Lease { renewed: Instant::now(), _membership: Membership::new(&self.feed.stage) });
                    self.take_request(message, &mut asset_sends);
                }
            }
            lease = lease.filter(|lease| lease.renewed.elapsed() <= LEASE_DURATION);
            signals.is_wanted.store(lease.is_some(), Relaxed);
        }
    }

    fn take_request(&mut self, message: async_nats::Message, asset_sends: &mut JoinSet<()>) {
        let request = v1::RelayRequest::decode(message.payload).unwrap_or_default();
        self.is_keyframe_wanted |= request.keyframe;
        if let Some(hash) = AssetHash::from_bytes(&request.asset)
            && let Some(reply_subject) = message.reply
            && asset_sends.len() < ASSET_SENDS_MAX
        {
            // An unknown asset goes empty, so that its edge stops asking.
            let content = (self.feed.assets)(hash).unwrap_or_default();
            asset_sends.spawn(send_asset(self.relay.clone(), reply_subject, content));
        }
    }

    async fn publish_queued(&mut self) {
        while let Some(entry) = self.feed.queue.take(Tick(u64::MAX)) {
            self.publish_entry(entry).await;
        }
    }

    /// Publishes one tick, and after it a keyframe if one is wanted and due.
    async fn publish_entry(&mut self, entry: Entry) {
        // A fresh entry holds the whole stage, so it is as good as a keyframe.
        if entry.fresh {
            self.is_keyframe_wanted = false;
        }
        let is_keyframe_due =
            self.is_keyframe_wanted && self.last_keyframe.is_none_or(|sent| sent.elapsed() >= KEYFRAME_PERIOD);

        let mut replica = std::mem::take(&mut self.replica);
        let applying = tokio::task::spawn_blocking(move || {
            let is_applied = replica.apply(&entry).is_ok();
            let keyframe = (is_applied && is_keyframe_due).then(|| replica.keyframe());
            (replica, entry, keyframe)
        });
        let Ok((replica, entry, keyframe)) = applying.await else { return };
        self.replica = replica;

        let tick =
            |kind: Kind, change| v1::RelayedTick { kind: kind.into(), change: Some(change), ..Default::default() };
        self.status.keyframes += u64::from(entry.fresh || keyframe.is_some());
        let kind = if entry.fresh { Kind::Restart } else { Kind::Unspecified };
        self.publish(tick(kind, entry.change)).await;
        if let Some(keyframe) = keyframe {
            self.is_keyframe_wanted = false;
            self.last_keyframe = Some(Instant::now());
            self.publish(tick(Kind::Keyframe, keyframe)).await;
        }
    }

    async fn publish(&mut self, mut tick: v1::RelayedTick) {
        tick.tick_rate = self.feed.stage.rate.per_second();
        tick.sent_microseconds = microseconds_now();
        let Some(client) = self.relay.nats.get() else { return };
        // What is not sent still takes its numbers, so that edges see the gap.
        let chunks = self.splitter.split(tick.encode_to_vec().into(), client.max_payload());
        if !self.relay.is_connected() {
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

async fn send_asset(relay: Arc<RelayClient>, reply_subject: Subject, content: Bytes) {
    let client = relay.nats.wait().await;
    // An asset has a subject of its own, so it needs no epoch.
    for chunk in Splitter::new(0).split(content, client.max_payload()) {
        // The edge asks again for an asset that it does not get whole.
        relay.note_outcome(client.publish(reply_subject.clone(), chunk).await);
    }
}
