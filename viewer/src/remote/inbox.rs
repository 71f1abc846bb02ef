//! Reads what a connection brings, and what the disk cache has, and hands it to the thread that draws.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use emberline_proto::v1::{self, daemon_message, stream_header};
use emberline_proto::{AssetHash, limits};
use emberline_transport::{Error, MessageReader, Session, quinn};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::{JoinSet, spawn_blocking};

use super::{Delivery, Origin, WAITING_BYTES_MAX, rate_of};
use crate::{Asset, DiskCache, Update};

#[derive(Clone)]
pub(super) struct Inbox {
    pub(super) deliveries: mpsc::Sender<Delivery>,
    pub(super) room: Arc<Semaphore>,
    pub(super) asset_bytes: Arc<AtomicU64>,
    pub(super) cache: Option<Arc<DiskCache>>,
}

impl Inbox {
    /// It fails to deliver only when the viewer has gone, which ends every task.
    async fn deliver(&self, update: Update, origin: Option<Origin>, bytes: usize) {
        if let Ok(room) = self.room.clone().acquire_many_owned(bytes.min(WAITING_BYTES_MAX) as u32).await {
            drop(self.deliveries.send((update, origin, room)).await);
        }
    }

    async fn deliver_asset(&self, hash: AssetHash, asset: Result<Asset, String>) {
        let bytes = asset.as_ref().map_or(0, Asset::heap_bytes);
        self.deliver(Update::Asset(hash, asset), None, bytes).await;
    }
}

/// Answers the requests that the cache can, and passes the others on.
pub(super) async fn read_cache(
    mut requested: mpsc::Receiver<AssetHash>,
    misses: mpsc::Sender<AssetHash>,
    inbox: &Inbox,
) -> Infallible {
    while let Some(hash) = requested.recv().await {
        let reading =
            inbox.cache.clone().map(|cache| spawn_blocking(move || Some(Asset::decode(hash, &cache.get(hash)?))));
        let cached = if let Some(reading) = reading { reading.await.ok().flatten() } else { None };
        match cached {
            Some(asset) => inbox.deliver_asset(hash, asset).await,
            None => drop(misses.send(hash).await),
        }
    }
    // The viewer has gone, and the control stream's writer ends the connection.
    std::future::pending().await
}

pub(super) async fn read_control(reader: &mut MessageReader, inbox: &Inbox) -> Result<Infallible, Error> {
    loop {
        match Session::receive(reader).await? {
            daemon_message::Kind::AssetMissing(missing) => {
                inbox.deliver_asset(hash_of(&missing.hash)?, Err("the daemon does not have it".into())).await;
            }
            daemon_message::Kind::Timeline(timeline) => inbox.deliver(Update::Timeline(timeline), None, 0).await,
            _ => {}
        }
    }
}

fn hash_of(bytes: &[u8]) -> Result<AssetHash, Error> {
    AssetHash::from_bytes(bytes).ok_or_else(|| Error::Protocol("an asset's hash is not 32 bytes".into()))
}

pub(super) async fn accept_streams(connection: &quinn::Connection, inbox: &Inbox) -> Result<Infallible, Error> {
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
        Some(stream_header::Kind::Asset(header)) => {
            let hash = hash_of(&header.hash)?;
            inbox.deliver_asset(hash, read_asset(reader, hash, header.size_bytes, &inbox).await?).await;
            Ok(())
        }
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

/// The outer error is the connection's. The inner one is this asset's alone.
async fn read_asset(
    reader: MessageReader,
    hash: AssetHash,
    size_bytes: u64,
    inbox: &Inbox,
) -> Result<Result<Asset, String>, Error> {
    if size_bytes > limits::ASSET_BYTES_MAX as u64 {
        return Ok(Err(format!("it is {size_bytes} bytes; the limit is {}", limits::ASSET_BYTES_MAX)));
    }
    let content = match reader.rest(size_bytes as usize).await {
        Err(error @ (Error::Protocol(_) | Error::Reset)) => return Ok(Err(error.to_string())),
        content => content?,
    };
    inbox.asset_bytes.fetch_add(size_bytes, Relaxed);
    let cache = inbox.cache.clone();
    let decoding = spawn_blocking(move || {
        Asset::decode(hash, &content).inspect(|_| cache.iter().for_each(|cache| cache.put(hash, &content)))
    });
    Ok(decoding.await.unwrap_or_else(|error| Err(error.to_string())))
}
