//! Using a decoded stream as a viewer would, with no GPU.

use std::hint::black_box;

use emberline_codec::{Moment, Replica};
use emberline_proto::TickRate;

/// The most particles of one source that are evaluated, which keeps a run short.
const PARTICLES_SAMPLED_MAX: usize = 64;

/// Evaluates what a viewer would draw halfway between the replica's last two ticks.
pub(crate) fn sample(replica: &Replica) {
    let moment = Moment { ticks: -0.5, rate: TickRate::default() };
    for source in replica.sources() {
        black_box(source.bounds());
        black_box(source.placement(moment.ticks));
        for slot in source.live_slots().take(PARTICLES_SAMPLED_MAX) {
            black_box(source.outlined_sample(slot, moment));
        }
    }
}
