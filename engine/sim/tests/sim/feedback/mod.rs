//! What a stage tells a game: answers of sight, changes of sightlines, hits and the ends of instances.

mod ends_and_hits;
mod sight;

use emberline_proto::v1::feedback::Kind;

use crate::harness::Pair;

/// Runs some ticks, and returns all but the answers of sight that they had to tell.
fn feedback_over(pair: &mut Pair, ticks: usize) -> Vec<Kind> {
    let mut kinds = Vec::new();
    for _ in 0..ticks {
        pair.run(1);
        kinds.extend(pair.stream.stage.take_feedback().items.into_iter().map(|(_, kind)| kind));
    }
    kinds
}
