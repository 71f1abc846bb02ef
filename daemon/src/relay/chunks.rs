//! Messages of any size, as numbered chunks.

use bytes::{Bytes, BytesMut};
use emberline_proto::{STREAM_VERSION, v1};
use prost::Message;

/// Well under the 1 MiB that NATS carries by default, so that a keyframe holds up other stages' ticks only briefly.
const CHUNK_BYTES: usize = 64 << 10;
/// More than a chunk's other fields can take.
const ENVELOPE_BYTES: usize = 64;

/// Numbers one stream's chunks.
pub(super) struct Splitter {
    pub(super) epoch: u64,
    pub(super) sequence: u64,
}

impl Splitter {
    /// Each chunk fits `payload_bytes_max`, the most that the server takes in one message.
    pub(super) fn split(&mut self, message: Bytes, payload_bytes_max: usize) -> impl Iterator<Item = Bytes> + use<> {
        let chunk_bytes = payload_bytes_max.saturating_sub(ENVELOPE_BYTES).clamp(1, CHUNK_BYTES);
        let count = message.len().div_ceil(chunk_bytes).max(1);
        let (epoch, start) = (self.epoch, self.sequence);
        self.sequence += count as u64;
        (0..count).map(move |nth| {
            let data = message.slice(nth * chunk_bytes..message.len().min((nth + 1) * chunk_bytes));
            let (sequence, first, last) = (start + nth as u64, nth == 0, nth + 1 == count);
            v1::RelayChunk { version: STREAM_VERSION, epoch, sequence, first, last, data }.encode_to_vec().into()
        })
    }
}

/// Puts one stream's chunks together. It gives whole messages only.
pub(super) struct Joiner {
    bytes_max: usize,
    next: Option<u64>,
    partial: Option<BytesMut>,
}

pub(super) struct Joined {
    /// Something before this chunk was lost, or was too large.
    pub(super) after_gap: bool,
    pub(super) message: Option<Bytes>,
}

impl Joiner {
    pub(super) fn new(bytes_max: usize) -> Self {
        Self { bytes_max, next: None, partial: None }
    }

    pub(super) fn join(&mut self, chunk: v1::RelayChunk) -> Joined {
        let follows = self.next.replace(chunk.sequence.wrapping_add(1)).is_none_or(|next| next == chunk.sequence);
        let held = self.partial.take().filter(|_| follows);
        let is_in_step = follows && chunk.first == held.is_none();
        let so_far = if chunk.first { Some(BytesMut::new()) } else { held };
        let Some(mut so_far) = so_far.filter(|so_far| so_far.len() + chunk.data.len() <= self.bytes_max) else {
            return Joined { after_gap: true, message: None };
        };
        so_far.extend_from_slice(&chunk.data);
        let message = if chunk.last { Some(so_far.freeze()) } else { self.partial.replace(so_far).and(None) };
        Joined { after_gap: !is_in_step, message }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_any_chunks_lost_only_whole_messages_come_out_and_each_loss_is_told() {
        let messages = [0, CHUNK_BYTES, 2 * CHUNK_BYTES + 1, 5, CHUNK_BYTES + 9]
            .map(|size| Bytes::from_iter((0..size).map(|at| (at % 251) as u8)));
        let mut splitter = Splitter { epoch: 1, sequence: 0 };
        let chunks: Vec<_> = messages
            .iter()
            .enumerate()
            .flat_map(|(nth, message)| {
                splitter.split(message.clone(), usize::MAX).map(|chunk| (nth, chunk)).collect::<Vec<_>>()
            })
            .collect();
        for lost in 0..1 << chunks.len() {
            let (mut joiner, mut last, mut told, mut whole) = (Joiner::new(1 << 20), None, false, 0);
            for (_, (nth, chunk)) in chunks.iter().enumerate().filter(|(at, _)| lost >> at & 1 == 0) {
                let joined = joiner.join(v1::RelayChunk::decode(chunk.clone()).unwrap());
                told |= joined.after_gap;
                if let Some(message) = joined.message {
                    assert!(
                        message == messages[*nth] && last.is_none_or(|last| told == (last + 1 != *nth)),
                        "{lost:b}"
                    );
                    (last, told, whole) = (Some(*nth), false, whole + 1);
                }
            }
            let intact = |nth: &usize| chunks.iter().enumerate().all(|(at, (of, _))| of != nth || lost >> at & 1 == 0);
            assert_eq!(whole, (0..messages.len()).filter(intact).count());
        }
    }

    #[test]
    fn every_chunk_fits_the_servers_limit() {
        for limit in [1024, 64 << 10] {
            let mut splitter = Splitter { epoch: u64::MAX, sequence: u64::MAX / 2 };
            assert!(splitter.split(vec![0; 200_000].into(), limit).all(|chunk| chunk.len() <= limit));
        }
    }

    #[test]
    fn a_message_past_the_bound_is_a_gap() {
        let (mut joiner, mut splitter) = (Joiner::new(CHUNK_BYTES), Splitter { epoch: 1, sequence: 0 });
        let joined = splitter
            .split(vec![0; 3 * CHUNK_BYTES].into(), usize::MAX)
            .map(|chunk| joiner.join(v1::RelayChunk::decode(chunk).unwrap()));
        assert_eq!(
            joined.map(|joined| (joined.after_gap, joined.message)).collect::<Vec<_>>(),
            [(false, None), (true, None), (true, None)]
        );
    }
}
