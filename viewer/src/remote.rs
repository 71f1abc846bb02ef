//! A viewer's connection. Its tasks run on a tokio runtime, and hand what arrives to the thread that draws.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Instant;

use emberline_proto::v1::{self, client_message, daemon_message, stream_header};
use emberline_proto::{AssetHash, TickRate, VERSION, limits};
use emberline_transport::{Error, MessageReader, Session, Url, connect, quinn};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};
use tokio::task::{JoinHandle, JoinSet};

use crate::Picture;

/// Once this much waits for the drawing thread, streams are not read, and the daemon's backlog policy takes over.
const WAITING_BYTES_MAX: usize = limits::FRAME_BYTES_MAX;
const WAITING_UPDATES_MAX: usize = 256;

/// Something that has arrived.
#[derive(Debug)]
pub enum Update {
    /// A stream begins. A view's second for the same seek is a resync.
    Stream {
        /// Whose.
        view: u32,
        /// The stage's.
        rate: TickRate,
        /// That of the playhead that it answers.
        seek: u32,
    },
    /// The answer to [`Remote::request_timeline`].
    Timeline(v1::Timeline),
    /// The stream's next frame.
    Frame {
        /// Whose.
        view: u32,
        /// The frame.
        frame: Box<v1::Frame>,
        /// Its size on the wire.
        bytes: u64,
        /// When.
        arrived: Instant,
    },
    /// The answer to [`Remote::request`], already checked against its hash.
    Texture(AssetHash, Result<Picture, crate::Error>),
}

/// A view, and the generation of one of its streams.
type Origin = (u32, u32);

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
    /// Each view's newest stream.
    newest: BTreeMap<u32, u32>,
    wishes: watch::Sender<Wishes>,
    rate: TickRate,
    recording: Option<v1::Timeline>,
    messages: mpsc::Sender<client_message::Kind>,
    failure: oneshot::Receiver<Error>,
    task: JoinHandle<()>,
}

impl Remote {
    /// Connects and opens a view. A recording waits at its start for a playhead.
    pub async fn connect(url: &Url, view: v1::SetView) -> Result<Self, Error> {
        let hello = v1::Hello { version: VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        let mut session = connect(url, hello).await?;
        let (deliveries, updates) = mpsc::channel(WAITING_UPDATES_MAX);
        let (messages, outgoing) = mpsc::channel(2 * limits::ASSET_REQUESTS_MAX);
        let (rate, recording) = (rate_of(session.welcome.tick_rate)?, session.welcome.recording.take());
        let playhead = recording.as_ref().map(|_| v1::Playhead::default());
        let ((wishes, wanted), (failed, failure)) =
            (watch::channel(Wishes { views: [(view.view, view)].into(), playhead }), oneshot::channel());
        let inbox = Inbox { deliveries, room: Arc::new(Semaphore::new(WAITING_BYTES_MAX)) };
        let task = tokio::spawn(async move {
            let ended = tokio::select! {
                biased;
                Err(error) = read_control(&mut session.reader, &inbox) => Err(error),
                Err(error) = accept_streams(&session.connection, &inbox) => Err(error),
                ended = write_control(&mut session.sender, wanted, outgoing) => ended,
            };
            if let Err(error) = ended {
                drop(failed.send(error));
            }
            session.close().await;
        });
        Ok(Self { updates, newest: BTreeMap::new(), wishes, rate, recording, messages, failure, task })
    }

    /// The stage's ticks a second.
    pub fn rate(&self) -> TickRate {
        self.rate
    }

    /// The whole timeline, if the URL names a recording.
    pub fn recording(&self) -> Option<&v1::Timeline> {
        self.recording.as_ref()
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
            let is_current = |(view, stream): Origin| {
                let open = self.wishes.borrow().views.contains_key(&view);
                open && *self.newest.entry(view).and_modify(|newest| *newest = stream.max(*newest)).or_insert(stream)
                    == stream
            };
            if origin.is_none_or(is_current) {
                return Ok(Some(update));
            }
        }
        self.failure.try_recv().map_or(Ok(None), Err)
    }

    /// Opens a view, or changes an open one. Only its latest settings are sent. Returns whether they are new.
    pub fn set_view(&self, view: v1::SetView) -> bool {
        self.wishes.send_if_modified(|wishes| wishes.views.insert(view.view, view) != Some(view))
    }

    /// Closes a view. Nothing more of it is handed out.
    pub fn close_view(&mut self, view: u32) {
        self.newest.remove(&view);
        self.wishes.send_if_modified(|wishes| wishes.views.remove(&view).is_some());
    }

    /// Asks for a texture. At most 64 may be unanswered. Returns false if the request must be made again later.
    pub fn request(&self, hash: AssetHash) -> bool {
        self.messages.try_send(client_message::Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() })).is_ok()
    }

    /// Tells the daemon's dashboard what the lane did. `violations` is called only if the report can be sent.
    pub fn report(&self, view: u32, lane: v1::LaneCounters, violations: impl FnOnce() -> Vec<v1::Violation>) {
        if let Ok(place) = self.messages.try_reserve() {
            place.send(client_message::Kind::Report(v1::Report { view, lane: Some(lane), violations: violations() }));
        }
    }

    /// Sends what is queued, and closes the connection.
    pub async fn close(self) {
        drop(self.messages);
        // It fails only if the runtime is shutting down.
        let _ = self.task.await;
    }
}

#[derive(Clone)]
struct Inbox {
    deliveries: mpsc::Sender<Delivery>,
    room: Arc<Semaphore>,
}

impl Inbox {
    /// It fails to deliver only when the viewer has gone, which ends every task.
    async fn deliver(&self, update: Update, origin: Option<Origin>, bytes: usize) {
        if let Ok(room) = self.room.clone().acquire_many_owned(bytes.min(WAITING_BYTES_MAX) as u32).await {
            drop(self.deliveries.send((update, origin, room)).await);
        }
    }
}

/// Ends well when the viewer has gone.
async fn write_control(
    sender: &mut quinn::SendStream,
    mut wanted: watch::Receiver<Wishes>,
    mut outgoing: mpsc::Receiver<client_message::Kind>,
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
                closed.map(client_message::Kind::CloseView).chain(changed.map(client_message::Kind::SetView)).chain(playhead).collect()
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

async fn read_control(reader: &mut MessageReader, inbox: &Inbox) -> Result<Infallible, Error> {
    loop {
        let update = match Session::receive(reader).await? {
            daemon_message::Kind::AssetMissing(missing) => Update::Texture(
                hash_of(&missing.hash)?,
                Err(crate::Error::Texture("the daemon does not have it".into())),
            ),
            daemon_message::Kind::Timeline(timeline) => Update::Timeline(timeline),
            _ => continue,
        };
        inbox.deliver(update, None, 0).await;
    }
}

fn rate_of(per_second: u32) -> Result<TickRate, Error> {
    TickRate::new(per_second).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))
}

fn hash_of(bytes: &[u8]) -> Result<AssetHash, Error> {
    AssetHash::from_bytes(bytes).ok_or_else(|| Error::Protocol("an asset's hash is not 32 bytes".into()))
}

async fn accept_streams(connection: &quinn::Connection, inbox: &Inbox) -> Result<Infallible, Error> {
    let mut readers: JoinSet<Result<(), Error>> = JoinSet::new();
    loop {
        tokio::select! {
            stream = connection.accept_uni() => {
                readers.spawn(read_stream(MessageReader::new(stream?), inbox.clone()));
            }
            Some(Ok(read)) = readers.join_next() => match read {
                // A view's stream is reset to be replaced.
                Ok(()) | Err(Error::Reset) => {}
                Err(error) => return Err(error),
            },
        }
    }
}

async fn read_stream(mut reader: MessageReader, inbox: Inbox) -> Result<(), Error> {
    match reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await?.and_then(|header| header.kind) {
        Some(stream_header::Kind::View(header)) => read_frames(reader, header, &inbox).await,
        Some(stream_header::Kind::Asset(header)) => read_texture(reader, &header, &inbox).await,
        // A kind from a newer daemon.
        None => Ok(()),
    }
}

async fn read_frames(mut reader: MessageReader, header: v1::ViewStream, inbox: &Inbox) -> Result<(), Error> {
    let (view, origin) = (header.view, Some((header.view, header.generation)));
    inbox.deliver(Update::Stream { view, rate: rate_of(header.tick_rate)?, seek: header.seek }, origin, 0).await;
    loop {
        let before = reader.taken_bytes();
        let Some(frame) = reader.next(limits::FRAME_BYTES_MAX).await? else { return Ok(()) };
        let bytes = reader.taken_bytes() - before;
        inbox.deliver(Update::Frame { view, frame, bytes, arrived: Instant::now() }, origin, bytes as usize).await;
    }
}

async fn read_texture(reader: MessageReader, header: &v1::AssetStream, inbox: &Inbox) -> Result<(), Error> {
    let (hash, limit) = (hash_of(&header.hash)?, limits::ASSET_BYTES_MAX);
    let picture = if header.size_bytes > limit as u64 {
        Err(crate::Error::Texture(format!("it is {} bytes; the limit is {limit}", header.size_bytes)))
    } else {
        let png = reader.rest(header.size_bytes as usize).await?;
        let decoding = tokio::task::spawn_blocking(move || match AssetHash::of_texture(&png) == hash {
            true => Picture::from_png(&png),
            false => Err(crate::Error::Texture("its content does not have its hash".into())),
        });
        decoding.await.unwrap_or_else(|error| Err(crate::Error::Texture(error.to_string())))
    };
    let bytes = picture.as_ref().map_or(0, |picture| picture.levels[0].len());
    inbox.deliver(Update::Texture(hash, picture), None, bytes).await;
    Ok(())
}
