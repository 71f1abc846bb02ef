//! Where a viewer is in time: at a stage's present, in its recent past, or in a recording.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_proto::{Tick, TickRate};
use emberline_recording::{Error, Recording};
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::task::AbortOnDropHandle;

use crate::config::{DELAYED_SUFFIX, RECORDING_SUFFIX};
use crate::fanout::Outbox;
use crate::net::control::End;
use crate::replay::{PlaybackControls, Player, ReplayCursor, files};
use crate::stage::{Ending, Membership};
use crate::state::DaemonState;

/// What makes a view's frames.
pub(super) enum FrameSource {
    /// The stage makes them, once the view has been added to it.
    Live,
    /// A replay of the run of a stage that had this epoch makes them.
    Replay { epoch: u64 },
}

/// A running replay, which dropping this ends.
struct Replay {
    controls: Arc<PlaybackControls>,
    task: AbortOnDropHandle<Result<(), Error>>,
}

/// The part of a running stage that a viewer may go back to.
struct Past<'a> {
    stage: &'a Membership,
    ticks: RangeInclusive<u64>,
}

/// One viewer's position in time, which all of its views share.
pub(super) struct Playhead<'a> {
    state: &'a DaemonState,
    /// This is empty until a game server creates the stage, and for a recording.
    stage: &'a OnceLock<Membership>,
    /// The recording that the viewer named in place of a stage, if it did.
    file: Option<Recording>,
    /// The number of seeks that the viewer has made, by its own count.
    seek_count: u32,
    /// This is `None` while the viewer is at a stage's present.
    replay: Option<Replay>,
}

impl<'a> Playhead<'a> {
    /// Starts at the beginning of the recording of this name, or else at the present of whatever `stage` comes to hold.
    pub(super) async fn open(name: &str, state: &'a DaemonState, stage: &'a OnceLock<Membership>) -> Result<Self, End> {
        // An edge cannot know whether the origin delays its stages.
        if name.ends_with(DELAYED_SUFFIX) && state.config().delay_seconds <= 0.0 && state.edge.is_none() {
            let message = "the daemon delays no stage; start it with --delay SECONDS";
            return Err(End::Goodbye(Reason::NoRecording, message.into()));
        }
        let mut playhead = Self { state, stage, file: None, seek_count: 0, replay: None };
        if name.ends_with(RECORDING_SUFFIX) {
            playhead.open_file(name.to_owned()).await?;
        }
        Ok(playhead)
    }

    async fn open_file(&mut self, name: String) -> Result<(), End> {
        let permit = self.take_permit()?;
        let search_paths = self.state.config().recording_paths();
        let opening = tokio::task::spawn_blocking(move || files::open(&search_paths, &name));
        let opened = opening.await.map_err(|_| End::Gone)?;
        let file = opened.map_err(|cause| End::Goodbye(Reason::NoRecording, cause))?;
        self.file = Some(file.clone());
        self.start_replay(ReplayCursor::of_file(file), permit);
        Ok(())
    }

    pub(super) fn file(&self) -> Option<&Recording> {
        self.file.as_ref()
    }

    pub(super) fn rate(&self) -> TickRate {
        self.file.as_ref().map_or(self.state.config().rate, |file| file.description().rate)
    }

    pub(super) fn seek_count(&self) -> u32 {
        self.seek_count
    }

    /// Whether a message asks for a seek, and not only to play further.
    pub(super) fn is_new_seek(&self, wanted: &v1::Playhead) -> bool {
        wanted.seek != self.seek_count
    }

    /// A delayed stage's past ends at its own present, so that rewinding shows a spectator nothing early.
    fn past(&self) -> Option<Past<'a>> {
        let rewind_seconds = self.state.config().recording.as_ref()?.rewind_seconds;
        let stage = self.stage.get()?;
        let ticks = stage.rewindable_ticks(u64::from(rewind_seconds) * u64::from(self.rate().per_second()))?;
        Some(Past { stage, ticks })
    }

    /// The ticks that the viewer can go to, with the markers after `after_tick`.
    pub(super) fn timeline(&self, after_tick: u64) -> v1::Timeline {
        if let Some(file) = &self.file {
            return files::timeline(file, after_tick);
        }
        let Some(past) = self.past() else { return v1::Timeline { live: true, ..v1::Timeline::default() } };
        let (first_tick, last_tick) = past.ticks.into_inner();
        let first_marker_tick = first_tick.max(after_tick.saturating_add(1));
        let markers = past.stage.recorder_status.markers(first_marker_tick..=last_tick);
        v1::Timeline { first_tick, last_tick, live: true, markers, gaps: Vec::new() }
    }

    /// Goes where the viewer asks. Every view must have been closed. A stage with no past stays at its present.
    pub(super) fn seek(&mut self, wanted: &v1::Playhead) -> Result<(), End> {
        self.seek_count = wanted.seek;
        let mut tick = wanted.from_tick;
        if self.file.is_none() {
            let Some(past) = self.past().filter(|_| !wanted.live) else {
                self.replay = None;
                return Ok(());
            };
            if self.replay.is_none() {
                let permit = self.take_permit()?;
                self.start_replay(ReplayCursor::of_stage(past.stage.recorder_status.clone()), permit);
            }
            tick = tick.clamp(*past.ticks.start(), *past.ticks.end());
        }
        if let Some(replay) = &self.replay {
            replay.controls.seek(Tick(tick));
        }
        Ok(())
    }

    pub(super) fn play_until(&self, tick: u64) {
        if let Some(replay) = &self.replay {
            replay.controls.play_until(Tick(tick));
        }
    }

    /// Hands a view to the replay, if there is one. Otherwise the caller must add it to the stage.
    pub(super) fn add_view(&self, outbox: &Arc<Outbox>) -> FrameSource {
        let Some(replay) = &self.replay else { return FrameSource::Live };
        replay.controls.add_view(outbox.clone());
        let epoch = match &self.file {
            Some(file) => file.description().epoch,
            None => self.stage.get().map_or(0, |stage| stage.epoch),
        };
        FrameSource::Replay { epoch }
    }

    /// Waits until a replay has played out, or has failed.
    pub(super) async fn ended(&mut self) -> End {
        let Some(replay) = &mut self.replay else { return std::future::pending().await };
        let outcome = (&mut replay.task).await.unwrap_or_else(|panic| Err(std::io::Error::other(panic).into()));
        match outcome {
            Ok(()) => Ending::closed("the recording has ended").into(),
            Err(error) => End::Goodbye(Reason::NoRecording, format!("cannot read the recording: {error}")),
        }
    }

    fn take_permit(&self) -> Result<OwnedSemaphorePermit, End> {
        self.state.playhead_permits.clone().try_acquire_owned().map_err(|_| {
            let limit = self.state.limits().playheads_max;
            let message = format!("the daemon is at its limit of {limit} viewers that replay or rewind");
            End::limit(&self.state.totals, "playheads_max", message)
        })
    }

    fn start_replay(&mut self, cursor: ReplayCursor, permit: OwnedSemaphorePermit) {
        let stage = self.stage.get().map(|stage| Arc::clone(stage));
        let player = Player::new(cursor, self.rate(), stage, permit);
        let controls = Arc::<PlaybackControls>::default();
        let task = AbortOnDropHandle::new(tokio::spawn(player.run(controls.clone())));
        self.replay = Some(Replay { controls, task });
    }
}
