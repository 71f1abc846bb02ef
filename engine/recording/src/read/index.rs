//! Where a file's keyframes, assets and variants are, and what its markers and gaps say.
//!
//! # How it works
//!
//! The message indexes after a chunk tell which channels it has, so most chunks need not be decompressed. They have no
//! checksum, so a chunk is decompressed too whenever they are missing or disagree with it.
//!
//! | the chunk's indexes list | what is done |
//! | --- | --- |
//! | ticks, and perhaps events and violations | nothing |
//! | those, and one keyframe | the keyframe's tick is taken from its index |
//! | a marker, a gap, a variant, several keyframes, no ticks, or a time outside the chunk's | the chunk is decompressed |

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use emberline_codec::VariantName;
use emberline_proto::{AssetHash, Tick, limits, v1};

use super::chunk::ChunkMessages;
use super::fields::take_u64;
use super::file::McapFile;
use super::message::Message;
use super::record::{Chunk, FileRange, Found, MessageIndex, Record};
use crate::description::Description;
use crate::format::channel::{Channel, ChannelIds};
use crate::format::limits::{INDEXED_MAX, MARKERS_MAX};

/// The bytes that a message index has for each message: a time and an offset.
const INDEX_ENTRY_BYTES: usize = 16;

/// A place from which reading can start.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyframeLocation {
    /// The keyframe's tick.
    pub(super) tick: Tick,
    /// The offset of the chunk that holds the keyframe.
    pub(super) chunk_offset: u64,
}

/// What has been found in a file so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// The file's keyframes, in rising order of tick.
    pub(super) keyframes: Vec<KeyframeLocation>,
    /// Where each asset's content is.
    pub(super) assets: BTreeMap<AssetHash, FileRange>,
    /// Each variant's name, with the offset of each chunk that has pages of it.
    pub(super) variant_chunks: BTreeSet<(VariantName, u64)>,
    /// The file's markers, in order.
    pub(super) markers: Vec<v1::TimedMarker>,
    /// The gaps that the file's writer marked, in order.
    pub(super) gaps: Vec<v1::Gap>,
    /// Whether all the records have been seen, and the file has its ending.
    pub(super) is_finished: bool,
    /// The offset of the first record that has not been seen whole.
    next_offset: u64,
}

impl Index {
    /// Makes an empty index of a file whose records start at an offset.
    pub(super) fn starting_at(offset: u64) -> Self {
        Self { next_offset: offset, ..Self::default() }
    }

    /// Adds the records that have not been seen yet, up to the file's present end.
    pub(super) fn catch_up(&mut self, file: &McapFile, description: &Description) -> io::Result<()> {
        let mut latest_chunk: Option<ChunkListing> = None;
        while !self.is_finished {
            let Found { record, next_offset } = file.record_at(self.next_offset)?;
            self.next_offset = next_offset;
            if let Record::MessageIndex(message_index) = record {
                if let Some(listing) = &mut latest_chunk {
                    listing.add(message_index, &file.channel_ids);
                }
                continue;
            }

            // Any other record ends a chunk's indexes. After damage or a cut, some of them may be missing.
            if let Some(mut listing) = latest_chunk.take() {
                listing.needs_reading |= matches!(record, Record::Damage | Record::Cut);
                self.add_chunk(&listing, file, description)?;
            }
            match record {
                Record::Chunk(chunk) => latest_chunk = Some(ChunkListing::new(chunk)),
                Record::Asset { hash, content } => self.add_asset(hash, content),
                Record::DataEnd { .. } | Record::Cut => {
                    self.is_finished = file.has_ending()?;
                    break;
                }
                Record::MessageIndex(_) | Record::Other | Record::Damage => {}
            }
        }
        Ok(())
    }

    fn add_chunk(&mut self, listing: &ChunkListing, file: &McapFile, description: &Description) -> io::Result<()> {
        let chunk = &listing.chunk;
        if listing.has_ticks && !listing.needs_reading {
            if let Some(time_ns) = listing.keyframe_time_ns {
                self.add_keyframe(description.tick_at(time_ns), chunk.offset);
            }
            return Ok(());
        }

        // A damaged chunk adds nothing here. A cursor names the damage, when it gets there.
        let Ok(messages) = ChunkMessages::read(file, chunk)? else { return Ok(()) };
        for message in messages {
            match message.channel {
                Channel::Keyframes => self.add_keyframe(description.tick_at(message.time_ns), chunk.offset),
                Channel::Markers => self.add_marker(message),
                Channel::Gaps => self.add_gap(message),
                Channel::Variants => self.add_variant_page(message, chunk.offset),
                Channel::Ticks | Channel::Events | Channel::Violations => {}
            }
        }
        Ok(())
    }

    fn add_keyframe(&mut self, tick: Tick, chunk_offset: u64) {
        // A seek searches the list by halves, so it must stay in order whatever the file holds.
        let is_in_order = self.keyframes.last().is_none_or(|last| last.tick < tick);
        if is_in_order && self.keyframes.len() < INDEXED_MAX {
            self.keyframes.push(KeyframeLocation { tick, chunk_offset });
        }
    }

    fn add_asset(&mut self, hash: AssetHash, content: FileRange) {
        if self.assets.len() < INDEXED_MAX {
            self.assets.insert(hash, content);
        }
    }

    fn add_variant_page(&mut self, message: Message, chunk_offset: u64) {
        if self.variant_chunks.len() < INDEXED_MAX
            && let Ok(v1::StoredVariant { pages: Some(pages), .. }) = message.decode_note()
        {
            self.variant_chunks.insert((VariantName(pages.name), chunk_offset));
        }
    }

    fn add_marker(&mut self, message: Message) {
        if self.markers.len() < MARKERS_MAX
            && let Ok(marker) = message.decode_note::<v1::TimedMarker>()
            && marker.label.len() <= limits::NAME_BYTES_MAX
        {
            self.markers.push(marker);
        }
    }

    fn add_gap(&mut self, message: Message) {
        if self.gaps.len() < MARKERS_MAX
            && let Ok(mut gap) = message.decode_note::<v1::Gap>()
        {
            // A cause may be megabytes long, and truncating alone would keep that memory.
            gap.cause.truncate(gap.cause.floor_char_boundary(limits::NAME_BYTES_MAX));
            gap.cause.shrink_to_fit();
            self.gaps.push(gap);
        }
    }
}

/// A chunk, and what its message indexes have said of it so far.
struct ChunkListing {
    chunk: Chunk,
    /// The time of the chunk's keyframe, if it has exactly one.
    keyframe_time_ns: Option<u64>,
    has_ticks: bool,
    /// Whether the indexes may be wrong, or list something that only the chunk itself can tell.
    needs_reading: bool,
}

impl ChunkListing {
    fn new(chunk: Chunk) -> Self {
        Self { chunk, keyframe_time_ns: None, has_ticks: false, needs_reading: false }
    }

    fn add(&mut self, mut index: MessageIndex, channel_ids: &ChannelIds) {
        let chunk_times = self.chunk.start_ns..=self.chunk.end_ns;
        let first_time_ns = take_u64(&mut index.list_start).filter(|time_ns| chunk_times.contains(time_ns));
        if first_time_ns.is_none() {
            self.needs_reading = true;
        }
        match channel_ids.channel(index.channel_id) {
            Some(Channel::Keyframes) if index.list_bytes == INDEX_ENTRY_BYTES => self.keyframe_time_ns = first_time_ns,
            Some(Channel::Ticks) => self.has_ticks = true,
            Some(Channel::Events | Channel::Violations) => {}
            Some(Channel::Keyframes | Channel::Markers | Channel::Gaps | Channel::Variants) | None => {
                self.needs_reading = true
            }
        }
    }
}
