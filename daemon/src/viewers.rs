//! Every connected viewer, with what the daemon has measured of it and what it has reported.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use emberline_proto::{AssetHash, limits, v1};
use emberline_sim::FamilyCount;
use emberline_transport::Connection;
use tokio::sync::SetOnce;

use crate::fanout::Outbox;
use crate::mutex::lock;
use crate::stage::{Ending, Subject};
use crate::telemetry::{LaneStatus, ViewStatus, ViewerList, ViewerNotice, ViewerStatus, truncated};

/// The list of a daemon's connected viewers.
#[derive(Debug, Default)]
pub(crate) struct Viewers {
    by_id: Mutex<BTreeMap<u64, Arc<ConnectedViewer>>>,
    last_id: AtomicU64,
}

impl Viewers {
    /// Lists a viewer, under a new id, until the registration is dropped.
    pub(crate) fn register(&self, stage: &str, connection: Connection, is_browser: bool) -> Registration<'_> {
        let viewer = Arc::new(ConnectedViewer {
            id: self.last_id.fetch_add(1, Relaxed) + 1,
            stage: stage.into(),
            connection,
            is_browser,
            connected_at: Instant::now(),
            views: Mutex::default(),
            dismissal: SetOnce::new(),
        });
        lock(&self.by_id).insert(viewer.id, viewer.clone());
        Registration { list: self, viewer }
    }

    pub(crate) fn count(&self) -> usize {
        lock(&self.by_id).len()
    }

    pub(crate) fn find(&self, id: u64) -> Option<Arc<ConnectedViewer>> {
        lock(&self.by_id).get(&id).cloned()
    }

    /// The first `limit` viewers that `is_wanted` takes, given each one's id, stage and address.
    pub(crate) fn list(&self, is_wanted: impl Fn(u64, &str, SocketAddr) -> bool, limit: usize) -> ViewerList {
        // The list is copied, so that no connection waits for its lock while the statuses are made.
        let mut viewers: Vec<_> = lock(&self.by_id).values().cloned().collect();
        viewers.retain(|viewer| is_wanted(viewer.id, &viewer.stage, viewer.connection.remote_address()));
        let statuses = viewers.iter().take(limit).map(|viewer| viewer.status());
        ViewerList { total: viewers.len(), viewers: statuses.collect() }
    }
}

/// Keeps a viewer listed for as long as this lives.
pub(crate) struct Registration<'a> {
    list: &'a Viewers,
    pub(crate) viewer: Arc<ConnectedViewer>,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        lock(&self.list.by_id).remove(&self.viewer.id);
    }
}

/// What operators can see of one viewer's connection.
#[derive(Debug)]
pub(crate) struct ConnectedViewer {
    pub(crate) id: u64,
    /// The name of the stage or the recording that the viewer watches.
    pub(crate) stage: String,
    connection: Connection,
    is_browser: bool,
    connected_at: Instant,
    /// The open views, by the viewer's own number for each.
    views: Mutex<BTreeMap<u32, ListedView>>,
    /// This is set when an operator disconnects the viewer.
    dismissal: SetOnce<Ending>,
}

impl ConnectedViewer {
    /// `is_live` says whether the view shows a stage's present.
    pub(crate) fn open_view(&self, number: u32, outbox: Arc<Outbox>, is_live: bool) {
        let view = ListedView { outbox, is_live, reported: ViewStatus::default(), missing_assets: Vec::new() };
        lock(&self.views).insert(number, view);
    }

    pub(crate) fn close_view(&self, number: u32) {
        lock(&self.views).remove(&number);
    }

    /// Keeps a bounded copy of a report. Its violations are only counted here, since the stage keeps their table.
    pub(crate) fn take_report(&self, report: &v1::Report) {
        let census = census_of(report);
        let mut views = lock(&self.views);
        let Some(view) = views.get_mut(&report.view) else { return };

        let missing_hashes = report.assets_missing.iter().take(limits::REPORT_ASSETS_MAX);
        view.missing_assets = missing_hashes.filter_map(|hash| AssetHash::from_bytes(hash)).collect();
        let trips = report.violations.iter().map(|violation| violation.count.max(1));
        view.reported = ViewStatus {
            tick: report.tick,
            frames_received: report.frames,
            frame_bytes_received: report.frame_bytes,
            lane: Some(LaneStatus::sum(&report.lane)),
            census,
            notices: notices_of(report),
            assets_missing: view.missing_assets.len(),
            tripwires: trips.fold(view.reported.tripwires, u64::saturating_add),
            ..ViewStatus::default()
        };
    }

    /// Has the viewer's connection end.
    pub(crate) fn dismiss(&self, ending: Ending) {
        _ = self.dismissal.set(ending);
    }

    /// Waits until an operator disconnects the viewer.
    pub(crate) async fn dismissed(&self) -> Ending {
        *self.dismissal.wait().await
    }

    /// The view of this number, or else the viewer's first, as the subject of a question.
    pub(crate) fn subject(&self, number: Option<u32>) -> Subject {
        let views = lock(&self.views);
        let view = match number {
            Some(number) => views.get(&number),
            None => views.values().next(),
        };
        match view {
            None => Subject::NoView,
            Some(view) if !view.is_live => Subject::Rewound,
            Some(view) => Subject::View { outbox: view.outbox.clone(), missing_assets: view.missing_assets.clone() },
        }
    }

    fn status(&self) -> ViewerStatus {
        let statistics = self.connection.statistics();
        ViewerStatus {
            id: self.id,
            stage: self.stage.clone(),
            address: self.connection.remote_address(),
            browser: self.is_browser,
            transport: self.connection.transport().name(),
            seconds: self.connected_at.elapsed().as_secs_f64(),
            round_trip_seconds: statistics.round_trip.as_secs_f64(),
            packets_sent: statistics.packets_sent,
            packets_lost: statistics.packets_lost,
            bytes_sent: statistics.bytes_sent,
            views: lock(&self.views).iter().map(|(&number, view)| view.status(number)).collect(),
        }
    }
}

#[derive(Debug)]
struct ListedView {
    outbox: Arc<Outbox>,
    is_live: bool,
    /// The part of the view's status that its last report gave.
    reported: ViewStatus,
    missing_assets: Vec<AssetHash>,
}

impl ListedView {
    fn status(&self, number: u32) -> ViewStatus {
        let watcher = self.outbox.view_filter().watcher();
        // Every view that sees anything sees layer 0.
        let layer_mask = watcher.map_or(0, |watcher| watcher.layers | 1);
        ViewStatus {
            view: number,
            layers: (0..limits::LAYERS).filter(|layer| layer_mask >> layer & 1 == 1).collect(),
            eye: watcher.and_then(|watcher| watcher.eye).map(|eye| [eye.x, eye.y, eye.z]),
            sent: self.outbox.traffic(),
            ..self.reported.clone()
        }
    }
}

fn census_of(report: &v1::Report) -> BTreeMap<String, FamilyCount> {
    let mut census = BTreeMap::<String, FamilyCount>::new();
    for row in report.census.iter().take(limits::REPORT_CENSUS_MAX) {
        let family = census.entry(truncated(&row.family, limits::NAME_BYTES_MAX)).or_default();
        let sources = row.sources.min(limits::VIEW_SOURCES_MAX as u64);
        family.live += sources;
        if row.hidden.is_empty() {
            family.drawn += sources;
        } else {
            *family.hidden.entry(truncated(&row.hidden, limits::NAME_BYTES_MAX)).or_default() += sources;
        }
    }
    census
}

fn notices_of(report: &v1::Report) -> Vec<ViewerNotice> {
    let notices = report.notices.iter().take(limits::REPORT_NOTICES_MAX).map(|notice| ViewerNotice {
        name: truncated(&notice.name, limits::NAME_BYTES_MAX),
        message: truncated(&notice.message, limits::NOTICE_BYTES_MAX),
    });
    notices.collect()
}
