//! What a user can ask of the playback controls, and how playing begins.

use emberline_proto::Tick;

/// The speeds that [`Control::Faster`] and [`Control::Slower`] step through. Any between the ends is allowed.
pub const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// Something that a user asks of the playback controls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Control {
    /// Pauses, or plays on.
    TogglePause,
    /// Pauses, and goes this many ticks on or back.
    Step(i32),
    /// Goes this many seconds on or back.
    Skip(f64),
    /// Goes to a fraction of the timeline.
    Scrub(f64),
    /// Takes the next faster of [`SPEEDS`].
    Faster,
    /// Takes the next slower of [`SPEEDS`].
    Slower,
    /// Switches whether a recording starts again at its end.
    ToggleLoop,
    /// Goes to the next marker.
    NextMarker,
    /// Goes to the previous marker, or else to the start.
    PreviousMarker,
    /// Goes to a live stage's present, or to a recording's end.
    End,
}

/// Where playing begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// Playing begins this many seconds after the timeline's start.
    After(f64),
    /// Playing begins this many seconds before the timeline's end, which for a live stage is its present.
    Before(f64),
    /// Playing begins at this tick.
    At(Tick),
}

/// How playing begins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlaybackOptions {
    /// Where playing begins. By default that is a recording's start, or a stage's present.
    pub start: Option<Start>,
    /// How many times as fast as real time it plays, within the ends of [`SPEEDS`].
    pub speed: f64,
    /// Whether time stands still.
    pub paused: bool,
    /// Whether a recording starts again at its end.
    pub looping: bool,
}

impl Default for PlaybackOptions {
    fn default() -> Self {
        Self { start: None, speed: 1.0, paused: false, looping: false }
    }
}
