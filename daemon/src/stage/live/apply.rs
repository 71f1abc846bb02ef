//! Applies events to a stage: those of game servers, of operators, and of the daemon itself.
//!
//! Every event that is applied is also handed to the recorder, so that a recording can be simulated again.

use std::sync::Arc;

use emberline_proto::v1::{self, event::Kind, refusal::Reason};
use emberline_sim::{Refused, Sender, Stage};

use super::acknowledge::AcknowledgementBuilder;
use super::authorise::authorise;
use super::taps::Taps;
use crate::stage::command::{GameConnection, OperationError};
use crate::stage::handle::StageHandle;
use crate::telemetry::StageStatus;

/// The sender of an operator's events.
const OPERATOR: &str = "(operator)";

/// What has been counted since it was last posted to the stage's status, whose fields these are.
#[derive(Default)]
struct Tally {
    events: u64,
    events_refused: u64,
    events_over_limit: u64,
}

/// Applies the events of game servers and operators, and counts them.
pub(super) struct EventApplier {
    handle: Arc<StageHandle>,
    event_bytes_max: usize,
    /// An event has closed the stage, so this tick is its last.
    is_closing: bool,
    /// The connection of each `sight` event that the tick has taken, in order.
    askers: Vec<Arc<GameConnection>>,
    tally: Tally,
}

impl EventApplier {
    pub(super) fn new(handle: Arc<StageHandle>, event_bytes_max: usize) -> Self {
        Self { handle, event_bytes_max, is_closing: false, askers: Vec::new(), tally: Tally::default() }
    }

    pub(super) fn is_closing(&self) -> bool {
        self.is_closing
    }

    /// Applies those of a game server's events that are numbered above `last_sequence`. The others were sent again
    /// after a reconnect.
    pub(super) fn apply_event_batch(
        &mut self,
        stage: &mut Stage,
        taps: &mut Taps,
        connection: &Arc<GameConnection>,
        event_batch: v1::EventBatch,
        last_sequence: u64,
    ) -> v1::Acknowledgement {
        let sender = &connection.sender;
        let tick = stage.tick().next();
        let mut acknowledgement = AcknowledgementBuilder::new(last_sequence, tick);
        let mut applied = Vec::new();
        for (event, sequence) in event_batch.events.into_iter().zip(event_batch.first_sequence..) {
            if sequence <= last_sequence {
                continue;
            }
            let outcome = self.apply_game_event(stage, taps, connection, &event);
            self.is_closing |= matches!(event.kind, Some(Kind::CloseStage(_)));
            self.handle.telemetry().journal.note(tick, sender, &event, outcome.as_ref().err());
            match outcome {
                Ok(()) => {
                    self.tally.events += 1;
                    acknowledgement.add_applied(sequence);
                    if matches!(event.kind, Some(Kind::Sight(_))) {
                        self.askers.push(connection.clone());
                    }
                    if taps.takes_events() {
                        applied.push(event);
                    }
                }
                Err(refused) => {
                    self.tally.events_refused += 1;
                    self.tally.events_over_limit += u64::from(refused.reason == Reason::Limit);
                    acknowledgement.add_refused(sequence, refused);
                }
            }
        }
        taps.note_events(tick, sender.name(), applied);

        if let Some(seconds) = event_batch.game_time {
            stage.set_game_time(seconds);
        }
        let ended = event_batch.inquiries.into_iter().filter(|&id| !stage.is_playing(sender, id));
        acknowledgement.finish(ended.collect())
    }

    fn apply_game_event(
        &self,
        stage: &mut Stage,
        taps: &mut Taps,
        connection: &GameConnection,
        event: &v1::Event,
    ) -> Result<(), Refused> {
        if self.is_closing {
            return Err(Refused { reason: Reason::StageClosed, message: "the stage is closed".into() });
        }
        authorise(event, connection, self.event_bytes_max)?;
        if let Some(Kind::Record(record)) = &event.kind {
            let outcome = taps.set_recording(record.on);
            return outcome.map_err(|error| Refused { reason: Reason::CannotRecord, message: error.to_string() });
        }
        stage.apply(&connection.sender, event)
    }

    /// Applies an operator's event, whose token the dashboard has checked.
    pub(super) fn apply_operator_event(
        &mut self,
        stage: &mut Stage,
        taps: &mut Taps,
        event: v1::Event,
    ) -> Result<(), OperationError> {
        let sender = Sender::from(OPERATOR);
        let tick = stage.tick().next();
        match &event.kind {
            Some(Kind::Record(record)) => taps.set_recording(record.on)?,
            Some(Kind::CloseStage(_)) => self.is_closing = true,
            Some(Kind::Sight(_)) => return Err(OperationError::Refused("only a game server can be answered".into())),
            _ => stage.apply(&sender, &event).map_err(|refused| OperationError::Refused(refused.message))?,
        }
        self.handle.telemetry().journal.note(tick, &sender, &event, None);
        taps.note_events(tick, OPERATOR, vec![event]);
        Ok(())
    }

    /// Takes the connection of each `sight` event that has been applied since the last call, in order.
    pub(super) fn take_askers(&mut self) -> Vec<Arc<GameConnection>> {
        std::mem::take(&mut self.askers)
    }

    /// Adds what has been counted since the last call to a stage's counters.
    pub(super) fn post(&mut self, status: &mut StageStatus) {
        let tally = std::mem::take(&mut self.tally);
        status.events += tally.events;
        status.events_refused += tally.events_refused;
        status.events_over_limit += tally.events_over_limit;
    }
}

/// Applies an event that the daemon itself makes, under the name of `sender`.
pub(super) fn apply_daemon_event(stage: &mut Stage, taps: &mut Taps, sender: &Sender, event: v1::Event) {
    // A stage refuses none of the kinds that the daemon makes.
    _ = stage.apply(sender, &event);
    taps.note_events(stage.tick().next(), sender.name(), vec![event]);
}
