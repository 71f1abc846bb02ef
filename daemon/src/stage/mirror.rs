//! Serves the entries of a stage that is simulated elsewhere.

use emberline_codec::DecodeError;
use emberline_proto::{Tick, TickRate};
use emberline_recording::{Entry, State};
use tokio::sync::mpsc;

use super::why::Evidence;
use super::{Command, Inquiry};
use crate::OperationError;
use crate::monitor::Board;
use crate::relay::Outlet;
use crate::views::Views;

pub(super) struct Mirror {
    commands: mpsc::Receiver<Command>,
    state: State,
    views: Views,
    outlet: Option<Outlet>,
}

impl Mirror {
    pub(super) fn new(commands: mpsc::Receiver<Command>, rate: TickRate, outlet: Option<Outlet>) -> Self {
        Self { commands, outlet, state: State::default(), views: Views::live(rate) }
    }

    pub(super) fn take_commands(&mut self) {
        while let Ok(command) = self.commands.try_recv() {
            match command {
                Command::View(outbox) => self.views.add(outbox),
                Command::Operate { reply, .. } => drop(reply.send(Err(OperationError::NotSimulated))),
                Command::DumpEmitters(reply) => drop(reply.send(Vec::new())),
                Command::Explain(Inquiry { question, subject, reply }) => {
                    let snapshot = &self.state.snapshot();
                    let evidence = Evidence {
                        snapshot,
                        views: &self.views,
                        sightings: question.sightings_in(snapshot),
                        refusal: None,
                    };
                    _ = reply.send(evidence.answer(subject.as_ref()));
                }
                Command::Resume { .. } | Command::Events { .. } => {}
            }
        }
    }

    pub(super) fn serve(&mut self, entry: &Entry) -> Result<(), DecodeError> {
        if entry.fresh {
            self.views.relist();
            self.outlet.iter_mut().for_each(Outlet::skip);
        }
        self.state.apply(entry)?;
        let snapshot = self.state.snapshot();
        self.outlet.iter_mut().for_each(|outlet| outlet.publish(&snapshot));
        self.views.serve(&snapshot);
        Ok(())
    }

    pub(super) fn post(&mut self, board: &mut Board, tick: Tick, seconds: f64) {
        let replica = self.state.replica();
        (board.status.sources, board.status.particles) = (replica.sources().count(), replica.particles());
        self.views.post(&mut board.status);
        board.count_tick(tick, seconds);
    }
}
