//! One connection to a daemon. Its task runs on a tokio runtime, and hands what arrives to the thread that draws.
//!
//! # How it works
//! ```text
//! Remote (any thread)          the connection's task                    daemon
//!   views, playhead ─────────▶ outbox ─────────────────────────────────▶ control stream
//!   reports ─────────────────▶ outbox
//!   asset requests ──────────▶ disk cache ─miss─▶ outbox
//!                                  │ hit
//!   poll ◀─────────────────────  inbox ◀─────────────────────────────── control, frame and asset streams
//! ```

mod inbox;
mod outbox;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_codec::{Variant, VariantName};
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{AssetHash, STREAM_VERSION, TickRate, limits};
use emberline_transport::{Error, Generations, Transport, Url, ViewStreamId, connect};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::{JoinHandle, spawn_blocking};

use self::inbox::{Delivery, Inbox};
use self::outbox::{Outbox, ViewSettings};
use super::cache::DiskCache;
use super::update::Update;
use super::variant_cache::VariantCache;

/// The most updates that wait for the thread that draws. Streams are not read while the queue is full.
const WAITING_UPDATES_MAX: usize = 256;
/// The most reports and requests for the timeline that wait for a stalled connection. Later ones are dropped.
const WAITING_MESSAGES_MAX: usize = 64;

/// Up to eight views of a stage on a daemon.
#[derive(Debug)]
pub struct Remote {
    deliveries: mpsc::Receiver<Delivery>,
    /// Tells each view's newest stream from those that it has replaced.
    generations: Generations,
    /// The views and the playhead, of which only the latest are sent.
    settings: watch::Sender<ViewSettings>,
    rate: TickRate,
    welcome: v1::Welcome,
    transport: Transport,
    /// Reports and requests for the timeline. Dropping this ends the connection.
    messages: mpsc::Sender<Kind>,
    /// Requests for assets have a queue of their own, so that no other message can crowd one out.
    asset_requests: mpsc::Sender<AssetHash>,
    asset_bytes: Arc<AtomicU64>,
    /// The variants that the disk cache had of this daemon, until they are taken.
    cached_variants: Vec<Variant>,
    /// Receives the error that the connection's task ended with, if it did.
    failure: oneshot::Receiver<Error>,
    task: JoinHandle<()>,
}

impl Remote {
    /// Connects and opens a view. A recording waits at its start for a playhead.
    pub async fn connect(url: &Url, view: v1::SetView) -> Result<Self, Error> {
        let remote = Self::open(url, None).await?;
        remote.set_view(view);
        Ok(remote)
    }

    /// Connects, with no view. Assets that the cache has are not asked for, and those that arrive are put in it.
    pub async fn open(url: &Url, cache: Option<Arc<DiskCache>>) -> Result<Self, Error> {
        let mut cached_variants = Vec::new();
        if let Some(disk) = cache.clone() {
            let variant_cache = VariantCache::new(disk, url);
            cached_variants = spawn_blocking(move || variant_cache.read_newest()).await.unwrap_or_default();
        }
        let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        let mut session = connect(url, hello).await?;
        let welcome = session.welcome.clone();
        let transport = session.connection.transport();
        let rate =
            TickRate::new(welcome.tick_rate).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))?;
        // A recording has no present to go to, so it starts with a playhead that is not live.
        let playhead = welcome.recording.is_some().then(v1::Playhead::default);

        let (delivery_sender, deliveries) = mpsc::channel(WAITING_UPDATES_MAX);
        let (messages, message_receiver) = mpsc::channel(WAITING_MESSAGES_MAX);
        let (asset_requests, request_receiver) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
        let (miss_sender, cache_misses) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
        let (settings, settings_receiver) = watch::channel(ViewSettings { playhead, ..ViewSettings::default() });
        let (failure_sender, failure) = oneshot::channel();
        let asset_bytes = Arc::<AtomicU64>::default();
        let inbox = Inbox::new(delivery_sender, asset_bytes.clone(), cache);
        let outbox = Outbox { settings: settings_receiver, messages: message_receiver, cache_misses };

        let task = tokio::spawn(async move {
            // The readers are polled first, so that the daemon's goodbye is reported and not the write that it made
            // fail.
            let outcome = tokio::select! {
                biased;
                Err(error) = inbox.read_control(&mut session.reader) => Err(error),
                Err(error) = inbox.accept_streams(&session.connection) => Err(error),
                never = inbox.read_cache(request_receiver, miss_sender) => match never {},
                outcome = outbox.write_control(&mut session.sender) => outcome,
            };
            // This fails only if the viewer has gone, and then nobody is left to tell.
            if let Err(error) = outcome {
                let _ = failure_sender.send(error);
            }
            session.close().await;
        });
        Ok(Self {
            deliveries,
            generations: Generations::default(),
            settings,
            rate,
            welcome,
            transport,
            messages,
            asset_requests,
            asset_bytes,
            cached_variants,
            failure,
            task,
        })
    }

    /// The daemon's answer to the hello.
    pub fn welcome(&self) -> &v1::Welcome {
        &self.welcome
    }

    /// What carries the connection.
    pub fn transport(&self) -> Transport {
        self.transport
    }

    /// The bytes of assets that have come over the network.
    pub fn asset_bytes(&self) -> u64 {
        self.asset_bytes.load(Relaxed)
    }

    /// Sends any of a viewer's messages, as the method for its kind does.
    pub fn send(&mut self, message: Kind) {
        match message {
            Kind::SetView(view) => {
                self.set_view(view);
            }
            Kind::CloseView(v1::CloseView { view }) => self.close_view(view),
            Kind::Playhead(playhead) => self.set_playhead(playhead),
            Kind::HeldVariants(change) => self.change_held_variants(&change),
            Kind::AssetRequest(request) => {
                if let Some(hash) = AssetHash::from_bytes(&request.hash) {
                    self.request(hash);
                }
            }
            other => {
                let _ = self.messages.try_send(other);
            }
        }
    }

    /// Takes the variants that the disk cache had of this daemon when the connection was opened.
    pub(super) fn take_cached_variants(&mut self) -> Vec<Variant> {
        std::mem::take(&mut self.cached_variants)
    }

    fn change_held_variants(&self, change: &v1::HeldVariants) {
        self.settings.send_modify(|settings| {
            let held = Arc::make_mut(&mut settings.held_variants);
            for &name in &change.removed {
                held.remove(&VariantName(name));
            }
            held.extend(change.added.iter().copied().map(VariantName));
        });
    }

    /// The stage's ticks a second.
    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// The whole timeline, if the URL names a recording.
    pub fn recording(&self) -> Option<&v1::Timeline> {
        self.welcome.recording.as_ref()
    }

    /// Says where all the views are in time. Only the latest playhead is sent.
    pub fn set_playhead(&self, playhead: v1::Playhead) {
        self.settings.send_if_modified(|settings| settings.playhead.replace(playhead) != Some(playhead));
    }

    /// Asks how far a live stage can be rewound, and for its markers after a tick.
    pub fn request_timeline(&self, after_tick: u64) {
        // It is asked again and again, so one that finds the queue full is no loss.
        let _ = self.messages.try_send(Kind::TimelineRequest(v1::TimelineRequest { after_tick }));
    }

    /// The next update, without waiting. An error, which may be the daemon's goodbye, comes after all that arrived.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        // What a replaced stream or a closed view has left in the queue is passed over.
        while let Ok(delivery) = self.deliveries.try_recv() {
            if delivery.stream_id.is_none_or(|stream_id| self.is_current(stream_id)) {
                return Ok(Some(delivery.update));
            }
        }
        match self.failure.try_recv() {
            Ok(error) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// Whether a stream is the newest of a view that is still open.
    fn is_current(&mut self, stream_id: ViewStreamId) -> bool {
        self.settings.borrow().views.contains_key(&stream_id.view) && self.generations.is_newest(stream_id)
    }

    /// Opens a view, or changes an open one. Only its latest settings are sent. Returns whether they are new.
    pub fn set_view(&self, view: v1::SetView) -> bool {
        self.settings.send_if_modified(|settings| {
            let before = settings.views.insert(view.view, view);
            // The camera changes in every frame, so the warning goes only with a change of layers.
            let has_new_layers = before.is_none_or(|before| before.layers != view.layers);
            if has_new_layers && view.layers & self.welcome.forbidden_layers != 0 {
                tracing::warn!("the token does not cover all the layers that a view asks for, so it will lack some");
            }
            before != Some(view)
        })
    }

    /// Closes a view. Nothing more of it is handed out.
    pub fn close_view(&mut self, view: u32) {
        self.generations.forget(view);
        self.settings.send_if_modified(|settings| settings.views.remove(&view).is_some());
    }

    /// Asks for an asset. At most 64 may be unanswered. Returns false if the request must be made again later.
    pub fn request(&self, hash: AssetHash) -> bool {
        self.asset_requests.try_send(hash).is_ok()
    }

    /// Tells the daemon's dashboard what the lane did. `violations` is called only if the report can be sent.
    pub fn report(&self, view: u32, lane: v1::LaneCounters, violations: impl FnOnce() -> Vec<v1::Violation>) {
        if let Ok(permit) = self.messages.try_reserve() {
            let report = v1::Report { view, lane: Some(lane), violations: violations(), ..v1::Report::default() };
            permit.send(Kind::Report(report));
        }
    }

    /// Sends what is queued, and closes the connection.
    pub async fn close(self) {
        drop(self.messages);
        // It fails only if the runtime is shutting down.
        let _ = self.task.await;
    }
}
