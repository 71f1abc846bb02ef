//! What viewers report of their lanes.

use emberline_counters::CounterSet;
use emberline_proto::v1;
use serde::Serialize;

/// The last reported frame of each of some views, added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, CounterSet)]
pub struct LaneStatus {
    /// The number of views that have reported a frame.
    #[gauge(no_metric)]
    pub views: u64,
    /// The number of particles that were drawn in the views' last frames.
    #[gauge(no_metric)]
    pub particles: u64,
    /// The number of vertices in the views' last frames, whether written to the lane or expanded on the GPU.
    #[gauge]
    pub vertices: u64,
    /// The number of draws that were committed in the views' last frames.
    #[gauge]
    pub draws_recorded: u64,
    /// The number of draws in the views' last frames that were joined to a neighbour's draw call.
    #[gauge(no_metric)]
    pub draws_merged: u64,
    /// The number of draw calls that were submitted for the views' last frames.
    #[gauge]
    pub draw_calls: u64,
    /// The number of buffer writes for the views' last frames, counting geometry but not uniforms.
    #[gauge(no_metric)]
    pub uploads: u64,
    /// The number of bytes of geometry that were uploaded for the views' last frames.
    #[gauge]
    pub upload_bytes: u64,
}

impl LaneStatus {
    /// Adds up the reports of some views. A viewer may claim any number, so the sums saturate.
    pub(crate) fn sum<'a>(lanes: impl IntoIterator<Item = &'a v1::LaneCounters>) -> Self {
        lanes.into_iter().fold(Self::default(), |sum, lane| Self {
            views: sum.views + 1,
            particles: sum.particles.saturating_add(lane.particles),
            vertices: sum.vertices.saturating_add(lane.vertices),
            draws_recorded: sum.draws_recorded.saturating_add(lane.draws_recorded),
            draws_merged: sum.draws_merged.saturating_add(lane.draws_merged),
            draw_calls: sum.draw_calls.saturating_add(lane.draw_calls),
            uploads: sum.uploads.saturating_add(lane.uploads),
            upload_bytes: sum.upload_bytes.saturating_add(lane.upload_bytes),
        })
    }
}
