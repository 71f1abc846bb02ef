//! The pipelines that most frames need. They are built before the first frame, so that none stalls for one.

use emberline_lane::{Blend, Feed, Pipeline, RasterBias, ladder};
use emberline_proto::v1::material::Surface;

use super::pipeline_builder::mixes_blends;

const MESH_BLENDS: [Blend; 3] = [Blend::Opaque, Blend::Alpha, Blend::Add];

/// The usual states of each blend and family. Some come more than once.
pub(super) fn usual_pipelines(has_gpu_path: bool) -> Vec<Pipeline> {
    let particle_feed = if has_gpu_path { Feed::Expanded } else { Feed::Lane };
    let mut states = vec![
        plain(Blend::Opaque, Feed::Scenery(Surface::Ground)),
        plain(Blend::Alpha, Feed::Scenery(Surface::Water)),
        Pipeline { repeat: true, ..plain(Blend::Alpha, Feed::Lane) },
        // This one is for a solid model that fades.
        Pipeline { depth_write: true, ..plain(Blend::Alpha, Feed::Mesh(0)) },
        plain(Blend::Distort, particle_feed),
        Pipeline { raster: ladder::SHADOW_RASTER, ..plain(Blend::Alpha, Feed::Lane) },
        Pipeline { raster: ladder::FOAM_RASTER, ..plain(Blend::Add, Feed::Lane) },
    ];
    states.extend(Blend::ALL.map(|blend| plain(blend, Feed::Lane)));
    states.extend(MESH_BLENDS.map(|blend| plain(blend, Feed::Mesh(0))));
    states.extend(decals(Feed::Lane));
    if has_gpu_path {
        states.extend(Blend::ALL.map(|blend| plain(blend, Feed::Expanded)));
        states.push(Pipeline { repeat: true, ..plain(Blend::Alpha, Feed::Expanded) });
        states.extend(MESH_BLENDS.map(|blend| plain(blend, Feed::ExpandedMesh(0))));
        states.extend(decals(Feed::Retained));
        states.push(plain(Blend::Opaque, Feed::Retained));
    }
    for state in &mut states {
        if state.blend == Blend::Add && mixes_blends(state.feed) {
            state.blend = Blend::Alpha;
        }
    }
    states
}

/// The state of a material that sets nothing but its blend.
fn plain(blend: Blend, feed: Feed) -> Pipeline {
    let depth_write = blend.writes_depth();
    Pipeline { blend, depth_test: true, depth_write, raster: RasterBias::default(), repeat: false, feed }
}

/// The states of a glow and a scorch on the ground, and of a shadow.
fn decals(feed: Feed) -> [Pipeline; 3] {
    [
        Pipeline { raster: ladder::GROUND_EFFECT_RASTER, ..plain(Blend::Add, feed) },
        Pipeline { raster: ladder::GROUND_EFFECT_RASTER, ..plain(Blend::Multiply, feed) },
        Pipeline { raster: ladder::SHADOW_RASTER, ..plain(Blend::Multiply, feed) },
    ]
}
