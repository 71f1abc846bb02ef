//! Stores the particles of one source, each in a slot that it keeps for life.
//!
//! # How it works
//! A birth takes the lowest free slot, so both ends put it in the same one without a word about it. A slot's timing,
//! segments and attributes lie in three flat arrays.
//!
//! At most ticks a particle needs nothing. To find the few that do without reading the rest, each slot has a *wake
//! byte*: the low byte of the first tick that its segments do not cover. The slots come in pages of 64, and one vector
//! comparison tests a page's wake bytes against the tick.
//!
//! Take a particle that is born at tick 1000, 4 subticks old, with a life of 1600 subticks:
//!
//! ```text
//! tick    age    what happens                      segments cover    wake byte
//! 1000      4    it is born                        1000 to 1062      1063 mod 256 = 39
//! 1063   1012    it wakes, and is due: renewed     1062 to 1099      1100 mod 256 = 76
//! 1100   1604    it wakes, and is dead: freed
//! ```
//!
//! No segment outlasts its particle, so the same scan finds deaths, and they cost no bits. A particle that is held for
//! longer than 256 ticks also wakes early, each time that the low byte matches, and is then left alone.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use prefetch_index::prefetch_index;

use super::particle::Particle;
use super::segment::Segment;

/// The number of slots in a page: the bits of its `live` word, and the bytes of the vector that scans it.
const PAGE_SLOTS: usize = 64;

/// The number of leading pages that are prefetched. From there the processor follows the scan by itself.
const PAGES_PREFETCHED: usize = 6;

/// What a tick's scan reads about 64 neighbouring slots.
#[derive(Clone, Debug)]
struct Page {
    /// A bit for each slot, which is set while it holds a particle.
    live: u64,
    /// The low byte of each slot's [`Particle::wake_tick`].
    wake_bytes: [u8; PAGE_SLOTS],
}

impl Page {
    /// A page whose slots are all free.
    const EMPTY: Self = Self { live: 0, wake_bytes: [0; PAGE_SLOTS] };

    /// A bit for each live slot whose segments may end just before `tick`.
    #[inline(always)]
    fn woken(&self, tick: u32) -> u64 {
        dispatch!(Level::baseline(), simd => equal_bytes(simd, &self.wake_bytes, tick as u8)) & self.live
    }
}

/// The particles of one source, by slot.
#[derive(Clone, Debug)]
pub(crate) struct Slots {
    /// Which slots are live, and when each wakes.
    pages: Vec<Page>,
    /// The timing of each slot's particle. Its length is the number of slots that have memory.
    particles: Vec<Particle>,
    /// `track_count` segments for each slot.
    segments: Vec<Segment>,
    /// `attribute_count` numbers for each slot.
    attributes: Vec<u32>,
    /// The number of tracks that a particle has.
    track_count: usize,
    /// The number of attributes that a particle has.
    attribute_count: usize,
    /// The number of slots that hold a particle.
    live_count: usize,
    /// No page before this one has a free slot.
    first_open_page: usize,
}

impl Slots {
    /// Storage for particles that have this many tracks and attributes. It takes no memory before the first birth.
    pub(crate) fn new(track_count: usize, attribute_count: usize) -> Self {
        Self {
            pages: Vec::new(),
            particles: Vec::new(),
            segments: Vec::new(),
            attributes: Vec::new(),
            track_count,
            attribute_count,
            live_count: 0,
            first_open_page: 0,
        }
    }

    /// The number of slots that hold a particle.
    #[inline]
    pub(crate) fn live_count(&self) -> usize {
        self.live_count
    }

    /// The number of slots that have memory.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.particles.len()
    }

    /// Whether `slot`, which may be any number, holds a particle.
    #[inline]
    pub(crate) fn is_live(&self, slot: usize) -> bool {
        self.pages.get(slot / PAGE_SLOTS).is_some_and(|page| page.live >> (slot % PAGE_SLOTS) & 1 == 1)
    }

    /// The slots that hold a particle, in ascending order.
    pub(crate) fn live_slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.pages.iter().enumerate().flat_map(|(page_index, page)| slots_of(page_index, page.live))
    }

    /// One past the highest live slot, or 0 if there is none.
    pub(crate) fn extent(&self) -> usize {
        let Some(last_page) = self.pages.iter().rposition(|page| page.live != 0) else { return 0 };
        let free_at_end = self.pages[last_page].live.leading_zeros() as usize;
        (last_page + 1) * PAGE_SLOTS - free_at_end
    }

    /// The timing of a slot's particle.
    #[inline(always)]
    pub(crate) fn particle(&self, slot: usize) -> &Particle {
        &self.particles[slot]
    }

    /// A slot's current segment of each track.
    #[inline(always)]
    pub(crate) fn segments(&self, slot: usize) -> &[Segment] {
        &self.segments[slot * self.track_count..][..self.track_count]
    }

    /// A slot's current segment of each track, for writing.
    #[inline(always)]
    pub(crate) fn segments_mut(&mut self, slot: usize) -> &mut [Segment] {
        &mut self.segments[slot * self.track_count..][..self.track_count]
    }

    /// A slot's attributes, as their quantised numbers.
    #[inline]
    pub(crate) fn attributes(&self, slot: usize) -> &[u32] {
        &self.attributes[slot * self.attribute_count..][..self.attribute_count]
    }

    /// A slot's attributes, for writing.
    #[inline(always)]
    pub(crate) fn attributes_mut(&mut self, slot: usize) -> &mut [u32] {
        &mut self.attributes[slot * self.attribute_count..][..self.attribute_count]
    }

    /// The lowest free slot, which is where a birth goes. It may have no memory yet.
    #[inline(always)]
    pub(crate) fn lowest_free(&mut self) -> usize {
        while self.pages.get(self.first_open_page).is_some_and(|page| page.live == u64::MAX) {
            self.first_open_page += 1;
        }
        let taken = self.pages.get(self.first_open_page).map_or(0, |page| page.live.trailing_ones());
        self.first_open_page * PAGE_SLOTS + taken as usize
    }

    /// Puts a particle in a free slot. The caller then fills in its attributes, its segments and its span.
    #[inline(always)]
    pub(crate) fn occupy(&mut self, slot: usize, particle: Particle) {
        if slot >= self.particles.len() {
            self.grow(slot + 1);
        }
        self.pages[slot / PAGE_SLOTS].live |= 1 << (slot % PAGE_SLOTS);
        self.particles[slot] = particle;
        self.live_count += 1;
    }

    /// Gives memory to at least `slots_needed` slots.
    #[cold]
    fn grow(&mut self, slots_needed: usize) {
        // This grows by an eighth, and not by doubling: a source's population levels off, and slack would then be
        // wasted for good. The 3 keeps a small source from growing at every birth.
        let capacity = slots_needed + slots_needed / 8 + 3;
        resize_exactly(&mut self.pages, capacity.div_ceil(PAGE_SLOTS), Page::EMPTY);
        resize_exactly(&mut self.particles, capacity, Particle::default());
        resize_exactly(&mut self.segments, capacity * self.track_count, Segment::default());
        resize_exactly(&mut self.attributes, capacity * self.attribute_count, 0);
    }

    /// Removes a live slot's particle.
    #[inline(always)]
    pub(crate) fn free(&mut self, slot: usize) {
        self.pages[slot / PAGE_SLOTS].live &= !(1 << (slot % PAGE_SLOTS));
        self.first_open_page = self.first_open_page.min(slot / PAGE_SLOTS);
        self.live_count -= 1;
    }

    /// Says that a slot's segments cover `span` ticks from the tick `start`, and has it wake after them.
    #[inline(always)]
    pub(crate) fn set_span(&mut self, slot: usize, start: u32, span: u32) {
        let particle = &mut self.particles[slot];
        particle.segment_start = start;
        particle.span = span;
        self.pages[slot / PAGE_SLOTS].wake_bytes[slot % PAGE_SLOTS] = particle.wake_tick() as u8;
    }

    /// Visits the particles whose segments end just before `tick`. It frees those whose life is over, and appends the
    /// slots of the rest to `due`. `on_free` is given the attributes of each particle that is freed.
    #[inline(always)]
    pub(crate) fn wake(&mut self, tick: u32, due: &mut Vec<u32>, mut on_free: impl FnMut(&[u32])) {
        for page_index in 0..self.pages.len() {
            for slot in slots_of(page_index, self.pages[page_index].woken(tick)) {
                let particle = &self.particles[slot];
                if particle.age(tick) >= particle.life() {
                    on_free(self.attributes(slot));
                    self.free(slot);
                } else if particle.wake_tick() == tick {
                    // The scan compared only the low byte of the tick.
                    due.push(slot as u32);
                }
            }
        }
    }

    /// Frees the particles that die in the `ticks` ticks after `tick`, and gives their attributes to `on_free`.
    ///
    /// Returns false if some segments needed renewing in those ticks.
    pub(crate) fn skip(&mut self, tick: u32, ticks: u64, mut on_free: impl FnMut(&[u32])) -> bool {
        for slot in 0..self.particles.len() {
            let particle = self.particles[slot];
            let ticks_covered = u64::from(particle.segment_end().wrapping_sub(tick));
            if !self.is_live(slot) || ticks_covered >= ticks {
                continue;
            }
            if particle.ticks_beyond_segments() > 0 {
                return false;
            }
            on_free(self.attributes(slot));
            self.free(slot);
        }
        true
    }

    /// Starts loading the first of the pages that [`Slots::prefetch`] scans.
    #[inline(always)]
    pub(crate) fn prefetch_pages(&self) {
        for page in self.pages.iter().take(PAGES_PREFETCHED) {
            // A page is not aligned to a cache line, so its two ends may be in different ones.
            prefetch_index(page.wake_bytes.as_slice(), 0);
            prefetch_index(page.wake_bytes.as_slice(), PAGE_SLOTS - 1);
        }
    }

    /// Starts loading the slots that will wake at `tick`, and calls `on_slot` with each.
    #[inline(always)]
    pub(crate) fn prefetch(&self, tick: u32, mut on_slot: impl FnMut(usize)) {
        for (page_index, page) in self.pages.iter().enumerate() {
            for slot in slots_of(page_index, page.woken(tick)) {
                let first_segment = slot * self.track_count;
                let last_segment = ((slot + 1) * self.track_count).saturating_sub(1);
                prefetch_index(&self.particles, slot);
                prefetch_index(&self.attributes, slot * self.attribute_count);
                prefetch_index(&self.segments, first_segment);
                prefetch_index(&self.segments, last_segment);
                on_slot(slot);
            }
        }
    }

    /// The bytes of memory that one slot takes.
    pub(crate) fn slot_bytes(&self) -> usize {
        size_of::<Particle>() + self.track_count * size_of::<Segment>() + self.attribute_count * size_of::<u32>()
    }

    /// The bytes of memory that all slots and pages take.
    pub(crate) fn heap_bytes(&self) -> usize {
        self.particles.capacity() * self.slot_bytes() + self.pages.capacity() * size_of::<Page>()
    }
}

/// Lengthens `items` to `length` without the spare capacity that `Vec::resize` would add.
fn resize_exactly<T: Clone>(items: &mut Vec<T>, length: usize, filler: T) {
    items.reserve_exact(length - items.len());
    items.resize(length, filler);
}

/// A bit for each of `bytes` that equals `byte`.
#[inline(always)]
fn equal_bytes<S: Simd>(simd: S, bytes: &[u8; PAGE_SLOTS], byte: u8) -> u64 {
    u8x64::load_array_ref(simd, bytes).simd_eq(byte).to_bitmask()
}

/// The slots of a page that the bits of `mask` stand for, in ascending order.
#[inline(always)]
fn slots_of(page_index: usize, mask: u64) -> impl Iterator<Item = usize> {
    set_bits(mask).map(move |bit| page_index * PAGE_SLOTS + bit)
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        // This clears the lowest set bit.
        word &= word.wrapping_sub(1);
        lowest
    })
}
