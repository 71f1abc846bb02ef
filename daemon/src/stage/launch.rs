//! Creates a live stage, and its delayed twin.

use std::sync::Arc;

use emberline_recording::{Queue, Tap};
use emberline_transport::random_id;

use super::context::StageContext;
use super::delayed::DelayedStage;
use super::handle::{Membership, StageHandle, StageKind};
use super::live::LiveStage;
use super::mirror::Mirror;
use super::runner;
use crate::config::DELAYED_SUFFIX;

/// Joins a stage as a game server, creating it if need be. Returns `None` if that would pass the limit of stages.
pub(crate) fn create_or_join(context: &Arc<StageContext>, name: &str) -> Option<Membership> {
    context.registry.join_or_start(name, context.config.limits.stages_max, || start(context, name))
}

/// Starts a stage's task, and that of its delayed twin if it has one.
fn start(context: &Arc<StageContext>, name: &str) -> Vec<Arc<StageHandle>> {
    let config = &context.config;
    let delay = (config.delay_seconds > 0.0).then(|| Tap::new(config.rate, config.limits.delay_bytes_max));
    let delay_queue = delay.as_ref().map(|tap| tap.queue().clone());

    let kind = StageKind::Live { can_record: config.recording.is_some() };
    let (live, commands) = StageHandle::new(name.into(), random_id(), config.rate, kind);
    runner::spawn(context, &live, Box::new(LiveStage::new(context, live.clone(), commands, delay)));

    match delay_queue {
        Some(queue) => vec![live.clone(), start_delayed_twin(context, live, queue)],
        None => vec![live],
    }
}

fn start_delayed_twin(context: &Arc<StageContext>, live: Arc<StageHandle>, queue: Arc<Queue>) -> Arc<StageHandle> {
    let config = &context.config;
    let name = format!("{}{DELAYED_SUFFIX}", live.name);
    let (twin, commands) = StageHandle::new(name, random_id(), config.rate, StageKind::Delayed { live });
    let mirror = Mirror::new(commands, config.rate, context.open_relay_tap(&twin));
    runner::spawn(context, &twin, Box::new(DelayedStage::new(twin.clone(), mirror, queue, config.delay_seconds)));
    twin
}
