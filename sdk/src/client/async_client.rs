//! The client for a game that runs on tokio.

use std::sync::Arc;
use std::time::Duration;

use emberline_transport::Url;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::link::Link;
use super::options::Options;
use crate::error::Error;
use crate::events::Event;
use crate::feedback::Feedback;
use crate::queue::Status;
use crate::refusal::Refusal;

/// A flush gives up after this long with no connection.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(10);

/// A game server's connection to one stage. Dropping it closes it as [`Client::close`] does, in the background.
///
/// ```no_run
/// use emberline_sdk::{Client, Error, Options, Spawn};
///
/// async fn explode(url: &str) -> Result<(), Error> {
///     let client = Client::connect(url, Options::named("match-12")).await?;
///
///     // Sending only queues the event. The daemon's verdict comes later, with the event's number.
///     let number = client.send(Spawn::new("explosion").position([4.0, 0.0, 2.0]))?;
///     for refusal in client.flush().await? {
///         assert_eq!(refusal.sequence, number);
///         eprintln!("the explosion was refused: {refusal}");
///     }
///
///     client.close().await;
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Client {
    pub(super) link: Arc<Link>,
    /// The task that runs the link. A [`Handle`](crate::Handle)'s client has none, since the handle's thread runs it.
    task: Option<JoinHandle<()>>,
}

impl Client {
    /// Connects to `emberline://HOST:PORT/STAGE?cert=SHA256`, and creates the stage if it is not open.
    ///
    /// It needs a tokio runtime, on which the client's task then runs.
    pub async fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let mut client = Self::unstarted(url, options)?;
        let session = client.link.connect().await?;
        let link = client.link.clone();
        client.task = Some(tokio::spawn(async move { link.run(Some(session)).await }));
        Ok(client)
    }

    /// Makes a client as [`Client::connect`] does, but connects in the background, so that a game can start while the
    /// daemon is down.
    pub fn start(url: &str, options: Options) -> Result<Self, Error> {
        let runtime = tokio::runtime::Handle::try_current()
            .map_err(|_| Error::Invalid("there is no tokio runtime here; a Handle needs none".into()))?;
        let mut client = Self::unstarted(url, options)?;
        let link = client.link.clone();
        client.task = Some(runtime.spawn(async move { link.run(None).await }));
        Ok(client)
    }

    /// A client whose link nothing runs yet.
    pub(super) fn unstarted(url: &str, options: Options) -> Result<Self, Error> {
        let url = url.parse::<Url>().map_err(|error| Error::Invalid(error.to_string()))?;
        let hello = options.into_hello()?;
        Ok(Self { link: Arc::new(Link::new(url, hello)), task: None })
    }

    /// Queues an event without waiting, and returns its number, which counts from 1. A move that supersedes an unsent
    /// one joins it, and has its number.
    ///
    /// An event may be 3 MiB, and 16 MiB of them may wait. Past that a connected client fails with [`Error::QueueFull`].
    /// One with no connection makes room instead: it keeps what lasts, and drops and counts the rest.
    pub fn send(&self, event: impl Into<Event>) -> Result<u64, Error> {
        let Event(message) = event.into();
        let mut queue = self.link.queue();
        let is_first_unsent = queue.unsent_count() == 0;
        let number = queue.push(message)?;
        drop(queue);

        // While there are unsent events, the task is awake already.
        if is_first_unsent {
            self.link.has_work.notify_one();
        }
        Ok(number)
    }

    /// Gives the token for later connections. The daemon ends a connection whose token expires, and the client then
    /// makes another.
    pub fn set_token(&self, token: &str) {
        self.link.set_token(token);
    }

    /// Says how the client is doing.
    pub fn status(&self) -> Status {
        self.link.queue().status()
    }

    /// Says what the game's clock reads now, in seconds. Frames carry it on to viewers.
    pub fn set_game_time(&self, seconds: f64) -> Result<(), Error> {
        if !seconds.is_finite() {
            return Err(Error::Invalid(format!("the game time {seconds} is not finite")));
        }
        self.link.queue().game_time = Some(seconds);
        self.link.has_work.notify_one();
        Ok(())
    }

    /// Waits until the daemon has acknowledged every event sent so far, and then takes the refusals.
    ///
    /// It fails after 10 s with no connection. The client goes on trying, and keeps its events.
    pub async fn flush(&self) -> Result<Vec<Refusal>, Error> {
        let last_number = self.link.queue().last_number();
        let mut is_overdue = false;
        self.link.hurry.notify_one();
        loop {
            // Listening starts before the check, so that no progress between the two is missed.
            let progress = self.link.progress.notified();
            if let Some(outcome) = self.flush_outcome(last_number, is_overdue) {
                return outcome;
            }
            is_overdue = timeout(FLUSH_TIMEOUT, progress).await.is_err();
        }
    }

    /// How a flush of the events up to `last_number` ends, or `None` if it is to wait on.
    fn flush_outcome(&self, last_number: u64, is_overdue: bool) -> Option<Result<Vec<Refusal>, Error>> {
        let mut queue = self.link.queue();
        if queue.has_settled(last_number) {
            return Some(Ok(queue.take_refusals()));
        }
        if let Some(failure) = &queue.failure {
            return Some(Err(failure.clone()));
        }
        // A daemon that is connected but slow gives no fault, and is waited for.
        if is_overdue { queue.status().fault.map(Err) } else { None }
    }

    /// Takes the refusals that have come since they were last taken, without waiting. The latest 65,536 are kept.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.link.queue().take_refusals()
    }

    /// Takes the feedback that has come since it was last taken, oldest first, without waiting. The latest 65,536 items
    /// are kept.
    pub fn take_feedback(&self) -> Vec<Feedback> {
        self.link.queue().take_feedback()
    }

    /// Waits until there is feedback, and takes all of it. Dropping the future loses none.
    pub async fn next_feedback(&self) -> Vec<Feedback> {
        loop {
            let feedback = self.take_feedback();
            if !feedback.is_empty() {
                return feedback;
            }
            self.link.has_feedback.notified().await;
        }
    }

    /// Waits up to 2 s for the daemon to acknowledge the client's last events, and closes the connection.
    pub async fn close(mut self) {
        self.link.closing.notify_one();
        if let Some(task) = self.task.take() {
            // It fails only if the runtime is shutting down.
            let _ = task.await;
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.link.closing.notify_one();
    }
}
