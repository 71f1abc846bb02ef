//! A stage's time, which is a count of ticks.

use emberline_proto::{Tick, TickRate};

/// The tick that a stage has reached, and how that relates to the game's own clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) rate: TickRate,
    /// The latest tick that has started.
    pub(crate) tick: Tick,
    /// Whether that tick has yet to end.
    is_stepping: bool,
    game_time: Option<GameTime>,
}

/// What the game's clock read at one tick.
#[derive(Clone, Copy, Debug)]
struct GameTime {
    tick: Tick,
    seconds: f64,
}

impl Clock {
    pub(crate) fn new(rate: TickRate) -> Self {
        Self { rate, tick: Tick(0), is_stepping: false, game_time: None }
    }

    pub(crate) fn begin_tick(&mut self) {
        self.tick = self.tick.next();
        self.is_stepping = true;
    }

    pub(crate) fn end_tick(&mut self) {
        self.is_stepping = false;
    }

    /// Returns the tick that shows what happens now: the one that is running or, between ticks, the next.
    pub(crate) fn current_tick(&self) -> Tick {
        if self.is_stepping { self.tick } else { self.tick.next() }
    }

    /// Returns the stage's seconds at [`Clock::current_tick`].
    pub(crate) fn seconds(&self) -> f64 {
        self.current_tick().0 as f64 * self.rate.tick_seconds()
    }

    /// Says what the game's clock reads at the next tick.
    pub(crate) fn set_game_time(&mut self, seconds: f64) {
        self.game_time = Some(GameTime { tick: self.tick.next(), seconds });
    }

    /// Returns what the game's clock reads at the latest tick, if the game has ever said.
    pub(crate) fn game_time(&self) -> Option<f64> {
        let known = self.game_time?;
        // This is −1 until the tick that the reading is for has started.
        let ticks_since = self.tick.0 as f64 - known.tick.0 as f64;
        Some(known.seconds + ticks_since * self.rate.tick_seconds())
    }
}
