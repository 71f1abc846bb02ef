//! The jitter buffer: frames wait here until the playhead needs them. It reads no clock: callers hand in the time.

use std::collections::VecDeque;

use emberline_codec::{DecodeError, Moment, Replica, Source, VariantStore};
use emberline_proto::{Tick, TickRate, v1};

use super::game_clock::GameClock;
use super::playhead::Playhead;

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
    /// The frames that have arrived and have not been applied, oldest first.
    waiting: VecDeque<v1::Frame>,
    replica: Replica,
    /// Whether the replica is of an earlier stream. It shows until the new one's first frame is due.
    is_stale: bool,
    /// The number of applied frames that were more than heartbeats.
    change_count: u64,
    /// Whether the latest applied frame was more than a heartbeat, or left a source that changes with time.
    is_animated: bool,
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
            is_stale: false,
            change_count: 0,
            is_animated: false,
        }
    }
}

impl Playback {
    /// A playback that keeps whole variants in `store`, and finds there those that its streams do not carry.
    pub(super) fn with_store(store: VariantStore) -> Self {
        Self { replica: Replica::with_store(store), ..Self::default() }
    }

    pub(super) fn rate(&self) -> TickRate {
        self.rate
    }

    /// Starts a new stream, and drops what waits of the old one.
    pub fn restart(&mut self, rate: TickRate) {
        self.rate = rate;
        self.playhead = Playhead::new(rate);
        self.game_clock = GameClock::default();
        self.waiting.clear();
        self.is_stale = true;
    }

    /// Takes the stream's next frame.
    pub fn push(&mut self, frame: v1::Frame, arrived: f64) -> Result<(), DecodeError> {
        self.playhead.note_arrival(Tick(frame.tick), is_heartbeat(&frame), arrived);
        self.game_clock.note(&frame, self.rate);
        self.waiting.push_back(frame);
        if self.waiting.len() > WAITING_MAX {
            self.apply_next()?;
        }
        Ok(())
    }

    /// Has it play by the game's clock and not by its own, where the stream carries that.
    pub(crate) fn set_game_time(&mut self, seconds: Option<f64>) {
        self.game_time = seconds.filter(|seconds| seconds.is_finite());
    }

    /// Applies the frames that `now` needs, and returns the moment of the replica to draw.
    pub fn advance(&mut self, now: f64) -> Result<Moment, DecodeError> {
        let Some(own_position) = self.playhead.advance(now) else { return Ok(Moment::on_tick(self.rate)) };
        let position = match self.game_time.and_then(|seconds| self.game_clock.ticks_at(seconds, self.rate)) {
            // The host may ask for a time that no frame has reached.
            Some(wanted) => wanted.min(self.playhead.limit_ticks()),
            None => own_position,
        };
        // The frame of tick T draws any time from T − 1 on, so it is due a tick early.
        while self.waiting.front().is_some_and(|frame| (frame.tick as f64) < position + 1.0) {
            self.apply_next()?;
        }
        let since_tick = self.tick().map_or(0.0, |tick| position - tick.0 as f64);
        // Frames cannot be undone, so the replica can show no earlier than a tick before its own.
        let ticks = since_tick.max(-1.0) as f32;
        self.replica.play_to(ticks);
        Ok(Moment { ticks, rate: self.rate })
    }

    /// Plays a replayed stream, which has a frame for every tick, as far as a fractional tick.
    ///
    /// Returns where it got to, which is sooner if the frames ran out and later if it crossed a gap. That is `None`
    /// while the stream has had no frame.
    pub(super) fn play_to(&mut self, wanted: f64) -> Result<Option<f64>, DecodeError> {
        while !self.waiting.is_empty() && self.tick().is_none_or(|tick| (tick.0 as f64) < wanted) {
            self.apply_next()?;
        }
        let Some(tick) = self.tick() else { return Ok(None) };
        let applied = tick.0 as f64;
        let has_crossed_gap = applied - wanted >= 1.0;
        Ok(Some(if has_crossed_gap { applied } else { wanted.min(applied) }))
    }

    /// The tick of the stream's latest applied frame.
    pub(crate) fn tick(&self) -> Option<Tick> {
        if self.is_stale { None } else { self.replica.tick() }
    }

    fn apply_next(&mut self) -> Result<(), DecodeError> {
        if self.is_stale {
            self.replica.restart();
            self.is_stale = false;
        }
        let Some(frame) = self.waiting.pop_front() else { return Ok(()) };
        let has_changes = !is_heartbeat(&frame);
        self.replica.apply(frame)?;
        self.change_count += u64::from(has_changes);
        // A frame with changes is drawn as a blend from the tick before, so it moves until the next comes.
        self.is_animated = has_changes
            || self.replica.has_plays()
            || self.replica.streamed().any(|source| changes_with_time(source, self.rate));
        Ok(())
    }

    /// A count that rises whenever a frame changes more than the replica's time.
    pub(crate) fn change_count(&self) -> u64 {
        self.change_count
    }

    /// Whether the replica's sources may differ from one moment to the next.
    pub(crate) fn is_animated(&self) -> bool {
        self.is_animated
    }

    /// The state that the last [`Playback::advance`] left.
    pub fn replica(&mut self) -> &mut Replica {
        &mut self.replica
    }
}

/// Whether a source changes with time alone: it has particles, or rows that scroll, age, grow or flicker.
fn changes_with_time(source: &Source, rate: TickRate) -> bool {
    if source.live() > 0 {
        return true;
    }
    let Some(rows) = source.rows().filter(|rows| !rows.is_empty()) else { return false };
    let [_, uniforms] = rows.uniforms();
    let scrolls = source.look().vertices.is_some_and(|vertices| vertices.scroll_period != 0.0);
    scrolls || uniforms.life().is_some() || uniforms.projector().growth != 0.0 || source.has_changing_tint(rate)
}

/// Whether a frame says nothing but the time.
fn is_heartbeat(frame: &v1::Frame) -> bool {
    *frame == v1::Frame { tick: frame.tick, game_time: frame.game_time, ..v1::Frame::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A playback at which ticks 1 to 60 have arrived, with the game's clock reading `clock(tick)` at each.
    fn playback_with(clock: impl Fn(f64) -> Option<f64>) -> Playback {
        let mut playback = Playback::default();
        for tick in 1..=60 {
            let frame = v1::Frame { tick, game_time: clock(tick as f64), forget_looks: true, ..Default::default() };
            playback.push(frame, tick as f64 / 60.0).unwrap();
        }
        playback
    }

    /// The fractional tick that shows when a host asks for this game time.
    fn shown_at(playback: &mut Playback, game_time: f64) -> f64 {
        playback.set_game_time(Some(game_time));
        let moment = playback.advance(1.0).unwrap();
        playback.tick().unwrap().0 as f64 + f64::from(moment.ticks)
    }

    #[test]
    fn a_host_sees_the_game_time_that_it_asks_for_as_far_as_the_frames_reach() {
        // The readings are half a tick early and half a tick late, alternately.
        let mut playback = playback_with(|tick| Some(500.0 + (tick + tick % 2.0 - 0.5) / 60.0));
        for (seconds, tick) in [(500.5, 30.0), (500.508, 30.48), (500.91, 54.6), (500.0, 54.0), (900.0, 63.0)] {
            let shown = shown_at(&mut playback, seconds);
            assert!((shown - tick).abs() < 0.05, "{seconds}: {shown}");
        }
    }

    #[test]
    fn a_clock_that_is_set_is_followed_at_once_and_a_stream_with_none_plays_by_its_own() {
        let mut set_back = playback_with(|tick| Some(tick / 60.0 + if tick < 59.0 { 500.0 } else { 0.0 }));
        assert!((shown_at(&mut set_back, 0.5) - 30.0).abs() < 1e-3);

        let mut without_clock = playback_with(|_| None);
        assert!((shown_at(&mut without_clock, 0.5) - 59.0).abs() < 0.5);
    }
}
