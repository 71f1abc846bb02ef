//! The wire's baseline: what a good conventional encoder sends.
//!
//! Each particle is a 16-byte instance, quantised as coarsely as the same tolerance allows. Each field is sent as its
//! difference from the same particle's at the last tick, split into byte planes, and compressed with zstd at level 3.

use std::collections::HashMap;

use emberline_codec::SourceId;
use emberline_sim::ExactParticle;

const ZSTD_LEVEL: i32 = 3;

/// Position, size and angle in 16 bits each; colour and texture cell in 8.
#[derive(Clone, Copy, Default)]
struct Instance {
    wide: [u16; 5],
    narrow: [u8; 5],
}

impl Instance {
    fn of(particle: &ExactParticle) -> Self {
        let (sample, tolerance) = (&particle.sample, f64::from(particle.tolerance));
        let steps = |value: f64, step: f64| (value / step).round() as i64 as u16;
        let [x, y, z] = particle.position.to_array().map(|axis| steps(axis, 2.0 * tolerance));
        // Size and angle each move the corner of the largest `plaza` particle by half the tolerance at most.
        let size = steps(sample.scale.x.into(), tolerance / 2f64.sqrt());
        let angle = steps(sample.rotation.z.into(), tolerance / 0.57);
        let [r, g, b, a] = sample.color.to_array().map(|channel| (channel * 255.0 / 4.0).round() as u8);
        Self { wide: [x, y, z, size, angle], narrow: [r, g, b, a, sample.head_cell as u8] }
    }
}

#[derive(Default)]
pub(crate) struct Baseline {
    /// Each particle of the last tick, and its place in that tick's order.
    last: HashMap<(SourceId, u32), (usize, Instance)>,
}

impl Baseline {
    /// The compressed size of one tick.
    pub(crate) fn encode(&mut self, particles: impl Iterator<Item = ExactParticle>) -> std::io::Result<usize> {
        Ok(zstd::bulk::compress(&self.planes(particles), ZSTD_LEVEL)?.len())
    }

    /// One tick, before compression.
    pub(crate) fn planes(&mut self, particles: impl Iterator<Item = ExactParticle>) -> Vec<u8> {
        let mut instances: Vec<_> = particles.map(|p| ((p.source, p.sample.index), Instance::of(&p))).collect();
        instances.sort_unstable_by_key(|(key, _)| *key);
        let mut planes = vec![0; 16 * instances.len()];
        let mut next_place = 0;
        for (at, (key, instance)) in instances.iter().enumerate() {
            // The last byte ties the instance to its past: how many died just before it, or 255 for a birth.
            let (gap, before) = self.last.get(key).map_or((255, Instance::default()), |&(place, before)| {
                ((place - std::mem::replace(&mut next_place, place + 1)).min(254) as u8, before)
            });
            let wide = instance.wide.iter().zip(before.wide).flat_map(|(now, before)| {
                let change = now.wrapping_sub(before) as i16;
                (change << 1 ^ change >> 15).to_le_bytes()
            });
            let narrow = instance.narrow.iter().zip(before.narrow).map(|(now, before)| now.wrapping_sub(before));
            for (plane, byte) in wide.chain(narrow).chain([gap]).enumerate() {
                planes[plane * instances.len() + at] = byte;
            }
        }
        self.last = instances.into_iter().enumerate().map(|(at, (key, instance))| (key, (at, instance))).collect();
        planes
    }
}
