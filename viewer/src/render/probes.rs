//! Ways to find where a missing effect was lost. None costs anything while it is off.

use std::collections::BTreeMap;

use emberline_codec::{Replica, Source};
use emberline_lane::probe::{DumpedDraw, Trace};
use emberline_proto::AssetHash;
use emberline_proto::v1::vertices::Form;
use glam::DVec3;
use serde::Serialize;

use crate::Camera;

/// Which probes are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    /// Every fragment of an effect is solid magenta.
    pub flat: bool,
    /// An effect's depth test always passes.
    pub no_depth: bool,
    /// Findings list each draw.
    pub trace: bool,
    /// Findings list the vertices that were written to the lane.
    pub depth_dump: bool,
    /// Findings count each family.
    pub census: bool,
}

/// What the probes that are on have found in a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// See [`Probes::trace`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// See [`Probes::depth_dump`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_dump: Option<Vec<DumpedDraw>>,
    /// By family.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub census: Option<BTreeMap<String, FamilyCount>>,
}

/// One family's sources in a view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FamilyCount {
    /// Listed.
    pub live: usize,
    /// Those that can show.
    pub drawn: usize,
    /// The others, by reason: `empty`, `not-drawable`, `texture-missing`, `transparent` or `behind-camera`.
    pub hidden: BTreeMap<&'static str, usize>,
}

pub(crate) fn is_empty(source: &Source) -> bool {
    source.live() == 0 && source.rows().is_none_or(|rows| rows.is_empty())
}

pub(crate) fn census(
    replica: &Replica,
    camera: &Camera,
    resident: impl Fn(AssetHash) -> bool,
) -> BTreeMap<String, FamilyCount> {
    let mut families = BTreeMap::<String, FamilyCount>::new();
    for source in replica.sources() {
        let (look, forward) = (source.look(), camera.forward().as_dvec3());
        let opacity = source.placement(0.0).opacity * source.rows().map_or(1.0, |rows| rows.uniforms()[1].tint().w);
        let ahead = |centre: DVec3, half_size: DVec3| {
            forward.dot(centre - camera.position) + forward.abs().dot(half_size) > 0.0
        };
        let reasons = [
            ("empty", is_empty(source)),
            ("not-drawable", matches!(look.form(), Some(Form::Heights | Form::Carrier))),
            ("texture-missing", !look.textures().all(&resident)),
            ("transparent", opacity == 0.0),
            (
                "behind-camera",
                look.precipitation.is_none()
                    && source.header().audience.sky.is_none()
                    && source.bounds().is_some_and(|b| !ahead(b.centre, b.half_size)),
            ),
        ];
        let count = families.entry(look.family.clone()).or_default();
        count.live += 1;
        match reasons.into_iter().find(|(_, applies)| *applies) {
            Some((reason, _)) => *count.hidden.entry(reason).or_default() += 1,
            None => count.drawn += 1,
        }
    }
    families
}
