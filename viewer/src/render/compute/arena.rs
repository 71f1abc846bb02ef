//! Places looks, particles and groups in one storage buffer, and gathers the patches that keep it up to date.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use emberline_codec::{Change, Listed, Look, LookId, Replica, Source, SourceId};
use range_alloc::RangeAllocator;

use super::look_words::look_words;
use super::particle_words::{Layout, write_group};
use super::patches::{self, Patches};

const WORDS_MIN: u32 = 1 << 16;

/// A source that outgrows its home is uploaded again whole, so a home has a quarter to spare, and this many more.
const SPARE_RECORDS: usize = 16;

/// Where a source's words are. Its particles and its groups are one allocation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Home {
    pub(super) particles: u32,
    pub(super) groups: u32,
    end: u32,
    pub(super) look: u32,
    look_id: LookId,
    layout: Layout,
    /// The latest sweep that found it listed.
    seen: u64,
    /// The sweep that it was made after.
    made: u64,
}

impl Home {
    fn holds(&self, source: &Source) -> bool {
        let particle_words = source.slot_extent() * self.layout.particle_words;
        let group_words = source.group_extent() * self.layout.group_words;
        particle_words <= (self.groups - self.particles) as usize && group_words <= (self.end - self.groups) as usize
    }

    /// Queues what has changed of its source or, with `all`, everything.
    fn gather(&self, listed: &mut Listed, all: bool, patches: &mut Patches) {
        let slot_extent = listed.source().slot_extent();
        listed.take_changes(all, |source, change| match change {
            // A slot past the extent is not read, and a birth writes it before the extent reaches it again.
            Change::Slot(slot) if slot >= slot_extent => {}
            Change::Slot(slot) => {
                let destination = self.particles + (slot * self.layout.particle_words) as u32;
                self.layout.write_particle(source, slot, patches.begin(destination));
            }
            Change::Group(number) => {
                let destination = self.groups + number * self.layout.group_words as u32;
                write_group(source, number, patches.begin(destination));
            }
        });
    }
}

#[derive(Debug)]
struct PlacedLook {
    words: Range<u32>,
    /// The homes that use it.
    users: usize,
}

#[derive(Debug)]
pub(super) struct Arena {
    ranges: RangeAllocator<u32>,
    words_max: u32,
    homes: HashMap<SourceId, Home>,
    looks: HashMap<LookId, PlacedLook>,
    sweeps: u64,
    /// This frame's patches of new looks.
    look_patches: Patches,
    /// Those of each share of the list of sources.
    source_patches: Vec<Patches>,
}

impl Arena {
    pub(super) fn new(words_max: u32) -> Self {
        Self {
            ranges: RangeAllocator::new(0..WORDS_MIN.min(words_max)),
            words_max,
            homes: HashMap::new(),
            looks: HashMap::new(),
            sweeps: 0,
            look_patches: Patches::default(),
            source_patches: Vec::new(),
        }
    }

    /// How long the buffer must be.
    pub(super) fn words(&self) -> u32 {
        self.ranges.initial_range().end
    }

    /// Frees the homes of what has left the list, or has outgrown them. It comes before a frame's patches, which run in
    /// no order and so must not overlap.
    pub(super) fn sweep(&mut self, replica: &mut Replica) {
        if self.patches() > 0 {
            // The last frame was never drawn, so the buffer lacks its changes.
            *self = Self { ranges: RangeAllocator::new(0..self.words()), ..Self::new(self.words_max) };
        }
        self.sweeps += 1;
        for listed in replica.listed_mut().iter().filter(|listed| !listed.is_new()) {
            let source = listed.source();
            if let Some(home) = self.homes.get_mut(&source.header().id).filter(|home| home.holds(source)) {
                home.seen = self.sweeps;
            }
        }
        for (_, home) in self.homes.extract_if(|_, home| home.seen != self.sweeps) {
            self.ranges.free_range(home.particles..home.end);
            self.looks.entry(home.look_id).and_modify(|look| look.users -= 1);
        }
        for (_, look) in self.looks.extract_if(|_, look| look.users == 0) {
            self.ranges.free_range(look.words);
        }
    }

    /// Finds a source's home, or makes one. `None` if there is no room for it.
    pub(super) fn house(&mut self, source: &Source) -> Option<Home> {
        if let Some(&home) = self.homes.get(&source.header().id) {
            return Some(home);
        }
        let look = source.look();
        let look_start = self.place_look(look)?;
        let layout = Layout::of(look);
        let with_spares = |records: usize| records + records / 4 + SPARE_RECORDS;
        let particle_words = with_spares(source.slot_extent()) * layout.particle_words;
        let group_words = with_spares(source.group_extent()) * layout.group_words;
        let range = self.allocate(particle_words + group_words)?;
        let home = Home {
            particles: range.start,
            groups: range.start + particle_words as u32,
            end: range.end,
            look: look_start,
            look_id: look.id(),
            layout,
            seen: self.sweeps,
            made: self.sweeps,
        };
        self.looks.entry(look.id()).and_modify(|look| look.users += 1);
        self.homes.insert(source.header().id, home);
        Some(home)
    }

    /// Queues what has changed of each source that has a home.
    pub(super) fn gather(&mut self, replica: &mut Replica) {
        // The last frame's lists are empty, and are kept for their memory.
        let spares = Mutex::new(std::mem::take(&mut self.source_patches));
        let gathered = replica.in_shares(|share| {
            let mut patches = spares.lock().ok().and_then(|mut spares| spares.pop()).unwrap_or_default();
            for listed in share {
                if let Some(home) = self.homes.get(&listed.source().header().id) {
                    home.gather(listed, home.made == self.sweeps, &mut patches);
                }
            }
            patches
        });
        self.source_patches = gathered;
    }

    /// How many wait.
    pub(super) fn patches(&self) -> usize {
        self.source_patches.iter().chain([&self.look_patches]).map(Patches::count).sum()
    }

    /// Moves them to the end of `upload`.
    pub(super) fn take_patches(&mut self, upload: &mut Vec<u32>) {
        let mut shares: Vec<_> = self.source_patches.iter_mut().chain([&mut self.look_patches]).collect();
        patches::take_all(&mut shares, upload);
    }

    /// Returns where its words start.
    fn place_look(&mut self, look: &Look) -> Option<u32> {
        if let Some(placed) = self.looks.get(&look.id()) {
            return Some(placed.words.start);
        }
        let words = look_words(look);
        let range = self.allocate(words.len())?;
        let start = range.start;
        self.look_patches.begin(start).extend(words);
        self.looks.insert(look.id(), PlacedLook { words: range, users: 0 });
        Some(start)
    }

    fn allocate(&mut self, words: usize) -> Option<Range<u32>> {
        let words = u32::try_from(words).ok()?;
        if let Ok(range) = self.ranges.allocate_range(words) {
            return Some(range);
        }
        let growth = words.max(self.words() / 2);
        self.ranges.grow_to(self.words().saturating_add(growth).min(self.words_max));
        self.ranges.allocate_range(words).ok()
    }
}
