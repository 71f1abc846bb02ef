//! The viewer's clock in a recording, or in a live stage's past: pause, step, seek, speed and loop.
//!
//! # How it works
//! The viewer keeps the clock, and tells the daemon which ticks to send with a *playhead* message. It asks for a little
//! more than shows, so every control but a seek acts at once.
//!
//! ```text
//! from_tick            position     until_tick
//!     ├────── shown ──────┼── waiting ──┤          250 ms ahead: 15 ticks, at 60 a second and a speed of 1
//! ```
//!
//! Each seek has a new number, which the daemon repeats at the start of the stream that answers it. Frames of streams
//! with an earlier number are passed over.

use emberline_codec::{DecodeError, Moment};
use emberline_proto::{TickRate, v1};

use super::control::{Control, PlaybackOptions, SPEEDS, Start};
use super::jitter_buffer::Playback;

/// How far ahead of what shows the daemon is asked to send, in real time.
const LEAD_SECONDS: f64 = 0.25;
/// The lead's bound at high speeds, which is less than the number of frames that a [`Playback`] lets wait.
const LEAD_TICKS_MAX: f64 = 200.0;
/// The newest ticks of a live stage are not in its file yet, so playing this near to its present goes live.
const LIVE_EDGE_SECONDS: f64 = 1.0;
/// A seek waits this long for the one before it to show, so that dragging along the timeline shows pictures.
const SEEK_PATIENCE_SECONDS: f64 = 1.0;
/// While paused, a camera that has moved gets what it now sees this often.
const REFRESH_SECONDS: f64 = 0.25;
/// Going to the previous marker passes over one that is this near, so that it can be pressed twice while playing.
const MARKER_SLACK_SECONDS: f64 = 0.5;
/// Only this many of the latest markers are kept.
const MARKERS_MAX: usize = 4096;

/// One viewer's place in time. It reads no clock: callers hand in the time, in seconds on any steady one.
#[derive(Debug)]
pub struct PlaybackControls {
    rate: TickRate,
    /// The speed and the switches, and the start while that has not been sought.
    options: PlaybackOptions,
    timeline: v1::Timeline,
    /// What the daemon is to be told.
    playhead: v1::Playhead,
    /// The fractional tick that shows, or that is being sought.
    position: f64,
    /// When the latest seek was made, until its first frame shows.
    seeking_since: Option<f64>,
    /// The tick of a seek that waits for the latest one to show.
    queued_seek: Option<u64>,
    /// Whether the playback holds the stream that answers the latest seek.
    is_streaming: bool,
    /// Whether the view's camera or settings have changed since the latest seek.
    has_view_changed: bool,
    /// When the latest seek was made.
    last_seek_time: f64,
    /// The time that [`Self::advance`] was last given.
    now: f64,
}

impl PlaybackControls {
    /// Controls for the recording that has this timeline, or else for a live stage.
    pub fn new(rate: TickRate, recording: Option<v1::Timeline>, options: PlaybackOptions) -> Self {
        let [slowest, .., fastest] = SPEEDS;
        let mut controls = Self {
            rate,
            options: PlaybackOptions { speed: options.speed.clamp(slowest, fastest), ..options },
            timeline: v1::Timeline { live: true, ..v1::Timeline::default() },
            playhead: v1::Playhead { live: true, ..v1::Playhead::default() },
            position: 0.0,
            seeking_since: None,
            queued_seek: None,
            is_streaming: false,
            has_view_changed: false,
            last_seek_time: 0.0,
            now: 0.0,
        };
        if let Some(timeline) = recording {
            // A recording has no present, so it must start with a seek.
            controls.options.start.get_or_insert(Start::After(0.0));
            controls.set_timeline(timeline);
        }
        controls
    }

    /// The playhead that the daemon is to be sent.
    pub fn playhead(&self) -> v1::Playhead {
        self.playhead
    }

    /// The ticks that can be sought, with every marker among them that the daemon has told of.
    pub fn timeline(&self) -> &v1::Timeline {
        &self.timeline
    }

    /// The present speed and switches. It has a start only while that is still to be sought.
    pub fn options(&self) -> PlaybackOptions {
        self.options
    }

    /// The fractional tick that shows, or that is being sought.
    pub fn position(&self) -> f64 {
        self.queued_seek.map_or(self.position, |tick| tick as f64)
    }

    /// The seconds that some ticks take.
    pub fn seconds(&self, ticks: f64) -> f64 {
        ticks * self.rate.tick_seconds()
    }

    /// Whether what shows is not yet what was asked for.
    pub fn is_seeking(&self) -> bool {
        self.seeking_since.is_some() || self.queued_seek.is_some()
    }

    /// Whether nothing more will happen without a control.
    pub fn is_at_rest(&self) -> bool {
        let has_played_out = self.is_at_end() && !self.options.looping;
        !self.playhead.live && !self.is_seeking() && (self.options.paused || has_played_out)
    }

    fn is_at_end(&self) -> bool {
        !self.timeline.live && self.position >= self.last_tick()
    }

    /// Whether there is anything to seek. A live stage that is not being recorded has nothing.
    fn has_timeline(&self) -> bool {
        self.timeline.last_tick > 0
    }

    fn first_tick(&self) -> f64 {
        self.timeline.first_tick as f64
    }

    fn last_tick(&self) -> f64 {
        self.timeline.last_tick as f64
    }

    fn ticks(&self, seconds: f64) -> f64 {
        seconds * f64::from(self.rate.per_second())
    }

    /// Takes the daemon's answer, whose markers are those after the last that was known.
    pub fn set_timeline(&mut self, mut timeline: v1::Timeline) {
        let mut markers = std::mem::take(&mut self.timeline.markers);
        let last_known = markers.last().map_or(0, |marker| marker.tick);
        markers.extend(timeline.markers.drain(..).filter(|marker| marker.tick > last_known));
        // A live stage's oldest ticks may go, and their markers go with them.
        markers.retain(|marker| (timeline.first_tick..=timeline.last_tick).contains(&marker.tick));
        markers.drain(..markers.len().saturating_sub(MARKERS_MAX));
        // A seek clamps to the timeline's ends, which would panic if they were in the wrong order.
        let last_tick = timeline.last_tick.max(timeline.first_tick);
        self.timeline = v1::Timeline { markers, last_tick, ..timeline };

        if !self.has_timeline() {
            self.go_live();
            return;
        }
        match self.options.start.take() {
            Some(Start::After(seconds)) => self.seek(self.first_tick() + self.ticks(seconds)),
            Some(Start::At(tick)) => self.seek(tick.0 as f64),
            Some(Start::Before(seconds)) => self.seek(self.last_tick() - self.ticks(seconds)),
            None => {}
        }
    }

    /// Says that a stream has begun. Returns false if it answers an earlier seek, and is to be passed over.
    pub fn begin_stream(&mut self, seek: u32) -> bool {
        self.is_streaming = seek == self.playhead.seek;
        self.is_streaming
    }

    /// Whether frames that arrive now are to be played.
    pub fn is_streaming(&self) -> bool {
        self.is_streaming
    }

    /// Says that the view's camera or settings have changed.
    pub fn note_new_view(&mut self) {
        self.has_view_changed = true;
    }

    /// Acts on a control. Without a timeline there is nothing to control.
    pub fn control(&mut self, control: Control) {
        if !self.has_timeline() {
            return;
        }
        let here = self.position();
        let speed = self.options.speed;
        match control {
            Control::TogglePause => self.toggle_pause(),
            Control::Step(ticks) => self.step(ticks),
            Control::Skip(seconds) => self.seek_relative(here, self.ticks(seconds)),
            Control::Scrub(fraction) => {
                self.seek(self.first_tick() + fraction * (self.last_tick() - self.first_tick()))
            }
            Control::Faster => self.options.speed = SPEEDS.into_iter().find(|&other| other > speed).unwrap_or(speed),
            Control::Slower => self.options.speed = SPEEDS.into_iter().rfind(|&other| other < speed).unwrap_or(speed),
            Control::ToggleLoop => self.options.looping = !self.options.looping,
            Control::NextMarker => self.seek_next_marker(),
            Control::PreviousMarker => self.seek_previous_marker(),
            Control::End if self.timeline.live => self.go_live(),
            Control::End => self.seek(self.last_tick()),
        }

        // The present can be neither held nor outrun: pausing or slowing leaves it for the recorded past.
        if self.playhead.live {
            if self.options.paused || self.options.speed < 1.0 {
                self.seek(here);
            } else {
                self.options.speed = 1.0;
            }
        }
    }

    fn toggle_pause(&mut self) {
        // At a recording's end, playing starts it again.
        if self.is_at_end() && !self.is_seeking() {
            self.options.paused = false;
            self.seek(self.first_tick());
        } else {
            self.options.paused = !self.options.paused;
            // A paused picture is of a whole tick, which steps then count from.
            self.position = self.position.ceil();
        }
    }

    fn step(&mut self, ticks: i32) {
        self.options.paused = true;
        let from = self.position().ceil();
        // The next tick's frame comes on the stream in hand, so it needs no seek.
        if ticks == 1 && !self.playhead.live && !self.is_seeking() {
            self.position = (from + 1.0).min(self.last_tick());
        } else {
            self.seek_relative(from, ticks.into());
        }
    }

    fn marker_ticks(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.timeline.markers.iter().map(|marker| marker.tick as f64)
    }

    fn seek_next_marker(&mut self) {
        let here = self.position();
        let next = self.marker_ticks().find(|&tick| tick > here);
        if let Some(tick) = next {
            self.seek(tick);
        }
    }

    fn seek_previous_marker(&mut self) {
        let here = self.position();
        let slack = if self.options.paused { 0.0 } else { self.ticks(MARKER_SLACK_SECONDS) * self.options.speed };
        let previous = self.marker_ticks().rfind(|&tick| tick < here - slack);
        self.seek(previous.unwrap_or(self.first_tick()));
    }

    fn seek_relative(&mut self, from: f64, ticks: f64) {
        let mut tick = (from + ticks).round() as u64;
        // The daemon answers a seek into a gap with the tick after it, so a move backwards asks for the tick before it.
        if ticks < 0.0 {
            for gap in self.timeline.gaps.iter().rev() {
                if (gap.first_tick..=gap.last_tick).contains(&tick) {
                    tick = gap.first_tick.saturating_sub(1);
                }
            }
        }
        self.seek(tick as f64);
    }

    /// Asks for a new stream from the nearest tick of the timeline, or queues that while an earlier seek is under way.
    fn seek(&mut self, position: f64) {
        let tick = (position.round() as u64).clamp(self.timeline.first_tick, self.timeline.last_tick);
        if self.seeking_since.is_some_and(|since| self.now - since < SEEK_PATIENCE_SECONDS) {
            self.queued_seek = Some(tick);
            return;
        }
        let seek = self.playhead.seek.wrapping_add(1);
        self.playhead = v1::Playhead { seek, live: false, from_tick: tick, until_tick: tick };
        self.position = tick as f64;
        self.seeking_since = Some(self.now);
        self.last_seek_time = self.now;
        self.queued_seek = None;
        self.is_streaming = false;
        self.has_view_changed = false;
    }

    fn go_live(&mut self) {
        if self.playhead.live {
            return;
        }
        let seek = self.playhead.seek.wrapping_add(1);
        self.playhead = v1::Playhead { seek, live: true, ..v1::Playhead::default() };
        self.is_streaming = false;
        self.seeking_since = None;
        self.queued_seek = None;
        self.options.speed = 1.0;
        self.options.paused = false;
    }

    /// Moves time on, applies the frames that it needs, and returns the moment of the replica to draw.
    pub fn advance(&mut self, now: f64, playback: &mut Playback) -> Result<Moment, DecodeError> {
        let elapsed = (now - self.now).max(0.0);
        self.now = now;
        if self.playhead.live {
            return self.advance_live(playback);
        }
        let moment = self.advance_recorded(elapsed, playback)?;
        playback.replica().play_to(moment.ticks);
        self.seek_if_due();
        Ok(moment)
    }

    /// In the present, the playback keeps the time and the position only follows it.
    fn advance_live(&mut self, playback: &mut Playback) -> Result<Moment, DecodeError> {
        if !self.is_streaming {
            return Ok(Moment::on_tick(self.rate));
        }
        let moment = playback.advance(self.now)?;
        if let Some(tick) = playback.tick() {
            self.position = tick.0 as f64 + f64::from(moment.ticks);
            // The timeline is asked for only now and then, and must not end before what shows.
            if self.has_timeline() {
                self.timeline.last_tick = self.timeline.last_tick.max(self.position as u64);
            }
        }
        Ok(moment)
    }

    fn advance_recorded(&mut self, elapsed: f64, playback: &mut Playback) -> Result<Moment, DecodeError> {
        let speed = if self.options.paused { 0.0 } else { self.options.speed };
        // Time stands still until a seek's first frame shows, so that none of it is missed.
        let ticks_played = if self.seeking_since.is_some() { 0.0 } else { self.ticks(elapsed) * speed };
        let wanted = self.position + ticks_played;

        let mut moment = Moment::on_tick(self.rate);
        if self.is_streaming
            && let Some(reached) = playback.play_to(wanted)?
            && let Some(tick) = playback.tick()
        {
            // A step that waits for its frame is not given up.
            let may_be_stepping = self.options.paused && self.seeking_since.is_none();
            self.position = if may_be_stepping { reached.max(wanted) } else { reached };
            self.seeking_since = None;
            moment.ticks = (reached - tick.0 as f64) as f32;
        }

        // A viewer that draws slowly asks for at least two of its pictures ahead.
        let lead_seconds = LEAD_SECONDS.max(2.0 * elapsed);
        let lead_ticks = (self.ticks(lead_seconds) * speed).min(LEAD_TICKS_MAX);
        // It never goes back, since the daemon may have sent that far already.
        self.playhead.until_tick = self.playhead.until_tick.max((self.position + lead_ticks).ceil() as u64);
        Ok(moment)
    }

    /// Makes the seek that time has brought about, if there is one.
    fn seek_if_due(&mut self) {
        let is_near_present = self.position >= self.last_tick() - self.ticks(LIVE_EDGE_SECONDS);
        if let Some(tick) = self.queued_seek {
            self.seek(tick as f64);
        } else if self.timeline.live && is_near_present && !self.options.paused && self.options.speed >= 1.0 {
            self.go_live();
        } else if self.is_at_end() && self.options.looping && !self.options.paused && !self.is_seeking() {
            self.seek(self.first_tick());
        } else if self.is_at_rest() && self.has_view_changed && self.now - self.last_seek_time >= REFRESH_SECONDS {
            // Sources enter a view only with a frame, and at rest there is none.
            self.seek(self.position);
        }
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::Tick;

    use super::*;

    #[test]
    fn a_step_or_a_skip_back_into_a_gap_goes_to_the_tick_before_it() {
        let gap = |first_tick, last_tick| v1::Gap { first_tick, last_tick, ..v1::Gap::default() };
        let gaps = vec![gap(100, 199), gap(200, 599)];
        let timeline = v1::Timeline { first_tick: 1, last_tick: 900, gaps, ..v1::Timeline::default() };
        let position_after = |from: u64, control: Control| {
            let options = PlaybackOptions { start: Some(Start::At(Tick(from))), ..PlaybackOptions::default() };
            let mut controls = PlaybackControls::new(TickRate::default(), Some(timeline.clone()), options);
            controls.control(control);
            controls.position()
        };
        assert_eq!(position_after(600, Control::Step(-1)), 99.0);
        assert_eq!(position_after(700, Control::Skip(-5.0)), 99.0);
        assert_eq!(position_after(700, Control::Step(-1)), 699.0);
    }
}
