//! Finds the assets that a viewer asks for, and sends them.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::AssetHash;
use emberline_recording::{Assets, Recording};
use emberline_transport::{Connection, Error};
use tokio::sync::mpsc;

use super::streams::send_asset;
use crate::net::control::{End, Ended};
use crate::net::throttle::Throttle;
use crate::relay::Edge;
use crate::stage::StageContext;
use crate::state::DaemonState;

/// Where one viewer's assets come from.
pub(super) enum AssetSource<'a> {
    /// The viewer plays this recording, which carries its own assets.
    File(Arc<Recording>),
    /// The daemon is an edge, and fetches them from the stage's origin.
    Origin { edge: &'a Edge, stage_name: &'a str },
    /// They are in the daemon's own library.
    Library(&'a StageContext),
}

impl<'a> AssetSource<'a> {
    pub(super) fn new(file: Option<Recording>, stage_name: &'a str, state: &'a DaemonState) -> Self {
        if let Some(file) = file {
            Self::File(Arc::new(file))
        } else if let Some(edge) = &state.edge {
            Self::Origin { edge, stage_name }
        } else {
            Self::Library(&state.stages)
        }
    }

    /// Returns false if the asset is known not to be here.
    pub(super) fn may_have(&self, hash: AssetHash) -> bool {
        match self {
            Self::File(file) => file.has_asset(hash),
            // Only its origin knows what an edge can get.
            Self::Origin { .. } => true,
            Self::Library(stages) => stages.library.borrow().asset(hash).is_some(),
        }
    }

    async fn content(&self, hash: AssetHash) -> Option<Bytes> {
        let look_up: Assets = match self {
            Self::Origin { edge, stage_name } => return edge.asset(stage_name, hash).await,
            Self::File(file) => {
                let file = file.clone();
                Arc::new(move |hash| file.asset(hash))
            }
            Self::Library(stages) => stages.assets(),
        };
        tokio::task::spawn_blocking(move || look_up(hash)).await.ok().flatten()
    }
}

/// Sends the requested assets one at a time, so that the first that was asked for is the first to be usable.
pub(super) async fn send_assets(
    connection: &Connection,
    source: &AssetSource<'_>,
    mut requested: mpsc::Receiver<AssetHash>,
    state: &DaemonState,
) -> Ended {
    let mut throttle = Throttle::new("asset_bytes_per_second", state.limits().asset_bytes_per_second);
    loop {
        let hash = requested.recv().await.ok_or(End::Gone)?;
        // An asset that cannot be read goes empty, and the viewer names it when its hash fails.
        let content = source.content(hash).await.unwrap_or_default();
        throttle.take(content.len(), &state.totals).await;
        match send_asset(connection, hash, content).await {
            // A viewer may stop one asset's stream, and still want the others.
            Ok(()) | Err(Error::Reset) => {}
            Err(error) => return Err(error.into()),
        }
    }
}
