//! The task that follows one stage on an edge. A tick is served as it arrives, so an edge has no clock of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use bytes::Bytes;
use emberline_proto::v1::{self, goodbye::Reason, relayed_tick::Kind};
use emberline_proto::{STREAM_VERSION, TickRate};
use emberline_recording::Entry;
use futures_util::StreamExt;
use prost::Message;
use tokio::time::{Instant, MissedTickBehavior};

use super::chunks::Joiner;
use super::client::{KEYFRAME_PERIOD, RelayClient, microseconds_now};
use crate::mutex::lock;
use crate::stage::{Ending, RelayedStage, StageContext};
use crate::telemetry::{RelayStatus, Totals};

/// The size of the largest message that is taken: one tick, or a keyframe of a whole stage.
const MESSAGE_BYTES_MAX: usize = 256 << 20;
/// How often the origin is told that the stage is still wanted.
const RENEWAL_PERIOD: Duration = Duration::from_secs(1);
/// A stage is followed for this long after its last viewer has left.
const LINGER: Duration = Duration::from_secs(5);
/// An origin sends every tick, so one that is silent for this long has gone, and another may take over.
const SILENCE_MAX: Duration = Duration::from_millis(750);

/// The stages that an edge follows, by name.
pub(super) type FollowedStages = Mutex<HashMap<String, Weak<()>>>;

/// A stage is followed while a viewer holds one of these. They are counted as references to one allocation.
pub(crate) struct Interest(Arc<()>);

impl Interest {
    pub(super) fn downgrade(&self) -> Weak<()> {
        Arc::downgrade(&self.0)
    }

    pub(super) fn upgrade(listed: &Weak<()>) -> Option<Self> {
        listed.upgrade().map(Self)
    }
}

/// The chunks of one run of a stage, on one origin.
struct Stream {
    epoch: u64,
    joiner: Joiner,
    last_heard: Instant,
}

/// Follows one stage.
pub(super) struct Follower {
    name: String,
    relay: Arc<RelayClient>,
    context: Arc<StageContext>,
    totals: Arc<Totals>,
    followed: Arc<FollowedStages>,
    /// The follower's own reference. Any other is a viewer's.
    interest: Interest,
    stream: Option<Stream>,
    /// The stage that viewers join, which opens with the first keyframe.
    stage: Option<RelayedStage>,
    status: RelayStatus,
    last_request: Option<Instant>,
}

impl Follower {
    pub(super) fn new(
        name: &str,
        relay: Arc<RelayClient>,
        context: Arc<StageContext>,
        totals: Arc<Totals>,
        followed: Arc<FollowedStages>,
    ) -> Self {
        Self {
            name: name.into(),
            relay,
            context,
            totals,
            followed,
            interest: Interest(Arc::new(())),
            stream: None,
            stage: None,
            status: RelayStatus::default(),
            last_request: None,
        }
    }

    /// A new interest in the stage, for a viewer to hold.
    pub(super) fn interest(&self) -> Interest {
        Interest(self.interest.0.clone())
    }

    fn is_wanted(&self) -> bool {
        Arc::strong_count(&self.interest.0) > 1
    }

    /// Runs until no viewer has wanted the stage for a while, or the daemon stops.
    pub(super) async fn run(mut self) {
        let stopping = self.context.stopping.clone();
        stopping.run_until_cancelled(self.follow()).await;
    }

    async fn follow(&mut self) {
        let client = self.relay.nats.wait().await;
        let Ok(mut messages) = client.subscribe(self.relay.stream_subject(&self.name)).await else { return };
        let mut timer = tokio::time::interval(KEYFRAME_PERIOD);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut last_wanted = Instant::now();
        loop {
            tokio::select! {
                Some(message) = messages.next() => self.take_chunk(message.payload).await,
                now = timer.tick() => {
                    if self.is_wanted() {
                        last_wanted = now;
                    }
                    if now - last_wanted > LINGER && self.retire() {
                        return;
                    }
                    self.check_silence();
                    if let Some(stage) = &mut self.stage {
                        stage.poll(self.status);
                    }
                    self.ask_origin(now).await;
                }
            }
        }
    }

    /// Ends the stage and frees its name, unless a viewer has just come. Returns whether it did.
    ///
    /// Viewers take their interest under the same lock, and the name is free before another follower can start.
    fn retire(&mut self) -> bool {
        let mut followed = lock(&self.followed);
        if self.is_wanted() {
            return false;
        }
        self.stage = None;
        followed.remove(&self.name);
        true
    }

    fn check_silence(&mut self) {
        let Some(stream) = &self.stream else { return };
        let silence = stream.last_heard.elapsed();
        if silence > SILENCE_MAX {
            self.lose_track();
            self.status.lag_seconds = silence.as_secs_f64();
        }
    }

    /// Asks for a keyframe while the stage is not up to date, and otherwise renews the edge's lease when that is due.
    async fn ask_origin(&mut self, now: Instant) {
        let needs_keyframe = !self.status.flowing;
        if needs_keyframe || self.last_request.is_none_or(|last| now - last >= RENEWAL_PERIOD) {
            self.last_request = Some(now);
            let request = v1::RelayRequest { keyframe: needs_keyframe, ..Default::default() };
            self.relay.request(&self.name, request, None).await;
        }
    }

    /// Serves nothing more until a keyframe comes.
    fn lose_track(&mut self) {
        if !self.status.flowing {
            return;
        }
        self.status.flowing = false;
        self.status.gaps += 1;
        if self.status.gaps == 1 {
            tracing::warn!(stage = ?self.name, "the relayed stream has a gap; viewers wait for a keyframe");
        }
    }

    /// Ends this run of the stage. The follower goes on, and takes the next run that any origin has.
    fn end_stage(&mut self, ending: Ending) {
        if let Some(stage) = self.stage.take() {
            stage.end(ending);
        }
        self.stream = None;
        self.status = RelayStatus::default();
    }

    async fn take_chunk(&mut self, payload: Bytes) {
        self.status.bytes += payload.len() as u64;
        let Some(chunk) = v1::RelayChunk::decode(payload).ok().filter(|chunk| chunk.version == STREAM_VERSION) else {
            self.totals.count_limit("relay_version");
            return;
        };
        let epoch = chunk.epoch;
        let Some(stream) = self.stream_of(epoch) else { return };
        stream.last_heard = Instant::now();
        let joined = stream.joiner.join(chunk);
        if joined.is_after_gap {
            self.lose_track();
        }
        let Some(message) = joined.message else { return };
        match v1::RelayedTick::decode(message) {
            Ok(v1::RelayedTick { ending: Some(goodbye), .. }) => self.end_stage(ending_of(&goodbye)),
            Ok(tick) => self.serve(epoch, tick).await,
            Err(_) => self.lose_track(),
        }
    }

    /// The stream that a chunk of this epoch belongs to. Returns `None` while another epoch's origin is still heard.
    fn stream_of(&mut self, epoch: u64) -> Option<&mut Stream> {
        if let Some(stream) = &self.stream
            && stream.epoch != epoch
        {
            if stream.last_heard.elapsed() < SILENCE_MAX {
                self.count_conflict();
                return None;
            }
            self.end_stage(Ending::shutting_down("the stage's origin has restarted"));
        }
        let new_stream = || Stream { epoch, joiner: Joiner::new(MESSAGE_BYTES_MAX), last_heard: Instant::now() };
        Some(self.stream.get_or_insert_with(new_stream))
    }

    fn count_conflict(&mut self) {
        self.status.conflicts += 1;
        if self.status.conflicts == 1 {
            tracing::warn!(stage = ?self.name, "another origin has a stage of this name; the first one is served");
        }
    }

    async fn serve(&mut self, epoch: u64, tick: v1::RelayedTick) {
        let is_usable = match tick.kind() {
            // An ordinary tick needs all of those before it.
            Kind::Unspecified => self.status.flowing,
            // A keyframe repeats a tick for the edges that have lost track.
            Kind::Keyframe => !self.status.flowing,
            Kind::Restart => true,
        };
        if !is_usable {
            return;
        }
        let is_whole_stage = tick.kind() != Kind::Unspecified;
        let Some((rate, change)) = TickRate::new(tick.tick_rate).zip(tick.change) else {
            self.lose_track();
            return;
        };
        self.status.flowing = true;
        self.status.lag_seconds = microseconds_now().saturating_sub(tick.sent_microseconds) as f64 / 1e6;
        self.status.keyframes += u64::from(is_whole_stage);

        let mut stage = self.stage.take().unwrap_or_else(|| RelayedStage::open(&self.context, &self.name, epoch, rate));
        let entry = Entry { change, fresh: is_whole_stage, ..Entry::default() };
        let status = self.status;
        let serving = tokio::task::spawn_blocking(move || (stage.serve(&entry, status), stage));
        let Ok((outcome, stage)) = serving.await else {
            // A stage that panics is dropped, which ends it.
            self.lose_track();
            return;
        };
        self.stage = Some(stage);
        if outcome.is_err() {
            self.lose_track();
        }
    }
}

/// What an edge's viewers are told when the origin says goodbye.
fn ending_of(goodbye: &v1::Goodbye) -> Ending {
    match goodbye.reason() {
        Reason::StageClosed => Ending::closed("the stage has closed on its origin"),
        _ => Ending::shutting_down("the stage's origin is stopping"),
    }
}
