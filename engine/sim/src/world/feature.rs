//! The things that a game can put in the world.

use std::sync::Arc;

use emberline_codec::Bounds;

use super::collider::Collider;
use super::solid::Solid;
use super::terrain::Terrain;
use super::water::Water;

/// Something that a game has put in the world. It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) enum Feature {
    Terrain(Arc<Terrain>),
    Water(Arc<Water>),
    Collider(Collider),
    Solid(Solid),
    /// A box that weather does not fall into.
    Interior(Bounds),
}

impl Feature {
    /// Returns the box about the feature; `None` for a plane, which is endless.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Terrain(terrain) => Some(terrain.bounds),
            Self::Water(water) => Some(water.bounds),
            Self::Collider(collider) => collider.bounds(),
            Self::Solid(solid) => Some(solid.bounds()),
            Self::Interior(bounds) => Some(*bounds),
        }
    }

    /// Returns the box about the feature, if weather may land on it.
    pub(crate) fn bounds_for_weather(&self) -> Option<Bounds> {
        self.bounds().filter(|_| !matches!(self, Self::Solid(_)))
    }

    /// Returns how many triangles the feature counts against a stage's limit.
    pub(crate) fn triangle_count(&self) -> usize {
        self.as_terrain().map_or(0, |terrain| terrain.triangles.len())
    }

    pub(super) fn as_terrain(&self) -> Option<&Terrain> {
        match self {
            Self::Terrain(terrain) => Some(terrain),
            _ => None,
        }
    }

    pub(super) fn as_solid(&self) -> Option<&Solid> {
        match self {
            Self::Solid(solid) => Some(solid),
            _ => None,
        }
    }

    /// Whether both are the very same terrain or water, so that no event has replaced one with the other.
    pub(crate) fn is_same_surface(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Terrain(terrain), Self::Terrain(other)) => Arc::ptr_eq(terrain, other),
            (Self::Water(water), Self::Water(other)) => Arc::ptr_eq(water, other),
            _ => false,
        }
    }

    /// Whether particles can hit the feature.
    pub(super) fn is_solid(&self) -> bool {
        matches!(self, Self::Terrain(_) | Self::Collider(_) | Self::Solid(_))
    }

    /// Returns the height of the feature's highest surface over or under a point.
    pub(super) fn top(&self, x: f64, z: f64) -> Option<f64> {
        match self {
            Self::Terrain(terrain) => terrain.heights(x, z).reduce(f64::max),
            Self::Collider(collider) => collider.top(x, z),
            // A model may move in every tick, and finding where weather lands is too slow to follow it.
            Self::Solid(_) => None,
            Self::Water(water) => Some(water.surface()),
            Self::Interior(bounds) => Some(bounds.high().y),
        }
    }
}
