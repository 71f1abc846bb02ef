//! The daemon's one-way streams to a viewer: each view's frames, and each asset.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use bytes::Bytes;
use emberline_proto::v1::{self, stream_header};
use emberline_proto::{AssetHash, framing};
use emberline_transport::{Connection, Error, SendStream};

use crate::fanout::Outbox;

const FRAME_PRIORITY: i32 = 0;
/// This is below the frames' priority, so that a texture never delays a frame.
const ASSET_PRIORITY: i32 = -1;

/// A stream that is reset when it is dropped. quinn would finish it, which could pass half a message off as the end.
struct OutgoingStream(Option<SendStream>);

impl OutgoingStream {
    /// Opens a stream, and writes its header.
    async fn open(connection: &Connection, priority: i32, kind: stream_header::Kind) -> Result<Self, Error> {
        let mut stream = connection.open_uni().await?;
        stream.set_priority(priority);
        let mut outgoing = Self(Some(stream));
        outgoing.write(framing::encode(&v1::StreamHeader { kind: Some(kind) })).await?;
        Ok(outgoing)
    }

    async fn write(&mut self, mut bytes: Bytes) -> Result<(), Error> {
        let stream = self.0.as_mut().ok_or(Error::Reset)?;
        stream.write(&mut bytes).await
    }

    /// Ends the stream after all that has been written.
    fn finish(mut self) {
        if let Some(mut stream) = self.0.take() {
            stream.finish();
        }
    }
}

impl Drop for OutgoingStream {
    fn drop(&mut self) {
        if let Some(stream) = &mut self.0 {
            stream.reset();
        }
    }
}

/// Sends a view's frames until it is closed, on a new stream after each stall.
pub(super) async fn send_frames(
    connection: &Connection,
    mut header: v1::ViewStream,
    generations: &AtomicU32,
    outbox: &Outbox,
) -> Result<(), Error> {
    loop {
        // The number is taken before the check, so that it is below that of any outbox that replaces this one.
        header.generation = generations.fetch_add(1, SeqCst);
        if outbox.is_closed() {
            return Ok(());
        }
        let mut stream = OutgoingStream::open(connection, FRAME_PRIORITY, stream_header::Kind::View(header)).await?;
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

/// Sends one asset, on a stream of its own.
pub(super) async fn send_asset(connection: &Connection, hash: AssetHash, content: Bytes) -> Result<(), Error> {
    let header = v1::AssetStream { hash: hash.to_bytes(), size_bytes: content.len() as u64 };
    let mut stream = OutgoingStream::open(connection, ASSET_PRIORITY, stream_header::Kind::Asset(header)).await?;
    stream.write(content).await?;
    stream.finish();
    Ok(())
}
