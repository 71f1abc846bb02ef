//! A stage as its spectators see it: every tick, a fixed time later. It simulates nothing.

use std::sync::Arc;
use std::time::Instant;

use emberline_proto::Tick;
use emberline_recording::Queue;

use super::handle::StageHandle;
use super::mirror::Mirror;
use super::runner::Ticker;

/// The delayed twin of a live stage.
pub(super) struct DelayedStage {
    handle: Arc<StageHandle>,
    mirror: Mirror,
    /// The live stage's ticks that have yet to be served.
    queue: Arc<Queue>,
    delay_ticks: u64,
    /// The live stage's tick as this one's own pace has it, which runs on after the live stage has closed.
    clock: u64,
}

impl DelayedStage {
    pub(super) fn new(handle: Arc<StageHandle>, mirror: Mirror, queue: Arc<Queue>, delay_seconds: f64) -> Self {
        let delay_ticks = (delay_seconds * f64::from(handle.rate.per_second())).ceil() as u64;
        Self { handle, mirror, queue, delay_ticks, clock: 0 }
    }

    fn post(&mut self, tick: Tick, started: Instant) {
        let dropped_ticks = self.queue.dropped();
        let mut telemetry = self.handle.telemetry();
        if telemetry.status.ticks_slipped == 0 && dropped_ticks > 0 {
            tracing::warn!(stage = ?self.handle.name, "the delay is at its limit of bytes, so spectators have a gap");
        }
        telemetry.status.ticks_slipped = dropped_ticks;
        self.mirror.post(&mut telemetry, tick, started.elapsed().as_secs_f64());
    }
}

impl Ticker for DelayedStage {
    fn tick(&mut self, slipped_ticks: u64) -> bool {
        let started = Instant::now();
        self.mirror.take_commands();

        // The two stages tick at about the same moment, so a tick either way is no drift.
        let (live_tick, is_live_closed) = self.queue.head();
        let earliest = live_tick.0.saturating_sub(1);
        let latest = if is_live_closed { u64::MAX } else { live_tick.0 + 1 };
        self.clock = (self.clock + 1 + slipped_ticks).clamp(earliest, latest);

        let due = Tick(self.clock.saturating_sub(self.delay_ticks));
        while let Some(entry) = self.queue.take(due) {
            if let Err(error) = self.mirror.serve(&entry) {
                tracing::error!(stage = ?self.handle.name, "a delayed tick does not decode: {error}");
                return false;
            }
        }
        self.post(due.min(live_tick), started);
        !is_live_closed || due < live_tick
    }

    fn has_new_work(&self) -> bool {
        self.mirror.has_commands()
    }
}
