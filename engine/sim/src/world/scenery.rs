//! The world's features at one tick, indexed by place. It never changes, so a pool can keep the one that its
//! segments were traced in.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Bounds, Opening, Openings};
use glam::{DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Contact, Feature, FeatureKey, Level, Terrain, Water};

/// A step meets only the solids within this of its start. So what a particle does depends only on what is this near
/// to its path, and a change further off cannot alter it.
const NEAR_METRES: f64 = 2.0;

#[derive(Debug, Default)]
pub(crate) struct Scenery {
    /// Counts them.
    version: u64,
    pub(crate) level: Option<Level>,
    level_before: Option<Level>,
    /// What differs from the version before, as it was and as it is.
    pub(crate) changes: Vec<Feature>,
    /// In order of key, which breaks ties whatever else the tree holds.
    features: Vec<Feature>,
    /// The places in `features` of those that have bounds, and of planes.
    tree: RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>,
    planes: Vec<usize>,
    pub(crate) interiors: Vec<Bounds>,
    has_solids: bool,
    /// The level ground gives way somewhere.
    is_level_broken: bool,
    /// What viewers are told of that.
    pub(crate) openings: Openings,
}

/// The box over and under a point, or another box.
fn column(bounds: Bounds) -> Bounds {
    Bounds { half_size: bounds.half_size.with_y(f64::from(f32::MAX)), ..bounds }
}

/// Where a viewer must see through the level ground. What lies exactly at its height shows without that.
fn visible_openings(level: Level, features: &[Feature]) -> Openings {
    let mut openings = Openings::default();
    for feature in features {
        let is_below = feature.bounds().is_some_and(|bounds| bounds.low().y < level.height);
        if let Some(opening) = level.opening_for(feature).filter(|_| is_below) {
            openings.add(Opening { low: opening.low().xz(), high: opening.high().xz() });
        }
    }
    openings
}

impl Scenery {
    pub(super) fn bare(level: Option<Level>) -> Self {
        Self { level, level_before: level, ..Self::default() }
    }

    pub(super) fn next(
        &self,
        level: Option<Level>,
        features: &BTreeMap<FeatureKey, Feature>,
        changes: Vec<Feature>,
    ) -> Self {
        let features: Vec<_> = features.values().cloned().collect();
        let leaves = features
            .iter()
            .enumerate()
            .filter_map(|(at, f)| Some(GeomWithData::new(f.bounds()?.envelope().into(), at)));
        let interior = |feature: &Feature| if let Feature::Interior(bounds) = feature { Some(*bounds) } else { None };
        let is_level_broken =
            level.is_some_and(|level| features.iter().any(|feature| level.opening_for(feature).is_some()));
        let is_solid = |feature: &Feature| matches!(feature, Feature::Terrain(_) | Feature::Collider(_));
        Self {
            version: self.version + 1,
            level,
            level_before: self.level,
            changes,
            tree: RTree::bulk_load(leaves.collect()),
            planes: (0..features.len()).filter(|&at| features[at].bounds().is_none()).collect(),
            interiors: features.iter().filter_map(interior).collect(),
            has_solids: is_level_broken || features.iter().any(is_solid),
            is_level_broken,
            openings: level.map(|level| visible_openings(level, &features)).unwrap_or_default(),
            features,
        }
    }

    /// The level ground, if it is there at every place. The vector kernel collides with that by itself.
    #[inline(always)]
    pub(crate) fn unbroken_level(&self) -> Option<Level> {
        self.level.filter(|_| !self.is_level_broken)
    }

    /// The level ground, if it is there over or under a point.
    pub(crate) fn level_at(&self, x: f64, z: f64) -> Option<Level> {
        let level = self.level?;
        let is_open = self.is_level_broken && self.over(x, z).any(|(_, feature)| level.gives_way_to(feature, x, z));
        (!is_open).then_some(level)
    }

    /// The features that the level ground may give way to over or under a box, in order of key.
    pub(crate) fn openers(&self, bounds: Bounds) -> Vec<&Feature> {
        let Some(level) = self.level.filter(|_| self.is_level_broken) else { return Vec::new() };
        let mut found: Vec<_> = self.within(column(bounds).envelope()).collect();
        found.sort_unstable_by_key(|(at, _)| *at);
        found.into_iter().map(|(_, feature)| feature).filter(|feature| level.opening_for(feature).is_some()).collect()
    }

    /// Whether the latest changes open or close the level ground within a box.
    fn changes_openings_in(&self, bounds: &Bounds) -> bool {
        let mut openings = self.changes.iter().filter_map(|change| self.level?.opening_for(change));
        openings.any(|opening| opening.touches(bounds))
    }

    /// Whether there is more than an unbroken level ground to collide with.
    #[inline(always)]
    pub(crate) fn has_solids(&self) -> bool {
        self.has_solids
    }

    fn within(&self, envelope: AABB<[f64; 3]>) -> impl Iterator<Item = (usize, &Feature)> {
        self.tree.locate_in_envelope_intersecting(envelope).map(|leaf| (leaf.data, &self.features[leaf.data]))
    }

    fn over(&self, x: f64, z: f64) -> impl Iterator<Item = (usize, &Feature)> {
        self.within(column(Bounds::point(DVec3::new(x, 0.0, z))).envelope())
    }

    /// The solid that a step from `from` to `to` ends deepest in.
    pub(crate) fn contact(&self, from: DVec3, to: DVec3) -> Option<Contact> {
        if !(from + to).is_finite() {
            return None;
        }
        let near = Bounds::point(from).grown(NEAR_METRES);
        let solids = self.within(near.envelope()).chain(self.planes.iter().map(|&at| (at, &self.features[at])));
        let contacts = solids.filter_map(|(at, solid)| match solid {
            Feature::Terrain(terrain) => Some((at, terrain.contact(from, to)?)),
            Feature::Collider(collider) if collider.touches(&near) => Some((at, collider.contact(from, to)?)),
            _ => None,
        });
        let broken_level = self.level.filter(|_| self.is_level_broken);
        let on_level = broken_level.and_then(|level| level.contact(from, to));
        let on_level = on_level.filter(|_| self.level_at(to.x, to.z).is_some());
        let contacts = contacts.chain(on_level.map(|contact| (self.features.len(), contact)));
        let depth = |contact: &Contact| (contact.point - to).dot(contact.normal);
        contacts.max_by(|a, b| depth(&a.1).total_cmp(&depth(&b.1)).then(a.0.cmp(&b.0))).map(|(_, contact)| contact)
    }

    /// Whether particles within a box may move otherwise here than in an `earlier` scenery.
    pub(crate) fn disturbs(&self, earlier: &Self, paths: Bounds) -> bool {
        let near = paths.grown(NEAR_METRES);
        let reaches = |change: &Feature| match change {
            Feature::Terrain(terrain) => terrain.bounds.touches(&near),
            Feature::Collider(collider) => collider.touches(&near),
            Feature::Water(_) | Feature::Interior(_) => false,
        };
        earlier.version + 1 != self.version || self.changes.iter().any(reaches) || self.changes_openings_in(&near)
    }

    /// Whether the ground within a box differs from the version before.
    pub(crate) fn reshapes(&self, bounds: &Bounds) -> bool {
        let crosses = |level: &Level| (level.height - bounds.centre.y).abs() <= bounds.half_size.y;
        let level = self.level != self.level_before && self.level.iter().chain(&self.level_before).any(crosses);
        level
            || self.changes_openings_in(bounds)
            || self
                .changes
                .iter()
                .any(|change| matches!(change, Feature::Terrain(terrain) if terrain.bounds.touches(bounds)))
    }

    /// The same, for the ground at any height over or under it.
    pub(crate) fn reshapes_under(&self, bounds: Bounds) -> bool {
        self.reshapes(&column(bounds))
    }

    /// The terrains that a box touches, in order of key.
    pub(crate) fn terrains(&self, bounds: &Bounds) -> Vec<&Terrain> {
        let mut found: Vec<_> = self.within(bounds.envelope()).collect();
        found.sort_unstable_by_key(|(at, _)| *at);
        found
            .into_iter()
            .filter_map(|(_, feature)| if let Feature::Terrain(terrain) = feature { Some(&**terrain) } else { None })
            .collect()
    }

    /// The height of each terrain's surfaces over or under a point, in no order.
    pub(crate) fn terrain_heights(&self, x: f64, z: f64) -> impl Iterator<Item = f64> {
        let terrains =
            self.over(x, z).filter_map(|(_, f)| if let Feature::Terrain(terrain) = f { Some(terrain) } else { None });
        terrains.flat_map(move |terrain| terrain.surfaces(x, z)).map(|(height, _)| height)
    }

    /// The highest ground at or under a point.
    pub(crate) fn ground_under(&self, point: DVec3) -> Option<f64> {
        let heights =
            self.terrain_heights(point.x, point.z).chain(self.level_at(point.x, point.z).map(|level| level.height));
        // A point that a game has put on the ground may be under it by the ground's rounding.
        heights.filter(|&height| height <= point.y + 1.0 / Terrain::STEPS_PER_METRE).reduce(f64::max)
    }

    /// The highest surface of any feature over or under a point.
    pub(crate) fn top(&self, x: f64, z: f64) -> Option<f64> {
        let tops = self.over(x, z).filter_map(|(_, feature)| match feature {
            Feature::Terrain(terrain) => terrain.surfaces(x, z).map(|(height, _)| height).reduce(f64::max),
            Feature::Collider(collider) => collider.top(x, z),
            Feature::Water(water) => Some(water.surface()),
            Feature::Interior(bounds) => Some(bounds.high().y),
        });
        tops.reduce(f64::max)
    }

    /// The water whose surface is nearest above a point.
    pub(crate) fn water_over(&self, point: DVec3) -> Option<&Arc<Water>> {
        let waters = self
            .over(point.x, point.z)
            .filter_map(|(at, f)| if let Feature::Water(water) = f { Some((at, water)) } else { None });
        let over = waters.filter(|(_, water)| water.surface() > point.y && water.depth(self, point) > 0.0);
        over.min_by(|a, b| a.1.surface().total_cmp(&b.1.surface()).then(a.0.cmp(&b.0))).map(|(_, water)| water)
    }

    /// The bounds of each feature that has them.
    pub(crate) fn all_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.features.iter().filter_map(Feature::bounds)
    }
}
