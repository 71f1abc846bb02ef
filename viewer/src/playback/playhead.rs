//! Decides which moment of the stream to show: as late as it can, while frames still arrive in time.
//!
//! Each frame's *lateness* is its arrival time less its tick's time, which holds the unknown offset between the two
//! clocks and the network's delay. The playhead aims to trail by the worst recent lateness. It gets there by running a
//! little fast or slow, so motion stays smooth, and never goes back.

use std::collections::VecDeque;

use emberline_codec::Moment;
use emberline_proto::{Tick, TickRate};

/// How long a frame's lateness counts for.
const MEMORY_SECONDS: f64 = 2.0;
const MEMORY_FRAMES_MAX: usize = 1024;
/// The most that it waits for stragglers, beyond the promptest frame.
const JITTER_SECONDS_MAX: f64 = 0.25;
/// Room for a frame that is a little later than any so far.
const MARGIN_SECONDS: f64 = 0.002;
/// It runs at most this much fast or slow, and closes this fraction of its error a second.
const SLEW_MAX: f64 = 0.1;
const SLEW_PER_SECOND: f64 = 2.0;
/// Further behind than this it jumps, and further ahead it waits.
const JUMP_SECONDS: f64 = 0.3;

/// All times are seconds on the caller's clock.
#[derive(Debug)]
pub(super) struct Playhead {
    rate: f64,
    /// Arrival and lateness of recent frames.
    recent: VecDeque<(f64, f64)>,
    /// It holds here until more frames come.
    pub(super) limit_ticks: f64,
    /// When it was last moved, and to which fractional tick.
    at: Option<(f64, f64)>,
}

impl Playhead {
    pub(super) fn new(rate: TickRate) -> Self {
        Self { rate: rate.per_second().into(), recent: VecDeque::new(), limit_ticks: 0.0, at: None }
    }

    pub(super) fn arrived(&mut self, tick: Tick, heartbeat: bool, now: f64) {
        while self.recent.front().is_some_and(|(arrival, _)| now - arrival > MEMORY_SECONDS)
            || self.recent.len() >= MEMORY_FRAMES_MAX
        {
            self.recent.pop_front();
        }
        self.recent.push_back((now, now - tick.0 as f64 / self.rate));
        // A heartbeat promises that nothing changes, so time runs on until the next is overdue.
        self.limit_ticks =
            tick.0 as f64 + if heartbeat { self.rate } else { 0.0 } + f64::from(Moment::EXTRAPOLATION_TICKS_MAX);
    }

    /// The fractional tick to show `now`; `None` before the first frame.
    pub(super) fn advance(&mut self, now: f64) -> Option<f64> {
        let lateness = self.recent.iter().map(|(_, lateness)| *lateness);
        let trail = lateness.clone().reduce(f64::max)?.min(lateness.reduce(f64::min)? + JITTER_SECONDS_MAX);
        // Showing the way to a tick needs that tick's frame, so it trails by one tick more.
        let aim = (now - trail - MARGIN_SECONDS) * self.rate - 1.0;
        let ticks = self.at.map_or(aim, |(then, before)| {
            let elapsed = (now - then).max(0.0);
            let behind = (aim - before) / self.rate - elapsed;
            let catch_up =
                (behind * (SLEW_PER_SECOND * elapsed).min(1.0)).clamp(-SLEW_MAX * elapsed, SLEW_MAX * elapsed);
            if behind.abs() > JUMP_SECONDS { aim.max(before) } else { before + (elapsed + catch_up) * self.rate }
        });
        let ticks = ticks.min(self.limit_ticks).max(self.at.map_or(f64::MIN, |(_, before)| before));
        self.at = Some((now, ticks));
        Some(ticks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 60 Hz frames, each `delay(tick)` late, on a display. Returns each refresh's playhead and newest frame.
    fn play(display_hz: f64, seconds: f64, last_tick: u64, delay: impl Fn(u64) -> f64) -> Vec<(f64, u64)> {
        let (mut playhead, mut newest, mut arrival) = (Playhead::new(TickRate::default()), 0, 0.0_f64);
        let refreshes = (0..(seconds * display_hz) as u32).map(|refresh| f64::from(refresh) / display_hz);
        let shown = refreshes.filter_map(|now| {
            while newest < last_tick && (newest + 1) as f64 / 60.0 + delay(newest + 1) <= now {
                newest += 1;
                arrival = arrival.max(newest as f64 / 60.0 + delay(newest));
                playhead.arrived(Tick(newest), false, arrival);
            }
            Some((playhead.advance(now)?, newest))
        });
        shown.collect()
    }

    #[test]
    fn through_jitter_time_runs_evenly_at_any_refresh_rate_and_never_outruns_the_frames() {
        for display_hz in [24.0, 60.0, 144.0] {
            let shown = play(display_hz, 10.0, u64::MAX, |tick| 0.05 + (tick * 7 % 11) as f64 * 0.004);
            for pair in shown[shown.len() / 4..].windows(2) {
                let [(before, _), (now, newest)] = [pair[0], pair[1]];
                assert!(((now - before) * display_hz / 60.0 - 1.0).abs() < 0.02, "a step of {} ticks", now - before);
                assert!(now <= newest as f64 && now > newest as f64 - 5.0, "{now} with frame {newest}");
            }
        }
    }

    #[test]
    fn the_buffer_shrinks_again_when_the_link_calms() {
        let shown = play(60.0, 12.0, u64::MAX, |tick| if tick < 240 && tick % 30 == 0 { 0.2 } else { 0.0 });
        let trail = |(ticks, newest): (f64, u64)| newest as f64 - ticks;
        assert!(
            trail(shown[230]) > 10.0 && trail(shown[700]) < 1.5,
            "{} then {}",
            trail(shown[230]),
            trail(shown[700])
        );
    }

    #[test]
    fn a_dry_buffer_extrapolates_three_ticks_and_then_holds() {
        assert_eq!(play(144.0, 3.0, 60, |_| 0.01).last(), Some(&(63.0, 60)));
    }

    #[test]
    fn after_a_long_stall_it_jumps_to_now() {
        let shown =
            play(
                60.0,
                70.0,
                u64::MAX,
                |tick| if (120..3720).contains(&tick) { (3720 - tick) as f64 / 60.0 } else { 0.0 },
            );
        let (ticks, newest) = shown[3730];
        assert!(newest as f64 - ticks < 20.0, "{ticks} with frame {newest}");
    }

    #[test]
    fn after_a_heartbeat_time_runs_on() {
        let mut playhead = Playhead::new(TickRate::default());
        playhead.arrived(Tick(60), true, 1.0);
        assert!((playhead.advance(1.5).unwrap() - 89.0).abs() < 0.2);
    }
}
