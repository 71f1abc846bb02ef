//! Reads what a connection brings, and what the disk cache has, and hands it to the thread that draws.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use emberline_proto::{AssetHash, limits};
use emberline_transport::{
    Arrival, Connection, Error, MessageReader, RecvStream, Session, StreamDecoder, ViewStreamId,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::task::{JoinSet, spawn_blocking};

use crate::assets::Asset;
use crate::net::cache::DiskCache;
use crate::net::update::Update;

/// Once this much waits for the drawing thread, streams are not read, and the daemon's backlog policy takes over.
const WAITING_BYTES_MAX: usize = limits::FRAME_BYTES_MAX;

/// An update on its way to the thread that draws.
#[derive(Debug)]
pub(super) struct Delivery {
    pub(super) update: Update,
    /// The view's stream that the update came on, or `None` if it belongs to no view.
    pub(super) stream_id: Option<ViewStreamId>,
    /// The update's share of the waiting bytes, which is given back when this is dropped.
    _permit: OwnedSemaphorePermit,
}

/// The sending end of the queue of updates. The reader of each stream has a clone.
#[derive(Clone)]
pub(super) struct Inbox {
    deliveries: mpsc::Sender<Delivery>,
    /// Has one permit for each byte that may still wait.
    free_bytes: Arc<Semaphore>,
    /// Counts the bytes of assets that have come over the network.
    asset_bytes: Arc<AtomicU64>,
    cache: Option<Arc<DiskCache>>,
}

impl Inbox {
    pub(super) fn new(
        deliveries: mpsc::Sender<Delivery>,
        asset_bytes: Arc<AtomicU64>,
        cache: Option<Arc<DiskCache>>,
    ) -> Self {
        Self { deliveries, free_bytes: Arc::new(Semaphore::new(WAITING_BYTES_MAX)), asset_bytes, cache }
    }

    /// Reads the control stream until it fails, or the daemon says goodbye.
    pub(super) async fn read_control(&self, reader: &mut MessageReader) -> Result<Infallible, Error> {
        loop {
            let message = Session::receive(reader).await?;
            if let Some(arrival) = Arrival::of_control(message)? {
                self.deliver_arrival(arrival, None).await;
            }
        }
    }

    /// Reads each stream that the daemon opens, in a task of its own, until one of them or the connection fails.
    pub(super) async fn accept_streams(&self, connection: &Connection) -> Result<Infallible, Error> {
        let mut readers: JoinSet<Result<(), Error>> = JoinSet::new();
        loop {
            tokio::select! {
                stream = connection.accept_uni() => {
                    readers.spawn(self.clone().read_stream(stream?));
                }
                Some(Ok(outcome)) = readers.join_next() => outcome?,
            }
        }
    }

    async fn read_stream(self, mut stream: RecvStream) -> Result<(), Error> {
        let mut decoder = StreamDecoder::default();
        while !decoder.is_done() {
            match stream.read().await {
                Ok(Some(bytes)) => decoder.push(&bytes),
                Ok(None) => decoder.end(true),
                // The daemon resets a stream that it replaces, which is no failure of the connection.
                Err(Error::Reset) => decoder.end(false),
                Err(error) => return Err(error),
            }
            while let Some(arrival) = decoder.poll()? {
                self.deliver_arrival(arrival, decoder.stream_id()).await;
            }
        }
        Ok(())
    }

    /// Answers the requests that the disk cache can, and passes the others on to `misses`.
    pub(super) async fn read_cache(
        &self,
        mut requests: mpsc::Receiver<AssetHash>,
        misses: mpsc::Sender<AssetHash>,
    ) -> Infallible {
        while let Some(hash) = requests.recv().await {
            if let Some(asset) = self.decode_cached(hash).await {
                self.deliver_asset(hash, asset).await;
            } else {
                let _ = misses.send(hash).await;
            }
        }
        // The viewer has gone, and the control stream's writer ends the connection.
        std::future::pending().await
    }

    /// Decodes an asset from the disk cache, if that has it.
    async fn decode_cached(&self, hash: AssetHash) -> Option<Result<Asset, String>> {
        let cache = self.cache.clone()?;
        let reading = spawn_blocking(move || {
            let content = cache.get(hash)?;
            Some(Asset::decode(hash, &content))
        });
        reading.await.ok()?
    }

    async fn deliver_arrival(&self, arrival: Arrival, stream_id: Option<ViewStreamId>) {
        match arrival {
            Arrival::Stream { view, rate, seek } => {
                self.deliver(Update::Stream { view, rate, seek }, stream_id, 0).await
            }
            Arrival::Frame { view, frame, bytes } => {
                let update = Update::Frame { view, frame, bytes, arrived: Instant::now() };
                self.deliver(update, stream_id, bytes as usize).await;
            }
            Arrival::Timeline(timeline) => self.deliver(Update::Timeline(timeline), None, 0).await,
            Arrival::Asset(hash, Err(cause)) => self.deliver_asset(hash, Err(cause)).await,
            Arrival::Asset(hash, Ok(content)) => {
                self.asset_bytes.fetch_add(content.len() as u64, Relaxed);
                let cache = self.cache.clone();
                let decoding = spawn_blocking(move || decode_and_cache(hash, &content, cache.as_deref()));
                let asset = decoding.await.unwrap_or_else(|error| Err(error.to_string()));
                self.deliver_asset(hash, asset).await;
            }
        }
    }

    async fn deliver_asset(&self, hash: AssetHash, asset: Result<Asset, String>) {
        let bytes = asset.as_ref().map_or(0, Asset::heap_bytes);
        self.deliver(Update::Asset(hash, asset), None, bytes).await;
    }

    /// Queues an update when there is room for it. That fails only when the viewer has gone, which ends every task.
    async fn deliver(&self, update: Update, stream_id: Option<ViewStreamId>, bytes: usize) {
        // A decoded asset may be larger than the whole bound, and would otherwise wait for ever.
        let permits = bytes.min(WAITING_BYTES_MAX) as u32;
        if let Ok(permit) = self.free_bytes.clone().acquire_many_owned(permits).await {
            let _ = self.deliveries.send(Delivery { update, stream_id, _permit: permit }).await;
        }
    }
}

/// Decodes content that was downloaded. Only what is usable goes into the cache.
fn decode_and_cache(hash: AssetHash, content: &[u8], cache: Option<&DiskCache>) -> Result<Asset, String> {
    let asset = Asset::decode(hash, content)?;
    if let Some(cache) = cache {
        cache.put(hash, content);
    }
    Ok(asset)
}
