//! A stage, as connections and operators see it from outside.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use emberline_proto::TickRate;
use emberline_proto::v1::{self, goodbye::Reason};
use emberline_recording::{Progress, RecorderStatus};
use emberline_sim::EmitterDump;
use prost::Message;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::command::{Command, GameConnection, Inquiry, OperationError};
use super::why::{Answer, Question, Subject};
use crate::fanout::Outbox;
use crate::mutex::lock;
use crate::telemetry::{StageStatus, StageTelemetry};

/// The most memory that the events which wait for one stage may take.
const INBOX_BYTES_MAX: usize = 8 << 20;
/// The most commands that may wait for one stage.
const INBOX_COMMANDS_MAX: usize = 4096;

/// Why a stage or a connection ends, as its peers are told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ending {
    pub(crate) reason: Reason,
    pub(crate) message: &'static str,
}

impl Ending {
    pub(crate) const DAEMON_STOPPING: Self = Self::shutting_down("the daemon is stopping");

    /// The stage is over for good.
    pub(crate) const fn closed(message: &'static str) -> Self {
        Self { reason: Reason::StageClosed, message }
    }

    /// What serves the stage is going away.
    pub(crate) const fn shutting_down(message: &'static str) -> Self {
        Self { reason: Reason::ShuttingDown, message }
    }
}

/// Where a stage's snapshots come from.
#[derive(Debug)]
pub(super) enum StageKind {
    /// The stage is simulated here.
    Live { can_record: bool },
    /// The stage repeats a live one, a fixed time later.
    Delayed { live: Arc<StageHandle> },
    /// The stage repeats one of an origin.
    Relayed,
}

/// A stage, from outside. Each request gives `None`, or an error, once the stage has ended.
#[derive(Debug)]
pub(crate) struct StageHandle {
    pub(crate) name: String,
    /// A random number that tells this run of the stage from any other of its name.
    pub(crate) epoch: u64,
    pub(crate) rate: TickRate,
    /// The state of the stage's recordings. A delayed stage shares that of its live twin.
    pub(crate) recorder_status: Arc<RecorderStatus>,
    pub(super) inbox: mpsc::Sender<Command>,
    /// A permit for each byte of events that may wait in the inbox.
    inbox_bytes: Arc<Semaphore>,
    kind: StageKind,
    telemetry: Mutex<StageTelemetry>,
    /// The number of [`Membership`]s that exist.
    members: AtomicUsize,
    ending: OnceLock<Ending>,
    ended: CancellationToken,
}

impl StageHandle {
    /// Makes the two ends of a stage's inbox: the handle that sends commands, and their receiver.
    pub(super) fn new(
        name: String,
        epoch: u64,
        rate: TickRate,
        kind: StageKind,
    ) -> (Arc<Self>, mpsc::Receiver<Command>) {
        let status = StageStatus {
            name: name.clone(),
            epoch: format!("{epoch:016x}"),
            tick_rate: rate.per_second(),
            simulated: matches!(kind, StageKind::Live { .. }),
            can_record: matches!(kind, StageKind::Live { can_record: true }),
            ..StageStatus::default()
        };
        let recorder_status = match &kind {
            StageKind::Delayed { live } => live.recorder_status.clone(),
            StageKind::Live { .. } | StageKind::Relayed => Arc::default(),
        };
        let (inbox, commands) = mpsc::channel(INBOX_COMMANDS_MAX);
        let handle = Self {
            name,
            epoch,
            rate,
            recorder_status,
            inbox,
            inbox_bytes: Arc::new(Semaphore::new(INBOX_BYTES_MAX)),
            kind,
            telemetry: Mutex::new(StageTelemetry::new(status)),
            members: AtomicUsize::new(0),
            ending: OnceLock::new(),
            ended: CancellationToken::new(),
        };
        (Arc::new(handle), commands)
    }

    /// Locks the stage's counters and tables. Its tick needs the same lock, so hold it only briefly.
    pub(crate) fn telemetry(&self) -> MutexGuard<'_, StageTelemetry> {
        lock(&self.telemetry)
    }

    /// A copy of the stage's counters, with its health.
    pub(crate) fn status(&self) -> StageStatus {
        // A delayed stage's recordings are its live twin's, which counts them.
        let recorded = if self.is_delayed() { Progress::default() } else { self.recorder_status.progress() };
        self.telemetry().current_status(recorded)
    }

    pub(super) fn is_delayed(&self) -> bool {
        matches!(self.kind, StageKind::Delayed { .. })
    }

    /// Whether no game server, viewer or edge is using the stage.
    pub(super) fn is_unused(&self) -> bool {
        self.members.load(Relaxed) == 0
    }

    /// The ticks that the stage's viewers may go back to, up to its present, while it is being recorded.
    pub(crate) fn rewindable_ticks(&self, rewind_ticks: u64) -> Option<RangeInclusive<u64>> {
        let recorded_stage = if let StageKind::Delayed { live } = &self.kind { live } else { self };
        let is_recording = recorded_stage.telemetry().status.recording;
        let first_recorded = self.recorder_status.first_tick()?;
        let present = self.telemetry().status.tick;
        let ticks = first_recorded.0.max(present.saturating_sub(rewind_ticks))..=present;
        (is_recording && rewind_ticks > 0 && !ticks.is_empty()).then_some(ticks)
    }

    /// Makes a connection the one of its session, and says where that session goes on.
    pub(crate) async fn resume(&self, connection: &Arc<GameConnection>) -> Option<v1::Welcome> {
        self.ask(|reply| Command::Resume { connection: connection.clone(), reply }).await
    }

    /// Queues events for the next tick, waiting while the inbox is full. Returns where their acknowledgement will come.
    pub(crate) async fn submit(
        &self,
        connection: &Arc<GameConnection>,
        event_batch: v1::EventBatch,
    ) -> Option<oneshot::Receiver<v1::Acknowledgement>> {
        // Asking for more than the whole inbox would wait for ever.
        let bytes = (event_batch.encoded_len() + size_of_val(&*event_batch.events)).min(INBOX_BYTES_MAX);
        let _inbox_bytes = self.inbox_bytes.clone().acquire_many_owned(bytes as u32).await.ok()?;
        let (reply, acknowledgement) = oneshot::channel();
        let command = Command::Events { connection: connection.clone(), event_batch, reply, _inbox_bytes };
        self.inbox.send(command).await.ok()?;
        Some(acknowledgement)
    }

    /// Has the stage serve a view, from its next tick.
    pub(crate) async fn add_view(&self, outbox: Arc<Outbox>) -> Option<()> {
        self.inbox.send(Command::AddView(outbox)).await.ok()
    }

    /// Applies an operator's event, and waits for the end of its tick.
    pub(crate) async fn operate(&self, event: v1::Event) -> Result<(), OperationError> {
        self.ask(|reply| Command::Operate { event, reply }).await.unwrap_or(Err(OperationError::NoStage))
    }

    pub(crate) async fn dump_emitters(&self) -> Option<Vec<EmitterDump>> {
        self.ask(Command::DumpEmitters).await
    }

    pub(crate) async fn explain(&self, question: Question, subject: Option<Subject>) -> Option<Answer> {
        self.ask(|reply| Command::Explain(Inquiry { question, subject, reply })).await
    }

    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(command(reply)).await.ok()?;
        answer.await.ok()
    }

    /// Waits until the stage ends, and tells why it did.
    pub(crate) async fn ended(&self) -> Ending {
        self.ended.cancelled().await;
        self.ending.get().copied().unwrap_or_default()
    }

    /// Returns false if the stage has an ending already, since only the first counts.
    pub(super) fn set_ending(&self, ending: Ending) -> bool {
        self.ending.set(ending).is_ok()
    }

    /// Wakes all who wait for the stage's end, or for room in its inbox.
    pub(super) fn announce_end(&self) {
        self.inbox_bytes.close();
        self.ended.cancel();
    }
}

/// A handle that counts as a use of its stage. A stage with none is idle, and closes after a while.
#[derive(Debug)]
pub(crate) struct Membership(Arc<StageHandle>);

impl Membership {
    pub(crate) fn new(stage: &Arc<StageHandle>) -> Self {
        stage.members.fetch_add(1, Relaxed);
        Self(stage.clone())
    }
}

impl std::ops::Deref for Membership {
    type Target = Arc<StageHandle>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.0.members.fetch_sub(1, Relaxed);
    }
}
