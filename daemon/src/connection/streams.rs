//! The daemon's one-way streams to a viewer: each view's frames, and assets.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use bytes::Bytes;
use emberline_proto::v1::{self, stream_header};
use emberline_proto::{AssetHash, framing};

use emberline_transport::Error;
use tokio::sync::mpsc;
use web_transport_quinn::{SendStream, WriteError};

use super::throttle::Throttle;
use super::{Connection, End, Ended};
use crate::outbox::Outbox;
use crate::stages::Stages;

/// Below the frames' 0, so that a texture never delays a frame.
const ASSET_PRIORITY: i32 = -1;

/// A stream that is reset when dropped. quinn would finish it, which could pass half a message off as the end.
struct Outgoing(Option<SendStream>);

impl Outgoing {
    async fn open(connection: &Connection, priority: i32, kind: stream_header::Kind) -> Result<Self, Error> {
        let stream = connection.open_uni().await.map_err(|error| Error::Lost(error.to_string()))?;
        stream.set_priority(priority).map_err(|_| Error::Reset)?;
        let mut outgoing = Self(Some(stream));
        outgoing.write(framing::encode(&v1::StreamHeader { kind: Some(kind) })).await?;
        Ok(outgoing)
    }

    async fn write(&mut self, bytes: Bytes) -> Result<(), Error> {
        self.0.as_mut().ok_or(Error::Reset)?.write_chunk(bytes).await.map_err(|error| match error {
            WriteError::Stopped(_) | WriteError::InvalidStopped(_) => Error::Reset,
            other => Error::Lost(other.to_string()),
        })
    }

    fn finish(mut self) {
        self.0 = None;
    }
}

impl Drop for Outgoing {
    fn drop(&mut self) {
        if let Some(stream) = &mut self.0 {
            // It fails only on a stream that has ended already.
            let _ = stream.reset(0);
        }
    }
}

/// Sends a view's frames, on a new stream after each stall.
pub(super) async fn send_frames(
    connection: &Connection,
    mut header: v1::ViewStream,
    generations: &AtomicU32,
    outbox: &Outbox,
) -> Result<(), Error> {
    loop {
        // Taken before the check, so that it is below that of any outbox that replaces this one.
        header.generation = generations.fetch_add(1, SeqCst);
        if outbox.is_closed() {
            return Ok(());
        }
        let mut stream = Outgoing::open(connection, 0, stream_header::Kind::View(header)).await?;
        outbox.resume();
        while let Some(frame) = outbox.next().await {
            tokio::select! {
                biased;
                written = stream.write(frame) => written?,
                () = outbox.interrupted() => break,
            }
        }
    }
}

/// One at a time, so that the first asked for is the first usable.
pub(super) async fn send_assets<Content: Future<Output = Option<Bytes>>>(
    connection: &Connection,
    content: impl Fn(AssetHash) -> Content,
    mut requested: mpsc::Receiver<AssetHash>,
    stages: &Stages,
) -> Ended {
    let mut throttle = Throttle::new("asset_bytes_per_second", stages.config.limits.asset_bytes_per_second);
    loop {
        let hash = requested.recv().await.ok_or(End::Gone)?;
        // One that cannot be read goes empty, and the viewer names it when its hash fails.
        let bytes = content(hash).await.unwrap_or_default();
        throttle.take(bytes.len(), &stages.totals).await;
        let header = v1::AssetStream { hash: hash.to_bytes(), size_bytes: bytes.len() as u64 };
        let sending = async {
            let mut stream = Outgoing::open(connection, ASSET_PRIORITY, stream_header::Kind::Asset(header)).await?;
            stream.write(bytes).await.map(|()| stream.finish())
        };
        match sending.await {
            Ok(()) | Err(Error::Reset) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
