//! Particles and groups as the 32-bit words that `shader/particle.wgsl` reads.
//!
//! ```text
//! particle   index, born, timing, segment start, span | attributes | group, strip | four terms for each track
//! group      segment start, span | four terms for each track
//! launch    offset | axes
//! ```
//!
//! A particle has its group and strip only if its look has group tracks or strips. It has a launch only if a moving play
//! has left it behind.

use emberline_codec::{Launch, Look, SUBTICKS, Segment, Source};

use crate::scene::particles::source_view::has_strips;

// These are the lengths of the parts in the diagram above.
const PARTICLE_HEAD_WORDS: usize = 5;
const GROUP_HEAD_WORDS: usize = 2;
const LINK_WORDS: usize = 2;
const SEGMENT_WORDS: usize = 4;
pub(super) const LAUNCH_WORDS: usize = 7;

/// The sizes of one look's records.
#[derive(Clone, Copy, Debug)]
pub(super) struct RecordLayout {
    /// The words of each particle.
    pub(super) particle_words: usize,
    /// Where a particle's segments start among its words.
    pub(super) segments: usize,
    /// The words of each group, which is 0 if groups have no tracks.
    pub(super) group_words: usize,
    /// Whether each particle names its group and its strip.
    has_links: bool,
}

impl RecordLayout {
    pub(super) fn of(look: &Look) -> Self {
        let group_tracks = look.group_track_steps().len();
        let has_links = group_tracks > 0 || has_strips(look);
        let segments = PARTICLE_HEAD_WORDS + look.attribute_count() + if has_links { LINK_WORDS } else { 0 };
        Self {
            particle_words: segments + SEGMENT_WORDS * look.track_steps.len(),
            segments,
            group_words: if group_tracks > 0 { GROUP_HEAD_WORDS + SEGMENT_WORDS * group_tracks } else { 0 },
            has_links,
        }
    }

    /// Appends the record of one slot. A free slot's is only its head, with a life of zero.
    pub(super) fn write_particle(&self, source: &Source, slot: usize, words: &mut Vec<u32>) {
        if !source.is_live(slot) {
            words.extend([0; PARTICLE_HEAD_WORDS]);
            return;
        }
        let particle = source.particle(slot);
        // The phase is less than a tick, so it shares a word with the life.
        let timing = particle.life() * SUBTICKS + particle.phase();
        words.extend([particle.index, particle.born, timing, particle.segment_start, particle.span]);
        let attributes = 0..source.look().attribute_count();
        words.extend(attributes.map(|attribute| source.attribute(slot, attribute).to_bits()));
        if self.has_links {
            words.extend([source.group_of(slot).unwrap_or(0), source.strip_of(slot)]);
        }
        write_segments(source.segments(slot), words);
    }
}

/// Appends the record of one group.
pub(super) fn write_group(source: &Source, number: u32, words: &mut Vec<u32>) {
    let group = source.group(number);
    words.extend([group.segment_start, group.span]);
    write_segments(group.segments, words);
}

/// Appends the record of one launch.
pub(super) fn write_launch(launch: &Launch, words: &mut Vec<u32>) {
    words.extend(launch.offset.to_array().map(f32::to_bits));
    words.extend(launch.axes.to_array().map(f32::to_bits));
}

fn write_segments(segments: &[Segment], words: &mut Vec<u32>) {
    for segment in segments {
        let terms = [segment.start, segment.delta, segment.bow, segment.skew];
        words.extend_from_slice(&terms.map(|term| (term as f32).to_bits()));
    }
}
