//! Places looks and particles in the GPU path's one storage buffer, and gathers the patches that keep it up to date.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use emberline_codec::{Look, LookId, Replica, Source, SourceId};
use range_alloc::RangeAllocator;

use super::words;

const WORDS_MIN: u32 = 1 << 16;

/// Where a source's words are.
#[derive(Clone, Debug)]
pub(super) struct Home {
    pub(super) particles: Range<u32>,
    pub(super) look: u32,
    look_id: LookId,
    /// The latest sweep that found it listed.
    seen: u64,
    /// The sweep that it was made after.
    made: u64,
}

#[derive(Debug, Default)]
struct Patches {
    /// For each, where it goes and where it starts in `words`. It ends where the next starts.
    places: Vec<[u32; 2]>,
    words: Vec<u32>,
}

impl Patches {
    /// Returns where its words are to be added.
    fn begin(&mut self, destination: u32) -> &mut Vec<u32> {
        self.places.push([destination, self.words.len() as u32]);
        &mut self.words
    }
}

#[derive(Debug)]
pub(super) struct Arena {
    ranges: RangeAllocator<u32>,
    words_max: u32,
    homes: HashMap<SourceId, Home>,
    /// Each look's words, and how many homes use it.
    looks: HashMap<LookId, (Range<u32>, usize)>,
    sweeps: u64,
    /// This frame's: those of new looks, and those of each share of the list.
    looks_patches: Patches,
    shares: Vec<Patches>,
}

impl Arena {
    pub(super) fn new(words_max: u32) -> Self {
        let (homes, looks, looks_patches, shares) = Default::default();
        Self {
            ranges: RangeAllocator::new(0..WORDS_MIN.min(words_max)),
            words_max,
            homes,
            looks,
            sweeps: 0,
            looks_patches,
            shares,
        }
    }

    /// How long the buffer must be.
    pub(super) fn words(&self) -> u32 {
        self.ranges.initial_range().end
    }

    /// Frees what has left the list. It comes before a frame's patches, which run in no order and so must not overlap.
    pub(super) fn sweep(&mut self, replica: &mut Replica) {
        if self.patches() > 0 {
            // The last frame was never drawn, so the buffer lacks its changes.
            *self = Self { ranges: RangeAllocator::new(0..self.words()), ..Self::new(self.words_max) };
        }
        self.sweeps += 1;
        for listed in replica.listed_mut().iter().filter(|listed| !listed.is_new()) {
            let source = listed.source();
            let needed = source.slot_extent() * words::particle_words(source.look());
            if let Some(home) = self.homes.get_mut(&source.header().id).filter(|home| needed <= home.particles.len()) {
                home.seen = self.sweeps;
            }
        }
        for (_, home) in self.homes.extract_if(|_, home| home.seen != self.sweeps) {
            self.ranges.free_range(home.particles);
            self.looks.entry(home.look_id).and_modify(|(_, users)| *users -= 1);
        }
        self.looks.extract_if(|_, (_, users)| *users == 0).for_each(|(_, (range, _))| self.ranges.free_range(range));
    }

    /// Finds a source's home, or makes one. `None` if there is no room for it.
    pub(super) fn house(&mut self, source: &Source) -> Option<Home> {
        let (id, look, slots) = (source.header().id, source.look(), source.slot_extent());
        if let Some(home) = self.homes.get(&id) {
            return Some(home.clone());
        }
        let look_start = self.place_look(look)?;
        let particles = self.allocate((slots + slots / 4 + 8) * words::particle_words(look))?;
        self.looks.entry(look.id()).and_modify(|(_, users)| *users += 1);
        let home = Home { particles, look: look_start, look_id: look.id(), seen: self.sweeps, made: self.sweeps };
        Some(self.homes.entry(id).or_insert(home).clone())
    }

    /// Queues what has changed of each source that has a home.
    pub(super) fn gather(&mut self, replica: &mut Replica) {
        let (homes, sweeps, spare) = (&self.homes, self.sweeps, Mutex::new(std::mem::take(&mut self.shares)));
        self.shares = replica.in_shares(|share| {
            let mut patches = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
            for listed in share {
                let Some(home) = homes.get(&listed.source().header().id) else { continue };
                let (stride, extent) = (words::particle_words(listed.source().look()), listed.source().slot_extent());
                listed.take_changes(home.made == sweeps, |source, slot| {
                    // A slot past the extent is not read, and a birth writes it before the extent reaches it again.
                    if slot < extent {
                        words::write_particle(
                            source,
                            slot,
                            patches.begin(home.particles.start + (slot * stride) as u32),
                        );
                    }
                });
            }
            patches
        });
    }

    /// How many wait.
    pub(super) fn patches(&self) -> usize {
        self.shares.iter().chain([&self.looks_patches]).map(|patches| patches.places.len()).sum()
    }

    /// Moves them to the end of `upload`: each one's place, one more place for the last one's end, and then the words.
    pub(super) fn take_patches(&mut self, upload: &mut Vec<u32>) {
        let mut first = 0;
        for Patches { places, words } in self.shares.iter_mut().chain([&mut self.looks_patches]) {
            places.iter_mut().for_each(|[_, start]| *start += first);
            upload.extend_from_slice(places.as_flattened());
            places.clear();
            first += words.len() as u32;
        }
        upload.extend([0, first]);
        self.shares.iter_mut().chain([&mut self.looks_patches]).for_each(|patches| upload.append(&mut patches.words));
    }

    fn place_look(&mut self, look: &Look) -> Option<u32> {
        if let Some((range, _)) = self.looks.get(&look.id()) {
            return Some(range.start);
        }
        let words = words::look(look);
        let range = self.allocate(words.len())?;
        self.looks_patches.begin(range.start).extend(words);
        Some(self.looks.entry(look.id()).or_insert((range, 0)).0.start)
    }

    fn allocate(&mut self, words: usize) -> Option<Range<u32>> {
        let words = u32::try_from(words).ok()?;
        self.ranges.allocate_range(words).ok().or_else(|| {
            self.ranges.grow_to(self.words().saturating_add(words.max(self.words() / 2)).min(self.words_max));
            self.ranges.allocate_range(words).ok()
        })
    }
}
