//! Tells game servers and operators what became of their events.

use emberline_proto::{Tick, v1};
use emberline_sim::Refused;
use tokio::sync::oneshot;

use crate::stage::command::OperationError;

/// The most text in one acknowledgement's refusals. It keeps an acknowledgement within a control message, however many
/// of its events are refused.
const REFUSAL_TEXT_BYTES_MAX: usize = 512 << 10;

/// Builds the acknowledgement of one event batch, an event at a time.
pub(super) struct AcknowledgementBuilder {
    acknowledgement: v1::Acknowledgement,
    /// The size of the refusals' whole messages so far.
    text_bytes: usize,
}

impl AcknowledgementBuilder {
    /// `last_sequence` is the number of the last event that the session has had taken.
    pub(super) fn new(last_sequence: u64, tick: Tick) -> Self {
        let acknowledgement = v1::Acknowledgement { sequence: last_sequence, tick: tick.0, ..Default::default() };
        Self { acknowledgement, text_bytes: 0 }
    }

    pub(super) fn add_applied(&mut self, sequence: u64) {
        self.acknowledgement.sequence = sequence;
    }

    /// Once the text is past its bound, a refusal has only the name of its reason as its message.
    pub(super) fn add_refused(&mut self, sequence: u64, Refused { reason, message }: Refused) {
        self.acknowledgement.sequence = sequence;
        self.text_bytes += message.len();
        let message = if self.text_bytes <= REFUSAL_TEXT_BYTES_MAX { message } else { reason.as_str_name().into() };
        self.acknowledgement.refusals.push(v1::Refusal { sequence, reason: reason.into(), message });
    }

    /// `ended` holds those of the ids that the game server asked about whose instances have ended.
    pub(super) fn finish(self, ended: Vec<u64>) -> v1::Acknowledgement {
        v1::Acknowledgement { ended, ..self.acknowledgement }
    }
}

/// An answer that waits for the end of its tick, so that what is sent on hearing it falls in a later one.
pub(super) enum HeldReply {
    Operation(oneshot::Sender<Result<(), OperationError>>, Result<(), OperationError>),
    Acknowledgement(oneshot::Sender<v1::Acknowledgement>, v1::Acknowledgement),
}

impl HeldReply {
    pub(super) fn send(self) {
        // Sending fails only if whoever asked has gone.
        match self {
            Self::Operation(reply, outcome) => _ = reply.send(outcome),
            Self::Acknowledgement(reply, acknowledgement) => _ = reply.send(acknowledgement),
        }
    }
}
