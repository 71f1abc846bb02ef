//! What a renderer tells the daemon's dashboard.

use emberline_codec::Replica;
use emberline_proto::{limits, v1};

use super::Renderer;
use crate::subscription::report_missing;
use crate::{Camera, probes};

impl Renderer {
    /// A report's census, notices and missing assets.
    pub(crate) fn report(&self, replica: &Replica, camera: &Camera) -> v1::Report {
        let store = &self.device.store;
        let resident = |hash| store.slot(hash).is_some() || store.buffers(hash).is_some();
        let census = probes::census(replica, camera, resident).into_iter().flat_map(|(family, count)| {
            let reasons = [("", count.drawn)].into_iter().chain(count.hidden).filter(|(_, sources)| *sources > 0);
            reasons.map(move |(hidden, sources)| v1::CensusRow {
                family: family.clone(),
                hidden: hidden.into(),
                sources: sources as u64,
            })
        });
        v1::Report {
            census: census.take(limits::REPORT_CENSUS_MAX).collect(),
            notices: self.notices.latest.clone(),
            ..report_missing(replica, resident)
        }
    }
}
