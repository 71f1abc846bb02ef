//! What takes a whole stage, whoever watches: its recorder, its delay, and its relay.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use emberline_codec::{Snapshot, ViewFilter};
use emberline_proto::{Tick, v1};
use emberline_recording::{Description, Destination, Recorder, RecorderStatus, Tap};
use emberline_transport::Url;

use super::StageHandle;
use crate::OperationError;
use crate::relay::Outlet;
use crate::stages::Stages;

/// Stopped recorders that may still be writing what waited for them.
const FINISHING_MAX: usize = 4;
/// How long a daemon that stops waits for a disk.
const FINISH_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Taps {
    stages: Arc<Stages>,
    description: Description,
    recorder_status: Arc<RecorderStatus>,
    recorder: Option<Recorder>,
    /// The recorder is to stop after this tick, so that it has all that came before the request.
    stopping: bool,
    finishing: Vec<JoinHandle<()>>,
    outlet: Option<Outlet>,
    delay: Option<Tap>,
    /// This tick's, for the recorder.
    events: Vec<v1::RecordedEvents>,
}

impl Taps {
    pub(super) fn new(stages: &Arc<Stages>, stage: &Arc<StageHandle>, delay: Option<Tap>) -> Self {
        let config = &stages.config;
        let description = Description {
            stage: stage.name.clone(),
            epoch: stage.epoch,
            rate: config.rate,
            seed: config.seed,
            library: stages.edition.borrow().digest.clone(),
            simulation: emberline_sim::VERSION,
            emitters_max: config.limits.emitters_max,
            particles_max: config.limits.particles_max,
            bytes_max: config.limits.stage_bytes_max,
            instances_max: config.limits.instances_max,
            children_max: config.limits.children_max,
            opened_ns: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64,
            keeper: String::new(),
        };
        let outlet = Outlet::open(stages, stage);
        let (stages, recorder_status, (recorder, stopping, finishing, events)) =
            (stages.clone(), stage.recorder_status.clone(), Default::default());
        let mut taps =
            Self { stages, description, recorder_status, recorder, stopping, finishing, outlet, delay, events };
        if config.recording.as_ref().is_some_and(|recording| recording.automatic)
            && let Err(error) = taps.set_recording(true)
        {
            tracing::warn!(stage = ?stage.name, "not recording: {error}");
        }
        taps
    }

    pub(super) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Whether this tick is the last of a recording.
    pub(super) fn is_stopping(&self) -> bool {
        self.stopping
    }

    /// Whether a recorder runs, or could start within this tick.
    pub(super) fn takes_events(&self) -> bool {
        self.stages.config.recording.is_some()
    }

    /// While any runs, all of the stage is watched, so that nothing sleeps.
    pub(super) fn watcher(&self) -> Option<v1::watchers::Watcher> {
        ViewFilter::everything().watcher().filter(|_| {
            self.recorder.is_some() || self.delay.is_some() || self.outlet.as_ref().is_some_and(Outlet::is_wanted)
        })
    }

    /// Says that this tick has no snapshot.
    pub(super) fn skip(&mut self) {
        self.outlet.iter_mut().for_each(Outlet::skip);
    }

    pub(super) fn set_recording(&mut self, on: bool) -> Result<(), OperationError> {
        let config = &self.stages.config;
        let destination = &config.recording.as_ref().ok_or(OperationError::NoFolder)?.destination;
        self.stopping = !on && self.recorder.is_some();
        if !on || self.recorder.is_some() {
            return Ok(());
        }
        if matches!(destination, Destination::File(_))
            && (self.description.stage != Url::DEFAULT_STAGE || !self.stages.claim_single_file())
        {
            return Err(OperationError::NoFolder);
        }
        self.finishing.retain(|thread| !thread.is_finished());
        if self.finishing.len() >= FINISHING_MAX {
            return Err(OperationError::Busy);
        }
        let started = Recorder::start(
            destination.clone(),
            self.description.clone(),
            self.stages.assets(),
            self.recorder_status.clone(),
            config.limits.recorder_bytes_max,
        );
        self.recorder = Some(started.map_err(|_| OperationError::Busy)?);
        Ok(())
    }

    /// Keeps events that were applied, for the recorder.
    pub(super) fn note(&mut self, tick: Tick, sender: &str, events: Vec<v1::Event>) {
        self.events.retain(|sent| sent.tick == tick.0);
        if self.takes_events() && !events.is_empty() {
            self.events.push(v1::RecordedEvents { tick: tick.0, sender: sender.into(), events, ..Default::default() });
        }
    }

    /// Says that the stage has another library from this tick on, which its events alone would not reveal.
    pub(super) fn note_reload(&mut self, tick: Tick, digest: String) {
        self.events.retain(|sent| sent.tick == tick.0);
        self.events.push(v1::RecordedEvents { tick: tick.0, reloaded_library: digest, ..Default::default() });
    }

    pub(super) fn record(&mut self, snapshot: &Snapshot<'_>, violations: Vec<v1::Violation>) {
        self.events.retain(|sent| sent.tick == snapshot.tick.0);
        if let Some(recorder) = &mut self.recorder {
            recorder.record(snapshot, std::mem::take(&mut self.events), violations);
        }
        self.finishing.extend(self.recorder.take_if(|_| std::mem::take(&mut self.stopping)).map(Recorder::stop));
        self.outlet.iter_mut().for_each(|outlet| outlet.publish(snapshot));
        self.delay.iter_mut().for_each(|delay| delay.record(snapshot, Vec::new(), Vec::new()));
    }
}

impl Drop for Taps {
    /// The daemon's stop waits for the files to be finished, unless the disk has stalled.
    fn drop(&mut self) {
        let mut threads = std::mem::take(&mut self.finishing);
        threads.extend(self.recorder.take().map(Recorder::stop));
        let (deadline, stage) = (Instant::now() + FINISH_TIMEOUT, self.description.stage.clone());
        let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| !threads.is_empty()) else { return };
        let waiting = async move {
            while !threads.iter().all(JoinHandle::is_finished) {
                if Instant::now() >= deadline {
                    return tracing::error!(?stage, "the disk has stalled, so the recording is left cut");
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        self.stages.tasks.spawn_on(waiting, &runtime);
    }
}
