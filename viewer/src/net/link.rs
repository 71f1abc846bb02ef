//! A connection that comes back: it makes a new [`Remote`] whenever one is lost.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use emberline_codec::Variant;
use emberline_proto::v1::{self, client_message, goodbye::Reason};
use emberline_transport::{Error, Transport, Url};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::cache::DiskCache;
use super::remote::Remote;
use super::update::Update;
use super::variant_cache::VariantCache;

/// The wait before the first attempt to reconnect. It doubles with each failure.
const BACKOFF_MIN: Duration = Duration::from_millis(250);
/// The longest wait before an attempt.
const BACKOFF_MAX: Duration = Duration::from_secs(2);

/// While this many writes wait for a stalled disk, further variants are not cached.
const CACHE_WRITES_MAX: usize = 256;

/// How a [`Link`] behaves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Whether to try again when the connection is lost, or the daemon stops. It is on by default.
    pub reconnect: bool,
    /// Where assets and variants are kept between runs. There is no cache by default.
    pub cache: Option<Arc<DiskCache>>,
}

impl Default for LinkOptions {
    fn default() -> Self {
        Self { reconnect: true, cache: None }
    }
}

impl LinkOptions {
    /// Sets whether the link reconnects.
    pub fn reconnect(self, reconnect: bool) -> Self {
        Self { reconnect, ..self }
    }

    /// Sets the place where assets and variants are kept, or with `None` keeps none.
    pub fn cache(self, cache: Option<Arc<DiskCache>>) -> Self {
        Self { cache, ..self }
    }
}

/// What happens on a [`Link`].
#[derive(Debug)]
pub enum LinkEvent {
    /// A connection begins, and knows nothing of what earlier ones were told.
    Connected(v1::Welcome),
    /// Something has arrived on the connection.
    Update(Update),
    /// The connection was lost, or an attempt has failed, and another attempt will follow. The text is for people.
    Disconnected(String),
}

#[derive(Debug)]
enum State {
    Open {
        remote: Box<Remote>,
        /// The daemon's welcome, until it has been handed out as [`LinkEvent::Connected`].
        unreported_welcome: Option<v1::Welcome>,
    },
    /// A task is making an attempt, and will send its outcome here.
    Connecting(oneshot::Receiver<Result<Remote, Error>>),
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
    /// What carries the present connection, or carried the last.
    transport: Option<Transport>,
    /// The attempts to reconnect since a frame last arrived.
    attempts: u32,
    /// The bytes of assets that came over connections that have ended.
    earlier_asset_bytes: u64,
    /// The tasks that write variants to the disk cache.
    cache_writes: JoinSet<()>,
}

impl Link {
    /// Makes the first connection, whose failure is an error. It has no view until it is sent one.
    pub async fn connect(url: &Url, options: LinkOptions) -> Result<Self, Error> {
        let remote = Remote::open(url, options.cache.clone()).await?;
        let mut link = Self::new(url, options, Handle::current());
        link.begin(remote);
        Ok(link)
    }

    /// Starts to connect on `runtime`, and returns at once. A first attempt that fails is treated like any other.
    pub(crate) fn start(url: &Url, options: LinkOptions, runtime: Handle) -> Self {
        let mut link = Self::new(url, options, runtime);
        link.spawn_attempt(Duration::ZERO);
        link
    }

    fn new(url: &Url, options: LinkOptions, runtime: Handle) -> Self {
        Self {
            url: url.clone(),
            options,
            runtime,
            state: State::Ended,
            transport: None,
            attempts: 0,
            earlier_asset_bytes: 0,
            cache_writes: JoinSet::new(),
        }
    }

    fn begin(&mut self, remote: Remote) {
        self.transport = Some(remote.transport());
        let unreported_welcome = Some(remote.welcome().clone());
        self.state = State::Open { remote: Box::new(remote), unreported_welcome };
    }

    /// What carries the present connection, or carried the last. It is `None` until one has been made.
    pub fn transport(&self) -> Option<Transport> {
        self.transport
    }

    /// The next event, without waiting. An error is one that no new connection would mend, and ends the link.
    pub fn poll(&mut self) -> Result<Option<LinkEvent>, Error> {
        self.poll_connection().or_else(|error| self.handle_failure(error))
    }

    /// The next event of the present connection or attempt, or why that has failed.
    fn poll_connection(&mut self) -> Result<Option<LinkEvent>, Error> {
        match &mut self.state {
            State::Ended => Ok(None),
            State::Open { remote, unreported_welcome } => {
                if let Some(welcome) = unreported_welcome.take() {
                    return Ok(Some(LinkEvent::Connected(welcome)));
                }
                let update = remote.poll()?;
                // Only a frame proves the connection, so a daemon that accepts and then drops it is still backed off
                // from.
                if matches!(update, Some(Update::Frame { .. })) {
                    self.attempts = 0;
                }
                Ok(update.map(LinkEvent::Update))
            }
            State::Connecting(attempt) => {
                let Ok(outcome) = attempt.try_recv() else { return Ok(None) };
                let remote = outcome?;
                tracing::info!(transport = %remote.transport(), "connected");
                self.begin(remote);
                self.poll_connection()
            }
        }
    }

    /// Ends the present connection, and starts another if that could help.
    fn handle_failure(&mut self, error: Error) -> Result<Option<LinkEvent>, Error> {
        // The connection's own count goes with it.
        self.earlier_asset_bytes = self.asset_bytes();
        self.state = State::Ended;
        if self.options.reconnect && error.is_transient() {
            return Ok(Some(self.try_again(&error)));
        }
        // A stage or a daemon that ends in good order is no failure of the viewer.
        if matches!(error, Error::Goodbye { reason: Reason::StageClosed | Reason::ShuttingDown, .. }) {
            tracing::info!("{error}");
            return Ok(None);
        }
        Err(error)
    }

    fn try_again(&mut self, error: &Error) -> LinkEvent {
        // An outage is logged once, however many attempts it takes.
        if self.attempts == 0 {
            tracing::warn!("{error}; reconnecting");
        }
        self.spawn_attempt(backoff(self.attempts));
        self.attempts = self.attempts.saturating_add(1);
        LinkEvent::Disconnected(format!("reconnecting, attempt {}: {error}", self.attempts))
    }

    fn spawn_attempt(&mut self, wait: Duration) {
        let url = self.url.clone();
        let cache = self.options.cache.clone();
        let (mut outcome_sender, outcome_receiver) = oneshot::channel();
        self.runtime.spawn(async move {
            let connecting = async {
                tokio::time::sleep(wait).await;
                Remote::open(&url, cache).await
            };
            tokio::select! {
                outcome = connecting => drop(outcome_sender.send(outcome)),
                // The link has been dropped, so the attempt is given up.
                () = outcome_sender.closed() => {}
            }
        });
        self.state = State::Connecting(outcome_receiver);
    }

    /// Sends messages on the open connection. Without one they are dropped.
    pub fn send(&mut self, messages: impl IntoIterator<Item = client_message::Kind>) {
        // Until the caller has seen the welcome, its messages are still meant for the connection before.
        if let State::Open { remote, unreported_welcome: None } = &mut self.state {
            for message in messages {
                remote.send(message);
            }
        }
    }

    /// Takes the variants that the disk cache had when the connection was opened.
    pub(crate) fn take_cached_variants(&mut self) -> Vec<Variant> {
        match &mut self.state {
            State::Open { remote, .. } => remote.take_cached_variants(),
            State::Connecting(_) | State::Ended => Vec::new(),
        }
    }

    /// Has variants written to the disk cache, if there is one.
    pub(crate) fn cache_variants(&mut self, variants: Vec<Arc<Variant>>) {
        while self.cache_writes.try_join_next().is_some() {}
        if let Some(disk) = &self.options.cache
            && !variants.is_empty()
            && self.cache_writes.len() < CACHE_WRITES_MAX
        {
            let cache = VariantCache::new(disk.clone(), &self.url);
            let write = move || variants.iter().for_each(|variant| cache.put(variant));
            self.cache_writes.spawn_blocking_on(write, &self.runtime);
        }
    }

    /// Whether the stage has closed, or the link has failed for good.
    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    /// Whether an attempt to connect is under way.
    #[cfg(feature = "native")]
    pub(crate) fn is_connecting(&self) -> bool {
        matches!(self.state, State::Connecting(_))
    }

    /// The bytes of assets that have come over the network.
    pub fn asset_bytes(&self) -> u64 {
        match &self.state {
            State::Open { remote, .. } => self.earlier_asset_bytes + remote.asset_bytes(),
            State::Connecting(_) | State::Ended => self.earlier_asset_bytes,
        }
    }

    /// Sends what is queued, closes the connection, and waits for what is being written to the disk cache.
    pub async fn close(self) {
        if let State::Open { remote, .. } = self.state {
            remote.close().await;
        }
        self.cache_writes.join_all().await;
    }
}

/// How long to wait after this many failed attempts.
fn backoff(attempts: u32) -> Duration {
    let full_wait = BACKOFF_MIN.saturating_mul(2_u32.saturating_pow(attempts)).min(BACKOFF_MAX);
    // Each `RandomState` has keys of its own, so any hash of it is a random number.
    let random = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
    // Up to a half is taken off, so that a restarted daemon's viewers do not all come at once.
    full_wait.mul_f64(1.0 - random / 2.0)
}
