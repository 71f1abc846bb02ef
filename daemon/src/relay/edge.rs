//! Follows the stages that an edge's viewers want. A tick is served as it arrives, so an edge has no clock of its own.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::v1::{self, goodbye::Reason, relayed_tick::Kind};
use emberline_proto::{STREAM_VERSION, TickRate};
use emberline_recording::Entry;
use futures_util::StreamExt;
use prost::Message;
use tokio::time::Instant;

use super::chunks::Joiner;
use super::{KEYFRAME_PERIOD, Relay, RelayStatus, microseconds_now};
use crate::lock;
use crate::stage::Relayed;
use crate::stages::Stages;

/// One tick, or a keyframe of a whole stage.
const MESSAGE_BYTES_MAX: usize = 256 << 20;
const RENEWAL_PERIOD: Duration = Duration::from_secs(1);
/// A stage is followed for this long after its last viewer has left.
const LINGER: Duration = Duration::from_secs(5);
/// An origin sends every tick, so one that is silent for this long has gone, and another may take its place.
const SILENCE: Duration = Duration::from_millis(750);

/// A stage is followed while one of these lives.
pub(crate) struct Interest {
    _share: Arc<()>,
}

/// `None` if that would pass the limit of stages.
pub(crate) fn want(relay: &Arc<Relay>, stages: &Arc<Stages>, name: &str) -> Option<Interest> {
    let mut followed = lock(&relay.followed);
    if let Some(_share) = followed.get(name).and_then(std::sync::Weak::upgrade) {
        return Some(Interest { _share });
    }
    let share = (followed.len() < stages.config.limits.stages_max).then(|| Arc::new(()))?;
    followed.insert(name.into(), Arc::downgrade(&share));
    let follower = Follower {
        relay: relay.clone(),
        stages: stages.clone(),
        name: name.into(),
        share: share.clone(),
        stream: None,
        stage: None,
        status: RelayStatus::default(),
    };
    stages.tasks.spawn(follower.run());
    Some(Interest { _share: share })
}

/// One epoch's chunks.
struct Stream {
    epoch: u64,
    joiner: Joiner,
    heard: Instant,
}

struct Follower {
    relay: Arc<Relay>,
    stages: Arc<Stages>,
    name: String,
    share: Arc<()>,
    stream: Option<Stream>,
    /// From its first keyframe on.
    stage: Option<Relayed>,
    status: RelayStatus,
}

impl Follower {
    async fn run(mut self) {
        let stopping = self.stages.stopping.clone();
        stopping.run_until_cancelled(self.follow()).await;
    }

    async fn follow(&mut self) {
        let subscribed = self.relay.client.wait().await.subscribe(self.relay.subject("stream", &self.name)).await;
        let Ok(mut chunks) = subscribed else { return };
        let (mut chores, mut wanted, mut asked) =
            (tokio::time::interval(KEYFRAME_PERIOD), Instant::now(), None::<Instant>);
        chores.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(message) = chunks.next() => self.take(message.payload).await,
                now = chores.tick() => {
                    wanted = if Arc::strong_count(&self.share) > 1 { now } else { wanted };
                    if now - wanted > LINGER && self.retire() {
                        return;
                    }
                    let silence = self.stream.as_ref().map_or(Duration::ZERO, |stream| stream.heard.elapsed());
                    if silence > SILENCE {
                        self.lose_track();
                        self.status.lag_seconds = silence.as_secs_f64();
                    }
                    self.stage.iter_mut().for_each(|stage| stage.rest(self.status));
                    if !self.status.flowing || asked.is_none_or(|asked| now - asked >= RENEWAL_PERIOD) {
                        asked = Some(now);
                        self.relay.request(&self.name, v1::RelayRequest { keyframe: !self.status.flowing, ..Default::default() }, None).await;
                    }
                }
            }
        }
    }

    /// Viewers take their interest under the same lock, and the name is free before another follower can start.
    fn retire(&mut self) -> bool {
        let mut followed = lock(&self.relay.followed);
        let is_unwanted = Arc::strong_count(&self.share) == 1;
        if is_unwanted {
            self.stage = None;
            followed.remove(&self.name);
        }
        is_unwanted
    }

    fn lose_track(&mut self) {
        if std::mem::take(&mut self.status.flowing) {
            self.status.gaps += 1;
            if self.status.gaps == 1 {
                tracing::warn!(stage = ?self.name, "the relayed stream has a gap; viewers wait for a keyframe");
            }
        }
    }

    fn end(&mut self, reason: Reason, message: &'static str) {
        self.stage.take().into_iter().for_each(|stage| stage.end(reason, message));
        (self.stream, self.status) = Default::default();
    }

    async fn take(&mut self, payload: bytes::Bytes) {
        self.status.bytes += payload.len() as u64;
        let Some(chunk) = v1::RelayChunk::decode(payload).ok().filter(|chunk| chunk.version == STREAM_VERSION) else {
            return self.stages.totals.count_limit("relay_version");
        };
        match &self.stream {
            Some(stream) if stream.epoch == chunk.epoch => {}
            Some(stream) if stream.heard.elapsed() < SILENCE => {
                self.status.conflicts += 1;
                if self.status.conflicts == 1 {
                    tracing::warn!(stage = ?self.name, "another origin has a stage of this name; the first one is served");
                }
                return;
            }
            Some(_) => self.end(Reason::ShuttingDown, "the stage's origin has restarted"),
            None => {}
        }
        let fresh = || Stream { epoch: chunk.epoch, joiner: Joiner::new(MESSAGE_BYTES_MAX), heard: Instant::now() };
        let stream = self.stream.get_or_insert_with(fresh);
        stream.heard = Instant::now();
        let (epoch, joined) = (chunk.epoch, stream.joiner.join(chunk));
        if joined.after_gap {
            self.lose_track();
        }
        match joined.message.map(v1::RelayedTick::decode) {
            None => {}
            Some(Err(_)) => self.lose_track(),
            Some(Ok(v1::RelayedTick { ending: Some(ending), .. })) => match ending.reason() {
                Reason::StageClosed => self.end(Reason::StageClosed, "the stage has closed on its origin"),
                _ => self.end(Reason::ShuttingDown, "the stage's origin is stopping"),
            },
            Some(Ok(tick)) => self.serve(epoch, tick).await,
        }
    }

    async fn serve(&mut self, epoch: u64, tick: v1::RelayedTick) {
        let fresh = match (tick.kind(), self.status.flowing) {
            (Kind::Unspecified, false) | (Kind::Keyframe, true) => return,
            (kind, _) => kind != Kind::Unspecified,
        };
        let Some((rate, change)) = TickRate::new(tick.tick_rate).zip(tick.change) else { return self.lose_track() };
        let lag_seconds = microseconds_now().saturating_sub(tick.sent_microseconds) as f64 / 1e6;
        self.status = RelayStatus {
            flowing: true,
            lag_seconds,
            keyframes: self.status.keyframes + u64::from(fresh),
            ..self.status
        };
        let mut stage = self.stage.take().unwrap_or_else(|| Relayed::open(&self.stages, &self.name, epoch, rate));
        let (entry, status) = (Entry { change, fresh, ..Entry::default() }, self.status);
        let served = tokio::task::spawn_blocking(move || (stage.serve(&entry, status).is_ok(), stage)).await;
        // A stage that panics is dropped, which ends it.
        if !served.is_ok_and(|(is_sound, stage)| self.stage.replace(stage).is_none() && is_sound) {
            self.lose_track();
        }
    }
}
