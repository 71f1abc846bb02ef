//! Places looks, particles and groups in one storage buffer, and gathers the patches that keep it up to date.
//!
//! All positions and lengths in the arena are in 32-bit words.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use emberline_codec::{Change, Listed, Look, LookId, Replica, SharedStrand, Source, SourceId, StrandId};
use range_alloc::RangeAllocator;

use super::look_words::look_words;
use super::particle_words::{LAUNCH_WORDS, RecordLayout, write_group, write_launch};
use super::patches::{self, Patches};
use super::strand_words::StrandWords;

/// The length that the arena starts with.
const WORDS_MIN: u32 = 1 << 16;

/// A source that outgrows its allocation is uploaded again whole, so each has a quarter to spare, and this many more.
const SPARE_RECORDS: usize = 16;
/// Strands that no source shows are kept for their next plays, within this many words and this many strands in all.
const KEPT_STRAND_WORDS_MAX: u32 = 8 << 20;
const KEPT_STRANDS_MAX: usize = 16_384;
/// Once a frame has placed this many words of strands, other plays take room of their own and leave it to later ones.
const STRAND_WORDS_PER_FRAME: usize = 1 << 18;
/// One thread copies a patch, so a strand goes in patches of this many words.
const STRAND_PATCH_WORDS: usize = 64;

/// Where a source's words are. Its particles, its groups and its launches are one range.
#[derive(Clone, Copy, Debug)]
pub(super) struct SourceAllocation {
    /// Where its particles start.
    pub(super) particles: u32,
    /// Where its groups start.
    pub(super) groups: u32,
    /// Where its launches start, which is at its end if it has none.
    launches: u32,
    end: u32,
    /// Whether its particles and groups are the histories of a strand, which other sources share.
    pub(super) is_shared: bool,
    /// Where its look starts, which other sources may share.
    pub(super) look: u32,
    look_id: LookId,
    layout: RecordLayout,
    /// The latest sweep that found its source listed.
    last_sweep: u64,
    /// The sweep that it was made after.
    first_sweep: u64,
}

impl SourceAllocation {
    /// Whether it is still large enough for its source.
    fn fits(&self, source: &Source) -> bool {
        let particle_words = source.slot_extent() * self.layout.particle_words;
        let group_words = source.group_extent() * self.layout.group_words;
        particle_words <= (self.groups - self.particles) as usize
            && group_words <= (self.launches - self.groups) as usize
            && source.has_launches() == self.launches().is_some()
    }

    /// Where its launches start, if it has any.
    pub(super) fn launches(&self) -> Option<u32> {
        (self.launches < self.end).then_some(self.launches)
    }

    /// Adds patches for what has changed of its source or, if it `is_new`, for everything.
    fn gather_changes(&self, listed: &mut Listed, is_new: bool, patches: &mut Patches) {
        let slot_extent = listed.source().slot_extent();
        listed.take_changes(is_new, |source, change| match change {
            // A slot past the extent is not read, and a birth writes it before the extent reaches it again.
            Change::Slot(slot) if slot >= slot_extent => {}
            Change::Slot(slot) => {
                let destination = self.particles + (slot * self.layout.particle_words) as u32;
                self.layout.write_particle(source, slot, patches.begin(destination));
                if let Some(launches) = self.launches()
                    && let Some(launch) = source.launch(slot)
                {
                    write_launch(&launch, patches.begin(launches + (slot * LAUNCH_WORDS) as u32));
                }
            }
            Change::Group(number) => {
                let destination = self.groups + number * self.layout.group_words as u32;
                write_group(source, number, patches.begin(destination));
            }
        });
    }
}

#[derive(Debug)]
struct LookAllocation {
    words: Range<u32>,
    /// The number of sources in the arena that have the look.
    users: usize,
}

#[derive(Debug)]
pub(super) struct Arena {
    allocator: RangeAllocator<u32>,
    words_max: u32,
    sources: HashMap<SourceId, SourceAllocation>,
    /// The strands that plays share. One that cannot be shared has `None`.
    strands: HashMap<StrandId, Option<SourceAllocation>>,
    /// The words of the strands that have been placed in this frame.
    new_strand_words: usize,
    looks: HashMap<LookId, LookAllocation>,
    /// The number of sweeps so far. Each frame begins with one.
    sweep_count: u64,
    /// This frame's patches of new looks and strands.
    shared_patches: Patches,
    /// This frame's patches of each thread's share of the sources.
    source_patches: Vec<Patches>,
}

impl Arena {
    pub(super) fn new(words_max: u32) -> Self {
        Self::with_length(WORDS_MIN.min(words_max), words_max)
    }

    fn with_length(words: u32, words_max: u32) -> Self {
        Self {
            allocator: RangeAllocator::new(0..words),
            words_max,
            sources: HashMap::new(),
            strands: HashMap::new(),
            new_strand_words: 0,
            looks: HashMap::new(),
            sweep_count: 0,
            shared_patches: Patches::default(),
            source_patches: Vec::new(),
        }
    }

    /// How long the buffer must be.
    pub(super) fn word_count(&self) -> u32 {
        self.allocator.initial_range().end
    }

    /// Frees the allocations of the sources that have left the list, or have outgrown them.
    ///
    /// It comes before a frame's patches, which run in no order and so must not overlap.
    pub(super) fn sweep(&mut self, replica: &mut Replica) {
        if self.patch_count() > 0 {
            // The last frame was never drawn, so the buffer lacks its changes, and everything is placed afresh.
            *self = Self::with_length(self.word_count(), self.words_max);
        }
        self.sweep_count += 1;
        for listed in replica.listed_mut() {
            let source = listed.source();
            // A source that has entered the list again is placed afresh, whatever it had before.
            if !listed.is_new()
                && let Some(allocation) = self.sources.get_mut(&source.header().id)
                && allocation.fits(source)
            {
                allocation.last_sweep = self.sweep_count;
            }
        }
        let left: Vec<_> = self.sources.extract_if(|_, allocation| allocation.last_sweep != self.sweep_count).collect();
        for (_, unused) in left {
            self.free(unused);
        }
        self.trim_strands();
        for (_, unused) in self.looks.extract_if(|_, look| look.users == 0) {
            self.allocator.free_range(unused.words);
        }
    }

    /// Frees the strands that were drawn longest ago, until the rest are within their bounds or in use.
    fn trim_strands(&mut self) {
        // Only a frame that has added some can have passed the bounds.
        if std::mem::take(&mut self.new_strand_words) == 0 {
            return;
        }
        if self.strands.len() > KEPT_STRANDS_MAX {
            self.strands.retain(|_, placed| placed.is_some());
        }
        let mut placed: Vec<_> = self.strands.iter().filter_map(|(&id, &placed)| Some((id, placed?))).collect();
        placed.sort_unstable_by_key(|(_, allocation)| std::cmp::Reverse(allocation.last_sweep));

        let words_max = KEPT_STRAND_WORDS_MAX.min(self.words_max / 4);
        let mut words = 0;
        for (rank, (id, allocation)) in placed.into_iter().enumerate() {
            words += allocation.end - allocation.particles;
            let is_in_use = allocation.last_sweep + 1 == self.sweep_count;
            if !is_in_use && (words > words_max || rank >= KEPT_STRANDS_MAX) {
                self.strands.remove(&id);
                self.free(allocation);
            }
        }
    }

    fn free(&mut self, unused: SourceAllocation) {
        self.allocator.free_range(unused.particles..unused.end);
        if let Some(look) = self.looks.get_mut(&unused.look_id) {
            look.users -= 1;
        }
    }

    /// Finds a source's allocation, or makes one. `None` if there is no room for it.
    pub(super) fn place_source(&mut self, source: &Source) -> Option<SourceAllocation> {
        if let Some(&allocation) = self.sources.get(&source.header().id) {
            return Some(allocation);
        }
        if let Some(strand) = SharedStrand::of(source)
            && let Some(allocation) = self.place_strand(&strand, source.look())
        {
            return Some(allocation);
        }

        let layout = RecordLayout::of(source.look());
        let with_spares = |records: usize| records + records / 4 + SPARE_RECORDS;
        let slots = with_spares(source.slot_extent());
        let group_words = with_spares(source.group_extent()) * layout.group_words;
        let launch_words = if source.has_launches() { slots * LAUNCH_WORDS } else { 0 };
        let allocation =
            self.allocate_for(source.look(), [slots * layout.particle_words, group_words, launch_words])?;
        self.sources.insert(source.header().id, allocation);
        Some(allocation)
    }

    /// Finds a strand's allocation, or makes and fills one. `None` if its source needs one of its own.
    fn place_strand(&mut self, strand: &SharedStrand<'_>, look: &Look) -> Option<SourceAllocation> {
        if let Some(known) = self.strands.get_mut(&strand.id()) {
            let allocation = known.as_mut().filter(|allocation| allocation.look_id == look.id())?;
            allocation.last_sweep = self.sweep_count;
            return Some(*allocation);
        }
        if self.new_strand_words >= STRAND_WORDS_PER_FRAME {
            return None;
        }
        let Some(StrandWords { words, groups }) = StrandWords::new(strand, RecordLayout::of(look)) else {
            self.new_strand_words += STRAND_WORDS_PER_FRAME;
            self.strands.insert(strand.id(), None);
            return None;
        };
        self.new_strand_words += words.len();
        let allocation =
            SourceAllocation { is_shared: true, ..self.allocate_for(look, [groups, words.len() - groups, 0])? };
        for (patch, destination) in
            words.chunks(STRAND_PATCH_WORDS).zip((allocation.particles..).step_by(STRAND_PATCH_WORDS))
        {
            self.shared_patches.begin(destination).extend(patch);
        }
        self.strands.insert(strand.id(), Some(allocation));
        Some(allocation)
    }

    /// Takes room for a look's particles, groups and launches, of so many words each.
    fn allocate_for(
        &mut self,
        look: &Look,
        [particle_words, group_words, launch_words]: [usize; 3],
    ) -> Option<SourceAllocation> {
        let look_start = self.place_look(look)?;
        let range = self.allocate(particle_words + group_words + launch_words)?;
        if let Some(placed_look) = self.looks.get_mut(&look.id()) {
            placed_look.users += 1;
        }
        Some(SourceAllocation {
            particles: range.start,
            groups: range.start + particle_words as u32,
            launches: range.end - launch_words as u32,
            end: range.end,
            is_shared: false,
            look: look_start,
            look_id: look.id(),
            layout: RecordLayout::of(look),
            last_sweep: self.sweep_count,
            first_sweep: self.sweep_count,
        })
    }

    /// Finds a look's words, or adds them, and returns where they start.
    fn place_look(&mut self, look: &Look) -> Option<u32> {
        if let Some(allocation) = self.looks.get(&look.id()) {
            return Some(allocation.words.start);
        }
        let words = look_words(look);
        let range = self.allocate(words.len())?;
        let start = range.start;
        self.shared_patches.begin(start).extend(words);
        self.looks.insert(look.id(), LookAllocation { words: range, users: 0 });
        Some(start)
    }

    fn allocate(&mut self, words: usize) -> Option<Range<u32>> {
        let words = u32::try_from(words).ok()?;
        if let Ok(range) = self.allocator.allocate_range(words) {
            return Some(range);
        }
        // Growing copies the buffer, so it grows by at least a half.
        let growth = words.max(self.word_count() / 2);
        self.allocator.grow_to(self.word_count().saturating_add(growth).min(self.words_max));
        self.allocator.allocate_range(words).ok()
    }

    /// Adds patches for what has changed of each source that is in the arena.
    pub(super) fn gather_changes(&mut self, replica: &mut Replica) {
        // The last frame's lists are empty, and are kept for their memory.
        let spare_lists = Mutex::new(std::mem::take(&mut self.source_patches));
        self.source_patches = replica.map_shares(|share| {
            let mut patches = spare_lists.lock().ok().and_then(|mut lists| lists.pop()).unwrap_or_default();
            for listed in share {
                if let Some(allocation) = self.sources.get(&listed.source().header().id) {
                    let is_new = allocation.first_sweep == self.sweep_count;
                    allocation.gather_changes(listed, is_new, &mut patches);
                }
            }
            patches
        });
    }

    /// The number of patches that wait to be uploaded.
    pub(super) fn patch_count(&self) -> usize {
        self.source_patches.iter().map(Patches::count).sum::<usize>() + self.shared_patches.count()
    }

    /// Moves the patches to the end of `upload`.
    pub(super) fn take_patches(&mut self, upload: &mut Vec<u32>) {
        let mut shares: Vec<_> = self.source_patches.iter_mut().chain([&mut self.shared_patches]).collect();
        patches::take_all(&mut shares, upload);
    }
}
