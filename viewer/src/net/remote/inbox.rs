//! Reads what a connection brings, and what the disk cache has, and hands it to the thread that draws.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use emberline_proto::AssetHash;
use emberline_transport::{Arrival, Error, MessageReader, Origin, Session, StreamDecoder, quinn};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::{JoinSet, spawn_blocking};

use super::{Delivery, WAITING_BYTES_MAX};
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

    async fn deliver_arrival(&self, arrival: Arrival, origin: Option<Origin>) {
        match arrival {
            Arrival::Stream { view, rate, seek } => self.deliver(Update::Stream { view, rate, seek }, origin, 0).await,
            Arrival::Frame { view, frame, bytes } => {
                self.deliver(Update::Frame { view, frame, bytes, arrived: Instant::now() }, origin, bytes as usize)
                    .await;
            }
            Arrival::Timeline(timeline) => self.deliver(Update::Timeline(timeline), None, 0).await,
            Arrival::Asset(hash, Err(cause)) => self.deliver_asset(hash, Err(cause)).await,
            Arrival::Asset(hash, Ok(content)) => {
                self.asset_bytes.fetch_add(content.len() as u64, Relaxed);
                let cache = self.cache.clone();
                let decoding = spawn_blocking(move || {
                    Asset::decode(hash, &content).inspect(|_| cache.iter().for_each(|cache| cache.put(hash, &content)))
                });
                self.deliver_asset(hash, decoding.await.unwrap_or_else(|error| Err(error.to_string()))).await;
            }
        }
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
        if let Some(arrival) = Arrival::of_control(Session::receive(reader).await?)? {
            inbox.deliver_arrival(arrival, None).await;
        }
    }
}

pub(super) async fn accept_streams(connection: &quinn::Connection, inbox: &Inbox) -> Result<Infallible, Error> {
    let mut readers: JoinSet<Result<(), Error>> = JoinSet::new();
    loop {
        tokio::select! {
            stream = connection.accept_uni() => {
                readers.spawn(read_stream(stream?, inbox.clone()));
            }
            Some(Ok(read)) = readers.join_next() => read?,
        }
    }
}

async fn read_stream(mut stream: quinn::RecvStream, inbox: Inbox) -> Result<(), Error> {
    let mut decoder = StreamDecoder::default();
    while !decoder.is_done() {
        match stream.read_chunk(usize::MAX, true).await {
            Ok(Some(chunk)) => decoder.push(&chunk.bytes),
            Ok(None) => decoder.end(true),
            Err(quinn::ReadError::Reset(_)) => decoder.end(false),
            Err(error) => return Err(std::io::Error::from(error).into()),
        }
        while let Some(arrival) = decoder.poll()? {
            inbox.deliver_arrival(arrival, decoder.origin()).await;
        }
    }
    Ok(())
}
