//! A stage as its spectators see it: every tick, a fixed time later. It simulates nothing.

use std::sync::Arc;
use std::time::Instant;

use emberline_proto::Tick;
use emberline_recording::Queue;

use super::mirror::Mirror;
use super::{StageHandle, Ticker};

use crate::lock;

pub(super) struct Delayed {
    handle: Arc<StageHandle>,
    mirror: Mirror,
    queue: Arc<Queue>,
    delay_ticks: u64,
    /// The stage's tick as this one's own pace has it, which runs on after the stage has closed.
    clock: u64,
}

impl Delayed {
    pub(super) fn new(handle: Arc<StageHandle>, mirror: Mirror, queue: Arc<Queue>, seconds: f64) -> Self {
        let delay_ticks = (seconds * f64::from(handle.rate.per_second())).ceil() as u64;
        Self { handle, mirror, queue, delay_ticks, clock: 0 }
    }
}

impl Ticker for Delayed {
    fn tick(&mut self, slipped: u64) -> bool {
        let started = Instant::now();
        self.mirror.take_commands();
        // The two tick at about the same moment, so a tick either way is no drift.
        let (head, closed) = self.queue.head();
        self.clock =
            (self.clock + 1 + slipped).clamp(head.0.saturating_sub(1), if closed { u64::MAX } else { head.0 + 1 });
        let due = Tick(self.clock.saturating_sub(self.delay_ticks));
        while let Some(entry) = self.queue.take(due) {
            if let Err(error) = self.mirror.serve(&entry) {
                tracing::error!(stage = ?self.handle.name, "a delayed tick does not decode: {error}");
                return false;
            }
        }
        let (dropped, board) = (self.queue.dropped(), &mut lock(&self.handle.board));
        if std::mem::replace(&mut board.status.ticks_slipped, dropped) == 0 && dropped > 0 {
            tracing::warn!(stage = ?self.handle.name, "the delay is at its limit of bytes, so spectators have a gap");
        }
        self.mirror.post(board, due.min(head), started.elapsed().as_secs_f64());
        !closed || due < head
    }
}
