//! Serves snapshots to views: the same for a live stage, a delayed one and a replay.

use std::sync::Arc;

use emberline_codec::{Snapshot, SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::{TickRate, framing, limits, v1};

use crate::StageStatus;
use crate::budget::Budget;
use crate::outbox::{Flow, Outbox};

/// Ticks between updates of what operators see of a live view.
const FIGURES_PERIOD: u64 = 8;

/// What serving adds to a stage's counters.
#[derive(Default)]
pub(crate) struct Served {
    frames: u64,
    frame_bytes: u64,
    keyframe_bytes: u64,
    backlog_bytes: usize,
    sources_shed: usize,
    pub(crate) resyncs: u64,
}

struct View {
    outbox: Arc<Outbox>,
    encoder: ViewEncoder,
    budget: Budget,
    /// That of its latest frame; `None` while it is stalled.
    view_filter: Option<ViewFilter>,
}

/// How a view's latest frame was made.
pub(crate) struct Decisions<'a> {
    pub(crate) encoder: &'a ViewEncoder,
    pub(crate) view_filter: &'a ViewFilter,
}

pub(crate) struct Views {
    rate: TickRate,
    /// They are a replay's: a viewer may stop at any tick, so each has a frame, and no keyframe waits for the next.
    whole: bool,
    list: Vec<View>,
    index: SpatialIndex,
    pub(crate) served: Served,
}

fn encoder(rate: TickRate, whole: bool) -> ViewEncoder {
    if whole { ViewEncoder::whole(rate, limits::FRAME_BYTES_MAX / 2) } else { ViewEncoder::new(rate) }
}

impl Views {
    pub(crate) fn live(rate: TickRate) -> Self {
        Self { rate, whole: false, list: Vec::new(), index: SpatialIndex::default(), served: Served::default() }
    }

    pub(crate) fn replayed(rate: TickRate) -> Self {
        Self { whole: true, ..Self::live(rate) }
    }

    pub(crate) fn add(&mut self, outbox: Arc<Outbox>) {
        self.list.push(View {
            outbox,
            encoder: encoder(self.rate, self.whole),
            budget: Budget::default(),
            view_filter: None,
        });
    }

    pub(crate) fn decisions(&self, outbox: &Arc<Outbox>) -> Option<Decisions<'_>> {
        let view = self.list.iter().find(|view| Arc::ptr_eq(&view.outbox, outbox))?;
        Some(Decisions { encoder: &view.encoder, view_filter: view.view_filter.as_ref()? })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn outboxes(&self) -> impl Iterator<Item = &Outbox> {
        self.list.iter().map(|view| &*view.outbox)
    }

    pub(crate) fn watchers(&self) -> impl Iterator<Item = v1::watchers::Watcher> {
        self.outboxes().filter_map(|outbox| outbox.view_filter().watcher())
    }

    /// Says that ticks were skipped before the next snapshot.
    pub(crate) fn relist(&mut self) {
        self.list.iter_mut().for_each(|view| view.encoder.relist());
    }

    /// Queues a frame for each view that has a stream, and has not had this tick.
    pub(crate) fn serve(&mut self, snapshot: &Snapshot<'_>) {
        let (served, mut indexed) = (&mut self.served, false);
        (served.backlog_bytes, served.sources_shed) = (0, 0);
        self.list.retain_mut(|View { outbox, encoder: view, budget, view_filter }| {
            let demand = outbox.demand(snapshot.tick);
            *view_filter = (demand.flow != Flow::Stalled).then_some(demand.view_filter);
            match demand.flow {
                Flow::Closed => return false,
                Flow::Stalled => return true,
                Flow::Fresh => (*view, *budget) = (encoder(self.rate, self.whole), Budget::default()),
                Flow::Flowing if view.tick() == Some(snapshot.tick) => return true,
                Flow::Flowing => {}
            }
            served.backlog_bytes += demand.backlog_bytes;
            served.sources_shed += view.shed();
            if !self.whole {
                view.allow(budget.follow(&demand, self.rate, view.shed() > 0));
            }
            if demand.view_filter.frustum().is_some() && !std::mem::replace(&mut indexed, true) {
                self.index.update(snapshot);
            }
            if let Some(frame) = view.frame(snapshot, &demand.view_filter, &self.index) {
                let bytes = framing::encode(&frame);
                let keyframe_bytes = frame.entered.iter().map(|keyframe| keyframe.state.len()).sum();
                budget.spend(keyframe_bytes);
                served.keyframe_bytes += keyframe_bytes as u64;
                served.frames += 1;
                served.frame_bytes += bytes.len() as u64;
                served.resyncs += u64::from(!outbox.push(snapshot.tick, bytes, !self.whole));
            }
            if self.whole || snapshot.tick.0.is_multiple_of(FIGURES_PERIOD) {
                outbox.set_figures(view.listed(), view.shed(), budget.bytes_per_second(self.rate));
            }
            true
        });
        // Woken as each frame is made, the runtime's threads would fall asleep again between them.
        self.outboxes().for_each(Outbox::wake);
    }

    /// Adds what it has served since the last call.
    pub(crate) fn post(&mut self, status: &mut StageStatus) {
        let Served { frames, frame_bytes, keyframe_bytes, backlog_bytes, sources_shed, resyncs } =
            std::mem::take(&mut self.served);
        (status.views, status.backlog_bytes) = (self.list.len(), backlog_bytes);
        status.sources_shed = sources_shed;
        status.frames += frames;
        status.frame_bytes += frame_bytes;
        status.resyncs += resyncs;
        status.keyframe_bytes += keyframe_bytes;
    }
}
