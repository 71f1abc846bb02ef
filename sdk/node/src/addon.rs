//! The one class that the addon exports.

use std::convert::Infallible;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use emberline_sdk::{Client, Error, EventLine, Options};
use napi_derive::napi;
use tokio::runtime;
use tokio::sync::{mpsc, oneshot};

use crate::news::{Status, code_of, to_json};
use crate::relay::{Flush, Listener, Relay};

/// The second parameter becomes the `code` of JavaScript's error.
type Result<T> = napi::Result<T, &'static str>;

fn to_exception(error: Error) -> napi::Error<&'static str> {
    napi::Error::new(code_of(&error), error.to_string())
}

fn thread_error(error: std::io::Error) -> Error {
    Error::Connection(format!("cannot start the client's thread: {error}"))
}

/// The event loop's side of one client. Dropping it has the thread close the client, and end.
struct OpenClient {
    /// This is dropped before `_closing`, so that the thread is then the client's only owner.
    client: Arc<Client>,
    flushes: mpsc::UnboundedSender<Flush>,
    _closing: oneshot::Sender<Infallible>,
}

impl OpenClient {
    fn start(url: &str, options: Options, listener: Listener) -> std::result::Result<Self, Error> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(thread_error)?;
        let client = {
            let _context = runtime.enter();
            Arc::new(Client::start(url, options)?)
        };
        let (flush_sender, flush_receiver) = mpsc::unbounded_channel();
        let (closing_sender, closing_receiver) = oneshot::channel();

        let relay = Relay { client: client.clone(), listener, flushes: flush_receiver };
        let run_relay = move || {
            runtime.block_on(relay.run(closing_receiver));
            // A lookup of the host's name may still be waiting, and dropping the runtime would wait for it.
            runtime.shutdown_background();
        };
        thread::Builder::new().name("emberline".into()).spawn(run_relay).map_err(thread_error)?;
        Ok(Self { client, flushes: flush_sender, _closing: closing_sender })
    }
}

/// A client of the Rust SDK. None of its methods waits.
#[napi]
pub struct Addon(Option<OpenClient>);

impl Addon {
    fn open(&self) -> Result<&OpenClient> {
        self.0.as_ref().ok_or_else(|| napi::Error::new("CLOSED", "the client is closed"))
    }
}

#[napi]
impl Addon {
    /// Starts a client, which connects in the background.
    #[napi(constructor)]
    pub fn new(url: String, name: String, linger_milliseconds: Option<u32>, listener: Listener) -> Result<Self> {
        let mut options = Options::named(&name);
        if let Some(milliseconds) = linger_milliseconds {
            options = options.linger(Duration::from_millis(milliseconds.into()));
        }
        let client = OpenClient::start(&url, options, listener).map_err(to_exception)?;
        Ok(Self(Some(client)))
    }

    /// Queues an event, and returns its number.
    #[napi]
    pub fn send(&self, json: String) -> Result<f64> {
        let client = &self.open()?.client;
        let number = EventLine::parse_now(&json).and_then(|event| client.send(event)).map_err(to_exception)?;
        Ok(number as f64)
    }

    /// Says what the game's clock reads now.
    #[napi]
    pub fn set_game_time(&self, seconds: f64) -> Result<()> {
        self.open()?.client.set_game_time(seconds).map_err(to_exception)
    }

    /// Gives the token for later connections.
    #[napi]
    pub fn set_token(&self, token: String) -> Result<()> {
        self.open()?.client.set_token(&token);
        Ok(())
    }

    /// Says how the client is doing, as JSON.
    #[napi]
    pub fn status(&self) -> Result<String> {
        Ok(to_json(&Status::from(self.open()?.client.status())))
    }

    /// Has the listener hear of `ticket` once every event so far is acknowledged, or the time is up.
    #[napi]
    pub fn flush(&self, ticket: u32, timeout_milliseconds: u32) -> Result<()> {
        let flush = Flush { ticket, timeout: Duration::from_millis(timeout_milliseconds.into()) };
        let sent = self.open()?.flushes.send(flush);
        sent.map_err(|_| napi::Error::new("CLOSED", "the client's thread has ended; standard error has the cause"))
    }

    /// Starts to close the client. The listener hears when that is done.
    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }
}
