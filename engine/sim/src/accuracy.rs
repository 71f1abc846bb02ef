//! Measures a decoded state against the reference's plain stepping.

use std::collections::HashMap;

use emberline_codec::{Moment, Replica, Sample, SourceId};
use emberline_proto::Tick;
use glam::{EulerRot, Quat, Vec3};

use crate::{ExactParticle, Stage};

/// The worst errors over every particle and tick measured so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accuracy {
    /// Of a position on any of the world's axes, in metres.
    pub position_metres: f64,
    /// The same, as a fraction of the particle's tolerance.
    pub position_share: f64,
    /// How far scale, orientation and the tail move a corner, as a fraction of the particle's tolerance.
    pub corner_share: f64,
    /// Of any colour channel, from 0 to 1.
    pub color: f32,
    /// How many particles were compared, over all ticks.
    pub particle_ticks: u64,
}

/// A difference that no tolerance allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at tick {tick}, particle {index} of {of:?} {what}")]
pub struct Mismatch {
    tick: Tick,
    of: SourceId,
    index: u32,
    what: &'static str,
}

impl Accuracy {
    /// Compares a view of a whole stage with a [`crate::Engine::Reference`] stage that had the same events.
    pub fn measure(&mut self, decoded: &Replica, reference: &Stage) -> Result<(), Mismatch> {
        let mut exact: HashMap<_, _> =
            reference.exact().map(|exact| ((exact.source, exact.sample.index), exact)).collect();
        let mismatch = |(of, index), what| Mismatch { tick: reference.tick(), of, index, what };
        for source in decoded.sources() {
            let placement = source.placement(0.0);
            for slot in source.live_slots() {
                let key = (source.header().id, source.particle(slot).index);
                let exact = exact.remove(&key).ok_or_else(|| mismatch(key, "is decoded but not simulated"))?;
                let sample = source.sample(slot, Moment::on_tick(reference.rate()));
                let mut sample = sample.ok_or_else(|| mismatch(key, "is listed past its life"))?;
                if (sample.head_cell, sample.tail_cell) != (exact.sample.head_cell, exact.sample.tail_cell) {
                    return Err(mismatch(key, "shows another texture cell"));
                }
                sample.color.w *= placement.opacity;
                let miss = (placement.world(sample.position) - exact.position).abs();
                if !miss.is_finite() {
                    return Err(mismatch(key, "is not finite"));
                }
                self.include(miss.max_element(), placement.offset(sample.tail), &sample, &exact);
            }
        }
        exact.into_keys().min().map_or(Ok(()), |key| Err(mismatch(key, "is simulated but not decoded")))
    }

    fn include(&mut self, miss: f64, tail: Vec3, decoded: &Sample, exact: &ExactParticle) {
        let corner = |sample: &Sample, side: f32| {
            let Vec3 { x, y, z } = sample.rotation;
            Quat::from_euler(EulerRot::YXZ, y, x, z) * Vec3::new(sample.scale.x, sample.scale.y * side, 0.0)
        };
        let head = [1.0, -1.0].map(|side| corner(decoded, side).distance(corner(&exact.sample, side)));
        let tail = (tail - exact.tail).abs().max_element() + (decoded.scale.x - exact.sample.scale.x).abs();
        self.position_metres = self.position_metres.max(miss);
        self.position_share = self.position_share.max(miss / f64::from(exact.tolerance));
        self.corner_share = self.corner_share.max((head[0].max(head[1]).max(tail) / exact.tolerance).into());
        self.color = self.color.max((decoded.color - exact.sample.color).abs().max_element());
        self.particle_ticks += 1;
    }

    /// Whether the stream's promise holds: positions within the tolerance, corners within it again, colour within 2/255.
    pub fn is_within_bounds(&self) -> bool {
        self.position_share <= 1.0 && self.corner_share <= 1.0 && self.color <= 2.0 / 255.0
    }
}
