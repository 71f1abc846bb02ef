//! A stage on an edge. It has no task of its own: whoever holds it feeds it, and dropping it ends it.

use std::sync::Arc;
use std::time::Instant;

use emberline_codec::DecodeError;
use emberline_proto::TickRate;
use emberline_recording::Entry;

use super::context::StageContext;
use super::handle::{Ending, StageHandle, StageKind};
use super::mirror::Mirror;
use crate::telemetry::RelayStatus;

/// An edge's copy of an origin's stage.
pub(crate) struct RelayedStage {
    context: Arc<StageContext>,
    handle: Arc<StageHandle>,
    mirror: Mirror,
}

impl RelayedStage {
    /// Lists the stage, so that the viewers who wait for it join.
    pub(crate) fn open(context: &Arc<StageContext>, name: &str, epoch: u64, rate: TickRate) -> Self {
        let (handle, commands) = StageHandle::new(name.into(), epoch, rate, StageKind::Relayed);
        tracing::info!(stage = ?name, "relayed stage opened");
        context.registry.insert(handle.clone());
        Self { context: context.clone(), handle, mirror: Mirror::new(commands, rate, None) }
    }

    /// Serves a tick that has come from the origin.
    pub(crate) fn serve(&mut self, entry: &Entry, relay: RelayStatus) -> Result<(), DecodeError> {
        let started = Instant::now();
        self.mirror.take_commands();
        self.mirror.serve(entry)?;
        let mut telemetry = self.handle.telemetry();
        telemetry.status.relay = Some(relay);
        self.mirror.post(&mut telemetry, entry.tick(), started.elapsed().as_secs_f64());
        Ok(())
    }

    /// Answers operators and posts the relay's status, which must go on whether or not ticks are coming.
    pub(crate) fn poll(&mut self, relay: RelayStatus) {
        self.mirror.take_commands();
        self.handle.telemetry().status.relay = Some(relay);
    }

    /// Ends the stage with a reason of the origin's.
    pub(crate) fn end(self, ending: Ending) {
        self.context.registry.finish(&self.handle, ending);
    }
}

impl Drop for RelayedStage {
    fn drop(&mut self) {
        self.context.registry.finish(&self.handle, Ending::shutting_down("the edge has stopped following the stage"));
    }
}
