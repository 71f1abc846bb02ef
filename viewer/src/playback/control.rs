//! What a user can ask of the clock, and how playing begins.

use emberline_proto::Tick;

/// The speeds that [`Control::Faster`] and [`Control::Slower`] step through. Any between the ends is allowed.
pub const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// Something that a user asks of the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Control {
    /// Pauses, or plays on.
    TogglePause,
    /// Pauses, this many ticks on or back.
    Step(i32),
    /// Goes this many seconds on or back.
    Skip(f64),
    /// Goes to a fraction of the timeline.
    Scrub(f64),
    /// Takes the next of [`SPEEDS`].
    Faster,
    /// Takes the previous one.
    Slower,
    /// Whether a recording starts again at its end.
    ToggleLoop,
    /// Goes to the next marker.
    NextMarker,
    /// Goes to the previous one, or else to the start.
    PreviousMarker,
    /// Goes to a live stage's present, or to a recording's end.
    End,
}

/// Where playing begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// This many seconds after the timeline's start.
    After(f64),
    /// This many before its end, which for a live stage is its present.
    Before(f64),
    /// At this tick.
    At(Tick),
}

/// How playing begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    /// By default, a recording's start or a stage's present.
    pub start: Option<Start>,
    /// Within [`SPEEDS`].
    pub speed: f64,
    /// Time stands still.
    pub paused: bool,
    /// A recording starts again at its end.
    pub looping: bool,
}

impl Default for Cue {
    fn default() -> Self {
        Self { start: None, speed: 1.0, paused: false, looping: false }
    }
}
