//! Finds the sources near a camera without visiting the others. One index serves all of a stage's views.
//!
//! # How it works
//! Each source is seen from its own distance: a candle from 30 m, a bonfire from 500. One tree for both would have to
//! be searched out to 500 m, and would return every candle there. So sources are sorted into *range classes*, by the
//! power of two at or above their range, and each class has an R-tree.
//!
//! ```text
//! source     range    class    its tree is searched out to
//! candle      30 m        5     32 m · 1.1 =  35.2 m
//! torch      100 m        7    128 m · 1.1 = 140.8 m
//! bonfire    500 m        9    512 m · 1.1 = 563.2 m
//! ```
//!
//! The 1.1 is the hysteresis of a listed source. A search also passes over the branches that are outside the frustum.
//! It may return too many sources but never too few, and the view's filter then tests each exactly.
//!
//! A source is filed under a box that is 2 m larger on each side than it needs, and is filed again only when it leaves
//! that box. One that drifts at 3 cm a tick therefore changes a tree once in 67 ticks.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, SelectionFunction};

use super::filter::RANGE_HYSTERESIS;
use super::frustum::Frustum;
use super::snapshot::{Snapshot, SourceSnapshot};
use crate::math::Bounds;
use crate::source::SourceId;

/// A source is filed under a box this much larger than it needs, so that most of its moves change no tree.
const SLACK_METRES: f64 = 2.0;
/// Building the trees afresh beats editing them if there are at least this many edits, and a quarter as many as
/// entries.
const REBUILD_EDITS_MIN: usize = 256;

/// A source's box as seen from above, with its [`Entry::key`].
type Leaf = GeomWithData<Rectangle<[f64; 2]>, u32>;

/// The exponent of the power of two at or above a source's range in metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct RangeClass(u8);

impl RangeClass {
    /// The class of the ranges whose power of two does not fit in a `u64`, which include infinity.
    const UNLIMITED: Self = Self(64);

    fn of_range(range_metres: f32) -> Self {
        let power_of_two = (range_metres.ceil() as u64).checked_next_power_of_two();
        power_of_two.map_or(Self::UNLIMITED, |power| Self(power.ilog2() as u8))
    }

    /// The furthest from the eye that a view with this `range_scale` may list a source of the class.
    fn search_metres(self, range_scale: f64) -> f64 {
        if self == Self::UNLIMITED {
            return f64::INFINITY;
        }
        (1_u64 << self.0) as f64 * range_scale * RANGE_HYSTERESIS
    }
}

/// The record of where one source is filed.
#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The source's id.
    id: SourceId,
    /// The class whose tree holds the source.
    class: RangeClass,
    /// An index into [`SpatialIndex::source_indices`]. It stays the same while the source's index in the snapshot
    /// shifts.
    key: u32,
    /// The box that the source is filed under, with its slack.
    bounds: Bounds,
}

impl Entry {
    fn leaf(&self) -> Leaf {
        let rectangle = Rectangle::from_corners(self.bounds.low().xz().into(), self.bounds.high().xz().into());
        Leaf::new(rectangle, self.key)
    }
}

/// The least and the greatest height of some boxes.
#[derive(Clone, Copy, Debug, Default)]
struct HeightRange {
    /// The least height, in metres.
    low: f64,
    /// The greatest height, in metres.
    high: f64,
}

/// The sources of one range class.
///
/// Worlds are far wider than they are high, and splitting by height too would make branches that overlap. So a tree has
/// two dimensions, and one range of heights for all its sources.
#[derive(Debug, Default)]
struct Tree {
    /// The box of each source, as seen from above.
    footprints: RTree<Leaf>,
    /// The heights of every source. The range only grows until the tree is rebuilt.
    heights: Option<HeightRange>,
}

impl Tree {
    /// Widens the range of heights to contain `bounds`.
    fn include_heights(&mut self, bounds: &Bounds) {
        let heights = self.heights.get_or_insert(HeightRange { low: bounds.centre.y, high: bounds.centre.y });
        heights.low = heights.low.min(bounds.low().y);
        heights.high = heights.high.max(bounds.high().y);
    }
}

/// The edits that bring the trees up to date with the entries. A source that left its box is in both lists.
#[derive(Default)]
struct Edits {
    /// The entries whose leaves must go.
    removed: Vec<Entry>,
    /// The indices in [`SpatialIndex::entries`] of those that have no leaf yet.
    added: Vec<usize>,
}

/// R-trees of a stage's sources: one for each class of range, so that distance prunes whole branches.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    /// An entry for each source in the trees, in order of id.
    entries: Vec<Entry>,
    /// An empty list that is kept for its memory. The next update builds its entries here.
    spare_entries: Vec<Entry>,
    /// The tree of each range class.
    trees: BTreeMap<RangeClass, Tree>,
    /// For each key, its source's index in the latest snapshot.
    source_indices: Vec<u32>,
    /// The keys that no entry has.
    free_keys: Vec<u32>,
    /// The indices in the latest snapshot of the sources that are always in view. They are in no tree.
    always_in_view: Vec<u32>,
}

impl SpatialIndex {
    /// Catches up with a snapshot, which may be of any later tick.
    pub fn update(&mut self, snapshot: &Snapshot<'_>) {
        let edits = self.update_entries(snapshot);
        self.free_keys.extend(edits.removed.iter().map(|entry| entry.key));
        let edit_count = edits.removed.len() + edits.added.len();
        if edit_count >= REBUILD_EDITS_MIN.max(self.entries.len() / 4) {
            self.rebuild_trees();
        } else {
            self.edit_trees(&edits);
        }
    }

    /// Makes the entries match the snapshot's sources. Both are in order of id, so one pass over the two is enough.
    fn update_entries(&mut self, snapshot: &Snapshot<'_>) -> Edits {
        let empty_entries = std::mem::take(&mut self.spare_entries);
        let mut old_entries = std::mem::replace(&mut self.entries, empty_entries);
        let mut unmatched = old_entries.drain(..).peekable();
        let mut edits = Edits::default();
        self.always_in_view.clear();

        for (published, source_index) in snapshot.sources.iter().zip(0..) {
            if published.audience().always_in_view {
                self.always_in_view.push(source_index);
                continue;
            }
            let id = published.id();
            while let Some(gone) = unmatched.next_if(|entry| entry.id < id) {
                edits.removed.push(gone);
            }
            // An entry that the source has outgrown is left unmatched, and so is removed with the next that are gone.
            let needed = needed_bounds(published);
            let entry = match unmatched.next_if(|entry| entry.id == id && entry.bounds.contains(&needed)) {
                Some(entry) => entry,
                None => {
                    edits.added.push(self.entries.len());
                    let class = RangeClass::of_range(published.audience().range);
                    Entry { id, class, key: self.allocate_key(), bounds: needed.grown(SLACK_METRES) }
                }
            };
            self.source_indices[entry.key as usize] = source_index;
            self.entries.push(entry);
        }
        edits.removed.extend(unmatched);
        self.spare_entries = old_entries;
        edits
    }

    /// A key that no entry has.
    fn allocate_key(&mut self) -> u32 {
        if let Some(key) = self.free_keys.pop() {
            return key;
        }
        self.source_indices.push(0);
        self.source_indices.len() as u32 - 1
    }

    /// Builds every tree afresh from the entries.
    fn rebuild_trees(&mut self) {
        self.trees.clear();
        let mut leaves_by_class = BTreeMap::<RangeClass, Vec<Leaf>>::new();
        for entry in &self.entries {
            leaves_by_class.entry(entry.class).or_default().push(entry.leaf());
            self.trees.entry(entry.class).or_default().include_heights(&entry.bounds);
        }
        for (class, leaves) in leaves_by_class {
            self.trees.entry(class).or_default().footprints = RTree::bulk_load(leaves);
        }
    }

    /// Removes and inserts leaves one by one.
    fn edit_trees(&mut self, edits: &Edits) {
        for entry in &edits.removed {
            self.trees.entry(entry.class).or_default().footprints.remove(&entry.leaf());
        }
        for &entry_index in &edits.added {
            let entry = &self.entries[entry_index];
            let tree = self.trees.entry(entry.class).or_default();
            tree.include_heights(&entry.bounds);
            tree.footprints.insert(entry.leaf());
        }
    }

    /// Appends to `found`, in no order, the index in the snapshot of each source that a view might admit.
    pub(super) fn find_candidates(&self, frustum: &Frustum, range_scale: f64, found: &mut Vec<u32>) {
        found.extend(&self.always_in_view);
        for (class, tree) in &self.trees {
            let search =
                Search { frustum, range: class.search_metres(range_scale), heights: tree.heights.unwrap_or_default() };
            let leaves = tree.footprints.locate_with_selection_function(search);
            found.extend(leaves.map(|leaf| self.source_indices[leaf.data as usize]));
        }
    }
}

/// The box that a source must be filed under. The filter tests both its bounds and its anchor, so the box contains
/// both.
fn needed_bounds(published: &SourceSnapshot<'_>) -> Bounds {
    let anchor = published.anchor;
    match published.bounds {
        Some(bounds) => Bounds::between(bounds.low().min(anchor), bounds.high().max(anchor)),
        None => Bounds::point(anchor),
    }
}

/// One view's search of one tree.
struct Search<'a> {
    /// The view's frustum.
    frustum: &'a Frustum,
    /// The furthest from the eye that the view may list a source of this tree, in metres.
    range: f64,
    /// The heights of every source in the tree.
    heights: HeightRange,
}

impl SelectionFunction<Leaf> for Search<'_> {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 2]>) -> bool {
        let corner = |[x, z]: [f64; 2], y: f64| DVec3::new(x, y, z);
        let low = corner(envelope.lower(), self.heights.low);
        let high = corner(envelope.upper(), self.heights.high);
        let bounds = Bounds::between(low, high);
        let to_nearest_point = ((bounds.centre - self.frustum.eye()).abs() - bounds.half_size).max(DVec3::ZERO);
        let is_in_range = to_nearest_point.length_squared() <= self.range * self.range;
        // The branch may hold a listed source, which has the wider margin.
        let is_listed = true;
        is_in_range && self.frustum.admits(&bounds, is_listed)
    }
}
