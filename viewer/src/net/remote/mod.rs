//! A viewer's connection. Its tasks run on a tokio runtime, and hand what arrives to the thread that draws.

mod inbox;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use emberline_proto::v1::{self, client_message};
use emberline_proto::{AssetHash, STREAM_VERSION, TickRate, limits};
use emberline_transport::{Error, Generations, Origin, Session, Url, connect, quinn};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};
use tokio::task::JoinHandle;

use self::inbox::{Inbox, accept_streams, read_cache, read_control};
use crate::{DiskCache, Update};

/// Once this much waits for the drawing thread, streams are not read, and the daemon's backlog policy takes over.
const WAITING_BYTES_MAX: usize = limits::FRAME_BYTES_MAX;
const WAITING_UPDATES_MAX: usize = 256;
/// Reports and requests for the timeline that wait for a stalled connection. Later ones are dropped.
const WAITING_MESSAGES_MAX: usize = 64;

/// What the viewer wants to see. Only the latest is sent.
#[derive(Clone, Debug, Default)]
struct Wishes {
    views: BTreeMap<u32, v1::SetView>,
    playhead: Option<v1::Playhead>,
}

/// An update with the stream that it came on, and its share of the waiting bytes.
type Delivery = (Update, Option<Origin>, OwnedSemaphorePermit);

/// Up to eight views of a stage on a daemon.
#[derive(Debug)]
pub struct Remote {
    updates: mpsc::Receiver<Delivery>,
    generations: Generations,
    wishes: watch::Sender<Wishes>,
    rate: TickRate,
    welcome: v1::Welcome,
    messages: mpsc::Sender<client_message::Kind>,
    /// Apart from other messages, so that none of those can crowd a request out.
    requests: mpsc::Sender<AssetHash>,
    asset_bytes: Arc<AtomicU64>,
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
        let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        let mut session = connect(url, hello).await?;
        let (deliveries, updates) = mpsc::channel(WAITING_UPDATES_MAX);
        let (messages, outgoing) = mpsc::channel(WAITING_MESSAGES_MAX);
        let (requests, requested) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
        let (misses, missed) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
        let (rate, welcome) = (rate_of(session.welcome.tick_rate)?, session.welcome.clone());
        let playhead = welcome.recording.as_ref().map(|_| v1::Playhead::default());
        let ((wishes, wanted), (failed, failure)) =
            (watch::channel(Wishes { views: BTreeMap::new(), playhead }), oneshot::channel());
        let asset_bytes = Arc::<AtomicU64>::default();
        let inbox = Inbox {
            deliveries,
            room: Arc::new(Semaphore::new(WAITING_BYTES_MAX)),
            asset_bytes: asset_bytes.clone(),
            cache,
        };
        let task = tokio::spawn(async move {
            let ended = tokio::select! {
                biased;
                Err(error) = read_control(&mut session.reader, &inbox) => Err(error),
                Err(error) = accept_streams(&session.connection, &inbox) => Err(error),
                never = read_cache(requested, misses, &inbox) => match never {},
                ended = write_control(&mut session.sender, wanted, outgoing, missed) => ended,
            };
            if let Err(error) = ended {
                drop(failed.send(error));
            }
            session.close().await;
        });
        Ok(Self {
            updates,
            generations: Generations::default(),
            wishes,
            rate,
            welcome,
            messages,
            requests,
            asset_bytes,
            failure,
            task,
        })
    }

    /// The daemon's answer to the hello.
    pub fn welcome(&self) -> &v1::Welcome {
        &self.welcome
    }

    /// The bytes of assets that have come over the network.
    pub fn asset_bytes(&self) -> u64 {
        self.asset_bytes.load(Relaxed)
    }

    /// Sends any of a viewer's messages, as the method for its kind does.
    pub fn send(&mut self, message: client_message::Kind) {
        use client_message::Kind;
        match message {
            Kind::SetView(view) => _ = self.set_view(view),
            Kind::CloseView(v1::CloseView { view }) => self.close_view(view),
            Kind::Playhead(playhead) => self.set_playhead(playhead),
            Kind::AssetRequest(request) => _ = AssetHash::from_bytes(&request.hash).map(|hash| self.request(hash)),
            other => drop(self.messages.try_send(other)),
        }
    }

    /// The stage's ticks a second.
    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// The whole timeline, if the URL names a recording.
    pub fn recording(&self) -> Option<&v1::Timeline> {
        self.welcome.recording.as_ref()
    }

    /// Says where all the views are in time. Only the latest is sent.
    pub fn set_playhead(&self, playhead: v1::Playhead) {
        self.wishes.send_if_modified(|wishes| wishes.playhead.replace(playhead) != Some(playhead));
    }

    /// Asks how far a live stage can be rewound, and for its markers after a tick.
    pub fn request_timeline(&self, after_tick: u64) {
        // It is asked again and again, so one that finds the queue full is no loss.
        let _ = self.messages.try_send(client_message::Kind::TimelineRequest(v1::TimelineRequest { after_tick }));
    }

    /// The next update, without waiting. An error, which may be the daemon's goodbye, comes after all that arrived.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        while let Ok((update, origin, _room)) = self.updates.try_recv() {
            let is_current = |origin: Origin| {
                self.wishes.borrow().views.contains_key(&origin.view) && self.generations.is_newest(origin)
            };
            if origin.is_none_or(is_current) {
                return Ok(Some(update));
            }
        }
        self.failure.try_recv().map_or(Ok(None), Err)
    }

    /// Opens a view, or changes an open one. Only its latest settings are sent. Returns whether they are new.
    pub fn set_view(&self, view: v1::SetView) -> bool {
        self.wishes.send_if_modified(|wishes| {
            let before = wishes.views.insert(view.view, view);
            if view.layers & self.welcome().forbidden_layers != 0
                && before.is_none_or(|before| before.layers != view.layers)
            {
                tracing::warn!("the token does not cover all the layers that a view asks for, so it will lack some");
            }
            before != Some(view)
        })
    }

    /// Closes a view. Nothing more of it is handed out.
    pub fn close_view(&mut self, view: u32) {
        self.generations.forget(view);
        self.wishes.send_if_modified(|wishes| wishes.views.remove(&view).is_some());
    }

    /// Asks for an asset. At most 64 may be unanswered. Returns false if the request must be made again later.
    pub fn request(&self, hash: AssetHash) -> bool {
        self.requests.try_send(hash).is_ok()
    }

    /// Tells the daemon's dashboard what the lane did. `violations` is called only if the report can be sent.
    pub fn report(&self, view: u32, lane: v1::LaneCounters, violations: impl FnOnce() -> Vec<v1::Violation>) {
        if let Ok(place) = self.messages.try_reserve() {
            place.send(client_message::Kind::Report(v1::Report {
                view,
                lane: Some(lane),
                violations: violations(),
                ..v1::Report::default()
            }));
        }
    }

    /// Sends what is queued, and closes the connection.
    pub async fn close(self) {
        drop(self.messages);
        // It fails only if the runtime is shutting down.
        let _ = self.task.await;
    }
}

/// Ends well when the viewer has gone.
async fn write_control(
    sender: &mut quinn::SendStream,
    mut wanted: watch::Receiver<Wishes>,
    mut outgoing: mpsc::Receiver<client_message::Kind>,
    mut requested: mpsc::Receiver<AssetHash>,
) -> Result<(), Error> {
    let mut sent = Wishes::default();
    wanted.mark_changed();
    loop {
        let messages: Vec<_> = tokio::select! {
            biased;
            Ok(()) = wanted.changed() => {
                let before = std::mem::replace(&mut sent, wanted.borrow_and_update().clone());
                let closed = before.views.keys().filter(|view| !sent.views.contains_key(view)).map(|&view| v1::CloseView { view });
                let changed = sent.views.values().filter(|view| before.views.get(&view.view) != Some(view)).copied();
                let playhead = sent.playhead.filter(|_| sent.playhead != before.playhead).map(client_message::Kind::Playhead);
                closed.map(client_message::Kind::CloseView).chain(playhead).chain(changed.map(client_message::Kind::SetView)).collect()
            }
            Some(hash) = requested.recv() => {
                vec![client_message::Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() })]
            }
            message = outgoing.recv() => match message {
                Some(message) => vec![message],
                None => break,
            },
        };
        for message in messages {
            Session::send(sender, message).await?;
        }
    }
    // The daemon answers the stream's end by closing, which it does only after reading the last report.
    let _ = sender.finish();
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    Ok(())
}

fn rate_of(per_second: u32) -> Result<TickRate, Error> {
    TickRate::new(per_second).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))
}
