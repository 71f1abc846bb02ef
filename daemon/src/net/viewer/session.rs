//! Sets a viewer's session up, and runs its parts side by side until one of them ends it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emberline_proto::limits;
use emberline_proto::v1::{self, daemon_message};
use emberline_transport::{Connection, MessageReader, SEND_WINDOW_BYTES_MIN};
use tokio::sync::mpsc;

use super::assets::{AssetSource, send_assets};
use super::messages::MessageHandler;
use super::open_views::OpenViews;
use super::playhead::Playhead;
use crate::net::control::{End, Ended, MessageWriter};
use crate::net::opening::Peer;
use crate::relay::Interest;
use crate::state::DaemonState;

/// How often the connection's send window is fitted to its link.
const WINDOW_FITS_PER_SECOND: u32 = 10;

/// Serves a viewer whose token has been checked. `welcome` holds what the daemon tells any peer.
pub(in crate::net) async fn serve(
    stage_name: &str,
    welcome: v1::Welcome,
    peer: &Peer,
    reader: &mut MessageReader,
    writer: &mut MessageWriter,
    state: &Arc<DaemonState>,
) -> Ended {
    // This stays empty until a game server creates the stage, and for a recording.
    let stage = OnceLock::new();
    let playhead = Playhead::open(stage_name, state, &stage).await?;
    let file = playhead.file().cloned();
    let is_live = file.is_none();
    let _interest = if is_live { follow_on_edge(stage_name, state)? } else { None };

    let forbidden_layers = welcome.forbidden_layers;
    let recording = file.as_ref().map(|_| playhead.timeline(0));
    let welcome = v1::Welcome { tick_rate: playhead.rate().per_second(), recording, ..welcome };
    writer.send(daemon_message::Kind::Welcome(welcome)).await?;

    let assets = AssetSource::new(file, stage_name, state);
    let (asset_requests, requested_assets) = mpsc::channel(limits::ASSET_REQUESTS_MAX);
    let window_bytes = Arc::new(AtomicUsize::new(SEND_WINDOW_BYTES_MIN));
    let connection = &peer.connection;
    let registration = state.viewers.register(stage_name, connection.clone(), peer.is_browser);
    let viewer = &*registration.viewer;
    let mut handler = MessageHandler {
        views: OpenViews::new(state, connection, viewer, &stage, window_bytes.clone()),
        playhead,
        state,
        viewer,
        stage: &stage,
        forbidden_layers,
        assets: &assets,
        asset_requests,
    };

    let watching_stage = async {
        let membership = state.stages.registry.wait_for(stage_name).await;
        stage.get_or_init(|| membership).ended().await
    };
    tokio::select! {
        ended = handler.run(reader, writer) => ended,
        ended = send_assets(connection, &assets, requested_assets, state) => ended,
        ended = measure_link(connection, &window_bytes, state) => ended,
        dismissal = viewer.dismissed() => Err(dismissal.into()),
        ending = watching_stage, if is_live => Err(ending.into()),
    }
}

/// On an edge, has the stage followed for as long as the result is held.
fn follow_on_edge(stage_name: &str, state: &DaemonState) -> Result<Option<Interest>, End> {
    let Some(edge) = &state.edge else { return Ok(None) };
    let Some(interest) = edge.follow(stage_name) else {
        let message = format!("the edge is at its limit of {} stages", state.limits().stages_max);
        return Err(End::limit(&state.totals, "stages_max", message));
    };
    Ok(Some(interest))
}

/// Keeps the send window fitted to the link, and samples the round trip once a second. It never ends.
async fn measure_link(connection: &Connection, window_bytes: &AtomicUsize, state: &DaemonState) -> Ended {
    let mut fitted_bytes = 0;
    loop {
        for _ in 0..WINDOW_FITS_PER_SECOND {
            fitted_bytes = connection.fit_send_window(fitted_bytes);
            window_bytes.store(fitted_bytes, Relaxed);
            tokio::time::sleep(Duration::from_secs(1) / WINDOW_FITS_PER_SECOND).await;
        }
        let round_trip = connection.statistics().round_trip;
        if !round_trip.is_zero() {
            state.totals.lock().round_trips.observe(round_trip.as_secs_f64());
        }
    }
}
