//! Keyframes: a source's whole state, written and read.
//!
//! # How it works
//! A block makes sense only against the state before it, predictors included. So a viewer that gets a source for the
//! first time needs all of that state, and a keyframe is a plain copy of it. Nothing is fitted or rounded again, which
//! is why that viewer then decodes exactly as one that has watched from the start.
//!
//! ```text
//!                                                      an empty source with one track, at the neutral pose
//! the pose, and the pose before                        3 + 3 bits
//! the horizon, and the next birth's index              6 + 32
//! each track's ten widths, and its last birth's start  130 + 6
//! the predicted attributes' state, and the groups      0
//! the number of slots, and each live one's particle    1
//!                                                      181 bits, or 23 bytes
//! ```
//!
//! Ticks and indices are written as distances back from the present, which are small: a particle that is 20 ticks old
//! has the 7-bit age `1010100`, whatever the stage's tick. Retained geometry has its rows after the two poses.
//!
//! A source that began in this tick has the state that any new one has, plus one block. Its keyframe is just that
//! block, so short effects do not pay for predictors that have learned nothing yet.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::{Tick, v1};

use super::block_reader::BlockTargets;
use super::header::Header;
use super::play::Play;
use super::pose::Pose;
use super::pose_step::PoseStep;
use super::state::Source;
use super::track_block::{Lifetime, require_particle_room};
use crate::bits::{BitReader, BitWriter, Packer, unzigzag, zigzag};
use crate::error::{DecodeError, require, require_room};
use crate::look::Look;
use crate::tracks::{HORIZON_MAX, PREDICTED_MAX, Particle, SPAN_BITS, SUBTICKS, Segment, checked_attribute};

/// The Golomb order of a particle's birth index, age, span and group.
const COUNT_ORDER: u32 = 6;
/// The Golomb order of a predicted attribute.
const PREDICTED_ORDER: u32 = 8;
/// A particle that was born this many births ago, or more, has its index written in full: a Golomb code holds 27 bits.
const INDEX_ESCAPE: u32 = 1 << 26;

/// The ticks that a particle's segments cover, as a keyframe states them. They have not been checked yet.
#[derive(Clone, Copy)]
struct Coverage {
    /// The number of ticks from the segments' start to the keyframe's tick.
    ticks_into_segment: u64,
    /// The number of ticks that the segments cover.
    span: u64,
}

/// Writing.
impl Source {
    /// A copy of the source's state. Two sources that will decode alike have equal keyframes.
    pub fn keyframe(&self) -> v1::Keyframe {
        let mut bits = BitWriter::default();
        self.pose.write(&Pose::default(), &mut bits);
        self.pose_before.write(&self.pose, &mut bits);
        let mut keyframe = self.header.to_empty_keyframe();
        if let Some(play) = self.play() {
            play.write_trail(self.tick, &self.pose, &mut bits);
            // A play is all that a cast costs, so it leaves out what it has no use for.
            keyframe = v1::Keyframe { play: Some(play.to_message(self.tick)), look: 0, origin: None, ..keyframe };
        } else if let Some(rows) = &self.rows {
            rows.write_keyframe(self.tick, &mut bits);
        } else {
            self.write_particles(&mut bits);
        }
        bits.align();
        v1::Keyframe { state: bits.bytes().to_vec().into(), pose_step: self.pose_step.to_message(), ..keyframe }
    }

    /// The shortest keyframe, given the `block` of the source's tick. For a new source of particles it is that block.
    pub(crate) fn shortest_keyframe(&self, block: Option<&Bytes>) -> v1::Keyframe {
        match block {
            Some(block) if self.is_new && self.rows.is_none() => {
                v1::Keyframe { first_block: block.clone(), ..self.header.to_empty_keyframe() }
            }
            _ => self.keyframe(),
        }
    }

    /// Writes all that follows the poses in a source of particles.
    fn write_particles(&self, bits: &mut BitWriter) {
        bits.put(self.horizon.into(), SPAN_BITS);
        bits.put(self.next_index.into(), u32::BITS);
        self.tracks.write_keyframe(bits);
        self.attribute_model.write_keyframe(bits);
        if let Some(groups) = &self.groups {
            groups.write_keyframe(self.wrapped_tick(), bits);
        }
        // Free slots are kept in their places, since later blocks go by the order of slots.
        let slot_count = self.slot_extent();
        bits.put_golomb(slot_count as u64, 0);
        for slot in 0..slot_count {
            let is_live = self.is_live(slot);
            bits.put_flag(is_live);
            if is_live {
                self.write_particle(slot, bits);
            }
        }
    }

    fn write_particle(&self, slot: usize, bits: &mut BitWriter) {
        let particle = self.particle(slot);
        let tick = self.wrapped_tick();
        write_births_ago(self.next_index.wrapping_sub(particle.index), bits);
        bits.put_golomb(tick.wrapping_sub(particle.born).into(), COUNT_ORDER);
        if self.has_tracks() {
            bits.put_golomb(tick.wrapping_sub(particle.segment_start).into(), COUNT_ORDER);
            bits.put_golomb(particle.span.into(), COUNT_ORDER);
        }

        let attributes = self.slots.attributes(slot);
        let mut packer = Packer::new(bits);
        self.write_lifetime(Lifetime { phase: particle.phase(), life: particle.life() }, &mut packer);
        self.write_fixed_attributes(attributes, &mut packer);
        packer.flush();

        let look = self.look();
        for &predicted in &attributes[look.attributes.len()..look.attribute_count()] {
            bits.put_golomb(zigzag((predicted as i32).into()), PREDICTED_ORDER);
        }
        if let Some(group) = self.group_of(slot) {
            bits.put_golomb(group.into(), COUNT_ORDER);
        }
        for segment in self.segments(slot) {
            segment.write(bits);
        }
    }
}

/// Reading.
impl Source {
    /// The source that `keyframe` is a copy of, as it is after `tick`. It may take up to `room_bytes` of memory.
    pub(crate) fn from_keyframe(
        keyframe: &v1::Keyframe,
        look: Arc<Look>,
        tick: Tick,
        room_bytes: usize,
    ) -> Result<Self, DecodeError> {
        let mut source = Self::new(Header::from_keyframe(keyframe, look)?, tick);
        if !keyframe.first_block.is_empty() {
            require(source.rows.is_none() && keyframe.play.is_none(), "a first block of rows, or of a play")?;
            source.read_block(&keyframe.first_block, &mut BlockTargets::default(), room_bytes)?;
            return Ok(source);
        }
        source.is_new = false;
        let bits = &mut BitReader::new(&keyframe.state);
        source.pose = Pose::read(&Pose::default(), bits)?;
        source.pose_before = Pose::read(&source.pose, bits)?;
        source.pose_step = PoseStep::from_message(&keyframe.pose_step)?;
        if let Some(message) = &keyframe.play {
            let mut play = Play::new(message, tick)?;
            play.read_trail(tick, &source.pose, bits)?;
            require_room(play.heap_bytes(), room_bytes, "bytes of plays")?;
            source.play = Some(Box::new(play));
        } else if let Some(rows) = &mut source.rows {
            rows.read_keyframe(tick, bits, room_bytes)?;
        } else {
            source.read_particles(bits, room_bytes)?;
        }
        bits.finish()?;
        // A keyframe holds no ranges, since no block depends on them.
        source.measure_ranges();
        Ok(source)
    }

    /// Reads what [`Source::write_particles`] wrote.
    fn read_particles(&mut self, bits: &mut BitReader<'_>, room_bytes: usize) -> Result<(), DecodeError> {
        self.read_horizon(bits)?;
        self.next_index = bits.get_u32(u32::BITS)?;
        self.tracks.read_keyframe(bits)?;
        self.attribute_model.read_keyframe(bits)?;
        let tick = self.wrapped_tick();
        if let Some(groups) = &mut self.groups {
            let group_bytes = groups.group_bytes();
            groups.read_keyframe(tick, bits, |count| require_particle_room(count * group_bytes, room_bytes))?;
        }

        let slot_count = bits.get_golomb(0)? as usize;
        self.check_growth(slot_count, room_bytes)?;
        for slot in 0..slot_count {
            let is_live = bits.get_flag()?;
            if is_live {
                self.read_particle_timing(slot, bits)?;
                self.read_particle_attributes(slot, bits)?;
                self.read_particle_segments(slot, bits)?;
            }
        }
        if let Some(groups) = &self.groups {
            groups.check_members(self.live_slots().filter_map(|slot| self.group_of(slot)))?;
        }
        Ok(())
    }

    /// Reads and checks a particle's index, age, span and life, and puts it in `slot`.
    fn read_particle_timing(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let births_ago = read_births_ago(bits)?;
        let age_ticks = bits.get_golomb(COUNT_ORDER)?;
        let stated_coverage = if self.has_tracks() {
            let ticks_into_segment = bits.get_golomb(COUNT_ORDER)?;
            let span = bits.get_golomb(COUNT_ORDER)?;
            Some(Coverage { ticks_into_segment, span })
        } else {
            None
        };
        let Lifetime { phase, life } = self.read_lifetime(bits)?;

        let last_age_ticks = u64::from((life - phase - 1) / SUBTICKS);
        // A particle with no tracks has one span for its whole life.
        let whole_life = Coverage { ticks_into_segment: age_ticks, span: last_age_ticks };
        let Coverage { ticks_into_segment, span } = stated_coverage.unwrap_or(whole_life);
        // The segments must start no earlier than the birth, reach this tick, and end no later than the life.
        let is_covered =
            ticks_into_segment <= age_ticks.min(span) && age_ticks - ticks_into_segment + span <= last_age_ticks;
        require(is_covered, "a particle whose segments do not cover the tick within its life")?;

        let tick = self.wrapped_tick();
        let index = self.next_index.wrapping_sub(births_ago);
        let born = tick.wrapping_sub(age_ticks as u32);
        self.slots.occupy(slot, Particle::new(index, born, phase, life));
        self.slots.set_span(slot, tick.wrapping_sub(ticks_into_segment as u32), span as u32);
        Ok(())
    }

    /// Reads a particle's attributes of both kinds, and its group.
    fn read_particle_attributes(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        self.read_fixed_attributes(slot, bits)?;
        let look = &self.header.look;
        let after_fixed = &mut self.slots.attributes_mut(slot)[look.attributes.len()..];
        let (predicted, after_predicted) = after_fixed.split_at_mut(look.predicted_steps.len());
        for value in predicted {
            *value = checked_attribute(unzigzag(bits.get_golomb(PREDICTED_ORDER)?), PREDICTED_MAX)? as u32;
        }
        if let Some(group) = after_predicted.first_mut() {
            // A number that is too large names no group, which the count of members then reports.
            *group = bits.get_golomb(COUNT_ORDER)?.try_into().unwrap_or(u32::MAX);
        }
        Ok(())
    }

    fn read_particle_segments(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let span = self.particle(slot).span;
        for segment in self.slots.segments_mut(slot) {
            *segment = Segment::read(bits)?;
            // Only a held track may last longer than a block can state. Cutting any other could overflow.
            require(segment.is_constant() || span <= HORIZON_MAX, "a track out of range")?;
        }
        Ok(())
    }
}

/// Writes the distance from a particle's index to that of the source's next birth.
fn write_births_ago(births_ago: u32, bits: &mut BitWriter) {
    bits.put_golomb(births_ago.min(INDEX_ESCAPE).into(), COUNT_ORDER);
    if births_ago >= INDEX_ESCAPE {
        bits.put(births_ago.into(), u32::BITS);
    }
}

/// Reads what [`write_births_ago`] wrote.
fn read_births_ago(bits: &mut BitReader<'_>) -> Result<u32, DecodeError> {
    let short_form = bits.get_golomb(COUNT_ORDER)?;
    if short_form < u64::from(INDEX_ESCAPE) { Ok(short_form as u32) } else { bits.get_u32(u32::BITS) }
}
