//! Measures how far what a viewer decodes is from what the reference engine simulates.
//!
//! # How it works
//! Two stages get the same events. One encodes, and a [`Replica`] decodes it. The other runs
//! [`crate::Engine::Reference`], which knows nothing of the encoding. After each tick, every decoded particle and row
//! is paired with its exact twin, and the worst errors are kept.
//!
//! Errors are kept as shares of each particle's own tolerance. One that is 6 mm off under a tolerance of 8 mm has a
//! share of 0.75, and the stream's promise holds while no share passes 1. What no tolerance allows, such as a missing
//! particle or another texture cell, is a [`Mismatch`].

use std::collections::HashMap;

use emberline_codec::{Replica, Source, SourceId};
use emberline_proto::{Tick, TickRate};

use super::particle_error::{ParticleError, particle_error};
use super::row_error::row_errors;
use crate::drawables::ExactGeometry;
use crate::stage::Stage;

/// The most that the protocol lets a decoded colour channel be off.
const COLOR_ERROR_MAX: f32 = 2.0 / 255.0;

/// The worst errors over every particle and tick measured so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accuracy {
    /// The worst error of a position on any of the world's axes, in metres.
    pub position_metres: f64,
    /// The worst error of a position, as a fraction of the particle's tolerance.
    pub position_share: f64,
    /// How far scale, orientation and the tail move a corner, as a fraction of the particle's tolerance.
    pub corner_share: f64,
    /// The worst error of any colour channel, from 0 to 1.
    pub color: f32,
    /// How many particles were compared, over all ticks.
    pub particle_ticks: u64,
    /// How many rows of retained geometry were compared, over all ticks.
    pub row_ticks: u64,
}

/// A difference that no tolerance allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at tick {tick}, particle or row {index} of {source_id:?} {what}")]
pub struct Mismatch {
    tick: Tick,
    source_id: SourceId,
    index: u32,
    what: &'static str,
}

/// Names one particle, or with an index of 0 a whole source of rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ItemKey {
    source_id: SourceId,
    index: u32,
}

impl Accuracy {
    /// Compares a view of a whole stage with a [`crate::Engine::Reference`] stage that had the same events.
    pub fn measure(&mut self, decoded: &Replica, reference: &Stage) -> Result<(), Mismatch> {
        let tick = reference.tick();
        let mismatch = |key: ItemKey, what| Mismatch { tick, source_id: key.source_id, index: key.index, what };

        // Each exact item is taken out as it is paired, so what remains at the end was never decoded.
        let mut particles = HashMap::new();
        for exact in reference.exact() {
            particles.insert(ItemKey { source_id: exact.source, index: exact.sample.index }, exact);
        }
        let mut geometry = HashMap::new();
        for exact in reference.exact_geometry() {
            geometry.insert(ItemKey { source_id: exact.source, index: 0 }, exact);
        }

        for source in decoded.sources() {
            let source_id = simulated_id(source);
            if source.rows().is_some_and(|rows| !rows.is_empty()) {
                let key = ItemKey { source_id, index: 0 };
                let is_paired =
                    geometry.remove(&key).is_some_and(|exact| self.include_rows(source, &exact, reference.rate()));
                if !is_paired {
                    return Err(mismatch(key, "has other rows"));
                }
            }
            for slot in source.live_slots() {
                let key = ItemKey { source_id, index: source.particle(slot).index };
                let exact = particles.remove(&key).ok_or_else(|| mismatch(key, "is decoded but not simulated"))?;
                let error =
                    particle_error(source, slot, &exact, reference.rate()).map_err(|what| mismatch(key, what))?;
                self.include_particle(error, exact.tolerance);
            }
        }

        // Taking the least keeps the hash maps' order out of the message.
        match particles.into_keys().chain(geometry.into_keys()).min() {
            Some(key) => Err(mismatch(key, "is simulated but not decoded")),
            None => Ok(()),
        }
    }

    /// Whether the stream's promise holds: positions within the tolerance, corners within it again, colour within
    /// 2/255.
    pub fn is_within_bounds(&self) -> bool {
        self.position_share <= 1.0 && self.corner_share <= 1.0 && self.color <= COLOR_ERROR_MAX
    }

    fn include_particle(&mut self, error: ParticleError, tolerance: f32) {
        self.include_position(error.position_metres, tolerance.into());
        self.corner_share = self.corner_share.max((error.corner_metres / tolerance).into());
        self.color = self.color.max(error.color);
        self.particle_ticks += 1;
    }

    /// Returns false if the rows differ in number, or in what must be exact.
    fn include_rows(&mut self, source: &Source, exact: &ExactGeometry, rate: TickRate) -> bool {
        let Some(errors) = row_errors(source, exact, rate) else { return false };
        let tolerance = f64::from(exact.tolerance);
        for error in errors {
            let Some(error) = error else { return false };
            self.include_position(error.position_metres, tolerance);
            self.corner_share = self.corner_share.max(error.corner_metres / tolerance);
            self.color = self.color.max(error.color);
            self.row_ticks += 1;
        }
        true
    }

    fn include_position(&mut self, error_metres: f64, tolerance: f64) {
        self.position_metres = self.position_metres.max(error_metres);
        self.position_share = self.position_share.max(error_metres / tolerance);
    }
}

/// Returns the id that a source has when its emitter is simulated. A played one's also tells of its lap.
fn simulated_id(source: &Source) -> SourceId {
    /// These are the bits between a played source's node and its number among that node's.
    const LAP_BITS: u64 = 0xff0;
    let id = source.header().id;
    if source.is_played() { SourceId(id.0 & !LAP_BITS) } else { id }
}
