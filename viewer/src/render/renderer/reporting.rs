//! What a renderer's probes find, and what it tells the daemon's dashboard.

use std::collections::BTreeMap;

use emberline_codec::Replica;
use emberline_lane::probe;
use emberline_proto::{limits, v1};

use super::Renderer;
use crate::assets::report_missing;
use crate::error::Error;
use crate::render::probes::{self, FamilyCount, Findings};
use crate::scene::Camera;

impl Renderer {
    /// What the probes that are on find in the last frame, which was drawn from this replica and camera.
    pub fn findings(&mut self, replica: &Replica, camera: &Camera) -> Result<Findings, Error> {
        let frame = self.lane.take()?;
        let is_resident = |hash| self.resources.store.has(hash);
        Ok(Findings {
            trace: self.probes.trace.then(|| probe::trace(frame, &self.plan)),
            depth_dump: self.probes.depth_dump.then(|| probe::depth_dump(frame, &self.plan, &camera.eye())),
            census: self.probes.census.then(|| probes::census(replica, camera, is_resident)),
        })
    }

    /// The renderer's part of a report: the census, the latest notices, and the missing assets.
    pub(crate) fn report(&self, replica: &Replica, camera: &Camera) -> v1::Report {
        let is_resident = |hash| self.resources.store.has(hash);
        v1::Report {
            census: census_rows(probes::census(replica, camera, is_resident)),
            notices: self.notices.latest().to_vec(),
            ..report_missing(replica, is_resident)
        }
    }
}

/// A row for each family's drawn sources, which has no reason, and one for each reason that hides some of them.
fn census_rows(census: BTreeMap<String, FamilyCount>) -> Vec<v1::CensusRow> {
    let mut rows = Vec::new();
    for (family, count) in census {
        for (reason, sources) in std::iter::once(("", count.drawn)).chain(count.hidden) {
            if sources > 0 && rows.len() < limits::REPORT_CENSUS_MAX {
                rows.push(v1::CensusRow { family: family.clone(), hidden: reason.into(), sources: sources as u64 });
            }
        }
    }
    rows
}
