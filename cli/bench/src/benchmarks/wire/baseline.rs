//! The wire's baseline: what a good conventional encoder sends.
//!
//! # How it works
//! Each particle is a 16-byte instance, quantised as coarsely as the same tolerance allows. Each field is sent as its
//! difference from the same particle's at the last tick:
//!
//! ```text
//! byte    0 1   2 3   4 5   6 7    8 9     10    11      12     13      14     15
//! field   x     y     z     size   angle   red   green   blue   alpha   cell   link
//! ```
//!
//! The link ties the instance to its past: it is how many particles died just before it, or 255 for a birth. The
//! instances are then split into byte planes, with every particle's byte 0 first, and compressed with zstd.

use std::collections::HashMap;

use emberline_codec::SourceId;
use emberline_sim::ExactParticle;

pub(crate) const INSTANCE_BYTES: usize = 16;
/// The level that zstd uses by default.
const ZSTD_LEVEL: i32 = 3;
/// The link of a particle that has just been born.
const BIRTH_LINK: u8 = 255;
/// Colours are rounded to steps of 4/255, which holds the stream's own bound of 2/255.
const COLOR_STEP: f32 = 4.0;
/// The distance from the centre of the largest `plaza` particle to its corner, in metres.
const CORNER_METRES_MAX: f64 = 0.57;

/// What tells one particle from all others, in every tick of its life.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ParticleId {
    source: SourceId,
    birth_index: u32,
}

/// One particle, quantised.
#[derive(Clone, Copy, Default)]
struct Instance {
    /// Its X, Y, Z, size and angle.
    wide: [u16; 5],
    /// Its red, green, blue, alpha and texture cell.
    narrow: [u8; 5],
}

impl Instance {
    fn of(particle: &ExactParticle) -> Self {
        let sample = &particle.sample;
        let tolerance = f64::from(particle.tolerance);
        let steps = |value: f64, step: f64| (value / step).round() as i64 as u16;
        let [x, y, z] = particle.position.to_array().map(|axis| steps(axis, 2.0 * tolerance));
        // Size and angle each move the corner of the largest `plaza` particle by half the tolerance at most.
        let size = steps(sample.scale.x.into(), tolerance / 2f64.sqrt());
        let angle = steps(sample.rotation.z.into(), tolerance / CORNER_METRES_MAX);
        let [red, green, blue, alpha] =
            sample.color.to_array().map(|channel| (channel * 255.0 / COLOR_STEP).round() as u8);
        Self { wide: [x, y, z, size, angle], narrow: [red, green, blue, alpha, sample.head_cell as u8] }
    }

    /// The bytes of each field's difference from `before`.
    fn difference_from(&self, before: Self) -> impl Iterator<Item = u8> {
        let wide = self.wide.iter().zip(before.wide).flat_map(|(now, before)| {
            let change = now.wrapping_sub(before) as i16;
            // Zigzag coding gives a small change of either sign a high byte of zero.
            ((change << 1) ^ (change >> 15)).to_le_bytes()
        });
        let narrow = self.narrow.iter().zip(before.narrow).map(|(now, before)| now.wrapping_sub(before));
        wide.chain(narrow)
    }
}

/// A particle as it was sent in the last tick.
struct SentParticle {
    /// Its place in that tick's order.
    place: usize,
    instance: Instance,
}

/// The conventional encoder. It is given every tick in order.
#[derive(Default)]
pub(crate) struct Baseline {
    last_tick: HashMap<ParticleId, SentParticle>,
}

impl Baseline {
    /// Encodes one tick, and returns its compressed size in bytes.
    pub(crate) fn encode(&mut self, particles: impl Iterator<Item = ExactParticle>) -> std::io::Result<usize> {
        let compressed = zstd::bulk::compress(&self.planes(particles), ZSTD_LEVEL)?;
        Ok(compressed.len())
    }

    /// Encodes one tick, and returns its byte planes before compression.
    pub(crate) fn planes(&mut self, particles: impl Iterator<Item = ExactParticle>) -> Vec<u8> {
        let id_of =
            |particle: &ExactParticle| ParticleId { source: particle.source, birth_index: particle.sample.index };
        let mut instances: Vec<_> = particles.map(|particle| (id_of(&particle), Instance::of(&particle))).collect();
        instances.sort_unstable_by_key(|(id, _)| *id);

        let count = instances.len();
        let mut planes = vec![0; INSTANCE_BYTES * count];
        let mut this_tick = HashMap::with_capacity(count);
        let mut next_old_place = 0;
        for (place, (id, instance)) in instances.into_iter().enumerate() {
            let mut link = BIRTH_LINK;
            let mut before = Instance::default();
            if let Some(sent) = self.last_tick.get(&id) {
                let deaths = sent.place - next_old_place;
                next_old_place = sent.place + 1;
                link = deaths.min(usize::from(BIRTH_LINK) - 1) as u8;
                before = sent.instance;
            }
            for (plane, byte) in instance.difference_from(before).chain([link]).enumerate() {
                planes[plane * count + place] = byte;
            }
            this_tick.insert(id, SentParticle { place, instance });
        }
        self.last_tick = this_tick;
        planes
    }
}
