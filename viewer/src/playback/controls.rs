//! The viewer's clock in a recording, or in a live stage's past: pause, step, seek, speed and loop.
//!
//! It says which ticks the daemon is to send, a little ahead of what shows, so every control but a seek acts at once.

use emberline_codec::{DecodeError, Moment};
use emberline_proto::{TickRate, v1};

use super::{Control, Cue, Playback, SPEEDS, Start};

/// It asks for this much ahead, in real time; but for fewer ticks than a playback lets wait.
const LEAD_SECONDS: f64 = 0.25;
const LEAD_TICKS_MAX: f64 = 200.0;
/// The newest ticks of a live stage are not in its file yet, so playing this near to its present goes live.
const LIVE_EDGE_SECONDS: f64 = 1.0;
/// A seek waits this long for the one before it to show, so that dragging along the timeline shows pictures.
const SEEK_PATIENCE_SECONDS: f64 = 1.0;
/// While paused, a camera that has moved gets what it now sees this often.
const REFRESH_SECONDS: f64 = 0.25;
/// Going to the previous marker passes over one that is this near, so that it can be pressed twice while playing.
const MARKER_SLACK_SECONDS: f64 = 0.5;
const MARKERS_MAX: usize = 4096;

/// One viewer's place in time. It reads no clock: callers hand in the time, in seconds on any steady one.
#[derive(Debug)]
pub struct PlaybackControls {
    rate: TickRate,
    cue: Cue,
    timeline: v1::Timeline,
    playhead: v1::Playhead,
    /// The fractional tick that shows, or that is being sought.
    position: f64,
    /// When the latest seek was made, until its first frame shows.
    seeking: Option<f64>,
    /// A seek that waits for that one.
    queued: Option<u64>,
    /// The playback holds the latest seek's stream.
    streaming: bool,
    /// The view has changed since the latest seek, and when that was.
    view_changed: bool,
    sought: f64,
    now: f64,
}

impl PlaybackControls {
    /// For the recording that has this timeline, or else for a live stage.
    pub fn new(rate: TickRate, recording: Option<v1::Timeline>, cue: Cue) -> Self {
        let mut controls = Self {
            rate,
            cue: Cue { speed: cue.speed.clamp(SPEEDS[0], SPEEDS[SPEEDS.len() - 1]), ..cue },
            timeline: v1::Timeline { live: true, ..v1::Timeline::default() },
            playhead: v1::Playhead { live: true, ..v1::Playhead::default() },
            position: 0.0,
            seeking: None,
            queued: None,
            streaming: false,
            view_changed: false,
            sought: 0.0,
            now: 0.0,
        };
        if let Some(timeline) = recording {
            controls.cue.start.get_or_insert(Start::After(0.0));
            controls.set_timeline(timeline);
        }
        controls
    }

    /// What the daemon is to be told.
    pub fn playhead(&self) -> v1::Playhead {
        self.playhead
    }

    /// The ticks that it can go to, with every marker among them that it has been told of.
    pub fn timeline(&self) -> &v1::Timeline {
        &self.timeline
    }

    /// Its speed and switches. The start is that which it still waits to go to.
    pub fn cue(&self) -> Cue {
        self.cue
    }

    /// The fractional tick that shows.
    pub fn position(&self) -> f64 {
        self.queued.map_or(self.position, |tick| tick as f64)
    }

    /// The seconds that some ticks take.
    pub fn seconds(&self, ticks: f64) -> f64 {
        ticks * self.rate.tick_seconds()
    }

    /// Whether what shows is not yet what was asked for.
    pub fn is_seeking(&self) -> bool {
        self.seeking.is_some() || self.queued.is_some()
    }

    /// Whether nothing more will happen without a control.
    pub fn is_at_rest(&self) -> bool {
        !self.playhead.live && !self.is_seeking() && (self.cue.paused || (self.is_at_end() && !self.cue.looping))
    }

    fn is_at_end(&self) -> bool {
        !self.timeline.live && self.position >= self.timeline.last_tick as f64
    }

    fn ticks(&self, seconds: f64) -> f64 {
        seconds * f64::from(self.rate.per_second())
    }

    /// Takes the daemon's answer, whose markers are those after the last that it knew.
    pub fn set_timeline(&mut self, mut timeline: v1::Timeline) {
        let mut markers = std::mem::take(&mut self.timeline.markers);
        let known = markers.last().map_or(0, |marker| marker.tick);
        markers.extend(timeline.markers.drain(..).filter(|marker| marker.tick > known));
        markers.retain(|marker| (timeline.first_tick..=timeline.last_tick).contains(&marker.tick));
        markers.drain(..markers.len().saturating_sub(MARKERS_MAX));
        self.timeline = v1::Timeline { markers, last_tick: timeline.last_tick.max(timeline.first_tick), ..timeline };
        if self.timeline.last_tick == 0 {
            return self.go_live();
        }
        match self.cue.start.take() {
            Some(Start::After(seconds)) => self.seek(self.timeline.first_tick as f64 + self.ticks(seconds)),
            Some(Start::At(tick)) => self.seek(tick.0 as f64),
            Some(Start::Before(seconds)) => self.seek(self.timeline.last_tick as f64 - self.ticks(seconds)),
            None => {}
        }
    }

    /// Says that a stream has begun. Returns false if it answers an earlier seek, and is to be passed over.
    pub fn begin_stream(&mut self, seek: u32) -> bool {
        self.streaming = seek == self.playhead.seek;
        self.streaming
    }

    /// Whether frames that arrive now are to be played.
    pub fn is_streaming(&self) -> bool {
        self.streaming
    }

    /// Says that the view's camera or settings have changed.
    pub fn note_new_view(&mut self) {
        self.view_changed = true;
    }

    /// Acts on a control. Without a timeline there is nothing to control.
    pub fn control(&mut self, control: Control) {
        let (first, last, here) = (self.timeline.first_tick as f64, self.timeline.last_tick as f64, self.position());
        let mut markers = self.timeline.markers.iter().map(|marker| marker.tick as f64);
        match control {
            _ if self.timeline.last_tick == 0 => return,
            Control::TogglePause if self.is_at_end() && !self.is_seeking() => {
                self.cue.paused = false;
                self.seek(first);
            }
            Control::TogglePause => (self.cue.paused, self.position) = (!self.cue.paused, self.position.ceil()),
            Control::Step(1) if !self.playhead.live && !self.is_seeking() => {
                (self.cue.paused, self.position) = (true, (here.ceil() + 1.0).min(last))
            }
            Control::Step(ticks) => {
                self.cue.paused = true;
                self.shift(here.ceil(), ticks.into());
            }
            Control::Skip(seconds) => self.shift(here, self.ticks(seconds)),
            Control::Scrub(fraction) => self.seek(first + fraction * (last - first)),
            Control::Faster => {
                self.cue.speed = SPEEDS.into_iter().find(|&speed| speed > self.cue.speed).unwrap_or(self.cue.speed)
            }
            Control::Slower => {
                self.cue.speed = SPEEDS.into_iter().rfind(|&speed| speed < self.cue.speed).unwrap_or(self.cue.speed)
            }
            Control::ToggleLoop => self.cue.looping = !self.cue.looping,
            Control::NextMarker => markers.find(|&tick| tick > here).into_iter().for_each(|tick| self.seek(tick)),
            Control::PreviousMarker => {
                let slack = if self.cue.paused { 0.0 } else { self.ticks(MARKER_SLACK_SECONDS) * self.cue.speed };
                let previous = markers.rfind(|&tick| tick < here - slack);
                self.seek(previous.unwrap_or(first));
            }
            Control::End if self.timeline.live => self.go_live(),
            Control::End => self.seek(last),
        }
        match self.playhead.live {
            true if self.cue.paused || self.cue.speed < 1.0 => self.seek(here),
            true => self.cue.speed = 1.0,
            false => {}
        }
    }

    /// The daemon answers a seek into a gap with the tick after it, so a move backwards asks for the tick before it.
    fn shift(&mut self, from: f64, ticks: f64) {
        let mut tick = (from + ticks).round() as u64;
        for gap in self.timeline.gaps.iter().rev().filter(|_| ticks < 0.0) {
            if (gap.first_tick..=gap.last_tick).contains(&tick) {
                tick = gap.first_tick.saturating_sub(1);
            }
        }
        self.seek(tick as f64);
    }

    fn seek(&mut self, ticks: f64) {
        let tick = (ticks.round() as u64).clamp(self.timeline.first_tick, self.timeline.last_tick);
        if self.seeking.is_some_and(|since| self.now - since < SEEK_PATIENCE_SECONDS) {
            self.queued = Some(tick);
            return;
        }
        self.playhead =
            v1::Playhead { seek: self.playhead.seek.wrapping_add(1), live: false, from_tick: tick, until_tick: tick };
        (self.position, self.seeking, self.queued) = (tick as f64, Some(self.now), None);
        (self.streaming, self.view_changed, self.sought) = (false, false, self.now);
    }

    fn go_live(&mut self) {
        if !self.playhead.live {
            self.playhead =
                v1::Playhead { seek: self.playhead.seek.wrapping_add(1), live: true, ..v1::Playhead::default() };
            (self.streaming, self.seeking, self.queued) = (false, None, None);
            (self.cue.speed, self.cue.paused) = (1.0, false);
        }
    }

    /// Moves time on, applies the frames that it needs, and returns the moment of the replica to draw.
    pub fn advance(&mut self, now: f64, playback: &mut Playback) -> Result<Moment, DecodeError> {
        let elapsed = (now - std::mem::replace(&mut self.now, now)).max(0.0);
        if self.playhead.live {
            let moment = if self.streaming { playback.advance(now)? } else { Moment::on_tick(self.rate) };
            if let Some(tick) = playback.tick().filter(|_| self.streaming) {
                self.position = tick.0 as f64 + f64::from(moment.ticks);
                if self.timeline.last_tick > 0 {
                    self.timeline.last_tick = self.timeline.last_tick.max(self.position as u64);
                }
            }
            return Ok(moment);
        }
        let speed = if self.cue.paused { 0.0 } else { self.cue.speed };
        let wanted = self.position + if self.seeking.is_some() { 0.0 } else { self.ticks(elapsed) * speed };
        let reached = if self.streaming { playback.play_to(wanted)? } else { None };
        let mut moment = Moment::on_tick(self.rate);
        if let Some((reached, tick)) = reached.zip(playback.tick()) {
            // A step that waits for its frame is not given up.
            self.position = if self.cue.paused && self.seeking.is_none() { reached.max(wanted) } else { reached };
            (self.seeking, moment.ticks) = (None, (reached - tick.0 as f64) as f32);
        }
        let lead = (self.ticks(LEAD_SECONDS.max(2.0 * elapsed)) * speed).min(LEAD_TICKS_MAX);
        self.playhead.until_tick = self.playhead.until_tick.max((self.position + lead).ceil() as u64);
        self.steer_itself();
        Ok(moment)
    }

    fn steer_itself(&mut self) {
        let near_present = self.position >= self.timeline.last_tick as f64 - self.ticks(LIVE_EDGE_SECONDS);
        if let Some(tick) = self.queued {
            self.seek(tick as f64);
        } else if self.timeline.live && near_present && !self.cue.paused && self.cue.speed >= 1.0 {
            self.go_live();
        } else if self.is_at_end() && self.cue.looping && !self.cue.paused && !self.is_seeking() {
            self.seek(self.timeline.first_tick as f64);
        } else if self.is_at_rest() && self.view_changed && self.now - self.sought >= REFRESH_SECONDS {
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
        let cases = [(600, Control::Step(-1), 99), (700, Control::Skip(-5.0), 99), (700, Control::Step(-1), 699)];
        for (from, control, to) in cases {
            let cue = Cue { start: Some(Start::At(Tick(from))), ..Cue::default() };
            let mut controls = PlaybackControls::new(TickRate::default(), Some(timeline.clone()), cue);
            controls.control(control);
            assert_eq!(controls.position(), f64::from(to), "{control:?} from {from}");
        }
    }
}
