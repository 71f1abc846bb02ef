//! One tick of a stage: apply, simulate, serve, count. It waits for nothing.

use std::sync::Arc;
use std::time::Instant;

use emberline_codec::ViewEncoder;
use emberline_proto::framing;
use emberline_proto::v1::{self, event::Kind, refusal::Reason};
use emberline_sim::{Options, Refused, Sender, Stage};
use tokio::sync::mpsc;

use super::sessions::Sessions;
use super::{Command, StageHandle};
use crate::lock;
use crate::outbox::{Flow, Outbox};
use crate::stages::Stages;

/// Once a tick has taken this many events, later batches wait for the next, so that a flood cannot stall it.
const EVENTS_PER_TICK: usize = 16_384;
/// Keeps an acknowledgement within a control message however many of its events are refused.
const REFUSAL_TEXT_BYTES_MAX: usize = 512 << 10;

struct View {
    outbox: Arc<Outbox>,
    encoder: ViewEncoder,
}

/// What one tick adds to the counters.
#[derive(Default)]
struct Tally {
    events: u64,
    events_refused: u64,
    frames: u64,
    frame_bytes: u64,
    backlog_bytes: usize,
    resyncs: u64,
}

pub(super) struct Core {
    handle: Arc<StageHandle>,
    commands: mpsc::Receiver<Command>,
    stage: Stage,
    sessions: Sessions,
    views: Vec<View>,
    closing: bool,
    tally: Tally,
}

impl Core {
    pub(super) fn new(stages: &Stages, handle: Arc<StageHandle>, commands: mpsc::Receiver<Command>) -> Self {
        let config = &stages.config;
        let options = Options {
            rate: config.rate,
            seed: config.seed,
            workers: stages.workers.clone(),
            emitters_max: config.limits.emitters_max,
            particles_max: config.limits.particles_max,
            ..Options::default()
        };
        let stage = Stage::new(config.library.clone(), options);
        let (sessions, views, tally) = Default::default();
        Self { handle, commands, stage, sessions, views, closing: false, tally }
    }

    /// Returns false once an event has closed the stage.
    pub(super) fn tick(&mut self, slipped: u64) -> bool {
        let started = Instant::now();
        self.take_commands();
        self.stage.step();
        self.serve();
        self.post(started.elapsed().as_secs_f64(), slipped);
        !self.closing
    }

    fn take_commands(&mut self) {
        let mut taken = 0;
        while taken < EVENTS_PER_TICK || self.closing {
            if self.closing {
                self.commands.close();
            }
            let Ok(command) = self.commands.try_recv() else { break };
            taken += 1;
            // A reply fails only if its connection has gone.
            match command {
                Command::Resume { session, reply } => drop(reply.send(self.sessions.taken(session))),
                Command::Events { sender, session, batch, reply, .. } => {
                    taken += batch.events.len();
                    drop(reply.send(self.apply(&sender, session, &batch)));
                }
                Command::View(outbox) => self.views.push(View { outbox, encoder: ViewEncoder::new(self.stage.rate()) }),
            }
        }
    }

    fn apply(&mut self, sender: &Sender, session: u64, batch: &v1::EventBatch) -> v1::Acknowledgement {
        let (tick, already) = (self.stage.tick().next(), self.sessions.taken(session));
        let mut acknowledgement = v1::Acknowledgement { sequence: already, tick: tick.0, refusals: Vec::new() };
        let mut text_bytes = 0;
        for (event, sequence) in
            batch.events.iter().zip(batch.first_sequence..).filter(|(_, sequence)| *sequence > already)
        {
            acknowledgement.sequence = sequence;
            let outcome = match self.closing {
                true => Err(Refused { reason: Reason::StageClosed, message: "the stage is closed".into() }),
                false => self.stage.apply(sender, event),
            };
            self.closing |= matches!(event.kind, Some(Kind::CloseStage(_)));
            let Err(Refused { reason, message }) = outcome else {
                self.tally.events += 1;
                continue;
            };
            self.tally.events_refused += 1;
            text_bytes += message.len();
            let message = if text_bytes <= REFUSAL_TEXT_BYTES_MAX { message } else { reason.as_str_name().into() };
            acknowledgement.refusals.push(v1::Refusal { sequence, reason: reason.into(), message });
        }
        if let Some(seconds) = batch.game_time {
            self.stage.set_game_time(seconds);
        }
        self.sessions.record(session, acknowledgement.sequence, tick);
        acknowledgement
    }

    fn serve(&mut self) {
        let (mut snapshot, tally, stage) = (None, &mut self.tally, &self.stage);
        self.views.retain_mut(|View { outbox, encoder }| {
            let demand = outbox.demand();
            match demand.flow {
                Flow::Closed => return false,
                Flow::Stalled => return true,
                Flow::Fresh => *encoder = ViewEncoder::new(stage.rate()),
                Flow::Flowing => {}
            }
            tally.backlog_bytes += demand.backlog_bytes;
            encoder.set_congested(demand.congested);
            if let Some(frame) =
                encoder.frame(snapshot.get_or_insert_with(|| stage.snapshot()), demand.frustum.as_ref())
            {
                let bytes = framing::encode(&frame);
                tally.frames += 1;
                tally.frame_bytes += bytes.len() as u64;
                tally.resyncs += u64::from(!outbox.push(bytes));
            }
            true
        });
    }

    /// Updates the board, and logs the first of each kind of loss.
    fn post(&mut self, seconds: f64, slipped: u64) {
        let (tally, held) = (std::mem::take(&mut self.tally), self.stage.counters());
        let mut board = lock(&self.handle.board);
        let status = &mut board.status;
        let losses = [
            ("the stage cannot keep up, and has slipped ticks", status.ticks_slipped, slipped),
            ("an emitter is at its max_live, and has dropped births", status.births_over_cap, held.births_over_cap),
            (
                "particles flew out of their source's reach, and were removed",
                status.particles_out_of_reach,
                held.out_of_reach,
            ),
            ("a viewer fell behind, and was resynchronised", status.resyncs, tally.resyncs),
            ("an event was refused; its sender was told why", status.events_refused, tally.events_refused),
        ];
        status.tick = self.stage.tick().0;
        status.tick_seconds += (seconds - status.tick_seconds) / status.tick.min(status.tick_rate.into()) as f64;
        status.ticks_slipped += slipped;
        status.views = self.views.len();
        (status.instances, status.sources, status.particles) = (held.instances, held.sources, held.particles);
        (status.births_over_cap, status.particles_out_of_reach) = (held.births_over_cap, held.out_of_reach);
        status.events += tally.events;
        status.events_refused += tally.events_refused;
        status.frames += tally.frames;
        status.frame_bytes += tally.frame_bytes;
        status.backlog_bytes = tally.backlog_bytes;
        status.resyncs += tally.resyncs;
        drop(board);
        for (loss, ..) in losses.into_iter().filter(|&(_, before, now)| before == 0 && now > 0) {
            tracing::warn!(stage = ?self.handle.name, "{loss}");
        }
    }
}
