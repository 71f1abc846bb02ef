//! What connections and operators can ask of a stage.

use std::sync::Arc;

use emberline_proto::v1;
use emberline_sim::{EmitterDump, Sender};
use tokio::sync::{OwnedSemaphorePermit, mpsc, oneshot};

use super::why::{Answer, Question, Subject};
use crate::fanout::Outbox;

/// A request in a stage's inbox.
pub(super) enum Command {
    /// Makes a connection the one of its session, and asks where that session goes on.
    Resume { connection: Arc<GameConnection>, reply: oneshot::Sender<v1::Welcome> },
    /// Applies a game server's events.
    Events {
        connection: Arc<GameConnection>,
        event_batch: v1::EventBatch,
        /// This is dropped unanswered if a later connection has taken the session.
        reply: oneshot::Sender<v1::Acknowledgement>,
        /// The events hold this share of the inbox's bytes until they are applied.
        _inbox_bytes: OwnedSemaphorePermit,
    },
    /// Starts serving a view.
    AddView(Arc<Outbox>),
    /// Asks for the state of the root emitters.
    DumpEmitters(oneshot::Sender<Vec<EmitterDump>>),
    /// Applies an operator's event.
    Operate { event: v1::Event, reply: oneshot::Sender<Result<(), OperationError>> },
    /// Asks why an effect is or is not seen.
    Explain(Inquiry),
}

/// An operator's question, on its way to a stage.
pub(super) struct Inquiry {
    pub(super) question: Question,
    /// The view that the question is about, if it names a viewer.
    pub(super) subject: Option<Subject>,
    pub(super) reply: oneshot::Sender<Answer>,
}

/// One connection of a game server. The game server counts as connected for as long as anything holds this.
#[derive(Debug)]
pub(crate) struct GameConnection {
    pub(crate) sender: Sender,
    /// The game server's own number for its session, which stays the same when it reconnects.
    pub(crate) session: u64,
    /// The sender's instances stop this long after the last connection of its name has gone. With `None`, they stay.
    pub(crate) linger_ticks: Option<u64>,
    /// A mask with a bit for each layer that the connection's token does not cover.
    pub(crate) forbidden_layers: u64,
    /// Where the session's feedback goes, if the game server takes any.
    pub(crate) feedback: Option<mpsc::Sender<v1::FeedbackBatch>>,
}

/// Why an operator's request had no effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OperationError {
    /// No open stage has the given name.
    #[error("no stage of that name is open")]
    NoStage,
    /// No viewer of the stage has the given id.
    #[error("no such viewer is connected to the stage")]
    NoViewer,
    /// The stage is a delayed twin, or a relayed stage.
    #[error("this stage only repeats another; ask that one")]
    NotSimulated,
    /// The daemon is not set up for recording.
    #[error("the daemon has no folder for recordings; start it with --record DIR")]
    NoFolder,
    /// The disk has not kept up with the stage's earlier recordings.
    #[error("the stage's earlier recordings are still being written")]
    Busy,
    /// What was asked for is wrong, for the given reason.
    #[error("{0}")]
    Refused(String),
}
