//! Messages of any size, as numbered chunks.
//!
//! A stream's chunks are numbered one after another across its messages, and each says whether it is the first or the
//! last of its message. So a joiner that is given 7, 8 and 10 knows that it has lost something, and gives nothing
//! until the next chunk that is a first.

use bytes::{Bytes, BytesMut};
use emberline_proto::{STREAM_VERSION, v1};
use prost::Message;

/// The most data in one chunk. It is well under the 1 MiB that NATS carries by default, so that a keyframe holds up
/// other stages' ticks only briefly.
const CHUNK_BYTES: usize = 64 << 10;
/// This is more than a chunk's other fields can take.
const ENVELOPE_BYTES: usize = 64;

/// Cuts one stream's messages into chunks, and numbers them.
pub(super) struct Splitter {
    epoch: u64,
    next_sequence: u64,
}

impl Splitter {
    pub(super) fn new(epoch: u64) -> Self {
        Self { epoch, next_sequence: 0 }
    }

    /// Each encoded chunk fits `payload_bytes_max`, the most that the server takes in one message. The chunks take
    /// their numbers at once, whether or not they are then sent.
    pub(super) fn split(&mut self, message: Bytes, payload_bytes_max: usize) -> impl Iterator<Item = Bytes> + use<> {
        let chunk_bytes = payload_bytes_max.saturating_sub(ENVELOPE_BYTES).clamp(1, CHUNK_BYTES);
        // An empty message still takes a chunk.
        let count = message.len().div_ceil(chunk_bytes).max(1);
        let epoch = self.epoch;
        let first_sequence = self.next_sequence;
        self.next_sequence += count as u64;
        (0..count).map(move |index| {
            let start = index * chunk_bytes;
            let end = message.len().min(start + chunk_bytes);
            let chunk = v1::RelayChunk {
                version: STREAM_VERSION,
                epoch,
                sequence: first_sequence + index as u64,
                first: index == 0,
                last: index + 1 == count,
                data: message.slice(start..end),
            };
            chunk.encode_to_vec().into()
        })
    }
}

/// Puts one stream's chunks together. It gives whole messages only.
pub(super) struct Joiner {
    message_bytes_max: usize,
    /// The number that the next chunk should have, once any has come.
    next_sequence: Option<u64>,
    /// The start of a message whose last chunk has yet to come.
    partial: Option<BytesMut>,
}

/// What one chunk has brought.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Joined {
    /// Whether something before this chunk was lost, or was too large.
    pub(super) is_after_gap: bool,
    /// The message that this chunk completes, if it does.
    pub(super) message: Option<Bytes>,
}

impl Joined {
    const DISCARDED: Self = Self { is_after_gap: true, message: None };
}

impl Joiner {
    pub(super) fn new(message_bytes_max: usize) -> Self {
        Self { message_bytes_max, next_sequence: None, partial: None }
    }

    pub(super) fn join(&mut self, chunk: v1::RelayChunk) -> Joined {
        let is_in_sequence = self.next_sequence.is_none_or(|expected| expected == chunk.sequence);
        self.next_sequence = Some(chunk.sequence.wrapping_add(1));
        let partial = self.partial.take();
        // A first chunk in the middle of a message means that the rest of that message was lost.
        let is_after_gap = !is_in_sequence || (chunk.first && partial.is_some());

        let mut message = match partial {
            _ if chunk.first => BytesMut::new(),
            Some(partial) if is_in_sequence => partial,
            _ => return Joined::DISCARDED,
        };
        if message.len() + chunk.data.len() > self.message_bytes_max {
            return Joined::DISCARDED;
        }
        message.extend_from_slice(&chunk.data);

        if chunk.last {
            return Joined { is_after_gap, message: Some(message.freeze()) };
        }
        self.partial = Some(message);
        Joined { is_after_gap, message: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct SentChunk {
        message_index: usize,
        chunk: v1::RelayChunk,
    }

    fn split_all(messages: &[Bytes]) -> Vec<SentChunk> {
        let mut splitter = Splitter::new(1);
        let mut sent = Vec::new();
        for (message_index, message) in messages.iter().enumerate() {
            for encoded in splitter.split(message.clone(), usize::MAX) {
                sent.push(SentChunk { message_index, chunk: v1::RelayChunk::decode(encoded).unwrap() });
            }
        }
        sent
    }

    #[test]
    fn with_any_chunks_lost_only_whole_messages_come_out_and_each_loss_is_told() {
        let sizes = [0, CHUNK_BYTES, 2 * CHUNK_BYTES + 1, 5, CHUNK_BYTES + 9];
        let messages = sizes.map(|size| Bytes::from_iter((0..size).map(|offset| (offset % 251) as u8)));
        let sent = split_all(&messages);
        for lost_mask in 0..1 << sent.len() {
            let mut joiner = Joiner::new(1 << 20);
            let mut is_intact = sizes.map(|_| true);
            let mut last_whole = None;
            let mut was_gap_told = false;
            let mut whole_count = 0;
            for (chunk_index, SentChunk { message_index, chunk }) in sent.iter().enumerate() {
                if lost_mask >> chunk_index & 1 == 1 {
                    is_intact[*message_index] = false;
                    continue;
                }
                let joined = joiner.join(chunk.clone());
                was_gap_told |= joined.is_after_gap;
                let Some(message) = joined.message else { continue };
                assert!(message == messages[*message_index], "{lost_mask:b}");
                if let Some(last_whole) = last_whole {
                    assert_eq!(was_gap_told, last_whole + 1 != *message_index, "{lost_mask:b}");
                }
                last_whole = Some(*message_index);
                was_gap_told = false;
                whole_count += 1;
            }
            assert_eq!(whole_count, is_intact.iter().filter(|&&is_intact| is_intact).count());
        }
    }

    #[test]
    fn every_chunk_fits_the_servers_limit() {
        for limit in [1024, 64 << 10] {
            let mut splitter = Splitter { epoch: u64::MAX, next_sequence: u64::MAX / 2 };
            assert!(splitter.split(vec![0; 200_000].into(), limit).all(|chunk| chunk.len() <= limit));
        }
    }

    #[test]
    fn a_message_past_the_bound_is_a_gap() {
        let mut joiner = Joiner::new(CHUNK_BYTES);
        let sent = split_all(&[vec![0; 3 * CHUNK_BYTES].into()]);
        let joined: Vec<_> = sent.into_iter().map(|sent| joiner.join(sent.chunk)).collect();
        let expected = [false, true, true].map(|is_after_gap| Joined { is_after_gap, message: None });
        assert_eq!(joined, expected);
    }
}
