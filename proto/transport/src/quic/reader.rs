//! Reads length-prefixed messages from a stream.

use bytes::BytesMut;
use emberline_proto::framing;
use prost::Message;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::error::Error;

/// The room that the buffer makes for the next reads.
const READ_BYTES: usize = 16 << 10;
/// The buffer makes more room once less than this is left, so that no read is tiny.
const SPARE_BYTES_MIN: usize = READ_BYTES / 8;

/// The reading half of a stream of messages. Its memory grows with the bytes that arrive, never with a declared length.
#[derive(Debug)]
pub struct MessageReader<S = quinn::RecvStream> {
    stream: S,
    buffer: BytesMut,
}

impl<S: AsyncRead + Unpin> MessageReader<S> {
    /// Makes a reader for a stream of which nothing has been read yet.
    pub fn new(stream: S) -> Self {
        Self { stream, buffer: BytesMut::new() }
    }

    /// Reads the next message, or returns `None` if the stream ends between two. Cancelling this loses nothing.
    pub async fn next<M: Message + Default>(&mut self, limit_bytes: usize) -> Result<Option<M>, Error> {
        loop {
            if let Some(message) = framing::decode(&mut self.buffer, limit_bytes)? {
                return Ok(Some(message));
            }
            let has_ended = self.read_more().await? == 0;
            if has_ended {
                return if self.buffer.is_empty() { Ok(None) } else { Err(Error::truncated_message()) };
            }
        }
    }

    /// Reads into the buffer, and returns the number of new bytes, which is 0 at the stream's end.
    async fn read_more(&mut self) -> Result<usize, Error> {
        let spare_bytes = self.buffer.capacity() - self.buffer.len();
        if spare_bytes < SPARE_BYTES_MIN {
            self.buffer.reserve(READ_BYTES);
        }
        Ok(self.stream.read_buf(&mut self.buffer).await?)
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::v1::Hello;
    use tokio_test::io::Builder;

    use super::*;

    const LIMIT_BYTES: usize = 100;

    fn hello(version: u32) -> Hello {
        Hello { version, stage: "main".into(), ..Hello::default() }
    }

    #[tokio::test]
    async fn messages_are_read_whole_however_the_bytes_are_cut() {
        let bytes = [framing::encode(&hello(1)), framing::encode(&hello(2))].concat();
        for cut in 1..bytes.len() {
            let stream = Builder::new().read(&bytes[..cut]).read(&bytes[cut..]).build();
            let mut reader = MessageReader::new(stream);
            assert_eq!(reader.next(LIMIT_BYTES).await.unwrap(), Some(hello(1)));
            assert_eq!(reader.next(LIMIT_BYTES).await.unwrap(), Some(hello(2)));
            assert_eq!(reader.next::<Hello>(LIMIT_BYTES).await.unwrap(), None);
        }
    }

    #[tokio::test]
    async fn a_stream_that_ends_within_a_message_is_an_error() {
        let bytes = framing::encode(&hello(1));
        let mut reader = MessageReader::new(Builder::new().read(&bytes[..4]).build());
        assert!(matches!(reader.next::<Hello>(LIMIT_BYTES).await, Err(Error::Protocol(_))));
    }
}
