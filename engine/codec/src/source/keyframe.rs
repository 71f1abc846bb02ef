//! Keyframes: a source's whole state, written and read.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::{Tick, limits, v1};
use glam::DVec3;

use crate::attribute_model::{PREDICTED_MAX, bounded};
use crate::bits::{BitReader, BitWriter, Packer, unzigzag, zigzag};
use crate::block::check_room_for;
use crate::error::require;
use crate::segment::SPAN_BITS;
use crate::{Audience, DecodeError, HORIZON_MAX, Header, Look, Particle, Pose, SUBTICKS, Segment, Source, SourceId};

/// The Golomb order of a particle's birth index, age, span and group.
const COUNT_ORDER: u32 = 6;
/// The Golomb order of a predicted attribute.
const PREDICTED_ORDER: u32 = 8;
/// Further back than this a birth index takes the long form, since a Golomb code holds 27 bits.
const INDEX_ESCAPE: u32 = 1 << 26;

impl Source {
    /// A copy of the state. Two sources that will decode alike have equal keyframes.
    pub fn keyframe(&self) -> v1::Keyframe {
        let mut bits = BitWriter::default();
        self.pose.write(&Pose::default(), &mut bits);
        self.pose_before.write(&self.pose, &mut bits);
        match &self.rows {
            Some(rows) => rows.write_keyframe(self.tick, &mut bits),
            None => self.write_particles(&mut bits),
        }
        bits.align();
        v1::Keyframe { state: bits.bytes().to_vec().into(), ..self.bare_keyframe() }
    }

    /// The shortest keyframe, given the block of the source's tick. A new source's is that block, with no coder state.
    pub(crate) fn keyframe_after(&self, block: Option<&Bytes>) -> v1::Keyframe {
        match block {
            Some(block) if self.is_new && self.rows.is_none() => {
                v1::Keyframe { first_block: block.clone(), ..self.bare_keyframe() }
            }
            _ => self.keyframe(),
        }
    }

    fn bare_keyframe(&self) -> v1::Keyframe {
        let header = &self.header;
        v1::Keyframe {
            id: header.id.0,
            look: header.look.id().0,
            origin: Some(header.origin.into()),
            space: header.space.into(),
            scale: header.scale,
            size_scale: header.size_scale,
            owner: header.owner,
            state: Bytes::new(),
            first_block: Bytes::new(),
            layer: header.audience.layer,
            range: header.audience.range,
            always_in_view: header.audience.always_in_view,
            sky: header.audience.sky,
            priority: header.audience.priority,
        }
    }

    fn write_particles(&self, bits: &mut BitWriter) {
        bits.put(self.horizon.into(), SPAN_BITS);
        bits.put(self.next_index.into(), u32::BITS);
        self.tracks.write_keyframe(bits);
        self.predicted.write_keyframe(bits);
        if let Some(groups) = &self.groups {
            groups.write_keyframe(self.tick.0 as u32, bits);
        }
        bits.put_golomb(self.slot_extent() as u64, 0);
        for slot in 0..self.slot_extent() {
            if bits.put_flag(self.is_live(slot)) {
                self.write_particle(slot, bits);
            }
        }
    }

    fn write_particle(&self, slot: usize, bits: &mut BitWriter) {
        let particle = self.particle(slot);
        let tick = self.tick.0 as u32;
        let births_ago = self.next_index.wrapping_sub(particle.index);
        bits.put_golomb(births_ago.min(INDEX_ESCAPE).into(), COUNT_ORDER);
        if births_ago >= INDEX_ESCAPE {
            bits.put(births_ago.into(), u32::BITS);
        }
        bits.put_golomb(tick.wrapping_sub(particle.born).into(), COUNT_ORDER);
        if self.tracks.len() > 0 {
            bits.put_golomb(tick.wrapping_sub(particle.segment_start).into(), COUNT_ORDER);
            bits.put_golomb(particle.span.into(), COUNT_ORDER);
        }

        let look = self.look();
        let attributes = self.slots.attributes(slot);
        let mut packer = Packer::new(bits);
        self.write_timing(particle.phase(), particle.life(), &mut packer);
        self.write_fixed(attributes, &mut packer);
        packer.flush();
        for &value in &attributes[look.attributes.len()..look.attribute_count()] {
            bits.put_golomb(zigzag((value as i32).into()), PREDICTED_ORDER);
        }
        if let Some(group) = self.group_of(slot) {
            bits.put_golomb(group.into(), COUNT_ORDER);
        }
        for segment in self.segments(slot) {
            segment.write(bits);
        }
    }

    /// The source that `keyframe` copies, as it is after `tick`. Its particles may take up to `room_bytes`.
    pub(crate) fn from_keyframe(
        keyframe: &v1::Keyframe,
        look: Arc<Look>,
        tick: Tick,
        room_bytes: usize,
    ) -> Result<Self, DecodeError> {
        let mut source = Self::new(read_header(keyframe, look)?, tick);
        if !keyframe.first_block.is_empty() {
            require(source.rows.is_none(), "a first block of rows")?;
            source.read_block(&keyframe.first_block, &mut Vec::new(), &mut Vec::new(), room_bytes)?;
            return Ok(source);
        }
        source.is_new = false;
        let bits = &mut BitReader::new(&keyframe.state);
        source.pose = Pose::read(&Pose::default(), bits)?;
        source.pose_before = Pose::read(&source.pose, bits)?;
        match &mut source.rows {
            Some(rows) => rows.read_keyframe(tick, bits, room_bytes)?,
            None => source.read_particles(bits, room_bytes)?,
        }
        bits.finish()?;
        source.measure();
        Ok(source)
    }

    fn read_particles(&mut self, bits: &mut BitReader<'_>, room_bytes: usize) -> Result<(), DecodeError> {
        self.read_horizon(bits)?;
        self.next_index = bits.get_u32(u32::BITS)?;
        self.tracks.read_keyframe(bits)?;
        self.predicted.read_keyframe(bits)?;
        if let Some(groups) = &mut self.groups {
            let group_bytes = groups.group_bytes();
            let check_room = |count: usize| check_room_for(count * group_bytes, room_bytes);
            groups.read_keyframe(self.tick.0 as u32, bits, check_room)?;
        }
        let extent = bits.get_golomb(0)? as usize;
        self.check_growth(extent, room_bytes)?;
        for slot in 0..extent {
            if bits.get_flag()? {
                self.read_particle(slot, bits)?;
            }
        }
        match &self.groups {
            Some(groups) => groups.check_members(self.live_slots().filter_map(|slot| self.group_of(slot))),
            None => Ok(()),
        }
    }

    fn read_particle(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let tick = self.tick.0 as u32;
        let births_ago = match bits.get_golomb(COUNT_ORDER)? {
            short if short < INDEX_ESCAPE.into() => short as u32,
            _ => bits.get_u32(u32::BITS)?,
        };
        let age = bits.get_golomb(COUNT_ORDER)?;
        let has_tracks = self.tracks.len() > 0;
        let stated =
            if has_tracks { Some([bits.get_golomb(COUNT_ORDER)?, bits.get_golomb(COUNT_ORDER)?]) } else { None };
        let (phase, life) = self.read_timing(bits)?;
        let last_age = u64::from((life - phase - 1) / SUBTICKS);
        // A particle with no tracks is held for its whole life.
        let [into_segment, span] = stated.unwrap_or([age, last_age]);
        let timely = into_segment <= age.min(span) && age - into_segment + span <= last_age;
        require(timely, "a particle whose segments do not cover the tick within its life")?;
        let index = self.next_index.wrapping_sub(births_ago);
        self.slots.occupy(slot, Particle::new(index, tick.wrapping_sub(age as u32), phase, life));
        self.slots.set_span(slot, tick.wrapping_sub(into_segment as u32), span as u32);

        self.read_fixed(slot, bits)?;
        let look = &self.header.look;
        let later_attributes = &mut self.slots.attributes_mut(slot)[look.attributes.len()..];
        let (predicted, group) = later_attributes.split_at_mut(look.predicted_steps.len());
        for value in predicted {
            *value = bounded(unzigzag(bits.get_golomb(PREDICTED_ORDER)?), PREDICTED_MAX)? as u32;
        }
        if let Some(group) = group.first_mut() {
            *group = bits.get_golomb(COUNT_ORDER)?.try_into().unwrap_or(u32::MAX);
        }
        for segment in self.slots.segments_mut(slot) {
            *segment = Segment::read(bits)?;
            let is_held = *segment == Segment::constant(segment.start);
            require(is_held || span <= HORIZON_MAX.into(), "a track out of range")?;
        }
        Ok(())
    }
}

fn read_header(keyframe: &v1::Keyframe, look: Arc<Look>) -> Result<Header, DecodeError> {
    let &v1::Keyframe { id, origin, scale, size_scale, owner, layer, range, always_in_view, sky, .. } = keyframe;
    require(layer < limits::LAYERS && range >= 0.0, "a layer or a range out of its limits")?;
    let audience = Audience { layer, range, always_in_view, sky, priority: keyframe.priority };
    let origin = DVec3::from(origin.unwrap_or_default());
    // An emitter may sit some way from an instance at the world's edge.
    require(origin.abs().cmple(DVec3::splat(2.0 * limits::WORLD_METRES_MAX)).all(), "an origin outside the world")?;
    require([scale, size_scale].iter().all(|x| x.is_normal() && *x > 0.0), "a scale that is not positive")?;
    Ok(Header { id: SourceId(id), look, origin, space: keyframe.space(), scale, size_scale, owner, audience })
}
