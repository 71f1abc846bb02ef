//! Takes one source of a variant through its blocks, tick by tick.

use std::sync::Arc;

use emberline_proto::{Tick, limits};
use glam::{DVec3, Quat};

use super::listed::{Change, Listed, MISSING_BLOCK};
use crate::bits::BitReader;
use crate::error::{DecodeError, require};
use crate::source::{Audience, BlockTargets, Header, Played, Source, SourceId, SpawnKey};
use crate::variant::{BirthNote, Page, SourceEntry, Variant, VariantName};

/// A place in the blocks of one source of a variant.
///
/// The source's tick is one more than the variant's, so that it can begin at the tick before its first page.
#[derive(Clone, Debug)]
pub(super) struct StrandReader {
    variant: Arc<Variant>,
    /// The source's number in the variant.
    number: usize,
    pub(super) entry: Arc<SourceEntry>,
    /// The page of the latest tick.
    page: Option<Arc<Page>>,
    /// How many bytes of that page's blocks have been read.
    block_bytes: usize,
    /// How many bits of that page's notes of births have been read.
    birth_bits: usize,
}

impl StrandReader {
    pub(super) fn new(variant: Arc<Variant>, number: usize, entry: Arc<SourceEntry>) -> Self {
        Self { variant, number, entry, page: None, block_bytes: 0, birth_bits: 0 }
    }

    /// Takes `source` through its next tick, and leaves in `targets` what that wrote. Each birth goes to `on_birth`
    /// with its slot. Returns false, and does nothing, if the tick's page has not come.
    pub(super) fn read_tick(
        &mut self,
        source: &mut Source,
        targets: &mut BlockTargets,
        room_bytes: usize,
        mut on_birth: impl FnMut(&mut Source, usize, BirthNote),
    ) -> Result<bool, DecodeError> {
        let page_ticks = u64::from(limits::VARIANT_PAGE_TICKS);
        let tick_in_page = source.tick().0 % page_ticks;
        if tick_in_page == 0 {
            let Some(page) = self.variant.page((source.tick().0 / page_ticks) as usize) else { return Ok(false) };
            self.page = Some(page);
            self.block_bytes = 0;
            self.birth_bits = 0;
        }

        targets.slots.clear();
        targets.groups.clear();
        source.advance(&mut targets.slots);
        targets.groups.extend(source.due_groups());
        let strand = self.page.as_ref().and_then(|page| page.strand(self.number));
        let Some(strand) = strand.filter(|strand| strand.ticks >> tick_in_page & 1 == 1) else {
            require(targets.slots.is_empty() && targets.groups.is_empty(), MISSING_BLOCK)?;
            return Ok(true);
        };

        let first_index = source.next_index();
        let block = &mut BitReader::new(&strand.blocks[self.block_bytes..]);
        source.read_track_block(block, targets, room_bytes)?;
        self.block_bytes += block.position().div_ceil(8);

        // The births are the last of the slots that the block wrote.
        let births = source.next_index().wrapping_sub(first_index) as usize;
        let notes = &mut BitReader::resume(&strand.births, self.birth_bits);
        let mut note = BirthNote::default();
        for &slot in &targets.slots[targets.slots.len() - births..] {
            note = BirthNote::read(&note, &self.entry.message, notes)?;
            on_birth(source, slot as usize, note);
        }
        self.birth_bits = notes.position();
        Ok(true)
    }
}

/// Names one source of one variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StrandId {
    variant: VariantName,
    number: usize,
}

/// A source of a whole variant, which a renderer can hold once for all the plays that show it unaltered.
#[derive(Clone, Copy, Debug)]
pub struct SharedStrand<'a> {
    played: &'a Played,
}

impl<'a> SharedStrand<'a> {
    /// The strand that a source shows, if that is whole and the source's play alters nothing of it.
    pub fn of(source: &'a Source) -> Option<Self> {
        let played = source.played()?;
        (played.is_unaltered() && played.variant.length().is_some()).then_some(Self { played })
    }

    /// What is the same for every source that shows this strand.
    pub fn id(&self) -> StrandId {
        StrandId { variant: self.played.variant.name(), number: self.played.number }
    }

    /// Plays the strand from its start, and calls `on_change` with all that each tick writes. The source's tick is then
    /// the one that a play's source has at the same point.
    pub fn replay(&self, mut on_change: impl FnMut(&Source, Change)) -> Result<(), DecodeError> {
        let Played { variant, number, .. } = self.played;
        let pages = (0..).map_while(|page_number| Some((page_number, variant.page(page_number)?)));
        let mut entries = pages.filter_map(|(page_number, page)| {
            let entry = page.sources.get(number.checked_sub(page.first_source)?)?;
            Some((page_number, entry.clone()))
        });
        let Some((page_number, entry)) = entries.next() else { return Ok(()) };

        let header = Header {
            id: SourceId(0),
            look: entry.look.clone(),
            origin: DVec3::ZERO,
            space: entry.space,
            scale: 1.0,
            size_scale: 1.0,
            owner: 0,
            audience: Audience::PUBLIC,
            spawn_key: SpawnKey::default(),
        };
        let played = Played::new(variant.clone(), *number, Quat::IDENTITY);
        let mut listed = Listed::entering(Source::new_played(header, played, tick_before_page(page_number)), None);
        let mut reader = StrandReader::new(variant.clone(), *number, entry);
        let targets = &mut BlockTargets::default();
        while reader.read_tick(listed.source_mut(), targets, limits::VIEW_STATE_BYTES_MAX, |_, _, _| {})? {
            listed.note_written(targets);
            listed.take_changes(false, &mut on_change);
        }
        Ok(())
    }
}

/// The tick that a source begins at, if it begins in this page.
pub(super) fn tick_before_page(page_number: usize) -> Tick {
    Tick(page_number as u64 * u64::from(limits::VARIANT_PAGE_TICKS))
}
