//! Gathers the blocks of a variant that is being made into pages.

use std::collections::BTreeMap;

use bytes::Bytes;
use emberline_proto::{limits, v1};
use prost::Message;

use super::birth_note::BirthNote;
use crate::bits::BitWriter;

/// One source's part of the page in hand.
#[derive(Debug, Default)]
struct OpenStrand {
    ticks: u32,
    blocks: Vec<u8>,
    births: BitWriter,
}

/// Writes the pages of one variant, in order.
#[derive(Debug)]
pub struct PageWriter {
    /// The page in hand, but for its strands.
    page: v1::VariantPage,
    /// Every source so far, by its number.
    sources: Vec<v1::VariantSource>,
    strands: BTreeMap<usize, OpenStrand>,
}

impl PageWriter {
    /// Begins page 0 of a variant that is made at `scale`.
    pub fn new(scale: f32) -> Self {
        Self { page: v1::VariantPage { scale, ..Default::default() }, sources: Vec::new(), strands: BTreeMap::new() }
    }

    /// Adds a source that begins in the page in hand, and returns its number.
    pub fn add_source(&mut self, source: v1::VariantSource) -> usize {
        self.page.sources.push(source);
        self.sources.push(source);
        self.sources.len() - 1
    }

    /// Adds a source's block of the variant's `tick`, with a note for each of its births.
    pub fn add_block(&mut self, source: usize, tick: u32, block: &[u8], births: &[BirthNote]) {
        let strand = self.strands.entry(source).or_default();
        strand.ticks |= 1 << (tick % limits::VARIANT_PAGE_TICKS);
        strand.blocks.extend_from_slice(block);

        let mut previous = BirthNote::default();
        for note in births {
            note.write(&previous, &self.sources[source], &mut strand.births);
            previous = *note;
        }
    }

    /// Says how many particles one tick has, and how far from the instance they reach.
    pub fn include(&mut self, particles: usize, radius: f32) {
        self.page.particles = self.page.particles.max(particles as u32);
        self.page.radius = self.page.radius.max(radius);
    }

    /// Returns the page in hand, and begins the next. The last page states the variant's `length`.
    pub fn finish_page(&mut self, length: Option<u32>) -> Bytes {
        let next_page = v1::VariantPage { radius: self.page.radius, ..Default::default() };
        let mut page = std::mem::replace(&mut self.page, next_page);
        page.length = length;
        for (source, mut strand) in std::mem::take(&mut self.strands) {
            strand.births.align();
            page.strands.push(v1::Strand {
                source: source as u32,
                ticks: strand.ticks,
                blocks: strand.blocks.into(),
                births: Bytes::copy_from_slice(strand.births.bytes()),
            });
        }
        page.encode_to_vec().into()
    }
}
