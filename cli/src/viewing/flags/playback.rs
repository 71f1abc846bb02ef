//! The flags that say how a recording, or a stage's past, plays.

use emberline_viewer::{PlaybackOptions, SPEEDS, Start};

use crate::parsing::number_within;

#[derive(clap::Args)]
pub struct PlaybackFlags {
    /// Play from 0.1 to 8 times as fast
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_speed)]
    speed: f64,
    /// Start paused; with --headless, draw that one moment and end
    #[arg(long)]
    paused: bool,
    /// Start a recording again at its end
    #[arg(long = "loop")]
    looping: bool,
}

impl PlaybackFlags {
    /// How the viewer is to play, from `start`.
    pub fn options(&self, start: Option<Start>) -> PlaybackOptions {
        PlaybackOptions { start, speed: self.speed, paused: self.paused, looping: self.looping }
    }
}

/// Reads a speed, as `2` or `2x`, within those that the viewer's own controls offer.
pub fn parse_speed(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches(['x', 'X', '×']);
    let slowest = SPEEDS[0];
    let fastest = SPEEDS[SPEEDS.len() - 1];
    number_within(number, slowest..=fastest).ok_or("write a number from 0.1 to 8")
}
