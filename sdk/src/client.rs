//! A game server's connection to one stage.

use std::sync::Arc;

use emberline_proto::{VERSION, v1};
use emberline_transport::{Url, check_name, connect, random_id};
use tokio::task::JoinHandle;

use crate::link::Link;
use crate::{Error, Event, Refusal};

/// How a client presents itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    name: String,
}

impl Options {
    /// Instance ids belong to this name: clients that share it share their instances, which outlive them.
    pub fn named(name: &str) -> Self {
        Self { name: name.into() }
    }
}

/// A game server's connection to one stage. Dropping it closes it, and abandons what was not yet sent.
#[derive(Debug)]
pub struct Client {
    link: Arc<Link>,
    task: Option<JoinHandle<()>>,
}

impl Client {
    /// Connects to `emberline://HOST:PORT/STAGE?cert=SHA256`, and creates the stage if it is not open.
    ///
    /// It needs a tokio runtime, on which the client's task then runs.
    pub async fn connect(url: &str, options: Options) -> Result<Self, Error> {
        let url = url.parse::<Url>().map_err(|error| Error::Invalid(error.to_string()))?;
        check_name("sender", &options.name).map_err(Error::Invalid)?;
        let role = v1::hello::Role::GameServer.into();
        let hello =
            v1::Hello { version: VERSION, role, name: options.name, session: random_id(), ..v1::Hello::default() };
        let session = connect(&url, hello.clone()).await?;
        let link = Arc::new(Link::default());
        let carrier = link.clone();
        let task = tokio::spawn(async move { carrier.run(session, url, hello).await });
        Ok(Self { link, task: Some(task) })
    }

    /// Queues an event without waiting, and returns its number, which counts from 1.
    ///
    /// An event may be 3 MiB, and 16 MiB of them may wait to be acknowledged.
    pub fn send(&self, event: impl Into<Event>) -> Result<u64, Error> {
        let sequence = self.link.queue().push(event.into().0)?;
        self.link.work.notify_one();
        Ok(sequence)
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
    pub async fn flush(&self) -> Result<Vec<Refusal>, Error> {
        let last = self.link.queue().last();
        loop {
            let progress = self.link.progress.notified();
            {
                let mut queue = self.link.queue();
                if queue.acknowledged() >= last {
                    return Ok(queue.refusals.drain(..).collect());
                }
                queue.failure.clone().map_or(Ok(()), Err)?;
            }
            progress.await;
        }
    }

    /// The refusals that have come since they were last taken, without waiting. The latest 65,536 are kept.
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.link.queue().refusals.drain(..).collect()
    }

    /// Closes the connection, and waits a moment for the daemon to hear of it. [`Client::flush`] first, to lose nothing.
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
