//! A place in a recording, with the whole stage as it was there.
//!
//! # How it works
//!
//! A tick's events and violations come before its own message, and wait for it. Quiet ticks have no message, so the
//! cursor makes them up. Each message of `/ticks` has a sequence number, which tells a quiet spell from a loss:
//!
//! ```text
//! in the file   keyframe 1   tick 2 (#1)   events 5, tick 5 (#2)   [damaged]   tick 9 (#4)   keyframe 121
//! entries       1, fresh     2             3 and 4, quiet; 5                   passed over   121, fresh
//! ```

use std::io;

use emberline_proto::{Tick, v1};

use super::chunk::ChunkMessages;
use super::message::Message;
use super::record::{Chunk, Found, Record};
use super::recording::Recording;
use super::variants::ReadVariants;
use crate::description::Description;
use crate::error::Damage;
use crate::format::channel::Channel;
use crate::format::limits::{MARKERS_MAX, TICK_NOTES_BYTES_MAX};
use crate::stream::{Entry, State};

/// A writer leaves no longer than this without a message, however quiet the stage is.
const SILENCE_SECONDS_MAX: u64 = 2;

/// Reads one recording's ticks in order. It holds one chunk, one state and a bounded store of variants,
/// whatever the recording's length.
#[derive(Debug)]
pub struct Cursor {
    state: State,
    variants: ReadVariants,
    /// Whether the state's tick came from a keyframe.
    is_fresh: bool,
    /// The offset of the chunk in hand.
    chunk_offset: u64,
    /// The messages that are left of the chunk in hand.
    messages: ChunkMessages,
    /// The offset of the next record of the file.
    next_offset: u64,
    /// The sequence number of the latest tick that was read. It is `None` while only a keyframe will do.
    sequence: Option<u32>,
    /// The events and violations that have been read for the coming tick.
    notes: PendingNotes,
    /// The next entry that has a message, while quiet ticks lead up to it.
    upcoming: Option<Entry>,
    /// What has had to be skipped, and has not been taken yet.
    damage: Vec<Damage>,
    /// Whether each keyframe that is passed is compared with the state that has been reached.
    checks_keyframes: bool,
}

impl Default for Cursor {
    fn default() -> Self {
        Self::with_variants(ReadVariants::default())
    }
}

impl Cursor {
    fn with_variants(variants: ReadVariants) -> Self {
        Self {
            state: State::with_store(variants.store.clone()),
            variants,
            is_fresh: false,
            chunk_offset: 0,
            messages: ChunkMessages::default(),
            next_offset: 0,
            sequence: None,
            notes: PendingNotes::default(),
            upcoming: None,
            damage: Vec::new(),
            checks_keyframes: false,
        }
    }

    /// Makes a cursor that also compares each keyframe that it passes with the state that it has reached.
    pub(crate) fn checking_keyframes() -> Self {
        Self { checks_keyframes: true, ..Self::default() }
    }

    /// The stage after the latest tick that was read.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether the latest tick came from a keyframe, and so has no blocks.
    pub fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    /// Takes the list of what the cursor has had to skip since the last call, which holds up to 4,096 parts.
    pub fn take_damage(&mut self) -> Vec<Damage> {
        std::mem::take(&mut self.damage)
    }

    /// Goes to a tick; or to the first after it that can be read; or else to the last. Returns the tick that it reached.
    pub fn seek(&mut self, recording: &Recording, tick: Tick) -> io::Result<Option<Tick>> {
        if self.is_on_the_way_to(recording, tick)
            && let Some(reached) = self.advance_to(recording, tick)?
        {
            return Ok(Some(reached));
        }
        // If nothing can be read from the nearest keyframe on, earlier ones are tried, and last the file's start.
        let keyframe_offsets = recording.keyframes_until(tick).iter().rev().map(|keyframe| keyframe.chunk_offset);
        for offset in keyframe_offsets.chain([recording.records_offset]) {
            self.restart_at(offset);
            if let Some(reached) = self.advance_to(recording, tick)? {
                return Ok(Some(reached));
            }
        }
        Ok(None)
    }

    /// Goes to where advancing soon gives this tick's entry, with its events.
    pub fn seek_before(&mut self, recording: &Recording, tick: Tick) -> io::Result<()> {
        let reached = self.seek(recording, Tick(tick.0.saturating_sub(1)))?;
        // If the tick before cannot be read, the seek has gone too far, so reading starts again from the file's start.
        if reached.is_some_and(|reached| reached >= tick) {
            *self = Self::default();
        }
        Ok(())
    }

    /// Goes to the next tick that can be read, and returns its entry, which is fresh if any were skipped.
    pub fn advance(&mut self, recording: &Recording) -> io::Result<Option<Entry>> {
        while let Some(entry) = self.next_entry(recording)? {
            self.is_fresh = entry.fresh;
            self.variants.load_for(&entry, recording, self.chunk_offset)?;
            match self.state.apply(&entry) {
                Ok(()) => return Ok(Some(entry)),
                Err(error) => self.skip_to_keyframe(format!("tick {} does not decode: {error}", entry.tick())),
            }
        }
        Ok(None)
    }

    /// Whether going on from here reaches a tick no later than starting from its nearest keyframe would.
    fn is_on_the_way_to(&self, recording: &Recording, tick: Tick) -> bool {
        let Some(present) = self.state.tick() else { return false };
        let Some(nearest_keyframe) = recording.keyframes_until(tick).last() else { return false };
        self.sequence.is_some() && (nearest_keyframe.tick..=tick).contains(&present)
    }

    /// Forgets all but the damage and the variants, and goes to the record at an offset.
    fn restart_at(&mut self, offset: u64) {
        let damage = self.take_damage();
        *self = Self {
            next_offset: offset,
            damage,
            checks_keyframes: self.checks_keyframes,
            ..Self::with_variants(self.variants.clone())
        };
    }

    /// Advances until a tick is reached or passed, or the file ends. Returns the state's tick.
    fn advance_to(&mut self, recording: &Recording, tick: Tick) -> io::Result<Option<Tick>> {
        while self.state.tick().is_none_or(|present| present < tick) {
            if self.advance(recording)?.is_none() {
                break;
            }
        }
        Ok(self.state.tick())
    }

    /// The entry to apply next: the next in the file, or a quiet one that leads up to that.
    fn next_entry(&mut self, recording: &Recording) -> io::Result<Option<Entry>> {
        if self.upcoming.is_none() {
            self.upcoming = self.read_entry(recording)?;
        }
        if let Some(upcoming) = &self.upcoming
            && let Some(next_tick) = self.state.tick().map(Tick::next)
            && !upcoming.fresh
            && next_tick < upcoming.tick()
        {
            let tick_seconds = recording.description().rate.tick_seconds();
            let game_time = self.state.replica().game_time().map(|seconds| seconds + tick_seconds);
            return Ok(Some(Entry::quiet(next_tick, game_time)));
        }
        Ok(self.upcoming.take())
    }

    /// Reads messages until they make an entry, or the file ends.
    fn read_entry(&mut self, recording: &Recording) -> io::Result<Option<Entry>> {
        while let Some(message) = self.read_message(recording)? {
            match self.handle_message(message, recording.description()) {
                Ok(Some(entry)) => return Ok(Some(entry)),
                Ok(None) => {}
                Err(cause) => self.skip_to_keyframe(cause),
            }
        }
        Ok(None)
    }

    /// Returns the entry that a message completes, if any. An error says how the message is damaged.
    fn handle_message(&mut self, message: Message, description: &Description) -> Result<Option<Entry>, String> {
        let tick = description.tick_at(message.time_ns);
        if self.notes.tick != tick {
            self.notes = PendingNotes { tick, ..PendingNotes::default() };
        }
        match message.channel {
            // The index has read these.
            Channel::Markers | Channel::Gaps => {}
            Channel::Variants => self
                .variants
                .add(message.decode_note()?)
                .map_err(|error| format!("a variant does not decode: {error}"))?,
            Channel::Events => {
                self.notes.charge(&message)?;
                self.notes.events.push(message.decode_note()?);
            }
            Channel::Violations => {
                self.notes.charge(&message)?;
                self.notes.violations.push(message.decode_note()?);
            }
            Channel::Ticks => {
                let is_next = self.sequence.is_some_and(|latest| latest.wrapping_add(1) == message.sequence);
                if is_next {
                    return self.complete_entry(message, description).map(Some);
                }
                self.sequence = None;
            }
            Channel::Keyframes => {
                let has_state_already = self.sequence.is_some() && self.state.tick() == Some(tick);
                if !has_state_already {
                    return self.complete_entry(message, description).map(Some);
                }
                if self.checks_keyframes {
                    self.check_keyframe(message, tick)?;
                }
            }
        }
        Ok(None)
    }

    /// Makes an entry of a tick or a keyframe, and of the notes that came before it.
    fn complete_entry(&mut self, message: Message, description: &Description) -> Result<Entry, String> {
        let sequence = message.sequence;
        let fresh = message.channel == Channel::Keyframes;
        let change = message.decode_tick()?;
        let PendingNotes { tick, events, violations, .. } = std::mem::take(&mut self.notes);
        let entry = Entry { change, fresh, events, violations };

        // The bound on silence keeps one damaged tick number from making up quiet ticks without end.
        let silent_ticks_max = description.ticks_in(SILENCE_SECONDS_MAX);
        let can_follow = |present: Tick| tick > present && (fresh || tick.0 - present.0 <= silent_ticks_max);
        if entry.tick() != tick || !self.state.tick().is_none_or(can_follow) {
            return Err(format!("tick {} is out of order", entry.tick()));
        }
        self.sequence = Some(sequence);
        Ok(entry)
    }

    /// Compares a keyframe's sources with the state's. Their tables of looks may differ, in rows that no source uses.
    fn check_keyframe(&self, message: Message, tick: Tick) -> Result<(), String> {
        let sources_of = |keyframe: v1::RecordedTick| keyframe.frame.map(|frame| frame.entered);
        if sources_of(message.decode_tick()?) != sources_of(self.state.keyframe()) {
            return Err(format!("the keyframe of tick {tick} differs from the ticks before it"));
        }
        Ok(())
    }

    /// The next message of the file, or `None` at its present end.
    fn read_message(&mut self, recording: &Recording) -> io::Result<Option<Message>> {
        loop {
            if let Some(message) = self.messages.next() {
                return Ok(Some(message));
            }
            // A new cursor's offset is 0, since it does not know where the header ends.
            let offset = self.next_offset.max(recording.records_offset);
            let Found { record, next_offset } = recording.file.record_at(offset)?;
            match record {
                Record::DataEnd { .. } | Record::Cut => return Ok(None),
                Record::Damage => {
                    let cause = format!("{} bytes are no record within the limits", next_offset - offset);
                    self.note_damage(Damage::new("record", offset, cause));
                }
                Record::Chunk(chunk) => self.load_chunk(recording, &chunk)?,
                Record::MessageIndex(_) | Record::Asset { .. } | Record::Other => {}
            }
            self.next_offset = next_offset;
        }
    }

    fn load_chunk(&mut self, recording: &Recording, chunk: &Chunk) -> io::Result<()> {
        self.chunk_offset = chunk.offset;
        match ChunkMessages::read(&recording.file, chunk)? {
            Ok(messages) => self.messages = messages,
            Err(cause) => {
                let first_tick = recording.description().tick_at(chunk.start_ns);
                let last_tick = recording.description().tick_at(chunk.end_ns);
                let cause = format!("{cause}; it held ticks {first_tick} to {last_tick}");
                self.note_damage(Damage::new("chunk", chunk.offset, cause));
            }
        }
        Ok(())
    }

    /// Notes that the chunk in hand is damaged, and gives up until the next keyframe.
    fn skip_to_keyframe(&mut self, cause: String) {
        self.note_damage(Damage::new("chunk", self.chunk_offset, cause));
        self.sequence = None;
        self.upcoming = None;
        self.notes = PendingNotes::default();
    }

    fn note_damage(&mut self, damage: Damage) {
        if self.damage.len() < MARKERS_MAX {
            self.damage.push(damage);
        }
    }
}

/// The events and violations of a tick whose own message is still to come.
#[derive(Debug, Default)]
struct PendingNotes {
    tick: Tick,
    events: Vec<v1::RecordedEvents>,
    violations: Vec<v1::Violation>,
    /// The bytes that have been charged for them.
    bytes: usize,
}

impl PendingNotes {
    /// Counts a message against the tick's limit, before it is decoded.
    fn charge(&mut self, message: &Message) -> Result<(), String> {
        // Each has a fixed cost too, so that empty messages cannot pile up for nothing.
        self.bytes += message.encoded_bytes() + size_of::<Entry>();
        if self.bytes > TICK_NOTES_BYTES_MAX {
            return Err(format!("a tick has over {TICK_NOTES_BYTES_MAX} bytes of events"));
        }
        Ok(())
    }
}
