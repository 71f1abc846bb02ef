//! Relates a game's clock to its stage's ticks.

use emberline_proto::{TickRate, v1};

/// A game's readings reach the stage up to a tick early or late, so each moves the estimate only by this share.
const SMOOTHING: f64 = 0.05;
/// A larger difference means that the game has set its clock.
const JUMP_SECONDS: f64 = 0.25;

#[derive(Debug, Default)]
pub(super) struct GameClock {
    /// What it read at tick 0.
    offset_seconds: Option<f64>,
}

impl GameClock {
    pub(super) fn note(&mut self, frame: &v1::Frame, rate: TickRate) {
        let Some(seconds) = frame.game_time.filter(|seconds| seconds.is_finite()) else { return };
        let offset = seconds - frame.tick as f64 * rate.tick_seconds();
        let near = self.offset_seconds.filter(|before| (offset - before).abs() < JUMP_SECONDS);
        self.offset_seconds = Some(near.map_or(offset, |before| before + (offset - before) * SMOOTHING));
    }

    /// The fractional tick of a reading; `None` until a frame has carried one.
    pub(super) fn ticks_at(&self, seconds: f64, rate: TickRate) -> Option<f64> {
        Some((seconds - self.offset_seconds?) / rate.tick_seconds())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Playback;

    /// Ticks 1 to 60 have arrived, and the game's clock reads `clock(tick)` at each.
    fn playback(clock: impl Fn(f64) -> Option<f64>) -> Playback {
        let mut playback = Playback::default();
        for tick in 1..=60 {
            let frame = v1::Frame { tick, game_time: clock(tick as f64), forget_looks: true, ..Default::default() };
            playback.push(frame, tick as f64 / 60.0).unwrap();
        }
        playback
    }

    fn shown(playback: &mut Playback, game_time: f64) -> f64 {
        playback.set_game_time(Some(game_time));
        let moment = playback.advance(1.0).unwrap();
        playback.tick().unwrap().0 as f64 + f64::from(moment.ticks)
    }

    #[test]
    fn a_host_sees_the_game_time_that_it_asks_for_as_far_as_the_frames_reach() {
        let mut playback = playback(|tick| Some(500.0 + (tick + tick % 2.0 - 0.5) / 60.0));
        for (seconds, tick) in [(500.5, 30.0), (500.508, 30.48), (500.91, 54.6), (500.0, 54.0), (900.0, 63.0)] {
            let found = shown(&mut playback, seconds);
            assert!((found - tick).abs() < 0.05, "{seconds}: {found}");
        }
    }

    #[test]
    fn a_clock_that_is_set_is_followed_at_once_and_a_stream_with_none_plays_by_its_own() {
        let mut set = playback(|tick| Some(tick / 60.0 + if tick < 59.0 { 500.0 } else { 0.0 }));
        assert!((shown(&mut set, 0.5) - 30.0).abs() < 1e-3);
        assert!((shown(&mut playback(|_| None), 0.5) - 59.0).abs() < 0.5);
    }
}
