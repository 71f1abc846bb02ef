//! A running stage: the handle that connections hold, and the task that ticks it.

mod core;
mod delayed;
mod governor;
mod mirror;
#[cfg(test)]
mod overload;
mod pacer;
mod relayed;
mod sessions;
#[cfg(test)]
mod simulation;
mod taps;
#[cfg(test)]
mod tests;
mod why;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use emberline_proto::TickRate;
use emberline_proto::v1::{self, goodbye::Reason};
use emberline_recording::{RecorderStatus, Tap};
use emberline_sim::EmitterDump;
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::core::Core;
use self::delayed::Delayed;
pub use self::governor::BudgetLimit;
use self::mirror::Mirror;
use self::pacer::Pacer;
pub(crate) use self::relayed::Relayed;
pub(crate) use self::sessions::Visit;
use self::taps::Taps;
pub(crate) use self::why::Subject;
pub use self::why::{Answer, Cause, Question};
use crate::monitor::Board;
use crate::outbox::Outbox;
use crate::relay::Outlet;
use crate::stages::Stages;
use crate::{DELAYED_SUFFIX, OperationError, StageStatus, lock};

/// The memory of the events that wait for one stage.
const INBOX_BYTES_MAX: usize = 8 << 20;
const INBOX_COMMANDS_MAX: usize = 4096;

enum Command {
    /// Asks where a session goes on.
    Resume {
        visit: Arc<Visit>,
        reply: oneshot::Sender<v1::Welcome>,
    },
    Events {
        visit: Arc<Visit>,
        batch: v1::EventBatch,
        /// Dropped if a later connection has taken the session.
        reply: oneshot::Sender<v1::Acknowledgement>,
        /// Its share of the inbox's bytes, until it is applied.
        _room: OwnedSemaphorePermit,
    },
    View(Arc<Outbox>),
    DumpEmitters(oneshot::Sender<Vec<EmitterDump>>),
    /// An operator's event.
    Operate {
        event: v1::Event,
        reply: oneshot::Sender<Result<(), OperationError>>,
    },
    Explain(Inquiry),
}

struct Inquiry {
    question: Question,
    subject: Option<Subject>,
    reply: oneshot::Sender<Answer>,
}

/// What a stage's task runs.
trait Ticker: Send {
    /// Returns false once a game server has closed the stage.
    fn tick(&mut self, slipped: u64) -> bool;
}

/// A stage, from outside.
#[derive(Debug)]
pub(crate) struct StageHandle {
    pub(crate) name: String,
    pub(crate) epoch: u64,
    pub(crate) rate: TickRate,
    pub(crate) board: Mutex<Board>,
    /// Its recordings. A delayed stage shares those of its live one.
    pub(crate) recorder_status: Arc<RecorderStatus>,
    /// For a delayed stage.
    live: Option<Arc<StageHandle>>,
    inbox: mpsc::Sender<Command>,
    inbox_bytes: Arc<Semaphore>,
    guests: AtomicUsize,
    ending: OnceLock<(Reason, &'static str)>,
    ended: CancellationToken,
}

impl StageHandle {
    fn new(stages: &Stages, name: String, live: Option<Arc<Self>>) -> (Arc<Self>, mpsc::Receiver<Command>) {
        let simulated = live.is_none();
        let (handle, commands) = Self::with(name, emberline_transport::random_id(), stages.config.rate, live);
        let mut board = lock(&handle.board);
        (board.status.simulated, board.status.can_record) = (simulated, simulated && stages.config.recording.is_some());
        drop(board);
        (handle, commands)
    }

    fn with(name: String, epoch: u64, rate: TickRate, live: Option<Arc<Self>>) -> (Arc<Self>, mpsc::Receiver<Command>) {
        let ((inbox, commands), mut board) = (mpsc::channel(INBOX_COMMANDS_MAX), Board::default());
        board.status = StageStatus {
            name: name.clone(),
            epoch: format!("{epoch:016x}"),
            tick_rate: rate.per_second(),
            ..StageStatus::default()
        };
        let handle = Self {
            rate,
            name,
            epoch,
            board: Mutex::new(board),
            recorder_status: live.as_ref().map_or_else(Arc::default, |live| live.recorder_status.clone()),
            live,
            inbox,
            inbox_bytes: Arc::new(Semaphore::new(INBOX_BYTES_MAX)),
            guests: AtomicUsize::new(0),
            ending: OnceLock::new(),
            ended: CancellationToken::new(),
        };
        (Arc::new(handle), commands)
    }

    /// Only the first ending counts.
    fn finish(self: &Arc<Self>, stages: &Stages, ending: (Reason, &'static str)) {
        if self.ending.set(ending).is_ok() {
            tracing::info!(stage = ?self.name, "{}", ending.1);
            stages.remove(self, false);
            self.inbox_bytes.close();
            self.ended.cancel();
        }
    }

    pub(crate) fn is_delayed(&self) -> bool {
        self.live.is_some()
    }

    /// The ticks that its viewers may go back to, up to its present.
    pub(crate) fn past(&self, rewind_ticks: u64) -> Option<std::ops::RangeInclusive<u64>> {
        let recording = lock(&self.live.as_deref().unwrap_or(self).board).status.recording;
        let (first, now) = (self.recorder_status.first_tick()?, lock(&self.board).status.tick);
        Some(first.0.max(now.saturating_sub(rewind_ticks))..=now)
            .filter(|past| recording && rewind_ticks > 0 && !past.is_empty())
    }

    pub(crate) async fn operate(&self, event: v1::Event) -> Result<(), OperationError> {
        self.ask(|reply| Command::Operate { event, reply }).await.unwrap_or(Err(OperationError::NoStage))
    }

    /// `None` once the stage has ended.
    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(command(reply)).await.ok()?;
        answer.await.ok()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.guests.load(Relaxed) == 0
    }

    /// Waits until the stage ends, and tells why.
    pub(crate) async fn ended(&self) -> (Reason, &'static str) {
        self.ended.cancelled().await;
        self.ending.get().copied().unwrap_or_default()
    }

    /// Where a session goes on. This and those below give `None` once the stage has ended.
    pub(crate) async fn resume(&self, visit: &Arc<Visit>) -> Option<v1::Welcome> {
        self.ask(|reply| Command::Resume { visit: visit.clone(), reply }).await
    }

    /// Queues a batch for the next tick, waiting while the inbox is full.
    pub(crate) async fn submit(
        &self,
        visit: &Arc<Visit>,
        batch: v1::EventBatch,
    ) -> Option<oneshot::Receiver<v1::Acknowledgement>> {
        let bytes = (batch.encoded_len() + size_of_val(&*batch.events)).min(INBOX_BYTES_MAX);
        let _room = self.inbox_bytes.clone().acquire_many_owned(bytes as u32).await.ok()?;
        let (reply, acknowledgement) = oneshot::channel();
        self.inbox.send(Command::Events { visit: visit.clone(), batch, reply, _room }).await.ok()?;
        Some(acknowledgement)
    }

    pub(crate) async fn dump_emitters(&self) -> Option<Vec<EmitterDump>> {
        self.ask(Command::DumpEmitters).await
    }

    pub(crate) async fn explain(&self, question: Question, subject: Option<Subject>) -> Option<Answer> {
        self.ask(|reply| Command::Explain(Inquiry { question, subject, reply })).await
    }

    pub(crate) async fn add_view(&self, outbox: Arc<Outbox>) -> Option<()> {
        self.inbox.send(Command::View(outbox)).await.ok()
    }
}

/// A connection's place in a stage. A stage with none is idle.
#[derive(Debug)]
pub(crate) struct Guest(Arc<StageHandle>);

impl Guest {
    pub(crate) fn new(stage: &Arc<StageHandle>) -> Self {
        stage.guests.fetch_add(1, Relaxed);
        Self(stage.clone())
    }
}

impl std::ops::Deref for Guest {
    type Target = Arc<StageHandle>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.0.guests.fetch_sub(1, Relaxed);
    }
}

/// Starts a stage's task, and that of its delayed twin if it has one.
pub(crate) fn start(stages: &Arc<Stages>, name: &str) -> Vec<Arc<StageHandle>> {
    let (config, (live, commands)) = (&stages.config, StageHandle::new(stages, name.into(), None));
    let delay = (config.delay_seconds > 0.0).then(|| Tap::new(config.rate, config.limits.delay_bytes_max));
    let queue = delay.as_ref().map(|tap| tap.queue().clone());
    spawn(stages, &live, Box::new(Core::new(stages, live.clone(), commands, Taps::new(stages, &live, delay))));
    let delayed = queue.map(|queue| {
        let (twin, commands) = StageHandle::new(stages, format!("{name}{DELAYED_SUFFIX}"), Some(live.clone()));
        let mirror = Mirror::new(commands, config.rate, Outlet::open(stages, &twin));
        spawn(stages, &twin, Box::new(Delayed::new(twin.clone(), mirror, queue, config.delay_seconds)));
        twin
    });
    [live].into_iter().chain(delayed).collect()
}

fn spawn(stages: &Arc<Stages>, handle: &Arc<StageHandle>, core: Box<dyn Ticker>) {
    let (shared, stage) = (stages.clone(), handle.clone());
    stages.tasks.spawn(async move {
        tracing::info!(stage = ?stage.name, "stage opened");
        stage.finish(&shared, run(&shared, &stage, core).await);
    });
}

async fn run(stages: &Stages, stage: &Arc<StageHandle>, mut core: Box<dyn Ticker>) -> (Reason, &'static str) {
    let idle_limit = Duration::from_secs(stages.config.limits.stage_idle_seconds.into());
    let mut pacer = Pacer::new(Instant::now(), stages.config.rate);
    let mut visited = Instant::now();
    loop {
        if stages.stopping.run_until_cancelled(sleep_until(pacer.deadline())).await.is_none() {
            return (Reason::ShuttingDown, "the daemon is stopping");
        }
        let now = Instant::now();
        let slipped = pacer.begin_tick(now);
        if !stage.is_empty() || stage.is_delayed() {
            visited = now;
        } else if now - visited >= idle_limit && stages.remove(stage, true) {
            return (Reason::StageClosed, "the stage closed for lack of game servers and viewers");
        }
        lock(&stage.board).tick_started = Some(now);
        let ticked = tokio::task::spawn_blocking(move || core.tick(slipped).then_some(core)).await;
        lock(&stage.board).tick_started = None;
        core = match ticked {
            Ok(Some(core)) => core,
            Ok(None) => return (Reason::StageClosed, "a game server or an operator closed the stage"),
            Err(error) => {
                tracing::error!(stage = ?stage.name, %error, "a tick failed");
                return (Reason::StageClosed, "the stage failed");
            }
        };
    }
}
