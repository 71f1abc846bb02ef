//! The background task that carries a client's queue to the daemon.

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason};
use emberline_transport::{Error, Session, Url, connect, random_id};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout_at};

use crate::queue::Queue;

/// The pause between attempts doubles from the first to the second, and is up to half as long again by chance.
const PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
/// A batch waits this long for the rest of the game's tick.
const GATHERING: Duration = Duration::from_millis(1);
/// A client that closes waits this long for the daemon to acknowledge its last events.
const CLOSING_PATIENCE: Duration = Duration::from_secs(2);
const CLOCK_PERIOD: Duration = Duration::from_millis(250);

/// What a client and its task share.
#[derive(Debug)]
pub(crate) struct Link {
    queue: Mutex<Queue>,
    url: Mutex<Url>,
    hello: v1::Hello,
    /// There is something to send; and someone waits for it.
    pub(crate) work: Notify,
    pub(crate) hurry: Notify,
    /// Something was acknowledged, or the link failed.
    pub(crate) progress: Notify,
    /// The client is gone.
    pub(crate) closing: Notify,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub(crate) fn new(url: Url, hello: v1::Hello) -> Self {
        let (queue, work, hurry, progress, closing) = Default::default();
        Self { queue, url: url.into(), hello, work, hurry, progress, closing }
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.queue)
    }

    pub(crate) fn set_token(&self, token: &str) {
        lock(&self.url).token = token.trim().into();
    }

    pub(crate) async fn connect(&self) -> Result<Session, Error> {
        let url = lock(&self.url).clone();
        let session = connect(&url, self.hello.clone()).await?;
        self.queue().resume(&session.welcome);
        self.progress.notify_waiters();
        Ok(session)
    }

    pub(crate) async fn run(&self, mut session: Option<Session>) {
        let failure = tokio::select! {
            Err(failure) = self.carry_across_reconnects(&mut session) => failure.into(),
            () = self.closed_and_flushed() => crate::Error::Connection("the client is closed".into()),
            never = self.keep_time() => match never {},
        };
        self.queue().disconnect(failure.clone());
        self.queue().failure = Some(failure);
        self.progress.notify_waiters();
        if let Some(session) = session {
            session.close().await;
        }
    }

    async fn closed_and_flushed(&self) {
        self.closing.notified().await;
        let last = self.queue().last();
        if tokio::time::timeout(CLOSING_PATIENCE, self.settled(last)).await.is_err() {
            let events = self.queue().status().queued;
            tracing::warn!(events, "the client has closed with events that the daemon has not acknowledged");
        }
    }

    /// Waits until every event up to this number is acknowledged.
    pub(crate) async fn settled(&self, last: u64) {
        self.hurry.notify_one();
        loop {
            let progress = self.progress.notified();
            if self.queue().has_settled(last) {
                return;
            }
            progress.await;
        }
    }

    /// So that sending reads no clock.
    async fn keep_time(&self) -> Infallible {
        let start = Instant::now();
        loop {
            sleep(CLOCK_PERIOD).await;
            self.queue().now = start.elapsed();
            self.work.notify_one();
        }
    }

    async fn carry_across_reconnects(&self, held: &mut Option<Session>) -> Result<Infallible, Error> {
        let (mut pause, mut told) = (PAUSES[0], None);
        loop {
            let Err(error) = match held {
                Some(session) => self.carry(session).await,
                None => match self.connect().await {
                    Ok(session) => self.carry(held.insert(session)).await,
                    Err(error) => Err(error),
                },
            };
            if let Some(session) = held.take() {
                session.connection.close(0_u32.into(), b"");
                (pause, told) = (PAUSES[0], None);
            }
            if matches!(error, Error::Goodbye { reason: Reason::StageClosed | Reason::ProtocolError, .. }) {
                return Err(error);
            }
            let fault = crate::Error::from(error);
            if told.replace(fault.clone()).as_ref() != Some(&fault) {
                tracing::warn!("{fault}; trying again");
            }
            self.queue().disconnect(fault);
            sleep(pause + pause * (random_id() % 50) as u32 / 100).await;
            pause = (2 * pause).min(PAUSES[1]);
        }
    }

    async fn carry(&self, Session { sender, reader, welcome, .. }: &mut Session) -> Result<Infallible, Error> {
        // A little under a tick, so that a game at the stage's own rate never falls behind it.
        let spacing = Duration::from_millis(750) / welcome.tick_rate.max(1);
        let writing = async {
            let mut due = Instant::now();
            loop {
                while let Some(batch) = { self.queue().next_batch() } {
                    due = if batch.events.is_empty() { due } else { Instant::now() + spacing };
                    let is_last = self.queue().unsent() < batch.events.len().max(1);
                    Session::send(sender, client_message::Kind::Events(batch)).await?;
                    if is_last {
                        break;
                    }
                }
                if self.queue().unsent() == 0 {
                    self.work.notified().await;
                }
                _ = timeout_at(due.max(Instant::now() + GATHERING), self.hurry.notified()).await;
            }
        };
        let reading = async {
            loop {
                if let daemon_message::Kind::Acknowledgement(acknowledgement) = Session::receive(reader).await? {
                    self.queue().acknowledge(acknowledgement);
                    self.progress.notify_waiters();
                }
            }
        };
        // Reading goes first, so that acknowledgements that have arrived count even if a write has failed.
        tokio::select! {
            biased;
            ended = reading => ended,
            ended = writing => ended,
        }
    }
}
