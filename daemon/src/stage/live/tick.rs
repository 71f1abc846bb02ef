//! A live stage's state, and the order of the steps in its tick.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use emberline_proto::v1;
use emberline_recording::Tap;
use emberline_sim::{Options, Sender, Stage};
use tokio::sync::{mpsc, oneshot, watch};

use super::acknowledge::HeldReply;
use super::apply::{EventApplier, apply_daemon_event};
use super::governor::{Governor, TickLoad};
use super::report::{self, Tables};
use super::sessions::Sessions;
use super::taps::Taps;
use crate::config::Config;
use crate::fanout::Views;
use crate::library::LibraryRevision;
use crate::stage::command::{Command, GameConnection, Inquiry};
use crate::stage::context::StageContext;
use crate::stage::handle::StageHandle;
use crate::stage::runner::Ticker;
use crate::stage::why::{Evidence, INSTANCES_MAX};

/// Once a tick has taken this many events, later commands wait for the next, so that a flood cannot stall it.
const EVENTS_PER_TICK: usize = 16_384;
/// This many of the ids that a game server asks about count as one event of the tick.
const ASKED_IDS_PER_EVENT: usize = 8;
/// The most rows in an emitter dump. Making a dump or an explanation counts as this many events of the tick.
const DUMP_ROWS_MAX: usize = 10_000;
/// The number of ticks between looks for game servers that have been gone too long.
const EXPIRY_CHECK_TICKS: u64 = 30;

/// A stage that is simulated here.
pub(in crate::stage) struct LiveStage {
    handle: Arc<StageHandle>,
    commands: mpsc::Receiver<Command>,
    stage: Stage,
    /// This is dropped after `stage`, so the stage's memory is free by the time that others may take it.
    governor: Governor,
    /// What the last tick's simulation took.
    last_load: TickLoad,
    library: watch::Receiver<LibraryRevision>,
    sessions: Sessions,
    applier: EventApplier,
    views: Views,
    taps: Taps,
    tables: Tables,
    /// The questions that are to be answered once this tick has been served.
    inquiries: Vec<Inquiry>,
    held_replies: Vec<HeldReply>,
}

impl Ticker for LiveStage {
    fn tick(&mut self, slipped_ticks: u64) -> bool {
        let started = Instant::now();
        self.follow_library();
        self.govern();
        self.take_commands();
        if self.stage.tick().0.is_multiple_of(EXPIRY_CHECK_TICKS) {
            self.expire_sessions();
        }
        self.tell_watchers();

        self.simulate();
        self.serve();
        let feedback_missed =
            self.sessions.deliver(self.stage.take_feedback(), &self.applier.take_askers(), self.stage.tick());
        self.answer_inquiries();
        if self.stage.tick().0.is_multiple_of(self.stage.rate().per_second().into()) {
            self.tables.post(&self.handle, &mut self.stage);
        }
        self.post_counters(started.elapsed().as_secs_f64(), slipped_ticks, feedback_missed);
        for reply in self.held_replies.drain(..) {
            reply.send();
        }
        !self.applier.is_closing()
    }

    fn has_new_work(&self) -> bool {
        !self.commands.is_empty() || self.library.has_changed().unwrap_or(false)
    }
}

impl LiveStage {
    /// `delay` is the tap that feeds the stage's delayed twin, if it has one.
    pub(in crate::stage) fn new(
        context: &Arc<StageContext>,
        handle: Arc<StageHandle>,
        commands: mpsc::Receiver<Command>,
        delay: Option<Tap>,
    ) -> Self {
        let config = &context.config;
        let taps = Taps::new(context, &handle, delay);
        let mut library = context.library.subscribe();
        let first_library = library.borrow_and_update().library.clone();
        let stage = Stage::with_cache(first_library, simulation_options(config), context.cache.clone());
        Self {
            commands,
            stage,
            governor: Governor::new(context.capacity.claim(), &config.limits, config.rate),
            last_load: TickLoad::default(),
            library,
            sessions: Sessions::default(),
            applier: EventApplier::new(handle.clone(), config.limits.event_bytes_max),
            views: Views::live(config.rate),
            taps,
            tables: Tables::default(),
            inquiries: Vec::new(),
            held_replies: Vec::new(),
            handle,
        }
    }

    #[cfg(test)]
    pub(in crate::stage) fn simulation(&self) -> &Stage {
        &self.stage
    }

    /// Takes up a library that has been reloaded.
    fn follow_library(&mut self) {
        if !self.library.has_changed().unwrap_or(false) {
            return;
        }
        let revision = self.library.borrow_and_update();
        let library = revision.library.clone();
        self.taps.note_reload(self.stage.tick().next(), revision.digest.clone());
        // The borrow is a lock, which would hold up the next reload.
        drop(revision);
        self.stage.set_library(library);
    }

    /// Gives this tick the budget and the threads that the last one's load calls for.
    fn govern(&mut self) {
        let changes = self.governor.observe(self.last_load);
        if let Some(budget) = changes.budget {
            apply_daemon_event(&mut self.stage, &mut self.taps, &Sender::default(), budget.into());
        }
        if let Some(workers) = changes.workers {
            self.stage.set_workers(workers);
        }
    }

    /// Runs the commands that wait, up to a tick's worth. A closing stage has no next tick, so it takes them all.
    fn take_commands(&mut self) {
        let mut work = 0;
        while work < EVENTS_PER_TICK || self.applier.is_closing() {
            if self.applier.is_closing() {
                self.commands.close();
            }
            let Ok(command) = self.commands.try_recv() else { break };
            work += work_of(&command);
            self.run_command(command);
        }
    }

    /// A reply fails only if whoever asked has gone.
    fn run_command(&mut self, command: Command) {
        match command {
            Command::Resume { connection, reply } => {
                _ = reply.send(self.sessions.resume(&connection, self.stage.tick()));
            }
            Command::Events { connection, event_batch, reply, .. } => self.take_events(&connection, event_batch, reply),
            Command::DumpEmitters(reply) => _ = reply.send(self.stage.dump_emitters().take(DUMP_ROWS_MAX).collect()),
            Command::AddView(outbox) => self.views.add(outbox),
            Command::Operate { event, reply } => {
                let outcome = self.applier.apply_operator_event(&mut self.stage, &mut self.taps, event);
                self.held_replies.push(HeldReply::Operation(reply, outcome));
            }
            Command::Explain(inquiry) => self.inquiries.push(inquiry),
        }
    }

    fn take_events(
        &mut self,
        connection: &Arc<GameConnection>,
        event_batch: v1::EventBatch,
        reply: oneshot::Sender<v1::Acknowledgement>,
    ) {
        let Some(session) = self.sessions.of(connection) else { return };
        let acknowledgement = self.applier.apply_event_batch(
            &mut self.stage,
            &mut self.taps,
            connection,
            event_batch,
            session.last_sequence(),
        );
        session.record(&acknowledgement);
        // A recording starts and stops with whole ticks. Answered now, the game could start one within this tick, and that
        // would hold these events although they were acknowledged before it was asked for.
        self.held_replies.push(HeldReply::Acknowledgement(reply, acknowledgement));
    }

    /// Stops the instances of game servers that asked for that, and have gone.
    fn expire_sessions(&mut self) {
        for sender in self.sessions.expire(self.stage.tick()) {
            tracing::info!(
                stage = ?self.handle.name,
                sender = ?sender.name(),
                "a game server has gone, so its instances stop"
            );
            apply_daemon_event(&mut self.stage, &mut self.taps, &sender, v1::Clear { features: false }.into());
        }
    }

    /// Who watches is an input of a stage that sleeps out of view, so it goes in as an event.
    fn tell_watchers(&mut self) {
        let Some(known) = self.stage.watchers() else { return };
        let watchers = match self.taps.watcher() {
            Some(of_everything) => vec![of_everything],
            None => self.views.watchers().collect(),
        };
        let current = v1::Watchers { watchers };
        if *known != current {
            apply_daemon_event(&mut self.stage, &mut self.taps, &Sender::default(), current.into());
        }
    }

    fn simulate(&mut self) {
        let shed_before = self.stage.counters().particles_shed;
        let started = Instant::now();
        self.stage.step();
        let seconds = started.elapsed().as_secs_f64();
        let counters = self.stage.counters();
        let is_shedding = self.stage.emitters_shed() > 0 || counters.particles_shed > shed_before;
        self.last_load = TickLoad { seconds, bytes: counters.bytes, is_shedding };
    }

    /// Hands the tick to the taps and the views. With none of either, no snapshot is made.
    fn serve(&mut self) {
        let violations = report::post_violations(&self.handle, &mut self.stage);
        if self.views.is_empty() && self.taps.watcher().is_none() {
            self.taps.skip();
            return;
        }
        let snapshot = self.stage.snapshot();
        self.taps.record(&snapshot, violations);
        self.views.serve(&snapshot);
    }

    fn answer_inquiries(&mut self) {
        for Inquiry { question, subject, reply } in self.inquiries.drain(..) {
            let found_instances = self.stage.search(question.effect.as_deref(), question.id, INSTANCES_MAX);
            let refusal = question.latest_refusal(&self.handle.telemetry().journal.refusals);
            let evidence = Evidence { snapshot: &self.stage.snapshot(), views: &self.views, found_instances, refusal };
            _ = reply.send(evidence.answer(subject.as_ref()));
        }
    }

    fn post_counters(&mut self, seconds: f64, slipped_ticks: u64, feedback_missed: u64) {
        report::post_tick(&self.handle, &mut self.stage, seconds, |status| {
            status.ticks_slipped += slipped_ticks;
            status.feedback_dropped += feedback_missed;
            status.recording = self.taps.is_recording();
            self.applier.post(status);
            self.governor.post(status);
            self.views.post(status);
        });
    }
}

/// How much of [`EVENTS_PER_TICK`] a command uses.
fn work_of(command: &Command) -> usize {
    1 + match command {
        Command::Events { event_batch, .. } => {
            event_batch.events.len() + event_batch.inquiries.len() / ASKED_IDS_PER_EVENT
        }
        Command::DumpEmitters(_) | Command::Explain(_) => DUMP_ROWS_MAX,
        Command::Resume { .. } | Command::AddView(_) | Command::Operate { .. } => 0,
    }
}

fn simulation_options(config: &Config) -> Options {
    Options {
        rate: config.rate,
        seed: config.seed,
        variants: config.variants,
        emitters_max: config.limits.emitters_max,
        particles_max: config.limits.particles_max,
        bytes_max: config.limits.stage_bytes_max,
        instances_max: config.limits.instances_max,
        children_max: config.limits.children_max,
        stopwatch: Some(nanoseconds_now),
        ..Options::default()
    }
}

/// The simulation reads no clock of its own, so it is lent this one to time each effect with.
fn nanoseconds_now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}
