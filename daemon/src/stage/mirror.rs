//! Serves the ticks of a stage that is simulated elsewhere. A delayed stage and a relayed one each have a mirror.

use emberline_codec::DecodeError;
use emberline_proto::{Tick, TickRate};
use emberline_recording::{Entry, State};
use tokio::sync::mpsc;

use super::command::{Command, Inquiry, OperationError};
use super::relay_tap::RelayTap;
use super::why::Evidence;
use crate::fanout::Views;
use crate::telemetry::StageTelemetry;

/// A replica of another stage, with views of its own.
pub(super) struct Mirror {
    commands: mpsc::Receiver<Command>,
    state: State,
    views: Views,
    /// An origin offers its delayed stages to edges too.
    relay: Option<RelayTap>,
}

impl Mirror {
    pub(super) fn new(commands: mpsc::Receiver<Command>, rate: TickRate, relay: Option<RelayTap>) -> Self {
        Self { commands, state: State::default(), views: Views::live(rate), relay }
    }

    pub(super) fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    /// Answers all the commands that wait. A reply fails only if whoever asked has gone.
    pub(super) fn take_commands(&mut self) {
        while let Ok(command) = self.commands.try_recv() {
            match command {
                Command::AddView(outbox) => self.views.add(outbox),
                Command::Operate { reply, .. } => _ = reply.send(Err(OperationError::NotSimulated)),
                Command::DumpEmitters(reply) => _ = reply.send(Vec::new()),
                Command::Explain(inquiry) => self.answer(inquiry),
                // No game server can join a mirrored stage.
                Command::Resume { .. } | Command::Events { .. } => {}
            }
        }
    }

    fn answer(&self, Inquiry { question, subject, reply }: Inquiry) {
        let snapshot = &self.state.snapshot();
        let found_instances = question.instances_in(snapshot);
        let evidence = Evidence { snapshot, views: &self.views, found_instances, refusal: None };
        _ = reply.send(evidence.answer(subject.as_ref()));
    }

    /// Applies one tick to the replica, and serves it.
    pub(super) fn serve(&mut self, entry: &Entry) -> Result<(), DecodeError> {
        // A fresh entry holds the whole stage, and does not follow from the tick before.
        if entry.fresh {
            self.views.relist();
            if let Some(relay) = &mut self.relay {
                relay.skip();
            }
        }
        self.state.apply(entry)?;
        let snapshot = self.state.snapshot();
        if let Some(relay) = &mut self.relay {
            relay.publish(&snapshot);
        }
        self.views.serve(&snapshot);
        Ok(())
    }

    /// Posts the counters of a tick that took `seconds`.
    pub(super) fn post(&mut self, telemetry: &mut StageTelemetry, tick: Tick, seconds: f64) {
        let replica = self.state.replica();
        telemetry.status.simulation.sources = replica.streamed().count();
        telemetry.status.simulation.particles = replica.particles_estimate();
        self.views.post(&mut telemetry.status);
        telemetry.count_tick(tick, seconds);
    }
}
