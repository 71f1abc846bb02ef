//! Every connected viewer, with what the daemon has measured of it and what it has reported.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use emberline_proto::v1::{self, goodbye::Reason};
use emberline_proto::{AssetHash, limits};
use emberline_sim::FamilyCount;
use serde::Serialize;
use tokio::sync::SetOnce;

use super::{LaneStatus, cut};
use crate::lock;
use crate::outbox::{Outbox, ViewTraffic};
use crate::stage::Subject;

/// Some of a daemon's viewers.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ViewerList {
    /// How many there are, listed or not.
    pub total: usize,
    /// In order of id.
    pub viewers: Vec<ViewerStatus>,
}

/// One connection.
#[derive(Clone, Debug, Serialize)]
pub struct ViewerStatus {
    /// Counts the daemon's viewers.
    pub id: u64,
    /// A stage's name, or a recording's.
    pub stage: String,
    /// Where it connects from.
    pub address: SocketAddr,
    /// Whether it uses WebTransport.
    pub browser: bool,
    /// Since it connected.
    pub seconds: f64,
    /// As QUIC estimates it.
    pub round_trip_seconds: f64,
    /// To it.
    pub packets_sent: u64,
    /// Of those.
    pub packets_lost: u64,
    /// UDP payload, with assets.
    pub bytes_sent: u64,
    /// The open ones.
    pub views: Vec<ViewStatus>,
}

/// One view: what it has been sent, and its last report.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ViewStatus {
    /// The viewer's number for it.
    pub view: u32,
    /// The layers that it gets.
    pub layers: Vec<u32>,
    /// Where its camera is, if it has one.
    pub eye: Option<[f64; 3]>,
    /// What the daemon has counted.
    #[serde(flatten)]
    pub sent: ViewTraffic,
    /// The tick that it last drew.
    pub tick: u64,
    /// As it counted them.
    pub frames_received: u64,
    /// Their size.
    pub frame_bytes_received: u64,
    /// Of that tick's picture; `None` until it reports.
    pub lane: Option<LaneStatus>,
    /// By family.
    pub census: BTreeMap<String, FamilyCount>,
    /// Newest first.
    pub notices: Vec<ViewerNotice>,
    /// Those that its sources need and its GPU lacks.
    pub assets_missing: usize,
    /// Draws that its tripwires have dropped.
    pub tripwires: u64,
}

/// Something that a viewer could not do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ViewerNotice {
    /// Stable.
    pub name: String,
    /// For people.
    pub message: String,
}

#[derive(Debug)]
struct View {
    outbox: Arc<Outbox>,
    is_live: bool,
    reported: ViewStatus,
    missing: Vec<AssetHash>,
}

#[derive(Debug)]
pub(crate) struct Viewer {
    pub(crate) id: u64,
    pub(crate) stage: String,
    connection: quinn::Connection,
    browser: bool,
    connected: Instant,
    views: Mutex<BTreeMap<u32, View>>,
    dismissal: SetOnce<(Reason, &'static str)>,
}

impl Viewer {
    pub(crate) fn open_view(&self, view: u32, outbox: Arc<Outbox>, is_live: bool) {
        lock(&self.views).insert(view, View { outbox, is_live, reported: ViewStatus::default(), missing: Vec::new() });
    }

    pub(crate) fn close_view(&self, view: u32) {
        lock(&self.views).remove(&view);
    }

    /// Takes all of a report but its violations, which it only counts.
    pub(crate) fn report(&self, report: &v1::Report) {
        let name = |text: &String| cut(text.clone(), limits::NAME_BYTES_MAX);
        let mut census = BTreeMap::<_, FamilyCount>::new();
        for v1::CensusRow { family, hidden, sources } in report.census.iter().take(limits::REPORT_CENSUS_MAX) {
            let (family, sources) =
                (census.entry(name(family)).or_default(), (*sources).min(limits::VIEW_SOURCES_MAX as u64));
            family.live += sources;
            *if hidden.is_empty() { &mut family.drawn } else { family.hidden.entry(name(hidden)).or_default() } +=
                sources;
        }
        let notices = report.notices.iter().take(limits::REPORT_NOTICES_MAX).map(|notice| ViewerNotice {
            name: name(&notice.name),
            message: cut(notice.message.clone(), limits::NOTICE_BYTES_MAX),
        });
        let missing = report.assets_missing.iter().take(limits::REPORT_ASSETS_MAX);
        let mut views = lock(&self.views);
        let Some(view) = views.get_mut(&report.view) else { return };
        view.missing = missing.filter_map(|hash| AssetHash::from_bytes(hash)).collect();
        view.reported = ViewStatus {
            tick: report.tick,
            frames_received: report.frames,
            frame_bytes_received: report.frame_bytes,
            lane: Some(LaneStatus::sum(&report.lane)),
            census,
            notices: notices.collect(),
            assets_missing: view.missing.len(),
            tripwires: report
                .violations
                .iter()
                .map(|row| row.count.max(1))
                .fold(view.reported.tripwires, u64::saturating_add),
            ..ViewStatus::default()
        };
    }

    pub(super) fn dismiss(&self, reason: Reason, message: &'static str) {
        _ = self.dismissal.set((reason, message));
    }

    pub(crate) async fn dismissed(&self) -> (Reason, &'static str) {
        *self.dismissal.wait().await
    }

    /// The view of this number, or else its first.
    pub(super) fn subject(&self, view: Option<u32>) -> Subject {
        let views = lock(&self.views);
        match view.map_or(views.values().next(), |view| views.get(&view)) {
            None => Subject::NoView,
            Some(View { is_live: false, .. }) => Subject::Rewound,
            Some(View { outbox, missing, .. }) => Subject::View { outbox: outbox.clone(), missing: missing.clone() },
        }
    }

    fn status(&self) -> ViewerStatus {
        let view = |(&number, view): (&u32, &View)| {
            let watcher = view.outbox.view_filter().watcher();
            let layers = watcher.map_or(0, |watcher| watcher.layers | 1);
            ViewStatus {
                view: number,
                layers: (0..limits::LAYERS).filter(|layer| layers >> layer & 1 == 1).collect(),
                eye: watcher.and_then(|watcher| watcher.eye).map(|eye| [eye.x, eye.y, eye.z]),
                sent: view.outbox.figures(),
                ..view.reported.clone()
            }
        };
        let statistics = self.connection.stats();
        ViewerStatus {
            id: self.id,
            stage: self.stage.clone(),
            address: self.connection.remote_address(),
            browser: self.browser,
            seconds: self.connected.elapsed().as_secs_f64(),
            round_trip_seconds: statistics.path.rtt.as_secs_f64(),
            packets_sent: statistics.path.sent_packets,
            packets_lost: statistics.path.lost_packets,
            bytes_sent: statistics.udp_tx.bytes,
            views: lock(&self.views).iter().map(view).collect(),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Viewers {
    all: Mutex<BTreeMap<u64, Arc<Viewer>>>,
    seated: AtomicU64,
}

/// Lists a viewer for as long as it lives.
pub(crate) struct Seat<'a>(&'a Viewers, Arc<Viewer>);

impl std::ops::Deref for Seat<'_> {
    type Target = Viewer;

    fn deref(&self) -> &Viewer {
        &self.1
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        lock(&self.0.all).remove(&self.1.id);
    }
}

impl Viewers {
    pub(crate) fn seat(&self, stage: &str, connection: quinn::Connection, browser: bool) -> Seat<'_> {
        let (id, (views, dismissal)) = (self.seated.fetch_add(1, Relaxed) + 1, Default::default());
        let viewer = Arc::new(Viewer {
            id,
            stage: stage.into(),
            connection,
            browser,
            connected: Instant::now(),
            views,
            dismissal,
        });
        lock(&self.all).insert(id, viewer.clone());
        Seat(self, viewer)
    }

    pub(super) fn len(&self) -> usize {
        lock(&self.all).len()
    }

    pub(super) fn find(&self, id: u64) -> Option<Arc<Viewer>> {
        lock(&self.all).get(&id).cloned()
    }

    pub(super) fn list(&self, wanted: impl Fn(u64, &str, SocketAddr) -> bool, limit: usize) -> ViewerList {
        let mut all: Vec<_> = lock(&self.all).values().cloned().collect();
        all.retain(|viewer| wanted(viewer.id, &viewer.stage, viewer.connection.remote_address()));
        ViewerList { total: all.len(), viewers: all.iter().take(limit).map(|viewer| viewer.status()).collect() }
    }
}
