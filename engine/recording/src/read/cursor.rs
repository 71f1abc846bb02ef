//! A place in a recording, with the whole stage as it was there.

use std::io;

use emberline_proto::Tick;

use super::Recording;
use super::chunk::{Message, Messages};
use super::records::Record;
use crate::layout::{Channel, TICK_NOTES_BYTES_MAX};
use crate::{Damage, Entry, MARKERS_MAX, State};

/// A writer leaves no longer than this without a message, however quiet the stage is.
const SILENCE_SECONDS_MAX: u64 = 2;

/// Reads one recording's ticks in order. It holds one chunk and one state, whatever the recording's length.
#[derive(Debug, Default)]
pub struct Cursor {
    state: State,
    /// The offsets of the chunk in hand, and of the next record.
    chunk: u64,
    next: u64,
    messages: Messages,
    /// The sequence number of the latest tick that was read. `None` while only a keyframe will do.
    sequence: Option<u32>,
    /// The events and violations that have been read for the coming tick, and their size.
    notes: (Entry, usize),
    /// The next entry that has a message. Quiet ticks lead up to it.
    ahead: Option<Entry>,
    damage: Vec<Damage>,
    checks_keyframes: bool,
    fresh: bool,
}

impl Cursor {
    /// One that also compares each keyframe that it passes with the state that it has reached.
    pub(crate) fn checking() -> Self {
        Self { checks_keyframes: true, ..Self::default() }
    }

    /// The stage after the latest tick that was read.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Whether that tick came from a keyframe, and so has no blocks.
    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// What it has had to skip since the last call, up to 4,096.
    pub fn take_damage(&mut self) -> Vec<Damage> {
        std::mem::take(&mut self.damage)
    }

    /// Goes to a tick; or to the first after it that can be read; or else to the last. Returns which.
    pub fn seek(&mut self, recording: &Recording, tick: Tick) -> io::Result<Option<Tick>> {
        let keyframes = &recording.index.keyframes;
        let before = &keyframes[..keyframes.partition_point(|&(keyframe, _)| keyframe <= tick)];
        let on_the_way = self
            .sequence
            .and(self.state.tick())
            .is_some_and(|now| now <= tick && before.last().is_some_and(|&(keyframe, _)| keyframe <= now));
        let starts = before.iter().rev().map(|&(_, offset)| offset).chain([recording.start]);
        for start in on_the_way.then_some(None).into_iter().chain(starts.map(Some)) {
            if let Some(next) = start {
                *self = Self {
                    next,
                    damage: self.take_damage(),
                    checks_keyframes: self.checks_keyframes,
                    ..Self::default()
                };
            }
            while self.state.tick().is_none_or(|now| now < tick) && self.advance(recording)?.is_some() {}
            if self.state.tick().is_some() {
                break;
            }
        }
        Ok(self.state.tick())
    }

    /// Goes to where advancing soon gives this tick's entry, with its events.
    pub fn seek_before(&mut self, recording: &Recording, tick: Tick) -> io::Result<()> {
        if self.seek(recording, Tick(tick.0.saturating_sub(1)))? >= Some(tick) {
            *self = Self::default();
        }
        Ok(())
    }

    /// Goes to the next tick that can be read, and returns its entry, which is fresh if any were skipped.
    pub fn advance(&mut self, recording: &Recording) -> io::Result<Option<Entry>> {
        loop {
            let Some(ahead) = self.ahead.take().map_or_else(|| self.read_entry(recording), |ahead| Ok(Some(ahead)))?
            else {
                return Ok(None);
            };
            let entry = match self.state.tick().map(Tick::next) {
                Some(next) if !ahead.fresh && next < ahead.tick() => {
                    self.ahead = Some(ahead);
                    let tick_seconds = recording.description.rate.tick_seconds();
                    Entry::quiet(next, self.state.replica().game_time().map(|seconds| seconds + tick_seconds))
                }
                _ => ahead,
            };
            self.fresh = entry.fresh;
            match self.state.apply(&entry) {
                Ok(()) => return Ok(Some(entry)),
                Err(error) => self.skip(format!("tick {} does not decode: {error}", entry.tick())),
            }
        }
    }

    fn note(&mut self, damage: Damage) {
        if self.damage.len() < MARKERS_MAX {
            self.damage.push(damage);
        }
    }

    /// Gives up until the next keyframe.
    fn skip(&mut self, cause: String) {
        self.note(Damage::new("chunk", self.chunk, cause));
        (self.sequence, self.ahead, self.notes) = Default::default();
    }

    fn read_entry(&mut self, recording: &Recording) -> io::Result<Option<Entry>> {
        while let Some(message) = self.read_message(recording)? {
            match self.take(message, recording) {
                Ok(None) => {}
                Ok(entry) => return Ok(entry),
                Err(cause) => self.skip(cause),
            }
        }
        Ok(None)
    }

    fn take(&mut self, message: Message, recording: &Recording) -> Result<Option<Entry>, String> {
        let (description, now) = (&recording.description, self.state.tick());
        let (tick, sequence, (notes, bytes)) = (description.tick_at(message.time), message.sequence, &mut self.notes);
        if notes.tick() != tick {
            (*notes, *bytes) = (Entry::quiet(tick, None), 0);
        }
        let fresh = match message.channel {
            Channel::Markers | Channel::Gaps => return Ok(None),
            Channel::Events | Channel::Violations => {
                *bytes += message.len() + size_of::<Entry>();
                match message.channel {
                    _ if *bytes > TICK_NOTES_BYTES_MAX => {
                        return Err(format!("a tick has over {TICK_NOTES_BYTES_MAX} bytes of events"));
                    }
                    Channel::Events => notes.events.push(message.note()?),
                    _ => notes.violations.push(message.note()?),
                }
                return Ok(None);
            }
            Channel::Ticks if self.sequence.map(|last| last.wrapping_add(1)) == Some(sequence) => false,
            Channel::Ticks => {
                self.sequence = None;
                return Ok(None);
            }
            Channel::Keyframes if self.sequence.is_some() && now == Some(tick) => {
                // The tables of looks may differ in rows that no source uses.
                let sources = |keyframe: emberline_proto::v1::RecordedTick| keyframe.frame.map(|frame| frame.entered);
                let differs = self.checks_keyframes && sources(message.tick()?) != sources(self.state.keyframe());
                return if differs {
                    Err(format!("the keyframe of tick {tick} differs from the ticks before it"))
                } else {
                    Ok(None)
                };
            }
            Channel::Keyframes => true,
        };
        let entry = Entry { change: message.tick()?, fresh, ..std::mem::take(notes) };
        let silence = SILENCE_SECONDS_MAX * u64::from(description.rate.per_second());
        if entry.tick() != tick || now.is_some_and(|now| tick <= now || (!fresh && tick.0 - now.0 > silence)) {
            return Err(format!("tick {} is out of order", entry.tick()));
        }
        self.sequence = Some(sequence);
        Ok(Some(entry))
    }

    fn read_message(&mut self, recording: &Recording) -> io::Result<Option<Message>> {
        loop {
            if let Some(message) = self.messages.next() {
                return Ok(Some(message));
            }
            let offset = self.next.max(recording.start);
            let (record, next) = recording.disk.record(offset)?;
            match record {
                Record::End { .. } | Record::Cut => return Ok(None),
                Record::Damage => self.note(Damage::new(
                    "record",
                    offset,
                    format_args!("{} bytes are no record within the limits", next - offset),
                )),
                Record::Chunk(chunk) => {
                    self.chunk = offset;
                    let [from, to] = chunk.times.map(|time| recording.description.tick_at(time));
                    match Messages::unpack(&recording.disk, &chunk)? {
                        Ok(messages) => self.messages = messages,
                        Err(cause) => self.note(Damage::new(
                            "chunk",
                            offset,
                            format_args!("{cause}; it held ticks {from} to {to}"),
                        )),
                    }
                }
                Record::MessageIndex { .. } | Record::Asset { .. } | Record::Other => {}
            }
            self.next = next;
        }
    }
}
