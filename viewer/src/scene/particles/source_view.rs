//! What all of a source's particles share for one camera at one moment.

use emberline_codec::{Launch, Look, Placement, Source};
use emberline_lane::Order;
use emberline_proto::v1::outline::Kind;
use glam::Vec3;

use crate::scene::viewpoint::{Viewpoint, order_of};

/// Thinning starts at this distance, and reaches its least from 1.75 times as far. `docs/protocol.md` gives the rule.
const THINNING_METRES: f32 = 45.72;
/// Thinning keeps at least this fraction of a source's particles.
const KEPT_FRACTION_MIN: f32 = 0.25;

/// The order of a source's particles within its draw. The compute shaders' `ORDER_` constants have the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParticleOrder {
    /// From far to near.
    Depth = 0,
    OldestFirst = 1,
    NewestFirst = 2,
    /// Strip by strip, and oldest first within each.
    Strips = 3,
}

impl ParticleOrder {
    fn of(source: &Source) -> Self {
        if has_strips(source.look()) {
            return Self::Strips;
        }
        match order_of(source) {
            Order::Depth => Self::Depth,
            Order::Birth => Self::OldestFirst,
            Order::ReverseBirth => Self::NewestFirst,
        }
    }
}

/// Whether a look joins its particles into ribbons or tracks.
pub(crate) fn has_strips(look: &Look) -> bool {
    let is_strip = look.outline.as_ref().is_some_and(|outline| matches!(outline.kind(), Kind::Ribbon | Kind::Track));
    is_strip && !look.has_model()
}

/// One source as one camera sees it at one moment. Both paths start from this.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceView {
    pub(crate) placement: Placement,
    /// The placement's base with the camera's position subtracted in `f64`, so that it is steady however far out both are.
    pub(crate) base_from_eye: Vec3,
    /// The fraction of its particles that thinning keeps.
    pub(crate) kept_fraction: f32,
    pub(crate) order: ParticleOrder,
}

impl SourceView {
    pub(crate) fn new(source: &Source, view: &Viewpoint) -> Self {
        let placement = view.placement(source);
        let eye = view.camera.position;
        let kept_fraction = if source.look().thin {
            let distance = placement.anchor.distance(eye) as f32;
            (2.0 - distance / THINNING_METRES).clamp(KEPT_FRACTION_MIN, 1.0)
        } else {
            1.0
        };
        let base_from_eye = (placement.base - eye).as_vec3();
        Self { placement, base_from_eye, kept_fraction, order: ParticleOrder::of(source) }
    }

    /// The same for a particle that a moving play has left behind.
    pub(super) fn launched(&self, launch: &Launch) -> Self {
        Self { placement: self.placement.launched(launch), base_from_eye: self.base_from_eye + launch.offset, ..*self }
    }
}
