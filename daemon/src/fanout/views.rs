//! Makes each view's frame from a snapshot.

use std::sync::Arc;

use emberline_codec::{Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{TickRate, framing, limits, v1};

use super::link_budget::LinkBudget;
use super::outbox::{Demand, Flow, Outbox};
use crate::telemetry::StageStatus;

/// The number of ticks between updates of what operators see of a live view.
const TRAFFIC_UPDATE_TICKS: u64 = 8;

/// All the views of one stage, or of one replay.
pub(crate) struct Views {
    mode: Mode,
    views: Vec<View>,
    /// The index that every view's cull uses. It is updated only in a tick in which some view has a frustum.
    index: SpatialIndex,
    served: Served,
}

/// How all the views of one [`Views`] are served.
#[derive(Clone, Copy)]
struct Mode {
    rate: TickRate,
    /// A replay's viewer may stop at any tick, so each tick has a frame, and no keyframe waits for the next.
    is_replay: bool,
}

impl Mode {
    fn new_encoder(self) -> ViewEncoder {
        if self.is_replay {
            ViewEncoder::for_recording(self.rate, limits::FRAME_BYTES_MAX / 2)
        } else {
            ViewEncoder::new(self.rate)
        }
    }
}

/// What serving has counted since it was last posted to a stage's status, whose fields these are.
#[derive(Default)]
struct Served {
    frames: u64,
    frame_bytes: u64,
    keyframe_bytes: u64,
    resyncs: u64,
    backlog_bytes: usize,
    sources_shed: usize,
}

/// How a view's latest frame was made.
pub(crate) struct Decisions<'a> {
    pub(crate) encoder: &'a ViewEncoder,
    pub(crate) view_filter: &'a ViewFilter,
}

impl Views {
    /// Makes an empty list for a stage whose ticks come in real time.
    pub(crate) fn live(rate: TickRate) -> Self {
        Self::new(Mode { rate, is_replay: false })
    }

    /// Makes an empty list for a replay.
    pub(crate) fn replayed(rate: TickRate) -> Self {
        Self::new(Mode { rate, is_replay: true })
    }

    fn new(mode: Mode) -> Self {
        Self { mode, views: Vec::new(), index: SpatialIndex::default(), served: Served::default() }
    }

    pub(crate) fn add(&mut self, outbox: Arc<Outbox>) {
        let encoder = self.mode.new_encoder();
        self.views.push(View { outbox, encoder, budget: LinkBudget::default(), view_filter: None });
    }

    /// How the latest frame for this outbox was made. Returns `None` while its view is stalled, or is not here yet.
    pub(crate) fn decisions(&self, outbox: &Arc<Outbox>) -> Option<Decisions<'_>> {
        let view = self.views.iter().find(|view| Arc::ptr_eq(&view.outbox, outbox))?;
        Some(Decisions { encoder: &view.encoder, view_filter: view.view_filter.as_ref()? })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    pub(crate) fn outboxes(&self) -> impl Iterator<Item = &Outbox> {
        self.views.iter().map(|view| &*view.outbox)
    }

    /// The views' cameras and layers, as a stage that sleeps out of view needs to know them.
    pub(crate) fn watchers(&self) -> impl Iterator<Item = v1::watchers::Watcher> {
        self.outboxes().filter_map(|outbox| outbox.view_filter().watcher())
    }

    /// Says that ticks were skipped before the next snapshot, so that each view lists its sources afresh.
    pub(crate) fn relist(&mut self) {
        for view in &mut self.views {
            view.encoder.relist();
        }
    }

    /// Queues a frame for each view that has a stream and has not had this tick. It lets go of closed views.
    pub(crate) fn serve(&mut self, snapshot: &Snapshot<'_>) {
        // These two describe the present, so each tick counts them afresh.
        self.served.backlog_bytes = 0;
        self.served.sources_shed = 0;
        let mut is_index_current = false;
        self.views.retain_mut(|view| {
            let demand = view.outbox.demand(snapshot.tick);
            if view.prepare(&demand, snapshot, self.mode) {
                if !is_index_current && demand.view_filter.frustum().is_some() {
                    self.index.update(snapshot);
                    is_index_current = true;
                }
                view.serve(&demand, snapshot, &self.index, self.mode, &mut self.served);
            }
            demand.flow != Flow::Closed
        });
        // If each task were woken as its frame is made, the runtime's threads would fall asleep again between them.
        for outbox in self.outboxes() {
            outbox.wake();
        }
    }

    /// Adds what has been served since the last call to a stage's counters.
    pub(crate) fn post(&mut self, status: &mut StageStatus) {
        let served = std::mem::take(&mut self.served);
        status.views = self.views.len();
        status.backlog_bytes = served.backlog_bytes;
        status.sources_shed = served.sources_shed;
        status.frames += served.frames;
        status.frame_bytes += served.frame_bytes;
        status.keyframe_bytes += served.keyframe_bytes;
        status.resyncs += served.resyncs;
    }
}

struct View {
    outbox: Arc<Outbox>,
    encoder: ViewEncoder,
    budget: LinkBudget,
    /// The filter that the view's latest frame was culled with, or `None` while the view is stalled.
    view_filter: Option<ViewFilter>,
}

impl View {
    /// Follows the state of the view's stream. Returns whether the view is to be served this snapshot.
    fn prepare(&mut self, demand: &Demand, snapshot: &Snapshot<'_>, mode: Mode) -> bool {
        self.view_filter = (demand.flow != Flow::Stalled).then_some(demand.view_filter);
        match demand.flow {
            Flow::Closed | Flow::Stalled => false,
            Flow::Fresh => {
                self.encoder = mode.new_encoder();
                self.encoder.trust(self.outbox.held_variants.clone());
                self.budget = LinkBudget::default();
                true
            }
            // A replay serves a tick again when another of its views has a new stream.
            Flow::Flowing => self.encoder.tick() != Some(snapshot.tick),
        }
    }

    fn serve(
        &mut self,
        demand: &Demand,
        snapshot: &Snapshot<'_>,
        index: &SpatialIndex,
        mode: Mode,
        served: &mut Served,
    ) {
        served.backlog_bytes += demand.backlog_bytes;
        served.sources_shed += self.encoder.shed();
        if !mode.is_replay {
            let allowance = self.budget.next_allowance(demand, mode.rate, self.encoder.shed() > 0);
            self.encoder.allow(allowance);
        }

        if let Some(frame) = self.encoder.frame(snapshot, &demand.view_filter, index) {
            let bytes = framing::encode(&frame);
            let keyframe_bytes = self.encoder.entering_bytes();
            self.budget.spend(keyframe_bytes);
            served.keyframe_bytes += keyframe_bytes as u64;
            served.frames += 1;
            served.frame_bytes += bytes.len() as u64;
            let has_stalled = !self.outbox.push(snapshot.tick, bytes, !mode.is_replay);
            served.resyncs += u64::from(has_stalled);
        }

        if mode.is_replay || snapshot.tick.0.is_multiple_of(TRAFFIC_UPDATE_TICKS) {
            self.post_traffic(mode.rate);
        }
    }

    fn post_traffic(&self, rate: TickRate) {
        let sources = self.encoder.listed();
        let sources_shed = self.encoder.shed();
        self.outbox.update_traffic(|traffic| {
            traffic.sources = sources;
            traffic.sources_shed = sources_shed;
            traffic.budget_bytes_per_second = self.budget.bytes_per_second(rate);
        });
    }
}
