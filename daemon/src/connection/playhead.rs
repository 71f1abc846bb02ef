//! Where a viewer is in time: at a stage's present, in its recent past, or in a recording.

use std::sync::{Arc, OnceLock};

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_proto::{Tick, TickRate};
use emberline_recording::{Error, Recording};
use tokio_util::task::AbortOnDropHandle;

use super::End;
use crate::outbox::Outbox;
use crate::replay::{Controls, Reel, Replay, shelf};
use crate::stage::Guest;
use crate::stages::Stages;
use crate::{DELAYED_SUFFIX, RECORDING_SUFFIX};

type Task = AbortOnDropHandle<Result<(), Error>>;

/// What makes a view's frames.
pub(super) enum Origin {
    Live,
    Replay { epoch: u64 },
}

pub(super) struct Playhead<'a> {
    stages: &'a Stages,
    stage: &'a OnceLock<Guest>,
    file: Option<Recording>,
    /// The viewer's count.
    seeks: u32,
    /// `None` at a stage's present.
    replay: Option<(Arc<Controls>, Task)>,
}

impl<'a> Playhead<'a> {
    /// At the start of the recording of this name, or else at the present of whatever `stage` comes to hold.
    pub(super) async fn open(name: &str, stages: &'a Stages, stage: &'a OnceLock<Guest>) -> Result<Self, End> {
        let mut playhead = Self { stages, stage, file: None, seeks: 0, replay: None };
        if name.ends_with(DELAYED_SUFFIX)
            && stages.config.delay_seconds <= 0.0
            && stages.relay_as(crate::RelayRole::Edge).is_none()
        {
            return Err(End::Goodbye(
                Reason::NoRecording,
                "the daemon delays no stage; start it with --delay SECONDS".into(),
            ));
        }
        if name.ends_with(RECORDING_SUFFIX) {
            let (place, places, name) = (playhead.take_place()?, stages.config.shelves(), name.to_owned());
            let opened =
                tokio::task::spawn_blocking(move || shelf::open(&places, &name)).await.map_err(|_| End::Gone)?;
            let file = playhead.file.insert(opened.map_err(|cause| End::Goodbye(Reason::NoRecording, cause))?).clone();
            playhead.start(Reel::of_file(file), place);
        }
        Ok(playhead)
    }

    pub(super) fn file(&self) -> Option<&Recording> {
        self.file.as_ref()
    }

    pub(super) fn rate(&self) -> TickRate {
        self.file.as_ref().map_or(self.stages.config.rate, |file| file.description().rate)
    }

    pub(super) fn seeks(&self) -> u32 {
        self.seeks
    }

    /// A delayed stage's ends at its own present, so that rewinding shows a spectator nothing early.
    fn past(&self) -> Option<std::ops::RangeInclusive<u64>> {
        let seconds = self.stages.config.recording.as_ref()?.rewind_seconds;
        self.stage.get()?.past(u64::from(seconds) * u64::from(self.rate().per_second()))
    }

    pub(super) fn timeline(&self, after_tick: u64) -> v1::Timeline {
        match (&self.file, self.past().zip(self.stage.get())) {
            (Some(file), _) => shelf::timeline(file, after_tick),
            (None, Some((past, stage))) => {
                let (first_tick, last_tick) = past.into_inner();
                let markers = stage.recorder_status.markers(first_tick.max(after_tick.saturating_add(1))..=last_tick);
                v1::Timeline { first_tick, last_tick, live: true, markers, gaps: Vec::new() }
            }
            (None, None) => v1::Timeline { live: true, ..v1::Timeline::default() },
        }
    }

    /// Every view must have been closed. A stage with no past stays at its present.
    pub(super) fn seek(&mut self, wanted: &v1::Playhead) -> Result<(), End> {
        self.seeks = wanted.seek;
        let from = match (&self.file, self.past().zip(self.stage.get())) {
            (Some(_), _) => wanted.from_tick,
            (None, Some((past, stage))) if !wanted.live => {
                if self.replay.is_none() {
                    self.start(Reel::of_stage(stage.recorder_status.clone()), self.take_place()?);
                }
                wanted.from_tick.clamp(*past.start(), *past.end())
            }
            _ => {
                self.replay = None;
                return Ok(());
            }
        };
        self.replay.iter().for_each(|(controls, _)| controls.seek(Tick(from)));
        Ok(())
    }

    pub(super) fn play_until(&self, tick: u64) {
        self.replay.iter().for_each(|(controls, _)| controls.play_until(Tick(tick)));
    }

    pub(super) fn add_view(&self, outbox: &Arc<Outbox>) -> Origin {
        let Some((controls, _)) = &self.replay else { return Origin::Live };
        controls.add_view(outbox.clone());
        let epoch =
            self.file.as_ref().map(|file| file.description().epoch).or(self.stage.get().map(|stage| stage.epoch));
        Origin::Replay { epoch: epoch.unwrap_or_default() }
    }

    /// Waits until a replay has played out, or has failed.
    pub(super) async fn ended(&mut self) -> End {
        let Some((_, task)) = &mut self.replay else { return std::future::pending().await };
        match task.await.unwrap_or_else(|error| Err(std::io::Error::other(error).into())) {
            Ok(()) => (Reason::StageClosed, "the recording has ended").into(),
            Err(error) => End::Goodbye(Reason::NoRecording, format!("cannot read the recording: {error}")),
        }
    }

    fn take_place(&self) -> Result<tokio::sync::OwnedSemaphorePermit, End> {
        let full = |_| {
            format!(
                "the daemon is at its limit of {} viewers that replay or rewind",
                self.stages.config.limits.playheads_max
            )
        };
        self.stages
            .playheads
            .clone()
            .try_acquire_owned()
            .map_err(|error| End::limit(self.stages, "playheads_max", full(error)))
    }

    fn start(&mut self, reel: Reel, place: tokio::sync::OwnedSemaphorePermit) {
        let horizon = self.stage.get().map(|stage| Arc::clone(stage));
        let (controls, replay) = (Arc::<Controls>::default(), Replay::new(reel, self.rate(), horizon, place));

        self.replay = Some((controls.clone(), AbortOnDropHandle::new(tokio::spawn(replay.run(controls)))));
    }
}
