//! The counters of viewers and of their views.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use emberline_counters::CounterSet;
use emberline_sim::FamilyCount;
use serde::Serialize;

use super::lane_status::LaneStatus;

/// Some of a daemon's viewers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ViewerList {
    /// The number of viewers that matched, whether they are listed or not.
    pub total: usize,
    /// The listed viewers, in order of id.
    pub viewers: Vec<ViewerStatus>,
}

/// One viewer's connection.
#[derive(Clone, Debug, Serialize, CounterSet)]
pub struct ViewerStatus {
    /// The viewer's number, which counts the daemon's viewers from 1.
    pub id: u64,
    /// The name of the stage or the recording that the viewer watches.
    pub stage: String,
    /// The address that the viewer connects from.
    pub address: SocketAddr,
    /// Whether the viewer is a page in a browser.
    pub browser: bool,
    /// What carries the connection: `quic` or `websocket`.
    pub transport: &'static str,
    /// The time since the viewer connected.
    #[counter]
    pub seconds: f64,
    /// The round-trip time to the viewer, as its transport estimates it.
    #[gauge]
    pub round_trip_seconds: f64,
    /// The number of packets that were sent to the viewer, or 0 on a WebSocket.
    #[counter]
    pub packets_sent: u64,
    /// The number of packets to the viewer that were lost.
    #[counter]
    pub packets_lost: u64,
    /// The size of the UDP payload, or of a WebSocket's streams, that was sent to the viewer, assets included.
    #[counter]
    pub bytes_sent: u64,
    /// The viewer's open views.
    pub views: Vec<ViewStatus>,
}

/// One view: what it has been sent, and its last report.
#[derive(Clone, Debug, Default, Serialize, CounterSet)]
pub struct ViewStatus {
    /// The viewer's own number for the view.
    pub view: u32,
    /// The layers that the view gets.
    pub layers: Vec<u32>,
    /// The position of the view's camera, if it has one.
    pub eye: Option<[f64; 3]>,
    /// What the daemon has counted of the view.
    #[serde(flatten)]
    pub sent: ViewTraffic,
    /// The tick that the viewer last drew.
    #[gauge]
    pub tick: u64,
    /// The number of frames that the viewer has received for this view.
    #[counter]
    pub frames_received: u64,
    /// The size of the frames that the viewer has received for this view.
    #[counter]
    pub frame_bytes_received: u64,
    /// The lane's counters for the tick that was last drawn, or `None` until the viewer reports.
    pub lane: Option<LaneStatus>,
    /// The view's sources, counted by family.
    pub census: BTreeMap<String, FamilyCount>,
    /// What the viewer could not do, newest first.
    pub notices: Vec<ViewerNotice>,
    /// The number of assets that the view's sources need and its GPU lacks, up to 64.
    #[gauge]
    pub assets_missing: usize,
    /// The number of draws that the view's tripwires have dropped.
    #[counter]
    pub tripwires: u64,
}

/// What a view has been sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, CounterSet)]
pub struct ViewTraffic {
    /// The number of frames that were queued for this view.
    #[counter]
    pub frames: u64,
    /// The size of the frames that were queued for this view.
    #[counter]
    pub frame_bytes: u64,
    /// The size of the frames that are waiting to be sent to this view.
    #[gauge]
    pub backlog_bytes: usize,
    /// The number of times that this view's backlog was dropped.
    #[counter]
    pub resyncs: u64,
    /// The number of sources in this view's draw list.
    #[gauge]
    pub sources: usize,
    /// The number of sources that this view could see, but that are left out because its link is thin.
    #[gauge]
    pub sources_shed: usize,
    /// The rate that this view's blocks may take, or `None` if there is no limit.
    pub budget_bytes_per_second: Option<u64>,
}

/// Something that a viewer could not do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ViewerNotice {
    /// The notice's stable name, for programs.
    pub name: String,
    /// What happened, in words for people.
    pub message: String,
}
