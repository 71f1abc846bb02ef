//! The jitter buffer: frames wait here until the playhead needs them. It reads no clock: callers hand in the time.

mod control;
mod controls;
mod game_clock;
mod playhead;

use std::collections::VecDeque;

use emberline_codec::{DecodeError, Moment, Replica, Source};
use emberline_proto::{Tick, TickRate, v1};

pub use self::control::{Control, Cue, SPEEDS, Start};
pub use self::controls::PlaybackControls;
use self::game_clock::GameClock;
use self::playhead::Playhead;

/// Past this many waiting frames the oldest is applied at once, whatever the playhead says.
const WAITING_MAX: usize = 256;

/// One view's stream, played in time. Times are seconds on any steady clock.
#[derive(Debug)]
pub struct Playback {
    rate: TickRate,
    playhead: Playhead,
    game_clock: GameClock,
    /// The reading of the game's clock that a host wants to see.
    game_time: Option<f64>,
    waiting: VecDeque<v1::Frame>,
    replica: Replica,
    /// The replica is of an earlier stream. It shows until the new one's first frame is due.
    stale: bool,
    /// Counts the applied frames that were more than heartbeats.
    changes: u64,
    /// The latest applied frame was one of those, or left a source that ages.
    lively: bool,
}

/// Whether a source changes with time alone.
fn ages(source: &Source) -> bool {
    let scrolls = source.look().vertices.is_some_and(|vertices| vertices.scroll_period != 0.0);
    let uniforms = source.rows().filter(|rows| !rows.is_empty()).map(|rows| rows.uniforms()[1]);
    source.live() > 0
        || uniforms.is_some_and(|uniforms| scrolls || uniforms.life().is_some() || uniforms.projector().growth != 0.0)
}

fn is_heartbeat(frame: &v1::Frame) -> bool {
    *frame == v1::Frame { tick: frame.tick, game_time: frame.game_time, ..v1::Frame::default() }
}

impl Default for Playback {
    fn default() -> Self {
        let rate = TickRate::default();
        Self {
            rate,
            playhead: Playhead::new(rate),
            game_clock: GameClock::default(),
            game_time: None,
            waiting: VecDeque::new(),
            replica: Replica::default(),
            stale: false,
            changes: 0,
            lively: false,
        }
    }
}

impl Playback {
    /// Starts a new stream, and drops what waits of the old one.
    pub fn restart(&mut self, rate: TickRate) {
        (self.rate, self.playhead, self.stale) = (rate, Playhead::new(rate), true);
        self.game_clock = GameClock::default();
        self.waiting.clear();
    }

    /// Takes the stream's next frame.
    pub fn push(&mut self, frame: v1::Frame, arrived: f64) -> Result<(), DecodeError> {
        self.playhead.arrived(Tick(frame.tick), is_heartbeat(&frame), arrived);
        self.game_clock.note(&frame, self.rate);
        self.waiting.push_back(frame);
        if self.waiting.len() > WAITING_MAX { self.apply_next() } else { Ok(()) }
    }

    /// Has it play by the game's clock and not by its own, where the stream carries that.
    #[cfg(any(test, feature = "quic"))]
    pub(crate) fn set_game_time(&mut self, seconds: Option<f64>) {
        self.game_time = seconds.filter(|seconds| seconds.is_finite());
    }

    /// Applies the frames that `now` needs, and returns the moment of the replica to draw.
    pub fn advance(&mut self, now: f64) -> Result<Moment, DecodeError> {
        let Some(ticks) = self.playhead.advance(now) else { return Ok(Moment::on_tick(self.rate)) };
        let wanted = self.game_time.and_then(|seconds| self.game_clock.ticks_at(seconds, self.rate));
        let ticks = wanted.map_or(ticks, |wanted| wanted.min(self.playhead.limit_ticks));
        while self.waiting.front().is_some_and(|frame| (frame.tick as f64) < ticks + 1.0) {
            self.apply_next()?;
        }
        let since = self.tick().map_or(0.0, |tick| ticks - tick.0 as f64);
        Ok(Moment { ticks: since.max(-1.0) as f32, rate: self.rate })
    }

    /// For a replayed stream, which has a frame for every tick: goes to a fractional tick, or as far as the frames
    /// reach, or past a gap. Returns where, unless the stream has had no frame yet.
    fn play_to(&mut self, ticks: f64) -> Result<Option<f64>, DecodeError> {
        while !self.waiting.is_empty() && self.tick().is_none_or(|tick| (tick.0 as f64) < ticks) {
            self.apply_next()?;
        }
        Ok(self.tick().map(|tick| tick.0 as f64).map(|tick| if tick - ticks >= 1.0 { tick } else { ticks.min(tick) }))
    }

    /// That of the stream's latest applied frame.
    pub(crate) fn tick(&self) -> Option<Tick> {
        self.replica.tick().filter(|_| !self.stale)
    }

    fn apply_next(&mut self) -> Result<(), DecodeError> {
        if std::mem::take(&mut self.stale) {
            self.replica = Replica::default();
        }
        let Some(frame) = self.waiting.pop_front() else { return Ok(()) };
        let changed = !is_heartbeat(&frame);
        self.replica.apply(frame)?;
        self.changes += u64::from(changed);
        self.lively = changed || self.replica.sources().any(ages);
        Ok(())
    }

    /// Rises whenever a frame changes more than the replica's time.
    pub(crate) fn changes(&self) -> u64 {
        self.changes
    }

    /// Whether the replica's sources may differ from one moment to the next.
    pub(crate) fn is_lively(&self) -> bool {
        self.lively
    }

    /// The state that the last [`Playback::advance`] left.
    pub fn replica(&mut self) -> &mut Replica {
        &mut self.replica
    }
}
