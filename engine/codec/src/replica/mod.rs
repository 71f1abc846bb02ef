//! A viewer's copy of its draw list, kept up to date by frames.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use emberline_proto::{Tick, limits, v1};

use crate::environment::is_sound_environment;
use crate::error::{require, within};
use crate::slots::set_bits;
use crate::{DecodeError, Look, Openings, Published, Snapshot, Source};

/// A source in the list, with what a renderer that keeps its own copy has yet to see.
#[derive(Clone, Debug)]
pub struct Listed {
    source: Source,
    /// The latest frame's.
    block: Option<bytes::Bytes>,
    /// Whether it has entered since [`Listed::take_changes`], which makes every slot new.
    entered: bool,
    /// A bit for each slot that a block has written since then.
    written: Vec<u64>,
    /// The same for each group.
    written_groups: Vec<u64>,
    /// Whether it has entered, or had a block, since [`Listed::take_rewritten`].
    rewritten: bool,
}

/// The slots and the groups that one block wrote.
#[derive(Default)]
struct Written {
    slots: Vec<u32>,
    groups: Vec<u32>,
}

fn mark(bits: &mut Vec<u64>, places: &[u32]) {
    for &place in places {
        let word = place as usize / 64;
        if word >= bits.len() {
            bits.resize(word + 1, 0);
        }
        bits[word] |= 1 << (place % 64);
    }
}

/// Clears `bits`, and calls `each` with those that were set or, with `all`, with every place below `extent`.
fn take_marks(bits: &mut [u64], all: bool, extent: impl FnOnce() -> usize, mut each: impl FnMut(usize)) {
    if all {
        bits.fill(0);
        return (0..extent()).for_each(each);
    }
    for (at, word) in bits.iter_mut().enumerate() {
        for bit in set_bits(std::mem::take(word)) {
            each(at * 64 + bit);
        }
    }
}

/// A part of a source of particles that a block has written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// A slot, which may be free by now.
    Slot(usize),
    /// The tracks of a group, which has members.
    Group(u32),
}

impl Listed {
    /// Takes it to `tick`, with its block if it has one. Returns the memory that this added.
    fn advance(&mut self, tick: Tick, written: &mut Written, room_bytes: usize) -> Result<usize, DecodeError> {
        const MISSING: &str = "no block for a source whose segments have run out";
        let source = &mut self.source;
        let skipped = tick.0 - 1 - source.tick.0;
        require(skipped == 0 || source.skip(skipped), MISSING)?;
        written.slots.clear();
        written.groups.clear();
        source.advance(&mut written.slots);
        written.groups.extend(source.due_groups());
        let Some(block) = &self.block else {
            return require(written.slots.is_empty() && written.groups.is_empty(), MISSING).map(|()| 0);
        };
        let bytes_before = source.heap_bytes();
        source.read_block(block, &mut written.slots, &mut written.groups, room_bytes)?;
        self.rewritten = true;
        mark(&mut self.written, &written.slots);
        mark(&mut self.written_groups, &written.groups);
        Ok(source.heap_bytes().saturating_sub(bytes_before))
    }

    /// Its state.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Calls `changed` with what was written since the last call or, with `all`, with everything up to the extents.
    ///
    /// A particle that dies of age writes nothing.
    pub fn take_changes(&mut self, all: bool, mut changed: impl FnMut(&Source, Change)) {
        let all = std::mem::take(&mut self.entered) || all;
        let source = &self.source;
        take_marks(&mut self.written, all, || source.slot_extent(), |slot| changed(source, Change::Slot(slot)));
        if source.look().group_track_steps().is_empty() {
            return;
        }
        let group_changed = |number: usize| {
            if source.has_group(number as u32) {
                changed(source, Change::Group(number as u32));
            }
        };
        take_marks(&mut self.written_groups, all, || source.group_extent(), group_changed);
    }

    /// Whether it has entered the list, or had a block, since the last call.
    pub fn take_rewritten(&mut self) -> bool {
        std::mem::take(&mut self.rewritten)
    }

    /// Whether it has entered the list since [`Listed::take_changes`] was last called.
    pub fn is_new(&self) -> bool {
        self.entered
    }
}

/// How far ahead sources' due particles are loaded.
const PREFETCH_SOURCES: usize = 2;
/// A share of the list is worth waking a thread for from this size.
#[cfg(not(target_family = "wasm"))]
const SHARE_PARTICLES_MIN: usize = 32_768;
#[cfg(not(target_family = "wasm"))]
const SHARES_MAX: usize = 16;

/// The decoded state of one view's stream. A new stream takes a new replica.
#[derive(Clone, Debug, Default)]
pub struct Replica {
    tick: Option<Tick>,
    game_time: Option<f64>,
    ground: Option<f64>,
    openings: Openings,
    environment: v1::Environment,
    /// The latest that nobody has taken.
    cues: VecDeque<v1::Cue>,
    looks: BTreeMap<u64, Arc<Look>>,
    listed: Vec<Listed>,
}

impl Replica {
    /// Applies the stream's next frame.
    pub fn apply(&mut self, frame: v1::Frame) -> Result<(), DecodeError> {
        let tick = Tick(frame.tick);
        require(self.tick.is_none_or(|before| before < tick) && frame.tick < 1 << 52, "a tick out of order")?;
        (self.tick, self.game_time) = (Some(tick), frame.game_time);
        if let Some(ground) = frame.ground {
            require(ground.height.is_none_or(f64::is_finite), "a ground that is not finite")?;
            self.ground = ground.height;
            self.openings = Openings::from_messages(&frame.openings)?;
        }
        if let Some(environment) = frame.environment {
            require(is_sound_environment(&environment), "a light, fog or sky out of range")?;
            self.environment = environment;
        }
        within(frame.cues.len(), limits::TICK_CUES_MAX, "cues")?;
        self.cues.extend(frame.cues);
        self.cues.drain(..self.cues.len().saturating_sub(limits::TICK_CUES_MAX));
        if frame.forget_looks {
            self.looks.clear();
        }
        within(self.looks.len() + frame.looks.len(), limits::VIEW_LOOKS_MAX, "looks")?;
        for entry in frame.looks {
            self.looks.insert(entry.id, Arc::new(Look::new(entry.look.unwrap_or_default())?));
        }
        self.remove(&frame.left)?;
        let used_bytes: usize = self.sources().map(Source::heap_bytes).sum();
        let mut room_bytes = limits::VIEW_STATE_BYTES_MAX.saturating_sub(used_bytes);
        self.advance(tick, &frame.block_gaps, &frame.blocks, &mut room_bytes)?;
        self.enter(tick, &frame.entered, room_bytes)
    }

    fn remove(&mut self, left: &[u64]) -> Result<(), DecodeError> {
        let mut left = left.iter().peekable();
        self.listed.retain(|listed| left.next_if_eq(&&listed.source.header().id.0).is_none());
        require(left.next().is_none(), "a leaving source that is not listed, or is out of order")
    }

    fn advance(
        &mut self,
        tick: Tick,
        gaps: &[u32],
        blocks: &[bytes::Bytes],
        room_bytes: &mut usize,
    ) -> Result<(), DecodeError> {
        require(gaps.len() == blocks.len(), "blocks and gaps in different numbers")?;
        self.listed.iter_mut().for_each(|listed| listed.block = None);
        let mut rest = self.listed.iter_mut();
        for (&gap, block) in gaps.iter().zip(blocks) {
            rest.nth(gap as usize).ok_or(DecodeError::Invalid("a block for a source that is not listed"))?.block =
                Some(block.clone());
        }
        // Shares that race for the last of the room can each pass it by one source.
        let grown_bytes = AtomicUsize::new(0);
        let advance = |share: &mut [Listed]| {
            let mut written = Written::default();
            for at in 0..share.len() {
                let ahead = |sources| share.get(at + sources).map(Listed::source);
                ahead(2 * PREFETCH_SOURCES).inspect(|source| source.prefetch_tables());
                ahead(PREFETCH_SOURCES).inspect(|source| source.prefetch(|_| {}));
                let bytes =
                    share[at].advance(tick, &mut written, room_bytes.saturating_sub(grown_bytes.load(Relaxed)))?;
                if bytes > 0 {
                    grown_bytes.fetch_add(bytes, Relaxed);
                }
            }
            Ok(())
        };
        self.in_shares(advance).into_iter().collect::<Result<(), DecodeError>>()?;
        *room_bytes = room_bytes.saturating_sub(grown_bytes.into_inner());
        Ok(())
    }

    /// Gives `work` each share of the list, and returns its results in order. A large list is shared between threads.
    pub fn in_shares<T: Send>(&mut self, work: impl Fn(&mut [Listed]) -> T + Send + Sync) -> Vec<T> {
        #[cfg(not(target_family = "wasm"))]
        if let shares @ 2.. = (self.particles() / SHARE_PARTICLES_MIN).min(SHARES_MAX) {
            use rayon::prelude::*;
            let sources = self.listed.len().div_ceil(shares);
            return self.listed.par_chunks_mut(sources).map(work).collect();
        }
        vec![work(&mut self.listed)]
    }

    fn enter(&mut self, tick: Tick, keyframes: &[v1::Keyframe], mut room_bytes: usize) -> Result<(), DecodeError> {
        if keyframes.is_empty() {
            return Ok(());
        }
        within(self.listed.len() + keyframes.len(), limits::VIEW_SOURCES_MAX, "sources")?;
        for keyframe in keyframes {
            let look = self.looks.get(&keyframe.look).ok_or(DecodeError::Invalid("a keyframe of an unknown look"))?;
            let source = Source::from_keyframe(keyframe, look.clone(), tick, room_bytes)?;
            room_bytes = room_bytes.saturating_sub(source.heap_bytes());
            self.listed.push(Listed {
                block: source.is_new.then(|| keyframe.first_block.clone()),
                source,
                entered: true,
                written: Vec::new(),
                written_groups: Vec::new(),
                rewritten: true,
            });
        }
        self.listed.sort_by_key(|listed| listed.source.header().id);
        let distinct = self.listed.is_sorted_by(|a, b| a.source.header().id < b.source.header().id);
        require(distinct, "an entering source that is listed already")
    }

    /// The tick of the latest frame.
    pub fn tick(&self) -> Option<Tick> {
        self.tick
    }

    /// The game's clock at that tick, if a game server has given one.
    pub fn game_time(&self) -> Option<f64> {
        self.game_time
    }

    /// The height of the ground, if there is one.
    pub fn ground(&self) -> Option<f64> {
        self.ground
    }

    /// Where the ground gives way to what lies below it.
    pub fn openings(&self) -> Openings {
        self.openings
    }

    /// The light, fog and sky.
    pub fn environment(&self) -> &v1::Environment {
        &self.environment
    }

    /// The sounds that have started since the last call, oldest first. The latest 1,024 are kept.
    pub fn take_cues(&mut self) -> impl Iterator<Item = v1::Cue> + '_ {
        self.cues.drain(..)
    }

    /// The draw list, in order of id.
    pub fn sources(&self) -> impl Iterator<Item = &Source> + Clone {
        self.listed.iter().map(Listed::source)
    }

    /// The draw list, for a renderer that takes its changes.
    pub fn listed_mut(&mut self) -> &mut [Listed] {
        &mut self.listed
    }

    /// The table of looks, and then the look of each source.
    pub fn looks(&self) -> impl Iterator<Item = &Look> {
        self.looks.values().map(|look| &**look).chain(self.sources().map(Source::look))
    }

    /// Its sources and their latest blocks, to serve other views from. It has no interiors and no cues.
    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            tick: self.tick.unwrap_or_default(),
            game_time: self.game_time,
            ground: self.ground,
            openings: self.openings,
            environment: self.environment,
            interiors: &[],
            cues: &[],
            sources: self.listed.iter().map(|listed| Published::new(&listed.source, listed.block.clone())).collect(),
        }
    }

    /// The frame that takes an empty replica to where this one is, so that the same later frames apply.
    pub fn keyframe(&self) -> v1::Frame {
        let looks: BTreeMap<_, _> = self.looks().map(|look| (look.id().0, look)).collect();
        v1::Frame {
            tick: self.tick.unwrap_or_default().0,
            game_time: self.game_time,
            ground: Some(v1::Ground::at(self.ground)),
            openings: self.openings.to_messages(),
            environment: Some(self.environment),
            looks: looks
                .into_iter()
                .map(|(id, look)| v1::LookEntry { id, look: Some(v1::Look::clone(look)) })
                .collect(),
            entered: self.sources().map(Source::keyframe).collect(),
            ..v1::Frame::default()
        }
    }

    /// Live particles in all sources.
    pub fn particles(&self) -> usize {
        self.sources().map(Source::live).sum()
    }
}
