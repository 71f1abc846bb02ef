//! Reads length-prefixed messages from a stream.

use bytes::BytesMut;
use emberline_proto::framing;
use prost::Message;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Error;

const READ_BYTES: usize = 16 << 10;

/// The reading half of a stream of messages. Its memory grows with the bytes that arrive, never with a declared length.
#[derive(Debug)]
pub struct MessageReader<S = quinn::RecvStream> {
    stream: S,
    buffer: BytesMut,
}

impl<S: AsyncRead + Unpin> MessageReader<S> {
    /// Reads from the stream's start.
    pub fn new(stream: S) -> Self {
        Self { stream, buffer: BytesMut::new() }
    }

    /// The next message, or `None` if the stream ends between two. Cancelling it loses nothing.
    pub async fn next<M: Message + Default>(&mut self, limit_bytes: usize) -> Result<Option<M>, Error> {
        loop {
            let held = self.buffer.len();
            if let Some(message) = framing::decode(&mut self.buffer, limit_bytes)? {
                return Ok(Some(message));
            }
            if !self.fill().await? {
                return if held == 0 {
                    Ok(None)
                } else {
                    Err(Error::Protocol("the stream ends within a message".into()))
                };
            }
        }
    }

    /// Returns false at the stream's end.
    async fn fill(&mut self) -> Result<bool, Error> {
        if self.buffer.capacity() - self.buffer.len() < READ_BYTES / 8 {
            self.buffer.reserve(READ_BYTES);
        }
        Ok(self.stream.read_buf(&mut self.buffer).await? > 0)
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::v1::Hello;
    use tokio_test::io::Builder;

    use super::*;

    fn hello(version: u32) -> Hello {
        Hello { version, stage: "main".into(), ..Hello::default() }
    }

    #[tokio::test]
    async fn messages_are_read_whole_however_the_bytes_are_cut() {
        let bytes = [framing::encode(&hello(1)), framing::encode(&hello(2))].concat();
        for cut in 1..bytes.len() {
            let mut reader = MessageReader::new(Builder::new().read(&bytes[..cut]).read(&bytes[cut..]).build());
            assert_eq!(reader.next(100).await.unwrap(), Some(hello(1)));
            assert_eq!(reader.next(100).await.unwrap(), Some(hello(2)));
            assert_eq!(reader.next::<Hello>(100).await.unwrap(), None);
        }
    }

    #[tokio::test]
    async fn a_stream_that_ends_within_a_message_is_an_error() {
        let mut reader = MessageReader::new(Builder::new().read(&framing::encode(&hello(1))[..4]).build());
        assert!(matches!(reader.next::<Hello>(100).await, Err(Error::Protocol(_))));
    }
}
