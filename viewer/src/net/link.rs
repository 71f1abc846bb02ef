//! A connection that comes back: it makes a new [`Remote`] whenever one is lost.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::v1::{self, client_message, goodbye::Reason};
use emberline_transport::{Error, Url};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::{DiskCache, Remote, Update};

/// The wait before an attempt starts at the least, and doubles with each failure up to the most.
const WAIT_MIN: Duration = Duration::from_millis(250);
const WAIT_MAX: Duration = Duration::from_secs(2);

/// How a [`Link`] behaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Whether to try again when the connection is lost, or the daemon stops. On by default.
    pub reconnect: bool,
    /// Where assets are kept between runs. There is none by default.
    pub cache: Option<Arc<DiskCache>>,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { reconnect: true, cache: None }
    }
}

impl LinkOptions {
    /// With whether to reconnect.
    pub fn reconnect(self, reconnect: bool) -> Self {
        Self { reconnect, ..self }
    }

    /// With a place to keep assets, or none.
    pub fn cache(self, cache: Option<Arc<DiskCache>>) -> Self {
        Self { cache, ..self }
    }
}

/// What happens on a [`Link`].
#[derive(Debug)]
pub enum LinkEvent {
    /// A connection begins, and knows nothing of what earlier ones were told.
    Connected(v1::Welcome),
    /// Something has arrived on it.
    Update(Update),
    /// It was lost, or an attempt has failed, and another attempt will follow. The text is for people.
    Disconnected(String),
}

#[derive(Debug)]
enum State {
    /// With the welcome, until that has been handed out.
    Open(Box<Remote>, Option<v1::Welcome>),
    Trying(oneshot::Receiver<Result<Remote, Error>>),
    Ended,
}

/// A connection to one stage that is made again when it is lost. Its tasks run on the tokio runtime that it was
/// connected on, and its methods never wait, so the thread that draws can call them.
#[derive(Debug)]
pub struct Link {
    url: Url,
    options: LinkOptions,
    runtime: Handle,
    state: State,
    /// Attempts since a frame last arrived.
    attempts: u32,
    /// Of the connections that are over.
    asset_bytes: u64,
}

impl State {
    fn open(remote: Remote) -> Self {
        let welcome = remote.welcome().clone();
        Self::Open(Box::new(remote), Some(welcome))
    }
}

impl Link {
    /// Makes the first connection, whose failure is an error. It has no view until it is sent one.
    pub async fn connect(url: &Url, options: LinkOptions) -> Result<Self, Error> {
        let state = State::open(Remote::open(url, options.cache.clone()).await?);
        Ok(Self { url: url.clone(), options, runtime: Handle::current(), state, attempts: 0, asset_bytes: 0 })
    }

    /// Starts to connect on `runtime`, and returns at once. A first attempt that fails is treated like any other.
    pub(crate) fn start(url: &Url, options: LinkOptions, runtime: Handle) -> Self {
        let mut link = Self { url: url.clone(), options, runtime, state: State::Ended, attempts: 0, asset_bytes: 0 };
        link.attempt(Duration::ZERO);
        link
    }

    /// The next event, without waiting. An error is one that no new connection would mend, and ends the link.
    pub fn poll(&mut self) -> Result<Option<LinkEvent>, Error> {
        let error = match &mut self.state {
            State::Ended => return Ok(None),
            State::Open(_, welcome @ Some(_)) => return Ok(welcome.take().map(LinkEvent::Connected)),
            State::Open(remote, None) => match remote.poll() {
                Ok(update) => {
                    if matches!(update, Some(Update::Frame { .. })) {
                        self.attempts = 0;
                    }
                    return Ok(update.map(LinkEvent::Update));
                }
                Err(error) => error,
            },
            State::Trying(attempt) => match attempt.try_recv() {
                Ok(Ok(remote)) => {
                    tracing::info!("connected");
                    self.state = State::open(remote);
                    return self.poll();
                }
                Ok(Err(error)) => error,
                Err(_) => return Ok(None),
            },
        };
        self.asset_bytes = self.asset_bytes();
        self.state = State::Ended;
        match error {
            error if self.options.reconnect && error.is_passing() => Ok(Some(self.try_again(&error))),
            Error::Goodbye { reason: Reason::StageClosed | Reason::ShuttingDown, .. } => {
                tracing::info!("{error}");
                Ok(None)
            }
            error => Err(error),
        }
    }

    fn try_again(&mut self, error: &Error) -> LinkEvent {
        if self.attempts == 0 {
            tracing::warn!("{error}; reconnecting");
        }
        // Up to a half is taken off at random, so that a restarted daemon's viewers do not all come at once.
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) as f64 / u64::MAX as f64;
        let wait =
            WAIT_MIN.saturating_mul(2_u32.saturating_pow(self.attempts)).min(WAIT_MAX).mul_f64(1.0 - random / 2.0);
        self.attempt(wait);
        self.attempts = self.attempts.saturating_add(1);
        LinkEvent::Disconnected(format!("reconnecting, attempt {}: {error}", self.attempts))
    }

    fn attempt(&mut self, wait: Duration) {
        let (url, cache, (mut outcome, attempt)) = (self.url.clone(), self.options.cache.clone(), oneshot::channel());
        self.runtime.spawn(async move {
            let connecting = async {
                tokio::time::sleep(wait).await;
                Remote::open(&url, cache).await
            };
            tokio::select! {
                remote = connecting => drop(outcome.send(remote)),
                () = outcome.closed() => {}
            }
        });
        self.state = State::Trying(attempt);
    }

    /// Sends messages on the open connection. Without one they are dropped.
    pub fn send(&mut self, messages: impl IntoIterator<Item = client_message::Kind>) {
        if let State::Open(remote, None) = &mut self.state {
            messages.into_iter().for_each(|message| remote.send(message));
        }
    }

    /// Whether the stage has closed, or the link has failed for good.
    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    /// The bytes of assets that have come over the network.
    pub fn asset_bytes(&self) -> u64 {
        self.asset_bytes + if let State::Open(remote, _) = &self.state { remote.asset_bytes() } else { 0 }
    }

    /// Sends what is queued, and closes the connection.
    pub async fn close(self) {
        if let State::Open(remote, _) = self.state {
            remote.close().await;
        }
    }
}

#[cfg(feature = "gpu")]
impl crate::Player {
    /// Takes all that has happened on a link, and sends all that it has to say.
    pub fn exchange(&mut self, link: &mut Link) -> Result<(), crate::Error> {
        while let Some(event) = link.poll()? {
            match event {
                LinkEvent::Connected(welcome) => self.connected(&welcome),
                LinkEvent::Update(update) => self.receive(update)?,
                LinkEvent::Disconnected(cause) => self.disconnected(&cause),
            }
        }
        link.send(self.take_messages());
        Ok(())
    }

    /// Ends a run on a link.
    #[cfg(feature = "native")]
    pub(crate) fn finish_on(&mut self, link: &mut Link) -> crate::Summary {
        if let State::Trying(_) = link.state {
            tracing::warn!("the run ended while it was reconnecting");
        }
        let summary = crate::Summary { asset_bytes: link.asset_bytes(), ..self.finish() };
        link.send(self.take_messages());
        summary
    }
}
