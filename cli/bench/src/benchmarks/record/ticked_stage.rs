//! A stage that is ticked as the daemon ticks it, with or without a view and a recorder, but as fast as it can go.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_codec::{SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{TickRate, framing, v1};
use emberline_recording::{Description, Destination, Recorder, RecorderStatus};
use emberline_sim::{Options, Sender, Stage};

use crate::error::Error;
use crate::scenes::Script;

/// Long enough to give the core to another thread, and short beside a tick's period.
pub(super) const SHORT_SLEEP: Duration = Duration::from_micros(200);
/// A daemon's default for the ticks that wait for a stage's disk.
const RECORDER_BYTES_MAX: usize = 64 << 20;

/// Who watches a stage.
#[derive(Clone, Copy)]
pub(super) enum Audience {
    Nobody,
    /// One view that sees everything.
    OneView,
}

pub(super) struct TickedStage<'a> {
    script: &'a Script,
    pub(super) stage: Stage,
    view: Option<ViewEncoder>,
    /// The size of all the view's frames so far.
    pub(super) stream_bytes: u64,
    recorder: Option<Recorder>,
    recorder_status: Arc<RecorderStatus>,
}

impl<'a> TickedStage<'a> {
    pub(super) fn unrecorded(script: &'a Script, audience: Audience) -> Self {
        let view = match audience {
            Audience::Nobody => None,
            Audience::OneView => Some(ViewEncoder::new(TickRate::default())),
        };
        let stage = script.stage(Options::default());
        Self { script, stage, view, stream_bytes: 0, recorder: None, recorder_status: Arc::default() }
    }

    pub(super) fn recorded(script: &'a Script, audience: Audience, file: &Path) -> Result<Self, Error> {
        let mut ticked = Self::unrecorded(script, audience);
        let library = script.library.clone();
        let assets = Arc::new(move |hash| library.asset(hash).cloned());
        let destination = Destination::File(file.into());
        let status = ticked.recorder_status.clone();
        ticked.recorder =
            Some(Recorder::start(destination, Description::default(), assets, status, RECORDER_BYTES_MAX)?);
        Ok(ticked)
    }

    /// Runs some ticks, and returns the seconds that they took. Then it waits for the recorder, as real time would.
    pub(super) fn run(&mut self, ticks: u64) -> Result<f64, Error> {
        let mut seconds = 0.0;
        for _ in 0..ticks {
            let events = self.script.events(self.stage.tick().0);
            let start = Instant::now();
            self.tick(events)?;
            seconds += start.elapsed().as_secs_f64();
        }
        if let Some(recorder) = &self.recorder {
            while recorder.queue().bytes() > 0 {
                recorder.hurry();
                std::thread::sleep(SHORT_SLEEP);
            }
        }
        Ok(seconds)
    }

    fn tick(&mut self, events: Vec<v1::Event>) -> Result<(), Error> {
        for event in &events {
            self.stage.apply(&Sender::default(), event)?;
        }
        self.stage.step();
        if self.view.is_none() && self.recorder.is_none() {
            return Ok(());
        }

        let snapshot = self.stage.snapshot();
        if let Some(view) = &mut self.view
            && let Some(frame) = view.frame(&snapshot, &ViewFilter::everything(), &SpatialIndex::default())
        {
            self.stream_bytes += framing::encode(&frame).len() as u64;
        }
        if let Some(recorder) = &mut self.recorder {
            let mut event_batches = Vec::new();
            if !events.is_empty() {
                event_batches.push(v1::RecordedEvents { tick: snapshot.tick.0, events, ..Default::default() });
            }
            recorder.record(&snapshot, event_batches, Vec::new());
        }
        Ok(())
    }

    /// Finishes the file. It fails if the recorder lost any tick.
    pub(super) fn finish_recording(&mut self) -> Result<(), Error> {
        let Some(recorder) = self.recorder.take() else { return Ok(()) };
        recorder.stop().join().map_err(|_| "the recorder's thread failed")?;
        let progress = self.recorder_status.progress();
        if progress.ticks_lost > 0 || progress.error.is_some() {
            return Err(format!("the recording is not whole: {progress:?}").into());
        }
        Ok(())
    }
}
