//! The particle family in the viewer: one draw for each source, by either path.
//!
//! The lane path is [`Expander`] and the files beside it, and is the reference. The shader in `gpu/` follows them, and
//! the codec's `Source::outlined_sample`, function for function.

mod axes;
mod expand;
#[cfg(feature = "gpu")]
mod gpu;
mod outlines;
mod quads;
mod shown;

use emberline_codec::{Look, Placement, Source};
use emberline_lane::{Lane, Order};
use emberline_proto::v1::outline::Kind;
use glam::Vec3;

pub(crate) use self::expand::{Expander, MeshParticle};
#[cfg(feature = "gpu")]
pub(crate) use self::gpu::{Compute, Expansions, QUAD_BYTES, STORAGE_BUFFERS};
use crate::viewpoint::{Viewpoint, order_of};

/// Thinning starts at this distance, and leaves a quarter from 1.75 times as far.
const THIN_METRES: f32 = 45.72;

/// The order of a source's particles within its draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sorting {
    /// Far to near.
    Depth,
    OldestFirst,
    NewestFirst,
    /// Strip by strip, and oldest first within each.
    Strips,
}

fn has_strips(look: &Look) -> bool {
    let is_strip = look.outline.as_ref().is_some_and(|outline| matches!(outline.kind(), Kind::Ribbon | Kind::Track));
    is_strip && !look.has_model()
}

/// One source as one camera sees it at one moment: what both paths start from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seen {
    placement: Placement,
    /// The placement's base with the camera's position subtracted in `f64`, so that it is steady however far out both are.
    base: Vec3,
    /// The fraction of its particles that thinning keeps.
    kept: f32,
    sorting: Sorting,
}

impl Seen {
    pub(crate) fn new(source: &Source, view: &Viewpoint) -> Self {
        let placement = view.placement(source);
        let eye = view.camera.position;
        let distance = placement.anchor.distance(eye) as f32;
        Self {
            placement,
            base: (placement.base - eye).as_vec3(),
            kept: if source.look().thin { (2.0 - distance / THIN_METRES).clamp(0.25, 1.0) } else { 1.0 },
            sorting: match order_of(source) {
                _ if has_strips(source.look()) => Sorting::Strips,
                Order::Depth => Sorting::Depth,
                Order::Birth => Sorting::OldestFirst,
                Order::ReverseBirth => Sorting::NewestFirst,
            },
        }
    }

    /// The point that its draws sort by.
    pub(crate) fn anchor(&self) -> glam::DVec3 {
        self.placement.anchor
    }
}

/// A source's quads that the GPU will make.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeptQuads {
    handle: u32,
    quads: u32,
}

/// Commits a source's quads: those that the GPU has `kept`, or else the ones that `expander` makes.
pub(crate) fn commit(
    lane: &mut Lane,
    source: &Source,
    seen: &Seen,
    kept: Option<KeptQuads>,
    expander: &mut Expander,
    view: &Viewpoint,
) {
    // Both paths order the particles themselves, since heads must precede tails.
    let mut draw = view.begin_draw(lane, source, source.look().texture(), seen.anchor());
    match kept {
        Some(KeptQuads { handle, quads }) => draw.expanded(handle, quads),
        None => {
            expander.expand(source, seen, view, &mut draw);
            draw.quads();
        }
    }
}
