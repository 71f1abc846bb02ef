//! One tick of a stage: apply, simulate, serve, count. It waits for nothing.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use emberline_proto::v1::{self, event::Kind, refusal::Reason};
use emberline_sim::{Options, Refused, Sender, Stage};
use prost::Message;
use tokio::sync::{mpsc, oneshot, watch};

use super::governor::{Governor, TickLoad};
use super::sessions::Sessions;
use super::taps::Taps;
use super::why::{Evidence, INSTANCES_MAX};
use super::{Command, Inquiry, StageHandle, Ticker, Visit};
use crate::edition::Edition;
use crate::stages::Stages;
use crate::views::Views;
use crate::{BudgetLimit, EffectCost, OperationError, ViolationStatus, lock};

/// Once a tick has taken this many events, later batches wait for the next, so that a flood cannot stall it.
const EVENTS_PER_TICK: usize = 16_384;
/// Keeps an acknowledgement within a control message however many of its events are refused.
const REFUSAL_TEXT_BYTES_MAX: usize = 512 << 10;

/// Rows in one answer of the emitter dump. Making one counts as this many events of the tick.
const DUMP_ROWS_MAX: usize = 10_000;

/// Ticks between looks for game servers that have been gone too long.
const EXPIRY_PERIOD: u64 = 30;

/// The sender of an operator's events.
const OPERATOR: &str = "(operator)";
/// The effects that the board lists for their time, and likewise for their bytes.
const COSTLIEST: usize = 16;

fn stopwatch() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// What one tick adds to the counters.
#[derive(Default)]
struct Tally {
    events: u64,
    events_refused: u64,
    events_over_limit: u64,
}

/// An answer that waits for the end of its tick, so that what is sent on hearing it falls in a later one.
enum HeldReply {
    Operation(oneshot::Sender<Result<(), OperationError>>, Result<(), OperationError>),
    Acknowledgement(oneshot::Sender<v1::Acknowledgement>, v1::Acknowledgement),
}

impl HeldReply {
    fn send(self) {
        // It fails only if whoever asked has gone.
        match self {
            Self::Operation(reply, outcome) => _ = reply.send(outcome),
            Self::Acknowledgement(reply, acknowledgement) => _ = reply.send(acknowledgement),
        }
    }
}

pub(super) struct Core {
    handle: Arc<StageHandle>,
    commands: mpsc::Receiver<Command>,
    pub(super) stage: Stage,
    /// It is dropped after the stage, so the stage's memory is free by the time that others may take it.
    governor: Governor,
    /// What the last tick took.
    load: TickLoad,
    event_bytes_max: usize,
    edition: watch::Receiver<Edition>,
    sessions: Sessions,
    views: Views,
    taps: Taps,
    closing: bool,
    /// They are answered once the tick has been served.
    inquiries: Vec<Inquiry>,
    held_replies: Vec<HeldReply>,
    tally: Tally,
}

impl Core {
    pub(super) fn new(
        stages: &Stages,
        handle: Arc<StageHandle>,
        commands: mpsc::Receiver<Command>,
        taps: Taps,
    ) -> Self {
        let config = &stages.config;
        let options = Options {
            rate: config.rate,
            seed: config.seed,
            emitters_max: config.limits.emitters_max,
            particles_max: config.limits.particles_max,
            bytes_max: config.limits.stage_bytes_max,
            instances_max: config.limits.instances_max,
            children_max: config.limits.children_max,
            stopwatch: Some(stopwatch),
            ..Options::default()
        };
        let mut edition = stages.edition.subscribe();
        let stage = Stage::new(edition.borrow_and_update().library.clone(), options);
        let (sessions, tally) = Default::default();
        Self {
            handle,
            commands,
            stage,
            governor: Governor::new(stages.capacity.claim(), &config.limits, config.rate),
            load: TickLoad::default(),
            event_bytes_max: config.limits.event_bytes_max,
            edition,
            sessions,
            views: Views::live(config.rate),
            taps,
            closing: false,
            inquiries: Vec::new(),
            held_replies: Vec::new(),
            tally,
        }
    }

    fn follow_library(&mut self) {
        if !self.edition.has_changed().unwrap_or(false) {
            return;
        }
        let edition = self.edition.borrow_and_update();
        let library = edition.library.clone();
        self.taps.note_reload(self.stage.tick().next(), edition.digest.clone());
        drop(edition);
        self.stage.set_library(library);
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
                Command::Resume { visit, reply } => drop(reply.send(self.sessions.resume(&visit, self.stage.tick()))),
                Command::Events { visit, batch, reply, .. } => {
                    taken += batch.events.len() + batch.inquiries.len() / 8;
                    let Some(acknowledgement) = self.apply(&visit, batch) else { continue };
                    // A recording that is stopping still takes all of this tick.
                    if self.taps.is_stopping() {
                        self.held_replies.push(HeldReply::Acknowledgement(reply, acknowledgement));
                    } else {
                        _ = reply.send(acknowledgement);
                    }
                }
                Command::DumpEmitters(reply) => {
                    taken += DUMP_ROWS_MAX;
                    drop(reply.send(self.stage.dump_emitters().take(DUMP_ROWS_MAX).collect()));
                }
                Command::View(outbox) => self.views.add(outbox),
                Command::Operate { event, reply } => {
                    let outcome = self.operate(event);
                    self.held_replies.push(HeldReply::Operation(reply, outcome));
                }
                Command::Explain(inquiry) => {
                    taken += DUMP_ROWS_MAX;
                    self.inquiries.push(inquiry);
                }
            }
        }
    }

    fn operate(&mut self, event: v1::Event) -> Result<(), OperationError> {
        let (sender, tick) = (Sender::from(OPERATOR), self.stage.tick().next());
        match &event.kind {
            Some(Kind::Record(record)) => self.taps.set_recording(record.on)?,
            Some(Kind::CloseStage(_)) => self.closing = true,
            _ => self.stage.apply(&sender, &event).map_err(|refused| OperationError::Refused(refused.message))?,
        }
        lock(&self.handle.board).journal.note(tick, &sender, &event, None);
        self.taps.note(tick, OPERATOR, vec![event]);
        Ok(())
    }

    fn answer_inquiries(&mut self) {
        for Inquiry { question, subject, reply } in self.inquiries.drain(..) {
            let sightings = self.stage.search(question.effect.as_deref(), question.id, INSTANCES_MAX);
            let is_asked = |row: &&crate::EventRow| row.kind == "spawn" && question.covers(&row.effect, row.id);
            let refusal = lock(&self.handle.board).journal.refusals.iter().find(is_asked).cloned();
            let evidence = Evidence { snapshot: &self.stage.snapshot(), views: &self.views, sightings, refusal };
            _ = reply.send(evidence.answer(subject.as_ref()));
        }
    }

    /// Once a second.
    fn post_tables(&mut self) {
        let ticks = f64::from(self.stage.rate().per_second());
        let row = |(effect, emberline_sim::Cost { instances, particles, nanoseconds, bytes })| EffectCost {
            effect,
            instances,
            particles,
            tick_seconds: nanoseconds as f64 / 1e9 / ticks,
            bytes_per_second: bytes,
        };
        let (mut effects, census): (Vec<_>, _) =
            (self.stage.take_costs().into_iter().map(row).collect(), self.stage.census());
        effects.sort_by(|a, b| b.tick_seconds.total_cmp(&a.tick_seconds));
        effects.get_mut(COSTLIEST..).unwrap_or_default().sort_by_key(|cost| std::cmp::Reverse(cost.bytes_per_second));
        effects.truncate(2 * COSTLIEST);
        let mut board = lock(&self.handle.board);
        (board.effects, board.census) = (effects, census);
    }

    /// Who watches is an input of a stage that sleeps out of view, so it goes in as an event.
    fn tell_watchers(&mut self) {
        let Some(known) = self.stage.watchers() else { return };
        let watchers = v1::Watchers {
            watchers: self.taps.watcher().map_or_else(|| self.views.watchers().collect(), |all| vec![all]),
        };
        if *known != watchers {
            self.tell_stage(watchers.into());
        }
    }

    /// Applies one of the daemon's own events, and records it.
    fn tell_stage(&mut self, event: v1::Event) {
        // A stage refuses none of these kinds.
        _ = self.stage.apply(&Sender::default(), &event);
        self.taps.note(self.stage.tick().next(), "", vec![event]);
    }

    /// Gives the next tick the budget and the threads that the last one's load calls for.
    fn govern(&mut self) {
        let changes = self.governor.observe(self.load);
        if let Some(budget) = changes.budget {
            self.tell_stage(budget.into());
        }
        if let Some(workers) = changes.workers {
            self.stage.set_workers(workers);
        }
    }

    fn simulate(&mut self) {
        let shed_before = self.stage.counters().particles_shed;
        let started = Instant::now();
        self.stage.step();
        let seconds = started.elapsed().as_secs_f64();
        let held = self.stage.counters();
        let is_shedding = self.stage.emitters_shed() > 0 || held.particles_shed > shed_before;
        self.load = TickLoad { seconds, bytes: held.bytes, is_shedding };
    }

    /// Stops the instances of game servers that asked for that, and have gone.
    fn expire_sessions(&mut self) {
        for sender in self.sessions.expire(self.stage.tick()) {
            tracing::info!(stage = ?self.handle.name, sender = ?sender.name(), "a game server has gone, so its instances stop");
            let event = v1::Clear { features: false }.into();
            // A stage refuses none of this kind.
            _ = self.stage.apply(&sender, &event);
            self.taps.note(self.stage.tick().next(), sender.name(), vec![event]);
        }
    }

    fn apply(&mut self, visit: &Arc<Visit>, batch: v1::EventBatch) -> Option<v1::Acknowledgement> {
        let (sender, tick, already) = (&visit.sender, self.stage.tick().next(), self.sessions.of(visit)?.taken);
        let mut acknowledgement = v1::Acknowledgement { sequence: already, tick: tick.0, ..Default::default() };
        let (mut text_bytes, mut applied) = (0, Vec::new());
        for (event, sequence) in
            batch.events.into_iter().zip(batch.first_sequence..).filter(|(_, sequence)| *sequence > already)
        {
            acknowledgement.sequence = sequence;
            let refuse = |reason, message: String| Refused { reason, message };
            let outcome = match &event.kind {
                _ if self.closing => Err(refuse(Reason::StageClosed, "the stage is closed".into())),
                _ if event.encoded_len() > self.event_bytes_max => {
                    Err(refuse(Reason::Limit, format!("the event is over the limit of {} bytes", self.event_bytes_max)))
                }
                Some(kind)
                    if let Some(layer) = layer_of(kind).filter(|&layer| {
                        visit.forbidden_layers.checked_shr(layer).is_some_and(|bits| bits & 1 == 1)
                    }) =>
                {
                    Err(refuse(Reason::Forbidden, format!("the token does not cover layer {layer}")))
                }
                Some(Kind::Watchers(_)) => Err(refuse(Reason::UnknownEvent, "only the daemon says who watches".into())),
                Some(Kind::Budget(_)) => Err(refuse(Reason::UnknownEvent, "only the daemon sets a budget".into())),
                Some(Kind::Record(record)) => {
                    self.taps.set_recording(record.on).map_err(|error| refuse(Reason::CannotRecord, error.to_string()))
                }
                _ => self.stage.apply(sender, &event),
            };
            self.closing |= matches!(event.kind, Some(Kind::CloseStage(_)));
            lock(&self.handle.board).journal.note(tick, sender, &event, outcome.as_ref().err());
            let Err(Refused { reason, message }) = outcome else {
                self.tally.events += 1;
                applied.extend(self.taps.takes_events().then_some(event));
                continue;
            };
            self.tally.events_refused += 1;
            self.tally.events_over_limit += u64::from(reason == Reason::Limit);
            text_bytes += message.len();
            let message = if text_bytes <= REFUSAL_TEXT_BYTES_MAX { message } else { reason.as_str_name().into() };
            acknowledgement.refusals.push(v1::Refusal { sequence, reason: reason.into(), message });
        }
        self.taps.note(tick, sender.name(), applied);
        if let Some(seconds) = batch.game_time {
            self.stage.set_game_time(seconds);
        }
        acknowledgement.ended = batch.inquiries.into_iter().filter(|&id| !self.stage.is_playing(sender, id)).collect();
        self.sessions.of(visit)?.record(&acknowledgement);
        Some(acknowledgement)
    }

    /// Updates the board, and logs the first of each kind of loss.
    fn post(&mut self, seconds: f64, slipped: u64) {
        let (tally, held) = (std::mem::take(&mut self.tally), self.stage.counters());
        let mut board = lock(&self.handle.board);

        let notices = self.stage.take_notices();
        board.add_notices(&notices);
        let status = &mut board.status;
        let (budget_bytes, budget_limit) = self.governor.budget();
        let shedding = match budget_limit {
            BudgetLimit::StageBytesMax => "the stage is at particles_max or stage_bytes_max, and has shed emitters",
            BudgetLimit::DaemonBytesMax => "the stage is at its share of daemon_bytes_max, and has shed emitters",
            BudgetLimit::TickPercentMax => "the stage's ticks are over tick_percent_max, and it has shed emitters",
        };
        let losses = [
            (shedding, status.particles_shed, held.particles_shed),
            ("one tick had no room for all its births", status.births_over_budget, held.births_over_budget),
            ("the stage cannot keep up, and has slipped ticks", status.ticks_slipped, slipped),
            ("an emitter is at its max_live, and has dropped births", status.births_over_cap, held.births_over_cap),
            (
                "particles flew out of their source's reach, and were removed",
                status.particles_out_of_reach,
                held.out_of_reach,
            ),
            (
                "a pool of footprints or foam is full, and has let its oldest go",
                status.marks_evicted,
                held.marks_evicted,
            ),
            ("a viewer fell behind, and was resynchronised", status.resyncs, self.views.served.resyncs),
            ("an event was refused; its sender was told why", status.events_refused, tally.events_refused),
        ];
        status.ticks_slipped += slipped;
        status.recording = self.taps.is_recording();
        self.views.post(status);
        (status.instances, status.sources, status.particles) = (held.instances, held.sources, held.particles);
        (status.births_over_cap, status.particles_out_of_reach) = (held.births_over_cap, held.out_of_reach);
        (status.marks_evicted, status.faults) = (held.marks_evicted, held.notices);
        status.events += tally.events;
        status.events_over_limit += tally.events_over_limit;
        status.emitters_shed = self.stage.emitters_shed();
        status.particles_shed = held.particles_shed;
        status.births_over_budget = held.births_over_budget;
        status.particle_bytes = held.bytes;
        status.budget_bytes = budget_bytes;
        status.budget_limit = budget_limit;
        status.threads = self.governor.threads();
        status.events_refused += tally.events_refused;
        board.count_tick(self.stage.tick(), seconds);
        drop(board);
        for notice in notices {
            tracing::warn!(stage = ?self.handle.name, notice = notice.name, cause = ?notice.message, "a fault in the stage");
        }
        for (loss, ..) in losses.into_iter().filter(|&(_, before, now)| before == 0 && now > 0) {
            tracing::warn!(stage = ?self.handle.name, "{loss}");
        }
    }
}

/// The layer that an event names. Every kind is listed, so that a new one cannot skip the check of the token unnoticed.
fn layer_of(kind: &Kind) -> Option<u32> {
    match kind {
        Kind::Spawn(spawn) => spawn.layer,
        Kind::Owner(owner) => owner.layer,
        Kind::Batch(batch) => batch.layer,
        Kind::Model(model) => model.layer,
        Kind::Move(_)
        | Kind::SetParameter(_)
        | Kind::Stop(_)
        | Kind::Kill(_)
        | Kind::Attach(_)
        | Kind::Detach(_)
        | Kind::Play(_)
        | Kind::Trigger(_)
        | Kind::Aim(_)
        | Kind::Footfall(_)
        | Kind::Animate(_)
        | Kind::SkyObject(_)
        | Kind::Wind(_)
        | Kind::Ground(_)
        | Kind::Terrain(_)
        | Kind::Water(_)
        | Kind::Collider(_)
        | Kind::Interior(_)
        | Kind::Remove(_)
        | Kind::SetLight(_)
        | Kind::Fog(_)
        | Kind::Weather(_)
        | Kind::TimeOfDay(_)
        | Kind::Rules(_)
        | Kind::Watchers(_)
        | Kind::Budget(_)
        | Kind::Marker(_)
        | Kind::Record(_)
        | Kind::Clear(_)
        | Kind::CloseStage(_) => None,
    }
}

impl Ticker for Core {
    fn tick(&mut self, slipped: u64) -> bool {
        let started = Instant::now();
        self.follow_library();
        self.govern();
        self.take_commands();
        if self.stage.tick().0.is_multiple_of(EXPIRY_PERIOD) {
            self.expire_sessions();
        }
        self.tell_watchers();
        self.simulate();
        let mut board = lock(&self.handle.board);
        let (tripped, violations) =
            (board.add_violations(self.stage.take_violations().into_iter().map(Into::into)), board.take_unrecorded());
        drop(board);
        tripped.iter().for_each(ViolationStatus::log);
        if !self.views.is_empty() || self.taps.watcher().is_some() {
            let snapshot = self.stage.snapshot();
            self.taps.record(&snapshot, violations);
            self.views.serve(&snapshot);
        } else {
            self.taps.skip();
        }
        self.answer_inquiries();
        if self.stage.tick().0.is_multiple_of(self.stage.rate().per_second().into()) {
            self.post_tables();
        }
        self.post(started.elapsed().as_secs_f64(), slipped);
        for reply in self.held_replies.drain(..) {
            reply.send();
        }
        !self.closing
    }
}
