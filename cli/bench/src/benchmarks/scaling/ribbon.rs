//! A ribbon's tick, when the ribbon is short and when it is long.

use std::time::Instant;

use emberline_proto::v1::{Move, Spawn};
use emberline_sim::{Loopback, Sender};
use glam::{DVec3, Vec3};

use super::one_effect::{EFFECT_NAME, stage_with};
use crate::error::Error;
use crate::measuring::{ROUNDS, median, microseconds_since};
use crate::scenes::TICKS_PER_SECOND;

pub(super) const FEW_EDGES: usize = 10;
pub(super) const MANY_EDGES: usize = 500;
const ROUND_TICKS: usize = 2_000;

/// What one tick of a ribbon costs.
pub(super) struct RibbonCost {
    /// The time to simulate, encode and decode it.
    pub(super) microseconds: f64,
    /// The size of its frame.
    pub(super) bytes: f64,
}

pub(super) fn measure(edges: usize) -> Result<RibbonCost, Error> {
    // A moving ribbon gains an edge in each tick, so its life sets its length.
    let life_seconds = edges as f64 / TICKS_PER_SECOND as f64;
    let mut stream = Loopback::new(stage_with(&format!("[[ribbon]]\nlife = {life_seconds}"))?);
    let movement = Move { id: 1, velocity: Some(Vec3::X.into()), ..Move::default() };
    stream.stage.apply(&Sender::default(), &Spawn::new(1, EFFECT_NAME, DVec3::ZERO).into())?;
    stream.stage.apply(&Sender::default(), &movement.into())?;

    // The ribbon grows to its full length in a round that does not count.
    measure_round(&mut stream)?;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(measure_round(&mut stream)?);
    }

    let held: usize = stream.replica().sources().filter_map(|source| source.rows()).map(|rows| rows.len()).sum();
    if held != edges {
        return Err(format!("the ribbon has {held} edges, not {edges}").into());
    }
    Ok(RibbonCost {
        microseconds: median(rounds.iter().map(|round| round.microseconds)),
        bytes: median(rounds.iter().map(|round| round.bytes)),
    })
}

fn measure_round(stream: &mut Loopback) -> Result<RibbonCost, Error> {
    let start = Instant::now();
    let mut bytes = 0;
    for _ in 0..ROUND_TICKS {
        bytes += stream.step()?.len();
    }
    let microseconds = microseconds_since(start);
    Ok(RibbonCost { microseconds: microseconds / ROUND_TICKS as f64, bytes: bytes as f64 / ROUND_TICKS as f64 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ribbon_costs_the_same_bytes_a_tick_at_ten_edges_as_at_five_hundred() {
        let short = measure(FEW_EDGES).unwrap().bytes;
        let long = measure(MANY_EDGES).unwrap().bytes;
        assert_eq!(short, long);
        assert!(short < 32.0, "{short}");
    }
}
