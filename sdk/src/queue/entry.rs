//! One event that waits in the queue, and the memory that it is charged.

use std::time::Duration;

use emberline_proto::v1;
use prost::Message;

/// The number of an event that the client sends by itself, to restore its state. The game's events count from 1.
pub(super) const RESTORATION_NUMBER: u64 = 0;

/// An event that the daemon has not acknowledged.
#[derive(Debug)]
pub(super) struct Entry {
    /// The number that the game was given for the event, or [`RESTORATION_NUMBER`].
    pub(super) number: u64,
    pub(super) event: v1::Event,
    /// The queue's time when the game sent the event.
    pub(super) sent_at: Duration,
}

impl Entry {
    pub(super) fn is_restoration(&self) -> bool {
        self.number == RESTORATION_NUMBER
    }

    /// What the entry counts for against the queue's limit.
    ///
    /// A restoration counts for nothing. The restore state has a limit of its own, which is larger than the queue's.
    pub(super) fn charged_bytes(&self) -> usize {
        if self.is_restoration() { 0 } else { memory_bytes(&self.event) }
    }
}

/// An estimate of the memory that holding an event takes: its encoded length stands for what it has on the heap.
pub(super) fn memory_bytes(event: &v1::Event) -> usize {
    size_of::<Entry>() + event.encoded_len()
}
