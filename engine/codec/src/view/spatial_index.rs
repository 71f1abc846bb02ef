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

use std::collections::{BTreeMap, BTreeSet, HashMap};

use emberline_proto::Tick;
use glam::{DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, SelectionFunction};

use super::candidate::{Candidate, Whereabouts};
use super::filter::RANGE_HYSTERESIS;
use super::frustum::Frustum;
use super::snapshot::{Snapshot, Summary};
use crate::math::Bounds;
use crate::source::SourceId;

/// A source is filed under a box this much larger than it needs, so that most of its moves change no tree.
const SLACK_METRES: f64 = 2.0;
/// Building the trees afresh beats editing them if there are at least this many edits, and a quarter as many as
/// entries.
const REBUILD_EDITS_MIN: usize = 256;

/// A source's box as seen from above, with its [`Filing::key`].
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

/// Where in the trees one source is filed.
#[derive(Clone, Copy, Debug)]
struct Filing {
    /// The class whose tree holds the source.
    class: RangeClass,
    /// The source's index in [`SpatialIndex::entries`].
    key: u32,
    /// The box that the source is filed under, with its slack.
    bounds: Bounds,
}

impl Filing {
    fn leaf(&self) -> Leaf {
        let rectangle = Rectangle::from_corners(self.bounds.low().xz().into(), self.bounds.high().xz().into());
        Leaf::new(rectangle, self.key)
    }
}

/// What the index knows of one source.
#[derive(Clone, Copy, Debug)]
struct Entry {
    candidate: Candidate,
    summary: Summary,
    /// It is `None` for a source that is always in view, which is in no tree.
    filing: Option<Filing>,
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
    removed: Vec<Filing>,
    added: Vec<Filing>,
}

/// R-trees of a stage's sources: one for each class of range, so that distance prunes whole branches.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    /// The tick of the latest snapshot.
    tick: Option<Tick>,
    /// The entry of each source, by its key. Those of `free_keys` are stale.
    entries: Vec<Entry>,
    free_keys: Vec<u32>,
    /// The key of each source. The map's order reaches no output, since candidates are sorted.
    keys: HashMap<SourceId, u32>,
    /// The sources that were awake in the latest snapshot, in order of id, with their keys.
    awake: Vec<(SourceId, u32)>,
    /// The tree of each range class.
    trees: BTreeMap<RangeClass, Tree>,
    /// The keys of the sources that are always in view.
    always_in_view: BTreeSet<u32>,
}

impl SpatialIndex {
    /// Catches up with a snapshot. From one tick to the next, that visits no source which is asleep.
    pub fn update(&mut self, snapshot: &Snapshot<'_>) {
        let mut edits = Edits::default();
        // The sources that may have gone, or fallen asleep.
        let mut unlisted = snapshot.woken().to_vec();
        let follows_on = self.tick.replace(snapshot.tick).is_some_and(|latest| latest.next() == snapshot.tick);
        if !follows_on {
            unlisted.extend(self.keys.keys().copied().chain(snapshot.sleepers().map(|(id, _)| id)));
        }

        // Both lists are in order of id, so a source that stays awake finds its key without a look-up.
        let awake_before = std::mem::replace(&mut self.awake, Vec::with_capacity(snapshot.sources.len()));
        let mut awake_before = awake_before.into_iter().peekable();
        for (published, index) in snapshot.sources.iter().zip(0..) {
            while let Some((id, _)) = awake_before.next_if(|&(id, _)| id < published.id) {
                unlisted.push(id);
            }
            let known = awake_before.next_if(|&(id, _)| id == published.id).map(|(_, key)| key);
            let key = known.unwrap_or_else(|| self.key_of(published.id, &published.summary));
            self.refresh(key, Whereabouts::Awake(index), &published.summary, &mut edits);
            self.awake.push((published.id, key));
        }
        unlisted.extend(awake_before.map(|(id, _)| id));

        for id in unlisted.into_iter().filter(|&id| snapshot.awake_index(id).is_none()) {
            if let Some(summary) = snapshot.sleeper(id) {
                let key = self.key_of(id, summary);
                self.refresh(key, Whereabouts::Indexed(key), summary, &mut edits);
            } else if let Some(key) = self.keys.remove(&id) {
                edits.removed.extend(self.entries[key as usize].filing.take());
                self.always_in_view.remove(&key);
                self.free_keys.push(key);
            }
        }

        if edits.removed.len() + edits.added.len() >= REBUILD_EDITS_MIN.max(self.keys.len() / 4) {
            self.rebuild_trees();
        } else {
            self.edit_trees(&edits);
        }
    }

    /// Finds a source's key, or gives it one whose entry is not filed yet.
    fn key_of(&mut self, id: SourceId, summary: &Summary) -> u32 {
        *self.keys.entry(id).or_insert_with(|| {
            let candidate = Candidate { id, whereabouts: Whereabouts::Unlisted };
            let entry = Entry { candidate, summary: *summary, filing: None };
            let key = self.free_keys.pop().unwrap_or(self.entries.len() as u32);
            match self.entries.get_mut(key as usize) {
                Some(stale) => *stale = entry,
                None => self.entries.push(entry),
            }
            key
        })
    }

    /// Brings an entry up to date, and files it again if it has left its box.
    fn refresh(&mut self, key: u32, whereabouts: Whereabouts, summary: &Summary, edits: &mut Edits) {
        let entry = &mut self.entries[key as usize];
        entry.candidate.whereabouts = whereabouts;
        entry.summary = *summary;
        if summary.audience.always_in_view {
            self.always_in_view.insert(key);
            return;
        }
        let needed = needed_bounds(summary);
        if entry.filing.is_some_and(|filing| filing.bounds.contains(&needed)) {
            return;
        }
        let class = RangeClass::of_range(summary.audience.range);
        let filing = Filing { class, key, bounds: needed.grown(SLACK_METRES) };
        edits.removed.extend(entry.filing.replace(filing));
        edits.added.push(filing);
    }

    /// Builds every tree afresh from the entries.
    fn rebuild_trees(&mut self) {
        self.trees.clear();
        let mut leaves_by_class = BTreeMap::<RangeClass, Vec<Leaf>>::new();
        for filing in self.entries.iter().filter_map(|entry| entry.filing) {
            leaves_by_class.entry(filing.class).or_default().push(filing.leaf());
            self.trees.entry(filing.class).or_default().include_heights(&filing.bounds);
        }
        for (class, leaves) in leaves_by_class {
            self.trees.entry(class).or_default().footprints = RTree::bulk_load(leaves);
        }
    }

    /// Removes and inserts leaves one by one.
    fn edit_trees(&mut self, edits: &Edits) {
        for filing in &edits.removed {
            self.trees.entry(filing.class).or_default().footprints.remove(&filing.leaf());
        }
        for filing in &edits.added {
            let tree = self.trees.entry(filing.class).or_default();
            tree.include_heights(&filing.bounds);
            tree.footprints.insert(filing.leaf());
        }
    }

    /// The summary of the source that has a key.
    #[inline]
    pub(super) fn summary(&self, key: u32) -> &Summary {
        &self.entries[key as usize].summary
    }

    /// Appends to `found`, in no order, each source that a view might admit.
    pub(super) fn find_candidates(&self, frustum: &Frustum, range_scale: f64, found: &mut Vec<Candidate>) {
        let candidate = |key: u32| self.entries[key as usize].candidate;
        found.extend(self.always_in_view.iter().copied().map(candidate));
        for (class, tree) in &self.trees {
            let search =
                Search { frustum, range: class.search_metres(range_scale), heights: tree.heights.unwrap_or_default() };
            let leaves = tree.footprints.locate_with_selection_function(search);
            found.extend(leaves.map(|leaf| candidate(leaf.data)));
        }
    }
}

/// The box that a source must be filed under. The filter tests both its bounds and its anchor, so the box contains both.
fn needed_bounds(summary: &Summary) -> Bounds {
    let anchor = summary.anchor;
    match summary.bounds {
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
