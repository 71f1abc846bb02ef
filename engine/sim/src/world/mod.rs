//! What is around the effects: the time, wind, ground, water, colliders, the sky and the weather.
//!
//! # How it works
//! Events edit the world's features, and nothing sees the edits until the next tick begins. [`World::begin_tick`] then
//! builds a new, immutable [`Scenery`], which lists what changed, so that only what is near has to act on it:
//!
//! ```text
//! between ticks 7 and 8   collider 3 is moved twice   edited = {3: as it was at tick 7}
//! tick 8                  a new scenery               changes = [3 as it was, 3 as it is]
//! tick 9                  the same scenery            has_changed = false
//! ```

mod clock;
mod collider;
mod contact;
mod feature;
mod level_ground;
mod scenery;
mod sky;
mod solid;
mod terrain;
mod triangle_mesh;
mod water;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};

pub(crate) use self::clock::Clock;
pub(crate) use self::collider::{Collider, Shape};
pub(crate) use self::feature::Feature;
pub(crate) use self::level_ground::LevelGround;
pub(crate) use self::scenery::Scenery;
pub(crate) use self::sky::{Sky, heaviness};
pub(crate) use self::solid::{Placement, Solid};
pub(crate) use self::terrain::Terrain;
pub(crate) use self::triangle_mesh::TriangleMesh;
pub(crate) use self::water::Water;
use crate::input::SenderKey;

/// Everything that acts on every instance of a stage.
#[derive(Debug)]
pub(crate) struct World {
    /// The wind's velocity, in metres a second.
    pub(crate) wind: Vec3,
    /// The level ground as events have left it; `None` if the game has removed it.
    pub(crate) level_ground: Option<LevelGround>,
    pub(crate) sky: Sky,
    /// The features and the level ground as of the latest tick.
    pub(crate) scenery: Arc<Scenery>,
    /// Whether `scenery` is new in this tick.
    pub(crate) has_changed: bool,
    features: BTreeMap<SenderKey, Feature>,
    /// Each feature that events have touched since the latest tick, as it was then.
    edited: BTreeMap<SenderKey, Option<Feature>>,
    triangle_count: usize,
    /// The solid models, by their instances' serials.
    solids: BTreeMap<u64, Solid>,
    /// Each of those that has changed since the latest tick, as it was and as it is.
    changed_solids: Vec<Solid>,
}

impl Default for World {
    fn default() -> Self {
        let level_ground = Some(LevelGround::INITIAL);
        Self {
            wind: Vec3::ZERO,
            level_ground,
            sky: Sky::default(),
            scenery: Arc::new(Scenery::without_features(level_ground)),
            has_changed: false,
            features: BTreeMap::new(),
            edited: BTreeMap::new(),
            triangle_count: 0,
            solids: BTreeMap::new(),
            changed_solids: Vec::new(),
        }
    }
}

impl World {
    /// Returns the level ground's height above `origin`, in units of `scale` metres, for the vector kernel.
    ///
    /// If that ground is absent or has openings, the height is lower than anything, so that nothing lands on it.
    #[inline(always)]
    pub(crate) fn ground_above(&self, origin: DVec3, scale: f32) -> f32 {
        match self.scenery.unbroken_level_ground() {
            Some(ground) => (ground.height - origin.y) as f32 / scale,
            None => f32::MIN,
        }
    }

    /// Returns the features as events have left them.
    pub(crate) fn features(&self) -> &BTreeMap<SenderKey, Feature> {
        &self.features
    }

    /// Returns the solid model of the instance with a serial, if it has one.
    pub(crate) fn solid(&self, serial: u64) -> Option<&Solid> {
        self.solids.get(&serial)
    }

    /// Returns the number of triangles in all terrains.
    pub(crate) fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// Adds or replaces a feature, or with `None` removes it.
    pub(crate) fn set_feature(&mut self, key: SenderKey, feature: Option<Feature>) {
        self.triangle_count += feature.as_ref().map_or(0, Feature::triangle_count);
        let replaced = match feature {
            Some(feature) => self.features.insert(key.clone(), feature),
            None => self.features.remove(&key),
        };
        self.triangle_count -= replaced.as_ref().map_or(0, Feature::triangle_count);
        // Only the first edit since a tick replaces something that a tick has seen.
        self.edited.entry(key).or_insert(replaced);
    }

    /// Adds or moves an instance's solid model, or with `None` removes it.
    pub(crate) fn set_solid(&mut self, serial: u64, solid: Option<Solid>) {
        self.changed_solids.extend(self.solids.remove(&serial).into_iter().chain(solid.clone()));
        self.solids.extend(solid.map(|solid| (serial, solid)));
    }

    /// Makes a new scenery, if events have changed anything since the latest tick.
    pub(crate) fn begin_tick(&mut self) {
        let is_edited = !self.edited.is_empty() || !self.changed_solids.is_empty();
        self.has_changed = is_edited || self.level_ground != self.scenery.level_ground;
        if !self.has_changed {
            return;
        }
        let mut changes = Vec::new();
        for (key, before) in std::mem::take(&mut self.edited) {
            if let Some(before) = before {
                changes.push(before);
            }
            if let Some(after) = self.features.get(&key) {
                changes.push(after.clone());
            }
        }
        changes.extend(self.changed_solids.drain(..).map(Feature::Solid));
        let solids = self.solids.values().map(|solid| (solid.key.clone(), Feature::Solid(solid.clone())));
        let features = self.features.clone().into_iter().chain(solids).collect();
        self.scenery = Arc::new(self.scenery.successor(self.level_ground, features, changes));
    }
}
