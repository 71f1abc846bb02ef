//! The bounded queue of entries between a stage and whoever takes them.

use std::collections::VecDeque;
use std::sync::Mutex;

use emberline_proto::Tick;

use super::entry::Entry;
use crate::lock::lock;

/// The entries between a stage and one taker. When it is full, ticks are dropped until half of it is free.
#[derive(Debug)]
pub struct Queue {
    contents: Mutex<Contents>,
    bytes_max: usize,
}

#[derive(Debug, Default)]
struct Contents {
    entries: VecDeque<SizedEntry>,
    /// The estimated memory of all the entries.
    bytes: usize,
    /// The stage's latest tick, whether it was queued or dropped.
    latest_tick: Tick,
    dropped_ticks: u64,
    /// Whether the stage will give no more ticks.
    is_closed: bool,
}

#[derive(Debug)]
struct SizedEntry {
    entry: Entry,
    bytes: usize,
}

impl Queue {
    pub(super) fn new(bytes_max: usize) -> Self {
        Self { contents: Mutex::default(), bytes_max }
    }

    /// Takes the oldest entry, unless it is after `until`.
    pub fn take(&self, until: Tick) -> Option<Entry> {
        let mut contents = lock(&self.contents);
        let oldest = contents.entries.pop_front_if(|oldest| oldest.entry.tick() <= until)?;
        contents.bytes -= oldest.bytes;
        Some(oldest.entry)
    }

    /// The stage's latest tick, and whether it will be the last.
    pub fn head(&self) -> (Tick, bool) {
        let contents = lock(&self.contents);
        (contents.latest_tick, contents.is_closed)
    }

    /// The estimated bytes of memory of the entries that wait.
    pub fn bytes(&self) -> usize {
        lock(&self.contents).bytes
    }

    /// The number of ticks that were dropped for want of room.
    pub fn dropped(&self) -> u64 {
        lock(&self.contents).dropped_ticks
    }

    /// Whether at least half of the queue is free.
    pub(super) fn is_half_free(&self) -> bool {
        self.bytes() <= self.bytes_max / 2
    }

    /// Queues a tick's entry, or drops it if there is no room. Returns whether it was queued.
    pub(super) fn offer(&self, tick: Tick, entry: Entry) -> bool {
        let bytes = entry.estimated_bytes();
        let mut contents = lock(&self.contents);
        contents.latest_tick = tick;
        // An empty queue takes an entry of any size, so that a large stage is not shut out for ever.
        let has_room = contents.bytes == 0 || contents.bytes + bytes <= self.bytes_max;
        if !has_room {
            contents.dropped_ticks += 1;
            return false;
        }
        contents.bytes += bytes;
        contents.entries.push_back(SizedEntry { entry, bytes });
        true
    }

    /// Counts a tick as dropped, for which no entry was made.
    pub(super) fn note_dropped(&self, tick: Tick) {
        let mut contents = lock(&self.contents);
        contents.latest_tick = tick;
        contents.dropped_ticks += 1;
    }

    /// Says that the stage will give no more ticks.
    pub(super) fn close(&self) {
        lock(&self.contents).is_closed = true;
    }
}
