//! What takes a whole stage, whoever watches: its recorder, its delay and its relay.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use emberline_codec::{Snapshot, ViewFilter};
use emberline_proto::{Tick, v1};
use emberline_recording::{Description, Destination, Recorder, RecorderStatus, Tap};
use emberline_transport::Url;

use crate::stage::command::OperationError;
use crate::stage::context::StageContext;
use crate::stage::handle::StageHandle;
use crate::stage::relay_tap::RelayTap;

/// The most stopped recorders of one stage that may still be writing what waited for them.
const FINISHING_RECORDERS_MAX: usize = 4;
/// How long a daemon that stops waits for a disk.
const FINISH_TIMEOUT: Duration = Duration::from_secs(10);
/// How often it looks meanwhile at whether the recorders' threads have ended.
const FINISH_POLL_PERIOD: Duration = Duration::from_millis(10);

/// The takers of every tick of one stage.
pub(super) struct Taps {
    context: Arc<StageContext>,
    /// What each of the stage's recordings says about how it was set up.
    description: Description,
    recorder_status: Arc<RecorderStatus>,
    recorder: Option<Recorder>,
    /// The recorder is to stop after this tick, so that it has all that came before the request.
    is_recording_stopping: bool,
    /// The threads of stopped recorders, which may still be writing.
    finishing_recorders: Vec<JoinHandle<()>>,
    relay: Option<RelayTap>,
    delay: Option<Tap>,
    /// The events of this tick, for the recorder.
    events: Vec<v1::RecordedEvents>,
}

impl Taps {
    pub(super) fn new(context: &Arc<StageContext>, stage: &Arc<StageHandle>, delay: Option<Tap>) -> Self {
        let mut taps = Self {
            context: context.clone(),
            description: describe(context, stage),
            recorder_status: stage.recorder_status.clone(),
            recorder: None,
            is_recording_stopping: false,
            finishing_recorders: Vec::new(),
            relay: context.open_relay_tap(stage),
            delay,
            events: Vec::new(),
        };
        let is_automatic = context.config.recording.as_ref().is_some_and(|recording| recording.automatic);
        if is_automatic && let Err(error) = taps.set_recording(true) {
            tracing::warn!(stage = ?stage.name, "not recording: {error}");
        }
        taps
    }

    pub(super) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Whether a recorder runs, or could start within this tick.
    pub(super) fn takes_events(&self) -> bool {
        self.context.config.recording.is_some()
    }

    /// A watcher of the whole stage while any tap is taking ticks, so that nothing sleeps.
    pub(super) fn watcher(&self) -> Option<v1::watchers::Watcher> {
        let is_relaying = self.relay.as_ref().is_some_and(RelayTap::is_wanted);
        if self.is_recording() || self.delay.is_some() || is_relaying {
            ViewFilter::everything().watcher()
        } else {
            None
        }
    }

    /// Starts a recording with this tick, or stops it after this tick.
    pub(super) fn set_recording(&mut self, on: bool) -> Result<(), OperationError> {
        let config = &self.context.config;
        let destination = config.recording_destination().ok_or(OperationError::NoFolder)?;
        self.is_recording_stopping = !on && self.is_recording();
        if !on || self.is_recording() {
            return Ok(());
        }
        // A single file takes only one recording, of the default stage.
        if matches!(destination, Destination::File(_))
            && (self.description.stage != Url::DEFAULT_STAGE || !self.context.claim_single_file())
        {
            return Err(OperationError::NoFolder);
        }
        self.finishing_recorders.retain(|thread| !thread.is_finished());
        if self.finishing_recorders.len() >= FINISHING_RECORDERS_MAX {
            return Err(OperationError::Busy);
        }
        let started = Recorder::start(
            destination.clone(),
            self.description.clone(),
            self.context.assets(),
            self.recorder_status.clone(),
            config.limits.recorder_bytes_max,
        );
        self.recorder = Some(started.map_err(|_| OperationError::Busy)?);
        Ok(())
    }

    /// Keeps events that were applied, for the recorder.
    pub(super) fn note_events(&mut self, tick: Tick, sender: &str, events: Vec<v1::Event>) {
        self.keep_only_events_of(tick);
        if self.takes_events() && !events.is_empty() {
            self.events.push(v1::RecordedEvents { tick: tick.0, sender: sender.into(), events, ..Default::default() });
        }
    }

    /// Says that the stage has another library from this tick on, which its events alone would not reveal.
    pub(super) fn note_reload(&mut self, tick: Tick, digest: String) {
        self.keep_only_events_of(tick);
        self.events.push(v1::RecordedEvents { tick: tick.0, reloaded_library: digest, ..Default::default() });
    }

    /// While no recorder runs, nothing takes the events of earlier ticks.
    fn keep_only_events_of(&mut self, tick: Tick) {
        self.events.retain(|sent| sent.tick == tick.0);
    }

    /// Hands a tick to each tap.
    pub(super) fn record(&mut self, snapshot: &Snapshot<'_>, violations: Vec<v1::Violation>) {
        self.keep_only_events_of(snapshot.tick);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(snapshot, std::mem::take(&mut self.events), violations);
        }
        if self.is_recording_stopping {
            self.stop_recorder();
        }
        if let Some(relay) = &mut self.relay {
            relay.publish(snapshot);
        }
        if let Some(delay) = &mut self.delay {
            delay.record(snapshot, Vec::new(), Vec::new());
        }
    }

    /// Says that this tick has no snapshot.
    pub(super) fn skip(&mut self) {
        if let Some(relay) = &mut self.relay {
            relay.skip();
        }
    }

    fn stop_recorder(&mut self) {
        self.is_recording_stopping = false;
        if let Some(recorder) = self.recorder.take() {
            self.finishing_recorders.push(recorder.stop());
        }
    }
}

impl Drop for Taps {
    /// The daemon's stop waits for the files to be finished, unless the disk has stalled.
    fn drop(&mut self) {
        self.stop_recorder();
        let threads = std::mem::take(&mut self.finishing_recorders);
        if !threads.is_empty()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let deadline = Instant::now() + FINISH_TIMEOUT;
            self.context
                .tasks
                .spawn_on(wait_for_recorders(threads, deadline, self.description.stage.clone()), &runtime);
        }
    }
}

async fn wait_for_recorders(threads: Vec<JoinHandle<()>>, deadline: Instant, stage: String) {
    while !threads.iter().all(JoinHandle::is_finished) {
        if Instant::now() >= deadline {
            tracing::error!(?stage, "the disk has stalled, so the recording is left cut");
            return;
        }
        tokio::time::sleep(FINISH_POLL_PERIOD).await;
    }
}

fn describe(context: &StageContext, stage: &StageHandle) -> Description {
    let config = &context.config;
    Description {
        stage: stage.name.clone(),
        epoch: stage.epoch,
        rate: config.rate,
        seed: config.seed,
        variants: config.variants,
        library: context.library.borrow().digest.clone(),
        simulation: emberline_sim::VERSION,
        emitters_max: config.limits.emitters_max,
        particles_max: config.limits.particles_max,
        bytes_max: config.limits.stage_bytes_max,
        instances_max: config.limits.instances_max,
        children_max: config.limits.children_max,
        opened_ns: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
        keeper: String::new(),
    }
}
