//! The decoded state of one view's stream, and how a frame is applied to it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use emberline_proto::{Tick, limits, v1};

use super::listed::Listed;
use super::local_plays::LocalPlays;
use super::playout::Playout;
use super::variant_table::VariantTable;
use crate::error::{DecodeError, require, require_at_most};
use crate::look::Look;
use crate::source::{BlockTargets, Source};
use crate::variant::VariantStore;
use crate::view::{Openings, Snapshot, SourceSnapshot, is_sound_environment};

/// Every tick is below this, so that it is exact as an `f64` and sums of ticks cannot overflow.
const TICK_LIMIT: u64 = 1 << 52;

/// While one source is advanced, the due slots of the source this far ahead are prefetched.
const SLOT_PREFETCH_DISTANCE: usize = 2;
/// The tables of a source are prefetched this far ahead, since finding its due slots reads them.
const TABLE_PREFETCH_DISTANCE: usize = 2 * SLOT_PREFETCH_DISTANCE;

/// A chunk of the list is worth waking a thread for if it holds this many particles.
#[cfg(not(target_family = "wasm"))]
const CHUNK_PARTICLES_MIN: usize = 32_768;
/// The most chunks that the list is split into.
#[cfg(not(target_family = "wasm"))]
const CHUNKS_MAX: usize = 16;

/// The decoded state of one view's stream. A new stream takes a new replica.
#[derive(Clone, Debug, Default)]
pub struct Replica {
    /// The tick of the latest frame, or `None` before the first.
    tick: Option<Tick>,
    /// The game's clock at that tick, if a game server has given one.
    game_time: Option<f64>,
    /// The height of the level ground, if there is one.
    ground: Option<f64>,
    /// Where the level ground gives way to what lies below it.
    openings: Openings,
    /// The light, fog and sky.
    environment: v1::Environment,
    /// The latest sounds that nobody has taken, oldest first.
    cues: VecDeque<v1::Cue>,
    /// The table of looks that keyframes name, by id.
    looks: BTreeMap<u64, Arc<Look>>,
    /// The sources that the stream lists, in order of id.
    pub(super) listed: Vec<Listed>,
    pub(super) variants: VariantTable,
    /// The sources that have been made of plays.
    pub(super) playout: Playout,
    pub(super) local_plays: LocalPlays,
    /// The moment that the plays have been decoded for, unless anything has changed since.
    pub(super) played_to: Option<f32>,
}

/// Applying a frame.
impl Replica {
    /// An empty replica that keeps whole variants in `store`, and finds there those that its stream does not carry.
    pub fn with_store(store: VariantStore) -> Self {
        Self { variants: VariantTable::with_store(store), ..Self::default() }
    }

    /// Empties the replica for a new stream. Its store and its host's own plays stay.
    pub fn restart(&mut self) {
        let local_plays = std::mem::take(&mut self.local_plays);
        *self = Self { variants: self.variants.emptied(), local_plays, ..Self::default() };
    }

    /// Applies the stream's next frame. After an error the replica is unusable.
    ///
    /// Plays are only listed, which is all that serving needs. [`Replica::play_to`] makes their particles.
    pub fn apply(&mut self, mut frame: v1::Frame) -> Result<(), DecodeError> {
        let tick = Tick(frame.tick);
        let is_later = self.tick.is_none_or(|previous| previous < tick);
        require(is_later && frame.tick < TICK_LIMIT, "a tick out of order")?;
        self.tick = Some(tick);
        self.played_to = None;
        self.game_time = frame.game_time;

        self.apply_surroundings(&frame)?;
        self.queue_cues(std::mem::take(&mut frame.cues))?;
        if frame.forget_looks {
            self.looks.clear();
        }
        self.add_looks(std::mem::take(&mut frame.looks))?;
        self.variants.apply(&frame, &self.looks)?;

        // The order matters: gaps count the sources that have not left, and those that enter are at this tick already.
        self.remove_sources(&frame.left)?;
        self.playout.forget(&frame.left);
        self.assign_blocks(&frame.block_gaps, &frame.blocks)?;
        let used_bytes: usize = self.streamed().map(Source::heap_bytes).sum();
        let room_bytes = limits::VIEW_STATE_BYTES_MAX.saturating_sub(used_bytes);
        let added_bytes = self.advance_sources(tick, room_bytes)?;
        self.add_sources(tick, &frame.entered, room_bytes.saturating_sub(added_bytes))?;
        if !frame.entered.is_empty() || !frame.variants.is_empty() {
            self.link_plays();
        }
        Ok(())
    }

    /// Gives each play that lacks its variant that variant, if it is here by now.
    fn link_plays(&mut self) {
        for play in self.listed.iter_mut().filter_map(|listed| listed.source_mut().play_mut()) {
            if play.variant().is_none()
                && let Some(variant) = self.variants.find(play.name())
            {
                play.link(variant);
            }
        }
    }

    /// Takes the ground and the environment from a frame, each if it has one.
    fn apply_surroundings(&mut self, frame: &v1::Frame) -> Result<(), DecodeError> {
        if let Some(ground) = frame.ground {
            require(ground.height.is_none_or(f64::is_finite), "a ground that is not finite")?;
            self.ground = ground.height;
            self.openings = Openings::from_messages(&frame.openings)?;
        }
        if let Some(environment) = frame.environment {
            require(is_sound_environment(&environment), "a light, fog or sky out of range")?;
            self.environment = environment;
        }
        Ok(())
    }

    fn queue_cues(&mut self, cues: Vec<v1::Cue>) -> Result<(), DecodeError> {
        require_at_most(cues.len(), limits::TICK_CUES_MAX, "cues")?;
        self.cues.extend(cues);
        // A host that plays no sound never takes them, so the oldest make room.
        let excess = self.cues.len().saturating_sub(limits::TICK_CUES_MAX);
        self.cues.drain(..excess);
        Ok(())
    }

    fn add_looks(&mut self, entries: Vec<v1::LookEntry>) -> Result<(), DecodeError> {
        require_at_most(self.looks.len() + entries.len(), limits::VIEW_LOOKS_MAX, "looks")?;
        for entry in entries {
            let look = Look::new(entry.look.unwrap_or_default())?;
            self.looks.insert(entry.id, Arc::new(look));
        }
        Ok(())
    }

    /// Removes the sources with these ids, which must all be listed, and in ascending order.
    fn remove_sources(&mut self, ids: &[u64]) -> Result<(), DecodeError> {
        let mut leaving = ids.iter().copied().peekable();
        self.listed.retain(|listed| leaving.next_if_eq(&listed.id().0).is_none());
        require(leaving.next().is_none(), "a leaving source that is not listed, or is out of order")
    }

    /// Hands each block to its source. A block's gap is the number of sources between its own and the previous block's.
    fn assign_blocks(&mut self, gaps: &[u32], blocks: &[Bytes]) -> Result<(), DecodeError> {
        require(gaps.len() == blocks.len(), "blocks and gaps in different numbers")?;
        for listed in &mut self.listed {
            listed.block = None;
        }
        let mut remaining = self.listed.iter_mut();
        for (&gap, block) in gaps.iter().zip(blocks) {
            let Some(listed) = remaining.nth(gap as usize) else {
                return Err(DecodeError::Invalid("a block for a source that is not listed"));
            };
            listed.block = Some(block.clone());
        }
        Ok(())
    }

    /// Takes every listed source to `tick`, and returns the bytes of memory that their blocks added.
    fn advance_sources(&mut self, tick: Tick, room_bytes: usize) -> Result<usize, DecodeError> {
        let added_bytes = AtomicUsize::new(0);
        for result in self.map_streamed_chunks(|chunk| advance_chunk(chunk, tick, room_bytes, &added_bytes)) {
            result?;
        }
        Ok(added_bytes.into_inner())
    }

    /// Adds the sources that `keyframes` are copies of. Together they may take up to `room_bytes` of memory.
    fn add_sources(
        &mut self,
        tick: Tick,
        keyframes: &[v1::Keyframe],
        mut room_bytes: usize,
    ) -> Result<(), DecodeError> {
        if keyframes.is_empty() {
            return Ok(());
        }
        require_at_most(self.listed.len() + keyframes.len(), limits::VIEW_SOURCES_MAX, "sources")?;
        for keyframe in keyframes {
            let look = if keyframe.play.is_some() {
                Some(Source::play_look())
            } else {
                self.looks.get(&keyframe.look).cloned()
            };
            let look = look.ok_or(DecodeError::Invalid("a keyframe of an unknown look"))?;
            let source = Source::from_keyframe(keyframe, look, tick, room_bytes)?;
            room_bytes = room_bytes.saturating_sub(source.heap_bytes());
            let first_block = source.is_new().then(|| keyframe.first_block.clone());
            self.listed.push(Listed::entering(source, first_block));
        }
        self.listed.sort_by_key(Listed::id);
        let are_distinct = self.listed.is_sorted_by(|earlier, later| earlier.id() < later.id());
        require(are_distinct, "an entering source that is listed already")
    }
}

/// Takes one chunk of the list to `tick`. `added_bytes` counts how much of `room_bytes` all chunks have taken.
fn advance_chunk(
    chunk: &mut [Listed],
    tick: Tick,
    room_bytes: usize,
    added_bytes: &AtomicUsize,
) -> Result<(), DecodeError> {
    let mut targets = BlockTargets::default();
    for index in 0..chunk.len() {
        if let Some(ahead) = chunk.get(index + TABLE_PREFETCH_DISTANCE) {
            ahead.source().prefetch_tables();
        }
        if let Some(ahead) = chunk.get(index + SLOT_PREFETCH_DISTANCE) {
            ahead.source().prefetch(|_| {});
        }
        // Chunks that race for the last of the room can each overrun it by one source.
        let room_left = room_bytes.saturating_sub(added_bytes.load(Relaxed));
        let growth_bytes = chunk[index].advance(tick, &mut targets, room_left)?;
        // Most sources do not grow, and a write would take the counter's cache line from the other threads.
        if growth_bytes > 0 {
            added_bytes.fetch_add(growth_bytes, Relaxed);
        }
    }
    Ok(())
}

/// Reading the state.
impl Replica {
    /// The tick of the latest frame, or `None` before the first.
    pub fn tick(&self) -> Option<Tick> {
        self.tick
    }

    /// The game's clock at the latest frame, in seconds, if a game server has given one.
    pub fn game_time(&self) -> Option<f64> {
        self.game_time
    }

    /// The height of the level ground, if there is one.
    pub fn ground(&self) -> Option<f64> {
        self.ground
    }

    /// Where the level ground gives way to what lies below it.
    pub fn openings(&self) -> Openings {
        self.openings
    }

    /// The view's light, fog and sky.
    pub fn environment(&self) -> &v1::Environment {
        &self.environment
    }

    /// The sounds that have started since the last call, oldest first. The latest 1,024 are kept.
    pub fn take_cues(&mut self) -> impl Iterator<Item = v1::Cue> + '_ {
        self.cues.drain(..)
    }

    /// The sources that the stream lists, in order of id. A play is one of them, and what is made of it is not.
    pub fn streamed(&self) -> impl Iterator<Item = &Source> + Clone {
        self.listed.iter().map(Listed::source)
    }

    /// Calls `work` with each chunk of the stream's list, and returns its results in order. A small list is one chunk,
    /// and a large one is split between threads.
    pub(super) fn map_streamed_chunks<T: Send>(&mut self, work: impl Fn(&mut [Listed]) -> T + Send + Sync) -> Vec<T> {
        #[cfg(not(target_family = "wasm"))]
        {
            use rayon::prelude::*;
            let particles: usize = self.streamed().map(Source::live).sum();
            let chunk_count = (particles / CHUNK_PARTICLES_MIN).min(CHUNKS_MAX);
            if chunk_count > 1 {
                let sources_per_chunk = self.listed.len().div_ceil(chunk_count);
                return self.listed.par_chunks_mut(sources_per_chunk).map(work).collect();
            }
        }
        vec![work(&mut self.listed)]
    }

    /// Every look in the table, and then those of the variants and the sources, which the table may have forgotten.
    /// Looks may repeat.
    pub fn looks(&self) -> impl Iterator<Item = &Look> {
        let of_variants = self.variants.variants().flat_map(|variant| variant.looks());
        let of_sources = self.streamed().flat_map(Source::looks);
        self.looks.values().chain(of_variants).chain(of_sources).map(|look| &**look)
    }

    /// The sources and their latest blocks, to serve other views from. The snapshot has no interiors and no cues.
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            tick: self.tick.unwrap_or_default(),
            game_time: self.game_time,
            ground: self.ground,
            openings: self.openings,
            environment: self.environment,
            interiors: &[],
            cues: &[],
            asleep: None,
            sources: self
                .listed
                .iter()
                .map(|listed| SourceSnapshot::new(listed.source(), listed.block.clone()))
                .collect(),
        }
    }

    /// The frame that takes an empty replica to where this one is, so that the same later frames apply to both.
    pub fn keyframe(&self) -> v1::Frame {
        let distinct_looks: BTreeMap<_, _> = self.looks().map(|look| (look.id().0, look)).collect();
        let look_entries =
            distinct_looks.into_iter().map(|(id, look)| v1::LookEntry { id, look: Some(v1::Look::clone(look)) });
        v1::Frame {
            tick: self.tick.unwrap_or_default().0,
            game_time: self.game_time,
            ground: Some(v1::Ground::at(self.ground)),
            openings: self.openings.to_messages(),
            environment: Some(self.environment),
            looks: look_entries.collect(),
            variants: self.variants.to_messages(),
            entered: self.streamed().map(Source::keyframe).collect(),
            ..v1::Frame::default()
        }
    }
}
