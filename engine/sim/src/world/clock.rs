//! A stage's time.

use emberline_proto::{Tick, TickRate};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) rate: TickRate,
    /// The latest tick that has started.
    pub(crate) tick: Tick,
    /// Whether that tick has yet to end.
    pub(crate) is_stepping: bool,
    /// What the game's clock read at a tick.
    game_time: Option<(Tick, f64)>,
}

impl Clock {
    pub(crate) fn new(rate: TickRate) -> Self {
        Self { rate, tick: Tick(0), is_stepping: false, game_time: None }
    }

    /// The tick that shows what happens now: one that has started, or else the next.
    pub(crate) fn current(&self) -> Tick {
        if self.is_stepping { self.tick } else { self.tick.next() }
    }

    /// The stage's seconds at that tick.
    pub(crate) fn seconds(&self) -> f64 {
        self.current().0 as f64 * self.rate.tick_seconds()
    }

    /// Says what the game's clock reads at the next tick.
    pub(crate) fn set_game_time(&mut self, seconds: f64) {
        self.game_time = Some((self.tick.next(), seconds));
    }

    /// What it reads at the latest, if the game has ever said.
    pub(crate) fn game_time(&self) -> Option<f64> {
        self.game_time.map(|(tick, seconds)| seconds + (self.tick.0 as f64 - tick.0 as f64) * self.rate.tick_seconds())
    }
}
