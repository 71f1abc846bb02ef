//! The timing of a round, after which the fight repeats.

use crate::clock::{UPDATES_PER_SECOND, seconds};

pub(super) const ROUND_UPDATES: u64 = 4 * UPDATES_PER_SECOND;
/// The updates of a round at which the caster stops to cast.
pub(super) const CAST_STARTS: [u64; 2] = [12, 132];
/// The number of updates that the caster stands for in each cast.
pub(super) const CAST_UPDATES: u64 = 60;

/// How far the caster is into each of this round's casts at `time`, from 0 to 1.
pub(super) fn cast_progress(time: f64) -> [f64; 2] {
    let in_round = time % seconds(ROUND_UPDATES);
    CAST_STARTS.map(|start| ((in_round - seconds(start)) / seconds(CAST_UPDATES)).clamp(0.0, 1.0))
}

/// How long the caster has stood casting, from the start of the game until `time`.
pub(super) fn seconds_spent_casting(time: f64) -> f64 {
    let casts_in_earlier_rounds = (time / seconds(ROUND_UPDATES)).floor() * CAST_STARTS.len() as f64;
    let casts_in_this_round: f64 = cast_progress(time).iter().sum();
    (casts_in_earlier_rounds + casts_in_this_round) * seconds(CAST_UPDATES)
}
