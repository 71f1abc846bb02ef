//! A game server's connection to one stage.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::{EVENTS_VERSION, v1};
use emberline_transport::{Url, check_name, random_id};
use tokio::task::JoinHandle;

use crate::link::Link;
use crate::{Error, Event, Refusal, Status};

/// A flush gives up after this long with no connection.
const FLUSH_PATIENCE: Duration = Duration::from_secs(10);

/// How a client presents itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    name: String,
    linger_seconds: Option<u32>,
}

impl Options {
    /// Instance ids belong to this name: clients that share it share their instances, which outlive them.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), linger_seconds: None }
    }

    /// Its instances stop once it has been gone this long, rounded up to seconds. If it returns, it restores them.
    #[must_use]
    pub fn linger(self, time: Duration) -> Self {
        Self { linger_seconds: Some(time.as_secs_f64().ceil() as u32), ..self }
    }
}

/// A game server's connection to one stage. Dropping it closes it as [`Client::close`] does, in the background.
#[derive(Debug)]
pub struct Client {
    pub(crate) link: Arc<Link>,
    task: Option<JoinHandle<()>>,
}

impl Client {
    /// Connects to `emberline://HOST:PORT/STAGE?cert=SHA256`, and creates the stage if it is not open.
    ///
    /// It needs a tokio runtime, on which the client's task then runs.
    pub async fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let mut client = Self::unstarted(url, options)?;
        let (session, link) = (client.link.connect().await?, client.link.clone());
        client.task = Some(tokio::spawn(async move { link.run(Some(session)).await }));
        Ok(client)
    }

    /// The same, but it connects in the background, so a game can start while the daemon is down.
    pub fn start(url: &str, options: Options) -> Result<Self, Error> {
        let runtime = tokio::runtime::Handle::try_current()
            .map_err(|_| Error::Invalid("there is no tokio runtime here; a Handle needs none".into()))?;
        let mut client = Self::unstarted(url, options)?;
        let link = client.link.clone();
        client.task = Some(runtime.spawn(async move { link.run(None).await }));
        Ok(client)
    }

    pub(crate) fn unstarted(url: &str, Options { name, linger_seconds }: Options) -> Result<Self, Error> {
        let url = url.parse::<Url>().map_err(|error| Error::Invalid(error.to_string()))?;
        check_name("sender", &name).map_err(Error::Invalid)?;
        let role = v1::hello::Role::GameServer.into();
        let hello = v1::Hello {
            version: EVENTS_VERSION,
            role,
            name,
            session: random_id(),
            linger_seconds,
            ..v1::Hello::default()
        };
        Ok(Self { link: Arc::new(Link::new(url, hello)), task: None })
    }

    /// Queues an event without waiting, and returns its number, which counts from 1. A move that supersedes an unsent
    /// one joins it, and has its number.
    ///
    /// An event may be 3 MiB, and 16 MiB of them may wait. Past that a connected client fails with [`Error::QueueFull`].
    /// One with no connection makes room instead: it keeps what lasts, and drops and counts the rest.
    pub fn send(&self, event: impl Into<Event>) -> Result<u64, Error> {
        let (event, mut queue) = (event.into().0, self.link.queue());
        let (is_first, number) = (queue.unsent() == 0, queue.push(event)?);
        drop(queue);
        if is_first {
            self.link.work.notify_one();
        }
        Ok(number)
    }

    /// Gives the token for later connections. The daemon ends a connection whose token expires, and the client then makes another.
    pub fn set_token(&self, token: &str) {
        self.link.set_token(token);
    }

    /// How it is doing.
    pub fn status(&self) -> Status {
        self.link.queue().status()
    }

    /// Says what the game's clock reads now, in seconds. Frames carry it on to viewers.
    pub fn set_game_time(&self, seconds: f64) -> Result<(), Error> {
        if !seconds.is_finite() {
            return Err(Error::Invalid(format!("the game time {seconds} is not finite")));
        }
        self.link.queue().game_time = Some(seconds);
        self.link.work.notify_one();
        Ok(())
    }

    /// Waits until the daemon has acknowledged every event sent so far, and then takes the refusals.
    ///
    /// It fails after 10 s with no connection. The client goes on trying, and keeps its events.
    pub async fn flush(&self) -> Result<Vec<Refusal>, Error> {
        let last = self.link.queue().last();
        let mut is_overdue = false;
        self.link.hurry.notify_one();
        loop {
            let progress = self.link.progress.notified();
            {
                let mut queue = self.link.queue();
                if queue.has_settled(last) {
                    return Ok(queue.take_refusals());
                }
                queue.failure.clone().or(queue.status().fault.filter(|_| is_overdue)).map_or(Ok(()), Err)?;
            }
            is_overdue = tokio::time::timeout(FLUSH_PATIENCE, progress).await.is_err();
        }
    }

    /// The refusals that have come since they were last taken, without waiting. The latest 65,536 are kept.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.link.queue().take_refusals()
    }

    /// Waits up to 2 s for the daemon to acknowledge its last events, and closes the connection.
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
