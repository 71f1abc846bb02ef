//! A stage on an edge. Whoever holds it feeds it, and dropping it ends it.

use std::sync::Arc;
use std::time::Instant;

use emberline_codec::DecodeError;
use emberline_proto::TickRate;
use emberline_proto::v1::goodbye::Reason;
use emberline_recording::Entry;

use super::StageHandle;
use super::mirror::Mirror;
use crate::stages::Stages;
use crate::{RelayStatus, lock};

pub(crate) struct Relayed {
    stages: Arc<Stages>,
    handle: Arc<StageHandle>,
    mirror: Mirror,
}

impl Relayed {
    pub(crate) fn open(stages: &Arc<Stages>, name: &str, epoch: u64, rate: TickRate) -> Self {
        let (handle, commands) = StageHandle::with(name.into(), epoch, rate, None);
        tracing::info!(stage = ?name, "relayed stage opened");
        stages.insert(handle.clone());
        Self { stages: stages.clone(), handle, mirror: Mirror::new(commands, rate, None) }
    }

    pub(crate) fn serve(&mut self, entry: &Entry, relay: RelayStatus) -> Result<(), DecodeError> {
        let started = Instant::now();
        self.mirror.take_commands();
        self.mirror.serve(entry)?;
        let board = &mut lock(&self.handle.board);
        board.status.relay = Some(relay);
        self.mirror.post(board, entry.tick(), started.elapsed().as_secs_f64());
        Ok(())
    }

    /// Answers operators, whether or not ticks are coming.
    pub(crate) fn rest(&mut self, relay: RelayStatus) {
        self.mirror.take_commands();
        lock(&self.handle.board).status.relay = Some(relay);
    }

    pub(crate) fn end(self, reason: Reason, message: &'static str) {
        self.handle.finish(&self.stages, (reason, message));
    }
}

impl Drop for Relayed {
    fn drop(&mut self) {
        self.handle.finish(&self.stages, (Reason::ShuttingDown, "the edge has stopped following the stage"));
    }
}
