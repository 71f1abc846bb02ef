//! Relates a game's clock to its stage's ticks.

use emberline_proto::{TickRate, v1};

/// A game's readings reach the stage up to a tick early or late, so each moves the estimate only by this share.
const SMOOTHING: f64 = 0.05;
/// A reading that is further than this from the estimate means that the game has set its clock.
const JUMP_SECONDS: f64 = 0.25;

/// An estimate of the game's clock, from the readings that frames carry.
#[derive(Debug, Default)]
pub(super) struct GameClock {
    /// What the game's clock read at tick 0, or `None` until a frame has carried a reading.
    offset_seconds: Option<f64>,
}

impl GameClock {
    /// Takes a frame's reading, if it has one.
    pub(super) fn note(&mut self, frame: &v1::Frame, rate: TickRate) {
        let Some(seconds) = frame.game_time.filter(|seconds| seconds.is_finite()) else { return };
        let measured = seconds - frame.tick as f64 * rate.tick_seconds();
        self.offset_seconds = match self.offset_seconds {
            Some(before) if (measured - before).abs() < JUMP_SECONDS => Some(before + (measured - before) * SMOOTHING),
            _ => Some(measured),
        };
    }

    /// The fractional tick of a reading, or `None` until a frame has carried one.
    pub(super) fn ticks_at(&self, seconds: f64, rate: TickRate) -> Option<f64> {
        Some((seconds - self.offset_seconds?) / rate.tick_seconds())
    }
}
