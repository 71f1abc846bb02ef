//! The client for a game that has no async runtime.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::runtime;

use super::async_client::Client;
use super::options::Options;
use crate::error::Error;
use crate::events::Event;
use crate::feedback::Feedback;
use crate::queue::Status;
use crate::refusal::Refusal;

/// A [`Client`] with a thread of its own. Any thread may use it. Dropping it closes it, once its events are sent.
///
/// ```no_run
/// use std::time::Duration;
///
/// use emberline_sdk::{Error, Handle, Move, Options, Spawn};
///
/// fn carry_torch(url: &str, path: &[[f64; 3]]) -> Result<(), Error> {
///     let effects = Handle::start(url, Options::named("match-12"))?;
///     effects.send(Spawn::new("torch").id(1))?;
///     for &position in path {
///         effects.send(Move::new(1).position(position))?;
///         std::thread::sleep(Duration::from_secs(1) / 60);
///     }
///     effects.flush(Duration::from_secs(5))
/// }
/// ```
#[derive(Debug)]
pub struct Handle {
    client: Client,
    /// The runtime that the thread runs.
    runtime: runtime::Handle,
    /// The thread, until dropping joins it.
    thread: Option<JoinHandle<()>>,
}

impl Handle {
    /// Returns at once, and connects in the background. It fails only for a bad URL or name, or if no thread can be made.
    pub fn start(url: &str, options: Options) -> Result<Self, Error> {
        let client = Client::unstarted(url, options)?;
        let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(thread_error)?;
        let runtime_handle = runtime.handle().clone();

        let link = client.link.clone();
        let run_link = move || {
            runtime.block_on(link.run(None));
            // A lookup of the host's name may still be waiting, and dropping the runtime would wait for it.
            runtime.shutdown_background();
        };
        let thread = thread::Builder::new().name("emberline".into()).spawn(run_link).map_err(thread_error)?;
        Ok(Self { client, runtime: runtime_handle, thread: Some(thread) })
    }

    /// Queues an event without waiting, and returns its number. See [`Client::send`].
    pub fn send(&self, event: impl Into<Event>) -> Result<u64, Error> {
        self.client.send(event)
    }

    /// Says what the game's clock reads now, in seconds. See [`Client::set_game_time`].
    pub fn set_game_time(&self, seconds: f64) -> Result<(), Error> {
        self.client.set_game_time(seconds)
    }

    /// Gives the token for later connections. See [`Client::set_token`].
    pub fn set_token(&self, token: &str) {
        self.client.set_token(token);
    }

    /// Takes the refusals that have come since they were last taken. See [`Client::take_refusals`].
    pub fn take_refusals(&self) -> Vec<Refusal> {
        self.client.take_refusals()
    }

    /// Takes the feedback that has come since it was last taken. See [`Client::take_feedback`].
    pub fn take_feedback(&self) -> Vec<Feedback> {
        self.client.take_feedback()
    }

    /// Says how the client is doing.
    pub fn status(&self) -> Status {
        self.client.status()
    }

    /// Blocks until the daemon has acknowledged every event sent so far. If that takes over `timeout`, the error says
    /// why.
    pub fn flush(&self, timeout: Duration) -> Result<(), Error> {
        let link = self.client.link.clone();
        let last_number = link.queue().last_number();
        let (settled_sender, settled_receiver) = mpsc::channel();
        let waiting = self.runtime.spawn(async move {
            link.wait_until_settled(last_number).await;
            settled_sender.send(())
        });
        // If the client fails, the task goes with the runtime, and the closed channel ends this wait early.
        let _ = settled_receiver.recv_timeout(timeout);
        waiting.abort();

        let queue = self.client.link.queue();
        if queue.has_settled(last_number) {
            return Ok(());
        }
        let fault = queue.status().fault;
        Err(fault.unwrap_or_else(|| Error::Connection("the daemon has not answered in time".into())))
    }
}

fn thread_error(error: std::io::Error) -> Error {
    Error::Connection(format!("cannot start the client's thread: {error}"))
}

impl Drop for Handle {
    /// Waits up to 2 s for the daemon to acknowledge the client's last events.
    fn drop(&mut self) {
        self.client.link.closing.notify_one();
        if let Some(thread) = self.thread.take() {
            // It fails only if the thread has panicked, which has been reported already.
            let _ = thread.join();
        }
    }
}
