//! How fast an emitter is moving, from positions that arrive out of step with the ticks.
//!
//! A game that moves an instance 20 times a second leaves it still for two ticks, and then moves it three ticks' worth.
//! The last few moves together, over the ticks that they took, give the speed that the game meant.

use glam::Vec3;

/// How many moves are averaged. More would lag behind a turn.
const MOVES: usize = 4;
/// An emitter that has not moved for this long is at rest, whatever came before.
const REST_SECONDS: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
struct Move {
    metres: Vec3,
    /// The ticks since the move before. It is 0 for a move that has not happened.
    ticks: u32,
}

/// The recent moves of one point.
#[derive(Clone, Debug, Default)]
pub(super) struct VelocityEstimate {
    /// The recent moves, with the latest first.
    moves: [Move; MOVES],
    /// The ticks since the latest move, or since the estimate began.
    still_ticks: u32,
    /// The ticks between moves when it last moved; 0 if it never has.
    usual_ticks: u32,
}

impl VelocityEstimate {
    /// Forgets its moves, for a jump.
    pub(super) fn reset(&mut self) {
        self.moves = Default::default();
        self.still_ticks = 0;
    }

    /// Takes one tick's movement, and returns the velocity in metres a second.
    pub(super) fn update(&mut self, metres: Vec3, tick_seconds: f32) -> Vec3 {
        self.still_ticks = self.still_ticks.saturating_add(1);
        let is_rested = self.still_ticks as f32 * tick_seconds > REST_SECONDS;
        if metres != Vec3::ZERO {
            // How long the first move after a rest took is not known, so it is taken to be like the last before it.
            let ticks = if is_rested { self.usual_ticks.max(1) } else { self.still_ticks };
            self.moves.rotate_right(1);
            self.moves[0] = Move { metres, ticks };
            self.usual_ticks = ticks;
            self.still_ticks = 0;
        } else if self.moves.iter().all(|recent| self.still_ticks > recent.ticks) {
            // The next move is overdue by more than the jitter of one tick.
            self.moves = Default::default();
        }
        let metres: Vec3 = self.moves.iter().map(|recent| recent.metres).sum();
        let ticks: u32 = self.moves.iter().map(|recent| recent.ticks).sum();
        metres / (ticks.max(1) as f32 * tick_seconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the speeds along X that the movements of successive ticks give, at 60 ticks a second.
    fn speeds(movements: &[f32]) -> Vec<i32> {
        let mut estimate = VelocityEstimate::default();
        movements.iter().map(|&metres| estimate.update(Vec3::X * metres, 1.0 / 60.0).x.round() as i32).collect()
    }

    #[test]
    fn moves_on_every_third_tick_give_a_steady_speed_until_one_is_overdue() {
        let movements = [0.0, 0.0, 0.3, 0.0, 0.0, 0.3, 0.0, 0.0, 0.3, 0.0, 0.0, 0.0, 0.0];
        assert_eq!(speeds(&movements), [0, 0, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 0]);
    }
}
