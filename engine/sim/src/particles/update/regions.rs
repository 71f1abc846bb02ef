//! The regions that particles die in, or die outside.

use emberline_effects::format::{Motion, Region};

use crate::math::{Real, V3};

/// Where a node's particles may not be.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeadlyRegions {
    die_inside: Option<Region>,
    die_outside: Option<Region>,
    /// Whether the root emitter moves within the buffer's space, instead of being its origin.
    pub(super) is_in_world: bool,
}

impl DeadlyRegions {
    /// Returns `None` if the particles may be anywhere.
    pub(super) fn new(&Motion { die_inside, die_outside, .. }: &Motion, is_in_world: bool) -> Option<Self> {
        die_inside.or(die_outside).map(|_| Self { die_inside, die_outside, is_in_world })
    }

    /// Whether a particle dies at a position in the buffer's space.
    #[inline(always)]
    pub(super) fn kill<R: Real>(&self, position: V3<R>, emitter: V3<R>) -> R::Mask {
        let offset = if self.is_in_world { position - emitter } else { position };
        let mut dies = offset.x.never();
        if let Some(region) = self.die_inside {
            dies = dies | contains(region, offset);
        }
        if let Some(region) = self.die_outside {
            dies = dies | !contains(region, offset);
        }
        dies
    }
}

#[inline(always)]
fn contains<R: Real>(region: Region, offset: V3<R>) -> R::Mask {
    let any = offset.x;
    match region {
        Region::Box { centre, half_size: [width, height, depth] } => {
            let V3 { x, y, z } = offset - V3::splat(any, centre.into());
            x.magnitude().below(any.constant(width))
                & y.magnitude().below(any.constant(height))
                & z.magnitude().below(any.constant(depth))
        }
        Region::Sphere { centre, radius } => {
            (offset - V3::splat(any, centre.into())).length().below(any.constant(radius))
        }
        Region::Beyond { direction, distance } => {
            let direction = V3::splat(any, direction.into());
            (direction.dot(direction) * distance).below(offset.dot(direction))
        }
    }
}
