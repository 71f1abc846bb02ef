//! The groups of one source. A group is the children of one parent particle, and holds what they share.
//!
//! # How it works
//! A group begins with the birth of its first member, and is freed with its last, so neither costs a message of its
//! own. It holds the histories that its next birth is predicted from, and the tracks that all its members follow: a
//! trail of a hundred points under a spinning parent sends that spin once.
//!
//! Each birth must name its group. Parents emit in the same order tick after tick, so each group remembers its
//! *successor*: the group whose birth came after its own last time. The successor of the latest birth's group is the
//! *expected* one, and costs one bit. A new group is its own successor. With three parents that each emit once a tick:
//!
//! ```text
//! tick   group     expected   bits
//!    1   new: 0    new        1            as expected
//!        new: 1    0          0 1          not as expected, but new
//!        new: 2    1          0 1
//!    2   0         2          0 0 00100    neither: the latest group's number, less 2
//!        1         1          1
//!        2         2          1
//!    3   0         0          1            and one bit for each birth from here on
//! ```

use emberline_proto::limits;

use super::attribute_model::History;
use super::coder::Coder;
use super::segment::Segment;
use super::span::{HORIZON_MAX, SPAN_BITS};
use super::track_model::{Renewal, Tracks};
use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::error::{DecodeError, require, require_at_most};

/// The Golomb order of a group's number in a keyframe.
const NUMBER_ORDER: u32 = 3;

/// The group that a birth joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GroupChoice {
    /// The group of this number, which has members.
    Existing(u32),
    /// A new group, which takes the lowest free number.
    New,
}

/// The bookkeeping of one group.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// The number of live particles in the group. It is 0 while the group's number is free.
    members: u32,
    /// The group of the birth that followed this group's latest birth.
    successor: u32,
    /// The tick at which the group's segments have `u = 0`.
    segment_start: u32,
    /// The number of ticks that the group's segments cover.
    span: u32,
}

impl Entry {
    /// Whether the group has members.
    #[inline]
    fn is_live(&self) -> bool {
        self.members > 0
    }
}

/// The tracks that the members of one group share.
#[derive(Clone, Copy, Debug)]
pub struct Group<'a> {
    /// The low 32 bits of the tick at which the group's segments have `u = 0`.
    pub segment_start: u32,
    /// The number of ticks that the group's segments cover.
    pub span: u32,
    /// The current segment of each track of [`crate::Look::group_track_steps`].
    pub segments: &'a [Segment],
}

/// All groups of one source, by number.
#[derive(Clone, Debug)]
pub(crate) struct Groups {
    /// The bookkeeping of each group, and of each free number among them.
    entries: Vec<Entry>,
    /// `predicted_count` histories for each entry.
    histories: Vec<History>,
    /// A segment of each of `tracks` for each entry.
    segments: Vec<Segment>,
    /// The coder state of the groups' tracks.
    tracks: Tracks,
    /// The number of predicted attributes that a particle has.
    predicted_count: usize,
    /// The group of the source's latest birth.
    latest: u32,
    /// No number before this one is free.
    first_free: usize,
    /// The group of each particle that the current block has removed.
    leaving: Vec<u32>,
}

impl Groups {
    /// No groups yet, for a look with this many group tracks and predicted attributes.
    pub(crate) fn new(track_count: usize, predicted_count: usize) -> Self {
        Self {
            entries: Vec::new(),
            histories: Vec::new(),
            segments: Vec::new(),
            tracks: Tracks::new(track_count),
            predicted_count,
            latest: 0,
            first_free: 0,
            leaving: Vec::new(),
        }
    }

    /// The coder state of the groups' tracks.
    #[inline]
    pub(crate) fn tracks(&self) -> &Tracks {
        &self.tracks
    }

    /// Whether a group has tracks. Without any it has no span, and is never renewed.
    #[inline]
    pub(crate) fn has_tracks(&self) -> bool {
        !self.tracks.is_empty()
    }

    /// Whether the group `number`, which may be any number, has members.
    #[inline]
    pub(crate) fn is_live(&self, number: u32) -> bool {
        self.entries.get(number as usize).is_some_and(Entry::is_live)
    }

    /// One past the highest number of a group that has members, or 0 if there is none.
    pub(crate) fn extent(&self) -> usize {
        self.entries.iter().rposition(Entry::is_live).map_or(0, |last| last + 1)
    }

    /// The tracks of a group that has members.
    #[inline]
    pub(crate) fn get(&self, number: u32) -> Group<'_> {
        let Entry { segment_start, span, .. } = self.entries[number as usize];
        Group { segment_start, span, segments: &self.segments[self.segment_indices(number)] }
    }

    /// Where a group's segments are in `segments`.
    #[inline]
    fn segment_indices(&self, number: u32) -> std::ops::Range<usize> {
        let first = number as usize * self.tracks.len();
        first..first + self.tracks.len()
    }

    /// A group's history of each predicted attribute.
    #[inline]
    pub(crate) fn histories_mut(&mut self, number: u32) -> &mut [History] {
        &mut self.histories[number as usize * self.predicted_count..][..self.predicted_count]
    }

    /// Says that a group's segments cover `span` ticks from the tick `start`.
    #[inline]
    fn set_span(&mut self, number: u32, start: u32, span: u32) {
        let entry = &mut self.entries[number as usize];
        entry.segment_start = start;
        entry.span = span;
    }

    /// Codes a new group's first segments, which cover `span` ticks from `tick`. [`Tracks`] explains the closures.
    #[inline]
    pub(crate) fn code_first_segments(
        &mut self,
        coder: &mut impl Coder,
        number: u32,
        tick: u32,
        span: u32,
        given: impl Fn(usize) -> Segment,
        meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        self.set_span(number, tick, span);
        let indices = self.segment_indices(number);
        self.tracks.code_birth(coder, &mut self.segments[indices], span, given, meter)
    }

    /// Codes the next segments of a group that is due at `tick`. [`Tracks`] explains the closures.
    #[inline]
    pub(crate) fn code_renewal(
        &mut self,
        coder: &mut impl Coder,
        number: u32,
        tick: u32,
        span: u32,
        given: impl Fn(usize) -> Segment,
        meter: impl FnMut(usize, usize),
    ) -> Result<(), DecodeError> {
        let renewal = Renewal::new(span, self.entries[number as usize].span);
        // The new segments start where the old ones ended, at the tick before.
        self.set_span(number, tick.wrapping_sub(1), span);
        let indices = self.segment_indices(number);
        self.tracks.code_renewal(coder, &mut self.segments[indices], renewal, given, meter)
    }

    /// The groups whose segments ended before `tick`, in ascending order.
    pub(crate) fn due(&self, tick: u32) -> impl Iterator<Item = u32> + '_ {
        let entries = if self.has_tracks() { &self.entries[..] } else { &[] };
        let is_due = move |entry: &Entry| entry.is_live() && tick.wrapping_sub(entry.segment_start) > entry.span;
        entries.iter().zip(0..).filter(move |(entry, _)| is_due(entry)).map(|(_, number)| number)
    }

    /// Adds a birth to a group, and returns the group's number.
    #[inline]
    pub(crate) fn join(&mut self, choice: GroupChoice) -> u32 {
        let number = match choice {
            GroupChoice::Existing(number) => number,
            GroupChoice::New => self.begin_group(),
        };
        if self.is_live(self.latest) {
            self.entries[self.latest as usize].successor = number;
        }
        self.latest = number;
        self.entries[number as usize].members += 1;
        number
    }

    /// Resets the entry of the lowest free number, and returns that number.
    fn begin_group(&mut self) -> u32 {
        while self.is_live(self.first_free as u32) {
            self.first_free += 1;
        }
        let number = self.first_free;
        self.grow_to(number + 1);
        self.entries[number] = Entry { successor: number as u32, ..Entry::default() };
        number as u32
    }

    /// Gives memory to at least `count` groups.
    fn grow_to(&mut self, count: usize) {
        if count > self.entries.len() {
            self.entries.resize(count, Entry::default());
            self.histories.resize(count * self.predicted_count, History::default());
            self.segments.resize(count * self.tracks.len(), Segment::default());
        }
    }

    /// Takes a particle out of its group, which is freed if that was its last member.
    #[inline]
    pub(crate) fn leave(&mut self, number: u32) {
        let entry = &mut self.entries[number as usize];
        entry.members -= 1;
        if entry.members == 0 {
            self.first_free = self.first_free.min(number as usize);
        }
    }

    /// Has a particle leave its group when the block ends, so that the block's births can still join that group.
    pub(crate) fn leave_after_block(&mut self, number: u32) {
        self.leaving.push(number);
    }

    /// Takes the particles that the block removed out of their groups.
    pub(crate) fn end_block(&mut self) {
        while let Some(number) = self.leaving.pop() {
            self.leave(number);
        }
    }

    /// The group that the next birth most likely joins.
    #[inline]
    fn expected_choice(&self) -> GroupChoice {
        match self.entries.get(self.latest as usize) {
            Some(latest) if latest.is_live() && self.is_live(latest.successor) => {
                GroupChoice::Existing(latest.successor)
            }
            _ => GroupChoice::New,
        }
    }

    /// Writes which group the next birth joins. It must be called before [`Groups::join`].
    #[inline]
    pub(crate) fn write_choice(&self, choice: GroupChoice, bits: &mut BitWriter) {
        let is_expected = choice == self.expected_choice();
        bits.put_flag(is_expected);
        if is_expected {
            return;
        }
        bits.put_flag(choice == GroupChoice::New);
        if let GroupChoice::Existing(number) = choice {
            let offset = i64::from(number) - i64::from(self.latest);
            bits.put_golomb(zigzag(offset), 0);
        }
    }

    /// Reads what [`Groups::write_choice`] wrote.
    pub(crate) fn read_choice(&self, bits: &mut BitReader<'_>) -> Result<GroupChoice, DecodeError> {
        let is_expected = bits.get_flag()?;
        if is_expected {
            return Ok(self.expected_choice());
        }
        let is_new = bits.get_flag()?;
        if is_new {
            return Ok(GroupChoice::New);
        }
        let offset = unzigzag(bits.get_golomb(0)?);
        match u32::try_from(i64::from(self.latest) + offset) {
            Ok(number) if self.is_live(number) => Ok(GroupChoice::Existing(number)),
            _ => Err(DecodeError::Invalid("an empty group")),
        }
    }

    /// Measures the range of each of the groups' tracks afresh.
    pub(crate) fn measure_ranges(&mut self) {
        let track_count = self.tracks.len();
        let live = self.entries.iter().enumerate().filter(|(_, entry)| entry.is_live());
        let live_segments = live.map(|(number, _)| &self.segments[number * track_count..][..track_count]);
        self.tracks.measure_ranges(live_segments);
    }

    /// Writes the state of every group, as it is after `tick`.
    pub(crate) fn write_keyframe(&self, tick: u32, bits: &mut BitWriter) {
        self.tracks.write_keyframe(bits);
        bits.put_golomb(self.latest.into(), NUMBER_ORDER);
        let extent = self.extent();
        bits.put_golomb(extent as u64, 0);
        for (number, entry) in self.entries[..extent].iter().enumerate() {
            bits.put_golomb(entry.members.into(), 0);
            if !entry.is_live() {
                continue;
            }
            bits.put_golomb(entry.successor.into(), NUMBER_ORDER);
            for history in &self.histories[number * self.predicted_count..][..self.predicted_count] {
                history.write(bits);
            }
            if self.has_tracks() {
                let ticks_into_segment = tick.wrapping_sub(entry.segment_start);
                bits.put(ticks_into_segment.into(), SPAN_BITS);
                bits.put(entry.span.into(), SPAN_BITS);
                for segment in self.get(number as u32).segments {
                    segment.write(bits);
                }
            }
        }
    }

    /// Reads what [`Groups::write_keyframe`] wrote. `check_count` is told the number of groups before any takes memory.
    pub(crate) fn read_keyframe(
        &mut self,
        tick: u32,
        bits: &mut BitReader<'_>,
        check_count: impl FnOnce(usize) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        self.tracks.read_keyframe(bits)?;
        self.latest = read_count(bits, NUMBER_ORDER)?;
        let extent = read_count(bits, 0)?;
        check_count(extent as usize)?;
        self.grow_to(extent as usize);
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
            if self.has_tracks() {
                self.read_keyframe_segments(number, tick, bits)?;
            }
        }
        Ok(())
    }

    /// Reads one group's span and segments from a keyframe of `tick`.
    fn read_keyframe_segments(&mut self, number: u32, tick: u32, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let ticks_into_segment = bits.get_u32(SPAN_BITS)?;
        let span = bits.get_u32(SPAN_BITS)?;
        require(ticks_into_segment <= span && span <= HORIZON_MAX, "a group whose segments do not cover the tick")?;
        self.set_span(number, tick.wrapping_sub(ticks_into_segment), span);
        let indices = self.segment_indices(number);
        for segment in &mut self.segments[indices] {
            *segment = Segment::read(bits)?;
        }
        Ok(())
    }

    /// Checks that a keyframe's counts of members agree with its particles, of which `memberships` gives the groups.
    pub(crate) fn check_members(&self, memberships: impl Iterator<Item = u32>) -> Result<(), DecodeError> {
        const MISCOUNTED: &str = "a group with other members than it states";
        let mut members_not_found: Vec<_> = self.entries.iter().map(|entry| entry.members).collect();
        for number in memberships {
            match members_not_found.get_mut(number as usize) {
                Some(count) if *count > 0 => *count -= 1,
                _ => return Err(DecodeError::Invalid(MISCOUNTED)),
            }
        }
        require(members_not_found.iter().all(|&count| count == 0), MISCOUNTED)
    }

    /// The bytes of memory that one group takes.
    pub(crate) fn group_bytes(&self) -> usize {
        size_of::<Entry>() + self.predicted_count * size_of::<History>() + self.tracks.len() * size_of::<Segment>()
    }

    /// The bytes of memory that all groups take. It includes this struct, which a source keeps in a box.
    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.tracks.heap_bytes() + self.entries.capacity() * self.group_bytes()
    }
}

/// Reads a group's number, or a count of groups or of members. None of these can exceed a source's particles.
fn read_count(bits: &mut BitReader<'_>, order: u32) -> Result<u32, DecodeError> {
    let count = bits.get_golomb(order)? as usize;
    require_at_most(count, limits::SOURCE_PARTICLES_MAX, "groups in a source, or members in one")?;
    Ok(count as u32)
}
