//! Decides which moment of a live stream to show: as late as it can, while frames still arrive in time.
//!
//! # How it works
//! Each frame's *lateness* is its arrival time less its tick's time, which holds the unknown offset between the two
//! clocks and the network's delay. The playhead aims to trail by the worst recent lateness. It gets there by running a
//! little fast or slow, so motion stays smooth, and never goes back.
//!
//! ```text
//! tick                  60       61       62       at 60 a second
//! its time            1.000    1.017    1.033
//! arrival             5.050    5.097    5.098
//! lateness            4.050    4.080    4.065      so at 5.100 it aims for (5.100 − 4.080 − 0.002) × 60 − 1 = 60.08
//! ```

use std::collections::VecDeque;

use emberline_codec::Moment;
use emberline_proto::{Tick, TickRate};

/// How long a frame's lateness counts for.
const MEMORY_SECONDS: f64 = 2.0;
/// The most frames whose lateness counts, however fast they come.
const MEMORY_FRAMES_MAX: usize = 1024;
/// The most that the playhead waits for stragglers, beyond the promptest frame.
const JITTER_SECONDS_MAX: f64 = 0.25;
/// Room for a frame that is a little later than any so far.
const MARGIN_SECONDS: f64 = 0.002;
/// The playhead runs fast or slow by at most this fraction.
const SLEW_MAX: f64 = 0.1;
/// Within that bound, it closes its error at this many times the error a second.
const SLEW_PER_SECOND: f64 = 2.0;
/// When the playhead is further behind than this it jumps, and when it is further ahead it waits.
const JUMP_SECONDS: f64 = 0.3;

/// When a frame arrived, and how late that was.
#[derive(Debug)]
struct Arrival {
    time: f64,
    lateness: f64,
}

/// Where the playhead was at some time.
#[derive(Clone, Copy, Debug)]
struct Position {
    time: f64,
    /// The fractional tick that showed.
    ticks: f64,
}

/// The clock of a live stream. All times are seconds on the caller's clock.
#[derive(Debug)]
pub(super) struct Playhead {
    ticks_per_second: f64,
    /// The recent frames' arrivals, oldest first.
    arrivals: VecDeque<Arrival>,
    limit_ticks: f64,
    /// Where the last [`Self::advance`] left it.
    position: Option<Position>,
}

impl Playhead {
    pub(super) fn new(rate: TickRate) -> Self {
        Self { ticks_per_second: rate.per_second().into(), arrivals: VecDeque::new(), limit_ticks: 0.0, position: None }
    }

    /// The fractional tick at which it holds until more frames come.
    pub(super) fn limit_ticks(&self) -> f64 {
        self.limit_ticks
    }

    pub(super) fn note_arrival(&mut self, tick: Tick, is_heartbeat: bool, now: f64) {
        while self.arrivals.front().is_some_and(|oldest| now - oldest.time > MEMORY_SECONDS)
            || self.arrivals.len() >= MEMORY_FRAMES_MAX
        {
            self.arrivals.pop_front();
        }
        let tick = tick.0 as f64;
        self.arrivals.push_back(Arrival { time: now, lateness: now - tick / self.ticks_per_second });
        // A heartbeat promises that nothing changes, so time runs on for a second, until the next is overdue.
        let quiet_ticks = if is_heartbeat { self.ticks_per_second } else { 0.0 };
        self.limit_ticks = tick + quiet_ticks + f64::from(Moment::EXTRAPOLATION_TICKS_MAX);
    }

    /// The fractional tick to show `now`, or `None` before the first frame.
    pub(super) fn advance(&mut self, now: f64) -> Option<f64> {
        // Showing the way to a tick needs that tick's frame, so it trails by one tick more.
        let aim = (now - self.trail_seconds()? - MARGIN_SECONDS) * self.ticks_per_second - 1.0;
        // It holds at its limit, and never goes back.
        let ticks = match self.position {
            Some(before) => self.approach(aim, before, now).min(self.limit_ticks).max(before.ticks),
            None => aim.min(self.limit_ticks),
        };
        self.position = Some(Position { time: now, ticks });
        Some(ticks)
    }

    /// The worst recent lateness, but for stragglers that are not worth waiting for.
    fn trail_seconds(&self) -> Option<f64> {
        let lateness = || self.arrivals.iter().map(|arrival| arrival.lateness);
        let worst = lateness().reduce(f64::max)?;
        let best = lateness().reduce(f64::min)?;
        Some(worst.min(best + JITTER_SECONDS_MAX))
    }

    /// Moves on from `before`, a little faster or slower than real time so as to close in on `aim`.
    fn approach(&self, aim: f64, before: Position, now: f64) -> f64 {
        let elapsed = (now - before.time).max(0.0);
        // This is how far behind it would still be after running at the normal speed.
        let seconds_behind = (aim - before.ticks) / self.ticks_per_second - elapsed;
        if seconds_behind.abs() > JUMP_SECONDS {
            return aim.max(before.ticks);
        }
        let share_closed = (SLEW_PER_SECOND * elapsed).min(1.0);
        let catch_up = (seconds_behind * share_closed).clamp(-SLEW_MAX * elapsed, SLEW_MAX * elapsed);
        before.ticks + (elapsed + catch_up) * self.ticks_per_second
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What one refresh of a display showed.
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Refresh {
        /// The fractional tick that the playhead was at.
        shown: f64,
        /// The tick of the newest frame that had arrived.
        newest: u64,
    }

    impl Refresh {
        fn ticks_behind(self) -> f64 {
            self.newest as f64 - self.shown
        }
    }

    /// Plays frames at 60 Hz, each `delay(tick)` seconds late, on a display. Returns the refreshes from the first frame on.
    fn play(display_hz: f64, seconds: f64, last_tick: u64, delay: impl Fn(u64) -> f64) -> Vec<Refresh> {
        let due = |tick: u64| tick as f64 / 60.0 + delay(tick);
        let mut playhead = Playhead::new(TickRate::default());
        let mut newest = 0;
        let mut arrival = 0.0_f64;
        let mut refreshes = Vec::new();
        for refresh in 0..(seconds * display_hz) as u32 {
            let now = f64::from(refresh) / display_hz;
            while newest < last_tick && due(newest + 1) <= now {
                newest += 1;
                // A stream keeps its order, so no frame arrives before the one ahead of it.
                arrival = arrival.max(due(newest));
                playhead.note_arrival(Tick(newest), false, arrival);
            }
            if let Some(shown) = playhead.advance(now) {
                refreshes.push(Refresh { shown, newest });
            }
        }
        refreshes
    }

    #[test]
    fn through_jitter_time_runs_evenly_at_any_refresh_rate_and_never_outruns_the_frames() {
        for display_hz in [24.0, 60.0, 144.0] {
            let refreshes = play(display_hz, 10.0, u64::MAX, |tick| 0.05 + (tick * 7 % 11) as f64 * 0.004);
            let settled = &refreshes[refreshes.len() / 4..];
            for [before, now] in settled.array_windows() {
                let step = now.shown - before.shown;
                assert!((step * display_hz / 60.0 - 1.0).abs() < 0.02, "a step of {step} ticks");
                assert!(now.shown <= now.newest as f64, "{now:?}");
                assert!(now.shown > now.newest as f64 - 5.0, "{now:?}");
            }
        }
    }

    #[test]
    fn the_buffer_shrinks_again_when_the_link_calms() {
        let refreshes = play(60.0, 12.0, u64::MAX, |tick| if tick < 240 && tick % 30 == 0 { 0.2 } else { 0.0 });
        assert!(refreshes[230].ticks_behind() > 10.0, "{:?}", refreshes[230]);
        assert!(refreshes[700].ticks_behind() < 1.5, "{:?}", refreshes[700]);
    }

    #[test]
    fn a_dry_buffer_extrapolates_three_ticks_and_then_holds() {
        let refreshes = play(144.0, 3.0, 60, |_| 0.01);
        assert_eq!(refreshes.last(), Some(&Refresh { shown: 63.0, newest: 60 }));
    }

    #[test]
    fn after_a_long_stall_it_jumps_to_now() {
        // A minute of frames all arrive at the time of tick 3720.
        let delay = |tick: u64| if (120..3720).contains(&tick) { (3720 - tick) as f64 / 60.0 } else { 0.0 };
        let refreshes = play(60.0, 70.0, u64::MAX, delay);
        assert!(refreshes[3730].ticks_behind() < 20.0, "{:?}", refreshes[3730]);
    }

    #[test]
    fn after_a_heartbeat_time_runs_on() {
        let mut playhead = Playhead::new(TickRate::default());
        playhead.note_arrival(Tick(60), true, 1.0);
        assert!((playhead.advance(1.5).unwrap() - 89.0).abs() < 0.2);
    }
}
