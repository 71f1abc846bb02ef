//! The particle family in the viewer: one draw for each source, by either path.

#[cfg(feature = "gpu")]
mod arena;
#[cfg(feature = "gpu")]
mod compute;
mod expand;
mod outlines;
#[cfg(feature = "gpu")]
mod words;

use emberline_codec::{Placement, Source};
use emberline_lane::{Lane, Order};
use glam::Vec3;

#[cfg(feature = "gpu")]
pub(crate) use self::compute::{Compute, QUAD_BYTES};
pub(crate) use self::expand::{Expander, MeshParticle};
use crate::viewpoint::{Axes, Viewpoint, order_of};

/// Thinning starts at this distance, and leaves a quarter from 1.75 times as far.
const THIN_METRES: f32 = 45.72;

/// One source as one camera sees it at one moment: what both paths start from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    placement: Placement,
    /// The placement's base with the camera's position subtracted in `f64`, so that it is steady however far out both are.
    base: Vec3,
    /// The fraction of its particles that thinning keeps.
    kept: f32,
    order: Order,
}

impl Seen {
    pub(crate) fn new(source: &Source, view: &Viewpoint) -> Self {
        let (placement, camera) = (view.placement(source), &view.camera);
        let distance = placement.anchor.distance(camera.position) as f32;
        Self {
            placement,
            base: (placement.base - camera.position).as_vec3(),
            kept: if source.look().thin { (2.0 - distance / THIN_METRES).clamp(0.25, 1.0) } else { 1.0 },
            order: order_of(source),
        }
    }
}

/// Commits a source's quads: those that the GPU knows by `handle`, or else the ones that `expander` makes.
pub(crate) fn commit(
    lane: &mut Lane,
    source: &Source,
    seen: &Seen,
    handle: Option<u32>,
    expander: &mut Expander,
    view: &Viewpoint,
) {
    // Both paths order the particles themselves, since heads must precede tails.
    let mut draw = view.begin_draw(lane, source, source.look().texture(), seen.placement.anchor);
    match handle {
        Some(handle) => draw.expanded(handle, (source.live() * source.look().quads_per_particle()) as u32),
        None => {
            expander.expand(source, seen, view.moment, &view.axes, &mut draw);
            draw.quads();
        }
    }
}
