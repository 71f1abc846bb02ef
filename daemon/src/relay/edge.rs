//! An edge, as its viewers' connections use it: it follows the stages that they want, and fetches their assets.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::AssetHash;

use super::assets::AssetCache;
use super::client::RelayClient;
use super::follower::{FollowedStages, Follower, Interest};
use crate::mutex::lock;
use crate::stage::StageContext;
use crate::telemetry::Totals;

/// A daemon's part as an edge.
#[derive(Debug)]
pub(crate) struct Edge {
    relay: Arc<RelayClient>,
    context: Arc<StageContext>,
    totals: Arc<Totals>,
    followed: Arc<FollowedStages>,
    assets: AssetCache,
}

impl Edge {
    pub(crate) fn new(relay: Arc<RelayClient>, context: Arc<StageContext>, totals: Arc<Totals>) -> Self {
        Self { relay, context, totals, followed: Arc::default(), assets: AssetCache::new() }
    }

    /// Follows a stage for as long as the interest is held. Returns `None` if that would pass the limit of stages.
    pub(crate) fn follow(&self, name: &str) -> Option<Interest> {
        let mut followed = lock(&self.followed);
        if let Some(interest) = followed.get(name).and_then(Interest::upgrade) {
            return Some(interest);
        }
        if followed.len() >= self.context.config.limits.stages_max {
            return None;
        }
        let follower =
            Follower::new(name, self.relay.clone(), self.context.clone(), self.totals.clone(), self.followed.clone());
        let interest = follower.interest();
        followed.insert(name.into(), interest.downgrade());
        self.context.tasks.spawn(follower.run());
        Some(interest)
    }

    /// Returns `None` if the stage's origin has no such asset. It waits for as long as the origin cannot be reached.
    pub(crate) async fn asset(&self, stage: &str, hash: AssetHash) -> Option<Bytes> {
        self.assets.get(&self.relay, stage, hash).await
    }
}
