//! The groups of one source: for the children of each parent particle, what they share.
//!
//! # How it works
//! A group begins with the birth of its first member, and is freed with its last, so neither costs a message of its
//! own. It holds the histories that its next birth is predicted from, and the tracks that all its members follow: a
//! trail of a hundred points under a spinning parent sends that spin once.
//!
//! Parents emit in the same order tick after tick. So each group remembers whose birth came after its own last time, and
//! naming a birth's group mostly takes one bit.

use emberline_proto::limits;

use crate::attribute_model::History;
use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::error::{require, within};
use crate::segment::SPAN_BITS;
use crate::track_model::Tracks;
use crate::{DecodeError, HORIZON_MAX, Look, Segment};

/// The Golomb order of a group's number.
const NUMBER_ORDER: u32 = 3;

/// The group that a birth joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joins {
    /// One that has members, by its number.
    Existing(u32),
    /// A new one, which takes the lowest free number.
    New,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// 0 while its number is free.
    members: u32,
    /// The group of the birth that followed this one's latest.
    successor: u32,
    segment_start: u32,
    span: u32,
}

/// The tracks of one group.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// The low bits of the tick at which its segments have `u = 0`.
    pub segment_start: u32,
    /// The ticks that they cover.
    pub span: u32,
    /// One for each of [`Look::group_track_steps`].
    pub segments: &'a [Segment],
}

#[derive(Clone, Debug)]
pub(crate) struct Groups {
    entries: Vec<Entry>,
    histories: Vec<History>,
    segments: Vec<Segment>,
    pub(crate) tracks: Tracks,
    /// The predicted attributes of a particle.
    attributes: usize,
    /// The group of the source's latest birth.
    latest: u32,
    /// No number before this one is free.
    first_free: usize,
    /// The groups of the particles that the block in hand has removed.
    leaving: Vec<u32>,
}

impl Groups {
    pub(crate) fn new(look: &Look) -> Self {
        Self {
            entries: Vec::new(),
            histories: Vec::new(),
            segments: Vec::new(),
            tracks: Tracks::new(look.group_track_steps().len()),
            attributes: look.predicted_steps.len(),
            latest: 0,
            first_free: 0,
            leaving: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn is_live(&self, number: u32) -> bool {
        self.entries.get(number as usize).is_some_and(|entry| entry.members > 0)
    }

    /// One past the highest number in use.
    pub(crate) fn extent(&self) -> usize {
        self.entries.iter().rposition(|entry| entry.members > 0).map_or(0, |last| last + 1)
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> Group<'_> {
        let Entry { segment_start, span, .. } = self.entries[number as usize];
        let tracks = self.tracks.len();
        Group { segment_start, span, segments: &self.segments[number as usize * tracks..][..tracks] }
    }

    #[inline]
    pub(crate) fn histories_mut(&mut self, number: u32) -> &mut [History] {
        &mut self.histories[number as usize * self.attributes..][..self.attributes]
    }

    /// Gives a group segments that cover `span` ticks from `start`, and returns them with their coder.
    #[inline]
    pub(crate) fn renew(&mut self, number: u32, start: u32, span: u32) -> (&mut Tracks, &mut [Segment]) {
        let entry = &mut self.entries[number as usize];
        entry.segment_start = start;
        entry.span = span;
        let tracks = self.tracks.len();
        (&mut self.tracks, &mut self.segments[number as usize * tracks..][..tracks])
    }

    /// In ascending order, the groups whose segments ended before `tick`.
    pub(crate) fn due(&self, tick: u32) -> impl Iterator<Item = u32> + '_ {
        let entries = if self.tracks.len() > 0 { &self.entries[..] } else { &[] };
        let is_due = move |entry: &Entry| entry.members > 0 && tick.wrapping_sub(entry.segment_start) > entry.span;
        entries.iter().zip(0..).filter(move |(entry, _)| is_due(entry)).map(|(_, number)| number)
    }

    #[inline]
    pub(crate) fn leave(&mut self, number: u32) {
        let entry = &mut self.entries[number as usize];
        entry.members -= 1;
        if entry.members == 0 {
            self.first_free = self.first_free.min(number as usize);
        }
    }

    /// Has a particle leave when its block ends, so that the block's births can still join its group.
    pub(crate) fn leave_after_block(&mut self, number: u32) {
        self.leaving.push(number);
    }

    pub(crate) fn end_block(&mut self) {
        while let Some(number) = self.leaving.pop() {
            self.leave(number);
        }
    }

    /// Adds a birth to a group, and returns the group's number.
    #[inline]
    pub(crate) fn join(&mut self, joins: Joins) -> u32 {
        let number = match joins {
            Joins::Existing(number) => number,
            Joins::New => self.begin(),
        };
        if self.is_live(self.latest) {
            self.entries[self.latest as usize].successor = number;
        }
        self.latest = number;
        self.entries[number as usize].members += 1;
        number
    }

    fn begin(&mut self) -> u32 {
        while self.is_live(self.first_free as u32) {
            self.first_free += 1;
        }
        let number = self.first_free;
        self.make_room(number + 1);
        self.entries[number] = Entry { successor: number as u32, ..Entry::default() };
        number as u32
    }

    fn make_room(&mut self, groups: usize) {
        if groups > self.entries.len() {
            self.entries.resize(groups, Entry::default());
            self.histories.resize(groups * self.attributes, History::default());
            self.segments.resize(groups * self.tracks.len(), Segment::default());
        }
    }

    /// The group that the next birth most likely joins.
    #[inline]
    fn expected(&self) -> Joins {
        match self.entries.get(self.latest as usize) {
            Some(latest) if latest.members > 0 && self.is_live(latest.successor) => Joins::Existing(latest.successor),
            _ => Joins::New,
        }
    }

    #[inline]
    pub(crate) fn write_joins(&self, joins: Joins, bits: &mut BitWriter) {
        if bits.put_flag(joins == self.expected()) {
            return;
        }
        bits.put_flag(joins == Joins::New);
        if let Joins::Existing(number) = joins {
            bits.put_golomb(zigzag(i64::from(number) - i64::from(self.latest)), 0);
        }
    }

    pub(crate) fn read_joins(&self, bits: &mut BitReader<'_>) -> Result<Joins, DecodeError> {
        if bits.get_flag()? {
            return Ok(self.expected());
        }
        if bits.get_flag()? {
            return Ok(Joins::New);
        }
        let number = u32::try_from(i64::from(self.latest) + unzigzag(bits.get_golomb(0)?)).ok();
        number.filter(|&number| self.is_live(number)).map(Joins::Existing).ok_or(DecodeError::Invalid("an empty group"))
    }

    pub(crate) fn measure(&mut self) {
        let tracks = self.tracks.len();
        let live = self.entries.iter().enumerate().filter(|(_, entry)| entry.members > 0);
        self.tracks.measure(live.map(|(number, _)| &self.segments[number * tracks..][..tracks]));
    }

    pub(crate) fn write_keyframe(&self, tick: u32, bits: &mut BitWriter) {
        self.tracks.write_keyframe(bits);
        bits.put_golomb(self.latest.into(), NUMBER_ORDER);
        bits.put_golomb(self.extent() as u64, 0);
        for (number, entry) in self.entries[..self.extent()].iter().enumerate() {
            bits.put_golomb(entry.members.into(), 0);
            if entry.members == 0 {
                continue;
            }
            bits.put_golomb(entry.successor.into(), NUMBER_ORDER);
            for history in &self.histories[number * self.attributes..][..self.attributes] {
                history.write(bits);
            }
            if self.tracks.len() > 0 {
                bits.put(tick.wrapping_sub(entry.segment_start).into(), SPAN_BITS);
                bits.put(entry.span.into(), SPAN_BITS);
                self.get(number as u32).segments.iter().for_each(|segment| segment.write(bits));
            }
        }
    }

    /// `check_room` is told how many groups there will be, before any takes memory.
    pub(crate) fn read_keyframe(
        &mut self,
        tick: u32,
        bits: &mut BitReader<'_>,
        check_room: impl FnOnce(usize) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        self.tracks.read_keyframe(bits)?;
        self.latest = read_count(bits, NUMBER_ORDER)?;
        let extent = read_count(bits, 0)?;
        check_room(extent as usize)?;
        self.make_room(extent as usize);
        for number in 0..extent {
            let members = read_count(bits, 0)?;
            if members == 0 {
                continue;
            }
            let successor = read_count(bits, NUMBER_ORDER)?;
            self.entries[number as usize] = Entry { members, successor, ..Entry::default() };
            for history in self.histories_mut(number) {
                *history = History::read(bits)?;
            }
            if self.tracks.len() > 0 {
                let into_segment = bits.get_u32(SPAN_BITS)?;
                let span = bits.get_u32(SPAN_BITS)?;
                require(into_segment <= span && span <= HORIZON_MAX, "a group whose segments do not cover the tick")?;
                for segment in self.renew(number, tick.wrapping_sub(into_segment), span).1 {
                    *segment = Segment::read(bits)?;
                }
            }
        }
        Ok(())
    }

    /// Checks that a keyframe's particles, given by their groups, are the members that it stated.
    pub(crate) fn check_members(&self, particles: impl Iterator<Item = u32>) -> Result<(), DecodeError> {
        const WRONG: &str = "a group with other members than it states";
        let mut missing: Vec<_> = self.entries.iter().map(|entry| entry.members).collect();
        for number in particles {
            let count = missing.get_mut(number as usize).filter(|count| **count > 0);
            *count.ok_or(DecodeError::Invalid(WRONG))? -= 1;
        }
        require(missing.iter().all(|&count| count == 0), WRONG)
    }

    /// The memory of one group.
    pub(crate) fn group_bytes(&self) -> usize {
        size_of::<Entry>() + self.attributes * size_of::<History>() + self.tracks.len() * size_of::<Segment>()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.tracks.heap_bytes() + self.entries.capacity() * self.group_bytes()
    }
}

/// A number of groups or of members, neither of which passes a source's particles.
fn read_count(bits: &mut BitReader<'_>, order: u32) -> Result<u32, DecodeError> {
    let count = bits.get_golomb(order)? as usize;
    within(count, limits::SOURCE_PARTICLES_MAX, "groups in a source, or members in one").map(|()| count as u32)
}
