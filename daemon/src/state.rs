//! What all the connections of one daemon share with its operators.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::auth::Access;
use crate::config::{Config, Limits, RelayRole};
use crate::error::StartError;
use crate::relay::{Edge, Origin, RelayClient};
use crate::stage::{StageContext, StagePublisher};
use crate::telemetry::Totals;
use crate::viewers::Viewers;

/// What all the connections of one daemon share with its operators.
#[derive(Debug)]
pub(crate) struct DaemonState {
    pub(crate) stages: Arc<StageContext>,
    pub(crate) access: Access,
    pub(crate) totals: Arc<Totals>,
    pub(crate) viewers: Viewers,
    /// The connection to NATS, if the daemon is an origin or an edge.
    pub(crate) relay: Option<Arc<RelayClient>>,
    /// What follows origins' stages, if the daemon is an edge.
    pub(crate) edge: Option<Edge>,
    /// This is cancelled once new peers should go elsewhere. Stopping cancels it too.
    pub(crate) draining: CancellationToken,
    /// A permit for each view that may be open.
    pub(crate) view_permits: Arc<Semaphore>,
    /// A permit for each viewer that may replay or rewind.
    pub(crate) playhead_permits: Arc<Semaphore>,
}

impl DaemonState {
    pub(crate) fn new(config: Config) -> Result<Self, StartError> {
        let access = Access::new(config.token_keys.clone())?;
        let relay = RelayClient::start(&config.relay)?;
        let relay_as = |role| relay.clone().filter(|relay| relay.role == role);
        let publisher = relay_as(RelayRole::Origin).map(|relay| Box::new(Origin(relay)) as Box<dyn StagePublisher>);
        let stages = StageContext::new(config, publisher);
        let totals = Arc::<Totals>::default();
        let edge = relay_as(RelayRole::Edge).map(|relay| Edge::new(relay, stages.clone(), totals.clone()));
        Ok(Self {
            access,
            totals,
            viewers: Viewers::default(),
            relay,
            edge,
            draining: stages.stopping.child_token(),
            view_permits: permits(stages.config.limits.views_max),
            playhead_permits: permits(stages.config.limits.playheads_max),
            stages,
        })
    }

    pub(crate) fn config(&self) -> &Config {
        &self.stages.config
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.stages.config.limits
    }
}

fn permits(limit: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(limit.min(Semaphore::MAX_PERMITS)))
}
