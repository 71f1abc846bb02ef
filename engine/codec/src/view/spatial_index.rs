//! Finds the sources near a camera without visiting the others. One index serves all of a stage's views.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, SelectionFunction};

use crate::view_filter::RANGE_HYSTERESIS;
use crate::{Bounds, Frustum, Published, Snapshot, SourceId};

/// A source is filed under a box this much larger than it needs, so that most of its moves change no tree.
const SLACK_METRES: f64 = 2.0;
/// When at least this many sources, and a quarter of all, are new, building the trees afresh beats inserting.
const REBUILD_MIN: usize = 256;

/// A box seen from above, and a key into [`SpatialIndex::places`].
type Leaf = GeomWithData<Rectangle<[f64; 2]>, u32>;

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: SourceId,
    /// The power of two at or above its range.
    class: u8,
    key: u32,
    bounds: Bounds,
}

impl Entry {
    fn leaf(&self) -> Leaf {
        Leaf::new(Rectangle::from_corners(self.bounds.low().xz().into(), self.bounds.high().xz().into()), self.key)
    }
}

/// Worlds are far wider than they are high, and splitting by height too would make branches that overlap. So a tree is
/// flat, and has one range of heights.
#[derive(Debug, Default)]
struct Tree {
    plan: RTree<Leaf>,
    /// Holds every source's, and only grows until the tree is rebuilt.
    heights: Option<[f64; 2]>,
}

impl Tree {
    fn widen(&mut self, bounds: &Bounds) {
        let [low, high] = self.heights.unwrap_or([bounds.centre.y; 2]);
        self.heights = Some([low.min(bounds.low().y), high.max(bounds.high().y)]);
    }
}

/// R-trees of a stage's sources: one for each class of range, so that distance prunes whole branches.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    /// In order of id.
    entries: Vec<Entry>,
    spare_entries: Vec<Entry>,
    trees: BTreeMap<u8, Tree>,
    /// By key, a source's place in the latest snapshot.
    places: Vec<u32>,
    free_keys: Vec<u32>,
    /// The places of the sources that are always in view.
    everywhere: Vec<u32>,
}

/// The cull reads a source's bounds and its anchor, so the box holds both.
fn needed(published: &Published<'_>) -> Bounds {
    let anchor = published.anchor;
    published
        .bounds
        .map_or(Bounds::point(anchor), |bounds| Bounds::between(bounds.low().min(anchor), bounds.high().max(anchor)))
}

fn holds(outer: &Bounds, inner: &Bounds) -> bool {
    ((outer.centre - inner.centre).abs() + inner.half_size).cmple(outer.half_size).all()
}

impl SpatialIndex {
    /// Catches up with a snapshot, which may be of any later tick.
    pub fn update(&mut self, snapshot: &Snapshot<'_>) {
        let mut old_entries = std::mem::replace(&mut self.entries, std::mem::take(&mut self.spare_entries));
        let (mut old, mut gone, mut fresh) = (old_entries.drain(..).peekable(), Vec::new(), Vec::new());
        self.everywhere.clear();
        for (published, place) in snapshot.sources.iter().zip(0..) {
            let header = published.source.header();
            if header.audience.always_in_view {
                self.everywhere.push(place);
                continue;
            }
            let needed = needed(published);
            gone.extend(std::iter::from_fn(|| old.next_if(|entry| entry.id < header.id)));
            let kept = old.next_if(|entry| entry.id == header.id && holds(&entry.bounds, &needed));
            let entry = kept.unwrap_or_else(|| {
                fresh.push(self.entries.len());
                self.new_entry(published, &needed)
            });
            self.places[entry.key as usize] = place;
            self.entries.push(entry);
        }
        gone.extend(old);
        self.spare_entries = old_entries;
        self.free_keys.extend(gone.iter().map(|entry| entry.key));
        self.refile(&gone, &fresh);
    }

    fn new_entry(&mut self, published: &Published<'_>, needed: &Bounds) -> Entry {
        let key = self.free_keys.pop().unwrap_or_else(|| {
            self.places.push(0);
            self.places.len() as u32 - 1
        });
        let header = published.source.header();
        let class = (header.audience.range.ceil() as u64).checked_next_power_of_two().map_or(64, u64::ilog2) as u8;
        Entry { id: header.id, class, key, bounds: needed.grown(SLACK_METRES) }
    }

    fn refile(&mut self, gone: &[Entry], fresh: &[usize]) {
        if gone.len() + fresh.len() >= REBUILD_MIN.max(self.entries.len() / 4) {
            let mut classes = BTreeMap::<u8, Vec<Leaf>>::new();
            self.trees.clear();
            for entry in &self.entries {
                classes.entry(entry.class).or_default().push(entry.leaf());
                self.trees.entry(entry.class).or_default().widen(&entry.bounds);
            }
            return self
                .trees
                .values_mut()
                .zip(classes.into_values())
                .for_each(|(tree, leaves)| tree.plan = RTree::bulk_load(leaves));
        }
        for entry in gone {
            self.trees.entry(entry.class).or_default().plan.remove(&entry.leaf());
        }
        for entry in fresh.iter().map(|&at| &self.entries[at]) {
            let tree = self.trees.entry(entry.class).or_default();
            tree.widen(&entry.bounds);
            tree.plan.insert(entry.leaf());
        }
    }

    /// Appends, in no order, the place in the snapshot of each source that the view might admit.
    pub(crate) fn candidates(&self, frustum: &Frustum, range_scale: f64, places: &mut Vec<u32>) {
        places.extend(&self.everywhere);
        for (&class, tree) in &self.trees {
            let range =
                if class < 64 { (1_u64 << class) as f64 * range_scale * RANGE_HYSTERESIS } else { f64::INFINITY };
            let found = tree.plan.locate_with_selection_function(Near {
                frustum,
                range,
                heights: tree.heights.unwrap_or_default(),
            });
            places.extend(found.map(|leaf| self.places[leaf.data as usize]));
        }
    }
}

struct Near<'a> {
    frustum: &'a Frustum,
    range: f64,
    heights: [f64; 2],
}

impl SelectionFunction<Leaf> for Near<'_> {
    fn should_unpack_parent(&self, envelope: &AABB<[f64; 2]>) -> bool {
        let corner = |[x, z]: [f64; 2], y: f64| DVec3::new(x, y, z);
        let bounds =
            Bounds::between(corner(envelope.lower(), self.heights[0]), corner(envelope.upper(), self.heights[1]));
        let gap = ((bounds.centre - self.frustum.eye()).abs() - bounds.half_size).max(DVec3::ZERO);
        gap.length_squared() <= self.range * self.range && self.frustum.admits(&bounds, true)
    }
}
