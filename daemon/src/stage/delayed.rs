//! A stage as its spectators see it: every tick, a fixed time later. It simulates nothing.

use std::sync::Arc;
use std::time::Instant;

use emberline_proto::{Tick, TickRate};
use emberline_recording::{Queue, State};
use tokio::sync::mpsc;

use super::{Command, StageHandle, Ticker};
use crate::views::Views;
use crate::{RecordError, lock};

pub(super) struct Delayed {
    handle: Arc<StageHandle>,
    commands: mpsc::Receiver<Command>,
    queue: Arc<Queue>,
    delay_ticks: u64,
    /// The stage's tick as this one's own pace has it, which runs on after the stage has closed.
    clock: u64,
    state: State,
    views: Views,
}

impl Delayed {
    pub(super) fn new(
        handle: Arc<StageHandle>,
        commands: mpsc::Receiver<Command>,
        queue: Arc<Queue>,
        rate: TickRate,
        seconds: f64,
    ) -> Self {
        let delay_ticks = (seconds * f64::from(rate.per_second())).ceil() as u64;
        Self { handle, commands, queue, delay_ticks, clock: 0, state: State::default(), views: Views::live(rate) }
    }
}

impl Ticker for Delayed {
    fn tick(&mut self, slipped: u64) -> bool {
        let started = Instant::now();
        while let Ok(command) = self.commands.try_recv() {
            match command {
                Command::View(outbox) => self.views.add(outbox),
                Command::Record { reply, .. } => drop(reply.send(Err(RecordError::NoStage))),
                Command::DumpEmitters(reply) => drop(reply.send(Vec::new())),
                Command::Resume { .. } | Command::Events { .. } => {}
            }
        }
        // The two tick at about the same moment, so a tick either way is no drift.
        let (head, closed) = self.queue.head();
        self.clock =
            (self.clock + 1 + slipped).clamp(head.0.saturating_sub(1), if closed { u64::MAX } else { head.0 + 1 });
        let due = Tick(self.clock.saturating_sub(self.delay_ticks));
        while let Some(entry) = self.queue.take(due) {
            if entry.fresh {
                self.views.relist();
            }
            if let Err(error) = self.state.apply(&entry) {
                tracing::error!(stage = ?self.handle.name, "a delayed tick does not decode: {error}");
                return false;
            }
            self.views.serve(&self.state.snapshot());
        }
        let (replica, dropped, status) =
            (self.state.replica(), self.queue.dropped(), &mut lock(&self.handle.board).status);
        if status.ticks_slipped == 0 && dropped > 0 {
            tracing::warn!(stage = ?self.handle.name, "the delay is at its limit of bytes, so spectators have a gap");
        }
        status.count_tick(due.min(head), started.elapsed().as_secs_f64(), 0);
        (status.ticks_slipped, status.sources, status.particles) =
            (dropped, replica.sources().count(), replica.particles());
        self.views.post(status);
        !closed || due < head
    }
}
