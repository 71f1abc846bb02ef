//! Looks, particles and sources as the 32-bit words that `expand.wgsl` reads. Its constants name the same places.

use bytemuck::{Pod, Zeroable};
use emberline_codec::{Look, QUANTITIES, SUBTICKS, Source};
use emberline_proto::limits;
use emberline_proto::v1::FlipbookSegment;
use glam::Vec3;

const NONE: u32 = u32::MAX;
const PARTICLE_HEAD_WORDS: usize = 5;
const LOOK_FLIPBOOKS: usize = 10;
const LOOK_STEPS: usize = 14;
const LOOK_COMPONENTS: usize = LOOK_STEPS + limits::LOOK_TRACKS_MAX;
const COMPONENT_WORDS: usize = 5;

/// One source in one frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct SourceRow {
    pub(super) base: Vec3,
    pub(super) scale: f32,
    pub(super) axes: [f32; 4],
    pub(super) rotation: [f32; 4],
    pub(super) opacity: f32,
    pub(super) size_scale: f32,
    pub(super) kept: f32,
    pub(super) layer: u32,
    /// Where its particles and its look are in the arena.
    pub(super) particles: u32,
    pub(super) look: u32,
    pub(super) slots: u32,
    pub(super) live: u32,
    pub(super) next_index: u32,
    pub(super) order: u32,
    /// Its first quad, sort entry and workgroup in the frame.
    pub(super) first_quad: u32,
    pub(super) first_entry: u32,
    pub(super) first_tile: u32,
}

const _: () = assert!(size_of::<SourceRow>() == 25 * 4 && LOOK_COMPONENTS == 31);

/// The words of each of a look's particles.
pub(super) fn particle_words(look: &Look) -> usize {
    PARTICLE_HEAD_WORDS + look.attributes.len() + 4 * look.track_steps.len()
}

/// A free slot is only its head, with a life of zero.
pub(super) fn write_particle(source: &Source, slot: usize, words: &mut Vec<u32>) {
    if !source.is_live(slot) {
        return words.extend([0; PARTICLE_HEAD_WORDS]);
    }
    let particle = source.particle(slot);
    words.extend([
        particle.index,
        particle.born,
        particle.life() * SUBTICKS + particle.phase(),
        particle.segment_start,
        particle.span,
    ]);
    words.extend((0..source.look().attributes.len()).map(|attribute| source.attribute(slot, attribute).to_bits()));
    for segment in source.segments(slot) {
        words.extend_from_slice(
            &[segment.start, segment.delta, segment.bow, segment.skew].map(|term| (term as f32).to_bits()),
        );
    }
}

/// Offsets within it are from its own start.
pub(super) fn look(look: &Look) -> Vec<u32> {
    let facing = look.head.as_ref().map_or(0, |head| head.facing() as u32);
    let flags = u32::from(look.head.is_some()) | u32::from(look.tail.is_some()) << 1 | facing << 2;
    let mut words = vec![particle_words(look) as u32, look.attributes.len() as u32, flags];
    words.extend(look.grid());
    let twinkle = look.twinkle.unwrap_or_default();
    words.extend([twinkle.speed, twinkle.min, twinkle.max, twinkle.show_fraction].map(f32::to_bits));
    words.push(look.twinkle.map_or(NONE, |twinkle| twinkle.phase));
    words.resize(LOOK_STEPS, 0);
    words.extend(look.track_steps.iter().map(|step| step.to_bits()));
    words.resize(LOOK_COMPONENTS + COMPONENT_WORDS * QUANTITIES.len(), NONE);

    let flipbooks: [Option<&[FlipbookSegment]>; 2] =
        [look.head.as_ref().map(|head| &*head.flipbook), look.tail.as_ref().map(|tail| &*tail.flipbook)];
    for (at, segments) in flipbooks.into_iter().map(Option::unwrap_or_default).enumerate() {
        let list = [words.len() as u32, segments.len() as u32];
        words[LOOK_FLIPBOOKS + 2 * at..][..2].copy_from_slice(&list);
        words.extend(segments.iter().flat_map(|s| [s.until.to_bits(), s.first, s.last, s.repeat.to_bits()]));
    }
    for (at, component) in look.components().iter().enumerate() {
        let Some(component) = component else { continue };
        let [factor, track, rate] =
            [component.factor, component.track, component.rate].map(|index| index.unwrap_or(NONE));
        let entry = [words.len() as u32, component.curve.len() as u32, factor, track, rate];
        words[LOOK_COMPONENTS + COMPONENT_WORDS * at..][..COMPONENT_WORDS].copy_from_slice(&entry);
        words.extend(component.curve.iter().flat_map(|key| [key.at.to_bits(), key.value.to_bits(), key.ease() as u32]));
    }
    words
}
