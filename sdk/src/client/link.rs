//! The background task that carries a client's queue to the daemon.
//!
//! # How it works
//! The game and the task share the queue behind a lock, which is never held across I/O. [`Link::run`] does three things
//! at once, until the client closes or can never go on.
//!
//! ```text
//! run ─┬─ connect ─▶ exchange ─▶ pause ─▶ connect…     exchange ─┬─ write event batches
//!      ├─ wait for the client to close                           └─ read acknowledgements
//!      └─ keep the queue's clock
//! ```

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason};
use emberline_transport::{Error as TransportError, MessageReader, SendStream, Session, Url, connect, random_id};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::error::Error;
use crate::queue::Queue;

/// The pause after the first failed attempt to connect. It doubles with each further failure.
const RETRY_PAUSE_MIN: Duration = Duration::from_millis(100);
/// The pause between attempts stops doubling here.
const RETRY_PAUSE_MAX: Duration = Duration::from_secs(1);
/// A pause is longer by chance, by up to this many percent, so that the clients of a daemon do not all return at once.
const RETRY_JITTER_PERCENT: u64 = 50;
/// An event batch waits this long for the rest of the game's tick.
const GATHERING_TIME: Duration = Duration::from_millis(1);
/// This, over the tick rate, is the time between event batches. It is a little under a tick, so that a game at the
/// stage's own rate never falls behind it.
const SPACING_AT_ONE_TICK_A_SECOND: Duration = Duration::from_millis(750);
/// A client that closes waits this long for the daemon to acknowledge its last events.
const CLOSING_TIMEOUT: Duration = Duration::from_secs(2);
/// How often the queue's clock is set.
const CLOCK_PERIOD: Duration = Duration::from_millis(250);

/// What a client and its task share.
#[derive(Debug)]
pub(super) struct Link {
    queue: Mutex<Queue>,
    /// The URL for the next connection. Its token may change.
    url: Mutex<Url>,
    hello: v1::Hello,
    /// Tells the task that there may be something to send.
    pub(super) has_work: Notify,
    /// Tells the task that someone waits for its events, so that it sends them without the usual spacing.
    pub(super) hurry: Notify,
    /// Tells whoever flushes that something was acknowledged, or that the link has connected or failed.
    pub(super) progress: Notify,
    /// Tells whoever waits for feedback that some may have come.
    pub(super) has_feedback: Notify,
    /// Tells the task that the client is gone.
    pub(super) closing: Notify,
}

/// A panic on one of the game's threads must not stop the others from using the client.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub(super) fn new(url: Url, hello: v1::Hello) -> Self {
        Self {
            queue: Mutex::default(),
            url: Mutex::new(url),
            hello,
            has_work: Notify::new(),
            hurry: Notify::new(),
            progress: Notify::new(),
            has_feedback: Notify::new(),
            closing: Notify::new(),
        }
    }

    pub(super) fn queue(&self) -> MutexGuard<'_, Queue> {
        lock(&self.queue)
    }

    pub(super) fn set_token(&self, token: &str) {
        lock(&self.url).token = token.trim().into();
    }

    /// Makes one attempt to connect, and prepares the queue for the new connection.
    pub(super) async fn connect(&self) -> Result<Session, TransportError> {
        let url = lock(&self.url).clone();
        let session = connect(&url, self.hello.clone()).await?;
        self.queue().resume(&session.welcome);
        self.has_feedback.notify_one();
        self.progress.notify_waiters();
        Ok(session)
    }

    /// Runs until the client has closed or can never go on. It starts on `session`, if there is one already.
    pub(super) async fn run(&self, mut session: Option<Session>) {
        let failure = tokio::select! {
            Err(failure) = self.stay_connected(&mut session) => failure.into(),
            () = self.wait_until_closed() => Error::Connection("the client is closed".into()),
            never = self.keep_time() => match never {},
        };
        self.queue().disconnect(failure.clone());
        self.queue().failure = Some(failure);
        self.progress.notify_waiters();
        if let Some(session) = session {
            session.close().await;
        }
    }

    /// Waits until every event up to the one with this number is acknowledged.
    pub(super) async fn wait_until_settled(&self, last_number: u64) {
        self.hurry.notify_one();
        loop {
            // Listening starts before the check, so that no progress between the two is missed.
            let progress = self.progress.notified();
            if self.queue().has_settled(last_number) {
                return;
            }
            progress.await;
        }
    }

    /// Waits until the client is gone, and its last events have been acknowledged or have had their time.
    async fn wait_until_closed(&self) {
        self.closing.notified().await;
        let last_number = self.queue().last_number();
        if timeout(CLOSING_TIMEOUT, self.wait_until_settled(last_number)).await.is_err() {
            let events = self.queue().status().queued;
            tracing::warn!(events, "the client has closed with events that the daemon has not acknowledged");
        }
    }

    /// Keeps the queue's clock, so that sending an event reads no clock.
    async fn keep_time(&self) -> Infallible {
        let start = Instant::now();
        loop {
            sleep(CLOCK_PERIOD).await;
            self.queue().now = start.elapsed();
            // An inquiry may have become due.
            self.has_work.notify_one();
        }
    }

    /// Connects again and again, until the daemon says that no later attempt could help.
    ///
    /// The open session lives in the caller's `slot`, so that it can still be closed after this is cancelled.
    async fn stay_connected(&self, slot: &mut Option<Session>) -> Result<Infallible, TransportError> {
        let mut pause = RETRY_PAUSE_MIN;
        let mut logged_fault = None;
        loop {
            let Err(error) = self.connect_and_exchange(slot).await;
            if let Some(session) = slot.take() {
                // This attempt did connect, so a new outage begins.
                session.connection.close(0, "");
                pause = RETRY_PAUSE_MIN;
                logged_fault = None;
            }
            if matches!(error, TransportError::Goodbye { reason: Reason::StageClosed | Reason::ProtocolError, .. }) {
                return Err(error);
            }

            let fault = Error::from(error);
            if logged_fault.as_ref() != Some(&fault) {
                tracing::warn!("{fault}; trying again");
                logged_fault = Some(fault.clone());
            }
            self.queue().disconnect(fault);

            let jitter_percent = (random_id() % RETRY_JITTER_PERCENT) as u32;
            sleep(pause + pause * jitter_percent / 100).await;
            pause = (2 * pause).min(RETRY_PAUSE_MAX);
        }
    }

    /// Carries events on the session in `slot`, or on a new one, until that ends.
    async fn connect_and_exchange(&self, slot: &mut Option<Session>) -> Result<Infallible, TransportError> {
        let session = match slot {
            Some(session) => session,
            None => slot.insert(self.connect().await?),
        };
        let spacing = SPACING_AT_ONE_TICK_A_SECOND / session.welcome.tick_rate.max(1);
        // Reading goes first, so that acknowledgements that have arrived count even if a write has failed.
        tokio::select! {
            biased;
            ended = self.read_acknowledgements(&mut session.reader) => ended,
            ended = self.write_event_batches(&mut session.sender, spacing) => ended,
        }
    }

    async fn read_acknowledgements(&self, reader: &mut MessageReader) -> Result<Infallible, TransportError> {
        loop {
            match Session::receive(reader).await? {
                daemon_message::Kind::Acknowledgement(acknowledgement) => {
                    self.queue().acknowledge(acknowledgement);
                    self.progress.notify_waiters();
                }
                daemon_message::Kind::Feedback(batch) => {
                    self.queue().receive_feedback(batch);
                    self.has_feedback.notify_one();
                }
                _ => {}
            }
        }
    }

    async fn write_event_batches(
        &self,
        sender: &mut SendStream,
        spacing: Duration,
    ) -> Result<Infallible, TransportError> {
        let mut next_due = Instant::now();
        loop {
            // The braces let go of the lock before the write.
            while let Some(event_batch) = { self.queue().next_event_batch() } {
                if !event_batch.events.is_empty() {
                    next_due = Instant::now() + spacing;
                }
                // A backlog goes without spacing, for as long as the rest is no smaller than this event batch.
                let has_backlog = self.queue().unsent_count() >= event_batch.events.len().max(1);
                Session::send(sender, client_message::Kind::Events(event_batch)).await?;
                if !has_backlog {
                    break;
                }
            }
            if self.queue().unsent_count() == 0 {
                self.has_work.notified().await;
            }
            let deadline = next_due.max(Instant::now() + GATHERING_TIME);
            let _ = timeout_at(deadline, self.hurry.notified()).await;
        }
    }
}
