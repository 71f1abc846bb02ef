//! The particles of one source, in slots that they keep for life.

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use prefetch_index::prefetch_index;

use crate::Segment;

/// Ages and lives are whole numbers of this many to a tick, so both ends compute the same life fraction.
pub const SUBTICKS: u32 = 16;

/// A particle's place in time. Ticks here are the low 32 bits of the stage's, and wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Particle {
    /// Counts the source's births, and wraps.
    pub index: u32,
    /// The first tick at which it is alive.
    pub born: u32,
    /// The tick at which its segments have `u = 0`.
    pub segment_start: u32,
    /// The ticks that its segments cover.
    pub span: u32,
    /// Its life, times [`SUBTICKS`], plus its age at `born`; both in subticks.
    timing: u32,
}

impl Particle {
    /// A particle that is `phase` subticks old at `born`, and lives for `life`, which is more.
    #[inline]
    pub(crate) fn new(index: u32, born: u32, phase: u32, life: u32) -> Self {
        Self { index, born, segment_start: born, span: 0, timing: life * SUBTICKS + phase }
    }

    /// Its age at `born`, in subticks.
    #[inline]
    pub fn phase(&self) -> u32 {
        self.timing % SUBTICKS
    }

    /// The age, in subticks, at which it is dead.
    #[inline]
    pub fn life(&self) -> u32 {
        self.timing / SUBTICKS
    }

    /// Its age at `tick`, in subticks.
    #[inline]
    pub fn age(&self, tick: u32) -> u32 {
        tick.wrapping_sub(self.born) * SUBTICKS + self.phase()
    }

    /// How many ticks after `tick` it is still alive at.
    #[inline]
    pub fn ticks_left(&self, tick: u32) -> u32 {
        (self.life() - self.age(tick) - 1) / SUBTICKS
    }

    /// The tick at which its segments have `u = 1`.
    #[inline]
    pub fn segment_end(&self) -> u32 {
        self.segment_start.wrapping_add(self.span)
    }
}

/// Slots come in pages of the width of the `live` words and of the vector that scans `wake`.
const PAGE: usize = 64;
const PAGES_PREFETCHED: usize = 6;

#[derive(Clone, Debug)]
struct Page {
    live: u64,
    /// The low byte of the tick after each slot's segments end. Scanning these finds a tick's work in a few cache lines.
    wake: [u8; PAGE],
}

impl Page {
    /// A bit for each slot whose segments may end just before `tick`.
    #[inline(always)]
    fn woken(&self, tick: u32) -> u64 {
        dispatch!(Level::baseline(), simd => equal_bytes(simd, &self.wake, tick as u8)) & self.live
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    pages: Vec<Page>,
    pub(crate) particles: Vec<Particle>,
    segments: Vec<Segment>,
    attributes: Vec<u32>,
    tracks: usize,
    attribute_count: usize,
    live: usize,
    /// No page before this one has a free slot.
    first_open_page: usize,
}

impl Slots {
    pub(crate) fn new(tracks: usize, attribute_count: usize) -> Self {
        Self {
            pages: Vec::new(),
            particles: Vec::new(),
            segments: Vec::new(),
            attributes: Vec::new(),
            tracks,
            attribute_count,
            live: 0,
            first_open_page: 0,
        }
    }

    #[inline]
    pub(crate) fn live(&self) -> usize {
        self.live
    }

    #[inline]
    pub(crate) fn is_live(&self, slot: usize) -> bool {
        self.pages.get(slot / PAGE).is_some_and(|page| page.live >> (slot % PAGE) & 1 == 1)
    }

    pub(crate) fn live_slots(&self) -> impl Iterator<Item = usize> + '_ {
        self.pages.iter().enumerate().flat_map(|(at, page)| set_bits(page.live).map(move |bit| at * PAGE + bit))
    }

    /// One past the highest live slot.
    pub(crate) fn extent(&self) -> usize {
        let last = self.pages.iter().rposition(|page| page.live != 0);
        last.map_or(0, |at| (at + 1) * PAGE - self.pages[at].live.leading_zeros() as usize)
    }

    #[inline(always)]
    pub(crate) fn segments(&self, slot: usize) -> &[Segment] {
        &self.segments[slot * self.tracks..][..self.tracks]
    }

    #[inline(always)]
    pub(crate) fn segments_mut(&mut self, slot: usize) -> &mut [Segment] {
        &mut self.segments[slot * self.tracks..][..self.tracks]
    }

    #[inline]
    pub(crate) fn attributes(&self, slot: usize) -> &[u32] {
        &self.attributes[slot * self.attribute_count..][..self.attribute_count]
    }

    #[inline(always)]
    pub(crate) fn attributes_mut(&mut self, slot: usize) -> &mut [u32] {
        &mut self.attributes[slot * self.attribute_count..][..self.attribute_count]
    }

    /// The lowest free slot, which is where a birth goes.
    #[inline(always)]
    pub(crate) fn lowest_free(&mut self) -> usize {
        while self.pages.get(self.first_open_page).is_some_and(|page| page.live == u64::MAX) {
            self.first_open_page += 1;
        }
        let taken = self.pages.get(self.first_open_page).map_or(0, |page| page.live.trailing_ones());
        self.first_open_page * PAGE + taken as usize
    }

    #[inline(always)]
    pub(crate) fn occupy(&mut self, slot: usize, particle: Particle) {
        if slot >= self.particles.len() {
            self.grow(slot + 1);
        }
        self.pages[slot / PAGE].live |= 1 << (slot % PAGE);
        self.particles[slot] = particle;
        self.live += 1;
    }

    /// Grows by an eighth, not by doubling: pools level off, and their slack is memory for every particle.
    #[cold]
    fn grow(&mut self, slots: usize) {
        fn resize<T: Clone>(vec: &mut Vec<T>, length: usize, value: T) {
            vec.reserve_exact(length - vec.len());
            vec.resize(length, value);
        }
        let slots = slots + slots / 8 + 3;
        resize(&mut self.pages, slots.div_ceil(PAGE), Page { live: 0, wake: [0; PAGE] });
        resize(&mut self.particles, slots, Particle::default());
        resize(&mut self.segments, slots * self.tracks, Segment::default());
        resize(&mut self.attributes, slots * self.attribute_count, 0);
    }

    #[inline(always)]
    pub(crate) fn free(&mut self, slot: usize) {
        self.pages[slot / PAGE].live &= !(1 << (slot % PAGE));
        self.first_open_page = self.first_open_page.min(slot / PAGE);
        self.live -= 1;
    }

    #[inline(always)]
    pub(crate) fn set_span(&mut self, slot: usize, start: u32, span: u32) {
        let particle = &mut self.particles[slot];
        particle.segment_start = start;
        particle.span = span;
        self.pages[slot / PAGE].wake[slot % PAGE] = particle.segment_end().wrapping_add(1) as u8;
    }

    /// Of the particles whose segments end just before `tick`, frees those whose life is over and lists the rest.
    /// `freed` is told the attributes of each that goes.
    #[inline(always)]
    pub(crate) fn wake(&mut self, tick: u32, due: &mut Vec<u32>, mut freed: impl FnMut(&[u32])) {
        for at in 0..self.pages.len() {
            for slot in set_bits(self.pages[at].woken(tick)).map(|bit| at * PAGE + bit) {
                let particle = &self.particles[slot];
                if particle.age(tick) >= particle.life() {
                    freed(self.attributes(slot));
                    self.free(slot);
                } else if particle.segment_end().wrapping_add(1) == tick {
                    due.push(slot as u32);
                }
            }
        }
    }

    /// Starts loading what [`Slots::prefetch`] scans, or the start of it, from which the processor goes on by itself.
    #[inline(always)]
    pub(crate) fn prefetch_pages(&self) {
        for page in self.pages.iter().take(PAGES_PREFETCHED) {
            prefetch_index(page.wake.as_slice(), 0);
            prefetch_index(page.wake.as_slice(), PAGE - 1);
        }
    }

    /// Starts loading the slots that will wake at `tick`, and calls `also` with each.
    #[inline(always)]
    pub(crate) fn prefetch(&self, tick: u32, mut also: impl FnMut(usize)) {
        for (at, page) in self.pages.iter().enumerate() {
            for slot in set_bits(page.woken(tick)).map(|bit| at * PAGE + bit) {
                prefetch_index(&self.particles, slot);
                prefetch_index(&self.attributes, slot * self.attribute_count);
                prefetch_index(&self.segments, slot * self.tracks);
                prefetch_index(&self.segments, ((slot + 1) * self.tracks).saturating_sub(1));
                also(slot);
            }
        }
    }

    /// Frees what dies in the `ticks` after `tick`. Returns false if some segments needed renewing in them.
    pub(crate) fn skip(&mut self, tick: u32, ticks: u64, mut freed: impl FnMut(&[u32])) -> bool {
        for slot in 0..self.particles.len() {
            let particle = self.particles[slot];
            if self.is_live(slot) && u64::from(particle.segment_end().wrapping_sub(tick)) < ticks {
                if particle.ticks_left(particle.segment_end()) > 0 {
                    return false;
                }
                freed(self.attributes(slot));
                self.free(slot);
            }
        }
        true
    }

    /// The memory of one slot.
    pub(crate) fn slot_bytes(&self) -> usize {
        size_of::<Particle>() + self.tracks * size_of::<Segment>() + self.attribute_count * size_of::<u32>()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.particles.capacity() * self.slot_bytes() + self.pages.capacity() * size_of::<Page>()
    }
}

#[inline(always)]
fn equal_bytes<S: Simd>(simd: S, bytes: &[u8; PAGE], byte: u8) -> u64 {
    u8x64::load_array_ref(simd, bytes).simd_eq(byte).to_bitmask()
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
