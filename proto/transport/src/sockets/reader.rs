//! Reads length-prefixed messages from a stream.

use bytes::BytesMut;
use emberline_proto::framing;
use prost::Message;

use super::stream::RecvStream;
use crate::error::Error;

/// The reading half of a stream of messages. Its memory grows with the bytes that arrive, never with a declared length.
#[derive(Debug)]
pub struct MessageReader {
    stream: RecvStream,
    buffer: BytesMut,
}

impl MessageReader {
    /// Makes a reader for a stream of which nothing has been read yet.
    pub fn new(stream: impl Into<RecvStream>) -> Self {
        Self { stream: stream.into(), buffer: BytesMut::new() }
    }

    /// Reads the next message, or returns `None` if the stream ends between two. Cancelling this loses nothing.
    pub async fn next<M: Message + Default>(&mut self, limit_bytes: usize) -> Result<Option<M>, Error> {
        loop {
            if let Some(message) = framing::decode(&mut self.buffer, limit_bytes)? {
                return Ok(Some(message));
            }
            match self.stream.read().await? {
                Some(bytes) => self.buffer.extend_from_slice(&bytes),
                None if self.buffer.is_empty() => return Ok(None),
                None => return Err(Error::truncated_message()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use bytes::Bytes;
    use emberline_proto::v1::Hello;

    use super::*;
    use crate::sockets::websocket;

    const LIMIT_BYTES: usize = 100;

    fn hello(version: u32) -> Hello {
        Hello { version, stage: "main".into(), ..Hello::default() }
    }

    /// Sends these pieces on a WebSocket in memory, which keeps them apart, and reads messages until they end.
    async fn read_all(pieces: &[&[u8]]) -> Result<Vec<Hello>, Error> {
        let (client_end, daemon_end) = tokio::io::duplex(1 << 10);
        let address = (Ipv4Addr::LOCALHOST, 1).into();
        let (client, daemon) =
            tokio::join!(websocket::connect(client_end, "ws://test/", address), websocket::accept(daemon_end, address));
        let client = client.unwrap();
        let daemon = daemon.unwrap();

        let (mut sender, _answers) = client.open_bi().await.unwrap();
        for piece in pieces {
            sender.write(&mut Bytes::copy_from_slice(piece)).await.unwrap();
        }
        sender.finish();

        let (_answers, receiver) = daemon.accept_bi().await.unwrap();
        let mut reader = MessageReader::new(receiver);
        let mut messages = Vec::new();
        while let Some(message) = reader.next(LIMIT_BYTES).await? {
            messages.push(message);
        }
        Ok(messages)
    }

    #[tokio::test]
    async fn messages_are_read_whole_however_the_bytes_are_cut() {
        let bytes = [framing::encode(&hello(1)), framing::encode(&hello(2))].concat();
        for cut in 1..bytes.len() {
            let messages = read_all(&[&bytes[..cut], &bytes[cut..]]).await.unwrap();
            assert_eq!(messages, [hello(1), hello(2)]);
        }
    }

    #[tokio::test]
    async fn a_stream_that_ends_within_a_message_is_an_error() {
        let bytes = framing::encode(&hello(1));
        assert!(matches!(read_all(&[&bytes[..4]]).await, Err(Error::Protocol(_))));
    }
}
