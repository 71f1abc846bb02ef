//! Keyframes: a source's whole state, written and read.

use std::sync::Arc;

use emberline_proto::{Tick, limits, v1};
use glam::DVec3;

use crate::bits::{BitReader, BitWriter, Packer, unzigzag, zigzag};
use crate::block::SPAN_BITS;
use crate::error::require;
use crate::track_model::{TrackModel, Width};
use crate::{
    Audience, Birth, DecodeError, HORIZON_MAX, Header, Look, Particle, Pose, SUBTICKS, Segment, Source, SourceId,
    TERM_MAX,
};

const WIDTH_BITS: u32 = 13;
/// The Golomb order of a particle's birth index, age and span.
const COUNT_ORDER: u32 = 6;
/// The Golomb orders of a segment's start, delta, bow and skew: about what a few metres at 8 mm need.
const TERM_ORDERS: [u32; 4] = [8, 7, 4, 2];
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
        let header = &self.header;
        v1::Keyframe {
            id: header.id.0,
            look: header.look.id().0,
            origin: Some(header.origin.into()),
            space: header.space.into(),
            scale: header.scale,
            size_scale: header.size_scale,
            owner: header.owner,
            state: bits.bytes().to_vec().into(),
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
        for TrackModel { widths, start_width, birth_start } in self.tracks.iter().map(|track| &track.model) {
            widths.as_flattened().iter().chain([start_width]).for_each(|width| bits.put(width.0.into(), WIDTH_BITS));
            bits.put_wide((*birth_start).into());
        }
        bits.put_golomb(self.slot_extent() as u64, 0);
        for slot in 0..self.slot_extent() {
            if bits.put_flag(self.is_live(slot)) {
                self.write_particle(slot, bits);
            }
        }
    }

    fn write_particle(&self, slot: usize, bits: &mut BitWriter) {
        let (particle, tick) = (self.particle(slot), self.tick.0 as u32);
        let births_ago = self.next_index.wrapping_sub(particle.index);
        bits.put_golomb(births_ago.min(INDEX_ESCAPE).into(), COUNT_ORDER);
        if births_ago >= INDEX_ESCAPE {
            bits.put(births_ago.into(), u32::BITS);
        }
        for count in [tick.wrapping_sub(particle.born), tick.wrapping_sub(particle.segment_start), particle.span] {
            bits.put_golomb(count.into(), COUNT_ORDER);
        }
        let birth = Birth { phase: particle.phase(), life: particle.life(), attributes: self.slots.attributes(slot) };
        let mut packer = Packer::new(bits);
        self.write_constants(&birth, &mut packer);
        packer.flush();
        for &Segment { start, delta, bow, skew } in self.segments(slot) {
            for (term, order) in [start, delta, bow, skew].into_iter().zip(TERM_ORDERS) {
                bits.put_golomb(zigzag(term.into()), order);
            }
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
        for TrackModel { widths, start_width, birth_start } in self.tracks.iter_mut().map(|track| &mut track.model) {
            for width in widths.as_flattened_mut().iter_mut().chain([start_width]) {
                *width = Width(bits.get(WIDTH_BITS)? as u16);
                require(width.0 <= Width::MAX, "a code width out of range")?;
            }
            *birth_start = term(bits.get_wide()?)?;
        }
        let extent = bits.get_golomb(0)? as usize;
        self.check_room(extent, room_bytes)?;
        for slot in 0..extent {
            if bits.get_flag()? {
                self.read_particle(slot, bits)?;
            }
        }
        Ok(())
    }

    fn read_particle(&mut self, slot: usize, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        let tick = self.tick.0 as u32;
        let births_ago = match bits.get_golomb(COUNT_ORDER)? {
            short if short < INDEX_ESCAPE.into() => short as u32,
            _ => bits.get_u32(u32::BITS)?,
        };
        let (age, into_segment, span) =
            (bits.get_golomb(COUNT_ORDER)?, bits.get_golomb(COUNT_ORDER)?, bits.get_golomb(COUNT_ORDER)?);
        let (phase, life) = self.read_timing(bits)?;
        let last_age = u64::from((life - phase - 1) / SUBTICKS);
        let timely = into_segment <= age.min(span) && age - into_segment + span <= last_age;
        require(timely, "a particle whose segments do not cover the tick within its life")?;
        let index = self.next_index.wrapping_sub(births_ago);
        self.slots.occupy(slot, Particle::new(index, tick.wrapping_sub(age as u32), phase, life));
        self.slots.set_span(slot, tick.wrapping_sub(into_segment as u32), span as u32);
        self.read_attributes(slot, bits)?;
        for segment in self.slots.segments_mut(slot) {
            let Segment { start, delta, bow, skew } = segment;
            for (place, order) in [start, delta, bow, skew].into_iter().zip(TERM_ORDERS) {
                *place = term(unzigzag(bits.get_golomb(order)?))?;
            }
            let held = *segment == Segment::constant(segment.start);
            require(segment.is_bounded() && (held || span <= HORIZON_MAX.into()), "a track out of range")?;
        }
        Ok(())
    }
}

fn term(value: i64) -> Result<i32, DecodeError> {
    require(value.abs() <= TERM_MAX.into(), "a term out of range").map(|()| value as i32)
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
