//! A client for a game that has no async runtime.

use std::sync::mpsc;
use std::thread::JoinHandle;
use std::time::Duration;

use crate::{Client, Error, Event, Options, Refusal, Status};

/// A [`Client`] with a thread of its own. Any thread may use it. Dropping it closes it, once its events are sent.
#[derive(Debug)]
pub struct Handle {
    client: std::sync::Arc<Client>,
    runtime: tokio::runtime::Handle,
    thread: Option<JoinHandle<()>>,
}

impl Handle {
    /// Returns at once, and connects in the background. It fails only for a bad URL or name, or if no thread can be made.
    pub fn start(url: &str, options: Options) -> Result<Self, Error> {
        let unable = |error| Error::Connection(format!("cannot start the client's thread: {error}"));
        let client = Client::unstarted(url, options)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unable)?;
        let (link, handle) = (client.link.clone(), runtime.handle().clone());
        let thread = std::thread::Builder::new().name("emberline".into()).spawn(move || {
            runtime.block_on(link.run(None));
            // A lookup of the host's name may still be waiting.
            runtime.shutdown_background();
        });
        Ok(Self { client: client.into(), runtime: handle, thread: Some(thread.map_err(unable)?) })
    }

    /// See [`Client::send`].
    pub fn send(&self, event: impl Into<Event>) -> Result<u64, Error> {
        self.client.send(event)
    }

    /// See [`Client::set_game_time`].
    pub fn set_game_time(&self, seconds: f64) -> Result<(), Error> {
        self.client.set_game_time(seconds)
    }

    /// See [`Client::set_token`].
    pub fn set_token(&self, token: &str) {
        self.client.set_token(token);
    }

    /// See [`Client::take_refusals`].
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.client.take_refusals()
    }

    /// See [`Client::status`].
    pub fn status(&self) -> Status {
        self.client.status()
    }

    /// Blocks until the daemon has acknowledged every event sent so far. If that takes over `patience`, the error says why.
    pub fn flush(&self, patience: Duration) -> Result<(), Error> {
        let (client, last, (tell, told)) = (self.client.clone(), self.client.link.queue().last(), mpsc::channel());
        let waiting = self.runtime.spawn(async move {
            client.link.settled(last).await;
            tell.send(())
        });
        // The task goes with the runtime if the client fails.
        _ = told.recv_timeout(patience);
        waiting.abort();
        let queue = self.client.link.queue();
        let late =
            || queue.status().fault.unwrap_or_else(|| Error::Connection("the daemon has not answered in time".into()));
        queue.has_settled(last).then_some(()).ok_or_else(late)
    }
}

impl Drop for Handle {
    /// Waits up to 2 s for the daemon to acknowledge its last events.
    fn drop(&mut self) {
        self.client.link.closing.notify_one();
        self.thread.take().map(JoinHandle::join);
    }
}
