//! Finds the sources near a camera without visiting the others. One index serves all of a stage's views.

use std::collections::BTreeMap;

use glam::DVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, Envelope, RTree, SelectionFunction};

use crate::sight::RANGE_HYSTERESIS;
use crate::{Bounds, Frustum, Published, Snapshot, SourceId};

/// A source is filed under a box this much larger than it needs, so that most of its moves change no tree.
const SLACK_METRES: f64 = 2.0;
/// When at least this many sources, and a quarter of all, are new, building the trees afresh beats inserting.
const REBUILD_MIN: usize = 256;

type Envelope3 = AABB<[f64; 3]>;
/// A box, and a key into [`SpatialIndex::places`].
type Leaf = GeomWithData<Rectangle<[f64; 3]>, u32>;

#[derive(Clone, Debug)]
struct Entry {
    id: SourceId,
    /// The power of two at or above its range.
    class: u8,
    leaf: Leaf,
}

/// R-trees of a stage's sources: one for each class of range, so that distance prunes whole branches.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    /// In order of id.
    entries: Vec<Entry>,
    spare_entries: Vec<Entry>,
    trees: BTreeMap<u8, RTree<Leaf>>,
    /// By key, a source's place in the latest snapshot.
    places: Vec<u32>,
    free_keys: Vec<u32>,
    /// The places of the sources that are always in view.
    everywhere: Vec<u32>,
}

/// The cull reads a source's bounds and its anchor, so the box holds both.
fn needed(published: &Published<'_>) -> Envelope3 {
    let anchor = AABB::from_point(published.anchor.into());
    published.bounds.map_or(anchor, |bounds| bounds.envelope().merged(&anchor))
}

fn bounds_of(envelope: &Envelope3) -> Bounds {
    Bounds::between(envelope.lower().into(), envelope.upper().into())
}

fn envelope_of(leaf: &Leaf) -> Envelope3 {
    AABB::from_corners(leaf.geom().lower(), leaf.geom().upper())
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
            let kept =
                old.next_if(|entry| entry.id == header.id && envelope_of(&entry.leaf).contains_envelope(&needed));
            let entry = kept.unwrap_or_else(|| {
                fresh.push(self.entries.len());
                self.new_entry(published, &needed)
            });
            self.places[entry.leaf.data as usize] = place;
            self.entries.push(entry);
        }
        gone.extend(old);
        self.spare_entries = old_entries;
        self.free_keys.extend(gone.iter().map(|entry| entry.leaf.data));
        self.refile(&gone, &fresh);
    }

    fn new_entry(&mut self, published: &Published<'_>, needed: &Envelope3) -> Entry {
        let key = self.free_keys.pop().unwrap_or_else(|| {
            self.places.push(0);
            self.places.len() as u32 - 1
        });
        let header = published.source.header();
        let class = (header.audience.range.ceil() as u64).checked_next_power_of_two().map_or(64, u64::ilog2) as u8;
        let roomy = bounds_of(needed).grown(SLACK_METRES).envelope();
        Entry { id: header.id, class, leaf: Leaf::new(Rectangle::from_aabb(roomy), key) }
    }

    fn refile(&mut self, gone: &[Entry], fresh: &[usize]) {
        if gone.len() + fresh.len() >= REBUILD_MIN.max(self.entries.len() / 4) {
            let mut classes = BTreeMap::<u8, Vec<Leaf>>::new();
            self.entries.iter().for_each(|entry| classes.entry(entry.class).or_default().push(entry.leaf));
            self.trees = classes.into_iter().map(|(class, leaves)| (class, RTree::bulk_load(leaves))).collect();
            return;
        }
        for entry in gone {
            self.trees.entry(entry.class).or_default().remove(&entry.leaf);
        }
        for entry in fresh.iter().map(|&at| &self.entries[at]) {
            self.trees.entry(entry.class).or_default().insert(entry.leaf);
        }
    }

    /// Appends, in no order, the place in the snapshot of each source that the view might admit.
    pub(crate) fn candidates(&self, frustum: &Frustum, range_scale: f64, places: &mut Vec<u32>) {
        places.extend(&self.everywhere);
        for (&class, tree) in &self.trees {
            let range =
                if class < 64 { (1_u64 << class) as f64 * range_scale * RANGE_HYSTERESIS } else { f64::INFINITY };
            let found = tree.locate_with_selection_function(Near { frustum, range });
            places.extend(found.map(|leaf| self.places[leaf.data as usize]));
        }
    }
}

struct Near<'a> {
    frustum: &'a Frustum,
    range: f64,
}

impl SelectionFunction<Leaf> for Near<'_> {
    fn should_unpack_parent(&self, envelope: &Envelope3) -> bool {
        let bounds = bounds_of(envelope);
        let gap = ((bounds.centre - self.frustum.eye()).abs() - bounds.half_size).max(DVec3::ZERO);
        gap.length_squared() <= self.range * self.range && self.frustum.admits(&bounds, true)
    }
}
