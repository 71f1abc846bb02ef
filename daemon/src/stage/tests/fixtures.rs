//! Stands in for a game server's connection, and for an operator.

use std::sync::Arc;

use emberline_proto::v1;
use tokio::sync::mpsc;

use crate::stage::command::Command;
use crate::stage::handle::StageKind;
use crate::stage::{GameConnection, StageContext, StageHandle};
use crate::telemetry::StageStatus;

/// The session that [`send`] uses.
pub(super) const SESSION: u64 = 7;

pub(super) fn status_of(context: &StageContext, name: &str) -> StageStatus {
    context.registry.find(name).unwrap().status()
}

pub(super) fn game_connection(session: u64) -> Arc<GameConnection> {
    Arc::new(GameConnection { sender: "test".into(), session, linger_ticks: None, forbidden_layers: 0, feedback: None })
}

/// Sends events on a new connection, and waits for their acknowledgement.
pub(super) async fn send(stage: &StageHandle, first_sequence: u64, events: Vec<v1::Event>) -> v1::Acknowledgement {
    let connection = game_connection(SESSION);
    let event_batch = v1::EventBatch { first_sequence, events, ..Default::default() };
    // Both go in at once, so that they fall in one tick.
    let (_, acknowledgement) = tokio::join!(stage.resume(&connection), stage.submit(&connection, event_batch));
    acknowledgement.unwrap().await.unwrap()
}

/// The two ends of the inbox of a live stage that has no task yet.
pub(super) fn unstarted_stage(context: &StageContext, name: &str) -> (Arc<StageHandle>, mpsc::Receiver<Command>) {
    let epoch = emberline_transport::random_id();
    StageHandle::new(name.into(), epoch, context.config.rate, StageKind::Live { can_record: false })
}
