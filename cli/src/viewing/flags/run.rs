//! The flags that say where a viewer runs, for how long, and what it prints at its end.

use std::time::Duration;

use crate::parsing::number_within;

/// The longest timed run is a week.
const SECONDS_MAX: f64 = 604_800.0;

/// How a live run goes. The default is in a window, until that is closed.
#[derive(Default, clap::Args)]
pub struct RunFlags {
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// End after this many seconds
    #[arg(long, value_name = "N", value_parser = parse_seconds)]
    pub seconds: Option<Duration>,
    /// End by printing the counters as JSON
    #[arg(long)]
    pub json: bool,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = number_within(text, 0.0..=SECONDS_MAX).ok_or(format!("write a number from 0 to {SECONDS_MAX}"))?;
    Ok(Duration::from_secs_f64(seconds))
}
