//! What is around the effects: wind, ground, water, colliders, the sky and the weather.
//!
//! Events edit the world's features. At the start of a tick, [`World::settle`] makes a new [`Scenery`] of them if any
//! changed. It lists what changed, so that only what is near has to act on it.

mod collider;
mod level;
mod scenery;
mod sky;
mod terrain;
mod water;

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::Bounds;
use glam::{DVec3, Vec3};

pub(crate) use self::collider::{Collider, Contact, Shape};
pub(crate) use self::level::Level;
pub(crate) use self::scenery::Scenery;
pub(crate) use self::sky::{Sky, heaviness};
pub(crate) use self::terrain::{Terrain, upward};
pub(crate) use self::water::Water;
use crate::Sender;

/// A step that starts further than this under a surface is under a roof, and not sunk into the ground.
const SUNK_METRES_MAX: f64 = 0.25;

/// A feature's sender and id.
pub(crate) type FeatureKey = (Sender, u64);

/// Something that a game has put in the world.
#[derive(Clone, Debug)]
pub(crate) enum Feature {
    Terrain(Arc<Terrain>),
    Water(Arc<Water>),
    Collider(Collider),
    Interior(Bounds),
}

impl Feature {
    /// `None` for a plane, which is endless.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Terrain(terrain) => Some(terrain.bounds),
            Self::Water(water) => Some(water.bounds),
            Self::Collider(collider) => collider.bounds(),
            Self::Interior(bounds) => Some(*bounds),
        }
    }

    pub(crate) fn triangles(&self) -> usize {
        if let Self::Terrain(terrain) = self { terrain.triangles.len() } else { 0 }
    }
}

/// What acts on every instance.
#[derive(Debug)]
pub(crate) struct World {
    pub(crate) wind: Vec3,
    pub(crate) level: Option<Level>,
    pub(crate) sky: Sky,
    /// As of the latest tick.
    pub(crate) scenery: Arc<Scenery>,
    /// Whether `scenery` is new in this tick.
    pub(crate) changed: bool,
    features: BTreeMap<FeatureKey, Feature>,
    /// Each feature that events have touched since the latest tick, as it was then.
    edited: BTreeMap<FeatureKey, Option<Feature>>,
    triangles: usize,
}

impl Default for World {
    fn default() -> Self {
        let level = Some(Level::INITIAL);
        let (sky, features, edited) = Default::default();
        let scenery = Arc::new(Scenery::bare(level));
        Self { wind: Vec3::ZERO, level, sky, scenery, changed: false, features, edited, triangles: 0 }
    }
}

impl World {
    /// The level ground's height in a pool's units, for the vector kernel; with no unbroken one, lower than anything.
    #[inline(always)]
    pub(crate) fn ground_above(&self, origin: DVec3, scale: f32) -> f32 {
        self.scenery.unbroken_level().map_or(f32::MIN, |level| (level.height - origin.y) as f32 / scale)
    }

    pub(crate) fn features(&self) -> &BTreeMap<FeatureKey, Feature> {
        &self.features
    }

    /// In all terrains.
    pub(crate) fn triangles(&self) -> usize {
        self.triangles
    }

    /// Adds, replaces or removes a feature.
    pub(crate) fn edit(&mut self, key: FeatureKey, feature: Option<Feature>) {
        self.triangles += feature.as_ref().map_or(0, Feature::triangles);
        let old = match feature {
            Some(feature) => self.features.insert(key.clone(), feature),
            None => self.features.remove(&key),
        };
        self.triangles -= old.as_ref().map_or(0, Feature::triangles);
        self.edited.entry(key).or_insert(old);
    }

    /// Starts a tick.
    pub(crate) fn settle(&mut self) {
        self.changed = !self.edited.is_empty() || self.level != self.scenery.level;
        if self.changed {
            let edited = std::mem::take(&mut self.edited);
            let changes = edited.into_iter().flat_map(|(key, old)| [old, self.features.get(&key).cloned()]);
            self.scenery = Arc::new(self.scenery.next(self.level, &self.features, changes.flatten().collect()));
        }
    }
}
