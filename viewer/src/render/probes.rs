//! Ways to find where a missing effect was lost. None costs anything while it is off.

use std::collections::BTreeMap;

use emberline_codec::{Replica, Source};
use emberline_lane::probe::{DumpedDraw, Trace};
use emberline_proto::AssetHash;
use serde::Serialize;

use crate::scene::Camera;
use crate::scene::sources::{has_place_in_world, is_data_only, is_empty};

/// Which probes are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    /// Whether every fragment of an effect is solid magenta.
    pub flat: bool,
    /// Whether an effect's depth test always passes.
    pub no_depth: bool,
    /// Whether the findings list each draw.
    pub trace: bool,
    /// Whether the findings list the vertices that were written to the lane.
    pub depth_dump: bool,
    /// Whether the findings count each family's sources.
    pub census: bool,
}

/// What the probes that are on have found in a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// The frame's draws in their order, if [`Probes::trace`] is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// The vertices that each draw wrote to the lane, if [`Probes::depth_dump`] is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_dump: Option<Vec<DumpedDraw>>,
    /// The count of each family's sources, by the family's name, if [`Probes::census`] is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub census: Option<BTreeMap<String, FamilyCount>>,
}

/// One family's sources in a view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FamilyCount {
    /// The number of the family's sources that the view lists.
    pub live: usize,
    /// The number of those that can show.
    pub drawn: usize,
    /// The number of the others, by reason: `empty`, `not-drawable`, `texture-missing`, `transparent` or `behind-camera`.
    pub hidden: BTreeMap<&'static str, usize>,
}

/// Counts each family's sources, and says why those that cannot show cannot.
pub(super) fn census(
    replica: &Replica,
    camera: &Camera,
    is_resident: impl Fn(AssetHash) -> bool,
) -> BTreeMap<String, FamilyCount> {
    let mut families = BTreeMap::<String, FamilyCount>::new();
    for source in replica.sources() {
        let count = families.entry(source.look().family.clone()).or_default();
        count.live += 1;
        match why_hidden(source, camera, &is_resident) {
            Some(reason) => *count.hidden.entry(reason).or_default() += 1,
            None => count.drawn += 1,
        }
    }
    families
}

/// The first reason that a source cannot show, if there is one.
fn why_hidden(source: &Source, camera: &Camera, is_resident: impl Fn(AssetHash) -> bool) -> Option<&'static str> {
    if is_empty(source) {
        Some("empty")
    } else if is_data_only(source) {
        Some("not-drawable")
    } else if !source.look().textures().all(is_resident) {
        Some("texture-missing")
    } else if opacity(source) == 0.0 {
        Some("transparent")
    } else if has_place_in_world(source) && is_behind(source, camera) {
        Some("behind-camera")
    } else {
        None
    }
}

fn opacity(source: &Source) -> f32 {
    let tint_alpha = source.rows().map_or(1.0, |rows| {
        let [_, uniforms] = rows.uniforms();
        uniforms.tint().w
    });
    source.placement(0.0).opacity * tint_alpha
}

/// Whether all of a source's box is behind a camera.
fn is_behind(source: &Source, camera: &Camera) -> bool {
    let Some(bounds) = source.bounds() else { return false };
    let forward = camera.forward().as_dvec3();
    // This is the depth of whichever corner is furthest ahead.
    let furthest_depth = forward.dot(bounds.centre - camera.position) + forward.abs().dot(bounds.half_size);
    let reaches_ahead = furthest_depth > 0.0;
    !reaches_ahead
}
