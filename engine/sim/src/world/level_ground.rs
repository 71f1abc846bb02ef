//! The endless level ground, and where it gives way.
//!
//! A stage starts with level ground at height 0, so that effects have something to land on before the game has
//! described its world. That ground is only a guess: it gives way wherever the game puts terrain or water as low.
//! Ground that the game has set itself stays everywhere.

use emberline_codec::Bounds;
use glam::DVec3;

use super::contact::{Contact, SUNK_METRES_MAX};
use super::feature::Feature;

/// An endless, level plane of ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LevelGround {
    pub(crate) height: f64,
    /// Whether the ground takes footprints.
    pub(crate) is_soft: bool,
    /// Whether the ground is absent over terrain and water that lie at or below it.
    pub(crate) gives_way: bool,
}

impl LevelGround {
    /// The ground that a stage has until its game sets one.
    pub(super) const INITIAL: Self = Self { height: 0.0, is_soft: false, gives_way: true };

    /// Returns a flat box about all of this ground that gives way to a feature; `None` if none does.
    pub(super) fn opening_for(&self, feature: &Feature) -> Option<Bounds> {
        let bounds = match feature {
            Feature::Terrain(terrain) => terrain.bounds,
            Feature::Water(water) => water.bounds,
            Feature::Collider(_) | Feature::Solid(_) | Feature::Interior(_) => return None,
        };
        let opening = Bounds { centre: bounds.centre.with_y(self.height), half_size: bounds.half_size.with_y(0.0) };
        (self.gives_way && bounds.low().y <= self.height).then_some(opening)
    }

    /// Whether this ground gives way to a feature that is over or under a point.
    pub(super) fn gives_way_to(&self, feature: &Feature, x: f64, z: f64) -> bool {
        if !self.gives_way {
            return false;
        }
        match feature {
            Feature::Terrain(terrain) => terrain.heights(x, z).any(|height| height <= self.height),
            Feature::Water(water) => water.surface() <= self.height,
            Feature::Collider(_) | Feature::Solid(_) | Feature::Interior(_) => false,
        }
    }

    /// Returns where a step ends on this ground.
    pub(super) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        // A step that starts well below it has come in from an opening, and stays below.
        let lands = to.y < self.height && from.y >= self.height - SUNK_METRES_MAX;
        lands.then(|| Contact { point: to.with_y(self.height), normal: DVec3::Y })
    }
}
