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
    /// A stream begins. Any but a view's first is a resync.
    Stream {
        /// Whose.
        view: u32,
        /// The stage's.
        rate: TickRate,
    },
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

/// A view, and how many streams the connection had before one of that view's.
type Origin = (u32, u64);

/// An update with the stream that it came on, and its share of the waiting bytes.
type Delivery = (Update, Option<Origin>, OwnedSemaphorePermit);

/// Up to eight views of a stage on a daemon.
#[derive(Debug)]
pub struct Remote {
    updates: mpsc::Receiver<Delivery>,
    /// Each view's newest stream.
    newest: BTreeMap<u32, u64>,
    views: watch::Sender<BTreeMap<u32, v1::SetView>>,
    messages: mpsc::Sender<client_message::Kind>,
    failure: oneshot::Receiver<Error>,
    task: JoinHandle<()>,
}

impl Remote {
    /// Connects and opens a view.
    pub async fn connect(url: &Url, view: v1::SetView) -> Result<Self, Error> {
        let hello = v1::Hello { version: VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        let mut session = connect(url, hello).await?;
        let (deliveries, updates) = mpsc::channel(WAITING_UPDATES_MAX);
        let (messages, outgoing) = mpsc::channel(2 * limits::ASSET_REQUESTS_MAX);
        let ((views, wanted), (failed, failure)) = (watch::channel([(view.view, view)].into()), oneshot::channel());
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
        Ok(Self { updates, newest: BTreeMap::new(), views, messages, failure, task })
    }

    /// The next update, without waiting. An error, which may be the daemon's goodbye, comes after all that arrived.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        while let Ok((update, origin, _room)) = self.updates.try_recv() {
            let is_current = |(view, stream): Origin| {
                let open = self.views.borrow().contains_key(&view);
                open && *self.newest.entry(view).and_modify(|newest| *newest = stream.max(*newest)).or_insert(stream)
                    == stream
            };
            if origin.is_none_or(is_current) {
                return Ok(Some(update));
            }
        }
        self.failure.try_recv().map_or(Ok(None), Err)
    }

    /// Opens a view, or changes an open one. Only its latest settings are sent.
    pub fn set_view(&self, view: v1::SetView) {
        self.views.send_if_modified(|views| views.insert(view.view, view) != Some(view));
    }

    /// Closes a view. Nothing more of it is handed out.
    pub fn close_view(&mut self, view: u32) {
        self.newest.remove(&view);
        self.views.send_if_modified(|views| views.remove(&view).is_some());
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
    mut wanted: watch::Receiver<BTreeMap<u32, v1::SetView>>,
    mut outgoing: mpsc::Receiver<client_message::Kind>,
) -> Result<(), Error> {
    let mut sent = BTreeMap::new();
    wanted.mark_changed();
    loop {
        let messages: Vec<_> = tokio::select! {
            biased;
            Ok(()) = wanted.changed() => {
                let before = std::mem::replace(&mut sent, wanted.borrow_and_update().clone());
                let closed = before.keys().filter(|view| !sent.contains_key(view)).map(|&view| v1::CloseView { view });
                let changed = sent.values().filter(|view| before.get(&view.view) != Some(view)).copied();
                closed.map(client_message::Kind::CloseView).chain(changed.map(client_message::Kind::SetView)).collect()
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
        if let daemon_message::Kind::AssetMissing(missing) = Session::receive(reader).await? {
            let missing = Update::Texture(
                hash_of(&missing.hash)?,
                Err(crate::Error::Texture("the daemon does not have it".into())),
            );
            inbox.deliver(missing, None, 0).await;
        }
    }
}

fn hash_of(bytes: &[u8]) -> Result<AssetHash, Error> {
    AssetHash::from_bytes(bytes).ok_or_else(|| Error::Protocol("an asset's hash is not 32 bytes".into()))
}

async fn accept_streams(connection: &quinn::Connection, inbox: &Inbox) -> Result<Infallible, Error> {
    let mut readers: JoinSet<Result<(), Error>> = JoinSet::new();
    loop {
        tokio::select! {
            stream = connection.accept_uni() => {
                let stream = stream?;
                readers.spawn(read_stream(stream.id().index(), MessageReader::new(stream), inbox.clone()));
            }
            Some(Ok(read)) = readers.join_next() => match read {
                // A view's stream is reset to be replaced.
                Ok(()) | Err(Error::Reset) => {}
                Err(error) => return Err(error),
            },
        }
    }
}

async fn read_stream(number: u64, mut reader: MessageReader, inbox: Inbox) -> Result<(), Error> {
    match reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await?.and_then(|header| header.kind) {
        Some(stream_header::Kind::View(header)) => read_frames(number, reader, header, &inbox).await,
        Some(stream_header::Kind::Asset(header)) => read_texture(reader, &header, &inbox).await,
        // A kind from a newer daemon.
        None => Ok(()),
    }
}

async fn read_frames(
    number: u64,
    mut reader: MessageReader,
    header: v1::ViewStream,
    inbox: &Inbox,
) -> Result<(), Error> {
    let rate = TickRate::new(header.tick_rate).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))?;
    let (view, origin) = (header.view, Some((header.view, number)));
    inbox.deliver(Update::Stream { view, rate }, origin, 0).await;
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
