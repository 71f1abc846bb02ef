//! A viewer's connection. Its tasks run on a tokio runtime, and hand what arrives to the thread that draws.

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
/// The one view that it opens.
const VIEW: u32 = 0;

/// Something that has arrived.
#[derive(Debug)]
pub enum Update {
    /// A stream begins. Any but the first is a resync.
    Stream {
        /// The stage's.
        rate: TickRate,
    },
    /// The stream's next frame.
    Frame {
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

/// An update with the generation of its stream, and its share of the waiting bytes.
type Delivery = (Update, Option<u32>, OwnedSemaphorePermit);

/// One view of a stage on a daemon.
#[derive(Debug)]
pub struct Remote {
    updates: mpsc::Receiver<Delivery>,
    /// Of the newest stream.
    generation: Option<u32>,
    camera: watch::Sender<Option<v1::Camera>>,
    messages: mpsc::Sender<client_message::Kind>,
    failure: oneshot::Receiver<Error>,
    task: JoinHandle<()>,
}

impl Remote {
    /// Connects and opens a view. With no camera, the daemon culls nothing.
    pub async fn connect(url: &Url, camera: Option<v1::Camera>) -> Result<Self, Error> {
        let hello = v1::Hello { version: VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        let mut session = connect(url, hello).await?;
        let (deliveries, updates) = mpsc::channel(WAITING_UPDATES_MAX);
        let (messages, outgoing) = mpsc::channel(2 * limits::ASSET_REQUESTS_MAX);
        let ((camera, cameras), (failed, failure)) = (watch::channel(camera), oneshot::channel());
        let inbox = Inbox { deliveries, room: Arc::new(Semaphore::new(WAITING_BYTES_MAX)) };
        let task = tokio::spawn(async move {
            let ended = tokio::select! {
                biased;
                Err(error) = read_control(&mut session.reader, &inbox) => Err(error),
                Err(error) = accept_streams(&session.connection, &inbox) => Err(error),
                ended = write_control(&mut session.sender, cameras, outgoing) => ended,
            };
            if let Err(error) = ended {
                drop(failed.send(error));
            }
            session.close().await;
        });
        Ok(Self { updates, generation: None, camera, messages, failure, task })
    }

    /// The next update, without waiting. An error, which may be the daemon's goodbye, comes after all that arrived.
    pub fn poll(&mut self) -> Result<Option<Update>, Error> {
        while let Ok((update, generation, _room)) = self.updates.try_recv() {
            self.generation = self.generation.max(generation);
            if generation.is_none() || generation == self.generation {
                return Ok(Some(update));
            }
        }
        self.failure.try_recv().map_or(Ok(None), Err)
    }

    /// Moves the camera that the daemon culls for. Only the latest is sent.
    pub fn set_camera(&self, camera: Option<v1::Camera>) {
        self.camera.send_if_modified(|held| std::mem::replace(held, camera) != camera);
    }

    /// Asks for a texture. At most 64 may be unanswered. Returns false if the request must be made again later.
    pub fn request(&self, hash: AssetHash) -> bool {
        self.messages.try_send(client_message::Kind::AssetRequest(v1::AssetRequest { hash: hash.to_bytes() })).is_ok()
    }

    /// Tells the daemon's dashboard what the lane did. `violations` is called only if the report can be sent.
    pub fn report(&self, lane: v1::LaneCounters, violations: impl FnOnce() -> Vec<v1::Violation>) {
        if let Ok(place) = self.messages.try_reserve() {
            place.send(client_message::Kind::Report(v1::Report {
                view: VIEW,
                lane: Some(lane),
                violations: violations(),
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

#[derive(Clone)]
struct Inbox {
    deliveries: mpsc::Sender<Delivery>,
    room: Arc<Semaphore>,
}

impl Inbox {
    /// It fails to deliver only when the viewer has gone, which ends every task.
    async fn deliver(&self, update: Update, generation: Option<u32>, bytes: usize) {
        if let Ok(room) = self.room.clone().acquire_many_owned(bytes.min(WAITING_BYTES_MAX) as u32).await {
            drop(self.deliveries.send((update, generation, room)).await);
        }
    }
}

/// Ends well when the viewer has gone.
async fn write_control(
    sender: &mut quinn::SendStream,
    mut cameras: watch::Receiver<Option<v1::Camera>>,
    mut outgoing: mpsc::Receiver<client_message::Kind>,
) -> Result<(), Error> {
    cameras.mark_changed();
    loop {
        let message = tokio::select! {
            biased;
            Ok(()) = cameras.changed() => client_message::Kind::SetView(v1::SetView { view: VIEW, camera: *cameras.borrow_and_update() }),
            message = outgoing.recv() => match message {
                Some(message) => message,
                None => break,
            },
        };
        Session::send(sender, message).await?;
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
    let rate = TickRate::new(header.tick_rate).ok_or_else(|| Error::Protocol("a tick rate is out of range".into()))?;
    inbox.deliver(Update::Stream { rate }, Some(header.generation), 0).await;
    loop {
        let before = reader.taken_bytes();
        let Some(frame) = reader.next(limits::FRAME_BYTES_MAX).await? else { return Ok(()) };
        let bytes = reader.taken_bytes() - before;
        inbox
            .deliver(Update::Frame { frame, bytes, arrived: Instant::now() }, Some(header.generation), bytes as usize)
            .await;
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
