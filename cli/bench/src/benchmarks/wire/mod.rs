//! Bits on the wire: whole protobuf frames with their length prefixes, beside a conventional encoder.
//!
//! Two stages play the same events. One streams through the codec. The other is the scalar reference, whose exact
//! particles show the stream's error, and are what the baseline encodes.

pub(super) mod baseline;
mod breakdown;
pub mod each_effect;
pub mod whole_scene;

use emberline_sim::Accuracy;

use crate::error::Error;

fn check_error_bound(accuracy: &Accuracy) -> Result<(), Error> {
    if !accuracy.is_within_bounds() {
        return Err(format!("the decoded stream breaks the error bound: {accuracy:?}").into());
    }
    Ok(())
}

/// Spreads some bytes over the particle-ticks that were measured.
fn bits_per_particle_tick(bytes: usize, accuracy: &Accuracy) -> f64 {
    bytes as f64 * 8.0 / accuracy.particle_ticks as f64
}
