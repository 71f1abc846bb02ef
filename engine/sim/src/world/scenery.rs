//! The world's features at one tick, indexed by place.
//!
//! A scenery never changes, so a particle buffer can keep the one that its segments were traced in. The R-tree gives
//! its leaves in no useful order, so each query either sorts them or breaks ties by their index.

use std::sync::Arc;

use emberline_codec::{Bounds, Opening, Openings};
use glam::{DVec3, UVec2, Vec3Swizzles};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::contact::Contact;
use super::feature::Feature;
use super::level_ground::LevelGround;
use super::solid::Solid;
use super::terrain::Terrain;
use super::water::Water;
use crate::input::SenderKey;

/// A step meets only the solids within this of its start, and a longer one is taken in parts. So what a particle does
/// depends only on what is near to its path, and a change further off cannot alter it.
const NEAR_METRES: f64 = 2.0;

/// The most parts that a step is taken in, which is enough for 7,680 m/s at 60 ticks a second.
const STEP_PARTS_MAX: f64 = 64.0;
/// The depth of water that has no ground under it, and the most that is told apart.
const DEPTH_METRES_MAX: f64 = 16.0;

/// The box about a feature, with the feature's index.
type Leaf = GeomWithData<Rectangle<[f64; 3]>, usize>;

/// The features and the level ground as they are at one tick.
#[derive(Debug, Default)]
pub(crate) struct Scenery {
    /// How many sceneries the stage had before this one.
    version: u64,
    pub(crate) level_ground: Option<LevelGround>,
    /// The level ground of the version before.
    previous_level_ground: Option<LevelGround>,
    /// Each feature that differs from the version before, as it was and as it is.
    pub(crate) changes: Vec<Feature>,
    /// The features in order of key, which breaks ties whatever else the tree holds.
    features: Vec<Feature>,
    /// The sender and the id of each feature.
    keys: Vec<SenderKey>,
    /// The features that have bounds.
    tree: RTree<Leaf>,
    /// The indices of the planes, which have no bounds.
    planes: Vec<usize>,
    pub(crate) interiors: Vec<Bounds>,
    has_solids: bool,
    /// Whether the level ground gives way anywhere.
    is_level_ground_broken: bool,
    /// Where viewers are told to see through the level ground.
    pub(crate) openings: Openings,
}

impl Scenery {
    /// Makes a stage's first scenery.
    pub(super) fn without_features(level_ground: Option<LevelGround>) -> Self {
        Self { level_ground, previous_level_ground: level_ground, ..Self::default() }
    }

    /// Makes the version after this one. The features must be in order of key.
    pub(super) fn successor(
        &self,
        level_ground: Option<LevelGround>,
        keyed_features: Vec<(SenderKey, Feature)>,
        changes: Vec<Feature>,
    ) -> Self {
        let (keys, features): (Vec<_>, Vec<_>) = keyed_features.into_iter().unzip();
        let mut leaves = Vec::new();
        let mut planes = Vec::new();
        let mut interiors = Vec::new();
        for (index, feature) in features.iter().enumerate() {
            match feature.bounds() {
                Some(bounds) => leaves.push(Leaf::new(bounds.envelope().into(), index)),
                None => planes.push(index),
            }
            if let Feature::Interior(bounds) = feature {
                interiors.push(*bounds);
            }
        }
        let is_broken = |ground: LevelGround| features.iter().any(|feature| ground.opening_for(feature).is_some());
        let is_level_ground_broken = level_ground.is_some_and(is_broken);
        Self {
            version: self.version + 1,
            level_ground,
            previous_level_ground: self.level_ground,
            changes,
            tree: RTree::bulk_load(leaves),
            planes,
            interiors,
            has_solids: is_level_ground_broken || features.iter().any(Feature::is_solid),
            is_level_ground_broken,
            openings: level_ground.map(|ground| visible_openings(ground, &features)).unwrap_or_default(),
            features,
            keys,
        }
    }

    /// Returns the feature that a contact names, with its key.
    pub(crate) fn feature(&self, index: usize) -> (&SenderKey, &Feature) {
        (&self.keys[index], &self.features[index])
    }

    /// Returns the bounds of each feature that weather may land on.
    pub(crate) fn all_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.features.iter().filter_map(Feature::bounds_for_weather)
    }

    /// Returns the indices of the features whose bounds touch a box, in no order.
    fn indices_within(&self, bounds: &Bounds) -> impl Iterator<Item = usize> + use<'_> {
        self.tree.locate_in_envelope_intersecting(bounds.envelope()).map(|leaf| leaf.data)
    }

    /// Returns the indices of the features whose bounds are over or under a point, in no order.
    fn indices_over(&self, x: f64, z: f64) -> impl Iterator<Item = usize> {
        self.indices_within(&at_any_height(Bounds::point(DVec3::new(x, 0.0, z))))
    }

    fn features_over(&self, x: f64, z: f64) -> impl Iterator<Item = &Feature> {
        self.indices_over(x, z).map(|index| &self.features[index])
    }

    /// Returns the features whose bounds touch a box, in order of key.
    fn sorted_features_within(&self, bounds: &Bounds) -> impl Iterator<Item = &Feature> + use<'_> {
        let mut indices: Vec<_> = self.indices_within(bounds).collect();
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.features[index])
    }
}

/// Queries about the ground.
impl Scenery {
    /// Returns the level ground, if it is there at every place. The vector kernel collides with that by itself.
    #[inline(always)]
    pub(crate) fn unbroken_level_ground(&self) -> Option<LevelGround> {
        self.level_ground.filter(|_| !self.is_level_ground_broken)
    }

    /// Returns the level ground, if it has an opening somewhere.
    fn broken_level_ground(&self) -> Option<LevelGround> {
        self.level_ground.filter(|_| self.is_level_ground_broken)
    }

    /// Returns the height of the level ground, if it is there over or under a point.
    fn level_ground_height(&self, x: f64, z: f64) -> Option<f64> {
        let ground = self.level_ground?;
        let is_open =
            self.is_level_ground_broken && self.features_over(x, z).any(|feature| ground.gives_way_to(feature, x, z));
        (!is_open).then_some(ground.height)
    }

    /// Returns the terrains that a box touches, in order of key.
    pub(crate) fn terrains(&self, bounds: &Bounds) -> Vec<&Terrain> {
        self.sorted_features_within(bounds).filter_map(Feature::as_terrain).collect()
    }

    /// Returns the height of each terrain's surfaces over or under a point, in no order.
    fn terrain_heights(&self, x: f64, z: f64) -> impl Iterator<Item = f64> {
        let terrains = self.features_over(x, z).filter_map(Feature::as_terrain);
        terrains.flat_map(move |terrain| terrain.heights(x, z))
    }

    /// Returns the height of the highest ground at or under a point.
    pub(crate) fn ground_under(&self, point: DVec3) -> Option<f64> {
        let heights = self.terrain_heights(point.x, point.z).chain(self.level_ground_height(point.x, point.z));
        // A point that a game has put on the ground may be under it by the ground's rounding.
        let highest_allowed = point.y + 1.0 / Terrain::STEPS_PER_METRE;
        heights.filter(|&height| height <= highest_allowed).reduce(f64::max)
    }

    /// Returns the height of the highest surface of any feature over or under a point.
    pub(crate) fn top(&self, x: f64, z: f64) -> Option<f64> {
        self.features_over(x, z).filter_map(|feature| feature.top(x, z)).reduce(f64::max)
    }
}

/// Queries about water.
impl Scenery {
    /// Returns the water whose surface is nearest above a point.
    pub(crate) fn water_over(&self, point: DVec3) -> Option<&Arc<Water>> {
        let covering = self.indices_over(point.x, point.z).filter_map(|index| {
            let Feature::Water(water) = &self.features[index] else { return None };
            let covers = water.surface() > point.y && self.water_depth(water, point) > 0.0;
            covers.then_some((index, water))
        });
        let (_, lowest) = covering.min_by(|(index, water), (other_index, other)| {
            water.surface().total_cmp(&other.surface()).then(index.cmp(other_index))
        })?;
        Some(lowest)
    }

    /// Returns the depth of a water at a point, which is negative on a bank.
    pub(crate) fn water_depth(&self, water: &Water, point: DVec3) -> f64 {
        let terrain_depths = || self.terrain_heights(point.x, point.z).map(|height| water.surface() - height);
        // Terrain under the surface wins over terrain above it, which may be a bridge. Either wins over the level
        // ground.
        let bed_depth = terrain_depths().filter(|&depth| depth > 0.0).reduce(f64::min);
        let terrain_depth = bed_depth.or_else(|| terrain_depths().reduce(f64::max));
        let level_depth = self.level_ground_height(point.x, point.z).map(|height| water.surface() - height);
        match terrain_depth.or(level_depth) {
            Some(depth) => depth.clamp(-DEPTH_METRES_MAX, DEPTH_METRES_MAX),
            None => DEPTH_METRES_MAX,
        }
    }

    /// Whether any corner of one of a water's cells is under its surface.
    pub(crate) fn is_wet(&self, water: &Water, cell: UVec2) -> bool {
        let corners = [UVec2::ZERO, UVec2::X, UVec2::ONE, UVec2::Y];
        corners.iter().any(|&corner| self.water_depth(water, water.corner(cell + corner)) > 0.0)
    }
}

/// Queries about collisions.
impl Scenery {
    /// Whether there is more than an unbroken level ground to collide with.
    #[inline(always)]
    pub(crate) fn has_solids(&self) -> bool {
        self.has_solids
    }

    /// Returns what a step from `from` to `to` meets first, and the index of that feature, unless it is the level ground.
    pub(crate) fn contact(&self, from: DVec3, to: DVec3) -> Option<(Contact, Option<usize>)> {
        if !(from + to).is_finite() {
            return None;
        }
        let part_count = (from.distance(to) / NEAR_METRES).ceil().min(STEP_PARTS_MAX);
        let mut start = from;
        for part in 1..part_count as u32 {
            let end = from + (to - from) * (f64::from(part) / part_count);
            if let Some(contact) = self.deepest_contact(start, end) {
                return Some(contact);
            }
            start = end;
        }
        self.deepest_contact(start, to)
    }

    /// Returns the solid models whose bounds touch a box, in the order in which their instances were made.
    pub(crate) fn solids(&self, bounds: &Bounds) -> impl Iterator<Item = &Solid> + use<'_> {
        self.sorted_features_within(bounds).filter_map(Feature::as_solid)
    }

    /// Returns the contact with the solid that a short step ends deepest in.
    fn deepest_contact(&self, from: DVec3, to: DVec3) -> Option<(Contact, Option<usize>)> {
        let near = Bounds::point(from).grown(NEAR_METRES);
        let candidates = self.indices_within(&near).chain(self.planes.iter().copied());
        let with_features = candidates.filter_map(|index| match &self.features[index] {
            Feature::Terrain(terrain) => Some((index, terrain.contact(from, to)?)),
            Feature::Solid(solid) => Some((index, solid.contact(from, to)?)),
            Feature::Collider(collider) if collider.touches(&near) => Some((index, collider.contact(from, to)?)),
            _ => None,
        });
        // The level ground counts as the last feature, so it wins a tie.
        let with_ground = self.broken_level_ground_contact(from, to).map(|contact| (self.features.len(), contact));
        let (index, deepest) = with_features.chain(with_ground).max_by(|(index, contact), (other_index, other)| {
            contact.depth_of(to).total_cmp(&other.depth_of(to)).then(index.cmp(other_index))
        })?;
        Some((deepest, (index < self.features.len()).then_some(index)))
    }

    /// Whether a wall of terrain, or any face of a solid model, lies between two points.
    pub(crate) fn has_wall_between(&self, from: DVec3, to: DVec3) -> bool {
        self.indices_within(&Bounds::between(from.min(to), from.max(to))).any(|index| match &self.features[index] {
            Feature::Terrain(terrain) => terrain.has_wall_between(from, to),
            Feature::Solid(solid) => solid.has_face_between(from, to),
            _ => false,
        })
    }

    fn broken_level_ground_contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        let contact = self.broken_level_ground()?.contact(from, to)?;
        let is_ground_there = self.level_ground_height(to.x, to.z).is_some();
        is_ground_there.then_some(contact)
    }
}

/// Queries about what has changed.
impl Scenery {
    /// Whether particles whose paths stay within a box may move otherwise here than in an `earlier` scenery.
    pub(crate) fn disturbs(&self, earlier: &Self, paths: Bounds) -> bool {
        // The changes are known only since the version just before.
        if earlier.version + 1 != self.version {
            return true;
        }
        // A part of a step starts near to where the particle ends it, and meets what is near to that start.
        let near = paths.grown(2.0 * NEAR_METRES);
        let is_near = |change: &Feature| match change {
            Feature::Terrain(terrain) => terrain.bounds.touches(&near),
            Feature::Collider(collider) => collider.touches(&near),
            Feature::Solid(solid) => solid.bounds().touches(&near),
            Feature::Water(_) | Feature::Interior(_) => false,
        };
        self.changes.iter().any(is_near) || self.changes_openings_in(&near)
    }

    /// Whether the ground within a box differs from the version before.
    fn reshapes(&self, bounds: &Bounds) -> bool {
        let crosses_box = |ground: &LevelGround| (ground.height - bounds.centre.y).abs() <= bounds.half_size.y;
        let changes_level_ground = self.level_ground != self.previous_level_ground
            && self.level_ground.iter().chain(&self.previous_level_ground).any(crosses_box);
        let mut changed_terrains = self.changes.iter().filter_map(Feature::as_terrain);
        changes_level_ground
            || self.changes_openings_in(bounds)
            || changed_terrains.any(|terrain| terrain.bounds.touches(bounds))
    }

    /// Whether the ground at any height over or under a box differs from the version before.
    pub(crate) fn reshapes_under(&self, bounds: Bounds) -> bool {
        self.reshapes(&at_any_height(bounds))
    }

    /// Whether a solid model has come into a box, left it or moved in it since the version before.
    pub(crate) fn changes_solids_in(&self, bounds: &Bounds) -> bool {
        self.changes.iter().filter_map(Feature::as_solid).any(|solid| solid.bounds().touches(bounds))
    }

    /// Whether the latest changes open or close the level ground within a box.
    fn changes_openings_in(&self, bounds: &Bounds) -> bool {
        let Some(ground) = self.level_ground else { return false };
        let mut openings = self.changes.iter().filter_map(|change| ground.opening_for(change));
        openings.any(|opening| opening.touches(bounds))
    }
}

/// Stretches a box up and down without end.
fn at_any_height(bounds: Bounds) -> Bounds {
    Bounds { half_size: bounds.half_size.with_y(f64::from(f32::MAX)), ..bounds }
}

/// Returns where a viewer must see through the level ground.
fn visible_openings(ground: LevelGround, features: &[Feature]) -> Openings {
    let mut openings = Openings::default();
    for feature in features {
        // What lies exactly at the ground's height shows without an opening.
        let is_below = feature.bounds().is_some_and(|bounds| bounds.low().y < ground.height);
        if is_below && let Some(opening) = ground.opening_for(feature) {
            openings.add(Opening { low: opening.low().xz(), high: opening.high().xz() });
        }
    }
    openings
}
