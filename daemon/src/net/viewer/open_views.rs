//! The views that one viewer has open, each with an outbox and a task that sends its frames.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Arc, OnceLock};

use emberline_codec::{HeldVariants, ViewFilter};
use emberline_proto::limits;
use emberline_proto::v1::{self, goodbye::Reason};
use emberline_transport::Connection;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::{AbortHandle, JoinSet};

use super::playhead::{FrameSource, Playhead};
use super::streams::send_frames;
use crate::fanout::{Outbox, OutboxLimits};
use crate::net::control::End;
use crate::stage::{Membership, StageContext};
use crate::state::DaemonState;
use crate::telemetry::ViewKey;
use crate::viewers::ConnectedViewer;

/// A backlog of more than this is no longer live, however few bytes it is.
const BACKLOG_SECONDS_MAX: u64 = 4;

struct OpenView {
    outbox: Arc<Outbox>,
    task: AbortHandle,
    /// The view's share of the daemon's limit on views.
    permit: OwnedSemaphorePermit,
}

/// All that it takes to open a view, or to open it again after a seek.
pub(super) struct ViewSetup {
    number: u32,
    view_filter: ViewFilter,
    permit: OwnedSemaphorePermit,
}

/// One viewer's open views. Dropping this closes them.
pub(super) struct OpenViews<'a> {
    state: &'a DaemonState,
    connection: &'a Connection,
    viewer: &'a ConnectedViewer,
    stage: &'a OnceLock<Membership>,
    /// The connection's send window.
    window_bytes: Arc<AtomicUsize>,
    /// The variants that the viewer has said that it holds, for all of its views.
    pub(super) held_variants: HeldVariants,
    /// The views, by the viewer's own number for each.
    by_number: HashMap<u32, OpenView>,
    tasks: JoinSet<()>,
    /// Counts the streams of all the views, so that the viewer can tell a newer stream from an older one.
    generations: Arc<AtomicU32>,
}

impl<'a> OpenViews<'a> {
    pub(super) fn new(
        state: &'a DaemonState,
        connection: &'a Connection,
        viewer: &'a ConnectedViewer,
        stage: &'a OnceLock<Membership>,
        window_bytes: Arc<AtomicUsize>,
    ) -> Self {
        Self {
            state,
            connection,
            viewer,
            stage,
            window_bytes,
            held_variants: HeldVariants::default(),
            by_number: HashMap::new(),
            tasks: JoinSet::new(),
            generations: Arc::default(),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.by_number.len()
    }

    pub(super) fn is_open(&self, number: u32) -> bool {
        self.by_number.contains_key(&number)
    }

    /// Changes a view's filter. If the view is not open, this opens it, within the limits.
    pub(super) fn set(&mut self, number: u32, view_filter: ViewFilter, playhead: &Playhead<'_>) -> Result<(), End> {
        if let Some(view) = self.by_number.get(&number) {
            view.outbox.set_view_filter(view_filter);
            return Ok(());
        }
        if self.count() >= limits::CONNECTION_VIEWS_MAX {
            let message = format!("a connection may have {} views", limits::CONNECTION_VIEWS_MAX);
            return Err(End::Goodbye(Reason::Limit, message));
        }
        let Ok(permit) = self.state.view_permits.clone().try_acquire_owned() else {
            let message = format!("the daemon is at its limit of {} views", self.state.limits().views_max);
            return Err(End::limit(&self.state.totals, "views_max", message));
        };
        self.open(ViewSetup { number, view_filter, permit }, playhead);
        Ok(())
    }

    /// Opens a view at the playhead's position.
    pub(super) fn open(&mut self, ViewSetup { number, view_filter, permit }: ViewSetup, playhead: &Playhead<'_>) {
        let tick_rate = playhead.rate().per_second();
        let limits = OutboxLimits {
            bytes_max: self.state.limits().backlog_bytes_max,
            ticks_max: BACKLOG_SECONDS_MAX * u64::from(tick_rate),
        };
        let outbox = Arc::new(Outbox::new(limits, self.window_bytes.clone(), self.held_variants.clone()));
        outbox.set_view_filter(view_filter);
        let source = playhead.add_view(&outbox);
        self.viewer.open_view(number, outbox.clone(), matches!(source, FrameSource::Live));

        let task = ViewTask {
            stages: self.state.stages.clone(),
            stage_name: self.viewer.stage.clone(),
            connection: self.connection.clone(),
            outbox: outbox.clone(),
            generations: self.generations.clone(),
        };
        let header = v1::ViewStream { view: number, tick_rate, seek: playhead.seek_count(), ..Default::default() };
        let task = self.tasks.spawn(task.run(source, header));
        self.by_number.insert(number, OpenView { outbox, task, permit });
    }

    /// Closes a view, if it is open. Dropping the result frees its share of the daemon's limit.
    pub(super) fn close(&mut self, number: u32) -> Option<ViewSetup> {
        // The set keeps each task that has ended until it is joined.
        while self.tasks.try_join_next().is_some() {}

        let OpenView { outbox, task, permit } = self.by_number.remove(&number)?;
        // Closing the outbox resets its filter, so read that first.
        let view_filter = outbox.view_filter();
        outbox.close();
        task.abort();
        self.viewer.close_view(number);
        if let Some(stage) = self.stage.get() {
            stage.telemetry().forget_view(ViewKey { viewer: self.viewer.id, view: number });
        }
        Some(ViewSetup { number, view_filter, permit })
    }

    pub(super) fn close_all(&mut self) -> Vec<ViewSetup> {
        let numbers: Vec<_> = self.by_number.keys().copied().collect();
        numbers.into_iter().filter_map(|number| self.close(number)).collect()
    }
}

impl Drop for OpenViews<'_> {
    fn drop(&mut self) {
        self.close_all();
    }
}

/// The task that sends one view's frames.
struct ViewTask {
    stages: Arc<StageContext>,
    stage_name: String,
    connection: Connection,
    outbox: Arc<Outbox>,
    generations: Arc<AtomicU32>,
}

impl ViewTask {
    async fn run(self, source: FrameSource, header: v1::ViewStream) {
        let header = match source {
            FrameSource::Replay { epoch } => Some(v1::ViewStream { epoch, ..header }),
            FrameSource::Live => self.join_stage(header).await,
        };
        if let Some(header) = header {
            // An error is the viewer's leaving, or its stopping the stream.
            _ = send_frames(&self.connection, header, &self.generations, &self.outbox).await;
        }
        self.outbox.close();
    }

    /// Waits for the stage, and adds the view to it. Returns the header with the stage's own epoch and rate, or `None`
    /// if the stage has ended.
    async fn join_stage(&self, header: v1::ViewStream) -> Option<v1::ViewStream> {
        let stage = self.stages.registry.wait_for(&self.stage_name).await;
        stage.add_view(self.outbox.clone()).await?;
        Some(v1::ViewStream { epoch: stage.epoch, tick_rate: stage.rate.per_second(), ..header })
    }
}
