//! A running stage: the handle that connections hold, and the task that ticks it.

mod core;
mod pacer;
mod sessions;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_sim::{EmitterDump, Sender};
use prost::Message;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::core::Core;
use self::pacer::Pacer;
use crate::StageStatus;
use crate::monitor::Board;
use crate::outbox::Outbox;
use crate::stages::Stages;

/// The memory of the events that wait for one stage.
const INBOX_BYTES_MAX: usize = 8 << 20;
const INBOX_COMMANDS_MAX: usize = 4096;

enum Command {
    /// Asks for the last event that a session has had taken.
    Resume {
        session: u64,
        reply: oneshot::Sender<u64>,
    },
    Events {
        sender: Sender,
        session: u64,
        batch: v1::EventBatch,
        reply: oneshot::Sender<v1::Acknowledgement>,
        /// Its share of the inbox's bytes, until it is applied.
        _room: OwnedSemaphorePermit,
    },
    View(Arc<Outbox>),
    DumpEmitters(oneshot::Sender<Vec<EmitterDump>>),
}

/// A stage, from outside.
#[derive(Debug)]
pub(crate) struct StageHandle {
    pub(crate) name: String,
    pub(crate) epoch: u64,
    pub(crate) board: Mutex<Board>,
    inbox: mpsc::Sender<Command>,
    inbox_bytes: Arc<Semaphore>,
    guests: AtomicUsize,
    ending: OnceLock<(Reason, &'static str)>,
    ended: CancellationToken,
}

impl StageHandle {
    pub(crate) fn is_empty(&self) -> bool {
        self.guests.load(Relaxed) == 0
    }

    /// Waits until the stage ends, and tells why.
    pub(crate) async fn ended(&self) -> (Reason, &'static str) {
        self.ended.cancelled().await;
        self.ending.get().copied().unwrap_or_default()
    }

    /// The last event of a session that the stage has taken. This and the three below give `None` once the stage has ended.
    pub(crate) async fn resume(&self, session: u64) -> Option<u64> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(Command::Resume { session, reply }).await.ok()?;
        answer.await.ok()
    }

    /// Queues a batch for the next tick, waiting while the inbox is full.
    pub(crate) async fn submit(
        &self,
        sender: &Sender,
        session: u64,
        batch: v1::EventBatch,
    ) -> Option<oneshot::Receiver<v1::Acknowledgement>> {
        let bytes = (batch.encoded_len() + size_of_val(&*batch.events)).min(INBOX_BYTES_MAX);
        let _room = self.inbox_bytes.clone().acquire_many_owned(bytes as u32).await.ok()?;
        let (reply, acknowledgement) = oneshot::channel();
        self.inbox.send(Command::Events { sender: sender.clone(), session, batch, reply, _room }).await.ok()?;
        Some(acknowledgement)
    }

    pub(crate) async fn dump_emitters(&self) -> Option<Vec<EmitterDump>> {
        let (reply, answer) = oneshot::channel();
        self.inbox.send(Command::DumpEmitters(reply)).await.ok()?;
        answer.await.ok()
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

/// Starts a stage's task.
pub(crate) fn start(stages: &Arc<Stages>, name: &str) -> Arc<StageHandle> {
    let (epoch, (inbox, commands)) = (emberline_transport::random_id(), mpsc::channel(INBOX_COMMANDS_MAX));
    let mut board = Board::default();
    let tick_rate = stages.config.rate.per_second();
    board.status =
        StageStatus { name: name.into(), epoch: format!("{epoch:016x}"), tick_rate, ..StageStatus::default() };
    let handle = Arc::new(StageHandle {
        name: name.into(),
        epoch,
        board: Mutex::new(board),
        inbox,
        inbox_bytes: Arc::new(Semaphore::new(INBOX_BYTES_MAX)),
        guests: AtomicUsize::new(0),
        ending: OnceLock::new(),
        ended: CancellationToken::new(),
    });
    let core = Box::new(Core::new(stages, handle.clone(), commands));
    let (shared, stage) = (stages.clone(), handle.clone());
    stages.tasks.spawn(async move {
        tracing::info!(stage = ?stage.name, "stage opened");
        let ending = run(&shared, &stage, core).await;
        tracing::info!(stage = ?stage.name, "{}", ending.1);
        shared.remove(&stage, false);
        stage.ending.get_or_init(|| ending);
        stage.inbox_bytes.close();
        stage.ended.cancel();
    });
    handle
}

async fn run(stages: &Stages, stage: &Arc<StageHandle>, mut core: Box<Core>) -> (Reason, &'static str) {
    let idle_limit = Duration::from_secs(stages.config.limits.stage_idle_seconds.into());
    let mut pacer = Pacer::new(Instant::now(), stages.config.rate);
    let mut visited = Instant::now();
    loop {
        if stages.stopping.run_until_cancelled(sleep_until(pacer.deadline())).await.is_none() {
            return (Reason::ShuttingDown, "the daemon is stopping");
        }
        let now = Instant::now();
        let slipped = pacer.begin_tick(now);
        if !stage.is_empty() {
            visited = now;
        } else if now - visited >= idle_limit && stages.remove(stage, true) {
            return (Reason::StageClosed, "the stage closed for lack of game servers and viewers");
        }
        let tick = tokio::task::spawn_blocking(move || core.tick(slipped).then_some(core));
        core = match tick.await {
            Ok(Some(core)) => core,
            Ok(None) => return (Reason::StageClosed, "a game server closed the stage"),
            Err(error) => {
                tracing::error!(stage = ?stage.name, %error, "a tick failed");
                return (Reason::StageClosed, "the stage failed");
            }
        };
    }
}
